//===- Worker.cpp - One core's share of a campaign ------------------------===//

#include "fuzzers/Worker.h"
#include "fuzzers/Corpus.h"
#include "fuzzers/Intake.h"
#include "fuzzers/OracleChooser.h"
#include "fuzzers/Pursuit.h"
#include "fuzzers/Wreckage.h"
#include "fuzzers/Yield.h"
#include "generators/Families.h"
#include "generators/Generator.h"
#include "languages/Languages.h"
#include "program/Files.h"
#include "toolchain/Dialect.h"
#include "toolchain/coverage/Coverage.h"

using namespace dissent;

/// Without coverage to go by, the corpus holds only samples.
static constexpr unsigned SamplesPerGenerator = 4;
static constexpr unsigned MaxKeptFunctions = 4;
/// After this many crashes in one batch, no more are narrowed down.
static constexpr unsigned MaxCrashesPerBatch = 3;

/// Of a worker's time: for variants of what reaches a focus, found or named;
/// and for judging the baseline's own output.
static constexpr double FocusShare = 0.3, NamedFocusShare = 0.8,
                        BaselineShare = 0.1;

/// Of the time limit, for a part of a batch that seems to hang.
static constexpr double HangShare = 0.2;
/// Of the time of a campaign on all of LLVM: for narrowing down hangs, and for
/// batches that go through one pass and no code generator. Those judge five
/// times as many functions.
static constexpr double ShareOfHangs = 0.03, ShareOfLight = 0.45;

/// Below this share of changed functions, this many of a family's batches are
/// sifted.
static constexpr double SiftingRate = 0.15;
static constexpr unsigned SiftingPercent = 85;

/// Prefixes and random orders are too many to tell apart, and are all long.
static StringRef shortName(StringRef Passes) {
  return Passes.size() > 80 ? "long" : Passes;
}

namespace {
class Worker {
public:
  Worker(const CampaignPlan &Plan, SharedState &Shared, double Deadline)
      : Plan(Plan), Shared(Shared), Deadline(Deadline),
        Tools(Plan.Tools.withForkServer().withCoverage(Plan.Probe)),
        Source(Uncounted, Plan.Fixed, Plan.oldestRelease(), Plan.Corpus),
        Books(Shared),
        Before(Plan.testsAChange() ? std::make_unique<Unchanged>(Plan)
                                   : nullptr),
        Failures(Plan, Deadline, Books, Detours, Before.get()) {
    Source.reportDropsTo(
        [this](const Unknown &Why) { Books.drop(Why.Why, Why.Detail); });

    // Slow generators come after a first few batches of the others.
    for (const GeneratorRow *Row : Plan.Generators)
      if (Row->GivesIR)
        Charged[Row] = Row->BatchSeconds / 10 / weightOf(*Row);
    if (Plan.Goal)
      Chase.emplace(*Plan.Goal, *Plan.Probe);
    if (Plan.Guided) {
      Kept = programsIn(Plan.Folder + "/corpus");
      Source.guide(Kept, [this](StringRef Passes) {
        return Pipelines.favour(shortName(Passes));
      });
    }
  }

  void run(SharedState::Work &Latest, function_ref<void(const Stats &)> Report);

private:
  double weightOf(const GeneratorRow &Row) const;
  bool testsAllOfLLVM() const {
    return Plan.Fixed == Setup() && !Plan.testsAChange() && !Chase;
  }
  OracleChooser::Origin originOfBatch() const;
  StringRef chooseTarget(const GeneratorRow &Row, Choices &Random) const;
  bool isWorthSifting(const GeneratorRow &Row, Choices &Random) const;
  void sift(Case &Draft);
  double patienceFor(const Case &C) const;
  void runCase(const SharedState::Work &Latest, Choices &Random);
  /// Whether the compiler got through it as a whole.
  bool judgeBatch(const Compiler &With, Case &C, const JudgeOptions &Options);
  void salvage(const Case &C, ArrayRef<std::string> Names, const Failure &Found,
               const JudgeOptions &Options);
  void split(const Case &C, const Failure &Found, const JudgeOptions &Options);
  void compareWithUnchanged(Trial &Run, const Judgement &Result);
  Discovery takeDiscovery(Trial &Run);
  void keepInCorpus(Trial &Run, const Judgement &Result);

