//===- Floats.cpp - Floating-point operations on lanes --------------------===//

#include "interpreter/values/Floats.h"
#include "interpreter/symbolic/Shadows.h"

#include <cmath>

using namespace dissent;

static constexpr unsigned MaxEnumeratedBits = 2;

static unsigned quietBit(const fltSemantics &Format) {
  return APFloat::semanticsPrecision(Format) - 2;
}

/// Values that stand for all that \p L may be; none if there are too many.
static SmallVector<APInt, 4> candidates(const Lane &L,
                                        const fltSemantics *Format) {
  if (L.isFixed())
    return {L.Bits};
  SmallVector<APInt, 4> Values;
  if (Format && L.Note == SurelyNaN) {
    Values.push_back(APFloat::getQNaN(*Format).bitcastToAPInt());
    if (L.Unknown[quietBit(*Format)] || !L.Bits[quietBit(*Format)])
      Values.push_back(APFloat::getSNaN(*Format).bitcastToAPInt());
  } else if (L.Unknown.popcount() <= MaxEnumeratedBits) {
    for (unsigned Number = 0; !(Number >> L.Unknown.popcount()); ++Number)
      Values.push_back(deposit(L.Bits, L.Unknown, Number));
  }
  return Values;
}

static FPClassTest possibleClasses(const Lane &L, const fltSemantics &Format) {
  FPClassTest Classes = fcNone;
  for (const APInt &Bits : candidates(L, &Format))
    Classes |= APFloat(Format, Bits).classify();
  return Classes == fcNone ? fcAllFlags : Classes;
}

Lane Floats::exclude(const Lane &L, const fltSemantics &Format,
                     FPClassTest Excluded) {
  Lane Result = excludeConcretely(L, Format, Excluded);
  if (D.Terms)
    Result.Shadow = D.Terms->exclude(L, Format, Excluded);
  return Result;
}

Lane Floats::excludeConcretely(const Lane &L, const fltSemantics &Format,
                               FPClassTest Excluded) {
  if (Excluded == fcNone || L.isPoison())
    return L;
  if (L.isUndef() && D.isWitness())
    return D.onWitnesses(
        L, [&](ArrayRef<Lane> X) { return exclude(X[0], Format, Excluded); });
  FPClassTest Classes = possibleClasses(D.expose(L), Format);
  if (!(Classes & Excluded))
    return L;
  return (Classes & ~Excluded) && !L.isUndef() ? D.uncertainPoison(L.width())
                                               : D.poison(L.Bits);
}

Lane Floats::freeZeroSign(const Lane &L, const fltSemantics &Format,
                          StringRef OpenRule) {
  if (L.isPoison() || !(possibleClasses(L, Format) & fcZero))
    return L;
  APInt Sign = APInt::getSignMask(L.width());
  if (D.isReference()) {
    Lane Result = Lane::partial(std::max(L.State, LaneState::Free), L.Bits,
                                L.unknown() | Sign);
    Result.Note = L.Note;
    D.Run.MadeChoice = true;
    return Result;
  }
  if (!L.isFixed() || !D.deviates())
    return L;
  if (!OpenRule.empty())
    D.relyOnOpenRule(OpenRule);
  return Lane(L.Bits ^ Sign);
}

Lane Floats::moveBits(const FloatOperator &Op, ArrayRef<Lane> X) {
  if (Op.Op == FloatOp::Move)
    return X[0];
  Lane Sign(APInt::getSignMask(Op.Width));
  Lane Result = Op.Op == FloatOp::Neg
                    ? D.integer(IntOp::Xor, X[0], Sign)
                    : D.integer(IntOp::And, X[0], Lane(~Sign.Bits));
  if (Op.Op == FloatOp::CopySign)
    Result = D.integer(IntOp::Or, Result, D.integer(IntOp::And, X[1], Sign));
  if (X[0].Note != SurelyNaN || !Result.isFixed())
    Result.Note = X[0].Note;
  return Result;
}

