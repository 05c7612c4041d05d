//===- Steering.cpp - Generating less of what hits a known bug ------------===//

#include "fuzzers/campaign/Steering.h"

using namespace dissent;

static constexpr unsigned SteeringPercent = 90;

void Steering::add(const Finding &Bug) {
  if (!Bug.Why.Constructs.empty())
    Avoided.try_emplace(Bug.Id, Bug.Why.Constructs);
}

void Steering::noteHit(const Finding &Bug, const Operations &Traits) {
  add(Bug);
  // A reduced test may keep constructs that only feed the bug.
  if (auto Own = Avoided.find(Bug.Id); Own != Avoided.end() && !Traits.empty())
    std::erase_if(Own->second,
                  [&](const std::string &Name) { return !Traits.count(Name); });
}

size_t Steering::steer(const Language &Lang, Case &C) {
  if (Avoided.empty() || !Lang.isSlow())
    return 0;
  Flags Kept = Lang.parts(C);
  size_t Before = Kept.size();
  erase_if(Kept, [&](const std::string &Name) {
    Operations Traits = Lang.traitsOf(C, Name);
    // One construct alone is in too many tests.
    return any_of(make_second_range(Avoided),
                  [&](const Operations &Bug) {
                    return Bug.size() > 1 && includes(Traits, Bug);
                  }) &&
           Random.chance(SteeringPercent);
  });
  if (Kept.empty() || Kept.size() == Before)
    return 0;
  C = Lang.only(C, Kept);
  return Before - Kept.size();
}
