//===- Buckets.h - Sorting failures without a compiler run ------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_QUEUE_BUCKETS_H
#define DISSENT_TRIAGE_QUEUE_BUCKETS_H

#include "oracles/Trial.h"
#include <atomic>

namespace dissent {

/// Failures of one bucket are likely to be one bug. That orders the work, and
/// excuses none. \p Run has given \p Found, and is asked only for what it has.
uint64_t bucketOf(Trial &Run, const Failure &Found);

/// The key of the buckets with one pipeline or target that fail in one way.
inline uint64_t groupOf(uint64_t Bucket) { return (Bucket >> 32 | 1) << 32; }

/// What one run has seen of a bucket.
struct BucketState {
  std::atomic<uint64_t> Key;
  /// Since it last held a new bug.
  std::atomic<uint32_t> Hits;
  std::atomic<uint32_t> Waiting, Examined;
  /// A process is working on it, or has found that it cannot.
  std::atomic<bool> IsClaimed;
  std::atomic<bool> HasSample;
};

/// It may lie in memory that processes share, and is empty if that is zeroed.
class BucketTable {
public:
  BucketState &operator[](uint64_t Bucket);

  /// Goes up with each change to the queue or to the findings.
  std::atomic<uint64_t> Changes;

private:
  std::array<BucketState, 1 << 18> Slots;
};

} // namespace dissent

#endif
