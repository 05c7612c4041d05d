//===- FloatTheory.cpp - Floating-point operations for Z3 -----------------===//

#include "interpreter/symbolic/FloatTheory.h"
#include "interpreter/symbolic/Expressions.h"
#include "interpreter/values/Arithmetic.h"

using namespace dissent;

bool dissent::isSolvable(const FloatOperator &Op) {
  using enum FloatOp;
  auto IsIeee = [](const fltSemantics *Format) {
    return !Format || APFloat::isIEEELikeFP(*Format);
  };
  return IsIeee(Op.In) && IsIeee(Op.Out) && Op.Op > CopySign &&
         Op.Op <= RoundEven &&
         !is_contained({LRound, LRint, FrexpExponent, Rem}, Op.Op);
}

static unsigned fractionBits(const fltSemantics &Format) {
  return APFloat::semanticsPrecision(Format) - 1;
}

static Z3_sort sortOf(Z3_context Z, const fltSemantics &Format) {
  return Z3_mk_fpa_sort(
      Z, APFloat::getSizeInBits(Format) - fractionBits(Format) - 1,
      fractionBits(Format) + 1);
}

static Z3_ast asFloat(BitVector Bits, const fltSemantics &Format) {
  return Z3_mk_fpa_to_fp_bv(Bits.context(), Bits.node(),
                            sortOf(Bits.context(), Format));
}

/// Z3 has one NaN, whose bits it leaves open.
static BitVector asBits(Z3_context Z, Z3_ast Number,
                        const fltSemantics &Format) {
  return chooseIf({Z, Z3_mk_fpa_is_nan(Z, Number)},
                  BitVector(Z, APFloat::getQNaN(Format).bitcastToAPInt()),
                  BitVector(Z, Z3_mk_fpa_to_ieee_bv(Z, Number)));
}

static Formula isOfClass(BitVector Bits, const fltSemantics &Format,
                         FPClassTest Classes) {
  Z3_context Z = Bits.context();
  auto Of = [&](const APFloat &Number) {
    return BitVector(Z, Number.bitcastToAPInt());
  };
  BitVector Size = Bits & ~arithmetic::signedMin(Bits),
            Zero = Of(APFloat::getZero(Format)),
            Normal = Of(APFloat::getSmallestNormalized(Format)),
            Infinity = Of(APFloat::getInf(Format)),
            Quiet = Of(APFloat::getQNaN(Format));
  Formula Result =
      (bool(Classes & fcQNan) && !Size.ult(Quiet)) ||
      (bool(Classes & fcSNan) && (Infinity.ult(Size) && Size.ult(Quiet)));
  for (auto [Both, Holds] :
       {std::pair(fcZero, Size == Zero),
        {fcSubnormal, Zero.ult(Size) && Size.ult(Normal)},
        {fcNormal, !Size.ult(Normal) && Size.ult(Infinity)},
        {fcInf, Size == Infinity}})
    Result =
        Result ||
        (Holds && ((bool(Classes & Both & fcNegative) && Bits.isNegative()) ||
                   (bool(Classes & Both & fcPositive) && !Bits.isNegative())));
  return Result;
}

static Formula compareFloats(Z3_context Z, unsigned Predicate, Z3_ast A,
                             Z3_ast B) {
  auto If = [&](unsigned Outcome, Z3_ast Holds) {
    return bool(Predicate & Outcome) && Formula{Z, Holds};
  };
  return If(CmpInst::FCMP_OEQ, Z3_mk_fpa_eq(Z, A, B)) ||
         If(CmpInst::FCMP_OGT, Z3_mk_fpa_gt(Z, A, B)) ||
         If(CmpInst::FCMP_OLT, Z3_mk_fpa_lt(Z, A, B)) ||
         If(CmpInst::FCMP_UNO, Z3_mk_fpa_is_nan(Z, A)) ||
         If(CmpInst::FCMP_UNO, Z3_mk_fpa_is_nan(Z, B));
}

static BitVector minimumOrMaximum(const FloatOperator &Op, BitVector A,
                                  BitVector B) {
  using enum FloatOp;
  Z3_context Z = A.context();
  // With the bits of negative numbers reversed, floats order as integers do.
  auto Key = [](BitVector Bits) {
    return chooseIf(Bits.isNegative(), Bits ^ ~arithmetic::signedMin(Bits),
                    Bits);
  };
  bool WantsLeast = is_contained({MinNum, Minimum, MinimumNum}, Op.Op),
       Spreads = Op.Op == Minimum || Op.Op == Maximum;
  BitVector Chosen =
      chooseIf(Key(A).slt(Key(B)), WantsLeast ? A : B, WantsLeast ? B : A);
  Chosen =
      chooseIf(isOfClass(A, *Op.In, fcNan), Spreads ? A : B,
               chooseIf(isOfClass(B, *Op.In, fcNan), Spreads ? B : A, Chosen));
  return chooseIf(isOfClass(Chosen, *Op.In, fcNan),
                  BitVector(Z, APFloat::getQNaN(*Op.In).bitcastToAPInt()),
                  Chosen);
}

