//===- LaneRuns.cpp - Scalar code for the SLP vectorizer ------------------===//

#include "generators/families/LaneRuns.h"

using namespace dissent;

using Row = SmallVector<Value *>;

static Row loadRow(Places &P, size_t Count) {
  uint64_t Stride = P.sizeOf(P.Element);
  Place Start = P.inside(P.any(), Count * Stride);
  Row Loads;
  for (size_t Lane = 0; Lane < Count; ++Lane)
    Loads.push_back(P.load(P.at(Start, Lane * Stride), P.Element));
  if (P.Random.chance(10))
    std::reverse(Loads.begin(), Loads.end());
  if (P.Random.chance(15)) {
    size_t Odd = P.Random.below(Count);
    Loads[Odd] = P.Random.pick(Loads);
  }
  return Loads;
}

static Row convertRow(Places &P, Row Lanes, Type *To) {
  bool Signed = P.Random.chance(50);
  size_t Odd = P.Random.below(4 * Lanes.size());
  for (auto [Lane, V] : enumerate(Lanes))
    if (V->getType() != To)
      V = P.B.CreateIntCast(V, To, Signed != (Lane == Odd));
  return Lanes;
}

/// The second operands for \p Left.
static Row partners(Places &P, Row Left) {
  Type *Ty = Left[0]->getType();
  enum Source { Splat, Rotated, Loaded, Constants };
  switch (P.Random.pickWeighted<Source>(
      {{Splat, 1}, {Rotated, 1}, {Loaded, 2}, {Constants, 2}})) {
  case Splat:
    return Row(Left.size(), P.B.operand(Ty));
  case Rotated:
    std::rotate(Left.begin(), Left.begin() + 1, Left.end());
    return Left;
  case Loaded:
    return convertRow(P, loadRow(P, Left.size()), Ty);
  case Constants:
    for (Value *&V : Left)
      V = P.B.constant(Ty);
    return Left;
  }
  llvm_unreachable("unknown source");
}

namespace {
/// An instruction, or else an intrinsic, or else a compare and select.
struct Operation {
  std::optional<Instruction::BinaryOps> Opcode;
  Intrinsic::ID Id = Intrinsic::not_intrinsic;
  CmpInst::Predicate Predicate = CmpInst::BAD_ICMP_PREDICATE;
};
} // namespace

static Operation chooseOperation(Choices &Random, const Type *Ty) {
  using I = Instruction;
  bool IsFloat = Ty->isFloatingPointTy();
  if (Random.chance(80))
    return {IsFloat
                ? Random.pick({I::FAdd, I::FAdd, I::FSub, I::FMul, I::FDiv})
                : Random.pick({I::Add, I::Add, I::Add, I::Sub, I::Sub, I::Sub,
                               I::Mul, I::Mul, I::And, I::Or, I::Xor, I::Shl,
                               I::Shl, I::LShr, I::AShr, I::UDiv, I::SDiv})};
  if (Random.chance(50))
    return {.Id = IsFloat ? Random.pick({Intrinsic::minimum, Intrinsic::maxnum,
                                         Intrinsic::copysign})
                          : Random.pick({Intrinsic::smin, Intrinsic::smax,
                                         Intrinsic::umin, Intrinsic::umax,
                                         Intrinsic::sadd_sat,
                                         Intrinsic::usub_sat})};
  return {.Predicate = CmpInst::Predicate(
              IsFloat ? Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE)
                      : Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE))};
}

static Value *apply(Builder &B, const Operation &Op, Value *Left,
                    Value *Right) {
  Type *Ty = Left->getType();
  if (Op.Id)
    return B.CreateBinaryIntrinsic(Op.Id, Left, Right);
  if (!Op.Opcode)
    return B.CreateSelect(B.CreateCmp(Op.Predicate, Left, Right), Left, Right);
  // One bad lane would spoil the run, and settling repairs one at a time.
  if (Instruction::isShift(*Op.Opcode))
    Right = isa<Constant>(Right)
                ? ConstantInt::get(Ty, B.Random.below(Ty->getIntegerBitWidth()))
                : B.CreateAnd(Right, Ty->getIntegerBitWidth() - 1);
  else if (Instruction::isIntDivRem(*Op.Opcode))
    Right = ConstantInt::get(Ty, B.Random.between(1, 9));
  return B.CreateBinOp(*Op.Opcode, Left, Right);
}

