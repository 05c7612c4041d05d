//===- SharedState.h - What a campaign's processes share --------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_SHAREDSTATE_H
#define DISSENT_FUZZERS_SHAREDSTATE_H

#include "program/Case.h"
#include "program/Drops.h"
#include <atomic>

namespace dissent {

/// In memory that the supervisor and all workers share.
struct SharedState {
  static constexpr unsigned MaxJobs = 1024;

  /// What a worker is on, in case it dies.
  struct Work {
    /// Null while it is on pending/. A fork has our addresses.
    const struct GeneratorRow *Row;
    uint64_t Seed;
    StringRef TripleName;
  };
  /// The first of one kind of drop.
  struct Example {
    std::atomic<bool> Taken;
    std::array<char, 400> Text;
  };

  std::atomic<uint64_t> NextCase;
  /// Only one worker takes pending/, and only once: a case there may be what
  /// killed the last one.
  std::atomic<bool> Resumed;
  std::array<Work, MaxJobs> Latest;
  std::array<Example, 64> Examples;
};

} // namespace dissent

#endif