static bool convertsToSigned(const FloatOperator &Op) {
  return Op.Op == FloatOp::ToSigned || Op.Op == FloatOp::ToSignedSat;
}

Formula dissent::isOutOfRange(const FloatOperator &Op, BitVector X) {
  Z3_context Z = X.context();
  // The floats next to the integer's limits, on their inner side.
  auto Limit = [&](const APInt &Integer) {
    APFloat Number(*Op.In);
    Number.convertFromAPInt(Integer, convertsToSigned(Op),
                            RoundingMode::TowardZero);
    return asFloat(BitVector(Z, Number.bitcastToAPInt()), *Op.In);
  };
  Z3_ast Whole =
      Z3_mk_fpa_round_to_integral(Z, Z3_mk_fpa_rtz(Z), asFloat(X, *Op.In));
  bool Signed = convertsToSigned(Op);
  return compareFloats(Z, CmpInst::FCMP_ULT, Whole,
                       Limit(Signed ? APInt::getSignedMinValue(Op.Width)
                                    : APInt::getZero(Op.Width))) ||
         compareFloats(Z, CmpInst::FCMP_OGT, Whole,
                       Limit(Signed ? APInt::getSignedMaxValue(Op.Width)
                                    : APInt::getAllOnes(Op.Width)));
}

/// It saturates, and gives zero for a NaN.
static BitVector toInteger(const FloatOperator &Op, BitVector X) {
  Z3_context Z = X.context();
  bool Signed = convertsToSigned(Op);
  BitVector Fitting(Z, (Signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(
                           Z, Z3_mk_fpa_rtz(Z), asFloat(X, *Op.In), Op.Width));
  BitVector Zero = numberLike(X, Op.Width, 0),
            Least = Signed ? arithmetic::signedMin(Zero) : Zero;
  return chooseIf(isOutOfRange(Op, X),
                  chooseIf(isOfClass(X, *Op.In, fcNan), Zero,
                           chooseIf(X.isNegative(), Least, ~Least)),
                  Fitting);
}

BitVector dissent::floatResult(const FloatOperator &Op, ArrayRef<BitVector> X) {
  using enum FloatOp;
  Z3_context Z = X[0].context();
  Z3_ast Nearest = Z3_mk_fpa_rne(Z);
  auto At = [&](unsigned Index) { return asFloat(X[Index], *Op.In); };
  auto Bits = [&](Z3_ast Number) { return asBits(Z, Number, *Op.Out); };
  auto Integral = [&](Z3_ast Rounding) {
    return Bits(Z3_mk_fpa_round_to_integral(Z, Rounding, At(0)));
  };
  // clang-format off
  switch (Op.Op) {
  case Compare: return arithmetic::asBit(X[0], compareFloats(Z, Op.Immediate, At(0), At(1)));
  case IsClass: return arithmetic::asBit(X[0], isOfClass(X[0], *Op.In, FPClassTest(Op.Immediate)));
  case ToSigned: case ToUnsigned: case ToSignedSat: case ToUnsignedSat: return toInteger(Op, X[0]);
  case FromSigned: return Bits(Z3_mk_fpa_to_fp_signed(Z, Nearest, X[0].node(), sortOf(Z, *Op.Out)));
  case FromUnsigned: return Bits(Z3_mk_fpa_to_fp_unsigned(Z, Nearest, X[0].node(), sortOf(Z, *Op.Out)));
  case Add: return Bits(Z3_mk_fpa_add(Z, Nearest, At(0), At(1)));
  case Sub: return Bits(Z3_mk_fpa_sub(Z, Nearest, At(0), At(1)));
  case Mul: return Bits(Z3_mk_fpa_mul(Z, Nearest, At(0), At(1)));
  case Div: return Bits(Z3_mk_fpa_div(Z, Nearest, At(0), At(1)));
  case FMA: case MulAdd: return Bits(Z3_mk_fpa_fma(Z, Nearest, At(0), At(1), At(2)));
  case Sqrt: return Bits(Z3_mk_fpa_sqrt(Z, Nearest, At(0)));
  case Convert: return Bits(Z3_mk_fpa_to_fp_float(Z, Nearest, At(0), sortOf(Z, *Op.Out)));
  case Canonicalize: return Bits(At(0));
  case Floor: return Integral(Z3_mk_fpa_rtn(Z));
  case Ceil: return Integral(Z3_mk_fpa_rtp(Z));
  case Trunc: return Integral(Z3_mk_fpa_rtz(Z));
  case Round: return Integral(Z3_mk_fpa_rna(Z));
  case RoundEven: return Integral(Nearest);
  default: return minimumOrMaximum(Op, X[0], X[1]);
  }
  // clang-format on
}
