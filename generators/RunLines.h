//===- RunLines.h - LLVM's tests, as their RUN lines run them ---*- C++ -*-===//

#ifndef DISSENT_GENERATORS_RUNLINES_H
#define DISSENT_GENERATORS_RUNLINES_H

#include "toolchain/Compiler.h"

namespace dissent {

/// One for each different `RUN:` line that starts with `llc`, or with an `opt`
/// that is given passes. Options that a file may not ask for are left out. The
/// passes are not to be trusted: see toolchain/RecordedOptions.h.
std::vector<Setup> setupsOfRunLines(StringRef FileText);

/// Whether \p How is as a line with `llc` gives it.
inline bool isForCodegen(const Setup &How) {
  return How.Passes == "verify" && !How.LlcFlags.empty();
}

/// Stands for a line that only prints ScalarEvolution.
constexpr StringLiteral AnalysesOnly = "require<scalar-evolution>";
inline bool isForAnalyses(const Setup &How) {
  return How.Passes == AnalysesOnly;
}

/// \p Given over \p Line, without the options that \p Tools lacks. Fails if it
/// has passes that a file may not ask for.
Expected<Setup> adoptRunLine(const Setup &Given, Setup Line,
                             const Compiler &Tools);

/// \p FileText without its comments, and with the target that it has under
/// \p How. For the code generator, a system whose code cannot run here becomes
/// Linux if it calls functions as that does.
std::string prepareTest(StringRef FileText, const Setup &How);

/// Whether what that gave may have assembly, which could read a file. It does
/// not parse it.
bool mayHoldAssembly(StringRef Prepared);

/// Of what prepareTest() gave. Its `main` is a function like the others, and
/// those that the linked LLVM cannot read are left out.
Expected<Case> parseTest(StringRef Prepared, const Setup &How);

} // namespace dissent

#endif
