//===- Seeds.h - Whose neighbours to try next -------------------*- C++ -*-===//
//
// A seed is a program that was among the first to reach a block. It is worth
// more the nearer that is to the focus, the rarer it is, and the smaller the
// seed.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_SEEDS_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_SEEDS_H

#include "fuzzers/campaign/directed/Focus.h"
#include "generators/neighbours/Neighbours.h"

#include <list>

namespace dissent {

/// What a program is to the seeds that there are.
enum class Ancestry : uint8_t { Outside, Neighbour };

class Seeds {
public:
  /// They stand for blocks that only what a patch compiles differently reaches,
  /// and only what it may compile wrongly.
  static constexpr uint32_t Differs = ~0U - 2, Doubted = ~0U - 3;

  /// Without a \p Goal, each block is seen only once.
  explicit Seeds(const Focus *Goal);

  /// A test or a generated batch has reached \p Blocks, each once for each of
  /// its functions that is known to. Gives how much that was worth.
  double countHits(ArrayRef<uint32_t> Blocks);
  /// What it takes to try the neighbours of \p Size instructions.
  static double priceOf(size_t Size, const Setup &How);
  /// Whether a program of that \p Price would be kept for \p Block. A neighbour
  /// must do better than others, since its seed is there already.
  bool wants(uint32_t Block, double Price, Ancestry From) const;
  /// Whether hits of \p Block can still teach anything.
  bool watches(uint32_t Block) const;
  /// Those for which it is worth knowing each function that reaches them.
  std::vector<uint32_t> blocksToRepeat() const;
  /// How much it says of a program to reach \p Block.
  double worthOf(uint32_t Block) const;
  unsigned distance(uint32_t Block) const;
  /// A neighbour is of the latest batch.
  void add(Case Program, double Price, ArrayRef<uint32_t> Blocks,
           Ancestry From);

  bool empty() const { return All.empty(); }
  struct Batch {
    Case Programs;
    EditKind Kind;
    /// Without a focus, a seed gives way to its smallest slices that reach its
    /// blocks. These must be watched again for that.
    SmallVector<uint32_t> Vacated;
  };
  /// Gives what the compiler compares on a program, which was kept for those
  /// blocks.
  using Listener =
      function_ref<std::vector<Comparand>(const Case &, ArrayRef<uint32_t>)>;
  /// The next neighbours of the most promising one.
  Batch next(Choices &Random, Listener Listen);
  /// Of the blocks near the focus that the seed of that batch was kept for, the
  /// one that says most. It repeats until it is taken.
  std::optional<uint32_t> takeAnchor() { return std::exchange(Anchor, {}); }

private:
  /// With one kind of edit.
  struct Progress {
    std::vector<size_t> Untried;
    unsigned Turns = 0;
    bool IsDone = false;
  };
  struct Seed {
    /// The program is kept as text. A module would keep alive the context of
    /// the batch that it came from, and that of its neighbours.
    Case Bare;
    std::string Text;
    /// Those that it was kept for.
    SmallVector<uint32_t> Blocks;
    double Price;
    size_t Family;
    std::array<Progress, EditKindCount> Edits;
    std::vector<Comparand> Heard;
    bool HasBeenRun = false;

    Expected<Case> program() const;
    Progress &operator[](EditKind Kind) { return Edits[size_t(Kind)]; }
  };
  struct Lead {
    /// The tests and drafts that have reached it, and their functions.
    unsigned Hits = 0, Visitors = 0;
    unsigned Kept = 0, Turns = 0;
    double Cheapest = 0;
  };

  double worthOf(const Seed &Own) const;
  Seed *findBest(EditKind Kind, Choices &Random);
  Seed *findBestThatRuns(EditKind Kind, Choices &Random);

  const Focus *Goal;
  std::vector<uint32_t> NearBlocks;
  std::list<Seed> All;
  /// By family: a seed, and those that descend from it and have come no further
  /// in the focus. Else the smallest test would soon have all the time.
  std::vector<unsigned> TurnsOfFamily;
  size_t LatestFamily = 0;
  std::optional<uint32_t> Anchor;
  /// By block.
  DenseMap<uint32_t, Lead> Leads;
};

} // namespace dissent

#endif
