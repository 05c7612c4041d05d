//===- Coroutines.cpp - Coroutine intrinsics in a module ------------------===//

#include "program/Coroutines.h"
#include "program/Operation.h"

using namespace dissent;

bool dissent::usesCoroutines(const Module &M) {
  return any_of(M, [](const Function &F) {
    return isCoroutineIntrinsic(F) && !F.use_empty();
  });
}

const IntrinsicInst *dissent::findCoroutineId(const Function &F) {
  if (F.isPresplitCoroutine())
    for (const Instruction &I : instructions(F))
      if (isCallOf(&I, Intrinsic::coro_id) &&
          isa<ConstantPointerNull>(I.getOperand(3)))
        return cast<IntrinsicInst>(&I);
  return nullptr;
}

/// No program can tell what these are given.
static bool isPlainAllocator(const User *Site) {
  const auto *Call = dyn_cast<CallBase>(Site);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() &&
         listsName("malloc free _Znwm _Znwj _ZnwmRKSt9nothrow_t _ZdlPv _ZdlPvm "
                   "_ZdlPvj",
                   Callee->getName());
}

bool dissent::hasOwnAllocator(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    bool Frees = isCallOf(&I, Intrinsic::coro_free);
    return (Frees || isCallOf(&I, Intrinsic::coro_size)) &&
           !all_of(I.users(), [&](const User *Each) {
             return isPlainAllocator(Each) || (Frees && isa<ICmpInst>(Each));
           });
  });
}

void dissent::upgradeCoroutineEnds(Module &M) {
  Function *Old = Intrinsic::getDeclarationIfExists(&M, Intrinsic::coro_end);
  if (!Old)
    return;
  FunctionType *Now = Intrinsic::getType(M.getContext(), Intrinsic::coro_end);
  if (Old->getFunctionType()->params() != Now->params())
    return;
  if (Old->getFunctionType() != Now)
    Old->setName("");
  for (User *Each : to_vector(Old->users())) {
    // Where the reader has added the token, it has left uses of a void call.
    auto *Call = dyn_cast<CallInst>(Each);
    if (!Call || Call->getFunctionType() != Old->getFunctionType() ||
        Call->getCalledOperand() != Old ||
        !(Call->getType()->isIntegerTy(1) ||
          (Call->getType()->isVoidTy() &&
           (!Call->use_empty() || Call->hasName()))))
      continue;
    IRBuilder<> B(Call);
    SmallVector<OperandBundleDef> Bundles;
    Call->getOperandBundlesAsDefs(Bundles);
    B.CreateCall(Intrinsic::getOrInsertDeclaration(&M, Intrinsic::coro_end),
                 SmallVector<Value *>(Call->args()), Bundles);
    if (!Call->use_empty()) {
      Value *WasResumed = B.CreateNot(
          B.CreateIntrinsic(Intrinsic::coro_is_in_ramp, {}, nullptr, "in.ramp"),
          "resumed");
      for (Use &U : make_early_inc_range(Call->uses()))
        U.set(WasResumed);
    }
    Call->eraseFromParent();
  }
  if (!Old->hasName() && Old->use_empty())
    Old->eraseFromParent();
}
