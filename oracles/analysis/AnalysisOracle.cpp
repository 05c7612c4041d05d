//===- AnalysisOracle.cpp - Each value of a run tests LLVM's analyses -----===//
//
// This finds a wrong analysis before any pass relies on it. The analyses run in
// the compiler's process, and the reference never hears of them.
//
//===----------------------------------------------------------------------===//

#include "oracles/Trial.h"
#include "oracles/analysis/Refutation.h"
#include "toolchain/analysis/Evolution.h"

using namespace dissent;

/// A watched run is far slower than another.
static constexpr uint64_t MaxWatchedSteps = 200'000,
                          MaxStepsOfFunction = 400'000;

static Failure describeRefutation(const Refutation &Shown) {
  const Claim &Made = *Shown.Made;
  std::string Subject;
  raw_string_ostream OS(Subject);
  if (Made.isOfLoop()) {
    Made.At->getParent()->printAsOperand(OS << "the loop at ",
                                         /*PrintType=*/false);
  } else {
    if (Made.isOfAccesses())
      OS << "`" << printed(*Made.Of) << "` and ";
    else if (Made.Of != Made.At)
      Made.Of->printAsOperand(OS, /*PrintType=*/false);
    OS << (Made.isOfValue() && Made.Of != Made.At ? " at " : "")
       << describeInstruction(*Made.At);
  }
  return {.What = Symptom::FalseClaim,
          .Where = Stage::Analysis,
          .Doubt = Shown.OpenRule.empty()
                       ? ""
                       : ("it rests on an open rule: " + Shown.OpenRule).str(),
          .Place = "what " + Made.Analysis.str() + " says of " + Subject,
          .Expected = Shown.Claimed,
          .Actual = Shown.Seen,
          .Pass = Made.Analysis.str()};
}

static Opinion judgeAnalyses(Trial &Run) {
  if (!Run.compiler().can(Capability::Analyses))
    return Unknown{Drop::MissingTool, "it takes opt to ask the analyses"};
  if (std::optional<Unknown> Why = Run.needEncoding())
    return *Why;
  // The linked LLVM leaves out such a function by itself.
  if (!Run.compiler().can(Capability::InProcess) &&
      any_of(Run.source(), isTooDeepToPrint))
    return Unknown{Drop::TooDeep, "its expressions are too deep to print"};
  if (is_contained({Compiled::Hung, Compiled::OutOfMemory},
                   Run.analysisRun().How))
    return Unknown{Drop::OutOfTime, "the claims take too long to print"};
  if (!Run.analysisRun().succeeded())
    return Run.judgeRun(Run.analysisRun(), Stage::Analysis);
  MutableArrayRef<ReferenceFunction> Entries = Run.reference();
  if (Entries.size() == 1 && Entries[0].Calls.empty())
    return Entries[0].whyNoCalls();
  ScopedTimer Timer(Run.costs().Interpret);
  std::optional<Claims> All =
      parseClaims(Run.analysisRun().Output, Run.source());
  if (!All)
    return Unknown{Drop::UnreadableOutput,
                   "what the analyses have printed cannot be read"};

  ClaimChecker Checker(Run.source(), *All);
  Opinion Result;
  for (ReferenceFunction &Entry : Entries) {
    Ruling &Own = Result.Rulings[Entry.Source->getName().str()];
    uint64_t Steps = 0;
    for (const DefinedCall &Call : Entry.Calls) {
      const Outcome &Path = Call.Paths.front();
      if (Path.Steps > MaxWatchedSteps || Steps > MaxStepsOfFunction ||
          Own.isSettled())
        continue;
      Steps += Path.Steps;
      std::optional<Refutation> Shown =
          Checker.check(*Entry.Source, *Call.In, 2 * MaxWatchedSteps);
      Own.add(Shown ? Entry.attribute(describeRefutation(*Shown), Call)
                    : Passes());
    }
    if (!Own.ran())
      Own.add(Entry.Calls.empty() ? Entry.whyNoCalls()
                                  : Unknown{Drop::NotModelled,
                                            "its runs are too long to watch"});
  }
  return Result;
}

const Oracle dissent::AnalysisOracle{.Name = "analyses",
                                     .Where = Stage::Analysis,
                                     .Judge = judgeAnalyses,
                                     .Percent = 12};
