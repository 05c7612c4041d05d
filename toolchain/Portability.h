//===- Portability.h - Where two compilers may rightly differ ---*- C++ -*-===//
//
// Clang's IR has settled what C and C++ leave open, so only the source shows
// it.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PORTABILITY_H
#define DISSENT_TOOLCHAIN_PORTABILITY_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The first of \p Words that the files of \p C or their own headers hold, also
/// as part of a name; or "".
StringRef findInSource(const Compiler &Tools, const Case &C, StringRef Words);

/// For findInSource(): with these a program learns what has compiled it.
constexpr StringLiteral CompilerQuestions =
    "__clang __llvm__ __GNUC __GNUG__ __VERSION__ __has_ __STDC_VERSION__ "
    "__cpp_ __builtin_constant_p object_size __PRETTY_FUNCTION__ "
    "source_location _LIBCPP_ __TIMESTAMP__";

/// Something in the user's own code whose meaning the language leaves to the
/// compiler, such as an order of evaluation; or "". It errs towards finding
/// one.
std::string findOpenExpression(const Compiler &Tools, const Case &C);

} // namespace dissent

#endif
