//===- Worker.cpp - One core's share of a campaign ------------------------===//

#include "fuzzers/Worker.h"
#include "fuzzers/Baseline.h"
#include "fuzzers/Corpus.h"
#include "fuzzers/CoverageYield.h"
#include "fuzzers/Pursuit.h"
#include "fuzzers/Steering.h"
#include "fuzzers/Wreckage.h"
#include "generators/Generator.h"
#include "languages/Languages.h"
#include "program/Files.h"
#include "toolchain/Dialect.h"
#include "toolchain/coverage/Coverage.h"
#include "triage/Triage.h"
#include <unistd.h>

using namespace dissent;

/// With given passes, the percentage of cases whose code is run.
static constexpr unsigned NativePercentForPasses = 5;
/// The percentage of cases that are written for an emulated target.
static constexpr unsigned EmulatedPercent = 12;
/// Without coverage to go by, the corpus holds only samples.
static constexpr unsigned SamplesPerGenerator = 4;
static constexpr unsigned MaxKeptFunctions = 4;
/// After this many crashes in one batch, the rest is not worth more tries.
static constexpr unsigned MaxCrashesPerBatch = 3;
/// By the clock: for the triage of a hang, and for any past the campaign's end.
static constexpr double HangSeconds = 6, Overtime = 4;

/// Of a worker's time: for the solver, in any campaign and in one that tests
/// given passes; for variants of what reaches a focus, found or named; for bugs
/// that a change has no part in; and for judging the baseline's own output.
static constexpr double SolverShare = 0.06, SolverShareForPasses = 0.25,
                        FocusShare = 0.3, NamedFocusShare = 0.8,
                        OldBugShare = 0.04, BaselineShare = 0.1;
/// By the clock, for one such bug.
static constexpr double OldBugSeconds = 3;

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
        Findings(Plan.Known, reproducerFor(Plan.Fixed), Plan.Folder) {
    Source.reportDropsTo(
        [this](const Unknown &Why) { drop(Why.Why, Why.Detail); });
    if (Plan.testsAChange())
      Before.emplace(Plan);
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
  JudgeOptions chooseOracles(const Case &C, Choices &Random);
  /// Whether \p Seconds is less than \p Share of this worker's time so far.
  bool isWithin(double Seconds, double Share) const {
    return Seconds <= Share * (cpuSeconds() - StartSeconds);
  }
  void runCase(const SharedState::Work &Latest, Choices &Random);
  void judgeBatch(const Compiler &With, Case &C, const JudgeOptions &Options);
  void split(const Case &C, const Failure &Found, const JudgeOptions &Options);
  void compareWithUnchanged(Trial &Run, const Judgement &Result);
  bool mustWait(const Language &Lang) const;
  void take(const Case &C, const Failure &Found, bool OfBaseline);
  void admit(const Compiler &With, const Case &C, const Failure &Found,
             double Limit, const Compiler *Other, bool OfBaseline);
  void resumePending();
  void drop(Drop Why, StringRef Detail, size_t Count = 1);
  void count(Trial &Run, const Judgement &Result);
  Discovery takeDiscovery(Trial &Run);
  void keepInCorpus(Trial &Run, const Judgement &Result);

  const CampaignPlan &Plan;
  SharedState &Shared;
  double Deadline;
  Compiler Tools;
  /// What a generator compiles for itself is no case, and earns no coverage.
  Compiler Uncounted = Tools.withCoverage(nullptr);
  Generator Source;
  /// Since the last report, and before it.
  Stats Recent, Reported;
  Costs Spent;
  Triage Findings;
  Steering Detours;
  /// By generator: its time so far, each second divided by its weight then.
  DenseMap<const GeneratorRow *, double> Charged;
  CoverageYield Generators, Pipelines;
  Flags Kept;
  std::optional<Unchanged> Before;
  std::optional<Pursuit> Chase;
  /// The batch in hand is made of variants of what reached the focus.
  bool IsPursuing = false;
  /// CPU seconds: at the start, what each share has had, and what the solver
  /// may take.
  double StartSeconds = cpuSeconds(), OnFocus = 0, OnOldBugs = 0,
         OnBaseline = 0, ForSolver = 0;
  unsigned CrashesInBatch = 0;
  size_t NewBlocksInBatch = 0;
  /// The interpreter could not read the optimizer's last output.
  bool OutputIsUnreadable = false;
};
} // namespace

