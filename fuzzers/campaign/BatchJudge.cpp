//===- BatchJudge.cpp - Judges a batch, and queues its failures -----------===//

#include "fuzzers/campaign/BatchJudge.h"
#include "fuzzers/campaign/directed/Focus.h"
#include "generators/RunLines.h"
#include "languages/Languages.h"

using namespace dissent;

/// After this many crashes in one batch, no more are narrowed down.
static constexpr unsigned MaxCrashesPerBatch = 3;

bool BatchJudge::judgePart(Case Part) {
  Trial Run(Whole.compiler(), Part, Options, &Whole.costs());
  return judge(Run);
}

/// Judges \p Names a few at a time, and passes over each few that crash. Else a
/// frequent crash, though known, would keep a run from judging anything.
void BatchJudge::salvage(const Case &C, ArrayRef<std::string> Names,
                         const Failure &Found) {
  constexpr size_t AtOnce = 4, MaxSpoiledInARow = 3;
  const Language &Lang = languageOf(C);
  for (size_t Spoiled = 0; !Names.empty() && !Lang.isSlow() &&
                           Spoiled < MaxSpoiledInARow && !interrupted();) {
    ArrayRef<std::string> Few = Names.take_front(AtOnce);
    Names = Names.drop_front(Few.size());
    Spoiled = judgePart(Lang.only(C, Few)) ? 0 : Spoiled + 1;
  }
  Bench.Counts.drop(Drop::SpoiledBatch, Found.Signature, Names.size());
}

/// Judges parts of a batch that the compiler failed on as a whole.
void BatchJudge::split(Trial &Run, const Failure &Found) {
  const Case &C = Run.testCase();
  const Language &Lang = languageOf(C);
  // Each half of a batch that hangs would take the whole time limit again.
  bool Splits = Crashes < MaxCrashesPerBatch && Found.What != Symptom::Hang;
  if (!Splits)
    Bench.Counts.drop(Drop::SpoiledBatch, Found.Signature,
                      Lang.parts(C).size());
  unsigned Before = Crashes;
  for (const Flags &Half :
       Splits ? Lang.halve(C, Found) : std::array<Flags, 2>()) {
    if (Half.empty())
      continue;
    Case Part = Lang.only(C, Half);
    // Where one function calls all the others, there is nothing to cut.
    if (Lang.parts(Part).size() == Lang.parts(C).size())
      continue;
    if (Crashes < MaxCrashesPerBatch)
      judgePart(std::move(Part));
    else
      salvage(C, Half, Found);
  }
  // It has not been split, or takes functions of both parts.
  if (Crashes == Before && !interrupted()) {
    ++Crashes;
    enqueue(Run, Found);
  }
}

/// Whether the baseline may be without \p Found, by what is cheap to know.
static bool mayBeOfChange(Trial &Run, const Failure &Found) {
  if (!Found.isMiscompile() || languageOf(Run.testCase()).isSlow())
    return Found.What == Symptom::Hang ||
           !showsOnBaseline(Run.compiler(), Run.testCase(), Found).failure();
  if (Found.By->NeedsSource)
    return true;
  Flags Differing = Run.shared<BaselineTrial>().differingFunctions(Found.Where);
  return Found.Where == Stage::Opt ? is_contained(Differing, Found.Function)
                                   : !Differing.empty();
}

void BatchJudge::enqueue(Trial &Run, const Failure &Found,
                         const Discovery &Reached) {
  const Case &C = Run.testCase();
  const Language &Lang = languageOf(C);
  // The baseline's own failures come without a baseline.
  bool IsOfChange = Run.compiler().baseline() && mayBeOfChange(Run, Found);
  if (Run.compiler().baseline() && !IsOfChange)
    Bench.Counts.drop(Drop::NotOfChange, Found.Signature.empty()
                                             ? name(Found.What)
                                             : Found.Signature);
  // A hang is firm once its function is known, and the baseline has done that.
  bool IsFirm =
      Found.Doubt.empty() || (IsOfChange && Found.What >= Symptom::Hang);
  Ticket New{.Bucket = bucketOf(Run, Found),
             .IsDecisive = IsFirm && IsOfChange == Bench.Plan.testsAChange(),
             .IsSlow = Lang.isSlow() || Found.What >= Symptom::Hang,
             .Oracle = Found.By->Name.str(),
             .ProposedBy = Found.ProposedBy.str()};
  // What is the first to run some code is unlikely to be a repeat. In the focus
  // that code is watched again and again, and gives a bucket of its own.
  bool ReachedNewCode = false;
  uint32_t InFocus = 0;
  for (auto [Block, Function] : zip(Reached.Blocks, Reached.Functions))
    if (Function == Found.Function) {
      ReachedNewCode = true;
      if (Bench.Plan.Goal && Bench.Plan.Goal->contains(Block))
        InFocus = Block;
    }
  New.Bucket ^= uint64_t(InFocus) << 8;
  bool IsUrgent = New.IsDecisive && !New.IsSlow && Found.isMiscompile() &&
                  (IsOfChange || ReachedNewCode);
  if (!Bench.Pending.offer(New, IsUrgent,
                           [&] { return Lang.singleOut(C, Found); }) &&
      IsOfChange == Bench.Plan.testsAChange())
    Bench.Counts.drop(Drop::Unexamined, "");
}

