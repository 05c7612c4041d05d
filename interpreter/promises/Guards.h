//===- Guards.h - What calls and accesses promise about memory --*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_PROMISES_GUARDS_H
#define DISSENT_INTERPRETER_PROMISES_GUARDS_H

#include "interpreter/values/Domain.h"

#include <deque>
#include <list>

namespace dissent {

/// One access to memory.
struct Access {
  Object *Target = nullptr;
  uint64_t Offset = 0, Size = 0;
  bool IsWrite = false;
  bool IsVolatileOrAtomic = false;
  /// 0 if the pointer came from an integer, and might be based on anything.
  ProvenanceId Via = 0;
  /// Offsets into the object at which a read gives poison, whatever is there.
  SmallVector<uint64_t, 0> Unreadable;
};

/// The promises of one pointer parameter, while its call runs.
struct ParameterGuard {
  ProvenanceId Node = 0;
  ModRefInfo Allowed = ModRefInfo::ModRef, AfterReturn = ModRefInfo::ModRef;
  bool NoAlias = false, DeadOnReturn = false, DeadOnUnwind = false;
  /// The source has this `noalias` too. LLVM speculates loads without regard to
  /// it, so in the optimized module a load that breaks it only reads nonsense.
  bool ForgivesLoads = false;
  /// Offsets that `initializes` covers.
  SmallVector<std::pair<uint64_t, uint64_t>, 1> Initializes;
  /// The number of the last access whose pointer was based on this one.
  uint64_t LatestThrough = 0;
  /// By offset: how the call has touched each byte of the object.
  DenseMap<uint64_t, uint8_t> Touched;
};

struct CallGuard {
  size_t Depth = 0;
  /// Objects from this serial on were made by the call itself.
  uint64_t FirstOwnSerial = 0;
  /// For a `tail` call: the caller's stack objects start at this serial.
  std::optional<uint64_t> FirstCallerSerial;
  MemoryEffects Effects = MemoryEffects::unknown();
  bool NoFree = false;
  std::list<ParameterGuard> Parameters;
  /// What a call that may not read has written, and so may read back.
  DenseSet<uint64_t> WrittenAddresses;
};

class Guards {
public:
  Guards(Domain &D, Objects &Heap) : D(D), Heap(Heap) {}

  /// In a witness run, the module that the running one was made from.
  const Module *Source = nullptr;

  void reset() {
    Active.clear();
    DeepChecks = 0;
  }
  bool anyActive() const { return !Active.empty(); }

  /// Starts enforcing the attributes of a call, and gives its pointer arguments
  /// rights of their own. \p Site is null for the outermost call.
  void enter(size_t Depth, const Function &Callee, const CallBase *Site,
             MutableArrayRef<Lanes> Arguments, uint64_t FirstOwnSerial,
             uint64_t FirstCallerSerial);
  /// Whether a call of a function that is only declared promises anything.
  static bool arePromised(const Function &Callee, const CallBase &Site);
  void leave(size_t Depth, bool Unwinds = false);

  /// Stops the run if \p A breaks a promise, and notes what it cannot read.
  void check(Access &A);
  /// For output, and for other effects that no pointer leads to.
  void checkSideEffect();
  bool forbidsSideEffects() const;
  /// Whether a running call makes some promise about what \p O is accessed by,
  /// through a pointer that is \p Passed on, or else through any other.
  bool restricts(const Object &O, bool Passed) const;
  void checkFree(const Object &O);

private:
  void checkParameter(ParameterGuard &Guard, Access &A, bool IsThrough);
  void checkEffects(CallGuard &Call, Access &A, bool ThroughArgument);
  void finishParameter(ParameterGuard &Guard, bool Unwinds);

  Domain &D;
  Objects &Heap;
  std::deque<CallGuard> Active;
  uint64_t Accesses = 0, DeepChecks = 0;
};

} // namespace dissent

#endif