  const CampaignPlan &Plan;
  SharedState &Shared;
  double Deadline;
  Compiler Tools;
  /// What a generator compiles for itself is no case, and earns no coverage.
  Compiler Uncounted = Tools.withCoverage(nullptr);
  Generator Source;
  Ledger Books;
  OracleChooser Judges{Plan, Books};
  Costs Spent;

  Steering Detours;
  /// By generator: its time so far, each second divided by its weight then.
  DenseMap<const GeneratorRow *, double> Charged;
  CoverageYield Generators, Pipelines;
  CauseYield Causes;
  struct Timing {
    unsigned Batches = 0;
    /// CPU seconds in the compiler.
    double Slowest = 0;
  };
  /// By generator.
  StringMap<Timing> Timings;
  Flags Kept;
  std::unique_ptr<Unchanged> Before;
  Intake Failures;
  std::optional<Pursuit> Chase;
  /// A draft that the compiler failed on. Settling might take away the cause.
  std::optional<Case> Unsifted;
  /// The batch in hand is made of variants of what reached the focus.
  bool IsPursuing = false;
  /// CPU seconds that the focus has had.
  double OnFocus = 0;
  /// The same for hangs, for light batches and for the others.
  double OnHangs = 0, OnLight = 0, OnHeavy = 0;
  bool IsLight = false;
  unsigned CrashesInBatch = 0;
  bool BatchHung = false;
  size_t NewBlocksInBatch = 0;
};
} // namespace

/// In proportion to the time that a generator should get now.
double Worker::weightOf(const GeneratorRow &Row) const {
  auto Counter = [&](StringRef Field) {
    return Books.total("families/" + Row.Name + "/" + Field);
  };
  double Weight = Row.Weight(Source) * Generators.favour(Row.Name) *
                  Causes.favour(Row.Name);
  // To test given passes, favour the programs that they change, and until they
  // have changed any, those that are quickest to try.
  if (!Plan.Fixed.Passes.empty())
    Weight *=
        std::sqrt((Counter("changed") +
                   (Counter("functions") + Counter("sifted") + 50) / 500) /
                  (Counter("seconds") + 0.02));
  return Weight;
}

Discovery Worker::takeDiscovery(Trial &Run) {
  // A generator that reaches the focus earns as much as for this many new
  // blocks.
  constexpr size_t WorthOfFocus = 50;
  Discovery Found = Plan.Probe ? Plan.Probe->takeDiscovery() : Discovery();
  if (Chase)
    NewBlocksInBatch +=
        WorthOfFocus *
        Chase->learn(Found, Run.testCase(), IsPursuing, !Run.object().empty());
  NewBlocksInBatch += Found.Blocks.size();
  return Found;
}

void Worker::keepInCorpus(Trial &Run, const Judgement &Result) {
  const Case &C = Run.testCase();
  Discovery Found = takeDiscovery(Run);
  Flags Agreed, Credited;
  for (const FunctionVerdict &F : Result.Functions) {
    if (F.Result == Verdict::Agree)
      Agreed.push_back(F.Name);
    if (F.Result == Verdict::Agree && is_contained(Found.Functions, F.Name))
      Credited.push_back(F.Name);
  }
  double &Samples = Books.Reported["samples/" + C.Generator];
  if (Agreed.empty() || (!C.IR && Result.failure()) ||
      (Plan.Guided ? Found.Blocks.empty() : ++Samples > SamplesPerGenerator))
    return;
  // Early on every function is new, and the later ones have found the rarer
  // blocks.
  ArrayRef<std::string> Names = Credited.empty() ? Agreed : Credited;
  Case Entry =
      C.hasMain() ? C.clone() : C.only(Names.take_back(MaxKeptFunctions));
  // Inputs would make up most of the file, and a mutant gets new ones anyway.
  Entry.Inputs.clear();
  Entry.OptimizerOnly = Entry.IR && Run.object().empty();
  Kept.push_back(require(addToCorpus(Plan.Folder, Entry)));
}

