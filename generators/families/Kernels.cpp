//===- Kernels.cpp - Textbook shapes for passes that match little else ----===//
//
// Random code almost never forms a perfect loop nest, a CRC or a state machine,
// so the passes that look for those would never run. Each shape here is the
// usual one with its details left to chance, which also gives the near misses
// that a pass must refuse.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/CountedLoop.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

using Values = SmallVector<Value *>;

namespace {
/// A few square arrays, which serve as flat ones too.
class Grid {
public:
  static constexpr unsigned Side = 8, MaxTrips = 5;

  explicit Grid(Builder &B)
      : B(B), Element(B.getIntNTy(B.Random.pick({8, 16, 32, 32, 64}))) {
    uint64_t Size = Element->getBitWidth() / 8;
    bool NoAlias = B.Random.chance(85);
    for (int Left = B.Random.pick({1, 2, 2, 3}); Left; --Left)
      Bases.push_back(B.addBuffer(Side * Side * Size, Align(Size), NoAlias));
  }

  /// At most MaxTrips.
  Value *trips(IntegerType *Ty) {
    return B.Random.chance(65)
               ? ConstantInt::get(Ty, B.Random.between(2, MaxTrips))
               : B.tripCount(Ty, MaxTrips);
  }
  /// Loads from one or two elements near \p Indices, and stores to another.
  void statement(ArrayRef<Value *> Indices) {
    Value *Result = B.Random.chance(15) ? B.constant(Element) : load(Indices);
    if (B.Random.chance(70)) {
      Value *Other = B.Random.chance(50)
                         ? load(Indices)
                         : B.convert(B.Random.pick(Indices), Element);
      Result =
          B.CreateBinOp(B.Random.pick({Instruction::Add, Instruction::Sub,
                                       Instruction::Mul, Instruction::Xor}),
                        Result, Other);
    }
    B.CreateStore(Result, address(Indices));
  }
  Value *load(ArrayRef<Value *> Indices) {
    return B.CreateLoad(Element, address(Indices));
  }
  Value *base() { return B.Random.pick(Bases); }

  Builder &B;
  IntegerType *const Element;

private:
  Value *subscript(Value *Index, ArrayRef<Value *> Indices) {
    auto Number = [&](uint64_t N) {
      return ConstantInt::get(Index->getType(), N);
    };
    if (B.Random.chance(8))
      return Number(B.Random.below(Side));
    if (B.Random.chance(12))
      Index = B.Random.pick(Indices);
    if (B.Random.chance(10))
      Index = B.CreateNSWSub(Number(MaxTrips), Index);
    unsigned Offset = B.Random.pick({0, 0, 0, 1, 1, 2});
    return Offset ? B.CreateNSWAdd(Index, Number(Offset)) : Index;
  }
  Value *address(ArrayRef<Value *> Indices) {
    Values Subscripts;
    for (Value *Index : Indices.take_back(2))
      Subscripts.push_back(
          B.CreateSExt(subscript(Index, Indices), B.getInt64Ty()));
    if (Subscripts.size() == 2 && Transposed != B.Random.chance(15))
      std::swap(Subscripts[0], Subscripts[1]);
    return B.CreateInBoundsGEP(Subscripts.size() == 2
                                   ? cast<Type>(ArrayType::get(Element, Side))
                                   : Element,
                               base(), Subscripts);
  }

  Values Bases;
  bool Transposed = B.Random.chance(60);
};
} // namespace

static IntegerType *indexType(Builder &B) {
  return B.getIntNTy(B.Random.pick({64, 64, 32}));
}

/// From 0 to \p Trips - 1, as loop rotation leaves it.
static CountedLoop countTo(Builder &B, Value *Trips) {
  Type *Ty = Trips->getType();
  return {B,
          {.Start = ConstantInt::get(Ty, 0),
           .Step = ConstantInt::get(Ty, 1),
           .End = Trips,
           .Continues = B.Random.pick(
               {CmpInst::ICMP_NE, CmpInst::ICMP_ULT, CmpInst::ICMP_SLT}),
           .NoSignedWrap = B.Random.chance(85),
           .NoUnsignedWrap = B.Random.chance(70)},
          LoopForm::DoWhile};
}

