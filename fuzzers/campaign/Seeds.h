//===- Seeds.h - Whose neighbours to try next -------------------*- C++ -*-===//
//
// A seed is a program that was among the first to reach a block. It is worth
// more the nearer that is to the focus, the rarer it is, and the smaller the
// seed.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_SEEDS_H
#define DISSENT_FUZZERS_CAMPAIGN_SEEDS_H

#include "fuzzers/campaign/Focus.h"
#include "generators/neighbours/Neighbours.h"

#include <list>

namespace dissent {

class Seeds {
public:
  /// Stands for a block that only what a patch compiles differently reaches.
  static constexpr uint32_t Differs = ~0U - 2;

  /// Without a \p Goal, each block is seen only once.
  explicit Seeds(const Focus *Goal) : Goal(Goal) {}

  /// A test or a generated batch has reached \p Blocks. Gives how much that was
  /// worth.
  double countHits(ArrayRef<uint32_t> Blocks);
  /// What it takes to try the neighbours of \p Size instructions.
  static double priceOf(size_t Size, const Setup &How);
  /// Whether a program of that \p Price would be kept for \p Block. A neighbour
  /// must do better than others, since its seed is there already.
  bool wants(uint32_t Block, double Price, bool IsNeighbour) const;
  /// Whether hits of \p Block can still teach anything.
  bool watches(uint32_t Block) const;
  void add(Case Program, ArrayRef<uint32_t> Blocks, bool IsSliced);

  bool empty() const { return All.empty(); }
  struct Batch {
    Case Programs;
    bool AreSlices, ArePairs;
  };
  /// The next neighbours of the most promising one.
  Batch next(Choices &Random);

private:
  struct Seed {
    Case Program;
    /// Those that it was kept for.
    SmallVector<uint32_t> Blocks;
    double Price;
    /// The edits that it is at; none once it has had them all.
    std::optional<EditKind> Kind;
    std::vector<size_t> Untried;
    /// Its batches of that kind.
    unsigned Turns = 0;
  };
  struct Lead {
    unsigned Hits = 0, Kept = 0, Turns = 0;
    double Cheapest = 0;
  };

  unsigned distance(uint32_t Block) const;
  double worthOf(uint32_t Block) const;
  double worthOf(const Seed &Own) const;
  std::list<Seed>::iterator findBest(bool Worst = false);

  const Focus *Goal;
  std::list<Seed> All;
  /// By block.
  DenseMap<uint32_t, Lead> Leads;
};

} // namespace dissent

#endif