/// Judges \p Names a few at a time, and passes over each few that crash. Else a
/// frequent crash, though known, would keep a run from judging anything.
void Worker::salvage(const Case &C, ArrayRef<std::string> Names,
                     const Failure &Found, const JudgeOptions &Options) {
  constexpr size_t AtOnce = 4, MaxSpoiledInARow = 3;
  for (size_t Spoiled = 0;
       !Names.empty() && Spoiled < MaxSpoiledInARow && !interrupted();) {
    ArrayRef<std::string> Few = Names.take_front(AtOnce);
    Names = Names.drop_front(Few.size());
    Case Part = C.only(Few);
    Spoiled = judgeBatch(Tools, Part, Options) ? 0 : Spoiled + 1;
  }
  Books.drop(Drop::SpoiledBatch, Found.Signature, Names.size());
}

/// Judges parts of a batch that the compiler failed on as a whole.
void Worker::split(const Case &C, const Failure &Found,
                   const JudgeOptions &Options) {
  const Language &Lang = languageOf(C);
  if (CrashesInBatch >= MaxCrashesPerBatch) {
    Books.drop(Drop::SpoiledBatch, Found.Signature, Lang.parts(C).size());
    return;
  }
  // Each half of a batch that hangs would take the whole time limit again.
  Compiler Quicker =
      Tools.withTimeout(Plan.Tools.options().Timeout *
                        (Found.What == Symptom::Hang ? HangShare : 1));
  unsigned Before = CrashesInBatch;
  for (const Flags &Half : Lang.halve(C, Found)) {
    Case Part = Lang.only(C, Half);
    // Where one function calls all the others, there is nothing to cut.
    if (Lang.parts(Part).size() == Lang.parts(C).size())
      continue;
    if (CrashesInBatch < MaxCrashesPerBatch && !interrupted())
      judgeBatch(Quicker, Part, Options);
    else if (C.IR && Found.What < Symptom::Hang)
      salvage(C, Half, Found, Options);
    else
      Books.drop(Drop::SpoiledBatch, Found.Signature, Half.size());
  }
  if (CrashesInBatch != Before || interrupted())
    return;
  // It takes functions of both parts. A hang may then only be a big batch.
  if (Found.What == Symptom::Hang) {
    Books.drop(Drop::SpoiledBatch,
               "a batch did not finish, though its parts did");
    return;
  }
  ++CrashesInBatch;
  Failures.take(C, Found);
}

