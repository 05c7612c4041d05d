//===- Specimen.cpp - A failing case, kept on one bug ---------------------===//

#include "triage/Specimen.h"
#include "generators/FortranCases.h"
#include "program/CaseFile.h"
#include "toolchain/Frontend.h"

using namespace dissent;

/// While reducing a hang, a compiler that takes this long counts as hung. The
/// result is confirmed with the full limit.
static constexpr double QuickHangSeconds = 0.5;

Specimen::Specimen(const Toolchain &Tools, Case Failing, Failure Found,
                   double Deadline)
    : Tools(Found.What == Symptom::Hang
                ? Tools
                      .withTimeout(
                          std::min(Tools.options().Timeout, QuickHangSeconds))
                      .withResident()
                : Tools.withResident()),
      Current(std::move(Failing)), Found(std::move(Found)), Deadline(Deadline) {
  Limits.SolverQueries = 8;
}

bool Specimen::matches(const Failure &Other, Likeness Wanted) const {
  if (Other.Where != Found.Where ||
      (Wanted == Same && Found.Doubt.empty() && !Other.Doubt.empty()))
    return false;
  if (Found.isMiscompile())
    return Wanted == Same ? Other.What == Found.What : Other.isMiscompile();
  if (Wanted == Related && Found.What == Symptom::Crash &&
      Other.What == Symptom::InvalidIR)
    return true;
  return Other.What == Found.What && Other.Signature == Found.Signature &&
         (Wanted == Related || Other.Pass == Found.Pass);
}

std::optional<Specimen::Evidence> Specimen::examine(Case &Candidate,
                                                    Likeness Wanted) {
  if (outOfTime())
    return std::nullopt;
  JudgeOptions Options = JudgeOptions::toRepeat(Found, Limits);
  Evidence Seen;
  Judgement Result;
  if (Candidate.IsFortran) {
    Result = judge(Tools, Candidate, Options);
  } else if (Found.Where == Stage::Frontend) {
    Result = judgeFrontend(runFrontend(Tools, Candidate));
  } else {
    if (!Candidate.IR)
      runFrontend(Tools, Candidate);
    if (!Candidate.IR || !verifierComplaint(*Candidate.IR).empty())
      return std::nullopt;
    // A crash needs only valid IR. A miscompile needs the reference's word.
    std::vector<ReferenceFunction> Entries;
    if (Found.isMiscompile())
      Entries = runReference(Candidate, Limits);
    for (ReferenceFunction &Entry : Entries)
      erase_if(Entry.Calls, [&](const DefinedCall &Call) {
        return Wanted == Same && !HasChoice && Call.Paths.front().MadeChoice;
      });
    if (Found.isMiscompile() &&
        all_of(Entries, [](const auto &Entry) { return Entry.Calls.empty(); }))
      return std::nullopt;
    Result = judge(Tools, Candidate, Entries, Options);
    for (const ReferenceFunction &Entry : Entries)
      for (const DefinedCall &Call : Entry.Calls)
        for (const Outcome &Path : Call.Paths) {
          Seen.Steps += Path.Steps;
          Seen.HasChoice |= Path.MadeChoice;
        }
  }
  for (Failure &Other : Result.Failures)
    if (matches(Other, Wanted)) {
      Seen.Found = std::move(Other);
      Seen.Optimized = std::move(Result.Optimized);
      return Seen;
    }
  return std::nullopt;
}

bool Specimen::fails(Case &Candidate, Likeness Wanted) {
  return examine(Candidate, Wanted).has_value();
}

bool Specimen::adopt(Case Candidate, Likeness Wanted) {
  std::optional<Evidence> Seen = examine(Candidate, Wanted);
  if (!Seen)
    return false;
  Current = std::move(Candidate);
  Found = std::move(Seen->Found);
  Optimized = std::move(Seen->Optimized);
  HasChoice = Seen->HasChoice;
  // An edit that makes a loop endless should be given up on quickly.
  Limits.MainSteps = Limits.FunctionSteps = 2 * Seen->Steps + 2000;
  if (Found.isMiscompile() && Current.IR) {
    std::vector<Input> &Inputs = Current.Inputs[Found.Function];
    Inputs = {Inputs[std::exchange(Found.InputIndex, 0)]};
  }
  return true;
}

Case Specimen::withSetup(Setup How) const {
  Case Copy = Current.clone();
  Copy.Options = std::move(How);
  return Copy;
}

std::optional<Case> Specimen::after(const std::string &Passes) const {
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*Current.IR));
  Setup How = Current.Options;
  How.Passes = Passes;
  Compiled Run =
      IR ? Tools.optimize(IR->Text, How) : Compiled{Compiled::Rejected};
  std::optional<std::unique_ptr<Module>> M =
      Run ? expectedToOptional(parseModule(Run.Output, *Current.Context))
          : std::nullopt;
  return M ? std::optional(Current.with(std::move(*M))) : std::nullopt;
}

Case dissent::narrowTo(const Case &Failing, const Failure &Found) {
  // Another version of the generator may have written it, or a user changed it.
  if (size_t Index = 0;
      Failing.TestSeeds.size() > 1 && to_integer(Found.Function, Index) &&
      fortranBatch(Failing.TestSeeds, {}).Source == Failing.Source)
    return fortranBatch(Failing.TestSeeds[Index], Failing.Options);
  if (!Found.isMiscompile() || Failing.hasMain())
    return Failing.clone();
  Case Alone = Failing.only(Found.Function);
  std::vector<Input> &Inputs = Alone.Inputs[Found.Function];
  Inputs = {Inputs[Found.InputIndex]};
  return Alone;
}
