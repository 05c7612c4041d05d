//===- Neighbourhood.cpp - A search near what gets far --------------------===//

#include "fuzzers/campaign/directed/Neighbourhood.h"
#include "fuzzers/campaign/CaseRescue.h"
#include "generators/RunLines.h"
#include "generators/neighbours/Placeholders.h"
#include "oracles/excuses/Compilable.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

static constexpr unsigned TestsInStep = 8;
/// Of the functions that differ in one batch, or where none ever has.
static constexpr size_t MostJudged = 60, JudgedAnyway = 2;
/// Of a draft for a whole pipeline or a back end.
static constexpr size_t MostIfSlow = 32;
/// On the price of a seed that has reached nothing new.
static constexpr double ForNothingNew = 1.5;
/// How often a batch gets other passes or options than it came with.
static constexpr unsigned ClientPercent = 70;

static bool mayBeCompiled(const Case &C) {
  return !isForCodegen(C.Options) || whyNeverCompiled(*C.IR).empty();
}

Neighbourhood::Neighbourhood(Workbench &Bench, const Compiler &Tools,
                             unsigned Worker, Costs &Spent)
    : Bench(Bench), Tools(Tools), Latest(Bench.Shared.Latest[Worker]),
      Ahead(Plan, Tools, Pool, Spent), Tests(Plan, Worker, Leading) {}

/// One of \p Names goes on although it has reached nothing new, and so may come
/// to where no block shows the way.
void Neighbourhood::keepOne(const Case &C, Flags Names, uint32_t Block) {
  erase_if(Names, [&](StringRef Name) { return !entryFor(C, Name); });
  if (Names.empty())
    return;
  Choices Random(xxh3_64bits(join(Names, "")) + C.size());
  const Function &F = *entryFor(C, Random.pick(ArrayRef(Names)));
  Pool.add(seedOf(C, F.getName().str()), priceOf(F, C.Options) * ForNothingNew,
           Block, DifferingFrom);
}

/// A doubtful failure may be next to a firm one.
void Neighbourhood::keepDiffering(const Case &C, const Judgement &Result) {
  Flags Agreed, Doubted;
  for (const FunctionVerdict &F : Result.Functions)
    if (F.Result == Verdict::Agree && Differing.contains(F.Name))
      Agreed.push_back(F.Name);
  for (const Failure &Each : Result.Failures)
    if (!Each.Doubt.empty() && Differing.contains(Each.Function))
      Doubted.push_back(Each.Function);
  keepOne(C, std::move(Agreed), Seeds::Differs);
  keepOne(C, std::move(Doubted), Seeds::Doubted);
  Differing.clear();
}

/// The part of \p Found that was reached in functions that the passes changed.
static Discovery inChanged(const Discovery &Found, const Judgement &Result) {
  StringSet<> Changed;
  for (const FunctionVerdict &F : Result.Functions)
    if (F.Changed)
      Changed.insert(F.Name);
  Discovery Part;
  for (auto [Block, Name] : zip(Found.Blocks, Found.Functions))
    if (Changed.contains(Name)) {
      Part.Blocks.push_back(Block);
      Part.Functions.push_back(Name);
    }
  return Part;
}

void Neighbourhood::learn(const Case &C, const Judgement &Result,
                          const Discovery &Found, Ancestry From) {
  if (Plan.Goal) {
    if (C.IR)
      keepDiffering(C, Result);
    for (uint32_t Block : Found.Blocks)
      if (Plan.Goal->contains(Block))
        Plan.Goal->noteRun(Block);
  } else if (C.IR && !C.hasMain() &&
             !StringRef(C.Options.Passes).contains("polly")) {
    Picked.take(C, isForCodegen(C.Options) ? Found : inChanged(Found, Result),
                From);
  }
}

/// Gives how much it was worth to reach \p Found.
double Neighbourhood::countHits(const Discovery &Found, const Setup &How) {
  if (!Plan.Goal || Found.Blocks.empty())
    return std::sqrt(Found.Blocks.size());
  double Gain = Pool.countHits(Found.Blocks);
  Leading.credit(How, Gain);
  return Gain;
}

