//===- LoopCounters.cpp - What makes a loop end ---------------------------===//
//
// Most counters land exactly on their end. Any strict comparison fails there,
// so the loop ends however the counter wraps or rounds on its way.
//
//===----------------------------------------------------------------------===//

#include "generators/families/LoopCounters.h"

using namespace dissent;

namespace {
struct Request {
  Builder &B;
  unsigned Limit;
  Value *Buffer;
};
} // namespace

static IntegerType *counterType(Builder &B) {
  return B.getIntNTy(B.Random.pick({8, 16, 32, 32, 32, 64, 64, 64}));
}

static Value *trips(const Request &R, IntegerType *Ty) {
  if (R.B.Random.chance(65))
    return R.B.tripCount(Ty, R.Limit);
  return ConstantInt::get(Ty, R.B.Random.between(1, R.Limit));
}

static CmpInst::Predicate strictTest(Choices &Random, bool Upwards) {
  CmpInst::Predicate Test =
      Random.pick({CmpInst::ICMP_NE, CmpInst::ICMP_SLT, CmpInst::ICMP_ULT});
  return Upwards ? Test : CmpInst::getSwappedPredicate(Test);
}

static LoopCounter countingUp(const Request &R) {
  Choices &Random = R.B.Random;
  IntegerType *Ty = counterType(R.B);
  LoopCounter Counter = {ConstantInt::get(Ty, 0), ConstantInt::get(Ty, 1),
                         trips(R, Ty), strictTest(Random, true)};
  if (Random.chance(15)) {
    Counter.Start = Counter.Step;
    Counter.Continues = Random.pick({CmpInst::ICMP_SLE, CmpInst::ICMP_ULE});
  }
  Counter.NoSignedWrap = Random.chance(60);
  Counter.NoUnsignedWrap = Random.chance(50);
  return Counter;
}

static LoopCounter countingDown(const Request &R) {
  IntegerType *Ty = counterType(R.B);
  return {trips(R, Ty),
          Constant::getAllOnesValue(Ty),
          ConstantInt::get(Ty, 0),
          strictTest(R.B.Random, false),
          Instruction::Add,
          R.B.Random.chance(50)};
}

/// Starts anywhere and has any stride, so it may wrap or stand still.
static LoopCounter strided(const Request &R) {
  Builder &B = R.B;
  IntegerType *Ty = counterType(B);
  int64_t Stride = B.Random.pick({1, 1, 1, -1, -1, 2, 3, 4, 5, 7, -2, -3});
  Value *Start = B.constant(Ty);
  if (B.Random.chance(40))
    Start = B.addParameter(Ty);
  Value *Step = ConstantInt::getSigned(Ty, Stride), *Count = trips(R, Ty);
  if (B.Random.chance(25))
    Step =
        B.convert(B.addParameter(B.getIntNTy(B.Random.pick({1, 8, 32}))), Ty);
  Value *End = nullptr;
  if (isa<Constant>(Start) && isa<Constant>(Step) && isa<Constant>(Count)) {
    auto Number = [](Value *V) { return cast<ConstantInt>(V)->getValue(); };
    End = B.getInt(Number(Start) + Number(Step) * Number(Count));
  } else {
    End = B.CreateAdd(Start, B.CreateMul(Count, Step));
  }
  LoopCounter Counter = {Start, Step, End, strictTest(B.Random, Stride > 0)};
  // Settling drops these where they fail too often.
  Counter.NoSignedWrap = B.Random.chance(35);
  Counter.NoUnsignedWrap = Stride > 0 && B.Random.chance(25);
  return Counter;
}

/// Passes its end by a stride that LLVM knows only to be small and positive.
static LoopCounter overshooting(const Request &R) {
  Builder &B = R.B;
  IntegerType *Ty = B.getIntNTy(B.Random.pick({16, 32, 32, 64}));
  Value *One = ConstantInt::get(Ty, 1), *Small = nullptr;
  if (B.Random.chance(35)) {
    Small = ConstantInt::get(Ty, B.Random.between(1, 6));
  } else if (B.Random.chance(60)) {
    Value *Raw = B.arithmetic(Ty);
    Small = B.CreateAnd(Raw, B.Random.pick({1, 3, 6}));
  } else {
    Value *Raw = B.variable(Ty), *ZeroIsPoison = B.getInt1(B.Random.chance(50));
    Small = B.CreateBinaryIntrinsic(
        B.Random.pick({Intrinsic::cttz, Intrinsic::ctlz}), Raw, ZeroIsPoison);
  }
  return {ConstantInt::get(Ty, 0),
          B.decorate(B.CreateAdd(Small, One)),
          trips(R, Ty),
          B.Random.pick({CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}),
          Instruction::Add,
          B.Random.chance(60),
          B.Random.chance(60)};
}

static LoopCounter floating(const Request &R) {
  Choices &Random = R.B.Random;
  Type *Ty = Random.chance(60) ? R.B.getFloatTy() : R.B.getDoubleTy();
  const fltSemantics &Format = Ty->getFltSemantics();
  // Sums start to round, or to leave an integer type, at a power of two.
  double Near = Random.pick({0.0, 0.0, 0.0, 0x1p24, -0x1p24, 0x1p31, 0x1p53});
  APFloat Start = makeFloat(Near + double(Random.between(-8, 8)), Format);
  APFloat Step = makeFloat(
      Random.pick({1.0, 1.0, 2.0, 3.0, 5.0, 7.0, -1.0, -3.0, 0.5}), Format);
  APFloat End = Start;
  for (int64_t Left = Random.between(1, R.Limit); Left; --Left)
    End = End + Step;
  CmpInst::Predicate Test = Random.pick({CmpInst::FCMP_OLT, CmpInst::FCMP_ULT,
                                         CmpInst::FCMP_ONE, CmpInst::FCMP_UNE});
  return {ConstantFP::get(Ty, Start), ConstantFP::get(Ty, Step),
          ConstantFP::get(Ty, End),
          Step.isNegative() ? CmpInst::getSwappedPredicate(Test) : Test,
          Instruction::FAdd};
}

static LoopCounter walkingPointer(const Request &R) {
  Builder &B = R.B;
  auto *Ty =
      cast<IntegerType>(B.M.getDataLayout().getIndexType(R.Buffer->getType()));
  return {R.Buffer, ConstantInt::get(Ty, 1),
          B.CreateInBoundsPtrAdd(R.Buffer, trips(R, Ty)),
          B.Random.pick({CmpInst::ICMP_NE, CmpInst::ICMP_ULT})};
}

/// Shifts until nothing is left, which loop idiom recognition makes a count.
static LoopCounter shifting(const Request &R) {
  Builder &B = R.B;
  unsigned Width = std::min(bit_floor(R.Limit), B.Random.pick({8U, 32U, 64U}));
  Type *Ty = B.getIntNTy(Width);
  return {B.addParameter(Ty), ConstantInt::get(Ty, 1), ConstantInt::get(Ty, 0),
          CmpInst::ICMP_NE,
          B.Random.pick({Instruction::LShr, Instruction::Shl})};
}

static constexpr std::pair<LoopCounter (*)(const Request &), unsigned>
    CounterKinds[] = {{countingUp, 16},  {countingDown, 3}, {strided, 8},
                      {overshooting, 4}, {floating, 2},     {walkingPointer, 2},
                      {shifting, 1}};

LoopCounter dissent::chooseCounter(Builder &B, unsigned Limit, Value *Buffer) {
  return B.Random.pickWeighted(CounterKinds)({B, Limit, Buffer});
}
