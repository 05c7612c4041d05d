//===- Sketch.h - IR as LLVM's comments write a fold ------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_SKETCH_H
#define DISSENT_LANGUAGES_IR_TITLE_SKETCH_H

#include "languages/Titles.h"
#include "triage/identity/Cause.h"

namespace dissent {

/// The room for a sketch that a title is about, and for one beside it.
constexpr size_t LongSketch = 76, ShortSketch = 52;

/// Such as "`icmp sle (bitcast (sitofp i1 X)), 0`", as deep as it has room for.
std::string sketch(const Value &V, size_t Room = LongSketch);

/// The same with all types and promises, for comparing and not for reading.
std::string exactSketch(const Value &V);

/// Without blocks, metadata and the callee.
SmallVector<const Value *> operandsOf(const Instruction &I);

/// A phi that steps by the same amount each time. A sketch calls it `iv`.
bool isInduction(const Value &V);

} // namespace dissent

#endif