/// Perfect nests, to interchange, jam or flatten.
static Values nest(Builder &B) {
  Grid Data(B);
  IntegerType *Ty = indexType(B);
  Values Trips, Indices;
  for (int Left = B.Random.pick({2, 2, 2, 3}); Left; --Left)
    Trips.push_back(Data.trips(Ty));
  bool Sums = B.Random.chance(35), Flat = B.Random.chance(20);
  std::function<Value *(Value *)> Level = [&](Value *Total) -> Value * {
    CountedLoop Loop = countTo(B, Trips[Indices.size()]);
    Indices.push_back(Loop.index());
    PHINode *Phi = Sums ? Loop.carry(Total) : nullptr;
    Value *Part = nullptr;
    if (Indices.size() < Trips.size()) {
      if (!Flat && B.Random.chance(12))
        Data.statement(Indices);
      Total = Level(Phi);
    } else if (Flat) {
      Value *Row = B.decorate(B.CreateMul(Indices.end()[-2], Trips.back()));
      Value *Place = B.decorate(B.CreateAdd(Row, Indices.back()));
      Part = B.CreateLoad(
          Data.Element, B.CreateInBoundsGEP(Data.Element, Data.base(), Place));
      B.keep(Part);
      Value *Stored = B.arithmetic(Data.Element);
      B.CreateStore(Stored,
                    B.CreateInBoundsGEP(Data.Element, Data.base(), Place));
    } else {
      for (int Left = B.Random.pick({Sums ? 0 : 1, 1, 2}); Left; --Left)
        Data.statement(Indices);
      Part = Data.load(Indices);
    }
    if (Sums && Part)
      Total = B.decorate(B.CreateBinOp(
          B.Random.pick({Instruction::Add, Instruction::Add, Instruction::Sub,
                         Instruction::Mul, Instruction::Xor}),
          Phi, Part));
    if (Sums)
      Loop.setNext(Phi, Total);
    Loop.close();
    Indices.pop_back();
    return Sums ? Loop.Carried.front() : nullptr;
  };
  Value *Total = Level(B.constant(Data.Element));
  return Sums ? Values{Total} : Values{};
}

/// Loops in a row over the same range, to fuse, distribute or turn into memcpy.
static Values streams(Builder &B) {
  Grid Data(B);
  Value *Trips = Data.trips(indexType(B));
  Values Results;
  for (int Loops = B.Random.pick({1, 2, 2, 3}), Left = Loops; Left; --Left) {
    CountedLoop Loop = countTo(B, Trips);
    for (int Count = B.Random.pick({1, 1, Loops == 1 ? 3 : 2}); Count; --Count)
      Data.statement(Loop.index());
    if (B.Random.chance(20)) {
      PHINode *Total = Loop.carry(Results.empty() ? B.constant(Data.Element)
                                                  : Results.back());
      Loop.setNext(Total, B.CreateAdd(Total, Data.load(Loop.index())));
    }
    Loop.close();
    append_range(Results, Loop.Carried);
  }
  return Results;
}

/// Loops that count bits, for loop-idiom.
static Values bitCount(Builder &B) {
  IntegerType *Ty = B.getIntNTy(B.Random.pick({8, 16, 32, 32, 64, 13}));
  Constant *Zero = ConstantInt::get(Ty, 0), *One = ConstantInt::get(Ty, 1);
  Value *Start = B.addParameter(Ty), *First = B.operand(B.integerType());
  BasicBlock *Before = B.GetInsertBlock(), *Loop = B.newBlock("loop"),
             *After = B.newBlock("after");
  bool Guarded = B.Random.chance(60);
  Guarded ? B.CreateCondBr(B.CreateICmpEQ(Start, Zero), After, Loop)
          : B.CreateBr(Loop);
  B.SetInsertPoint(Loop);
  PHINode *Bits = B.CreatePHI(Ty, 2), *Count = B.CreatePHI(First->getType(), 2);
  // Each of these comes to zero.
  Value *Rest =
      B.Random.chance(30)
          ? B.CreateAnd(Bits, B.decorate(B.CreateAdd(
                                  Bits, Constant::getAllOnesValue(Ty))))
      : B.Random.chance(65) ? B.CreateLShr(Bits, One)
                            : B.CreateShl(Bits, One);
  Value *Next = B.decorate(B.CreateAdd(
      Count,
      ConstantInt::getSigned(
          First->getType(),
          B.Random.chance(80) && !First->getType()->isIntegerTy(1) ? 1 : -1)));
  for (auto [Phi, Initial, Again] :
       {std::tuple(Bits, Start, Rest), {Count, First, Next}}) {
    Phi->addIncoming(Initial, Before);
    Phi->addIncoming(Again, Loop);
  }
  Value *Tested = B.Random.chance(70) ? Rest : Bits;
  B.CreateCondBr(B.Random.chance(70)
                     ? B.CreateICmpEQ(Tested, Zero)
                     : B.CreateICmpULT(Tested, ConstantInt::get(
                                                   Ty, B.Random.between(2, 4))),
                 After, Loop);
  B.SetInsertPoint(After);
  PHINode *Result = B.CreatePHI(First->getType(), 2);
  Result->addIncoming(B.Random.chance(70) ? Next : Count, Loop);
  if (Guarded)
    Result->addIncoming(First, Before);
  return {Result};
}

