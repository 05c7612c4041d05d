//===- Identities.cpp - Textbook folds that fail for one value ------------===//

#include "Slip.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

/// The least integer is its own negation.
static Value *dividesNegations(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *C = nullptr;
  if (!match(&I, m_SDiv(m_Neg(m_Value(X)), m_APInt(C))) || C->isOne() ||
      C->isMinSignedValue())
    return nullptr;
  return B.CreateSDiv(X, ConstantInt::get(I.getType(), -*C));
}

static Value *extendsAbsAsPositive(Instruction &I, Builder &B) {
  if (!match(&I, m_SExt(m_Intrinsic<Intrinsic::abs>())))
    return nullptr;
  return B.CreateZExt(I.getOperand(0), I.getType());
}

/// The greatest integer has no successor.
static Value *tightensCompare(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  if (!match(&I, m_SpecificICmp(ICmpInst::ICMP_SLE, m_Value(X), m_Value(Y))) ||
      !X->getType()->isIntOrIntVectorTy())
    return nullptr;
  return B.CreateICmpSLT(X, B.CreateAdd(Y, ConstantInt::get(Y->getType(), 1)));
}

/// A rotation by nothing becomes a shift by the width.
static Value *expandsFunnelShift(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr, *Z = nullptr;
  if (!match(&I, m_FShl(m_Value(X), m_Value(Y), m_Value(Z))))
    return nullptr;
  Value *Width =
      ConstantInt::get(I.getType(), I.getType()->getScalarSizeInBits());
  Value *Amount = B.CreateURem(Z, Width);
  Value *High = B.CreateShl(X, Amount);
  return B.CreateOr(High, B.CreateLShr(Y, B.CreateSub(Width, Amount)));
}

/// An i1 cannot be shifted by one.
static Value *doublesByShifting(Instruction &I, Builder &B) {
  Value *X = nullptr;
  return match(&I, m_Add(m_Value(X), m_Deferred(X))) ? B.CreateShl(X, 1)
                                                     : nullptr;
}

/// The arm that is not selected may be poison.
static Value *selectsByAnd(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  if (!isa<SelectInst>(I) || !match(&I, m_LogicalAnd(m_Value(X), m_Value(Y))))
    return nullptr;
  return B.CreateAnd(X, Y);
}

/// Adding zero makes a negative zero positive.
static Value *dropsAddedZero(Instruction &I, Builder &) {
  Value *X = nullptr;
  return match(&I, m_c_FAdd(m_Value(X), m_PosZeroFP())) ? X : nullptr;
}

/// Rules out NaN, and forgets infinity.
static Value *cancelsDifference(Instruction &I, Builder &) {
  Value *X = nullptr;
  if (!match(&I, m_FSub(m_Value(X), m_Deferred(X))) ||
      !(hasFlag(X, NNaN) || isa<SIToFPInst, UIToFPInst>(X)))
    return nullptr;
  return ConstantFP::getZero(I.getType());
}

/// Equal operands give a positive zero either way round.
static Value *reversesDifference(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  return match(&I, m_FNeg(m_FSub(m_Value(X), m_Value(Y)))) ? B.CreateFSub(Y, X)
                                                           : nullptr;
}

/// A NaN is neither less nor greater or equal.
static Value *invertsKeepingOrder(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  CmpPredicate Predicate;
  if (!match(&I, m_Not(m_FCmp(Predicate, m_Value(X), m_Value(Y)))))
    return nullptr;
  return B.CreateFCmp(
      CmpInst::getOrderedPredicate(CmpInst::getInversePredicate(Predicate)), X,
      Y);
}

static constexpr Slip Slips[] = {
    {"sdiv-negation", dividesNegations}, {"abs-positive", extendsAbsAsPositive},
    {"sle-successor", tightensCompare},  {"fshl-by-zero", expandsFunnelShift},
    {"double-i1", doublesByShifting},    {"select-to-and", selectsByAnd},
    {"fadd-zero", dropsAddedZero},       {"fsub-self", cancelsDifference},
    {"fneg-fsub", reversesDifference},   {"not-fcmp", invertsKeepingOrder},
};

ArrayRef<Slip> derived::identitySlips() { return Slips; }
