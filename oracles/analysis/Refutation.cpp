//===- Refutation.cpp - Holds the claims of analyses to a run -------------===//

#include "oracles/analysis/Refutation.h"
#include "oracles/analysis/Evaluation.h"
#include "program/Coroutines.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"

using namespace dissent;

/// The claims about one function.
struct ClaimChecker::Body {
  explicit Body(const Function &F) : Tree(const_cast<Function &>(F)) {}

  DominatorTree Tree;
  LoopInfo Nest{Tree};
  DenseMap<const Value *, SmallVector<const Claim *, 4>> All;

  ArrayRef<const Claim *> at(const Value &V) const {
    auto Own = All.find(&V);
    return Own == All.end() ? ArrayRef<const Claim *>() : Own->second;
  }
};

/// Whether one call of \p F can start while another runs, or is suspended.
static bool mayRecurse(const Function &F) {
  if (F.isPresplitCoroutine())
    return true;
  SmallVector<const Function *> Left = {&F};
  SmallPtrSet<const Function *, 8> Seen;
  auto Reach = [&](const Function *Callee) {
    if (Seen.insert(Callee).second)
      Left.push_back(Callee);
  };
  bool CallsUnknown = false;
  while (!Left.empty() && !Seen.contains(&F))
    for (const Instruction &I : instructions(Left.pop_back_val())) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Call || (isa<IntrinsicInst>(Call) && !isCoroutineIntrinsic(*Callee)))
        continue;
      if (Callee && !Callee->isDeclaration())
        Reach(Callee);
      else if (!std::exchange(CallsUnknown, true))
        for (const Function &Other : *F.getParent())
          if (Other.hasAddressTaken() || Other.isPresplitCoroutine())
            Reach(&Other);
    }
  return Seen.contains(&F);
}

/// A claim may then be true of the rewritten program, and false of this one.
static bool mayBeRewritten(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return (isa<FPMathOperator>(I) &&
          (I.hasNoSignedZeros() || I.hasAllowReassoc() ||
           I.hasAllowContract() || I.hasAllowReciprocal() ||
           I.hasApproxFunc())) ||
         (Call && is_contained({Intrinsic::objectsize, Intrinsic::is_constant},
                               Call->getIntrinsicID()));
}

ClaimChecker::ClaimChecker(const Module &M, const Claims &All)
    : Runner(M, Mode::Witness) {
  for (const auto &[F, Own] : All) {
    if (mayRecurse(*F) || any_of(instructions(F), [](const Instruction &I) {
          return any_of(I.operand_values(), holdsUndef) || mayBeRewritten(I);
        }))
      continue;
    Body &New = *(Bodies[F] = std::make_unique<Body>(*F));
    for (const Claim &Each : Own)
      New.All[Each.At].push_back(&Each);
  }
}

ClaimChecker::~ClaimChecker() = default;

void ClaimChecker::refute(Refutation New) {
  if (!First && !SawUndef)
    First = std::move(New);
}

static ConstantRange rangeOf(const Claim &Made) {
  return Made.First == Made.Second
             ? ConstantRange::getEmpty(Made.First.getBitWidth())
             : ConstantRange(Made.First, Made.Second);
}

static bool holds(const Claim &Made, const Lane &L, const Type *Ty) {
  if (L.isPoison() || Made.Is == Claim::NotPoison)
    return L.isPoison() != (Made.Is == Claim::NotPoison);
  if (Made.Is == Claim::Classes) {
    // Most operations may or may not quiet a NaN.
    FPClassTest Class = APFloat(Ty->getFltSemantics(), L.Bits).classify();
    return (Class & fcNan ? fcNan : Class) & Made.First.getZExtValue();
  }
  if (Made.First.getBitWidth() != L.width() ||
      Made.Second.getBitWidth() != L.width())
    return true;
  return Made.Is == Claim::Bits
             ? !L.Bits.intersects(Made.First) && Made.Second.isSubsetOf(L.Bits)
             : rangeOf(Made).contains(L.Bits);
}

