//===- Steering.cpp - Generating less of what hits a known bug ------------===//

#include "fuzzers/Steering.h"

using namespace dissent;

/// Steer around a pattern once this share of enough functions with it fail.
static constexpr double SteeringRate = 0.25;
static constexpr unsigned SteeringSample = 8, SampleInterval = 4,
                          SteeringPercent = 90;
/// A failure of source takes seconds to recognize, so a few hits are enough.
static constexpr uint64_t EnoughHits = 2;

void Steering::add(const Finding &Bug) {
  if (!Patterns.contains(Bug.Id))
    Patterns[Bug.Id] = {Bug.Why.Uses, Bug.Why.Constructs,
                        Bug.StageName == name(Stage::Opt),
                        !Bug.Why.Signature.empty()};
}

void Steering::noteHit(const Finding &Bug, const Operations &Traits) {
  add(Bug);
  Pattern &Own = Patterns[Bug.Id];
  ++Own.Hits;
  // A reduced test may keep constructs that only feed the bug.
  if (!Traits.empty())
    std::erase_if(Own.Constructs,
                  [&](const std::string &Name) { return !Traits.count(Name); });
}

void Steering::learn(const Language &Lang, const Case &C,
                     const Judgement &Result) {
  if (C.hasMain() ||
      (Result.Failures.empty() && !Watched.contains(C.Options.Passes)))
    return;
  Watched.insert(C.Options.Passes);
  for (const FunctionVerdict &Judged : Result.Functions) {
    // A sample of those that pass tells the rate just as well.
    unsigned Weight = isFinding(Judged.Result) ? 1 : SampleInterval;
    if (Random.below(Weight))
      continue;
    Operations Traits = Lang.traitsOf(C, Judged.Name);
    for (Pattern &Bug : make_second_range(Patterns))
      if (Bug.InOptimizer && !Bug.Uses.empty() && includes(Traits, Bug.Uses)) {
        auto &[Seen, Failed] = Bug.Resembling[C.Options.Passes];
        Seen += Weight;
        Failed += isFinding(Judged.Result);
      }
  }
}

size_t Steering::steer(const Language &Lang, Case &C) {
  SmallVector<const Operations *> Avoided;
  for (const Pattern &Bug : make_second_range(Patterns)) {
    // One test that crashes its compiler spoils a whole program.
    if (!C.IR && Bug.Constructs.size() > 1 &&
        (Bug.Crashes || Bug.Hits >= EnoughHits))
      Avoided.push_back(&Bug.Constructs);
    if (auto [Seen, Failed] = Bug.Resembling.lookup(C.Options.Passes);
        C.IR && Failed >= SteeringSample && Failed >= SteeringRate * Seen)
      Avoided.push_back(&Bug.Uses);
  }
  if (Avoided.empty())
    return 0;
  Flags Kept = Lang.parts(C);
  size_t Before = Kept.size();
  erase_if(Kept, [&](const std::string &Name) {
    Operations Traits = Lang.traitsOf(C, Name);
    return any_of(
               Avoided,
               [&](const Operations *Bug) { return includes(Traits, *Bug); }) &&
           Random.chance(SteeringPercent);
  });
  if (Kept.empty() || Kept.size() == Before)
    return 0;
  C = Lang.only(C, Kept);
  return Before - Lang.parts(C).size();
}
