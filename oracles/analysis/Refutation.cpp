//===- Refutation.cpp - Holds the claims of analyses to a run -------------===//

#include "oracles/analysis/Refutation.h"
#include "interpreter/values/IntegerOps.h"
#include "llvm/IR/ConstantRange.h"

using namespace dissent;

/// The claims about one function.
struct ClaimChecker::Body {
  std::vector<const Value *> Values;
  DenseMap<const Value *, SmallVector<const Claim *, 4>> At;
};

/// One claim about a loop, since that was last entered.
struct ClaimChecker::LoopState {
  const Claim *Made;
  const Instruction *Start;
  uint64_t BackEdges = 0;
  std::optional<APInt> Expected;
};

/// Whether one call of \p F can start while another runs.
static bool mayRecurse(const Function &F) {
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
      if (!Call || isa<IntrinsicInst>(Call))
        continue;
      if (const Function *Callee = Call->getCalledFunction();
          Callee && !Callee->isDeclaration())
        Reach(Callee);
      else if (!std::exchange(CallsUnknown, true))
        for (const Function &Other : *F.getParent())
          if (Other.hasAddressTaken())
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
  for (const auto &[Name, Own] : All) {
    const Function *F = M.getFunction(Name);
    if (!F || mayRecurse(*F) ||
        any_of(instructions(F), [](const Instruction &I) {
          return any_of(I.operand_values(), holdsUndef) || mayBeRewritten(I);
        }))
      continue;
    Body &New = *(Bodies[F] = std::make_unique<Body>(numberValues(*F)));
    for (const Claim &Each : Own)
      if (std::max(Each.At, Each.Of) < New.Values.size())
        New.At[New.Values[Each.At]].push_back(&Each);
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

void ClaimChecker::onValue(const Value &V, ArrayRef<Lane> Row) {
  SawUndef |= any_of(Row, [](const Lane &L) { return L.isUndef(); });
  const auto *At = dyn_cast<Instruction>(&V);
  auto In = Bodies.find(At ? At->getFunction() : cast<Argument>(V).getParent());
  if (In == Bodies.end() || First)
    return;
  Latest[&V].assign(Row.begin(), Row.end());
  auto Own = In->second->At.find(&V);
  for (const Claim *Made :
       Own == In->second->At.end() ? ArrayRef<const Claim *>() : Own->second) {
    const Value *Of = In->second->Values[Made->Of];
    auto Seen = Latest.find(Of);
    if (Made->Is > Claim::NotPoison || Seen == Latest.end())
      continue;
    Type *Ty = Of->getType()->getScalarType();
    for (auto [Index, L] : enumerate(Seen->second))
      if (!L.isUndef() && !holds(*Made, L, Ty))
        refute({Made, Of, At, describeClaim(*Made),
                describeValue(Seen->second, Of->getType()), L,
                unsigned(Index)});
  }
}

/// Nothing if it needs poison, or a value that has not been computed.
static std::optional<APInt>
evaluate(ArrayRef<Claim::Step> Formula,
         function_ref<const Lane *(uint64_t)> ValueOf) {
  // From Claim::Step::Add on.
  static constexpr IntOp Operations[] = {
      IntOp::Add,  IntOp::Mul,  IntOp::UDiv, IntOp::Trunc, IntOp::ZExt,
      IntOp::SExt, IntOp::SMin, IntOp::SMax, IntOp::UMin,  IntOp::UMax};
  SmallVector<APInt> Stack;
  for (const auto &[Is, Operand] : Formula) {
    if (Is <= Claim::Step::Value) {
      const Lane *Known =
          Is == Claim::Step::Value ? ValueOf(Operand.getZExtValue()) : nullptr;
      if (Is == Claim::Step::Value && (!Known || !Known->isFixed()))
        return std::nullopt;
      Stack.push_back(Known ? Known->Bits : Operand);
      continue;
    }
    IntOperator Op{Operations[Is - Claim::Step::Add], Operand.getBitWidth()};
    size_t Count = Is >= Claim::Step::Trunc && Is <= Claim::Step::SExt ? 1 : 2;
    if (Stack.size() < Count)
      return std::nullopt;
    ArrayRef<APInt> X = ArrayRef(Stack).take_back(Count);
    // A patched analysis may have got the widths wrong.
    bool Fits =
        Count == 2 ? X[0].getBitWidth() == X[1].getBitWidth()
                   : (Op.Op == IntOp::Trunc) == (Op.Width < X[0].getBitWidth());
    if (!Fits || (Op.isDivision() && X[1].isZero()))
      return std::nullopt;
    APInt Result = compute(Op, X);
    Stack.pop_back_n(Count);
    Stack.push_back(Result);
  }
  return Stack.size() == 1 ? std::optional(Stack[0]) : std::nullopt;
}

void ClaimChecker::leaveLoop(LoopState &Left) {
  if (Left.Made->Is != Claim::BackEdges || !Left.Expected)
    return;
  if (Left.Expected->getLimitedValue() != Left.BackEdges)
    refute({Left.Made, Left.Start, Left.Start,
            "the back edge is taken " +
                toString(*Left.Expected, 10, /*Signed=*/false) + " times",
            utostr(Left.BackEdges) + " times"});
}

void ClaimChecker::onEdge(const BasicBlock &From, const BasicBlock &To) {
  auto In = Bodies.find(To.getParent());
  if (In == Bodies.end())
    return;
  ArrayRef<const Value *> Values = In->second->Values;
  for (const Claim *Made : In->second->At.lookup(&To.front())) {
    if (Made->Is != Claim::MostBackEdges && Made->Is != Claim::BackEdges)
      continue;
    auto Own = find_if(
        Loops, [&](const LoopState &Each) { return Each.Made == Made; });
    if (any_of(Made->Details, [&](unsigned Latch) {
          return Latch < Values.size() && Values[Latch] == From.getTerminator();
        })) {
      if (Own != Loops.end() && Made->First.ult(++Own->BackEdges) &&
          Made->Is == Claim::MostBackEdges)
        refute({Made, Own->Start, Own->Start,
                "the back edge is taken at most " +
                    toString(Made->First, 10, /*Signed=*/false) + " times",
                "more often"});
      continue;
    }
    if (Own != Loops.end())
      leaveLoop(*Own);
    (Own == Loops.end() ? Loops.emplace_back() : *Own) = {
        Made, &To.front(), 0,
        evaluate(Made->Formula, [&](uint64_t Number) -> const Lane * {
          auto Seen = Number < Values.size() ? Latest.find(Values[Number])
                                             : Latest.end();
          return Seen == Latest.end() ? nullptr : &Seen->second.front();
        })};
  }
}

void ClaimChecker::onAccess(const Instruction &By, const Placement &In,
                            uint64_t Offset, uint64_t Size) {
  auto Own = Bodies.find(By.getFunction());
  if (Own == Bodies.end())
    return;
  Accesses[&By] = {In.Serial, Offset, Size};
  for (const Claim *Made : Own->second->At.lookup(&By)) {
    const auto *Of = dyn_cast<Instruction>(Own->second->Values[Made->Of]);
    auto Earlier = Accesses.find(Of);
    if (Made->Is < Claim::NoAlias || Earlier == Accesses.end())
      continue;
    const Touched &Other = Earlier->second;
    bool Overlaps = Other.Object == In.Serial &&
                    Offset < Other.Offset + Other.Size &&
                    Other.Offset < Offset + Size;
    if (Made->Is == Claim::NoAlias
            ? Overlaps
            : Size && Other.Size && (!Overlaps || Offset != Other.Offset))
      refute({Made, Of, &By,
              Made->Is == Claim::NoAlias ? "NoAlias" : "MustAlias",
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
  // A program that exits may do so in the middle of a loop.
  if (Run.How == Ending::Returned)
    for (LoopState &Left : Loops)
      leaveLoop(Left);
  if (!First || !Run.finished())
    return std::nullopt;
  First->OpenRule = Run.OpenRule;
  return First;
}
