//===- Neighbourhood.cpp - What a patch compiles differently --------------===//

#include "fuzzers/campaign/Neighbourhood.h"
#include "generators/Neighbours.h"
#include "generators/RunLines.h"
#include "oracles/baseline/Baseline.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/RecordedOptions.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/TargetParser/Host.h"

using namespace dissent;

/// The tests of a fold come in several shapes, such as commuted or on vectors.
static constexpr unsigned TestsForBlock = 3;
static constexpr size_t MaxSeeds = 4000, MaxSeedSize = 200;
static constexpr size_t BatchFunctions = 300, BatchInstructions = 2000;

// What a seed's key is multiplied by: for each earlier test at its block; if it
// is no test; if it differs, and for each such seed before it; for each turn.
static constexpr double ForLaterTest = 2, ForGenerated = 2, ForDiffering = 0.25,
                        ForDepth = 4, ForTurn = 1.3;

static Flags testsOfWorker(const CampaignPlan &Plan, unsigned Worker) {
  Flags Own;
  for (size_t Index = Worker; Index < Plan.Tests.size(); Index += Plan.Jobs)
    Own.push_back(Plan.Tests[Index]);
  return Own;
}

static std::string namesIn(const Focus &Goal) {
  std::string Names;
  for (const Focus::Share &Own : Goal.shares())
    Names += Own.Function + " " + Own.File + " ";
  return Names;
}

Neighbourhood::Neighbourhood(Workbench &Bench, const Compiler &Tools,
                             unsigned Worker, Costs &Spent)
    : Bench(Bench), Tools(Tools), Spent(Spent),
      Tests(testsOfWorker(Bench.Plan, Worker), namesIn(Goal)) {
  Tools.probe()->NamesFunctions = true;
}

StringMap<unsigned> Neighbourhood::countHits(const Discovery &Found,
                                             bool IsTest) {
  StringMap<unsigned> Earlier;
  for (auto [Block, Function] : zip(Found.Blocks, Found.Functions)) {
    if (!Goal.contains(Block) || Goal.isHelper(Block))
      continue;
    Goal.noteRun(Block);
    std::array<unsigned, 2> &Own = Hits[Block];
    unsigned Before = IsTest ? Own[1] : Own[0] + Own[1];
    ++Own[IsTest];
    if (Before < (IsTest ? TestsForBlock : 1)) {
      unsigned &Fewest = Earlier.try_emplace(Function, Before).first->second;
      Fewest = std::min(Fewest, Before);
    }
  }
  return Earlier;
}

void Neighbourhood::addSeed(const Case &C, StringRef Name, double Factor,
                            unsigned Depth) {
  const Function *F = C.IR->getFunction(Name);
  if (!F || F->isDeclaration() || F->getInstructionCount() > MaxSeedSize)
    return;
  Case Alone = C.only(Name.str());
  Alone.Inputs.clear();
  Alone.FromFrontend = false;
  StripDebugInfo(*Alone.IR);
  Function &Old = *Alone.IR->getFunction(Name), &New = withSpareParameters(Old);
  if (Old.use_empty())
    Old.eraseFromParent();
  else
    Old.setLinkage(Function::InternalLinkage);
  if (!verifierComplaint(*Alone.IR).empty())
    return;
  std::string NewName = New.getName().str();
  Seeds.emplace(Factor * (F->getInstructionCount() + 4),
                Seed{std::move(Alone), NewName, Depth});
  if (Seeds.size() > MaxSeeds)
    Seeds.erase(std::prev(Seeds.end()));
}

void Neighbourhood::learn(const Discovery &Found, const Case &C) {
  if (C.IR && !C.hasMain())
    for (StringMap<unsigned> First = countHits(Found, /*IsTest=*/false);
         StringRef Name : First.keys())
      addSeed(C, Name, ForGenerated);
}

std::optional<Case> Neighbourhood::keepDiffering(Case Batch, unsigned Depth) {
  constexpr size_t DifferingSeeds = 2;
  dropNewerPromises(*Batch.IR, Tools.release());
  Batch.Generator = "mutate";
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*Batch.IR));
  size_t Count = Batch.entries().size();
  if (!IR || !Count)
    return std::nullopt;

  Flags Differing;
  {
    Trial Run(Tools, Batch, JudgeOptions::quick({}), &Spent);
    Compiled New = Run.compile([&](const Compiler &With) {
      return With.optimize(IR->Text, Run.setup());
    });
    Compiled Old = Run.compile([&](const Compiler &With) {
      return With.baseline()->Tools.withForkServer().optimize(IR->Text,
                                                              Run.setup());
    });
    learn(Tools.probe()->takeDiscovery(), Batch);
    // One function that crashes both must not hide what the others do.
    if (New.How != Old.How || New.failed()) {
      for (const Function *F : Batch.entries())
        Differing.push_back(F->getName().str());
    } else if (New.succeeded() && New.Output != Old.Output) {
      Run.provide(CompilerStep::Optimize, std::move(New));
      auto &Both = Run.shared<BaselineTrial>();
      Both.Old.provide(CompilerStep::Optimize, std::move(Old));
      Differing = Both.differingFunctions(Stage::Opt);
      for (StringRef Name : ArrayRef(Differing).take_front(DifferingSeeds))
        addSeed(Batch, Name, ForDiffering * std::pow(ForDepth, Depth),
                Depth + 1);
    }
  }
  Bench.Counts["neighbours/compared"] += double(Count);
  Bench.Counts["neighbours/judged"] += double(Differing.size());
  if (Differing.empty())
    return std::nullopt;
  Case Kept = Batch.only(Differing);
  Kept.OptimizerOnly = true;
  return Kept;
}

