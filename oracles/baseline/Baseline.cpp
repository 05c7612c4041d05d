//===- Baseline.cpp - What a change is to blame for -----------------------===//

#include "oracles/baseline/Baseline.h"
#include "interpreter/Inputs.h"
#include "oracles/Recheck.h"
#include "oracles/compare/Unchanged.h"
#include "program/CaseFile.h"
#include "toolchain/ObjectCode.h"
#include "toolchain/Pipeline.h"
#include "toolchain/analysis/Claims.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// Beside those that a failure came with.
static constexpr unsigned FurtherInputs = 48;

/// A copy of \p C without the passes that only a plugin has.
static Case restate(const Baseline &Before, const Case &C) {
  static StringMap<bool> IsKnown;
  Case Copy = C.clone();
  std::vector<PipelineStep> Steps = parsePipeline(C.Options.Passes);
  auto IsOfPlugin = [&](const PipelineStep &Step) {
    auto [Entry, IsNew] = IsKnown.try_emplace(Step.Pass);
    if (IsNew)
      Entry->second = !errorToBool(
          Before.Tools.expandPipeline({printPipeline(Step)}).takeError());
    return !Entry->second;
  };
  if (!Before.IsNamed && !C.Options.Passes.empty() &&
      std::erase_if(Steps, IsOfPlugin))
    Copy.Options.Passes = printPipeline(Steps);
  return Copy;
}

static JudgeOptions withoutSearches(JudgeOptions Options) {
  Options.Searches = {};
  Options.SolverAllowance = nullptr;
  Options.RetryHangs = false;
  erase_if(Options.Asks, [](const Oracle *Row) {
    return Row->Where == Stage::Analysis || Row->OnHeap != HeapKind::Usual;
  });
  return Options;
}

BaselineTrial::BaselineTrial(Trial &New)
    : Restated(restate(*New.compiler().baseline(), New.testCase())),
      Old(New.compiler().baseline()->Tools.withForkServer(), Restated,
          withoutSearches(New.options()), &New.costs()),
      New(New) {}

/// In a context of its own, where no type has to be renamed.
static std::string outputAsText(Trial &Run) {
  LLVMContext Context;
  std::optional<std::unique_ptr<Module>> M =
      expectedToOptional(parseModule(Run.optimizerOutput(), Context));
  std::string Printed = M ? printModule(**M) : "", Text;
  // That comment follows the use lists, whose order not every tool keeps.
  for (StringRef Line : split(Printed, '\n'))
    Text += Line.split("; preds = ").first.str() + "\n";
  return Text;
}

Flags BaselineTrial::differingInClaims() {
  if (!Old.compiler().can(Capability::Analyses) || Old.needEncoding() ||
      New.needEncoding())
    return New.testCase().entryNames();
  return dissent::differingFunctions(
      claimsByFunction(New.analysisRun().Output),
      claimsByFunction(Old.analysisRun().Output));
}

Flags BaselineTrial::differingFunctions(Stage UpTo) {
  if (UpTo == Stage::Analysis)
    return differingInClaims();
  std::vector<Function *> Entries = New.testCase().entries();
  Flags Names, InCode;
  bool HasCode = UpTo == Stage::Codegen && !New.object().empty() &&
                 New.compiler().baseline()->IsNamed;
  bool AllDiffer = Old.needOptimizerOutput() || (HasCode && Old.needObject());
  if (!AllDiffer && HasCode)
    InCode = dissent::differingFunctions(functionsIn(Old.object()),
                                         functionsIn(New.object()));
  AllDiffer |= HasCode && InCode.empty() &&
               dataAndTargetsIn(Old.object()) != dataAndTargetsIn(New.object());
  // Two releases write one module as different bytes.
  bool SameBytes = Old.optimizerOutput() == New.optimizerOutput();
  AllDiffer |=
      !SameBytes && (Old.needOptimizedModule() || New.needOptimizedModule());
  // A helper's code is part of that of its callers.
  AllDiffer |= any_of(InCode, [&](StringRef Name) {
    const Function *F = New.source().getFunction(Name);
    return !F || !F->use_empty();
  });
  for (const Function *F : Entries) {
    auto IsSameIR = [&] {
      const Function *Before = Old.optimized().getFunction(F->getName()),
                     *After = New.optimized().getFunction(F->getName());
      return Before && After && isUnchanged(*Before, *After);
    };
    if (AllDiffer || is_contained(InCode, F->getName()) ||
        (!SameBytes && !IsSameIR()))
      Names.push_back(F->getName().str());
  }
  // Within a release, the text decides. It shows a linkage or an unused
  // variable, and isUnchanged() says no where it cannot tell.
  if (AllDiffer || SameBytes || !InCode.empty() ||
      Old.compiler().version() != New.compiler().version() ||
      (Names.empty() && !New.compiler().baseline()->ExpectsNoChange))
    return Names;
  if (!HasSameText)
    HasSameText = outputAsText(Old) == outputAsText(New);
  if (*HasSameText)
    return {};
  if (Names.empty())
    for (const Function *F : Entries)
      Names.push_back(F->getName().str());
  return Names;
}

