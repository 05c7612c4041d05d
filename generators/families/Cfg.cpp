//===- Cfg.cpp - Branches, switches and webs of phis ----------------------===//
//
// A few variables flow through a web of blocks (BlockWeb.h). The blocks hold so
// little that LLVM threads, merges and speculates them, and their conditions
// are related, so that one often decides another.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/BlockWeb.h"

using namespace dissent;

namespace {
class Flow {
public:
  explicit Flow(Builder &B);
  void draft();

  // Statements.
  void compute();
  void assignConstant();
  void exchange();
  void select();
  void freezeVariable();
  void freezePoison();
  void repeatOperation();
  void twinArms();
  void guardedDivision();
  void guardedPoison();
  void guardedLoad();
  void store();
  void pointerPhi();
  void table();
  void deadEnd();

  // Conditions.
  Value *anyTest() { return B.condition(); }
  Value *variableTest();
  Value *relatedTest();
  Value *earlierTest();
  Value *combinedTest();
  Value *frozenTest();
  Value *decidedTest();

private:
  Value *&anyVariable() { return State[Random.below(State.size())]; }
  Value *&integerVariable();
  Constant *number(uint64_t N) const { return ConstantInt::get(Ty, N); }
  Value *label();
  Value *compare(Value *Left, Value *Right);
  Value *condition();
  Value *selector();
  Value *mayBePoison(Value *From);
  Value *cell(Value *Index);
  void assignIf(Value *Condition, function_ref<Value *()> Compute);
  void statements(unsigned Count);

  Builder &B;
  Choices &Random;
  /// The type of the first variable, and of the cells of the buffer.
  IntegerType *Ty;
  SmallVector<unsigned> StatementWeights, TestWeights;
  Variables State;
  Value *Buffer = nullptr;
};
} // namespace

static constexpr unsigned CellCount = 4;

static constexpr std::pair<void (Flow::*)(), unsigned> Statements[] = {
    {&Flow::compute, 10},        {&Flow::assignConstant, 8},
    {&Flow::exchange, 3},        {&Flow::select, 6},
    {&Flow::freezeVariable, 3},  {&Flow::freezePoison, 1},
    {&Flow::repeatOperation, 3}, {&Flow::twinArms, 3},
    {&Flow::guardedDivision, 2}, {&Flow::guardedPoison, 3},
    {&Flow::guardedLoad, 2},     {&Flow::store, 4},
    {&Flow::pointerPhi, 1},      {&Flow::table, 2},
    {&Flow::deadEnd, 1}};

static constexpr std::pair<Value *(Flow::*)(), unsigned> Tests[] = {
    {&Flow::anyTest, 5},     {&Flow::variableTest, 8}, {&Flow::relatedTest, 5},
    {&Flow::earlierTest, 3}, {&Flow::combinedTest, 3}, {&Flow::frozenTest, 3},
    {&Flow::decidedTest, 1}};

Flow::Flow(Builder &B)
    : B(B), Random(B.Random),
      Ty(B.getIntNTy(Random.pick({8, 8, 16, 32, 32, 32, 64}))),
      StatementWeights(B.swarm(to_vector(make_second_range(Statements)))),
      TestWeights(B.swarm(to_vector(make_second_range(Tests)))) {}

Value *&Flow::integerVariable() {
  Value *&Chosen = anyVariable();
  return Chosen->getType() == Ty ? Chosen : State.front();
}

/// Small constants recur, so that a test of a phi is often known on an edge.
Value *Flow::label() {
  return Random.chance(60) ? number(Random.below(4)) : B.constant(Ty);
}

Value *Flow::compare(Value *Left, Value *Right) {
  auto Predicate = CmpInst::Predicate(
      Random.between(CmpInst::ICMP_EQ,
                     Random.chance(25) ? CmpInst::ICMP_NE : CmpInst::ICMP_SLE));
  return B.keep(B.decorate(B.CreateICmp(Predicate, Left, Right)));
}