Lane Floats::computedNaN(const FloatOperator &Op, ArrayRef<Lane> X) {
  APInt Preferred = APFloat::getQNaN(*Op.Out).bitcastToAPInt();
  APInt FreeBits = APInt::getSignMask(Op.Width);
  if (!D.isReference())
    return D.choose(Preferred, FreeBits);
  // It may also be a copy of an input, quieted or not.
  for (auto [Index, L] : enumerate(X)) {
    if (!Op.isFloatOperand(Index))
      continue;
    FPClassTest Classes = possibleClasses(L, *Op.In);
    if ((Classes & fcNan) &&
        (L.Bits | L.unknown()).countr_zero() < quietBit(*Op.In))
      FreeBits.setLowBits(quietBit(*Op.Out));
    if ((Classes & fcSNan) && Op.Op != FloatOp::Canonicalize)
      FreeBits.setLowBits(quietBit(*Op.Out) + 1);
  }
  D.Run.MadeChoice = true;
  Lane Result = Lane::partial(LaneState::Free, Preferred, FreeBits);
  Result.Note = SurelyNaN;
  return Result;
}

Lane Floats::anyResult(const FloatOperator &Op, ArrayRef<Lane> X) {
  if (Op.Op == FloatOp::ToSigned || Op.Op == FloatOp::ToUnsigned)
    return D.uncertainPoison(Op.Width);
  D.Run.MadeChoice = true;
  Lane Result = Domain::undef(Op.Width);
  if (none_of(X, [](const Lane &L) { return L.isUndef(); }))
    Result.State = LaneState::Free;
  return Result;
}

Lane Floats::chooseResult(const FloatOperator &Op, ArrayRef<Lane> X) {
  SmallVector<APInt, 3> Values(
      map_range(X, [](const Lane &L) { return L.Bits; }));
  FloatResult Result = compute(Op, Values, Rounding);
  if (Result.Poison)
    return D.poison(Result.Bits);
  if (Result.IsOutOfRange)
    D.unsupported(
        "a math function needs more range or precision than a double has");
  if (Result.Alternative && D.deviates()) {
    Result.Bits = *Result.Alternative;
    if (Op.Op != FloatOp::MulAdd)
      D.relyOnOpenRule("minnum and maxnum may return either zero, or a NaN for "
                       "a signaling one");
  }
  if (Op.Out && APFloat(*Op.Out, Result.Bits).isNaN())
    return computedNaN(Op, X);
  return Lane(Result.Bits);
}

namespace {
/// Bounds every value that regrouping an expression can compute on the way: it
/// is a multiple of 2^-FractionBits, and at most Magnitude. If all such values
/// fit the format, every grouping is exact, and so gives the same result.
struct History {
  double Magnitude = INFINITY;
  int FractionBits = 0;

  static constexpr uint32_t FractionMask = 0xff;

  static History of(const Lane &L, const fltSemantics &Format) {
    if (L.Note > InexactHistory)
      return {std::bit_cast<float>(L.Note & ~FractionMask),
              int(L.Note & FractionMask)};
    APFloat Value(Format, L.Bits);
    if (L.Note || L.unknown().popcount() > L.unknown().isSignBitSet() ||
        !Value.isFinite())
      return {};
    if (Value.isZero())
      return {1, 0};
    int Precision = int(APFloat::semanticsPrecision(Format));
    int Fraction = Precision - 1 - ilogb(Value) -
                   std::min<int>(L.Bits.countr_zero(), Precision - 1);
    bool LosesInfo = false;
    Value.clearSign();
    Value.convert(APFloat::IEEEdouble(), RoundingMode::TowardPositive,
                  &LosesInfo);
    return {std::max(1.0, Value.convertToDouble()), std::max(0, Fraction)};
  }
  History operator+(History Other) const {
    return {Magnitude + Other.Magnitude,
            std::max(FractionBits, Other.FractionBits)};
  }
  History operator*(History Other) const {
    return {Magnitude * Other.Magnitude, FractionBits + Other.FractionBits};
  }
  bool fits(const fltSemantics &Format) const {
    return std::ldexp(Magnitude, FractionBits) <
           std::ldexp(1, int(APFloat::semanticsPrecision(Format)));
  }
  /// The magnitude as a float, rounded up, with FractionBits in its low byte.
  uint32_t note() const {
    uint32_t Bits = std::bit_cast<uint32_t>(float(Magnitude));
    return ((Bits + FractionMask + 1) & ~FractionMask) | FractionBits;
  }
};
} // namespace

