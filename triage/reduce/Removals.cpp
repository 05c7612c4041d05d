//===- Removals.cpp - Reductions that remove code -------------------------===//

#include "triage/reduce/Edits.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace dissent;

static auto allInstructions(const Case &C) {
  std::vector<const Instruction *> All;
  for (const Function &F : *C.IR)
    append_range(All, make_pointer_range(instructions(F)));
  return All;
}

static void stripDebugInfo(const Case &C, const Observations &, Edits &Out) {
  if (C.IR->getNamedMetadata("llvm.dbg.cu"))
    Out.emplace_back([](CaseEditor &D) { StripDebugInfo(*D.Copy.IR); });
  for (const NamedMDNode &Node : C.IR->named_metadata())
    Out.emplace_back([Name = Node.getName().str()](CaseEditor &D) {
      if (NamedMDNode *Copy = D.Copy.IR->getNamedMetadata(Name))
        D.Copy.IR->eraseNamedMetadata(Copy);
    });
  if (!C.IR->getModuleInlineAsm().empty())
    Out.emplace_back([](CaseEditor &D) { D.Copy.IR->setModuleInlineAsm(""); });
}

static void removeBodies(const Case &C, const Observations &Seen, Edits &Out) {
  for (const GlobalAlias &Alias : C.IR->aliases())
    Out.emplace_back([&Alias](CaseEditor &D) {
      GlobalAlias *Copy = D[&Alias];
      Copy->replaceAllUsesWith(Copy->getAliasee());
      Copy->eraseFromParent();
    });
  for (const Function &F : *C.IR)
    if (!F.isDeclaration() && (!Seen.Available || F.use_empty()))
      Out.emplace_back([&F](CaseEditor &D) {
        Function *Copy = D[&F];
        // An alias needs a definition.
        for (GlobalAlias &Alias : make_early_inc_range(D.Copy.IR->aliases()))
          if (Alias.getAliaseeObject() == Copy)
            return;
        Copy->deleteBody();
        Copy->setComdat(nullptr);
      });
}

static void removeGlobals(const Case &C, const Observations &Seen, Edits &Out) {
  for (const GlobalVariable &G : C.IR->globals()) {
    if (G.use_empty())
      Out.emplace_back([&G](CaseEditor &D) { D[&G]->eraseFromParent(); });
    else if (G.hasInitializer() && !G.getInitializer()->isNullValue())
      Out.emplace_back([&G](CaseEditor &D) {
        D[&G]->setInitializer(Constant::getNullValue(G.getValueType()));
      });
  }
}

/// Makes \p Exit an unconditional branch to its successor \p Index.
static void keepSuccessor(CaseEditor &D, Instruction *Exit, unsigned Index) {
  if (!Exit)
    return;
  BasicBlock *From = Exit->getParent(), *To = Exit->getSuccessor(Index);
  for (auto [Position, Next] : enumerate(successors(Exit)))
    if (Position != Index) {
      for (PHINode &Phi : Next->phis())
        D.release(Phi.getIncomingValueForBlock(From));
      Next->removePredecessor(From, /*KeepOneInputPHIs=*/true);
    }
  BranchInst::Create(To, Exit->getIterator());
  D.replace(Exit, nullptr);
  EliminateUnreachableBlocks(*From->getParent(), nullptr,
                             /*KeepOneInputPHIs=*/true);
}

static bool isFork(const Instruction *I) {
  return isa<BranchInst, SwitchInst, IndirectBrInst>(I) &&
         I->getNumSuccessors() + isa<SwitchInst>(I) > 1;
}

static void cutUnreached(const Case &C, const Observations &Seen, Edits &Out) {
  for (const Instruction *I : allInstructions(C)) {
    if (!isFork(I) || !Seen.Ran.contains(I->getParent()))
      continue;
    auto Ran = [&](const BasicBlock *Next) { return Seen.Ran.contains(Next); };
    if (count_if(successors(I), Ran) != 1)
      continue;
    unsigned Index = find_if(successors(I), Ran).getSuccessorIndex();
    Out.emplace_back([=](CaseEditor &D) { keepSuccessor(D, D[I], Index); });
  }
}

