//===- Examiner.cpp - A worker's share of triage --------------------------===//

#include "fuzzers/campaign/Examiner.h"
#include "languages/Languages.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Frontend.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// By the clock, for the blame and the reduction of one failure, and as much
/// again for finishing its finding.
static constexpr double QuickSeconds = 20, HangSeconds = 10, SlowSeconds = 90;

Examiner::Examiner(Workbench &Bench, const std::string &SharedFolder)
    : Bench(Bench), Findings(Plan.Known, reproducerFor(Plan.Fixed), Plan.Folder,
                             SharedFolder) {}

static Activity activityFor(const Ticket &Listed) {
  return Listed.IsSlow       ? Activity::SlowFailures
         : Listed.IsDecisive ? Activity::Examining
                             : Activity::MinorFailures;
}

static uint64_t claimOn(const Finding &F) { return xxh3_64bits(F.Id) | 1; }

/// The gravest first, and of those the one that the most failures wait for.
const Finding *Examiner::nextUnfinished() const {
  auto Rank = [](const Finding &F) {
    return std::tuple(gravityOf(F), !F.Why.isSpecific(), F.Hits);
  };
  // A cure takes seconds, and those are the change's as long as time is short.
  auto CanWait = [&](const Finding &F) {
    return Plan.testsAChange() && !Plan.Cases &&
           gravityOf(F) <= gravityOf({.Baseline = PreExisting.str()});
  };
  const Finding *Best = nullptr;
  for (const KnownBug &Bug : Findings.bugs())
    if (const Finding &F = Bug.Stored; !Bug.IsAccepted && F.IsUnfinished &&
                                       !CanWait(F) &&
                                       !Bench.Pending.isClaimed(claimOn(F)) &&
                                       (!Best || Rank(F) > Rank(*Best)))
      Best = &F;
  return Best;
}

void Examiner::addWork(Backlog &Work) {
  if (uint64_t Now = Bench.Shared.Buckets.Changes;
      std::exchange(RefreshedAt, Now) != Now) {
    ScopedTimer Timer(Bench.Counts["seconds/triage"]);
    Findings.refresh();
    for (const KnownBug &Bug : Findings.bugs())
      Bench.Steer.add(Bug.Stored);
  }
  DenseSet<uint64_t> Counted;
  for (const Ticket &Listed : Bench.Pending.waiting()) {
    Work.add(activityFor(Listed));
    if (Listed.IsDecisive && Bench.Pending.isUnseen(Listed) &&
        Counted.insert(Listed.Bucket).second)
      (Listed.IsSlow ? Work.UnseenSlow : Work.Unseen) += 1.0 / Plan.Jobs;
  }
  if (nextUnfinished())
    Work.add(Activity::Finishing);
  Work.IsRed = Bench.Shared.IsRed;
}

void Examiner::runStep(Activity For) {
  double Start = cpuSeconds();
  if (For == Activity::Finishing) {
    if (const Finding *Next = nextUnfinished();
        Bench.Pending.claim(claimOn(*Next)))
      finish(*Next);
  } else {
    // Unseen buckets go first, and of those the ones that could fail the run.
    auto Rank = [&](const Ticket &Each) {
      return std::pair(activityFor(Each) != For,
                       !Each.IsDecisive || !Bench.Pending.isUnseen(Each));
    };
    ArrayRef<Ticket> All = Bench.Pending.waiting();
    const auto *Next = min_element(All, [&](const Ticket &A, const Ticket &B) {
      return Rank(A) < Rank(B);
    });
    if (Next != All.end() && Bench.Pending.claim(Next->Bucket) &&
        examine(Ticket(*Next)) && For == Activity::Examining &&
        Bench.Schedule.credit(Activity::NewBugs) > 0)
      For = Activity::NewBugs;
  }
  double Seconds = cpuSeconds() - Start;
  Bench.Counts["seconds/triage"] += Seconds;
  Bench.charge(For, Seconds);
}

/// The end of the run does not cut off what \p DecidesRun.
Budget Examiner::budgetFor(const Language &Lang, const Failure &Found,
                           bool DecidesRun) const {
  constexpr double Never = 1e9;
  double Left = DecidesRun ? Never
                           : std::min(Bench.Schedule.secondsLeft(), Never) +
                                 Plan.Slack / 2;
  return {.Seconds = Lang.isSlow()                 ? SlowSeconds
                     : Found.What == Symptom::Hang ? HangSeconds
                                                   : QuickSeconds,
          .Deadline = wallSeconds() + Left,
          .Finishes = false};
}

/// With the options that it failed under. Those \p Given serve only to permit
/// what a file may not ask for.
static Expected<Case> loadAsRecorded(const std::string &Path, Setup Given,
                                     const Compiler &Tools) {
  if (!isPlainFile(Path))
    return failure(Path + " is not a plain file");
  if (std::optional<Case> C = expectedToOptional(loadCase(Path, {}, Tools)))
    return std::move(*C);
  Expected<Case> Recorded = readCase(Path);
  if (!Recorded)
    return Recorded;
  if (Recorded->Options.Passes != Given.Passes)
    Given.Passes.clear();
  return loadCase(Path, Given, Tools);
}

