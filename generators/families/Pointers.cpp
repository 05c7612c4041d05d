//===- Pointers.cpp - Pointers as data, and the lives of stack slots ------===//
//
// Only what no layout changes can be compared: the order and distance of
// pointers into one object, the low bits of an aligned one, and that two live
// objects do not overlap. So pointers come in groups with one base.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/Places.h"

using namespace dissent;

namespace {

class PointerWriter {
public:
  explicit PointerWriter(Builder &B) : B(B), Random(B.Random), Memory(B) {}
  void write();

private:
  IntegerType *addressType(const Place &Of) const {
    return cast<IntegerType>(Memory.Layout.getIndexType(Of.Pointer->getType()));
  }
  Value *address(const Place &Of, IntegerType *Ty);
  Place derive(const Place &Base, unsigned Steps);
  Value *wander(const Place &Base);
  void compare(Value *Left, Value *Right, bool Ordered);
  void compareRelatives();
  void compareStrangers();
  void compareWithNull();
  void distance();
  void lowBits();
  void access();
  void walk();
  void throughMemory();
  void scope();
  void branch();
  void repeat();
  void steps(int64_t Least, int64_t Most);

  Builder &B;
  Choices &Random;
  Places Memory;
  SmallVector<unsigned> Weights;
  unsigned Depth = 0;
};

} // namespace

Value *PointerWriter::address(const Place &Of, IntegerType *Ty) {
  if (Ty == addressType(Of) && Random.chance(15))
    return B.CreateCast(Instruction::PtrToAddr, Of.Pointer, Ty);
  return B.CreatePtrToInt(Of.Pointer, Ty);
}

/// A pointer into the same object, with room for a word.
Place PointerWriter::derive(const Place &Base, unsigned Steps) {
  constexpr uint64_t Room = 8;
  if (!Steps)
    return Base;
  Place From = derive(Base, Steps - 1);
  Type *PointerTy = From.Pointer->getType();
  IntegerType *Word = addressType(From);
  enum Way { Offset, RoundTrip, Sum, Tag, Cast, Choice, Frozen };
  switch (Random.pick({Offset, Offset, Offset, Offset, RoundTrip, Sum, Tag, Tag,
                       Cast, Choice, Choice, Frozen})) {
  case Offset:
    return Memory.inside(From, Room);
  case RoundTrip:
    return From.through(B.CreateIntToPtr(
        B.CreatePtrToInt(From.Pointer,
                         Random.chance(85) ? Word : B.getInt128Ty()),
        PointerTy));
  case Sum: {
    uint64_t Bytes = Random.below(From.Bytes - Room + 1);
    Value *Moved = B.CreateAdd(B.CreatePtrToInt(From.Pointer, Word),
                               ConstantInt::get(Word, Bytes));
    return {B.CreateIntToPtr(Moved, PointerTy), From.Bytes - Bytes,
            commonAlignment(From.Alignment, Bytes), From.Segment,
            From.Writable};
  }

  case Tag: {
    // A tag in the low bits, which is taken off again.
    uint64_t Span = std::min(From.Alignment.value(), Room);
    Value *Tagged = B.CreatePtrAdd(
        From.Pointer, Random.chance(50)
                          ? Memory.index(Word, Span)
                          : ConstantInt::get(Word, Random.below(Span)));
    Value *High = ConstantInt::getSigned(Word, -int64_t(Span));
    return From.through(
        Random.chance(60)
            ? B.CreateIntrinsic(Intrinsic::ptrmask, {PointerTy, Word},
                                {Tagged, High})
            : B.CreateIntToPtr(
                  B.CreateAnd(B.CreatePtrToInt(Tagged, Word), High),
                  PointerTy));
  }
  case Cast:
    if (std::optional<unsigned> Other = chooseOtherSpace(
            B.M.getTargetTriple(), From.space(), From.Segment, Random)) {
      Place There = derive(
          From.through(B.CreateAddrSpaceCast(From.Pointer, B.getPtrTy(*Other))),
          Random.below(2));
      return There.through(B.CreateAddrSpaceCast(There.Pointer, PointerTy));
    }
    return From;
  case Choice: {
    Place Other = Memory.inside(Base, Room);
    Value *Condition = B.condition();
    auto Arm = [](const Place &Each) {
      return [&] { return SmallVector<Value *>{Each.Pointer}; };
    };
    return Places::either(
        Random.chance(60)
            ? B.CreateSelect(Condition, From.Pointer, Other.Pointer)
            : B.diamond(Condition, Arm(From), Arm(Other))[0],
        From, Other);
  }
  case Frozen:
    return From.through(B.CreateFreeze(From.Pointer));
  }
  llvm_unreachable("unknown way");
}

