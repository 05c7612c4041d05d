//===- Features.cpp - Which of the sought constructs ran ------------------===//
//
// These are only statistics, so they may use LLVM's analyses.
//
//===----------------------------------------------------------------------===//

#include "oracles/compare/Features.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace dissent;

static bool dependsOnLoad(const Value *V, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 5;
  const auto *I = dyn_cast<Instruction>(V);
  return I && (isa<LoadInst>(I) ||
               (Depth < MaxDepth && any_of(
                                        I->operands(),
                                        [&](const Value *Op) {
                                          return dependsOnLoad(Op, Depth + 1);
                                        })));
}

/// Whether \p Block, in a loop, ends a region that branches on data, and merges
/// a scalar that is computed inside that region.
static bool endsPhiRegion(const BasicBlock &Block, const DominatorTree &Tree,
                          const LoopInfo &Loops) {
  if (!Loops.getLoopFor(&Block) || Loops.isLoopHeader(&Block) ||
      !dependsOnLoad(
          Tree.getNode(&Block)->getIDom()->getBlock()->getTerminator()))
    return false;
  return any_of(Block.phis(), [&](const PHINode &Phi) {
    return !Phi.getType()->isVectorTy() &&
           any_of(Phi.incoming_values(), [&](const Value *V) {
             const auto *I = dyn_cast<Instruction>(V);
             return I && !Tree.dominates(I->getParent(), &Block);
           });
  });
}

Features dissent::sourceFeatures(const DenseSet<const BasicBlock *> &Visited) {
  Features Found;
  DenseMap<const Function *, SmallVector<const BasicBlock *>> Joins;
  for (const BasicBlock *Block : Visited) {
    if (isa<PHINode>(Block->front()))
      Joins[Block->getParent()].push_back(Block);
    for (const Instruction &I : *Block) {
      if (isa<FreezeInst>(I))
        Found.insert(Feature::Freeze);
      else if (isa<AddrSpaceCastInst>(I))
        Found.insert(Feature::AddrSpaceCast);
      else if (isa<PHINode>(I) && isa<FPMathOperator>(I) &&
               I.getFastMathFlags().any())
        Found.insert(Feature::FlaggedPhi);
    }
  }
  for (const auto &[F, Blocks] : Joins) {
    if (Blocks.size() < 2)
      continue;
    DominatorTree Tree(const_cast<Function &>(*F));
    LoopInfo Loops(Tree);
    if (any_of(Blocks, [&](const BasicBlock *Block) {
          return endsPhiRegion(*Block, Tree, Loops);
        }))
      Found.insert(Feature::PhiRegion);
  }
  return Found;
}

Features dissent::pollyFeatures(const Function &Optimized,
                                ArrayRef<const BasicBlock *> Visited) {
  Features Found;
  if (any_of(Optimized, [](const BasicBlock &Block) {
        return Block.getName().starts_with("polly.");
      }))
    Found.insert(Feature::PollyGenerated);
  if (any_of(Visited, [](const BasicBlock *Block) {
        return Block->getName().starts_with("polly.stmt");
      }))
    Found.insert(Feature::PollyCode);
  return Found;
}
