//===- Stencil.h - A few idioms, to be written again and again --*- C++ -*-===//
//
// Rows (Rows.h) are trees of the operations that C has. What reaches a
// vectorizer is often worse: a small tangle of mixed widths that an unroller
// has copied and other passes have then simplified, each copy a little.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FAMILIES_VECTORIZERS_STENCIL_H
#define DISSENT_GENERATORS_FAMILIES_VECTORIZERS_STENCIL_H

#include "generators/families/vectorizers/Rows.h"

namespace dissent {

class Stencil {
public:
  /// It has about \p Size instructions, of which \p OddPercent differ in each
  /// copy.
  Stencil(Builder &B, unsigned Size, unsigned OddPercent = 0,
          bool OnVectors = false);
  ~Stencil() { Model->eraseFromParent(); }
  Stencil(const Stencil &) = delete;
  Stencil &operator=(const Stencil &) = delete;

  ArrayRef<Type *> leafTypes() const {
    return Model->getFunctionType()->params();
  }
  /// The types of what stamp() gives. The first resultCount() are otherwise
  /// unused.
  ArrayRef<Type *> valueTypes() const { return ValueTypes; }
  size_t resultCount() const { return ResultCount; }
  /// An index into valueTypes(), mostly one of type \p Ty and of a result.
  size_t pickValue(const Type *Ty) const;

  /// Writes a copy on \p Leaves, and gives its numbers or its vectors.
  Row stamp(ArrayRef<Value *> Leaves);

private:
  void writeModel(unsigned Size, bool OnVectors);
  /// What stands for \p Copy, which may be itself with a change.
  Value *vary(Instruction &Copy, const Instruction &Original);

  Builder &B;
  Choices &Random = B.Random;
  unsigned OddPercent;
  Function *Model = nullptr;
  Row Values;
  SmallVector<Type *> ValueTypes;
  size_t ResultCount = 0;
  /// The constants that each copy has its own of.
  SmallPtrSet<const Use *, 4> Varying;
  /// The latest copy of each instruction that dominates what follows.
  DenseMap<const Value *, Value *> Latest;
};

/// The type in which memory holds a number of type \p Ty, with no padding.
Type *storageFor(Type *Ty);

} // namespace dissent

#endif
