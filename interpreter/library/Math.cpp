//===- Math.cpp - The functions of <math.h> -------------------------------===//

#include "interpreter/library/Library.h"
#include <cmath>

using namespace llvm;
using namespace dissent;

using Call = const LibraryCall &;

/// The same on each target that runs.
static constexpr int DomainError = 33, RangeError = 34;

static Type *typeOf(Call C) { return C.Site.getArgOperand(0)->getType(); }

static APFloat floatOf(Call C, const Lane &L) {
  return {typeOf(C)->getFltSemantics(), L.Bits};
}

static SmallVector<Lane, 3> argumentsOf(Call C) {
  return to_vector<3>(
      map_range(C.X, [](ArrayRef<Lane> Row) { return Row[0]; }));
}

/// Gives errno what \p Result, which is exact or close, means for it. Only for
/// \p IsExact results does a zero or a denormal not mean an underflow.
static Lane withErrno(Call C, Lane Result, bool IsExact = false) {
  // To set errno, it has to branch on its arguments.
  if (C.M.D.isReference() && C.Site.mayWriteToMemory() &&
      any_of(C.X, [](ArrayRef<Lane> Row) {
        return Row[0].isPoison() || Row[0].isUndef();
      }))
    C.M.D.undefined("a function that may set errno is given poison or undef");
  if (!C.M.Library.Errno || C.M.D.stopped())
    return Result;
  bool AllKnown = true, AllFinite = true, AnyNaN = false;
  for (auto [Row, Passed] : zip(C.X, C.Site.args()))
    if (AllKnown &= Row[0].isPlain(); Passed->getType() == typeOf(C)) {
      AllFinite &= floatOf(C, Row[0]).isFinite();
      AnyNaN |= floatOf(C, Row[0]).isNaN();
    }
  APFloat Value = floatOf(C, Result);
  // Without -fmath-errno, the call may be made or folded. So it is for pow,
  // which LLVM turns into products in any case.
  bool Surely = C.Site.mayWriteToMemory() &&
                !C.Site.getCalledOperand()->getName().starts_with("pow");
  if (!AllKnown || C.Site.getFastMathFlags().any() ||
      typeOf(C)->getPrimitiveSizeInBits() > 64)
    C.clobberErrno();
  else if (Value.isNaN() && !AnyNaN)
    C.setErrno(DomainError, Surely);
  else if (Value.isInfinity() && AllFinite)
    C.setErrno(RangeError, Surely);
  else if (!IsExact && (Value.isZero() || Value.isDenormal()) &&
           C.M.D.isReference())
    C.setErrno(RangeError, /*Surely=*/false);
  return Result;
}

/// A function that means what the intrinsic does, and never fails.
template <Intrinsic::ID Id> static Lane total(Call C) {
  return C.M.callElementwise(C.Site, Id, C.X)->front();
}

template <Intrinsic::ID Id> static Lane partial(Call C) {
  return withErrno(C, total<Id>(C), Id == Intrinsic::sqrt);
}

/// glibc reports no error of these, and C allows one.
template <Intrinsic::ID Id> static Lane quiet(Call C) {
  Lane Result = total<Id>(C);
  if (!Result.isPlain() ||
      (Id == Intrinsic::fma && !floatOf(C, Result).isNormal()))
    C.clobberErrno();
  return Result;
}

static FloatOperator operatorOf(Call C, FloatOp Op) {
  return FloatOperator::make(Op, typeOf(C), typeOf(C),
                             C.Site.getFastMathFlags());
}

/// A function without an intrinsic, whose last bits are up to the library.
template <auto Function> static Lane approximate(Call C) {
  FloatOperator Op = operatorOf(C, FloatOp::Library);
  Op.Host = [](double X, double Y) {
    if constexpr (std::is_invocable_v<decltype(Function), double>)
      return Function(X);
    else
      return Function(X, Y);
  };
  return withErrno(C, C.M.FP.apply(Op, argumentsOf(C)));
}

static Lane modulo(Call C) {
  return withErrno(C, C.M.FP.apply(operatorOf(C, FloatOp::Rem), argumentsOf(C)),
                   /*IsExact=*/true);
}

/// An argument of a function that only C defines, and LangRef does not.
static APFloat exactArgument(Call C, unsigned Index) {
  if (isa<FPMathOperator>(C.Site) && C.Site.getFastMathFlags().any())
    C.M.D.unsupported("fast-math flags on this function are not modelled");
  if (C[Index].Note == SurelyNaN)
    return APFloat::getNaN(typeOf(C)->getFltSemantics());
  return {typeOf(C)->getFltSemantics(),
          C.M.D.resolve(C[Index], "a math function's argument")};
}

static Lane exactResult(Call C, const APFloat &Value,
                        bool MayUnderflow = false) {
  Lane Result(Value.bitcastToAPInt());
  // Its sign and payload are as free as those of any computed NaN.
  if (Value.isNaN()) {
    Lane Infinity(APFloat::getInf(Value.getSemantics()).bitcastToAPInt());
    SmallVector<Lane, 3> Operands = argumentsOf(C);
    if (none_of(Operands, [&](const Lane &L) { return floatOf(C, L).isNaN(); }))
      Operands = {Infinity, Infinity};
    Result = C.M.FP.apply(operatorOf(C, FloatOp::Sub),
                          {Operands.front(), Operands.back()});
  }
  return withErrno(C, Result, !MayUnderflow);
}

static Lane positiveDifference(Call C) {
  APFloat X = exactArgument(C, 0), Y = exactArgument(C, 1);
  return exactResult(C, X <= Y ? APFloat::getZero(X.getSemantics()) : X - Y);
}

