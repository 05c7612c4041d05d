//===- Pursuit.cpp - Steers a worker towards the focus --------------------===//

#include "fuzzers/campaign/directed/Pursuit.h"
#include "generators/Variants.h"

using namespace dissent;

/// A block that this many batches reach by chance needs no help, and one that
/// only variants reach is watched for this many of them.
static constexpr unsigned CommonAfter = 24;
static constexpr size_t SeedsForBlock = 4;

/// Small seeds are best, but not small types: in a bit or two, most wrong folds
/// are right.
static size_t costOf(const Case &Seed) {
  size_t Cost = Seed.size();
  for (const Function &F : *Seed.IR)
    for (const Instruction &I : instructions(F))
      if (isa<BinaryOperator>(I) && I.getType()->getScalarSizeInBits() < 8)
        Cost += 12;
  return Cost;
}

size_t Pursuit::learn(Discovery &Found, const Case &C, bool WasPursued,
                      bool GeneratedCode) {
  Discovery Rest;
  StringMap<std::shared_ptr<const Case>> Alone;
  size_t Rare = 0;
  for (auto [Block, Function] : zip(Found.Blocks, Found.Functions)) {
    if (!Goal.contains(Block) || !Leads.contains(Block)) {
      Rest.Blocks.push_back(Block);
      Rest.Functions.push_back(Function);
    }
    if (!Goal.contains(Block))
      continue;
    Goal.noteRun(Block);
    Lead &Own = Leads[Block];
    Own.ByChance += !WasPursued;
    bool IsPrize = !Goal.isHelper(Block) && !Own.ByChance;
    if (!Goal.isFrontier(Block) && !IsPrize &&
        (WasPursued || Own.ByChance > 1) && !Own.Seeds.empty())
      continue;
    if (Own.ByChance < CommonAfter || Goal.isNamed())
      Probe.forget(Block);
    Rare += Own.ByChance < CommonAfter;
    if (!C.IR || C.hasMain())
      continue;

    // A tool of another build does not say which function it was compiling.
    std::shared_ptr<const Case> &Seed = Alone[Function];
    if (!Seed) {
      Case Kept = is_contained(C.entries(), C.IR->getFunction(Function))
                      ? C.only(Function)
                      : C.clone();
      Kept.OptimizerOnly = !GeneratedCode;
      Seed = std::make_shared<Case>(std::move(Kept));
    }
    Own.Seeds.insert(partition_point(Own.Seeds,
                                     [&](const auto &Other) {
                                       return costOf(*Other) < costOf(*Seed);
                                     }),
                     Seed);
    Own.Seeds.resize(std::min(Own.Seeds.size(), SeedsForBlock));
  }
  Found = std::move(Rest);
  return Rare;
}

std::optional<Case> Pursuit::next(Choices &Random) {
  // What has just run for the first time is what has been tested least, and a
  // branch that has gone only one way hides more.
  SmallVector<unsigned> Weights;
  for (const auto &[Block, Own] : Leads) {
    double Rarity = 1.0 / (1 + std::min(Own.ByChance, CommonAfter));
    double Promise = Goal.isFrontier(Block) ? 1 / (1 + Own.Tries / 8.0)
                     : Goal.isHelper(Block) || Own.ByChance
                         ? 0.2 / (1 + Own.Tries)
                         : 2 / (1 + Own.Tries / 8.0);
    Weights.push_back(Own.Seeds.empty() ? 0
                                        : unsigned(40'000 * Rarity * Promise));
  }
  if (all_of(Weights, [](unsigned Each) { return !Each; }))
    return std::nullopt;
  Lead &Chosen =
      std::next(Leads.begin(), ptrdiff_t(Random.weighted(Weights)))->second;
  ++Chosen.Tries;
  const Case &Seed = *Random.pick(Chosen.Seeds);
  std::optional<Case> Batch = variantsOf(Seed, Random);
  if (Batch)
    Batch->OptimizerOnly = Seed.OptimizerOnly;
  return Batch;
}
