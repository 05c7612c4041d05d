//===- Report.h - Reports that stay in C or C++ -----------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_REPORT_H
#define DISSENT_LANGUAGES_C_REPORT_H

#include "triage/report/Report.h"

namespace dissent {

/// Gives \p F its title, its report and its script.
void writeSourceReport(Finding &F, const ReportInput &Shown);

} // namespace dissent

#endif
