//===- Instructions.cpp - Instructions that neither branch nor call -------===//

#include "interpreter/Machine.h"
#include "interpreter/symbolic/Shadows.h"

using namespace dissent;

Lanes dissent::mapLanes(Rows X, function_ref<Lane(ArrayRef<Lane>)> Operation) {
  size_t Count = 0;
  for (ArrayRef<Lane> Row : X)
    Count = std::max(Count, Row.size());
  Lanes Result, Column(X.size());
  for (size_t Index = 0; Index < Count; ++Index) {
    for (auto [L, Row] : zip(Column, X))
      L = Row[Row.size() == 1 ? 0 : Index];
    Result.push_back(Operation(Column));
  }
  return Result;
}

static FastMathFlags mathFlags(const Value &V) {
  const auto *Op = dyn_cast<FPMathOperator>(&V);
  return Op ? Op->getFastMathFlags() : FastMathFlags();
}

void Machine::applyMathFlags(MutableArrayRef<Lane> Row, const Value &Of) {
  FastMathFlags Math = mathFlags(Of);
  if (!Math.any())
    return;
  for (auto [L, Ty] : zip(Row, laneTypes(Of.getType())))
    L = FP.apply(FloatOperator::make(FloatOp::Move, Ty, Ty, Math), L);
}

Lane Machine::operateOnLane(unsigned Opcode, Type *From, Type *To,
                            FastMathFlags Math, ArrayRef<Lane> X) {
  To = To->getScalarType();
  unsigned Width = Mem.widthOf(To);
  if (std::optional<IntOp> Op = integerOpcode(Opcode))
    return D.integer({*Op, Width}, X);
  if (std::optional<FloatOp> Op = floatOpcode(Opcode))
    return FP.apply(FloatOperator::make(*Op, From, To, Math), X);
  switch (Opcode) {
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
    return D.resize(D.isReference() ? X[0] : D.expose(X[0]), Width);
  case Instruction::IntToPtr:
    return Mem.fromInteger(X[0], Width);
  case Instruction::AddrSpaceCast:
    // A patched pass may cast a constant of any type, and that verifies.
    if (From->isPtrOrPtrVectorTy() && To->isPtrOrPtrVectorTy())
      return Mem.castAddressSpace(X[0], From->getScalarType(), To);
    [[fallthrough]];
  default:
    D.unsupported(Twine(Instruction::getOpcodeName(Opcode)) +
                  " is not modelled");
    return D.poison(Width);
  }
}

/// The first lane of the member of \p Ty at \p Indices.
static uint64_t firstLane(Type *Ty, ArrayRef<unsigned> Indices) {
  uint64_t First = 0;
  for (unsigned Index : Indices) {
    if (Ty->isArrayTy())
      First += Index * laneCount(Ty->getArrayElementType());
    else
      for (Type *Field : Ty->subtypes().take_front(Index))
        First += laneCount(Field);
    Ty = ExtractValueInst::getIndexedType(Ty, Index);
  }
  return First;
}

/// The instructions that only move lanes about.
Lanes Machine::rearrange(const Operator &Op, Rows X) {
  Lanes Result(X[0]);
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&Op))
    return Lanes(X[0].slice(
        firstLane(Op.getOperand(0)->getType(), Extract->getIndices()),
        laneCount(Op.getType())));
  if (const auto *Insert = dyn_cast<InsertValueInst>(&Op)) {
    copy(X[1], Result.begin() + firstLane(Op.getType(), Insert->getIndices()));
    return Result;
  }
  if (Op.getOpcode() == Instruction::ShuffleVector) {
    const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&Op);
    ArrayRef<int> Mask = Shuffle ? Shuffle->getShuffleMask()
                                 : cast<ConstantExpr>(Op).getShuffleMask();
    Result.append(X[1].begin(), X[1].end());
    Lanes Shuffled;
    // The mask of a scalable vector is a splat, and is given only once.
    for (size_t I = 0; I < vectorLength(Op.getType()); ++I) {
      int From = Mask[I % Mask.size()];
      Shuffled.push_back(From < 0 ? D.poison(X[0][0].width()) : Result[From]);
    }
    return Shuffled;
  }

  Lane Index = D.expose(X.back()[0]);
  if (D.Terms)
    D.Terms->noteIndex(Index, Result.size(), D.Current);
  if (Index.isPoison()) {
    Index.Bits = APInt::getZero(X[0][0].width());
    Index.Shadow = 0;
    return Lanes(laneCount(Op.getType()), Index);
  }
  if (Index.isUndef() && D.isWitness())
    Index = D.freeze(Index);
  Index = D.narrow(Index);
  if ((Index.Bits | Index.unknown()).uge(Result.size()) && !Index.isFree())
    return poisonOf(Op.getType());
  if (Index.isUndef() || Index.unknown().popcount() > 4)
    return Lanes(laneCount(Op.getType()), D.uncertainPoison(X[0][0].width()));
  uint64_t Position = D.resolve(Index, "the lane index").getLimitedValue();
  if (Position >= Result.size())
    return poisonOf(Op.getType());
  if (Op.getOpcode() == Instruction::ExtractElement)
    return {Result[Position]};
  Result[Position] = X[1][0];
  return Result;
}

