//===- Effects.h - What a run shows before it ends --------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_EFFECTS_H
#define DISSENT_INTERPRETER_EFFECTS_H

#include "interpreter/memory/Contents.h"

namespace dissent {

/// The bytes of an object at one moment.
struct View {
  ProvenanceId Object;
  std::shared_ptr<const Contents> Data;
};

/// What must happen in the same order in both modules: a volatile access, or a
/// call that may have side effects of a function that is only declared.
struct Event {
  enum Kind : uint8_t {
    Call,
    Load,
    Store,
    /// An atomicrmw or a cmpxchg.
    Update,
    /// A volatile memcpy or memset, which may become any accesses.
    Block
  } Is = Call;
  std::string Callee;
  /// Of an access: its bytes, and whether a target can make it at once.
  uint64_t Size = 0;
  bool IsScalar = false;
  /// For an access, its pointer.
  Lanes Arguments;
  /// What the callee can read, each after whatever points to it. For a store or
  /// an update, the bytes that it leaves.
  std::vector<View> Seen;
  /// The live objects whose addresses this callee or an earlier one has got.
  SmallVector<ProvenanceId, 0> Revealed;

  /// Such as "a call of @f", or "a volatile load of 4 bytes".
  std::string describe() const;
};

/// A run keeps this many volatile accesses, and as many atomic ones.
constexpr size_t MaxTracedAccesses = 4096;

/// What an access or a fence guarantees. A stronger one has more bits.
enum Guarantee : uint8_t {
  Indivisible = 1,
  Monotonic = 2,
  Acquires = 4,
  Releases = 8,
  SeqCst = 16,
  /// Towards other threads, and not only towards signal handlers.
  CrossThread = 32
};

/// An atomic access to memory that other threads can reach, or a fence.
struct Atomic {
  /// Empty for a fence.
  std::string Object;
  uint64_t Offset = 0, Size = 0;
  bool Reads = false, Writes = false;
  uint8_t Guarantees = 0;
  const Instruction *By = nullptr;
};

/// How a run has touched one byte of memory that other threads can reach.
enum Footprint : uint8_t {
  /// By an access that is not atomic.
  PlainRead = 1,
  PlainWrite = 2,
  AtomicWrite = 4,
  /// By any but a volatile access that is not atomic.
  NotJustVolatile = 8
};
/// The bits above those count the releases that came before its last write.
constexpr unsigned EpochShift = 4, LastEpoch = 15;

struct Effects {
  std::vector<Event> Events;
  /// The keys of the calls of undefined functions that are no events, and are
  /// not speculatable. An argument that is not fixed gives the key 0.
  std::map<uint64_t, std::string> QuietCalls;
  /// The keys of the first calls that need not return; see Input::LastCall.
  SmallVector<uint64_t, 0> Hurdles;
  std::vector<Atomic> Atomics;
  /// By the object's name: one Footprint for each byte.
  std::map<std::string, std::vector<uint8_t>> Footprints;
  size_t VolatileAccesses = 0;
  /// False for machine code, which shows none of this.
  bool IsRecorded = false;
  /// An attribute says that some of the volatile accesses or fences do not
  /// happen, so that a pass may drop them.
  bool IsDenied = false;
};

} // namespace dissent

#endif
