//===- Prune.cpp - dissent prune ------------------------------------------===//

#include "cli/Common.h"

using namespace dissent;

int dissent::pruneCommand(const CommandLine &Given) {
  const std::string &Folder = Given.Paths.front();
  if (!sys::fs::is_directory(Folder + "/corpus"))
    giveUp(Folder + " is not a campaign's folder: it has no corpus/");
  Compiler Tools = compilerOf(Given);
  Expected<std::unique_ptr<Coverage>> Probe = Coverage::open(Tools);
  if (!Probe)
    giveUp("cannot prune without coverage: " + toString(Probe.takeError()));
  size_t Removed = pruneCorpus(Folder, Tools, **Probe);
  // From here on, the campaign keeps whatever its corpus does not reach.
  require(saveCoverage(Folder, **Probe));
  outs() << formatv("Removed {0} cases; the other {1} reach {2} blocks.\n",
                    Removed, programsIn(Folder + "/corpus").size(),
                    (*Probe)->reachedCount());
  return 0;
}
