//===- Withdrawal.h - Taking back unchecked promises ------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_PROMISES_WITHDRAWAL_H
#define DISSENT_INTERPRETER_PROMISES_WITHDRAWAL_H

#include "program/Case.h"

namespace dissent {

/// Removes from \p C each annotation that the reference does not answer for, or
/// adds an option that disarms it, and names them. That only makes the program
/// more defined.
std::set<std::string> withdrawUnchecked(Case &C);

/// The same for the target features that nothing vouches for. They choose the
/// code under test, so they are taken apart from the others.
std::set<std::string> withdrawUncheckedFeatures(Case &C);

} // namespace dissent

#endif
