//===- Finding.h - One bug, as it is stored ---------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_STORE_FINDING_H
#define DISSENT_TRIAGE_STORE_FINDING_H

#include "program/Case.h"
#include "triage/cause/Cause.h"

namespace dissent {

/// How a finding relates to `--baseline`.
constexpr StringLiteral Regression = "regression", PreExisting = "pre-existing",
                        FixedSinceBaseline = "fixed",
                        BaselineUnknown = "unknown";

/// The fields of finding.json, and the files beside it.
struct Finding {
  std::string Id, Title;
  std::string VerdictName, StageName, SymptomName;
  /// The one to ask again. Empty in a finding from before they had names.
  std::string OracleName;
  /// Why the culprit is unknown, or why the baseline's answer is; if so.
  std::string WhyNoCulprit, WhyNoBaseline;
  /// Why it is doubtful; empty if it is not.
  std::string Doubt;
  Cause Why;
  /// The phases of Polly or the machine pass, within the culprit.
  std::string Part;
  uint64_t Hits = 1, Instructions = 0;
  /// The version of LLVM that it was found in, and the plugins that were
  /// loaded.
  std::string Version;
  Flags Plugins;
  /// What the reduced case is compiled with.
  std::string Pipeline;
  std::string Generator;
  /// The -O levels whose default pipeline shows the bug.
  Flags ReachedBy;
  /// By version: "fails", "passes" or "cannot run".
  std::map<std::string, std::string> Releases;
  /// One of the four above, or empty without a baseline.
  std::string Baseline;
  /// From `dissent accept`.
  std::string Note, Link;

  /// By name: original.ll, reduced.ll, optimized.ll, report.md and the rest.
  std::map<std::string, std::string> Files;

  bool isDoubtful() const { return !Doubt.empty(); }
  /// "known", "doubtful", how it relates to the baseline, or else "new".
  std::string state(ArrayRef<Finding> Known) const;
  /// Whether it fails a run.
  bool fails(ArrayRef<Finding> Known) const {
    return state(Known) == "new" || state(Known) == Regression;
  }
  /// What recheck() needs to ask again, given the oracles of its language.
  Expected<Failure> failure(ArrayRef<const Oracle *> Candidates) const;
  /// The name of the file that holds the reduced case.
  std::string reducedName() const;
};

/// The folder name for a cause: its culprit, and a hash of its key.
std::string findingId(const Cause &Why);

/// The contents of finding.json.
std::string printFinding(const Finding &F);

/// Reads a finding's folder; all its files only if \p WithFiles.
Expected<Finding> readFinding(const std::string &Folder, bool WithFiles);

} // namespace dissent

#endif
