//===- Baseline.h - The compiler without the change under test --*- C++ -*-===//

#ifndef DISSENT_FUZZERS_BASELINE_H
#define DISSENT_FUZZERS_BASELINE_H

#include "oracles/Trial.h"

namespace dissent {

struct CampaignPlan;

/// The baseline or, without one, the compiler without its plugins and their
/// passes.
class Unchanged {
public:
  explicit Unchanged(const CampaignPlan &Plan);

  const Compiler &compiler() const { return Tools; }
  /// \p How, as far as that knows it.
  Setup restate(Setup How);

  struct OldFailure {
    Case Shown;
    Failure Found;
  };
  /// How it fails likewise, if it does. \p Found is a failure of \p New on \p
  /// C.
  std::optional<OldFailure> failsToo(const Compiler &New, const Case &C,
                                     const Failure &Found);

private:
  Compiler Tools;
  bool IsBaseline;
  /// Whether it knows a pass.
  StringMap<bool> Knows;
};

/// How many of the functions of the case two compilers have made something else
/// of, as far as both trials have gone.
size_t countDifferent(Trial &Old, Trial &New);

} // namespace dissent

#endif
