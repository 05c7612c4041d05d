//===- Fuzzer.cpp - Making the next batch ---------------------------------===//

#include "fuzzers/campaign/Fuzzer.h"
#include "fuzzers/campaign/BatchJudge.h"
#include "fuzzers/campaign/CaseRescue.h"
#include "fuzzers/campaign/Corpus.h"
#include "generators/Families.h"
#include "languages/Languages.h"
#include "program/Files.h"
#include "program/Targets.h"

using namespace dissent;

/// How many more setups are drawn for a batch.
static constexpr unsigned FurtherPasses = 7, FurtherPipelines = 2;
/// Of the drafts, where that is worth it at all.
static constexpr unsigned SiftingPercent = 85;
/// With a baseline, to judge a whole batch, or to run a front end, takes as
/// long as to compare a hundred. So that waits for this many.
static constexpr unsigned ComparedFirst = 100;
/// A generator that reaches the focus earns as much as for this many blocks.
static constexpr size_t WorthOfFocus = 50;

/// Prefixes and random orders are too many to tell apart, and are all long.
static StringRef shortName(StringRef Passes) {
  return Passes.size() > 80 ? "long" : Passes;
}

Fuzzer::Fuzzer(Workbench &Bench, unsigned Index)
    : Bench(Bench), Latest(Bench.Shared.Latest[Index]) {
  Source.reportDropsTo([this](const Unknown &Why) {
    this->Bench.Counts.drop(Why.Why, Why.Detail);
  });
  // Slow generators come after a first few batches of the others.
  for (const GeneratorRow *Row : Plan.Generators)
    Accounts[Row->Name].Had.fill(Row->BatchSeconds / 10 / weightOf(*Row));
  if (Plan.triesNeighbours())
    Near.emplace(Bench, Tools, Index, Spent);
  else if (Plan.Goal)
    Chase.emplace(*Plan.Goal, *Plan.Probe);
  if (Plan.Guided) {
    Kept = programsIn(Plan.Folder + "/corpus");
    erase_if(Kept, [](StringRef Path) { return !isPlainFile(Path); });
    Source.guide(Kept, [this](StringRef Passes) {
      return Pipelines.favour(shortName(Passes));
    });
  }
}

bool Fuzzer::serves(const GeneratorRow &Row, Activity For) const {
  if (!Plan.variesEverything())
    return For == Activity::Pipelines;
  const Family *Kind = findFamily(Row.Name);
  if (Kind && Kind->isForPolly())
    return For == Activity::Polly;
  return For == Activity::Pipelines ||
         (Kind && For == Activity::SinglePasses) ||
         (For == Activity::Mission && listsName(MissionGenerators, Row.Name));
}

void Fuzzer::addWork(Backlog &Work) const {
  if (Plan.Cases &&
      Bench.Shared.NextCase - Bench.Shared.FirstCase >= *Plan.Cases)
    return;
  for (Activity For : {Activity::SinglePasses, Activity::Pipelines,
                       Activity::Mission, Activity::Polly})
    if (any_of(Plan.Generators,
               [&](const GeneratorRow *Row) { return serves(*Row, For); }))
      Work.add(For);
  if (Chase && Plan.Guided && Chase->hasSeeds())
    Work.add(Activity::Focus);
  if (Near && Near->hasTests())
    Work.add(Activity::Survey);
  if (Near && Near->hasSeeds())
    Work.add(Activity::Edits);
}

/// In proportion to the time that a generator should get now.
double Fuzzer::weightOf(const GeneratorRow &Row) const {
  auto Counter = [&](StringRef Field) {
    return Bench.Counts.total("families/" + Row.Name + "/" + Field);
  };
  double Weight = Row.Weight(Source) * Generators.favour(Row.Name) *
                  Bench.Causes.favour(Row.Name);
  // To test given passes, favour the programs that they change, and until they
  // have changed any, those that are quickest to try.
  if (!Plan.Fixed.Passes.empty())
    Weight *=
        std::sqrt((Counter("changed") +
                   (Counter("functions") + Counter("sifted") + 50) / 500) /
                  (Accounts.lookup(Row.Name).Seconds + 0.02));
  return Weight;
}

const GeneratorRow &Fuzzer::chooseGenerator(Activity For) const {
  // A batch that would overrun the campaign starts only if there is no other.
  auto Rank = [&,
               Left = Bench.Schedule.secondsLeft()](const GeneratorRow *Row) {
    bool Waits = Row->BatchSeconds > 0 && Plan.comparesWithBaseline() &&
                 Compared < ComparedFirst;
    return std::tuple(!serves(*Row, For), Waits || Left < Row->BatchSeconds,
                      Accounts.at(Row->Name).Had[size_t(For)]);
  };
  return **min_element(Plan.Generators,
                       [&](auto *A, auto *B) { return Rank(A) < Rank(B); });
}

