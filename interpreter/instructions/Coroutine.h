//===- Coroutine.h - A coroutine that has not been split --------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INSTRUCTIONS_COROUTINE_H
#define DISSENT_INTERPRETER_INSTRUCTIONS_COROUTINE_H

#include "interpreter/instructions/Code.h"
#include "interpreter/memory/Objects.h"

namespace dissent {

/// One call of a `presplitcoroutine` function. Its ramp and each resumption are
/// activations, with a Frame each. Several may be running, since a coroutine
/// can be resumed between llvm.coro.save and llvm.coro.suspend.
struct Coroutine {
  Code *Body = nullptr;
  const IntrinsicInst *Id = nullptr;
  /// Points to its frame, which holds two function pointers and the promise.
  Lane Handle;
  /// The promise's alloca, until the frame takes its place.
  Object *Promise = nullptr;
  /// Its allocas, which outlast the ramp.
  SmallVector<Object *> Locals;
  /// The llvm.coro.suspend where it goes on; null while it runs.
  const Step *SuspendedAt = nullptr;
  /// As they were there. Empty while the activation that has saved it runs.
  std::vector<Lane> Registers;
  /// The number of the one activation that may suspend it; the ramp has 0.
  unsigned Owner = 0;
  unsigned RunningActivations = 0;
};

/// Each run starts with a fresh one.
struct CoroutineState {
  /// By the address of the frame.
  std::map<uint64_t, std::shared_ptr<Coroutine>> Unsplit;
  /// For frames that have been split: the functions that their id names.
  DenseMap<uint64_t, const IntrinsicInst *> Split;
  /// What a frame points to in place of the functions that splitting makes.
  Object *Resume = nullptr, *Destroy = nullptr, *Nothing = nullptr;
  Object *NoopFrame = nullptr;
  /// Whether this run leaves out the allocations that LLVM may.
  std::optional<bool> Elides;
};

/// Why the reference cannot run the coroutine \p F; or "".
StringRef whyCoroutineIsUnmodelled(const Function &F);

/// Whether \p Alloca outlasts a suspension of the function that it is in.
bool isKeptInFrame(const AllocaInst &Alloca);

} // namespace dissent

#endif
