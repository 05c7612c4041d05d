//===- Report.h - The report for a failure on IR ----------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_REPORT_H
#define DISSENT_LANGUAGES_IR_REPORT_H

#include "triage/report/Report.h"

namespace dissent {

/// Gives \p F its title, report.md, test.ll and optimized.ll.
void writeIRReport(Finding &F, const ReportInput &Shown);

} // namespace dissent

#endif
