//===- IntegerOps.cpp - Integer operations on known values ----------------===//

#include "interpreter/IntegerOps.h"

using namespace dissent;

std::optional<IntOp> dissent::integerOpcode(unsigned Opcode) {
  static constexpr std::pair<unsigned, IntOp> Table[] = {
      {Instruction::Add, IntOp::Add},     {Instruction::Sub, IntOp::Sub},
      {Instruction::Mul, IntOp::Mul},     {Instruction::UDiv, IntOp::UDiv},
      {Instruction::SDiv, IntOp::SDiv},   {Instruction::URem, IntOp::URem},
      {Instruction::SRem, IntOp::SRem},   {Instruction::Shl, IntOp::Shl},
      {Instruction::LShr, IntOp::LShr},   {Instruction::AShr, IntOp::AShr},
      {Instruction::And, IntOp::And},     {Instruction::Or, IntOp::Or},
      {Instruction::Xor, IntOp::Xor},     {Instruction::ICmp, IntOp::Compare},
      {Instruction::Trunc, IntOp::Trunc}, {Instruction::ZExt, IntOp::ZExt},
      {Instruction::SExt, IntOp::SExt}};
  for (auto [Known, Op] : Table)
    if (Known == Opcode)
      return Op;
  return std::nullopt;
}

std::optional<IntOperator> dissent::integerOperator(const Operator &Op,
                                                    unsigned Width) {
  std::optional<IntOp> Kind = integerOpcode(Op.getOpcode());
  if (!Kind)
    return std::nullopt;
  IntOperator Result{*Kind, Width};
  auto SetWrap = [&](const auto *I) {
    if (I)
      Result.Promises = (I->hasNoSignedWrap() ? NoSignedWrap : 0) |
                        (I->hasNoUnsignedWrap() ? NoUnsignedWrap : 0);
  };
  SetWrap(dyn_cast<OverflowingBinaryOperator>(&Op));
  SetWrap(dyn_cast<TruncInst>(&Op));
  const auto *Exact = dyn_cast<PossiblyExactOperator>(&Op);
  const auto *Or = dyn_cast<PossiblyDisjointInst>(&Op);
  const auto *Extension = dyn_cast<ZExtInst>(&Op);
  const auto *Compare = dyn_cast<ICmpInst>(&Op);
  if ((Exact && Exact->isExact()) || (Or && Or->isDisjoint()) ||
      (Extension && Extension->hasNonNeg()) ||
      (Compare && Compare->hasSameSign()))
    Result.Promises |= OwnFlag;
  if (Compare)
    Result.Predicate = Compare->getPredicate();
  return Result;
}

static bool holds(CmpInst::Predicate Predicate, const APInt &A,
                  const APInt &B) {
  switch (Predicate) {
  case CmpInst::ICMP_EQ:
    return A == B;
  case CmpInst::ICMP_NE:
    return A != B;
  case CmpInst::ICMP_ULT:
    return A.ult(B);
  case CmpInst::ICMP_ULE:
    return A.ule(B);
  case CmpInst::ICMP_SLT:
    return A.slt(B);
  case CmpInst::ICMP_SLE:
    return A.sle(B);
  default:
    return holds(CmpInst::getSwappedPredicate(Predicate), B, A);
  }
}

using Checked = APInt (APInt::*)(const APInt &, bool &) const;

static bool overflows(Checked Operation, ArrayRef<APInt> X) {
  bool Overflow = false;
  (void)(X[0].*Operation)(X[1], Overflow);
  return Overflow;
}

static APInt threeWay(bool Less, bool Equal, unsigned Width) {
  return Less ? APInt::getAllOnes(Width) : APInt(Width, !Equal);
}

static APInt funnelShift(ArrayRef<APInt> X, bool Left) {
  unsigned Width = X[0].getBitWidth(), Amount = X[2].urem(Width);
  return X[0].concat(X[1]).extractBits(Width, Left ? Width - Amount : Amount);
}

static APInt carrylessProduct(const APInt &A, const APInt &B) {
  APInt Result = APInt::getZero(A.getBitWidth());
  for (unsigned Bit = 0; Bit < A.getBitWidth(); ++Bit)
    if (B[Bit])
      Result ^= A.shl(Bit);
  return Result;
}

