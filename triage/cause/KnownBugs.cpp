//===- KnownBugs.cpp - Which known bug is this failure? -------------------===//

#include "triage/cause/KnownBugs.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/FailingCase.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// By the clock, to find the cure of one known bug again.
static constexpr double CureSeconds = 15;

std::string dissent::fingerprint(const Case &C) {
  Case Bare = C.IR ? C.with(CloneModule(*C.IR)) : C.withSource(C.Source);
  Bare.Inputs.clear();
  Bare.Generator.clear();
  Bare.Options.Triple.clear();
  return utohexstr(xxh3_64bits(printCase(Bare)), /*LowerCase=*/true, 16);
}

static std::string cacheName(const Case &C, ArrayRef<const Image *> Images) {
  return "cures-5/" + buildIdOf(Images) + "-" + fingerprint(C);
}

Expected<Cure> dissent::findCureOnce(Patient &Sick, const Case &C,
                                     const Compiler &Tools, double Deadline,
                                     StringRef Hint) {
  std::vector<const Image *> Images = cantFail(Tools.images());
  std::string Name = cacheName(C, Images);
  if (std::optional<std::string> Cached = readCache(Name)) {
    std::optional<Cure> Known = parseCure(*Cached, Images);
    if (!Known)
      return failure(*Cached);
    if (Sick.isRightWithout(Known->Block))
      return std::move(*Known);
  }
  bool IsFinal = false;
  Expected<Cure> Found = Sick.findCure(Deadline, Hint, IsFinal);
  std::string Text = Found ? printCure(*Found) : toString(Found.takeError());
  if (IsFinal)
    writeCache(Name, Text);
  return Found ? std::move(Found) : failure(Text);
}

KnownBug &KnownBugs::add(Finding Stored, bool Accepted) {
  KnownBug &Bug = Bugs[Stored.Id];
  Bug.Stored = std::move(Stored);
  Bug.Accepted |= Accepted;
  return Bug;
}

KnownBug::Standing &KnownBugs::standingOf(KnownBug &Bug,
                                          const Compiler &Tools) {
  auto [Entry, IsNew] = Bug.Standings.try_emplace(Tools.options().LLVM);
  KnownBug::Standing &Own = Entry->second;
  if (!IsNew)
    return Own;
  if (Answer Now = Reproduce(Bug.Stored, Tools, Own.Reduced); Now.failure()) {
    Own.Found = std::move(*Now.failure());
    Own.Fingerprint = fingerprint(Own.Reduced);
  }
  return Own;
}

const Cure *KnownBugs::cureOf(KnownBug &Bug, const Compiler &Tools,
                              double Deadline) {
  KnownBug::Standing &Own = standingOf(Bug, Tools);
  // A search that has found nothing on this very build would find nothing
  // again.
  bool IsHopeless = !Bug.Stored.WhyNoCure.empty() &&
                    Bug.Stored.Version == Tools.version() &&
                    Bug.Stored.Plugins.empty();
  if (Own.Found && !IsHopeless && !Own.CureWasSought &&
      wallSeconds() < Deadline) {
    if (std::optional<Patient> Sick = expectedToOptional(
            Patient::prepare(Tools, Own.Reduced, *Own.Found));
        Sick && !(Own.Own = Sick->restoreCure(Bug.Stored.CureRecord)))
      Own.Own = expectedToOptional(findCureOnce(
          *Sick, Own.Reduced, Tools,
          std::min(Deadline, wallSeconds() + CureSeconds), Bug.Stored.Symbol));
    Own.CureWasSought = Own.Own || wallSeconds() < Deadline;
  }
  return Own.Own ? &*Own.Own : nullptr;
}

KnownBug *KnownBugs::findIdentical(const Compiler &Tools, const Case &C,
                                   const Failure &Found) {
  std::string Wanted;
  for (KnownBug &Bug : all()) {
    const Finding &F = Bug.Stored;
    if (F.Instructions != C.size() || F.StageName != name(Found.Where) ||
        F.VerdictName != name(Found.verdict()) ||
        (C.IR && F.Pipeline != C.Options.pipeline()))
      continue;
    if (Wanted.empty())
      Wanted = fingerprint(C);
    if ((F.Fingerprint.empty() || F.Fingerprint == Wanted) &&
        standingOf(Bug, Tools).Fingerprint == Wanted)
      return &Bug;
  }
  return nullptr;
}

/// The functions of the compiler that \p Sick ran.
static StringSet<> functionsOf(const Patient &Sick) {
  StringSet<> Names;
  const Image::Range *Last = nullptr;
  for (CodeSite Block : Sick.trace().Blocks)
    if (const Image::Range *Own = Block.function();
        std::exchange(Last, Own) != Own)
      Names.insert(nameFunctionAt(Block).Function);
  return Names;
}

