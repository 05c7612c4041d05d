//===- Triage.cpp - What becomes of a failure -----------------------------===//

#include "triage/Triage.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/Investigation.h"
#include "triage/store/CampaignFolder.h"

using namespace dissent;

/// The work on one failure.
struct Triage::Inquiry {
  Inquiry(const Language &Lang, const Incident &Given, const Budget &Allowed)
      : Work(Lang, Given,
             std::min(Allowed.Seconds, Allowed.Deadline - wallSeconds())),
        Tools(Given.Tools), Allowed(Allowed) {}

  bool mayWait() const { return Allowed.Deadline < INFINITY; }
  /// Whether the end of the run, and not its own limit, has cut it off.
  bool isLate() const {
    return mayWait() && (interrupted() || wallSeconds() > Allowed.Deadline);
  }

  Investigation Work;
  const Compiler &Tools;
  const Budget &Allowed;
  /// That of the finding that it is, if it is stored already.
  std::string Id;
  /// The cure of a known bug that it must not be reduced to.
  const Cure *Beside = nullptr;
  /// That of the known bug that it has been put down to, and a failure of the
  /// unreduced case that is left without that.
  const Cure *CuredBy = nullptr;
  std::optional<std::pair<Case, Failure>> Hidden;
  /// Only the reduced case has that bug.
  bool HasSlipped = false;
};

Triage::Triage(ArrayRef<Finding> Accepted, Reproducer Reproduce,
               std::string Campaign, std::string SharedFolder)
    : Campaign(std::move(Campaign)), Bugs(Reproduce, SharedFolder),
      Shipped(std::move(Reproduce), std::move(SharedFolder)) {
  for (const Finding &F : Accepted)
    Bugs.add(F, /*IsAccepted=*/true);
  refresh();
}

void Triage::refresh() {
  if (Campaign.empty())
    return;
  // Only those can have changed in what matters here.
  Flags Unfinished;
  for (const KnownBug &Bug : Bugs.all())
    if (!Bug.IsAccepted && Bug.Stored.IsUnfinished)
      Unfinished.push_back(Bug.Stored.Id);
  for (const std::string &Id : Unfinished)
    Bugs.remove(Id);
  for (const std::string &Path : listFolder(Campaign + "/findings"))
    if (!Bugs.findStored(sys::path::filename(Path)) &&
        !sys::fs::is_symlink_file(Path))
      if (std::optional<Finding> F =
              expectedToOptional(readFinding(Path, /*WithFiles=*/false)))
        Bugs.add(std::move(*F), /*IsAccepted=*/false);
}

static Admission known(const KnownBug &Bug) {
  return {Admission::Known, &Bug.Stored, Bug.IsAccepted};
}

static Admission dropped(Unknown Why) {
  return {.Is = Admission::Dropped, .WhyDropped = std::move(Why)};
}

BugIndex::Match Triage::identify(Inquiry &Job, bool IsReduced) {
  refresh();
  Finding Draft = Job.Work.draft();
  Draft.Id = Job.Id;
  // Until it has been blamed, only the very same case can account for it.
  auto Trial = [&] {
    return Draft.Why.Culprit.empty() ? nullptr : Job.Work.cureTrial();
  };
  return Bugs.identify({Job.Tools, Draft, IsReduced, Job.Work.isRegression(),
                        Trial, [&] { return Job.Work.seekCure(); },
                        wallSeconds() + Job.Work.subject().secondsLeft(),
                        /*IsCursory=*/false, Job.Allowed.Finishes});
}

/// Reduction may slip from a new bug into a known one, so the cure of that must
/// answer for the unreduced case too.
BugIndex::Match Triage::reduceAndIdentify(Inquiry &Job) {
  FailingCase &Subject = Job.Work.subject();
  std::pair Unreduced(Subject.current().clone(), Subject.failure());
  if (Job.Beside)
    Job.Work.keepApartFrom(*Job.Beside);
  Job.Work.reduce(Job.Allowed.ToolJobs);
  BugIndex::Match Seen = identify(Job, /*IsReduced=*/!Subject.outOfTime());
  if (!Seen.Same || !Seen.By ||
      fingerprint(Unreduced.first) == fingerprint(Subject.current()))
    return Seen;
  Job.CuredBy = Seen.By;
  if (auto Before = expectedToOptional(
          CureTrial::prepare(Job.Tools, Unreduced.first, Unreduced.second))) {
    Job.HasSlipped = Seen.Together.empty()
                         ? !Before->isCuredBy(*Seen.By)
                         : !Before->isRightWithout(Seen.Together);
    Job.Hidden = Job.HasSlipped ? std::move(Unreduced)
                                : Before->findOtherFailure(Seen.keys());
  }
  return Seen;
}

