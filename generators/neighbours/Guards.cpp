//===- Guards.cpp - What is known only from some point on -----------------===//
//
// A fold that asks an analysis must give it the right context, or it takes such
// a fact to hold earlier too.
//
//===----------------------------------------------------------------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace dissent;

using Fact = std::pair<CmpInst::Predicate, Constant *>;

static SmallVector<Fact> factsFor(Type *Ty) {
  if (!Ty->isIntOrPtrTy() && !Ty->isIEEELikeFPTy())
    return {};
  Constant *Zero = Constant::getNullValue(Ty);
  if (Ty->isFloatingPointTy())
    return {{CmpInst::FCMP_ORD, Zero}, {CmpInst::FCMP_OGT, Zero}};
  SmallVector<Fact> All = {{CmpInst::ICMP_NE, Zero}, {CmpInst::ICMP_EQ, Zero}};
  if (Ty->getScalarSizeInBits() > 3)
    All.append({{CmpInst::ICMP_SGT, Constant::getAllOnesValue(Ty)},
                {CmpInst::ICMP_SLT, Zero},
                {CmpInst::ICMP_ULT, ConstantInt::get(Ty, 8)}});
  return All;
}

/// The nearest values that \p I is made of.
static SmallVector<Value *> sourcesOf(Instruction &I) {
  constexpr size_t Most = 5;
  SetVector<Value *> All(from_range, ArrayRef<Value *>(&I));
  for (size_t Next = 0; Next < All.size() && All.size() <= Most; ++Next)
    if (auto *Made = dyn_cast<Instruction>(All[Next]))
      All.insert_range(make_filter_range(Made->operand_values(),
                                         IsaPred<Instruction, Argument>));
  return to_vector(All.getArrayRef().drop_front().take_front(Most));
}

/// What the instruction \p Made says of its own result, if anything.
static std::optional<Fact> factOf(const Value &Made) {
  if (!isa<Instruction>(Made) || !Made.getType()->isIntegerTy() ||
      Made.getType()->isIntegerTy(1))
    return std::nullopt;
  APInt Most = computeKnownBits(&Made, cast<Instruction>(Made).getDataLayout())
                   .getMaxValue();
  if (Most.isAllOnes())
    return std::nullopt;
  return Fact(CmpInst::ICMP_ULE, ConstantInt::get(Made.getType(), Most));
}

static void guard(Instruction &I, Value *About, Fact Holds, bool IsAssumed) {
  IRBuilder<NoFolder> B(&I);
  if (IsAssumed) {
    // Or it would hold for what comes before, too.
    B.CreateCall(declareMayNotReturn(*I.getModule()));
    B.CreateAssumption(B.CreateCmp(Holds.first, About, Holds.second));
    return;
  }
  Instruction *End = SplitBlockAndInsertIfElse(
      B.CreateCmp(Holds.first, About, Holds.second), &I, /*Unreachable=*/true);
  Type *Result = I.getFunction()->getReturnType();
  IRBuilder<>(End).CreateRet(
      Result->isVoidTy() ? nullptr : Constant::getNullValue(Result));
  End->eraseFromParent();
}

bool dissent::addGuard(Instruction &I, Picker &Take) {
  if (!isMutable(I) || isa<PHINode>(I) || I.isTerminator())
    return false;
  for (Value *About : sourcesOf(I)) {
    for (Fact Each : factsFor(About->getType()))
      if (std::optional<size_t> IsAssumed = Take.among(2)) {
        guard(I, About, Each, *IsAssumed);
        return true;
      }
    // What has held everywhere, and has let a fold happen, now holds only here.
    if (std::optional<Fact> Own =
            I.getFunction()->use_empty() ? factOf(*About) : std::nullopt)
      if (std::optional<size_t> IsAssumed = Take.among(2)) {
        Value *Unknown = newParameter(About->getType());
        About->replaceAllUsesWith(Unknown);
        guard(I, Unknown, *Own, *IsAssumed);
        return true;
      }
  }
  return false;
}
