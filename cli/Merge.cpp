//===- Merge.cpp - dissent merge ------------------------------------------===//

#include "cli/Common.h"
#include "triage/store/CampaignFolder.h"
#include "triage/store/Stats.h"
#include "triage/store/Store.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

/// Copies the cases under \p From, each content once.
static void mergeCases(const std::string &From, const std::string &To) {
  require(makeFolder(To));
  std::set<uint64_t> Present;
  for (const std::string &Path : programsIn(To))
    Present.insert(
        xxh3_64bits(expectedToOptional(readFile(Path)).value_or("")));
  for (const std::string &Path : programsIn(From)) {
    std::string Contents;
    if (Error E = isPlainFile(Path) ? readFile(Path).moveInto(Contents)
                                    : failure(Path + ", which is a link")) {
      warn("leaving behind " + toString(std::move(E)));
      continue;
    }
    uint64_t Hash = xxh3_64bits(Contents);
    if (!Present.insert(Hash).second)
      continue;
    std::string Copy = To + "/" + sys::path::filename(Path).str();
    if (sys::fs::exists(Copy))
      Copy = formatv("{0}/{1}-{2:x-8}{3}", To, sys::path::stem(Path),
                     Hash >> 32, sys::path::extension(Path));
    require(writeFile(Copy, Contents));
  }
}

/// Copies a finding that cannot be read, so that it is missed by whoever reads
/// the result.
static void keepDamaged(const std::string &From, const std::string &Campaign) {
  std::string To = Campaign + "/findings/" + sys::path::filename(From).str();
  if (sys::fs::exists(To))
    return;
  require(makeFolder(To));
  // Without its record, what is left of a refused one stays unreadable.
  bool IsPlain =
      !sys::fs::is_symlink_file(From) && all_of(listFolder(From), isPlainFile);
  for (const std::string &Path : IsPlain ? listFolder(From) : Flags())
    std::ignore =
        sys::fs::copy_file(Path, To + "/" + sys::path::filename(Path));
}

int dissent::mergeCommand(const CommandLine &Given) {
  // Read everything first, so that one bad folder changes nothing.
  std::vector<Stats> Counters;
  std::vector<Finding> Findings, Unreported;
  Flags Folders, Damaged;
  for (const std::string &Folder : Given.Paths) {
    if (!sys::fs::is_directory(Folder + "/findings") &&
        !sys::fs::exists(Folder + "/stats.json"))
      giveUp(Folder + " is not a campaign's folder");
    if (sys::fs::equivalent(Folder, Given.Output))
      continue;
    require(checkHasNoLinks(Folder));
    Folders.push_back(Folder);
    Counters.push_back(statsOf(Folder));
    std::set<std::string> Ids = unreportedFindings(Folder);
    for (Finding &F : Store(Folder + "/findings").load(&Damaged))
      (Ids.contains(F.Id) ? Unreported : Findings).push_back(std::move(F));
  }

  CampaignLock Lock(Given.Output);
  Stats Totals = require(Stats::read(Given.Output));
  std::string Before = Totals.print();
  for (const Stats &Each : Counters)
    Totals.merge(Each);
  Store Joined = Store::at(Given.Output);
  require(Joined.merge(std::move(Findings)));
  if (!Unreported.empty())
    require(beginReporting(Given.Output));
  require(Joined.merge(std::move(Unreported)));
  for (const std::string &Path : Damaged)
    keepDamaged(Path, Given.Output);
  for (const std::string &Folder : Folders) {
    for (const char *Part : {"/corpus", "/pending", "/unjudged"})
      if (sys::fs::exists(Folder + Part))
        mergeCases(Folder + Part, Given.Output + Part);
    Totals["blocks"] = std::max<double>(
        Totals["blocks"], require(mergeCoverage(Folder, Given.Output)));
  }
  Findings = Joined.load();
  if (Totals.print() != Before)
    Totals.sample(Findings.size());
  require(Totals.write(Given.Output));
  printFindings(Findings, [](const Finding &F) {
    return F.isDoubtful() ? "doubtful" : F.Baseline;
  });
  outs() << formatv("{0} holds {1} findings from {2:f0} functions.\n",
                    Given.Output, Findings.size(), Totals.get("functions"));
  return 0;
}
