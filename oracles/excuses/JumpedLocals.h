//===- JumpedLocals.h - The locals that a longjmp may lose ------*- C++ -*-===//

#ifndef DISSENT_ORACLES_EXCUSES_JUMPEDLOCALS_H
#define DISSENT_ORACLES_EXCUSES_JUMPEDLOCALS_H

#include "program/LLVM.h"

namespace dissent {

/// The locals and byval parameters of a function that calls setjmp which may
/// change after that call, and are not volatile. C leaves their values open
/// after a longjmp.
SmallVector<const Value *> findJumpedLocals(Module &M);

/// Makes each access volatile that may reach one. False if there are none.
bool protectJumpedLocals(Module &M);

} // namespace dissent

#endif
