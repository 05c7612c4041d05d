//===- World.h - What lies outside the module -------------------*- C++ -*-===//
//
// The optimized module must be right for every definition that the source's
// declarations allow, so a run may pick one. Usually that touches no memory and
// returns a hash; see Input::World and Input::LastCall for the others. Whatever
// it does, the trace records what it could have read.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_LIBRARY_WORLD_H
#define DISSENT_INTERPRETER_LIBRARY_WORLD_H

#include "interpreter/Outcome.h"
#include "interpreter/library/Callees.h"
#include "program/Case.h"

namespace dissent {

class Machine;
struct Object;

class World {
public:
  World(Machine &M, const Module &Source) : M(M), Source(Source) {}

  void begin(const Input &Given);
  Lanes call(const CallBase &Site, const Function &Callee,
             ArrayRef<ArrayRef<Lane>> X);
  /// The function that \p Site calls through a pointer into an input's buffer.
  const Function &calleeAt(const CallBase &Site, const Object &O,
                           uint64_t Offset);
  /// May change \p Row, which a volatile load through \p Pointer has read.
  void readDevice(const Lane &Pointer, Type *Ty, Lanes &Row);

  /// Adds a view of each of \p Roots, and if it \p Follows pointers, of the
  /// unnamed objects that they lead to.
  void view(ArrayRef<ProvenanceId> Roots, bool Follows,
            function_ref<bool(const Object &)> IsVisible,
            std::vector<View> &Into) const;
  /// The pointers that it has kept.
  ArrayRef<Lane> captured() const { return Captured; }

private:
  struct Call;

  const CalleeFacts &factsOf(const Function &Callee);
  std::optional<uint64_t> hashArguments(const Call &Made) const;
  void record(const Call &Made);
  void recordViews(const Call &Made, Event &Into) const;
  void learnAddress(const Lane &Word);
  void learnAddresses(const Call &Made);
  void dropRepeatedWrite();
  void
  forEachPlace(const Call &Made, bool Writes,
               function_ref<void(const Lane &Pointer, uint64_t Size)> Visit);
  uint64_t read(const Call &Made);
  void write(const Call &Made, uint64_t Seed);
  void leaveForGood(const Call &Made);
  Lanes inventResult(const Call &Made, uint64_t Seed);

  Machine &M;
  const Module &Source;
  DenseMap<const Function *, std::unique_ptr<CalleeFacts>> Facts;
  /// Holds the functions of calleeAt().
  std::unique_ptr<Module> Indirect;

  /// The numbers that the source compares with, once they have been sought.
  std::optional<std::vector<APInt>> Landmarks;
  /// Whether all that reads memory in the source is a volatile load.
  std::optional<bool> ReadsOnlyVolatile;
  const Input *In = nullptr;
  size_t EventCalls = 0;
  /// Pointers to unnamed objects: those that callees may access later, and
  /// those whose address they may know.
  Lanes Captured;
  SmallVector<ProvenanceId> Revealed;
};

} // namespace dissent

#endif
