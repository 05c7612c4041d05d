//===- Rewrites.cpp - Folds, before and after a patch ---------------------===//
//
// It is built with assertions. The patch, which CMake makes, drops one
// condition, and so moves the lines below it.
//
//===----------------------------------------------------------------------===//

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace PatternMatch;

/// No generator guesses this, so only a test leads here.
static constexpr uint64_t Factor = 48'271;

[[gnu::noinline]] static Value *foldScaledQuotient(Instruction &I) {
  Value *X = nullptr;
  if (!match(&I, m_SDiv(m_Mul(m_Value(X), m_SpecificInt(Factor)),
                        m_SpecificInt(Factor))))
    return nullptr;
  if (!cast<OverflowingBinaryOperator>(I.getOperand(0))->hasNoSignedWrap())
    return nullptr;
  return X;
}

[[gnu::noinline]] static Value *foldUntouched(Instruction &I) {
  assert(I.getParent() && "the instruction has been removed");
  if (I.isEHPad() && I.isBinaryOp())
    llvm_unreachable("no pad computes");
  Value *X = nullptr;
  return match(&I, m_Not(m_Not(m_Value(X)))) ? X : nullptr;
}

namespace {
struct RewritesPass : PassInfoMixin<RewritesPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F))
      for (auto *Fold : {foldScaledQuotient, foldUntouched})
        if (Value *New = Fold(I); New && New != &I)
          I.replaceAllUsesWith(New);
    return PreservedAnalyses::none();
  }
};
} // namespace

/// A file may ask for any pass whose name starts with `no-op-`.
void registerRewrites(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "no-op-rewrites")
          Passes.addPass(RewritesPass());
        return Name == "no-op-rewrites";
      });
  if (PassInstrumentationCallbacks *Names =
          Builder.getPassInstrumentationCallbacks())
    Names->addClassToPassName(RewritesPass::name(), "no-op-rewrites");
}