Value *Flow::variableTest() {
  Value *Tested = integerVariable();
  if (isa<Constant>(Tested))
    Tested = B.variable(Ty);
  return compare(Tested, Random.chance(75) ? label() : B.variable(Ty));
}

/// Tests the operands of an earlier comparison again, or their neighbours.
Value *Flow::relatedTest() {
  auto *Earlier = cast_or_null<ICmpInst>(B.find(IsaPred<ICmpInst>));
  if (!Earlier)
    return variableTest();
  Value *Left = Earlier->getOperand(0), *Right = Earlier->getOperand(1);
  Constant *Nudge =
      ConstantInt::get(Left->getType(), Random.pick({1, -1}), true, true);
  if (Random.chance(25))
    Left = B.decorate(B.CreateAdd(Left, Nudge));
  if (auto *Bound = dyn_cast<ConstantInt>(Right); Bound && Random.chance(50))
    Right = B.getInt(Bound->getValue() + Nudge->getUniqueInteger());
  return compare(Left, Right);
}

Value *Flow::earlierTest() {
  Value *Earlier =
      B.find([](Value *V) { return V->getType()->isIntegerTy(1); });
  if (!Earlier)
    return variableTest();
  return Random.chance(25) ? B.CreateNot(Earlier) : Earlier;
}

/// The second test may be poison where the first one decides.
Value *Flow::combinedTest() {
  Value *First = variableTest(), *Second = nullptr;
  Instruction::BinaryOps Opcode =
      Random.pick({Instruction::And, Instruction::Or});
  if (Random.chance(40))
    return B.keep(B.CreateBinOp(Opcode, First, relatedTest()));
  if (Random.chance(50)) {
    Second = relatedTest();
  } else {
    Value *Risky = mayBePoison(B.variable(Ty));
    Second = compare(Risky, label());
  }
  return B.keep(B.CreateLogicalOp(Opcode, First, Second));
}

Value *Flow::frozenTest() {
  Value *Tested = integerVariable();
  if (isa<Constant>(Tested) || Random.chance(35))
    Tested = mayBePoison(B.variable(Ty));
  if (Random.chance(30))
    return compare(B.keep(B.CreateFreeze(Tested)), label());
  Value *Bound = number(Random.between(1, 3));
  Value *Test = B.CreateICmp(
      Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_SLT, CmpInst::ICMP_UGT}),
      Tested, Bound);
  return B.keep(B.CreateFreeze(Test));
}

/// Leaves one edge never taken, which LLVM may or may not see.
Value *Flow::decidedTest() {
  if (Random.chance(30))
    return B.getInt1(Random.chance(50));
  Value *X = B.variable(Ty);
  // No square is 2 or 3 modulo 4.
  Value *Residue = B.CreateAnd(B.CreateMul(X, X), 3);
  Value *Impossible = number(Random.between(2, 3));
  return B.CreateICmp(Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE}),
                      Residue, Impossible);
}

Value *Flow::condition() {
  return (this->*Tests[Random.weighted(TestWeights)].first)();
}

Value *Flow::selector() {
  Value *Chosen = integerVariable();
  if (isa<Constant>(Chosen))
    Chosen = B.variable(Ty);
  if (Random.chance(15))
    Chosen = B.CreateFreeze(Chosen);
  return Random.chance(35) ? B.CreateAnd(Chosen, Random.pick({3, 7})) : Chosen;
}

Value *Flow::mayBePoison(Value *From) {
  Value *Other = B.operand(Ty);
  return Random.chance(50)   ? B.CreateNSWAdd(From, Other)
         : Random.chance(50) ? B.CreateNUWSub(From, Other)
                             : B.CreateNSWMul(From, Other);
}

