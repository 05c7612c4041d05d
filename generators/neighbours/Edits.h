//===- Edits.h - How edits are numbered -------------------------*- C++ -*-===//
//
// Each kind of edit asks a Picker before each change that it could make, and
// stops at the one that is taken. The result is verified, so an edit need not
// mind dominance.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_EDITS_H
#define DISSENT_GENERATORS_NEIGHBOURS_EDITS_H

#include "program/LLVM.h"

namespace dissent {

struct Picker {
  size_t Wanted, Seen = 0;

  bool operator()() { return Seen++ == Wanted; }
  /// One of \p Count edits, if that is taken.
  std::optional<size_t> among(size_t Count) {
    size_t Index = Wanted - std::exchange(Seen, Seen + Count);
    return Index < Count ? std::optional(Index) : std::nullopt;
  }
};

/// Becomes a parameter of the function that uses it, once the edit is over.
/// That also gets the type of whatever it then returns.
inline Value *newParameter(Type *Ty) { return new Argument(Ty); }

// Each gives what \p F has become: itself, or another function, or null.
Function *slice(Function &F, Picker &Take);
Function *change(Function &F, Picker &Take);
Function *grow(Function &F, Picker &Take);

} // namespace dissent

#endif
