//===- Loops.cpp - Loops for scalar evolution and the vectorizer ----------===//
//
// One or two loops, in a row or nested. Each has a counter (LoopCounters.h) and
// a few statements, and every value that it carries is a result.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/LoopCounters.h"

using namespace dissent;

namespace {
struct Array {
  Value *Base;
  Type *Element;
};

/// What the loops of one function share.
struct Surroundings {
  Type *Usual;
  SmallVector<Array> Arrays;
  SmallVector<unsigned> Weights;
};

class LoopWriter {
public:
  LoopWriter(Builder &B, const Surroundings &Shared, unsigned Limit);
  /// Writes the body, and gives the values that leave the loop.
  Variables write(unsigned InnerLimit);

  // Statements.
  void induction();
  void laggingValue();
  void exchange();
  void reduction();
  void extremum();
  void search();
  void exactFloatSum();
  void wideningSum();
  void counterTest();
  void lastValue();
  void storeElement();
  void updateElement();
  void fillOrCopy();
  void branches();
  void earlyExit();

private:
  LoopForm chooseForm();
  PHINode *carry(Type *Ty) { return Loop.carry(Loop.invariant(Ty)); }
  Value *position();
  Value *counter();
  Value *subscript();
  Value *address(const Array &Of);
  Value *load();
  Value *expression(Type *Ty);
  Value *condition();
  Type *integerType();
  void innerLoop(unsigned InnerLimit);
  bool accumulatesFloats() const;
  void addHints(Instruction &Latch);

  Builder &B;
  Choices &Random;
  const Surroundings &Shared;
  /// The body runs at most once more than this.
  unsigned Limit;
  LoopCounter Counter;
  CountedLoop Loop;
  Value *Position = nullptr;
  /// Its place among the carried values, unless the counter serves as it.
  std::optional<size_t> PositionSlot;
};
} // namespace

static constexpr unsigned ArrayLength = 128;

static constexpr std::pair<void (LoopWriter::*)(), unsigned> Statements[] = {
    {&LoopWriter::induction, 5},     {&LoopWriter::laggingValue, 4},
    {&LoopWriter::exchange, 1},      {&LoopWriter::reduction, 7},
    {&LoopWriter::extremum, 3},      {&LoopWriter::search, 3},
    {&LoopWriter::exactFloatSum, 2}, {&LoopWriter::wideningSum, 3},
    {&LoopWriter::counterTest, 4},   {&LoopWriter::lastValue, 2},
    {&LoopWriter::storeElement, 7},  {&LoopWriter::updateElement, 4},
    {&LoopWriter::fillOrCopy, 2},    {&LoopWriter::branches, 5},
    {&LoopWriter::earlyExit, 4}};

LoopWriter::LoopWriter(Builder &B, const Surroundings &Shared, unsigned Limit)
    : B(B), Random(B.Random), Shared(Shared), Limit(Limit),
      Counter(chooseCounter(B, Limit, Shared.Arrays.front().Base)),
      Loop(B, Counter, chooseForm()) {}

LoopForm LoopWriter::chooseForm() {
  return Random.pick({LoopForm::DoWhile, LoopForm::DoWhile, LoopForm::DoWhile,
                      LoopForm::Guarded, LoopForm::Guarded, LoopForm::While,
                      LoopForm::DoWhileLagging});
}

/// How often the body has run, in [0, Limit].
Value *LoopWriter::position() {
  if (Position)
    return Position;
  auto *Start = dyn_cast<ConstantInt>(Counter.Start);
  auto *Step = dyn_cast<ConstantInt>(Counter.Step);
  if (Start && Start->isZero() && Step && Step->isOne())
    return Position = Loop.index();
  Type *Ty = B.getIntNTy(Random.pick({64, 64, 32}));
  PositionSlot = Loop.Carried.size();
  PHINode *Phi = Loop.carry(ConstantInt::get(Ty, 0));
  // In the header the step dominates the latch, wherever it was first needed.
  auto *Next = BinaryOperator::CreateAdd(Phi, ConstantInt::get(Ty, 1));
  Next->insertInto(Phi->getParent(), Phi->getParent()->getFirstNonPHIIt());
  Loop.setNext(Phi, B.decorate(Next));
  return Position = Phi;
}

