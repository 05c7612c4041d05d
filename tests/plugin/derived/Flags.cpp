//===- Flags.cpp - Flags that are kept or assumed without cause -----------===//

#include "Slip.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

template <unsigned Opcode, Flag Given, Flag Assumed>
static Value *infersFlag(Instruction &I, Builder &) {
  if (I.getOpcode() == Opcode && hasFlag(&I, Given))
    setFlag(I, Assumed);
  return nullptr;
}

/// Trusts a flag of the first operand to say something of its user.
template <unsigned Opcode, Flag Given, Flag Assumed>
static Value *inheritsFlag(Instruction &I, Builder &) {
  if (I.getOpcode() == Opcode && hasFlag(I.getOperand(0), Given))
    setFlag(I, Assumed);
  return nullptr;
}

/// (X * Y) / Y has a remainder if the product wraps.
static Value *assumesExactQuotient(Instruction &I, Builder &) {
  Value *Y = nullptr;
  if (match(&I, m_SDiv(m_Value(), m_Value(Y))) &&
      match(I.getOperand(0), m_c_Mul(m_Value(), m_Specific(Y))))
    setFlag(I, Exact);
  return nullptr;
}

static Value *assumesForwardOffset(Instruction &I, Builder &) {
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I); GEP && GEP->isInBounds())
    GEP->setNoWrapFlags(GEP->getNoWrapFlags() |
                        GEPNoWrapFlags::noUnsignedWrap());
  return nullptr;
}

static Value *assumesOrderedOperands(Instruction &I, Builder &) {
  if (auto *Cmp = dyn_cast<FCmpInst>(&I);
      Cmp && CmpInst::isOrdered(Cmp->getPredicate()))
    setFlag(I, NNaN);
  return nullptr;
}

static Value *subtractsByAdding(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *C = nullptr;
  if (!match(&I, m_NUWSub(m_Value(X), m_APInt(C))))
    return nullptr;
  return B.CreateNUWAdd(X, ConstantInt::get(I.getType(), -*C));
}

/// The factor is negative for a shift into the sign bit.
static Value *shiftsByMultiplying(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *C = nullptr;
  if (!match(&I, m_NSWShl(m_Value(X), m_APInt(C))))
    return nullptr;
  APInt Factor = APInt(C->getBitWidth(), 1).shl(*C);
  return B.CreateNSWMul(X, ConstantInt::get(I.getType(), Factor));
}

static Value *joinsDivisions(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *C = nullptr, *D = nullptr;
  if (!match(&I, m_Exact(m_UDiv(m_UDiv(m_Value(X), m_APInt(C)), m_APInt(D)))))
    return nullptr;
  bool Overflow = false;
  Constant *Product = ConstantInt::get(I.getType(), C->umul_ov(*D, Overflow));
  return Overflow ? nullptr : B.CreateExactUDiv(X, Product);
}

static Value *joinsShifts(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *C = nullptr, *D = nullptr;
  if (!match(&I, m_Exact(m_AShr(m_AShr(m_Value(X), m_APInt(C)), m_APInt(D)))) ||
      C->uadd_sat(*D).uge(C->getBitWidth()))
    return nullptr;
  return B.CreateAShr(X, ConstantInt::get(I.getType(), *C + *D), "",
                      /*isExact=*/true);
}

/// Only the outer offset promised not to wrap.
static Value *swapsOffsets(Instruction &I, Builder &B) {
  auto *Outer = dyn_cast<GetElementPtrInst>(&I);
  auto *Inner = Outer ? dyn_cast<GetElementPtrInst>(I.getOperand(0)) : nullptr;
  if (!Inner || !Outer->hasNoUnsignedSignedWrap())
    return nullptr;
  auto Apply = [&](GetElementPtrInst *GEP, Value *Base) {
    return B.CreateGEP(GEP->getSourceElementType(), Base,
                       SmallVector<Value *>(GEP->indices()), "",
                       GEPNoWrapFlags::noUnsignedSignedWrap());
  };
  return Apply(Inner, Apply(Outer, Inner->getPointerOperand()));
}

/// A quotient may be finite although an operand is not.
static Value *negatesDividend(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  if (!hasFlag(&I, NInf) || !match(&I, m_FNeg(m_FDiv(m_Value(X), m_Value(Y)))))
    return nullptr;
  return B.CreateFDivFMF(B.CreateFNeg(X), Y, &I);
}

/// Only the outer sum may lose the sign of a zero, and the inner has users.
static Value *spreadsIntoSum(Instruction &I, Builder &) {
  Instruction *Inner = nullptr;
  if (hasFlag(&I, NSZ) && match(&I, m_FAdd(m_Instruction(Inner), m_Value())) &&
      isa<BinaryOperator>(Inner))
    setFlag(*Inner, NSZ);
  return nullptr;
}

static constexpr Slip Slips[] = {
    {"twin-add-nsw", mergesTwins<Instruction::Add, NSW>},
    {"twin-mul-nuw", mergesTwins<Instruction::Mul, NUW>},
    {"twin-trunc-nuw", mergesTwins<Instruction::Trunc, NUW>},
    {"twin-lshr-exact", mergesTwins<Instruction::LShr, Exact>},
    {"twin-or-disjoint", mergesTwins<Instruction::Or, Disjoint>},
    {"twin-zext-nneg", mergesTwins<Instruction::ZExt, NNeg>},
    {"twin-icmp-samesign", mergesTwins<Instruction::ICmp, SameSign>},
    {"twin-gep-inbounds", mergesTwins<Instruction::GetElementPtr, InBounds>},
    {"twin-fmul-nsz", mergesTwins<Instruction::FMul, NSZ>},
    {"twin-call-nnan", mergesTwins<Instruction::Call, NNaN>},
    {"assume-shl-nsw", infersFlag<Instruction::Shl, NUW, NSW>},
    {"assume-trunc-nsw", infersFlag<Instruction::Trunc, NUW, NSW>},
    {"assume-uitofp-nneg", inheritsFlag<Instruction::UIToFP, NUW, NNeg>},
    {"assume-fptrunc-ninf", inheritsFlag<Instruction::FPTrunc, NInf, NInf>},
    {"assume-sdiv-exact", assumesExactQuotient},
    {"assume-gep-nuw", assumesForwardOffset},
    {"assume-fcmp-nnan", assumesOrderedOperands},
    {"keep-sub-nuw", subtractsByAdding},
    {"keep-shl-nsw", shiftsByMultiplying},
    {"keep-udiv-exact", joinsDivisions},
    {"keep-ashr-exact", joinsShifts},
    {"keep-gep-nusw", swapsOffsets},
    {"keep-fneg-ninf", negatesDividend},
    {"keep-fadd-nsz", spreadsIntoSum},
};

ArrayRef<Slip> derived::flagSlips() { return Slips; }