const Finding *Triage::recognize(Inquiry &Job) {
  constexpr double Seconds = 5;
  if (Job.Work.isRegression() || (Job.mayWait() && !Job.Allowed.Finishes))
    return nullptr;
  if (Shipped.all().empty())
    for (Finding &F :
         Store::at((sys::path::parent_path(
                        sys::fs::getMainExecutable(nullptr, nullptr)) +
                    "/../share/dissent/findings")
                       .str())
             .load())
      Shipped.add(std::move(F), /*IsAccepted=*/true);
  const KnownBug *Same =
      Shipped
          .identify({Job.Tools, Job.Work.draft(), /*IsReduced=*/true,
                     /*IsRegression=*/false,
                     [&] { return Job.Work.cureTrial(); },
                     [&] { return Job.Work.seekCure(); },
                     wallSeconds() + Seconds, /*IsCursory=*/true})
          .Same;
  return Same ? &Same->Stored : nullptr;
}

/// The finding, with what the experiments \p Seen have shown of it.
std::variant<Finding, Unknown> Triage::conclude(Inquiry &Job,
                                                const BugIndex::Match &Seen) {
  // The time that is kept for finishing covers a small case only.
  constexpr size_t SmallCase = 200;
  FailingCase &Subject = Job.Work.subject();
  bool Hurries = !Job.Allowed.Finishes ||
                 (Subject.outOfTime() && Subject.current().size() > SmallCase);
  // Ctrl-C asks for the best so far.
  if (!Job.mayWait())
    clearInterrupt();
  Job.Work.Shipped = recognize(Job);
  auto Result = Job.Work.finish(/*WithFiles=*/!Campaign.empty(), Hurries);
  auto *New = std::get_if<Finding>(&Result);
  if (!New)
    return Result;
  New->IsUnfinished = !Job.Allowed.Finishes;
  if (Seen.Same) {
    New->Aliases = {Seen.Same->Stored.Id};
    return Result;
  }
  // What is on record must not excuse it where a run has not. Two findings of
  // one campaign that each have a cure may yet turn out to share it.
  for (const KnownBug &Bug : Bugs.all())
    if (const Finding &Old = Bug.Stored;
        isSameOnRecord(Old, *New) && (Bug.IsAccepted || Old.Id != Job.Id) &&
        (Bug.IsAccepted || Old.Cure.empty() || New->Cure.empty() ||
         Old.Fingerprint == New->Fingerprint))
      New->NotSameAs.push_back(Old.Id);
  while (is_contained(New->NotSameAs, New->Id))
    New->Id = findingId(New->Why.Culprit, New->Id + New->Fingerprint);
  if (Seen.Lookalike)
    New->PossiblySameAs = Seen.Lookalike->Stored.Id;
  return Result;
}

/// The search for a key can fail on one witness of a bug and succeed on a later
/// one. Without this, the order of the two would decide whether they are one.
void Triage::joinKeyless(const Finding &Keyed, const Compiler &Tools) {
  for (const std::string &Id : Bugs.keylessFormsOf(Keyed, Tools)) {
    require(Store::at(Campaign).join(Id, Keyed.Id, /*LeavesLink=*/true));
    Bugs.remove(Id);
  }
}

Admission Triage::reduceAndStore(Inquiry &Job) {
  Investigation &Work = Job.Work;
  const Budget &Allowed = Job.Allowed;
  FailingCase &Subject = Work.subject();
  if (Allowed.Resumed && Subject.failure().needsSourceOf(Subject.current()) &&
      Subject.adopt(Subject.current().withSource(Allowed.Resumed->Source)))
    Subject.Progress("an earlier run");
  BugIndex::Match Seen = reduceAndIdentify(Job);
  bool IsRough = Subject.outOfTime();
  if (Seen.Same && !Allowed.AlwaysReports)
    return known(*Seen.Same);
  if (Job.isLate() && (Seen.Lookalike || interrupted()))
    return {Admission::Deferred};
  if (Seen.Closeness == Kinship::Indistinct && !Allowed.AlwaysReports &&
      (!Seen.Lookalike->IsAccepted || !Subject.failure().Doubt.empty()))
    return {Admission::Indistinct, &Seen.Lookalike->Stored};

  if (Allowed.Finishes)
    Work.seekCure();
  if (Allowed.ReducesSource)
    Work.reduceSource(Allowed.ToolJobs, Allowed.SourceGetsCVise);
  auto Result = conclude(Job, Seen);
  if (Job.mayWait() && interrupted())
    return {Admission::Deferred};
  if (const auto *Why = std::get_if<Unknown>(&Result))
    return dropped(*Why);
  Finding New = std::get<Finding>(std::move(Result));
  if (!Campaign.empty()) {
    New = require(Store::at(Campaign).add(std::move(New)));
    joinKeyless(New, Job.Tools);
  }
  // The store has counted the hit, even if it has joined it to another.
  return {.Is = Admission::New,
          .Bug = &Bugs.add(std::move(New), /*IsAccepted=*/false).Stored,
          .IsRough = IsRough};
}

