//===- Worker.cpp - One core's share of a campaign ------------------------===//

#include "fuzzers/Worker.h"
#include "fuzzers/Corpus.h"
#include "fuzzers/Intake.h"
#include "fuzzers/Payoff.h"
#include "generators/FortranCases.h"
#include "generators/Generator.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Native.h"

#include "llvm/IR/StructuralHash.h"

#include <cmath>

using namespace dissent;

/// The percentage of optimized cases that each dearer oracle sees.
static constexpr unsigned NativePercent = 15, JitPercent = 4,
                          RoundTripPercent = 2;
/// The percentage of cases that are written for an emulated target.
static constexpr unsigned EmulatedPercent = 12;
/// Without coverage to go by, the corpus holds only samples.
static constexpr unsigned SamplesPerGenerator = 4;
static constexpr unsigned MaxKeptFunctions = 4;
/// With less time left, a batch of Fortran would overrun a mixed campaign.
static constexpr double FortranBatchSeconds = 30;
/// After this many crashes in one batch, the rest is not worth more tries.
static constexpr unsigned MaxCrashesPerBatch = 3;

/// Prefixes and random orders are too many to tell apart, and are all long.
static StringRef shortName(StringRef Passes) {
  return Passes.size() > 80 ? "long" : Passes;
}

namespace {
class Worker {
public:
  Worker(const CampaignPlan &Plan, double Deadline)
      : Plan(Plan), Deadline(Deadline),
        Tools(Plan.Tools.withResident().withCoverage(Plan.Probe)),
        Source(Uncounted, Plan.Fixed, Plan.oldestRelease(), Plan.Corpus),
        Findings(Plan, Deadline, Recent) {
    if (Plan.Guided) {
      Kept = programsIn(Plan.Folder + "/corpus");
      Source.guide(Kept, [this](StringRef Passes) {
        return Pipelines.favour(shortName(Passes));
      });
    }
    // Options and passes that the user gives are meant for one target.
    if (Plan.Fixed == Setup())
      for (const TargetRow &Row : allTargets())
        if (Triple Target(Row.TripleName);
            !isHost(Target) && whyNotRunnable(Target).empty())
          Emulated.push_back(Row.TripleName);
  }

  void run(unsigned Index, SharedState &Shared,
           function_ref<void(const Stats &)> Report);

private:
  double weightOf(StringRef Name) const;
  JudgeOptions chooseOracles(const Case &C, Choices &Random) const;
  void runCase(StringRef Name, uint64_t Seed);
  void judgeBatch(const Toolchain &With, Case &C, const JudgeOptions &Options);
  void split(const Case &C, const Failure &Found, const JudgeOptions &Options);
  void compareWithBaseline(Case &C, const Judgement &Result,
                           const JudgeOptions &Options);
  void count(const Case &C, const Judgement &Result);
  void keepInCorpus(const Case &C, const Judgement &Result);

  const CampaignPlan &Plan;
  double Deadline;
  Toolchain Tools;
  /// What a generator compiles for itself is no case, and earns no coverage.
  Toolchain Uncounted = Tools.withCoverage(nullptr);
  Generator Source;
  /// Since the last report, and before it.
  Stats Recent, Reported;
  Costs Spent;
  Intake Findings;
  std::vector<StringRef> Emulated;
  /// By generator: its time so far, each second divided by its weight then.
  StringMap<double> Charged;
  Payoff Generators, Pipelines;
  Flags Kept;
  unsigned CrashesInBatch = 0;
  size_t NewBlocksInBatch = 0;
};
} // namespace

/// In proportion to the time that a generator should get now.
double Worker::weightOf(StringRef Name) const {
  auto Counter = [&](StringRef Field) {
    std::string Path = ("families/" + Name + "/" + Field).str();
    return Recent.get(Path) + Reported.get(Path);
  };
  double Weight = Source.weight(Name) * Generators.favour(Name);
  // To test given passes, favour the programs that they change.
  if (!Plan.Fixed.Passes.empty())
    Weight *= 0.05 +
              std::sqrt((Counter("changed") + 1) / (Counter("functions") + 50));
  return Weight;
}

void Worker::count(const Case &C, const Judgement &Result) {
  std::string Family = "families/" + C.Generator + "/";
  for (const FunctionVerdict &F : Result.Functions) {
    ++Recent["functions"];
    ++Recent["verdicts/" + name(F.Result)];
    ++Recent[Family + "functions"];
    Recent[Family + "changed"] += F.Changed;
    Recent[Family + "wasted"] += F.Result > Verdict::Agree;
    if (F.Result == Verdict::Agree || F.Result == Verdict::Mismatch)
      for (Feature Ran : F.Ran)
        ++Recent["features/" + name(Ran)];
  }
  for (auto [Name, Own] : zip(EngineNames, Result.Engines))
    Recent["engines/" + Name] += Own ? double(Result.Functions.size()) : 0;
  Recent["instructions"] += C.IR ? C.IR->getInstructionCount() : 0;
  Recent["unreadable"] += Result.Unreadable;
  Recent["rejected"] += Result.Rejected;
}