/// A pointer that is only compared: it may lie at the end, or outside.
Value *PointerWriter::wander(const Place &Base) {
  Place From = derive(Base, Random.below(3));
  if (Random.chance(55))
    return From.Pointer;
  if (Random.chance(30))
    return Memory.at(From, From.Bytes).Pointer;
  Type *Unit = Random.pick<Type *>(
      {B.getInt8Ty(), Memory.Element, ArrayType::get(B.getInt8Ty(), 3)});
  return B.decorate(
      B.CreateGEP(Unit, From.Pointer,
                  B.operand(B.getIntNTy(Random.pick({8, 32, 64, 64})))));
}

void PointerWriter::compare(Value *Left, Value *Right, bool Ordered) {
  if (Left->getType() != Right->getType()) {
    if (Left->getType()->getPointerAddressSpace())
      Left = B.CreateAddrSpaceCast(Left, B.getPtrTy());
    Right = B.CreateAddrSpaceCast(Right, B.getPtrTy());
  }
  Value *Sides[] = {Left, Right};
  if (Random.chance(20))
    for (Value *&Side : Sides)
      Side =
          B.CreatePtrToInt(Side, Memory.Layout.getIntPtrType(Side->getType()));
  auto Predicate = CmpInst::Predicate(Random.between(
      CmpInst::ICMP_EQ,
      Ordered && Random.chance(60) ? CmpInst::ICMP_ULE : CmpInst::ICMP_NE));
  Value *Holds = B.CreateICmp(Predicate, Sides[0], Sides[1]);
  if (Random.chance(75))
    B.keep(Holds);
  else
    // Where they are equal, either stands for the address, but not the object.
    B.keep(B.CreateICmpEQ(B.CreateSelect(Holds, Left, Right),
                          Random.pick({Left, Right})));
}

void PointerWriter::compareRelatives() {
  Place Base = Memory.any();
  Value *Left = wander(Base);
  compare(Left, wander(Base), /*Ordered=*/true);
}

void PointerWriter::compareStrangers() {
  Place First = derive(Memory.any(), Random.below(2)),
        Second = derive(Memory.any(), Random.below(2));
  if (First.space() != Second.space() || Random.chance(50)) {
    compare(Random.chance(25) ? Memory.at(First, First.Bytes).Pointer
                              : First.Pointer,
            Second.Pointer, /*Ordered=*/false);
    return;
  }
  auto Arm = [&](const Place &Each) {
    return [&] {
      if (Each.Writable && Random.chance(50))
        Memory.store(Each, B.operand(Memory.Element));
      return SmallVector<Value *>{Memory.load(Each, Memory.Element)};
    };
  };
  B.diamond(B.CreateICmpEQ(First.Pointer, Second.Pointer), Arm(First),
            Arm(Second));
}

void PointerWriter::compareWithNull() {
  Place Real = derive(Memory.any(), Random.below(2));
  Value *Tested =
      B.CreateSelect(B.condition(), Real.Pointer,
                     Constant::getNullValue(Real.Pointer->getType()));
  if (Random.chance(40))
    Tested =
        B.decorate(B.CreatePtrAdd(Tested, Memory.index(addressType(Real), 2)));
  if (std::optional<unsigned> Other = chooseOtherSpace(
          B.M.getTargetTriple(), Real.space(), Real.Segment, Random);
      Other && Random.chance(40))
    Tested = B.CreateAddrSpaceCast(Tested, B.getPtrTy(*Other));
  compare(Tested, Constant::getNullValue(Tested->getType()), /*Ordered=*/true);
}

