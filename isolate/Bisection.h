//===- Bisection.h - Finding the file and the pass --------------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_BISECTION_H
#define DISSENT_ISOLATE_BISECTION_H

#include "isolate/Application.h"

namespace dissent {

/// The unit that makes the test fail once it is compiled as built. The test
/// must fail with all of \p All so, and pass with none. Those that it needs are
/// left so.
Expected<Unit> findUnit(Application &App, ArrayRef<Unit> All);

/// Where in the compilation of a unit the test starts to fail.
struct Turn {
  /// How many of the passes that can be left out have run then. It may be 0.
  size_t Count = 0;
  /// The last of them, and what it ran on, as LLVM prints that.
  std::string Pass, Subject;
};

Expected<Turn> findTurn(Application &App, const Unit &Suspect);

/// The options of `-cc1` that stop the passes after \p Count; -1 only lists
/// them.
Flags limitPasses(int64_t Count);

} // namespace dissent

#endif
