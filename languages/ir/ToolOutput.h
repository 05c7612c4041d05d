//===- ToolOutput.h - What stock tools print for a case ---------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_TOOLOUTPUT_H
#define DISSENT_LANGUAGES_IR_TOOLOUTPUT_H

#include "oracles/Verdict.h"
#include "toolchain/Compiler.h"

namespace dissent {

/// What `opt -S` writes for the module \p Text; "" if it fails, or there is
/// none.
std::string optimizedText(const Compiler &Tools, StringRef Text,
                          const Setup &How);

/// The same for llc, which runs after opt unless there are no passes.
std::string assemblyText(const Compiler &Tools, StringRef Text,
                         const Setup &How);

/// Only the labels, instructions and constants of \p Assembly.
std::string withoutDirectives(StringRef Assembly);

/// A FileCheck pattern that matches \p Output, and nothing with other code.
std::string patternMatching(StringRef Output);

/// What Valgrind says of the tool of \p Where on \p Text, in a sentence; "" if
/// it is not installed, or cannot tell.
std::string askValgrind(const Compiler &Tools, StringRef Text, const Setup &How,
                        Stage Where);

} // namespace dissent

#endif