/// The counter, if it is a number.
Value *LoopWriter::counter() {
  return Loop.index()->getType()->isPointerTy() ? position() : Loop.index();
}

Type *LoopWriter::integerType() {
  return Shared.Usual->isIntegerTy() && Random.chance(75) ? Shared.Usual
                                                          : B.integerType();
}

Value *LoopWriter::subscript() {
  if (Random.chance(7))
    return B.getInt64(Random.below(8));
  if (Random.chance(7))
    return B.CreateAnd(B.variable(B.getInt32Ty()), ArrayLength / 2 - 1);
  Value *Index = position();
  if (Random.chance(60))
    Index = B.CreateIntCast(Index, B.getInt64Ty(), Random.chance(50));
  auto Number = [&](unsigned N) {
    return ConstantInt::get(Index->getType(), N);
  };
  unsigned Stride = Random.pick({1, 1, 1, 1, 1, 2, 2, 3, 4}), Highest = Limit;
  if (Stride > 1 && Stride * Limit < ArrayLength) {
    Index = B.decorate(B.CreateMul(Index, Number(Stride)));
    Highest *= Stride;
  }
  if (Random.chance(12))
    Index = B.decorate(B.CreateSub(Number(Highest), Index));
  unsigned Offset = Random.pick({0, 0, 0, 0, 1, 1, 2, 3, 4, 8});
  if (Offset && Highest + Offset < ArrayLength)
    Index = B.decorate(B.CreateAdd(Index, Number(Offset)));
  return Index;
}

Value *LoopWriter::address(const Array &Of) {
  return B.decorate(B.CreateGEP(Of.Element, Of.Base, subscript()));
}

Value *LoopWriter::load() {
  Array From = Random.pick(Shared.Arrays);
  return B.keep(B.CreateLoad(From.Element, address(From)));
}

Value *LoopWriter::expression(Type *Ty) {
  Value *Source = Random.chance(55)   ? load()
                  : Random.chance(50) ? counter()
                                      : B.variable(Ty);
  Value *Result = B.keep(B.convert(Source, Ty));
  for (int Left = Random.pick({0, 0, 1, 1, 2}); Left; --Left)
    Result = B.arithmetic(Ty);
  if (Ty->isIntegerTy() && Random.chance(4))
    return B.keep(B.CreateFreeze(Result));
  return Result;
}

Value *LoopWriter::condition() {
  if (Random.chance(20))
    return B.CreateICmpSGT(Loop.invariant(B.getInt32Ty()), B.getInt32(5));
  B.keep(Random.chance(60) ? load() : counter());
  Value *Test = B.condition();
  return Random.chance(8) ? B.CreateFreeze(Test) : Test;
}

/// A further induction variable, which may be narrow or of higher order.
void LoopWriter::induction() {
  Type *Ty = Random.chance(10) ? B.getFloatTy() : integerType();
  PHINode *Phi = carry(Ty);
  Value *Step =
      Random.chance(80) ? Loop.invariant(Ty) : B.convert(counter(), Ty);
  Instruction::BinaryOps Opcode =
      Ty->isIntegerTy()
          ? Random.pick({Instruction::Add, Instruction::Add, Instruction::Add,
                         Instruction::Sub, Instruction::Mul})
          : Instruction::FAdd;
  Value *Next = B.decorate(B.CreateBinOp(Opcode, Phi, Step));
  Loop.setNext(Phi, Next);
  B.keep(Random.chance(60) ? Phi : Next);
}

/// A value of the round before, or of the one before that.
void LoopWriter::laggingValue() {
  Value *Source = Random.chance(50) ? counter() : expression(Shared.Usual);
  for (int Left = Random.pick({1, 1, 1, 2}); Left; --Left) {
    PHINode *Phi = B.keep(carry(Source->getType()));
    Loop.setNext(Phi, std::exchange(Source, Phi));
  }
  Random.chance(50) ? reduction() : branches();
}

void LoopWriter::exchange() {
  PHINode *First = B.keep(carry(Shared.Usual));
  PHINode *Second = B.keep(carry(Shared.Usual));
  Loop.setNext(First, Second);
  Loop.setNext(Second, Random.chance(50) ? First : B.arithmetic(Shared.Usual));
}

