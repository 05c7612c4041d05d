//===- Profiles.cpp - Branch weights, entry counts and size levels --------===//
//
// A profile changes no result, but it switches on passes and paths that nothing
// else reaches. It need not be true: code that it calls cold must still work.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfileSummary.h"

using namespace dissent;

static constexpr uint64_t HotCount = 100'000;

static void addSummary(Module &M, Choices &Random) {
  SummaryEntryVector Cutoffs = {
      {10'000, HotCount, 1}, {990'000, HotCount / 100, 10}, {999'999, 2, 100}};
  auto Kind = Random.pick({ProfileSummary::PSK_Instr, ProfileSummary::PSK_Instr,
                           ProfileSummary::PSK_Sample});
  M.setProfileSummary(ProfileSummary(Kind, Cutoffs, 10 * HotCount, HotCount,
                                     HotCount, HotCount, 100, 10)
                          .getMD(M.getContext()),
                      Kind);
}

static void addProfile(Function &F, Choices &Random) {
  F.setEntryCount(
      Random.pick<uint64_t>({0, 1, 100, HotCount, HotCount, HotCount}));
  if (Random.chance(25))
    F.addFnAttr(Random.pick({Attribute::OptimizeForSize, Attribute::MinSize,
                             Attribute::Cold, Attribute::Hot}));
  MDBuilder Nodes(F.getContext());
  unsigned BiasPercent = Random.pick({50, 90, 100});
  for (Instruction &I : instructions(F)) {
    bool IsSelect =
        isa<SelectInst>(I) && !I.getOperand(0)->getType()->isVectorTy();
    unsigned Ways = IsSelect                         ? 2
                    : isa<BranchInst, SwitchInst>(I) ? I.getNumSuccessors()
                                                     : 0;
    if (Ways < 2 || Random.chance(5))
      continue;
    SmallVector<uint32_t> Weights(Ways);
    for (uint32_t &Each : Weights)
      Each = Random.pick({0, 1, 1, 2, 3});
    // A loop mostly goes on, since the blocks in it count as hot only then.
    size_t Likely = Random.below(Ways);
    for (unsigned Way = 0; !IsSelect && Way < Ways; ++Way)
      if (I.getSuccessor(Way)->getName().starts_with("loop") &&
          Random.chance(70))
        Likely = Way;
    if (Random.chance(BiasPercent))
      Weights[Likely] =
          Random.pick<uint32_t>({8, 200, 2000, HotCount, UINT32_MAX});
    I.setMetadata(LLVMContext::MD_prof, Nodes.createBranchWeights(Weights));
    if (Random.chance(3))
      I.setMetadata(LLVMContext::MD_unpredictable, Nodes.createUnpredictable());
  }
}

/// Values that are made early and used only on rare paths of a loop, amid
/// stores: what gets sunk, outlined or put behind one merged test.
static void draftRarePaths(Builder &B) {
  Choices &Random = B.Random;
  Type *Ty = B.getIntNTy(Random.pick({8, 32, 64}));
  B.begin({Ty, Ty});
  Value *Cells[] = {B.addBuffer(8, Align(8), Random.chance(50)),
                    B.addBuffer(8, Align(8), Random.chance(50))};
  SmallVector<Value *> Early;
  auto Step = [&] {
    Value *Cell = Random.pick(Cells);
    switch (Random.below(7)) {
    case 0:
    case 1:
      B.keep(B.CreateLoad(Ty, Cell));
      break;
    case 2:
      B.CreateStore(B.operand(Ty), Cell);
      break;
    case 3:
      B.frozenPoison(Ty);
      break;
    case 4:
      // Each use of a freeze must see one value, wherever the uses end up.
      B.keep(B.CreateFreeze(B.arithmetic(Ty)));
      break;
    default:
      B.arithmetic(Ty);
    }
  };
  for (int64_t Left = Random.between(1, 3); Left; --Left) {
    Step();
    Early.push_back(B.variable(Ty));
  }
  auto Body = [&](Value *Sum) {
    for (int64_t Left = Random.between(1, 3); Left; --Left) {
      auto Rare = [&]() -> SmallVector<Value *> {
        if (Random.chance(50))
          Step();
        return {B.CreateBinOp(
            Random.pick({Instruction::Add, Instruction::Sub, Instruction::Xor}),
            Sum, Early[Left % Early.size()])};
      };
      Value *Condition = B.condition();
      Sum = Random.chance(25)
                ? B.keep(B.CreateSelect(Condition, Rare()[0], Sum))
                : B.diamond(Condition, Rare,
                            [&] { return SmallVector<Value *>{Sum}; })[0];
    }
    return SmallVector<Value *>{Sum};
  };
  Value *Start = B.operand(Ty);
  if (Random.chance(35))
    B.finish(Body(Start));
  else
    B.finish(B.loop(
        B.tripCount(B.getInt32Ty(), 4), Start,
        [&](Value *, ArrayRef<Value *> Carried) { return Body(Carried[0]); }));
}

static void draft(Builder &B) {
  if (B.M.empty())
    addSummary(B.M, B.Random);
  const Family *Other =
      B.Random.pick({&CfgFamily, &CfgFamily, &LoopsFamily, &MemoryFamily,
                     &EffectsFamily, &ModulesFamily, &PeepholeFamily});
  (B.Random.chance(40) ? draftRarePaths : Other->Draft)(B);
  for (Function &F : B.M)
    if (!F.isDeclaration() && !F.getEntryCount())
      addProfile(F, B.Random);
}

const Family dissent::ProfilesFamily = {
    .Name = "profiles",
    .Draft = draft,
    .BatchSize = 16,
    .Weight = 5,
    .Pipelines =
        "loop-sink loop-sink require<profile-summary>,function(chr) "
        "require<profile-summary>,function(chr) "
        "require<profile-summary>,function(select-optimize) hotcoldsplit "
        "partial-inliner require<profile-summary>,function(loop-unroll) "
        "require<profile-summary>,function(loop-vectorize) simplifycfg "
        "jump-threading loop-mssa(licm) "
        "loop-mssa(simple-loop-unswitch<nontrivial>) "
        "require<profile-summary>,function(codegenprepare) irce move-auto-init "
        "default<O3> default<O3> verify verify"};
