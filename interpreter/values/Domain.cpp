//===- Domain.cpp - Choices, forks and stops ------------------------------===//

#include "interpreter/values/Domain.h"
#include "interpreter/symbolic/Shadows.h"
#include "program/Choices.h"

using namespace dissent;

static constexpr unsigned MaxForkBits = 4, MaxForksOnPath = 64;

void Domain::begin(const RunOptions &Options, std::vector<Decision> &Forks) {
  Run = Outcome();
  Current = nullptr;
  Stopped = UnprovenPath = false;
  Chooser = Options.Chooser;
  ChoiceCount = ScriptPosition = Resolved = 0;
  Budget = Options.Budget ? Options.Budget : &NoBudget;
  Script = &Forks;
  Terms = Options.Terms;
  Exposed.clear();
}

void Domain::stop(Ending How, const Twine &Why) {
  if (std::exchange(Stopped, true))
    return;
  Run.How = How;
  Run.Why = Why.str();
  Run.At = Current;
  if (How == Ending::Undefined && UnprovenPath) {
    Run.How = Ending::Nondeterministic;
    Run.Why = "depending on a free choice, " + Run.Why;
  } else if (How == Ending::Undefined && Run.Invented && !isWitness()) {
    Run.How = Ending::Unsupported;
    Run.Why = ("with the definition that Dissent picks for @" +
               Run.Invented->getName() + ", " + Run.Why)
                  .str();
  }
}

bool Domain::requireDefined(const Lane &L, const Twine &What) {
  if (Terms && !Stopped)
    Terms->noteUse(L, Current);
  if (!L.isPoison() && !L.isUndef())
    return true;
  if (!Stopped) {
    Run.Origin = L.poisonOrigin();
    Run.StoppedByPoison = L.isPoison();
  }
  if (L.isUncertainPoison())
    stop(Ending::Nondeterministic,
         What + " may be poison, depending on a free choice");
  else
    undefined(What + (L.isPoison() ? " is poison" : " is undef"));
  return false;
}

Lane Domain::narrow(const Lane &L) {
  return Run.Symbols.narrow(L, Run.Path, *Budget);
}

APInt Domain::resolve(const Lane &Given, const Twine &What) {
  if (Given.Shadow && Terms && requireDefined(Given, What))
    Terms->noteBranch(Given, Current);
  if (Given.isPlain() || !requireDefined(Given, What))
    return Given.Bits;
  ++Resolved;
  Lane L = expose(Given);
  if (L.width() > 1)
    L = narrow(L);
  if (L.isFixed())
    return L.Bits;
  if (L.Unknown.popcount() > MaxForkBits || !Script ||
      ScriptPosition == MaxForksOnPath) {
    stop(Ending::Nondeterministic, What + " depends on a free choice");
    return L.Bits;
  }

  SmallVector<std::pair<APInt, Satisfiable>> Possible;
  for (unsigned Number = 0; !(Number >> L.Unknown.popcount()); ++Number) {
    APInt Bits = deposit(L.Bits, L.Unknown, Number);
    Satisfiable Feasible = Satisfiable::Unknown;
    if (L.term()) {
      Run.Path.push_back({L.term(), Bits, L.Unknown});
      Feasible = Run.Symbols.satisfiable(Run.Path, *Budget);
      Run.Path.pop_back();
    }
    if (Feasible != Satisfiable::No)
      Possible.emplace_back(Bits, Feasible);
  }
  if (Possible.size() == 1)
    return Possible.front().first;
  if (ScriptPosition == Script->size())
    Script->push_back({0, unsigned(Possible.size()), Resolved});
  const Decision &Fork = (*Script)[ScriptPosition++];
  // The solver's budget can run out between two visits. What it had settled is
  // then a fork, and must not take the decision of a later one.
  if (Possible.empty() || Fork.Count != Possible.size() ||
      Fork.Ordinal != Resolved) {
    stop(Ending::Nondeterministic, What + " depends on a free choice");
    return L.Bits;
  }
  auto [Bits, Feasible] = Possible[Fork.Taken];
  UnprovenPath |= Feasible != Satisfiable::Yes;
  if (L.term())
    Run.Path.push_back({L.term(), Bits, L.Unknown});
  return Bits;
}

