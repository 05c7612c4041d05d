//===- Places.cpp - Pointers that are known to stay in bounds -------------===//

#include "generators/Places.h"
#include "program/Targets.h"

using namespace dissent;

std::optional<unsigned> dissent::chooseOtherSpace(const Triple &Machine,
                                                  unsigned From,
                                                  unsigned Segment,
                                                  Choices &Random) {
  const TargetRow *Row = findTarget(Machine);
  if (!Row || !segmentOf(Machine, From))
    return std::nullopt;
  SmallVector<unsigned> Spaces;
  for (const SpaceRange &Range : Row->Spaces) {
    if (Range.Segment && Range.Segment != Segment)
      continue;
    // The x86 back end aborts on memory intrinsics and vector casts up here.
    constexpr unsigned FirstSpecialSpace = 256;
    if (Range.First >= FirstSpecialSpace && !Random.chance(10))
      continue;
    // Favour a few spaces, so that pointers meet in the same one.
    unsigned Second = std::min(Range.First + 1, Range.Last);
    Spaces.push_back(Range.First);
    if (Range.First != Range.Last)
      Spaces.append({Range.First, Range.First, Second, Second, Second,
                     unsigned(Random.between(Range.First, Range.Last))});
  }
  erase(Spaces, From);
  return Spaces.empty() ? std::nullopt : std::optional(Random.pick(Spaces));
}

Places::Places(Builder &B)
    : B(B), Random(B.Random), Layout(B.M.getDataLayout()),
      Element(scalarType()), PunPercent(Random.pick({0, 15, 30, 70})),
      VariablePercent(Random.pick({0, 0, 15, 40})) {}

Type *Places::scalarType() {
  return Random.chance(15) ? B.floatType()
                           : B.getIntNTy(Random.pick({8, 16, 32, 32, 64}));
}

unsigned Places::segmentFor(unsigned Space, bool OnStack) const {
  constexpr unsigned GlobalSpace = 1, PrivateSpace = 5;
  const Triple &Machine = B.M.getTargetTriple();
  // What a GPU allocates in the flat space is private or global memory.
  if (!Space && Machine.isGPU())
    Space = OnStack ? PrivateSpace : GlobalSpace;
  return segmentOf(Machine, Space).value_or(0);
}

Place Places::buffer(unsigned Space) {
  uint64_t Bytes = objectSize();
  Align Alignment(Random.pick({1, 4, 8, 8, 16, 16}));
  return {B.addBuffer(Bytes, Alignment, Random.chance(40), Space), Bytes,
          Alignment, segmentFor(Space, /*OnStack=*/false)};
}

Place Places::global(unsigned Space, bool IsConstant) {
  uint64_t Bytes = objectSize();
  auto *Ty = ArrayType::get(Element, Bytes / sizeOf(Element));
  SmallVector<Constant *> Contents;
  while (Contents.size() < Ty->getNumElements())
    Contents.push_back(!Contents.empty() && Random.chance(50)
                           ? Contents.back()
                           : B.constant(Element));
  auto *Global = new GlobalVariable(
      B.M, Ty, IsConstant,
      IsConstant ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage,
      ConstantArray::get(Ty, Contents), "g" + Twine(B.M.global_size()), nullptr,
      GlobalValue::NotThreadLocal, Space);
  Global->setAlignment(Align(16));
  return {Global, Bytes, Align(16), segmentFor(Space, /*OnStack=*/false),
          !IsConstant};
}

Place Places::slot(Type *Ty) {
  IRBuilderBase::InsertPointGuard Restore(B);
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  B.SetInsertPoint(&Entry, Entry.begin());
  AllocaInst *Slot = B.CreateAlloca(Ty);
  if (Random.chance(50))
    Slot->setAlignment(std::max(Slot->getAlign(), Align(16)));
  return {Slot, sizeOf(Ty), Slot->getAlign(),
          segmentFor(Slot->getAddressSpace(), /*OnStack=*/true)};
}

Place Places::local() {
  uint64_t Bytes = Random.pick({32, 32, 48, 64});
  if (Random.chance(60))
    return slot(ArrayType::get(Element, Bytes / sizeOf(Element)));
  SmallVector<Type *> Fields;
  for (uint64_t Filled = 0; Filled < Bytes; Filled += sizeOf(Fields.back()))
    Fields.push_back(accessType());
  return slot(StructType::get(B.getContext(), Fields, Random.chance(20)));
}

