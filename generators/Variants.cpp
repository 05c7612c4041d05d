//===- Variants.cpp - Many small changes of one program -------------------===//

#include "generators/Variants.h"
#include "generators/Mutate.h"
#include "generators/MutationSite.h"
#include "generators/Settle.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace dissent;

static constexpr unsigned MaxVariants = 64, MaxInstructions = 700;

/// Lets about a third of the computations give way to an operand or an
/// argument.
static void cutDown(Function &F, Choices &Random) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isPureComputation(I) || !Random.chance(35))
      continue;
    SmallVector<Value *> Others;
    for (Value *Each : Random.chance(50)
                           ? SmallVector<Value *>(I.operand_values())
                           : SmallVector<Value *>(make_pointer_range(F.args())))
      if (Each->getType() == I.getType() && Each != &I && !isa<Constant>(Each))
        Others.push_back(Each);
    if (!Others.empty())
      I.replaceAllUsesWith(Random.pick(Others));
  }
  for (BasicBlock &Block : reverse(F))
    for (Instruction &I : make_early_inc_range(reverse(Block)))
      if (I.use_empty() && isPureComputation(I))
        I.eraseFromParent();
}

std::optional<Case> dissent::variantsOf(const Case &Seed, Choices &Random) {
  Case Batch = Seed.with(CloneModule(*Seed.IR));
  Batch.Inputs.clear();
  Batch.FromFrontend = false;
  std::vector<Function *> Originals = Batch.entries(), Variants;
  if (Originals.empty())
    return std::nullopt;
  for (size_t Size = 0; Variants.size() < MaxVariants && Size < MaxInstructions;
       Size += Variants.back()->getInstructionCount()) {
    ValueToValueMapTy Copies;
    Function &Copy =
        *Variants.emplace_back(CloneFunction(Random.pick(Originals), Copies));
    Copy.setName("v" + Twine(Variants.size()) + "." +
                 Twine(Random.below(1 << 16)));
    // The smaller it is, the likelier a change is to hit what matters.
    bool Shrinks = Random.chance(std::min(Copy.getInstructionCount() * 4, 60U));
    if (Shrinks)
      cutDown(Copy, Random);
    if (!Shrinks || Random.chance(30))
      mutate(Copy, Random, Random.pick({1, 1, 1, 2}));
  }
  for (Function *Original : Originals)
    if (Original->use_empty())
      Original->eraseFromParent();
  // A block is owed to the first function that reaches it.
  Batch.IR->getFunctionList().sort([](const Function &A, const Function &B) {
    return A.getInstructionCount() < B.getInstructionCount();
  });
  settle(Batch, Random);
  return verifierComplaint(*Batch.IR).empty() ? std::optional(std::move(Batch))
                                              : std::nullopt;
}
