//===- BugIndex.cpp - The known bugs, as they stand on a build ------------===//

#include "triage/identity/BugIndex.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// By the clock, to find the cure of one known bug again.
static constexpr double CureSeconds = 15;
/// The share of a fold's cures that makes a failure that bug, without a search.
static constexpr double NearlyAll = 0.95;

const KnownBug &BugIndex::add(Finding Stored, bool IsAccepted) {
  KnownBug &Bug = Bugs[{IsAccepted, Stored.Id}];
  return Bug = {std::move(Stored), IsAccepted};
}

const KnownBug *BugIndex::findStored(StringRef Id) const {
  auto Found = Bugs.find({false, Id.str()});
  return Found == Bugs.end() ? nullptr : &Found->second;
}

/// What \p FindOut gives, in this process or another. It gives nothing if it
/// was cut short.
std::string
BugIndex::learn(const Twine &What, const KnownBug &Bug, const Compiler &Tools,
                function_ref<std::optional<std::string>()> FindOut) {
  std::string Key =
      utohexstr(xxh3_64bits(formatv("{0} {1} {2} {3} {4}", What,
                                    Bug.Stored.Folder, Bug.Stored.IsUnfinished,
                                    Bug.Stored.CureRecord, Tools.options().LLVM)
                                .str()));
  if (auto Found = Learned.find(Key); Found != Learned.end())
    return Found->second;
  std::string Path = SharedFolder + "/" + Key;
  if (!SharedFolder.empty() && sys::fs::exists(Path))
    return Learned[Key] = require(readFile(Path));
  std::optional<std::string> Fact = FindOut();
  if (!Fact || interrupted())
    return "";
  if (!SharedFolder.empty())
    require(writeFile(Path, *Fact));
  return Learned[Key] = *Fact;
}

bool BugIndex::stillFails(const KnownBug &Bug, const Question &Asked) {
  // One that has no files has just been seen.
  if (Bug.Stored.Folder.empty())
    return true;
  auto Try = [&]() -> std::string {
    Case Reduced;
    Answer Now = Reproduce(Bug.Stored, Asked.Tools, Reduced);
    // What the baseline has too cannot account for what it has not.
    bool Stands =
        Now.failure() &&
        (!Asked.IsRegression ||
         showsOnBaseline(Asked.Tools, Reduced, *Now.failure()).passes());
    return Stands ? "yes" : "";
  };
  return !learn(Asked.IsRegression ? "regression" : "fails", Bug, Asked.Tools,
                Try)
              .empty();
}

/// Gives \p Bug what the rule compares, if its record lacks that.
void BugIndex::completeRecord(KnownBug &Bug, const Question &Asked) {
  Finding &F = Bug.Stored;
  bool MayMatter =
      (F.Fingerprint.empty() && F.Instructions == Asked.New.Instructions) ||
      (F.Why.Opcodes.empty() && !F.Why.Signature.empty() &&
       F.Why.Signature == Asked.New.Why.Signature &&
       F.Why.Culprit == Asked.New.Why.Culprit && !F.Why.isSpecific());
  if (!MayMatter || F.StageName != Asked.New.StageName ||
      F.VerdictName != Asked.New.VerdictName)
    return;
  std::string Text = learn("record", Bug, Asked.Tools, [&]() -> std::string {
    Case Reduced;
    if (!Reproduce(F, Asked.Tools, Reduced).failure())
      return "";
    return fingerprint(Reduced) +
           (Reduced.IR ? " " + join(opcodesIn(*Reduced.IR), " ") : "");
  });
  auto [Fingerprint, Opcodes] = StringRef(Text).split(' ');
  if (!Fingerprint.empty())
    F.Fingerprint = Fingerprint;
  for (StringRef Name : split(Opcodes, ' '))
    if (!Name.empty())
      F.Why.Opcodes.emplace(Name);
}

std::optional<CureTrial> BugIndex::traceReproducer(const Finding &F,
                                                   const Compiler &Tools) {
  Case Reduced;
  Answer Now = Reproduce(F, Tools, Reduced);
  if (!Now.failure())
    return std::nullopt;
  return expectedToOptional(CureTrial::prepare(Tools, Reduced, *Now.failure()));
}