void Places::initialize(const Place &Fresh) {
  Place Source = any();
  uint64_t Copied = Random.chance(50) ? std::min(Source.Bytes, Fresh.Bytes) : 0;
  if (Copied < Fresh.Bytes)
    B.CreateMemSet(Fresh.Pointer, B.operand(B.getInt8Ty()), Fresh.Bytes,
                   Fresh.Alignment);
  if (Copied)
    B.CreateMemCpy(Fresh.Pointer, Fresh.Alignment, Source.Pointer,
                   Source.Alignment, Copied);
}

Place Places::any() {
  return Random.pick(
      ArrayRef(Known).take_back(Random.chance(50) ? 2 : Known.size()));
}

Place Places::writable() {
  Place Chosen = any();
  return Chosen.Writable ? Chosen : *find_if(Known, [](const Place &Other) {
    return Other.Writable;
  });
}

void Places::scoped(function_ref<void()> Body) {
  size_t Outer = Known.size();
  Body();
  Known.truncate(Outer);
}

Place Places::at(const Place &Base, uint64_t Offset) {
  assert(Offset <= Base.Bytes && "out of bounds");
  if (!Offset)
    return Base;
  Type *IndexTy = Layout.getIndexType(Base.Pointer->getType());
  auto Step = [&](Value *From, int64_t Bytes) {
    Type *Unit = Bytes % int64_t(sizeOf(Element)) || Random.chance(50)
                     ? B.getInt8Ty()
                     : Element;
    return B.CreateGEP(
        Unit, From,
        ConstantInt::getSigned(IndexTy, Bytes / int64_t(sizeOf(Unit))));
  };
  // Sometimes overshoot, so that negative offsets occur too.
  uint64_t Beyond =
      Random.chance(8) ? Random.below(Base.Bytes - Offset + 1) : 0;
  Value *Pointer = B.decorate(Step(Base.Pointer, int64_t(Offset + Beyond)));
  if (Beyond) {
    Pointer = Step(Pointer, -int64_t(Beyond));
    cast<GetElementPtrInst>(Pointer)->setIsInBounds(Random.chance(60));
  }
  return {Pointer, Base.Bytes - Offset, commonAlignment(Base.Alignment, Offset),
          Base.Segment, Base.Writable};
}

Place Places::element(const Place &Base, Type *Ty, Value *Index,
                      uint64_t Count) {
  Value *Pointer =
      Random.chance(70)
          ? B.CreateGEP(Ty, Base.Pointer, Index)
          : B.CreateGEP(ArrayType::get(Ty, Count), Base.Pointer,
                        {ConstantInt::get(Index->getType(), 0), Index});
  return {B.decorate(Pointer), Base.Bytes - (Count - 1) * sizeOf(Ty),
          commonAlignment(Base.Alignment, sizeOf(Ty)), Base.Segment,
          Base.Writable};
}

Place Places::inside(const Place &Base, uint64_t Bytes) {
  assert(Bytes <= Base.Bytes && "no room");
  Type *Unit = Random.chance(PunPercent) ? B.getInt8Ty() : Element;
  uint64_t Count = (Base.Bytes - Bytes) / sizeOf(Unit) + 1;
  // Accesses crowd at the start, so that they overlap.
  Count = std::min<uint64_t>(Count, Random.pick({2, 4, 4, 8, 64}));
  if (Count == 1 || !Random.chance(VariablePercent))
    return at(Base, Random.below(Count) * sizeOf(Unit));
  IntegerType *IndexTy = B.getIntNTy(Random.pick({8, 32, 64, 64}));
  return element(Base, Unit, index(IndexTy, Count), Count);
}

Place Places::either(Value *Pointer, const Place &First, const Place &Second) {
  return {Pointer, std::min(First.Bytes, Second.Bytes),
          std::min(First.Alignment, Second.Alignment),
          First.Segment == Second.Segment ? First.Segment : 0,
          First.Writable && Second.Writable};
}

