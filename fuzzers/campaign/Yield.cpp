//===- Yield.cpp - What each generator and pipeline has paid --------------===//

#include "fuzzers/campaign/Yield.h"

#include <cmath>

using namespace dissent;

static constexpr double LeastFavour = 0.4, MostFavour = 3;
/// An untried choice counts as having paid the average for this long.
static constexpr double PriorSeconds = 0.3;

void CoverageYield::record(StringRef Choice, size_t NewBlocks, double Seconds) {
  Age += Seconds;
  double Fade = std::exp(-Seconds / (10 + Age / 4));
  Account &Own = Accounts[Choice];
  auto Update = [&](Account &Each, bool Earned) {
    Each.Gain = Each.Gain * Fade + (Earned ? std::sqrt(NewBlocks) : 0);
    Each.Seconds = Each.Seconds * Fade + (Earned ? Seconds : 0);
  };
  // The root keeps one lucky case from outweighing many steady ones.
  for (auto &Entry : Accounts)
    Update(Entry.second, &Entry.second == &Own);
  Update(All, true);
}

double CoverageYield::favour(StringRef Choice) const {
  if (All.Gain <= 0 || All.Seconds <= 0)
    return 1;
  Account Own = Accounts.lookup(Choice);
  double Mean = All.Gain / All.Seconds;
  return std::clamp((Own.Gain / Mean + PriorSeconds) /
                        (Own.Seconds + PriorSeconds),
                    LeastFavour, MostFavour);
}

void CauseYield::record(StringRef Choice, double Worth, double Seconds) {
  for (Account *Each : {&Accounts[Choice], &All}) {
    Each->Worth += Worth;
    Each->Seconds += Seconds;
  }
}

double CauseYield::favour(StringRef Choice) const {
  // Each counts as having found this many, just as expected.
  constexpr double Prior = 2;
  Account Own = Accounts.lookup(Choice);
  double Expected = All.Seconds > 0 ? All.Worth * Own.Seconds / All.Seconds : 0;
  return std::clamp((Own.Worth + Prior) / (Expected + Prior), LeastFavour,
                    MostFavour);
}