Lanes Machine::operate(const Operator &Op, Rows X) {
  Type *Ty = Op.getType();
  switch (Op.getOpcode()) {
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
  case Instruction::ShuffleVector:
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
    return rearrange(Op, X);
  case Instruction::BitCast:
    return Mem.bitcast(X[0], Ty);
  case Instruction::Freeze:
    return mapLanes(X, [&](ArrayRef<Lane> L) { return D.freeze(L[0]); });
  case Instruction::GetElementPtr:
    return mapLanes(X, [&](ArrayRef<Lane> L) {
      return Mem.offset(cast<GEPOperator>(Op), L[0], L.drop_front());
    });
  case Instruction::Select: {
    if (X[1].empty())
      return {};
    Lanes Result = mapLanes(
        X, [&](ArrayRef<Lane> L) { return D.select(L[0], L[1], L[2]); });
    applyMathFlags(Result, Op);
    return Result;
  }
  default:
    break;
  }
  if (!isa<CmpInst, UnaryOperator, BinaryOperator, CastInst, ConstantExpr>(
          Op)) {
    D.unsupported(Twine(Instruction::getOpcodeName(Op.getOpcode())) +
                  " is not modelled");
    return {};
  }

  Type *From = Op.getOperand(0)->getType();
  if (std::optional<IntOperator> Integer =
          integerOperator(Op, Ty->getScalarSizeInBits()))
    return mapLanes(X,
                    [&](ArrayRef<Lane> L) { return D.integer(*Integer, L); });
  if (std::optional<FloatOp> Kind = floatOpcode(Op.getOpcode())) {
    FloatOperator Float = FloatOperator::make(*Kind, From, Ty, mathFlags(Op));
    if (const auto *Compare = dyn_cast<FCmpInst>(&Op))
      Float.Immediate = Compare->getPredicate();
    else if (*Kind == FloatOp::Div)
      Float.Immediate = isa<Constant>(Op.getOperand(1));
    const auto *Conversion = dyn_cast<UIToFPInst>(&Op);
    return mapLanes(X, [&](ArrayRef<Lane> L) {
      if (!Conversion || !Conversion->hasNonNeg())
        return FP.apply(Float, L);
      Lane Negative = D.compare(CmpInst::ICMP_SLT, L[0], Lane(L[0].width(), 0));
      return D.poisonIf(Negative, FP.apply(Float, L));
    });
  }
  return mapLanes(X, [&](ArrayRef<Lane> L) {
    return operateOnLane(Op.getOpcode(), From, Ty, {}, L);
  });
}

static Lane combineAtomically(Machine &M, const AtomicRMWInst &I,
                              const Lane &Old, const Lane &Given) {
  Domain &D = M.D;
  auto Integer = [&](IntOp Op) { return D.integer(Op, Old, Given); };
  auto Float = [&](FloatOp Op) {
    return M.FP.apply(FloatOperator::make(Op, I.getType(), I.getType()),
                      {Old, Given});
  };
  auto Is = [&](CmpInst::Predicate P) { return D.compare(P, Old, Given); };
  Lane Zero(Old.width(), 0), One(Old.width(), 1);
  // clang-format off
  switch (I.getOperation()) {
  case AtomicRMWInst::Xchg: return Given;
  case AtomicRMWInst::Add: return Integer(IntOp::Add);
  case AtomicRMWInst::Sub: return Integer(IntOp::Sub);
  case AtomicRMWInst::And: return Integer(IntOp::And);
  case AtomicRMWInst::Or: return Integer(IntOp::Or);
  case AtomicRMWInst::Xor: return Integer(IntOp::Xor);
  case AtomicRMWInst::Max: return Integer(IntOp::SMax);
  case AtomicRMWInst::Min: return Integer(IntOp::SMin);
  case AtomicRMWInst::UMax: return Integer(IntOp::UMax);
  case AtomicRMWInst::UMin: return Integer(IntOp::UMin);
  case AtomicRMWInst::USubSat: return Integer(IntOp::USubSat);
  case AtomicRMWInst::FAdd: return Float(FloatOp::Add);
  case AtomicRMWInst::FSub: return Float(FloatOp::Sub);
  case AtomicRMWInst::FMax: return Float(FloatOp::MaxNum);
  case AtomicRMWInst::FMin: return Float(FloatOp::MinNum);
  case AtomicRMWInst::FMaximum: return Float(FloatOp::Maximum);
  case AtomicRMWInst::FMinimum: return Float(FloatOp::Minimum);
  // clang-format on
  case AtomicRMWInst::Nand:
    return D.integer(IntOp::Xor, Integer(IntOp::And), Lane(~Zero.Bits));
  case AtomicRMWInst::USubCond:
    return D.select(Is(CmpInst::ICMP_UGE), Integer(IntOp::Sub), Old);
  case AtomicRMWInst::UIncWrap:
    return D.select(Is(CmpInst::ICMP_UGE), Zero,
                    D.integer(IntOp::Add, Old, One));
  case AtomicRMWInst::UDecWrap:
    return D.select(D.integer(IntOp::Or, Is(CmpInst::ICMP_UGT),
                              D.compare(CmpInst::ICMP_EQ, Old, Zero)),
                    Given, D.integer(IntOp::Sub, Old, One));
  default:
    D.unsupported("this atomicrmw operation is not modelled");
    return Old;
  }
}

