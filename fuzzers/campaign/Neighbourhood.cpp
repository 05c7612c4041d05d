//===- Neighbourhood.cpp - A search near what gets far --------------------===//

#include "fuzzers/campaign/Neighbourhood.h"
#include "fuzzers/campaign/CaseRescue.h"
#include "generators/RunLines.h"
#include "oracles/excuses/Compilable.h"
#include "program/Files.h"
#include "toolchain/Pipeline.h"

#include "llvm/IR/DebugInfo.h"

using namespace dissent;

static constexpr unsigned TestsInStep = 8;
/// Of the functions that differ in one batch, so many become seeds, and so many
/// are judged.
static constexpr size_t DifferingSeeds = 2, MostJudged = 60;
/// How often a draft, or a pair of edits, gets the passes of another program.
static constexpr unsigned ClientPercent = 70;
/// A test that is worth this much is tried under its other RUN lines too.
static constexpr double WorthAnotherLine = 0.3;
/// Without a focus, a larger function has too many neighbours for its blocks.
static constexpr size_t MostInstructions = 24;

static Flags testsOfWorker(const CampaignPlan &Plan, unsigned Worker) {
  Flags Own;
  for (size_t Index = Worker; Index < Plan.Tests.size(); Index += Plan.Jobs)
    Own.push_back(Plan.Tests[Index]);
  return Own;
}

static TestOrder::Hints hintsOf(const Focus *Goal) {
  TestOrder::Hints Own;
  if (!Goal)
    return Own;
  for (const Focus::Share &Each : Goal->shares())
    Own.Names += Each.Function + " " + Each.File + " ";
  for (const auto &[Path, Lines] : Goal->lines()) {
    constexpr unsigned Around = 8;
    std::string Text = expectedToOptional(readFile(Path)).value_or("");
    for (auto [Index, Line] : enumerate(to_vector(split(Text, '\n'))))
      if (auto Next =
              Lines.lower_bound(std::max<size_t>(Index, Around) - Around);
          Next != Lines.end() && *Next <= Index + Around)
        Own.Source += Line;
  }
  return Own;
}

Neighbourhood::Neighbourhood(Workbench &Bench, const Compiler &Tools,
                             unsigned Worker, Costs &Spent)
    : Bench(Bench), Tools(Tools), Latest(Bench.Shared.Latest[Worker]),
      Ahead(Plan, Tools, Pool, Spent),
      Tests(testsOfWorker(Plan, Worker), hintsOf(Plan.Goal)) {}

static Flags namesOf(ArrayRef<Function *> Functions) {
  Flags Names;
  for (const Function *F : Functions)
    Names.push_back(F->getName().str());
  return Names;
}

/// \p F, or else the first function that leads to it and that anyone may call.
static const Function *entryFor(const Function *F) {
  constexpr unsigned MostCallers = 8;
  for (unsigned Left = MostCallers; F && F->isDiscardableIfUnused(); --Left) {
    auto Call = find_if(F->users(), [&](const User *Each) {
      return isa<Instruction>(Each) &&
             cast<Instruction>(Each)->getFunction() != F;
    });
    F = Left && Call != F->user_end() ? cast<Instruction>(*Call)->getFunction()
                                      : nullptr;
  }
  return F && !F->isDeclaration() ? F : nullptr;
}

static Case seedOf(const Case &C, ArrayRef<std::string> Names) {
  Case Alone = C.only(Names);
  Alone.Inputs.clear();
  Alone.FromFrontend = false;
  StripDebugInfo(*Alone.IR);
  return Alone;
}

/// The fewest functions of \p C that halving leaves, which reach \p Block.
std::optional<Case> Neighbourhood::narrow(const Case &C, uint32_t Block) {
  Flags Names = namesOf(C.entries());
  auto Reaches = [&](ArrayRef<std::string> Part) {
    std::optional<DialectText> IR =
        expectedToOptional(Tools.encode(*C.only(Part).IR));
    return IR && is_contained(Ahead.compile(IR->Text, C.Options).Reached.Blocks,
                              Block);
  };
  while (Names.size() > 1) {
    ArrayRef<std::string> Front = ArrayRef(Names).take_front(Names.size() / 2),
                          Back = ArrayRef(Names).drop_front(Front.size());
    if (Reaches(Front))
      Names = Front.vec();
    else if (Reaches(Back))
      Names = Back.vec();
    else
      break;
  }
  return Names.empty() ? std::nullopt : std::optional(seedOf(C, Names));
}

