//===- Settle.cpp - Making a draft worth comparing ------------------------===//

#include "generators/Settle.h"
#include "interpreter/Inputs.h"
#include "interpreter/Interpreter.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/NoFolder.h"

using namespace dissent;

static constexpr unsigned InputsPerFunction = 16;
static constexpr unsigned MaxRounds = 8;
/// Settling stops once this many inputs give something to compare, or half as
/// many in a row. The others lie beyond an edge, which is worth having too.
static constexpr unsigned EnoughInputs = 6;
/// With more, most inputs would break one promise or another.
static constexpr size_t FewCalls = 3;
static constexpr uint64_t MainStepLimit = 20'000'000;

static void guardDivision(Instruction &I, IRBuilder<NoFolder> &B,
                          Choices &Random) {
  Type *Ty = I.getType();
  Value *Divisor = I.getOperand(1);
  Constant *One = ConstantInt::get(Ty, 1);
  if (isa<Constant>(Divisor))
    I.setOperand(
        1, ConstantInt::get(Ty, APInt(8, Random.between(1, 12))
                                    .zextOrTrunc(Ty->getScalarSizeInBits())));
  else if (Random.chance(50))
    I.setOperand(1, B.CreateOr(Divisor, One));
  else
    I.setOperand(
        1, B.CreateSelect(B.CreateICmpSGT(Divisor, Constant::getNullValue(Ty)),
                          Divisor, One));
}

/// Brings operand \p Index of \p I below \p Limit.
static void boundOperand(Instruction &I, unsigned Index, uint64_t Limit,
                         IRBuilder<NoFolder> &B, Choices &Random) {
  Value *Old = I.getOperand(Index);
  Type *Ty = Old->getType();
  if (!isUIntN(Ty->getScalarSizeInBits(), Limit))
    return;
  I.setOperand(Index, isa<Constant>(Old)
                          ? ConstantInt::get(Ty, Random.below(Limit))
                      : isPowerOf2_64(Limit)
                          ? B.CreateAnd(Old, Limit - 1)
                          : B.CreateURem(Old, ConstantInt::get(Ty, Limit)));
}

/// Drops what makes poison of the values that a function or a call passes.
template <typename Holder> static bool dropPromisesOfCall(Holder &On) {
  AttributeMask Promises;
  for (auto Kind : {Attribute::Range, Attribute::NoFPClass, Attribute::NonNull})
    Promises.addAttribute(Kind);
  AttributeList Before = On.getAttributes();
  On.removeRetAttrs(Promises);
  for (unsigned Index : seq(On.getFunctionType()->getNumParams()))
    On.removeParamAttrs(Index, Promises);
  return On.getAttributes() != Before;
}

static bool dropPromises(Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I))
    if (Function *Callee = Call->getCalledFunction();
        dropPromisesOfCall(*Call) || (Callee && dropPromisesOfCall(*Callee)))
      return true;
  if (isa<ReturnInst>(I))
    return dropPromisesOfCall(*I.getFunction());
  if (I.hasPoisonGeneratingAnnotations()) {
    I.dropPoisonGeneratingAnnotations();
    return true;
  }
  if (!isa<FPMathOperator>(I) || !I.getFastMathFlags().any())
    return false;
  I.copyFastMathFlags(FastMathFlags());
  return true;
}

/// Keeps \p I from making poison or an arbitrary value.
static void repairValue(Instruction &I, Choices &Random) {
  if (dropPromises(I))
    return;
  IRBuilder<NoFolder> B(&I);
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID Id = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (I.isShift() || Id == Intrinsic::sshl_sat || Id == Intrinsic::ushl_sat) {
    boundOperand(I, 1, I.getType()->getScalarSizeInBits(), B, Random);
  } else if (Id == Intrinsic::abs || Id == Intrinsic::ctlz ||
             Id == Intrinsic::cttz) {
    I.setOperand(1, B.getFalse());
  } else if (isa<ExtractElementInst, InsertElementInst>(I)) {
    boundOperand(I, I.getNumOperands() - 1,
                 vectorLength(I.getOperand(0)->getType()), B, Random);
  } else if (isa<FPToSIInst, FPToUIInst>(I)) {
    I.replaceAllUsesWith(B.CreateIntrinsic(
        isa<FPToSIInst>(I) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
        {I.getType(), I.getOperand(0)->getType()}, I.getOperand(0)));
  } else if (I.getType()->isIntOrIntVectorTy() ||
             I.getType()->isFPOrFPVectorTy()) {
    I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
  }
}

