//===- Rows.cpp - Statements that are nearly alike ------------------------===//

#include "generators/families/vectorizers/Rows.h"

using namespace dissent;

using Op = Instruction;

static constexpr std::pair<RowOperation, unsigned> IntegerOperations[] = {
    {{Op::Add}, 10},
    {{Op::Sub}, 7},
    {{Op::Mul}, 5},
    {{Op::And}, 4},
    {{Op::Or}, 4},
    {{Op::Xor}, 4},
    {{Op::Shl}, 4},
    {{Op::LShr}, 3},
    {{Op::AShr}, 3},
    {{Op::UDiv}, 1},
    {{Op::SDiv}, 1},
    {{Op::URem}, 1},
    {{Op::SRem}, 1},
    {{.Id = Intrinsic::smin}, 1},
    {{.Id = Intrinsic::smax}, 1},
    {{.Id = Intrinsic::umin}, 1},
    {{.Id = Intrinsic::umax}, 1},
    {{.Id = Intrinsic::sadd_sat}, 1},
    {{.Id = Intrinsic::usub_sat}, 1},
    {{.Predicate = CmpInst::ICMP_SGT}, 1},
    {{.Predicate = CmpInst::ICMP_ULT}, 1}};

static constexpr std::pair<RowOperation, unsigned> FloatOperations[] = {
    {{Op::FAdd}, 10},
    {{Op::FSub}, 7},
    {{Op::FMul}, 8},
    {{Op::FDiv}, 2},
    {{.Id = Intrinsic::minnum}, 1},
    {{.Id = Intrinsic::maximum}, 1},
    {{.Id = Intrinsic::copysign}, 1},
    {{.Predicate = CmpInst::FCMP_OGT}, 1},
    {{.Predicate = CmpInst::FCMP_ULE}, 1}};

const std::pair<RowWriter::Node, unsigned> RowWriter::Nodes[] = {
    {&RowWriter::binary, 14},   {&RowWriter::unary, 2},
    {&RowWriter::ternary, 1},   {&RowWriter::choice, 3},
    {&RowWriter::converted, 5}, {&RowWriter::truth, 1},
    {&RowWriter::clamped, 1},   {&RowWriter::mixed, 2}};

RowWriter::RowWriter(Builder &B, Source Read)
    : OddPercent(B.Random.pick({0, 10, 10, 25, 25, 50})), B(B),
      Random(B.Random), Read(std::move(Read)),
      NodeWeights(B.swarm(to_vector(make_second_range(Nodes)))),
      OperationWeights(
          B.swarm(to_vector(make_second_range(IntegerOperations)))),
      FloatPercent(Random.pick({0, 0, 0, 0, 15, 90})),
      ReusePercent(Random.pick({10, 30, 30, 60})),
      PromisePercent(Random.pick({0, 0, 10, 30})) {
  NodeWeights.front() += Nodes[0].second / 2;
}

Type *RowWriter::numberType() {
  if (Random.chance(FloatPercent))
    return Random.chance(50) ? B.getFloatTy() : B.getDoubleTy();
  return B.getIntNTy(Random.pick({8, 8, 16, 16, 32, 32, 32, 64, 64}));
}

Value *RowWriter::promise(Value *V) {
  return Random.chance(PromisePercent) ? B.decorate(V) : V;
}

uint64_t RowWriter::oddLanes(size_t Count) {
  if (Count == 1 || !Random.chance(OddPercent))
    return 0;
  constexpr uint64_t EverySecond = 0x5555555555555555;
  uint64_t Half = maskTrailingOnes<uint64_t>(Count / 2);
  return Random.chance(60) ? uint64_t(1) << Random.below(Count)
                           : Random.pick({EverySecond, ~EverySecond, Half,
                                          ~Half, Random.word()});
}

Value *RowWriter::cast(Value *V, Type *To, bool Signed) {
  Type *From = V->getType();
  if (From == To)
    return V;
  if (From->isIntegerTy())
    return To->isIntegerTy() ? B.CreateIntCast(V, To, Signed)
           : Signed          ? B.CreateSIToFP(V, To)
                             : B.CreateUIToFP(V, To);
  if (!To->isIntegerTy())
    return B.CreateFPCast(V, To);
  // Out of range the result would be poison.
  Value *Fits = B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, V),
                                ConstantFP::get(From, 127));
  return B.CreateFPToSI(B.CreateSelect(Fits, V, ConstantFP::get(From, 1)), To);
}

