//===- Seeds.cpp - Whose neighbours to try next ---------------------------===//

#include "fuzzers/campaign/directed/Seeds.h"
#include "oracles/compare/Reference.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"

using namespace dissent;

static constexpr size_t MaxSeeds = 2000, MaxSeedSize = 300;
static constexpr size_t BlocksOfSeed = 6, BlocksOfRewrite = 16;
static constexpr size_t BatchFunctions = 300, BatchInstructions = 2000;
/// A function this small is its own slice.
static constexpr size_t SmallSize = 5;
/// A block near the focus keeps several: the tests of a fold come in several
/// shapes, such as commuted or on vectors.
static constexpr unsigned SeedsWhenNear = 5;
/// A further block is left alone once it has proved common.
static constexpr unsigned CommonAfter = 8;
/// Each trap takes time. Once so many functions have reached a block, it
/// repeats only if it is among the rarest few of the patch itself.
static constexpr unsigned ManyVisitors = 300, RarestRepeated = 6;
/// Of a block outside the focus.
static constexpr unsigned Elsewhere = 5;

/// The share of each EditKind. A seed is sliced before all else. Without a
/// focus there are seeds enough for the likeliest edits alone.
static constexpr unsigned WithFocus[EditKindCount] = {0, 40, 5, 5, 25, 30},
                          WithoutFocus[EditKindCount] = {0, 40, 52, 8, 0, 0};

Seeds::Seeds(const Focus *Goal) : Goal(Goal) {
  if (Goal)
    copy_if(Goal->blocks(), std::back_inserter(NearBlocks),
            [&](uint32_t Block) { return distance(Block) <= Focus::Near; });
}

unsigned Seeds::distance(uint32_t Block) const {
  return !Goal || Block >= Doubted ? 0
         : Goal->contains(Block)   ? Goal->distance(Block)
                                   : Elsewhere;
}

double Seeds::worthOf(uint32_t Block) const {
  Lead Own = Leads.lookup(Block);
  return 1 / (std::pow(1 + distance(Block), 1.5) *
              std::sqrt(1 + Own.Hits + Own.Turns / 4.0));
}

double Seeds::worthOf(const Seed &Own) const {
  // Without a focus, many new blocks mean a new rewrite. Its price falls once
  // it is sliced, and the cheapest of all are too small to hold one.
  if (!Goal)
    return std::sqrt(double(Own.Blocks.size()) / Own.Price);
  double Best = 0, Sum = 0;
  for (uint32_t Block : Own.Blocks) {
    double Each = worthOf(Block);
    Best = std::max(Best, Each);
    Sum += Each;
  }
  return (Best + Sum / 4) / Own.Price /
         std::sqrt(1 + TurnsOfFamily[Own.Family] / 4.0);
}

double Seeds::countHits(ArrayRef<uint32_t> Blocks) {
  double Worth = 0;
  DenseSet<uint32_t> Seen;
  for (uint32_t Block : Blocks) {
    ++Leads[Block].Visitors;
    if (!Seen.insert(Block).second)
      continue;
    Worth += worthOf(Block) / (1 + Leads[Block].Hits);
    ++Leads[Block].Hits;
  }
  return Worth;
}

std::vector<uint32_t> Seeds::blocksToRepeat() const {
  std::vector<uint32_t> Blocks;
  std::vector<std::pair<unsigned, uint32_t>> Common;
  for (uint32_t Block : NearBlocks)
    if (Lead Own = Leads.lookup(Block);
        Own.Visitors + 8 * Own.Turns < ManyVisitors)
      Blocks.push_back(Block);
    else if (!distance(Block))
      Common.emplace_back(Own.Visitors, Block);
  sort(Common);
  Common.resize(std::min<size_t>(Common.size(), RarestRepeated));
  Blocks.insert(Blocks.begin(), make_second_range(Common).begin(),
                make_second_range(Common).end());
  if (Anchor && !is_contained(Blocks, *Anchor))
    Blocks.insert(Blocks.begin(), *Anchor);
  return Blocks;
}

bool Seeds::watches(uint32_t Block) const {
  return distance(Block) <= Focus::Near ||
         Leads.lookup(Block).Hits + Leads.lookup(Block).Kept < CommonAfter;
}

double Seeds::priceOf(size_t Size, const Setup &How) {
  return double(Size + SmallSize) * (isLongPipeline(How.Passes) ? 10 : 1);
}

bool Seeds::wants(uint32_t Block, double Price, Ancestry From) const {
  Lead Own = Leads.lookup(Block);
  bool IsNear = Goal && distance(Block) <= Focus::Near;
  return Own.Kept < (IsNear && From == Ancestry::Outside ? SeedsWhenNear : 1) ||
         Price < 0.75 * Own.Cheapest;
}

/// Null if all have had the edits of that \p Kind.
Seeds::Seed *Seeds::findBest(EditKind Kind, Choices &Random) {
  Seed *Best = nullptr;
  double Most = 0;
  for (Seed &Each : All) {
    if (Each[Kind].IsDone)
      continue;
    // Many are nearly equal, and the smallest of those are much alike.
    double Luck = Goal ? double(Random.between(60, 100)) : 1,
           Fatigue = 1 + Each[Kind].Turns / (Kind == EditKind::Mix ? 2.0 : 8.0);
    // Of equals the latest is best, since it has found the rarer blocks.
    if (double Own = worthOf(Each) * Luck / Fatigue; Own >= Most)
      std::tie(Best, Most) = std::pair(&Each, Own);
  }
  return Best;
}

