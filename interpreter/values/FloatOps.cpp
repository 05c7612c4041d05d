//===- FloatOps.cpp - Floating-point operations on known values -----------===//

#include "interpreter/values/FloatOps.h"
#include "program/Choices.h"

#include "llvm/ADT/APSInt.h"

#include <cmath>

using namespace dissent;

static constexpr RoundingMode Nearest = RoundingMode::NearestTiesToEven;

FloatOperator FloatOperator::make(FloatOp Op, const Type *From, const Type *To,
                                  FastMathFlags Math) {
  auto Format = [](const Type *Ty) {
    Ty = Ty->getScalarType();
    return Ty->isFloatingPointTy() ? &Ty->getFltSemantics() : nullptr;
  };
  return {Op, Format(From), Format(To), To->getScalarSizeInBits(), Math};
}

std::optional<FloatOp> dissent::floatOpcode(unsigned Opcode) {
  static constexpr std::pair<unsigned, FloatOp> Table[] = {
      {Instruction::FAdd, FloatOp::Add},
      {Instruction::FSub, FloatOp::Sub},
      {Instruction::FMul, FloatOp::Mul},
      {Instruction::FDiv, FloatOp::Div},
      {Instruction::FRem, FloatOp::Rem},
      {Instruction::FNeg, FloatOp::Neg},
      {Instruction::FCmp, FloatOp::Compare},
      {Instruction::FPExt, FloatOp::Convert},
      {Instruction::FPTrunc, FloatOp::Convert},
      {Instruction::FPToSI, FloatOp::ToSigned},
      {Instruction::FPToUI, FloatOp::ToUnsigned},
      {Instruction::SIToFP, FloatOp::FromSigned},
      {Instruction::UIToFP, FloatOp::FromUnsigned}};
  for (auto [Known, Op] : Table)
    if (Known == Opcode)
      return Op;
  return std::nullopt;
}

static FloatResult result(const APFloat &Value,
                          APFloat::opStatus Status = APFloat::opOK) {
  return {.Bits = Value.bitcastToAPInt(), .Rounded = Status != APFloat::opOK};
}

/// Correctly rounded in every format, which APFloat does not offer.
static FloatResult squareRoot(const APFloat &X, RoundingMode Mode) {
  const fltSemantics &Format = X.getSemantics();
  if (X.isZero() || X.isPosInfinity())
    return result(X);
  if (X.isNaN() || X.isNegative())
    return result(APFloat::getQNaN(Format));
  int Precision = int(APFloat::semanticsPrecision(Format));
  int Exponent = ilogb(X) - (Precision - 1);
  APSInt Significand(2 * Precision + 8);
  bool IsExact = false;
  scalbn(X, -Exponent, Nearest)
      .convertToInteger(Significand, Nearest, &IsExact);
  // Two more bits than the result needs, and an even exponent.
  int Shift = Precision + 3 + ((Exponent - Precision - 3) & 1);
  APInt Square = Significand.shl(Shift), Root = Square.sqrt();
  while ((Root * Root).ugt(Square))
    --Root;
  bool Sticky = Root * Root != Square;
  APFloat Value(Format);
  APFloat::opStatus Status =
      Value.convertFromAPInt(Root.shl(1) + Sticky, false, Mode);
  return result(scalbn(Value, (Exponent - Shift) / 2 - 1, Nearest), Status);
}

static FloatResult minimumOrMaximum(FloatOp Op, const APFloat &A,
                                    const APFloat &B) {
  bool Legacy = Op == FloatOp::MinNum || Op == FloatOp::MaxNum;
  if (A.isNaN() || B.isNaN()) {
    const APFloat &NaN = A.isNaN() ? A : B, &Other = A.isNaN() ? B : A;
    if (Op == FloatOp::Minimum || Op == FloatOp::Maximum)
      return result(NaN);
    FloatResult Result = result(Other);
    if (Legacy && NaN.isSignaling())
      Result.Alternative = NaN.makeQuiet().bitcastToAPInt();
    return Result;
  }
  bool Zeros = A.isZero() && B.isZero();
  bool Less = Zeros ? A.isNegative() : A < B;
  bool First =
      Less == is_contained(
                  {FloatOp::MinNum, FloatOp::Minimum, FloatOp::MinimumNum}, Op);
  FloatResult Result = result(First ? A : B);
  if (Legacy && Zeros && A.isNegative() != B.isNegative())
    Result.Alternative = (First ? B : A).bitcastToAPInt();
  return Result;
}

static FloatResult toInteger(const FloatOperator &Op, const APFloat &X,
                             RoundingMode Mode) {
  APSInt Value(Op.Width,
               Op.Op == FloatOp::ToUnsigned || Op.Op == FloatOp::ToUnsignedSat);
  RoundingMode Rounding = Op.Op == FloatOp::LRound
                              ? RoundingMode::NearestTiesToAway
                          : Op.Op == FloatOp::LRint ? Mode
                                                    : RoundingMode::TowardZero;
  bool IsExact = false;
  // Out of range, this saturates, and gives zero for a NaN.
  bool Invalid =
      X.convertToInteger(Value, Rounding, &IsExact) & APFloat::opInvalidOp;
  return {.Bits = Value,
          .Poison = Invalid && Op.Op <= FloatOp::ToUnsigned,
          .Arbitrary = Invalid && Op.Op >= FloatOp::LRound};
}

