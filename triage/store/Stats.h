//===- Stats.h - A campaign's stats.json ------------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_STORE_STATS_H
#define DISSENT_TRIAGE_STORE_STATS_H

#include "program/LLVM.h"

namespace dissent {

/// A campaign's totals at one moment.
struct Sample {
  double CpuSeconds = 0, Functions = 0, Findings = 0, Blocks = 0;
};

/// Counters that add up over workers, runs and campaigns. A name such as
/// "verdicts/agree" is a path into the JSON; docs/formats.md lists them.
struct Stats {
  std::map<std::string, double> Counters;
  std::vector<Sample> Timeline;

  double &operator[](const Twine &Name) { return Counters[Name.str()]; }
  double get(const Twine &Name) const;
  /// The counters directly under \p Group, by the rest of their name.
  std::map<std::string, double> group(StringRef Group) const;
  double cpuSeconds() const;

  /// Adds \p Other's counters, and appends its timeline as if it ran next.
  void add(const Stats &Other);
  /// Appends the present totals to the timeline, and thins it if it is long.
  void sample(size_t Findings);

  std::string print() const;
  static Expected<Stats> parse(StringRef Text);
  /// Empty if the campaign has no stats.json yet.
  static Expected<Stats> read(const std::string &Campaign);
  Error write(const std::string &Campaign) const;
};

} // namespace dissent

#endif