Lane Domain::poison(APInt Natural) const {
  Lane Result(std::move(Natural));
  Result.State = LaneState::Poison;
  Result.Tag = std::bit_cast<uint64_t>(Current);
  return Result;
}

Lane Domain::uncertainPoison(unsigned Width) const {
  Lane Result = poison(Width);
  Result.Tag |= Lane::UncertainBit;
  return Result;
}

Lane Domain::undef(unsigned Width) {
  Lane Result = Lane::partial(LaneState::Undef, APInt::getZero(Width),
                              APInt::getAllOnes(Width));
  Result.Note = WhollyUndef;
  return Result;
}

Lane Domain::choose(const APInt &Natural, const APInt &FreeBits) {
  Run.MadeChoice = true;
  if (isReference()) {
    Lane Result = Lane::partial(LaneState::Free, Natural, FreeBits);
    Result.Tag = Result.isFree() ? termOf(Result) : 0;
    return Result;
  }
  switch (Chooser) {
  case Policy::Natural:
    return Lane(Natural);
  case Policy::Zeros:
    return Lane(Natural & ~FreeBits);
  case Policy::Ones:
    return Lane(Natural | FreeBits);
  case Policy::Scrambled:
    return Lane(Natural ^ (Choices(++ChoiceCount).bits(Natural.getBitWidth()) &
                           FreeBits));
  }
  llvm_unreachable("covered switch");
}

void Domain::assume(const Lane &Holds) {
  if (Holds.term())
    Run.Path.push_back({Holds.term(), APInt(1, 1), APInt(1, 1)});
}

std::pair<APInt, APInt> Domain::sampleUndef(const Lane &L, ArrayRef<Lane> X) {
  bool IsWhole = L.Note == WhollyUndef && L.Unknown.isAllOnes();
  Run.MadeChoice |= IsWhole;
  if (!IsWhole || Chooser == Policy::Natural)
    return {L.Bits, L.Bits ^ L.Unknown};
  const Lane *Other = find_if(X, [&](const Lane &Each) {
    return Each.isFixed() && Each.width() == L.width();
  });
  Choices Random(++ChoiceCount * 4 + unsigned(Chooser) +
                 (Other == X.end() ? 0 : scramble(*Other->Bits.getRawData())));
  APInt First = chooseInteger(Random, L.width());
  // Comparisons turn where their operands are equal.
  return {First, Other != X.end() && Chooser == Policy::Ones
                     ? Other->Bits
                     : chooseInteger(Random, L.width())};
}

bool Domain::deviates() {
  Run.MadeChoice = true;
  return Chooser == Policy::Ones ||
         (Chooser == Policy::Scrambled && (scramble(++ChoiceCount) & 1));
}

Lane Domain::freeze(const Lane &L) {
  Lane Result = freezeConcretely(L);
  if (Terms)
    Result.Shadow = Terms->freeze(L, Current);
  return Result;
}

Lane Domain::freezeConcretely(const Lane &L) {
  if (L.isPoison()) {
    Run.FrozePoison = true;
    return choose(L.Bits, L.unknown());
  }
  if (L.isUndef() && isWitness())
    return Lane(deviates() ? L.Bits ^ L.Unknown : L.Bits);
  // LangRef does not say that the known bits of a partly undef value survive,
  // but the value may be refined to any that has them before it is frozen.
  if (L.isUndef())
    return choose(L.Bits, L.Unknown);
  Lane Result = L;
  if (L.isFree())
    Result.Tag = termOf(L);
  return Result;
}

Lane Domain::either(const Lane &A, const Lane &B) {
  if (A.isPoison() || B.isPoison())
    return A.isPoison() ? A : B;
  bool SameObject = A.Provenance == B.Provenance;
  if (A.isFixed() && B.isFixed() && SameObject && A.Bits == B.Bits)
    return A.Note >= B.Note ? A : B;
  Lane X = expose(A), Y = expose(B);
  Lane Result =
      Lane::partial(std::max({X.State, Y.State, LaneState::Free}), X.Bits,
                    X.unknown() | Y.unknown() | (X.Bits ^ Y.Bits));
  if (A.Note == B.Note)
    Result.Note = A.Note;
  else if (A.Note >= InexactHistory || B.Note >= InexactHistory)
    Result.Note = InexactHistory;
  return Result;
}

