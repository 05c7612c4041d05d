//===- ScalableTrees.cpp - Expressions on scalable vectors ----------------===//

#include "generators/families/vectorizers/ScalableTrees.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;

ScalableTrees::ScalableTrees(Builder &B) : B(B) {
  bool IsScalable =
      (Target.isAArch64() || Target.isRISCV64()) && Random.chance(85);
  // SVE has no legal type with a single lane for each 128 bits.
  Count = ElementCount::get(
      std::clamp(Random.pick({64U, 128U, 128U, 256U}) / Usual,
                 IsScalable && Target.isRISCV() ? 1U : 2U, 16U),
      IsScalable);
  if (!IsScalable && !Target.isRISCV64()) {
    PredicatedPercent = std::max(PredicatedPercent, 60U);
    return;
  }
  Function &F = *B.GetInsertBlock()->getParent();
  F.addFnAttr("target-features",
              Target.isRISCV() ? "+m,+a,+f,+d,+v"
                               : Random.pick({"+sve", "+sve2", "+sve2,+i8mm"}));
  if (unsigned Most = Random.pick({0U, VScale, 16U, 16U}))
    F.addFnAttr(Attribute::getWithVScaleRangeArgs(
        B.getContext(), Target.isRISCV() || Most == VScale ? VScale : 1, Most));
}

Type *ScalableTrees::anyElement() {
  if (!Random.chance(FloatPercent))
    return anyInteger();
  return Random.chance(50) ? B.getFloatTy() : B.getDoubleTy();
}

Value *ScalableTrees::buffer(Type *Element) {
  unsigned Size = Element->getScalarSizeInBits() / 8;
  Value *&Base = Buffers[Element];
  if (!Base)
    Base = B.addBuffer(uint64_t(6) * lanes() * Size, Align(Size),
                       Random.chance(80));
  // Alias analysis has to compare offsets with and without vscale.
  enum Offset { None, InVectors, InElements };
  switch (Random.pick({None, None, InVectors, InElements})) {
  case InVectors:
    return B.CreateConstInBoundsGEP1_64(vectorOf(Element), Base,
                                        Random.between(1, 2));
  case InElements:
    return B.CreateConstInBoundsGEP1_64(Element, Base,
                                        Random.between(1, lanes()));
  case None:
    return Base;
  }
  llvm_unreachable("unknown offset");
}

Value *ScalableTrees::pointers(Type *Element) {
  Type *Index = anyInteger();
  Value *Indices = Random.chance(40) ? B.CreateStepVector(vectorOf(Index))
                                     : B.CreateAnd(leaf(Index), lanes() - 1);
  if (Random.chance(40))
    Indices = B.CreateShl(Indices, 1);
  if (Random.chance(50))
    Indices = B.CreateZExt(Indices, vectorOf(B.getInt64Ty()));
  return B.CreateInBoundsGEP(Element, buffer(Element), Indices);
}

void ScalableTrees::choosePredicate() {
  Under.reset();
  Value *Mask = Random.chance(45) ? number(B.getInt1Ty(), 1) : mask(1);
  Value *Length = nullptr;
  if (Random.chance(25))
    Length = B.CreateElementCount(B.getInt32Ty(), Count);
  else if (Random.chance(25))
    Length = B.getInt32(Random.below(Count.getKnownMinValue() + 1));
  else
    Length = B.CreateSub(B.tripCount(B.getInt32Ty(), lanes()),
                         B.getInt32(Random.below(2)));
  Under = {Mask, Length};
}

