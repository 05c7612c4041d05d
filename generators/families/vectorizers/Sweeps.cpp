//===- Sweeps.cpp - Loops that the loop vectorizer takes ------------------===//
//
// A sweep goes once over some arrays (Streams.h), in the canonical form and
// without hints, so that the cost model and the default options decide. It runs
// long enough for the widest vectors and their epilogues.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/vectorizers/Streams.h"

using namespace dissent;

namespace {
class SweepWriter {
public:
  explicit SweepWriter(Builder &B);
  /// Gives the values that leave the loop.
  Row write();

  // Statements.
  void storeFields();
  void storeFixed();
  void scatter();
  void reduction();
  void sumOfProducts();
  void extremumAndPlace();
  void findIndex();
  void recurrence();
  void induction();
  void lastValue();
  void conditional();
  void manyWays();
  void throughCell();
  void testOverflow();
  void earlyExit();
  void assumption();

private:
  void statement();
  Row read(size_t Count);
  Value *term(Type *Ty) { return Rows.promoted(Ty, 1, depth()).front(); }
  Value *test() { return Rows.condition(1, Random.below(2)).front(); }
  unsigned depth() { return Random.pick({0, 1, 1, 1, 2, 2, 3}); }
  Type *usualType() {
    return Random.chance(70) ? Random.pick(Arrays).Element : Rows.numberType();
  }
  /// A constant or a parameter.
  Value *invariant(Type *Ty);
  Value *counter();
  Value *accumulate(const RowOperation &Op, Value *Total, Value *Part,
                    FastMathFlags Math);
  FastMathFlags reductionFlags();
  /// Runs \p Write under a condition. It sees none of the rows made there.
  Row inArm(function_ref<Row()> Write);

  Builder &B;
  Choices &Random = B.Random;
  RowWriter Rows{B, [this](size_t Count) { return read(Count); }};
  unsigned Limit = Random.pick(
      {3, 4, 7, 8, 9, 15, 16, 17, 20, 31, 32, 33, 40, 47, 64, 70, 100, 137});
  SmallVector<Records> Arrays = declareRecords(B, Rows, Limit);
  SmallVector<unsigned> Weights;
  CountedLoop *Loop = nullptr;
  Streams *Places = nullptr;
  Value *Position = nullptr;
};
} // namespace

static constexpr std::pair<void (SweepWriter::*)(), unsigned> Statements[] = {
    {&SweepWriter::storeFields, 14},  {&SweepWriter::storeFixed, 2},
    {&SweepWriter::scatter, 1},       {&SweepWriter::reduction, 9},
    {&SweepWriter::sumOfProducts, 4}, {&SweepWriter::extremumAndPlace, 2},
    {&SweepWriter::findIndex, 4},     {&SweepWriter::recurrence, 5},
    {&SweepWriter::induction, 4},     {&SweepWriter::lastValue, 2},
    {&SweepWriter::conditional, 7},   {&SweepWriter::manyWays, 2},
    {&SweepWriter::throughCell, 1},   {&SweepWriter::testOverflow, 1},
    {&SweepWriter::earlyExit, 3},     {&SweepWriter::assumption, 1}};

SweepWriter::SweepWriter(Builder &B)
    : B(B), Weights(B.swarm(to_vector(make_second_range(Statements)))) {}

Value *SweepWriter::invariant(Type *Ty) {
  if (Random.chance(55))
    return Rows.constants(Ty, 1).front();
  Value *Known =
      B.find([&](Value *V) { return isa<Argument>(V) && V->getType() == Ty; });
  return Known && Random.chance(60) ? Known : B.addParameter(Ty);
}

Value *SweepWriter::counter() {
  Value *Own = Loop->index();
  return Own->getType()->isIntegerTy() && Random.chance(70) ? Own : Position;
}

