//===- Integers.cpp - Integer operations on unknown bits and addresses ----===//

#include "interpreter/symbolic/Shadows.h"
#include "interpreter/values/Domain.h"

using namespace dissent;

static constexpr unsigned MaxEnumeratedBits = 6;
/// No object lies this close to address zero.
static constexpr uint64_t NullPageSize = 4096;

/// The least and greatest values of \p L, unsigned and signed.
static SmallVector<APInt, 4> corners(const Lane &L) {
  if (L.isFixed())
    return {L.Bits};
  APInt Low = L.Bits & ~L.Unknown, High = L.Bits | L.Unknown;
  if (L.Note == SurelyNonZero && Low.isZero() && !High.isNegative())
    Low = 1;
  if (!L.Unknown.isSignBitSet())
    return {Low, High};
  APInt Sign = APInt::getSignMask(L.width());
  return {Low, High, Low | Sign, High & ~Sign};
}

static SmallVector<APInt, 4> allValues(const Lane &L) {
  SmallVector<APInt, 4> Values;
  APInt Unknown = L.unknown();
  for (unsigned Number = 0; !(Number >> Unknown.popcount()); ++Number)
    Values.push_back(deposit(L.Bits, Unknown, Number));
  return Values;
}

/// Calls \p Visit on each combination of one value from every list.
static void forEachCombination(ArrayRef<SmallVector<APInt, 4>> Lists,
                               function_ref<void(ArrayRef<APInt>)> Visit) {
  size_t Total = 1;
  for (const auto &List : Lists)
    Total *= List.size();
  SmallVector<APInt, 3> Values(Lists.size());
  for (size_t Number = 0; Number < Total; ++Number) {
    size_t Left = Number;
    for (auto [Chosen, List] : zip(Values, Lists)) {
      Chosen = List[Left % List.size()];
      Left /= List.size();
    }
    Visit(Values);
  }
}

/// Covers the bits of the result that unknown bits of \p X can change.
static APInt affectedBits(const IntOperator &Op, ArrayRef<Lane> X) {
  const Lane &A = X.front(), &B = X[X.size() > 1];
  APInt InA = A.unknown(), InB = B.unknown();
  auto From = [&](unsigned Bit) {
    return APInt::getBitsSetFrom(Op.Width, std::min(Bit, Op.Width));
  };
  auto UpTo = [&](const APInt &Largest) {
    return APInt::getLowBitsSet(Op.Width, Largest.getActiveBits());
  };
  switch (Op.Op) {
  case IntOp::And:
    return (InA | InB) & (A.Bits | InA) & (B.Bits | InB);
  case IntOp::Or:
    return (InA | InB) & (~A.Bits | InA) & (~B.Bits | InB);
  case IntOp::Xor:
    return InA | InB;
  case IntOp::Add: {
    bool Overflow = false;
    APInt Largest = (A.Bits | InA).uadd_ov(B.Bits | InB, Overflow);
    APInt Carried = From((InA | InB).countr_zero());
    return Overflow ? Carried : Carried & UpTo(Largest);
  }
  case IntOp::Sub:
    return From((InA | InB).countr_zero());
  case IntOp::Mul:
    return From(std::min(InA.countr_zero() + (B.Bits | InB).countr_zero(),
                         InB.countr_zero() + (A.Bits | InA).countr_zero()));
  case IntOp::Shl:
  case IntOp::LShr:
  case IntOp::AShr:
    return B.isFixed() ? compute(Op, {InA, B.Bits}) : From(0);
  case IntOp::Trunc:
  case IntOp::ZExt:
  case IntOp::SExt:
  case IntOp::BSwap:
  case IntOp::BitReverse:
    return compute(Op, InA);
  case IntOp::FShl:
  case IntOp::FShr:
    return X[2].isFixed() ? compute(Op, {InA, InB, X[2].Bits}) : From(0);
  case IntOp::UDiv:
    return UpTo(A.Bits | InA);
  case IntOp::URem:
  case IntOp::UMin:
    return UpTo(A.Bits | InA) & UpTo(B.Bits | InB);
  case IntOp::CtPop:
  case IntOp::Ctlz:
  case IntOp::Cttz:
    return UpTo(APInt(32, Op.Width));
  default:
    return From(0);
  }
}

