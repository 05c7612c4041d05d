//===- Digest.cpp - A running hash of values of any type ------------------===//

#include "generators/families/Digest.h"

using namespace dissent;

Digest::Digest(Builder &B)
    : B(B), Word(B.getIntPtrTy(B.M.getDataLayout())),
      State(ConstantInt::get(Word, 1)) {}

static unsigned memberCount(Type *Ty) {
  return Ty->isArrayTy() ? Ty->getArrayNumElements()
                         : Ty->getStructNumElements();
}

static Type *asIntegers(Type *Ty) {
  return Ty->getWithNewType(
      IntegerType::get(Ty->getContext(), Ty->getScalarSizeInBits()));
}

void Digest::add(Value *V) {
  Type *Ty = V->getType();
  if (Ty->isVoidTy())
    return;
  if (Ty->isAggregateType()) {
    for (unsigned Index : seq(memberCount(Ty)))
      add(B.CreateExtractValue(V, Index));
    return;
  }
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty)) {
    // The last lane is the one that a register too narrow for it loses.
    add(B.CreateExtractElement(V, B.Random.below(Vector->getNumElements())));
    add(B.CreateExtractElement(V, Vector->getNumElements() - 1));
    return;
  }
  V = B.CreateBitCast(V, asIntegers(Ty));
  if (unsigned Width = Ty->getScalarSizeInBits(); Width > Word->getBitWidth())
    V = B.CreateXor(V, B.CreateLShr(V, Width - Word->getBitWidth()));
  V = B.CreateIntCast(V, Word, B.Random.chance(50));
  State = isa<Constant>(State)
              ? V
              : B.CreateXor(B.CreateMul(State, ConstantInt::get(Word, 3)), V);
}

Value *Digest::drawBits(IntegerType *Ty) {
  unsigned Width = Ty->getBitWidth();
  Value *Bits = B.CreateSExtOrTrunc(State, Ty);
  if (Width > Word->getBitWidth())
    Bits = B.CreateXor(Bits, B.CreateShl(Bits, Width - Word->getBitWidth()));
  return B.CreateAdd(Bits, B.getInt(B.Random.bits(Width)));
}

Value *Digest::draw(Type *Ty) {
  if (Ty->isAggregateType()) {
    Value *Whole = PoisonValue::get(Ty);
    for (unsigned Index : seq(memberCount(Ty)))
      Whole = B.CreateInsertValue(
          Whole, draw(ExtractValueInst::getIndexedType(Ty, Index)), Index);
    return Whole;
  }
  // Not each of its bit patterns is a number.
  if (Ty->isX86_FP80Ty())
    return B.CreateSIToFP(drawBits(B.getInt32Ty()), Ty);
  unsigned Width = Ty->getScalarSizeInBits();
  Value *Bits = B.Random.chance(15) ? B.constant(B.getIntNTy(Width))
                                    : drawBits(B.getIntNTy(Width));
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty)) {
    SmallVector<Constant *> Lanes(Vector->getNumElements());
    for (Constant *&Lane : Lanes)
      Lane = B.getInt(B.Random.bits(Width));
    Bits = B.CreateXor(B.CreateVectorSplat(Lanes.size(), Bits),
                       ConstantVector::get(Lanes));
  }
  // With the two highest bits of the exponent at 01, it is a normal number.
  if (Ty->isFPOrFPVectorTy())
    Bits = B.CreateOr(B.CreateAnd(Bits, ~APInt::getOneBitSet(Width, Width - 2)),
                      APInt::getOneBitSet(Width, Width - 3));
  return B.CreateBitCast(Bits, Ty);
}