/// In proportion to the time that a generator should get now.
double Worker::weightOf(const GeneratorRow &Row) const {
  auto Counter = [&](StringRef Field) {
    std::string Path = ("families/" + Row.Name + "/" + Field).str();
    return Recent.get(Path) + Reported.get(Path);
  };
  double Weight = Row.Weight(Source) * Generators.favour(Row.Name);
  // To test given passes, favour the programs that they change.
  if (!Plan.Fixed.Passes.empty())
    Weight *= 0.05 +
              std::sqrt((Counter("changed") + 1) / (Counter("functions") + 50));
  return Weight;
}

void Worker::drop(Drop Why, StringRef Detail, size_t Count) {
  Recent["dropped/" + rowOf(Why).Key] += double(Count);
  if (SharedState::Example &First = Shared.Examples[size_t(Why)];
      Count && !First.Taken.exchange(true))
    copy(Detail.split('\n').first.take_front(First.Text.size() - 1),
         First.Text.begin());
}

void Worker::count(Trial &Run, const Judgement &Result) {
  const Case &C = Run.testCase();
  std::string Family = "families/" + C.Generator + "/";
  double Changed = 0, Wasted = 0;
  std::set<Drop> Reasons;
  for (const FunctionVerdict &F : Result.Functions) {
    ++Recent["verdicts/" + name(F.Result)];
    Changed += F.Changed;
    Recent["search/hostile"] += F.Searched.Hostile;
    Recent["search/solved"] += F.Searched.Solved;
    Recent["search/functions"] += F.Searched.Paths != 0;
    Recent["search/seconds"] += F.Searched.SolverSeconds;
    Wasted += F.Result > Verdict::Agree;
    if (F.Result == Verdict::Agree || F.Result == Verdict::Mismatch)
      for (Feature Ran : F.Ran)
        ++Recent["features/" + name(Ran)];
    for (auto [Why, Detail] : Result.dropped(F)) {
      drop(Why, Detail);
      Reasons.insert(Why);
    }
  }
  double Functions = double(Result.Functions.size());
  for (StringRef Prefix : {StringRef(), StringRef(Family)}) {
    Recent[Prefix + "functions"] += Functions;
    Recent[Prefix + "changed"] += Changed;
  }
  Recent[Family + "wasted"] += Wasted;
  for (auto [By, Given] : Result.Opinions)
    if (By->isEngine())
      Recent["engines/" + By->Name] +=
          count_if(Result.Functions, [&](const FunctionVerdict &F) {
            const Ruling *Own = Given->about(F.Name);
            return Own && Own->ran();
          });
  Recent["compiled"] += Run.object().empty() ? 0 : Functions;
  Recent["instructions"] += C.IR ? C.IR->getInstructionCount() : 0;
  Recent["unreadable"] += OutputIsUnreadable =
      Reasons.contains(Drop::UnreadableOutput);
  Recent["rejected"] += Reasons.contains(Drop::Refused);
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
  double &Samples = Reported["samples/" + C.Generator];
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

/// Whether a reduction would use up what is left of a mixed campaign.
bool Worker::mustWait(const Language &Lang) const {
  return Lang.pace().WaitsForTime && Plan.Generators.size() > 1 &&
         Deadline - wallSeconds() < Lang.pace().TriageSeconds;
}

/// A failure \p OfBaseline is one that only the baseline has.
void Worker::take(const Case &C, const Failure &Found, bool OfBaseline) {
  ScopedTimer Timer(Recent["seconds/triage"]);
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
  if (Old && !isWithin(OnOldBugs, OldBugShare)) {
    drop(Drop::NotOfChange,
         Found.Signature.empty()
             ? formatv("{0} after {1}", name(Found.What), name(Found.Where))
                   .str()
             : Found.Signature);
    return;
  }
  ScopedTimer OfShare(Old ? OnOldBugs : OnBaseline);
  if (!Old)
    admit(Before->compiler(), C, Found, Limit, &Plan.Tools, OfBaseline);
  else if (Baseline)
    admit(Plan.Tools, C, Found, OldBugSeconds, Baseline, OfBaseline);
  else
    admit(Before->compiler(), Old->Shown, Old->Found, OldBugSeconds,
          &Before->compiler(), OfBaseline);
}

/// Hands a failure of \p With to triage, for at most \p Limit seconds.
void Worker::admit(const Compiler &With, const Case &C, const Failure &Found,
                   double Limit, const Compiler *Other, bool OfBaseline) {
  const Language &Lang = languageOf(C);
  Budget Allowed{
      .Seconds = std::clamp(Deadline + Overtime - wallSeconds(), 1.0, Limit),
      .RepeatShare = Lang.pace().RepeatShare,
      .Deadline = Deadline,
      .MustWait = mustWait(Lang)};
  Admission Result =
      Findings.admit(Lang, With, C, Found, Allowed, Other, OfBaseline);

  if (Result.Is == Admission::Dropped) {
    drop(Result.WhyDropped->Why, Result.WhyDropped->Detail);
    Recent["unconfirmed"] += Result.WhyDropped->Why == Drop::Unconfirmed;
  } else if (Result.Is == Admission::Deferred) {
    // One that had to wait at once may well be among the known.
    Recent["unexplained"] += !Result.Bug && Found.Doubt.empty() &&
                             !OfBaseline && !interrupted() &&
                             (!Allowed.MustWait || Plan.Known.empty());
  } else {
    ++Recent[(Result.IsAccepted ? "known/" : "found/") + Result.Bug->Id];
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

/// Takes the failures that an earlier run was stopped in the middle of.
void Worker::resumePending() {
  for (const std::string &Path : programsIn(Plan.Folder + "/pending")) {
    // The other workers have started, and their files are not ours to take.
    if (pid_t Owner = 0;
        to_integer(sys::path::filename(Path).split('-').first, Owner) &&
        getpgid(Owner) == getpgrp())
      continue;
    // It failed as it records, whatever this run has been told to test.
    Expected<Case> C = loadCase(Path, {}, Plan.Tools);
    bool IsAsRecorded = bool(C);
    if (!C) {
      consumeError(C.takeError());
      C = loadCase(Path, Plan.Fixed, Plan.Tools);
    }
    if (!C) {
      drop(Drop::UnreadableFile, toString(C.takeError()));
      continue;
    }
    if (mustWait(languageOf(*C)))
      continue;
    JudgeOptions Options = fullJudgement(*C);
    Options.Limits = Effort::quick();
    Trial Run(Plan.Tools, *C, Options);
    Judgement Result = languageOf(*C).judge(Run);
    if (const Failure *Found = Result.failure())
      take(*C, *Found, /*OfBaseline=*/false);
    if (interrupted())
      return;
    // What could not be judged has not been seen to pass.
    bool PassesNow = IsAsRecorded && Result.verdict() == Verdict::Agree;
    if (PassesNow)
      drop(Drop::Unconfirmed, "a failure in pending/ did not happen again");
    if (PassesNow || Result.failure())
      std::ignore = sys::fs::remove(Path);
  }
}

/// Judges parts of a batch that the compiler failed on as a whole.
void Worker::split(const Case &C, const Failure &Found,
                   const JudgeOptions &Options) {
  const Language &Lang = languageOf(C);
  // Each half of a batch that hangs would take the whole time limit again.
  Compiler Quicker = Tools.withTimeout(Plan.Tools.options().Timeout /
                                       (Found.What == Symptom::Hang ? 5 : 1));
  unsigned Before = CrashesInBatch;
  for (const Flags &Half : Lang.halve(C, Found)) {
    Case Part = Lang.only(C, Half);
    // Where one function calls all the others, there is nothing to cut.
    if (Lang.parts(Part).size() == Lang.parts(C).size())
      continue;
    if (CrashesInBatch < MaxCrashesPerBatch && !interrupted())
      judgeBatch(Quicker, Part, Options);
    else
      drop(Drop::SpoiledBatch, Found.Signature, Half.size());
  }
  if (CrashesInBatch != Before || interrupted())
    return;
  // It takes functions of both parts. A hang may then only be a big batch.
  if (Found.What == Symptom::Hang) {
    drop(Drop::SpoiledBatch, "a batch did not finish, though its parts did");
    return;
  }
  ++CrashesInBatch;
  take(C, Found, /*OfBaseline=*/false);
}

void Worker::compareWithUnchanged(Trial &Run, const Judgement &Result) {
  Case &C = Run.testCase();
  Setup How = Before->restate(C.Options);
  // Without the plugin's passes there may be nothing left to run.
  if (!Plan.Baseline && (How.Passes == "verify" || !C.IR)) {
    Recent["patch/functions"] += double(Result.Functions.size());
    Recent["patch/changed"] += double(
        count_if(Result.Functions, std::mem_fn(&FunctionVerdict::Changed)));
    return;
  }
  std::optional<Case> Restated;
  if (How != C.Options)
    Restated.emplace(C.clone()).Options = How;
  JudgeOptions Options = Run.options();
  Options.Searches = {};
  erase(Options.Asks, &AnalysisOracle);
  Trial Old(Before->compiler(), Restated ? *Restated : C, Options, &Spent);
  if (C.IR && Old.needEncoding()) {
    drop(Drop::Inexpressible, "the baseline cannot read a case",
         Result.Functions.size());
    return;
  }
  if (std::optional<Unknown> Why =
          C.IR ? Old.needOptimizerOutput() : std::nullopt;
      Why && !Old.optimizerRun().failed()) {
    drop(Why->Why, "on the baseline, " + Why->Detail, Result.Functions.size());
    return;
  }
  if (Plan.Baseline && !Run.object().empty())
    Old.needObject();
  size_t Different = C.IR ? countDifferent(Old, Run) : 0;
  Recent["patch/functions"] += double(Result.Functions.size());
  Recent["patch/changed"] += double(Different);
  if (!Plan.Baseline)
    return;
  ++Recent["baseline/cases"];
  Recent["baseline/different"] += Different != 0;

  // What the change has fixed is worth knowing, but not worth judging all
  // twice.
  if ((C.IR && !Different && Old.object().empty() == Run.object().empty()) ||
      !isWithin(OnBaseline, BaselineShare))
    return;
  double Start = cpuSeconds();
  Judgement OfOld = languageOf(C).judge(Old);
  OnBaseline += cpuSeconds() - Start;
  for (const Failure &Found : OfOld.Failures)
    if (none_of(Result.Failures, [&](const Failure &Now) {
          return Now.Function == Found.Function || !Now.isMiscompile();
        }))
      take(C, Found, /*OfBaseline=*/true);
}

void Worker::judgeBatch(const Compiler &With, Case &C,
                        const JudgeOptions &Options) {
  const Language &Lang = languageOf(C);
  Trial Run(With, C, Options, &Spent);
  Judgement Result = Lang.judge(Run);
  if (interrupted())
    return;
  ++Recent["families/" + C.Generator + "/batches"];
  const Failure *Worst = Result.failure();
  bool CompilerFailed = Worst && !Worst->isMiscompile();
  if (CompilerFailed && Lang.parts(C).size() > 1) {
    split(C, *Worst, Options);
    return;
  }
  CrashesInBatch += CompilerFailed;
  count(Run, Result);
  keepInCorpus(Run, Result);
  Detours.learn(Lang, C, Result);
  for (const Failure &Found : Result.Failures)
    take(C, Found, /*OfBaseline=*/false);
  if (Before && (Worst || !C.IR || !Run.optimizerOutput().empty()))
    compareWithUnchanged(Run, Result);
}

JudgeOptions Worker::chooseOracles(const Case &C, Choices &Random) {
  bool ForCodegen = C.Options.Passes == "verify" || C.hasMain() ||
                    !Plan.Fixed.LlcFlags.empty() ||
                    !Plan.Fixed.Triple.empty() ||
                    is_contained(Plan.Emulated, C.IR->getTargetTriple().str());
  if (Source.LatestKind == PipelineKind::Kept)
    ForCodegen =
        C.Options.Passes == "verify" || (!C.OptimizerOnly && Random.chance(70));
  if (IsPursuing)
    ForCodegen = !C.OptimizerOnly && (Plan.Tools.options().Plugins.empty() ||
                                      Random.chance(NativePercentForPasses));
  // Until then, running code would only make a run that tests nothing look
  // busy.
  bool PassesDidSomething = Recent.get("changed") + Reported.get("changed") > 0;
  // One draw for all, so that the dearer oracles share what they compile.
  uint64_t Draw = Random.below(100);
  JudgeOptions Options = JudgeOptions::quick({});
  Options.Searches.SolverSeconds = Plan.SolverSeconds;
  Options.SolverAllowance = &ForSolver;
  for (const Oracle *Row : languageOf(C).oracles()) {
    // Whoever names the passes has not asked about the analyses.
    if (Row == &AnalysisOracle &&
        (!Plan.Tools.can(Capability::InProcess) ||
         (!Plan.Fixed.Passes.empty() && Plan.Fixed.Passes != "verify")))
      continue;
    unsigned Percent = Row != &NativeOracle               ? Row->Percent
                       : ForCodegen || OutputIsUnreadable ? 100
                       : Plan.Fixed.Passes.empty()        ? Row->Percent
                       : PassesDidSomething ? NativePercentForPasses
                                            : 0;
    if (Draw < Percent &&
        (!Plan.OptimizerOnly || Row->Where <= Stage::Analysis))
      Options.Asks.push_back(Row);
  }
  if (!Plan.Fixed.LlcFlags.empty())
    Options.MustJudge = {Stage::Codegen};
  return Options;
}

void Worker::runCase(const SharedState::Work &Latest, Choices &Random) {
  const GeneratorRow &Row = *Latest.Row;
  double Start = cpuSeconds();
  std::optional<Case> C =
      Chase && Plan.Guided &&
              isWithin(OnFocus,
                       Plan.Goal->isNamed() ? NamedFocusShare : FocusShare)
          ? Chase->next(Random)
          : std::nullopt;
  IsPursuing = C.has_value();
  if (IsPursuing) {
    dropNewerPromises(*C->IR, Plan.oldestRelease());
    Source.LatestKind = PipelineKind::Kept;
  } else {
    C = Source.generate(Row, Latest.Seed, Latest.TripleName);
  }
  if (size_t Removed = C && !Plan.testsAChange() && !Chase
                           ? Detours.steer(languageOf(*C), *C)
                           : 0) {
    drop(Drop::Steered, "", Removed);
    Recent["steered"] += double(Removed);
  }
  Spent = {.Generate = cpuSeconds() - Start};
  double TriageBefore = Recent.get("seconds/triage");
  CrashesInBatch = NewBlocksInBatch = 0;
  if (C && (!C->IR || !C->entries().empty())) {
    CaseInHand Guard(Plan, Latest, *C);
    ++Recent["pipelines/" + name(Source.LatestKind)];
    judgeBatch(Tools, *C, chooseOracles(*C, Random));
  } else {
    drop(Drop::NotGenerated, Row.Name);
  }

  double Total =
      cpuSeconds() - Start - (Recent.get("seconds/triage") - TriageBefore);
  ForSolver = std::min(ForSolver + Total * (Plan.Fixed.Passes.empty() && !Chase
                                                ? SolverShare
                                                : SolverShareForPasses),
                       1.0);
  // Reducing what a slow generator finds would crowd out the others.
  if (IsPursuing)
    OnFocus += Total;
  else
    Charged[&Row] +=
        (Row.BatchSeconds ? cpuSeconds() - Start : Total) / weightOf(Row);
  // Coverage sees only the passes of LLVM.
  if (Plan.Guided && C && C->IR && !IsPursuing) {
    Generators.record(Row.Name, NewBlocksInBatch, Total);
    Pipelines.record(shortName(C->Options.Passes), NewBlocksInBatch, Total);
  }
  Recent["families/" + (IsPursuing ? C->Generator : Row.Name.str()) +
         "/seconds"] += Total;
  Recent["seconds/generate"] += Spent.Generate;
  Recent["seconds/compile"] += Spent.Compile;
  Recent["seconds/execute"] += Spent.Execute;
  // Whatever else judging takes, such as writing bitcode, counts as our own.
  Recent["seconds/interpret"] +=
      Total - Spent.Generate - Spent.Compile - Spent.Execute;
}

void Worker::run(SharedState::Work &Latest,
                 function_ref<void(const Stats &)> Report) {
  auto Flush = [&] {
    Findings.saveHits();
    Recent["compiler_seconds"] = std::exchange(compilerSeconds(), 0);
    Report(Recent);
    Reported.add(std::exchange(Recent, {}));
  };
  Latest = {};
  for (const Finding &Bug : Findings.findings())
    Detours.add(Bug);
  if (!Shared.Resumed.exchange(true))
    resumePending();
  // What was pending may have taken all the time, and a run must judge
  // something.
  for (double LastReport = wallSeconds();
       (wallSeconds() < Deadline || !Latest.Row) && !interrupted();) {
    // A batch that would overrun the campaign starts only if there is no other.
    auto Rank = [&](const GeneratorRow *Row) {
      return std::pair(Deadline - wallSeconds() < Row->BatchSeconds,
                       Charged.lookup(Row));
    };
    uint64_t Seed = scramble(scramble(scramble(Plan.Seed) + Plan.Shard) +
                             Shared.NextCase++) >>
                    16;
    Choices Random(~Seed);
    Latest = {*min_element(Plan.Generators,
                           [&](auto *A, auto *B) { return Rank(A) < Rank(B); }),
              Seed,
              !Plan.Emulated.empty() && Random.chance(EmulatedPercent)
                  ? Random.pick(ArrayRef(Plan.Emulated))
                  : ""};
    runCase(Latest, Random);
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
