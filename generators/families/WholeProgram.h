//===- WholeProgram.h - A batch that a main runs ----------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_WHOLEPROGRAM_H
#define DISSENT_GENERATORS_FAMILIES_WHOLEPROGRAM_H

#include "generators/Builder.h"

namespace dissent {

/// Whether the batch has a main, as \p Percent of those for this machine do.
/// The first draft decides.
bool isWholeProgram(Builder &B, unsigned Percent);

/// Has main print what \p Test gives, on inputs that the optimizer cannot see.
/// It takes and returns i32.
void callFromMain(Builder &B, Function &Test);

} // namespace dissent

#endif
