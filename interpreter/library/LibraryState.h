//===- LibraryState.h - What the C library keeps ----------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_LIBRARY_LIBRARYSTATE_H
#define DISSENT_INTERPRETER_LIBRARY_LIBRARYSTATE_H

#include "interpreter/memory/Objects.h"

namespace dissent {

/// Each run starts with a fresh one.
struct LibraryState {
  /// The iterations that the running OpenMP loop has left: begin, end, step.
  std::array<int64_t, 3> ParallelLoop{};

  struct ExitHandler {
    const Function *Callee;
    Lanes Argument;
  };
  /// The last runs first, and those of the thread before all others.
  std::vector<ExitHandler> AtExit, AtThreadExit;
  bool IsExiting = false;
  bool MayFreeBuffers = false;

  /// What longjmp has asked for: a frame, one of its targets and a result.
  struct PendingJump {
    size_t Depth, Index;
    uint64_t Result;
  };
  std::optional<PendingJump> Jump;

  /// Null if the program never asks for it.
  Object *Errno = nullptr;

  StringRef Input;
  size_t InputPosition = 0;
  bool InputEnded = false;
};

} // namespace dissent

#endif
