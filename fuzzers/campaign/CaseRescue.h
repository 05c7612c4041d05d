//===- CaseRescue.h - Keeping the case that a worker died on ----*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_CASERESCUE_H
#define DISSENT_FUZZERS_CAMPAIGN_CASERESCUE_H

#include "fuzzers/campaign/Plan.h"
#include "fuzzers/campaign/SharedState.h"

namespace dissent {

/// While this lives, a fatal signal writes \p C to the campaign's unjudged/.
class CaseInHand {
public:
  CaseInHand(const CampaignPlan &Plan, const SharedState::Work &Latest,
             const Case &C);
  CaseInHand(const CaseInHand &) = delete;
  CaseInHand &operator=(const CaseInHand &) = delete;
  ~CaseInHand();
};

/// In the supervisor: the file that holds the case of a dead worker, or "". If
/// the worker could write none, the case is made again from its seed.
std::string recoverCase(const CampaignPlan &Plan,
                        const SharedState::Work &Latest);

} // namespace dissent

#endif
