//===- Overclaims.cpp - An analysis with a planted fault ------------------===//
//
// With LD_PRELOAD, this takes the place of a function of libLLVM.
//
//===----------------------------------------------------------------------===//

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

/// Takes `lshr` for `ashr`, and knows nothing else.
unsigned llvm::ComputeNumSignBits(const Value *V, const DataLayout &,
                                  AssumptionCache *, const Instruction *,
                                  const DominatorTree *, bool, unsigned) {
  const auto *Shift = dyn_cast<Instruction>(V);
  return Shift && Shift->getOpcode() == Instruction::LShr &&
                 V->getType()->getScalarSizeInBits() > 1
             ? 2
             : 1;
}