void LoopWriter::reduction() {
  Type *Ty = Random.chance(75) ? Shared.Usual : integerType();
  Value *Part = Random.chance(30) ? B.variable(Ty) : expression(Ty);
  PHINode *Total = carry(Ty);
  Instruction::BinaryOps Opcode =
      Ty->isIntegerTy()
          ? Random.pick({Instruction::Add, Instruction::Add, Instruction::Add,
                         Instruction::Sub, Instruction::Mul, Instruction::And,
                         Instruction::Or, Instruction::Xor})
          : Random.pick(
                {Instruction::FAdd, Instruction::FSub, Instruction::FMul});
  Value *Next = B.decorate(B.CreateBinOp(Opcode, Total, Part));
  if (Random.chance(20))
    Next = B.decorate(B.CreateBinOp(Opcode, Next, expression(Ty)));
  if (Random.chance(20))
    Next = B.decorate(B.CreateSelect(condition(), Next, Total));
  Loop.setNext(Total, Next);
}

/// A minimum or maximum, at times with the place where it was found.
void LoopWriter::extremum() {
  Value *Part = expression(Shared.Usual);
  PHINode *Best = carry(Shared.Usual);
  bool IsInteger = Shared.Usual->isIntegerTy();
  Value *Better = B.decorate(B.CreateCmp(
      CmpInst::Predicate(
          IsInteger ? Random.between(CmpInst::ICMP_UGT, CmpInst::ICMP_SLE)
                    : Random.between(CmpInst::FCMP_OGT, CmpInst::FCMP_OLE)),
      Part, Best));
  Intrinsic::ID Id =
      IsInteger ? Random.pick({Intrinsic::smin, Intrinsic::smax,
                               Intrinsic::umin, Intrinsic::umax})
                : Random.pick({Intrinsic::minnum, Intrinsic::maxnum,
                               Intrinsic::minimum, Intrinsic::maximum});
  Loop.setNext(Best, B.decorate(Random.chance(50)
                                    ? B.CreateSelect(Better, Part, Best)
                                    : B.CreateBinaryIntrinsic(Id, Best, Part)));
  if (Random.chance(25)) {
    Value *Here = position();
    PHINode *Place = carry(Here->getType());
    Loop.setNext(Place, B.CreateSelect(Better, Here, Place));
  }
}

/// Whether a condition ever held, or where it last did.
void LoopWriter::search() {
  Value *Found = condition();
  Value *Mark = Random.chance(60) ? counter() : Loop.invariant(Shared.Usual);
  PHINode *Last = carry(Mark->getType());
  Loop.setNext(Last, Random.chance(70) ? B.CreateSelect(Found, Mark, Last)
                                       : B.CreateSelect(Found, Last, Mark));
}

/// Sums of small integers are exact in any order, so reassoc is comparable.
void LoopWriter::exactFloatSum() {
  Type *Ty = Random.chance(50) ? B.getFloatTy() : B.getDoubleTy();
  Value *Part = B.CreateSIToFP(expression(B.getInt8Ty()), Ty);
  PHINode *Total = Loop.carry(ConstantFP::get(Ty, Random.pick({0., -0., 3.})));
  FastMathFlags Math = B.mathFlags();
  Math.setAllowReassoc();
  if (Random.chance(60))
    Total->copyFastMathFlags(Math);
  Value *Next = Random.chance(75) ? B.CreateFAddFMF(Total, Part, Math)
                                  : B.CreateFSubFMF(Total, Part, Math);
  if (Random.chance(30))
    Next = B.CreateSelectFMF(condition(), Next, Total, Math);
  Loop.setNext(Total, Next);
}

/// Narrow values pass through wider types, for widening and for dot products.
void LoopWriter::wideningSum() {
  Type *Middle = B.getIntNTy(Random.pick({16, 32, 32}));
  auto Factor = [&] {
    return B.convert(Random.chance(50) ? counter() : load(), Middle);
  };
  Value *Left = Factor(), *Right = Factor();
  Value *Part = B.decorate(B.CreateBinOp(
      Random.pick({Instruction::Mul, Instruction::Add, Instruction::Sub}), Left,
      Right));
  PHINode *Total = carry(B.getIntNTy(Random.pick({32, 64})));
  Loop.setNext(Total, B.CreateAdd(Total, B.convert(Part, Total->getType())));
}