static Lane nearestRemainder(Call C) {
  APFloat X = exactArgument(C, 0);
  X.remainder(exactArgument(C, 1));
  return exactResult(C, X);
}

static Lane nextAfter(Call C) {
  APFloat X = exactArgument(C, 0), Y = exactArgument(C, 1);
  if (X.isNaN() || Y.isNaN() || X == Y)
    return exactResult(C, X.isNaN() ? X : Y);
  X.next(/*nextDown=*/Y < X);
  return exactResult(C, X, /*MayUnderflow=*/true);
}

static Lane exponentAsFloat(Call C) {
  APFloat X = exactArgument(C, 0);
  if (X.isZero()) {
    C.clobberErrno();
    return Lane(
        APFloat::getInf(X.getSemantics(), /*Negative=*/true).bitcastToAPInt());
  }
  if (X.isFinite())
    X.convertFromAPInt(APInt(32, ilogb(X), /*isSigned=*/true),
                       /*IsSigned=*/true, RoundingMode::NearestTiesToEven);
  return exactResult(C, X.isInfinity() ? abs(X) : X);
}

static Lane exponentAsInteger(Call C) {
  APFloat X = exactArgument(C, 0);
  if (!X.isFiniteNonZero())
    C.M.D.unsupported("ilogb of zero, infinity or NaN is up to the C library");
  return C.result(ilogb(X));
}

/// Stores the second of two results through the last argument.
static Lane split(Call C, FloatOp Returned, FloatOp Stored, Type *Ty) {
  C.M.Mem.store(C[1],
                C.M.FP.apply(FloatOperator::make(Stored, typeOf(C), Ty), C[0]),
                Ty, 1);
  return C.M.FP.apply(operatorOf(C, Returned), C[0]);
}

// The overloads of <cmath> would leave these ambiguous.
using Unary = double (*)(double);
using Binary = double (*)(double, double);

// clang-format off
static constexpr LibraryFunction Functions[] = {
    {"fabs", "ff", total<Intrinsic::fabs>},       {"copysign", "fff", total<Intrinsic::copysign>},
    {"floor", "ff", total<Intrinsic::floor>},     {"ceil", "ff", total<Intrinsic::ceil>},
    {"trunc", "ff", total<Intrinsic::trunc>},     {"round", "ff", total<Intrinsic::round>},
    {"rint", "ff", total<Intrinsic::rint>},       {"nearbyint", "ff", total<Intrinsic::nearbyint>},
    {"fmin", "fff", total<Intrinsic::minnum>},    {"fmax", "fff", total<Intrinsic::maxnum>},
    {"roundeven", "ff", total<Intrinsic::roundeven>},
    {"lround", "if", quiet<Intrinsic::lround>},   {"llround", "if", quiet<Intrinsic::llround>},
    {"lrint", "if", quiet<Intrinsic::lrint>},     {"llrint", "if", quiet<Intrinsic::llrint>},
    {"fma", "ffff", quiet<Intrinsic::fma>},       {"sqrt", "ff", partial<Intrinsic::sqrt>},
    {"ldexp", "ffi", partial<Intrinsic::ldexp>},  {"scalbn", "ffi", partial<Intrinsic::ldexp>},
    {"scalbln", "ffi", partial<Intrinsic::ldexp>},
    {"pow", "fff", partial<Intrinsic::pow>},      {"atan2", "fff", partial<Intrinsic::atan2>},
    {"sin", "ff", partial<Intrinsic::sin>},       {"cos", "ff", partial<Intrinsic::cos>},
    {"tan", "ff", partial<Intrinsic::tan>},       {"asin", "ff", partial<Intrinsic::asin>},
    {"acos", "ff", partial<Intrinsic::acos>},     {"atan", "ff", partial<Intrinsic::atan>},
    {"sinh", "ff", partial<Intrinsic::sinh>},     {"cosh", "ff", partial<Intrinsic::cosh>},
    {"tanh", "ff", partial<Intrinsic::tanh>},     {"exp", "ff", partial<Intrinsic::exp>},
    {"exp2", "ff", partial<Intrinsic::exp2>},     {"exp10", "ff", partial<Intrinsic::exp10>},
    {"log", "ff", partial<Intrinsic::log>},       {"log2", "ff", partial<Intrinsic::log2>},
    {"log10", "ff", partial<Intrinsic::log10>},   {"hypot", "fff", approximate<Binary(::hypot)>},
    {"cbrt", "ff", approximate<Unary(::cbrt)>},   {"tgamma", "ff", approximate<Unary(::tgamma)>},
    {"expm1", "ff", approximate<Unary(::expm1)>}, {"log1p", "ff", approximate<Unary(::log1p)>},
    {"erf", "ff", approximate<Unary(::erf)>},     {"erfc", "ff", approximate<Unary(::erfc)>},
    {"asinh", "ff", approximate<Unary(::asinh)>}, {"acosh", "ff", approximate<Unary(::acosh)>},
    {"atanh", "ff", approximate<Unary(::atanh)>}, {"lgamma", "ff", approximate<Unary(::lgamma)>},
    {"fmod", "fff", modulo},                      {"remainder", "fff", nearestRemainder},
    {"fdim", "fff", positiveDifference},          {"nextafter", "fff", nextAfter},
    {"logb", "ff", exponentAsFloat},              {"ilogb", "nf", exponentAsInteger},
    {"frexp", "ffp", [](Call C) {
       return split(C, FloatOp::FrexpFraction, FloatOp::FrexpExponent,
                    Type::getInt32Ty(C.Site.getContext())); }},
    {"modf", "ffp", [](Call C) {
       return split(C, FloatOp::ModfFraction, FloatOp::Trunc, typeOf(C)); }}};
// clang-format on

ArrayRef<LibraryFunction> dissent::mathFunctions() { return Functions; }
