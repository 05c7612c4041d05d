//===- Retype.h - The same function on other types --------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_RETYPE_H
#define DISSENT_GENERATORS_NEIGHBOURS_RETYPE_H

#include "program/LLVM.h"
#include "llvm/ADT/SetVector.h"

namespace dissent {

/// Gives a number's type for a number's, and any other type unchanged.
using TypeMap = std::function<Type *(Type *)>;

/// Whether \p F, which nothing may use, only computes, loads and stores
/// numbers, branches, and hands numbers out.
bool canRetype(const Function &F);

/// Puts in the place of \p F the same on other \p Types.
/// A constant at an edge of its type stays at that edge. The result need not be
/// valid, and is null where an intrinsic has no such form.
Function *retype(Function &F, const TypeMap &Types);

/// The types of the numbers and lanes in \p F, as they are first used.
SmallSetVector<Type *, 4> numberTypesOf(const Function &F);
/// Puts \p New for \p Old, in vectors too.
TypeMap replacing(Type *Old, Type *New);

} // namespace dissent

#endif
