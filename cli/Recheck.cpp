//===- Recheck.cpp - dissent recheck --------------------------------------===//

#include "cli/Common.h"
#include "triage/reduce/ExternalReducers.h"

using namespace dissent;

int dissent::recheckCommand(const CommandLine &Given) {
  StringRef Folder = Given.Paths.front();
  Folder.consume_back("/finding.json");
  Finding Stored = require(readFinding(Folder.str(), /*WithFiles=*/true));
  Case Reduced;
  Answer Now = recheckFinding(Stored, setupOf(Given),
                              withBaseline(Given, compilerOf(Given)), Reduced);
  if (const Failure *Found = Now.failure()) {
    outs() << "fails\n" << Found->describe();
    return 1;
  }
  outs() << (Now.passes() ? "passes" : "unknown: " + Now.unknown()->Detail)
         << '\n';
  return Now.passes() ? 0 : CannotTell;
}

int dissent::stillFailsCommand(const CommandLine &Given) {
  // To a reducer, a candidate that cannot be judged is of no use either.
  return require(recheckCandidate(Given.Paths[0], Given.Paths[1], languageOf))
                 .failure()
             ? 0
             : 1;
}