static bool surelyDiffer(const Lane &A, const Lane &B) {
  auto NonZeroAndZero = [](const Lane &X, const Lane &Y) {
    return X.Note == SurelyNonZero && Y.isFixed() && Y.Bits.isZero();
  };
  return (A.Bits ^ B.Bits).intersects(~(A.unknown() | B.unknown())) ||
         NonZeroAndZero(A, B) || NonZeroAndZero(B, A);
}

Lane Domain::onUnknownBits(const IntOperator &Op, ArrayRef<Lane> X) {
  SmallVector<APInt, 3> Witness;
  unsigned UnknownCount = 0;
  LaneState Worst = LaneState::Free;
  for (const Lane &L : X) {
    Witness.push_back(L.Bits);
    UnknownCount += L.unknown().popcount();
    Worst = std::max(Worst, L.State);
  }
  bool SameTwice = X.size() == 2 && X[0].term() && X[0].term() == X[1].term();
  if (SameTwice &&
      is_contained({IntOp::Sub, IntOp::Xor, IntOp::Compare}, Op.Op))
    return Lane(compute(Op, {X[0].Bits, X[0].Bits}));

  // With few unknown bits, try every value. Otherwise try the extremes: each
  // flag but an exact division's is broken there if it is broken anywhere.
  bool Exhaustive = UnknownCount <= MaxEnumeratedBits;
  bool Ordering =
      Op.Op == IntOp::Compare && !ICmpInst::isEquality(Op.Predicate);
  APInt Bits = compute(Op, Witness), Changed = APInt::getZero(Op.Width);
  bool Poison = !Exhaustive && Op.isDivision() && Op.Promises;
  if (Exhaustive || Ordering || Op.Promises || Op.isShift()) {
    SmallVector<SmallVector<APInt, 4>, 3> Lists(
        map_range(X, Exhaustive ? allValues : corners));
    forEachCombination(Lists, [&](ArrayRef<APInt> Values) {
      Poison |= givesPoison(Op, Values);
      Changed |= compute(Op, Values) ^ Bits;
    });
  }
  if (Poison) {
    // Extremes of a computed value may be out of its reach.
    bool Certain = all_of(X, [&](const Lane &L) {
      return !L.isFree() ||
             (L.term() && Run.Symbols[L.term()].Operands.empty());
    });
    return Certain ? poison(Bits) : uncertainPoison(Op.Width);
  }
  if (!Exhaustive && !Ordering)
    Changed = Op.Op == IntOp::Compare ? APInt(1, !surelyDiffer(X[0], X[1]))
                                      : affectedBits(Op, X);
  return withTerm(Lane::partial(Worst, Bits, Changed), Op, X);
}

/// Whatever the layout, \p O overlaps no other object that lives as it does.
void Domain::keepApart(const Object &O) {
  constexpr size_t MaxKeptApart = 4;
  if (!O.Alive || !O.placement().IsUnique || Exposed.size() == MaxKeptApart)
    return;
  auto AddressOf = [&](const Object &Of) {
    const Term &Variable = Run.Symbols[Of.AddressTerm];
    Lane Address =
        Lane::partial(LaneState::Free, Variable.Bits, Variable.FreeBits);
    Address.Tag = Of.AddressTerm;
    return Address;
  };
  for (auto [Other, Serial] : Exposed) {
    if (Other == &O || Other->Serial != Serial || !Other->Alive ||
        !Other->AddressTerm)
      continue;
    Lane A = AddressOf(O), B = AddressOf(*Other);
    if (unsigned Width = A.width(); Width == B.width() && Width >= 32) {
      assume(compare(CmpInst::ICMP_UGE, integer(IntOp::Sub, A, B),
                     Lane(Width, Other->Size)));
      assume(compare(CmpInst::ICMP_UGE, integer(IntOp::Sub, B, A),
                     Lane(Width, O.Size)));
    }
  }
  Exposed.emplace_back(&O, O.Serial);
}

