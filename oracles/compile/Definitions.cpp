//===- Definitions.cpp - Is what others link to still there? --------------===//

#include "oracles/Trial.h"
#include "oracles/compare/Refinement.h"
#include "toolchain/Pipeline.h"
#include "llvm/ADT/SetVector.h"

using namespace dissent;

/// Passes whose very job is to change what a module offers to others.
static constexpr StringLiteral ChangeInterface =
    "internalize extract-blocks metarenamer strip* asan hwasan dfsan "
    "lower-ifunc "
    "generic-to-nvvm amdgpu-lower-module-lds";

/// Whether a constructor may declare \p G invariant. Its address may get there
/// through calls, or through memory.
static bool mayBeSealed(const GlobalVariable &G) {
  if (none_of(*G.getParent(), [](const Function &F) {
        return F.getIntrinsicID() == Intrinsic::invariant_start &&
               !F.use_empty();
      }))
    return false;
  SetVector<const Value *> Addresses;
  Addresses.insert(&G);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &Each : Addresses[Next]->uses()) {
      const auto *Call = dyn_cast<CallBase>(Each.getUser());
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && Callee->getIntrinsicID() == Intrinsic::invariant_start)
        return true;
      if (Callee && Each.getOperandNo() < Callee->arg_size())
        Addresses.insert(Callee->getArg(Each.getOperandNo()));
      else if (isa<GEPOperator, AddrSpaceCastOperator>(Each.getUser()))
        Addresses.insert(Each.getUser());
      else if (!isa<LoadInst, CmpInst>(Each.getUser()) &&
               !(isa<StoreInst>(Each.getUser()) && Each.getOperandNo()))
        return true;
    }
  return false;
}

/// What the optimizer has done to the external definition \p Before, or "".
static std::string damageTo(const GlobalValue &Before,
                            const Module &Optimized) {
  const GlobalValue *After = Optimized.getNamedValue(Before.getName());
  if (!After || After->isDeclarationForLinker() || After->hasLocalLinkage())
    return "loses";
  if (isa<GlobalAlias>(Before) || isa<GlobalAlias>(After))
    return "";
  if (Before.getValueID() != After->getValueID() ||
      Before.getType() != After->getType())
    return "retypes";
  if (const auto *F = dyn_cast<Function>(&Before))
    return sameShape(F->getFunctionType(), After->getValueType()) &&
                   F->getCallingConv() ==
                       cast<Function>(After)->getCallingConv()
               ? ""
               : "retypes";
  const auto *Old = dyn_cast<GlobalVariable>(&Before),
             *New = dyn_cast<GlobalVariable>(After);
  if (!Old)
    return "";
  if ((New->isConstant() && !Old->isConstant() && !mayBeSealed(*Old)) ||
      New->isThreadLocal() != Old->isThreadLocal())
    return "retypes";
  const DataLayout &Layout = Optimized.getDataLayout();
  return Layout.getTypeAllocSize(Old->getValueType()) ==
                 Layout.getTypeAllocSize(New->getValueType())
             ? ""
             : "resizes";
}

static std::string describe(const GlobalValue *G) {
  if (!G || G->isDeclarationForLinker() || G->hasLocalLinkage())
    return "no external definition";
  const auto *Variable = dyn_cast<GlobalVariable>(G);
  return "@" + G->getName().str() +
         (Variable && Variable->isConstant() ? ", constant" : "") +
         (G->isThreadLocal() ? ", thread-local" : "") + ", of type " +
         printed(*G->getValueType());
}

static Opinion judgeDefinitions(Trial &Run) {
  if (std::optional<Unknown> Why = Run.needOptimizedModule())
    return *Why;
  for (const GlobalValue &G : Run.source().global_values()) {
    // Of two given modules, one may well leave out a function.
    if ((Run.options().IsPairGiven && isa<Function>(G)) ||
        G.isDeclarationForLinker() || G.isDiscardableIfUnused() ||
        G.hasAppendingLinkage() || !G.hasName())
      continue;
    std::string Damage = damageTo(G, Run.optimized());
    if (Damage.empty())
      continue;
    for (const PipelineStep &Step : parsePipeline(Run.setup().Passes))
      if (listsName(ChangeInterface, Step.name()))
        return Unknown{
            Drop::Excused,
            (Step.name() + " is meant to change external definitions").str()};
    return Failure{.What = Symptom::LostDefinition,
                   .Expected = describe(&G),
                   .Actual =
                       describe(Run.optimized().getNamedValue(G.getName())),
                   .Signature = Damage + " an external " +
                                (isa<Function>(G) ? "function" : "variable")};
  }
  return Passes();
}

const Oracle dissent::DefinitionsOracle{.Name = "definitions",
                                        .Where = Stage::Opt,
                                        .Judge = judgeDefinitions,
                                        .Needs = &OptimizerOracle};