void Worker::compareWithUnchanged(Trial &Run, const Judgement &Result) {
  Case &C = Run.testCase();
  Setup How = Before->restate(C.Options);
  // Without the plugin's passes there may be nothing left to run.
  if (!Plan.Baseline && (How.Passes == "verify" || !C.IR)) {
    Books.Recent["patch/functions"] += double(Result.Functions.size());
    Books.Recent["patch/changed"] += double(
        count_if(Result.Functions, std::mem_fn(&FunctionVerdict::Changed)));
    return;
  }
  std::optional<Case> Restated;
  if (How != C.Options)
    Restated.emplace(C.clone()).Options = How;
  JudgeOptions Options = Run.options();
  Options.Searches = {};
  erase_if(Options.Asks, [](const Oracle *Row) {
    return Row == &AnalysisOracle || Row->OnHeap != HeapKind::Usual;
  });
  Trial Old(Before->compiler(), Restated ? *Restated : C, Options, &Spent);
  if (C.IR && Old.needEncoding()) {
    Books.drop(Drop::Inexpressible, "the baseline cannot read a case",
               Result.Functions.size());
    return;
  }
  if (std::optional<Unknown> Why =
          C.IR ? Old.needOptimizerOutput() : std::nullopt;
      Why && !Old.optimizerRun().failed()) {
    Books.drop(Why->Why, "on the baseline, " + Why->Detail,
               Result.Functions.size());
    return;
  }
  if (Plan.Baseline && !Run.object().empty())
    Old.needObject();
  size_t Different = C.IR ? countDifferent(Old, Run) : 0;
  Books.Recent["patch/functions"] += double(Result.Functions.size());
  Books.Recent["patch/changed"] += double(Different);
  if (!Plan.Baseline)
    return;
  ++Books.Recent["baseline/cases"];
  Books.Recent["baseline/different"] += Different != 0;

  // What the change has fixed is worth knowing, but not worth judging all
  // twice.
  if ((C.IR && !Different && Old.object().empty() == Run.object().empty()) ||
      !Books.isWithin(Failures.OnBaseline, BaselineShare))
    return;
  double Start = cpuSeconds();
  Judgement OfOld = languageOf(C).judge(Old);
  Failures.OnBaseline += cpuSeconds() - Start;
  for (const Failure &Found : OfOld.Failures)
    if (none_of(Result.Failures, [&](const Failure &Now) {
          return Now.Function == Found.Function || !Now.isMiscompile();
        }))
      Failures.take(C, Found, /*OfBaseline=*/true);
}

bool Worker::judgeBatch(const Compiler &With, Case &C,
                        const JudgeOptions &Options) {
  const Language &Lang = languageOf(C);
  Trial Run(With, C, Options, &Spent);
  Judgement Result = Lang.judge(Run);
  if (interrupted())
    return false;
  ++Books.Recent["families/" + C.Generator + "/batches"];
  const Failure *Worst = Result.failure();
  bool CompilerFailed = Worst && !Worst->isMiscompile();
  if (Worst && Worst->What >= Symptom::Hang &&
      !std::exchange(BatchHung, true) && testsAllOfLLVM() &&
      !Books.isWithin(OnHangs, ShareOfHangs)) {
    Books.drop(
        Drop::SpoiledBatch,
        "a batch did not finish, and hangs have had their share of the time",
        Lang.parts(C).size());
    return false;
  }
  if (CompilerFailed && Lang.parts(C).size() > 1) {
    split(C, *Worst, Options);
    return false;
  }
  // What is only slow may yet crash, or come out wrong.
  if (Worst && Worst->What == Symptom::Hang &&
      With.options().Timeout < Tools.options().Timeout)
    return judgeBatch(Tools, C, Options);
  CrashesInBatch += CompilerFailed;
  Books.count(Run, Result);
  keepInCorpus(Run, Result);
  Detours.learn(Lang, C, Result);
  for (const Failure &Found : Result.Failures)
    Failures.take(C, Found);
  if (Before && (Worst || !C.IR || !Run.optimizerOutput().empty()))
    compareWithUnchanged(Run, Result);
  return !CompilerFailed;
}

OracleChooser::Origin Worker::originOfBatch() const {
  return IsPursuing                                ? OracleChooser::Pursued
         : Source.LatestKind == PipelineKind::Kept ? OracleChooser::Kept
         : IsLight                                 ? OracleChooser::Light
                                                   : OracleChooser::Fresh;
}

/// How long the compiler may take before the batch is split, so that a hang
/// does not hold the worker up for the whole time limit.
double Worker::patienceFor(const Case &C) const {
  constexpr unsigned EnoughBatches = 20;
  double Limit = Plan.Tools.options().Timeout;
  Timing Own = Timings.lookup(C.Generator);
  if (Own.Batches < EnoughBatches || !C.IR || C.hasMain())
    return Limit;
  return std::clamp(3 * Own.Slowest, Limit * HangShare, Limit);
}

