//===- Survey.h - Which test to try next, under which passes ----*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_SURVEY_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_SURVEY_H

#include "fuzzers/campaign/Plan.h"
#include "fuzzers/campaign/directed/Clients.h"
#include "fuzzers/campaign/directed/TestOrder.h"

namespace dissent {

class Survey {
public:
  /// Each \p Worker has its own part of the plan's tests.
  Survey(const CampaignPlan &Plan, unsigned Worker, const Clients &Leading);

  /// A test that is worth this much is looked at more closely.
  static constexpr double Rewarding = 0.3;

  bool empty() const { return Order.empty() && Again.empty(); }
  /// Is given a test and its passes, and gives how much that was worth.
  using Attempt = function_ref<double(StringRef Text, const Setup &Line)>;
  /// Calls \p Try at most once. Gives whether it has taken up a new file.
  bool step(Choices &Random, Attempt Try);

private:
  const CampaignPlan &Plan;
  const Clients &Leading;
  TestOrder Order;
  /// The other RUN lines of tests that have paid.
  std::vector<std::pair<std::string, Setup>> Again;
  /// Tests without passes of their own, until there is a client.
  Flags PutOff;
};

} // namespace dissent

#endif
