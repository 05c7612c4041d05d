//===- Sketch.h - IR as LLVM's comments write a fold ------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_SKETCH_H
#define DISSENT_LANGUAGES_IR_SKETCH_H

#include "program/Case.h"

namespace dissent {

/// Such as "`icmp sle (bitcast (sitofp i1 X)), 0`", as deep as a title has room
/// for.
std::string sketch(const Value &V);

/// What makes \p After of \p Before, such as "`A` is folded to `B`" or "Adds
/// `nsw` to `A`". "" if no one expression or promise tells them apart. If it
/// \p IsAboutResult, a changed result counts before any other change.
std::string describeRewrite(const Module &Before, const Module &After,
                            bool IsAboutResult = false);

/// The same for what a function has come to promise of its result or a
/// parameter.
std::string describeInference(const Module &Before, const Module &After);

/// In backquotes, which no name in \p Text can end.
std::string asCode(std::string Text);

} // namespace dissent

#endif
