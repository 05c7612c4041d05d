//===- Unchanged.h - Functions that the optimizer left alone ----*- C++ -*-===//

#ifndef DISSENT_ORACLES_COMPARE_UNCHANGED_H
#define DISSENT_ORACLES_COMPARE_UNCHANGED_H

#include "program/LLVM.h"

namespace dissent {

/// Whether \p After is the same code as \p Before, of another module in the
/// same context, and so is all that it refers to.
bool isUnchanged(const Function &Before, const Function &After);

} // namespace dissent

#endif
