//===- Gist.h - What a reduced case is about --------------------*- C++ -*-===//
//
// All that is left in a reduced case is needed, but most of it only carries
// values to and from the instruction that matters.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_GIST_H
#define DISSENT_LANGUAGES_IR_TITLE_GIST_H

#include "program/Case.h"

namespace dissent {

/// The instruction of \p M that has most to it, if any. One whose operation
/// \p Other lacks comes first.
const Instruction *centreOf(const Module &M, const Module *Other = nullptr);

/// Whether \p M has an instruction with the operation of \p I, on vectors if
/// that is on vectors.
bool hasOperation(const Module &M, const Instruction &I);

/// Such as "a loop with `add X, iv` on `i8`".
std::string describeGist(const Module &M, const Module *Other = nullptr);

/// Such as ", with `preserve_mostcc`": what is unusual about its calls and
/// frames, and has not been \p Said. "" if that is nothing.
std::string describeConventions(const Module &M, StringRef Said);

bool hasLoop(const Module &M);

} // namespace dissent

#endif
