//===- Freeze.cpp - Slips that drop, move or repeat a freeze --------------===//

#include "Slip.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

/// What \p V freezes, if that is a \p Kind.
template <typename Kind = Value> static Kind *frozen(Value *V) {
  return isa<FreezeInst>(V) ? dyn_cast<Kind>(cast<User>(V)->getOperand(0))
                            : nullptr;
}

template <typename Kind>
static Value *thawsCondition(Instruction &I, Builder &) {
  if (isa<Kind>(I))
    if (Value *Condition = frozen(I.getOperand(0)))
      I.setOperand(0, Condition);
  return nullptr;
}

static Value *trustsLoad(Instruction &I, Builder &) {
  return frozen<LoadInst>(&I);
}

/// Copies \p Op, with its operands from \p First on frozen.
static Instruction *freezeOperands(Instruction *Op, Builder &B,
                                   unsigned First = 0) {
  Instruction *Copy = Op->clone();
  // Constants stay, since the index of a field has to be one.
  for (Use &U : drop_begin(Copy->operands(), First))
    if (!isa<Constant>(U))
      U.set(B.CreateFreeze(U));
  return B.Insert(Copy);
}

template <Flag F> static Value *pushesPastFlag(Instruction &I, Builder &B) {
  auto *Op = frozen<Instruction>(&I);
  if (!Op || isa<PHINode, CallBase>(Op) || !hasFlag(Op, F))
    return nullptr;
  Instruction *Copy = freezeOperands(Op, B);
  Copy->dropPoisonGeneratingFlags();
  setFlag(*Copy, F);
  return Copy;
}

/// Drops the flags, but misses another source of poison: the operation itself,
/// or an operand before \p First.
template <unsigned Opcode, unsigned First = 0>
static Value *pushesPast(Instruction &I, Builder &B) {
  auto *Op = frozen<Instruction>(&I);
  if (!Op || Op->getOpcode() != Opcode)
    return nullptr;
  Instruction *Copy = freezeOperands(Op, B, First);
  Copy->dropPoisonGeneratingFlags();
  return Copy;
}

/// Freezes what comes in from the blocks that \p Wanted accepts.
static void freezeIncoming(PHINode &Phi, Builder &B,
                           function_ref<bool(BasicBlock *)> Wanted) {
  for (BasicBlock *From : Phi.blocks()) {
    Value *Incoming = Phi.getIncomingValueForBlock(From);
    Instruction *End = From->getTerminator();
    if (!Wanted(From) || isa<FreezeInst>(Incoming) || Incoming == End ||
        End->isEHPad())
      continue;
    B.SetInsertPoint(End);
    Phi.setIncomingValueForBlock(From, B.CreateFreeze(Incoming));
  }
}

/// The loop's own step may make poison anew.
static Value *hoistsToStart(Instruction &I, Builder &B) {
  auto *Phi = frozen<PHINode>(&I);
  if (!Phi || !B.Loops.isLoopHeader(Phi->getParent()))
    return nullptr;
  const Loop *L = B.Loops.getLoopFor(Phi->getParent());
  freezeIncoming(*Phi, B, [&](BasicBlock *From) { return !L->contains(From); });
  return Phi;
}

static Value *pushesPastPhiFlags(Instruction &I, Builder &B) {
  auto *Phi = frozen<PHINode>(&I);
  if (!Phi || !Phi->hasPoisonGeneratingFlags())
    return nullptr;
  freezeIncoming(*Phi, B, [](BasicBlock *) { return true; });
  return Phi;
}

/// Other users of the incoming freezes keep their own choice.
static Value *sinksBelowPhi(Instruction &I, Builder &B) {
  if (!isa<PHINode>(I) || none_of(I.operands(), IsaPred<FreezeInst>))
    return nullptr;
  return B.CreateFreeze(mapPhi(cast<PHINode>(I), I.getType(), [](Value *V) {
    return frozen(V) ? frozen(V) : V;
  }));
}

