//===- Baseline.h - What a change is to blame for ---------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_BASELINE_BASELINE_H
#define DISSENT_ORACLES_BASELINE_BASELINE_H

#include "oracles/Trial.h"

namespace dissent {

/// How a failure relates to the baseline.
constexpr StringLiteral Regression = "regression", PreExisting = "pre-existing",
                        FixedSinceBaseline = "fixed",
                        BaselineUnknown = "unknown";

/// A product of a trial: its case on the baseline, which there must be.
class BaselineTrial {
public:
  explicit BaselineTrial(Trial &New);

  /// The functions that the two compilers have made something else of, in
  /// their optimizers or, if the tested one has got that far, in their code.
  /// All, if the baseline gives nothing to compare with. For the analyses,
  /// those of which they claim something else.
  Flags differingFunctions(Stage UpTo);

  Case Restated;
  Trial Old;

private:
  Flags differingInClaims();

  Trial &New;
  std::optional<bool> HasSameText;
};

/// False if \p Row judges a kind of change that \p Tools is not tested as.
bool isAskedOf(const Oracle &Row, const Compiler &Tools);

/// Whether a baseline is done in a fraction of the time in which \p Run was
/// not.
bool baselineFinishes(Trial &Run, const Failure &Slow);

/// A failure, and what the baseline of its compiler makes of it.
struct Incident {
  Compiler Tools;
  Case Shown;
  Failure Found;
  /// One of the four above, or empty without a baseline.
  StringRef Relation;
  std::string WhyUnknown;
};

/// The one place that says whether a failure is older than the change: only if
/// the baseline fails in just the same way on each input on which the function
/// fails. A regression may so get another input than it came with.
Incident relateToBaseline(const Compiler &Tools, const Case &C,
                          const Failure &Found);

/// Whether the baseline of \p Tools has \p Found itself, on its one input.
Answer showsOnBaseline(const Compiler &Tools, const Case &C,
                       const Failure &Found);

} // namespace dissent

#endif
