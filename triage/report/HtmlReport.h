//===- HtmlReport.h - A campaign as one web page ----------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_HTMLREPORT_H
#define DISSENT_TRIAGE_REPORT_HTMLREPORT_H

#include "toolchain/coverage/Map.h"
#include "triage/store/Finding.h"
#include "triage/store/Stats.h"

namespace dissent {

/// A self-contained page. \p Findings come with their files.
std::string writeHtmlReport(StringRef CampaignName, ArrayRef<Finding> Findings,
                            const Stats &Totals, ArrayRef<MapRegion> Map = {},
                            StringRef WhyNoMap = "");

} // namespace dissent

#endif