static History historyAfter(const FloatOperator &Op, ArrayRef<Lane> X,
                            const Lane &Result) {
  auto Of = [&](unsigned Index) { return History::of(X[Index], *Op.In); };
  switch (Op.Op) {
  case FloatOp::Add:
  case FloatOp::Sub:
    return Of(0) + Of(1);
  case FloatOp::Mul:
    return Of(0) * Of(1);
  case FloatOp::FMA:
  case FloatOp::MulAdd:
    return Of(0) * Of(1) + Of(2);
  case FloatOp::Convert:
    return Of(0);
  case FloatOp::Div: {
    // A variable divisor may be replaced by a hardware estimate.
    APFloat Inverse(*Op.In);
    if (!Op.Immediate || !APFloat(*Op.In, X[1].Bits).getExactInverse(&Inverse))
      return {};
    return Of(0) * Of(1) * History::of(Lane(Inverse.bitcastToAPInt()), *Op.In);
  }
  case FloatOp::Sqrt:
  case FloatOp::Rem:
  case FloatOp::Ldexp:
    return {};
  default:
    return History::of(Result, *Op.Out);
  }
}

/// Gives up the result if a rewrite that the flags permit might change it.
Lane Floats::allowRewrites(const FloatOperator &Op, ArrayRef<Lane> X,
                           Lane Result, bool Rounded) {
  if (Op.Op < FloatOp::Add || !Op.Out)
    return Result;
  bool Regroups = Op.Math.allowReassoc() || Op.Math.allowContract();
  bool Reciprocal = Op.Op == FloatOp::Div &&
                    (Op.Math.allowReciprocal() || Op.Math.approxFunc());
  if (Op.Math.approxFunc() && Op.Op > FloatOp::Div && Op.Op != FloatOp::Convert)
    return anyResult(Op, X);
  if (!TracksHistory && !Reciprocal)
    return Result;

  History After = Rounded ? History() : historyAfter(Op, X, Result);
  bool Exact = After.fits(*Op.Out);
  if (!Exact && (Regroups || Reciprocal))
    return anyResult(Op, X);
  if (Result.Note != SurelyNaN)
    Result.Note = Exact ? After.note() : InexactHistory;
  return Op.Math.allowReassoc() ? freeZeroSign(Result, *Op.Out, "") : Result;
}

Lane Floats::calculate(const FloatOperator &Op, ArrayRef<Lane> X) {
  SmallVector<SmallVector<APInt, 4>, 3> Lists;
  size_t Total = 1;
  for (auto [Index, L] : enumerate(X)) {
    Lists.push_back(candidates(L, Op.isFloatOperand(Index) ? Op.In : nullptr));
    Total *= Lists.back().size();
  }
  if (!Total)
    return anyResult(Op, X);

  std::optional<Lane> Joined;
  bool Rounded = false;
  auto Join = [&](const APInt &Bits) {
    Lane L = Op.Out && APFloat(*Op.Out, Bits).isNaN() ? computedNaN(Op, X)
                                                      : Lane(Bits);
    Joined = Joined ? D.either(*Joined, L) : L;
  };
  SmallVector<APInt, 3> Values(X.size());
  for (size_t Number = 0; Number < Total; ++Number) {
    size_t Left = Number;
    for (auto [Chosen, List] : zip(Values, Lists)) {
      Chosen = List[Left % List.size()];
      Left /= List.size();
    }
    FloatResult Result = compute(Op, Values, Rounding);
    if (Result.Poison)
      return D.poison(Result.Bits);
    if (Result.Arbitrary)
      return anyResult(Op, X);
    Rounded |= Result.Rounded;
    Join(Result.Bits);
    if (Result.Alternative)
      Join(*Result.Alternative);
  }
  Lane Result = Joined.value_or(Lane());
  if (Result.isFree() && any_of(X, [](const Lane &L) { return L.isUndef(); }))
    Result.State = LaneState::Undef;
  D.Run.MadeChoice |= !Result.isFixed();
  return allowRewrites(Op, X, Result, Rounded);
}

