//===- Triage.cpp - What becomes of a failure -----------------------------===//

#include "triage/Triage.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/Investigation.h"
#include "llvm/ADT/ScopeExit.h"
#include <unistd.h>

using namespace dissent;

Triage::Triage(ArrayRef<Finding> Accepted, std::string Campaign)
    : Campaign(std::move(Campaign)) {
  for (const Finding &F : Accepted)
    Bugs[F.Id] = {F, /*Accepted=*/true};
  refresh();
}

/// Learns of what other processes have stored.
void Triage::refresh() {
  if (Campaign.empty())
    return;
  for (const std::string &Path : listFolder(Campaign + "/findings"))
    if (!Bugs.count(sys::path::filename(Path).str()))
      if (std::optional<Finding> F =
              expectedToOptional(readFinding(Path, false));
          F && none_of(make_second_range(Bugs), [&](const KnownBug &Bug) {
            return Bug.Accepted && Bug.Stored.Why.sameAs(F->Why);
          }))
        Bugs[F->Id] = {*F};
}

/// The most particular bug whose cause \p Fits, and that may stand for \p
/// Found.
Triage::KnownBug *Triage::findBug(const Failure &Found,
                                  function_ref<bool(const Cause &)> Fits) {
  refresh();
  KnownBug *Best = nullptr;
  auto Rank = [](const KnownBug &Bug) {
    return std::pair(Bug.Stored.Why.Uses.size() +
                         Bug.Stored.Why.Constructs.size(),
                     Bug.Accepted);
  };
  for (KnownBug &Bug : make_second_range(Bugs))
    if (Fits(Bug.Stored.Why) &&
        (Bug.Accepted || !Bug.Stored.isDoubtful() || !Found.Doubt.empty()) &&
        (!Best || Rank(Bug) > Rank(*Best)))
      Best = &Bug;
  return Best;
}

Admission Triage::hit(KnownBug &Bug) {
  Bug.Unsaved += !Bug.Accepted;
  return {Admission::Known, &Bug.Stored, Bug.Accepted};
}

void Triage::saveHits() {
  for (auto &[Id, Bug] : Bugs)
    if (Bug.Unsaved && !Campaign.empty())
      require(Store::at(Campaign).addHits(Id, std::exchange(Bug.Unsaved, 0)));
}

/// The first few are reduced, and then ever fewer.
bool Triage::reducesLookalike(KnownBug &Bug, const Budget &Allowed) {
  return Allowed.RepeatShare >= 1 ||
         (TriageSeconds < Allowed.RepeatShare * (cpuSeconds() - StartSeconds) &&
          Random.below(++Bug.Lookalikes) < 3);
}

std::string Triage::keepPending(const Case &C) const {
  static unsigned Count = 0;
  std::string Path = formatv("{0}/pending/{1}-{2}-{3}{4}", Campaign, getpid(),
                             C.Seed, Count++, C.Format->extension());
  require(writeFile(Path, printCase(C)));
  return Path;
}

static Admission dropped(Drop Why, const Twine &Detail,
                         const Finding *Like = nullptr) {
  return {.Is = Admission::Dropped,
          .Bug = Like,
          .WhyDropped = Unknown{Why, Detail.str()}};
}

Admission Triage::admit(Finding Reduced) {
  Finding Stored = Campaign.empty()
                       ? std::move(Reduced)
                       : require(Store::at(Campaign).add(std::move(Reduced)));
  auto Accepted = find_if(make_second_range(Bugs), [&](const KnownBug &Bug) {
    return Bug.Accepted && Bug.Stored.Why.sameAs(Stored.Why);
  });
  bool IsAccepted = Accepted != make_second_range(Bugs).end();
  auto [Entry, IsNew] = Bugs.try_emplace(Stored.Id);
  Entry->second.Stored = std::move(Stored);
  Entry->second.Accepted |= IsAccepted;
  return {IsNew && !IsAccepted ? Admission::New : Admission::Known,
          &Entry->second.Stored, IsAccepted};
}

