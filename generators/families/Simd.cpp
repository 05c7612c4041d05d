//===- Simd.cpp - Code that is written with a target's intrinsics ---------===//
//
// InstCombine and the back ends fold an intrinsic by what they know of its
// operands, and by which of its lanes are used. So a call here gets operands
// with some known bits, and its result is shuffled, narrowed or passed on.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "interpreter/instructions/processor/Processor.h"
#include "interpreter/values/Lane.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace dissent;

namespace {
class SimdWriter {
public:
  explicit SimdWriter(Builder &B);
  Value *write();

private:
  Function *chooseIntrinsic();
  Value *call(Function &Callee, unsigned Depth);
  Value *immediate(Function &Callee, IntegerType *Ty);
  Value *operand(Type *Ty, unsigned Depth);
  Value *input(Type *Ty);
  Constant *numbers(Type *Ty);
  Value *reshape(Value *V, Type *To);
  Value *shuffle(Value *First, Value *Second);
  Value *withKnownBits(Value *V);
  Value *use(Value *V);
  Type *integersLike(Type *Ty) const {
    return Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits()));
  }
  /// As many bits as \p Ty has, in lanes of some width.
  Type *anyLanesOf(Type *Ty);
  /// The middle of the one buffer.
  Value *memory();

  static constexpr unsigned Reach = 128;

  Builder &B;
  Choices &Random = B.Random;
  SmallVector<Intrinsic::ID> Usable;
  std::set<StringRef> Features;
  SmallVector<Function *> Called;
  Value *Buffer = nullptr;
};
} // namespace

SimdWriter::SimdWriter(Builder &B) : B(B) {
  Triple::ArchType Arch = B.M.getTargetTriple().getArch();
  // With each generation of AVX, the back end goes other ways.
  StringRef Lacks = Random.pick({"avx* fma vpclmulqdq", "avx512*", ""});
  for (Intrinsic::ID Id : listedIntrinsics(Arch))
    if (const IntrinsicRow &Row = *findIntrinsicRow(Id);
        whyNoProcessorFor(Row).empty() &&
        (Row.Feature.empty() || !listsName(Lacks, Row.Feature)))
      Usable.push_back(Id);
}

/// Such as v4i32 or f64.
static Type *typeNamed(StringRef Name, Builder &B) {
  unsigned Count = 0, Width = 0;
  if (Name.consume_front("v"))
    Name.consumeInteger(10, Count);
  Name.drop_front().getAsInteger(10, Width);
  Type *Scalar = Name.front() == 'i' ? B.getIntNTy(Width)
                 : Width == 32       ? B.getFloatTy()
                                     : B.getDoubleTy();
  return Count ? FixedVectorType::get(Scalar, Count) : Scalar;
}

Function *SimdWriter::chooseIntrinsic() {
  if (!Called.empty() && Random.chance(30))
    return Random.pick(Called);
  Intrinsic::ID Id = Random.pick(Usable);
  const IntrinsicRow &Row = *findIntrinsicRow(Id);
  if (!Row.Feature.empty())
    Features.insert(Row.Feature);
  SmallVector<Type *> Types;
  if (!Row.Overloads.empty())
    for (StringRef Name :
         split(Random.pick(to_vector(split(Row.Overloads, ' '))), '.'))
      Types.push_back(typeNamed(Name, B));
  return Called.emplace_back(
      Intrinsic::getOrInsertDeclaration(&B.M, Id, Types));
}

Value *SimdWriter::memory() {
  if (!Buffer)
    Buffer = B.CreateConstInBoundsGEP1_32(
        B.getInt8Ty(), B.addBuffer(2 * Reach, Align(32), /*NoAlias=*/false),
        Reach);
  return Random.chance(60)
             ? Buffer
             : B.CreateConstInBoundsGEP1_32(B.getInt8Ty(), Buffer,
                                            Random.pick({4, 16, 16, 32}));
}

Type *SimdWriter::anyLanesOf(Type *Ty) {
  unsigned Width = Random.pick({8, 16, 32, 32, 64});
  return Ty->isVectorTy() && Random.chance(45)
             ? FixedVectorType::get(B.getIntNTy(Width),
                                    Ty->getPrimitiveSizeInBits() / Width)
             : integersLike(Ty);
}

