//===- Elementwise.cpp - Intrinsics that work lane by lane ----------------===//

#include "interpreter/Machine.h"

#include <cmath>

using namespace dissent;

namespace {
struct IntegerRow {
  Intrinsic::ID Id;
  IntOp Op;
  /// For a second result that tells of overflow.
  std::optional<IntOp> Overflows;
};

struct FloatRow {
  Intrinsic::ID Id;
  FloatOp Op;
  double (*Host)(double, double);
};
} // namespace

static constexpr IntegerRow IntegerRows[] = {
    {Intrinsic::smin, IntOp::SMin},
    {Intrinsic::smax, IntOp::SMax},
    {Intrinsic::umin, IntOp::UMin},
    {Intrinsic::umax, IntOp::UMax},
    {Intrinsic::scmp, IntOp::SCmp},
    {Intrinsic::ucmp, IntOp::UCmp},
    {Intrinsic::abs, IntOp::Abs},
    {Intrinsic::ctpop, IntOp::CtPop},
    {Intrinsic::ctlz, IntOp::Ctlz},
    {Intrinsic::cttz, IntOp::Cttz},
    {Intrinsic::bswap, IntOp::BSwap},
    {Intrinsic::bitreverse, IntOp::BitReverse},
    {Intrinsic::fshl, IntOp::FShl},
    {Intrinsic::fshr, IntOp::FShr},
    {Intrinsic::clmul, IntOp::ClMul},
    {Intrinsic::sadd_sat, IntOp::SAddSat},
    {Intrinsic::uadd_sat, IntOp::UAddSat},
    {Intrinsic::ssub_sat, IntOp::SSubSat},
    {Intrinsic::usub_sat, IntOp::USubSat},
    {Intrinsic::sshl_sat, IntOp::SShlSat},
    {Intrinsic::ushl_sat, IntOp::UShlSat},
    {Intrinsic::sadd_with_overflow, IntOp::Add, IntOp::SAddOverflows},
    {Intrinsic::uadd_with_overflow, IntOp::Add, IntOp::UAddOverflows},
    {Intrinsic::ssub_with_overflow, IntOp::Sub, IntOp::SSubOverflows},
    {Intrinsic::usub_with_overflow, IntOp::Sub, IntOp::USubOverflows},
    {Intrinsic::smul_with_overflow, IntOp::Mul, IntOp::SMulOverflows},
    {Intrinsic::umul_with_overflow, IntOp::Mul, IntOp::UMulOverflows},
};

template <double (*Function)(double)> static double unary(double X, double) {
  return Function(X);
}

static constexpr FloatRow FloatRows[] = {
    {Intrinsic::fabs, FloatOp::Abs},
    {Intrinsic::copysign, FloatOp::CopySign},
    {Intrinsic::arithmetic_fence, FloatOp::Move},
    {Intrinsic::is_fpclass, FloatOp::IsClass},
    {Intrinsic::fptosi_sat, FloatOp::ToSignedSat},
    {Intrinsic::fptoui_sat, FloatOp::ToUnsignedSat},
    {Intrinsic::lround, FloatOp::LRound},
    {Intrinsic::llround, FloatOp::LRound},
    {Intrinsic::lrint, FloatOp::LRint},
    {Intrinsic::llrint, FloatOp::LRint},
    {Intrinsic::minnum, FloatOp::MinNum},
    {Intrinsic::maxnum, FloatOp::MaxNum},
    {Intrinsic::minimum, FloatOp::Minimum},
    {Intrinsic::maximum, FloatOp::Maximum},
    {Intrinsic::minimumnum, FloatOp::MinimumNum},
    {Intrinsic::maximumnum, FloatOp::MaximumNum},
    {Intrinsic::fma, FloatOp::FMA},
    {Intrinsic::fmuladd, FloatOp::MulAdd},
    {Intrinsic::sqrt, FloatOp::Sqrt},
    {Intrinsic::canonicalize, FloatOp::Canonicalize},
    {Intrinsic::floor, FloatOp::Floor},
    {Intrinsic::ceil, FloatOp::Ceil},
    {Intrinsic::trunc, FloatOp::Trunc},
    {Intrinsic::round, FloatOp::Round},
    {Intrinsic::roundeven, FloatOp::RoundEven},
    {Intrinsic::rint, FloatOp::RoundEven},
    {Intrinsic::nearbyint, FloatOp::RoundEven},
    {Intrinsic::ldexp, FloatOp::Ldexp},
    {Intrinsic::powi, FloatOp::PowI},
    {Intrinsic::pow, FloatOp::Library, ::pow},
    {Intrinsic::atan2, FloatOp::Library, ::atan2},
    {Intrinsic::sin, FloatOp::Library, unary<::sin>},
    {Intrinsic::cos, FloatOp::Library, unary<::cos>},
    {Intrinsic::tan, FloatOp::Library, unary<::tan>},
    {Intrinsic::asin, FloatOp::Library, unary<::asin>},
    {Intrinsic::acos, FloatOp::Library, unary<::acos>},
    {Intrinsic::atan, FloatOp::Library, unary<::atan>},
    {Intrinsic::sinh, FloatOp::Library, unary<::sinh>},
    {Intrinsic::cosh, FloatOp::Library, unary<::cosh>},
    {Intrinsic::tanh, FloatOp::Library, unary<::tanh>},
    {Intrinsic::exp, FloatOp::Library, unary<::exp>},
    {Intrinsic::exp2, FloatOp::Library, unary<::exp2>},
    {Intrinsic::exp10, FloatOp::Library, unary<::exp10>},
    {Intrinsic::log, FloatOp::Library, unary<::log>},
    {Intrinsic::log2, FloatOp::Library, unary<::log2>},
    {Intrinsic::log10, FloatOp::Library, unary<::log10>},
};