/// A CRC, bit by bit.
static Values checksum(Builder &B) {
  IntegerType *Ty = B.getIntNTy(B.Random.pick({8, 16, 16, 32}));
  IntegerType *Narrow = B.getIntNTy(B.Random.pick({8U, Ty->getBitWidth()}));
  Constant *Polynomial = ConstantInt::get(Ty, B.Random.bits(Ty->getBitWidth()));
  bool Reflected = B.Random.chance(55), HasData = B.Random.chance(60);
  CountedLoop Loop = countTo(
      B, B.getInt32(B.Random.pick({8U, 8U, Narrow->getBitWidth(), 7U})));
  PHINode *Sum = Loop.carry(B.addParameter(Ty));
  auto Shift = [&](Value *V) {
    return Reflected ? B.CreateLShr(V, 1) : B.CreateShl(V, 1);
  };
  Value *Mixed = Sum;
  if (HasData) {
    PHINode *Data = Loop.carry(B.addParameter(Narrow));
    Mixed = B.Random.chance(50) ? B.CreateXor(Sum, B.CreateZExt(Data, Ty))
                                : B.CreateXor(B.CreateTrunc(Sum, Narrow), Data);
    Loop.setNext(Data, Shift(Data));
  }
  Value *IsClear = Reflected ? B.CreateIsNull(B.CreateAnd(Mixed, 1))
                             : B.CreateIsNotNeg(Mixed);
  Value *Shifted = Shift(Sum), *Reduced = B.CreateXor(Shifted, Polynomial);
  if (B.Random.chance(12))
    std::swap(Shifted, Reduced);
  Loop.setNext(Sum, B.CreateSelect(IsClear, Shifted, Reduced));
  Loop.close();
  return {Loop.Carried.front()};
}

/// A search that may leave early, for the vectorizer.
static Values scan(Builder &B) {
  Grid Data(B);
  IntegerType *Ty = indexType(B);
  Value *Sought = B.operand(Data.Element);
  CountedLoop Loop = countTo(
      B, B.Random.chance(60) ? ConstantInt::get(Ty, B.Random.between(9, 64))
                             : B.tripCount(Ty, 64));
  auto Load = [&] {
    return B.CreateLoad(
        Data.Element,
        B.CreateInBoundsGEP(Data.Element, Data.base(), Loop.index()));
  };
  Value *Element = Load(), *Other = B.Random.chance(50) ? Load() : Sought;
  for (Value *Result : {cast<Value>(Loop.index()), Element})
    Loop.setNext(Loop.carry(B.constant(Result->getType())), Result);
  Loop.leaveIf(B.CreateICmp(
      B.Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE, CmpInst::ICMP_SGT}),
      Element, Other));
  Loop.close();
  return {Loop.Carried.begin(), Loop.Carried.end()};
}

/// A switch in a loop whose cases name the next case, for dfa-jump-threading.
static Values stateMachine(Builder &B) {
  IntegerType *Ty = B.getInt32Ty();
  int64_t States = B.Random.between(2, 4);
  auto AnyState = [&] { return B.getInt32(B.Random.below(States + 1)); };
  Value *Trips = B.tripCount(Ty, 8);
  Values Initial = {B.Random.chance(80) ? AnyState() : B.variable(Ty),
                    B.operand(Ty)};
  return B.loop(Trips, Initial, [&](Value *, ArrayRef<Value *> Carried) {
    BasicBlock *Join = B.newBlock("join");
    SwitchInst *Choice = B.CreateSwitch(Carried[0], Join);
    std::array<PHINode *, 2> Next = {PHINode::Create(Ty, 0, "", Join),
                                     PHINode::Create(Ty, 0, "", Join)};
    auto Arrive = [&](Value *State, Value *Total) {
      Next[0]->addIncoming(State, B.GetInsertBlock());
      Next[1]->addIncoming(Total, B.GetInsertBlock());
    };
    Arrive(AnyState(), Carried[1]);
    for (size_t Outer = B.pool().size();
         int64_t(Choice->getNumCases()) < States; B.forget(Outer)) {
      B.SetInsertPoint(B.newBlock("state"));
      Choice->addCase(B.getInt32(Choice->getNumCases()), B.GetInsertBlock());
      Value *Total = B.arithmetic(Ty), *State = AnyState();
      for (Value *Other = nullptr; B.Random.chance(40);
           State = B.CreateSelect(B.condition(), State, Other))
        Other = AnyState();
      Arrive(State, Total);
      B.CreateBr(Join);
    }
    B.SetInsertPoint(Join);
    return Values(Next.begin(), Next.end());
  });
}

