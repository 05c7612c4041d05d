//===- Accept.cpp - dissent accept ----------------------------------------===//

#include "cli/Common.h"
#include "triage/store/Store.h"

using namespace dissent;

int dissent::acceptCommand(const CommandLine &Given) {
  Store Known = Store::at(Given.Known);
  for (StringRef Path : Given.Paths) {
    Path.consume_back("/finding.json");
    Finding F = require(readFinding(Path.str(), /*WithFiles=*/true));
    if (!Given.Note.empty())
      F.Note = Given.Note;
    if (!Given.Link.empty())
      F.Link = Given.Link;
    outs() << "Accepted " << Known.pathOf(require(Known.add(std::move(F))).Id)
           << '\n';
  }
  return 0;
}
