//===- Worker.h - One core's share of a campaign ----------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_WORKER_H
#define DISSENT_FUZZERS_WORKER_H

#include "fuzzers/Campaign.h"

#include <atomic>

namespace dissent {

/// In memory that the supervisor and all workers share.
struct SharedState {
  static constexpr unsigned MaxJobs = 1024;
  std::atomic<uint64_t> NextCase;
  /// Only one worker takes pending/, and only once: a case there may be what
  /// killed the last one.
  std::atomic<bool> Resumed;
  /// What each worker is on, in case it dies.
  struct {
    std::array<char, 16> Generator;
    uint64_t Seed;
  } Latest[MaxJobs];
};

/// Generates and judges cases until \p Deadline. \p Report gets the counters
/// since its last call.
void runWorker(const CampaignPlan &Plan, unsigned Index, SharedState &Shared,
               double Deadline, function_ref<void(const Stats &)> Report);

} // namespace dissent

#endif
