//===- Scalable.cpp - Scalable vectors, and vector predication ------------===//
//
// A vectorizer writes these in only a few arrangements, so the back ends have
// seen little else. Each statement here is a tree of operations, plain or under
// one mask and length, that ends in memory, in a number or in a merge. A target
// without scalable vectors gets fixed ones, and has to expand llvm.vp.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "interpreter/values/Lane.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;

namespace {
class ScalableWriter {
public:
  explicit ScalableWriter(Builder &B);
  void write();

  // Statements.
  void store();
  void reduce();
  void merge();
  void takeLane();
  void countLanes();
  void reducePartly();
  void countInBuckets();
  void throughStack();

private:
  /// Outside of it, the lanes of a predicated operation are poison.
  struct Predicate {
    Value *Mask, *Length;
  };

  VectorType *vectorOf(Type *Element) const {
    return VectorType::get(Element, Count);
  }
  unsigned lanes() const { return vectorLength(vectorOf(B.getInt1Ty())); }
  IntegerType *anyInteger() {
    return B.getIntNTy(Random.chance(65) ? Usual
                                         : Random.pick({8, 16, 32, 64}));
  }
  Type *anyElement();
  Value *splat(Value *Scalar) { return B.CreateVectorSplat(Count, Scalar); }
  Value *number(Type *Element, uint64_t N) const {
    return ConstantInt::get(vectorOf(Element), N);
  }
  /// There is room for four vectors from here on.
  Value *buffer(Type *Element);
  Value *pointers(Type *Element);
  void choosePredicate();

  Value *predicated(Type *Result, Intrinsic::ID Id, ArrayRef<Value *> Operands);
  Value *binary(Instruction::BinaryOps Opcode, Value *Left, Value *Right);
  Value *call(Intrinsic::ID Id, ArrayRef<Value *> Operands);
  Value *convert(Value *V, Type *Element);

  Value *tree(Type *Element) { return expression(Element, Random.below(4)); }
  Value *expression(Type *Element, unsigned Depth);
  Value *leaf(Type *Element);
  Value *load(Type *Element);
  Value *arithmetic(Type *Element, unsigned Depth);
  Value *permutation(Type *Element, unsigned Depth);
  Value *mask(unsigned Depth);

  Builder &B;
  Choices &Random = B.Random;
  const Triple &Target = B.M.getTargetTriple();
  ElementCount Count;
  unsigned Usual = Random.pick({8, 16, 32, 32, 64}),
           FloatPercent = Random.pick({0, 0, 0, 60}),
           PredicatedPercent = Random.pick({0, 60, 100});
  std::optional<Predicate> Under;
  SmallDenseMap<Type *, Value *> Buffers;
  SmallVector<Value *> Results;
};
} // namespace

static constexpr std::pair<void (ScalableWriter::*)(), unsigned> Statements[] =
    {{&ScalableWriter::store, 12},         {&ScalableWriter::reduce, 6},
     {&ScalableWriter::merge, 4},          {&ScalableWriter::takeLane, 3},
     {&ScalableWriter::countLanes, 3},     {&ScalableWriter::reducePartly, 3},
     {&ScalableWriter::countInBuckets, 1}, {&ScalableWriter::throughStack, 2}};

