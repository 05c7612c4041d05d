//===- Folds.cpp - One rare wrong fold among twenty right ones ------------===//
//
// The pass `folds` stands for a patch under review.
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

template <unsigned Opcode>
static Value *foldIdentity(Instruction &I, Builder &) {
  return I.getOpcode() == Opcode &&
                 I.getOperand(1) ==
                     ConstantExpr::getBinOpIdentity(Opcode, I.getType(),
                                                    /*AllowRHSConstant=*/true)
             ? I.getOperand(0)
             : nullptr;
}

template <unsigned Opcode>
static Value *foldSelfToZero(Instruction &I, Builder &) {
  return I.getOpcode() == Opcode && I.getOperand(0) == I.getOperand(1)
             ? Constant::getNullValue(I.getType())
             : nullptr;
}

template <unsigned Opcode>
static Value *foldIdempotent(Instruction &I, Builder &) {
  return I.getOpcode() == Opcode && I.getOperand(0) == I.getOperand(1)
             ? I.getOperand(0)
             : nullptr;
}

static Value *foldMulByPowerOfTwo(Instruction &I, Builder &B) {
  const APInt *C = nullptr;
  return match(&I, m_Mul(m_Value(), m_Power2(C)))
             ? B.CreateShl(I.getOperand(0), C->logBase2())
             : nullptr;
}

static Value *foldUDivByPowerOfTwo(Instruction &I, Builder &B) {
  const APInt *C = nullptr;
  return match(&I, m_UDiv(m_Value(), m_Power2(C)))
             ? B.CreateLShr(I.getOperand(0), C->logBase2())
             : nullptr;
}

static Value *foldURemByPowerOfTwo(Instruction &I, Builder &B) {
  const APInt *C = nullptr;
  return match(&I, m_URem(m_Value(), m_Power2(C)))
             ? B.CreateAnd(I.getOperand(0), *C - 1)
             : nullptr;
}

static Value *foldDoubleNot(Instruction &I, Builder &) {
  Value *X = nullptr;
  return match(&I, m_Not(m_Not(m_Value(X)))) ? X : nullptr;
}

static Value *foldSubOfSum(Instruction &I, Builder &) {
  Value *X = nullptr, *Y = nullptr;
  return match(&I, m_Sub(m_Add(m_Value(X), m_Value(Y)), m_Deferred(Y)))
             ? X
             : nullptr;
}

static Value *foldTruncOfExtension(Instruction &I, Builder &) {
  Value *X = nullptr;
  return match(&I, m_Trunc(m_ZExtOrSExt(m_Value(X)))) &&
                 X->getType() == I.getType()
             ? X
             : nullptr;
}

/// `((X + Y) >> C) & M` with `nsw` on the sum. A logical shift would do only if
/// the mask cleared the high bits.
static Value *foldMaskedShiftOfSum(Instruction &I, Builder &B) {
  Value *Sum = nullptr;
  const APInt *Amount = nullptr, *Mask = nullptr;
  if (!match(&I, m_And(m_OneUse(m_AShr(m_Value(Sum), m_APInt(Amount))),
                       m_APInt(Mask))) ||
      !match(Sum, m_NSWAdd(m_Value(), m_Value())))
    return nullptr;
  return B.CreateAnd(B.CreateLShr(Sum, *Amount), *Mask);
}

static constexpr Fold Folds[] = {foldIdentity<Instruction::Add>,
                                 foldIdentity<Instruction::Sub>,
                                 foldIdentity<Instruction::Mul>,
                                 foldIdentity<Instruction::And>,
                                 foldIdentity<Instruction::Or>,
                                 foldIdentity<Instruction::Xor>,
                                 foldIdentity<Instruction::Shl>,
                                 foldIdentity<Instruction::LShr>,
                                 foldIdentity<Instruction::AShr>,
                                 foldSelfToZero<Instruction::Sub>,
                                 foldSelfToZero<Instruction::Xor>,
                                 foldSelfToZero<Instruction::URem>,
                                 foldIdempotent<Instruction::And>,
                                 foldIdempotent<Instruction::Or>,
                                 foldMulByPowerOfTwo,
                                 foldUDivByPowerOfTwo,
                                 foldURemByPowerOfTwo,
                                 foldDoubleNot,
                                 foldSubOfSum,
                                 foldTruncOfExtension,
                                 foldMaskedShiftOfSum};

namespace {
struct FoldsPass : PassInfoMixin<FoldsPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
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
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    OS << "folds";
  }
};
} // namespace

static void registerFolds(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "folds")
          Passes.addPass(FoldsPass());
        return Name == "folds";
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "folds", "1", registerFolds};
}