const Cure *BugIndex::cureOf(const KnownBug &Bug, const Question &Asked) {
  const Compiler &Tools = Asked.Tools;
  std::string Text =
      learn("cure", Bug, Tools, [&]() -> std::optional<std::string> {
        std::optional<CureTrial> Traced = traceReproducer(Bug.Stored, Tools);
        if (!Traced)
          return "";
        std::optional<Cure> Own =
            parseCure(Bug.Stored.CureRecord, cantFail(Tools.images()));
        if (!Own || !Traced->isRightWithout(Own->Block))
          Own = expectedToOptional(Traced->findCure(
              std::min(Asked.Deadline, wallSeconds() + CureSeconds)));
        if (!Own && wallSeconds() > Asked.Deadline)
          return std::nullopt;
        return Own ? printCure(*Own) : "";
      });
  auto [Entry, IsNew] = Cures.try_emplace(Text);
  if (IsNew && !Text.empty())
    Entry->second = parseCure(Text, cantFail(Tools.images()));
  return Entry->second ? &*Entry->second : nullptr;
}

/// Two missing checks in one recognizer can share all their cures. So a gate
/// excuses nothing by those, and joins only what goes wrong in the same way.
static bool trustsGate(const KnownBug &Bug, const BugIndex::Question &Asked) {
  return Asked.IsReduced && Asked.Finishes && !Bug.IsAccepted &&
         Bug.Stored.SymptomName == Asked.New.SymptomName &&
         Bug.Stored.Why.NeedsPromise == Asked.New.Why.NeedsPromise;
}

/// A shared analysis can fail any pass, so what counts is whether the failure
/// ran the cure's code, and not who its culprit is.
const Cure *BugIndex::cureWorthTrying(const KnownBug &Bug,
                                      const Question &Asked) {
  const Finding &F = Bug.Stored;
  bool Resembles = looksLike(F.Why, Asked.New.Why, /*IsReduced=*/false);
  // A search that has found nothing on this very build would find nothing
  // again, and a campaign's own findings get theirs in their turn.
  bool MayHaveOne = Bug.IsAccepted &&
                    (F.IsUnfinished || F.WhyNoCure.empty() ||
                     F.Version != Asked.Tools.version() || !F.Plugins.empty());
  // Only a fold accounts for a failure of another pass.
  if (F.Folder.empty() || (F.CureRecord.empty() && !MayHaveOne) ||
      (F.Cure.empty() && !Resembles &&
       (F.Why.Culprit != Asked.New.Why.Culprit ||
        !(F.IsUnfinished || trustsGate(Bug, Asked)))))
    return nullptr;
  // The optimizer runs nothing of a code generator.
  if (!Resembles && F.StageName == name(Stage::Codegen) &&
      Asked.New.StageName != F.StageName)
    return nullptr;
  CureTrial *Traced = Asked.Trial();
  if (!Traced)
    return nullptr;
  if (!Resembles && !F.Cure.empty() &&
      !Traced->mayRun(F.CureRecord, Asked.IsCursory ? "" : F.Symbol))
    return nullptr;
  return cureOf(Bug, Asked);
}

/// What \p Key, the cure of \p Bug, does to a failure that can be tried.
CureEffect BugIndex::effectOf(const KnownBug &Bug, const Cure &Key,
                              const Question &Asked) {
  CureTrial &Traced = *Asked.Trial();
  const Finding &Known = Bug.Stored;
  bool IsReduced = Asked.IsReduced, Cures = Traced.isRightWithout(Key.Block);
  // A flag that is wrongly kept has no branch, so it shares all its cures with
  // any other bug of that rewrite. Only a reduced case shows if it needs one.
  if ((Cures || IsReduced) && Key.IsOneFold && Bug.IsAccepted &&
      Known.SymptomName != Asked.New.SymptomName &&
      (Known.Why.hasFlag() || Asked.New.Why.hasFlag()) &&
      !(IsReduced && Known.Why.hasFlag() == Asked.New.Why.hasFlag()))
    return IsReduced ? CureEffect::NotCuredByFold : CureEffect::Unclear;
  auto Counts = [&](auto &Of) {
    return Of.IsOneFold || trustsGate(Bug, Asked);
  };
  double Share =
      (Cures || IsReduced) && Counts(Key) ? Traced.shareThatCures(Key) : 0;
  if (Cures && Key.IsOneFold && Share >= NearlyAll)
    return CureEffect::CuredByFold;
  // If it only rests on that code, its own cures lie mostly elsewhere.
  const Cure *Own = IsReduced && (Share || (Cures && Key.IsOneFold))
                        ? Asked.OwnCure()
                        : nullptr;
  if (Own && Key.IsOneFold && Own->Block == Key.Block)
    return CureEffect::CuredByFold;
  // Votes may join two findings, but to excuse one takes a run both ways.
  if (Own && Share && Counts(*Own) && agreementOf(Key, *Own) >= MostVotes)
    if (auto Back =
            Bug.IsAccepted ? traceReproducer(Known, Asked.Tools) : std::nullopt;
        !Bug.IsAccepted ||
        (Back && (Cures || Back->isRightWithout(Own->Block)) &&
         Back->shareThatCures(*Own)))
      return CureEffect::CuredByFold;
  return Key.IsOneFold ? CureEffect::NotCuredByFold
         : !Cures      ? CureEffect::NotCuredByGate
         : IsReduced   ? CureEffect::CuredByGate
                       : CureEffect::Unclear;
}

