//===- IdiomLeaves.cpp - The variables and constants of idioms ------------===//
//
//   C, D, E         any constant
//   P, Q            a power of two
//   M               a mask of low bits
//   S, R            a shift amount in range
//   K               a small number
//   bits, top       the width, and one less
//   min, max        the signed or finite extremes
//   tiny            the smallest normal float
//   nbits, nmin,    the width and the extremes of the next narrower integer
//   nmax, numax
//   poison, -1, 0.5, inf, nan
//
//===----------------------------------------------------------------------===//

#include "generators/families/Idiom.h"

using namespace dissent;

/// What the name of a leaf means.
struct IdiomWriter::Leaf {
  enum Kind {
    Subject,
    Variable,
    AnyConstant,
    PowerOfTwo,
    LowMask,
    ShiftAmount,
    Small,
    Bits,
    TopBit,
    Min,
    Max,
    UnsignedMax,
    Tiny,
    Poison,
    Literal
  };
  static Leaf named(StringRef Name);
  bool isRandomConstant() const {
    return is_contained({AnyConstant, PowerOfTwo, LowMask, ShiftAmount, Small},
                        Is);
  }

  StringRef Name;
  Kind Is;
  bool OfNarrower = false;
};

IdiomWriter::Leaf IdiomWriter::Leaf::named(StringRef Name) {
  static constexpr Leaf Keywords[] = {
      {"x", Subject},        {"y", Variable},
      {"z", Variable},       {"t", Variable},
      {"C", AnyConstant},    {"D", AnyConstant},
      {"E", AnyConstant},    {"P", PowerOfTwo},
      {"Q", PowerOfTwo},     {"M", LowMask},
      {"S", ShiftAmount},    {"R", ShiftAmount},
      {"K", Small},          {"bits", Bits},
      {"top", TopBit},       {"min", Min},
      {"max", Max},          {"tiny", Tiny},
      {"nbits", Bits, true}, {"nmin", Min, true},
      {"nmax", Max, true},   {"numax", UnsignedMax, true},
      {"poison", Poison}};
  for (const Leaf &Keyword : Keywords)
    if (Keyword.Name == Name)
      return Keyword;
  return {Name, Literal};
}

Value *dissent::smallWholeFloat(Builder &B, Type *Ty) {
  Value *Byte = B.variable(Ty->getWithNewType(B.getInt8Ty()));
  return B.CreateSIToFP(B.CreateAShr(Byte, B.Random.between(4, 6)), Ty);
}

Value *IdiomWriter::leaf(StringRef Name, Type *Ty) {
  Leaf L = Leaf::named(Name);
  if (L.Is != Leaf::Subject && L.Is != Leaf::Variable)
    return L.isRandomConstant() && slips() ? variable(Ty) : constant(L, Ty);
  if (Loose && Ty->isFPOrFPVectorTy() && B.Random.chance(60))
    return smallWholeFloat(B, Ty);
  if (L.Is != Leaf::Subject && B.Random.chance(12))
    return B.constant(Ty, /*PoisonLanes=*/true);
  return variable(Ty);
}

/// Prefers a result that nothing uses yet, which chains idioms together, and
/// avoids this idiom's own values, which would make it trivial.
Value *IdiomWriter::variable(Type *Ty) {
  auto IsNew = [&](Value *V) {
    return V->getType() == Ty && none_of(Bindings, [&](const Binding &Old) {
             return Old.Bound == V;
           });
  };
  if (B.Random.chance(70))
    if (Value *Unused =
            B.find([&](Value *V) { return IsNew(V) && V->use_empty(); }))
      return Unused;
  if (Value *Other = B.find(IsNew))
    return Other;
  if (!SpareParameters || !B.find([&](Value *V) { return V->getType() == Ty; }))
    return B.variable(Ty);
  --SpareParameters;
  return B.addParameter(Ty);
}

APInt IdiomWriter::integer(const Leaf &L, unsigned Width) {
  auto Number = [&](int64_t Value) {
    return APInt(64, Value, /*isSigned=*/true).sextOrTrunc(Width);
  };
  unsigned Own = Width;
  if (L.OfNarrower) {
    unsigned Main = Types.Shape->getScalarSizeInBits();
    Own = std::min(Width,
                   Width > Main ? Main : Types.Narrow->getScalarSizeInBits());
  }
  switch (L.Is) {
  case Leaf::PowerOfTwo:
    return APInt::getOneBitSet(Width, B.Random.below(Width));
  case Leaf::LowMask:
    return APInt::getLowBitsSet(Width, B.Random.between(1, Width));
  case Leaf::ShiftAmount:
    return Number(B.Random.chance(70)
                      ? B.Random.between(0, Width - 1)
                      : B.Random.pick({1U, 8U, Width / 2, Width - 1}) % Width);
  case Leaf::Small:
    return Number(B.Random.between(1, 12));
  case Leaf::Bits:
    return Number(Own);
  case Leaf::TopBit:
    return Number(Own - 1);
  case Leaf::Min:
    return ~APInt::getLowBitsSet(Width, Own - 1);
  case Leaf::Max:
    return APInt::getLowBitsSet(Width, Own - 1);
  case Leaf::UnsignedMax:
    return APInt::getLowBitsSet(Width, Own);
  default:
    if (int64_t Literal = 0; to_integer(L.Name, Literal))
      return Number(Literal);
    report_fatal_error("an idiom uses the unknown integer " + L.Name);
  }
}

APFloat IdiomWriter::real(const Leaf &L, const fltSemantics &Format) {
  switch (L.Is) {
  case Leaf::PowerOfTwo:
    return scalbn(
        APFloat::getOne(Format),
        B.Random.pick({-2, -1, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 63}),
        APFloat::rmNearestTiesToEven);
  case Leaf::Small:
    return makeFloat(double(B.Random.between(-4, 8)), Format);
  case Leaf::Min:
  case Leaf::Max:
    return APFloat::getLargest(Format, L.Is == Leaf::Min);
  case Leaf::Tiny:
    return APFloat::getSmallestNormalized(Format);
  default:
    break;
  }
  APFloat Literal(Format, L.Name);
  // Rewrites forget the other zero and the other infinity.
  if ((Literal.isZero() || Literal.isInfinity()) && B.Random.chance(30))
    Literal.changeSign();
  return Literal;
}

Constant *IdiomWriter::constant(const Leaf &L, Type *Ty) {
  if (L.Is == Leaf::Poison)
    return PoisonValue::get(Ty);
  if (L.Is == Leaf::AnyConstant)
    return B.constant(Ty, /*PoisonLanes=*/true);
  Type *Element = Ty->getScalarType();
  auto Draw = [&]() -> Constant * {
    if (Element->isFloatingPointTy())
      return ConstantFP::get(Element, real(L, Element->getFltSemantics()));
    APInt Number = integer(L, Element->getIntegerBitWidth());
    return ConstantInt::get(
        Element, slips() ? B.Random.pick({Number + 1, Number - 1}) : Number);
  };
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector)
    return Draw();
  SmallVector<Constant *> Elements(Vector->getNumElements(), Draw());
  if (B.Random.chance(25))
    std::generate(Elements.begin(), Elements.end(), Draw);
  return B.maybeWithHole(ConstantVector::get(Elements), 12);
}