Row SweepWriter::read(size_t Count) {
  Records From = Random.pick(Arrays);
  enum Source { Fields, Invariant, Counter, Fixed, Chosen };
  switch (Random.pickWeighted<Source>(
      {{Fields, 30}, {Invariant, 3}, {Counter, 4}, {Fixed, 2}, {Chosen, 1}})) {
  case Invariant:
    return Row(Count, invariant(From.Element));
  case Counter:
    return Row(Count, counter());
  case Fixed:
    return Row(Count, B.CreateLoad(From.Element, Places->fixedElement(From)));
  case Chosen:
    return Row(Count, B.CreateLoad(From.Element, Places->chosenElement(From)));
  case Fields:
    break;
  }
  Row Lanes = Places->fields(From, Count);
  for (Value *&V : Lanes)
    V = B.CreateLoad(From.Element, V);
  return Lanes;
}

void SweepWriter::storeFields() {
  Records To = Random.pick(Arrays);
  size_t Count = Random.chance(75) ? To.Fields : 1 + Random.below(To.Fields);
  Row Pointers = Places->fields(To, Count);
  Row Lanes = Rows.promoted(To.Element, Count, depth() / (Count > 4 ? 2 : 1));
  bool Updates = Random.chance(25);
  RowOperation Op = Rows.reductionOf(To.Element);
  for (auto [V, Pointer] : zip(Lanes, Pointers))
    B.CreateStore(Updates ? Rows.apply(Op, B.CreateLoad(To.Element, Pointer), V)
                          : V,
                  Pointer);
}

void SweepWriter::storeFixed() {
  Records To = Random.pick(Arrays);
  Value *Stored = term(To.Element);
  B.CreateStore(Stored, Places->fixedElement(To));
}

/// Or a histogram.
void SweepWriter::scatter() {
  Records To = Random.pick(Arrays);
  Value *At = Places->chosenElement(To), *Stored = term(To.Element);
  if (Random.chance(50))
    Stored = Rows.apply(Rows.reductionOf(To.Element),
                        B.CreateLoad(To.Element, At), Stored);
  B.CreateStore(Stored, At);
}

/// Without any, a sum of floats is kept in order and a minimum looks for NaNs.
FastMathFlags SweepWriter::reductionFlags() {
  FastMathFlags Math;
  Math.setAllowReassoc(Random.chance(55));
  Math.setNoNaNs(Random.chance(50));
  Math.setNoSignedZeros(Math.noNaNs() || Random.chance(30));
  return Math;
}

Value *SweepWriter::accumulate(const RowOperation &Op, Value *Total,
                               Value *Part, FastMathFlags Math) {
  IRBuilderBase::FastMathFlagGuard Guard(B);
  B.setFastMathFlags(Math);
  if (Op.Opcode == Instruction::FAdd && Random.chance(20))
    return B.CreateIntrinsic(Total->getType(), Intrinsic::fmuladd,
                             {Part, Part, Total});
  bool MayCommute = !Op.Opcode || Instruction::isCommutative(*Op.Opcode);
  if (Random.chance(MayCommute ? 35 : 3))
    std::swap(Total, Part);
  Value *Next = Rows.apply(Op, Total, Part);
  return Next->getType()->isIntegerTy() ? Rows.promise(Next) : Next;
}

void SweepWriter::reduction() {
  Type *Ty = usualType();
  RowOperation Op = Rows.reductionOf(Ty);
  FastMathFlags Math = reductionFlags();
  PHINode *Phi = Loop->carry(invariant(Ty));
  Value *Total = Phi;
  // C keeps a narrow sum in an int.
  unsigned Narrow =
      Ty->isIntegerTy(32) && Random.chance(15) ? Random.pick({1, 8, 8, 16}) : 0;
  if (Narrow)
    Total = B.CreateAnd(Total, maskTrailingOnes<uint64_t>(Narrow));
  for (int Left = Random.pick({1, 1, 1, 2, 2, 3}); Left; --Left) {
    if (Random.chance(12))
      Op = Op.Opcode == Instruction::Add   ? RowOperation{Instruction::Sub}
           : Op.Opcode == Instruction::Sub ? RowOperation{Instruction::Add}
                                           : Rows.reductionOf(Ty);
    auto Step = [&] { return Row{accumulate(Op, Total, term(Ty), Math)}; };
    auto Keep = [&] { return Random.chance(70) ? Row{Total} : Step(); };
    if (Random.chance(65)) {
      Total = Step().front();
    } else if (Value *Test = test(); Random.chance(50)) {
      Value *IfTrue = Step().front();
      Total = B.CreateSelectFMF(Test, IfTrue, Keep().front(), Math);
    } else {
      Total =
          B.diamond(
               Test, [&] { return inArm(Step); }, [&] { return inArm(Keep); })
              .front();
    }
  }
  Loop->setNext(Phi, Total);
  // As LICM leaves a sum in memory that it cannot sink.
  if (Records To = Random.pick(Arrays); To.Element == Ty && Random.chance(20))
    B.CreateStore(Total, Places->fixedElement(To));
}

