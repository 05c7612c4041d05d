//===- Compare.cpp - dissent compare --------------------------------------===//

#include "cli/CheckOutput.h"
#include "cli/Common.h"
#include "oracles/Pair.h"
#include "program/CaseFile.h"

using namespace dissent;

/// It is asked about one rewrite, and not about each function of a program.
static constexpr double DefaultSolverSeconds = 5;
static constexpr unsigned FurtherInputs = 2000;

static Case readModule(const std::string &Path, const CommandLine &Given) {
  Case C = require(readCase(Path, setupOf(Given).Triple));
  if (!C.IR)
    giveUp(Path + ": compare takes LLVM IR, as text or bitcode");
  return C;
}

int dissent::compareCommand(const CommandLine &Given) {
  const std::string &Path = Given.Paths.front();
  Case First = readModule(Path, Given);
  Expected<Pair> Read =
      Given.Paths.size() == 1
          ? Pair::ofFunctions(std::move(First), Given.SourceFunction,
                              Given.TargetFunction, Given.Functions)
          : Pair::ofModules(std::move(First), readModule(Given.Paths[1], Given),
                            Given.Functions);
  if (!Read)
    giveUp(Path + ": " + toString(Read.takeError()));

  Trial Run(require(Compiler::open({})), Read->Source,
            Pair::options({FurtherInputs,
                           solverSecondsOf(Given, DefaultSolverSeconds),
                           {!Given.NoPoisonInput, !Given.NoUndefInput}}));

  Read->provideTo(Run);
  Judgement Result = judgeIR(Run);
  printChecked(Path, Checked(Result), Given.Json);
  return exitStatus(Result.verdict());
}
