//===- Judge.cpp - From the oracles' opinions to a verdict ----------------===//

#include "oracles/Judge.h"
#include "oracles/baseline/Baseline.h"
#include "oracles/engines/Builds.h"
#include "program/Targets.h"

using namespace dissent;

Verdict Judgement::verdict() const {
  Verdict Result =
      Functions.empty() ? Verdict::Unsupported : Verdict::Undefined;
  for (const FunctionVerdict &F : Functions)
    Result = std::min(Result, F.Result);
  for (const Failure &F : Failures)
    Result = std::min(Result, F.verdict());
  return Result;
}

std::string Judgement::reason() const {
  Verdict Overall = verdict();
  for (const FunctionVerdict &F : Functions)
    if (F.Result == Overall)
      return F.Why;
  return Overall == Verdict::Unsupported
             ? "the module defines no externally visible function"
             : "";
}

const Failure *Judgement::failure() const {
  auto Rank = [](const Failure &F) {
    return std::pair(F.verdict(), !F.Doubt.empty());
  };
  return Failures.empty() ? nullptr
                          : &*min_element(Failures, [&](auto &A, auto &B) {
                              return Rank(A) < Rank(B);
                            });
}

std::optional<Verdict> Judgement::verdictOf(const Oracle &Asked) const {
  std::optional<Verdict> Result;
  auto Count = [&](Verdict Own) {
    Result = std::min(Result.value_or(Own), Own);
  };
  for (auto [By, Given] : Opinions) {
    if (By != &Asked)
      continue;
    for (const Ruling &Own : make_second_range(Given->Rulings))
      if (Own.Found)
        Count(Own.Found->verdict());
    for (const FunctionVerdict &F : Functions)
      if (const Ruling *Own = Given->about(F.Name); Own && Own->Passed)
        Count(F.Result == Verdict::Nondeterministic ? F.Result
                                                    : Verdict::Agree);
  }
  return Result;
}

std::map<Drop, StringRef> Judgement::dropped(const FunctionVerdict &F) const {
  std::map<Drop, StringRef> Reasons;
  for (const Opinion *Given : make_second_range(Opinions))
    if (const Ruling *Own = Given->about(F.Name); Own && Own->WhySkipped)
      Reasons.try_emplace(Own->WhySkipped->Why, Own->WhySkipped->Detail);
  return Reasons;
}

std::optional<Unknown> Judgement::ourFault() const {
  for (const FunctionVerdict &F : Functions)
    for (auto [Why, Detail] : dropped(F))
      if (isOurFault(Why))
        return Unknown{Why, Detail.str()};
  return std::nullopt;
}

/// Why \p F, on which no oracle has failed, must not be said to agree; or "".
static std::string whyNotAgreed(const Judgement &Result,
                                const FunctionVerdict &F,
                                const std::set<Stage> &MustJudge) {
  std::set<Stage> Judged;
  std::map<Stage, StringRef> Declined;
  for (auto [By, Given] : Result.Opinions) {
    const Ruling *Own = Given->about(F.Name);
    if (Own && Own->WhySkipped && isOurFault(Own->WhySkipped->Why))
      return Own->WhySkipped->Detail;
    if (!Own || !By->isEngine())
      continue;
    if (Own->Passed && By->IsWeak)
      return "";
    if (Own->Passed)
      Judged.insert(By->Where);
    else if (Own->WhySkipped)
      Declined.try_emplace(By->Where, Own->WhySkipped->Detail);
  }
  if (Judged.empty())
    return Declined.empty() ? "no engine ran it"
                            : Declined.begin()->second.str();
  for (auto [Where, Why] : Declined)
    if (MustJudge.contains(Where) && !Judged.contains(Where))
      return ("the options ask about " + name(Where) +
              ", which could not be judged: " + Why)
          .str();
  return "";
}

std::set<Stage> dissent::stagesAskedAbout(const Setup &Given, const Case &C) {
  if (!C.IR)
    return {};
  const Triple &Target = C.IR->getTargetTriple();
  bool OnlyVerifies = C.Options.Passes == "verify";
  bool NamesPasses = !C.Options.Passes.empty() && !OnlyVerifies;
  bool NamesCPU = !Given.CPU.empty() || !Given.Features.empty();
  std::set<Stage> Stages;
  if (NamesPasses || !Given.OptFlags.empty())
    Stages.insert(Stage::Opt);
  // No GPU's code runs here, so its name is given for the optimizer's sake.
  if (!Given.LlcFlags.empty() || OnlyVerifies ||
      (C.hasMain() && !isHost(Target)) ||
      (!Target.isGPU() &&
       (NamesCPU || (!Given.Triple.empty() && !NamesPasses))))
    Stages.insert(Stage::Codegen);
  return Stages;
}