/// Field by field, as `operator==` does, for mergeicmps.
static Values equality(Builder &B) {
  constexpr uint64_t Bytes = 48;
  std::array<Value *, 2> Sides = {B.addBuffer(Bytes, Align(1), false),
                                  B.addBuffer(Bytes, Align(1), false)};
  BasicBlock *Done = B.newBlock("done");
  PHINode *Result = PHINode::Create(B.getInt1Ty(), 0, "", Done);
  SmallVector<std::pair<uint64_t, unsigned>> Fields;
  for (uint64_t Offset = B.Random.below(4), Left = B.Random.between(2, 4); Left;
       --Left) {
    Fields.emplace_back(Offset, B.Random.pick({1, 2, 4, 4, 8}));
    Offset += B.Random.chance(85) ? Fields.back().second : B.Random.below(9);
  }
  std::swap(Fields.back(), Fields[B.Random.below(Fields.size())]);
  for (auto [Index, Field] : enumerate(Fields)) {
    auto Address = [&](Value *Side) {
      return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Side, Field.first);
    };
    auto Load = [&](Value *Side) {
      return B.CreateAlignedLoad(B.getIntNTy(8 * Field.second), Address(Side),
                                 Align(1));
    };
    Value *Left = Load(Sides[0]), *Right = Load(Sides[1]);
    if (B.Random.chance(10))
      B.CreateStore(B.getInt8(1), B.CreateConstGEP1_64(B.getInt8Ty(), Sides[0],
                                                       B.Random.below(12)));
    Value *Same = B.CreateICmpEQ(Left, Right);
    bool IsLast = Index + 1 == Fields.size();
    Result->addIncoming(IsLast ? Same : B.getFalse(), B.GetInsertBlock());
    BasicBlock *Next = IsLast ? Done : B.newBlock("field");
    IsLast ? B.CreateBr(Done) : B.CreateCondBr(Same, Next, Done);
    B.SetInsertPoint(Next);
  }
  return {Result};
}

/// Expressions that differ by a multiple or a term, for slsr, nary-reassociate
/// and div-rem-pairs.
static Values relatedTerms(Builder &B) {
  IntegerType *Ty = B.integerType();
  Value *Base = B.addParameter(Ty), *Stride = B.addParameter(Ty);
  auto Apply = [&](Instruction::BinaryOps Opcode, Value *Left, Value *Right) {
    return B.keep(B.decorate(B.CreateBinOp(Opcode, Left, Right)));
  };
  enum Relation { ScaledSum, AddedMultiple, SharedOperand, DivRem };
  Relation Form =
      B.Random.pick({ScaledSum, AddedMultiple, SharedOperand, DivRem});
  Instruction::BinaryOps Joined =
      B.Random.pick({Instruction::Add, Instruction::Mul});
  bool Signed = B.Random.chance(50);
  Values Results;
  for (int64_t Step = 0, Count = B.Random.between(2, 4); Step < Count; ++Step) {
    Value *Number =
        B.Random.chance(75)
            ? ConstantInt::get(
                  Ty, APInt(8, Step + 1).zextOrTrunc(Ty->getBitWidth()))
            : B.constant(Ty);
    Value *Term = B.variable(Ty);
    Results.push_back(
        Form == ScaledSum ? Apply(Instruction::Mul,
                                  Apply(Instruction::Add, Base, Number), Stride)
        : Form == AddedMultiple
            ? Apply(Instruction::Add, Base,
                    Apply(Signed ? Instruction::Shl : Instruction::Mul, Stride,
                          Number))
        : Form == SharedOperand
            ? Apply(Joined, Step ? Apply(Joined, Base, Term) : Base, Stride)
            : Apply(Step % 2 ? (Signed ? Instruction::SRem : Instruction::URem)
                             : (Signed ? Instruction::SDiv : Instruction::UDiv),
                    Base, Stride));
  }
  // Which of them are observed decides whose poison matters.
  if (B.Random.chance(50))
    Results = {B.CreateSelect(B.condition(), Results.front(), Results.back())};
  return Results;
}