/// Where given passes seldom change a function, most time would go to settling
/// and judging what they leave alone. Some batches stay whole, for the
/// attributes that settling adds.
bool Worker::isWorthSifting(const GeneratorRow &Row, Choices &Random) const {
  auto Counter = [&](StringRef Field) {
    return Books.total("families/" + Row.Name + "/" + Field);
  };
  return !Plan.Fixed.Passes.empty() && Plan.Fixed.Passes != "verify" &&
         Plan.Fixed.LlcFlags.empty() && !Plan.Baseline &&
         Counter("changed") <
             SiftingRate * (Counter("functions") + Counter("sifted")) &&
         Random.chance(SiftingPercent);
}

/// Leaves the functions that the passes change, or that reach a new block.
void Worker::sift(Case &Draft) {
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
      Unsifted = Draft.clone();
      return;
    }
    StringSet<> Credited(from_range, Found.Functions);
    for (const Function *F : Draft.entries())
      if (!Run.isUnchanged(*F) || Credited.contains(F->getName()))
        Left.push_back(F->getName().str());
  }
  size_t Sifted = Draft.entries().size() - Left.size();
  Books.drop(Drop::Sifted, "", Sifted);
  Books.Recent["families/" + Draft.Generator + "/sifted"] += double(Sifted);
  Draft = Draft.only(Left);
}

void Worker::runCase(const SharedState::Work &Latest, Choices &Random) {
  const GeneratorRow &Row = *Latest.Row;
  double Start = cpuSeconds();
  std::optional<Case> C =
      Chase && Plan.Guided &&
              Books.isWithin(OnFocus, Plan.Goal->isNamed() ? NamedFocusShare
                                                           : FocusShare)
          ? Chase->next(Random)
          : std::nullopt;
  IsPursuing = C.has_value();
  bool Sifts = !IsPursuing && isWorthSifting(Row, Random);
  Spent = {};
  if (IsPursuing) {
    dropNewerPromises(*C->IR, Plan.oldestRelease());
    Source.LatestKind = PipelineKind::Kept;
  } else {
    auto Sift = [this](Case &Draft) { sift(Draft); };
    C = Source.generate(Row, Latest.Seed, Latest.TripleName,
                        Sifts ? Sieve(Sift) : nullptr);
    if (Unsifted) {
      C = std::exchange(Unsifted, std::nullopt);
      C->Seed = Latest.Seed;
    }
  }
  if (size_t Removed = C && !Plan.testsAChange() && !Chase
                           ? Detours.steer(languageOf(*C), *C)
                           : 0) {
    Books.drop(Drop::Steered, "", Removed);
    Books.Recent["steered"] += double(Removed);
  }
  Spent.Generate = cpuSeconds() - Start - Spent.Compile - Spent.Interpret;
  double TriageBefore = Books.Recent.get("seconds/triage");
  CrashesInBatch = NewBlocksInBatch = 0;
  BatchHung = false;
  if (C && (!C->IR || !C->entries().empty())) {
    CaseInHand Guard(Plan, Latest, *C);
    ++Books.Recent["pipelines/" + name(Source.LatestKind)];
    judgeBatch(Tools.withTimeout(patienceFor(*C)), *C,
               Judges.choose(*C, originOfBatch(), Random));
    Timing &Own = Timings[C->Generator];
    ++Own.Batches;
    if (BatchHung)
      OnHangs += cpuSeconds() - Start;
    else if (!CrashesInBatch)
      Own.Slowest = std::max(Own.Slowest, Spent.Compile - Spent.OnOtherHeaps);
  } else if (!C || !Sifts) {
    Books.drop(Drop::NotGenerated, Row.Name);
  }

  // They come by chance, and are no fault of the generator or the pipeline.
  Books.Recent["seconds/compile"] += Spent.OnOtherHeaps;
  Spent.Compile -= Spent.OnOtherHeaps;
  Start += Spent.OnOtherHeaps;
  double Total = cpuSeconds() - Start -
                 (Books.Recent.get("seconds/triage") - TriageBefore);
  Judges.charge(Total, Spent.OnOtherHeaps);
  (IsLight ? OnLight : OnHeavy) += Total;
  auto [Worth, OnRepeats] = std::exchange(Failures.Harvest, {});
  if (IsPursuing) {
    OnFocus += Total;
  } else {
    Causes.record(Row.Name, Worth, Total + OnRepeats);
    // Reducing what a slow generator finds would crowd out the others.
    Charged[&Row] += (Row.GivesIR ? Total + OnRepeats : cpuSeconds() - Start) /
                     weightOf(Row);
  }
  // Coverage sees only the passes of LLVM.
  if (Plan.Guided && C && C->IR && !IsPursuing) {
    Generators.record(Row.Name, NewBlocksInBatch, Total);
    Pipelines.record(shortName(C->Options.Passes), NewBlocksInBatch, Total);
  }
  Books.Recent["families/" + (IsPursuing ? C->Generator : Row.Name.str()) +
               "/seconds"] += Total;
  Books.Recent["seconds/generate"] += Spent.Generate;
  Books.Recent["seconds/compile"] += Spent.Compile;
  Books.Recent["seconds/execute"] += Spent.Execute;
  // Whatever else judging takes, such as writing bitcode, counts as our own.
  Books.Recent["seconds/interpret"] +=
      Total - Spent.Generate - Spent.Compile - Spent.Execute;
}

