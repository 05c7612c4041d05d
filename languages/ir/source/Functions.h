//===- Functions.h - The functions of a module in C -------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_FUNCTIONS_H
#define DISSENT_LANGUAGES_IR_SOURCE_FUNCTIONS_H

#include "languages/ir/source/Prelude.h"

namespace dissent {

/// It sums up the calls of functions that the module only declares.
constexpr StringLiteral CallsVariable = "calls";

/// No name of the module's own gets into the C, since that may be a stranger's.
std::string nameInC(const GlobalValue &G);

/// The functions of \p M. Its variables are arrays of bytes, which the caller
/// has to define. For \p KeepsWrapFlags, see writeExpression().
std::string writeFunctions(const Module &M, bool KeepsWrapFlags,
                           Prelude &Names);

/// Whether any of those adds to CallsVariable.
bool callsUnknown(const Module &M);

} // namespace dissent

#endif
