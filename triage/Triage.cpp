//===- Triage.cpp - What becomes of a failure -----------------------------===//

#include "triage/Triage.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/Investigation.h"
#include "triage/store/Stats.h"
#include <csignal>
#include <unistd.h>

using namespace dissent;

/// The share of time for failures that a lookalike's cure does not cure. Each
/// has two bugs at once, or a new one.
static constexpr double UncuredShare = 0.6;

/// One call of admit().
struct Triage::Inquiry {
  Investigation Work;
  const Compiler &Tools;
  const Budget &Allowed;
  const Compiler *Baseline;
  bool Reversed;
  /// The cure of a known bug in the same function, and what that has hidden.
  const Cure *Beside = nullptr;
  std::optional<std::pair<Case, Failure>> Hidden;

  bool Hurries = false;

  bool mayWait() const { return Allowed.Deadline < INFINITY; }
  /// Whether the campaign's end, and not the failure's own limit, has cut it
  /// off.
  bool isLate() {
    return mayWait() && Work.subject().outOfTime() &&
           (interrupted() || wallSeconds() > Allowed.Deadline);
  }
};

Triage::Triage(ArrayRef<Finding> Accepted, Reproducer Reproduce,
               std::string Campaign)
    : Campaign(std::move(Campaign)), Bugs(std::move(Reproduce)) {
  for (const Finding &F : Accepted)
    Bugs.add(F, /*Accepted=*/true);
  refresh();
}

/// Learns of what other processes have stored, and says whether there was any.
bool Triage::refresh() {
  bool Learned = false;
  if (Campaign.empty())
    return Learned;
  for (const std::string &Path : listFolder(Campaign + "/findings"))
    if (!Bugs.contains(sys::path::filename(Path)))
      if (std::optional<Finding> F =
              expectedToOptional(readFinding(Path, false));
          F && !Bugs.contains(F->Id)) {
        Bugs.add(std::move(*F), /*Accepted=*/false);
        Learned = true;
      }
  return Learned;
}

Admission Triage::hit(KnownBug &Bug, const Case *Excused) {
  // A few are kept, so that anyone can check that they are that bug.
  constexpr unsigned KeptForEach = 3;
  for (unsigned Number = 1;
       Excused && !Campaign.empty() && Number <= KeptForEach; ++Number)
    if (std::string Path =
            formatv("{0}/excused/{1}-{2}{3}", Campaign, Bug.Stored.Id, Number,
                    Excused->Format->extension());
        !sys::fs::exists(Path)) {
      require(makeFolder(Campaign + "/excused"));
      require(writeFile(Path, printCase(*Excused)));
      break;
    }
  Bug.Unsaved += !Bug.Accepted;
  return {Admission::Known, &Bug.Stored, Bug.Accepted};
}

void Triage::saveHits() {
  for (KnownBug &Bug : Bugs.all())
    if (Bug.Unsaved && !Campaign.empty())
      require(Store::at(Campaign).addHits(Bug.Stored.Id,
                                          std::exchange(Bug.Unsaved, 0)));
}

/// The first few are reduced, and then ever fewer.
bool Triage::reducesLookalike(const KnownBugs::Match &Seen,
                              const Budget &Allowed) {
  if (Allowed.RepeatShare >= 1)
    return true;
  double Share = TriageSeconds / (cpuSeconds() - StartSeconds);
  uint64_t &Count = Seen.Lookalike->Lookalikes;
  if (Seen.CureDidNotHelp)
    return (Count < 2 || Share < UncuredShare) && Random.below(++Count) < 12;
  return Share < Allowed.RepeatShare && Random.below(++Count) < 3;
}

std::string Triage::keepPending(const Case &C) const {
  static unsigned Count = 0;
  std::string Path = formatv("{0}/pending/{1}-{2}-{3}{4}", Campaign, runId(),
                             getpid(), Count++, C.Format->extension());
  require(writeFile(Path, printCase(C)));
  return Path;
}

static Admission dropped(Drop Why, const Twine &Detail) {
  return {.Is = Admission::Dropped, .WhyDropped = Unknown{Why, Detail.str()}};
}

static Admission skipped(const KnownBug &Lookalike) {
  Admission Result =
      dropped(Drop::Lookalike, "it looks like " + Lookalike.Stored.Id);
  Result.Bug = &Lookalike.Stored;
  return Result;
}

Admission Triage::admit(Finding Reduced) {
  Finding Stored = Campaign.empty()
                       ? std::move(Reduced)
                       : require(Store::at(Campaign).add(std::move(Reduced)));
  bool IsNew = !Bugs.contains(Stored.Id);
  return {IsNew ? Admission::New : Admission::Known,
          &Bugs.add(std::move(Stored), /*Accepted=*/false).Stored};
}