std::optional<Case> Examiner::load(const std::string &Path) {
  Expected<Case> C = loadAsRecorded(Path, Plan.Fixed, Plan.Tools);
  Error Problem =
      C ? checkStaysInFolder(Plan.Tools, *C, Plan.Fixed) : C.takeError();
  if (!Problem)
    return std::move(*C);
  std::string Why = toString(std::move(Problem));
  if (!interrupted()) {
    warn("keeping what cannot be read: " + StringRef(Why).split('\n').first);
    Bench.Counts.drop(Drop::UnreadableFile, Why);
  }
  return std::nullopt;
}

/// Whether \p C fails again on \p Tools, in the function that has an input if
/// just one has. \p C is left as small as shows that.
static Answer judgeAgain(const Compiler &Tools, Case &C, StringRef OracleName) {
  const Language &Lang = languageOf(C);
  JudgeOptions Options = fullJudgement(C, /*OnOtherHeaps=*/true);
  Options.Limits = Effort::quick();
  Options.RetryHangs = false;
  const Oracle *Named = Lang.findOracle(OracleName);
  if (Named) {
    Options.Asks = {Named};
    Options.Searches = {};
    Options.OtherOpinions = false;
  }
  std::string Function = C.Inputs.size() == 1 ? C.Inputs.begin()->first : "";
  auto Judge = [&](Case &Shown) -> Answer {
    Trial Run(Tools.withForkServer(), Shown, Options);
    Judgement Result = Lang.judge(Run);
    for (const Failure &Found : Result.Failures)
      if (Found.Function == Function)
        return Found;
    if (Result.failure())
      return *Result.failure();
    if (std::optional<Unknown> Fault = Result.ourFault())
      return *Fault;
    for (const FunctionVerdict &F : Result.Functions)
      if (auto Reasons = Result.dropped(F); Reasons.contains(Drop::Excused))
        return Unknown{Drop::Excused, Reasons[Drop::Excused].str()};
    if (Result.verdict() == Verdict::Agree ||
        (Named && Result.verdictOf(*Named) == Verdict::Agree))
      return Passes();
    return Unknown{Drop::NoReference, Result.reason()};
  };
  if (Flags Parts = Lang.parts(C);
      Parts.size() > 1 && is_contained(Parts, Function)) {
    Case Alone = Lang.only(C, Function);
    if (Answer Given = Judge(Alone); Given.failure()) {
      C = std::move(Alone);
      return Given;
    }
  }
  return Judge(C);
}

/// Nothing if the ticket has been dealt with.
std::optional<Incident> Examiner::reproduce(const Ticket &Listed,
                                            const Case &Stored) {
  Case C = Stored.clone();
  Answer Now = judgeAgain(Plan.Tools, C, Listed.Oracle);
  if (const Failure *Found = Now.failure())
    return relateToBaseline(Plan.Tools, C, *Found);
  if (Now.passes() && Plan.hasNamedBaseline() && !Listed.IsDecisive) {
    const Compiler &Old = Plan.Tools.baseline()->Tools;
    if (Answer Before = judgeAgain(Old, C, Listed.Oracle); Before.failure())
      return Incident{Old.against({Plan.Tools}), std::move(C),
                      *Before.failure(), FixedSinceBaseline};
  }
  if (interrupted())
    return std::nullopt;
  Unknown Why = Now.passes() ? Unknown{Drop::Unconfirmed,
                                       "the failure did not happen again"}
                             : *Now.unknown();
  // What could not be judged has not been seen to pass.
  if (Why.Why == Drop::NoReference || Why.Why == Drop::MachineFault) {
    Bench.Counts.drop(Why.Why, Why.Detail);
    Bench.Pending.setAside(Listed);
  } else {
    dismiss(Listed, Stored, Why);
  }
  return std::nullopt;
}

void Examiner::dismiss(const Ticket &Listed, const Case &C,
                       const Unknown &Why) {
  Bench.Counts.drop(Why.Why, Why.Detail);
  Bench.Counts["unconfirmed"] += Why.Why == Drop::Unconfirmed;
  if (Why.Why == Drop::DiffersFromItself) {
    require(makeFolder(Plan.Folder + "/unjudged"));
    std::ignore =
        sys::fs::rename(Listed.Path, Plan.Folder + "/unjudged/" +
                                         sys::path::filename(Listed.Path));
  } else {
    Bench.Pending.keepSample(rowOf(Why.Why).Key, [&] { return C.clone(); });
  }
  Bench.Pending.close(Listed, /*WasNew=*/false);
}

/// \p IsInStore if the store has counted it already.
void Examiner::countHit(const Admission &Result, bool IsInStore) {
  const Finding &Bug = *Result.Bug;
  ++Bench.Counts[(Result.IsAccepted ? "known/" : "found/") + Bug.Id];
  if (!Result.IsAccepted && !IsInStore)
    ++UnsavedHits[Bug.Id];
  if (!Result.IsAccepted && Bug.fails(Plan.Known))
    Bench.Shared.IsRed = true;
}

