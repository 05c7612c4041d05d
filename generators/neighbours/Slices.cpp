//===- Slices.cpp - The parts of a function -------------------------------===//
//
// A fold needs a few instructions, and has that many fewer neighbours than the
// function in which it was first met.
//
//===----------------------------------------------------------------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"

#include "llvm/ADT/SetVector.h"

using namespace dissent;

using Tree = SmallSetVector<Instruction *, 16>;

static bool isNode(const Instruction &I) {
  return isPureComputation(I) ||
         isa<LoadInst, GetElementPtrInst, CastInst, CmpInst, SelectInst,
             ExtractValueInst, WithOverflowInst>(I);
}

/// Operands come before their users.
static void collect(Instruction &Root, unsigned Depth, Tree &Into) {
  for (Value *Operand : Root.operand_values())
    if (auto *Next = dyn_cast<Instruction>(Operand);
        Depth && Next && isNode(*Next) && !Into.contains(Next))
      collect(*Next, Depth - 1, Into);
  Into.insert(&Root);
}

/// Replaces \p F by \p Nodes alone, with parameters for what else they use.
static Function *extract(Function &F, const Tree &Nodes) {
  Type *Result = Nodes.back()->getType();
  Function *Part = Function::Create(FunctionType::get(Result, false),
                                    Function::ExternalLinkage,
                                    F.getAddressSpace(), "", F.getParent());
  Part->takeName(&F);
  Part->addFnAttrs({F.getContext(), F.getAttributes().getFnAttrs()});
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", Part));
  DenseMap<Value *, Value *> Copies;
  for (Instruction *Old : Nodes) {
    Instruction *New = B.Insert(Old->clone());
    for (Use &Operand : New->operands())
      if (isa<Instruction, Argument>(Operand)) {
        Value *&Own = Copies[Operand];
        Operand.set(Own = Own ? Own : newParameter(Operand->getType()));
      }
    Copies[Old] = New;
  }
  B.CreateRet(Result->isVoidTy() ? nullptr : Copies[Nodes.back()]);
  F.eraseFromParent();
  return Part;
}

/// Leaves the control flow, and what \p Effect needs.
static void keepOnly(Function &F, Instruction &Effect) {
  SetVector<Instruction *> Live;
  for (Instruction &I : instructions(F)) {
    if (isa<ReturnInst>(I) && I.getNumOperands() && !isa<ReturnInst>(Effect))
      I.setOperand(0, Constant::getNullValue(F.getReturnType()));
    if (I.isTerminator() || I.isEHPad() || &I == &Effect)
      Live.insert(&I);
  }
  for (size_t Next = 0; Next < Live.size(); ++Next)
    for (Value *Operand : Live[Next]->operand_values())
      if (auto *Used = dyn_cast<Instruction>(Operand))
        Live.insert(Used);
  SmallVector<Instruction *> Dead;
  for (Instruction &I : instructions(F))
    if (!Live.contains(&I))
      Dead.push_back(&I);
  for_each(Dead, std::mem_fn(&Instruction::dropAllReferences));
  for_each(Dead, std::mem_fn(&Instruction::eraseFromParent));
}

Function *dissent::slice(Function &F, Picker &Take) {
  constexpr unsigned Deepest = 5;
  if (!F.use_empty())
    return &F;
  DenseMap<Instruction *, size_t> Sizes;
  for (unsigned Depth : seq(Deepest))
    for (Instruction &Root : instructions(F))
      if (Tree Nodes; isNode(Root) || isa<StoreInst>(Root)) {
        collect(Root, Depth, Nodes);
        if (std::exchange(Sizes[&Root], Nodes.size()) != Nodes.size() && Take())
          return extract(F, Nodes);
      }
  for (Instruction &I : instructions(F))
    if ((I.mayWriteToMemory() || isa<ReturnInst>(I)) && Take()) {
      keepOnly(F, I);
      break;
    }
  return &F;
}
