//===- Refutation.h - Holds the claims of analyses to a run -----*- C++ -*-===//

#ifndef DISSENT_ORACLES_ANALYSIS_REFUTATION_H
#define DISSENT_ORACLES_ANALYSIS_REFUTATION_H

#include "interpreter/Interpreter.h"
#include "toolchain/analysis/Claims.h"

namespace dissent {

/// A claim, and what a run has shown instead.
struct Refutation {
  const Claim *Made;
  /// What it is about, and where. For a loop, the first of its header.
  const Value *Of;
  const Instruction *At;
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
  struct LoopState;

  void onValue(const Value &V, ArrayRef<Lane> Row);
  void onEdge(const BasicBlock &From, const BasicBlock &To);
  void onAccess(const Instruction &By, const Placement &In, uint64_t Offset,
                uint64_t Size);
  void leaveLoop(LoopState &Left);
  void refute(Refutation New);

  Interpreter Runner;
  DenseMap<const Function *, std::unique_ptr<Body>> Bodies;

  // Of the run.
  DenseMap<const Value *, Lanes> Latest;
  struct Touched {
    uint64_t Object, Offset, Size;
  };
  DenseMap<const Instruction *, Touched> Accesses;
  std::vector<LoopState> Loops;
  std::optional<Refutation> First;
  /// An analysis may have picked another value for it than the run has.
  bool SawUndef = false;
};

} // namespace dissent

#endif
