//===- Scout.h - Compiling without judging ----------------------*- C++ -*-===//
//
// To compile a batch twice takes far less time than to judge it. That tells
// what it reaches, and which of its functions a patch makes any difference to.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_SCOUT_H
#define DISSENT_FUZZERS_CAMPAIGN_SCOUT_H

#include "fuzzers/campaign/Seeds.h"
#include "fuzzers/campaign/Workbench.h"

namespace dissent {

class Scout {
public:
  /// \p Tools has the plan's probe. Time goes to \p Spent.
  Scout(const CampaignPlan &Plan, const Compiler &Tools, const Seeds &Pool,
        Costs &Spent);

  struct Sighting {
    Compiled Run;
    /// With a focus, the blocks of that. Otherwise those that are new.
    Discovery Reached;
  };
  /// Runs the optimizer on \p IR, or else the code generator, if \p How is for
  /// that.
  Sighting compile(StringRef IR, const Setup &How, bool NamesFunctions = true);
  /// The same on the baseline.
  Compiled compileBefore(StringRef IR, const Setup &How);
  /// The functions of \p Batch that those two runs have made something else of.
  Flags findDiffering(Case &Batch, StringRef IR, Compiled New, Compiled Old);

private:
  const Focus *Goal;
  const Seeds &Pool;
  Costs &Spent;
  /// Another worker must not use up the breakpoints that this one goes by.
  std::unique_ptr<Coverage> OwnProbe;
  Compiler Tools;
};

} // namespace dissent

#endif
