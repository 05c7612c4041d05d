//===- Worker.cpp - One core's share of a campaign ------------------------===//

#include "fuzzers/Worker.h"
#include "fuzzers/Intake.h"
#include "generators/Generator.h"
#include "program/CaseFile.h"
#include "program/Files.h"

#include "llvm/IR/StructuralHash.h"

#include <cmath>

using namespace dissent;

/// The percentage of optimized cases that each dearer oracle sees.
static constexpr unsigned NativePercent = 15, JitPercent = 4,
                          RoundTripPercent = 2;
static constexpr unsigned CorpusCasesPerGenerator = 4;
/// After this many crashes in one batch, the rest is not worth more tries.
static constexpr unsigned MaxCrashesPerBatch = 3;

namespace {
class Worker {
public:
  Worker(const CampaignPlan &Plan, double Deadline)
      : Plan(Plan), Deadline(Deadline),
        Source(Plan.Tools, Plan.Fixed, Plan.oldestRelease(), Plan.Corpus),
        Findings(Plan, Deadline, Recent) {}

  void run(unsigned Index, SharedState &Shared,
           function_ref<void(const Stats &)> Report);

private:
  StringRef chooseGenerator() const;
  void runCase(StringRef Name, uint64_t Seed);
  void judgeBatch(const Toolchain &Tools, Case &C, const JudgeOptions &Options);
  void split(const Case &C, const Failure &Found, const JudgeOptions &Options);
  void compareWithBaseline(Case &C, const Judgement &Result,
                           const JudgeOptions &Options);
  void count(const Case &C, const Judgement &Result);
  void keepInCorpus(const Case &C);

  const CampaignPlan &Plan;
  double Deadline;
  Generator Source;
  /// Since the last report, and before it.
  Stats Recent, Reported;
  Costs Spent;
  Intake Findings;
  unsigned CrashesInBatch = 0;
};
} // namespace

/// The generator that is furthest behind its share of the time.
StringRef Worker::chooseGenerator() const {
  auto Lead = [&](const std::string &Name) {
    auto Counter = [&](StringRef Field) {
      std::string Path = "families/" + Name + "/" + Field.str();
      return Recent.get(Path) + Reported.get(Path);
    };
    double Weight = Source.weight(Name);
    // To test given passes, favour the programs that they change.
    if (!Plan.Fixed.Passes.empty())
      Weight *= 0.05 + std::sqrt((Counter("changed") + 1) /
                                 (Counter("functions") + 50));
    return (Counter("seconds") + (Name == "csmith" ? 0.2 : 0.001)) / Weight;
  };
  return *min_element(Plan.Generators,
                      [&](auto &A, auto &B) { return Lead(A) < Lead(B); });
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
  Recent["unreadable"] += Result.Unreadable;
  Recent["rejected"] += Result.Rejected;
}

void Worker::keepInCorpus(const Case &C) {
  double &Kept = Reported["corpus/" + C.Generator];
  if (Kept == CorpusCasesPerGenerator)
    return;
  std::string Path = formatv("{0}/corpus/{1}-{2}.{3}", Plan.Folder, C.Generator,
                             unsigned(Kept++), C.Source.empty() ? "ll" : "c");
  if (!sys::fs::exists(Path))
    if (Error E = writeFile(Path, printCase(C)))
      giveUp(toString(std::move(E)));
}

/// Judges parts of a batch that the compiler failed on as a whole.
void Worker::split(const Case &C, const Failure &Found,
                   const JudgeOptions &Options) {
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
  // Each half of a batch that hangs would take the whole time limit again.
  Toolchain Tools = Plan.Tools.withTimeout(
      Plan.Tools.options().Timeout / (Found.What == Symptom::Hang ? 5 : 1));
  unsigned Before = CrashesInBatch;
  for (ArrayRef<std::string> Part :
       {ArrayRef(Names).take_front(Cut), ArrayRef(Names).drop_front(Cut)}) {
    if (CrashesInBatch >= MaxCrashesPerBatch || interrupted())
      return;
    Case Smaller = C.only(Part);
    judgeBatch(Tools, Smaller, Options);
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

void Worker::judgeBatch(const Toolchain &Tools, Case &C,
                        const JudgeOptions &Options) {
  Judgement Result = judge(Tools, C, Options, &Spent);
  if (interrupted())
    return;
  const Failure *Worst = Result.failure();
  if (Worst && !Worst->isMiscompile() && Result.Functions.size() > 1) {
    split(C, *Worst, Options);
    return;
  }
  CrashesInBatch += Worst && !Worst->isMiscompile();
  count(C, Result);
  if (C.IR)
    Findings.learn(C, Result);
  for (const Failure &Found : Result.Failures)
    Findings.take(C, Found, /*OfBaseline=*/false);
  if (Plan.Baseline && !Result.Rejected)
    compareWithBaseline(C, Result, Options);
  if (Result.verdict() == Verdict::Agree)
    keepInCorpus(C);
}

void Worker::runCase(StringRef Name, uint64_t Seed) {
  double Start = cpuSeconds();
  std::optional<Case> C = Source.generate(Name, Seed);
  if (C && C->IR)
    Findings.steer(*C);
  Spent = {.Generate = cpuSeconds() - Start};
  double TriageBefore = Recent.get("seconds/triage");
  if (C && (!C->IR || !C->entries().empty())) {
    Choices Random(~Seed);
    bool ForCodegen = C->Options.Passes == "verify" || Name == "csmith" ||
                      !Plan.Fixed.LlcFlags.empty() ||
                      !Plan.Fixed.Triple.empty();
    CrashesInBatch = 0;
    ++Recent["pipelines/" + Source.pipelineKind()];
    judgeBatch(Plan.Tools, *C,
               {.Limits = Effort::quick(),
                .Native = Random.chance(
                              Plan.Fixed.Passes.empty() ? NativePercent : 5) ||
                          ForCodegen,
                .Jit = Random.chance(JitPercent),
                .RoundTrip = Random.chance(RoundTripPercent),
                .CApi = Random.chance(25),
                .RetryHangs = false});
  }
  double Total =
      cpuSeconds() - Start - (Recent.get("seconds/triage") - TriageBefore);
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
    Report(Recent);
    Reported.add(std::exchange(Recent, {}));
  };
  if (!Shared.Resumed.exchange(true))
    Findings.resumePending();
  for (double LastReport = wallSeconds();
       wallSeconds() < Deadline && !interrupted();) {
    StringRef Name = chooseGenerator();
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