Admission Triage::conclude(Investigation &Work, const Compiler *Baseline,
                           bool Reversed) {
  std::optional<Finding> New = Work.finish(/*WithFiles=*/!Campaign.empty());
  if (!New)
    return dropped(interrupted() ? Drop::OutOfTime : Drop::Unconfirmed,
                   "the failure did not happen again in a fresh process");
  // Each try of a hang would take the whole time limit.
  if (Baseline && Work.subject().failure().What != Symptom::Hang) {
    Answer Other = Work.showsOn(*Baseline);
    if (Other.unknown() && Reversed)
      return {.Is = Admission::Dropped, .WhyDropped = *Other.unknown()};
    New->Baseline = Other.failure()   ? PreExisting
                    : Other.unknown() ? BaselineUnknown
                    : Reversed        ? FixedSinceBaseline
                                      : Regression;
    if (Other.unknown())
      New->WhyNoBaseline = Other.unknown()->Detail;
  } else if (Reversed) {
    return dropped(Drop::OutOfTime, "only the baseline hangs");
  }
  return admit(std::move(*New));
}

Admission Triage::investigate(Investigation &Work, const Failure &Found,
                              const Budget &Allowed, const Compiler *Baseline,
                              bool Reversed) {
  FailingCase &Subject = Work.subject();
  bool MayWait = Allowed.Deadline < INFINITY;
  auto IsLate = [&] {
    return MayWait && Subject.outOfTime() &&
           (interrupted() || wallSeconds() > Allowed.Deadline);
  };
  std::optional<Cause> Rough = Allowed.MustWait ? std::nullopt : Work.blame();
  if (Allowed.MustWait ||
      (IsLate() && (!Rough || Rough->Culprit == Culprit::UnknownName))) {
    keepPending(Work.original());
    return {Admission::Deferred};
  }
  if (!Rough)
    return dropped(Drop::Unconfirmed,
                   "the failure did not happen a second time");

  KnownBug *Likely =
      Allowed.AlwaysReports ? nullptr : findBug(Found, [&](const Cause &Known) {
        return Known.explains(*Rough);
      });
  if (Likely && !Found.isMiscompile() && Likely->Stored.Why.isTelling())
    return hit(*Likely);
  auto Lookalike = [&] {
    return dropped(Drop::Lookalike, "it looks like " + Likely->Stored.Id,
                   &Likely->Stored);
  };
  if (Likely && !reducesLookalike(*Likely, Allowed))
    return Lookalike();

  // From here on it is worth keeping, should this process be killed.
  std::string Pending = MayWait ? keepPending(Work.original()) : "";
  Cause Exact = Work.reduce(Allowed.ToolJobs);
  if (Allowed.ReducesSource)
    Work.reduceSource(Allowed.ToolJobs);
  bool IsRough = Subject.outOfTime();
  KnownBug *Same =
      Allowed.AlwaysReports ? nullptr : findBug(Found, [&](const Cause &Known) {
        return Known.sameAs(Exact);
      });
  // Half reduced, it could be taken for a new cause.
  if (!Same && !Likely && !Exact.isTelling() && IsLate())
    return {Admission::Deferred};
  // Ctrl-C asks for the best so far.
  if (!MayWait)
    clearInterrupt();

  Admission Result = Same && (Same->Accepted || Same->Stored.Instructions <=
                                                    Subject.current().size())
                         ? hit(*Same)
                     : !Same && Likely && IsRough && Allowed.RepeatShare < 1
                         ? Lookalike()
                         : conclude(Work, Baseline, Reversed);
  if (Result.Is == Admission::Dropped && MayWait && interrupted())
    return {Admission::Deferred};
  Result.IsRough = IsRough;
  if (MayWait)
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
  if (auto Seen = BySignature.find(Signature); Seen != BySignature.end())
    return hit(Bugs.at(Seen->second));

  Investigation Work(Lang, Tools, C, Found, Allowed.Seconds);
  if (Allowed.Progress)
    Work.subject().Progress = [&](StringRef Step) {
      Allowed.Progress(Work.subject().current(), Step);
    };
  Admission Result = investigate(Work, Found, Allowed, Baseline, Reversed);
  if (Result.Is <= Admission::Known && !Signature.empty() &&
      (Result.Bug->Why.isTelling() || Found.What == Symptom::Hang))
    BySignature[Signature] = Result.Bug->Id;
  return Result;
}