/// Whatever the size of the program.
bool Neighbourhood::wantsAny(const Discovery &Found, bool IsNeighbour) const {
  return any_of(Found.Blocks, [&](uint32_t Block) {
    return Pool.wants(Block, /*Price=*/INFINITY, IsNeighbour);
  });
}

/// Gives the functions that it took.
Flags Neighbourhood::takeSeeds(const Case &C, const Discovery &Found,
                               Source From) {
  MapVector<const Function *, SmallVector<uint32_t>> BlocksOf;
  for (auto [Block, Name] : zip(Found.Blocks, Found.Functions)) {
    const Function *F = entryFor(C.IR->getFunction(Name));
    if (Pool.wants(
            Block,
            Seeds::priceOf(F ? F->getInstructionCount() : C.size(), C.Options),
            From != Source::Outside))
      BlocksOf[F].push_back(Block);
  }
  Flags Taken;
  for (auto &[F, Blocks] : BlocksOf) {
    if (F) {
      Taken.push_back(F->getName().str());
      if (Plan.Goal || F->getInstructionCount() <= MostInstructions)
        Pool.add(seedOf(C, Taken.back()), Blocks, From == Source::Slice);
      continue;
    }
    // A pass on the whole module names no function. It runs the blocks that are
    // needed for all modules first.
    if (std::optional<Case> Part = Plan.Goal && Pool.watches(Blocks.back())
                                       ? narrow(C, Blocks.back())
                                       : std::nullopt)
      Pool.add(std::move(*Part), Blocks, /*IsSliced=*/true);
  }
  return Taken;
}

/// Only the first function to reach a block is seen to, so the others get their
/// turn without it.
void Neighbourhood::takeMoreSeeds(const Case &Test, Flags Taken) {
  constexpr unsigned Rounds = 3;
  Flags Left = namesOf(Test.entries());
  for (unsigned Round = 0; Round < Rounds && !Taken.empty(); ++Round) {
    erase_if(Left, [&](StringRef Name) { return is_contained(Taken, Name); });
    Case Rest = Test.only(Left);
    std::optional<DialectText> IR = expectedToOptional(Tools.encode(*Rest.IR));
    if (!IR || Left.empty())
      return;
    Taken = takeSeeds(Rest, Ahead.compile(IR->Text, Rest.Options).Reached,
                      Source::Outside);
  }
}

void Neighbourhood::learn(const Case &C, const Discovery &Found) {
  if (!Plan.Goal && C.IR && !C.hasMain() &&
      !StringRef(C.Options.Passes).contains("polly"))
    takeSeeds(C, Found, Source::Outside);
}

void Neighbourhood::countHits(const Discovery &Found, const Setup &How) {
  if (!Plan.Goal || Found.Blocks.empty()) {
    Worth += std::sqrt(Found.Blocks.size());
    return;
  }
  double Gain = Pool.countHits(Found.Blocks);
  Worth += Gain;
  Client &Own = Clients[How.Passes];
  if (Gain > Own.Worth / 2)
    Own.How = How;
  Own.Worth += Gain;
}

/// Where a whole pipeline has led \p C to the focus, asks which of its
/// passes do so alone.
void Neighbourhood::findClients(const Case &C, const Discovery &Found) {
  const Function *F = Found.Blocks.empty()
                          ? nullptr
                          : entryFor(C.IR->getFunction(Found.Functions.back()));
  if (!F || !isLongPipeline(C.Options.Passes) || !Plan.Fixed.Passes.empty() ||
      !PipelinesToSplit || !all_of(make_first_range(Clients), isLongPipeline))
    return;
  --PipelinesToSplit;
  std::optional<DialectText> IR =
      expectedToOptional(Tools.encode(*C.only(F->getName().str()).IR));
  StringSet<> Tried;
  for (const PipelineStep &Step : parsePipeline(
           expectedToOptional(
               Tools.withCoverage(nullptr).expandPipeline({C.Options.Passes}))
               .value_or("")))
    if (Setup How{printPipeline(Step)}; IR && Tried.insert(Step.name()).second)
      countHits(Ahead.compile(IR->Text, How, /*NamesFunctions=*/false).Reached,
                How);
}

