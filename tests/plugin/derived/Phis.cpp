//===- Phis.cpp - Slips with scalar phis in loops and regions -------------===//

#include "Slip.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

namespace {
/// A phi in a loop's header, with one way in and one way round.
struct Recurrence {
  Recurrence(Value *V, Builder &B) : Phi(dyn_cast<PHINode>(V)) {
    if (!Phi || Phi->getNumOperands() != 2 ||
        !B.Loops.isLoopHeader(Phi->getParent()))
      return;
    L = B.Loops.getLoopFor(Phi->getParent());
    for (Use &U : Phi->incoming_values())
      (L->contains(Phi->getIncomingBlock(U)) ? Next : Start) = U;
  }
  explicit operator bool() const { return Start && Next; }

  PHINode *Phi;
  const Loop *L = nullptr;
  Value *Start = nullptr, *Next = nullptr;
};
} // namespace

static void replaceAfterLoop(const Loop &L, Value *Old, Value *New,
                             Builder &B) {
  if (Old != New)
    Old->replaceUsesWithIf(New, [&](Use &U) {
      return !L.contains(cast<Instruction>(U.getUser())) &&
             B.Tree.dominates(New, U);
    });
}

/// Lets the phi share a register with its next value, though both leave.
static Value *losesCopy(Instruction &I, Builder &B) {
  if (Recurrence R(&I, B); R && !R.L->isLoopInvariant(R.Next))
    replaceAfterLoop(*R.L, &I, R.Next, B);
  return nullptr;
}

static Value *exitsOneEarly(Instruction &I, Builder &B) {
  if (Recurrence R(&I, B); R && !R.L->isLoopInvariant(R.Next))
    replaceAfterLoop(*R.L, R.Next, &I, B);
  return nullptr;
}

/// Takes two phis that only feed each other never to change.
static Value *ignoresSwap(Instruction &I, Builder &B) {
  Recurrence R(&I, B);
  if (!R)
    return nullptr;
  Recurrence Other(R.Next, B);
  return Other && Other.Next == &I && B.Tree.dominates(R.Start, &I) ? R.Start
                                                                    : nullptr;
}

/// Reads the new value of a neighbouring phi, as if copies ran in turn.
static Value *readsNeighbourLate(Instruction &I, Builder &B) {
  Recurrence R(&I, B);
  if (!R)
    return nullptr;
  if (Recurrence Other(R.Next, B); Other && Other.L == R.L)
    R.Phi->setIncomingValueForBlock(R.L->getLoopLatch(), Other.Next);
  return nullptr;
}

static Value *forgetsFirstIteration(Instruction &I, Builder &B) {
  Recurrence R(&I, B);
  return R && B.Tree.dominates(R.Next, &I) ? R.Next : nullptr;
}

/// Merges counters of one step, wherever they start.
static Value *mergesCounters(Instruction &I, Builder &B) {
  Recurrence R(&I, B);
  Value *Step = nullptr;
  if (!R || !match(R.Next, m_c_Add(m_Specific(&I), m_Value(Step))))
    return nullptr;
  for (PHINode &Twin : I.getParent()->phis())
    if (Recurrence Other(&Twin, B);
        &Twin != &I && Other &&
        match(Other.Next, m_c_Add(m_Specific(&Twin), m_Specific(Step))))
      return &Twin;
  return nullptr;
}

/// One latch leaves the value alone, and the other is overlooked.
static Value *overlooksLatch(Instruction &I, Builder &B) {
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi || !B.Loops.isLoopHeader(I.getParent()) ||
      !is_contained(I.operands(), &I))
    return nullptr;
  BasicBlock *Entry = B.Loops.getLoopFor(I.getParent())->getLoopPredecessor();
  Value *Start = Entry ? Phi->getIncomingValueForBlock(Entry) : nullptr;
  return Start && B.Tree.dominates(Start, &I) ? Start : nullptr;
}

