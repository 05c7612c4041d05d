//===- Rewrite.h - The one expression that a pass has changed ---*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_REWRITE_H
#define DISSENT_LANGUAGES_IR_TITLE_REWRITE_H

#include "program/Case.h"

namespace dissent {

/// What makes \p After of \p Before, such as "`A` is folded to `B`" or "Removes
/// `A`". "" if no one expression tells them apart, promises aside. If it \p
/// IsAboutResult, a changed result counts before any other change.
std::string describeRewrite(const Module &Before, const Module &After,
                            bool IsAboutResult = false);

/// Whether only flags, attributes or metadata tell the two apart.
bool computesTheSame(const Instruction &A, const Instruction &B);

} // namespace dissent

#endif