/// Dot products and sums of distances, for partial and extending reductions.
void SweepWriter::sumOfProducts() {
  using I = Instruction;
  IntegerType *Ty = B.getIntNTy(Random.pick({16, 32, 32, 32, 64, 64}));
  PHINode *Phi = Loop->carry(invariant(Ty));
  Value *Total = Phi, *Shared = nullptr;
  for (int Left = Random.pick({1, 1, 2, 3}); Left; --Left) {
    Type *Middle = Random.chance(70) ? Ty : B.getIntNTy(Random.pick({16, 32}));
    auto Factor = [&] {
      if (Shared && Shared->getType() == Middle && Random.chance(25))
        return Shared;
      if (Random.chance(12))
        return invariant(Middle);
      Records From = Random.pick(Arrays);
      Type *Narrow = B.getIntNTy(std::min(From.Element->getScalarSizeInBits(),
                                          Random.pick({8U, 8U, 16U})));
      Value *Loaded = From.Element == Narrow
                          ? B.CreateLoad(Narrow, Places->fields(From, 1)[0])
                          : term(Narrow);
      return Shared = Rows.convert({Loaded}, Middle).front();
    };
    Value *Part = Factor();
    if (Random.chance(80)) {
      I::BinaryOps Opcode =
          Random.pick({I::Mul, I::Mul, I::Mul, I::Sub, I::Shl});
      Part = Rows.promise(Rows.apply(
          {Opcode}, Part, Opcode == I::Shl ? invariant(Middle) : Factor()));
      if (Opcode == I::Sub && Random.chance(70))
        Part = B.CreateBinaryIntrinsic(Intrinsic::abs, Part, B.getFalse());
    }
    if (Random.chance(10))
      Part = B.CreateNeg(Part);
    Part = Rows.convert({Part}, Ty).front();
    Value *Next =
        accumulate({Random.chance(75) ? I::Add : I::Sub}, Total, Part, {});
    Total = Random.chance(12) ? B.CreateSelect(test(), Next, Total) : Next;
  }
  Loop->setNext(Phi, Total);
}

void SweepWriter::extremumAndPlace() {
  Type *Ty = usualType();
  Value *Part = term(Ty), *Here = counter();
  if (Random.chance(30))
    Here = B.CreateIntCast(Here, B.getInt32Ty(), Random.chance(50));
  PHINode *Best = Loop->carry(invariant(Ty)),
          *Place = Loop->carry(invariant(Here->getType()));
  auto Predicate = CmpInst::Predicate(
      Ty->isIntegerTy() ? Random.between(CmpInst::ICMP_UGT, CmpInst::ICMP_SLE)
                        : Random.between(CmpInst::FCMP_OGT, CmpInst::FCMP_OLE));
  Value *Better =
      Random.chance(50)
          ? B.CreateCmp(Predicate, Part, Best)
          : B.CreateCmp(CmpInst::getSwappedPredicate(Predicate), Best, Part);
  Intrinsic::ID Id = Intrinsic::not_intrinsic;
  // At times the two do not agree on what is better.
  if (bool Less = ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate);
      Ty->isIntegerTy() && Random.chance(85))
    Id = CmpInst::isSigned(Predicate) != Random.chance(5)
             ? (Less ? Intrinsic::smin : Intrinsic::smax)
             : (Less ? Intrinsic::umin : Intrinsic::umax);
  Loop->setNext(Best, Id ? B.CreateBinaryIntrinsic(Id, Best, Part)
                         : B.CreateSelect(Better, Part, Best));
  Loop->setNext(Place, Random.chance(85) ? B.CreateSelect(Better, Here, Place)
                                         : B.CreateSelect(Better, Place, Here));
}