std::optional<Case> Neighbourhood::survey(Choices &Random) {
  std::string Path = Tests.next();
  std::string Text = expectedToOptional(readFile(Path)).value_or("");
  std::vector<Setup> Setups = setupsOfRunLines(Text);
  // A file of a user's corpus may have none.
  if (Setups.empty() && !Bench.Plan.Fixed.Passes.empty())
    Setups.emplace_back();
  std::optional<Setup> How =
      Setups.empty()
          ? std::nullopt
          : expectedToOptional(combineSetups(
                Bench.Plan.Fixed, Random.pick(ArrayRef(Setups)), Tools));
  if (!How) {
    Tests.record(0, 0);
    return std::nullopt;
  }

  // Most tests reach nothing new, and are never parsed here.
  Goal.rearm();
  {
    ScopedTimer Timer(Spent.Compile);
    // As it will be parsed, unless the file names a target of its own.
    std::string Target =
        How->Triple.empty() ? sys::getProcessTriple() : How->Triple;
    Tools.optimize("target triple = \"" + Target + "\"\n" + Text, *How);
  }
  size_t Before = Hits.size();
  StringMap<unsigned> Earlier =
      countHits(Tools.probe()->takeDiscovery(), /*IsTest=*/true);
  Tests.record(Hits.size() - Before + Earlier.size(), Text.size());
  ++Bench.Counts["neighbours/tests"];
  std::optional<Case> Test =
      Earlier.empty() ? std::nullopt
                      : expectedToOptional(parseCase(Text, Path, How->Triple));
  if (!Test)
    return std::nullopt;
  Test->Options = *How;
  if (Function *Main = Test->IR->getFunction("main"))
    Main->setName("test.main");
  for (const auto &Each : Earlier)
    addSeed(*Test, Each.first(), std::pow(ForLaterTest, Each.second));
  // Those that a fold must leave alone are neighbours too.
  return keepDiffering(std::move(*Test), /*Depth=*/0);
}

/// How many neighbours of \p F make a batch.
static size_t batchSizeFor(const Function &F) {
  return std::min(BatchFunctions, BatchInstructions / F.getInstructionCount());
}

std::optional<Case> Neighbourhood::tryEdits(Choices &Random) {
  auto Best = Seeds.extract(Seeds.begin());
  auto &[Program, Name, Depth, Untried] = Best.mapped();
  Case Batch = Program.clone();
  Function &F = *Batch.IR->getFunction(Name);
  // A large seed is tried a part at a time, and each part should be varied.
  for (size_t Number : seq(Untried.empty() ? countEdits(F) : 0)) {
    Untried.push_back(Number);
    std::swap(Untried.back(), Untried[Random.below(Number + 1)]);
  }
  for (size_t Left = batchSizeFor(F); Left && !Untried.empty();
       --Left, Untried.pop_back())
    makeNeighbour(F, Untried.back());
  unsigned OwnDepth = Depth;
  Best.key() *= ForTurn;
  (Untried.empty() ? SpentSeeds : Seeds).insert(std::move(Best));
  if (SpentSeeds.size() > MaxSeeds)
    SpentSeeds.erase(std::prev(SpentSeeds.end()));
  return keepDiffering(std::move(Batch), OwnDepth);
}

std::optional<Case> Neighbourhood::tryPairs(Choices &Random) {
  auto Best = SpentSeeds.extract(SpentSeeds.begin());
  Case Batch = Best.mapped().Program.clone();
  Function &F = *Batch.IR->getFunction(Best.mapped().Name);
  for (size_t Edits = countEdits(F), Left = batchSizeFor(F); Left; --Left)
    if (Function *Between = makeNeighbour(F, Random.below(Edits))) {
      makeNeighbour(*Between, Random.below(countEdits(*Between)));
      Between->eraseFromParent();
    }
  unsigned Depth = Best.mapped().Depth;
  Best.key() *= ForTurn;
  SpentSeeds.insert(std::move(Best));
  return keepDiffering(std::move(Batch), Depth);
}