/// Compares the incoming values, but not the edges that they come by.
static Value *mergesPermutedTwins(Instruction &I, Builder &) {
  if (isa<PHINode>(I))
    for (PHINode &Twin : I.getParent()->phis())
      if (&Twin != &I &&
          std::is_permutation(I.value_op_begin(), I.value_op_end(),
                              Twin.value_op_begin()))
        return &Twin;
  return nullptr;
}

static Value *overlooksThirdEdge(Instruction &I, Builder &B) {
  if (!isa<PHINode>(I) || I.getNumOperands() < 3 ||
      I.getOperand(0) != I.getOperand(1))
    return nullptr;
  return B.Tree.dominates(I.getOperand(0), &I) ? I.getOperand(0) : nullptr;
}

/// Takes the incoming values to be in the order of the block's first phi.
static Value *trustsEdgeOrder(Instruction &I, Builder &B) {
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi || I.getNumOperands() < 3)
    return nullptr;
  auto &First = cast<PHINode>(I.getParent()->front());
  SmallPtrSet<BasicBlock *, 4> Seen;
  for (auto [Incoming, From] : zip(I.operands(), First.blocks()))
    if (!Seen.insert(From).second ||
        !B.Tree.dominates(Incoming, From->getTerminator()))
      return nullptr;
  Phi->copyIncomingBlocks(std::as_const(First).blocks());
  return nullptr;
}

/// Several cases may share the edge.
static Value *trustsFirstCase(Instruction &I, Builder &) {
  auto *Switch = dyn_cast<SwitchInst>(&I);
  if (!Switch)
    return nullptr;
  for (auto Case : Switch->cases())
    if (Case.getCaseSuccessor() != Switch->getDefaultDest())
      for (PHINode &Phi : Case.getCaseSuccessor()->phis())
        if (Phi.getIncomingValueForBlock(I.getParent()) ==
            Switch->getCondition())
          Phi.setIncomingValueForBlock(I.getParent(), Case.getCaseValue());
  return nullptr;
}

static Value *mergesPredicates(Instruction &I, Builder &B) {
  return isPhiOf<CmpInst>(I) ? sinkOperations(I, B) : nullptr;
}

static Value *mergesExtensions(Instruction &I, Builder &B) {
  return isPhiOf<CastInst>(I) &&
                 all_of(I.operands(), IsaPred<ZExtInst, SExtInst>)
             ? sinkOperations(I, B)
             : nullptr;
}

static Value *keepsFirstFlags(Instruction &I, Builder &B) {
  if (!isPhiOf<BinaryOperator>(I) || !mergesOneOpcode(I))
    return nullptr;
  Instruction *New = sinkOperations(I, B);
  New->copyIRFlags(I.getOperand(0));
  return New;
}

/// Takes any two constants for the same operand.
static Value *keepsFirstConstant(Instruction &I, Builder &B) {
  if (!isPhiOf<BinaryOperator>(I) || !mergesOneOpcode(I) ||
      !all_of(I.operands(), [](Value *V) {
        return match(V, m_BinOp(m_Value(), m_Constant()));
      }))
    return nullptr;
  Instruction *New = sinkOperations(I, B);
  New->setOperand(1, cast<User>(I.getOperand(0))->getOperand(1));
  return New;
}

static constexpr Slip Slips[] = {
    {"phi-lost-copy", losesCopy},
    {"phi-exit-early", exitsOneEarly},
    {"phi-swap", ignoresSwap},
    {"phi-late-read", readsNeighbourLate},
    {"phi-first-iteration", forgetsFirstIteration},
    {"phi-counters", mergesCounters},
    {"phi-second-latch", overlooksLatch},
    {"phi-permuted-twin", mergesPermutedTwins},
    {"phi-third-edge", overlooksThirdEdge},
    {"phi-edge-order", trustsEdgeOrder},
    {"phi-shared-case", trustsFirstCase},
    {"phi-of-compares", mergesPredicates},
    {"phi-of-extensions", mergesExtensions},
    {"phi-of-flags", keepsFirstFlags},
    {"phi-of-constants", keepsFirstConstant},
};

ArrayRef<Slip> derived::phiSlips() { return Slips; }