/// One that has led to the focus, as they have paid.
std::optional<Setup> Neighbourhood::pickClient(Choices &Random) const {
  SmallVector<unsigned> Weights;
  for (const auto &[Passes, Own] : Clients)
    Weights.push_back(1 + unsigned(10'000 * std::sqrt(Own.Worth) /
                                   Seeds::priceOf(1, Own.How)));
  if (Weights.empty())
    return std::nullopt;
  Setup How = std::next(Clients.begin(), ptrdiff_t(Random.weighted(Weights)))
                  ->second.How;
  How = {How.Passes, How.OptFlags, isForCodegen(How) ? Flags{"-O2"} : Flags()};
  // Only so does indvars write out all that it has been told of a loop.
  if (How.Passes == "indvars")
    How.OptFlags = {"-replexitval=always"};
  return How;
}

void Neighbourhood::adoptClient(Case &C, Choices &Random) const {
  if (std::optional<Setup> How = pickClient(Random);
      How && Random.chance(ClientPercent))
    C.Options = Plan.Fixed.over(How->over({.LlcFlags = C.Options.LlcFlags,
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

/// Takes seeds from \p Batch, and gives its functions that differ.
Flags Neighbourhood::compare(Case &Batch, Source From, unsigned Halvings) {
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*Batch.IR));
  if (!IR ||
      (isForCodegen(Batch.Options) && !whyNeverCompiled(*Batch.IR).empty()))
    return {};
  Setup How = Batch.Options;
  How.Triple = Batch.IR->getTargetTriple().str();
  // Most neighbours reach nothing new, and then need no names.
  bool IsNamed = From != Source::Neighbour;
  Scout::Sighting Seen = Ahead.compile(IR->Text, How, IsNamed);
  if (Seen.Reached.Blocks.empty())
    return {};
  if (IsNamed)
    takeSeeds(Batch, Seen.Reached, From);
  else if (wantsAny(Seen.Reached, /*IsNeighbour=*/true))
    takeSeeds(Batch, Ahead.compile(IR->Text, How).Reached, From);
  if (From == Source::Outside) {
    countHits(Seen.Reached, How);
    findClients(Batch, Seen.Reached);
  }
  Compiled Old = Ahead.compileBefore(IR->Text, How);
  Flags Names = namesOf(Batch.entries());
  if (Seen.Run.How != Old.How || Seen.Run.Signature != Old.Signature) {
    HasFailed = true;
    return Names;
  }
  if (Old.succeeded())
    return Ahead.findDiffering(Batch, IR->Text, std::move(Seen.Run),
                               std::move(Old));
  // One function that both fail on must not hide what the others do.
  Flags Differing;
  if (Halvings && Names.size() > 1 && Old.How != Compiled::Hung)
    for (const Flags &Half : halveFunctions(std::move(Names), Old.Diagnostic)) {
      Case Part = Batch.only(Half);
      append_range(Differing, compare(Part, From, Halvings - 1));
    }
  return Differing;
}

std::optional<Case> Neighbourhood::tryBatch(Case Batch, Source From,
                                            Choices &Random) {
  constexpr unsigned Halvings = 3;
  CaseInHand Guard(Plan, Latest, Batch);
  dropNewerPromises(*Batch.IR, Tools.release());
  Flags Names = compare(Batch, From, Halvings);
  if (std::exchange(HasFailed, false))
    return keep(Batch, Names);
  // A run must judge something, even if nothing differs.
  if (const Ledger &Counts = Bench.Counts;
      Names.empty() &&
      (!Counts.total("verdicts/agree") ||
       !(Counts.total("changed") + Counts.total("compiled")))) {
    Names = namesOf(ArrayRef(Batch.entries()).take_front(DifferingSeeds));
    Bench.Counts["neighbours/judged"] -= double(Names.size());
    return keep(Batch, Names);
  }
  // Slices stay in their order, so that the smallest are taken.
  for (size_t Index : seq(From == Source::Slice ? 0 : Names.size()))
    std::swap(Names[Index], Names[Random.below(Index + 1)]);
  Names.resize(std::min(Names.size(), MostJudged));
  for (const std::string &Name : ArrayRef(Names).take_front(DifferingSeeds))
    Pool.add(seedOf(Batch, Name), Seeds::Differs, From != Source::Outside);
  return keep(Batch, Names);
}

double Neighbourhood::sift(Case &Draft, Choices &Random) {
  adoptClient(Draft, Random);
  Worth = 0;
  std::optional<Case> Kept = tryBatch(Draft.clone(), Source::Outside, Random);
  Draft = Kept ? std::move(*Kept) : Draft.only({});
  return Worth;
}

std::optional<Case> Neighbourhood::tryEdits(Choices &Random) {
  auto [Batch, AreSlices, ArePairs] = Pool.next(Random);
  Batch.Generator.clear();
  if (!Plan.Goal) {
    dropNewerPromises(*Batch.IR, Tools.release());
    return keep(Batch, namesOf(Batch.entries()));
  }
  // A helper's other clients may make more of what it says.
  if (ArePairs && !isForCodegen(Batch.Options) && Random.chance(50))
    adoptClient(Batch, Random);
  return tryBatch(std::move(Batch),
                  AreSlices ? Source::Slice : Source::Neighbour, Random);
}

std::optional<Case> Neighbourhood::tryTest(const std::string &Path,
                                           const Setup &Line) {
  Worth = 0;
  std::optional<Setup> How =
      expectedToOptional(adoptRunLine(Plan.Fixed, Line, Tools));
  if (!How || (isForCodegen(*How) && Plan.OptimizerOnly))
    return std::nullopt;
  // Most tests reach nothing new, and are never parsed here.
  std::string Text =
      prepareTest(expectedToOptional(readFile(Path)).value_or(""), *How);
  // Assembly may read a file, and could not be judged anyway.
  if (StringRef(Text).contains("asm"))
    return std::nullopt;
  Scout::Sighting Seen = Ahead.compile(Text, *How);
  countHits(Seen.Reached, *How);
  // Those that a fold must leave alone reach nothing of their own.
  Compiled Old = Plan.Goal && !Seen.Reached.Blocks.empty()
                     ? Ahead.compileBefore(Text, *How)
                     : Seen.Run;
  bool Differs = Old.How != Seen.Run.How || Old.Output != Seen.Run.Output;
  std::optional<Case> Test =
      Differs || wantsAny(Seen.Reached, /*IsNeighbour=*/false)
          ? expectedToOptional(parseTest(Text, *How))
          : std::nullopt;
  if (!Test)
    return std::nullopt;
  CaseInHand Guard(Plan, Latest, *Test);
  Flags Taken = takeSeeds(*Test, Seen.Reached, Source::Outside);
  if (!Plan.Goal)
    return keep(*Test, Taken);
  findClients(*Test, Seen.Reached);
  if (Worth > WorthAnotherLine)
    takeMoreSeeds(*Test, std::move(Taken));
  if (!Differs)
    return std::nullopt;
  Worth += Pool.countHits(Seeds::Differs);
  Choices Random(Text.size());
  return tryBatch(Test->clone(), Source::Neighbour, Random);
}

std::optional<Case> Neighbourhood::survey(Choices &Random) {
  std::optional<Case> ToJudge;
  for (unsigned Left = TestsInStep; Left && !ToJudge && hasTests(); --Left) {
    if (!Clients.empty())
      for (const std::string &Path : std::exchange(PutOff, {}))
        Untried.emplace_back(Path, *pickClient(Random));
    if (!Untried.empty()) {
      ToJudge = tryTest(Untried.back().first, Untried.back().second);
      Untried.pop_back();
      continue;
    }
    std::string Path = Tests.next();
    std::string Text = expectedToOptional(readFile(Path)).value_or("");
    std::vector<Setup> Lines = setupsOfRunLines(Text);
    // A test of an analysis only prints, and a user's file may have no RUN
    // line.
    if (std::optional<Setup> Client = !Lines.empty() ? std::nullopt
                                      : Plan.Fixed.Passes.empty()
                                          ? pickClient(Random)
                                          : Setup())
      Lines.push_back(*Client);
    ++Bench.Counts["neighbours/tests"];
    if (Lines.empty()) {
      Tests.record(0, 0);
      constexpr size_t MostPutOff = 64;
      if (Plan.Goal && PutOff.size() < MostPutOff)
        PutOff.push_back(Path);
      continue;
    }
    std::swap(Lines.back(), Lines[Random.below(Lines.size())]);
    ToJudge = tryTest(Path, Lines.back());
    Tests.record(Worth, Text.size());
    constexpr size_t OtherLines = 2;
    for (const Setup &Other : ArrayRef(Lines).drop_back().take_back(OtherLines))
      if (Plan.Goal && Worth > WorthAnotherLine)
        Untried.emplace_back(Path, Other);
  }
  return ToJudge;
}