Row RowWriter::convert(Row Lanes, Type *To) {
  bool Signed = Random.chance(50);
  uint64_t Odd = oddLanes(Lanes.size());
  // A value that several lanes have is converted once, as CSE would leave it.
  SmallDenseMap<Value *, Value *> Done;
  for (auto [Lane, V] : enumerate(Lanes)) {
    Value *&Own = Done[V];
    if (!Own)
      Own = isa<Constant>(V) && V->getType() != To
                ? B.constant(To)
                : cast(V, To, Signed != bool(Odd >> Lane & 1));
    V = Own;
  }
  return Lanes;
}

Row RowWriter::constants(Type *Ty, size_t Count) {
  auto Any = [&]() -> Value * {
    if (Random.chance(45))
      return B.constant(Ty);
    int Small = Random.pick({0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 16});
    return Ty->isIntegerTy() ? ConstantInt::getSigned(Ty, Small)
                             : ConstantFP::get(Ty, Small);
  };
  Row Lanes(Count, Any());
  uint64_t Odd = Random.chance(35) ? ~uint64_t(0) : oddLanes(Count);
  for (auto [Lane, V] : enumerate(Lanes))
    if (Odd >> Lane & 1)
      V = Any();
  return Lanes;
}

Row RowWriter::rearrange(const Row &Lanes, size_t Count) {
  enum Order { Same, Reversed, Rotated, Paired, Doubled, Splat, Any, Shuffled };
  auto Chosen = Random.pickWeighted<Order>({{Same, 8},
                                            {Reversed, 1},
                                            {Rotated, 2},
                                            {Paired, 1},
                                            {Doubled, 1},
                                            {Splat, 1},
                                            {Any, 2},
                                            {Shuffled, 1}});
  size_t Size = Lanes.size(), Turn = Random.below(Size);
  Row Result;
  for (size_t Lane : seq(Count)) {
    size_t From[] = {Lane,
                     Size * Count - 1 - Lane,
                     Lane + Turn,
                     Lane ^ 1,
                     Lane / 2,
                     Turn,
                     Chosen == Any ? Random.below(Size) : 0,
                     Lane};
    Result.push_back(Lanes[From[Chosen] % Size]);
    if (Chosen == Shuffled)
      std::swap(Result.back(), Result[Random.below(Lane + 1)]);
  }
  return Result;
}

Row RowWriter::reuse(size_t Count) {
  Row Lanes =
      Random.pick(shared().take_back(Random.chance(50) ? 3 : Shared.size()));
  if (Lanes.size() < Count && Random.chance(50))
    if (Row More = Random.pick(shared());
        More[0]->getType() == Lanes[0]->getType())
      Lanes.append(More);
  return rearrange(Lanes, Count);
}

Row RowWriter::leaf(Type *Ty, size_t Count) {
  Row Lanes = !Shared.empty() && Random.chance(ReusePercent)
                  ? reuse(Count)
                  : share(Read(Count));
  if (Lanes[0]->getType() != Ty)
    Lanes = share(convert(Lanes, Ty));
  uint64_t Odd = Random.chance(40) ? oddLanes(Count) : 0;
  for (auto [Lane, V] : enumerate(Lanes))
    if (Odd >> Lane & 1)
      V = Random.chance(60) ? constants(Ty, 1)[0] : leaf(Ty, 1)[0];
  return Lanes;
}

Row RowWriter::expression(Type *Ty, size_t Count, unsigned Depth) {
  if (!Depth || Random.chance(12))
    return leaf(Ty, Count);
  // A short row that is repeated or permuted leaves reused scalars.
  if (Count > 1 && Random.chance(OddPercent / 3))
    return rearrange(
        expression(Ty, Random.pick({Count, divideCeil(Count, size_t(2))}),
                   Depth),
        Count);
  return share(
      (this->*Nodes[Random.weighted(NodeWeights)].first)(Ty, Count, Depth - 1));
}

Row RowWriter::promoted(Type *Ty, size_t Count, unsigned Depth) {
  Type *Wide = Ty;
  if (Ty->isIntegerTy() && Random.chance(Ty->isIntegerTy(32) ? 20 : 65))
    Wide = B.getIntNTy(Ty->getIntegerBitWidth() < 32 && Random.chance(85) ? 32
                                                                          : 64);
  return convert(expression(Wide, Count, Depth), Ty);
}

