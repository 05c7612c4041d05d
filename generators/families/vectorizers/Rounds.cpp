//===- Rounds.cpp - Short loops around any idiom --------------------------===//
//
// The body is a stencil, so a recurrence may go through whatever the idioms
// have, and the vectorizer must tell a reduction from what is nearly one. Hints
// keep the vectors short, so a few rounds are enough.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/CountedLoop.h"
#include "generators/families/vectorizers/Stencil.h"

using namespace dissent;

namespace {
class RoundWriter {
public:
  explicit RoundWriter(Builder &B) : B(B) {}
  /// Gives the values that leave the loop.
  Row write();

  // Where a leaf comes from.
  Value *element(Type *Ty);
  Value *invariant(Type *Ty) { return Loop->invariant(Ty); }
  Value *counter(Type *Ty) { return B.convert(Loop->index(), Ty); }
  Value *induction(Type *Ty);
  Value *lagging(Type *Ty);
  Value *feedback(Type *Ty);
  Value *earlierValue(Type *Ty);

  // What becomes of a result.
  void store(Value *V);
  void keepLast(Value *V);
  void accumulate(Value *V);
  void remember(Value *V);
  void leave(Value *V);

private:
  Value *fromStencil(Type *Ty);
  LoopCounter chooseCounter();
  Value *address(Type *Element);
  Value *leaf(Type *Ty);
  Value *test();
  PHINode *carry(Type *Ty);
  void body();
  void addHints(Instruction &Latch);

  Builder &B;
  Choices &Random = B.Random;
  /// The counter stays within [0, Limit].
  unsigned Limit = Random.pick({4, 5, 8, 9, 12, 17});
  std::optional<CountedLoop> Loop;
  /// Those that wait for the value that the body computes.
  SmallVector<PHINode *> Open;
  Row Computed;
  bool CarriesFloat = false;
};
} // namespace

static constexpr std::pair<Value *(RoundWriter::*)(Type *), unsigned> Leaves[] =
    {{&RoundWriter::element, 10},    {&RoundWriter::invariant, 6},
     {&RoundWriter::counter, 5},     {&RoundWriter::induction, 3},
     {&RoundWriter::lagging, 2},     {&RoundWriter::feedback, 4},
     {&RoundWriter::earlierValue, 3}};

static constexpr std::pair<void (RoundWriter::*)(Value *), unsigned> Sinks[] = {
    {&RoundWriter::store, 6},
    {&RoundWriter::keepLast, 3},
    {&RoundWriter::accumulate, 7},
    {&RoundWriter::remember, 3},
    {&RoundWriter::leave, 2}};

/// It may be poison where the loop never comes to use it.
Value *RoundWriter::fromStencil(Type *Ty) {
  Stencil Before(B, Random.between(1, 2));
  Row Given;
  for (Type *Leaf : Before.leafTypes())
    Given.push_back(B.variable(Leaf));
  return B.convert(Before.stamp(Given).front(), Ty);
}

LoopCounter RoundWriter::chooseCounter() {
  IntegerType *Ty = B.getIntNTy(Random.pick({64, 64, 64, 32, 32, 16, 8}));
  auto Number = [&](int64_t N) { return ConstantInt::getSigned(Ty, N); };
  auto UpTo = [&](unsigned Most) {
    return B.CreateNUWAdd(B.CreateAnd(fromStencil(Ty), bit_floor(Most) - 1),
                          Number(1));
  };
  Value *Trips = Random.chance(35)   ? Number(Random.between(1, Limit))
                 : Random.chance(80) ? B.tripCount(Ty, Limit)
                                     : UpTo(Limit);
  LoopCounter Counter{
      Number(0), Number(1), Trips,
      Random.pick({CmpInst::ICMP_NE, CmpInst::ICMP_ULT, CmpInst::ICMP_SLT})};
  if (Random.chance(15))
    Counter = {Trips, Number(-1), Number(0),
               Random.pick({CmpInst::ICMP_NE, CmpInst::ICMP_SGT})};
  else if (Counter.Continues != CmpInst::ICMP_NE && Random.chance(25))
    Counter.Step = Random.chance(50) ? Number(Random.between(2, 3)) : UpTo(4);
  Counter.NoSignedWrap = Random.chance(70);
  Counter.NoUnsignedWrap = Counter.End == Trips && Random.chance(70);
  return Counter;
}