/// What the odd lane does where the others apply \p Op.
static Value *applyOddly(Builder &B, const Operation &Op, Value *Left,
                         Value *Right) {
  using I = Instruction;
  // With a constant operand, the vectorizer can turn one into the other.
  static constexpr std::pair<I::BinaryOps, I::BinaryOps> Siblings[] = {
      {I::Add, I::Sub}, {I::Sub, I::Add},   {I::Mul, I::Shl},
      {I::Shl, I::Mul}, {I::Or, I::Add},    {I::Xor, I::Add},
      {I::And, I::Or},  {I::FAdd, I::FSub}, {I::FSub, I::FAdd}};
  for (auto [Usual, Odd] : Siblings)
    if (Op.Opcode == Usual && B.Random.chance(40))
      return B.decorate(apply(B, {Odd}, Left, Right));
  enum Oddity { Skip, Swap, Replace };
  switch (B.Random.pick({Skip, Swap, Replace, Replace})) {
  case Skip:
    return Left;
  case Swap:
    return B.decorate(apply(B, Op, Right, Left));
  case Replace:
    return B.decorate(
        apply(B, chooseOperation(B.Random, Left->getType()), Left, Right));
  }
  llvm_unreachable("unknown oddity");
}

static Row computeRow(Places &P, Row Lanes) {
  Builder &B = P.B;
  Row Right = partners(P, Lanes);
  Operation Op = chooseOperation(P.Random, Lanes[0]->getType());
  size_t Odd = P.Random.below(Lanes.size() * 3 / 2);
  // A vector instruction keeps only the flags that all its lanes share.
  Value *Model = nullptr;
  for (auto [Lane, V] : enumerate(Lanes)) {
    if (Lane == Odd) {
      V = applyOddly(B, Op, V, Right[Lane]);
      continue;
    }
    V = apply(B, Op, V, Right[Lane]);
    if (Model && P.Random.chance(90))
      cast<Instruction>(V)->copyIRFlags(Model);
    else
      Model = B.decorate(V);
  }
  return Lanes;
}

static void storeRow(Places &P, const Row &Lanes) {
  uint64_t Stride = P.sizeOf(P.Element);
  Place Start = P.inside(P.writable(), Lanes.size() * Stride);
  size_t First = P.Random.chance(20) ? P.Random.below(Lanes.size()) : 0;
  size_t Interrupted = P.Random.below(8 * Lanes.size());
  for (size_t Step = 0; Step < Lanes.size(); ++Step) {
    size_t Lane = (First + Step) % Lanes.size();
    P.store(P.at(Start, Lane * Stride), Lanes[Lane]);
    if (Step == Interrupted)
      P.read(P.any());
  }
}

static void reduceRow(Places &P, const Row &Lanes) {
  Operation Op = chooseOperation(P.Random, P.Element);
  Value *Total = Lanes[0];
  for (Value *V : drop_begin(Lanes))
    Total = P.B.decorate(apply(P.B, Op, Total, V));
  P.B.keep(Total);
}

static void gatherRow(Places &P, const Row &Lanes) {
  Value *Vector =
      PoisonValue::get(FixedVectorType::get(P.Element, Lanes.size()));
  for (auto [Lane, V] : enumerate(Lanes))
    Vector = P.B.CreateInsertElement(Vector, V, Lane);
  P.B.keep(Vector);
}

void dissent::addLaneRun(Places &P) {
  size_t Count = std::min<size_t>(P.Random.pick({2, 3, 4, 4, 4, 4, 6, 8, 8}),
                                  Places::MinBytes / P.sizeOf(P.Element));
  Row Lanes = loadRow(P, Count);
  // The vectorizer narrows what C's promotions widen.
  if (P.Element->isIntegerTy() && P.Random.chance(30))
    Lanes =
        convertRow(P, Lanes, P.B.getIntNTy(P.Random.pick({16, 32, 32, 64})));
  for (int64_t Left = P.Random.between(1, 3); Left; --Left) {
    Lanes = computeRow(P, Lanes);
    // A use outside the run needs its lane extracted.
    if (P.Random.chance(15))
      P.B.keep(P.B.CreateFreeze(P.Random.pick(Lanes)));
  }
  Lanes = convertRow(P, Lanes, P.Element);
  P.Random.pick({storeRow, storeRow, storeRow, storeRow, reduceRow, gatherRow})(
      P, Lanes);
}
