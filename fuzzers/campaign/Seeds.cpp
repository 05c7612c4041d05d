//===- Seeds.cpp - Whose neighbours to try next ---------------------------===//

#include "fuzzers/campaign/Seeds.h"
#include "toolchain/Pipeline.h"

using namespace dissent;

static constexpr size_t MaxSeeds = 2000, MaxSeedSize = 300, BlocksOfSeed = 6;
static constexpr size_t BatchFunctions = 300, BatchInstructions = 2000;
/// A function this small is its own slice.
static constexpr size_t SmallSize = 5;
/// A block near the focus keeps several: the tests of a fold come in several
/// shapes, such as commuted or on vectors.
static constexpr unsigned SeedsWhenNear = 5;
/// A further block is left alone once it has proved common.
static constexpr unsigned CommonAfter = 8;
/// A seed's worth for each EditKind, and then for pairs.
static constexpr double ForEdits[] = {4, 1, 0.4}, ForPairs = 0.2;

unsigned Seeds::distance(uint32_t Block) const {
  return Goal && Block != Differs ? Goal->distance(Block) : 0;
}

double Seeds::worthOf(uint32_t Block) const {
  Lead Own = Leads.lookup(Block);
  return 1 / (std::pow(1 + distance(Block), 1.5) *
              std::sqrt(1 + Own.Hits + Own.Turns / 4.0));
}

double Seeds::worthOf(const Seed &Own) const {
  double Best = 0, Sum = 0;
  for (uint32_t Block : Own.Blocks) {
    double Each = worthOf(Block);
    Best = std::max(Best, Each);
    Sum += Each;
  }
  return (Best + Sum / 4) / Own.Price *
         (Own.Kind ? ForEdits[size_t(*Own.Kind)] / (1 + Own.Turns / 8.0)
                   : ForPairs / (1 + Own.Turns / 2.0));
}

double Seeds::countHits(ArrayRef<uint32_t> Blocks) {
  double Worth = 0;
  for (uint32_t Block : Blocks) {
    Worth += worthOf(Block) / (1 + Leads[Block].Hits);
    ++Leads[Block].Hits;
  }
  return Worth;
}

bool Seeds::watches(uint32_t Block) const {
  return distance(Block) <= Focus::Near ||
         Leads.lookup(Block).Hits + Leads.lookup(Block).Kept < CommonAfter;
}

double Seeds::priceOf(size_t Size, const Setup &How) {
  return double(Size + SmallSize) * (isLongPipeline(How.Passes) ? 10 : 1);
}

bool Seeds::wants(uint32_t Block, double Price, bool IsNeighbour) const {
  Lead Own = Leads.lookup(Block);
  bool IsNear = Goal && distance(Block) <= Focus::Near;
  return Own.Kept < (IsNear && !IsNeighbour ? SeedsWhenNear : 1) ||
         Price < 0.75 * Own.Cheapest;
}

std::list<Seeds::Seed>::iterator Seeds::findBest(bool Worst) {
  auto Best = All.end();
  double Most = -INFINITY;
  // Of equals the latest is best, since it has found the rarer blocks.
  for (auto Each = All.begin(); Each != All.end(); ++Each)
    if (double Own = worthOf(*Each) * (Worst ? -1 : 1);
        Own > Most || (Own == Most && !Worst))
      std::tie(Best, Most) = std::pair(Each, Own);
  return Best;
}

void Seeds::add(Case Program, ArrayRef<uint32_t> Blocks, bool IsSliced) {
  size_t Size = Program.size();
  if (!Size || Size > MaxSeedSize)
    return;
  double Price = priceOf(Size, Program.Options);
  for (uint32_t Block : Goal ? Blocks : ArrayRef<uint32_t>()) {
    Lead &Own = Leads[Block];
    Own.Cheapest = Own.Kept++ ? std::min(Own.Cheapest, Price) : Price;
  }
  SmallVector<uint32_t> Best(Blocks);
  sort(Best, [&](uint32_t A, uint32_t B) { return worthOf(A) > worthOf(B); });
  Best.truncate(std::min(Best.size(), BlocksOfSeed));
  // Only a focus can say whether a slice still reaches a block.
  EditKind First = Goal && !IsSliced && Size > SmallSize ? EditKind::Slice
                                                         : EditKind::Change;
  All.push_back({std::move(Program), std::move(Best), Price, First});
  if (All.size() > MaxSeeds)
    All.erase(findBest(/*Worst=*/true));
}

Seeds::Batch Seeds::next(Choices &Random) {
  auto Best = findBest();
  Seed &Own = *Best;
  Batch Made{Own.Program.clone(), Own.Kind == EditKind::Slice, !Own.Kind};
  Neighbours Near(*Made.Programs.IR);
  if (Own.Kind && !Own.Turns) {
    append_range(Own.Untried, reverse(seq(Near.count(*Own.Kind))));
    // A large seed is tried a part at a time, and each part should be varied.
    for (size_t Index : seq(Made.AreSlices ? 0 : Own.Untried.size()))
      std::swap(Own.Untried[Index], Own.Untried[Random.below(Index + 1)]);
  }
  for (size_t Left = BatchFunctions, Instructions = 0;
       Left && Instructions < BatchInstructions &&
       (!Own.Kind || !Own.Untried.empty());
       --Left) {
    const Function *New = Own.Kind ? Near.add(*Own.Kind, Own.Untried.back())
                                   : Near.addPair(Random);
    Instructions += !New             ? 0
                    : Made.AreSlices ? New->getInstructionCount()
                                     : Own.Program.size();
    if (Own.Kind)
      Own.Untried.pop_back();
  }
  ++Own.Turns;
  for (uint32_t Block : Goal ? Own.Blocks : ArrayRef<uint32_t>())
    ++Leads[Block].Turns;
  if (Own.Kind && Own.Untried.empty()) {
    Own.Turns = 0;
    Own.Kind = Own.Kind == EditKind::Growth
                   ? std::nullopt
                   : std::optional(EditKind(size_t(*Own.Kind) + 1));
  }
  return Made;
}