/// Makes a finding. It is one more example of \p Same, if that is given.
Admission Triage::conclude(Inquiry &Job, KnownBug *Same, KnownBug *Lookalike) {
  Investigation &Work = Job.Work;
  std::optional<Finding> New =
      Work.finish(/*WithFiles=*/!Campaign.empty(), Job.Hurries);
  if (!New)
    return dropped(interrupted() ? Drop::OutOfTime : Drop::Unconfirmed,
                   "the failure did not happen again in a fresh process");
  // Each try of a hang would take the whole time limit.
  if (Job.Baseline && Work.subject().failure().What != Symptom::Hang) {
    Answer Other = Work.showsOn(*Job.Baseline);
    if (Other.unknown() && Job.Reversed)
      return {.Is = Admission::Dropped, .WhyDropped = *Other.unknown()};
    New->Baseline = Other.failure()   ? PreExisting
                    : Other.unknown() ? BaselineUnknown
                    : Job.Reversed    ? FixedSinceBaseline
                                      : Regression;
    if (Other.unknown())
      New->WhyNoBaseline = Other.unknown()->Detail;
  } else if (Job.Reversed) {
    return dropped(Drop::OutOfTime, "only the baseline hangs");
  }

  if (Same) {
    // The store goes by what is recorded, and this has been seen.
    New->Aliases = {Same->Stored.Id};
    if (!Same->Stored.Cure.empty())
      New->OtherCures.push_back(Same->Stored.Cure);
    return admit(std::move(*New));
  }
  // What is recorded of a finding that has been tried must not excuse this one.
  for (KnownBug &Bug : Bugs.all())
    if (!Bug.Standings.empty() &&
        (New->isSameBugAs(Bug.Stored) || New->Id == Bug.Stored.Id))
      New->NotSameAs.push_back(Bug.Stored.Id);
  while (is_contained(New->NotSameAs, New->Id))
    New->Id = findingId(New->Why.Culprit, New->Id + New->Fingerprint);
  if (Lookalike)
    New->PossiblySameAs = Lookalike->Stored.Id;
  return admit(std::move(*New));
}

/// Reduces the failure, and tells which bug it is.
Admission Triage::identify(Inquiry &Job) {
  Investigation &Work = Job.Work;
  const Budget &Allowed = Job.Allowed;
  FailingCase &Subject = Work.subject();
  if (Allowed.Resumed && Subject.failure().needsSourceOf(Subject.current()) &&
      Subject.adopt(Subject.current().withSource(Allowed.Resumed->Source)))
    Subject.Progress("an earlier run");
  Cause Exact = Work.reduce(Allowed.ToolJobs);
  bool IsRough = Subject.outOfTime();
  refresh();
  KnownBugs::Match Seen = Bugs.match(Job.Tools, Subject, Exact, Work.patient(),
                                     /*IsReduced=*/!IsRough);
  if (Seen.Same && !Allowed.AlwaysReports)
    return hit(*Seen.Same, &Subject.current());
  // Once it has been reported, more that nothing can tell from it are no news.
  if (Seen.Lookalike && !Seen.CureDidNotHelp && Allowed.RepeatShare < 1 &&
      (!Seen.Lookalike->Accepted || IsRough || !Allowed.RepeatShare))
    return skipped(*Seen.Lookalike);

  // No known bug could be tried then.
  if (Job.mayWait() && interrupted())
    return {Admission::Deferred};
  const Cure *Own = Work.seekCure();
  // Another worker may have stored it meanwhile.
  if (refresh() && !Seen.Same)
    Seen = Bugs.match(Job.Tools, Subject, Exact, Work.patient(),
                      /*IsReduced=*/!IsRough);
  if (Own && !Seen.Same)
    Seen.Same = Bugs.matchByNewCure(Job.Tools, *Work.patient(), Exact, *Own,
                                    wallSeconds() + Subject.secondsLeft());
  if (Seen.Same && !Allowed.AlwaysReports)
    return hit(*Seen.Same, &Subject.current());
  // Half reduced or half matched, it could be taken for a new bug.
  if (Job.isLate() && (Seen.Lookalike || (IsRough && !Exact.isTelling())))
    return {Admission::Deferred,
            Seen.Lookalike ? &Seen.Lookalike->Stored : nullptr};
  if (Allowed.ReducesSource)
    Work.reduceSource(Allowed.ToolJobs, Allowed.SourceGetsCVise);
  // Ctrl-C asks for the best so far. The time that is kept for finishing covers
  // a small case only.
  constexpr size_t SmallCase = 200;
  Job.Hurries = Job.mayWait() ? Job.isLate()
                              : Subject.outOfTime() &&
                                    Subject.current().size() > SmallCase;
  bool MustStop = interrupted() && Job.mayWait();
  clearInterrupt();
  Admission Result = conclude(Job, Seen.Same, Seen.Lookalike);
  if (MustStop)
    std::raise(SIGTERM);
  Result.IsRough = IsRough;
  if (Result.Is == Admission::Dropped && Job.mayWait() && interrupted())
    return {Admission::Deferred};
  return Result;
}

