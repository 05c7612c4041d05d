//===- Analyses.cpp - Asks LLVM's analyses --------------------------------===//

#include "toolchain/analysis/Analyses.h"
#include "toolchain/analysis/Evolution.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DomConditionCache.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/KnownFPClass.h"

using namespace dissent;

/// Each access is paired with this many before it.
static constexpr size_t AccessesPaired = 16;

namespace {
class Questioner {
public:
  Questioner(Function &F, FunctionAnalysisManager &Analyses)
      : F(F), Tree(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Assumptions(Analyses.getResult<AssumptionAnalysis>(F)),
        Values(Analyses.getResult<LazyValueAnalysis>(F)),
        Aliases(Analyses.getResult<AAManager>(F)),
        Query(F.getDataLayout(), &Analyses.getResult<TargetLibraryAnalysis>(F),
              &Tree, &Assumptions, nullptr, /*UseInstrInfo=*/true,
              /*CanUseUndef=*/false, &Conditions) {}

  std::vector<Claim> run();

private:
  void askAboutValue(Value &V, Instruction &At);
  void askAboutAccesses();

  Function &F;
  DominatorTree &Tree;
  AssumptionCache &Assumptions;
  LazyValueInfo &Values;
  AAResults &Aliases;
  DomConditionCache Conditions;
  SimplifyQuery Query;
  std::vector<Claim> All;
};
} // namespace

void Questioner::askAboutValue(Value &V, Instruction &At) {
  Type *Ty = V.getType();
  SimplifyQuery Here = Query.getWithInstruction(&At);
  auto Add = [&](Claim::Kind Is, StringRef Analysis, APInt First = APInt(),
                 APInt Second = APInt()) {
    All.push_back({Is, Analysis, &At, &V, std::move(First), std::move(Second)});
  };
  auto AddRange = [&](StringRef Analysis, const ConstantRange &Range) {
    if (!Range.isFullSet())
      Add(Claim::Range, Analysis, Range.getLower(), Range.getUpper());
  };
  if (isGuaranteedNotToBePoison(&V, &Assumptions, &At, &Tree))
    Add(Claim::NotPoison, "isGuaranteedNotToBePoison");
  if (Ty->isFPOrFPVectorTy())
    if (FPClassTest Classes =
            computeKnownFPClass(&V, fcAllFlags, Here).KnownFPClasses;
        Classes != fcAllFlags)
      Add(Claim::Classes, "computeKnownFPClass", APInt(32, Classes));
  if (!Ty->isIntOrIntVectorTy())
    return;

  unsigned Width = Ty->getScalarSizeInBits();
  if (KnownBits Known = computeKnownBits(&V, Here); !Known.isUnknown())
    Add(Claim::Bits, "computeKnownBits", Known.Zero, Known.One);
  if (unsigned Signs =
          ComputeNumSignBits(&V, F.getDataLayout(), &Assumptions, &At, &Tree);
      Signs > 1 && Signs <= Width)
    AddRange("ComputeNumSignBits",
             ConstantRange::getFull(Width - Signs + 1).signExtend(Width));
  if (isKnownNonZero(&V, Here))
    AddRange("isKnownNonZero", ConstantRange(APInt::getZero(Width)).inverse());
  for (bool Signed : {false, true})
    AddRange("computeConstantRange",
             computeConstantRange(&V, Signed, /*UseInstrInfo=*/true,
                                  &Assumptions, &At, &Tree));
  AddRange("LazyValueInfo",
           Values.getConstantRange(&V, &At, /*UndefAllowed=*/false));
}

void Questioner::askAboutAccesses() {
  SmallVector<Instruction *> Earlier;
  for (Instruction &I : instructions(F)) {
    if (!isa<LoadInst, StoreInst>(I) ||
        !Tree.isReachableFromEntry(I.getParent()))
      continue;
    // What metadata says is the program's own promise.
    for (Instruction *Other : ArrayRef(Earlier).take_back(AccessesPaired)) {
      if (Other->getParent() != I.getParent() &&
          !Tree.dominates(Other->getParent(), I.getParent()))
        continue;
      AliasResult Given =
          Aliases.alias(MemoryLocation::get(Other).getWithoutAATags(),
                        MemoryLocation::get(&I).getWithoutAATags());
      // Two reads of the same bytes may be said not to alias.
      if (Given == AliasResult::MustAlias ||
          (Given == AliasResult::NoAlias &&
           (isa<StoreInst>(I) || isa<StoreInst>(Other))))
        All.push_back(
            {Given == AliasResult::NoAlias ? Claim::NoAlias : Claim::MustAlias,
             "AliasAnalysis", &I, Other});
    }
    Earlier.push_back(&I);
  }
}

std::vector<Claim> Questioner::run() {
  for (BasicBlock &Block : F)
    if (auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
        Branch && Branch->isConditional())
      Conditions.registerBranch(Branch);

  for (BasicBlock &Block : F) {
    if (!Tree.isReachableFromEntry(&Block))
      continue;
    SmallPtrSet<const Value *, 8> Asked;
    for (Instruction &I : Block) {
      if (I.getType()->isVoidTy() || I.isTerminator())
        continue;
      // The conditions on the way here may say more of an operand.
      for (Value *Operand : isa<PHINode>(I)
                                ? SmallVector<Value *>()
                                : SmallVector<Value *>(I.operand_values()))
        if (isa<Instruction, Argument>(Operand) && Asked.insert(Operand).second)
          askAboutValue(*Operand, I);
      Asked.insert(&I);
      askAboutValue(I, I);
    }
  }
  askAboutAccesses();
  return std::move(All);
}

std::string dissent::askAnalyses(Function &F,
                                 FunctionAnalysisManager &Analyses) {
  std::string Text = printClaims(F, Questioner(F, Analyses).run());
  raw_string_ostream OS(Text);
  if (!isTooDeepToPrint(F))
    Analyses.getResult<ScalarEvolutionAnalysis>(F).print(OS);
  return Text;
}