static Value *callWithOperands(Builder &B, Function *Callee,
                               Values Arguments = {}) {
  for (const Argument &Parameter : drop_begin(Callee->args(), Arguments.size()))
    Arguments.push_back(B.operand(Parameter.getType()));
  return B.keep(B.CreateCall(Callee, Arguments));
}

/// A function that calls itself, for tailcallelim and the inliner.
static Values recursion(Builder &B) {
  Type *Ty = B.Random.chance(80) ? B.integerType() : B.floatType();
  Builder Inner(B.M, B.Random);
  Inner.begin({});
  Value *Depth = Inner.addParameter(B.getInt32Ty());
  Inner.addParameter(Ty);
  BasicBlock *Deeper = Inner.newBlock("deeper"),
             *Bottom = Inner.newBlock("bottom");
  Inner.CreateCondBr(Inner.CreateIsNull(Depth), Bottom, Deeper);
  Inner.SetInsertPoint(Bottom);
  Inner.CreateRet(Inner.operand(Ty));
  Inner.SetInsertPoint(Deeper);
  Value *Passed = Inner.arithmetic(Ty),
        *Less = Inner.CreateSub(Depth, B.getInt32(1));
  // The function has no type until it is finished.
  auto *StandIn = cast<Instruction>(Inner.CreateFreeze(Passed));
  Inner.keep(StandIn);
  Function *F =
      Inner.finish(B.Random.chance(75) ? Inner.arithmetic(Ty) : StandIn);
  Values Arguments(make_pointer_range(F->args()));
  Arguments[0] = Less;
  Arguments[1] = Passed;
  StandIn->replaceAllUsesWith(
      CallInst::Create(F, Arguments, "", StandIn->getIterator()));
  StandIn->eraseFromParent();
  F->setLinkage(GlobalValue::InternalLinkage);
  return {callWithOperands(B, F, {B.tripCount(B.getInt32Ty(), 4)})};
}

/// Local functions that are nearly alike, get constants or share a variable,
/// for the interprocedural passes.
static Values helpers(Builder &B) {
  IntegerType *Ty = B.integerType();
  auto *Shared =
      B.Random.chance(30)
          ? new GlobalVariable(B.M, Ty, false, GlobalValue::InternalLinkage,
                               B.constant(Ty), "g")
          : nullptr;
  Builder Inner(B.M, B.Random);
  Inner.begin({Ty, Ty});
  if (Shared)
    Inner.keep(Inner.CreateLoad(Ty, Shared));
  auto Arm = [&] { return Values{Inner.arithmetic(Ty)}; };
  Inner.diamond(Inner.condition(), Arm, Arm);
  if (Shared)
    Inner.CreateStore(Inner.operand(Ty), Shared);
  Function *First = Inner.finish(Inner.arithmetic(Ty));
  First->setLinkage(GlobalValue::InternalLinkage);
  ValueToValueMapTy Copies;
  Function *Twin = CloneFunction(First, Copies);
  for (Instruction &I : instructions(Twin))
    if (B.Random.chance(15))
      B.decorate(&I);
  for (Function *F : {First, Twin})
    if (B.Random.chance(25))
      F->addParamAttr(B.Random.below(2), Attribute::NoUndef);
  Values Results = {callWithOperands(B, First)};
  auto Known = [&] { return Values{B.operand(Ty)}; };
  Values Merged = B.diamond(B.condition(), Known, Known);
  Results.push_back(callWithOperands(B, Twin, Merged));
  if (B.Random.chance(50))
    Results.front() = callWithOperands(B, First, {B.constant(Ty)});
  return Results;
}

static constexpr std::pair<Values (*)(Builder &), unsigned> Shapes[] = {
    {nest, 6},      {streams, 5},      {bitCount, 2}, {checksum, 1},
    {scan, 1},      {stateMachine, 2}, {equality, 1}, {relatedTerms, 2},
    {recursion, 2}, {helpers, 2}};

static void draft(Builder &B) {
  B.begin({});
  B.finish(B.Random.pickWeighted(Shapes)(B));
}

const Family dissent::KernelsFamily = {
    "kernels",
    draft,
    24,
    7,
    "loop-interchange loop-interchange loop-fusion loop-fusion loop-flatten "
    "loop-unroll-and-jam loop-distribute loop-load-elim loop-idiom loop-idiom "
    "loop-vectorize indvars dfa-jump-threading mergeicmps slsr "
    "nary-reassociate "
    "div-rem-pairs tailcallelim mergefunc ipsccp globalopt deadargelim "
    "callsite-splitting",
    /*EmulatedPercent=*/12,
    /*GpuPercent=*/0,
    /*CompiledOnlyPercent=*/6};