/// Whether a condition ever held, or where, or for what it last did.
void SweepWriter::findIndex() {
  Value *Mark = Random.chance(30)   ? invariant(usualType())
                : Random.chance(15) ? term(usualType())
                                    : counter();
  if (Mark->getType()->isIntegerTy() && isa<Instruction>(Mark)) {
    if (Random.chance(25))
      Mark = B.CreateNSWAdd(
          Mark, ConstantInt::getSigned(Mark->getType(), Random.pick({1, -1})));
    if (Random.chance(40))
      Mark = B.CreateIntCast(Mark, B.getIntNTy(Random.pick({8, 16, 32, 64})),
                             Random.chance(50));
  }
  PHINode *Phi = Loop->carry(invariant(Mark->getType()));
  Value *Last = Phi;
  for (int Left = Random.pick({1, 1, 1, 2}); Left; --Left) {
    Value *Found = test();
    Last = Random.chance(70) ? B.CreateSelect(Found, Mark, Last)
                             : B.CreateSelect(Found, Last, Mark);
  }
  Loop->setNext(Phi, Last);
}

/// Its value of the iteration before is used before the new one is there.
void SweepWriter::recurrence() {
  Type *Ty = usualType();
  Row Phis;
  for (int Left = Random.pick({1, 1, 1, 2, 3}); Left; --Left)
    Phis.push_back(Loop->carry(invariant(Ty)));
  Value *Next = Random.chance(50) ? term(Ty) : nullptr;
  size_t Before = Rows.shared().size();
  for (Value *Phi : Phis)
    Rows.share({Phi});
  Records To = Random.pick(Arrays);
  Value *Other = term(Ty);
  Row Used = Rows.combine(Rows.reductionOf(Ty), {Phis.back()}, {Other});
  if (Random.chance(80)) {
    Value *Stored = Rows.convert(Used, To.Element).front();
    B.CreateStore(Stored, Places->fields(To, 1).front());
  } else {
    PHINode *Total = Loop->carry(invariant(Ty));
    Loop->setNext(Total, accumulate(Rows.reductionOf(Ty), Total, Used.front(),
                                    reductionFlags()));
  }
  if (!Next) {
    Rows.forget(Before);
    Next = term(Ty);
  }
  for (Value *Phi : Phis)
    Loop->setNext(cast<PHINode>(Phi), std::exchange(Next, Phi));
  if (Random.chance(40))
    Loop->setNext(Loop->carry(invariant(Ty)), Next);
}

void SweepWriter::induction() {
  Type *Ty = usualType();
  PHINode *Phi = Loop->carry(invariant(Ty));
  Value *Step = invariant(Ty), *Old = Phi;
  bool Adds = Random.chance(75);
  // Scalar evolution sees through this under a test at run time.
  if (Ty->isIntegerTy() && !Ty->isIntegerTy(8) && Random.chance(15))
    Old = B.CreateIntCast(B.CreateTrunc(Phi, B.getInt8Ty()), Ty,
                          Random.chance(50));
  Value *Next = Ty->isIntegerTy() ? Rows.promise(Adds ? B.CreateAdd(Old, Step)
                                                      : B.CreateSub(Old, Step))
                : Adds ? B.CreateFAddFMF(Old, Step, reductionFlags())
                       : B.CreateFSubFMF(Old, Step, reductionFlags());
  Loop->setNext(Phi, Next);
  Value *Seen = Random.pick<Value *>({Phi, Old, Next});
  // What may be regrouped is seldom exact, and a test of it forks each run.
  if (Ty->isIntegerTy())
    Rows.share({Seen});
  Records To = Random.pick(Arrays);
  if (Random.chance(60) && (Ty->isIntegerTy() || To.Element == Ty)) {
    Value *Stored = Rows.convert({Seen}, To.Element).front();
    B.CreateStore(Stored, Places->fields(To, 1).front());
  }
  if (Random.chance(25))
    Loop->setNext(Loop->carry(invariant(Ty)), Seen);
}

void SweepWriter::lastValue() {
  Value *Last = Random.chance(30) ? counter() : term(usualType());
  Loop->setNext(Loop->carry(invariant(Last->getType())), Last);
}

Row SweepWriter::inArm(function_ref<Row()> Write) {
  size_t Outer = Rows.shared().size();
  Row Results = Write();
  Rows.forget(Outer);
  return Results;
}