/// Edge values, or the small ones that shifts and permutations take.
Constant *SimdWriter::numbers(Type *Ty) {
  if (!Ty->isIntOrIntVectorTy() || Random.chance(45))
    return B.constant(Ty);
  unsigned Width = Ty->getScalarSizeInBits();
  unsigned Limit = Random.pick({2U, 4U, 16U, Width + 2});
  unsigned NegativePercent = Random.pick({0, 0, 25, 50});
  auto Any = [&] {
    APInt Number(Width, Random.below(Limit));
    return ConstantInt::get(Ty->getScalarType(),
                            Random.chance(NegativePercent) ? ~Number : Number);
  };
  if (!Ty->isVectorTy())
    return Any();
  enum Form { Splat, LowLane, AllDiffer };
  Form Own = Random.pick({Splat, LowLane, AllDiffer, AllDiffer});
  SmallVector<Constant *> Lanes = {Any()};
  while (Lanes.size() < vectorLength(Ty))
    Lanes.push_back(Own == Splat ? Lanes.front()
                    : Own == LowLane
                        ? Constant::getNullValue(Ty->getScalarType())
                        : Any());
  return ConstantVector::get(Lanes);
}

Value *SimdWriter::input(Type *Ty) {
  if (Ty->isVectorTy() && Random.chance(12))
    return B.keep(B.CreateAlignedLoad(Ty, memory(), Align(4)));
  Value *Earlier = B.find([](Value *V) { return V->getType()->isVectorTy(); });
  return Earlier && Random.chance(45) ? reshape(Earlier, Ty)
                                      : B.addParameter(Ty);
}

/// By the casts, extractions and insertions that cost nothing in C.
Value *SimdWriter::reshape(Value *V, Type *To) {
  Type *From = V->getType();
  unsigned Has = From->getPrimitiveSizeInBits(),
           Wants = To->getPrimitiveSizeInBits();
  if (Has == Wants)
    return B.CreateBitCast(V, To);
  if (!From->isVectorTy()) {
    if (!To->isVectorTy())
      return B.CreateBitCast(
          B.CreateIntCast(B.CreateBitCast(V, integersLike(From)),
                          integersLike(To), Random.chance(50)),
          To);
    auto *Whole = FixedVectorType::get(From, Wants / Has);
    if (Random.chance(50))
      return B.CreateBitCast(B.CreateVectorSplat(Wants / Has, V), To);
    Value *Rest =
        Random.chance(50) ? Constant::getNullValue(Whole) : input(Whole);
    return B.CreateBitCast(
        B.CreateInsertElement(
            Rest, V, Random.chance(50) ? 0 : Random.below(Wants / Has)),
        To);
  }
  if (Has < Wants) {
    Value *Other = Random.chance(30)   ? V
                   : Random.chance(30) ? Constant::getNullValue(From)
                                       : B.variable(From);
    if (Random.chance(30))
      std::swap(V, Other);
    return reshape(concatenateVectors(B, {V, Other}), To);
  }
  unsigned Part = Random.below(Has / Wants);
  Value *Lanes =
      B.CreateBitCast(V, FixedVectorType::get(To->getScalarType(),
                                              Has / To->getScalarSizeInBits()));
  if (!To->isVectorTy())
    return B.CreateExtractElement(Lanes, Part);
  return B.CreateShuffleVector(
      Lanes,
      createSequentialMask(Part * vectorLength(To), vectorLength(To), 0));
}

