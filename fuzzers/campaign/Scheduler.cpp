//===- Scheduler.cpp - What a worker does next ----------------------------===//

#include "fuzzers/campaign/Scheduler.h"

using namespace dissent;

namespace {
struct ShareRow {
  StringLiteral Name;
  /// The usual CPU seconds of one step.
  double Price;
  /// Of a worker's time, for each Aim. Within fuzzing and within triage, what
  /// has nothing to do leaves its share to the others. What triage leaves goes
  /// to fuzzing, and minor failures get no more than their own.
  std::array<double, 4> Percent;
};
} // namespace

// clang-format off
static constexpr ShareRow Shares[ActivityCount] = {
  //                        all of given change named
  //                        LLVM  passes        focus
  // One pass and no code generator, which judges five times as many functions.
  {"single_passes",   0.01, {34,   0,    0,     0}},
  {"pipelines",       0.05, {24,   40,   20,    5}},
  // freeze, flags on phi, addrspacecast and scalar PHI regions.
  {"mission",         0.01, {5,    0,    0,     0}},
  {"polly",           0.2,  {10,   0,    0,     0}},
  // Variants of the programs that get furthest into a change or a focus.
  {"focus",           0.05, {0,    0,    10,    30}},
  // LLVM's tests, and the neighbours of whatever gets far.
  {"survey",          0.1,  {25,   20,   70,    70}},
  {"edits",           0.05, {25,   15,   90,    90}},
  // Failures that could fail the run; those of them whose tries take seconds;
  // those that are doubtful or not of the change; and the cures of findings.
  {"examining",       0.3,  {10,   15,   25,    15}},
  {"slow_failures",   20,   {1.5,  5,    10,    5}},
  {"minor_failures",  0.5,  {0.5,  3,    3,     3}},
  {"finishing",       2,    {6,    15,   20,    15}},
  // Examining that has found a new bug. So the shares above limit only repeats,
  // and a queue is drained for as long as it pays.
  {"new_bugs",        0.3,  {35,   10,   0,     0}},
  {"solver",          0.05, {3,    15,   12,    15}},
  {"guarded_heap",    0.3,  {2.5,  6,    4,     2}},
  {"shuffled_heap",   0.1,  {2.5,  6,    4,     2}},
  // What the change has fixed is worth knowing, but not judging all twice.
  {"baseline_output", 0.05, {0,    0,    5,     5}}};
// clang-format on

const StringLiteral dissent::MissionGenerators = "addrspace cfg float loops";

/// Of a run that is red already, what is kept at the end for unseen buckets.
static constexpr double ClosingShare = 0.015;

StringRef dissent::name(Activity A) { return Shares[size_t(A)].Name; }

Scheduler::Scheduler(Options Given)
    : Given(std::move(Given)), Duration(secondsLeft()) {
  for (auto [Own, Row] : zip(Accounts, Shares))
    Own.Share = Row.Percent[size_t(this->Given.Goal)] / 100;
}

double Scheduler::charge(Activity A, double Seconds) {
  if (Given.CountsSteps)
    Seconds = Shares[size_t(A)].Price;
  Accounts[size_t(A)].Spent += Seconds;
  Accounts[size_t(A)].Weighed += Seconds / Accounts[size_t(A)].Part;
  ++Accounts[size_t(A)].Steps;
  Total += Seconds;
  return Seconds;
}

/// The mean so far, with the table's price for one more step.
double Scheduler::priceOf(Activity A) const {
  const Account &Own = Accounts[size_t(A)];
  return (Own.Spent + Shares[size_t(A)].Price) / (Own.Steps + 1);
}

double Scheduler::credit(Activity A) const {
  return Accounts[size_t(A)].Share * Total - Accounts[size_t(A)].Spent;
}

bool Scheduler::canAfford(Activity A) const {
  return credit(A) >= Shares[size_t(A)].Price;
}

/// The one that would have had least for its share, after one more step.
std::optional<Activity>
Scheduler::mostBehind(function_ref<bool(Activity)> MayRun) const {
  std::optional<Activity> Best;
  double Least = INFINITY;
  for (auto [Index, Own] : enumerate(Accounts))
    if (auto A = Activity(Index); Own.Share && MayRun(A))
      if (double Had = (Own.Weighed + priceOf(A)) / Own.Share; Had < Least)
        std::tie(Best, Least) = std::pair(A, Had);
  return Best;
}

/// Near the end, unseen buckets come before all else. A run that they alone
/// keep from being green goes on until it knows.
std::optional<Activity> Scheduler::closing(const Backlog &Work) const {
  double Needed = Work.Unseen * priceOf(Activity::Examining);
  if (Work.IsRed)
    return Work.Unseen && secondsLeft() > 0 &&
                   secondsLeft() < std::min(Needed, ClosingShare * Duration)
               ? std::optional(Activity::Examining)
               : std::nullopt;
  Needed += Work.UnseenSlow * priceOf(Activity::SlowFailures);
  if (!Needed || secondsLeft() > Needed)
    return std::nullopt;
  return Work.Unseen ? Activity::Examining : Activity::SlowFailures;
}

std::optional<Activity> Scheduler::next(const Backlog &Work) const {
  std::optional<Activity> Fuzzing =
      mostBehind([&](Activity A) { return isFuzzing(A) && Work.has(A); });
  // A run must judge something.
  if (Fuzzing && !Total)
    return Fuzzing;
  if (std::optional<Activity> Urgent = closing(Work))
    return Urgent;
  if (secondsLeft() <= 0)
    return std::nullopt;
  double Credit = 0;
  for (size_t Index = 0; Index < ActivityCount; ++Index)
    Credit += isTriage(Activity(Index)) ? credit(Activity(Index)) : 0;
  // One slow cure overdraws all of triage for minutes, and new failures must
  // not wait for that.
  auto IsDue = [&](Activity A) {
    return A == Activity::Examining       ? Credit >= 0 || credit(A) >= 0
           : A == Activity::MinorFailures ? Credit >= 0 && credit(A) >= 0
                                          : Credit >= 0;
  };
  std::optional<Activity> Triage = mostBehind([&](Activity A) {
    return isTriage(A) && Work.has(A) && priceOf(A) < secondsLeft() &&
           (IsDue(A) || !Fuzzing);
  });
  return Triage ? Triage : Fuzzing;
}
