//===- IntegerOps.cpp - Integer operations on known values ----------------===//

#include "interpreter/values/IntegerOps.h"
#include "interpreter/values/Arithmetic.h"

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

APInt dissent::countOrReverse(IntOp Op, const APInt &A) {
  // clang-format off
  switch (Op) {
  case IntOp::CtPop: return {A.getBitWidth(), A.popcount()};
  case IntOp::Ctlz: return {A.getBitWidth(), A.countl_zero()};
  case IntOp::Cttz: return {A.getBitWidth(), A.countr_zero()};
  case IntOp::BSwap: return A.byteSwap();
  default: return A.reverseBits();
  }
  // clang-format on
}

APInt dissent::compute(const IntOperator &Op, ArrayRef<APInt> X) {
  return Op.isDivision() && X[1].isZero() ? X[1] : arithmetic::result(Op, X);
}

bool dissent::givesPoison(const IntOperator &Op, ArrayRef<APInt> X) {
  return Op.mayGivePoison() &&
         arithmetic::isPoison(Op, X.front(), X[X.size() > 1], compute(Op, X));
}
