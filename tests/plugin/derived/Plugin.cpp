//===- Plugin.cpp - Makes a pass of each derived slip ---------------------===//

#include "Slip.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace derived;

namespace {
struct SlipPass : PassInfoMixin<SlipPass> {
  explicit SlipPass(const Slip &Row) : Row(Row) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    // Listed beforehand, so that no slip feeds on its own output. Unreachable
    // code may use itself, and a catchswitch leaves no room to insert.
    SmallVector<Instruction *> Work;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      if (Block->getFirstInsertionPt() != Block->end())
        append_range(Work, make_pointer_range(*Block));

    Builder B(F.getContext(), Analyses.getResult<DominatorTreeAnalysis>(F),
              Analyses.getResult<LoopAnalysis>(F));
    for (Instruction *I : Work) {
      B.SetInsertPoint(isa<PHINode>(I) ? &*I->getParent()->getFirstInsertionPt()
                                       : I);
      if (Value *New = Row.Apply(*I, B); New && New != I) {
        I->replaceAllUsesWith(New);
        I->eraseFromParent();
      }
    }
    return PreservedAnalyses::none();
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    OS << "slip-" << Row.Name;
  }

  Slip Row;
};
} // namespace

static bool addSlip(StringRef Name, FunctionPassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (!Name.consume_front("slip-"))
    return false;
  for (ArrayRef<Slip> Table :
       {addressSpaceSlips(), extensionSlips(), fastMathSlips(), flagSlips(),
        freezeSlips(), identitySlips(), phiSlips()})
    for (const Slip &Row : Table)
      if (Name == Row.Name) {
        Passes.addPass(SlipPass(Row));
        return true;
      }
  return false;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "derived", "1", [](PassBuilder &Passes) {
            Passes.registerPipelineParsingCallback(addSlip);
          }};
}