void PointerWriter::distance() {
  Place Base = Memory.any();
  IntegerType *Ty = Random.chance(80) ? addressType(Base)
                                      : B.getIntNTy(Random.pick({8, 32, 128}));
  Value *From = address(Base.through(wander(Base)), Ty),
        *To = address(Base.through(wander(Base)), Ty);
  Value *Apart = B.decorate(B.CreateSub(To, From));
  if (Random.chance(30))
    Apart = B.decorate(B.CreateAShr(Apart, Random.below(3)));
  B.keep(Apart);
}

void PointerWriter::lowBits() {
  Place Base = Memory.any();
  Value *Bits = address(Base.through(wander(Base)), addressType(Base));
  B.keep(B.CreateAnd(Random.chance(25) ? B.CreateNeg(Bits) : Bits,
                     Base.Alignment.value() - 1));
}

void PointerWriter::access() {
  Place Base = Memory.any();
  for (int64_t Left = Random.between(1, 3); Left; --Left)
    if (Place At = derive(Base, Random.below(3));
        At.Writable && Random.chance(55))
      Memory.store(At, B.operand(Memory.Element));
    else
      B.keep(Memory.load(At, Memory.Element));
}

/// A loop whose counter is a pointer, forwards or backwards.
void PointerWriter::walk() {
  Place Base = Memory.any();
  int64_t Size = int64_t(Memory.sizeOf(Memory.Element));
  IntegerType *Word = addressType(Base);
  Value *Count = B.CreateAdd(Memory.index(Word, Base.Bytes / Size),
                             ConstantInt::get(Word, 1));
  Value *Start = Base.Pointer,
        *End = B.decorate(B.CreateGEP(Memory.Element, Start, Count));
  bool Backwards = Random.chance(30);
  if (Backwards)
    std::swap(Start, End);
  Value *Initial = B.operand(Memory.Element);
  BasicBlock *Before = B.GetInsertBlock(), *Body = B.newBlock("walk"),
             *After = B.newBlock("walked");
  B.CreateBr(Body);
  B.SetInsertPoint(Body);
  PHINode *Cursor = B.CreatePHI(Start->getType(), 2),
          *Last = B.CreatePHI(Memory.Element, 2);
  Value *Next = B.CreatePtrAdd(
      Cursor, ConstantInt::getSigned(Word, Backwards ? -Size : Size), "",
      Random.chance(70) ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none());
  Place At{Backwards ? Next : Cursor, uint64_t(Size),
           commonAlignment(Base.Alignment, Size), Base.Segment, Base.Writable};
  Value *Loaded = Memory.load(At, Memory.Element);
  if (At.Writable && Random.chance(50))
    Memory.store(At, Random.pick<Value *>({Last, Initial}));
  Value *GoesOn = B.CreateICmp(Random.chance(60) ? CmpInst::ICMP_NE
                               : Backwards       ? CmpInst::ICMP_UGT
                                                 : CmpInst::ICMP_ULT,
                               Next, End);
  if (Memory.Element->isIntegerTy() && Random.chance(40))
    GoesOn = B.CreateLogicalAnd(GoesOn, B.CreateICmpNE(Loaded, Initial));
  B.CreateCondBr(GoesOn, Body, After);
  for (auto [Phi, First, Again] :
       {std::tuple(Cursor, Start, Next), {Last, Initial, Loaded}}) {
    Phi->addIncoming(First, Before);
    Phi->addIncoming(Again, Body);
  }
  B.SetInsertPoint(After);
  B.keep(Last);
  B.keep(B.CreateSub(
      address(Base.through(Random.pick<Value *>({Cursor, Next})), Word),
      address(Base, Word)));
}

