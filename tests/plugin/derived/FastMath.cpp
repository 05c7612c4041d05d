//===- FastMath.cpp - Fast-math flags on phi and select -------------------===//
//
// No slip merely adds nsz to a phi or select, since LangRef leaves open what
// it does there.
//
//===----------------------------------------------------------------------===//

#include "Slip.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

template <typename Kind> static bool isFloat(const Value *V) {
  return isa<Kind>(V) && isa<FPMathOperator>(V);
}

/// One choice vouches for all.
template <typename Kind, Flag F>
static Value *inheritsFromChoice(Instruction &I, Builder &) {
  if (isFloat<Kind>(&I) &&
      any_of(choices(I), [](Value *V) { return hasFlag(V, F); }))
    setFlag(I, F);
  return nullptr;
}

/// One user vouches for all.
template <typename Kind, Flag F>
static Value *inheritsFromUser(Instruction &I, Builder &) {
  if (isFloat<Kind>(&I) &&
      any_of(I.users(), [](Value *V) { return hasFlag(V, F); }))
    setFlag(I, F);
  return nullptr;
}

/// The arms need not be what was compared.
static Value *inheritsFromCondition(Instruction &I, Builder &) {
  if (isFloat<SelectInst>(&I) && hasFlag(I.getOperand(0), NInf))
    setFlag(I, NInf);
  return nullptr;
}

/// The flag says nothing of a choice that is not taken, or has other users.
template <typename Kind, Flag F>
static Value *spreadsToChoices(Instruction &I, Builder &) {
  if (isa<Kind>(I) && hasFlag(&I, F))
    for (Value *Choice : choices(I))
      if (isFloat<BinaryOperator>(Choice))
        setFlag(*cast<Instruction>(Choice), F);
  return nullptr;
}

static Value *spreadsToCondition(Instruction &I, Builder &) {
  if (isa<SelectInst>(I) && hasFlag(&I, NNaN))
    if (auto *Cmp = dyn_cast<FCmpInst>(I.getOperand(0)))
      setFlag(*Cmp, NNaN);
  return nullptr;
}

/// The inner flag did not cover the outer select's other arm.
static Value *joinsSelects(Instruction &I, Builder &B) {
  Value *C = nullptr, *X = nullptr, *Y = nullptr;
  if (!match(&I, m_Select(m_Value(C),
                          m_Select(m_Deferred(C), m_Value(X), m_Value()),
                          m_Value(Y))) ||
      !hasFlag(I.getOperand(1), NNaN))
    return nullptr;
  return B.CreateSelectFMF(C, X, Y, cast<Instruction>(I.getOperand(1)));
}

/// On the operation, the flag also covers the operands.
static Value *sinksBelowSelect(Instruction &I, Builder &B) {
  BinaryOperator *X = nullptr, *Y = nullptr;
  Value *C = nullptr;
  if (!hasFlag(&I, NInf) ||
      !match(&I, m_Select(m_Value(C), m_BinOp(X), m_BinOp(Y))) ||
      X->getOpcode() != Y->getOpcode())
    return nullptr;
  Value *Left = B.CreateSelect(C, X->getOperand(0), Y->getOperand(0));
  Value *Right = B.CreateSelect(C, X->getOperand(1), Y->getOperand(1));
  return B.CreateBinOpFMF(X->getOpcode(), Left, Right, &I);
}

static Value *sinksBelowPhi(Instruction &I, Builder &B) {
  if (!hasFlag(&I, NInf) || !isPhiOf<BinaryOperator>(I) || !mergesOneOpcode(I))
    return nullptr;
  Instruction *New = sinkOperations(I, B);
  setFlag(*New, NInf);
  return New;
}

/// Equal floats may be zeros of different signs.
static Value *selectsEitherEqual(Instruction &I, Builder &) {
  Value *X = nullptr, *Y = nullptr;
  if (!match(&I, m_Select(
                     m_SpecificFCmp(FCmpInst::FCMP_OEQ, m_Value(X), m_Value(Y)),
                     m_Value(), m_Value())))
    return nullptr;
  Value *True = I.getOperand(1), *False = I.getOperand(2);
  return (True == X && False == Y) || (True == Y && False == X) ? False
                                                                : nullptr;
}

static Value *unifiesZeros(Instruction &I, Builder &) {
  if (isa<PHINode>(I))
    for (Use &U : I.operands())
      if (match(U.get(), m_NegZeroFP()))
        U.set(ConstantFP::getZero(I.getType()));
  return nullptr;
}

/// Takes nsz to promise that there is no negative zero.
template <typename Kind>
static Value *trustsNoNegativeZero(Instruction &I, Builder &) {
  Value *X = nullptr;
  return match(&I, m_c_FAdd(m_Value(X), m_PosZeroFP())) && isa<Kind>(X) &&
                 hasFlag(X, NSZ)
             ? X
             : nullptr;
}

static constexpr Slip Slips[] = {
    {"twin-select-nnan", mergesTwins<Instruction::Select, NNaN>},
    {"twin-select-ninf", mergesTwins<Instruction::Select, NInf>},
    {"twin-phi-nnan", mergesTwins<Instruction::PHI, NNaN>},
    {"twin-phi-ninf", mergesTwins<Instruction::PHI, NInf>},
    {"assume-select-nnan", inheritsFromChoice<SelectInst, NNaN>},
    {"assume-select-ninf", inheritsFromCondition},
    {"assume-select-nsz", selectsEitherEqual},
    {"assume-phi-nnan", inheritsFromUser<PHINode, NNaN>},
    {"assume-phi-ninf", inheritsFromChoice<PHINode, NInf>},
    {"assume-phi-nsz", unifiesZeros},
    {"keep-select-nnan", spreadsToCondition},
    {"keep-select-nnan-nested", joinsSelects},
    {"keep-select-ninf", sinksBelowSelect},
    {"keep-select-nsz", spreadsToChoices<SelectInst, NSZ>},
    {"keep-phi-nnan", spreadsToChoices<PHINode, NNaN>},
    {"keep-phi-ninf", sinksBelowPhi},
    {"keep-phi-nsz", trustsNoNegativeZero<PHINode>},
};

ArrayRef<Slip> derived::fastMathSlips() { return Slips; }
