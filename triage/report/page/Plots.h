//===- Plots.h - A campaign's timeline as plots -----------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_PAGE_PLOTS_H
#define DISSENT_TRIAGE_REPORT_PAGE_PLOTS_H

#include "triage/store/Stats.h"

namespace dissent {

/// Findings, throughput and coverage, laid out for Page.mustache.
json::Array describePlots(ArrayRef<Sample> Timeline);

/// The unit that suits a span of time: its name, and its length in seconds.
std::pair<StringRef, double> timeUnit(double Seconds);

} // namespace dissent

#endif
