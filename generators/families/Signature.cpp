//===- Signature.cpp - How a generated function is called -----------------===//

#include "generators/families/Signature.h"

using namespace dissent;

const AbiRow &dissent::abiOf(const Triple &Target) {
  using namespace CallingConv;
  static constexpr ID
      X86[] = {Tail,         Tail,         SwiftTail,   Swift,
               Cold,         PreserveMost, PreserveAll, PreserveNone,
               PreserveNone, Win64,        X86_RegCall},
      I386[] = {Tail, X86_StdCall, X86_FastCall, X86_RegCall},
      AArch64[] = {Tail,         Tail,         SwiftTail,
                   Swift,        PreserveMost, PreserveAll,
                   PreserveNone, PreserveNone, AArch64_VectorCall,
                   Win64},
      Arm[] = {Tail, SwiftTail, Swift, ARM_AAPCS, ARM_AAPCS_VFP},
      RiscV[] = {PreserveMost}, Power[] = {Cold}, SystemZ[] = {Swift};
  // The last row stands for all others.
  static constexpr AbiRow Rows[] = {
      {Triple::x86_64, X86, true, true, true, true},
      {Triple::x86, I386, true, true, true, true},
      {Triple::aarch64, AArch64, true, false, true, true},
      {Triple::arm, Arm, true, true},
      {Triple::riscv64, RiscV, true, true, false, true},
      {Triple::ppc64le, Power, true, true, false, true},
      {Triple::systemz, SystemZ, false, false, false, true},
      {Triple::mips, {}, true, true},
      {Triple::mipsel, {}, true, true},
      {Triple::UnknownArch, {}}};
  return *std::find_if(
      std::begin(Rows), std::end(Rows) - 1,
      [&](const AbiRow &Row) { return Row.Arch == Target.getArch(); });
}

Type *dissent::chooseRegisterType(Builder &B) {
  Choices &Random = B.Random;
  Type *Scalar =
      Random.pick<Type *>({B.getInt8Ty(), B.getInt16Ty(), B.getInt32Ty(),
                           B.getInt32Ty(), B.getInt64Ty(), B.getInt64Ty(),
                           B.getFloatTy(), B.getDoubleTy(), B.getDoubleTy()});
  if (Random.chance(85))
    return Scalar;
  return FixedVectorType::get(Scalar,
                              Random.pick({128, 128, 128, 256, 256, 512}) /
                                  Scalar->getScalarSizeInBits());
}

static Type *chooseAggregate(Builder &B) {
  if (B.Random.chance(50)) {
    Type *Element = chooseRegisterType(B);
    return ArrayType::get(Element,
                          B.Random.between(1, Element->isVectorTy() ? 2 : 5));
  }
  SmallVector<Type *> Fields(B.Random.between(1, 4));
  for (Type *&Field : Fields)
    Field = chooseRegisterType(B);
  return StructType::get(B.getContext(), Fields);
}

static Type *chooseValueType(Builder &B) {
  if (B.Random.chance(80))
    return chooseRegisterType(B);
  if (B.Random.chance(30))
    return chooseAggregate(B);
  LLVMContext &Context = B.getContext();
  return B.Random.pick<Type *>(
      {B.getInt1Ty(), B.getInt1Ty(), B.getIntNTy(24), B.getInt128Ty(),
       B.getInt128Ty(), Type::getFP128Ty(Context),
       B.M.getTargetTriple().isX86() ? Type::getX86_FP80Ty(Context)
                                     : B.getDoubleTy(),
       FixedVectorType::get(B.getFloatTy(), 2),
       FixedVectorType::get(B.getInt32Ty(), 3),
       FixedVectorType::get(B.getInt8Ty(), 4)});
}

static Attribute::AttrKind chooseExtension(Choices &Random, Type *Ty) {
  return Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 32
             ? Random.pick({Attribute::None, Attribute::SExt, Attribute::ZExt})
             : Attribute::None;
}