/// "" for this machine.
StringRef Fuzzer::chooseTarget(const GeneratorRow &Row, Choices &Random) const {
  const Family *Kind = findFamily(Row.Name);
  std::vector<StringRef> Emulated = Plan.Emulated;
  if (Kind && Kind->WantsVectorUnit)
    erase_if(Emulated, [](StringRef Name) {
      return vectorUnitsOf(Triple(Name)).empty();
    });
  if (!Emulated.empty() && Random.chance(Row.EmulatedPercent))
    return Random.pick(Emulated);
  if (Kind && Plan.variesEverything() && !Plan.OptimizerOnly &&
      Tools.can(Capability::SameIR) && Random.chance(Kind->CompiledOnlyPercent))
    if (StringRef Name = Random.pick(compiledOnlyTargets());
        Plan.hasBackEnd(Triple(Name)))
      return Name;
  return "";
}

/// Where given passes seldom change a function, most time would go to settling
/// and judging what they leave alone. Some batches stay whole, for the
/// attributes that settling adds.
bool Fuzzer::isWorthSifting(const GeneratorRow &Row, Choices &Random) const {
  // Below this share of changed functions.
  constexpr double SiftingRate = 0.15;
  auto Counter = [&](StringRef Field) {
    return Bench.Counts.total("families/" + Row.Name + "/" + Field);
  };
  return !Plan.Fixed.Passes.empty() && Plan.Fixed.Passes != "verify" &&
         Plan.Fixed.LlcFlags.empty() && !Plan.hasNamedBaseline() &&
         Counter("changed") <
             SiftingRate * (Counter("functions") + Counter("sifted")) &&
         Random.chance(SiftingPercent);
}

/// Leaves the functions that the passes change, or that reach a new block. A
/// draft that the compiler has \p FailedOn is kept, since settling might take
/// away the cause.
void Fuzzer::sift(Case &Draft, std::optional<Case> &FailedOn) {
  Flags Left;
  {
    Trial Run(Tools.withTimeout(patienceFor(Draft)), Draft,
              JudgeOptions::quick({}), &Spent);
    bool IsRead = !Run.needOptimizedModule();
    // The run that counts will find them again.
    Discovery Found = Plan.Probe ? Plan.Probe->takeDiscovery() : Discovery();
    if (Plan.Probe)
      Plan.Probe->forget(Found.Blocks);
    if (!IsRead) {
      FailedOn = Draft.clone();
      return;
    }
    StringSet<> Credited(from_range, Found.Functions);
    for (const Function *F : Draft.entries())
      if (!Run.isUnchanged(*F) || Credited.contains(F->getName()))
        Left.push_back(F->getName().str());
  }
  size_t Sifted = Draft.entries().size() - Left.size();
  Bench.Counts.drop(Drop::Sifted, "", Sifted);
  Bench.Counts["families/" + Draft.Generator + "/sifted"] += double(Sifted);
  Draft = Draft.only(Left);
}

/// Nothing if there is nothing to judge.
std::optional<Case> Fuzzer::makeBatch(Activity For, Choices &Random) {
  if (Near && For > Activity::Focus) {
    Source.LatestKind = PipelineKind::Kept;
    std::optional<Case> C =
        For == Activity::Survey ? Near->survey(Random) : Near->tryEdits(Random);
    if (C)
      steer(*C);
    return C;
  }
  if (For == Activity::Focus) {
    std::optional<Case> Variants = Chase->next(Random);
    if (Variants)
      dropNewerPromises(*Variants->IR, Plan.oldestRelease());
    Source.LatestKind = PipelineKind::Kept;
    return Variants;
  }
  const GeneratorRow &Row = *Latest.Row;
  bool Compares = Plan.comparesWithBaseline() &&
                  (Compared < ComparedFirst || Random.chance(SiftingPercent)),
       Sifts = Compares || isWorthSifting(Row, Random);
  std::optional<Case> FailedOn;
  auto Sift = [&](Case &Draft) {
    if (!std::exchange(Compares, false))
      return sift(Draft, FailedOn);
    ++Compared;
    NewBlocks += size_t(WorthOfFocus * Near->sift(Draft, Random));
  };
  Source.preferSinglePasses(Latest.PrefersSinglePass);
  std::optional<Case> C = Source.generate(Row, Latest.Seed, Latest.TripleName,
                                          Sifts ? Sieve(Sift) : nullptr);
  // Only the families have drafts.
  if (Compares && C && C->Source.empty() && !C->hasMain())
    Sift(*C);
  if (FailedOn) {
    C = std::move(FailedOn);
    C->Seed = Latest.Seed;
  }
  if (!C || (C->Source.empty() && C->entries().empty())) {
    if (!C || !Sifts)
      Bench.Counts.drop(Drop::NotGenerated, Row.Name);
    return std::nullopt;
  }
  steer(*C);
  return C;
}