/// A plugin has no part in a code generator, but only in what that is given.
static bool isBeyondChange(const Baseline &Before, const Failure &Found) {
  return !Before.IsNamed && Found.Where == Stage::Codegen &&
         !Found.MayBeEarlier && !Found.By->JudgesChange &&
         !Found.By->NeedsSource;
}

bool dissent::baselineFinishes(Trial &Run, const Failure &Slow) {
  const Baseline *Before = Run.compiler().baseline();
  if (!Before || isBeyondChange(*Before, Slow))
    return false;
  // What was near the limit already has only become a little slower.
  Compiler Hurried = Before->Tools.withForkServer().withTimeout(
      Run.compiler().options().Timeout / HangRetryFactor);
  Answer Given = recheck(Slow, restate(*Before, Run.testCase()), Hurried);
  return Given.passes() ||
         (Given.failure() &&
          Given.failure()->What < std::min(Slow.What, Symptom::Hang));
}

/// Machine code may give anything where it has gone wrong, so only the
/// interpreter is held to its wrong value.
static bool failsAlike(const Failure &Old, const Failure &New) {
  return Old.What == New.What && Old.Signature == New.Signature &&
         Old.Doubt.empty() >= New.Doubt.empty() && Old.Place == New.Place &&
         (New.By != &InterpreterOracle || New.What != Symptom::WrongValue ||
          (Old.Actual == New.Actual && Old.Printed == New.Printed));
}

Answer dissent::showsOnBaseline(const Compiler &Tools, const Case &C,
                                const Failure &Found) {
  const Baseline &Before = *Tools.baseline();
  if (isBeyondChange(Before, Found))
    return Found;
  // These have asked the baseline already.
  if (Found.By->JudgesChange || Found.What >= Symptom::Hang)
    return Found.Doubt.empty() ? Answer(Passes()) : Found;
  Case Old = restate(Before, C);
  // That the analyses finish takes no run of the source, which may have none.
  if (Found.Where == Stage::Analysis && !Found.isMiscompile())
    if (Trial Run(Before.Tools.withForkServer(), Old);
        Before.Tools.can(Capability::Analyses) && !Run.needEncoding() &&
        Run.analysisRun().succeeded())
      return Passes();
  if (auto Own = Old.Inputs.find(Found.Function);
      Found.isMiscompile() && Own != Old.Inputs.end())
    Own->second = {Own->second[Found.InputIndex]};
  Answer Given = recheck(Found, Old, Before.Tools.withForkServer(),
                         /*InSameFunction=*/true);
  bool FailsOtherwise = Given.failure()
                            ? !failsAlike(*Given.failure(), Found)
                            : Given.unknown() && !Found.isMiscompile() &&
                                  Given.unknown()->Why == Drop::EarlierFailure;
  // One false claim leads to others.
  if (FailsOtherwise && Found.What == Symptom::FalseClaim && Given.failure() &&
      Given.failure()->What == Symptom::FalseClaim)
    return Unknown{Drop::Undecided, "it makes another false claim"};
  if (!FailsOtherwise && Given.failure() &&
      Given.failure()->Printed != Found.Printed)
    return Unknown{Drop::Undecided,
                   "its code is wrong too, but prints something else"};
  return FailsOtherwise ? Passes() : Given;
}