/// A comparison that scalar evolution may decide, or split the loop at.
void LoopWriter::counterTest() {
  Value *Tested = counter();
  Type *Ty = Tested->getType();
  if (!Ty->isIntegerTy())
    return reduction();
  if (Random.chance(40)) {
    B.keep(Tested);
    Tested = B.arithmetic(Ty);
  }
  Value *Bound = Random.chance(40) && Counter.End->getType() == Ty
                     ? Random.pick({Counter.Start, Counter.End})
                     : Loop.invariant(Ty);
  Value *Holds = B.keep(B.decorate(B.CreateICmp(
      CmpInst::Predicate(Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)),
      Tested, Bound)));
  if (Random.chance(25))
    Loop.leaveIf(Holds);
  PHINode *Count = carry(B.getInt32Ty());
  Loop.setNext(Count, B.CreateAdd(Count, B.CreateZExt(Holds, B.getInt32Ty())));
}

void LoopWriter::lastValue() {
  Value *Last = Random.chance(50) ? counter() : expression(Shared.Usual);
  Loop.setNext(carry(Last->getType()), Last);
}

void LoopWriter::storeElement() {
  Array To = Random.pick(Shared.Arrays);
  Value *Stored = expression(To.Element);
  B.CreateStore(Stored, address(To));
}

void LoopWriter::updateElement() {
  Array To = Random.pick(Shared.Arrays);
  Value *Part = expression(To.Element), *At = address(To);
  Value *Old = B.CreateLoad(To.Element, At);
  B.CreateStore(B.CreateBinOp(To.Element->isIntegerTy() ? Instruction::Add
                                                        : Instruction::FAdd,
                              Old, Part),
                At);
}

/// What may become memset, memcpy or memmove, often through a moving pointer.
void LoopWriter::fillOrCopy() {
  Array To = Random.pick(Shared.Arrays);
  Value *Stored = Random.chance(50)   ? B.convert(load(), To.Element)
                  : Random.chance(50) ? Constant::getNullValue(To.Element)
                                      : Loop.invariant(To.Element);
  if (Random.chance(60)) {
    B.CreateStore(Stored, address(To));
    return;
  }
  PHINode *Cursor = Loop.carry(To.Base);
  B.CreateStore(Stored, Cursor);
  Loop.setNext(Cursor, B.decorate(B.CreateConstGEP1_32(To.Element, Cursor, 1)));
}

/// Work under conditions, for if-conversion and unswitching.
void LoopWriter::branches() {
  Type *Ty = Shared.Usual;
  PHINode *Phi = carry(Ty);
  Variables State = {Phi};
  auto Fill = [&] {
    if (Random.chance(35))
      return storeElement();
    Value *Part = Random.chance(50) ? expression(Ty) : B.variable(Ty);
    State[0] = Random.chance(30)   ? Part
               : Ty->isIntegerTy() ? B.CreateAdd(State[0], Part)
                                   : B.CreateFAdd(State[0], Part);
  };
  weave(B, State,
        {Random.pick({1U, 1U, 2U, 2U, 3U}), Fill, [&] { return condition(); },
         [&] { return B.variable(B.getInt32Ty()); }, /*SwitchPercent=*/15});
  Loop.setNext(Phi, State[0]);
}

void LoopWriter::earlyExit() {
  Value *Leaves = condition();
  Value *Here = position();
  PHINode *Place = carry(Here->getType());
  Loop.setNext(Place, Here);
  Loop.leaveIf(Leaves);
}

void LoopWriter::innerLoop(unsigned InnerLimit) {
  for (Value *Result : LoopWriter(B, Shared, InnerLimit).write(0)) {
    Type *Ty = Result->getType();
    PHINode *Total = Loop.carry(Constant::getNullValue(Ty));
    Loop.setNext(Total,
                 Ty->isIntegerTy() ? B.CreateAdd(Total, Result) : Result);
  }
}

/// Includes arrays, since a sum in memory may be promoted to a phi.
bool LoopWriter::accumulatesFloats() const {
  auto IsFloat = [](const Value *V) {
    return V->getType()->isFloatingPointTy();
  };
  return IsFloat(Counter.Start) || any_of(Loop.Carried, IsFloat) ||
         any_of(Shared.Arrays,
                [](const Array &A) { return A.Element->isFloatingPointTy(); });
}

