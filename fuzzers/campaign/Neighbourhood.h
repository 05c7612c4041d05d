//===- Neighbourhood.h - What a patch compiles differently ------*- C++ -*-===//
//
// LLVM's tests reach nearly every fold. The first few functions to reach each
// block of the focus are seeds, and their neighbours are compiled with and
// without the patch. Only those that differ are judged, since compiling twice
// takes far less time than that.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_NEIGHBOURHOOD_H
#define DISSENT_FUZZERS_CAMPAIGN_NEIGHBOURHOOD_H

#include "fuzzers/campaign/Focus.h"
#include "fuzzers/campaign/TestOrder.h"
#include "fuzzers/campaign/Workbench.h"

namespace dissent {

class Neighbourhood {
public:
  /// The plan has a focus and a baseline, and \p Tools its probe. Each
  /// \p Worker has its own part of the tests. Time goes to \p Spent.
  Neighbourhood(Workbench &Bench, const Compiler &Tools, unsigned Worker,
                Costs &Spent);

  bool hasTests() const { return !Tests.empty(); }
  bool hasSeeds() const { return !Seeds.empty(); }
  bool hasSpentSeeds() const { return !SpentSeeds.empty(); }

  // Each gives the functions that are compiled differently, if there are any.

  /// Tries the next test, for seeds.
  std::optional<Case> survey(Choices &Random);
  /// Tries the next neighbours of the most promising seed.
  std::optional<Case> tryEdits(Choices &Random);
  /// Draws pairs of edits, for a seed whose single ones have all been tried.
  std::optional<Case> tryPairs(Choices &Random);

  /// Takes seeds from a generator's case \p C, which has reached \p Found.
  void learn(const Discovery &Found, const Case &C);

private:
  struct Seed {
    /// A module with the function \p Name.
    Case Program;
    std::string Name;
    /// How many seeds that differed lie between this and a block's own.
    unsigned Depth = 0;
    /// The edits that are left, from its first turn on.
    std::vector<size_t> Untried;
  };

  /// By function: the fewest others that were earlier at a block of its.
  StringMap<unsigned> countHits(const Discovery &Found, bool IsTest);
  void addSeed(const Case &C, StringRef Name, double Factor,
               unsigned Depth = 0);
  std::optional<Case> keepDiffering(Case Batch, unsigned Depth);

  Workbench &Bench;
  const Focus &Goal = *Bench.Plan.Goal;
  const Compiler &Tools;
  Costs &Spent;
  TestOrder Tests;
  /// By block: how many other programs have reached it, and how many tests.
  DenseMap<uint32_t, std::array<unsigned, 2>> Hits;
  /// The lowest key first. It grows with a seed's size and its turns.
  std::multimap<double, Seed> Seeds, SpentSeeds;
};

} // namespace dissent

#endif