Lane Domain::expose(const Lane &L) {
  if (!L.Provenance)
    return L;
  if (!isReference() || Heap.target(L.Provenance).Pinned) {
    Lane Number(L.Bits);
    Number.Shadow = L.Shadow;
    return Number;
  }
  Object &O = Heap.target(L.Provenance);
  APInt Base(L.width(), O.Address, /*isSigned=*/false, /*implicitTrunc=*/true);
  APInt FreeBits = APInt::getBitsSetFrom(
      L.width(), std::min(L.width(), Log2_64(O.Alignment)));
  HasExposed = true;
  if (!O.AddressTerm || Run.Symbols[O.AddressTerm].Op.Width != L.width())
    if ((O.AddressTerm = Run.Symbols.variable(Base, FreeBits)))
      keepApart(O);
  Run.MadeChoice = true;
  Lane Result = Lane::partial(LaneState::Free, L.Bits, FreeBits);
  Result.Tag = Run.Symbols.apply({IntOp::Add, L.width()},
                                 {O.AddressTerm, termOf(Lane(L.Bits - Base))});
  return Result;
}

/// The result, if every layout gives the same.
std::optional<bool> Domain::compareAddresses(CmpInst::Predicate Predicate,
                                             const Lane &A,
                                             const Lane &B) const {
  if (!A.Provenance)
    return compareAddresses(CmpInst::getSwappedPredicate(Predicate), B, A);
  bool Here =
      compute(IntOperator::compare(Predicate), {A.Bits, B.Bits}).isOne();
  bool Equality = ICmpInst::isEquality(Predicate);
  const Object &X = Heap.target(A.Provenance);
  uint64_t AtA = A.Bits.getZExtValue(), AtB = B.Bits.getZExtValue();
  bool Settled = false;
  if (!B.Provenance) {
    Settled =
        X.Pinned || (X.contains(AtA, 0) && !CmpInst::isSigned(Predicate) &&
                     B.Bits.abs().ult(NullPageSize));
  } else if (const Object &Y = Heap.target(B.Provenance);
             X.Pinned && Y.Pinned) {
    Settled = true;
  } else if (&X == &Y) {
    Settled = Equality || (!CmpInst::isSigned(Predicate) &&
                           X.contains(AtA, 0) && X.contains(AtB, 0));
  } else {
    Settled = Equality && X.Alive && Y.Alive && X.contains(AtA, 1) &&
              Y.contains(AtB, 1) &&
              !((X.Mergeable && Y.ReadOnly) || (Y.Mergeable && X.ReadOnly));
  }
  return Settled ? std::optional(Here) : std::nullopt;
}