static Lanes callInteger(Domain &D, const IntegerRow &Row, Type *Ty, Rows X) {
  IntOperator Op{Row.Op,
                 Row.Overflows ? X[0][0].width() : Ty->getScalarSizeInBits()};
  if (is_contained({IntOp::Abs, IntOp::Ctlz, IntOp::Cttz}, Row.Op)) {
    Op.Promises = X[1][0].Bits.isOne() ? OwnFlag : 0;
    X = X.take_front();
  }
  Lanes Result =
      mapLanes(X, [&](ArrayRef<Lane> L) { return D.integer(Op, L); });
  if (Row.Overflows)
    Result.append(mapLanes(X, [&](ArrayRef<Lane> L) {
      return D.integer({*Row.Overflows, 1}, L);
    }));
  return Result;
}

std::optional<Lanes> Machine::callElementwise(const CallBase &Call,
                                              Intrinsic::ID Id, Rows X) {
  Type *Ty = Call.getType();
  for (const IntegerRow &Row : IntegerRows)
    if (Row.Id == Id)
      return callInteger(D, Row, Ty, X);
  if (X.empty() || !Call.getArgOperand(0)->getType()->isFPOrFPVectorTy())
    return std::nullopt;

  Type *From = Call.getArgOperand(0)->getType();
  FastMathFlags Math =
      isa<FPMathOperator>(Call) ? Call.getFastMathFlags() : FastMathFlags();
  auto Apply = [&](FloatOp Kind, Type *To,
                   double (*Host)(double, double) = nullptr) {
    FloatOperator Op = FloatOperator::make(Kind, From, To, Math);
    Op.Host = Host;
    Rows Operands = X;
    if (Kind == FloatOp::IsClass) {
      Op.Immediate = X[1][0].Bits.getZExtValue();
      Operands = X.take_front();
    }
    return mapLanes(Operands,
                    [&](ArrayRef<Lane> L) { return FP.apply(Op, L); });
  };
  for (const FloatRow &Row : FloatRows)
    if (Row.Id == Id)
      return Apply(Row.Op, Ty, Row.Host);

  auto Pair = [](Lanes First, const Lanes &Second) {
    First.append(Second);
    return First;
  };
  switch (Id) {
  case Intrinsic::frexp: {
    Lanes Fraction = Apply(FloatOp::FrexpFraction, From);
    return Pair(Fraction,
                Apply(FloatOp::FrexpExponent, Ty->getStructElementType(1)));
  }
  case Intrinsic::modf: {
    Lanes Fraction = Apply(FloatOp::ModfFraction, From);
    return Pair(Fraction, Apply(FloatOp::Trunc, From));
  }
  case Intrinsic::sincos: {
    Lanes Sine = Apply(FloatOp::Library, From, unary<::sin>);
    return Pair(Sine, Apply(FloatOp::Library, From, unary<::cos>));
  }
  default:
    return std::nullopt;
  }
}
