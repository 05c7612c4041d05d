//===- SharedState.h - What a campaign's processes share --------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_SHAREDSTATE_H
#define DISSENT_FUZZERS_CAMPAIGN_SHAREDSTATE_H

#include "triage/queue/Buckets.h"

namespace dissent {

/// In memory that the supervisor and all workers share.
struct SharedState {
  static constexpr unsigned MaxJobs = 1024;

  /// What a worker is on, in case it dies.
  struct Work {
    /// Null while it is on the queue. A fork has our addresses.
    const struct GeneratorRow *Row;
    uint64_t Seed;
    StringRef TripleName;
    bool PrefersSinglePass;
    /// Its case comes from other programs, and not from that seed alone.
    bool IsDirected;
  };
  /// The first of one kind of drop.
  struct Example {
    std::atomic<bool> Taken;
    std::array<char, 400> Text;
  };

  /// The number of the next batch in the campaign, and of the first in this
  /// run.
  std::atomic<uint64_t> NextCase;
  uint64_t FirstCase;
  /// A finding fails this run.
  std::atomic<bool> IsRed;
  BucketTable Buckets;
  std::array<Work, MaxJobs> Latest;
  std::array<Example, 64> Examples;
};

} // namespace dissent

#endif
