//===- ScalableTrees.h - Expressions on scalable vectors --------*- C++ -*-===//
//
// A tree is plain, or under one mask and length. A target without scalable
// vectors gets fixed ones, and has to expand llvm.vp.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FAMILIES_VECTORIZERS_SCALABLETREES_H
#define DISSENT_GENERATORS_FAMILIES_VECTORIZERS_SCALABLETREES_H

#include "generators/Builder.h"
#include "interpreter/values/Lane.h"

namespace dissent {

class ScalableTrees {
protected:
  explicit ScalableTrees(Builder &B);

  /// Outside of it, the lanes of a predicated operation are poison.
  struct Predicate {
    Value *Mask, *Length;
  };

  VectorType *vectorOf(Type *Element) const {
    return VectorType::get(Element, Count);
  }
  unsigned lanes() const { return vectorLength(vectorOf(B.getInt1Ty())); }
  IntegerType *anyInteger() {
    return B.getIntNTy(Random.chance(65) ? Usual
                                         : Random.pick({8, 16, 32, 64}));
  }
  Type *anyElement();
  Value *splat(Value *Scalar) { return B.CreateVectorSplat(Count, Scalar); }
  Value *number(Type *Element, uint64_t N) const {
    return ConstantInt::get(vectorOf(Element), N);
  }
  /// There is room for four vectors from here on.
  Value *buffer(Type *Element);
  Value *pointers(Type *Element);
  void choosePredicate();

  Value *predicated(Type *Result, Intrinsic::ID Id, ArrayRef<Value *> Operands);
  Value *binary(Instruction::BinaryOps Opcode, Value *Left, Value *Right);
  Value *call(Intrinsic::ID Id, ArrayRef<Value *> Operands);
  Value *convert(Value *V, Type *Element);

  Value *tree(Type *Element) { return expression(Element, Random.below(4)); }
  Value *expression(Type *Element, unsigned Depth);
  Value *leaf(Type *Element);
  Value *load(Type *Element);
  Value *arithmetic(Type *Element, unsigned Depth);
  Value *permutation(Type *Element, unsigned Depth);
  Value *mask(unsigned Depth);

  Builder &B;
  Choices &Random = B.Random;
  const Triple &Target = B.M.getTargetTriple();
  ElementCount Count;
  unsigned Usual = Random.pick({8, 16, 32, 32, 64}),
           FloatPercent = Random.pick({0, 0, 0, 60}),
           PredicatedPercent = Random.pick({0, 60, 100});
  std::optional<Predicate> Under;
  SmallDenseMap<Type *, Value *> Buffers;
};

} // namespace dissent

#endif
