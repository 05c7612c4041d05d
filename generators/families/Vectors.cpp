//===- Vectors.cpp - What a vectorizer hands to a back end ----------------===//
//
// Back ends match whole trees of vector operations to one instruction, and
// split, widen or scalarize the rest. Each step here is such a tree with its
// details left to chance, or an intrinsic that only vectorizers emit.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "interpreter/values/Lane.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace dissent;

namespace {
class VectorSteps {
public:
  explicit VectorSteps(Builder &B);

  void widen();
  void permute();
  void useMask();
  void accessLanes();
  void accessFields();
  void computeComplex();
  void compute() { B.arithmetic(Ty); }

private:
  FixedVectorType *vectorOf(Type *Element, unsigned Count = 0) const {
    return FixedVectorType::get(Element, Count ? Count : Length);
  }
  Value *mask();
  /// Room for \p Vectors vectors.
  Value *buffer(unsigned Vectors) {
    return B.addBuffer(uint64_t(Vectors) * Length * Alignment.value(),
                       Alignment, Random.chance(80));
  }
  /// Every \p Stride-th lane of \p V, from \p First on.
  Value *field(Value *V, unsigned First, unsigned Stride);
  Value *interleave(ArrayRef<Value *> Fields);
  Value *clampToNarrow(Value *Wide);

  Builder &B;
  Choices &Random;
  unsigned Width, Length;
  Align Alignment;
  FixedVectorType *Ty;
};
} // namespace

VectorSteps::VectorSteps(Builder &B)
    : B(B), Random(B.Random), Width(Random.pick({8, 8, 16, 16, 32, 32, 64})),
      Length(
          Random.chance(75)
              ? std::clamp(Random.pick({64U, 128U, 128U, 256U, 512U}) / Width,
                           2U, 32U)
              : Random.pick({2, 4, 6, 8, 12})),
      Alignment(Width / 8), Ty(vectorOf(B.getIntNTy(Width))) {}

Value *VectorSteps::mask() {
  Type *MaskTy = vectorOf(B.getInt1Ty());
  if (Random.chance(20))
    return B.constant(MaskTy);
  if (Random.chance(20)) {
    Type *IndexTy = B.getIntNTy(Random.pick({8, 32, 64}));
    Value *First = B.operand(IndexTy), *End = B.variable(IndexTy);
    // With a count of zero, older releases call the result poison.
    return B.CreateIntrinsic(
        MaskTy, Intrinsic::get_active_lane_mask,
        {B.CreateAnd(First, 15), B.CreateOr(B.CreateAnd(End, 31), 1)});
  }
  auto Predicate =
      CmpInst::Predicate(Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE));
  Value *Left = B.variable(Ty);
  return B.CreateICmp(Predicate, Left, B.operand(Ty));
}

Value *VectorSteps::field(Value *V, unsigned First, unsigned Stride) {
  SmallVector<int, 16> Lanes =
      createStrideMask(First, Stride, vectorLength(V->getType()) / Stride);
  if (Random.chance(6))
    Lanes[Random.below(Lanes.size())] =
        Random.pick({PoisonMaskElem, Lanes.front(), Lanes.back()});
  return B.CreateShuffleVector(V, Lanes);
}

Value *VectorSteps::interleave(ArrayRef<Value *> Fields) {
  if (Fields.size() == 2 && Random.chance(30))
    return B.CreateVectorInterleave(Fields);
  return B.CreateShuffleVector(
      concatenateVectors(B, Fields),
      createInterleaveMask(vectorLength(Fields[0]->getType()), Fields.size()));
}

Value *VectorSteps::clampToNarrow(Value *Wide) {
  bool ToSigned = Random.chance(50);
  auto Bound = [&](Intrinsic::ID Id, const APInt &Limit) {
    unsigned Bits = Wide->getType()->getScalarSizeInBits();
    APInt Number = ToSigned ? Limit.sext(Bits) : Limit.zext(Bits);
    if (Random.chance(10))
      Number = Random.pick({Number + 1, Number - 1});
    Wide = B.CreateBinaryIntrinsic(Id, Wide,
                                   ConstantInt::get(Wide->getType(), Number));
  };
  if (Random.chance(80))
    Bound(Intrinsic::smax,
          ToSigned ? APInt::getSignedMinValue(Width) : APInt::getZero(Width));
  Bound(Random.chance(ToSigned ? 90 : 50) ? Intrinsic::smin : Intrinsic::umin,
        ToSigned ? APInt::getSignedMaxValue(Width) : APInt::getMaxValue(Width));
  return Wide;
}

