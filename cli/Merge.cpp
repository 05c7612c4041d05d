//===- Merge.cpp - dissent merge ------------------------------------------===//

#include "cli/Common.h"
#include "triage/store/Stats.h"
#include "triage/store/Store.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

/// Copies the cases under \p From, each content once.
static void mergeCases(const std::string &From, const std::string &To) {
  require(makeFolder(To));
  std::set<uint64_t> Present;
  for (const std::string &Path : programsIn(To))
    Present.insert(xxh3_64bits(require(readFile(Path))));
  for (const std::string &Path : programsIn(From)) {
    std::string Contents = require(readFile(Path));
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

int dissent::mergeCommand(const CommandLine &Given) {
  // Read everything first, so that one bad folder changes nothing.
  Stats Totals = require(Stats::read(Given.Output));
  std::vector<Finding> Findings;
  Flags Folders;
  for (const std::string &Folder : Given.Paths) {
    if (!sys::fs::is_directory(Folder + "/findings") &&
        !sys::fs::exists(Folder + "/stats.json"))
      giveUp(Folder + " is not a campaign's folder");
    auto IsSame = [&](const std::string &Other) {
      return sys::fs::equivalent(Folder, Other);
    };
    if (IsSame(Given.Output) || any_of(Folders, IsSame))
      continue;
    Folders.push_back(Folder);
    Totals.add(require(Stats::read(Folder)));
    append_range(Findings,
                 require(Store(Folder + "/findings").load(/*WithFiles=*/true)));
  }

  require(makeFolder(Given.Output + "/findings"));
  require(Store::at(Given.Output).load(/*WithFiles=*/false));
  Triage Joined({}, reproducerFor({}), Given.Output);
  for (Finding &F : Findings)
    Joined.admit(std::move(F));
  for (const std::string &Folder : Folders) {
    for (const char *Part : {"/corpus", "/pending", "/unjudged"})
      if (Part != StringRef("/unjudged") || sys::fs::exists(Folder + Part))
        mergeCases(Folder + Part, Given.Output + Part);
    Totals["blocks"] = std::max<double>(
        Totals["blocks"], require(mergeCoverage(Folder, Given.Output)));
  }
  Findings = require(Store::at(Given.Output).load(/*WithFiles=*/false));
  Totals.sample(Findings.size());
  require(Totals.write(Given.Output));
  printFindings(Findings, [](const Finding &F) {
    return F.isDoubtful() ? "doubtful" : F.Baseline;
  });
  outs() << formatv("{0} holds {1} findings from {2:f0} functions.\n",
                    Given.Output, Findings.size(), Totals.get("functions"));
  return 0;
}