RowOperation RowWriter::anyOperation(const Type *Ty) {
  return Ty->isIntegerTy()
             ? IntegerOperations[Random.weighted(OperationWeights)].first
             : Random.pickWeighted(FloatOperations);
}

RowOperation RowWriter::reductionOf(const Type *Ty) {
  bool IsInteger = Ty->isIntegerTy();
  if (Random.chance(65))
    return {IsInteger ? Random.pick({Op::Add, Op::Add, Op::Add, Op::Sub,
                                     Op::Mul, Op::And, Op::Or, Op::Xor})
                      : Random.pick({Op::FAdd, Op::FAdd, Op::FSub, Op::FMul})};
  if (Random.chance(70))
    return {.Id = IsInteger
                      ? Random.pick({Intrinsic::smin, Intrinsic::smax,
                                     Intrinsic::umin, Intrinsic::umax})
                      : Random.pick({Intrinsic::minnum, Intrinsic::maxnum,
                                     Intrinsic::minimum, Intrinsic::maximum})};
  return {.Predicate = CmpInst::Predicate(
              IsInteger
                  ? Random.between(CmpInst::ICMP_UGT, CmpInst::ICMP_SLE)
                  : Random.between(CmpInst::FCMP_OGT, CmpInst::FCMP_OLE))};
}

Value *RowWriter::apply(const RowOperation &Own, Value *Left, Value *Right) {
  Type *Ty = Left->getType();
  if (Own.Id)
    return B.CreateBinaryIntrinsic(Own.Id, Left, Right);
  if (!Own.Opcode)
    return B.CreateSelect(B.CreateCmp(Own.Predicate, Left, Right), Left, Right);
  auto *Known = dyn_cast<ConstantInt>(Right);
  if (Op::isShift(*Own.Opcode)) {
    unsigned Mask = Ty->getIntegerBitWidth() - 1;
    Right = Known ? ConstantInt::get(Ty, Known->getValue() & Mask)
                  : B.CreateAnd(Right, Random.pick({Mask, Mask, 7U}));
  } else if (Op::isIntDivRem(*Own.Opcode)) {
    if (!Known)
      Right = B.CreateOr(B.CreateLShr(Right, 1), 1);
    else if (Known->isZero() || Known->isMinusOne())
      Right = ConstantInt::get(Ty, 1);
  }
  return B.CreateBinOp(*Own.Opcode, Left, Right);
}

Value *RowWriter::applyOddly(const RowOperation &Own, Value *Left,
                             Value *Right) {
  enum Oddity { Skip, Swap, Replace, Constant };
  switch (Random.pick({Skip, Skip, Swap, Replace, Replace, Constant})) {
  case Skip:
    return Left;
  case Swap:
    return promise(apply(Own, Right, Left));
  case Replace:
    return promise(apply(anyOperation(Left->getType()), Left, Right));
  case Constant:
    return Right;
  }
  llvm_unreachable("unknown oddity");
}

Row RowWriter::combine(const RowOperation &Own, Row Left, const Row &Right) {
  // The vectorizer blends these, or with a constant turns one into the other.
  static constexpr std::pair<Op::BinaryOps, Op::BinaryOps> Siblings[] = {
      {Op::Add, Op::Sub},   {Op::Sub, Op::Add},   {Op::Mul, Op::Shl},
      {Op::Shl, Op::Mul},   {Op::Or, Op::Add},    {Op::Xor, Op::Add},
      {Op::And, Op::Or},    {Op::LShr, Op::AShr}, {Op::UDiv, Op::LShr},
      {Op::FAdd, Op::FSub}, {Op::FSub, Op::FAdd}, {Op::FMul, Op::FDiv}};
  std::optional<RowOperation> Other;
  for (auto [Usual, Sibling] : Siblings)
    if (Own.Opcode == Usual && Random.chance(30))
      Other = {Sibling};
  if (!Other && Random.chance(25))
    Other = anyOperation(Left[0]->getType());
  uint64_t Odd = oddLanes(Left.size());
  bool Commutes =
      Own.Opcode && Op::isCommutative(*Own.Opcode) && Random.chance(OddPercent);
  // A vector instruction may keep only the flags that all its lanes share.
  Value *Model = nullptr;
  for (auto [Lane, V] : enumerate(Left)) {
    if (Odd >> Lane & 1) {
      V = Other ? promise(apply(*Other, V, Right[Lane]))
                : applyOddly(Own, V, Right[Lane]);
      continue;
    }
    V = Commutes && Random.chance(40) ? apply(Own, Right[Lane], V)
                                      : apply(Own, V, Right[Lane]);
    if (Model && Random.chance(90))
      llvm::cast<Instruction>(V)->copyIRFlags(Model);
    else
      Model = promise(V);
  }
  return Left;
}

