//===- Intake.cpp - What a worker does with a failure ---------------------===//

#include "fuzzers/Intake.h"
#include "generators/FortranCases.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/Triage.h"

#include <unistd.h>

using namespace dissent;

/// By the clock, for one failure, and past the end of the campaign.
static constexpr double TriageLimit = 30, HangLimit = 6, FortranLimit = 180,
                        Overtime = 4;
/// While triage has had less than this share of the time, it checks failures
/// that look known, in case a new bug hides among them.
static constexpr double TriageShare = 0.08;
/// Before it is reduced, a Fortran test looks like many known bugs at once.
static constexpr double FortranTriageShare = 0.5;
/// Steer around a pattern once this share of enough functions with it fail.
static constexpr double SteeringRate = 0.25;
static constexpr unsigned SteeringSample = 8, SampleInterval = 4,
                          SteeringPercent = 90;

static void require(Error E) {
  if (E)
    giveUp(toString(std::move(E)));
}

Intake::Intake(const CampaignPlan &Plan, double Deadline, Stats &Counters)
    : Plan(Plan), Deadline(Deadline), Counters(Counters),
      Folder(Store::at(Plan.Folder)) {
  for (const Finding &F : Plan.Known)
    Bugs[F.Id] = {F, /*Accepted=*/true};
  refresh();
}

/// Learns of what other workers have stored.
void Intake::refresh() {
  for (const std::string &Path : listFolder(Plan.Folder + "/findings"))
    if (!Bugs.count(sys::path::filename(Path).str()))
      if (std::optional<Finding> F =
              expectedToOptional(readFinding(Path, false));
          F && none_of(Plan.Known,
                       [&](auto &Known) { return Known.Why.sameAs(F->Why); }))
        Bugs[F->Id] = {*F};
}

void Intake::hit(KnownBug &Bug, const Case &C) {
  ++Counters[(Bug.Accepted ? "known/" : "found/") + Bug.Stored.Id];
  Bug.Unsaved += !Bug.Accepted;
  ++Bug.Seen;
  // A reduced test may keep constructs that only feed the bug.
  if (C.TestSeeds.size() == 1) {
    Operations Used = fortran::constructsOf(fortranTest(C.TestSeeds.front()));
    std::erase_if(Bug.Common,
                  [&](const std::string &Name) { return !Used.count(Name); });
  }
}

void Intake::saveHits() {
  for (auto &[Id, Bug] : Bugs)
    if (Bug.Unsaved)
      require(Folder.addHits(Id, std::exchange(Bug.Unsaved, 0)));
}

bool Intake::canAffordTriage(const Case &C) const {
  return TriageSeconds < (C.IsFortran ? FortranTriageShare : TriageShare) *
                             (cpuSeconds() - StartSeconds);
}

/// Whether reducing \p C would use up what is left of a mixed campaign.
bool Intake::mustWait(const Case &C) const {
  return C.IsFortran && Plan.Generators.size() > 1 &&
         Deadline - wallSeconds() < FortranLimit;
}

std::string Intake::keepPending(const Case &C) const {
  std::string Path = formatv("{0}/pending/{1}-{2}{3}", Plan.Folder, getpid(),
                             C.Seed, C.extension());
  require(writeFile(Path, printCase(C)));
  return Path;
}

void Intake::investigate(const Case &C, const Failure &Found, bool OfBaseline) {
  std::string Signature =
      Found.isMiscompile()
          ? ""
          : formatv("{0} {1} {2} {3}", OfBaseline, name(Found.Where),
                    Found.Pass, Found.Signature)
                .str();
  // Some signatures say too little to stand for one bug without blame.
  if (Found.Pass.empty() && !Signature.empty())
    Signature += " " + C.Options.Passes;
  if (auto Seen = BySignature.find(Signature); Seen != BySignature.end()) {
    hit(Bugs.at(Seen->second), C);
    return;
  }
  auto Settle = [&](KnownBug &Bug) {
    if (!Signature.empty() &&
        (Bug.Stored.Why.isTelling() || Found.What == Symptom::Hang))
      BySignature[Signature] = Bug.Stored.Id;
    hit(Bug, C);
  };
  auto FindBug = [&](function_ref<bool(const Cause &)> Fits) -> KnownBug * {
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
  };

  double Limit = C.IsFortran                   ? FortranLimit
                 : Found.What == Symptom::Hang ? HangLimit
                                               : TriageLimit;
  Triage Work(OfBaseline ? *Plan.Baseline : Plan.Tools, C, Found,
              std::clamp(Deadline + Overtime - wallSeconds(), 1.0, Limit));
  if (mustWait(C)) {
    keepPending(Work.original());
    return;
  }
  std::optional<Cause> Rough = Work.blame();
  if (!Rough) {
    Counters["unconfirmed"] += !interrupted();
    return;
  }
  KnownBug *Likely =
      FindBug([&](const Cause &Known) { return Known.explains(*Rough); });
  if (Likely && ((!Found.isMiscompile() && Likely->Stored.Why.isTelling()) ||
                 !canAffordTriage(C) || Random.below(++Likely->Presumed) > 2)) {
    Settle(*Likely);
    return;
  }

  // From here on it is worth keeping, should this process be killed.
  std::string Pending = keepPending(Work.original());
  Cause Exact = Work.reduce();
  KnownBug *Same =
      FindBug([&](const Cause &Known) { return Known.sameAs(Exact); });
  // Half reduced, it could be taken for a new cause.
  if (Work.specimen().outOfTime() && !Same)
    Same = Likely;
  if (!Same && Work.specimen().outOfTime() &&
      (Found.isMiscompile() || C.IsFortran) &&
      (interrupted() || wallSeconds() > Deadline))
    return;
  if (Same && (Same->Accepted ||
               Same->Stored.Instructions <= Work.specimen().current().size())) {
    Settle(*Same);
  } else if (std::optional<Finding> New = Work.finish(
                 Plan.Baseline && !OfBaseline ? &*Plan.Baseline : nullptr)) {
    if (OfBaseline)
      New->Baseline =
          Work.failsWith(Plan.Tools) ? PreExisting : FixedSinceBaseline;
    New->Hits = 0;
    Expected<Finding> Stored = Folder.add(std::move(*New));
    require(Stored.takeError());
    KnownBug &Bug = Bugs[Stored->Id];
    Bug.Stored = *Stored;
    Bug.Common = Stored->Why.Constructs;
    Settle(Bug);
    saveHits();
  } else if (interrupted()) {
    return;
  } else {
    ++Counters["unconfirmed"];
  }
  std::ignore = sys::fs::remove(Pending);
}

