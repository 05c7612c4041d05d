//===- Withdrawal.h - Taking back unchecked promises ------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_PROMISES_WITHDRAWAL_H
#define DISSENT_INTERPRETER_PROMISES_WITHDRAWAL_H

#include "program/Case.h"

namespace dissent {

/// Removes from \p C each annotation that the reference does not answer for, or
/// adds an option that disarms it, and names them. That only makes the program
/// more defined.
std::set<std::string> withdrawUnchecked(Case &C);

/// A target feature of \p C that its code may rely on and nothing vouches for,
/// or "". Features are never removed, since they choose the code under test.
std::string findUncheckedFeature(const Case &C);

} // namespace dissent

#endif
