//===- ReproScript.h - The parts of every repro.sh --------------*- C++ -*-===//
//
// A script exits with 1 while the bug shows, 0 once it is fixed and 125 if it
// cannot tell. It needs `dissent` only if stock tools cannot show the bug.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_REPORT_REPROSCRIPT_H
#define DISSENT_TRIAGE_REPORT_REPROSCRIPT_H

#include "triage/report/Report.h"

namespace dissent {

/// Sets `here`, `bin` and `work`, and goes to the last.
std::string scriptPrologue(const Compiler &Tools);

/// Words that run a command for no longer than \p Tools may take.
std::string scriptTimeLimit(const Compiler &Tools);

/// Follows a compiler's command, and ends the script by how that ended.
std::string scriptJudgingCompiler(const Failure &Found);

/// Follows the command of a compiled program, and sets `status`, unless the
/// program could not be run.
constexpr StringLiteral ScriptTakingStatus = R"(
status=$?
case $status in 125 | 126 | 127 | 137) [ $status -eq $wanted ] || exit 125 ;; esac
)";

/// Whether the stock tools of \p Shown fail on its case all by themselves.
bool isPlainCompilerFailure(const ReportInput &Shown);

/// A whole script that leaves the question to `dissent recheck`, unless the
/// commands \p First settle it.
std::string scriptRechecking(const ReportInput &Shown, StringRef First = "");

} // namespace dissent

#endif
