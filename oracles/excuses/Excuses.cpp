//===- Excuses.cpp - Mismatches that may be nobody's fault ----------------===//

#include "oracles/excuses/Excuses.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"

using namespace dissent;

static JudgeOptions withoutVetting(const Trial &Run) {
  JudgeOptions Options = recheckOptions(Run.options().Limits);
  Options.VetsMismatches = false;
  return Options;
}

Answer dissent::showsIn(Case &Other, const Failure &Found, Trial &Run) {
  if (Run.options().IsPairGiven || Found.By->NeedsSource)
    return Unknown{Drop::MissingTool,
                   "no compiler has made the output of this IR"};
  Trial Again(Run.compiler().withCoverage(nullptr), Other, withoutVetting(Run),
              &Run.costs());
  return recheck(Found, Again, [&](const Failure &New) {
    return New.Function == Found.Function;
  });
}

/// \p C, in which the failing function has only its failing input.
static Case withFailingInput(Case C, Trial &Run, const Failure &Found) {
  C.Inputs[Found.Function] = {
      Run.testCase().Inputs[Found.Function][Found.InputIndex]};
  return C;
}

/// How the source differs from what the tested tools make of it without passes;
/// or "". No code generator can be told to do nothing, so the interpreter
/// stands in for the other engines.
static std::string whyDiffersFromItself(Trial &Run, const Failure &Found) {
  Case Plain =
      withFailingInput(Run.testCase().only(Found.Function), Run, Found);
  Plain.Options.Passes = "verify";
  Plain.Options.OptFlags.clear();
  Trial Again(Run.compiler().withCoverage(nullptr), Plain, withoutVetting(Run),
              &Run.costs());
  if (Run.options().IsPairGiven)
    Again.provide(CompilerStep::Optimize, {.Output = writeBitcode(*Plain.IR)});
  const Ruling *Own = Again.ask(InterpreterOracle).about(Found.Function);
  if (!Own || !Own->Found || Own->Found->Doubt.empty() < Found.Doubt.empty())
    return "";
  return formatv("@{0} differs from itself without any pass ({1}), which is a "
                 "fault of Dissent, or of how that LLVM reads and writes IR",
                 Found.Function, name(Own->Found->What));
}

/// Makes \p Found the failure \p Other, if that is on another of its inputs.
static void moveToInputOf(Failure &Found, Failure Other, Trial &Run) {
  const Function &F = *Run.source().getFunction(Found.Function);
  for (auto [Index, In] : enumerate(Run.testCase().Inputs[Found.Function]))
    if (Other.Call != Found.Call && describeInput(F, In) == Other.Call) {
      Other.InputIndex = Index;
      Found = Other;
    }
}

void dissent::vetMismatch(Trial &Run, Ruling &Own) {
  Failure &Found = *Own.Found;
  auto TakeBack = [&](Drop Why, const std::string &Detail, StringRef Key) {
    Own = {.ExcusedBy = Key};
    Own.add(Unknown{Why, Detail});
  };
  Case Shown =
      withFailingInput(Run.testCase().only(Found.Function), Run, Found);
  Mismatch Cut{Run, Found, Shown}, Whole{Run, Found, Run.testCase()};
  bool MayNeedOthers = Shown.IR->size() < Run.source().size();
  for (ExcuseRow::Effect Does : {ExcuseRow::Excuses, ExcuseRow::Doubts})
    for (const ExcuseRow &Row :
         concat<const ExcuseRow>(machineExcuses(), sourceExcuses())) {
      if (Row.Does != Does ||
          (Does == ExcuseRow::Doubts && !Found.Doubt.empty()))
        continue;
      std::string Why =
          Row.Applies(Row.IsOfWholeModule && MayNeedOthers ? Whole : Cut);
      if (Why.empty())
        continue;
      // It may take what the other functions let a pass infer.
      if (Row.Withdraw && std::exchange(MayNeedOthers, false)) {
        if (!showsIn(Shown, Found, Run).failure())
          Shown = withFailingInput(Run.testCase().clone(), Run, Found);
        if ((Why = Row.Applies(Cut)).empty())
          continue;
      }
      Answer Without = Row.Withdraw && Row.Withdraw(Cut)
                           ? showsIn(Shown, Found, Run)
                           : Passes();
      if (Failure *Still = Without.failure()) {
        if (Found.Doubt.empty())
          Found.Doubt = Still->Doubt;
        moveToInputOf(Found, std::move(*Still), Run);
      } else if (Does == ExcuseRow::Excuses) {
        TakeBack(Drop::Excused, Why, Row.Key);
        return;
      } else {
        Found.Doubt = Why;
        Found.DoubtKey = Row.Key;
      }
    }
  if (std::string Why =
          Run.options().ChecksItself ? whyDiffersFromItself(Run, Found) : "";
      !Why.empty())
    TakeBack(Drop::DiffersFromItself, Why, "");
}
