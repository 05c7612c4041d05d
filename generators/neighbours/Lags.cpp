//===- Lags.cpp - The value of the iteration before -----------------------===//
//
// In a loop one instruction has many values, and a pass may take two of them
// for the same.
//
//===----------------------------------------------------------------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace dissent;

static PHINode *previous(Instruction &I, const Loop &Around) {
  BasicBlock *Header = Around.getHeader();
  Value *First = newParameter(I.getType());
  PHINode *Phi = PHINode::Create(I.getType(), 2, "", Header->begin());
  for (BasicBlock *From : predecessors(Header))
    Phi->addIncoming(Around.contains(From) ? &I : First, From);
  return Phi;
}

static bool lag(Instruction &I, const Loop &Around, Picker &Take) {
  for (Use &Each : I.uses())
    if (Take()) {
      Each.set(previous(I, Around));
      return true;
    }
  for (BasicBlock &Block : *I.getFunction()) {
    if (!isa<ReturnInst>(Block.back()) || !Take())
      continue;
    IRBuilder<> B(&Block.back());
    Value *Old = previous(I, Around);
    storeForCaller(I.getType()->isPointerTy() ? B.CreateLoad(B.getInt8Ty(), Old)
                                              : Old,
                   B.GetInsertPoint());
    return true;
  }
  return false;
}

bool dissent::addLag(Function &F, Picker &Take) {
  if (F.size() == 1)
    return false;
  LoopInfo Loops{DominatorTree(F)};
  for (Instruction &I : instructions(F))
    if (const Loop *Around = Loops.getLoopFor(I.getParent());
        Around && (isPlainNumber(I.getType()) || I.getType()->isPointerTy()) &&
        lag(I, *Around, Take))
      return true;
  return false;
}
