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

Value *dissent::smallWholeFloat(Builder &B, Type *Ty) {
  Value *Byte = B.variable(Ty->getWithNewType(B.getInt8Ty()));
  return B.CreateSIToFP(B.CreateAShr(Byte, B.Random.between(4, 6)), Ty);
}

Value *IdiomWriter::leaf(StringRef Name, Type *Ty) {
  if (!is_contained({"x", "y", "z", "t"}, Name))
    return isUpper(Name.front()) && slips() ? variable(Ty) : constant(Name, Ty);
  if (Loose && Ty->isFPOrFPVectorTy() && B.Random.chance(60))
    return smallWholeFloat(B, Ty);
  if (Name != "x" && B.Random.chance(12))
    return constant("C", Ty);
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

APInt IdiomWriter::integer(StringRef Name, unsigned Width) {
  auto Number = [&](int64_t Value) {
    return APInt(64, Value, /*isSigned=*/true).sextOrTrunc(Width);
  };
  if (int64_t Literal = 0; to_integer(Name, Literal))
    return Number(Literal);
  if (Name == "P" || Name == "Q")
    return APInt::getOneBitSet(Width, B.Random.below(Width));
  if (Name == "M")
    return APInt::getLowBitsSet(Width, B.Random.between(1, Width));
  if (Name == "S" || Name == "R")
    return Number(B.Random.chance(70)
                      ? B.Random.between(0, Width - 1)
                      : B.Random.pick({1U, 8U, Width / 2, Width - 1}) % Width);
  if (Name == "K")
    return Number(B.Random.between(1, 12));
  unsigned Own = Width;
  if (Name.consume_front("n")) {
    unsigned Main = Types.Shape->getScalarSizeInBits();
    Own = std::min(Width,
                   Width > Main ? Main : Types.Narrow->getScalarSizeInBits());
  }
  if (Name == "bits" || Name == "top")
    return Number(Name == "top" ? Own - 1 : Own);
  if (Name == "umax")
    return APInt::getLowBitsSet(Width, Own);
  assert((Name == "min" || Name == "max") && "unknown constant");
  APInt Max = APInt::getLowBitsSet(Width, Own - 1);
  return Name == "max" ? Max : ~Max;
}

APFloat IdiomWriter::real(StringRef Name, const fltSemantics &Format) {
  if (Name == "P" || Name == "Q")
    return scalbn(
        APFloat::getOne(Format),
        B.Random.pick({-2, -1, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 63}),
        APFloat::rmNearestTiesToEven);
  if (Name == "K")
    return makeFloat(double(B.Random.between(-4, 8)), Format);
  if (Name == "min" || Name == "max")
    return APFloat::getLargest(Format, Name == "min");
  if (Name == "tiny")
    return APFloat::getSmallestNormalized(Format);
  APFloat Literal(Format, Name);
  // Rewrites forget the other zero and the other infinity.
  if ((Literal.isZero() || Literal.isInfinity()) && B.Random.chance(30))
    Literal.changeSign();
  return Literal;
}

Constant *IdiomWriter::constant(StringRef Name, Type *Ty) {
  if (Name == "poison")
    return PoisonValue::get(Ty);
  if (is_contained({"C", "D", "E"}, Name))
    return B.constant(Ty, /*PoisonLanes=*/true);
  Type *Element = Ty->getScalarType();
  auto Draw = [&]() -> Constant * {
    if (Element->isFloatingPointTy())
      return ConstantFP::get(Element, real(Name, Element->getFltSemantics()));
    APInt Number = integer(Name, Element->getIntegerBitWidth());
    return ConstantInt::get(
        Element, slips() ? B.Random.pick({Number + 1, Number - 1}) : Number);
  };
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector)
    return Draw();
  SmallVector<Constant *> Elements(Vector->getNumElements(), Draw());
  if (B.Random.chance(25))
    std::generate(Elements.begin(), Elements.end(), Draw);
  if (Elements.size() > 1 && B.Random.chance(10))
    Elements[B.Random.below(Elements.size())] = PoisonValue::get(Element);
  return ConstantVector::get(Elements);
}
