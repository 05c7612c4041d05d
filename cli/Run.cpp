//===- Run.cpp - dissent run ----------------------------------------------===//

#include "cli/Common.h"

#include <csignal>

using namespace dissent;

int dissent::runCommand(const CommandLine &Given) {
  const std::string &Path = Given.Paths.front();

  Case C = require(programOf(Given, Given.Paths, compilerOf(Given)));
  if (!C.IR && !C.Format->ThroughClang)
    giveUp(Path + ": the reference runs IR, C and C++; `dissent check` takes " +
           C.Format->Name);
  if (!C.IR)
    giveUp(Path + ": Clang failed on it; `dissent check` shows how");
  if (!C.hasMain())
    giveUp(Path + " defines no main; `dissent check` calls other functions");
  Outcome Run = Interpreter(*C.IR, Mode::Plain)
                    .run(*C.IR->getFunction("main"), {.Start = C.Start},
                         {.Chooser = Policy::Zeros, .Errors = &errs()});
  outs() << Run.Output;
  outs().flush();
  if (Run.How == Ending::Aborted)
    return 128 + SIGABRT; // As a shell reports it.
  if (Run.finished())
    return int(Run.Result.front().Bits.getZExtValue());
  errs() << "dissent: "
         << (Run.How == Ending::Undefined ? "undefined" : "unsupported") << ": "
         << Run.explanation() << '\n';
  return CannotTell;
}