Value *RowWriter::fold(const RowOperation &Own, Row Terms) {
  Type *Ty = Terms[0]->getType();
  unsigned ChainPercent = Random.pick({100, 100, 0, 50});
  bool IsLogical =
      Ty->isIntegerTy(1) &&
      (Own.Opcode == Instruction::And || Own.Opcode == Instruction::Or) &&
      Random.chance(70);
  FastMathFlags Math = B.mathFlags();
  Math.setAllowReassoc();
  Math.setNoSignedZeros();
  for (size_t Next = 0; Next + 1 < Terms.size();) {
    Value *Left = Terms[Next], *Right = Terms[Next + 1];
    if (Random.chance(20))
      std::swap(Left, Right);
    Value *Both = IsLogical && Random.chance(90)
                      ? B.CreateLogicalOp(*Own.Opcode, Left, Right)
                      : promise(apply(Own, Left, Right));
    if (Ty->isFloatingPointTy())
      llvm::cast<Instruction>(Both)->copyFastMathFlags(Math);
    if (!Ty->isIntegerTy(1) && Random.chance(4))
      share({Both});
    if (Random.chance(ChainPercent)) {
      Terms[++Next] = Both;
    } else {
      Next += 2;
      Terms.push_back(Both);
    }
  }
  return Terms.back();
}

Row RowWriter::binary(Type *Ty, size_t Count, unsigned Depth) {
  RowOperation Own = anyOperation(Ty);
  bool WantsConstant =
      Own.Opcode && (Op::isShift(*Own.Opcode) || Op::isIntDivRem(*Own.Opcode));
  Row Left = expression(Ty, Count, Depth);
  Row Right = Random.chance(WantsConstant ? 75 : 35)
                  ? constants(Ty, Count)
                  : expression(Ty, Count, Random.below(Depth + 1));
  if (Random.chance(12))
    std::swap(Left, Right);
  return combine(Own, Left, Right);
}

Row RowWriter::unary(Type *Ty, size_t Count, unsigned Depth) {
  using namespace Intrinsic;
  Row Lanes = expression(Ty, Count, Depth);
  ID Id =
      Ty->isIntegerTy()
          ? Random.pick<ID>({Intrinsic::abs, Intrinsic::abs, Intrinsic::abs,
                             ctpop, ctlz, cttz, bswap, not_intrinsic})
          : Random.pick<ID>({Intrinsic::fabs, Intrinsic::floor, Intrinsic::sqrt,
                             not_intrinsic, not_intrinsic});
  if (Id == bswap && Ty->isIntegerTy(8))
    Id = bitreverse;
  uint64_t Odd = oddLanes(Count);
  for (auto [Lane, V] : enumerate(Lanes))
    if (Odd >> Lane & 1)
      continue;
    else if (!Id)
      V = Ty->isIntegerTy() ? B.CreateNot(V) : B.CreateFNeg(V);
    else if (is_contained<ID>({Intrinsic::abs, ctlz, cttz}, Id))
      V = B.CreateBinaryIntrinsic(
          Id, V,
          B.getInt1(Id == Intrinsic::abs && Random.chance(PromisePercent)));
    else
      V = B.CreateUnaryIntrinsic(Id, V);
  return Lanes;
}

/// A funnel shift, or a multiplication and an addition.
Row RowWriter::ternary(Type *Ty, size_t Count, unsigned Depth) {
  bool IsInteger = Ty->isIntegerTy();
  Intrinsic::ID Id = IsInteger
                         ? Random.pick({Intrinsic::fshl, Intrinsic::fshr})
                         : Random.pick({Intrinsic::fmuladd, Intrinsic::fma});
  Row First = expression(Ty, Count, Depth);
  Row Second = IsInteger && Random.chance(60) ? First : leaf(Ty, Count);
  Row Third =
      IsInteger && Random.chance(70) ? constants(Ty, Count) : leaf(Ty, Count);
  uint64_t Odd = oddLanes(Count);
  for (auto [Lane, V] : enumerate(First))
    V = Odd >> Lane & 1
            ? applyOddly(anyOperation(Ty), V, Third[Lane])
            : B.CreateIntrinsic(Ty, Id, {V, Second[Lane], Third[Lane]});
  return First;
}