Lanes Machine::readModifyWrite(const AtomicRMWInst &I, Rows X) {
  uint64_t Alignment = I.getAlign().value();
  Lanes Old = Mem.load(X[0][0], I.getType(), Alignment, &I);
  Lanes New = mapLanes({Old, X[1]}, [&](ArrayRef<Lane> L) {
    return combineAtomically(*this, I, L[0], L[1]);
  });
  Mem.store(X[0][0], New, I.getType(), Alignment, &I);
  Mem.trace(I, X[0][0], Mem.storeSizeOf(I.getType()), /*Wrote=*/true);
  return Old;
}

Lanes Machine::accessMemory(const Instruction &I, Rows X) {
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    Lanes Row = Mem.load(X[0][0], I.getType(), Load->getAlign().value(), &I);
    if (I.isVolatile() || I.isAtomic())
      Mem.trace(I, X[0][0], Mem.storeSizeOf(I.getType()), /*Wrote=*/false);
    if (I.isVolatile())
      Outside.readDevice(X[0][0], I.getType(), Row);
    if (I.hasMetadataOtherThanDebugLoc())
      applyLoadMetadata(Row, I);
    return Row;
  }
  if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    Type *Ty = Store->getValueOperand()->getType();
    Mem.store(X[1][0], X[0], Ty, Store->getAlign().value(), &I);
    if (I.isVolatile() || I.isAtomic())
      Mem.trace(I, X[1][0], Mem.storeSizeOf(Ty), /*Wrote=*/true);
    return {};
  }
  if (const auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    uint64_t Count =
        D.resolve(X[0][0], "the size of an alloca").getLimitedValue();
    Object *O = allocateLocal(
        isKeptInFrame(*Alloca) ? Frames.back().Suspends.get() : nullptr,
        SaturatingMultiply(Count, Mem.sizeOf(Alloca->getAllocatedType())),
        Alloca->getAlign(), &I, Alloca->getAddressSpace());
    if (O)
      O->Alive = !Frames.back().Body->StartDead.contains(&I);
    return {Mem.pointerTo(O, Alloca->getAddressSpace())};
  }
  if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    Type *Ty = Exchange->getNewValOperand()->getType();
    uint64_t Alignment = Exchange->getAlign().value();
    Lane Old = Mem.load(X[0][0], Ty, Alignment, &I).front();
    Lane Equal = D.compare(CmpInst::ICMP_EQ, Old, X[1][0]);
    // A weak exchange may fail for no reason.
    if (Exchange->isWeak() && D.isReference())
      Equal = D.integer(IntOp::And, Equal, D.choose(APInt(1, 1), APInt(1, 1)));
    // Only once, since a loop may wait for it to succeed.
    if (Exchange->isWeak() && D.isWitness() && Equal.isFixed() &&
        D.deviates() && !std::exchange(D.Run.FailedSpuriously, true))
      Equal = Lane(1, 0);
    APInt Succeeds = D.resolve(Equal, "the comparison of a cmpxchg");
    if (Succeeds.isOne())
      Mem.store(X[0][0], X[2], Ty, Alignment, &I);
    Mem.trace(I, X[0][0], Mem.storeSizeOf(Ty), Succeeds.isOne());
    return {Old, Lane(Succeeds)};
  }
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return readModifyWrite(*Update, X);
  if (isa<VAArgInst>(I))
    return nextVariadic(X[0][0], I.getType());
  Mem.trace(cast<FenceInst>(I), Lane(), 0, /*Wrote=*/false);
  return {};
}