/// Moves \p Shared on to an input on which only the changed compiler fails as
/// it does, and says whether there is one. It notes one that may be so.
static bool findUnsharedInput(Incident &Shared) {
  const std::string &Name = Shared.Found.Function;
  const Function *F =
      Shared.Found.isMiscompile() && Shared.Shown.IR && !Shared.Shown.hasMain()
          ? Shared.Shown.IR->getFunction(Name)
          : nullptr;
  if (!F || isBeyondChange(*Shared.Tools.baseline(), Shared.Found))
    return false;
  Case Left = Shared.Shown.only(Name);
  Compiler Tools = Shared.Tools.withForkServer();
  if (Trial Run(Tools, Left, recheckOptions());
      !(Shared.Found.Where == Stage::Codegen ? Run.needObject()
                                             : Run.needOptimizerOutput()) &&
      Run.shared<BaselineTrial>()
          .differingFunctions(Shared.Found.Where)
          .empty())
    return false;
  Choices Random(0);
  std::vector<Input> &Inputs = Left.Inputs[Name];
  Inputs.resize(std::min<size_t>(Inputs.size(), FurtherInputs));
  append_range(
      Inputs, chooseInputs(*Left.IR->getFunction(Name), Random, FurtherInputs));
  while (!Inputs.empty() && !interrupted()) {
    Answer Next = recheck(Shared.Found, Left, Tools, /*InSameFunction=*/true);
    Failure *Found = Next.failure();
    if (!Found || Found->Doubt.empty() < Shared.Found.Doubt.empty())
      return false;
    Answer Before = showsOnBaseline(Tools, Left, *Found);
    if (Before.unknown() && Before.unknown()->Why == Drop::Undecided)
      Shared.WhyUnknown = Before.unknown()->Detail + ", on " + Found->Call;
    if (Before.passes()) {
      Shared.Shown = std::move(Left);
      Shared.Found = std::move(*Found);
      return true;
    }
    Inputs.erase(Inputs.begin() + ptrdiff_t(Found->InputIndex));
  }
  return false;
}

/// Moves \p Shared, of the optimizer, on to a fault that only the changed code
/// generator adds to the output, and says whether there is one.
static bool findUnsharedCode(Incident &Shared) {
  const Failure &Found = Shared.Found;
  if (!Shared.Tools.baseline()->IsNamed || Found.Where != Stage::Opt ||
      !Found.isMiscompile() || !Shared.Shown.IR || Shared.Shown.OptimizerOnly)
    return false;
  Compiler Tools = Shared.Tools.withForkServer();
  Case Source = Shared.Shown.only(Found.Function);
  Trial Run(Tools, Source, recheckOptions());
  if (Run.needOptimizedModule() || Run.needObject() ||
      Run.shared<BaselineTrial>().differingFunctions(Stage::Codegen).empty())
    return false;
  Case Output = Source.with(CloneModule(Run.optimized()));
  Output.dropSource();
  Output.Options.Passes = "verify";
  Output.Options.OptFlags.clear();
  Output.Inputs.clear();
  Trial Again(Tools, Output, recheckOptions());
  Answer Next = recheck({.Where = Stage::Codegen, .By = &NativeOracle}, Again,
                        [](const Failure &Own) { return Own.Doubt.empty(); });
  if (!Next.failure() ||
      !showsOnBaseline(Tools, Output, *Next.failure()).passes())
    return false;
  Shared.Found = *Next.failure();
  Shared.Shown = Output.clone();
  return true;
}

Incident dissent::relateToBaseline(const Compiler &Tools, const Case &C,
                                   const Failure &Found) {
  Incident Result{Tools, C.clone(), Found};
  if (!Tools.baseline())
    return Result;
  Answer Before = showsOnBaseline(Tools, C, Found);
  if (const Unknown *Why = Before.unknown()) {
    Result.Relation = BaselineUnknown;
    Result.WhyUnknown = Why->Detail;
  } else if (Before.passes() || findUnsharedInput(Result) ||
             findUnsharedCode(Result)) {
    Result.Relation = Regression;
    Result.WhyUnknown.clear();
  } else {
    Result.Relation = Result.WhyUnknown.empty() ? PreExisting : BaselineUnknown;
  }
  return Result;
}
