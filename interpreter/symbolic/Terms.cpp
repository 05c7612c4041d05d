//===- Terms.cpp - Values as functions of a run's free choices ------------===//

#include "interpreter/symbolic/Terms.h"
#include "program/Choices.h"

using namespace dissent;

static constexpr size_t MaxTerms = 4096;
/// A chain of uses doubles the copies at each step.
static constexpr unsigned MaxCopiedTerms = 24;
static constexpr unsigned MaxEnumeratedBits = 8;
static constexpr unsigned SampleCount = 12;

APInt dissent::deposit(APInt Bits, const APInt &Mask, uint64_t Number) {
  for (APInt Left = Mask; !Left.isZero(); Number >>= 1) {
    unsigned Bit = Left.countr_zero();
    Bits.setBitVal(Bit, Number & 1);
    Left.clearBit(Bit);
  }
  return Bits;
}

TermId Terms::add(Term New) {
  if (Table.size() == MaxTerms)
    return 0;
  Table.push_back(std::move(New));
  return Table.size();
}

TermId Terms::variable(const APInt &Bits, const APInt &FreeBits, bool PerUse) {
  return add({{IntOp::Or, Bits.getBitWidth()}, {}, Bits, FreeBits, PerUse});
}

TermId Terms::apply(const IntOperator &Op, ArrayRef<TermId> Operands) {
  if (is_contained(Operands, 0))
    return 0;
  return add({Op, SmallVector<TermId, 3>(Operands), APInt(), APInt(),
              any_of(Operands, [&](TermId Id) { return (*this)[Id].PerUse; })});
}

TermId Terms::renew(TermId Id, unsigned &Allowance) {
  if (!(*this)[Id].PerUse)
    return Id;
  if (!Allowance)
    return 0;
  --Allowance;
  Term Copy = (*this)[Id];
  for (TermId &Operand : Copy.Operands)
    if (Operand = renew(Operand, Allowance); !Operand)
      return 0;
  return add(std::move(Copy));
}

TermId Terms::useOfUndef(const Lane &L) {
  unsigned Allowance = MaxCopiedTerms;
  return L.Tag && (*this)[TermId(L.Tag)].PerUse
             ? renew(TermId(L.Tag), Allowance)
             : 0;
}

namespace {
/// Evaluates some constraints under one assignment after another.
class Evaluator {
public:
  Evaluator(const Terms &Table, ArrayRef<Constraint> Wanted)
      : Table(Table), Wanted(Wanted) {
    TermId Last = 0;
    for (const Constraint &C : Wanted)
      Last = std::max(Last, C.Id);
    std::vector<bool> Needed(Last + 1);
    for (const Constraint &C : Wanted)
      Needed[C.Id] = true;
    Values.resize(Last + 1);
    for (TermId Id = Last; Id; --Id) {
      if (!Needed[Id])
        continue;
      Cone.push_back(Id);
      const Term &T = Table[Id];
      for (TermId Operand : T.Operands)
        Needed[Operand] = true;
      Values[Id] = T.Bits;
      if (T.Operands.empty() && !T.FreeBits.isZero()) {
        Variables.push_back(Id);
        FreeBitCount += T.FreeBits.popcount();
      }
    }
    std::reverse(Cone.begin(), Cone.end());
  }

  void assign(TermId Variable, const APInt &Bits) {
    const Term &T = Table[Variable];
    Values[Variable] =
        (T.Bits & ~T.FreeBits) | (Bits.zextOrTrunc(T.Op.Width) & T.FreeBits);
  }

  void assignNumber(uint64_t Number) {
    for (TermId Id : Variables) {
      Values[Id] = deposit(Values[Id], Table[Id].FreeBits, Number);
      Number >>= Table[Id].FreeBits.popcount();
    }
  }

  /// The first samples are what compiled code and witness runs tend to choose.
  void assignSample(unsigned Index) {
    Choices Random(Index);
    for (TermId Id : Variables) {
      unsigned Width = Table[Id].Op.Width;
      assign(Id, Index == 0   ? Table[Id].Bits
                 : Index == 1 ? APInt::getZero(Width)
                 : Index == 2 ? APInt::getAllOnes(Width)
                 : Index % 2  ? Random.bits(Width)
                              : chooseInteger(Random, Width));
    }
  }