void Fuzzer::steer(Case &C) {
  if (Plan.testsAChange() || Chase)
    return;
  size_t Removed = Bench.Steer.steer(languageOf(C), C);
  Bench.Counts.drop(Drop::Steered, "", Removed);
  Bench.Counts["steered"] += double(Removed);
}

/// How long the compiler may take before the batch is left to triage, so that a
/// hang does not hold the worker up for the whole time limit.
double Fuzzer::patienceFor(const Case &C) const {
  constexpr unsigned EnoughBatches = 20;
  double Limit = Plan.Tools.options().Timeout;
  Account Own = Accounts.lookup(C.Generator);
  if (Own.Batches < EnoughBatches || !C.Source.empty() || C.hasMain())
    return Limit;
  return std::clamp(3 * Own.Slowest, Limit / 5, Limit);
}

/// Keeps in the corpus what has reached new blocks, and gives those.
Discovery Fuzzer::learnFrom(Trial &Run, const Judgement &Result, Origin From) {
  // Without coverage to go by, the corpus holds only samples.
  constexpr unsigned SamplesPerGenerator = 4, MaxKeptFunctions = 4;
  const Case &C = Run.testCase();
  Discovery All = Plan.Probe ? Plan.Probe->takeDiscovery() : Discovery(),
            Found = All;
  if (Near)
    Near->learn(C, Result, Found,
                From == Origin::Neighbouring ? Ancestry::Neighbour
                                             : Ancestry::Outside);
  if (Chase)
    NewBlocks += WorthOfFocus * Chase->learn(Found, C, From == Origin::Pursued,
                                             !Run.object().empty());
  NewBlocks += Found.Blocks.size();

  Flags Agreed, Credited;
  StringSet<> FirstIn(from_range, Found.Functions);
  for (const FunctionVerdict &F : Result.Functions) {
    if (F.Result == Verdict::Agree)
      Agreed.push_back(F.Name);
    if (F.Result == Verdict::Agree && FirstIn.contains(F.Name))
      Credited.push_back(F.Name);
  }
  // Source is kept whole, and with it any failure.
  bool IsWhole = !C.Source.empty() || C.hasMain();
  if (Agreed.empty() || (IsWhole && Result.failure()) ||
      (Plan.Guided ? Found.Blocks.empty()
                   : Accounts[C.Generator].Batches >= SamplesPerGenerator))
    return All;
  // Early on every function is new, and the later ones have found the rarer
  // blocks.
  ArrayRef<std::string> Names = Credited.empty() ? Agreed : Credited;
  Case Entry = IsWhole ? C.clone() : C.only(Names.take_back(MaxKeptFunctions));
  // Inputs would make up most of the file, and a mutant gets new ones anyway.
  Entry.Inputs.clear();
  Entry.OptimizerOnly = !Run.optimizerOutput().empty() && Run.object().empty();
  Kept.push_back(require(addToCorpus(Plan.Folder, Entry)));
  return All;
}

/// Gives the CPU seconds that went to what has a share of its own.
double Fuzzer::judge(Trial &Run, Origin From, bool IsRepeat, Choices &Random) {
  Case &C = Run.testCase();
  Scheduler &Schedule = Bench.Schedule;
  Activity OnHeap = Schedule.credit(Activity::ShuffledHeap) >=
                            Schedule.credit(Activity::GuardedHeap)
                        ? Activity::ShuffledHeap
                        : Activity::GuardedHeap;
  HeapKind Heap =
      !Schedule.canAfford(OnHeap) ||
              (Plan.comparesWithBaseline() && Compared < ComparedFirst) ||
              Plan.Tools.tool("opt").empty()
          ? HeapKind::Usual
      : OnHeap == Activity::ShuffledHeap ? HeapKind::Shuffled
                                         : HeapKind::Guarded;
  JudgeOptions Options = chooseOracles(Bench, C, From, Heap, Random);
  double ForSolver = std::min(Schedule.credit(Activity::Solver), 1.0),
         LeftToSolver = ForSolver;
  Options.SolverAllowance = &LeftToSolver;
  // These ask about the source alone.
  erase_if(Options.Asks, [&](const Oracle *Row) {
    return IsRepeat &&
           (Row->Where == Stage::Analysis || Row->Where == Stage::RoundTrip);
  });
  Run.restart(std::move(Options));

  ++Bench.Counts["pipelines/" + name(Source.LatestKind)];
  auto Learn = [&](Trial &Judged, const Judgement &Result) {
    return learnFrom(Judged, Result, From);
  };
  BatchJudge Batch(Bench, Run, Learn);
  bool GotThrough = Batch.judge();
  Account &Own = Accounts[C.Generator];
  ++Own.Batches;
  if (GotThrough)
    Own.Slowest = std::max(Own.Slowest, Spent.Compile - Spent.OnOtherHeaps);

  double Besides = 0;
  for (auto [On, Seconds] : {std::pair(OnHeap, Spent.OnOtherHeaps),
                             {Activity::Solver, ForSolver - LeftToSolver},
                             {Activity::BaselineOutput, Batch.OnBaseline}})
    if (Seconds > 0) {
      Bench.charge(On, Seconds);
      Besides += Seconds;
    }
  return Besides;
}