static std::string describeClaim(const Claim &Made) {
  switch (Made.Is) {
  case Claim::Bits: {
    std::string Digits;
    for (unsigned Bit = Made.First.getBitWidth(); Bit--;)
      Digits += Made.First[Bit]    ? (Made.Second[Bit] ? '!' : '0')
                : Made.Second[Bit] ? '1'
                                   : '?';
    return "the bits " + Digits;
  }
  case Claim::Range:
    return "a value in " + printed(rangeOf(Made));
  case Claim::Classes:
    return "a value of the classes " +
           printed(FPClassTest(Made.First.getZExtValue()));
  default:
    return "no poison";
  }
}

/// The latest of a value counts only where it dominates.
std::optional<APInt> ClaimChecker::valueOf(const Value &Named,
                                           const Instruction &At) const {
  const DominatorTree &Tree = Bodies.at(At.getFunction())->Tree;
  if (const auto *Header = dyn_cast<BasicBlock>(&Named)) {
    auto Own = Loops.find(Header);
    if (Own == Loops.end() || !Tree.dominates(Header, At.getParent()))
      return std::nullopt;
    return APInt(64, Own->second.BackEdges);
  }
  auto Seen = Latest.find(&Named);
  if (Seen == Latest.end() || !Seen->second.front().isFixed() ||
      !Tree.dominates(&Named, &At))
    return std::nullopt;
  return Seen->second.front().Bits;
}

std::optional<Refutation> ClaimChecker::checkFormula(const Claim &Made,
                                                     const Lane &Seen) const {
  auto ValueOf = [&](const Value &Named) { return valueOf(Named, *Made.At); };
  Evaluation Run{ValueOf};
  std::optional<APInt> Claimed =
      Seen.isFixed() ? Run.evaluate(Made.Says) : std::nullopt;
  if (Claimed && *Claimed != Seen.Bits)
    return {{&Made,
             formatv("{0}{1}, which is {2}",
                     Made.Is == Claim::AtExit ? "as the loop ends, " : "",
                     Made.Says.Text, printed(*Claimed)),
             printed(Seen.Bits), Seen}};
  if (Claimed && Run.Wrapped && Made.Is == Claim::Equals)
    return {{&Made, formatv("{0} holds of {1}", Run.Flag, Run.Wrapped->Text),
             "that wraps", Seen}};
  return std::nullopt;
}

void ClaimChecker::onValue(const Value &V, ArrayRef<Lane> Row) {
  SawUndef |= any_of(Row, [](const Lane &L) { return L.isUndef(); });
  const auto *At = dyn_cast<Instruction>(&V);
  auto In = Bodies.find(At ? At->getFunction() : cast<Argument>(V).getParent());
  if (In == Bodies.end() || First)
    return;
  Latest[&V].assign(Row.begin(), Row.end());
  for (const Claim *Made : In->second->at(V)) {
    auto Seen = Latest.find(Made->Of);
    if (!Made->isOfValue() || Seen == Latest.end())
      continue;
    Type *Ty = Made->Of->getType();
    if (Made->Is < Claim::Equals) {
      for (auto [Index, L] : enumerate(Seen->second))
        if (!L.isUndef() && !holds(*Made, L, Ty->getScalarType()))
          refute({Made, describeClaim(*Made), describeValue(Seen->second, Ty),
                  L, unsigned(Index)});
    } else if (std::optional<Refutation> Shown = checkFormula(*Made, Row[0])) {
      if (Made->Is == Claim::Equals)
        refute(std::move(*Shown));
      else if (const Loop *Around =
                   In->second->Nest.getLoopFor(Made->At->getParent()))
        Loops[Around->getHeader()].IfLast = std::move(Shown);
    }
  }
}

static std::string describeCount(const Claim &Made, const APInt &Count) {
  std::string Number = toString(Count, 10, /*Signed=*/false);
  if (Made.Is == Claim::TripMultiple)
    return "the trip count is a multiple of " + Number;
  return formatv("the back edge is taken {0}{1} times{2}",
                 Made.Is == Claim::MostBackEdges ? "at most " : "", Number,
                 Made.Says.Is == ScevFormula::Number
                     ? ""
                     : ", by " + Made.Says.Text.str());
}

