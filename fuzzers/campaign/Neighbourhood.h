//===- Neighbourhood.h - A search near what gets far ------------*- C++ -*-===//
//
// LLVM's tests reach nearly every fold, and a bug is usually near one of them.
// So they are surveyed for seeds, as are the generators' programs, and the
// neighbours of those are tried. With a patch, only what it compiles
// differently is judged.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_NEIGHBOURHOOD_H
#define DISSENT_FUZZERS_CAMPAIGN_NEIGHBOURHOOD_H

#include "fuzzers/campaign/Scout.h"
#include "fuzzers/campaign/TestOrder.h"

namespace dissent {

/// Its steps give the functions to judge, if there are any.
class Neighbourhood {
public:
  /// \p Tools has the plan's probe. Each \p Worker has its own part of the
  /// tests. Time goes to \p Spent.
  Neighbourhood(Workbench &Bench, const Compiler &Tools, unsigned Worker,
                Costs &Spent);

  bool hasTests() const { return !Tests.empty() || !Untried.empty(); }
  bool hasSeeds() const { return !Pool.empty(); }

  /// Tries the next few tests.
  std::optional<Case> survey(Choices &Random);
  /// Tries the next neighbours of the most promising seed.
  std::optional<Case> tryEdits(Choices &Random);
  /// With a focus: leaves of a generator's \p Draft what the patch compiles
  /// differently, perhaps under another setup. Gives how much it was worth.
  double sift(Case &Draft, Choices &Random);
  /// Without one: takes seeds from \p C, which has been the first to reach
  /// \p Found.
  void learn(const Case &C, const Discovery &Found);

private:
  enum class Source : uint8_t { Outside, Neighbour, Slice };

  std::optional<Case> tryTest(const std::string &Path, const Setup &Line);
  std::optional<Case> tryBatch(Case Batch, Source From, Choices &Random);
  Flags compare(Case &Batch, Source From, unsigned Halvings);
  void countHits(const Discovery &Found, const Setup &How);
  bool wantsAny(const Discovery &Found, bool IsNeighbour) const;
  Flags takeSeeds(const Case &C, const Discovery &Found, Source From);
  void takeMoreSeeds(const Case &Test, Flags Taken);
  std::optional<Case> narrow(const Case &C, uint32_t Block);
  std::optional<Case> keep(const Case &Batch, const Flags &Names);
  void findClients(const Case &C, const Discovery &Found);
  std::optional<Setup> pickClient(Choices &Random) const;
  void adoptClient(Case &C, Choices &Random) const;

  Workbench &Bench;
  const CampaignPlan &Plan = Bench.Plan;
  const Compiler &Tools;
  const SharedState::Work &Latest;
  Seeds Pool{Plan.Goal};
  Scout Ahead;
  TestOrder Tests;
  /// The other RUN lines of tests that have paid.
  std::vector<std::pair<std::string, Setup>> Untried;
  /// Tests without passes of their own, until there is a client.
  Flags PutOff;
  /// Of the test or the draft in hand.
  double Worth = 0;
  /// The two compilers have ended differently, on any of its functions.
  bool HasFailed = false;

  /// Passes that lead to the focus.
  struct Client {
    Setup How;
    double Worth = 0;
  };
  std::map<std::string, Client> Clients;
  unsigned PipelinesToSplit = 3;
};

} // namespace dissent

#endif
