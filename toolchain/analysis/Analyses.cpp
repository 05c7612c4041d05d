//===- Analyses.cpp - Asks LLVM's analyses --------------------------------===//

#include "toolchain/analysis/Analyses.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DomConditionCache.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/KnownFPClass.h"

using namespace dissent;

/// Each access is paired with this many before it.
static constexpr size_t AccessesPaired = 16, MaxFormulaSteps = 64;

namespace {
class Questioner {
public:
  Questioner(Function &F, FunctionAnalysisManager &Analyses)
      : F(F), Tree(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Assumptions(Analyses.getResult<AssumptionAnalysis>(F)),
        Values(Analyses.getResult<LazyValueAnalysis>(F)),
        Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        Loops(Analyses.getResult<LoopAnalysis>(F)),
        Aliases(Analyses.getResult<AAManager>(F)),
        Query(F.getDataLayout(), &Analyses.getResult<TargetLibraryAnalysis>(F),
              &Tree, &Assumptions, nullptr, /*UseInstrInfo=*/true,
              /*CanUseUndef=*/false, &Conditions) {}

  std::vector<Claim> run();

private:
  void askAboutValue(Value &V, Instruction &At);
  void askAboutLoop(const Loop &L);
  void askAboutAccesses();
  bool addFormula(const SCEV *S, SmallVectorImpl<Claim::Step> &Steps) const;

  Function &F;
  DominatorTree &Tree;
  AssumptionCache &Assumptions;
  LazyValueInfo &Values;
  ScalarEvolution &Evolution;
  LoopInfo &Loops;
  AAResults &Aliases;
  DomConditionCache Conditions;
  SimplifyQuery Query;
  DenseMap<const Value *, unsigned> Numbers;
  std::vector<Claim> All;
};
} // namespace

void Questioner::askAboutValue(Value &V, Instruction &At) {
  Type *Ty = V.getType();
  SimplifyQuery Here = Query.getWithInstruction(&At);
  auto Add = [&](Claim::Kind Is, StringRef Analysis, APInt First = APInt(),
                 APInt Second = APInt()) {
    All.push_back({Is, Analysis.str(), Numbers[&At], Numbers[&V],
                   std::move(First), std::move(Second)});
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
  if (&V == &At && Evolution.isSCEVable(Ty)) {
    AddRange("ScalarEvolution",
             Evolution.getUnsignedRange(Evolution.getSCEV(&V)));
    AddRange("ScalarEvolution",
             Evolution.getSignedRange(Evolution.getSCEV(&V)));
  }
}

/// False if it needs a pointer, or the iteration of another loop.
bool Questioner::addFormula(const SCEV *S,
                            SmallVectorImpl<Claim::Step> &Steps) const {
  using enum Claim::Step::Kind;
  static constexpr std::pair<SCEVTypes, Claim::Step::Kind> Operations[] = {
      {scAddExpr, Add},
      {scMulExpr, Mul},
      {scUDivExpr, UDiv},
      {scTruncate, Trunc},
      {scZeroExtend, ZExt},
      {scSignExtend, SExt},
      {scSMinExpr, SMin},
      {scSMaxExpr, SMax},
      {scUMinExpr, UMin},
      {scUMaxExpr, UMax},
      {scSequentialUMinExpr, UMin}};
  if (isa<SCEVCouldNotCompute>(S) || !S->getType()->isIntegerTy() ||
      Steps.size() > MaxFormulaSteps)
    return false;
  if (const auto *Known = dyn_cast<SCEVConstant>(S)) {
    Steps.push_back({Number, Known->getAPInt()});
    return true;
  }
  if (const auto *Opaque = dyn_cast<SCEVUnknown>(S)) {
    Steps.push_back({Value, APInt(32, Numbers.lookup(Opaque->getValue()))});
    return Numbers.contains(Opaque->getValue());
  }
  const auto *Row = find_if(Operations, [&](const auto &Each) {
    return Each.first == S->getSCEVType();
  });
  if (Row == std::end(Operations))
    return false;
  for (auto [Index, Operand] : enumerate(S->operands())) {
    if (!addFormula(Operand, Steps))
      return false;
    if (Index || S->operands().size() == 1)
      Steps.push_back(
          {Row->second, APInt::getZero(S->getType()->getIntegerBitWidth())});
  }
  return true;
}

void Questioner::askAboutLoop(const Loop &L) {
  Claim New{Claim::MostBackEdges, "ScalarEvolution",
            Numbers[&L.getHeader()->front()]};
  SmallVector<BasicBlock *> Latches;
  L.getLoopLatches(Latches);
  for (const BasicBlock *Latch : Latches)
    New.Details.push_back(Numbers[Latch->getTerminator()]);
  if (const auto *Most = dyn_cast<SCEVConstant>(
          Evolution.getConstantMaxBackedgeTakenCount(&L)))
    All.emplace_back(New).First = Most->getAPInt();
  New.Is = Claim::BackEdges;
  if (addFormula(Evolution.getBackedgeTakenCount(&L), New.Formula))
    All.push_back(std::move(New));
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
             "AliasAnalysis", Numbers[&I], Numbers[Other]});
    }
    Earlier.push_back(&I);
  }
}

std::vector<Claim> Questioner::run() {
  for (auto [Number, V] : enumerate(numberValues(F)))
    Numbers[V] = Number;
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
        if (Numbers.contains(Operand) && Asked.insert(Operand).second)
          askAboutValue(*Operand, I);
      Asked.insert(&I);
      askAboutValue(I, I);
    }
  }
  for (const Loop *L : Loops.getLoopsInPreorder())
    askAboutLoop(*L);
  askAboutAccesses();
  return std::move(All);
}

std::vector<Claim> dissent::askAnalyses(Function &F,
                                        FunctionAnalysisManager &Analyses) {
  return Questioner(F, Analyses).run();
}