/// Where a whole pipeline has led \p C to the focus, runs it a pass at a time.
/// What one of those is given makes a far cheaper seed. Gives how much the
/// passes were worth.
double Neighbourhood::splitPipeline(const Case &C, const Discovery &Found) {
  constexpr size_t MostFunctions = 8;
  if (!isLongPipeline(C.Options.Passes) || !Plan.Fixed.Passes.empty() ||
      !PipelinesToSplit)
    return 0;
  Flags Names = Picked.candidates(C, Found);
  if (Names.empty())
    return 0;
  --PipelinesToSplit;
  std::string IR =
      expectedToOptional(
          Tools.encode(
              *seedOf(C, ArrayRef(Names).take_front(MostFunctions)).IR))
          .value_or(DialectText())
          .Text;
  double Worth = 0;
  for (const PipelineStep &Step : parsePipeline(
           expectedToOptional(
               Tools.withCoverage(nullptr).expandPipeline({C.Options.Passes}))
               .value_or(""))) {
    Setup How{printPipeline(Step), C.Options.OptFlags};
    Scout::Sighting Seen = Ahead.compile(IR, How);
    Worth += countHits(Seen.Reached, How);
    if (std::optional<Case> Given = Picked.wantsAny(Seen.Reached)
                                        ? expectedToOptional(parseCase(IR, ""))
                                        : std::nullopt) {
      Given->Options = How;
      Picked.take(*Given, Seen.Reached, Ancestry::Outside);
    }
    if (!Seen.Run.succeeded() || interrupted())
      break;
    IR = std::move(Seen.Run.Output);
  }
  return Worth;
}

/// A slip in an analysis shows sooner in what that claims than in what a pass
/// makes of it. Finds out whether the claims lead to the focus too.
void Neighbourhood::tryAnalyses(const Case &C, const Discovery &Found) {
  constexpr size_t MostFunctions = 8;
  if (isForAnalyses(C.Options) || isForCodegen(C.Options) ||
      !Plan.Fixed.Passes.empty() || !Tools.can(Capability::Analyses) ||
      !AnalysesToTry)
    return;
  Flags Names = Picked.candidates(C, Found);
  if (Names.empty())
    return;
  Case Few = seedOf(C, ArrayRef(Names).take_front(MostFunctions));
  Few.Options = {AnalysesOnly.str()};
  Discovery Reached = Ahead.look(Few);
  AnalysesToTry -= Reached.Blocks.empty();
  countHits(Reached, Few.Options);
  Picked.take(Few, Reached, Ancestry::Outside);
}

/// Once the patch runs, further programs from outside get less time as long as
/// they add nothing. Without tests, the generators have their time too.
void Neighbourhood::pace(double Worth) {
  constexpr double Patience = 12, LeastShare = 0.2, InPlaceOfTests = 5;
  BarrenSteps = Worth > Survey::Rewarding || !Plan.Goal->hasBeenReached()
                    ? 0
                    : BarrenSteps + 1;
  double Share = std::max(1 / (1 + BarrenSteps / Patience), LeastShare);
  Bench.Schedule.scaleShare(hasTests() ? Activity::Survey : Activity::Pipelines,
                            hasTests() ? Share : Share * InPlaceOfTests);
}

void Neighbourhood::adoptClient(Case &C, Choices &Random) const {
  if (std::optional<Setup> How = Leading.pick(Random);
      How && Random.chance(ClientPercent))
    C.Options = Plan.Fixed.over(
        expectedToOptional(adoptRunLine(Plan.Fixed, *How, Tools))
            .value_or(*How)
            .over({.LlcFlags = C.Options.LlcFlags,
                   .CPU = C.Options.CPU,
                   .Features = C.Options.Features}));
}