static Value *copiesIntoBlocks(Instruction &I, Builder &B) {
  if (isa<PHINode>(I) || I.isEHPad())
    return nullptr;
  for (Use &U : I.operands())
    if (frozen(U) && U->hasNUsesOrMore(2) &&
        cast<Instruction>(U)->getParent() != I.getParent())
      U.set(B.CreateFreeze(frozen(U)));
  return nullptr;
}

/// A single use in a loop is still many uses.
static Value *sinksIntoLoop(Instruction &I, Builder &B) {
  const Loop *L = B.Loops.getLoopFor(I.getParent());
  if (!L || isa<PHINode>(I) || I.isEHPad())
    return nullptr;
  for (Use &U : I.operands())
    if (frozen(U) && U->hasOneUse() && L->isLoopInvariant(U))
      U.set(B.CreateFreeze(frozen(U)));
  return nullptr;
}

/// The mask no longer bounds the result.
static Value *pullsOutOfMask(Instruction &I, Builder &B) {
  Value *X = nullptr;
  Constant *Mask = nullptr;
  if (!match(&I, m_And(m_Freeze(m_Value(X)), m_Constant(Mask))))
    return nullptr;
  return B.CreateFreeze(B.CreateAnd(X, Mask));
}

/// Gives each user the constant that suits it best.
static Value *choosesForEachUse(Instruction &I, Builder &) {
  if (!frozen<UndefValue>(&I) || !I.getType()->isIntOrIntVectorTy())
    return nullptr;
  for (Use &U : make_early_inc_range(I.uses()))
    if (match(U.getUser(), m_Or(m_Value(), m_Value())) ||
        isa<SelectInst>(U.getUser()))
      U.set(Constant::getAllOnesValue(I.getType()));
  return Constant::getNullValue(I.getType());
}

/// Other users of the vector keep their own choice for that lane.
static Value *scalarizes(Instruction &I, Builder &B) {
  Value *Vector = nullptr, *Lane = nullptr;
  if (!match(&I, m_ExtractElt(m_Freeze(m_Value(Vector)), m_Value(Lane))))
    return nullptr;
  return B.CreateFreeze(B.CreateExtractElement(Vector, Lane));
}

/// Frozen poison may well be a NaN.
static Value *looksThroughForNaN(Instruction &I, Builder &) {
  auto IsNumber = [](Value *V) {
    return match(V, m_NonNaN()) || (frozen(V) && hasFlag(frozen(V), NNaN));
  };
  if (isa<FCmpInst, UnaryOperator>(I) && all_of(I.operands(), IsNumber))
    setFlag(I, NNaN);
  return nullptr;
}

static constexpr Slip Slips[] = {
    {"freeze-drop-select", thawsCondition<SelectInst>},
    {"freeze-drop-branch", thawsCondition<BranchInst>},
    {"freeze-drop-load", trustsLoad},
    {"freeze-push-disjoint", pushesPastFlag<Disjoint>},
    {"freeze-push-samesign", pushesPastFlag<SameSign>},
    {"freeze-push-inbounds", pushesPastFlag<InBounds>},
    {"freeze-push-ninf", pushesPastFlag<NInf>},
    {"freeze-push-shl", pushesPast<Instruction::Shl>},
    {"freeze-push-fptosi", pushesPast<Instruction::FPToSI>},
    {"freeze-push-shuffle", pushesPast<Instruction::ShuffleVector>},
    {"freeze-push-select", pushesPast<Instruction::Select, 1>},
    {"freeze-push-insert", pushesPast<Instruction::InsertElement, 1>},
    {"freeze-push-phi", pushesPastPhiFlags},
    {"freeze-hoist-start", hoistsToStart},
    {"freeze-sink-phi", sinksBelowPhi},
    {"freeze-sink-loop", sinksIntoLoop},
    {"freeze-copy-block", copiesIntoBlocks},
    {"freeze-copy-lane", scalarizes},
    {"freeze-pull-mask", pullsOutOfMask},
    {"freeze-constants", choosesForEachUse},
    {"freeze-not-nan", looksThroughForNaN},
};

ArrayRef<Slip> derived::freezeSlips() { return Slips; }