Value *RoundWriter::address(Type *Element) {
  unsigned Bytes = Element->getScalarSizeInBits() / 8,
           Stride = Random.pick({1, 1, 1, 1, 1, 1, 2, 3});
  // With one to spare, loads are known to be safe whatever the counter is.
  Value *Base = B.addBuffer(uint64_t(Limit + 1) * Stride * Bytes, Align(Bytes),
                            /*NoAlias=*/true);
  Value *Index =
      Random.chance(8)
          ? B.getInt64(0)
          : B.CreateIntCast(Loop->index(), B.getInt64Ty(), Random.chance(50));
  return B.CreateInBoundsGEP(
      Stride > 1 ? ArrayType::get(Element, Stride) : Element, Base, Index);
}

Value *RoundWriter::element(Type *Ty) {
  Type *Element = storageFor(Ty);
  return B.convert(B.CreateLoad(Element, address(Element)), Ty);
}

PHINode *RoundWriter::carry(Type *Ty) {
  CarriesFloat |= Ty->isFloatingPointTy();
  return Loop->carry(invariant(Ty));
}

Value *RoundWriter::induction(Type *Ty) {
  PHINode *Phi = carry(Ty);
  using I = Instruction;
  I::BinaryOps Opcode = Ty->isIntegerTy()
                            ? Random.pick({I::Add, I::Add, I::Sub})
                            : Random.pick({I::FAdd, I::FSub});
  Value *Next = B.decorate(B.CreateBinOp(Opcode, Phi, invariant(Ty)));
  Loop->setNext(Phi, Next);
  return Random.chance(65) ? Phi : Next;
}

Value *RoundWriter::lagging(Type *Ty) {
  PHINode *Phi = Loop->carry(invariant(Ty));
  Loop->setNext(Phi, leaf(Ty));
  return Phi;
}

Value *RoundWriter::feedback(Type *Ty) { return Open.emplace_back(carry(Ty)); }

Value *RoundWriter::earlierValue(Type *Ty) {
  return Computed.empty() ? element(Ty) : B.convert(Random.pick(Computed), Ty);
}

Value *RoundWriter::leaf(Type *Ty) {
  if (!Ty->isIntegerTy() && !Ty->isFloatingPointTy())
    return invariant(Ty);
  Type *From = Ty->isIntegerTy() && Random.chance(20)
                   ? B.getIntNTy(Random.pick({8, 8, 16, 32}))
                   : Ty;
  return Computed.emplace_back(
      B.convert((this->*Random.pickWeighted(Leaves))(From), Ty));
}