/// Books the \p Seconds since the last call, and starts its sums anew.
void Fuzzer::charge(Activity For, const Case *C, double Seconds,
                    double Besides) {
  const GeneratorRow &Row = *Latest.Row;
  double Charged = Bench.charge(For, Seconds - Besides);
  if (!isDirected(For)) {
    Account &Own = Accounts[Row.Name];
    Own.Seconds += Charged;
    Own.Had[size_t(For)] +=
        std::max(Charged, Plan.Cases ? Row.BatchSeconds : 0) / weightOf(Row);
    Bench.Causes.record(Row.Name, 0, Charged);
  }
  // Coverage sees only the passes of LLVM.
  if (Plan.Guided && Row.GivesIR && !isDirected(For)) {
    Generators.record(Row.Name, NewBlocks, Charged);
    if (C)
      Pipelines.record(shortName(C->Options.Passes), NewBlocks, Charged);
  }
  Ledger &Counts = Bench.Counts;
  Counts["families/" + (C ? StringRef(C->Generator) : Row.Name) + "/seconds"] +=
      Seconds - Spent.OnOtherHeaps;
  Counts["seconds/generate"] += Spent.Generate;
  Counts["seconds/compile"] += Spent.Compile;
  Counts["seconds/execute"] += Spent.Execute;
  // Whatever else judging takes, such as writing bitcode, counts as our own.
  Counts["seconds/interpret"] +=
      Seconds - Spent.Generate - Spent.Compile - Spent.Execute;
  Spent = {};
  NewBlocks = 0;
}

void Fuzzer::runBatch(Activity For) {
  double ChargedUpTo = cpuSeconds();
  uint64_t Number = Bench.Shared.NextCase++;
  if (Plan.Cases && Number - Bench.Shared.FirstCase >= *Plan.Cases)
    return;
  uint64_t Seed =
      scramble(scramble(scramble(Plan.Seed) + Plan.Shard) + Number) >> 16;
  Choices Random(~Seed);
  const GeneratorRow &Row = chooseGenerator(For);
  bool IsForOnePass = For == Activity::SinglePasses || For == Activity::Mission;
  Latest = {&Row, Seed, IsForOnePass ? "" : chooseTarget(Row, Random),
            IsForOnePass, isDirected(For)};
  std::optional<Case> C = makeBatch(For, Random);
  Spent.Generate = cpuSeconds() - ChargedUpTo - Spent.Compile - Spent.Interpret;
  auto Charge = [&](double Besides) {
    double Now = cpuSeconds();
    charge(For, C ? &*C : nullptr, Now - std::exchange(ChargedUpTo, Now),
           Besides);
  };
  if (!C)
    return Charge(0);
  Origin From = For == Activity::Focus ? Origin::Pursued
                : isDirected(For)
                    ? (Plan.Goal ? Origin::Differing : Origin::Neighbouring)
                : Source.LatestKind == PipelineKind::Kept ? Origin::Kept
                : IsForOnePass                            ? Origin::ForOnePass
                                                          : Origin::Fresh;
  CaseInHand Guard(Plan, Latest, *C);
  Trial Run(Tools.withTimeout(patienceFor(*C)), *C, {}, &Spent);
  Charge(judge(Run, From, /*IsRepeat=*/false, Random));

  // Making a batch and running its source take longer than one pass does, so
  // other pipelines get it too.
  bool MayRepeat = Plan.Fixed.Passes.empty() && findFamily(Row.Name) &&
                   For != Activity::Polly && !isDirected(For) &&
                   !is_contained(compiledOnlyTargets(), Latest.TripleName);
  StringSet<> Tried = {C->Options.Passes};
  for (unsigned Left = !MayRepeat     ? 0
                       : IsForOnePass ? FurtherPasses
                                      : FurtherPipelines;
       Left && !interrupted() && Bench.Schedule.secondsLeft() > 0; --Left) {
    Source.chooseSetup(*C, Random);
    if (Tried.insert(C->Options.Passes).second)
      Charge(judge(Run, From, /*IsRepeat=*/true, Random));
  }
}