/// Averages, high halves, distances, saturation, dot products and pairwise
/// sums.
void VectorSteps::widen() {
  Type *WideTy =
      vectorOf(B.getIntNTy(Width * (Width <= 16 && Random.chance(35) ? 4 : 2)));
  bool Signed = Random.chance(50);
  auto Extend = [&](Value *V) {
    return B.CreateIntCast(V, WideTy, Signed != Random.chance(12));
  };
  Value *Left = Extend(B.variable(Ty));
  Value *Right = Random.chance(15) ? B.operand(WideTy) : Extend(B.operand(Ty));
  Value *Wide = B.decorate(
      B.CreateBinOp(Random.pick({Instruction::Add, Instruction::Sub,
                                 Instruction::Mul, Instruction::Mul}),
                    Left, Right));
  if (Random.chance(20))
    Wide = B.CreateBinaryIntrinsic(Intrinsic::abs, Wide, B.getFalse());
  if (Random.chance(25)) {
    Value *Even = field(Wide, 0, 2), *Odd = field(Wide, 1, 2);
    B.keep(B.decorate(B.CreateBinOp(
        Random.chance(80) ? Instruction::Add : Instruction::Sub, Even, Odd)));
    return;
  }
  if (Random.chance(25)) {
    B.keep(B.CreateAddReduce(Wide));
    return;
  }
  if (Random.chance(65)) {
    unsigned Amount =
        Random.pick({1U, Width, Width - 1, 1 + unsigned(Random.below(Width))});
    if (Random.chance(45))
      Wide = B.decorate(B.CreateAdd(
          Wide, ConstantInt::get(
                    WideTy, APInt::getOneBitSet(WideTy->getScalarSizeInBits(),
                                                Amount - 1))));
    Wide = Random.chance(50) ? B.CreateAShr(Wide, Amount)
                             : B.CreateLShr(Wide, Amount);
  }
  B.keep(B.CreateTrunc(Random.chance(45) ? clampToNarrow(Wide) : Wide, Ty));
}

void VectorSteps::permute() {
  Value *First = B.variable(Ty), *Second = B.operand(Ty);
  unsigned Half = Length / 2;
  enum Form { Reverse, Splice, Zip, Unzip, Overwrite, OtherLanes };
  switch (Random.pick({Reverse, Splice, Zip, Unzip, Overwrite, OtherLanes,
                       OtherLanes, OtherLanes})) {
  case Reverse:
    B.keep(B.CreateIntrinsic(Ty, Intrinsic::vector_reverse, First));
    break;
  case Splice:
    B.keep(B.CreateIntrinsic(
        Ty,
        Random.pick(
            {Intrinsic::vector_splice_left, Intrinsic::vector_splice_right}),
        {First, Second, B.getInt32(Random.between(1, Length - 1))}));
    break;
  case Zip: {
    Value *Both = interleave({First, Second});
    B.keep(B.CreateExtractVector(Ty, Both, Random.below(2) * Length));
    break;
  }
  case Unzip: {
    Value *Both = concatenateVectors(B, {First, Second});
    Value *Fields = B.CreateIntrinsic(Intrinsic::vector_deinterleave2,
                                      Both->getType(), Both);
    B.keep(B.CreateExtractValue(Fields, Random.below(2)));
    break;
  }
  case Overwrite: {
    Value *Part = B.CreateExtractVector(vectorOf(Ty->getElementType(), Half),
                                        First, Random.below(2) * Half);
    B.keep(B.CreateInsertVector(Ty, Second, Part, Random.below(2) * Half));
    break;
  }
  case OtherLanes: {
    unsigned Bits =
        std::max(8U, Random.pick({Width / 2, Width, std::min(64U, Width * 2)}));
    unsigned Count = Length * Width / Bits;
    // Most of a mask repeats in each group of lanes, as instructions do.
    unsigned Group = Random.pick({2U, 4U, 128 / Bits, Count});
    SmallVector<int> Lanes;
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      Lanes.push_back(int((Lane < Group || Random.chance(4)
                               ? Random.below(Group) + Random.below(2) * Count
                               : Lanes[Lane - Group] + Group) %
                          (2 * size_t(Count))));
    Type *OtherTy = vectorOf(B.getIntNTy(Bits), Count);
    Value *Left = B.CreateBitCast(First, OtherTy);
    Value *Right = Random.chance(30) ? Constant::getNullValue(OtherTy)
                                     : B.CreateBitCast(Second, OtherTy);
    B.keep(B.CreateBitCast(B.CreateShuffleVector(Left, Right, Lanes), Ty));
  }
  }
}

