//===- Summary.h - What CI shows of a campaign ------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_SUMMARY_H
#define DISSENT_TRIAGE_REPORT_SUMMARY_H

#include "triage/store/Finding.h"
#include "triage/store/Stats.h"

namespace dissent {

struct CampaignSummary {
  ArrayRef<Finding> Findings, Known;
  const Stats *Totals = nullptr;
  /// The folders of findings that cannot be read.
  Flags Damaged;
  /// How many failures wait to be reduced.
  size_t Pending = 0;
};

std::string writeMarkdownSummary(const CampaignSummary &Shown);
/// A finding that fails a run is a failure, and one that cannot be read an
/// error.
std::string writeJUnitSummary(const CampaignSummary &Shown);

} // namespace dissent

#endif