std::optional<Case> Neighbourhood::keep(const Case &Batch, const Flags &Names) {
  Bench.Counts["neighbours/compared"] += double(Batch.entries().size());
  Bench.Counts["neighbours/judged"] += double(Names.size());
  if (Names.empty())
    return std::nullopt;
  Case Kept = Batch.only(Names);
  Kept.OptimizerOnly = !isForCodegen(Batch.Options);
  if (Kept.Generator.empty())
    Kept.Generator = "mutate";
  return Kept;
}

/// Has both compilers compile \p Batch, and takes seeds from it.
Neighbourhood::Outcome Neighbourhood::compare(Case &Batch, Ancestry From,
                                              unsigned Halvings) {
  CaseInHand Guard(Plan, Latest, Batch);
  DifferingFrom = From;
  keepExpressible(Batch, Tools.release());
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*Batch.IR));
  if (!IR || !mayBeCompiled(Batch))
    return {};
  Setup How = Batch.setup();
  Scout::Sighting Seen = Ahead.compile(IR->Text, How, Scout::Range::All);
  if (Seen.Reached.Blocks.empty())
    return {};
  Compiled Old = Ahead.compileBefore(IR->Text, How);
  if (Seen.Run.How != Old.How || Seen.Run.Signature != Old.Signature)
    return {Batch.entryNames(), /*HasFailed=*/true};
  Outcome Own;
  if (Old.succeeded()) {
    Own.Differing = Ahead.findDiffering(Batch, IR->Text, std::move(Seen.Run),
                                        std::move(Old));
    for (const std::string &Name : Own.Differing) {
      Seen.Reached.Blocks.push_back(Seeds::Differs);
      Seen.Reached.Functions.push_back(Name);
    }
    Picked.take(Batch, Seen.Reached, From);
    if (std::optional<uint32_t> Anchor = Pool.takeAnchor();
        Anchor && From == Ancestry::Neighbour) {
      Flags Names;
      for (auto [Block, Name] :
           zip(Seen.Reached.Blocks, Seen.Reached.Functions))
        if (Block == *Anchor)
          Names.push_back(Name);
      keepOne(Batch, std::move(Names), *Anchor);
    }
    return Own;
  }
  // One function that both fail on must not hide what the others do.
  if (Flags Names = Batch.entryNames();
      Halvings && Names.size() > 1 && Old.How != Compiled::Hung)
    for (const Flags &Half : halveFunctions(std::move(Names), Old.Diagnostic)) {
      Case Part = Batch.only(Half);
      Outcome OfPart = compare(Part, From, Halvings - 1);
      append_range(Own.Differing, OfPart.Differing);
      Own.HasFailed |= OfPart.HasFailed;
    }
  return Own;
}

/// The functions of \p Batch to judge.
std::optional<Case> Neighbourhood::select(const Case &Batch, Outcome Seen,
                                          Choices &Random) {
  Flags &Names = Seen.Differing;
  if (Seen.HasFailed)
    return keep(Batch, Names);
  // A run must judge something, even if nothing differs.
  if (const Ledger &Counts = Bench.Counts;
      Names.empty() &&
      (!Counts.total("verdicts/agree") ||
       !(Counts.total("changed") + Counts.total("compiled")))) {
    Names = ArrayRef(Batch.entryNames()).take_front(JudgedAnyway);
    Bench.Counts["neighbours/judged"] -= double(Names.size());
    return keep(Batch, Names);
  }
  for (size_t Index : seq(Names.size()))
    std::swap(Names[Index], Names[Random.below(Index + 1)]);
  Names.resize(std::min(Names.size(), MostJudged));
  Differing = StringSet<>(from_range, Names);
  return keep(Batch, Names);
}

double Neighbourhood::sift(Case &Draft, Choices &Random) {
  adoptClient(Draft, Random);
  // Each family should have its turn within seconds.
  if (isLongPipeline(Draft.Options.Passes) || isForCodegen(Draft.Options))
    Draft = Draft.only(ArrayRef(Draft.entryNames()).take_front(MostIfSlow));
  Discovery Found = mayBeCompiled(Draft) ? Ahead.look(Draft) : Discovery();
  double Worth = countHits(Found, Draft.Options);
  if (Worth > Survey::Rewarding || Leading.areAllPipelines())
    Worth += splitPipeline(Draft, Found);
  if (Worth > Survey::Rewarding)
    tryAnalyses(Draft, Found);
  if (!hasTests())
    pace(Worth);
  std::optional<Case> Kept = select(
      Draft,
      Found.Blocks.empty() ? Outcome() : compare(Draft, Ancestry::Outside),
      Random);
  Draft = Kept ? std::move(*Kept) : Draft.only({});
  return Worth;
}