Flags BugIndex::keylessFormsOf(const Finding &Keyed, const Compiler &Tools) {
  auto RecordOf = [&](const Finding &F) {
    return parseCure(F.CureRecord, cantFail(Tools.images()));
  };
  std::optional<Cure> Key = Keyed.Cure.empty() ? std::nullopt : RecordOf(Keyed);
  Flags Ids;
  for (const auto &[F, IsAccepted] : all()) {
    if (!Key || IsAccepted || F.IsUnfinished || !F.Cure.empty() ||
        F.Id == Keyed.Id || F.Why.Culprit != Keyed.Why.Culprit ||
        sys::fs::is_symlink_file(F.Folder))
      continue;
    auto TryKey = [&] {
      std::optional<CureTrial> Traced = traceReproducer(F, Tools);
      std::optional<Cure> Own = RecordOf(F);
      return Traced
                 ? effectOf({Keyed}, *Key,
                            {Tools, F, /*IsReduced=*/true,
                             /*IsRegression=*/false, [&] { return &*Traced; },
                             [&] { return Own ? &*Own : nullptr; }})
                 : CureEffect::NotCuredByFold;
    };
    if (kinshipOf(Keyed, F, /*IsReduced=*/true,
                  {[] { return true; }, TryKey}) == Kinship::Same)
      Ids.push_back(F.Id);
  }
  return Ids;
}

BugIndex::Match BugIndex::identify(const Question &Asked) {
  // Resemblance only says whom to try first.
  std::vector<std::pair<bool, KnownBug *>> Order;
  for (KnownBug &Bug : make_second_range(Bugs))
    if (Bug.IsAccepted || Bug.Stored.Id != Asked.New.Id) {
      completeRecord(Bug, Asked);
      Order.emplace_back(
          Bug.Stored.Fingerprint == Asked.New.Fingerprint ||
              looksLike(Bug.Stored.Why, Asked.New.Why, /*IsReduced=*/false),
          &Bug);
    }
  auto Rank = [&](std::pair<bool, KnownBug *> Entry) {
    const Finding &F = Entry.second->Stored;
    return std::tuple(Entry.second->IsAccepted && Entry.first,
                      F.Fingerprint == Asked.New.Fingerprint, Entry.first,
                      F.Why.Uses.size() + F.Why.Constructs.size());
  };
  sort(Order, [&](auto A, auto B) {
    return std::pair(Rank(B), StringRef(A.second->Stored.Id)) <
           std::pair(Rank(A), StringRef(B.second->Stored.Id));
  });

  Match Best;
  // Bugs that the campaign reports anyway, and whose folds it has run.
  std::map<CodeSite, const KnownBug *> Met;
  for (const KnownBug *Bug : make_second_range(Order)) {
    const Cure *Own = nullptr;
    auto TryCure = [&] {
      if (!(Own = cureWorthTrying(*Bug, Asked)))
        return CureEffect::Unclear;
      if (Own->IsOneFold && !Bug->IsAccepted &&
          Asked.Trial()->shareThatRuns(*Own) >= NearlyAll)
        Met[Own->Block] = Bug;
      return effectOf(*Bug, *Own, Asked);
    };
    Kinship Found =
        kinshipOf(Bug->Stored, Asked.New, Asked.IsReduced,
                  {[&] { return stillFails(*Bug, Asked); }, TryCure});
    // The caller has yet to try it on the unreduced case.
    if (Found == Kinship::Same && Asked.IsReduced && !Own &&
        !Bug->Stored.Folder.empty() && !Bug->Stored.CureRecord.empty())
      Own = cureOf(*Bug, Asked);
    if (Found == Kinship::Same)
      return {.Same = Bug, .By = Own};
    // A finding that is reported anyway can stand for the failure.
    if (Found < Best.Closeness ||
        (Found == Kinship::Indistinct && Best.Lookalike->IsAccepted &&
         !Bug->IsAccepted))
      Best = {nullptr, Bug, Found, Own};
  }
  // It may take several of those at once.
  if (!Asked.IsReduced || Met.size() < 2)
    return Best;
  std::erase_if(Met,
                [&](auto &Each) { return !stillFails(*Each.second, Asked); });
  SmallVector<CodeSite> Keys(make_first_range(Met));
  if (Keys.size() < 2 || !Asked.Trial()->isRightWithout(Keys))
    return Best;
  const KnownBug *First = Met.begin()->second;
  return {.Same = First, .By = cureOf(*First, Asked), .Together = Keys};
}