void ClaimChecker::onBackEdge(const BasicBlock &Header) {
  LoopState &Own = Loops[&Header];
  ++Own.BackEdges;
  Own.IfLast.reset();
  for (const auto &[Made, Count] : Own.Counts)
    if (Made->Is != Claim::TripMultiple && Count.ult(Own.BackEdges))
      refute({Made, describeCount(*Made, Count), "more often"});
}

void ClaimChecker::leaveLoop(const BasicBlock &Header) {
  LoopState &Own = Loops[&Header];
  for (const auto &[Made, Count] : Own.Counts)
    if (Made->Is == Claim::BackEdges
            ? Count != Own.BackEdges
            : Made->Is == Claim::TripMultiple && !Count.isZero() &&
                  (Own.BackEdges + 1) % Count.getZExtValue())
      refute({Made, describeCount(*Made, Count),
              "the back edge is taken " + utostr(Own.BackEdges) + " times"});
  if (Own.IfLast)
    refute(std::move(*Own.IfLast));
}

void ClaimChecker::onEdge(const BasicBlock &From, const BasicBlock &To) {
  auto In = Bodies.find(To.getParent());
  if (In == Bodies.end() || First)
    return;
  const LoopInfo &Nest = In->second->Nest;
  for (const Loop *Left = Nest.getLoopFor(&From); Left && !Left->contains(&To);
       Left = Left->getParentLoop())
    leaveLoop(*Left->getHeader());
  if (!Nest.isLoopHeader(&To))
    return;
  if (Nest.getLoopFor(&To)->contains(&From))
    return onBackEdge(To);
  auto ValueOf = [&](const Value &Named) { return valueOf(Named, To.front()); };
  Loops[&To] = {};
  for (const Claim *Made : In->second->at(To.front()))
    if (std::optional<APInt> Count =
            Made->isOfLoop() ? Evaluation{ValueOf}.evaluate(Made->Says)
                             : std::nullopt)
      Loops[&To].Counts.emplace_back(Made, std::move(*Count));
}

void ClaimChecker::onAccess(const Instruction &By, const Placement &In,
                            uint64_t Offset, uint64_t Size) {
  auto Own = Bodies.find(By.getFunction());
  if (Own == Bodies.end())
    return;
  Accesses[&By] = {In.Serial, Offset, Size};
  for (const Claim *Made : Own->second->at(By)) {
    auto Earlier = Accesses.find(dyn_cast<Instruction>(Made->Of));
    if (!Made->isOfAccesses() || Earlier == Accesses.end())
      continue;
    const Touched &Other = Earlier->second;
    bool Overlaps = Other.Object == In.Serial &&
                    Offset < Other.Offset + Other.Size &&
                    Other.Offset < Offset + Size;
    if (Made->Is == Claim::NoAlias
            ? Overlaps
            : Size && Other.Size && (!Overlaps || Offset != Other.Offset))
      refute({Made, Made->Is == Claim::NoAlias ? "NoAlias" : "MustAlias",
              Other.Object != In.Serial
                  ? "two objects"
                  : formatv("{0} bytes at offset {1}, and {2} at offset {3}, "
                            "of one object",
                            Other.Size, Other.Offset, Size, Offset)
                        .str()});
  }
}

std::optional<Refutation>
ClaimChecker::check(const Function &F, const Input &In, uint64_t StepLimit) {
  Latest.clear();
  Accesses.clear();
  Loops.clear();
  First.reset();
  SawUndef = false;
  auto Value = [&](const llvm::Value &V, ArrayRef<Lane> Row) {
    onValue(V, Row);
  };
  auto Edge = [&](const BasicBlock &From, const BasicBlock &To) {
    onEdge(From, To);
  };
  auto Access = [&](const Instruction *By, const Placement &Object,
                    uint64_t Offset, uint64_t Size) {
    if (By)
      onAccess(*By, Object, Offset, Size);
  };
  Outcome Run = Runner.run(F, In,
                           {.StepLimit = StepLimit,
                            .Observe = Value,
                            .OnEdge = Edge,
                            .OnAccess = Access});
  if (!First || !Run.finished())
    return std::nullopt;
  First->OpenRule = Run.OpenRule;
  return First;
}
