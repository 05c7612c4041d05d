//===- Scout.h - Compiling without judging ----------------------*- C++ -*-===//
//
// To compile a batch twice takes far less time than to judge it. That tells
// what it reaches, and which of its functions a patch makes any difference to.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_SCOUT_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_SCOUT_H

#include "fuzzers/campaign/Workbench.h"
#include "fuzzers/campaign/directed/Seeds.h"

namespace dissent {

class Scout {
public:
  /// \p Tools has the plan's probe. Time goes to \p Spent.
  Scout(const CampaignPlan &Plan, const Compiler &Tools, const Seeds &Pool,
        Costs &Spent);

  /// With a focus, the blocks to look for.
  enum class Range : uint8_t {
    /// Its own.
    Focus,
    /// Also any other that no function which runs the patch has reached before.
    /// Those show what else can be going on when the patch runs.
    All
  };
  struct Sighting {
    Compiled Run;
    /// Without a focus, the blocks that are new.
    Discovery Reached;
  };
  /// Runs the optimizer on \p IR, or else the code generator, if \p How is for
  /// that.
  Sighting compile(StringRef IR, const Setup &How, Range Wanted = Range::Focus);
  /// The same on the baseline.
  Compiled compileBefore(StringRef IR, const Setup &How);
  /// Only what \p C reaches under its options.
  Discovery look(const Case &C);
  /// The numbers that the compiler compares on \p C: near the focus, or else at
  /// the end of those \p Blocks whose branch has gone only one way.
  std::vector<Comparand> listen(const Case &C, ArrayRef<uint32_t> Blocks);
  /// The functions of \p Batch that those two runs have made something else of.
  Flags findDiffering(Case &Batch, StringRef IR, Compiled New, Compiled Old);

private:
  Coverage &probeFor(Range Wanted);
  Discovery keepRelevant(const Discovery &Found, Coverage &Probe);

  const CampaignPlan &Plan;
  const Focus *Goal = Plan.Goal;
  const Seeds &Pool;
  Costs &Spent;
  Compiler Tools;
  /// By Range. Another worker must not use up the breakpoints that this one
  /// goes by.
  std::array<std::unique_ptr<Coverage>, 2> OwnProbes;
  /// Others come to the focus only in the matchers that they share with it.
  StringSet<> PassesThatLead;
  /// How often a block has been reached by a function that ran no patch.
  DenseMap<uint32_t, unsigned> Wasted;
};

} // namespace dissent

#endif