Value *ScalableTrees::predicated(Type *Result, Intrinsic::ID Id,
                                 ArrayRef<Value *> Operands) {
  SmallVector<Value *> All(Operands);
  // An inner operation may do more lanes than the statement needs.
  bool MayDoAll = Result->isVectorTy() && Random.chance(25) &&
                  !Instruction::isIntDivRem(
                      VPIntrinsic::getFunctionalOpcodeForVP(Id).value_or(0));
  All.append(
      {MayDoAll ? number(B.getInt1Ty(), 1) : Under->Mask, Under->Length});
  CallInst *Call = B.CreateIntrinsic(Result, Id, All);
  if (std::optional<unsigned> At = VPIntrinsic::getMemoryPointerParamPos(Id))
    Call->addParamAttr(
        *At, Attribute::getWithAlignment(
                 B.getContext(),
                 Align((Result->isVoidTy() ? All[0]->getType() : Result)
                           ->getScalarSizeInBits() /
                       8)));
  return Call;
}

Value *ScalableTrees::binary(Instruction::BinaryOps Opcode, Value *Left,
                             Value *Right) {
  if (Under && (Instruction::isIntDivRem(Opcode) || Random.chance(75)))
    return predicated(Left->getType(), VPIntrinsic::getForOpcode(Opcode),
                      {Left, Right});
  Value *Plain = B.CreateBinOp(Opcode, Left, Right);
  return Random.chance(20) ? B.decorate(Plain) : Plain;
}

Value *ScalableTrees::call(Intrinsic::ID Id, ArrayRef<Value *> Operands) {
  Type *Ty = Operands[0]->getType();
  return Under && Random.chance(75)
             ? predicated(Ty, VPIntrinsic::getForIntrinsic(Id), Operands)
             : B.CreateIntrinsic(Ty, Id, Operands);
}

/// Never from a float to an integer, which would mostly be poison.
Value *ScalableTrees::convert(Value *V, Type *Element) {
  Type *To = vectorOf(Element);
  if (V->getType() == To)
    return V;
  Instruction::CastOps Opcode =
      CastInst::getCastOpcode(V, Random.chance(50), To, true);
  return Under && Random.chance(75)
             ? predicated(To, VPIntrinsic::getForOpcode(Opcode), V)
             : B.CreateCast(Opcode, V, To);
}

Value *ScalableTrees::load(Type *Element) {
  Type *Ty = vectorOf(Element);
  Align Own(Element->getScalarSizeInBits() / 8);
  if (Under && Target.isRISCV64() && Random.chance(15))
    return predicated(
        Ty, Intrinsic::experimental_vp_strided_load,
        {buffer(Element), B.getInt64(Own.value() * Random.below(4))});
  if (Under && Random.chance(60))
    return Random.chance(75)
               ? predicated(Ty, Intrinsic::vp_load, buffer(Element))
               : predicated(Ty, Intrinsic::vp_gather, pointers(Element));
  if (Random.chance(75))
    return B.keep(B.CreateAlignedLoad(Ty, buffer(Element), Own));
  SaveAndRestore Plain(Under, {});
  Value *Mask = mask(0),
        *Rest = Random.chance(50) ? Constant::getNullValue(Ty) : leaf(Element);
  return B.keep(
      Random.chance(60)
          ? B.CreateMaskedLoad(Ty, buffer(Element), Own, Mask, Rest)
          : B.CreateMaskedGather(Ty, pointers(Element), Own, Mask, Rest));
}

/// None of its lanes is poison.
Value *ScalableTrees::leaf(Type *Element) {
  Type *Ty = vectorOf(Element);
  if (Value *Known = Random.chance(45)
                         ? B.find([&](Value *V) { return V->getType() == Ty; })
                         : nullptr)
    return Known;
  if (Random.chance(30))
    return ConstantVector::getSplat(Count, B.constant(Element));
  if (Random.chance(25))
    return B.keep(splat(B.variable(Element)));
  if (Element->isIntegerTy() && Random.chance(15))
    return B.keep(B.CreateStepVector(Ty));
  return B.keep(B.CreateAlignedLoad(Ty, buffer(Element),
                                    Align(Ty->getScalarSizeInBits() / 8)));
}