void Worker::keepInCorpus(const Case &C, const Judgement &Result) {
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
  Entry.OptimizerOnly = Entry.IR && Result.Object.empty();
  Expected<std::string> Path = addToCorpus(Plan.Folder, Entry);
  if (!Path)
    giveUp(toString(Path.takeError()));
  Kept.push_back(*Path);
}

/// Two parts of a batch, of which the first is the likelier to have \p Found.
static std::array<Case, 2> halveFortran(const Case &C, const Failure &Found,
                                        const Intake &Findings) {
  std::vector<uint64_t> Seeds = C.TestSeeds;
  std::optional<size_t> Located = locateTest(C, Found.Diagnostic);
  size_t Cut =
      partition(Seeds,
                [&](uint64_t Seed) {
                  return Located
                             ? Seed == C.TestSeeds[*Located]
                             : Findings.isSuspect(Seed, /*CrashesOnly=*/true);
                }) -
      Seeds.begin();
  if (!Cut || Cut == Seeds.size())
    Cut = Seeds.size() / 2;
  return {fortranBatch(ArrayRef(Seeds).take_front(Cut), C.Options),
          fortranBatch(ArrayRef(Seeds).drop_front(Cut), C.Options)};
}

/// The same for IR.
static std::array<Case, 2> halve(const Case &C, const Failure &Found) {
  Flags Names;
  for (const Function *F : C.entries())
    Names.push_back(F->getName().str());
  // A stack dump usually names the function.
  auto Named = find_if(Names, [&](const std::string &Name) {
    StringRef Text = Found.Diagnostic;
    return Text.contains("function \"" + Name + "\"") ||
           Text.contains("'@" + Name + "'");
  });
  size_t Cut = Names.size() / 2;
  if (Named != Names.end()) {
    std::rotate(Names.begin(), Named, Named + 1);
    Cut = 1;
  }
  return {C.only(ArrayRef(Names).take_front(Cut)),
          C.only(ArrayRef(Names).drop_front(Cut))};
}

/// Judges parts of a batch that the compiler failed on as a whole.
void Worker::split(const Case &C, const Failure &Found,
                   const JudgeOptions &Options) {
  // Each half of a batch that hangs would take the whole time limit again.
  Toolchain Quicker = Tools.withTimeout(Plan.Tools.options().Timeout /
                                        (Found.What == Symptom::Hang ? 5 : 1));
  unsigned Before = CrashesInBatch;
  for (Case &Part :
       C.IsFortran ? halveFortran(C, Found, Findings) : halve(C, Found)) {
    if (CrashesInBatch >= MaxCrashesPerBatch || interrupted())
      return;
    judgeBatch(Quicker, Part, Options);
  }
  // It takes functions of both parts. A hang may then only be a big batch.
  if (CrashesInBatch == Before && Found.What != Symptom::Hang) {
    ++CrashesInBatch;
    Findings.take(C, Found, /*OfBaseline=*/false);
  }
}

static bool sameFunctions(StringRef A, StringRef B) {
  LLVMContext Context;
  auto Hash = [&](StringRef Bitcode) {
    std::optional<std::unique_ptr<Module>> M =
        expectedToOptional(parseModule(Bitcode, Context));
    std::string Text;
    if (M)
      for (const Function &F : **M)
        for (const Instruction &I : instructions(F))
          Text += char(I.getRawSubclassOptionalData());
    return std::pair(M ? StructuralHash(**M, /*DetailedHash=*/true) : 0, Text);
  };
  return A == B || Hash(A) == Hash(B);
}

void Worker::compareWithBaseline(Case &C, const Judgement &Result,
                                 const JudgeOptions &Options) {
  Judgement Before = judge(*Plan.Baseline, C, Options, &Spent);
  if (Before.Rejected)
    return;
  ++Recent["baseline/cases"];
  Recent["baseline/different"] +=
      !sameFunctions(Before.Optimized, Result.Optimized) ||
      Before.Object != Result.Object;
  for (const Failure &Found : Before.Failures)
    if (none_of(Result.Failures, [&](const Failure &Now) {
          return Now.Function == Found.Function || !Now.isMiscompile();
        }))
      Findings.take(C, Found, /*OfBaseline=*/true);
}