std::optional<Case> Neighbourhood::tryEdits(Choices &Random) {
  auto [Batch, Kind, Vacated] =
      Pool.next(Random, [&](const Case &Seed, ArrayRef<uint32_t> Blocks) {
        return Ahead.listen(Seed, Blocks);
      });
  Batch.Generator.clear();
  if (!Plan.Goal) {
    Plan.Probe->forget(Vacated);
    keepExpressible(Batch, Tools.release());
    return keep(Batch, Batch.entryNames());
  }
  // Most edits make a test's rewrite unprofitable.
  if (Plan.Fixed.OptFlags.empty() && Random.chance(ClientPercent))
    encourage(Batch.Options);
  // A helper's other clients may make more of what it says.
  if (Kind == EditKind::Mix && !isForCodegen(Batch.Options) &&
      Random.chance(50))
    adoptClient(Batch, Random);
  return select(Batch, compare(Batch, Ancestry::Neighbour), Random);
}

/// Gives how much it was worth.
double Neighbourhood::tryTest(StringRef FileText, const Setup &Line,
                              std::optional<Case> &ToJudge) {
  std::optional<Setup> How =
      expectedToOptional(adoptRunLine(Plan.Fixed, Line, Tools));
  if (!How || (isForCodegen(*How) && Plan.OptimizerOnly))
    return 0;
  // Most tests reach nothing new, and are never parsed here.
  std::string Text = prepareTest(FileText, *How);
  if (mayHoldAssembly(Text))
    return 0;
  Scout::Sighting Seen = Ahead.compile(Text, *How);
  double Worth = countHits(Seen.Reached, *How);
  // Those that a fold must leave alone reach nothing of their own.
  Compiled Old = Plan.Goal && !Seen.Reached.Blocks.empty()
                     ? Ahead.compileBefore(Text, *How)
                     : Seen.Run;
  bool Differs = Old.How != Seen.Run.How || Old.Output != Seen.Run.Output;
  std::optional<Case> Test = Differs || Picked.wantsAny(Seen.Reached)
                                 ? expectedToOptional(parseTest(Text, *How))
                                 : std::nullopt;
  if (!Test)
    return Worth;
  if (!Plan.Goal) {
    CaseInHand Guard(Plan, Latest, *Test);
    ToJudge = keep(*Test, Picked.take(*Test, Seen.Reached, Ancestry::Outside));
    if (ToJudge)
      addRunnableForms(*ToJudge->IR);
    return Worth;
  }
  if (Leading.areAllPipelines())
    Worth += splitPipeline(*Test, Seen.Reached);
  if (Worth > Survey::Rewarding)
    tryAnalyses(*Test, Seen.Reached);
  if (Differs)
    Worth += Pool.countHits(Seeds::Differs);
  else
    *Test = Test->only(Picked.candidates(*Test, Seen.Reached));
  addRunnableForms(*Test->IR);
  Choices Random(Text.size());
  ToJudge = select(*Test, compare(*Test, Ancestry::Outside), Random);
  return Worth;
}

std::optional<Case> Neighbourhood::survey(Choices &Random) {
  std::optional<Case> ToJudge;
  double Most = 0;
  for (unsigned Left = TestsInStep; Left && !ToJudge && hasTests(); --Left)
    Bench.Counts["neighbours/tests"] +=
        Tests.step(Random, [&](StringRef Text, const Setup &Line) {
          double Worth = tryTest(Text, Line, ToJudge);
          Most = std::max(Most, Worth);
          return Worth;
        });
  if (Plan.Goal)
    pace(Most);
  return ToJudge;
}
