//===- Reference.h - What the source of a case may do -----------*- C++ -*-===//

#ifndef DISSENT_ORACLES_COMPARE_REFERENCE_H
#define DISSENT_ORACLES_COMPARE_REFERENCE_H

#include "interpreter/Interpreter.h"
#include "oracles/Verdict.h"

namespace dissent {

/// How hard to look. Spending less only ever misses bugs.
struct Effort {
  uint64_t MainSteps, FunctionSteps;
  unsigned Inputs;
  /// For each function.
  SolverBudget Solver;
  size_t Paths;
  /// For a function that is undefined on all inputs: the further bytes that its
  /// buffers get, in one try after another.
  std::array<uint64_t, 2> Rooms{};
  /// By the clock. The functions share the time, and each gets one input.
  double Deadline = INFINITY;
  /// Told of each function that is begun, with its place among all.
  void (*OnFunction)(StringRef Step, size_t Index, size_t Count) = nullptr;

  static constexpr Effort thorough() {
    return {MaxSteps, 2'000'000, 256, {64}, MaxPaths, {32 << 10, 512 << 10}};
  }
  static constexpr Effort quick() {
    return {20'000'000, 50'000, 16, {1, 10'000}, QuickPaths};
  }
};

/// A call on which the source is defined, and all that it may do.
struct DefinedCall {
  size_t InputIndex;
  const Input *In;
  std::vector<Outcome> Paths;
};

struct ReferenceFunction {
  const Function *Source;
  std::vector<DefinedCall> Calls;
  /// Agree if some call leaves something to compare.
  FunctionVerdict Standing;
  SolverBudget Budget;
  /// Those of the case, and whether it came with them.
  std::vector<Input> *Inputs = nullptr;
  bool InputsWereRecorded = false;
  /// It was to stop at the first call that gave something to compare.
  bool IsSkimmed = false;

  /// Adds \p In, on which the source has \p Paths, to the case and to the
  /// calls.
  const DefinedCall &add(Input In, std::vector<Outcome> Paths);

  /// \p Given; a failure with the function and the input that show it.
  Answer attribute(Answer Given, const DefinedCall &Call) const;
  /// Why there are no calls.
  Unknown whyNoCalls() const;
};

/// Runs each entry of \p C, after choosing inputs for those that have none. The
/// result points into \p C. An entry for which \p OneCallSuffices runs only
/// until it gives something to compare.
std::vector<ReferenceFunction>
runReference(Case &C, const Effort &Limits,
             function_ref<bool(const Function &)> OneCallSuffices = nullptr);

/// Makes \p Entries, which that gave, ready for another compilation of \p C.
void reuseReference(MutableArrayRef<ReferenceFunction> Entries, Case &C,
                    const Effort &Limits,
                    function_ref<bool(const Function &)> OneCallSuffices);

} // namespace dissent

#endif