Value *Flow::cell(Value *Index) {
  const DataLayout &Layout = B.M.getDataLayout();
  if (!Buffer)
    Buffer = B.addBuffer(CellCount * Layout.getTypeAllocSize(Ty),
                         Layout.getABITypeAlign(Ty), Random.chance(50));
  return B.decorate(B.CreateGEP(Ty, Buffer, Index));
}

/// A triangle or a diamond whose one arm is a candidate for speculation.
void Flow::assignIf(Value *Condition, function_ref<Value *()> Compute) {
  Value *&Target = integerVariable();
  Value *Otherwise = Random.chance(60) ? Target : label();
  Target = B.diamond(
                Condition, [&] { return Variables{Compute()}; },
                [&] { return Variables{Otherwise}; })
               .front();
}

void Flow::compute() {
  Value *&Target = anyVariable();
  if (!isa<Constant>(Target))
    B.keep(Target);
  Target = B.arithmetic(Target->getType());
}

void Flow::assignConstant() {
  Value *&Target = anyVariable();
  Target = Target->getType() == Ty ? label() : B.constant(Target->getType());
}

void Flow::exchange() {
  Value *&First = anyVariable(), *&Second = anyVariable();
  if (&First != &Second && First->getType() == Second->getType())
    std::swap(First, Second);
  else
    First = B.variable(First->getType());
}

void Flow::select() {
  Value *Condition = condition();
  if (Random.chance(20)) {
    Value *Risky = mayBePoison(B.variable(Ty));
    Condition = B.CreateICmpSGT(Risky, label());
  }
  Value *&Target = anyVariable();
  Type *Own = Target->getType();
  Value *First = Own == Ty ? label() : B.operand(Own);
  Value *Second = Random.chance(50) ? Target : B.operand(Own);
  if (Random.chance(50))
    std::swap(First, Second);
  Target = B.keep(B.decorate(B.CreateSelect(Condition, First, Second)));
}

void Flow::freezeVariable() {
  Value *&Target = anyVariable();
  Target = B.keep(B.CreateFreeze(Target));
}

/// Freezes a phi with one edge that may bring poison.
void Flow::freezePoison() {
  Value *Frozen = nullptr;
  if (Random.chance(50)) {
    Frozen = B.frozenPoison(Ty);
  } else {
    assignIf(condition(), [&] { return mayBePoison(B.variable(Ty)); });
    Frozen = B.CreateFreeze(B.pool().back());
    Frozen = B.keep(B.CreateAnd(Frozen, Random.pick({1, 3, 6})));
  }
  integerVariable() = Frozen;
}

/// An earlier operation again, with other flags: a redundancy to remove.
void Flow::repeatOperation() {
  Value *&Target = anyVariable();
  Value *Earlier = B.find([&](Value *V) {
    return isa<BinaryOperator>(V) && V->getType() == Target->getType();
  });
  if (!Earlier)
    return compute();
  Target = B.keep(B.decorate(B.Insert(cast<Instruction>(Earlier)->clone())));
}

/// Two arms that nearly agree, to be hoisted or sunk.
void Flow::twinArms() {
  Value *Condition = condition(), *&Target = anyVariable();
  Type *Own = Target->getType();
  Value *Left = B.variable(Own), *Right = B.operand(Own);
  Instruction::BinaryOps Opcode =
      Own->isIntOrIntVectorTy()
          ? Random.pick({Instruction::Add, Instruction::Sub, Instruction::Mul,
                         Instruction::Or})
          : Random.pick({Instruction::FAdd, Instruction::FSub});
  bool Stores = Own == Ty && Random.chance(30);
  auto Arm = [&] {
    Value *Other = Random.chance(60) ? Right : B.operand(Own);
    Value *Result =
        B.decorate(Random.chance(85) ? B.CreateBinOp(Opcode, Left, Other)
                                     : B.CreateBinOp(Opcode, Other, Left));
    if (Stores)
      B.CreateStore(Result, cell(number(Random.chance(25))));
    return Variables{Result};
  };
  Target = B.diamond(Condition, Arm, Arm).front();
}

