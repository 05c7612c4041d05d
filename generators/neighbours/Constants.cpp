//===- Constants.cpp - What a constant may become -------------------------===//

#include "generators/neighbours/Constants.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

SmallVector<Constant *, 16> dissent::edgeValuesOf(Type *Ty) {
  SmallVector<Constant *, 16> All;
  if (Ty->isIntegerTy()) {
    unsigned Bits = Ty->getIntegerBitWidth();
    for (const APInt &N :
         {APInt::getZero(Bits), APInt(Bits, 1), APInt::getAllOnes(Bits),
          APInt::getSignedMinValue(Bits), APInt::getSignedMaxValue(Bits),
          APInt(Bits, Bits - 1), APInt(Bits, Bits), APInt(Bits, 1).shl(1),
          APInt::getAllOnes(Bits).shl(1)})
      All.push_back(ConstantInt::get(Ty, N));
    return All;
  }
  const fltSemantics &Kind = Ty->getFltSemantics();
  for (const APFloat &N :
       {APFloat::getZero(Kind), APFloat::getInf(Kind), APFloat::getOne(Kind),
        APFloat::getQNaN(Kind), APFloat::getLargest(Kind),
        APFloat::getSmallest(Kind)})
    All.append({ConstantFP::get(Ty, N), ConstantFP::get(Ty, -N)});
  return All;
}

SmallVector<Constant *, 16> dissent::scalarsFor(Constant *Old) {
  Type *Ty = Old->getType();
  SmallSetVector<Constant *, 16> All(from_range, edgeValuesOf(Ty));
  if (const auto *Integer = dyn_cast<ConstantInt>(Old))
    for (const APInt &N = Integer->getValue();
         const APInt &Near : {N + 1, N - 1, -N, ~N, N.shl(1), N.lshr(1),
                              N ^ APInt::getSignMask(N.getBitWidth())})
      All.insert(ConstantInt::get(Ty, Near));
  if (const auto *Float = dyn_cast<ConstantFP>(Old)) {
    APFloat Next = Float->getValue();
    Next.next(/*nextDown=*/false);
    All.insert(ConstantFP::get(Ty, Next));
    All.insert(ConstantFP::get(Ty, -Float->getValue()));
  }
  All.remove(Old);
  return All.takeVector();
}

Constant *dissent::splatAs(Type *Ty, Constant *Scalar) {
  const auto *Vector = dyn_cast<VectorType>(Ty);
  return Vector ? ConstantVector::getSplat(Vector->getElementCount(), Scalar)
                : Scalar;
}

/// A constant of the scalar type \p Ty whose value no fold can know.
static Constant *addressAs(Type *Ty, Module &M) {
  Type *Byte = Type::getInt8Ty(M.getContext());
  Constant *Global = M.getOrInsertGlobal("somewhere", Byte, [&] {
    return new GlobalVariable(M, Byte, false, GlobalValue::ExternalLinkage,
                              Constant::getNullValue(Byte), "somewhere");
  });
  return ConstantExpr::getBitCast(
      ConstantExpr::getPtrToInt(
          Global, Type::getIntNTy(M.getContext(), Ty->getScalarSizeInBits())),
      Ty);
}

/// One of \p Numbers, or a constant of their type that is no number; or null.
static Constant *pickScalar(ArrayRef<Constant *> Numbers, Module &M,
                            Picker &Take) {
  if (std::optional<size_t> Index = Take.among(Numbers.size()))
    return Numbers[*Index];
  Type *Ty = Numbers.front()->getType();
  std::optional<size_t> Form = Take.among(3);
  return !Form        ? nullptr
         : *Form == 0 ? PoisonValue::get(Ty)
         : *Form == 1 ? UndefValue::get(Ty)
                      : addressAs(Ty, M);
}

Constant *dissent::pickConstant(Constant *Old, Module &M, Picker &Take) {
  auto *Vector = dyn_cast<FixedVectorType>(Old->getType());
  Constant *First = Vector ? Old->getAggregateElement(0U) : Old;
  if (!First)
    return nullptr;
  if (Constant *New = pickScalar(scalarsFor(First), M, Take))
    return splatAs(Old->getType(), New);
  if (!Vector)
    return nullptr;
  for (unsigned Odd : {0U, Vector->getNumElements() - 1})
    if (Constant *New =
            pickScalar(scalarsFor(Old->getAggregateElement(Odd)), M, Take))
      return ConstantVector::get(
          map_to_vector(seq(Vector->getNumElements()), [&](unsigned Lane) {
            return Lane == Odd ? New : Old->getAggregateElement(Lane);
          }));
  return nullptr;
}