ScalableWriter::ScalableWriter(Builder &B) : B(B) {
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

Type *ScalableWriter::anyElement() {
  if (!Random.chance(FloatPercent))
    return anyInteger();
  return Random.chance(50) ? B.getFloatTy() : B.getDoubleTy();
}

Value *ScalableWriter::buffer(Type *Element) {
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

Value *ScalableWriter::pointers(Type *Element) {
  Type *Index = anyInteger();
  Value *Indices = Random.chance(40) ? B.CreateStepVector(vectorOf(Index))
                                     : B.CreateAnd(leaf(Index), lanes() - 1);
  if (Random.chance(40))
    Indices = B.CreateShl(Indices, 1);
  if (Random.chance(50))
    Indices = B.CreateZExt(Indices, vectorOf(B.getInt64Ty()));
  return B.CreateInBoundsGEP(Element, buffer(Element), Indices);
}

void ScalableWriter::choosePredicate() {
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

Value *ScalableWriter::predicated(Type *Result, Intrinsic::ID Id,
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

Value *ScalableWriter::binary(Instruction::BinaryOps Opcode, Value *Left,
                              Value *Right) {
  if (Under && (Instruction::isIntDivRem(Opcode) || Random.chance(75)))
    return predicated(Left->getType(), VPIntrinsic::getForOpcode(Opcode),
                      {Left, Right});
  Value *Plain = B.CreateBinOp(Opcode, Left, Right);
  return Random.chance(20) ? B.decorate(Plain) : Plain;
}

Value *ScalableWriter::call(Intrinsic::ID Id, ArrayRef<Value *> Operands) {
  Type *Ty = Operands[0]->getType();
  return Under && Random.chance(75)
             ? predicated(Ty, VPIntrinsic::getForIntrinsic(Id), Operands)
             : B.CreateIntrinsic(Ty, Id, Operands);
}

/// Never from a float to an integer, which would mostly be poison.
Value *ScalableWriter::convert(Value *V, Type *Element) {
  Type *To = vectorOf(Element);
  if (V->getType() == To)
    return V;
  Instruction::CastOps Opcode =
      CastInst::getCastOpcode(V, Random.chance(50), To, true);
  return Under && Random.chance(75)
             ? predicated(To, VPIntrinsic::getForOpcode(Opcode), V)
             : B.CreateCast(Opcode, V, To);
}

Value *ScalableWriter::load(Type *Element) {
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
Value *ScalableWriter::leaf(Type *Element) {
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

Value *ScalableWriter::arithmetic(Type *Element, unsigned Depth) {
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

Value *ScalableWriter::permutation(Type *Element, unsigned Depth) {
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

Value *ScalableWriter::mask(unsigned Depth) {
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

Value *ScalableWriter::expression(Type *Element, unsigned Depth) {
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

void ScalableWriter::store() {
  Type *Element = anyElement(), *Void = B.getVoidTy();
  Align Own(Element->getScalarSizeInBits() / 8);
  Value *Data = tree(Element);
  bool Scatters = Random.chance(20);
  Value *To = Scatters ? pointers(Element) : buffer(Element);
  if (Under)
    predicated(Void, Scatters ? Intrinsic::vp_scatter : Intrinsic::vp_store,
               {Data, To});
  else if (Scatters)
    B.CreateMaskedScatter(Data, To, Own, mask(0));
  else if (Random.chance(30))
    B.CreateMaskedStore(Data, To, Own, mask(1));
  else
    B.CreateAlignedStore(Data, To, Own);
}

void ScalableWriter::reduce() {
  using namespace Intrinsic;
  Type *Element = Random.chance(20) ? B.getInt1Ty() : anyElement();
  Value *Data = Element->isIntegerTy(1) ? mask(1) : tree(Element);
  // No back end multiplies the lanes of a scalable vector.
  ID Id =
      Element->isIntegerTy()
          ? Random.pick({vector_reduce_add, vector_reduce_add,
                         vector_reduce_and, vector_reduce_or, vector_reduce_xor,
                         vector_reduce_smin, vector_reduce_smax,
                         vector_reduce_umin, vector_reduce_umax})
          : Random.pick({vector_reduce_fadd, vector_reduce_fmax,
                         vector_reduce_fminimum});
  Value *Start = B.operand(Element);
  Results.push_back(B.keep(
      Under
          ? predicated(Element, VPIntrinsic::getForIntrinsic(Id), {Start, Data})
      : Id == vector_reduce_fadd ? B.CreateFAddReduce(Start, Data)
                                 : B.CreateIntrinsic(Element, Id, Data)));
}

/// Later statements can use all its lanes.
void ScalableWriter::merge() {
  if (!Under)
    choosePredicate();
  Type *Element = anyElement();
  Value *Data = tree(Element), *Rest = leaf(Element);
  Value *Merged =
      B.keep(B.CreateIntrinsic(vectorOf(Element), Intrinsic::vp_merge,
                               {Under->Mask, Data, Rest, Under->Length}));
  B.CreateAlignedStore(Merged, buffer(Element),
                       Align(Element->getScalarSizeInBits() / 8));
}

void ScalableWriter::takeLane() {
  Under.reset();
  Type *Element = anyElement();
  Value *Data = tree(Element);
  Value *After = Random.chance(40) ? B.CreateElementCount(B.getInt64Ty(), Count)
                 : Random.chance(50) ? B.tripCount(B.getInt64Ty(), lanes())
                                     : nullptr;
  Results.push_back(B.keep(
      B.CreateExtractElement(Data, After ? B.CreateSub(After, B.getInt64(1))
                                         : B.getInt64(Random.below(lanes())))));
}

void ScalableWriter::countLanes() {
  Under.reset();
  Type *Ty = B.getIntNTy(Random.pick({32, 64}));
  Value *Mask = mask(1);
  Results.push_back(B.keep(
      Random.chance(50)
          ? B.CreateCountTrailingZeroElems(Ty, Mask, /*ZeroIsPoison=*/false)
          : B.CreateAddReduce(convert(Mask, Ty))));
}

/// A dot product, or a sum of what has been extended.
void ScalableWriter::reducePartly() {
  Under.reset();
  unsigned Least = Count.getKnownMinValue(),
           Ratio = std::min(Random.pick({2U, 4U, 4U, 8U}), Least / 2);
  if (Ratio < 2)
    return reduce();
  Type *Narrow = anyInteger(),
       *Wide = B.getIntNTy(std::min(64U, Narrow->getIntegerBitWidth() *
                                             Random.pick({Ratio, Ratio, 2U})));
  ElementCount Fewer = Count.divideCoefficientBy(Ratio);
  Value *Total = B.CreateVectorSplat(Fewer, B.operand(Wide));
  auto Factor = [&] {
    return Random.chance(15) ? leaf(Wide)
                             : convert(expression(Narrow, 0), Wide);
  };
  for (int Left = Random.pick({1, 1, 2}); Left; --Left) {
    Value *Part = Factor();
    if (Random.chance(70))
      Part = B.CreateMul(Part, Factor());
    if (Random.chance(15))
      Part = B.CreateNeg(Part);
    if (Random.chance(20))
      Part = B.CreateSelect(mask(0), Part, number(Wide, 0));
    Total = B.CreateIntrinsic(
        Total->getType(), Intrinsic::vector_partial_reduce_add, {Total, Part});
  }
  Results.push_back(B.keep(B.CreateAddReduce(Total)));
}

void ScalableWriter::countInBuckets() {
  Under.reset();
  Type *Element = anyInteger();
  // SVE2 alone has an instruction for it, and a scalable one cannot be
  // expanded.
  if (Count.isScalable())
    return store();
  Value *Places = pointers(Element), *Step = B.operand(Element);
  B.CreateIntrinsic(B.getVoidTy(), Intrinsic::experimental_vector_histogram_add,
                    {Places, Step, mask(0)});
}

/// What is stored as one type and loaded as another, for SROA, GVN and DSE.
void ScalableWriter::throughStack() {
  Under.reset();
  Type *Element = anyElement();
  Align Own(Element->getScalarSizeInBits() / 8);
  Value *Slot =
      Random.chance(50) ? B.local(vectorOf(Element), Own) : buffer(Element);
  B.CreateAlignedStore(tree(Element), Slot, Own);
  auto Part = [&] {
    return B.CreateConstInBoundsGEP1_64(Element, Slot, Random.below(lanes()));
  };
  if (Value *Number = Random.chance(50) ? B.operand(Element) : nullptr)
    B.CreateAlignedStore(Number, Part(), Own);
  if (Random.chance(50))
    return Results.push_back(B.keep(B.CreateAlignedLoad(Element, Part(), Own)));
  Type *Other = B.getIntNTy(Random.chance(50) ? 8 : 8 * Own.value());
  Value *Again = B.keep(B.CreateAlignedLoad(vectorOf(Other), Slot, Own));
  B.CreateAlignedStore(Again, buffer(Other), Align(1));
}

void ScalableWriter::write() {
  for (int Left = Random.pick({1, 1, 2, 3}); Left; --Left) {
    if (!Random.chance(PredicatedPercent))
      Under.reset();
    else if (!Under || Random.chance(40))
      choosePredicate();
    (this->*Random.pickWeighted(Statements))();
  }
  B.finish(Results);
}

static void draft(Builder &B) {
  B.begin({});
  ScalableWriter(B).write();
}

const Family dissent::ScalableFamily = {
    .Name = "scalable",
    .Draft = draft,
    .BatchSize = 12,
    .Weight = 10,
    .Pipelines = "verify verify verify instcombine instcombine "
                 "instcombine,vector-combine sroa,gvn,dse",
    .EmulatedPercent = 80,
    .WantsVectorUnit = true};
