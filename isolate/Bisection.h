//===- Bisection.h - Finding the file and the pass --------------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_BISECTION_H
#define DISSENT_ISOLATE_BISECTION_H

#include "isolate/Trials.h"

namespace dissent {

/// The units that make the test fail once they are compiled as built. The test
/// must fail with all of \p All so, and pass with all in the way \p Good. Those
/// that it needs are left as built. It seeks more than one only under LTO,
/// where each further one makes the link slower.
Expected<std::vector<Unit>> findUnits(Application &App, ArrayRef<Unit> All,
                                      StringRef Good);

/// Copies what each of \p Links has made, for the way \p Kept.
void keepOutputs(ArrayRef<Unit> Links, StringRef Kept);
/// Those of \p Links that the test rests on. If that is just one, the rest
/// are not run again. The \p Others must be as in the build that has passed.
std::vector<Unit> findLinks(Application &App, ArrayRef<Unit> Links,
                            ArrayRef<Unit> Others);

/// Where in the compilation of a unit the test starts to fail.
struct Turn {
  /// How many of the passes that can be left out have run then. It may be 0.
  size_t Count = 0;
  /// The last of them, and what it ran on, as LLVM prints that.
  std::string Pass, Subject;
  /// The last of them that is not the code generator's.
  size_t LastOfOptimizer = 0;
};

/// Gives the likely numbers of the pass, in order, which is in (Low, High].
using Guesser = function_ref<std::vector<size_t>(size_t Low, size_t High)>;

/// \p Guess only chooses what is tried first. The test decides.
Expected<Turn> findTurn(Trials &Tried, Guesser Guess);

} // namespace dissent

#endif
