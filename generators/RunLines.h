//===- RunLines.h - Reading the RUN lines of LLVM's tests -------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_RUNLINES_H
#define DISSENT_GENERATORS_RUNLINES_H

#include "toolchain/Compiler.h"

namespace dissent {

/// One for each `RUN:` line that starts with an `opt` that is given passes.
/// Options that a file may not ask for are left out. The passes are not to be
/// trusted: see toolchain/RecordedOptions.h.
std::vector<Setup> setupsOfRunLines(StringRef FileText);

} // namespace dissent

#endif