/// Whether it is a firm bug that resembles no other.
bool Examiner::examine(const Ticket &Listed) {
  double Start = cpuSeconds();
  // Another worker has just been through with it.
  if (!sys::fs::exists(Listed.Path)) {
    Bench.Pending.release(Listed.Bucket);
    return false;
  }
  std::optional<Case> C = load(Listed.Path);
  if (!C && !interrupted()) {
    // A campaign has seen it fail, unlike a stray file.
    Bench.Counts["unexplained"] += Listed.IsDecisive && !Listed.Oracle.empty();
    Bench.Pending.setAside(Listed);
  }
  std::optional<Incident> Seen = C ? reproduce(Listed, *C) : std::nullopt;
  if (!Seen)
    return false;
  if (Listed.IsDecisive && Seen->Relation == PreExisting &&
      Seen->Found.What != Symptom::Hang) {
    Bench.Counts.drop(Drop::NotOfChange, name(Seen->Found.What));
    Bench.Pending.demote(Listed);
    return false;
  }
  const Language &Lang = languageOf(*C);
  if (!Listed.ProposedBy.empty())
    Seen->Found.ProposedBy = Listed.ProposedBy;
  Admission Result = Findings.admit(
      Lang, *Seen,
      budgetFor(Lang, Seen->Found,
                Listed.IsDecisive && Bench.Pending.isUnseen(Listed) &&
                    !Bench.Shared.IsRed));
  // The run is at its end, so the claim may as well stay.
  if (Result.Is == Admission::Deferred)
    return false;
  if (Result.Is == Admission::Dropped) {
    dismiss(Listed, *C, *Result.WhyDropped);
    return false;
  }

  bool IsNew = Result.Is == Admission::New;
  auto Sample = [&] { return Lang.narrow(Seen->Shown, Seen->Found); };
  if (Result.Is == Admission::Indistinct) {
    Bench.Counts.drop(Drop::Lookalike, "it looks like " + Result.Bug->Id);
    Bench.Pending.keepSample("like-" + Result.Bug->Id, Sample);
  } else if (!IsNew) {
    Bench.Pending.keepSample(Result.Bug->Id, Sample);
  }
  // An earlier run may have stored it without knowing of this baseline.
  bool IsOlder = Seen->Relation == PreExisting && !Result.IsAccepted &&
                 Result.Bug->Baseline != PreExisting;
  if (!IsOlder &&
      (!Result.Bug->isDoubtful() || Result.Is != Admission::Indistinct))
    countHit(Result, /*IsInStore=*/IsNew);
  Bench.Causes.record(C->Generator, IsNew && !Result.Bug->isDoubtful(),
                      IsNew || Plan.Cases ? 0 : cpuSeconds() - Start);
  if (Flags Parts = Lang.parts(*C); Parts.size() == 1)
    Bench.Steer.noteHit(*Result.Bug, Lang.traitsOf(*C, Parts.front()));
  Bench.Pending.close(Listed, IsNew);
  return IsNew && !Result.Bug->isDoubtful() &&
         Result.Bug->PossiblySameAs.empty();
}

/// Its claim stays, so that one which cannot be finished is tried only once.
void Examiner::finish(Finding Stored) {
  saveHits();
  bool IsOfBaseline = Stored.Baseline == FixedSinceBaseline;
  if (IsOfBaseline && !Plan.hasNamedBaseline())
    return;
  Compiler Tools = IsOfBaseline
                       ? Plan.Tools.baseline()->Tools.against({Plan.Tools})
                       : Plan.Tools;
  Case Reduced;
  Answer Now = reproducerFor(Plan.Fixed)(Stored, Tools, Reduced);
  if (!Now.failure())
    return;
  Incident Seen = relateToBaseline(Tools, Reduced, *Now.failure());
  if (IsOfBaseline && Seen.Relation == Regression)
    Seen.Relation = FixedSinceBaseline;
  // Finishing must not change what the finding means for a run.
  if (Seen.Relation == PreExisting && Stored.Baseline != PreExisting)
    Seen.Relation = Regression;
  std::optional<Case> Original;
  for (const std::string &Path : listFolder(Stored.Folder))
    if (sys::path::stem(Path) == "original")
      Original = load(Path);
  const Language &Lang = languageOf(Reduced);
  Budget Allowed = budgetFor(Lang, Seen.Found, /*DecidesRun=*/false);
  Allowed.Finishes = true;
  Admission Result = Findings.finish(
      Stored, Lang, Seen, Original ? std::move(*Original) : Reduced.clone(),
      Allowed);
  if (!Result.Bug)
    return;
  // What has joined another is reported under that one's id.
  if (Result.Is == Admission::Known && !Result.IsAccepted &&
      !sys::fs::exists(Stored.Folder))
    countHit(Result, /*IsInStore=*/true);
  // Now there may be a cure to tell them from it.
  Bench.Pending.reopenSamples("like-" + Stored.Id);
}

void Examiner::saveHits() {
  for (const auto &[Id, Hits] : std::exchange(UnsavedHits, {}))
    require(Store::at(Plan.Folder).addHits(Id, Hits));
}