void Worker::judgeBatch(const Toolchain &With, Case &C,
                        const JudgeOptions &Options) {
  Judgement Result = judge(With, C, Options, &Spent);
  if (interrupted())
    return;
  ++Recent["families/" + C.Generator + "/batches"];
  const Failure *Worst = Result.failure();
  if (Worst && !Worst->isMiscompile() && Result.Functions.size() > 1) {
    split(C, *Worst, Options);
    return;
  }
  CrashesInBatch += Worst && !Worst->isMiscompile();
  count(C, Result);
  keepInCorpus(C, Result);
  if (C.IR)
    Findings.learn(C, Result);
  for (const Failure &Found : Result.Failures)
    Findings.take(C, Found, /*OfBaseline=*/false);
  if (Plan.Baseline && !Result.Rejected)
    compareWithBaseline(C, Result, Options);
}

JudgeOptions Worker::chooseOracles(const Case &C, Choices &Random) const {
  JudgeOptions Options = JudgeOptions::quick();
  if (!C.IR || Plan.OptimizerOnly)
    return Options;
  bool ForCodegen = C.Options.Passes == "verify" || C.hasMain() ||
                    !Plan.Fixed.LlcFlags.empty() ||
                    is_contained(Emulated, C.IR->getTargetTriple().str()) ||
                    !Plan.Fixed.Triple.empty();
  if (Source.pipelineKind() == "kept")
    ForCodegen =
        C.Options.Passes == "verify" || (!C.OptimizerOnly && Random.chance(70));
  Options.Native =
      Random.chance(Plan.Fixed.Passes.empty() ? NativePercent : 5) ||
      ForCodegen;
  Options.Jit = Random.chance(JitPercent);
  Options.RoundTrip = Random.chance(RoundTripPercent);
  Options.CApi = Random.chance(25);
  return Options;
}

void Worker::runCase(StringRef Name, uint64_t Seed) {
  double Start = cpuSeconds();
  Choices Random(~Seed);
  std::optional<Case> C =
      Source.generate(Name, Seed,
                      !Emulated.empty() && Random.chance(EmulatedPercent)
                          ? Random.pick(ArrayRef(Emulated))
                          : "");
  if (C)
    Findings.steer(*C);
  Spent = {.Generate = cpuSeconds() - Start};
  double TriageBefore = Recent.get("seconds/triage");
  CrashesInBatch = NewBlocksInBatch = 0;
  if (C && (!C->IR || !C->entries().empty())) {
    ++Recent["pipelines/" + Source.pipelineKind()];
    judgeBatch(Tools, *C, chooseOracles(*C, Random));
  }
  double Total =
      cpuSeconds() - Start - (Recent.get("seconds/triage") - TriageBefore);
  // Reducing Fortran is so slow that it would crowd out the other generators.
  Charged[Name] += (Name == FortranGenerator ? cpuSeconds() - Start : Total) /
                   weightOf(Name);
  // Coverage does not see Flang.
  if (Plan.Guided && C && C->IR) {
    Generators.record(Name, NewBlocksInBatch, Total);
    Pipelines.record(shortName(C->Options.Passes), NewBlocksInBatch, Total);
  }
  Recent["families/" + Name + "/seconds"] += Total;
  Recent["seconds/generate"] += Spent.Generate;
  Recent["seconds/compile"] += Spent.Compile;
  Recent["seconds/execute"] += Spent.Execute;
  // Whatever else judging takes, such as writing bitcode, counts as our own.
  Recent["seconds/interpret"] +=
      Total - Spent.Generate - Spent.Compile - Spent.Execute;
}

void Worker::run(unsigned Index, SharedState &Shared,
                 function_ref<void(const Stats &)> Report) {
  auto Flush = [&] {
    Findings.saveHits();
    Recent["compiler_seconds"] = std::exchange(compilerSeconds(), 0);
    Report(Recent);
    Reported.add(std::exchange(Recent, {}));
  };
  if (!Shared.Resumed.exchange(true))
    Findings.resumePending();
  for (double LastReport = wallSeconds();
       wallSeconds() < Deadline && !interrupted();) {
    if (Deadline - wallSeconds() < FortranBatchSeconds)
      Charged[FortranGenerator] = INFINITY;
    StringRef Name =
        *min_element(Plan.Generators, [&](StringRef A, StringRef B) {
          return Charged.lookup(A) < Charged.lookup(B);
        });
    uint64_t Seed = scramble(scramble(scramble(Plan.Seed) + Plan.Shard) +
                             Shared.NextCase++) >>
                    16;
    Shared.Latest[Index] = {{}, Seed};
    copy(Name, Shared.Latest[Index].Generator.begin());
    runCase(Name, Seed);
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
  Worker(Plan, Deadline).run(Index, Shared, Report);
}