/// Arms that are twins access the same places, which may then be hoisted.
void SweepWriter::conditional() {
  Records To = Random.pick(Arrays), From = Random.pick(Arrays);
  size_t Count = Random.chance(50) ? To.Fields : 1;
  Row Target = Places->fields(To, Count), Source = Places->fields(From, 1);
  auto Arm = [&](unsigned Percent) {
    return inArm([&] {
      if (Random.chance(15))
        storeFields();
      if (Random.chance(Percent))
        Rows.share({B.CreateLoad(From.Element, Source.front())});
      Row Lanes = Rows.promoted(To.Element, Count, Random.below(2));
      if (Random.chance(Percent))
        for (auto [V, Pointer] : zip(Lanes, Target))
          B.CreateStore(V, Pointer);
      if (Random.chance(10))
        storeFields();
      if (Random.chance(8))
        storeFixed();
      if (Random.chance(12))
        conditional();
      return Row{Lanes.front()};
    });
  };
  Value *Test = test();
  Row Merged = Rows.share(
      B.diamond(Test, [&] { return Arm(80); }, [&] { return Arm(45); }));
  if (Random.chance(50))
    B.CreateStore(Merged.front(), Places->fields(To, 1).front());
}

/// A web of blocks, with switches.
void SweepWriter::manyWays() {
  Records To = Random.pick(Arrays);
  Variables State = {term(To.Element)};
  auto Fill = [&] {
    State = inArm([&] {
      Rows.share(State);
      if (Random.chance(40))
        storeFields();
      return Row{term(To.Element)};
    });
  };
  auto Alone = [&](function_ref<Value *()> Write) {
    return inArm([&] { return Row{Write()}; }).front();
  };
  weave(B, State,
        {Random.pick({2U, 3U, 4U}), Fill,
         [&] { return Alone([&] { return test(); }); },
         [&] {
           return Alone([&] { return B.CreateAnd(term(B.getInt32Ty()), 7); });
         },
         /*SwitchPercent=*/50});
  B.CreateStore(State.front(), Places->fields(To, 1).front());
}

/// A local array whose life is one iteration.
void SweepWriter::throughCell() {
  Type *Ty = usualType();
  AllocaInst *Cell = stackCell(B, ArrayType::get(Ty, 2));
  bool IsMarked = Random.chance(60);
  if (IsMarked)
    B.CreateLifetimeStart(Cell);
  for (auto [Index, V] : enumerate(Rows.promoted(Ty, 2, 1)))
    B.CreateStore(V, B.CreateConstInBoundsGEP1_32(Ty, Cell, Index));
  Value *Which = B.CreateZExt(test(), B.getInt64Ty());
  Value *Chosen = B.CreateLoad(Ty, B.CreateInBoundsGEP(Ty, Cell, Which));
  if (IsMarked)
    B.CreateLifetimeEnd(Cell);
  Records To = Random.pick(Arrays);
  Value *Stored = Rows.convert({Chosen}, To.Element).front();
  B.CreateStore(Stored, Places->fields(To, 1).front());
}

void SweepWriter::testOverflow() {
  using namespace Intrinsic;
  Type *Ty = B.getIntNTy(Random.pick({8, 16, 32, 64}));
  ID Id = Random.pick({sadd_with_overflow, uadd_with_overflow,
                       ssub_with_overflow, umul_with_overflow});
  Value *Left = term(Ty);
  Value *Both = B.CreateBinaryIntrinsic(Id, Left, term(Ty));
  Value *Result = B.CreateExtractValue(Both, 0);
  Value *Overflows = B.CreateExtractValue(Both, 1);
  Records To = Random.pick(Arrays);
  Value *Stored =
      Rows.convert({B.CreateSelect(Overflows, invariant(Ty), Result)},
                   To.Element)
          .front();
  B.CreateStore(Stored, Places->fields(To, 1).front());
}

