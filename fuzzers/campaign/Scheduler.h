//===- Scheduler.h - What a worker does next --------------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_SCHEDULER_H
#define DISSENT_FUZZERS_CAMPAIGN_SCHEDULER_H

#include "program/LLVM.h"
#include <bitset>

namespace dissent {

/// Each has a row in the table of shares.
enum class Activity : uint8_t {
  // Fuzzing.
  SinglePasses,
  Pipelines,
  Mission,
  Polly,
  Focus,
  Survey,
  Edits,
  // Triage.
  Examining,
  SlowFailures,
  MinorFailures,
  Finishing,
  // What examining is charged to when it has found a new bug.
  NewBugs,
  // What a batch may get besides.
  Solver,
  GuardedHeap,
  ShuffledHeap,
  BaselineOutput
};
constexpr size_t ActivityCount = size_t(Activity::BaselineOutput) + 1;

inline bool isFuzzing(Activity A) { return A < Activity::Examining; }
/// Fuzzing that starts from programs, and not from a generator.
inline bool isDirected(Activity A) {
  return A >= Activity::Focus && isFuzzing(A);
}
inline bool isTriage(Activity A) {
  return A >= Activity::Examining && A < Activity::NewBugs;
}
/// As stats.json has it.
StringRef name(Activity A);

/// The generators that have the share of the mission, with spaces between.
extern const StringLiteral MissionGenerators;

/// Each has a column in that table.
enum class Aim : uint8_t { AllOfLLVM, GivenPasses, Change, NamedFocus };

/// What there is to do.
struct Backlog {
  std::bitset<ActivityCount> HasWork;
  /// For each worker: the buckets that nobody has looked at and that could fail
  /// the run, quick ones and slow ones.
  double Unseen = 0, UnseenSlow = 0;
  /// A finding fails the run already.
  bool IsRed = false;

  bool has(Activity A) const { return HasWork[size_t(A)]; }
  void add(Activity A) { HasWork.set(size_t(A)); }
};

class Scheduler {
public:
  struct Options {
    Aim Goal = Aim::AllOfLLVM;
    /// Gives seconds.
    std::function<double()> Clock;
    /// By that clock.
    double Deadline = INFINITY;
    /// Each step is charged its usual price and not its time, so that one seed
    /// gives one campaign.
    bool CountsSteps = false;
  };
  explicit Scheduler(Options Given);

  void setShare(Activity A, double Share) { Accounts[size_t(A)].Share = Share; }
  /// Gives \p A that part of its usual share, from now on.
  void scaleShare(Activity A, double Part) { Accounts[size_t(A)].Part = Part; }

  /// Nothing once the worker is done.
  std::optional<Activity> next(const Backlog &Work) const;
  /// The seconds that \p A has earned and not spent, and whether they pay for a
  /// step.
  double credit(Activity A) const;
  bool canAfford(Activity A) const;
  /// A step of \p A has taken \p Seconds. Gives what it is charged.
  double charge(Activity A, double Seconds);

  double secondsLeft() const { return Given.Deadline - Given.Clock(); }

private:
  struct Account {
    double Share = 0, Spent = 0, Part = 1;
    /// Each second divided by the part that it had then.
    double Weighed = 0;
    unsigned Steps = 0;
  };

  double priceOf(Activity A) const;
  std::optional<Activity> mostBehind(function_ref<bool(Activity)> MayRun) const;
  std::optional<Activity> closing(const Backlog &Work) const;

  Options Given;
  double Duration, Total = 0;
  std::array<Account, ActivityCount> Accounts;
};

} // namespace dissent

#endif