Value *ScalableTrees::arithmetic(Type *Element, unsigned Depth) {
  using I = Instruction;
  using namespace Intrinsic;
  Value *Left = expression(Element, Depth);
  auto Other = [&] { return expression(Element, Random.below(Depth + 1)); };
  if (Element->isFloatingPointTy()) {
    if (Random.chance(65))
      return binary(Random.pick({I::FAdd, I::FSub, I::FMul, I::FDiv}), Left,
                    Other());
    if (Random.chance(40))
      return call(Random.pick<ID>({Intrinsic::fabs, Intrinsic::floor}), Left);
    return Random.chance(35)
               ? call(Intrinsic::fma, {Left, Other(), leaf(Element)})
               : call(Random.pick<ID>({Intrinsic::minnum, Intrinsic::maximum,
                                       Intrinsic::copysign}),
                      {Left, Other()});
  }
  unsigned Width = Element->getIntegerBitWidth();
  enum Sort { Plain, Shift, Division, Bounded, WithFlag, Bits, Funnel };
  switch (Sort(Random.weighted({10, 4, 1, 4, 2, 1, 1}))) {
  case Plain:
    return binary(
        Random.pick({I::Add, I::Add, I::Sub, I::Mul, I::And, I::Or, I::Xor}),
        Left, Other());
  case Shift:
    return binary(
        Random.pick({I::Shl, I::LShr, I::AShr}), Left,
        Random.chance(70)
            ? number(Element, Random.pick({1U, Width / 2, Width - 1,
                                           unsigned(Random.below(Width))}))
            : B.CreateAnd(leaf(Element), Width - 1));
  case Division:
    return binary(Random.pick({I::UDiv, I::SDiv, I::URem, I::SRem}), Left,
                  Random.chance(60)
                      ? number(Element, Random.pick({2, 3, 4, 7, 64, 100}))
                      : B.CreateOr(B.CreateLShr(leaf(Element), 1), 1));
  case Bounded:
    return call(Random.pick({smin, smax, umin, umax, sadd_sat, uadd_sat,
                             ssub_sat, usub_sat}),
                {Left, Other()});
  case WithFlag:
    return call(Random.pick<ID>({Intrinsic::abs, ctlz, cttz}),
                {Left, B.getFalse()});
  case Bits:
    return call(Random.pick({ctpop, bitreverse, Width > 8 ? bswap : ctpop}),
                Left);
  case Funnel:
    return call(Random.pick({fshl, fshr}),
                {Left, Random.chance(50) ? Left : Other(), leaf(Element)});
  }
  llvm_unreachable("unknown sort");
}

Value *ScalableTrees::permutation(Type *Element, unsigned Depth) {
  Type *Ty = vectorOf(Element);
  // Only RISC-V lowers this one.
  if (Under && Target.isRISCV64() && Random.chance(30)) {
    SaveAndRestore Unmasked(Under->Mask, number(B.getInt1Ty(), 1));
    return predicated(Ty, Intrinsic::experimental_vp_reverse,
                      expression(Element, Depth));
  }
  SaveAndRestore Plain(Under, {});
  Value *First = expression(Element, Depth), *Second = leaf(Element);
  unsigned Least = Count.getKnownMinValue();
  // SVE can compress only words.
  if (Random.chance(15) && (!Count.isScalable() || Target.isRISCV() ||
                            Ty->getScalarSizeInBits() >= 32))
    return B.CreateIntrinsic(Ty, Intrinsic::experimental_vector_compress,
                             {First, mask(0), Second});
  enum Form { Reverse, Splice, Zip, Unzip, OneLane, Splat, FixedPart };
  switch (Form(Random.below(Least > 2 ? FixedPart + 1 : FixedPart))) {
  case Reverse:
    return B.CreateIntrinsic(Ty, Intrinsic::vector_reverse, First);
  case Splice:
    return B.CreateIntrinsic(
        Ty, Intrinsic::vector_splice_right,
        {First, Second, B.getInt32(1 + Random.below(Least))});
  case Zip:
    return B.CreateExtractVector(Ty, B.CreateVectorInterleave({First, Second}),
                                 Random.below(2) * Least);
  case Unzip: {
    Type *Twice = VectorType::get(Element, Count * 2);
    Value *Both = B.CreateAlignedLoad(Twice, buffer(Element),
                                      Align(Ty->getScalarSizeInBits() / 8));
    if (Random.chance(40))
      Both = B.CreateInsertVector(Twice, Both, First, Random.below(2) * Least);
    return B.CreateExtractValue(
        B.CreateIntrinsic(Intrinsic::vector_deinterleave2, Twice, Both),
        Random.below(2));
  }
  case OneLane:
    return B.CreateInsertElement(First, B.operand(Element),
                                 Random.below(Random.pick({Least, lanes()})));
  case Splat:
    return splat(B.CreateExtractElement(First, Random.below(Least)));
  case FixedPart: {
    Value *Part = B.CreateExtractVector(FixedVectorType::get(Element, 2), First,
                                        Random.below(2) * 2);
    return B.CreateInsertVector(Ty, Second, Part, Random.below(2) * 2);
  }
  }
  llvm_unreachable("unknown form");
}