APInt dissent::compute(const IntOperator &Op, ArrayRef<APInt> X) {
  const APInt &A = X.front(), &B = X[X.size() > 1];
  if (Op.isDivision() && B.isZero())
    return B;
  // clang-format off
  switch (Op.Op) {
  case IntOp::Add: return A + B;
  case IntOp::Sub: return A - B;
  case IntOp::Mul: return A * B;
  case IntOp::UDiv: return A.udiv(B);
  case IntOp::SDiv: return A.sdiv(B);
  case IntOp::URem: return A.urem(B);
  case IntOp::SRem: return A.srem(B);
  case IntOp::Shl: return A.shl(B);
  case IntOp::LShr: return A.lshr(B);
  case IntOp::AShr: return A.ashr(B);
  case IntOp::And: return A & B;
  case IntOp::Or: return A | B;
  case IntOp::Xor: return A ^ B;
  case IntOp::Compare: return {1, holds(Op.Predicate, A, B)};
  case IntOp::Trunc: return A.trunc(Op.Width);
  case IntOp::ZExt: return A.zext(Op.Width);
  case IntOp::SExt: return A.sext(Op.Width);
  case IntOp::Select: return A.isOne() ? B : X[2];
  case IntOp::SMin: return A.slt(B) ? A : B;
  case IntOp::SMax: return A.slt(B) ? B : A;
  case IntOp::UMin: return A.ult(B) ? A : B;
  case IntOp::UMax: return A.ult(B) ? B : A;
  case IntOp::SCmp: return threeWay(A.slt(B), A == B, Op.Width);
  case IntOp::UCmp: return threeWay(A.ult(B), A == B, Op.Width);
  case IntOp::Abs: return A.abs();
  case IntOp::CtPop: return {Op.Width, A.popcount()};
  case IntOp::Ctlz: return {Op.Width, A.countl_zero()};
  case IntOp::Cttz: return {Op.Width, A.countr_zero()};
  case IntOp::BSwap: return A.byteSwap();
  case IntOp::BitReverse: return A.reverseBits();
  case IntOp::FShl: return funnelShift(X, /*Left=*/true);
  case IntOp::FShr: return funnelShift(X, /*Left=*/false);
  case IntOp::ClMul: return carrylessProduct(A, B);
  case IntOp::SAddSat: return A.sadd_sat(B);
  case IntOp::UAddSat: return A.uadd_sat(B);
  case IntOp::SSubSat: return A.ssub_sat(B);
  case IntOp::USubSat: return A.usub_sat(B);
  case IntOp::SShlSat: return A.sshl_sat(B);
  case IntOp::UShlSat: return A.ushl_sat(B);
  case IntOp::SAddOverflows: return {1, overflows(&APInt::sadd_ov, X)};
  case IntOp::UAddOverflows: return {1, overflows(&APInt::uadd_ov, X)};
  case IntOp::SSubOverflows: return {1, overflows(&APInt::ssub_ov, X)};
  case IntOp::USubOverflows: return {1, overflows(&APInt::usub_ov, X)};
  case IntOp::SMulOverflows: return {1, overflows(&APInt::smul_ov, X)};
  case IntOp::UMulOverflows: return {1, overflows(&APInt::umul_ov, X)};
  }
  // clang-format on
  llvm_unreachable("covered switch");
}

bool dissent::givesPoison(const IntOperator &Op, ArrayRef<APInt> X) {
  const APInt &A = X.front(), &B = X[X.size() > 1];
  if (Op.isShift() && B.uge(Op.Width))
    return true;
  if (!Op.Promises)
    return false;
  bool Signed = Op.Promises & NoSignedWrap,
       Unsigned = Op.Promises & NoUnsignedWrap;
  auto Wraps = [&](Checked AsSigned, Checked AsUnsigned) {
    return (Signed && overflows(AsSigned, X)) ||
           (Unsigned && overflows(AsUnsigned, X));
  };
  switch (Op.Op) {
  case IntOp::Add:
    return Wraps(&APInt::sadd_ov, &APInt::uadd_ov);
  case IntOp::Sub:
    return Wraps(&APInt::ssub_ov, &APInt::usub_ov);
  case IntOp::Mul:
    return Wraps(&APInt::smul_ov, &APInt::umul_ov);
  case IntOp::Shl:
    return Wraps(&APInt::sshl_ov, &APInt::ushl_ov);
  case IntOp::Trunc:
    return (Signed && !A.isSignedIntN(Op.Width)) ||
           (Unsigned && !A.isIntN(Op.Width));
  case IntOp::UDiv:
    return !B.isZero() && !A.urem(B).isZero();
  case IntOp::SDiv:
    return !B.isZero() && !A.srem(B).isZero();
  case IntOp::LShr:
  case IntOp::AShr:
    return B.ugt(A.countr_zero());
  case IntOp::Or:
    return A.intersects(B);
  case IntOp::ZExt:
    return A.isNegative();
  case IntOp::Compare:
    return A.isNegative() != B.isNegative();
  case IntOp::Abs:
    return A.isMinSignedValue();
  case IntOp::Ctlz:
  case IntOp::Cttz:
    return A.isZero();
  default:
    return false;
  }
}
