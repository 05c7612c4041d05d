//===- JumpedLocals.cpp - The locals that a longjmp may lose --------------===//

#include "oracles/excuses/JumpedLocals.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"

using namespace dissent;

using Instructions = DenseSet<const Instruction *>;

static Instructions afterSetjmp(const Function &F) {
  Instructions After;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->hasFnAttr(Attribute::ReturnsTwice))
      continue;
    for (const Instruction *Next = &I; Next; Next = Next->getNextNode())
      After.insert(Next);
    for (const BasicBlock *Next : successors(I.getParent()))
      for (const BasicBlock *Block : depth_first(Next))
        After.insert_range(make_pointer_range(*Block));
  }
  return After;
}

/// Each use of \p Address or of a part of it.
static SmallVector<const Use *> usesOf(const Value &Address) {
  SmallVector<const Use *> All;
  for (const Use &Each : Address.uses())
    if (isa<GetElementPtrInst>(Each.getUser()))
      append_range(All, usesOf(*Each.getUser()));
    else if (!isa<LifetimeIntrinsic>(Each.getUser()))
      All.push_back(&Each);
  return All;
}

static bool escapes(const Use *Own) {
  const User *By = Own->getUser();
  return !isa<LoadInst, MemIntrinsic>(By) &&
         !(isa<StoreInst>(By) &&
           Own->getOperandNo() == StoreInst::getPointerOperandIndex());
}

static bool mayBeLost(const Value &Local, const Instructions &After) {
  bool MayChange = false;
  for (const Use *Each : usesOf(Local)) {
    const auto *By = cast<Instruction>(Each->getUser());
    // What setjmp itself is given stays in memory.
    if (const auto *Call = dyn_cast<CallBase>(By);
        Call && Call->hasFnAttr(Attribute::ReturnsTwice))
      return false;
    MayChange |= escapes(Each) || (By->mayWriteToMemory() &&
                                   !By->isVolatile() && After.contains(By));
  }
  return MayChange;
}

static bool isLocal(const Value &V) {
  const auto *Parameter = dyn_cast<Argument>(&V);
  return isa<AllocaInst>(V) || (Parameter && Parameter->hasByValAttr());
}

SmallVector<const Value *> dissent::findJumpedLocals(Module &M) {
  SmallVector<const Value *> Locals;
  for (const Function &F : M) {
    Instructions After = afterSetjmp(F);
    auto Consider = [&](const Value &V) {
      if (!After.empty() && isLocal(V) && mayBeLost(V, After))
        Locals.push_back(&V);
    };
    for_each(F.args(), Consider);
    for_each(instructions(F), Consider);
  }
  return Locals;
}

bool dissent::protectJumpedLocals(Module &M) {
  SmallVector<const Value *> Locals = findJumpedLocals(M);
  bool SomeEscape = any_of(Locals, [](const Value *Local) {
    return any_of(usesOf(*Local), escapes);
  });
  auto MayReach = [&](const Value *Pointer) {
    while (const auto *Part = dyn_cast<GEPOperator>(Pointer))
      Pointer = Part->getPointerOperand();
    if (isLocal(*Pointer))
      return is_contained(Locals, Pointer);
    const auto *Call = dyn_cast<CallBase>(Pointer);
    return SomeEscape && !isa<Constant>(Pointer) &&
           !(Call && Call->returnDoesNotAlias());
  };
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      if (auto *Load = dyn_cast<LoadInst>(&I);
          Load && MayReach(Load->getPointerOperand()))
        Load->setVolatile(true);
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && MayReach(Store->getPointerOperand()))
        Store->setVolatile(true);
      if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
          Update && MayReach(Update->getPointerOperand()))
        Update->setVolatile(true);
      if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
          Swap && MayReach(Swap->getPointerOperand()))
        Swap->setVolatile(true);
      if (auto *Copy = dyn_cast<MemIntrinsic>(&I);
          Copy && MayReach(Copy->getRawDest()))
        Copy->setVolatile(ConstantInt::getTrue(M.getContext()));
    }
  return !Locals.empty();
}
