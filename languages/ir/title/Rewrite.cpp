//===- Rewrite.cpp - The one expression that a pass has changed -----------===//

#include "languages/ir/title/Rewrite.h"
#include "languages/ir/title/Sketch.h"

using namespace dissent;

/// What \p M does that a caller may see, and \p Other does not.
static SmallVector<const Instruction *> onlyIn(const Module &M,
                                               const Module &Other) {
  // By the instruction's own form: an inferred attribute does not remove a
  // call.
  auto IsRoot = [](const Instruction &I) {
    return I.isTerminator() ? isa<UnreachableInst>(I) || !operandsOf(I).empty()
           : isa<CallInst>(I) && !isa<IntrinsicInst>(I)
               ? I.use_empty()
               : I.mayHaveSideEffects();
  };
  StringMap<int> Shared;
  // Nor does a call come or go when its result is no longer used.
  for (const Function &F : Other)
    for (const Instruction &I : instructions(F))
      if (IsRoot(I) || isa<CallInst>(I))
        ++Shared[F.getName().str() + exactSketch(I)];
  SmallVector<const Instruction *> Own;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (IsRoot(I) && Shared[F.getName().str() + exactSketch(I)]-- <= 0)
        Own.push_back(&I);
  return Own;
}

using Operands = SmallVector<std::pair<const Value *, const Value *>>;

/// Nothing unless \p From and \p To are the same operation, promises aside.
static std::optional<Operands> differingOperands(const Instruction &From,
                                                 const Instruction &To) {
  if (From.getType() != To.getType() || operationOf(From) != operationOf(To) ||
      operandsOf(From).size() != operandsOf(To).size() ||
      (isa<CmpInst, ShuffleVectorInst, GetElementPtrInst>(From) &&
       !From.hasSameSpecialState(&To)))
    return std::nullopt;
  Operands Differing;
  for (auto [Before, After] : zip(operandsOf(From), operandsOf(To)))
    if (exactSketch(*Before) != exactSketch(*After))
      Differing.emplace_back(Before, After);
  return Differing;
}

bool dissent::computesTheSame(const Instruction &A, const Instruction &B) {
  std::optional<Operands> Differing = differingOperands(A, B);
  return Differing && Differing->empty();
}

static std::string describeChange(const Value *Old, const Value *New) {
  // A loop would lead round and round.
  constexpr unsigned Deepest = 10;
  for (unsigned Depth = 0; Depth < Deepest; ++Depth) {
    const auto *From = dyn_cast<Instruction>(Old),
               *To = dyn_cast<Instruction>(New);
    auto Inner = From && To ? differingOperands(*From, *To) : std::nullopt;
    if (Inner && Inner->empty())
      return "";
    // An aggregate only carries several results.
    if (!Inner || (Inner->size() > 1 && !isa<InsertValueInst>(From)))
      break;
    auto [Before, After] = Inner->front();
    // A flag may be what makes the new operand wrong, or allows a constant.
    if (!isa<Instruction>(Before) ||
        (!From->getType()->isVoidTy() &&
         (From->getRawSubclassOptionalData() ||
          To->getRawSubclassOptionalData() || !isa<Instruction>(After))))
      break;
    std::tie(Old, New) = std::pair(Before, After);
  }
  if (sketch(*Old) == sketch(*New))
    return "";
  // The instruction itself is still there.
  if (const auto *I = dyn_cast<Instruction>(Old);
      I && I->mayHaveSideEffects() && !I->getType()->isVoidTy())
    return "Uses " + sketch(*New) + " for the result of " + sketch(*Old);
  return sketch(*Old) +
         (Old->getType()->isVoidTy() ? " becomes " : " is folded to ") +
         sketch(*New);
}

std::string dissent::describeRewrite(const Module &Before, const Module &After,
                                     bool IsAboutResult) {
  SmallVector<const Instruction *> Gone = onlyIn(Before, After),
                                   New = onlyIn(After, Before);
  if (IsAboutResult && any_of(Gone, IsaPred<ReturnInst>) &&
      any_of(New, IsaPred<ReturnInst>))
    for (auto *Side : {&Gone, &New})
      erase_if(*Side, std::not_fn(IsaPred<ReturnInst>));
  // A sketch does not show which state of memory a load has read.
  auto LoadsIn = [](const Module &M) {
    return sum_of(map_range(M, [](const Function &F) {
      return count_if(instructions(F), IsaPred<LoadInst>);
    }));
  };
  if (IsAboutResult && !Gone.empty() && none_of(Gone, IsaPred<ReturnInst>) &&
      LoadsIn(After) < LoadsIn(Before))
    return "";
  // Of several changes, most are right.
  if (Gone.size() > 1 || New.size() > 1 ||
      (!Gone.empty() && !New.empty() &&
       Gone[0]->getFunction()->getName() != New[0]->getFunction()->getName()))
    return "";
  if (Gone.empty())
    return New.empty() ? "" : "Introduces " + sketch(*New[0]);
  // A branch in another block does not stand for the one that is gone.
  if (!New.empty() && isa<BranchInst, SwitchInst>(New[0]) &&
      Gone[0]->getParent()->getName() != New[0]->getParent()->getName())
    return "";
  return New.empty() ? "Removes " + sketch(*Gone[0])
                     : describeChange(Gone[0], New[0]);
}