  /// How many constraints hold before the first that does not.
  size_t evaluate() {
    SmallVector<APInt, 3> Operands;
    for (TermId Id : Cone) {
      const Term &T = Table[Id];
      if (T.Operands.empty())
        continue;
      Operands.clear();
      for (TermId Operand : T.Operands)
        Operands.push_back(Values[Operand]);
      Values[Id] = compute(T.Op, Operands);
    }
    const Constraint *Broken = find_if(Wanted, [&](const Constraint &C) {
      return (Values[C.Id] ^ C.Bits).intersects(C.Mask) == C.Equal;
    });
    return Broken - Wanted.begin();
  }

  /// Mends one constraint after another, as if each were a sum or an xor of
  /// some variable. Most are.
  bool climb() {
    size_t Met = evaluate();
    while (Met < Wanted.size() && mend(Wanted[Met], Met))
      Met = evaluate();
    return Met == Wanted.size();
  }

  std::vector<TermId> Cone, Variables;
  std::vector<APInt> Values;
  unsigned FreeBitCount = 0;

private:
  bool mend(const Constraint &Broken, size_t Met) {
    constexpr size_t MaxTried = 8;
    APInt Got = Values[Broken.Id];
    for (TermId Id : ArrayRef(Variables).take_front(MaxTried)) {
      APInt Before = Values[Id], Old = Before.zextOrTrunc(Got.getBitWidth());
      for (const APInt &Guess :
           {Broken.Bits, Old + Broken.Bits - Got, Old - Broken.Bits + Got,
            Old ^ Broken.Bits ^ Got}) {
        assign(Id, Guess);
        if (evaluate() > Met)
          return true;
      }
      Values[Id] = Before;
    }
    return false;
  }

  const Terms &Table;
  ArrayRef<Constraint> Wanted;
};
} // namespace

Satisfiable Terms::satisfiable(ArrayRef<Constraint> Wanted,
                               SolverBudget &Budget) const {
  Evaluator Try(*this, Wanted);
  for (unsigned Index = 0; Index < SampleCount; ++Index) {
    Try.assignSample(Index);
    if (Index < 4 ? Try.evaluate() == Wanted.size() : Try.climb())
      return Satisfiable::Yes;
    if (Index == 3 && Try.FreeBitCount <= MaxEnumeratedBits)
      break;
  }
  if (Try.FreeBitCount <= MaxEnumeratedBits) {
    for (uint64_t Number = 0; !(Number >> Try.FreeBitCount); ++Number) {
      Try.assignNumber(Number);
      if (Try.evaluate() == Wanted.size())
        return Satisfiable::Yes;
    }
    return Satisfiable::No;
  }
  if (!Budget.Queries)
    return Satisfiable::Unknown;
  --Budget.Queries;
  return askSolver(*this, Try.Cone, Wanted, Budget.Effort);
}

Lane Terms::narrow(const Lane &L, ArrayRef<Constraint> Path,
                   SolverBudget &Budget) const {
  if (!L.term())
    return L;
  std::vector<Constraint> Wanted(Path);
  Wanted.push_back({L.term(), L.Bits, L.Unknown, /*Equal=*/false});
  Constraint &Differs = Wanted.back();

  // Sampling proposes the bits, and only a proof fixes them.
  Evaluator Try(*this, Wanted);
  bool First = true;
  for (unsigned Index = 0; Index < SampleCount; ++Index) {
    Try.assignSample(Index);
    if (Try.evaluate() < Path.size())
      continue;
    if (std::exchange(First, false))
      Differs.Bits = Try.Values[L.term()];
    Differs.Mask &= ~(Differs.Bits ^ Try.Values[L.term()]);
  }
  if (First || Differs.Mask.isZero() ||
      satisfiable(Wanted, Budget) != Satisfiable::No)
    return L;
  Lane Result =
      Lane::partial(LaneState::Free, Differs.Bits, L.Unknown & ~Differs.Mask);
  Result.Tag = Result.isFree() ? L.Tag : 0;
  return Result;
}
