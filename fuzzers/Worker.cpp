//===- Worker.cpp - One core's share of a campaign ------------------------===//

#include "fuzzers/Worker.h"
#include "fuzzers/Baseline.h"
#include "fuzzers/Corpus.h"
#include "fuzzers/CoverageYield.h"
#include "fuzzers/Steering.h"
#include "fuzzers/Wreckage.h"
#include "generators/Generator.h"
#include "languages/Languages.h"
#include "program/Files.h"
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
  JudgeOptions chooseOracles(const Case &C, Choices &Random) const;
  void runCase(const SharedState::Work &Latest, Choices &Random);
  void judgeBatch(const Compiler &With, Case &C, const JudgeOptions &Options);
  void split(const Case &C, const Failure &Found, const JudgeOptions &Options);
  void compareWithBaseline(Trial &Run, const Judgement &Result);
  bool mustWait(const Language &Lang) const;
  void take(const Case &C, const Failure &Found, bool OfBaseline);
  void resumePending();
  void drop(Drop Why, StringRef Detail, size_t Count = 1);
  void count(Trial &Run, const Judgement &Result);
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

void Worker::keepInCorpus(Trial &Run, const Judgement &Result) {
  const Case &C = Run.testCase();
  Discovery Found = Plan.Probe ? Plan.Probe->takeDiscovery() : Discovery();
  NewBlocksInBatch += Found.Blocks.size();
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
  const Language &Lang = languageOf(C);
  double Limit = Found.What == Symptom::Hang && C.IR
                     ? HangSeconds
                     : Lang.pace().TriageSeconds;
  Budget Allowed{
      .Seconds = std::clamp(Deadline + Overtime - wallSeconds(), 1.0, Limit),
      .RepeatShare = Lang.pace().RepeatShare,
      .Deadline = Deadline,
      .MustWait = mustWait(Lang)};
  const Compiler *Own = &Plan.Tools,
                 *Other = Plan.Baseline ? &*Plan.Baseline : nullptr;
  if (OfBaseline)
    std::swap(Own, Other);
  Admission Result =
      Findings.admit(Lang, *Own, C, Found, Allowed, Other, OfBaseline);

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

void Worker::compareWithBaseline(Trial &Run, const Judgement &Result) {
  Case &C = Run.testCase();
  Trial Old(*Plan.Baseline, C, Run.options(), &Spent);
  Judgement Before = languageOf(C).judge(Old);
  if (C.IR && !Before.failure())
    if (std::optional<Unknown> Why = Old.needOptimizerOutput()) {
      drop(Why->Why, "on the baseline, " + Why->Detail,
           Result.Functions.size());
      return;
    }
  ++Recent["baseline/cases"];
  Recent["baseline/different"] += compiledDifferently(Old, Run);
  for (const Failure &Found : Before.Failures)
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
  if (Plan.Baseline && (Worst || !C.IR || !Run.optimizerOutput().empty()))
    compareWithBaseline(Run, Result);
}

JudgeOptions Worker::chooseOracles(const Case &C, Choices &Random) const {
  bool ForCodegen = C.Options.Passes == "verify" || C.hasMain() ||
                    !Plan.Fixed.LlcFlags.empty() ||
                    !Plan.Fixed.Triple.empty() ||
                    is_contained(Plan.Emulated, C.IR->getTargetTriple().str());
  if (Source.LatestKind == PipelineKind::Kept)
    ForCodegen =
        C.Options.Passes == "verify" || (!C.OptimizerOnly && Random.chance(70));
  // Until then, running code would only make a run that tests nothing look
  // busy.
  bool PassesDidSomething = Recent.get("changed") + Reported.get("changed") > 0;
  // One draw for all, so that the dearer oracles share what they compile.
  uint64_t Draw = Random.below(100);
  JudgeOptions Options = JudgeOptions::quick({});
  for (const Oracle *Row : languageOf(C).oracles()) {
    unsigned Percent = Row != &NativeOracle               ? Row->Percent
                       : ForCodegen || OutputIsUnreadable ? 100
                       : Plan.Fixed.Passes.empty()        ? Row->Percent
                       : PassesDidSomething ? NativePercentForPasses
                                            : 0;
    if (Draw < Percent && (!Plan.OptimizerOnly || Row->Where <= Stage::Opt))
      Options.Asks.push_back(Row);
  }
  if (!Plan.Fixed.LlcFlags.empty())
    Options.MustJudge = {Stage::Codegen};
  return Options;
}

void Worker::runCase(const SharedState::Work &Latest, Choices &Random) {
  const GeneratorRow &Row = *Latest.Row;
  double Start = cpuSeconds();
  std::optional<Case> C = Source.generate(Row, Latest.Seed, Latest.TripleName);
  if (size_t Removed =
          C && !Plan.testsAChange() ? Detours.steer(languageOf(*C), *C) : 0) {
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
  // Reducing what a slow generator finds would crowd out the others.
  Charged[&Row] +=
      (Row.BatchSeconds ? cpuSeconds() - Start : Total) / weightOf(Row);
  // Coverage sees only the passes of LLVM.
  if (Plan.Guided && C && C->IR) {
    Generators.record(Row.Name, NewBlocksInBatch, Total);
    Pipelines.record(shortName(C->Options.Passes), NewBlocksInBatch, Total);
  }
  Recent["families/" + Row.Name + "/seconds"] += Total;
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
