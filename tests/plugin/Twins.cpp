//===- Twins.cpp - A frequent fault, and a rare one that resembles it -----===//
//
// It is built twice: as it is, and with WITH_NEW_FAULT. Both faults lie in one
// pass, and both drop a scalar lshr.
//
//===----------------------------------------------------------------------===//

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace PatternMatch;

static volatile int Work;

/// Gives its caller \p Count branches.
template <unsigned Count> LLVM_ATTRIBUTE_ALWAYS_INLINE static void branch() {
  if constexpr (Count > 1) {
    branch<Count / 2>();
    branch<Count / 2>();
  } else if (Work >= 0) {
    Work = 1;
  }
}

/// So large that its cure is a gate, which says little about a bug.
LLVM_ATTRIBUTE_NOINLINE static Value *foldShiftByConstant(Instruction &I) {
  if (!match(&I, m_LShr(m_Value(), m_Constant())))
    return nullptr;
  branch<256>();
  return I.getOperand(0);
}

LLVM_ATTRIBUTE_NOINLINE static Value *
foldShiftByMasked([[maybe_unused]] Instruction &I) {
#ifdef WITH_NEW_FAULT
  if (I.getType()->isIntegerTy() &&
      match(&I, m_LShr(m_Value(), m_And(m_Value(), m_Value()))))
    return I.getOperand(0);
#endif
  return nullptr;
}

namespace {
struct TwinsPass : PassInfoMixin<TwinsPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F)))
      for (auto *Fold : {foldShiftByConstant, foldShiftByMasked})
        if (Value *New = Fold(I); New && New != &I) {
          I.replaceAllUsesWith(New);
          I.eraseFromParent();
          break;
        }
    return PreservedAnalyses::none();
  }
};
} // namespace

static void registerPass(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "twins")
          Passes.addPass(TwinsPass());
        return Name == "twins";
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "twins", "1", registerPass};
}
