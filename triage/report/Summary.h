//===- Summary.h - A campaign, for a CI system to show ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_SUMMARY_H
#define DISSENT_TRIAGE_REPORT_SUMMARY_H

#include "triage/store/Finding.h"
#include "triage/store/Stats.h"

namespace dissent {

/// In both, a finding fails unless it is doubtful, older than the baseline or
/// among the \p Known.
std::string writeMarkdownSummary(ArrayRef<Finding> Findings,
                                 ArrayRef<Finding> Known, const Stats &Totals);
std::string writeJUnitSummary(ArrayRef<Finding> Findings,
                              ArrayRef<Finding> Known, const Stats &Totals);

} // namespace dissent

#endif // DISSENT_TRIAGE_REPORT_SUMMARY_H
