//===- Expressions.h - One operation of IR in C -----------------*- C++ -*-===//
//
// Each form is one that Clang and its first passes turn into that operation
// again. C has no poison, so an operation that would make some may be
// undefined: whoever takes the result must have the reference run it.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_EXPRESSIONS_H
#define DISSENT_LANGUAGES_IR_SOURCE_EXPRESSIONS_H

#include "languages/ir/source/Prelude.h"

namespace dissent {

/// \p I, which has no effect, on its \p Operands. A call has only its arguments
/// there. With \p KeepsWrapFlags, an overflow that \p I rules out is undefined.
std::string writeExpression(const Operator &I, ArrayRef<std::string> Operands,
                            bool KeepsWrapFlags, Prelude &Names);

/// The same for one that has the fast-math flags of \p I, and perhaps more.
std::string withFastMath(const Operator &I, StringRef Text, Prelude &Names);
bool needsFastMath(const Value &V);

} // namespace dissent

#endif
