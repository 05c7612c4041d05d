//===- Slip.cpp - What the derived slips share ----------------------------===//

#include "Slip.h"

using namespace llvm;
using namespace derived;

bool derived::hasFlag(const Value *V, Flag F) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return false;
  bool Wraps = isa<OverflowingBinaryOperator, TruncInst>(I);
  switch (F) {
  case NUW:
    return Wraps && I->hasNoUnsignedWrap();
  case NSW:
    return Wraps && I->hasNoSignedWrap();
  case Exact:
    return isa<PossiblyExactOperator>(I) && I->isExact();
  case Disjoint:
    return isa<PossiblyDisjointInst>(I) &&
           cast<PossiblyDisjointInst>(I)->isDisjoint();
  case NNeg:
    return isa<PossiblyNonNegInst>(I) && I->hasNonNeg();
  case SameSign:
    return isa<ICmpInst>(I) && cast<ICmpInst>(I)->hasSameSign();
  case InBounds:
    return isa<GetElementPtrInst>(I) && cast<GEPOperator>(I)->isInBounds();
  case NNaN:
    return isa<FPMathOperator>(I) && I->hasNoNaNs();
  case NInf:
    return isa<FPMathOperator>(I) && I->hasNoInfs();
  case NSZ:
    return isa<FPMathOperator>(I) && I->hasNoSignedZeros();
  }
  llvm_unreachable("unknown flag");
}

void derived::setFlag(Instruction &I, Flag F) {
  switch (F) {
  case NUW:
    return I.setHasNoUnsignedWrap();
  case NSW:
    return I.setHasNoSignedWrap();
  case Exact:
    return I.setIsExact();
  case Disjoint:
    return cast<PossiblyDisjointInst>(I).setIsDisjoint(true);
  case NNeg:
    return I.setNonNeg();
  case SameSign:
    return cast<ICmpInst>(I).setSameSign();
  case InBounds:
    return cast<GetElementPtrInst>(I).setIsInBounds();
  case NNaN:
    return I.setHasNoNaNs(true);
  case NInf:
    return I.setHasNoInfs(true);
  case NSZ:
    return I.setHasNoSignedZeros(true);
  }
}

Value *derived::mergeTwin(Instruction &I, Builder &B, Flag F) {
  if (hasFlag(&I, F) || I.mayReadOrWriteMemory() || I.mayHaveSideEffects())
    return nullptr;
  const DomTreeNode *Node = B.Tree.getNode(I.getParent());
  for (; Node; Node = isa<PHINode>(I) ? nullptr : Node->getIDom())
    for (Instruction &Twin : *Node->getBlock()) {
      if (&Twin == &I)
        break;
      if (hasFlag(&Twin, F) && Twin.isIdenticalToWhenDefined(&I)) {
        Twin.andIRFlags(&I);
        setFlag(Twin, F);
        return &Twin;
      }
    }
  return nullptr;
}

PHINode *derived::mapPhi(PHINode &Phi, Type *Ty,
                         function_ref<Value *(Value *)> Map) {
  PHINode *New =
      PHINode::Create(Ty, Phi.getNumOperands(), "", Phi.getIterator());
  for (Use &U : Phi.incoming_values())
    New->addIncoming(Map(U), Phi.getIncomingBlock(U));
  return New;
}

bool derived::mergesOneOpcode(const Instruction &I) {
  return all_equal(map_range(I.operands(), [](const Value *V) {
    return cast<Instruction>(V)->getOpcode();
  }));
}

Instruction *derived::sinkOperations(Instruction &Phi, Builder &B) {
  Instruction *New = cast<Instruction>(Phi.getOperand(0))->clone();
  New->dropUnknownNonDebugMetadata();
  for (Value *Incoming : Phi.operands())
    New->andIRFlags(Incoming);
  for (Use &U : New->operands())
    U.set(mapPhi(cast<PHINode>(Phi), U->getType(), [&](Value *V) {
      return cast<User>(V)->getOperand(U.getOperandNo());
    }));
  return B.Insert(New);
}
