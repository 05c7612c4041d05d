//===- Worker.h - One core's share of a campaign ----------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_WORKER_H
#define DISSENT_FUZZERS_WORKER_H

#include "fuzzers/Campaign.h"
#include "fuzzers/SharedState.h"

#include <atomic>

namespace dissent {

/// Generates and judges cases until \p Deadline. \p Report gets the counters
/// since its last call.
void runWorker(const CampaignPlan &Plan, unsigned Index, SharedState &Shared,
               double Deadline, function_ref<void(const Stats &)> Report);

} // namespace dissent

#endif
