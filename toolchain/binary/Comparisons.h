//===- Comparisons.h - What decides a branch of the compiler ----*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_COMPARISONS_H
#define DISSENT_TOOLCHAIN_BINARY_COMPARISONS_H

#include "toolchain/binary/Image.h"
#include "toolchain/preload/Protocol.h"

namespace dissent {

/// Where the first jump from \p Block on may lead, if it is conditional.
SmallVector<uint32_t, 2> choicesAfter(CodeSite Block);
/// The comparison before that jump, if it is one of two integers that a handler
/// can read. Its offset is its address.
std::optional<CodeComparison> comparisonOf(CodeSite Block);

} // namespace dissent

#endif
