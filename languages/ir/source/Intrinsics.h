//===- Intrinsics.h - Intrinsics without effects in C -----------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_INTRINSICS_H
#define DISSENT_LANGUAGES_IR_SOURCE_INTRINSICS_H

#include "languages/ir/source/Prelude.h"

namespace dissent {

/// A call with \p Arguments of a builtin or a helper that does what \p I does,
/// which is an intrinsic or frem.
std::string writeIntrinsic(const Instruction &I,
                           ArrayRef<std::string> Arguments, Prelude &Names);

} // namespace dissent

#endif
