//===- Extensions.cpp - Casts and indices that are extended wrongly -------===//

#include "Slip.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

/// Applies one cast to the operand of a pair.
template <unsigned Outer, unsigned Inner, Instruction::CastOps Joined>
static Value *joinsCasts(Instruction &I, Builder &B) {
  auto *First =
      I.getOpcode() == Outer ? dyn_cast<CastInst>(I.getOperand(0)) : nullptr;
  if (!First || First->getOpcode() != Inner)
    return nullptr;
  return B.CreateCast(Joined, First->getOperand(0), I.getType());
}

static Value *convertsAsSigned(Instruction &I, Builder &B) {
  return isa<FPToUIInst>(I) ? B.CreateFPToSI(I.getOperand(0), I.getType())
                            : nullptr;
}

static Value *narrowsSignedCompare(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  CmpPredicate Predicate;
  if (!match(&I, m_ICmp(Predicate, m_ZExt(m_Value(X)), m_ZExt(m_Value(Y)))) ||
      X->getType() != Y->getType())
    return nullptr;
  return B.CreateICmp(Predicate, X, Y);
}

static bool isNarrower(const Value *V, unsigned Width) {
  return V->getType()->getScalarSizeInBits() < Width;
}

static Value *zeroExtendsOffset(Instruction &I, Builder &B) {
  if (!isa<GetElementPtrInst>(I) || I.getNumOperands() < 2)
    return nullptr;
  unsigned Width = I.getDataLayout().getIndexTypeSizeInBits(I.getType());
  if (Value *Index = I.getOperand(1); isNarrower(Index, Width))
    I.setOperand(
        1, B.CreateZExt(Index, Index->getType()->getWithNewBitWidth(Width)));
  return nullptr;
}

template <typename Kind, unsigned Operand>
static Value *signExtendsLane(Instruction &I, Builder &B) {
  if (isa<Kind>(I) && isNarrower(I.getOperand(Operand), 64))
    I.setOperand(Operand, B.CreateSExt(I.getOperand(Operand), B.getInt64Ty()));
  return nullptr;
}

static Value *signExtendsToPointer(Instruction &I, Builder &B) {
  if (isa<IntToPtrInst>(I))
    I.setOperand(
        0, B.CreateSExtOrTrunc(I.getOperand(0),
                               I.getDataLayout().getIntPtrType(I.getType())));
  return nullptr;
}

/// The pointer may be narrower than both integers.
static Value *skipsPointerWidth(Instruction &I, Builder &B) {
  Value *X = nullptr;
  if (!match(&I, m_PtrToInt(m_IntToPtr(m_Value(X)))))
    return nullptr;
  return B.CreateZExtOrTrunc(X, I.getType());
}

static constexpr Slip Slips[] = {
    {"zext-of-sext",
     joinsCasts<Instruction::ZExt, Instruction::SExt, Instruction::SExt>},
    {"sitofp-of-zext",
     joinsCasts<Instruction::SIToFP, Instruction::ZExt, Instruction::SIToFP>},
    {"fptoui-signed", convertsAsSigned},
    {"icmp-of-zexts", narrowsSignedCompare},
    {"gep-index-zext", zeroExtendsOffset},
    {"extract-index-sext", signExtendsLane<ExtractElementInst, 1>},
    {"insert-index-sext", signExtendsLane<InsertElementInst, 2>},
    {"inttoptr-sext", signExtendsToPointer},
    {"ptrtoint-width", skipsPointerWidth},
};

ArrayRef<Slip> derived::extensionSlips() { return Slips; }