/// A cure for a crash avoids some code, and with it any wrong code behind that.
/// The stage may differ, since llc runs passes of opt.
static bool isOfOneKind(const Finding &F, const Failure &Found) {
  return F.VerdictName == name(Found.verdict()) &&
         (F.StageName == name(Stage::Analysis)) ==
             (Found.Where == Stage::Analysis);
}

/// What a gate needs besides, since it cures many bugs.
static bool looksTheSame(const Finding &F, const Cause &Why,
                         const Failure &Found) {
  return F.Why.sameAs(Why) && F.SymptomName == name(Found.What);
}

KnownBugs::Match KnownBugs::match(const Compiler &Tools,
                                  const FailingCase &Subject, const Cause &Why,
                                  Patient *Sick, bool IsReduced) {
  const Failure &Found = Subject.failure();
  if (KnownBug *Same = findIdentical(Tools, Subject.current(), Found))
    return {Same};

  // Resemblance only says whom to try first.
  std::vector<std::pair<KnownBug *, bool>> Order;
  for (KnownBug &Bug : all())
    if (!Bug.Stored.isDoubtful() || !Found.Doubt.empty())
      Order.emplace_back(&Bug, Bug.Stored.Why.sameAs(Why) ||
                                   Bug.Stored.Why.explains(Why));
  auto Rank = [](std::pair<KnownBug *, bool> Entry) {
    const Cause &Own = Entry.first->Stored.Why;
    return std::tuple(Entry.second, Entry.first->Accepted,
                      Own.Uses.size() + Own.Constructs.size());
  };
  sort(Order, [&](auto A, auto B) {
    return std::pair(Rank(B), StringRef(A.first->Stored.Id)) <
           std::pair(Rank(A), StringRef(B.first->Stored.Id));
  });

  StringSet<> Ran = Sick ? functionsOf(*Sick) : StringSet<>();
  double Deadline = wallSeconds() + Subject.secondsLeft();
  Match Result;
  for (auto [Bug, Resembles] : Order) {
    const Finding &F = Bug->Stored;
    // A shared analysis can fail any pass, so the function counts, not the
    // culprit.
    bool MayCure =
        Sick && isOfOneKind(F, Found) && !F.isDoubtful() &&
        (Resembles ||
         (F.Symbol.empty() ? !F.Cure.empty() && F.Why.Culprit == Why.Culprit
                           : Ran.contains(F.Symbol)));
    if ((!Resembles && !MayCure) || !standingOf(*Bug, Tools).Found)
      continue;
    const Cure *Own = MayCure ? cureOf(*Bug, Tools, Deadline) : nullptr;
    if (Own && (Own->IsOneFold || (IsReduced && looksTheSame(F, Why, Found))) &&
        Sick->isCuredBy(*Own))
      return {.Same = Bug, .By = Own};
    bool CureTells = Own && Own->IsOneFold;
    if (!CureTells && F.hasSignatureOf(Why) &&
        F.isDoubtful() == !Found.Doubt.empty())
      return {Bug};
    if (Resembles && (!IsReduced || F.Why.sameAs(Why)) &&
        (!Result.Lookalike || (Result.CureDidNotHelp && !CureTells)))
      Result = {nullptr, Bug, CureTells, CureTells ? Own : nullptr};
  }
  return Result;
}

KnownBug *KnownBugs::matchByNewCure(const Compiler &Tools, Patient &Sick,
                                    const Cause &Why, const Cure &New,
                                    double Deadline) {
  for (KnownBug &Bug : all()) {
    const Finding &F = Bug.Stored;
    bool IsAlike = looksTheSame(F, Why, Sick.symptom());
    if (!F.Cure.empty() || F.isDoubtful() || !isOfOneKind(F, Sick.symptom()) ||
        F.Why.Culprit != Why.Culprit || (!New.IsOneFold && !IsAlike))
      continue;
    KnownBug::Standing &Own = standingOf(Bug, Tools);
    std::optional<Patient> Old =
        Own.Found ? expectedToOptional(
                        Patient::prepare(Tools, Own.Reduced, *Own.Found))
                  : std::nullopt;
    if (!Old || !Old->isCuredBy(New))
      continue;
    // That is a cure of the reproducer too, unless it has a better one.
    const Cure *Its = cureOf(Bug, Tools, Deadline);
    if (!Its)
      Own.Own = New;
    if (!Its || ((Its->IsOneFold || IsAlike) && Sick.isCuredBy(*Its)))
      return &Bug;
  }
  return nullptr;
}
