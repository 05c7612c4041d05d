//===- Intake.cpp - What a worker does with a failure ---------------------===//

#include "fuzzers/Intake.h"
#include "fuzzers/Corpus.h"
#include "languages/Languages.h"
#include "program/Files.h"
#include "llvm/ADT/ScopeExit.h"

using namespace dissent;

/// By the clock, for the triage of a hang.
static constexpr double HangSeconds = 6;
/// The rest of the overtime is for confirming a finding and writing it.
static constexpr double OvertimeShare = 0.55;
/// For bugs that a change has no part in: their share of a worker's time, and
/// the seconds for one.
static constexpr double OldBugShare = 0.04, OldBugSeconds = 3;

/// Against one that a default pipeline shows.
static constexpr double WorthOfLesserCause = 0.3;

Intake::Intake(const CampaignPlan &Plan, double Deadline, Ledger &Books,
               Steering &Detours, Unchanged *Before)
    : Plan(Plan), Deadline(Deadline), Books(Books), Detours(Detours),
      Before(Before),
      Findings(Plan.Known, reproducerFor(Plan.Fixed), Plan.Folder) {
  for (const Finding &Bug : Findings.findings())
    Detours.add(Bug);
}

/// Whether a reduction would use up what is left of a mixed campaign.
bool Intake::mustWait(const Language &Lang) const {
  return Lang.pace().WaitsForTime && Plan.Generators.size() > 1 &&
         Deadline - wallSeconds() < Lang.pace().TriageSeconds;
}

void Intake::take(const Case &C, const Failure &Found, bool OfBaseline) {
  ScopedTimer Timer(Books.Recent["seconds/triage"]);
  double Limit = Found.What == Symptom::Hang && C.IR
                     ? HangSeconds
                     : languageOf(C).pace().TriageSeconds;
  const Compiler *Baseline = Plan.Baseline ? &*Plan.Baseline : nullptr;
  std::optional<Unchanged::OldFailure> Old =
      Before && !OfBaseline ? Before->failsToo(Plan.Tools, C, Found)
                            : std::nullopt;
  if (!Old && !OfBaseline) {
    admit(Plan.Tools, C, Found, Limit, Baseline, OfBaseline);
    return;
  }
  if (Old && !Books.isWithin(OnOldBugs, OldBugShare)) {
    Books.drop(
        Drop::NotOfChange,
        Found.Signature.empty()
            ? formatv("{0} after {1}", name(Found.What), name(Found.Where))
                  .str()
            : Found.Signature);
    return;
  }
  ScopedTimer OfShare(Old ? OnOldBugs : OnBaseline);
  // It is explained, whether or not there is time to reduce it.
  scope_exit Explain([&, Count = Books.Recent.get("unexplained")] {
    Books.Recent["unexplained"] = Count;
  });
  if (!Old)
    admit(Before->compiler(), C, Found, Limit, &Plan.Tools, OfBaseline);
  else if (Baseline)
    admit(Plan.Tools, C, Found, OldBugSeconds, Baseline, OfBaseline);
  else
    admit(Before->compiler(), Old->Shown, Old->Found, OldBugSeconds,
          &Before->compiler(), OfBaseline);
}

/// Hands a failure of \p With to triage, for at most \p Limit seconds.
void Intake::admit(const Compiler &With, const Case &C, const Failure &Found,
                   double Limit, const Compiler *Other, bool OfBaseline) {
  const Language &Lang = languageOf(C);
  Budget Allowed{
      .Seconds = std::clamp(
          Deadline + OvertimeShare * Plan.Overtime - wallSeconds(), 0.2, Limit),
      .RepeatShare = Lang.pace().RepeatShare,
      .Deadline = Deadline,
      .MustWait = mustWait(Lang)};
  double Start = cpuSeconds();
  Admission Result =
      Findings.admit(Lang, With, C, Found, Allowed, Other, OfBaseline);
  if (Result.Is != Admission::New)
    Harvest.SecondsOnRepeats += cpuSeconds() - Start;
  else if (!Result.Bug->isDoubtful())
    Harvest.Worth += Result.Bug->ReachedBy.empty() ? WorthOfLesserCause : 1;

  if (Result.Is == Admission::Dropped) {
    Books.drop(Result.WhyDropped->Why, Result.WhyDropped->Detail);
    Books.Recent["unconfirmed"] += Result.WhyDropped->Why == Drop::Unconfirmed;
  } else if (Result.Is == Admission::Deferred) {
    // One that had to wait at once may well be among the known.
    Books.Recent["unexplained"] +=
        !Result.Bug && Found.Doubt.empty() && !OfBaseline &&
        (!interrupted() || wallSeconds() > Deadline) &&
        (!Allowed.MustWait || Plan.Known.empty());
  } else {
    ++Books.Recent[(Result.IsAccepted ? "known/" : "found/") + Result.Bug->Id];
  }
  for (const Finding &Bug : Findings.findings())
    Detours.add(Bug);
  if (!Result.Bug)
    return;
  Flags Parts = Lang.parts(C);
  StringRef Part = Parts.size() == 1 ? Parts.front() : Found.Function;
  Detours.noteHit(*Result.Bug, is_contained(Parts, Part)
                                   ? Lang.traitsOf(C, Part)
                                   : Operations());
}

void Intake::resumePending() {
  for (const std::string &Path : programsIn(Plan.Folder + "/pending")) {
    // The other workers have started, and their files are not ours to take.
    if (sys::path::filename(Path).starts_with(runId()))
      continue;
    if (interrupted())
      return;
    // It failed as it records, whatever this run has been told to test.
    Expected<Case> C = loadCase(Path, {}, Plan.Tools);
    bool IsAsRecorded = bool(C);
    if (!C) {
      consumeError(C.takeError());
      C = loadCase(Path, Plan.Fixed, Plan.Tools);
    }
    if (!C) {
      std::string Why = toString(C.takeError());
      if (interrupted())
        return;
      warn("keeping what cannot be read: " + StringRef(Why).split('\n').first);
      Books.drop(Drop::UnreadableFile, Why);
      continue;
    }
    if (mustWait(languageOf(*C)))
      continue;
    JudgeOptions Options = fullJudgement(*C, /*OnOtherHeaps=*/true);
    Options.Limits = Effort::quick();
    Trial Run(Plan.Tools, *C, Options);
    Judgement Result = languageOf(*C).judge(Run);
    // Triage keeps a copy of its own of what it does not finish.
    double Before =
        Books.total("dropped/out_of_time") + Books.total("dropped/unconfirmed");
    const Failure *Found = Result.failure();
    if (Found)
      take(*C, *Found);
    if (interrupted() &&
        (!Found || Before != Books.total("dropped/out_of_time") +
                                 Books.total("dropped/unconfirmed")))
      return;
    // What could not be judged has not been seen to pass.
    bool PassesNow = IsAsRecorded && Result.verdict() == Verdict::Agree;
    if (PassesNow)
      Books.drop(Drop::Unconfirmed,
                 "a failure in pending/ did not happen again");
    if (PassesNow || Result.failure())
      std::ignore = sys::fs::remove(Path);
  }
}