Admission Triage::investigate(Inquiry &Job) {
  Investigation &Work = Job.Work;
  const Budget &Allowed = Job.Allowed;
  if (KnownBug *Same = Allowed.AlwaysReports
                           ? nullptr
                           : Bugs.findIdentical(Job.Tools, Work.original(),
                                                Work.subject().failure()))
    return hit(*Same);
  std::optional<Cause> Rough = Allowed.MustWait ? std::nullopt : Work.blame();
  if (Allowed.MustWait ||
      (Job.isLate() && (!Rough || Rough->Culprit == Culprit::UnknownName))) {
    keepPending(Work.original());
    return {Admission::Deferred};
  }
  if (!Rough)
    return dropped(Drop::Unconfirmed,
                   "the failure did not happen a second time");

  if (!Allowed.AlwaysReports) {
    refresh();
    KnownBugs::Match Seen = Bugs.match(Job.Tools, Work.subject(), *Rough,
                                       Work.patient(), /*IsReduced=*/false);
    if (Seen.Same && Seen.By) {
      Job.Hidden = Work.patient()->findOtherFailure(Seen.By->Block);
      Job.Beside = Seen.By;
    }
    if (Seen.Same)
      return hit(*Seen.Same, &Work.subject().current());
    if (Seen.Lookalike && !reducesLookalike(Seen, Allowed))
      return skipped(*Seen.Lookalike);
    if (const Cure *Other = Job.Beside ? Job.Beside : Seen.By)
      Work.keepApartFrom(*Other);
  }
  // From here on it is worth keeping, should this process be killed.
  std::string Pending = Job.mayWait() ? keepPending(Work.original()) : "";
  Admission Result = identify(Job);
  if (Job.mayWait() && Result.Is != Admission::Deferred)
    std::ignore = sys::fs::remove(Pending);
  return Result;
}

Admission Triage::admit(const Language &Lang, const Compiler &Tools,
                        const Case &C, const Failure &Found,
                        const Budget &Allowed, const Compiler *Baseline,
                        bool Reversed) {
  ScopedTimer Timer(TriageSeconds);
  std::string Signature =
      Found.isMiscompile()
          ? ""
          : formatv("{0} {1} {2} {3}", Reversed, Found.By->Name, Found.Pass,
                    Found.Signature)
                .str();
  // Some signatures say too little to stand for one bug without blame.
  if (Found.Pass.empty() && !Signature.empty())
    Signature += " " + C.Options.Passes;
  if (KnownBug *Seen = BySignature.lookup(Signature))
    return hit(*Seen);

  Inquiry Job{{Lang, Tools, C, Found, Allowed.Seconds},
              Tools,
              Allowed,
              Baseline,
              Reversed};
  if (Allowed.Progress) {
    Job.Work.subject().Progress = [&](StringRef Step) {
      Allowed.Progress(Job.Work.subject().current(), Step);
    };
    Job.Work.SourceProgress = Allowed.Progress;
  }
  Admission Result = investigate(Job);
  // Two bugs at once may hide each other in turn.
  constexpr unsigned MaxHidden = 3;
  auto Hidden = std::move(Job.Hidden);
  for (unsigned Count = 0; Hidden && Count < MaxHidden; ++Count) {
    Inquiry Next{{Lang, Tools, Hidden->first, Hidden->second, Allowed.Seconds},
                 Tools,
                 Allowed,
                 Baseline,
                 Reversed,
                 Job.Beside};
    if (Admission Other = investigate(Next);
        Other.Is == Admission::New || (Other.Is == Admission::Known &&
                                       !Other.IsAccepted && Result.IsAccepted))
      return Other;
    Hidden = std::move(Next.Hidden);
  }
  if (Result.Is != Admission::Known || Signature.empty() ||
      !Result.Bug->hasSignatureOf(Result.Bug->Why))
    return Result;
  for (KnownBug &Bug : Bugs.all())
    if (&Bug.Stored == Result.Bug)
      if (const std::optional<Cure> &Own = Bugs.standingOf(Bug, Tools).Own;
          Bug.Stored.Cure.empty() && (!Own || !Own->IsOneFold))
        BySignature[Signature] = &Bug;
  return Result;
}