/// The pointer is stored, perhaps copied as bytes, and loaded again.
void PointerWriter::throughMemory() {
  Place Target = Memory.any();
  Type *Ty = Target.Pointer->getType();
  Place Holder = Memory.slot(Ty);
  Memory.store(Holder, Target.Pointer);
  if (Random.chance(40)) {
    Place Copy = Memory.slot(Ty);
    B.CreateMemCpy(Copy.Pointer, Copy.Alignment, Holder.Pointer,
                   Holder.Alignment, Holder.Bytes);
    Holder = Copy;
  }
  Memory.add(Target.through(Memory.load(Holder, Ty)));
  access();
}

/// A slot that lives for a few steps. Two such may share their memory only if
/// their lives do not overlap.
void PointerWriter::scope() {
  Place Slot = Memory.local();
  bool IsMarked = Random.chance(90);
  if (IsMarked)
    B.CreateLifetimeStart(Slot.Pointer);
  Memory.initialize(Slot);
  Memory.scoped([&] {
    Memory.add(Slot);
    steps(1, 3);
    if (Random.chance(40))
      Memory.copy(Memory.writable(), Slot, /*Disjoint=*/false);
    Memory.read(Slot);
  });
  if (IsMarked && Random.chance(90))
    B.CreateLifetimeEnd(Slot.Pointer);
}

void PointerWriter::branch() {
  auto Arm = [&] {
    SmallVector<Value *> Result;
    Memory.scoped([&] {
      steps(0, 2);
      Result = {B.operand(Memory.Element)};
    });
    return Result;
  };
  B.diamond(B.condition(), Arm, Arm);
}

void PointerWriter::repeat() {
  Value *Count = B.tripCount(B.getInt32Ty(), 4);
  B.loop(Count, B.operand(Memory.Element),
         [&](Value *, ArrayRef<Value *>) -> SmallVector<Value *> {
           steps(1, 2);
           return {B.variable(Memory.Element)};
         });
}

void PointerWriter::steps(int64_t Least, int64_t Most) {
  using Self = PointerWriter;
  // The last three nest.
  static constexpr std::pair<void (Self::*)(), unsigned> Steps[] = {
      {&Self::access, 6},
      {&Self::compareRelatives, 8},
      {&Self::compareStrangers, 3},
      {&Self::compareWithNull, 3},
      {&Self::distance, 5},
      {&Self::lowBits, 2},
      {&Self::walk, 3},
      {&Self::throughMemory, 2},
      {&Self::scope, 6},
      {&Self::branch, 2},
      {&Self::repeat, 1}};
  if (Weights.empty()) {
    Weights = B.swarm(to_vector(make_second_range(Steps)));
    ++Weights.front();
  }
  ++Depth;
  for (int64_t Left = Random.between(Least, Most); Left; --Left)
    (this->*Steps[Random.weighted(
                      ArrayRef(Weights).drop_back(Depth > 2 ? 3 : 0))]
                .first)();
  --Depth;
}

void PointerWriter::write() {
  B.begin({});
  Memory.add(Memory.buffer());
  if (Random.chance(30))
    Memory.add(Memory.buffer(
        chooseOtherSpace(B.M.getTargetTriple(), 0, 1, Random).value_or(0)));
  if (B.M.global_size() < 6 && Random.chance(25))
    Memory.add(Memory.global(0, Random.chance(30)));
  steps(1, 3);
  Function *F = B.finish(B.unusedValues(4));
  if (Random.chance(5))
    F->addFnAttr(Attribute::NullPointerIsValid);
}

const Family dissent::PointersFamily = {
    .Name = "pointers",
    .Draft = [](Builder &B) { PointerWriter(B).write(); },
    .BatchSize = 24,
    .Weight = 7,
    .Pipelines = "instcombine instcombine instcombine instcombine instsimplify "
                 "gvn newgvn early-cse<memssa> sroa memcpyopt dse sccp "
                 "correlated-propagation constraint-elimination simplifycfg "
                 "loop(indvars) loop(loop-reduce) loop(loop-idiom) "
                 "loop-vectorize infer-alignment "
                 "infer-address-spaces separate-const-offset-from-gep slsr "
                 "nary-reassociate attributor verify",
    .EmulatedPercent = 10,
    .GpuPercent = 10};