Admission Triage::investigate(Inquiry &Job) {
  Investigation &Work = Job.Work;
  bool MayStop = !Job.Allowed.AlwaysReports;
  if (const KnownBug *Same =
          MayStop ? identify(Job, /*IsReduced=*/false).Same : nullptr)
    return known(*Same);
  bool Recurred = Work.blame();
  if (Job.isLate())
    return {Admission::Deferred};
  if (!Recurred)
    return dropped(
        {Drop::Unconfirmed, "the failure did not happen a second time"});
  if (!MayStop)
    return reduceAndStore(Job);

  BugIndex::Match Seen = identify(Job, /*IsReduced=*/false);
  if (Seen.Same && (Job.CuredBy = Seen.By))
    Job.Hidden = Work.cureTrial()->findOtherFailure(Seen.keys());
  if (Seen.Same)
    return known(*Seen.Same);
  if (!Job.Beside)
    Job.Beside = Seen.By;
  return reduceAndStore(Job);
}

Admission Triage::admit(const Language &Lang, const Incident &Given,
                        const Budget &Allowed) {
  Inquiry Job(Lang, Given, Allowed);
  if (Allowed.Progress) {
    Job.Work.subject().Progress = [&](StringRef Step) {
      Allowed.Progress(Job.Work.subject().current(), Step);
    };
    Job.Work.SourceProgress = Allowed.Progress;
  }
  Admission Result = investigate(Job);
  // Two bugs at once may hide each other in turn. A bug that was known by its
  // cure is finished, so no refresh takes it away meanwhile.
  constexpr unsigned MaxHidden = 3;
  SmallPtrSet<const Cure *, MaxHidden> Closed;
  while (Result.Is == Admission::Known && Job.Hidden &&
         Closed.size() < MaxHidden && Closed.insert(Job.CuredBy).second) {
    Incident Behind{Given.Tools, std::move(Job.Hidden->first),
                    Job.Hidden->second};
    if (!Given.Relation.empty())
      Behind = relateToBaseline(Behind.Tools, Behind.Shown, Behind.Found);
    if (gravityOf({.Baseline = Behind.Relation.str()}) <
        gravityOf({.Baseline = Given.Relation.str()}))
      break;
    Inquiry Next(Lang, Behind, Allowed);
    Next.Beside = Job.CuredBy;
    Admission Other = investigate(Next);
    if (Other.Is != Admission::Dropped &&
        (Other.Is != Admission::Known ||
         (!Other.IsAccepted && Result.IsAccepted)))
      return Other;
    if (Job.HasSlipped && Other.Is == Admission::Known &&
        Other.IsAccepted == Result.IsAccepted)
      Result = Other;
    Job.HasSlipped &= Next.HasSlipped;
    Job.Hidden = std::move(Next.Hidden);
    Job.CuredBy = Next.CuredBy;
  }
  return Result;
}

Admission Triage::finish(const Finding &Stored, const Language &Lang,
                         const Incident &Given, Case Original,
                         const Budget &Allowed, const Cure *Beside) {
  Inquiry Job(Lang, Given, Allowed);
  Job.Id = Stored.Id;
  Job.Beside = Beside;
  if (!Job.Work.blame())
    return dropped({Drop::Unconfirmed, Stored.Id + " no longer fails"});
  Job.Work.Original = std::move(Original);
  BugIndex::Match Seen = reduceAndIdentify(Job);
  if (Job.Hidden && !Beside)
    return finish(Stored, Lang, Given, std::move(Job.Work.Original), Allowed,
                  Job.CuredBy);
  Store Findings = Store::at(Campaign);
  auto Join = [&](const KnownBug &Same) {
    require(Findings.join(Stored.Id, Same.Stored.Id,
                          !unreportedFindings(Campaign).contains(Stored.Id)));
    return known(Same);
  };
  // One that is unfinished may be about to join this one.
  if (Seen.Same && !Seen.Same->IsAccepted && !Seen.Same->Stored.IsUnfinished)
    return Join(*Seen.Same);
  if (Seen.Same && !Seen.Same->IsAccepted)
    Seen = {};
  if (!Seen.Same)
    Job.Work.seekCure();
  if (Job.isLate())
    return {Admission::Deferred};
  auto Result = conclude(Job, Seen);
  if (interrupted())
    return {Admission::Deferred};
  if (const auto *Why = std::get_if<Unknown>(&Result))
    return dropped(*Why);
  Finding &Better = std::get<Finding>(Result);
  Better.Id = Stored.Id;
  Better.ProposedBy = Stored.ProposedBy;
  // A run without the baseline knows no better.
  if (!Given.Tools.baseline())
    std::tie(Better.Baseline, Better.WhyNoBaseline) =
        std::tie(Stored.Baseline, Stored.WhyNoBaseline);
  // Another worker may have found the same cure meanwhile.
  refresh();
  erase_if(Better.NotSameAs, [&](const std::string &Id) {
    const KnownBug *Other = Bugs.findStored(Id);
    return Other && Other->Stored.IsUnfinished;
  });
  for (const KnownBug &Bug : Bugs.all())
    if (!Bug.IsAccepted && !Bug.Stored.IsUnfinished &&
        isSameOnRecord(Bug.Stored, Better))
      return Join(Bug);
  require(Findings.replace(std::move(Better)));
  if (Seen.Same)
    return known(*Seen.Same);
  refresh();
  const Finding &Finished = Bugs.findStored(Job.Id)->Stored;
  joinKeyless(Finished, Job.Tools);
  return {Admission::New, &Finished};
}