/// "" for this machine.
StringRef Worker::chooseTarget(const GeneratorRow &Row, Choices &Random) const {
  if (!Plan.Emulated.empty() && Random.chance(Row.EmulatedPercent))
    return Random.pick(ArrayRef(Plan.Emulated));
  const Family *Kind = findFamily(Row.Name);
  if (Kind && testsAllOfLLVM() && !Plan.OptimizerOnly &&
      Tools.can(Capability::InProcess) &&
      Random.chance(Kind->CompiledOnlyPercent))
    return Random.pick(compiledOnlyTargets());
  return "";
}

void Worker::run(SharedState::Work &Latest,
                 function_ref<void(const Stats &)> Report) {
  auto Flush = [&] {
    Failures.saveHits();
    Books.Recent["compiler_seconds"] = std::exchange(compilerSeconds(), 0);
    Report(Books.Recent);
    Books.Reported.add(std::exchange(Books.Recent, {}));
  };
  // A run must judge something, so pending/ comes after the first batch.
  bool IsFirst = true;
  for (double LastReport = wallSeconds();
       (wallSeconds() < Deadline || IsFirst) && !interrupted();) {
    // A batch that would overrun the campaign starts only if there is no other.
    auto Rank = [&](const GeneratorRow *Row) {
      return std::pair(Deadline - wallSeconds() < Row->BatchSeconds,
                       Charged.lookup(Row));
    };
    uint64_t Seed = scramble(scramble(scramble(Plan.Seed) + Plan.Shard) +
                             Shared.NextCase++) >>
                    16;
    Choices Random(~Seed);
    const GeneratorRow *Row = *min_element(
        Plan.Generators, [&](auto *A, auto *B) { return Rank(A) < Rank(B); });
    IsLight = testsAllOfLLVM() && findFamily(Row->Name) &&
              OnLight < ShareOfLight * (OnLight + OnHeavy);
    Source.preferSinglePasses(IsLight);
    Latest = {Row, Seed, IsLight ? "" : chooseTarget(*Row, Random)};
    runCase(Latest, Random);
    if (std::exchange(IsFirst, false) && !Shared.Resumed.exchange(true)) {
      Flush();
      Latest = {};
      Failures.resumePending();
    }
    if (wallSeconds() - LastReport > 0.5) {
      Flush();
      LastReport = wallSeconds();
    }
  }
  Flush();
}

void dissent::runWorker(const CampaignPlan &Plan, unsigned Index,
                        SharedState &Shared, double Deadline,
                        function_ref<void(const Stats &)> Report) {
  Worker(Plan, Shared, Deadline).run(Shared.Latest[Index], Report);
}
