//===- Stats.h - A campaign's stats.json ------------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_STORE_STATS_H
#define DISSENT_TRIAGE_STORE_STATS_H

#include "program/LLVM.h"

namespace dissent {

/// A campaign's totals at one moment.
struct Sample {
  double CpuSeconds = 0, Functions = 0, Findings = 0, Blocks = 0;
};

/// Names this command, for all its forks, apart from any other.
const std::string &runId();

/// Counters that add up over workers, runs and campaigns. A name such as
/// "verdicts/agree" is a path into the JSON; docs/formats.md lists them.
struct Stats {
  std::map<std::string, double> Counters;
  std::vector<Sample> Timeline;
  /// What each run has added, by which a merge knows what it has counted.
  std::map<std::string, std::map<std::string, double>> Runs;

  double &operator[](const Twine &Name) { return Counters[Name.str()]; }
  double get(const Twine &Name) const;
  /// The counters directly under \p Group, by the rest of their name.
  std::map<std::string, double> group(StringRef Group) const;
  double cpuSeconds() const;

  void add(const Stats &Other);
  /// Adds what it lacks of \p Other's runs, and appends that timeline as if it
  /// ran next.
  void merge(const Stats &Other);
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