static FloatResult multiplyAdd(FloatOp Op, APFloat A, const APFloat &B,
                               const APFloat &C, RoundingMode Mode) {
  APFloat Fused = A;
  FloatResult Result = result(Fused, Fused.fusedMultiplyAdd(B, C, Mode));
  if (Op == FloatOp::FMA)
    return Result;
  Result.Rounded |= A.multiply(B, Mode) != APFloat::opOK;
  A.add(C, Mode);
  if (!A.bitwiseIsEqual(Fused) && !(A.isNaN() && Fused.isNaN()))
    Result.Alternative = std::exchange(Result.Bits, A.bitcastToAPInt());
  return Result;
}

static double toDouble(APFloat X) {
  bool LosesInfo = false;
  X.convert(APFloat::IEEEdouble(), Nearest, &LosesInfo);
  return X.convertToDouble();
}

FloatResult dissent::compute(const FloatOperator &Op, ArrayRef<APInt> X,
                             RoundingMode Mode) {
  if (!Op.In) {
    APFloat Value(*Op.Out);
    return result(Value, Value.convertFromAPInt(
                             X[0], Op.Op == FloatOp::FromSigned, Mode));
  }
  APFloat A(*Op.In, X[0]);
  APFloat B = X.size() > 1 && Op.isFloatOperand(1) ? APFloat(*Op.In, X[1]) : A;
  auto Integral = [&](RoundingMode Rounding) {
    A.roundToIntegral(Rounding);
    return result(A);
  };
  auto Approximate = [&](double Value) {
    auto IsExact = [](const APFloat &Own) {
      return Own.isNaN() || makeFloat(toDouble(Own), Own.getSemantics()) == Own;
    };
    return FloatResult{.Bits = makeFloat(Value, *Op.Out).bitcastToAPInt(),
                       .Arbitrary = true,
                       .IsOutOfRange =
                           APFloat::getSizeInBits(*Op.In) > 64 &&
                           (!IsExact(A) || !IsExact(B) ||
                            (A.isFiniteNonZero() && !std::isnormal(Value) &&
                             !std::isnan(Value)))};
  };
  auto Exponent = [&] {
    constexpr int64_t Beyond = 1 << 20;
    return int(X[1].sgt(Beyond)    ? Beyond
               : X[1].slt(-Beyond) ? -Beyond
                                   : X[1].getSExtValue());
  };
  bool LosesInfo = false;
  int Scale = 0;
  switch (Op.Op) {
  case FloatOp::Compare: {
    // A predicate is a mask of the outcomes for which it holds.
    APFloat::cmpResult Order = A.compare(B);
    unsigned Outcome = Order == APFloat::cmpEqual         ? CmpInst::FCMP_OEQ
                       : Order == APFloat::cmpGreaterThan ? CmpInst::FCMP_OGT
                       : Order == APFloat::cmpLessThan    ? CmpInst::FCMP_OLT
                                                          : CmpInst::FCMP_UNO;
    return {APInt(1, (Op.Immediate & Outcome) != 0)};
  }
  case FloatOp::IsClass:
    return {APInt(1, (Op.Immediate & unsigned(A.classify())) != 0)};
  case FloatOp::ToSigned:
  case FloatOp::ToUnsigned:
  case FloatOp::ToSignedSat:
  case FloatOp::ToUnsignedSat:
  case FloatOp::LRound:
  case FloatOp::LRint:
    return toInteger(Op, A, Mode);
  case FloatOp::FrexpExponent:
    (void)frexp(A, Scale, Nearest);
    return {.Bits = APInt(32, A.isFinite() ? Scale : 0, /*isSigned=*/true)
                        .sextOrTrunc(Op.Width),
            .Arbitrary = !A.isFinite() || !isIntN(Op.Width, Scale)};
  case FloatOp::FrexpFraction:
    return result(frexp(A, Scale, Nearest));
  case FloatOp::ModfFraction:
    B.roundToIntegral(RoundingMode::TowardZero);
    return result(APFloat::copySign(
        A.isInfinity() ? APFloat::getZero(*Op.In) : A - B, A));
  case FloatOp::MinNum:
  case FloatOp::MaxNum:
  case FloatOp::Minimum:
  case FloatOp::Maximum:
  case FloatOp::MinimumNum:
  case FloatOp::MaximumNum:
    return minimumOrMaximum(Op.Op, A, B);
  case FloatOp::Add:
    return result(A, A.add(B, Mode));
  case FloatOp::Sub:
    return result(A, A.subtract(B, Mode));
  case FloatOp::Mul:
    return result(A, A.multiply(B, Mode));
  case FloatOp::Div:
    return result(A, A.divide(B, Mode));
  case FloatOp::Rem:
    return result(A, A.mod(B));
  case FloatOp::FMA:
  case FloatOp::MulAdd:
    return multiplyAdd(Op.Op, A, B, APFloat(*Op.In, X[2]), Mode);
  case FloatOp::Sqrt:
    return squareRoot(A, Mode);
  case FloatOp::Convert:
    return result(A, A.convert(*Op.Out, Mode, &LosesInfo));
  case FloatOp::Floor:
    return Integral(RoundingMode::TowardNegative);
  case FloatOp::Ceil:
    return Integral(RoundingMode::TowardPositive);
  case FloatOp::Trunc:
    return Integral(RoundingMode::TowardZero);
  case FloatOp::Round:
    return Integral(RoundingMode::NearestTiesToAway);
  case FloatOp::RoundEven:
    return Integral(Mode);
  case FloatOp::Ldexp:
    return result(scalbn(A, Exponent(), Mode), APFloat::opInexact);
  case FloatOp::PowI:
    return Approximate(std::pow(toDouble(A), Exponent()));
  case FloatOp::Library:
    return Approximate(Op.Host(toDouble(A), toDouble(B)));
  default:
    return result(A);
  }
}
