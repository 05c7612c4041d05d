//===- Edits.h - The steps that a reduction is made of ----------*- C++ -*-===//
//
// A reduction is a function that lists edits, and a row in a table. The search
// for the edits that keep the bug is shared (Reducer.cpp).
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_REDUCE_EDITS_H
#define DISSENT_TRIAGE_REDUCE_EDITS_H

#include "program/Case.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace dissent {

/// What the reference saw while it ran the case. Empty for a crash.
struct Observations {
  /// The first value of each instruction and parameter, if it is a constant.
  DenseMap<const Value *, Constant *> Values;
  DenseSet<const BasicBlock *> Ran;
  /// The arguments of each function's first few calls; null if not constant.
  DenseMap<const Function *, std::vector<std::vector<Constant *>>> Calls;
  bool Available = false;
};

Observations observe(const Case &C, uint64_t StepLimit);

/// A copy of a case, to be edited. Edits name values of the original.
class CaseEditor {
public:
  explicit CaseEditor(const Case &Original);

  /// The copy of \p V, or null if an earlier edit has removed it.
  template <typename T> T *operator[](const T *V) {
    return dyn_cast_or_null<T>(static_cast<Value *>(Copies.lookup(V)));
  }
  /// Replaces and erases \p I. \p With is null if nothing uses it.
  void replace(Instruction *I, Value *With);
  /// Marks \p V for removal at the end, should nothing use it by then.
  void release(Value *V) { Released.emplace_back(V); }
  /// Gives \p F, which nothing calls, another result type and only the \p Kept
  /// parameters, followed by one for each of \p Added. Its inputs follow suit.
  Function *reshape(Function *F, Type *Result, ArrayRef<unsigned> Kept,
                    ArrayRef<Constant *> Added = {});
  /// Replaces \p I by a new parameter, for which the inputs give \p Passed.
  void passIn(Instruction *I, Constant *Passed);
  /// Clears away what the edits have left dead.
  Case finish();

  Case Copy;

private:
  DenseMap<const Value *, WeakVH> Copies;
  SmallVector<WeakTrackingVH> Released;
};

using Edit = std::function<void(CaseEditor &)>;
using Edits = std::vector<Edit>;

struct Reduction {
  StringLiteral Name;
  void (*List)(const Case &, const Observations &, Edits &);
  /// Its edits are alternatives, to be tried one at a time.
  bool Exclusive = false;
};

/// Those that remove whole functions, blocks and instructions; those that
/// change a function's type; and those that simplify what is left.
ArrayRef<Reduction> removals();
ArrayRef<Reduction> reshapings();
ArrayRef<Reduction> simplifications();

} // namespace dissent

#endif