/// Counts each excuse and doubt by its row, and keeps a few cases of each.
void BatchJudge::countExcuses(Trial &Run, const Judgement &Result) {
  const Case &C = Run.testCase();
  const Language &Lang = languageOf(C);
  for (const Opinion *Given : make_second_range(Result.Opinions))
    for (const auto &[Name, Own] : Given->Rulings)
      if (StringRef Key = Own.Found && !Own.Found->Doubt.empty()
                              ? Own.Found->DoubtKey
                              : Own.ExcusedBy;
          !Key.empty()) {
        ++Bench.Counts["excuses/" + Key];
        Bench.Pending.keepSample(Key, [&] {
          return is_contained(Lang.parts(C), Name) ? Lang.only(C, Name)
                                                   : C.clone();
        });
      }
}

void BatchJudge::compareWithBaseline(Trial &Run, const Judgement &Result) {
  Ledger &Counts = Bench.Counts;
  const Case &C = Run.testCase();
  const Failure *Worst = Result.failure();
  size_t Different = 0;
  if (Worst && !Worst->isMiscompile())
    Different = mayBeOfChange(Run, *Worst) ? Result.Functions.size() : 0;
  else if (!Run.optimizerOutput().empty())
    Different =
        Run.shared<BaselineTrial>()
            .differingFunctions(isForAnalyses(C.Options) ? Stage::Analysis
                                                         : Stage::Codegen)
            .size();
  // A front end's programs are not compared, and may all be different.
  else if (languageOf(C).isSlow())
    Different = Bench.Plan.Tools.binFolder() !=
                Bench.Plan.Tools.baseline()->Tools.binFolder();
  Counts["patch/functions"] += double(Result.Functions.size());
  Counts["patch/changed"] += double(Different);
  if (!Bench.Plan.hasNamedBaseline())
    return;
  ++Counts["baseline/cases"];
  Counts["baseline/different"] += Different != 0;

  if (!Different || !Bench.Schedule.canAfford(Activity::BaselineOutput))
    return;
  ScopedTimer Timer(OnBaseline);
  Trial &Old = Run.shared<BaselineTrial>().Old;
  for (const Failure &Found : languageOf(C).judge(Old).Failures)
    if (none_of(Result.Failures, [&](const Failure &Now) {
          return Now.Function == Found.Function || !Now.isMiscompile();
        }))
      enqueue(Old, Found);
}

/// Where a change has led beyond the interpreter, only machine code can tell.
void BatchJudge::runWhatIsNotModelled(Trial &Run, const Judgement &Result) {
  Flags Names;
  for (const FunctionVerdict &F : Result.Functions)
    if (F.Changed && F.Result == Verdict::Unsupported &&
        Result.dropped(F).contains(Drop::NotModelled))
      Names.push_back(F.Name);
  if (Names.empty() || Bench.Plan.OptimizerOnly || !Run.object().empty())
    return;
  const Language &Lang = languageOf(Run.testCase());
  Case Part = Lang.only(Run.testCase(), Names);
  Trial Again(
      Run.compiler(), Part,
      JudgeOptions::quick({&NativeOracle, &LlcAcceptsOracle, &LinksOracle}),
      &Run.costs());
  for (const Failure &Found : Lang.judge(Again).Failures)
    enqueue(Again, Found);
}

bool BatchJudge::judge(Trial &Run) {
  const Compiler &Tools = Run.compiler();
  const Case &C = Run.testCase();
  const Language &Lang = languageOf(C);
  double Start = wallSeconds(), CpuAtStart = cpuSeconds();
  Judgement Result = Lang.judge(Run);
  if (interrupted()) {
    // A compiler that waits for ever uses no CPU, so its limit is far off.
    if (double Waited = wallSeconds() - Start;
        Tools.baseline() && Waited > Bench.Plan.Tools.options().Timeout &&
        cpuSeconds() - CpuAtStart < Waited / 20)
      Bench.Pending.offer({.Bucket = C.Seed, .IsSlow = true},
                          /*IsUrgent=*/false, [&] { return C.clone(); });
    return false;
  }
  ++Bench.Counts["families/" + C.Generator + "/batches"];
  const Failure *Worst = Result.failure();
  bool CompilerFailed =
      Worst && !Worst->isMiscompile() && Worst->Function.empty();
  if (CompilerFailed && Lang.parts(C).size() > 1) {
    if (Worst->What == Symptom::Hang && Tools.baseline())
      compareWithBaseline(Run, Result);
    split(Run, *Worst);
    return false;
  }
  Crashes += CompilerFailed;
  Bench.Counts.count(Run, Result);
  countExcuses(Run, Result);
  Discovery Reached = OnJudged(Run, Result);
  if (Tools.baseline()) {
    compareWithBaseline(Run, Result);
    runWhatIsNotModelled(Run, Result);
  }
  for (const Failure &Found : Result.Failures)
    enqueue(Run, Found, Reached);
  return !CompilerFailed;
}