Value *Places::index(IntegerType *Ty, uint64_t Count) {
  Value *Raw = B.variable(Ty);
  if (!isUIntN(Ty->getBitWidth(), Count))
    return Raw;
  if (Random.chance(15))
    Raw = B.CreateFreeze(Raw);
  enum Bound { Remainder, Minimum, Mask };
  switch (Random.pick({Remainder, Minimum, Mask, Mask})) {
  case Remainder:
    return B.CreateURem(Raw, ConstantInt::get(Ty, Count));
  case Minimum:
    return B.CreateBinaryIntrinsic(Intrinsic::umin, Raw,
                                   ConstantInt::get(Ty, Count - 1));
  case Mask:
    return B.CreateAnd(Raw, Count - 1);
  }
  llvm_unreachable("unknown bound");
}

Type *Places::accessType() {
  if (!Random.chance(PunPercent))
    return Element;
  // Arithmetic on i128 needs library calls, which a GPU does not have.
  if (Random.chance(5))
    return B.getIntNTy(
        Random.pick({24, 48, B.M.getTargetTriple().isGPU() ? 40 : 128}));
  Type *Scalar = Random.chance(30) ? Element : scalarType();
  return Random.chance(30)
             ? FixedVectorType::get(Scalar, Random.pick({2, 2, 3, 4, 4}))
             : Scalar;
}

Align Places::claimedAlignment(const Place &Where) {
  return Random.chance(15) ? Align(1) : Where.Alignment;
}

LoadInst *Places::load(const Place &From, Type *Ty) {
  assert(sizeOf(Ty) <= From.Bytes && "out of bounds");
  return B.CreateAlignedLoad(Ty, From.Pointer, claimedAlignment(From));
}

StoreInst *Places::store(const Place &To, Value *V) {
  assert(To.Writable && sizeOf(V->getType()) <= To.Bytes && "bad store");
  return B.CreateAlignedStore(V, To.Pointer, claimedAlignment(To));
}

Value *Places::read(const Place &From) {
  Type *Ty = accessType();
  LoadInst *Load = load(inside(From, sizeOf(Ty)), Ty);
  Load->setVolatile(Random.chance(2));
  return B.keep(Load);
}

void Places::write(const Place &To) {
  Type *Ty = accessType();
  Value *V = Random.chance(30) ? B.arithmetic(Ty) : B.operand(Ty);
  StoreInst *Store = store(inside(To, sizeOf(Ty)), V);
  Store->setVolatile(Random.chance(2));
}

Value *Places::length(uint64_t Bytes) {
  IntegerType *Ty = Random.chance(85) ? B.getInt64Ty() : B.getInt32Ty();
  return Random.chance(VariablePercent) ? index(Ty, Bytes + 1)
                                        : ConstantInt::get(Ty, Bytes);
}

void Places::describeArgument(CallInst &Call, unsigned Index,
                              const Place &Where) {
  if (Random.chance(35))
    Call.addDereferenceableParamAttr(Index, Where.Bytes);
  if (Random.chance(20))
    Call.addParamAttr(Index, Attribute::NoUndef);
  // Outside the flat space, an object may lie at address zero.
  if (!Where.space() && Random.chance(20))
    Call.addParamAttr(Index, Attribute::NonNull);
}

/// A length up to \p Limit: the one before, all of it, a register's worth, or
/// anything.
uint64_t Places::chooseLength(uint64_t Limit) {
  if (LatestLength && LatestLength <= Limit && Random.chance(40))
    return LatestLength;
  uint64_t Any = Random.between(1, int64_t(Limit));
  return LatestLength =
             Random.pick({Limit, Any, Any, bit_floor(Any), bit_floor(Any)});
}

void Places::fill(const Place &To) {
  uint64_t Bytes = chooseLength(To.Bytes);
  Place Start = inside(To, Bytes);
  Value *Byte = Random.chance(30) ? B.getInt8(0) : B.operand(B.getInt8Ty());
  Value *Length = length(Bytes);
  describeArgument(
      *B.CreateMemSet(Start.Pointer, Byte, Length, claimedAlignment(Start)), 0,
      Start);
}

void Places::copy(const Place &To, const Place &From, bool Disjoint) {
  uint64_t Bytes = chooseLength(std::min(To.Bytes, From.Bytes));
  Place Target = inside(To, Bytes), Source = inside(From, Bytes);
  Value *Length = length(Bytes);
  CallInst *Call = B.CreateMemTransferInst(
      Disjoint ? Intrinsic::memcpy : Intrinsic::memmove, Target.Pointer,
      claimedAlignment(Target), Source.Pointer, Source.Alignment, Length);
  describeArgument(*Call, 0, Target);
  describeArgument(*Call, 1, Source);
}