/// x87 has encodings that its hardware and APFloat treat differently.
static bool isNonCanonical(const Lane &L, const fltSemantics &Format) {
  return &Format == &APFloat::x87DoubleExtended() && L.isFixed() &&
         L.Bits[63] == L.Bits.extractBits(15, 64).isZero();
}

/// What is rounded up to the smallest normal may be flushed too.
static bool isNearDenormal(const Lane &L, const fltSemantics *Format) {
  return Format && any_of(candidates(L, Format), [&](const APInt &Bits) {
           APFloat Value(*Format, Bits);
           return Value.isDenormal() || Value.isSmallestNormalized();
         });
}

Lane Floats::apply(const FloatOperator &Op, ArrayRef<Lane> X) {
  Lane Result = applyConcretely(Op, X);
  // The terms always round to nearest.
  if (D.Terms && !D.stopped())
    Result.Shadow = Rounding == RoundingMode::NearestTiesToEven
                        ? D.Terms->floating(Op, X)
                        : 0;
  return Result;
}

Lane Floats::applyConcretely(const FloatOperator &Op, ArrayRef<Lane> Given) {
  if (Op.In == &APFloat::PPCDoubleDouble() ||
      Op.Out == &APFloat::PPCDoubleDouble()) {
    D.unsupported("ppc_fp128 arithmetic is not modelled");
    return D.poison(Op.Width);
  }
  if (D.isWitness() && any_of(Given, [](const Lane &L) { return L.isUndef(); }))
    return D.onWitnesses(Given, [&](ArrayRef<Lane> X) { return apply(Op, X); });

  SmallVector<Lane, 3> X;
  for (auto [Index, Operand] : enumerate(Given)) {
    Lane L = D.expose(Operand);
    if (Op.isFloatOperand(Index)) {
      if (isNonCanonical(L, *Op.In))
        D.unsupported("an x86_fp80 value has a non-canonical encoding");
      L = exclude(L, *Op.In, excludedBy(Op.Math));
      if (Op.Math.noSignedZeros() && D.isReference())
        L = freeZeroSign(L, *Op.In, "");
    }
    if (L.isPoison()) {
      L.Bits = L.Bits.zextOrTrunc(Op.Width);
      return L;
    }
    X.push_back(std::move(L));
  }

  bool AllFixed = all_of(X, [](const Lane &L) { return L.isFixed(); });
  Lane Result = Op.Op <= FloatOp::CopySign     ? moveBits(Op, X)
                : AllFixed && !D.isReference() ? chooseResult(Op, X)
                                               : calculate(Op, X);
  if (MayFlush && Op.Op > FloatOp::CopySign && Op.Op != FloatOp::IsClass &&
      (isNearDenormal(Result, Op.Out) || any_of(enumerate(X), [&](auto Each) {
         return Op.isFloatOperand(Each.index()) &&
                isNearDenormal(Each.value(), Op.In);
       })))
    D.unsupported(
        "denormal-fp-math may flush a denormal, which is not modelled");
  if (!Op.Out)
    return Result;
  Result = exclude(Result, *Op.Out, excludedBy(Op.Math));
  if (!Op.Math.noSignedZeros())
    return Result;
  if ((Op.Op < FloatOp::Add || Op.Op > FloatOp::Rem) && Op.Op != FloatOp::Neg)
    return freeZeroSign(
        Result, *Op.Out,
        "nsz on a select, phi or call flips the sign of a zero");
  // LangRef 22 frees a zero result too, but later ones only a zero operand.
  bool HasZero = any_of(
      X, [&](const Lane &L) { return possibleClasses(L, *Op.In) & fcZero; });
  return freeZeroSign(
      Result, *Op.Out,
      HasZero ? "" : "nsz flips a zero result of operands that are not zero");
}