Value *RoundWriter::test() {
  Value *Tested = Random.chance(50) && !Computed.empty()
                      ? Random.pick(Computed)
                      : leaf(B.getIntNTy(Random.pick({1, 8, 8, 32})));
  Type *Ty = Tested->getType();
  if (Ty->isIntegerTy(1))
    return Tested;
  auto Predicate = CmpInst::Predicate(
      Ty->isIntegerTy() ? Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
                        : Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  return B.decorate(B.CreateCmp(Predicate, Tested, invariant(Ty)));
}

void RoundWriter::store(Value *V) {
  Value *Stored = B.convert(V, storageFor(V->getType()));
  auto Store = [&] {
    B.CreateStore(Stored, address(Stored->getType()));
    return Row();
  };
  if (Random.chance(25))
    B.diamond(test(), Store, [] { return Row(); });
  else
    Store();
}

void RoundWriter::keepLast(Value *V) {
  Loop->setNext(Loop->carry(invariant(V->getType())), V);
}

void RoundWriter::accumulate(Value *V) {
  if (V->getType()->isIntegerTy() && Random.chance(30))
    V = B.convert(V, B.getIntNTy(Random.pick({1, 8, 16, 32, 32, 64})));
  Type *Ty = V->getType();
  RowWriter Joiner(B, nullptr);
  RowOperation Op = Joiner.reductionOf(Ty);
  PHINode *Phi = carry(Ty);
  Value *Total = Phi;
  do {
    Value *Next = B.decorate(Random.chance(75) ? Joiner.apply(Op, Total, V)
                                               : Joiner.apply(Op, V, Total));
    Total = Random.chance(25) ? B.decorate(B.CreateSelect(test(), Next, Total))
                              : Next;
    if (Random.chance(15))
      Op = Joiner.reductionOf(Ty);
    V = earlierValue(Ty);
  } while (Random.chance(25));
  if (Ty->isIntegerTy() && Random.chance(10))
    Total =
        B.convert(B.convert(Total, B.getIntNTy(Random.pick({1, 8, 16}))), Ty);
  Loop->setNext(Phi, Total);
  if (Random.chance(8))
    Random.chance(50) ? store(Total) : keepLast(Phi);
}

/// Whether a test of \p V ever held, or where it last did.
void RoundWriter::remember(Value *V) {
  Computed.push_back(V);
  Value *Found = V->getType()->isIntegerTy(1) ? V : test();
  Type *Ty = Random.chance(50) ? Loop->index()->getType() : B.integerType();
  Value *Mark = Random.chance(40)   ? invariant(Ty)
                : Random.chance(60) ? counter(Ty)
                                    : induction(Ty);
  PHINode *Phi = carry(Ty);
  Loop->setNext(Phi, Random.chance(60) ? B.CreateSelect(Found, Mark, Phi)
                                       : B.CreateSelect(Found, Phi, Mark));
}

void RoundWriter::leave(Value *V) {
  keepLast(Random.pick({V, Computed.front(), counter(B.getInt32Ty())}));
  Computed.push_back(V);
  Loop->leaveIf(V->getType()->isIntegerTy(1) ? V : test());
}

void RoundWriter::body() {
  Stencil Body(B, Random.pick({1, 1, 1, 2, 3, 5}));
  Row Given, Made;
  for (Type *Ty : Body.leafTypes())
    Given.push_back(leaf(Ty));
  if (Random.chance(20)) {
    auto Otherwise = [&] {
      Row Kept;
      for (Type *Ty : Body.valueTypes()) {
        auto *Same =
            find_if(Given, [&](Value *V) { return V->getType() == Ty; });
        Kept.push_back(
            Same != Given.end() && Random.chance(60) ? *Same : invariant(Ty));
      }
      return Kept;
    };
    Made = B.diamond(test(), [&] { return Body.stamp(Given); }, Otherwise);
  } else {
    Made = Body.stamp(Given);
  }
  bool FeedsBack = !Open.empty();
  for (PHINode *Phi : std::exchange(Open, {}))
    Loop->setNext(
        Phi, B.convert(Made[Body.pickValue(Phi->getType())], Phi->getType()));
  Computed.append(Made);
  // Any other use would keep it from being a reduction.
  if (!FeedsBack || Random.chance(30))
    for (Value *V : ArrayRef(Made).take_front(Body.resultCount()))
      (this->*Random.pickWeighted(Sinks))(V);
}

void RoundWriter::addHints(Instruction &Latch) {
  // To force it also permits regrouping of unflagged float arithmetic.
  if (!CarriesFloat && Random.chance(85)) {
    addLoopHint(Latch, "vectorize.enable", B.getTrue());
    addLoopHint(Latch, "vectorize.width",
                B.getInt32(Random.pick({1, 2, 2, 4, 4})));
    if (Random.chance(15))
      addLoopHint(Latch, "vectorize.scalable.enable", B.getTrue());
  }
  if (Random.chance(60))
    addLoopHint(Latch, "interleave.count",
                B.getInt32(Random.pick({1, 2, 2, 3})));
  if (Random.chance(30))
    addLoopHint(Latch, "vectorize.predicate.enable", B.getTrue());
}

Row RoundWriter::write() {
  LoopCounter Counter = chooseCounter();
  Loop.emplace(
      B, Counter,
      Random.pick({LoopForm::DoWhile, LoopForm::DoWhile, LoopForm::DoWhile,
                   LoopForm::Guarded, LoopForm::While}));
  if (Random.chance(8))
    Loop->leaveIf(Random.chance(50)
                      ? invariant(B.getInt1Ty())
                      : B.CreateICmpEQ(Loop->index(),
                                       invariant(Loop->index()->getType())));
  do
    body();
  while (Random.chance(20));
  addHints(*Loop->close());
  return Row(Loop->Carried);
}

static void draft(Builder &B) {
  B.begin({});
  Row Results = RoundWriter(B).write();
  // What is used after the loop is vectorized in another way.
  erase_if(Results, [&](Value *) { return B.Random.chance(15); });
  B.finish(Results);
}

const Family dissent::RoundsFamily = {
    .Name = "rounds",
    .Draft = draft,
    .BatchSize = 24,
    .Weight = 16,
    .Pipelines = "loop-vectorize loop-vectorize loop-vectorize "
                 "loop-mssa(licm),loop-vectorize "
                 "instcombine,loop(loop-rotate),loop-vectorize,instcombine",
    .EmulatedPercent = 25,
    .WantsVectorUnit = true,
    .Boldly = "-force-target-instruction-cost=1"};