static Oracles withNeeds(const Oracles &Asked) {
  Oracles All;
  auto Add = [&](auto &Self, const Oracle *Next) -> void {
    if (!Next || is_contained(All, Next))
      return;
    Self(Self, Next->Needs);
    All.push_back(Next);
  };
  for (const Oracle *Next : Asked)
    Add(Add, Next);
  return All;
}

Judgement
dissent::judge(Trial &Run,
               function_ref<std::vector<FunctionVerdict>()> Standings) {
  Judgement Result;
  for (const Oracle *Asked : withNeeds(Run.options().Asks)) {
    if (!isAskedOf(*Asked, Run.compiler()))
      continue;
    const Opinion &Given = Run.ask(*Asked);
    Result.Opinions.emplace_back(Asked, &Given);
    if (const Ruling *Whole = Given.whole(); Whole && Whole->Found)
      Result.Failures.push_back(*Whole->Found);
  }
  Result.Functions = Standings();
  for (FunctionVerdict &F : Result.Functions) {
    bool Listed = false;
    for (const Opinion *Given : make_second_range(Result.Opinions)) {
      const Ruling *Own = Given->about(F.Name);
      if (!Own || !Own->Found)
        continue;
      F.Result = std::min(F.Result, Own->Found->verdict());
      F.Why.clear();
      // A wrong result that a later engine sees too is the same one.
      if (Own != Given->whole() &&
          (!Own->Found->isMiscompile() || !std::exchange(Listed, true)))
        Result.Failures.push_back(*Own->Found);
    }
    if (F.Result == Verdict::Agree &&
        !(F.Why = whyNotAgreed(Result, F, Run.options().MustJudge)).empty())
      F.Result = Verdict::Unsupported;
  }
  return Result;
}

static std::vector<FunctionVerdict> standingsOf(Trial &Run) {
  if (std::optional<Unknown> Why = Run.needSource())
    return {{"", Verdict::Unsupported, Why->Detail}};
  std::vector<FunctionVerdict> Standings;
  bool Compares = any_of(Run.options().Asks, std::mem_fn(&Oracle::isEngine));
  if (!Compares) {
    for (const Function *F : Run.testCase().entries())
      Standings.push_back({F->getName().str()});
    return Standings;
  }
  bool IsRead = !Run.needOptimizedModule();
  for (const ReferenceFunction &Entry : Run.reference()) {
    Standings.push_back(Entry.Standing);
    // Output that cannot be read is at least not what was given.
    Standings.back().Changed = IsRead ? !Run.isUnchanged(*Entry.Source)
                                      : !Run.optimizerOutput().empty();
  }
  return Standings;
}

/// Adds to \p Result what goes wrong in the functions beside `main`, on inputs
/// of our own. That they agree says nothing of the program.
static void judgePiecewise(Trial &Whole, Judgement &Result) {
  Case &C = Whole.testCase();
  Case Parts = C.withoutMain();
  JudgeOptions Options = JudgeOptions::quick({&InterpreterOracle});
  Options.Searches.Allowed = {.Poison = false, .Undef = false};
  Trial Run(Whole.compiler(), Parts, Options, &Whole.costs());
  Judgement Own = judgeIR(Run);
  size_t Agreed =
      count(map_range(Own.Functions, std::mem_fn(&FunctionVerdict::Result)),
            Verdict::Agree);
  if (std::string &Text = Result.Functions.front().WeakEvidence; Agreed)
    Text += formatv("{0}{1} of its {2} other functions agree, one by one",
                    Text.empty() ? "" : "; ", Agreed, Own.Functions.size());
  for (const Failure &Found : Own.Failures)
    if (Found.isMiscompile() && Found.Doubt.empty()) {
      C.Inputs[Found.Function] = Parts.Inputs[Found.Function];
      // The reference vouches for it, so it comes before what only builds show.
      Result.Failures.insert(Result.Failures.begin(), Found);
      Result.Functions.push_back({.Name = Found.Function,
                                  .Result = Verdict::Mismatch,
                                  .Changed = true});
    }
}

Judgement dissent::judgeIR(Trial &Run) {
  Judgement Result = judge(Run, [&] { return standingsOf(Run); });
  if (Run.options().Piecewise && Run.hasReference() && isBeyondReference(Run))
    judgePiecewise(Run, Result);
  return Result;
}
