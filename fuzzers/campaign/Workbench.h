//===- Workbench.h - What the parts of one worker share ---------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_WORKBENCH_H
#define DISSENT_FUZZERS_CAMPAIGN_WORKBENCH_H

#include "fuzzers/campaign/Ledger.h"
#include "fuzzers/campaign/Plan.h"
#include "fuzzers/campaign/Steering.h"
#include "fuzzers/campaign/Yield.h"
#include "triage/queue/Queue.h"

namespace dissent {

struct Workbench {
  const CampaignPlan &Plan;
  SharedState &Shared;
  Scheduler Schedule;
  Ledger Counts{Shared};
  Queue Pending{Plan.Folder, Shared.Buckets};
  Steering Steer;
  CauseYield Causes;

  /// A step of \p A has taken \p Seconds. Gives what it is charged.
  double charge(Activity A, double Seconds) {
    Counts["activities/" + name(A)] += Seconds;
    return Schedule.charge(A, Seconds);
  }
};

} // namespace dissent

#endif
