//===- CoverageYield.h - What has lately reached new code -------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_COVERAGEYIELD_H
#define DISSENT_FUZZERS_COVERAGEYIELD_H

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

} // namespace dissent

#endif // DISSENT_FUZZERS_COVERAGEYIELD_H