Row RowWriter::condition(size_t Count, unsigned Depth) {
  if (Depth && Random.chance(12)) {
    Row Left = condition(Count, Depth - 1), Right = condition(Count, Depth - 1);
    auto Opcode = Random.pick({Op::And, Op::Or, Op::Xor});
    bool IsLogical = Opcode != Op::Xor && Random.chance(60);
    for (auto [V, Other] : zip(Left, Right))
      V = IsLogical ? B.CreateLogicalOp(Opcode, V, Other)
                    : B.CreateBinOp(Opcode, V, Other);
    return Left;
  }
  Type *Ty = !Shared.empty() && Random.chance(60) ? Shared.back()[0]->getType()
                                                  : numberType();
  auto AnyPredicate = [&] {
    return CmpInst::Predicate(
        Ty->isIntegerTy()
            ? Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
            : Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  };
  Row Left = expression(Ty, Count, Depth);
  Row Right = Random.chance(55) ? constants(Ty, Count) : leaf(Ty, Count);
  CmpInst::Predicate Usual = AnyPredicate(),
                     Other = Random.pick(
                         {CmpInst::getSwappedPredicate(Usual), AnyPredicate()});
  uint64_t Odd = oddLanes(Count);
  bool Swaps = Random.chance(50);
  for (auto [Lane, V] : enumerate(Left))
    V = promise(!(Odd >> Lane & 1) ? B.CreateCmp(Usual, V, Right[Lane])
                : Swaps            ? B.CreateCmp(Other, Right[Lane], V)
                                   : B.CreateCmp(Other, V, Right[Lane]));
  return Left;
}

Row RowWriter::choice(Type *Ty, size_t Count, unsigned Depth) {
  Row Tests = condition(Random.chance(80) ? Count : 1, Random.below(Depth + 1));
  Row Left = expression(Ty, Count, Depth);
  Row Right = Random.chance(45) ? constants(Ty, Count) : leaf(Ty, Count);
  if (Random.chance(40))
    std::swap(Left, Right);
  uint64_t Odd = oddLanes(Count);
  for (auto [Lane, V] : enumerate(Left))
    V = Odd >> Lane & 1 ? applyOddly(anyOperation(Ty), V, Right[Lane])
                        : promise(B.CreateSelect(Tests[Lane % Tests.size()], V,
                                                 Right[Lane]));
  return Left;
}

Row RowWriter::converted(Type *Ty, size_t Count, unsigned Depth) {
  return convert(expression(numberType(), Count, Depth), Ty);
}

Row RowWriter::truth(Type *Ty, size_t Count, unsigned Depth) {
  return convert(condition(Count, Depth), Ty);
}

/// Held to the range of a narrower type, by a mask or by saturation.
Row RowWriter::clamped(Type *Ty, size_t Count, unsigned Depth) {
  Row Lanes = expression(Ty, Count, Depth);
  if (!Ty->isIntegerTy())
    return Lanes;
  unsigned Width = Ty->getIntegerBitWidth();
  unsigned Bits = std::min(Random.pick({1U, 7U, 8U, 15U, 16U, 31U}), Width - 1);
  APInt High = APInt::getLowBitsSet(Width, Bits);
  auto Bound = [&](const APInt &Limit) {
    return Row(Count, ConstantInt::get(Ty, Limit));
  };
  if (Random.chance(50))
    return combine({Op::And}, Lanes, Bound(High));
  Lanes = combine({.Id = Intrinsic::smax}, Lanes,
                  Bound(Random.pick({~High, APInt::getZero(Width)})));
  return combine({.Id = Intrinsic::smin}, Lanes, Bound(High));
}

/// The lanes of two unrelated trees.
Row RowWriter::mixed(Type *Ty, size_t Count, unsigned Depth) {
  if (Count == 1 || !OddPercent)
    return binary(Ty, Count, Depth);
  size_t Part = Random.chance(70) ? Count / 2 : 1 + Random.below(Count - 1);
  Row Lanes = expression(Ty, Part, Depth + 1),
      Others = expression(Ty, Count - Part, Depth + 1);
  bool Alternates = Random.chance(40);
  for (auto [Lane, V] : enumerate(Others))
    Lanes.insert(Alternates && 2 * Lane < Lanes.size() ? &Lanes[2 * Lane]
                                                       : Lanes.end(),
                 V);
  return Lanes;
}
