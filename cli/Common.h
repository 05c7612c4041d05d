//===- Common.h - From options to objects, for all subcommands --*- C++ -*-===//
//
// These print a message and exit with 2 if the options are bad.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_CLI_COMMON_H
#define DISSENT_CLI_COMMON_H

#include "cli/Commands.h"
#include "fuzzers/Corpus.h"
#include "oracles/Judge.h"
#include "program/Files.h"
#include "triage/Finding.h"

namespace dissent {

constexpr int UsageError = 2, CannotTell = 125;

inline void require(Error E) {
  if (E)
    giveUp(toString(std::move(E)));
}
template <typename T> T require(Expected<T> Result) {
  require(Result.takeError());
  return std::move(*Result);
}

/// Reads "90", "90s", "500ms", "10m" or "2h". \p Default if \p Text is empty.
double parseSeconds(StringRef Text, double Default);
unsigned jobsOf(const CommandLine &Given);

Setup setupOf(const CommandLine &Given);
Toolchain toolchainOf(const CommandLine &Given, double DefaultTimeout = 60);
std::optional<Toolchain> baselineOf(const CommandLine &Given,
                                    const Toolchain &Tools);
std::vector<Finding> knownOf(const CommandLine &Given);
/// Fails, with the reason, if there can be no coverage of \p Tools.
Expected<std::unique_ptr<Coverage>> coverageOf(const Toolchain &Tools);

/// Fails if neither \p Tools nor the linked LLVM knows \p How: that is a typing
/// mistake. What only \p Tools rejects is left for the verdict.
Error checkSpelling(const Toolchain &Tools, const Setup &How,
                    StringRef TripleName);

/// Reads a case, applies the options, and runs Clang if it is C. If Clang
/// crashes the case has no module, and judging it gives that crash.
Expected<Case> loadCase(const std::string &Path, const Setup &Given,
                        const Toolchain &Tools);

/// Whether `--baseline` or `--known` excuses a failure, in a word or two; or
/// "".
std::string findExcuse(const Toolchain &Tools,
                       const std::optional<Toolchain> &Baseline,
                       ArrayRef<Finding> Known, const Case &C,
                       const Failure &Found);

/// \p Label gives each finding's state, such as "new".
void printFindings(ArrayRef<Finding> Findings,
                   function_ref<std::string(const Finding &)> Label);

} // namespace dissent

#endif
