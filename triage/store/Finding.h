//===- Finding.h - One bug, as it is stored ---------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_STORE_FINDING_H
#define DISSENT_TRIAGE_STORE_FINDING_H

#include "oracles/baseline/Baseline.h"
#include "triage/identity/Cause.h"

namespace dissent {

/// A function of the compiler that may be the one to mend.
struct Suspect {
  std::string Function, Location, Evidence;
};

/// The fields of finding.json, and the files beside it.
struct Finding {
  std::string Id, Title;
  std::string VerdictName, StageName, SymptomName;
  /// The one to ask again. Empty if any of its stage will do.
  std::string OracleName;
  /// Why the culprit is unknown, or why the baseline's answer is; if so.
  std::string WhyNoCulprit, WhyNoBaseline;
  /// Why it is doubtful; empty if it is not.
  std::string Doubt;
  Cause Why;
  /// The compiler's function that holds the cure, and where in the source that
  /// is. Symbol is the function that it is inlined into, or itself.
  std::string Function, Location, Symbol, WhyNoCure;
  /// Up to three, best first.
  std::vector<Suspect> Suspects;
  /// Where Function has no name: the nearest callers that have.
  Flags Callers;
  /// The block whose closing cures it, if that is the way into one fold, and
  /// its peers. They hold for one build.
  std::string Cure;
  Flags OtherCures;
  /// What spares that build a new search, also where the block is a gate.
  std::string CureRecord;
  /// That of the reduced case.
  std::string Fingerprint;
  /// A finding that it resembles, and all those that were tried for it in vain.
  std::string PossiblySameAs;
  Flags NotSameAs;
  /// The ids of findings that turned out to be this one.
  Flags Aliases;
  /// Who can be hit, from 1: source at -O2, IR through a default pipeline, one
  /// pass alone, or only forms with undef or options that are off by default.
  int64_t Rank = 0;
  /// What Clang gets source.c wrong with, and what makes it right again; or
  /// why there is no such file.
  std::string SourceFlags, Workaround, WhyNoSource;
  /// The phases of Polly or the machine pass, within the culprit.
  std::string Part;
  uint64_t Hits = 1, Instructions = 0;
  /// Hits by the run that saw them, so that merging counts each once. Empty
  /// until it is stored.
  std::map<std::string, uint64_t> HitsBy;
  /// The version of LLVM that it was found in, and the plugins that were
  /// loaded.
  std::string Version;
  Flags Plugins;
  /// What the reduced case is compiled with.
  std::string Pipeline;
  std::string Generator;
  /// What gave the input that first showed it, unless sampling did.
  std::string ProposedBy;
  /// The -O levels whose default pipeline shows the bug.
  Flags ReachedBy;
  /// By version: "fails", "passes" or "cannot run".
  std::map<std::string, std::string> Releases;
  /// How it relates to the baseline, if there was one.
  std::string Baseline;
  /// Its cure, its rank and the other releases have yet to be sought.
  bool IsUnfinished = false;
  /// From `dissent accept`, or else from the shipped finding that it is.
  std::string Note, Link;
  /// The id of that, and the first later release that passes its case.
  std::string KnownAs, FixedIn;

  /// By name: original.ll, reduced.ll, optimized.ll, report.md and the rest.
  std::map<std::string, std::string> Files;

  /// Where it was read from.
  std::string Folder;

  bool isDoubtful() const { return !Doubt.empty(); }
  /// "known", "doubtful", how it relates to the baseline, or else "new".
  std::string state(ArrayRef<Finding> Known) const;
  /// What is known of it as a shipped finding, in a line; or "".
  std::string recognition() const;
  /// Whether it fails a run.
  bool fails(ArrayRef<Finding> Known) const {
    return state(Known) == "new" || state(Known) == Regression;
  }
  /// What recheck() needs to ask again, for each of \p Candidates that may have
  /// seen it.
  Expected<std::vector<Failure>>
  failures(ArrayRef<const Oracle *> Candidates) const;
  /// The name of the file that holds the reduced case.
  std::string reducedName() const;
};

/// A folder's name: the culprit, and a hash of what tells the bug from others.
std::string findingId(StringRef Blamed, StringRef Key);

/// Puts first what a maintainer would want first.
void sortFindings(std::vector<Finding> &Findings);

/// The contents of finding.json.
std::string printFinding(const Finding &F);

/// Reads a finding's folder; all its files only if \p WithFiles. It may be a
/// stranger's, so one that holds a link, a pipe or a device is refused.
Expected<Finding> readFinding(const std::string &Folder, bool WithFiles);
/// Gives \p F those files of its folder that \p Names lists.
Error readFiles(Finding &F, StringRef Names = "*");

} // namespace dissent

#endif
