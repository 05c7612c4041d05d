//===- Edits.h - How edits are numbered -------------------------*- C++ -*-===//
//
// Each kind of edit asks a Picker before each change that it could make, and
// stops at the one that is taken. The result is verified, so an edit need not
// mind dominance.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_EDITS_H
#define DISSENT_GENERATORS_NEIGHBOURS_EDITS_H

#include "generators/neighbours/Neighbours.h"
#include "llvm/ADT/MapVector.h"
#include <source_location>

namespace dissent {

struct Picker {
  using Place = std::source_location;
  /// Edits that are offered in one place of our code are of one sort.
  using Sort = std::pair<const char *, unsigned>;

  /// By default it takes none, and so counts them.
  size_t Wanted = SIZE_MAX / 2, Seen = 0;
  /// If given, it gets that of each edit.
  std::vector<Sort> *Sorts = nullptr;

  bool operator()(Place At = Place::current()) {
    return among(1, At).has_value();
  }
  /// One of \p Count edits, if that is taken.
  std::optional<size_t> among(size_t Count, Place At = Place::current()) {
    size_t Index = Wanted - std::exchange(Seen, Seen + Count);
    if (Sorts)
      Sorts->resize(Seen, {At.file_name(), At.line()});
    return Index < Count ? std::optional(Index) : std::nullopt;
  }
};

/// Becomes a parameter of the function that uses it, once the edit is over.
/// That also gets the type of whatever it then returns.
inline Value *newParameter(Type *Ty) { return new Argument(Ty); }

/// Through a new parameter, so that a run shows \p V.
inline void storeForCaller(Value *V, BasicBlock::iterator Before) {
  new StoreInst(V, newParameter(PointerType::getUnqual(V->getContext())),
                Before);
}

inline FunctionCallee declareMayNotReturn(Module &M) {
  return M.getOrInsertFunction("may.not.return",
                               Type::getVoidTy(M.getContext()));
}

/// Gives \p F the signature that an edit has asked for. If it has callers, its
/// new parameters are constants instead.
Function &completeSignature(Function &F);

/// Makes one \p Edit to each of several instructions that do the same, as the
/// lanes that a vectorizer joins do.
bool editTwins(Function &F, Picker &Take,
               function_ref<bool(Instruction &, Picker &)> Edit);

using ConstantUses = SmallMapVector<Constant *, SmallVector<Use *, 2>, 8>;
/// Those that an edit may replace.
ConstantUses constantsOf(Function &F);

/// Those that make poison, and nsz.
void setAllFlags(Instruction &I);

// Each gives what \p F has become: itself, or another function, or null.
Function *slice(Function &F, Picker &Take);
Function *change(Function &F, Picker &Take);
Function *redrawFlags(Function &F, Picker &Take);
Function *answer(Function &F, Picker &Take, ArrayRef<Comparand> Heard);
Function *grow(Function &F, Picker &Take);

// Parts of those. Each gives whether it has made its edit.
bool changePromise(Instruction &I, Picker &Take);
bool changeAttribute(Function &F, Picker &Take);
bool changeRelated(Function &F, Picker &Take);
bool addGuard(Instruction &I, Picker &Take);
bool addLag(Function &F, Picker &Take);

/// Stores several comparisons of the values of \p F, so that what a pass
/// believes of those shows.
void addQuestions(Function &F, Choices &Random);

} // namespace dissent

#endif
