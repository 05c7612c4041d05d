//===- Neighbourhood.h - A search near what gets far ------------*- C++ -*-===//
//
// LLVM's tests reach nearly every fold, and a bug is usually near one of them.
// So they are surveyed for seeds, as are the generators' programs, and the
// neighbours of those are tried. With a patch, only what it compiles
// differently is judged.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_NEIGHBOURHOOD_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_NEIGHBOURHOOD_H

#include "fuzzers/campaign/directed/Harvest.h"
#include "fuzzers/campaign/directed/Survey.h"
#include "oracles/Judge.h"

namespace dissent {

/// Its steps give the functions to judge, if there are any.
class Neighbourhood {
public:
  /// \p Tools has the plan's probe. Each \p Worker has its own part of the
  /// tests. Time goes to \p Spent.
  Neighbourhood(Workbench &Bench, const Compiler &Tools, unsigned Worker,
                Costs &Spent);

  bool hasTests() const { return !Tests.empty(); }
  bool hasSeeds() const { return !Pool.empty(); }

  /// Tries the next few tests.
  std::optional<Case> survey(Choices &Random);
  /// Tries the next neighbours of the most promising seed.
  std::optional<Case> tryEdits(Choices &Random);
  /// With a focus: leaves of a generator's \p Draft what the patch compiles
  /// differently, perhaps under another setup. Gives how much it was worth.
  double sift(Case &Draft, Choices &Random);
  /// \p C has been judged whole, and has been the first to reach \p Found.
  void learn(const Case &C, const Judgement &Result, const Discovery &Found,
             Ancestry From);

private:
  /// What has come of compiling a program.
  struct Outcome {
    /// Its functions that the two compilers make something else of.
    Flags Differing;
    /// They have ended differently, on any of its functions.
    bool HasFailed = false;
  };

  void keepOne(const Case &C, Flags Names, uint32_t Block);
  void keepDiffering(const Case &C, const Judgement &Result);
  double tryTest(StringRef FileText, const Setup &Line,
                 std::optional<Case> &ToJudge);
  Outcome compare(Case &Batch, Ancestry From, unsigned Halvings = 3);
  std::optional<Case> select(const Case &Batch, Outcome Seen, Choices &Random);
  std::optional<Case> keep(const Case &Batch, const Flags &Names);
  double countHits(const Discovery &Found, const Setup &How);
  double splitPipeline(const Case &C, const Discovery &Found);
  void tryAnalyses(const Case &C, const Discovery &Found);
  void pace(double Worth);
  void adoptClient(Case &C, Choices &Random) const;

  Workbench &Bench;
  const CampaignPlan &Plan = Bench.Plan;
  const Compiler &Tools;
  const SharedState::Work &Latest;
  Seeds Pool{Plan.Goal};
  Scout Ahead;
  Harvest Picked{Plan.Goal, Pool, Ahead};
  Clients Leading;
  Survey Tests;
  /// Of the batch that is being judged.
  StringSet<> Differing;
  Ancestry DifferingFrom = Ancestry::Outside;
  unsigned PipelinesToSplit = 6;
  /// It counts only the tries that lead nowhere.
  unsigned AnalysesToTry = 4;
  /// Since a test or a draft was last rewarding.
  unsigned BarrenSteps = 0;
};

} // namespace dissent

#endif