/// On the data, or on a second bound that can be counted.
void SweepWriter::earlyExit() {
  Value *Leaves = nullptr;
  if (Random.chance(25)) {
    Leaves = B.CreateICmpEQ(Position, invariant(Position->getType()));
  } else {
    Type *Ty = usualType();
    Value *Element = term(Ty);
    Leaves = Random.chance(30)
                 ? test()
                 : B.CreateCmp(Ty->isIntegerTy() ? CmpInst::ICMP_EQ
                                                 : CmpInst::FCMP_OEQ,
                               Element, invariant(Ty));
  }
  lastValue();
  Loop->leaveIf(Leaves);
}

/// What only this uses is free to the cost model, and yet has to be vectorized.
void SweepWriter::assumption() {
  B.CreateAssumption(
      B.CreateICmpULT(Position, ConstantInt::get(Position->getType(),
                                                 Limit + Random.below(2))));
  statement();
}

void SweepWriter::statement() {
  (this->*Statements[Random.weighted(Weights)].first)();
}

Row SweepWriter::write() {
  IntegerType *Ty = B.getIntNTy(Random.pick({64, 64, 64, 32}));
  auto Number = [&](int64_t N) { return ConstantInt::getSigned(Ty, N); };
  Value *Trips = Random.chance(35) ? Number(Limit) : B.tripCount(Ty, Limit);
  if (Random.chance(isa<Constant>(Trips) ? 25 : 60))
    Trips = hidden(B, Trips);
  int64_t Step = Random.chance(75) ? 1 : Random.pick({-1, -1, -1, 2, 3, -2});
  Value *Span = std::abs(Step) == 1
                    ? Trips
                    : B.CreateNSWMul(Trips, Number(std::abs(Step)));
  Value *Low = Number(Random.chance(75) ? 0 : Random.pick({1, 3, -5, 100}));
  Value *High =
      cast<Constant>(Low)->isNullValue() ? Span : B.CreateNSWAdd(Span, Low);
  CmpInst::Predicate Continues = Random.chance(50) ? CmpInst::ICMP_NE
                                 : Step > 0        ? CmpInst::ICMP_SLT
                                                   : CmpInst::ICMP_SGT;
  CountedLoop Own(B,
                  {.Start = Step > 0 ? Low : High,
                   .Step = Number(Step),
                   .End = Step > 0 ? High : Low,
                   .Continues = Continues,
                   .NoSignedWrap = Random.chance(85)},
                  Random.chance(70) ? LoopForm::DoWhile : LoopForm::Guarded);
  Loop = &Own;
  Position = Own.index();
  if (Step != 1 || High != Span) {
    PHINode *Phi = Own.carry(Number(0));
    Own.setNext(Phi, B.CreateAdd(Phi, Number(1), "", true, true));
    Position = Phi;
  }
  Streams Reached(B, Own, Position, Trips, Limit, Arrays);
  Places = &Reached;
  inArm([&] {
    for (int Left = Random.pick({1, 1, 1, 2, 2, 3, 4}); Left; --Left)
      statement();
    return Row();
  });
  Own.close();
  return Row(Own.Carried);
}

static void draft(Builder &B) {
  B.begin({});
  // The tail is then folded, and nothing is tested at run time.
  if (B.Random.chance(8))
    B.GetInsertBlock()->getParent()->addFnAttr(Attribute::OptimizeForSize);
  SweepWriter Writer(B);
  Row Results = Writer.write();
  if (B.Random.chance(10))
    Results.append(Writer.write());
  // Memory holds them, since C cannot return several.
  constexpr unsigned Apart = 16;
  erase_if(Results, [&](Value *V) {
    return B.Random.chance(V->getType()->isPointerTy() ? 100 : 12);
  });
  Value *Out = Results.size() > 1
                   ? B.addBuffer(Apart * Results.size(), Align(8), true)
                   : nullptr;
  for (; Results.size() > 1; Results.pop_back())
    B.CreateStore(Results.back(),
                  B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Out,
                                               Apart * (Results.size() - 1)));
  B.finish(Results);
}

const Family dissent::SweepsFamily = {
    .Name = "sweeps",
    .Draft = draft,
    .BatchSize = 8,
    .Weight = 20,
    .Pipelines = "loop-vectorize loop-vectorize "
                 "early-cse,instcombine,loop-vectorize "
                 "simplifycfg,instcombine,loop-vectorize,instcombine",
    .EmulatedPercent = 45,
    .WantsVectorUnit = true};