/// Keeps \p I from having undefined behaviour.
static void repairBehaviour(Instruction &I, Choices &Random) {
  IRBuilder<NoFolder> B(&I);
  if (I.isIntDivRem()) {
    guardDivision(I, B, Random);
  } else if (isa<AssumeInst, StoreInst, MemIntrinsic>(I)) {
    I.eraseFromParent();
  } else if (isa<LoadInst>(I)) {
    I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
    I.eraseFromParent();
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    Call->dropUBImplyingAttrsAndMetadata();
  } else if (isa<ReturnInst>(I)) {
    Function &F = *I.getFunction();
    F.removeRetAttrs(AttributeFuncs::getUBImplyingAttributes());
  } else if (I.isTerminator() && I.getNumOperands() &&
             I.getOperand(0)->getType()->isIntegerTy()) {
    I.setOperand(0, B.CreateFreeze(I.getOperand(0)));
  }
}

namespace {
/// An instruction to repair, and whether for its behaviour or for its value.
using Fault = std::pair<const Instruction *, unsigned>;

class Settler {
public:
  Settler(Case &Draft, Choices &Random) : Draft(Draft), Random(Random) {}
  void run();

private:
  std::optional<Fault> examine(Interpreter &Reference, const Function &F);
  Fault blame(Interpreter &Reference, const Function &F, const Input &In,
              const Outcome &Run) const;
  void annotate(Function &F);
  void annotateCalls(Interpreter &Reference, Function &F);
  RunOptions options() const {
    return {.StepLimit = Draft.hasMain() ? MainStepLimit : GeneratedStepLimit,
            .PathLimit = QuickPaths};
  }

  Case &Draft;
  Choices &Random;
  /// What each function returned on its latest round of inputs.
  DenseMap<const Function *, Lanes> Results;
  SmallVector<std::pair<CallBase *, Attribute>> Promised;
};
} // namespace

Fault Settler::blame(Interpreter &Reference, const Function &F, const Input &In,
                     const Outcome &Run) const {
  if (Run.Origin)
    return {Run.Origin, false};
  if (Run.How == Ending::Undefined)
    return {Run.At, true};
  for (const Lane &L : Run.Result)
    if (L.poisonOrigin() && !L.isUncertainPoison())
      return {L.poisonOrigin(), false};
  // Find where the first wholly arbitrary value came from.
  const Instruction *First = nullptr, *LastPoison = nullptr;
  auto Watch = [&](const Value &V, ArrayRef<Lane> Row) {
    for (const Lane &L : Row) {
      if (L.poisonOrigin())
        LastPoison = L.poisonOrigin();
      if (!First && L.isFree() && L.Unknown.isAllOnes())
        First = isa<FreezeInst>(V) && LastPoison ? LastPoison
                                                 : dyn_cast<Instruction>(&V);
    }
  };
  RunOptions Watched = options();
  Watched.Observe = Watch;
  Reference.run(F, In, Watched);
  return {First ? First : LastPoison, false};
}

/// The fault that spoils the most inputs, unless enough are left.
std::optional<Fault> Settler::examine(Interpreter &Reference,
                                      const Function &F) {
  std::vector<Input> &Inputs = Draft.Inputs[F.getName().str()];
  Lanes &Returned = Results[&F];
  Returned.clear();
  SmallVector<std::pair<const Input *, Outcome>, 0> Spoiled;
  size_t Useful = 0;
  for (const Input &In : Inputs) {
    Outcome Run = std::move(Reference.explore(F, In, options()).front());
    if (Run.fixesABit()) {
      Returned.append(Run.Result);
      if (++Useful >=
          std::min<size_t>(Spoiled.empty() ? EnoughInputs / 2 : EnoughInputs,
                           Inputs.size()))
        return std::nullopt;
    } else if (Run.How == Ending::Unsupported) {
      return std::nullopt;
    } else if (Run.How == Ending::OutOfSteps) {
      // A mutant may loop for ever. Later inputs would only cost as much again.
      Inputs.resize(std::max<size_t>(&In - Inputs.data(), 1));
      return std::nullopt;
    } else if (!In.hasPoisonArgument()) {
      Spoiled.emplace_back(&In, std::move(Run));
    }
  }
  MapVector<Fault, unsigned> Counts;
  for (const auto &[In, Run] : ArrayRef(Spoiled).take_front(EnoughInputs))
    if (Fault Found = blame(Reference, F, *In, Run); Found.first)
      ++Counts[Found];
  if (Counts.empty())
    return std::nullopt;
  return max_element(Counts, less_second())->first;
}

/// The tightest attribute that all of \p Seen satisfy, if there is one.
static Attribute attributeFor(Type *Ty, ArrayRef<Lane> Seen) {
  if (Seen.empty() || !all_of(Seen, [](const Lane &L) { return L.isPlain(); }))
    return {};
  if (Ty->isFPOrFPVectorTy()) {
    FPClassTest Unseen = fcAllFlags;
    for (const Lane &L : Seen)
      Unseen &=
          ~APFloat(Ty->getScalarType()->getFltSemantics(), L.Bits).classify();
    // A signaling NaN is rarely seen, but a computed NaN may be one.
    if (!(Unseen & fcQNan))
      Unseen &= ~fcNan;
    return Unseen ? Attribute::getWithNoFPClass(Ty->getContext(), Unseen)
                  : Attribute();
  }
  if (!Ty->isIntOrIntVectorTy())
    return {};
  ConstantRange Range = ConstantRange::getEmpty(Ty->getScalarSizeInBits());
  for (const Lane &L : Seen)
    Range = Range.unionWith(L.Bits);
  return Range.isFullSet()
             ? Attribute()
             : Attribute::get(Ty->getContext(), Attribute::Range, Range);
}