Expected<Case> Seeds::Seed::program() const {
  Case Whole = Bare.clone();
  Whole.Context = std::make_shared<LLVMContext>();
  if (Error E = parseModule(Text, *Whole.Context, "").moveInto(Whole.IR))
    return E;
  return Whole;
}

static bool canBeJudged(Case Program) {
  return any_of(runReference(Program, Effort::quick(),
                             [](const Function &) { return true; }),
                [](const ReferenceFunction &Each) {
                  return Each.Standing.Result == Verdict::Agree;
                });
}

/// Most neighbours of one that is undefined, or never ends, are so too. They
/// could only crash the compiler.
Seeds::Seed *Seeds::findBestThatRuns(EditKind Kind, Choices &Random) {
  constexpr double ForNoVerdict = 8;
  Seed *Best = findBest(Kind, Random);
  for (; Best && !std::exchange(Best->HasBeenRun, true) &&
         !canBeJudged(cantFail(Best->program()));
       Best = findBest(Kind, Random))
    Best->Price *= ForNoVerdict;
  return Best;
}

void Seeds::add(Case Program, double Price, ArrayRef<uint32_t> Blocks,
                Ancestry From) {
  size_t Size = Program.size();
  if (!Size || sizeOfNeighbour(*Program.IR) > MaxSeedSize)
    return;
  Seed New{
      .Text = printModule(*Program.IR), .Price = Price, .Family = LatestFamily};
  Program.Inputs.clear();
  Program.IR.reset();
  Program.Context.reset();
  New.Bare = std::move(Program);
  if (errorToBool(New.program().takeError()))
    return;
  if (!Goal || From == Ancestry::Outside || any_of(Blocks, [&](uint32_t Block) {
        return distance(Block) < Elsewhere && !Leads.lookup(Block).Kept;
      })) {
    New.Family = TurnsOfFamily.size();
    TurnsOfFamily.push_back(0);
  }
  for (uint32_t Block : Goal ? Blocks : ArrayRef<uint32_t>()) {
    Lead &Own = Leads[Block];
    Own.Cheapest = Own.Kept++ ? std::min(Own.Cheapest, Price) : Price;
  }
  SmallVector<uint32_t> Best(Blocks);
  sort(Best, [&](uint32_t A, uint32_t B) { return worthOf(A) > worthOf(B); });
  Best.truncate(std::min(Best.size(), Goal ? BlocksOfSeed : BlocksOfRewrite));
  if (All.size() == MaxSeeds) {
    std::vector<double> Worths;
    for (Seed &Each : All)
      Worths.push_back(worthOf(Each) *
                       !(!Goal && Each[EditKind::Change].IsDone));
    All.erase(std::next(All.begin(), min_element(Worths) - Worths.begin()));
  }
  New.Blocks = std::move(Best);
  All.push_back(std::move(New));
  All.back()[EditKind::Slice].IsDone =
      From == Ancestry::Neighbour || Size <= SmallSize;
}

Seeds::Batch Seeds::next(Choices &Random, Listener Listen) {
  auto Kind = EditKind(Random.weighted(Goal ? WithFocus : WithoutFocus));
  Seed *Own = findBestThatRuns(Kind, Random);
  // There are always more mixes.
  while (!Own)
    Own = findBestThatRuns(Kind = EditKind(size_t(Kind) + 1), Random);
  if (!(*Own)[EditKind::Slice].IsDone)
    Kind = EditKind::Slice;
  auto &[Untried, Turns, IsDone] = (*Own)[Kind];
  Batch Made{cantFail(Own->program()), Kind};
  if (Kind == EditKind::Answer && !Turns)
    Own->Heard = Listen(Made.Programs, Own->Blocks);
  size_t Size = sizeOfNeighbour(*Made.Programs.IR);
  Neighbours Near(*Made.Programs.IR, Own->Heard);
  bool IsNumbered = Kind != EditKind::Mix;
  if (Kind == EditKind::Slice && !Turns)
    append_range(Untried, reverse(seq(Near.count(Kind))));
  else if (IsNumbered && !Turns)
    append_range(Untried, reverse(Near.shuffle(Kind, Random)));
  for (size_t Left = BatchFunctions, Instructions = 0;
       Left && Instructions < BatchInstructions &&
       (!IsNumbered || !Untried.empty());
       --Left) {
    const Function *New =
        IsNumbered ? Near.add(Kind, Untried.back()) : Near.addMix(Random);
    Instructions += !New                      ? 0
                    : Kind == EditKind::Slice ? New->getInstructionCount()
                                              : Size;
    if (IsNumbered)
      Untried.pop_back();
  }
  ++Turns;
  LatestFamily = Own->Family;
  Anchor.reset();
  for (uint32_t Block : Own->Blocks)
    if (Block < Doubted && distance(Block) <= Focus::Near && Goal &&
        Kind != EditKind::Slice &&
        (!Anchor || worthOf(Block) > worthOf(*Anchor)))
      Anchor = Block;
  TurnsOfFamily[LatestFamily] += Goal != nullptr;
  IsDone = IsNumbered && Untried.empty();
  for (uint32_t Block : Goal ? Own->Blocks : ArrayRef<uint32_t>())
    ++Leads[Block].Turns;
  if (!Goal && Kind == EditKind::Slice) {
    Made.Vacated = std::move(Own->Blocks);
    All.remove_if([&](const Seed &Each) { return &Each == Own; });
  }
  return Made;
}