Value *ScalableTrees::mask(unsigned Depth) {
  Type *Ty = vectorOf(B.getInt1Ty());
  if (Depth && Random.chance(25)) {
    Value *Left = mask(Depth - 1);
    return binary(
        Random.pick({Instruction::And, Instruction::Or, Instruction::Xor}),
        Left, Random.chance(30) ? number(B.getInt1Ty(), 1) : mask(0));
  }
  if (Random.chance(20)) {
    IntegerType *Index = B.getIntNTy(Random.pick({32, 64}));
    Value *First = ConstantInt::get(Index, Random.pick({0, 0, 1, 3}));
    return B.CreateIntrinsic(Ty, Intrinsic::get_active_lane_mask,
                             {First, B.tripCount(Index, 2 * lanes())});
  }
  Type *Element = anyElement();
  auto Test = CmpInst::Predicate(
      Element->isIntegerTy()
          ? Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
          : Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  Value *Left = expression(Element, Depth), *Right = leaf(Element);
  if (!Under || Random.chance(30))
    return B.CreateCmp(Test, Left, Right);
  LLVMContext &Context = B.getContext();
  return predicated(
      Ty, Element->isIntegerTy() ? Intrinsic::vp_icmp : Intrinsic::vp_fcmp,
      {Left, Right,
       MetadataAsValue::get(
           Context, MDString::get(Context, CmpInst::getPredicateName(Test)))});
}

Value *ScalableTrees::expression(Type *Element, unsigned Depth) {
  if (!Depth--)
    return Random.chance(65) ? leaf(Element) : load(Element);
  enum Node { Computed, Converted, Selected, Permuted, Truth };
  switch (Node(Random.weighted({10, 4, 3, 3, 1}))) {
  case Computed:
    return arithmetic(Element, Depth);
  case Converted:
    return convert(expression(Element->isIntegerTy()
                                  ? B.getIntNTy(8 << Random.below(4))
                                  : anyElement(),
                              Depth),
                   Element);
  case Selected: {
    Value *Test = mask(Random.below(Depth + 1)),
          *IfTrue = expression(Element, Depth), *IfFalse = leaf(Element);
    if (Random.chance(40))
      std::swap(IfTrue, IfFalse);
    return Under && Random.chance(70)
               ? B.CreateIntrinsic(vectorOf(Element), Intrinsic::vp_select,
                                   {Test, IfTrue, IfFalse, Under->Length})
               : B.CreateSelect(Test, IfTrue, IfFalse);
  }
  case Permuted:
    return permutation(Element, Depth);
  case Truth:
    return convert(mask(Depth), Element);
  }
  llvm_unreachable("unknown node");
}
