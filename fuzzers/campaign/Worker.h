//===- Worker.h - One core's share of a campaign ----------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_WORKER_H
#define DISSENT_FUZZERS_CAMPAIGN_WORKER_H

#include "fuzzers/campaign/Plan.h"
#include "fuzzers/campaign/SharedState.h"
#include "triage/store/Stats.h"

namespace dissent {

/// Fuzzes and triages until \p Deadline. All workers give one \p SharedFolder.
/// \p Report gets the counters since its last call.
void runWorker(const CampaignPlan &Plan, unsigned Index, SharedState &Shared,
               double Deadline, const std::string &SharedFolder,
               function_ref<void(const Stats &)> Report);

} // namespace dissent

#endif
