//===- Probe.cpp - From a false claim to a fold that goes wrong -----------===//

#include "languages/ir/Probe.h"
#include "oracles/Recheck.h"
#include "oracles/Trial.h"
#include "oracles/analysis/Refutation.h"
#include "llvm/IR/NoFolder.h"

using namespace dissent;

/// Those that ask the analyses, the most used first.
static constexpr StringLiteral Askers[] = {
    "default<O2>",   "instsimplify", "instcombine", "correlated-propagation",
    "loop(indvars)", "gvn",          "dse",         "loop-unroll<O2>",
    "attributor"};

/// Stores, where the claim was made, whether the value is the one that refutes
/// it.
static void addProbe(const Refutation &Shown) {
  auto *At = const_cast<Instruction *>(Shown.Made->At);
  auto *Of = const_cast<Value *>(Shown.Made->Of);
  std::optional<BasicBlock::iterator> After = At->getInsertionPointAfterDef();
  if (!Shown.Made->isOfValue() || !After || Of->getType()->isAggregateType())
    return;
  IRBuilder<NoFolder> B((*After)->getParent(), *After);
  Type *Ty = Of->getType();
  Value *Test =
      Shown.Made->Is == Claim::NotPoison ? B.CreateFreeze(Of)
      : Shown.Made->Is == Claim::Classes
          ? B.createIsFPClass(Of,
                              APFloat(Ty->getScalarType()->getFltSemantics(),
                                      Shown.Witness.Bits)
                                  .classify())
          : B.CreateICmpEQ(Of, ConstantInt::get(Ty, Shown.Witness.Bits));
  if (Ty->isVectorTy())
    Test = B.CreateExtractElement(Test, Shown.LaneIndex);
  auto *Sink =
      new GlobalVariable(*At->getModule(), Test->getType(),
                         /*isConstant=*/false, GlobalValue::ExternalLinkage,
                         Constant::getNullValue(Test->getType()), "probe");
  B.CreateStore(Test, Sink, /*isVolatile=*/true);
}

std::optional<WrongFold> dissent::findWrongFold(const Compiler &Tools,
                                                const Case &Refuting,
                                                const Failure &Found) {
  Case Probed = Refuting.clone();
  Compiled Asked =
      Tools.analyze(cantFail(Tools.encode(*Probed.IR)).Text, Probed.Options);
  Claims All = parseClaims(Asked.Output, *Probed.IR).value_or(Claims());
  const Function *F = Probed.IR->getFunction(Found.Function);
  std::optional<Refutation> Shown =
      ClaimChecker(*Probed.IR, All)
          .check(*F, Probed.Inputs[Found.Function][Found.InputIndex],
                 Effort::thorough().FunctionSteps);
  if (!Shown)
    return std::nullopt;
  addProbe(*Shown);
  for (StringRef Passes : Askers) {
    Probed.Options = {Passes.str()};
    if (Answer Given =
            recheck({.By = &InterpreterOracle, .Function = Found.Function},
                    Probed, Tools);
        Given.failure() && Given.failure()->Doubt.empty())
      return WrongFold{std::move(Probed), std::move(*Given.failure())};
  }
  return std::nullopt;
}
