//===- ArithmeticTest.cpp - One arithmetic, for each kind of number -------===//

#include "interpreter/values/Arithmetic.h"
#include "interpreter/symbolic/Terms.h"
#include "interpreter/values/Word.h"
#include "program/Choices.h"
#include "tests/unit/Testing.h"
#include <gtest/gtest.h>

using namespace dissent;

/// What LLVM's own APInt gives, where it has the operation.
static std::optional<APInt> byAPInt(IntOp Op, ArrayRef<APInt> X) {
  const APInt &A = X[0], &B = X[1];
  auto Overflows = [&](APInt (APInt::*Operation)(const APInt &, bool &) const) {
    bool Overflow = false;
    std::ignore = (A.*Operation)(B, Overflow);
    return APInt(1, Overflow);
  };
  unsigned Width = A.getBitWidth();
  // clang-format off
  switch (Op) {
  case IntOp::Abs: return A.abs();
  case IntOp::SMin: return APIntOps::smin(A, B);
  case IntOp::UMax: return APIntOps::umax(A, B);
  case IntOp::FShl: return A.concat(B).extractBits(Width, Width - X[2].urem(Width));
  case IntOp::FShr: return A.concat(B).extractBits(Width, X[2].urem(Width));
  case IntOp::ClMul: return APIntOps::clmul(A, B);
  case IntOp::SAddSat: return A.sadd_sat(B);
  case IntOp::UAddSat: return A.uadd_sat(B);
  case IntOp::SSubSat: return A.ssub_sat(B);
  case IntOp::USubSat: return A.usub_sat(B);
  case IntOp::SShlSat: return B.ult(Width) ? std::optional(A.sshl_sat(B)) : std::nullopt;
  case IntOp::UShlSat: return B.ult(Width) ? std::optional(A.ushl_sat(B)) : std::nullopt;
  case IntOp::SAddOverflows: return Overflows(&APInt::sadd_ov);
  case IntOp::UAddOverflows: return Overflows(&APInt::uadd_ov);
  case IntOp::SSubOverflows: return Overflows(&APInt::ssub_ov);
  case IntOp::USubOverflows: return Overflows(&APInt::usub_ov);
  case IntOp::SMulOverflows: return Overflows(&APInt::smul_ov);
  case IntOp::UMulOverflows: return Overflows(&APInt::umul_ov);
  default: return std::nullopt;
  }
  // clang-format on
}

/// An operation from \p First to \p Last, and three operands.
static std::pair<IntOperator, SmallVector<APInt, 3>>
draw(Choices &Random, IntOp First, IntOp Last, unsigned Width) {
  IntOperator Op{IntOp(Random.between(int(First), int(Last))), Width};
  Op.Predicate = CmpInst::Predicate(Random.between(
      CmpInst::FIRST_ICMP_PREDICATE, CmpInst::LAST_ICMP_PREDICATE));
  if (Op.Op == IntOp::Compare || Op.Op >= IntOp::SAddOverflows)
    Op.Width = 1;
  else if (Op.Op == IntOp::Trunc)
    Op.Width = Random.between(1, Width);
  else if (Op.Op == IntOp::ZExt || Op.Op == IntOp::SExt)
    Op.Width = Random.between(Width, std::max(Width, 64U));
  SmallVector<APInt, 3> X;
  while (X.size() < 3)
    X.push_back(chooseInteger(Random, Width));
  return {Op, X};
}

TEST(Arithmetic, IntrinsicsAgreeWithAPInt) {
  Choices Random(testSeed());
  for (unsigned Round = 0; Round < 100'000; ++Round) {
    auto [Op, X] = draw(Random, IntOp::SMin, IntOp::UMulOverflows,
                        Random.pick({1, 2, 3, 8, 64, 65}));
    if (std::optional<APInt> Right = byAPInt(Op.Op, X))
      ASSERT_EQ(compute(Op, X), *Right)
          << "operation " << int(Op.Op) << ", round " << Round;
  }
}

TEST(Arithmetic, WordsAgreeWithWideNumbers) {
  Choices Random(testSeed());
  for (unsigned Round = 0; Round < 200'000; ++Round) {
    unsigned Width = Random.pick({1, 2, 7, 8, 32, 63, 64});
    auto [Op, X] = draw(Random, IntOp::Add, IntOp::SExt, Width);
    if (Op.isDivision() && (X[1].isZero() || X[1].isAllOnes()))
      continue;
    Op.Promises = Random.below(8);
    Word A(Width, X[0].getZExtValue()), B(Width, X[1].getZExtValue());
    Word Result = arithmetic::instruction(Op, A, B);
    if (is_contained(
            {IntOp::URem, IntOp::SRem, IntOp::And, IntOp::Xor, IntOp::SExt},
            Op.Op))
      Op.Promises = 0;
    bool Poison = givesPoison(Op, X);
    ASSERT_EQ(arithmetic::isPoison(Op, A, B, Result), Poison)
        << "round " << Round;
    if (!Poison)
      ASSERT_EQ(Result.getZExtValue(), compute(Op, X).getZExtValue())
          << "round " << Round;
  }
}

TEST(Arithmetic, TermsAgreeWithNumbers) {
  Choices Random(testSeed());
  for (unsigned Round = 0; Round < 600; ++Round) {
    auto [Op, X] =
        draw(Random, IntOp::Add, IntOp::UMulOverflows, Random.pick({2, 5, 16}));
    if ((Op.isDivision() && X[1].isZero()) ||
        (Op.Op >= IntOp::CtPop && Op.Op <= IntOp::BitReverse))
      continue;
    if (Op.Op == IntOp::Select)
      X[0] = X[0].trunc(1);
    Terms Table;
    std::vector<TermId> Cone;
    for (const APInt &Bits : X)
      Cone.push_back(Table.variable(Bits, APInt::getZero(Bits.getBitWidth())));
    Cone.push_back(Table.apply(Op, Cone));
    Constraint Differs{Cone.back(), compute(Op, X), APInt::getAllOnes(Op.Width),
                       /*Equal=*/false};
    ASSERT_EQ(askSolver(Table, Cone, Differs, SolverBudget().Effort),
              Satisfiable::No)
        << "operation " << int(Op.Op);
  }
}