template <bool Last>
static void foldBranches(const Case &C, const Observations &, Edits &Out) {
  for (const Instruction *I : allInstructions(C)) {
    if (isFork(I))
      Out.emplace_back([=](CaseEditor &D) {
        keepSuccessor(D, D[I], Last ? I->getNumSuccessors() - 1 : 0);
      });
    else if (const auto *Invoke = dyn_cast<InvokeInst>(I); Invoke && Last)
      Out.emplace_back([=](CaseEditor &D) {
        if (InvokeInst *Copy = D[Invoke])
          EliminateUnreachableBlocks(*changeToCall(Copy)->getFunction());
      });
  }
}

static bool isRemovable(const Instruction *I) {
  return !I->isTerminator() && !I->isEHPad() && !I->getType()->isTokenTy() &&
         !I->getType()->isTargetExtTy();
}

/// Removes statements, and puts values in place of computations.
static void removeInstructions(const Case &C, const Observations &Seen,
                               Edits &Out) {
  std::vector<const Instruction *> All = allInstructions(C);
  for (const Instruction *I : reverse(All)) {
    if (!isRemovable(I))
      continue;
    Constant *With = Seen.Values.lookup(I);
    if (!With && !I->use_empty()) {
      if (I->getType()->isPointerTy() && Seen.Ran.contains(I->getParent()))
        continue;
      With = Constant::getNullValue(I->getType());
    }
    Out.emplace_back([=](CaseEditor &D) {
      if (Instruction *Copy = D[I])
        D.replace(Copy, With);
    });
  }
}

/// Puts the \p Nth operand of an instruction's own type in its place.
template <unsigned Nth>
static void bypassInstructions(const Case &C, const Observations &,
                               Edits &Out) {
  for (const Instruction *I : allInstructions(C)) {
    unsigned Count = 0;
    for (const Use &U : I->operands())
      if (isRemovable(I) && U->getType() == I->getType() && U != I &&
          !isa<Function>(U) && Count++ == Nth)
        Out.emplace_back([I, Index = U.getOperandNo()](CaseEditor &D) {
          Instruction *Copy = D[I];
          if (Copy && Index < Copy->getNumOperands() &&
              Copy->getOperand(Index) != Copy)
            D.replace(Copy, Copy->getOperand(Index));
        });
  }
}

static void mergeBlocks(const Case &C, const Observations &, Edits &Out) {
  for (const Function &F : *C.IR)
    for (const BasicBlock &Block : F) {
      const BasicBlock *Before = Block.getUniquePredecessor();
      if (Block.isEntryBlock())
        continue;
      if (pred_empty(&Block))
        Out.emplace_back(
            [&F](CaseEditor &D) { EliminateUnreachableBlocks(*D[&F]); });
      else if (Before && Before->getUniqueSuccessor())
        Out.emplace_back([&Block](CaseEditor &D) {
          if (BasicBlock *Copy = D[&Block])
            MergeBlockIntoPredecessor(Copy);
        });
      else if (Block.size() == 1 && Block.getSingleSuccessor())
        Out.emplace_back([&Block](CaseEditor &D) {
          if (BasicBlock *Copy = D[&Block];
              Copy && Copy->size() == 1 && isa<BranchInst>(Copy->front()))
            TryToSimplifyUncondBranchFromEmptyBlock(Copy);
        });
    }
}

static void inlineCalls(const Case &C, const Observations &, Edits &Out) {
  for (const Function &F : *C.IR) {
    const auto *Call =
        F.hasOneUse() ? dyn_cast<CallBase>(F.user_back()) : nullptr;
    if (Call && Call->getCalledFunction() == &F && !F.isDeclaration() &&
        Call->getFunction() != &F)
      Out.emplace_back([Call, &F](CaseEditor &D) {
        InlineFunctionInfo Info;
        if (InlineFunction(*D[Call], Info, false, nullptr,
                           /*InsertLifetime=*/false)
                .isSuccess())
          D[&F]->deleteBody();
      });
  }
}

static constexpr Reduction Table[] = {
    {"debug info", stripDebugInfo},
    {"functions", removeBodies},
    {"blocks that never ran", cutUnreached},
    {"instructions", removeInstructions},
    {"branches", foldBranches<true>},
    {"branches", foldBranches<false>},
    {"blocks", mergeBlocks},
    {"globals", removeGlobals},
    {"operands", bypassInstructions<0>},
    {"operands", bypassInstructions<1>},
    {"calls", inlineCalls, /*Exclusive=*/true}};

ArrayRef<Reduction> dissent::removals() { return Table; }
