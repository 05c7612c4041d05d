//===- Operation.h - What an instruction is called --------------*- C++ -*-===//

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

} // namespace dissent

#endif