void Intake::take(const Case &C, const Failure &Found, bool OfBaseline) {
  double Start = cpuSeconds();
  investigate(C, Found, OfBaseline);
  TriageSeconds += cpuSeconds() - Start;
  Counters["seconds/triage"] += cpuSeconds() - Start;
}

void Intake::resumePending() {
  for (const std::string &Path : listFolder(Plan.Folder + "/pending")) {
    // The other workers have started, and their files are not ours to take.
    if (pid_t Owner = 0;
        to_integer(sys::path::filename(Path).split('-').first, Owner) &&
        getpgid(Owner) == getpgrp())
      continue;
    std::optional<Case> C = expectedToOptional(readCase(Path));
    if (C && mustWait(*C))
      continue;
    if (C)
      if (Judgement Result = judge(Plan.Tools, *C, {Effort::quick()});
          Result.failure())
        take(*C, *Result.failure(), /*OfBaseline=*/false);
    if (interrupted())
      return;
    std::ignore = sys::fs::remove(Path);
  }
}

static bool resembles(const Operations &Uses, const Finding &Known) {
  return !Known.Why.Uses.empty() && includes(Uses, Known.Why.Uses);
}

void Intake::learn(const Case &C, const Judgement &Result) {
  if (C.hasMain() ||
      (Result.Failures.empty() && !Watched.contains(C.Options.Passes)))
    return;
  Watched.insert(C.Options.Passes);
  for (const FunctionVerdict &Judged : Result.Functions) {
    // A sample of those that pass tells the rate just as well.
    unsigned Weight = isFinding(Judged.Result) ? 1 : SampleInterval;
    if (Random.below(Weight))
      continue;
    Operations Uses = usesIn(*C.IR->getFunction(Judged.Name));
    for (KnownBug &Bug : make_second_range(Bugs))
      if (Bug.Stored.StageName == name(Stage::Opt) &&
          resembles(Uses, Bug.Stored)) {
        auto &[Seen, Failed] = Bug.Resembling[C.Options.Passes];
        Seen += Weight;
        Failed += isFinding(Judged.Result);
      }
  }
}

bool Intake::isSuspect(uint64_t TestSeed, bool CrashesOnly) const {
  // Each failure takes seconds to recognize, so a few hits are enough here.
  constexpr uint64_t EnoughHits = 2;
  Operations Used = fortran::constructsOf(fortranTest(TestSeed));
  return any_of(make_second_range(Bugs), [&](const KnownBug &Bug) {
    bool Crashes = !Bug.Stored.Why.Signature.empty();
    return (Crashes || (!CrashesOnly && Bug.Seen >= EnoughHits)) &&
           Bug.Common.size() > 1 && includes(Used, Bug.Common);
  });
}

/// One test that crashes Flang spoils a whole program.
void Intake::steerFortran(Case &C) {
  std::vector<uint64_t> Seeds = C.TestSeeds;
  erase_if(Seeds, [&](uint64_t Seed) {
    return isSuspect(Seed, /*CrashesOnly=*/false) &&
           Random.chance(SteeringPercent);
  });
  if (Seeds.empty() || Seeds == C.TestSeeds)
    return;
  Counters["steered"] += double(C.TestSeeds.size() - Seeds.size());
  C = fortranBatch(Seeds, C.Options);
}

void Intake::steer(Case &C) {
  if (C.IsFortran)
    return steerFortran(C);
  SmallVector<const Finding *> Avoided;
  for (const KnownBug &Bug : make_second_range(Bugs))
    if (auto [Seen, Failed] = Bug.Resembling.lookup(C.Options.Passes);
        Failed >= SteeringSample && Failed >= SteeringRate * Seen)
      Avoided.push_back(&Bug.Stored);
  if (Avoided.empty() || C.hasMain())
    return;
  for (Function *F : C.entries()) {
    Operations Uses = usesIn(*F);
    if (F->use_empty() && Random.chance(SteeringPercent) &&
        any_of(Avoided,
               [&](const Finding *Bug) { return resembles(Uses, *Bug); })) {
      C.Inputs.erase(F->getName().str());
      F->eraseFromParent();
      ++Counters["steered"];
    }
  }
}
