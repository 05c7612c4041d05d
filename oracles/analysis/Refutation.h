//===- Refutation.h - Holds the claims of analyses to a run -----*- C++ -*-===//

#ifndef DISSENT_ORACLES_ANALYSIS_REFUTATION_H
#define DISSENT_ORACLES_ANALYSIS_REFUTATION_H

#include "interpreter/Interpreter.h"
#include "toolchain/analysis/Claims.h"

namespace dissent {

/// A claim, and what a run has shown instead.
struct Refutation {
  const Claim *Made;
  std::string Claimed, Seen;
  /// For a claim about a value: the lane that refutes it, and its index.
  Lane Witness;
  unsigned LaneIndex = 0;
  /// Set to the rule, if the run relied on one that LangRef leaves open.
  StringRef OpenRule;
};

class ClaimChecker {
public:
  /// \p All must outlive it.
  ClaimChecker(const Module &M, const Claims &All);
  ~ClaimChecker();

  /// The first claim that a call of \p F refutes. The source must be defined on
  /// \p In.
  std::optional<Refutation> check(const Function &F, const Input &In,
                                  uint64_t StepLimit);

private:
  struct Body;

  void onValue(const Value &V, ArrayRef<Lane> Row);
  void onEdge(const BasicBlock &From, const BasicBlock &To);
  void onAccess(const Instruction &By, const Placement &In, uint64_t Offset,
                uint64_t Size);
  std::optional<APInt> valueOf(const Value &Named, const Instruction &At) const;
  std::optional<Refutation> checkFormula(const Claim &Made,
                                         const Lane &Seen) const;
  void onBackEdge(const BasicBlock &Header);
  void leaveLoop(const BasicBlock &Header);
  void refute(Refutation New);

  Interpreter Runner;
  DenseMap<const Function *, std::unique_ptr<Body>> Bodies;

  // Of the run.
  DenseMap<const Value *, Lanes> Latest;
  struct Touched {
    uint64_t Object, Offset, Size;
  };
  DenseMap<const Instruction *, Touched> Accesses;
  /// Since it was last entered.
  struct LoopState {
    uint64_t BackEdges = 0;
    SmallVector<std::pair<const Claim *, APInt>, 4> Counts;
    /// What this iteration has shown, should it be the last.
    std::optional<Refutation> IfLast;
  };
  /// By header.
  DenseMap<const BasicBlock *, LoopState> Loops;
  std::optional<Refutation> First;
  /// An analysis may have picked another value for it than the run has.
  bool SawUndef = false;
};

} // namespace dissent

#endif