static Parameter inMemory(Builder &B, Parameter::Passing How) {
  Type *Ty = B.Random.chance(70) ? chooseAggregate(B) : chooseRegisterType(B);
  Align Wanted(How == Parameter::Pointer ? B.Random.pick({1, 16, 64}) : 1);
  return {Ty, How, std::max(Wanted, B.M.getDataLayout().getABITypeAlign(Ty))};
}

Signature::Signature(Builder &B) : Result(chooseValueType(B)) {
  // A narrow result would lose most of what the callee has seen.
  if (B.Random.chance(50))
    Result = B.getIntPtrTy(B.M.getDataLayout());
  if (B.Random.chance(12)) {
    Result = B.getVoidTy();
    Parameters.push_back(inMemory(B, Parameter::Result));
  }
  ResultExtension = chooseExtension(B.Random, Result);
  chooseConvention(B);
  chooseParameters(B, /*ForTailCall=*/false);
}

void Signature::chooseConvention(Builder &B) {
  ArrayRef<CallingConv::ID> Special = abiOf(B.M.getTargetTriple()).Conventions;
  Convention =
      !Special.empty() && B.Random.chance(55)
          ? B.Random.pick(Special)
          : B.Random.pick({CallingConv::C, CallingConv::C, CallingConv::Fast});
}

void Signature::chooseParameters(Builder &B, bool ForTailCall) {
  Choices &Random = B.Random;
  const AbiRow &Abi = abiOf(B.M.getTargetTriple());
  Parameters.truncate(Result->isVoidTy());
  IsVariadic = !ForTailCall && Abi.HasVaArg && Convention == CallingConv::C &&
               Random.chance(30);
  // The registers of a class run out only if most arguments are of it.
  Type *Usual = Random.chance(50) ? B.getIntPtrTy(B.M.getDataLayout())
                                  : chooseRegisterType(B);
  unsigned OtherPercent = Random.pick({0, 15, 40, 100}),
           MemoryPercent = Random.pick({0, 0, 10, 35});
  for (int64_t Left = Random.between(1, Random.pick({3, 10, 10, 15})); Left;
       --Left) {
    if (Random.chance(MemoryPercent)) {
      // A tail call's callee must not reach its caller's frame.
      bool ByVal = Abi.HasByVal && Random.chance(65);
      if (ByVal || !ForTailCall) {
        Parameters.push_back(
            inMemory(B, ByVal ? Parameter::ByVal : Parameter::Pointer));
        continue;
      }
    }
    Type *Ty = Random.chance(OtherPercent) ? chooseValueType(B) : Usual;
    Parameters.push_back({.Ty = Ty, .Extension = chooseExtension(Random, Ty)});
  }
  FixedCount = Parameters.size();
  // What C's default promotions leave.
  for (int64_t Left = IsVariadic ? Random.between(0, 12) : 0; Left; --Left)
    Parameters.push_back(
        {Random.pick<Type *>({B.getIntPtrTy(B.M.getDataLayout()),
                              B.getInt64Ty(), B.getDoubleTy()})});
}

bool Signature::mayMakeTailCall() const {
  return !IsVariadic && none_of(Parameters, [](const Parameter &Each) {
    return Each.How == Parameter::Pointer;
  });
}

AttributeList Signature::attributes() const {
  LLVMContext &Context = Result->getContext();
  auto Extended = [&](Attribute::AttrKind Extension) {
    AttrBuilder Own(Context);
    if (Extension != Attribute::None)
      Own.addAttribute(Extension);
    return Own;
  };
  SmallVector<AttributeSet> Sets;
  for (const Parameter &Each : ArrayRef(Parameters).take_front(FixedCount)) {
    AttrBuilder Own = Extended(Each.Extension);
    if (Each.How == Parameter::ByVal)
      Own.addByValAttr(Each.Ty).addAlignmentAttr(Each.Alignment);
    if (Each.How == Parameter::Result)
      Own.addStructRetAttr(Each.Ty).addAlignmentAttr(Each.Alignment);
    Sets.push_back(AttributeSet::get(Context, Own));
  }
  return AttributeList::get(
      Context, {}, AttributeSet::get(Context, Extended(ResultExtension)), Sets);
}