void VectorSteps::useMask() {
  Value *Mask = mask();
  if (Random.chance(30)) {
    Value *Other = mask();
    Mask = B.CreateBinOp(
        Random.pick({Instruction::And, Instruction::Or, Instruction::Xor}),
        Mask, Other);
  }
  Value *Data = B.variable(Ty);
  enum Form { Choose, Extend, Bits, Reduce, FirstSet, LastActive };
  switch (Random.chance(2) ? LastActive
                           : Random.pick({Choose, Choose, Extend, Bits, Bits,
                                          Reduce, FirstSet})) {
  case Choose:
    B.keep(B.CreateSelect(Mask, Data, B.operand(Ty)));
    break;
  case Extend:
    B.keep(B.CreateIntCast(Mask, Ty, Random.chance(60)));
    break;
  case Bits:
    B.keep(B.CreateBitCast(Mask, B.getIntNTy(Length)));
    if (Random.chance(60))
      B.condition();
    break;
  case Reduce:
    B.keep(B.CreateUnaryIntrinsic(
        Random.pick({Intrinsic::vector_reduce_and, Intrinsic::vector_reduce_or,
                     Intrinsic::vector_reduce_xor, Intrinsic::vector_reduce_add,
                     Intrinsic::vector_reduce_smax,
                     Intrinsic::vector_reduce_umin}),
        Mask));
    break;
  case FirstSet:
    B.keep(B.CreateCountTrailingZeroElems(B.getIntNTy(Random.pick({8, 32, 64})),
                                          Mask, /*ZeroIsPoison=*/false));
    break;
  case LastActive:
    B.keep(B.CreateIntrinsic(Intrinsic::experimental_vector_extract_last_active,
                             Ty,
                             {Data, Mask, B.operand(Ty->getElementType())}));
  }
}

void VectorSteps::accessLanes() {
  constexpr unsigned Vectors = 2;
  Value *Base = buffer(Vectors), *Mask = mask(), *Data = B.operand(Ty);
  bool Stores = Random.chance(45);
  if (Random.chance(30)) {
    if (Stores)
      B.CreateMaskedStore(Data, Base, Alignment, Mask);
    else
      B.keep(B.CreateMaskedLoad(Ty, Base, Alignment, Mask, Data));
    return;
  }
  if (Random.chance(30)) {
    if (Stores)
      B.CreateMaskedCompressStore(Data, Base, Alignment, Mask);
    else
      B.keep(B.CreateMaskedExpandLoad(Ty, Base, Alignment, Mask, Data));
    return;
  }
  // The indices lie on both sides of the middle, so their extension matters.
  unsigned Reach = bit_floor(Length);
  Type *IndexTy = vectorOf(B.getIntNTy(Random.pick({8, 16, 32, 64})));
  Value *Indices =
      Random.chance(25)
          ? B.CreateStepVector(IndexTy)
          : B.CreateAnd(B.variable(IndexTy), Random.pick({1U, Reach}) * 2 - 1);
  if (Random.chance(50)) {
    Base = B.CreateConstInBoundsGEP1_32(Ty->getElementType(), Base, Reach);
    Indices = B.CreateSub(Indices, ConstantInt::get(IndexTy, Reach));
  }
  Value *Pointers = B.CreateInBoundsGEP(Ty->getElementType(), Base, Indices);
  if (Stores)
    B.CreateMaskedScatter(Data, Pointers, Alignment, Mask);
  else
    B.keep(B.CreateMaskedGather(Ty, Pointers, Alignment, Mask, Data));
}