/// Undefined without its guard.
void Flow::guardedDivision() {
  Value *Dividend = B.variable(Ty), *Divisor = B.variable(Ty);
  bool Signed = Random.chance(50);
  Value *Safe =
      Signed ? B.CreateICmpSGT(Divisor, number(0)) : B.CreateIsNotNull(Divisor);
  if (Signed && Random.chance(30)) {
    Divisor = Constant::getAllOnesValue(Ty);
    Safe = B.CreateICmpNE(
        Dividend, B.getInt(APInt::getSignedMinValue(Ty->getBitWidth())));
  }
  assignIf(B.keep(Safe), [&] {
    return B.CreateBinOp(
        Signed ? Random.pick({Instruction::SDiv, Instruction::SRem})
               : Random.pick({Instruction::UDiv, Instruction::URem}),
        Dividend, Divisor);
  });
}

/// Poison without its guard.
void Flow::guardedPoison() {
  Value *X = B.variable(Ty), *Y = B.operand(Ty);
  enum Risk { Shift, Difference, Increment, DisjointOr, ZeroCount };
  switch (Random.pick({Shift, Difference, Increment, DisjointOr, ZeroCount})) {
  case Shift:
    return assignIf(B.keep(B.CreateICmpULT(X, number(Ty->getBitWidth()))),
                    [&] { return B.CreateShl(Y, X); });
  case Difference:
    return assignIf(B.keep(B.CreateICmpUGE(X, Y)),
                    [&] { return B.CreateNUWSub(X, Y); });
  case Increment:
    return assignIf(B.keep(B.CreateICmpSLT(X, Y)),
                    [&] { return B.CreateNSWAdd(X, number(1)); });
  case DisjointOr:
    return assignIf(B.keep(B.CreateIsNull(B.CreateAnd(X, Y))),
                    [&] { return B.CreateOr(X, Y, "", /*IsDisjoint=*/true); });
  case ZeroCount:
    return assignIf(B.keep(B.CreateIsNotNull(X)), [&] {
      return B.CreateBinaryIntrinsic(
          Random.pick({Intrinsic::cttz, Intrinsic::ctlz}), X, B.getTrue());
    });
  }
}

/// Either out of bounds without its guard, or safe to speculate.
void Flow::guardedLoad() {
  bool Varies = Random.chance(50);
  Value *Index = Varies ? B.variable(Ty) : number(Random.below(CellCount));
  assignIf(Varies ? B.CreateICmpULT(Index, number(CellCount)) : condition(),
           [&] { return B.CreateLoad(Ty, cell(Index)); });
}

void Flow::store() {
  Value *At = cell(number(Random.below(2)));
  if (Random.chance(30))
    B.keep(B.CreateLoad(Ty, At));
  B.CreateStore(integerVariable(), At);
}

void Flow::pointerPhi() {
  auto Arm = [&] { return Variables{cell(number(Random.below(CellCount)))}; };
  Value *At = B.diamond(condition(), Arm, Arm).front();
  Value *&Target = integerVariable();
  if (Random.chance(50))
    B.CreateStore(Target, At);
  else
    Target = B.keep(B.CreateLoad(Ty, At));
}

