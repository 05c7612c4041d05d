//===- Slip.h - What the derived slips share ------------------------------===//
//
// A slip is a small wrong rewrite, derived from a rule of LangRef and with no
// regard to the generators, which are measured by how soon they expose it.
// Each has a witness in tests/lit/Inputs/derived-slips.ll.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TESTS_PLUGIN_DERIVED_SLIP_H
#define DISSENT_TESTS_PLUGIN_DERIVED_SLIP_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/IR/PatternMatch.h"

namespace derived {

/// Inserts before the visited instruction, or after the phis if it is one.
/// No slip changes the control flow, so the analyses stay valid.
struct Builder : llvm::IRBuilder<llvm::NoFolder> {
  Builder(llvm::LLVMContext &Context, const llvm::DominatorTree &Tree,
          const llvm::LoopInfo &Loops)
      : IRBuilder(Context), Tree(Tree), Loops(Loops) {}

  const llvm::DominatorTree &Tree;
  const llvm::LoopInfo &Loops;
};

/// The pass slip-NAME.
struct Slip {
  llvm::StringLiteral Name;
  /// Gives what replaces a reachable instruction, or null if that stays. It
  /// may edit in place, and erase what comes earlier in the block.
  llvm::Value *(*Apply)(llvm::Instruction &, Builder &);
};

llvm::ArrayRef<Slip> addressSpaceSlips();
llvm::ArrayRef<Slip> extensionSlips();
llvm::ArrayRef<Slip> fastMathSlips();
llvm::ArrayRef<Slip> flagSlips();
llvm::ArrayRef<Slip> freezeSlips();
llvm::ArrayRef<Slip> identitySlips();
llvm::ArrayRef<Slip> phiSlips();

enum Flag {
  NUW,
  NSW,
  Exact,
  Disjoint,
  NNeg,
  SameSign,
  InBounds,
  NNaN,
  NInf,
  NSZ
};

/// False for a value that cannot take the flag.
bool hasFlag(const llvm::Value *V, Flag F);
/// The instruction must be able to take the flag.
void setFlag(llvm::Instruction &I, Flag F);

/// Finds a dominating twin that has a flag which \p I lacks, and intersects
/// all their flags but that one.
llvm::Value *mergeTwin(llvm::Instruction &I, Builder &B, Flag F);

template <unsigned Opcode, Flag F>
llvm::Value *mergesTwins(llvm::Instruction &I, Builder &B) {
  return I.getOpcode() == Opcode ? mergeTwin(I, B, F) : nullptr;
}

/// The values that a phi or select chooses from.
inline auto choices(llvm::Instruction &I) {
  return llvm::drop_begin(I.operands(), llvm::isa<llvm::SelectInst>(I) ? 1 : 0);
}

/// Makes a phi beside \p Phi, of what \p Map gives for each incoming value.
llvm::PHINode *mapPhi(llvm::PHINode &Phi, llvm::Type *Ty,
                      llvm::function_ref<llvm::Value *(llvm::Value *)> Map);

/// Whether \p I is a phi of \p Kind instructions on operands of one type.
template <typename Kind> bool isPhiOf(const llvm::Instruction &I) {
  return llvm::isa<llvm::PHINode>(I) && I.getNumOperands() > 1 &&
         llvm::all_of(I.operands(), [&](const llvm::Value *V) {
           return llvm::isa<Kind>(V) &&
                  llvm::cast<Kind>(V)->getOperand(0)->getType() ==
                      llvm::cast<Kind>(I.getOperand(0))
                          ->getOperand(0)
                          ->getType();
         });
}

/// Whether the operands of \p I, all instructions, have one opcode.
bool mergesOneOpcode(const llvm::Instruction &I);

/// Turns a phi of operations into the first of them on phis of their operands,
/// with the flags that they share. This is right if they are alike.
llvm::Instruction *sinkOperations(llvm::Instruction &Phi, Builder &B);

} // namespace derived

#endif