/// Most of a mask repeats in each half of a register, as instructions do.
Value *SimdWriter::shuffle(Value *First, Value *Second) {
  Type *Own = First->getType();
  Type *Ty = Random.chance(50) ? Own : anyLanesOf(Own);
  unsigned Count = vectorLength(Ty), Sources = Random.pick({1, 2});
  unsigned Group = std::min(
      Count, Random.pick({2U, 4U, 128 / Ty->getScalarSizeInBits(), Count}));
  enum Form { Any, Blend, Zip, Splat, Slide };
  Form How = Random.pick({Any, Any, Blend, Zip, Splat, Slide});
  unsigned Start = Random.below(Group);
  SmallVector<int> Mask;
  for (unsigned Lane : seq(Count)) {
    unsigned Side = Count * Random.below(Sources);
    unsigned Places[] = {unsigned(Random.below(Group)) + Side, Lane + Side,
                         Lane / 2 + Start / 2 + Lane % 2 * Count, Start,
                         Lane + Start < Group ? Lane + Start
                                              : Lane + Start - Group + Count};
    Mask.push_back(
        int((Lane < Group ? Places[How] : Mask[Lane - Group] + Group) %
            (2 * Count)));
  }
  if (Random.chance(15))
    std::ranges::rotate(Mask, Mask.begin() + Count / 2);
  Value *Left = B.CreateBitCast(First, Ty);
  return B.CreateBitCast(
      B.CreateShuffleVector(Left, B.CreateBitCast(Second, Ty), Mask), Own);
}

Value *SimdWriter::withKnownBits(Value *V) {
  using I = Instruction;
  Type *Own = V->getType(), *Ty = anyLanesOf(Own);
  unsigned Width = Ty->getScalarSizeInBits();
  V = B.CreateBitCast(V, Ty);
  enum Form { Combined, Shifted, Compared, Extended, Bounded };
  switch (
      Random.pick({Combined, Combined, Shifted, Compared, Extended, Bounded})) {
  case Combined: {
    Value *Other = Random.chance(65) ? numbers(Ty) : input(Ty);
    V = B.CreateBinOp(
        Random.pick({I::And, I::And, I::Or, I::Xor, I::Add, I::Sub, I::Mul}), V,
        Other);
    break;
  }
  case Shifted: {
    Value *By = ConstantInt::get(
        Ty, Random.pick({1U, Width / 2, Width / 2 + 1, Width - 1,
                         unsigned(Random.below(Width))}));
    V = B.CreateBinOp(Random.pick({I::Shl, I::LShr, I::AShr}), V, By);
    break;
  }
  case Compared: {
    Value *Other = Random.chance(50) ? numbers(Ty) : input(Ty);
    V = B.CreateSExt(
        B.CreateICmp(
            Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE, CmpInst::ICMP_SGT,
                         CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}),
            V, Other),
        Ty);
    break;
  }
  case Extended:
    if (Width > 8)
      V = B.CreateTrunc(V,
                        Ty->getWithNewBitWidth(Random.pick({8U, Width / 2})));
    V = B.CreateIntCast(V, Ty, Random.chance(50));
    break;
  case Bounded: {
    Value *Bound = B.constant(Ty);
    V = B.CreateBinaryIntrinsic(Random.pick({Intrinsic::smin, Intrinsic::smax,
                                             Intrinsic::umin, Intrinsic::umax}),
                                V, Bound);
  }
  }
  return B.CreateBitCast(V, Own);
}

Value *SimdWriter::operand(Type *Ty, unsigned Depth) {
  if (Random.chance(22))
    return Random.chance(20) ? Constant::getNullValue(Ty) : numbers(Ty);
  Value *V = nullptr;
  if (Depth && !Usable.empty() && Random.chance(35))
    V = call(*chooseIntrinsic(), Depth - 1);
  V = V ? reshape(V, Ty) : input(Ty);
  for (int Left = Random.pick({0, 0, 1, 1, 2}); Left; --Left)
    V = Ty->isVectorTy() && Random.chance(40) ? shuffle(V, operand(Ty, 0))
                                              : withKnownBits(V);
  return B.keep(V);
}

/// One that the instruction has.
Value *SimdWriter::immediate(Function &Callee, IntegerType *Ty) {
  const IntrinsicRow &Row = *findIntrinsicRow(Callee.getIntrinsicID());
  auto [Least, Greatest] = Row.immediatesOf(Callee);
  return ConstantInt::get(Ty, Row.Kind == IntrinsicKind::Gather
                                  ? Random.pick({1, 2, 4, 8})
                                  : Random.between(Least, Greatest));
}

