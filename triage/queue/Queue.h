//===- Queue.h - Failures that wait for triage ------------------*- C++ -*-===//
//
// Each is a case in a campaign's pending/, whose name says what it is:
// KIND_BUCKET_ORACLE_PROPOSER_HASH.EXT. So the queue is copied and merged as
// files are, and outlives a kill.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_QUEUE_QUEUE_H
#define DISSENT_TRIAGE_QUEUE_QUEUE_H

#include "triage/queue/Buckets.h"

namespace dissent {

/// A failure in the queue. A case under any other name is one too, of a bucket
/// of its own.
struct Ticket {
  uint64_t Bucket = 0;
  /// If it is new, it fails the run.
  bool IsDecisive = true;
  /// Each try takes seconds.
  bool IsSlow = false;
  /// Both are empty if they are not known.
  std::string Oracle, ProposedBy;
  std::string Path;
};

class Queue {
public:
  Queue(std::string Campaign, BucketTable &Buckets)
      : Campaign(std::move(Campaign)), Buckets(Buckets) {}

  /// Counts a hit, and says whether it has been queued: the first, second,
  /// fourth and so on of a bucket are. One that \p IsUrgent is too, while few
  /// of its bucket wait. Of the others, a sample is kept.
  bool offer(Ticket New, bool IsUrgent, function_ref<Case()> Make);

  /// Those whose bucket nobody has claimed; the least examined first, and of
  /// those the ones whose group has had least.
  ArrayRef<Ticket> waiting();
  bool isUnseen(const Ticket &Listed) const {
    return !Buckets[Listed.Bucket].Examined;
  }
  /// Whether this process has got \p Key for its own: a bucket, or the hash of
  /// any other piece of work.
  bool claim(uint64_t Key);
  bool isClaimed(uint64_t Key) const { return Buckets[Key].IsClaimed; }
  void release(uint64_t Key);

  /// Removes \p Done, and ends the claim. If it \p WasNew, its bucket is
  /// sampled as a fresh one.
  void close(const Ticket &Done, bool WasNew);
  /// The same for one that has turned out not to be decisive.
  void demote(Ticket Older);

  /// Leaves \p Stuck, which cannot be judged, to a later run.
  void setAside(const Ticket &Stuck);

  /// Keeps the case in excused/, unless that has \p Most of this \p Name.
  void keepSample(const Twine &Name, function_ref<Case()> Make,
                  unsigned Most = 3) const;
  /// Queues the samples of this \p Name again.
  void reopenSamples(const Twine &Name);

  /// The decisive tickets in buckets that no examination has ended on, but for
  /// those that have been set aside.
  size_t countUndecided() const;

private:
  std::vector<Ticket> list() const;
  std::string pathOf(const Ticket &Listed, StringRef Last) const;

  std::string Campaign;
  BucketTable &Buckets;
  std::vector<Ticket> Waiting;
  std::optional<uint64_t> ListedAt;
};

} // namespace dissent

#endif