/// A switch that only picks constants, to become a table or arithmetic.
void Flow::table() {
  unsigned Cases = Random.between(2, 8), Gap = Random.pick({1, 1, 1, 2, 8});
  bool Covered = Random.chance(25), Linear = Random.chance(40);
  Value *Selector = selector();
  APInt Label(Ty->getBitWidth(), 0);
  if (Covered) {
    Selector = B.CreateURem(Selector, number(Cases));
    Gap = 1;
  } else if (Random.chance(40)) {
    Label = B.constant(Ty)->getUniqueInteger();
  }
  BasicBlock *Default = B.newBlock("default"), *Join = B.newBlock("picked");
  SwitchInst *Switch = B.CreateSwitch(Selector, Default);
  Value *&Target = integerVariable();
  APInt Entry = B.constant(Ty)->getUniqueInteger();
  APInt Slope = B.constant(Ty)->getUniqueInteger();
  SmallVector<std::pair<Value *, BasicBlock *>> Edges;
  for (unsigned Case = 0; Case < Cases; ++Case, Label += Gap, Entry += Slope) {
    B.SetInsertPoint(B.newBlock("case"));
    Switch->addCase(B.getInt(Label), B.GetInsertBlock());
    Edges.emplace_back(Linear ? B.getInt(Entry) : label(), B.GetInsertBlock());
    B.CreateBr(Join);
  }
  B.SetInsertPoint(Default);
  if (Covered) {
    B.CreateUnreachable();
  } else {
    Edges.emplace_back(Random.chance(50) ? Target : label(), Default);
    B.CreateBr(Join);
  }
  B.SetInsertPoint(Join);
  PHINode *Picked = B.keep(B.CreatePHI(Ty, Edges.size()));
  addIncomingShuffled(Random, *Picked, std::move(Edges));
  Target = Picked;
}

/// Rules out one value of a parameter, by an edge to unreachable or by assume.
void Flow::deadEnd() {
  Value *Given =
      B.find([&](Value *V) { return isa<Argument>(V) && V->getType() == Ty; });
  Value *Fine = B.keep(B.CreateICmpNE(Given, label()));
  if (Random.chance(50)) {
    B.CreateAssumption(Fine);
    return;
  }
  BasicBlock *Never = B.newBlock("never"), *Onward = B.newBlock("onward");
  B.CreateCondBr(Fine, Onward, Never);
  B.SetInsertPoint(Never);
  B.CreateUnreachable();
  B.SetInsertPoint(Onward);
}

void Flow::statements(unsigned Count) {
  for (; Count; --Count)
    (this->*Statements[Random.weighted(StatementWeights)].first)();
}

void Flow::draft() {
  B.begin({Ty, Ty});
  State.push_back(B.variable(Ty));
  for (int Left = Random.pick({0, 1, 1, 2}); Left; --Left)
    State.push_back(B.operand(
        Random.pick<Type *>({Ty, Ty, Ty, Ty, Ty, B.getInt1Ty(), B.getInt1Ty(),
                             B.getFloatTy(), FixedVectorType::get(Ty, 2)})));
  for (int Left = Random.pick({1, 1, 2}); Left; --Left) {
    statements(Random.below(2));
    weave(B, State,
          {Random.pick({1U, 2U, 2U, 3U, 3U, 4U, 5U, 7U}),
           [&] { statements(Random.pick({0, 1, 1, 1, 2})); },
           [&] { return condition(); }, [&] { return selector(); },
           /*SwitchPercent=*/Random.pick({0U, 15U, 50U}),
           /*BackEdgePercent=*/Random.pick({0U, 0U, 15U, 35U})});
  }
  statements(Random.below(3));
  B.finish(State);
}

static void draft(Builder &B) { Flow(B).draft(); }

const Family dissent::CfgFamily = {
    "cfg",
    draft,
    32,
    10,
    "simplifycfg simplifycfg "
    "simplifycfg<switch-to-lookup;switch-range-to-icmp;forward-switch-cond> "
    "simplifycfg<hoist-common-insts;sink-common-insts> jump-threading "
    "jump-threading correlated-propagation sccp gvn gvn newgvn early-cse "
    "instcombine instcombine constraint-elimination speculative-execution "
    "gvn-hoist gvn-sink sink adce dfa-jump-threading flatten-cfg reg2mem "
    "loop-mssa(simple-loop-unswitch<nontrivial>) "
    "lower-switch function(lower-switch,fix-irreducible,unify-loop-exits)",
    /*EmulatedPercent=*/12,
    /*GpuPercent=*/0,
    /*CompiledOnlyPercent=*/6};