void Settler::annotate(Function &F) {
  if (Draft.hasMain() || !F.use_empty() || !Random.chance(30))
    return;
  ArrayRef<Input> Inputs = Draft.Inputs[F.getName().str()];
  for (Argument &Parameter : F.args()) {
    if (Parameter.getType()->isPtrOrPtrVectorTy())
      continue;
    if (Random.chance(40))
      Parameter.addAttr(Attribute::NoUndef);
    Lanes Seen;
    for (const Input &In : Inputs) {
      const Constant *Given = In.Arguments[Parameter.getArgNo()].Value;
      if (const auto *Integer = dyn_cast<ConstantInt>(Given))
        Seen.emplace_back(Integer->getValue());
      else if (const auto *Float = dyn_cast<ConstantFP>(Given))
        Seen.emplace_back(Float->getValueAPF().bitcastToAPInt());
    }
    // Half the inputs give bounds that are tight enough to matter.
    Attribute Held = attributeFor(Parameter.getType(),
                                  ArrayRef(Seen).take_front(Seen.size() / 2));
    if (Held.isValid() && Random.chance(20))
      Parameter.addAttr(Held);
  }
  if (Attribute Held = attributeFor(F.getReturnType(), Results[&F]);
      Held.isValid() && Random.chance(30))
    F.addRetAttr(Held);
}

/// A fold that gives a call other operands must drop what it promised of the
/// old result. Promises drawn at random would seldom hold.
void Settler::annotateCalls(Interpreter &Reference, Function &F) {
  MapVector<const Value *, Lanes> Seen;
  for (const Instruction &I : instructions(F))
    if (isa<IntrinsicInst>(I) && !I.use_empty() && !I.mayReadOrWriteMemory() &&
        !I.hasPoisonGeneratingAnnotations())
      Seen.try_emplace(&I);
  if (Seen.empty() || Seen.size() > FewCalls || !Random.chance(25))
    return;
  auto Watch = [&](const Value &V, ArrayRef<Lane> Row) {
    if (auto *Own = Seen.find(&V); Own != Seen.end())
      copy_if(Row, std::back_inserter(Own->second),
              [](const Lane &L) { return L.isPlain(); });
  };
  RunOptions Watched = options();
  Watched.Observe = Watch;
  for (const Input &In :
       ArrayRef(Draft.Inputs[F.getName().str()]).take_front(EnoughInputs))
    Reference.run(F, In, Watched);
  for (const auto &[Call, Gave] : Seen)
    if (Attribute Held = attributeFor(Call->getType(), Gave);
        Held.isValid() && Random.chance(70))
      Promised.emplace_back(cast<CallBase>(const_cast<Value *>(Call)), Held);
}

void Settler::run() {
  std::vector<Function *> Unsettled = Draft.entries();
  for (Function *F : Unsettled)
    if (std::vector<Input> &Inputs = Draft.Inputs[F->getName().str()];
        Inputs.empty())
      Inputs = chooseInputs(*F, Random, InputsPerFunction);

  for (unsigned Round = 0; Round < MaxRounds && !Unsettled.empty(); ++Round) {
    // Functions may share a callee, so one repair may delete another's target.
    SmallVector<std::pair<WeakVH, bool>> Repairs;
    {
      Interpreter Reference(*Draft.IR, Mode::Reference);
      erase_if(Unsettled, [&](Function *F) {
        std::optional<Fault> Found = examine(Reference, *F);
        if (Found)
          Repairs.emplace_back(const_cast<Instruction *>(Found->first),
                               Found->second);
        return !Found;
      });
    }
    for (auto &[Target, ForBehaviour] : Repairs)
      if (Target)
        (ForBehaviour ? repairBehaviour
                      : repairValue)(*cast<Instruction>(Target), Random);
  }
  if (!Draft.hasMain()) {
    Interpreter Reference(*Draft.IR, Mode::Reference);
    for (Function *F : Draft.entries())
      annotateCalls(Reference, *F);
  }
  for (auto [Call, Held] : Promised)
    if (Held.hasAttribute(Attribute::Range) && Random.chance(30))
      Call->setMetadata(LLVMContext::MD_range,
                        MDBuilder(Call->getContext())
                            .createRange(Held.getRange().getLower(),
                                         Held.getRange().getUpper()));
    else
      Call->addRetAttr(Held);
  for (Function *F : Draft.entries())
    annotate(*F);
}

void dissent::settle(Case &Draft, Choices &Random) {
  Settler(Draft, Random).run();
}
