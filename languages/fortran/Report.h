//===- Report.h - The report and script for a failure of Flang --*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_REPORT_H
#define DISSENT_LANGUAGES_FORTRAN_REPORT_H

#include "triage/report/Report.h"

namespace dissent {

/// Starts the one construct of a program that has no tree.
constexpr StringLiteral SourceHashPrefix = "source ";

/// Gives \p F its title, report.md and repro.sh.
void writeFortranReport(Finding &F, const ReportInput &Shown);

} // namespace dissent

#endif
