//===- Coroutines.h - Coroutine intrinsics in a module ----------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_COROUTINES_H
#define DISSENT_PROGRAM_COROUTINES_H

#include "program/LLVM.h"

namespace dissent {

inline bool isCoroutineIntrinsic(const Function &F) {
  return F.isIntrinsic() && F.getName().starts_with("llvm.coro.");
}

/// Whether \p M still needs the passes that lower coroutines.
bool usesCoroutines(const Module &M);

/// The `llvm.coro.id` of \p F itself, and not of a ramp that has been inlined
/// into it. Null unless \p F has yet to be split.
const IntrinsicInst *findCoroutineId(const Function &F);

/// Whether the program's own code allocates or frees the frame of \p F.
bool hasOwnAllocator(const Function &F);
constexpr StringLiteral WhyOwnAllocatorTells =
    "a coroutine's own allocator can tell the size of its frame, and whether "
    "it is elided";

/// Before LLVM 22, `llvm.coro.end` told whether it ran outside the ramp. LLVM's
/// own readers leave such calls invalid.
void upgradeCoroutineEnds(Module &M);

} // namespace dissent

#endif
