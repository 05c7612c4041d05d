//===- Harvest.cpp - Taking seeds from what has been compiled -------------===//

#include "fuzzers/campaign/directed/Harvest.h"
#include "generators/RunLines.h"
#include "generators/neighbours/Placeholders.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"

using namespace dissent;

/// Without a focus, a larger function has too many neighbours for its blocks.
static constexpr size_t MostInstructions = 24;
/// Of one test.
static constexpr size_t MostCandidates = 50;

const Function *dissent::entryFor(const Case &C, StringRef Name) {
  constexpr unsigned MostCallers = 8;
  const Function *F = C.IR->getFunction(Name);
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

double dissent::priceOf(const Function &F, const Setup &How) {
  // Few of its neighbours can be judged.
  constexpr double ForPlaceholders = 3;
  // Wide types are slow to split into registers, and have too many values to
  // try.
  double BitsOfOne = isForCodegen(How) ? 64 : 256, Size = 0;
  for (const Instruction &I : instructions(F))
    Size +=
        1 + double(I.getType()->getPrimitiveSizeInBits().getKnownMinValue()) /
                BitsOfOne;
  return Seeds::priceOf(size_t(Size), How) *
         (hasPlaceholders(F) ? ForPlaceholders : 1);
}

Case dissent::seedOf(const Case &C, ArrayRef<std::string> Names) {
  Case Alone = C.only(Names);
  Alone.Inputs.clear();
  Alone.FromFrontend = false;
  StripDebugInfo(*Alone.IR);
  return Alone;
}

/// The fewest functions of \p C that halving leaves, which reach \p Block.
std::optional<Case> Harvest::narrow(const Case &C, uint32_t Block) {
  Flags Names = C.entryNames();
  while (Names.size() > 1) {
    std::array<Flags, 2> Halves = halveFunctions(Names, "");
    auto *Reaching = find_if(Halves, [&](const Flags &Part) {
      return is_contained(Ahead.look(C.only(Part)).Blocks, Block);
    });
    if (Reaching == Halves.end())
      break;
    Names = *Reaching;
  }
  return Names.empty() ? std::nullopt : std::optional(seedOf(C, Names));
}

/// By the function to call, which is null if it is not known.
static auto blocksByEntry(const Case &C, const Discovery &Found) {
  MapVector<const Function *, SmallSetVector<uint32_t, 8>> BlocksOf;
  for (auto [Block, Name] : zip(Found.Blocks, Found.Functions))
    BlocksOf[entryFor(C, Name)].insert(Block);
  return BlocksOf.takeVector();
}

/// Whatever runs the patch may run new code beside it.
bool Harvest::isWanted(uint32_t Block) const {
  return (Goal && !Pool.distance(Block)) ||
         Pool.wants(Block, /*Price=*/INFINITY, Ancestry::Outside);
}

bool Harvest::wantsAny(const Discovery &Found) const {
  return any_of(Found.Blocks, [&](uint32_t Block) { return isWanted(Block); });
}

Flags Harvest::candidates(const Case &Test, const Discovery &Found) const {
  std::multimap<double, std::string, std::greater<>> ByWorth;
  for (const auto &[F, Blocks] : blocksByEntry(Test, Found)) {
    double Worth = 0;
    for (uint32_t Block : Blocks)
      Worth += isWanted(Block) ? Pool.worthOf(Block) : 0;
    if (Worth && !F)
      return Test.entryNames();
    if (Worth)
      ByWorth.emplace(Worth / Seeds::priceOf(F->getInstructionCount(), {}),
                      F->getName());
  }
  Flags Names;
  for (const std::string &Name : make_second_range(ByWorth))
    if (Names.size() < MostCandidates)
      Names.push_back(Name);
  return Names;
}

Flags Harvest::take(const Case &C, const Discovery &Found, Ancestry From) {
  // The cheapest have the first pick.
  std::multimap<double, std::pair<const Function *, SmallVector<uint32_t>>> All;
  for (auto &[F, Blocks] : blocksByEntry(C, Found))
    All.emplace(F ? priceOf(*F, C.Options)
                  : Seeds::priceOf(C.size(), C.Options),
                std::pair(F, Blocks.takeVector()));
  Flags Taken;
  for (auto &[Price, Own] : All) {
    auto &[F, Blocks] = Own;
    auto IsWanted = [&](uint32_t Block) {
      return Pool.wants(Block, Price, From) &&
             (F || !Goal || Goal->contains(Block));
    };
    auto Last = find_if(reverse(Blocks), IsWanted);
    if (Last == Blocks.rend())
      continue;
    uint32_t Telling = *Last;
    // It is worth more for what it runs of the patch.
    erase_if(Blocks, [&](uint32_t Block) {
      return !IsWanted(Block) && (!Goal || Pool.distance(Block));
    });
    if (F) {
      Taken.push_back(F->getName().str());
      if (Goal || F->getInstructionCount() <= MostInstructions)
        Pool.add(seedOf(C, Taken.back()), Price, Blocks, From);
      continue;
    }
    // A pass on the whole module names no function. It runs the blocks that are
    // needed for all modules first.
    if (std::optional<Case> Part =
            Goal && Pool.watches(Telling) ? narrow(C, Telling) : std::nullopt) {
      double OfPart = Seeds::priceOf(Part->size(), C.Options);
      Pool.add(std::move(*Part), OfPart, Blocks, From);
    }
  }
  return Taken;
}
