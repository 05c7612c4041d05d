//===- Gist.h - What a reduced case is about --------------------*- C++ -*-===//
//
// All that is left in a reduced case is needed, but most of it only carries
// values to and from the instruction that matters.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_GIST_H
#define DISSENT_LANGUAGES_IR_TITLE_GIST_H

#include "languages/ir/title/Bystanders.h"

namespace dissent {

/// Such as "a loop with `add X, iv` on `i8`". It shows the instruction of \p M
/// that has most to it. One whose operation \p Other lacks comes first, and of
/// those one that is not \p Idle.
std::string describeGist(const Module &M, const Module *Other = nullptr,
                         const Bystanders &Idle = {});

/// Such as ", and introduces `ctpop X`", for an operation that is new in \p
/// After; or
/// "".
std::string describeNovelty(const Module &Before, const Module &After);

/// Such as ", with `preserve_mostcc`": what is unusual about its calls and
/// frames, and has not been \p Said. "" if that is nothing.
std::string describeConventions(const Module &M, StringRef Said);

bool hasLoop(const Module &M);

} // namespace dissent

#endif