/// Keeps an address exact, and its provenance, through what no layout changes.
Lane Domain::onAddresses(const IntOperator &Op, ArrayRef<Lane> X) {
  if (X.size() == 2 && X[0].isFixed() && X[1].isFixed()) {
    const Lane &A = X[0], &B = X[1];
    const Lane &Address = A.Provenance ? A : B, &Other = A.Provenance ? B : A;
    const Object &O = Heap.target(Address.Provenance);
    APInt Bits = compute(Op, {A.Bits, B.Bits});
    if (Op.Op == IntOp::Compare) {
      std::optional<bool> Result = compareAddresses(Op.Predicate, A, B);
      // Only addresses within one object surely have the same sign.
      if (Op.Promises && !(Other.Provenance && Result &&
                           &Heap.target(Other.Provenance) == &O &&
                           O.contains(A.Bits.getZExtValue(), 0) &&
                           O.contains(B.Bits.getZExtValue(), 0)))
        return uncertainPoison(1);
      // Some comparisons turn on more than the two numbers: a pointer to a
      // dead object may equal another or not, whatever its bits.
      return Result ? Lane(1, *Result) : choose(Bits, APInt(1, 1));
    }
    bool Safe = !Op.Promises || (!givesPoison(Op, {A.Bits, B.Bits}) &&
                                 O.contains(A.Bits.getZExtValue(), 0) &&
                                 (O.contains(Bits.getZExtValue(), 0) ||
                                  O.contains(B.Bits.getZExtValue(), 0)));
    if (Safe && Other.Provenance && Op.Op == IntOp::Sub &&
        &Heap.target(Other.Provenance) == &O)
      return Lane(Bits);
    if (Safe && !Other.Provenance &&
        (Op.Op == IntOp::Add || (Op.Op == IntOp::Sub && A.Provenance) ||
         (Op.Op == IntOp::And && (~Other.Bits).ult(O.Alignment)) ||
         ((Op.Op == IntOp::Or || Op.Op == IntOp::Xor) &&
          Other.Bits.ult(O.Alignment))))
      return Lane(Bits, Address.Provenance);
  }
  Lanes Numbers(map_range(X, [&](const Lane &L) { return expose(L); }));
  return integer(Op, Numbers);
}

void Domain::checkDivision(const IntOperator &Op, const Lane &A,
                           const Lane &B) {
  if (B.isPoison()) {
    requireDefined(B, "the divisor");
    return;
  }
  // A witness's undef has two values, not every value that its mask covers.
  auto MayBe = [&](const Lane &L, const APInt &Bits) {
    if (L.isPoison() || L.isFixed() || isWitness())
      return L.isPoison() || L.Bits == Bits;
    Lane Equal = narrow(compare(CmpInst::ICMP_EQ, L, Lane(Bits)));
    return !Equal.isFixed() || Equal.Bits.isOne();
  };
  if (MayBe(B, APInt::getZero(Op.Width))) {
    undefined(B.isFixed() ? "division by zero" : "the divisor may be zero");
  } else if ((Op.Op == IntOp::SDiv || Op.Op == IntOp::SRem) &&
             MayBe(B, APInt::getAllOnes(Op.Width)) &&
             MayBe(A, APInt::getSignedMinValue(Op.Width)) &&
             requireDefined(A, "the dividend of a division by -1")) {
    undefined("signed division overflows");
  }
}

Lane Domain::integer(const IntOperator &Op, ArrayRef<Lane> X) {
  // A division may stop the run, and the solver must know what would not have.
  ShadowId Shadow = Terms && !Stopped ? Terms->integer(Op, X, Current) : 0;
  Lane Result = integerConcretely(Op, X);
  Result.Shadow = Shadow;
  return Result;
}

Lane Domain::integerConcretely(const IntOperator &Op, ArrayRef<Lane> X) {
  LaneState Worst = LaneState::Fixed;
  bool HasAddress = false;
  SmallVector<APInt, 3> Values;
  for (const Lane &L : X) {
    Worst = std::max(Worst, L.State);
    HasAddress |= L.Provenance != 0;
    Values.push_back(L.Bits);
  }
  if (HasAddress && isReference())
    return onAddresses(Op, X);
  if (Op.isDivision())
    checkDivision(Op, X[0], X[1]);
  if (Worst == LaneState::Fixed)
    return givesPoison(Op, Values) ? poison(compute(Op, Values))
                                   : Lane(compute(Op, Values));
  if (Worst == LaneState::Poison) {
    Lane Result = *find_if(X, [](const Lane &L) { return L.isPoison(); });
    Result.Bits = compute(Op, Values);
    return Result;
  }
  if (isWitness())
    return onWitnesses(X, [&](ArrayRef<Lane> Y) { return integer(Op, Y); });
  return onUnknownBits(Op, X);
}
