//===- Placeholders.h - Making a reduced test run ---------------*- C++ -*-===//
//
// Many of LLVM's tests have been reduced to what makes a pass act. They store
// to null, branch on undef and use no result, so that nothing near them can be
// judged.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_PLACEHOLDERS_H
#define DISSENT_GENERATORS_NEIGHBOURS_PLACEHOLDERS_H

#include "program/LLVM.h"

namespace dissent {

/// Whether \p F has a constant where a run would need a real value, or a result
/// that no run would show.
bool hasPlaceholders(const Function &F);
/// Puts before each such function of \p M copies that have parameters there,
/// and that store what they compute.
void addRunnableForms(Module &M);

} // namespace dissent

#endif
