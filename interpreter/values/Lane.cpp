//===- Lane.cpp - One scalar of a run-time value --------------------------===//

#include "interpreter/values/Lane.h"

using namespace dissent;

bool dissent::usesVScale(const Module &M) {
  return any_of(M, [](const Function &F) {
    return F.getIntrinsicID() == Intrinsic::vscale ||
           any_of(instructions(F), [](const Instruction &I) {
             const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
             return I.getType()->isScalableTy() ||
                    (GEP && GEP->getSourceElementType()->isScalableTy()) ||
                    any_of(I.operand_values(), [](const Value *V) {
                      return V->getType()->isScalableTy();
                    });
           });
  });
}

uint64_t dissent::laneCount(const Type *Ty) {
  if (Ty->isVectorTy())
    return vectorLength(Ty);
  if (Ty->isArrayTy())
    return SaturatingMultiply(Ty->getArrayNumElements(),
                              laneCount(Ty->getArrayElementType()));
  if (!Ty->isStructTy())
    return Ty->isSingleValueType();
  uint64_t Count = 0;
  for (const Type *Field : Ty->subtypes())
    Count = SaturatingAdd(Count, laneCount(Field));
  return Count;
}

SmallVector<Type *, 4> dissent::laneTypes(Type *Ty) {
  SmallVector<Type *, 4> Result;
  if (Ty->isArrayTy()) {
    SmallVector<Type *, 4> Element = laneTypes(Ty->getArrayElementType());
    for (uint64_t I = 0; !Element.empty() && I < Ty->getArrayNumElements(); ++I)
      Result.append(Element);
  } else if (Ty->isStructTy()) {
    for (Type *Field : Ty->subtypes())
      Result.append(laneTypes(Field));
  } else {
    Result.assign(laneCount(Ty), Ty->getScalarType());
  }
  return Result;
}

static std::string hexadecimal(const APInt &Bits) {
  return "0x" + StringRef(toString(Bits, 16, /*Signed=*/false)).lower();
}

std::string dissent::describeLane(const Lane &L, const Type *Ty) {
  if (L.isPoison())
    return "poison";
  if (L.Note == SurelyNaN)
    return "NaN";
  if (!L.isFixed()) {
    std::string Kind = L.isUndef() ? "undef" : "arbitrary but not poison";
    if (L.Unknown.isAllOnes())
      return Kind;
    if (Ty && Ty->isFloatingPointTy() && !L.isUndef() &&
        L.Unknown.isSignMask() && L.Bits.isSubsetOf(L.Unknown))
      return "+0.0 or -0.0";
    return hexadecimal(L.Bits & ~L.Unknown) + " with the bits in " +
           hexadecimal(L.Unknown) + " " + Kind;
  }
  if (Ty && Ty->isFloatingPointTy()) {
    SmallString<32> Text;
    APFloat(Ty->getFltSemantics(), L.Bits).toString(Text);
    return (Text + " (" + hexadecimal(L.Bits) + ")").str();
  }
  if (!Ty || Ty->isPointerTy() || L.Provenance)
    return hexadecimal(L.Bits);
  if (L.width() == 1)
    return L.Bits.isOne() ? "true" : "false";
  return toString(L.Bits, 10, /*Signed=*/true);
}

std::string dissent::describeValue(ArrayRef<Lane> Row, Type *Ty) {
  SmallVector<std::string> Parts;
  for (auto [L, LaneType] : zip(Row, laneTypes(Ty)))
    Parts.push_back(describeLane(L, LaneType));
  std::string Text = join(Parts, ", ");
  return Ty->isVectorTy()        ? "<" + Text + ">"
         : Ty->isAggregateType() ? "{" + Text + "}"
                                 : Text;
}

Constant *dissent::constantOfParts(Type *Ty, ArrayRef<Constant *> Parts) {
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return ConstantStruct::get(Struct, Parts);
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    return ConstantArray::get(Array, Parts);
  return ConstantVector::get(Parts);
}

Constant *dissent::toConstant(ArrayRef<Lane> Row, Type *Ty) {
  if (Ty->isVectorTy() || Ty->isAggregateType()) {
    if (Ty->isScalableTy())
      return nullptr;
    uint64_t Count = Ty->isStructTy()  ? Ty->getStructNumElements()
                     : Ty->isArrayTy() ? Ty->getArrayNumElements()
                                       : vectorLength(Ty);
    SmallVector<Constant *> Parts;
    for (unsigned I = 0; I < Count; ++I) {
      Type *Part = Ty->getContainedType(Ty->isStructTy() ? I : 0);
      Parts.push_back(toConstant(Row.take_front(laneCount(Part)), Part));
      if (!Parts.back())
        return nullptr;
      Row = Row.drop_front(laneCount(Part));
    }
    return constantOfParts(Ty, Parts);
  }
  if (Row.size() != 1)
    return nullptr;
  const Lane &L = Row.front();
  if (L.isPoison())
    return PoisonValue::get(Ty);
  if (!L.isPlain() && L.Note != SurelyNaN)
    return nullptr;
  if (Ty->isFloatingPointTy())
    return ConstantFP::get(Ty, APFloat(Ty->getFltSemantics(), L.Bits));
  if (Ty->isIntegerTy())
    return ConstantInt::get(Ty, L.Bits);
  return L.Bits.isZero() ? Constant::getNullValue(Ty) : nullptr;
}
