//===- IdentityBenchmark.cpp - Is each bug one finding? -------------------===//
//
// Usage: dissent-identity-benchmark WORK OUT COUNT SLIP...
//
// WORK is what slips/build.sh has made. From each slip's witness,
// walks at random to COUNT programs that the slip alone gets wrong, and keeps
// them in WORK. All then go through a campaign's triage on the build that has
// every slip, into the new folder OUT. Prints the finding that each was put
// down to.
//
//===----------------------------------------------------------------------===//

#include "generators/Mutate.h"
#include "generators/RunLines.h"
#include "generators/neighbours/Neighbours.h"
#include "languages/Languages.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/Triage.h"

using namespace dissent;

static Compiler compilerIn(const std::string &Folder) {
  return require(Compiler::open({Folder, {}, 10})).withForkServer();
}

/// Wrong code that the interpreter is sure of.
static std::optional<Failure> failureOn(const Compiler &Tools, Case &C) {
  JudgeOptions Options = fullJudgement(C);
  Options.Asks = {&InterpreterOracle};
  Options.Limits.FunctionSteps = Effort::quick().FunctionSteps;
  Trial Run(Tools, C, Options);
  Judgement Result = judgeIR(Run);
  const Failure *Found = Result.failure();
  return Found && Found->isMiscompile() && Found->Doubt.empty()
             ? std::optional(*Found)
             : std::nullopt;
}

static std::string optimizedBy(const Compiler &Tools, const Case &C) {
  return Tools.optimize(require(Tools.encode(*C.IR)).Text, C.setup()).Output;
}

/// Random mutations and changes of one thing take turns.
static std::optional<Case> edited(const Case &From, bool Mutates,
                                  Choices &Random) {
  Case C = From.clone();
  C.Inputs.clear();
  if (Mutates)
    return mutate(*Random.pick(C.entries()), Random, 1)
               ? std::optional(std::move(C))
               : std::nullopt;
  Neighbours Near(*C.IR);
  std::vector<size_t> Order = Near.shuffle(EditKind::Change, Random);
  Function *F = Order.empty() ? nullptr : Near.add(EditKind::Change, Order[0]);
  return F ? std::optional(C.only(F->getName().str())) : std::nullopt;
}

static Case walk(Case C, const std::string &Slip, uint64_t Seed) {
  constexpr unsigned Steps = 6, Tries = 60;
  Compiler Slipped = compilerIn(Slip), Right = compilerIn(Slip + "/baseline");
  Choices Random(Seed);
  for (unsigned Try = 0, Taken = 0; Seed && Try < Tries && Taken < Steps; ++Try)
    if (std::optional<Case> Next = edited(C, Try % 3 == 2, Random);
        Next && failureOn(Slipped, *Next) && !failureOn(Right, *Next)) {
      C = std::move(*Next);
      ++Taken;
    }
  return C;
}

int main(int Count, char **Words) {
  unsigned Each = 0;
  if (Count < 5 || !to_integer(Words[3], Each))
    giveUp("usage: dissent-identity-benchmark WORK OUT COUNT SLIP...");
  std::string Work = Words[1];
  Compiler Together = compilerIn(Work + "/together");
  Triage Findings({}, reproducerFor({}), Words[2]);
  std::map<std::string, std::set<std::string>> BySlip, ByFinding;
  for (unsigned Seed : seq(Each))
    for (std::string Name : ArrayRef(Words, Count).drop_front(4)) {
      std::string Path = formatv("{0}/{1}/witness{2}.ll", Work, Name, Seed);
      if (!sys::fs::exists(Path)) {
        std::string First = DISSENT_WITNESSES "/" + Name + ".ll";
        Setup How = setupsOfRunLines(require(readFile(First))).at(0);
        require(writeFile(
            Path, printCase(walk(require(loadCase(First, How, Together)),
                                 Work + "/" + Name, Seed))));
      }
      Case C = require(parseCase(require(readFile(Path)), Path));
      dropNewerPromises(*C.IR, Together.release());
      // Otherwise another slip has a part in it.
      std::optional<Failure> Found =
          optimizedBy(Together, C) ==
                  optimizedBy(compilerIn(Work + "/" + Name), C)
              ? failureOn(Together, C)
              : std::nullopt;
      const Finding *Bug =
          Found ? Findings
                      .admit(languageOf(C), {Together, C.clone(), *Found},
                             {.Seconds = 60})
                      .Bug
                : nullptr;
      outs() << Name << ' ' << Seed << ' '
             << (Bug ? Bug->Id + " " + Bug->Function : "-") << '\n';
      outs().flush();
      if (Bug) {
        BySlip[Name].insert(Bug->Id);
        ByFinding[Bug->Id].insert(Name);
      }
    }
  size_t Pairs = 0;
  for (const auto &[Id, Slips] : ByFinding) {
    Pairs += Slips.size();
    if (Slips.size() > 1)
      outs() << "joined: " << join(Slips, " ") << '\n';
  }
  outs() << formatv("{0} slips, {1:f2} findings for each\n", BySlip.size(),
                    double(Pairs) / double(BySlip.size()));
}