TermId Domain::termOf(const Lane &L) {
  TermId Known = L.isUndef() ? Run.Symbols.useOfUndef(L) : L.term();
  return Known ? Known : Run.Symbols.variable(L.Bits, L.unknown(), L.isUndef());
}

Lane Domain::withTerm(Lane Result, const IntOperator &Op, ArrayRef<Lane> X) {
  if (Result.isFixed() || Result.isPoison() ||
      Result.isUndef() != any_of(X, std::mem_fn(&Lane::isUndef)))
    return Result;
  SmallVector<TermId, 3> Operands;
  for (const Lane &L : X)
    Operands.push_back(termOf(expose(L)));
  Result.Tag = Run.Symbols.apply(Op, Operands);
  return Result;
}

Lane Domain::onWitnesses(ArrayRef<Lane> X,
                         function_ref<Lane(ArrayRef<Lane>)> Operation) {
  Lanes First(X), Second(X);
  bool Swap = false;
  for (auto [A, B] : zip(First, Second)) {
    if (!A.isUndef())
      continue;
    auto [One, Another] = sampleUndef(A, X);
    A = Lane(One);
    B = Lane(Another);
    // Each use of undef may choose anew, which is what `x - x` must show.
    if (std::exchange(Swap, !Swap))
      std::swap(A, B);
  }
  Lane A = Operation(First), B = Operation(Second);
  if (A.isPoison() || B.isPoison())
    return A.isPoison() ? A : B;
  return A.Bits == B.Bits
             ? A
             : Lane::partial(LaneState::Undef, A.Bits, A.Bits ^ B.Bits);
}

Lane Domain::select(const Lane &Condition, const Lane &A, const Lane &B) {
  Lane Result = selectConcretely(Condition, A, B);
  if (Terms)
    Result.Shadow = Terms->select(Condition, A, B, Current);
  return Result;
}

Lane Domain::selectConcretely(const Lane &Condition, const Lane &A,
                              const Lane &B) {
  if (Condition.isFixed())
    return Condition.Bits.isOne() ? A : B;
  if (Condition.isPoison()) {
    Lane Result = Condition;
    Result.Bits = Condition.Bits.isOne() ? A.Bits : B.Bits;
    return Result;
  }
  if (isWitness() && (A.Provenance || B.Provenance))
    return deviates() ? A : B;
  if (isWitness())
    return onWitnesses({Condition, A, B}, [&](ArrayRef<Lane> X) {
      return select(X[0], X[1], X[2]);
    });
  // A mask can describe neither two objects nor poison on one side only.
  if (Condition.isFree() &&
      (A.Provenance || B.Provenance || A.isPoison() != B.isPoison()))
    return resolve(Condition, "the condition of a select").isOne() ? A : B;
  Lane Result = either(A, B);
  if (Result.isFree() && Condition.isUndef())
    Result.State = LaneState::Undef;
  return withTerm(Result, {IntOp::Select, A.width()}, {Condition, A, B});
}

Lane Domain::poisonIf(const Lane &Broken, const Lane &L) {
  Lane Known = L.isPoison() ? Lane(1, 0) : narrow(Broken);
  Lane Result = Known.isFixed() && Known.Bits.isZero() ? L
                : Known.isFree() ? uncertainPoison(L.width())
                                 : poison(L.Bits);
  if (Terms)
    Result.Shadow = Terms->poisonIf(Broken, L);
  return Result;
}

Lane Domain::resize(const Lane &L, unsigned Width, bool Signed) {
  if (Width == L.width())
    return L;
  return integer({Width < L.width() ? IntOp::Trunc
                  : Signed          ? IntOp::SExt
                                    : IntOp::ZExt,
                  Width},
                 L);
}

Lane Domain::slice(const Lane &L, unsigned Low, unsigned Width) {
  return resize(Low ? integer(IntOp::LShr, L, Lane(L.width(), Low)) : L, Width);
}

Lane Domain::concatenate(ArrayRef<Lane> Parts) {
  if (Parts.size() == 1)
    return Parts.front();
  unsigned Width = 0, Low = 0;
  for (const Lane &Part : Parts)
    Width += Part.width();
  Lane Result(Width, 0);
  for (const Lane &Part : Parts) {
    Result =
        integer(IntOp::Or, Result,
                integer(IntOp::Shl, resize(Part, Width), Lane(Width, Low)));
    Low += Part.width();
  }
  return Result;
}
