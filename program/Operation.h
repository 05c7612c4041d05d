//===- Operation.h - Which operation an instruction is ----------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_OPERATION_H
#define DISSENT_PROGRAM_OPERATION_H

#include "program/LLVM.h"

namespace dissent {

/// The opcode, or the name of the intrinsic.
inline StringRef operationOf(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Intrinsic::getBaseName(Call->getIntrinsicID()).split('.').second;
  return I.getOpcodeName();
}

inline bool isCallOf(const Value *V, Intrinsic::ID Id) {
  const auto *Call = dyn_cast_or_null<IntrinsicInst>(V);
  return Call && Call->getIntrinsicID() == Id;
}

/// LangRef forbids such a `llvm.powi`, but the verifier lets it pass.
inline bool hasVectorExponent(const Instruction &I) {
  return isCallOf(&I, Intrinsic::powi) &&
         I.getOperand(1)->getType()->isVectorTy();
}

} // namespace dissent

#endif