/// An array of structs, as interleaved accesses.
void VectorSteps::accessFields() {
  unsigned Count = Random.pick({2, 2, 3, 4});
  if (Random.chance(60)) {
    Value *Whole =
        B.CreateAlignedLoad(vectorOf(Ty->getElementType(), Count * Length),
                            buffer(Count), Alignment);
    for (unsigned Index = 0; Index < Count; ++Index)
      if (!Index || Random.chance(70))
        B.keep(field(Whole, Index, Count));
    compute();
    return;
  }
  SmallVector<Value *> Fields;
  while (Fields.size() < Count)
    Fields.push_back(B.operand(Ty));
  Value *Whole = interleave(Fields);
  B.CreateAlignedStore(Whole, buffer(Count), Alignment);
}

/// Sums and products of complex numbers, with any rotation or a wrong sign.
void VectorSteps::computeComplex() {
  bool IsFloat = Random.chance(75);
  Type *PairsTy =
      IsFloat ? vectorOf(B.floatType(), Random.pick({2, 4, 4, 8})) : Ty;
  IRBuilderBase::FastMathFlagGuard Guard(B);
  FastMathFlags Math;
  Math.setAllowContract(Random.chance(80));
  Math.setAllowReassoc(Random.chance(30));
  B.setFastMathFlags(Math);
  std::array<std::array<Value *, 2>, 2> Parts{};
  for (auto &[Real, Imaginary] : Parts) {
    // Small whole numbers stay exact, however they are contracted.
    Value *Pairs =
        IsFloat ? B.CreateSIToFP(
                      B.CreateAShr(B.addParameter(
                                       PairsTy->getWithNewType(B.getInt8Ty())),
                                   4),
                      PairsTy)
                : B.addParameter(Ty);
    Real = field(Pairs, 0, 2);
    Imaginary = field(Pairs, 1, 2);
  }
  bool Multiplies = Random.chance(65);
  auto Term = [&](unsigned Left, unsigned Right) {
    return B.CreateBinOp(IsFloat ? Instruction::FMul : Instruction::Mul,
                         Parts[0][Left], Parts[1][Right]);
  };
  SmallVector<Value *> Result;
  bool FirstSubtracts = Random.chance(75);
  for (unsigned Index : {0, 1}) {
    unsigned Other = !Index != Random.chance(8);
    Value *Left = Multiplies ? Term(0, Index) : Parts[0][Index];
    Value *Right = Multiplies ? Term(1, Other) : Parts[1][Other];
    if (Random.chance(20))
      std::swap(Left, Right);
    bool Subtracts = (FirstSubtracts == !Index) != Random.chance(10);
    Result.push_back(B.CreateBinOp(
        IsFloat ? (Subtracts ? Instruction::FSub : Instruction::FAdd)
                : (Subtracts ? Instruction::Sub : Instruction::Add),
        Left, Right));
  }
  B.keep(interleave(Result));
}

static constexpr std::pair<void (VectorSteps::*)(), unsigned> Steps[] = {
    {&VectorSteps::widen, 7},        {&VectorSteps::permute, 6},
    {&VectorSteps::useMask, 4},      {&VectorSteps::accessLanes, 3},
    {&VectorSteps::accessFields, 2}, {&VectorSteps::computeComplex, 1},
    {&VectorSteps::compute, 3}};

static void draft(Builder &B) {
  B.begin({});
  VectorSteps Writer(B);
  for (int64_t Left = B.Random.between(1, 3); Left; --Left)
    (Writer.*B.Random.pickWeighted(Steps))();
  B.finish(B.unusedValues(2));
}

const Family dissent::VectorsFamily = {
    .Name = "vectors",
    .Draft = draft,
    .BatchSize = 16,
    .Weight = 9,
    .Pipelines = "verify verify verify instcombine instcombine vector-combine "
                 "instcombine,vector-combine scalarize-masked-mem-intrin "
                 "scalarizer<load-store>",
    .EmulatedPercent = 45,
    .CompiledOnlyPercent = 15};
