//===- Yield.h - What each generator and pipeline has paid ------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_YIELD_H
#define DISSENT_FUZZERS_CAMPAIGN_YIELD_H

#include "program/LLVM.h"

namespace dissent {

/// New blocks per second for each of some alternatives, such as the families.
/// The past fades, more slowly as the campaign ages.
class CoverageYield {
public:
  void record(StringRef Choice, size_t NewBlocks, double Seconds);
  /// How much more time than usual \p Choice deserves. It is bounded both ways,
  /// since bugs also hide in code that has already run.
  double favour(StringRef Choice) const;

private:
  struct Account {
    double Gain = 0, Seconds = 0;
  };
  StringMap<Account> Accounts;
  Account All;
  double Age = 0;
};

/// The same for new causes, which are too few to let any fade.
class CauseYield {
public:
  /// \p Worth counts new firm findings. \p Seconds includes the time that has
  /// gone into telling repeats from those.
  void record(StringRef Choice, double Worth, double Seconds);
  double favour(StringRef Choice) const;

private:
  struct Account {
    double Worth = 0, Seconds = 0;
  };
  StringMap<Account> Accounts;
  Account All;
};

} // namespace dissent

#endif // DISSENT_FUZZERS_CAMPAIGN_YIELD_H
