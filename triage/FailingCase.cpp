//===- FailingCase.cpp - A failing case, kept on one bug ------------------===//

#include "triage/FailingCase.h"
#include "program/CaseFile.h"

using namespace dissent;

/// While reducing a hang, a compiler that takes this long counts as hung. The
/// result is confirmed with the full limit.
static constexpr double QuickHangSeconds = 0.5;

FailingCase::FailingCase(const Compiler &Tools, Case Failing, Failure Found,
                         double Deadline)
    : Tools(Found.What == Symptom::Hang
                ? Tools
                      .withTimeout(
                          std::min(Tools.options().Timeout, QuickHangSeconds))
                      .withForkServer()
                : Tools.withForkServer()),
      Current(std::move(Failing)), Found(std::move(Found)), Deadline(Deadline) {
  Limits.Solver = {8};
}

bool FailingCase::matches(const Failure &Other, Closeness Wanted) const {
  if (Wanted == Same && Found.Doubt.empty() && !Other.Doubt.empty())
    return false;
  // A crash on a valid program is worth more.
  if (Other.FollowsErrors && !Found.FollowsErrors)
    return false;
  if (Found.isMiscompile())
    return Wanted == Same ? Other.What == Found.What && Other.Pass == Found.Pass
                          : Other.isMiscompile();
  if (Wanted == Related && Found.What == Symptom::Crash &&
      Other.What == Symptom::InvalidIR)
    return true;
  return Other.What == Found.What && Other.Signature == Found.Signature &&
         (Wanted == Related || Other.Pass == Found.Pass);
}

/// Valid, but a reader would take it for the bug.
static bool hasIllTypedCall(const Module &M) {
  return any_of(M, [](const Function &F) {
    return any_of(F.users(), [&](const User *Site) {
      const auto *Call = dyn_cast<CallBase>(Site);
      return Call && Call->getCalledOperand() == &F &&
             (!Call->getCalledFunction() ||
              any_of(F.args(), [&](const Argument &Each) {
                AttributeSet Own = Call->getParamAttributes(Each.getArgNo());
                return Own.getByValType() != Each.getParamByValType() ||
                       Own.getStructRetType() != Each.getParamStructRetType();
              }));
    });
  });
}

Answer FailingCase::examine(Case &Candidate, Closeness Wanted, Evidence &Seen) {
  if (outOfTime())
    return Unknown{Drop::OutOfTime, "time ran out"};
  if (Found.needsSourceOf(Candidate))
    Candidate.IR.reset();
  if (std::string Complaint =
          Candidate.IR ? verifierComplaint(*Candidate.IR) : "";
      !Complaint.empty())
    return Unknown{Drop::InvalidCase, Complaint};
  if (Candidate.IR && Current.IR && hasIllTypedCall(*Candidate.IR) &&
      !hasIllTypedCall(*Current.IR))
    return Unknown{Drop::InvalidCase, "a call's type is not its callee's"};
  JudgeOptions Options = recheckOptions(Limits);
  Options.WithoutChoices = Wanted == Same && !HasChoice;
  // A use after free shows on each try, and a try is slow.
  Options.RetriesChance =
      !StringRef(Found.Signature).starts_with("use after free");
  Trial Run(Tools, Candidate, Options);
  Answer Given = dissent::recheck(
      Found, Run, [&](const Failure &Other) { return matches(Other, Wanted); });
  if (!Given.failure())
    return Given;
  for (const auto &Holds : Conditions)
    if (!Holds(Candidate, *Given.failure()))
      return Unknown{Drop::EarlierFailure, "an older bug accounts for that"};
  Seen.Optimized = Run.optimizerOutput();
  if (Run.hasReference())
    for (const ReferenceFunction &Entry : Run.reference())
      for (const DefinedCall &Call : Entry.Calls)
        for (const Outcome &Path : Call.Paths) {
          Seen.Steps += Path.Steps;
          Seen.HasChoice |= Path.MadeChoice;
        }
  return Given;
}

Answer FailingCase::recheck(Case Candidate, Closeness Wanted) {
  Evidence Ignored;
  return examine(Candidate, Wanted, Ignored);
}

bool FailingCase::adopt(Case Candidate, Closeness Wanted) {
  Evidence Seen;
  Answer Given = examine(Candidate, Wanted, Seen);
  if (!Given.failure())
    return false;
  Current = std::move(Candidate);
  Found = std::move(*Given.failure());
  Optimized = std::move(Seen.Optimized);
  HasChoice = Seen.HasChoice;
  // An edit that makes a loop endless should be given up on quickly.
  Limits.MainSteps = Limits.FunctionSteps = 2 * Seen.Steps + 2000;
  if (Found.isMiscompile() && Current.IR) {
    std::vector<Input> &Inputs = Current.Inputs[Found.Function];
    Inputs = {Inputs[std::exchange(Found.InputIndex, 0)]};
  }
  return true;
}

void FailingCase::askInstead(const Oracle &Engine) {
  const Oracle *Before = std::exchange(Found.By, &Engine);
  if (!adopt(Current.clone(), Related))
    Found.By = Before;
}

Case FailingCase::withSetup(Setup How) const {
  Case Copy = Current.clone();
  Copy.Options = std::move(How);
  return Copy;
}

std::optional<Case> FailingCase::after(const std::string &Passes) const {
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*Current.IR));
  Setup How = Current.setup();
  How.Passes = Passes;
  Compiled Run =
      IR ? Tools.optimize(IR->Text, How) : Compiled{Compiled::Rejected};
  std::optional<std::unique_ptr<Module>> M =
      Run.succeeded()
          ? expectedToOptional(parseModule(Run.Output, *Current.Context))
          : std::nullopt;
  return M ? std::optional(Current.with(std::move(*M))) : std::nullopt;
}

Case dissent::narrowTo(const Case &Failing, const Failure &Found) {
  if (Found.Function.empty() || !Failing.IR ||
      (Failing.hasMain() && Found.Function == "main"))
    return Failing.clone();
  Case Alone = Failing.hasMain() ? Failing.withoutMain().only(Found.Function)
                                 : Failing.only(Found.Function);
  if (!Found.isMiscompile())
    return Alone;
  std::vector<Input> &Inputs = Alone.Inputs[Found.Function];
  Inputs = {Inputs[Found.InputIndex]};
  return Alone;
}
