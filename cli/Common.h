//===- Common.h - From options to objects, for all subcommands --*- C++ -*-===//
//
// These print a message and exit with 2 if the options are bad.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_CLI_COMMON_H
#define DISSENT_CLI_COMMON_H

#include "cli/Commands.h"
#include "fuzzers/campaign/Corpus.h"
#include "languages/Languages.h"
#include "oracles/Judge.h"
#include "program/Files.h"
#include "toolchain/CompileCommands.h"
#include "triage/Triage.h"
#include "triage/store/Finding.h"
#include "triage/store/Stats.h"

namespace dissent {

constexpr int UsageError = 2, CannotTell = 125;

/// Reads "90", "90s", "500ms", "10m" or "2h". \p Default if \p Text is empty.
double parseSeconds(StringRef Text, double Default);
/// Unlike other times, it may be 0.
double solverSecondsOf(const CommandLine &Given, double Default);
unsigned jobsOf(const CommandLine &Given);

Setup setupOf(const CommandLine &Given);
Compiler compilerOf(const CommandLine &Given, double DefaultTimeout = 60);
/// \p Tools as a change to --baseline, if that is given.
Compiler withBaseline(const CommandLine &Given, const Compiler &Tools);
/// The same, or else as one to itself without its plugins, if it has any.
Compiler asChange(const CommandLine &Given, const Compiler &Tools);
/// One program of \p Paths, as the options ask for it.
Expected<Case> programOf(const CommandLine &Given, const Flags &Paths,
                         const Compiler &Tools);
/// The programs that --corpus names.
Flags corpusOf(const CommandLine &Given);
/// Those of -p, for C and C++, and only for the files that are named, if any
/// is.
std::vector<CompileCommand> commandsOf(const CommandLine &Given);
/// Files with the functions of -p that can be mutated, as far as time allows.
Flags seedsOfProject(const CommandLine &Given, double Deadline);
/// Whether --func, if it is given, matches a function's name, demangled or not.
std::function<bool(StringRef)> functionFilterOf(const CommandLine &Given);
std::vector<Finding> knownOf(const CommandLine &Given);
/// Counters are worth less than findings, so damaged ones get only a warning.
Stats statsOf(const std::string &Campaign);

/// Fails if neither \p Tools nor the linked LLVM knows \p How: that is a typing
/// mistake. What only \p Tools rejects is left for the verdict.
Error checkSpelling(const Compiler &Tools, const Setup &How,
                    StringRef TripleName);

/// A failure in a file of the user's is asked about, whoever is to blame, so
/// only a baseline that the user has named can make it an old one.
Incident incidentOf(const Compiler &Tools, const Case &C, const Failure &Found);

/// Whether a failure fails the command.
struct Excuse {
  enum Kind : uint8_t { None, Excused, BaselineCannotTell } Is = None;
  std::string Text;
};

/// Asks a baseline that the user has named, and \p Accepted, if that is not
/// null.
Excuse findExcuse(const Compiler &Tools, Triage *Accepted, const Case &C,
                  const Failure &Found);

/// What is known of \p Found as one of the shipped findings, or "". It takes a
/// few seconds at most.
std::string recognize(const Compiler &Tools, Triage &Bugs, const Case &C,
                      const Failure &Found);

/// \p Label gives each finding's state, such as "new".
void printFindings(ArrayRef<Finding> Findings,
                   function_ref<std::string(const Finding &)> Label);

} // namespace dissent

#endif
