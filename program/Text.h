//===- Text.h - Text from strangers -----------------------------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_TEXT_H
#define DISSENT_PROGRAM_TEXT_H

#include "program/LLVM.h"

namespace dissent {

constexpr unsigned MaxNesting = 500;

/// Parsers recurse, so this refuses IR or JSON with more than MaxNesting
/// brackets open.
Error checkNesting(StringRef Text, StringRef Name);

/// \p Text with each control character written as IR writes it, so that it can
/// start no line and steer no terminal.
std::string oneLine(StringRef Text);

} // namespace dissent

#endif