void LoopWriter::addHints(Instruction &Latch) {
  auto Hint = [&](unsigned Percent, StringRef Name, Constant *Setting) {
    if (Random.chance(Percent))
      addLoopHint(Latch, Name, Setting);
  };
  // Forced vectorization also permits regrouping of unflagged float arithmetic.
  if (!accumulatesFloats() && Random.chance(60)) {
    Hint(100, "vectorize.enable", B.getTrue());
    Hint(85, "vectorize.width", B.getInt32(Random.pick({2, 2, 4, 4, 8, 16})));
    Hint(25, "vectorize.predicate.enable", B.getTrue());
    Hint(60, "interleave.count", B.getInt32(Random.pick({1, 1, 2, 3, 4})));
  }
  Hint(30, "mustprogress", nullptr);
  Hint(30, "unroll.count", B.getInt32(Random.pick({2, 3, 4, 4, 8})));
  Hint(10, "unroll_and_jam.count", B.getInt32(2));
  Hint(10, "distribute.enable", B.getTrue());
}

Variables LoopWriter::write(unsigned InnerLimit) {
  int Count =
      InnerLimit ? Random.pick({0, 0, 1}) : Random.pick({1, 2, 2, 3, 4});
  for (; Count; --Count)
    (this->*Statements[Random.weighted(Shared.Weights)].first)();
  if (InnerLimit)
    innerLoop(InnerLimit);
  addHints(*Loop.close());
  Variables Results;
  for (auto [Slot, Final] : enumerate(Loop.Carried))
    if (!Final->getType()->isPointerTy() && Slot != PositionSlot)
      Results.push_back(B.keep(Final));
  return Results;
}

static Surroundings declareData(Builder &B) {
  auto ElementType = [&] {
    return B.Random.pick<Type *>(
        {B.getInt8Ty(), B.getInt8Ty(), B.getInt16Ty(), B.getInt32Ty(),
         B.getInt32Ty(), B.getInt32Ty(), B.getInt32Ty(), B.getInt64Ty(),
         B.getInt64Ty(), B.getFloatTy(), B.getDoubleTy()});
  };
  const DataLayout &Layout = B.M.getDataLayout();
  Surroundings Shared = {
      ElementType(), {}, B.swarm(to_vector(make_second_range(Statements)))};
  bool NoAlias = B.Random.chance(50);
  for (int Left = B.Random.pick({1, 2, 2, 3}); Left; --Left) {
    Type *Ty = B.Random.chance(75) ? Shared.Usual : ElementType();
    Shared.Arrays.push_back(
        {B.addBuffer(ArrayLength * Layout.getTypeAllocSize(Ty),
                     Layout.getABITypeAlign(Ty), NoAlias),
         Ty});
  }
  return Shared;
}

static void draft(Builder &B) {
  B.begin({});
  Surroundings Shared = declareData(B);
  Variables Results;
  for (int Left = B.Random.chance(15) ? 2 : 1; Left; --Left) {
    bool Nested = B.Random.chance(18);
    unsigned Limit = Nested ? B.Random.pick({3, 4, 6})
                            : B.Random.pick({8, 16, 20, 31, 32, 41, 64, 100});
    unsigned InnerLimit = Nested ? B.Random.pick({4, 8, 19}) : 0;
    append_range(Results, LoopWriter(B, Shared, Limit).write(InnerLimit));
  }
  B.finish(Results);
}

const Family dissent::LoopsFamily = {
    "loops",
    draft,
    8,
    10,
    "loop-vectorize loop-vectorize loop-vectorize "
    "function(loop(loop-rotate),instcombine,loop-vectorize) indvars indvars "
    "indvars loop-unroll loop-unroll "
    "function(loop(loop-rotate),loop-unroll<runtime>) loop-reduce loop-reduce "
    "loop-mssa(licm) loop-mssa(simple-loop-unswitch<nontrivial>) loop-idiom "
    "loop-rotate loop(indvars,loop-deletion) loop-load-elim loop-versioning "
    "loop-versioning-licm loop-simplifycfg loop(loop-reduce,loop-term-fold) "
    "irce loop-bound-split constraint-elimination gvn instcombine",
    /*EmulatedPercent=*/25,
    /*GpuPercent=*/0,
    /*CompiledOnlyPercent=*/6};
