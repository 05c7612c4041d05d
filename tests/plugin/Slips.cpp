//===- Slips.cpp - Passes with several faults each ------------------------===//
//
// Only a cure tells these apart: each pass has one name, and its faults rewrite
// the same operations.
//
//===----------------------------------------------------------------------===//

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace PatternMatch;

using Builder = IRBuilder<>;
/// Gives what replaces the instruction, or null.
using Fold = Value *(*)(Instruction &, Builder &);

/// Should shift logically.
static Value *foldUDivByPowerOfTwo(Instruction &I, Builder &B) {
  const APInt *C = nullptr;
  if (!match(&I, m_UDiv(m_Value(), m_Power2(C))) || C->isNegative())
    return nullptr;
  return B.CreateAShr(I.getOperand(0), C->logBase2());
}

/// Should compare with uge.
static Value *foldUDivByLarge(Instruction &I, Builder &B) {
  if (!match(&I, m_UDiv(m_Value(), m_Negative())))
    return nullptr;
  return B.CreateZExt(B.CreateICmpUGT(I.getOperand(0), I.getOperand(1)),
                      I.getType());
}

static bool selectsOperands(Instruction &I, CmpInst::Predicate Test) {
  return isa<SelectInst>(I) && I.getType()->isIntOrIntVectorTy() &&
         match(I.getOperand(0),
               m_SpecificICmp(Test, m_Specific(I.getOperand(1)),
                              m_Specific(I.getOperand(2))));
}

/// Should give the other operand.
static Value *foldSelectOfEqual(Instruction &I, Builder &) {
  return selectsOperands(I, CmpInst::ICMP_EQ) ? I.getOperand(1) : nullptr;
}

/// Should give smin.
static Value *foldSelectOfLess(Instruction &I, Builder &B) {
  if (!selectsOperands(I, CmpInst::ICMP_SLT))
    return nullptr;
  return B.CreateBinaryIntrinsic(Intrinsic::umin, I.getOperand(1),
                                 I.getOperand(2));
}

/// Wrong about ashr.
LLVM_ATTRIBUTE_NOINLINE static bool hasClearSign(Value *V) {
  if (match(V, m_NonNegative()) || isa<ZExtInst>(V))
    return true;
  if (match(V, m_LShr(m_Value(), m_StrictlyPositive())))
    return true;
  return match(V, m_AShr(m_Value(), m_StrictlyPositive()));
}

static Value *foldSExt(Instruction &I, Builder &B) {
  if (!isa<SExtInst>(I) || !hasClearSign(I.getOperand(0)))
    return nullptr;
  return B.CreateZExt(I.getOperand(0), I.getType());
}

static Value *foldSRem(Instruction &I, Builder &B) {
  if (!match(&I, m_SRem(m_Value(), m_StrictlyPositive())) ||
      !hasClearSign(I.getOperand(0)))
    return nullptr;
  return B.CreateURem(I.getOperand(0), I.getOperand(1));
}

static Value *foldSIToFP(Instruction &I, Builder &B) {
  if (!isa<SIToFPInst>(I) || !hasClearSign(I.getOperand(0)))
    return nullptr;
  return B.CreateUIToFP(I.getOperand(0), I.getType());
}

static constexpr Fold Slips[] = {foldUDivByPowerOfTwo,
                                 foldUDivByLarge,
                                 foldSelectOfEqual,
                                 foldSelectOfLess,
                                 foldSExt,
                                 foldSRem,
                                 foldSIToFP};

// Each of these fires on most programs.

static Value *blunderOnXor(Instruction &I, Builder &B) {
  if (I.getOpcode() != Instruction::Xor)
    return nullptr;
  return B.CreateOr(I.getOperand(0), I.getOperand(1));
}

static Value *blunderOnSub(Instruction &I, Builder &B) {
  if (I.getOpcode() != Instruction::Sub)
    return nullptr;
  return B.CreateSub(I.getOperand(1), I.getOperand(0));
}

static Value *blunderOnMul(Instruction &I, Builder &B) {
  if (I.getOpcode() != Instruction::Mul)
    return nullptr;
  return B.CreateNSWMul(I.getOperand(0), I.getOperand(1));
}

static Value *blunderOnCompare(Instruction &I, Builder &B) {
  if (!match(&I, m_SpecificICmp(CmpInst::ICMP_ULT, m_Value(), m_Value())))
    return nullptr;
  return B.CreateICmpULE(I.getOperand(0), I.getOperand(1));
}

static constexpr Fold Blunders[] = {blunderOnXor, blunderOnSub, blunderOnMul,
                                    blunderOnCompare};

namespace {
struct FoldingPass : PassInfoMixin<FoldingPass> {
  ArrayRef<Fold> Folds;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      Builder B(&I);
      for (Fold Apply : Folds)
        if (Value *New = Apply(I, B); New && New != &I) {
          I.replaceAllUsesWith(New);
          I.eraseFromParent();
          break;
        }
    }
    return PreservedAnalyses::none();
  }
};
} // namespace

static void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "slips" && Name != "blunders")
          return false;
        Passes.addPass(FoldingPass{
            {}, Name == "slips" ? ArrayRef(Slips) : ArrayRef(Blunders)});
        return true;
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "slips", "1", registerPasses};
}