/// Null if it gives nothing.
Value *SimdWriter::call(Function &Callee, unsigned Depth) {
  const IntrinsicRow &Row = *findIntrinsicRow(Callee.getIntrinsicID());
  SmallVector<Value *> Arguments;
  for (const Argument &Each : Callee.args()) {
    Type *Ty = Each.getType();
    Value *Given = nullptr;
    if (Ty->isPointerTy())
      Given = memory();
    else if (Row.isImmediate(Each))
      Given = immediate(Callee, cast<IntegerType>(Ty));
    else if (Row.Kind == IntrinsicKind::Gather && Each.getArgNo() == 2)
      Given = B.CreateAShr(operand(Ty, 0), Ty->getScalarSizeInBits() - 4);
    else if (!Arguments.empty() && Arguments.back()->getType() == Ty &&
             Random.chance(10))
      Given = Arguments.back();
    else if (!Arguments.empty() && !Ty->isVectorTy() && Random.chance(60))
      Given = numbers(Ty);
    else
      Given = operand(Ty, Depth);
    Arguments.push_back(Given);
  }
  Value *Result = B.CreateCall(&Callee, Arguments);
  if (Row.Kind >= IntrinsicKind::Load && Random.chance(40)) {
    Value *Stored = numbers(FixedVectorType::get(B.getInt32Ty(), 4));
    B.CreateAlignedStore(Stored, memory(), Align(4));
  }
  if (Result->getType()->isStructTy())
    Result = B.CreateExtractValue(Result, Random.below(2));
  return Result->getType()->isVoidTy() ? nullptr : B.keep(Result);
}

Value *SimdWriter::use(Value *V) {
  Type *Ty = V->getType();
  if (!Ty->isVectorTy() && Ty->isIntegerTy() && Random.chance(60)) {
    unsigned Width = Ty->getIntegerBitWidth();
    Value *Bound = ConstantInt::get(
        Ty, APInt::getLowBitsSet(
                Width,
                std::min(Width, Random.pick({0U, 0U, 2U, 4U, 8U, 16U, 32U}))));
    return B.CreateZExt(
        B.CreateICmp(Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE,
                                  CmpInst::ICMP_SGT}),
                     V, Bound),
        Ty);
  }
  if (!Ty->isVectorTy() || Random.chance(35))
    return withKnownBits(V);
  if (Random.chance(55))
    return shuffle(V, operand(Ty, 1));
  unsigned Bits = Ty->getPrimitiveSizeInBits();
  return reshape(
      V, Bits > 64 && Random.chance(50)
             ? cast<Type>(FixedVectorType::get(B.getInt32Ty(), Bits / 64))
             : B.getIntNTy(Random.pick({8, 16, 32, 64})));
}

Value *SimdWriter::write() {
  Function *Callee = Usable.empty() ? nullptr : chooseIntrinsic();
  Value *Result = Callee ? call(*Callee, Random.pick({0, 1, 1, 2})) : nullptr;
  // Two alike may become one of twice the width, or of shuffled operands.
  if (Result && Result->getType()->isVectorTy() && Random.chance(30)) {
    Value *Twin = call(*Callee, 0);
    Result =
        Result->getType()->getPrimitiveSizeInBits() <= 128 && Random.chance(60)
            ? concatenateVectors(B, {Result, Twin})
            : shuffle(Result, Twin);
  }
  if (!Result)
    Result = operand(FixedVectorType::get(B.getInt32Ty(), 4), 1);
  for (int Left = Random.pick({0, 1, 1, 2, 3}); Left; --Left)
    Result = use(Result);
  std::string Needed;
  for (StringRef Feature : Features)
    Needed += (Needed.empty() ? "+" : ",+") + Feature.str();
  if (!Needed.empty())
    B.GetInsertBlock()->getParent()->addFnAttr("target-features", Needed);
  return Result;
}

static void draft(Builder &B) {
  B.begin({});
  B.finish(SimdWriter(B).write());
}

const Family dissent::SimdFamily = {
    .Name = "simd",
    .Draft = draft,
    .BatchSize = 24,
    .Weight = 9,
    .Pipelines = "verify verify verify instcombine instcombine "
                 "instcombine,vector-combine,instcombine",
    .EmulatedPercent = 25,
    .WantsVectorUnit = true};
