//===- Baseline.cpp - The compiler without the change under test ----------===//

#include "fuzzers/Baseline.h"
#include "fuzzers/Campaign.h"
#include "languages/Languages.h"
#include "oracles/Recheck.h"
#include "oracles/compare/Unchanged.h"
#include "program/CaseFile.h"
#include "toolchain/ObjectCode.h"
#include "toolchain/Pipeline.h"
#include "triage/FailingCase.h"

using namespace dissent;

Unchanged::Unchanged(const CampaignPlan &Plan)
    : Tools(
          Plan.Baseline.value_or(Plan.Tools.withoutPlugins()).withForkServer()),
      IsBaseline(Plan.Baseline) {}

Setup Unchanged::restate(Setup How) {
  if (IsBaseline || How.Passes.empty())
    return How;
  std::vector<PipelineStep> Steps = parsePipeline(How.Passes);
  size_t Dropped = std::erase_if(Steps, [&](const PipelineStep &Step) {
    auto [Entry, IsNew] = Knows.try_emplace(Step.Pass);
    if (IsNew)
      Entry->second =
          !errorToBool(Tools.expandPipeline({printPipeline(Step)}).takeError());
    return !Entry->second;
  });
  if (Dropped)
    How.Passes = printPipeline(Steps);
  return How;
}

std::optional<Unchanged::OldFailure>
Unchanged::failsToo(const Compiler &New, const Case &C, const Failure &Found) {
  // Each try of a hang would take the whole time limit.
  if (Found.What == Symptom::Hang || (!IsBaseline && !C.IR))
    return std::nullopt;
  Case Shown = languageOf(C).narrow(C, Found);
  if (!IsBaseline && Found.Where == Stage::Codegen) {
    // A plugin has no part in that, but in what it is given.
    std::optional<Case> Optimized = FailingCase(New, Shown.clone(), Found, 0)
                                        .after(Shown.Options.pipeline());
    if (!Optimized)
      return std::nullopt;
    Shown = std::move(*Optimized);
    Shown.Options.Passes = "verify";
    Shown.Options.OptFlags.clear();
  }
  Shown.Options = restate(Shown.Options);
  Answer Before = recheck(Found, Shown, Tools);
  Failure *Old = Before.failure();
  if (!Old || Old->What != Found.What || Old->Signature != Found.Signature ||
      Old->Doubt.empty() < Found.Doubt.empty())
    return std::nullopt;
  return OldFailure{std::move(Shown), std::move(*Old)};
}

size_t dissent::countDifferent(Trial &Old, Trial &New) {
  Case &C = New.testCase();
  size_t InCode = Old.object().empty() || New.object().empty()
                      ? 0
                      : differingFunctions(functionsIn(Old.object()),
                                           functionsIn(New.object()))
                            .size();
  if (Old.optimizerOutput() == New.optimizerOutput())
    return InCode;
  // Two releases write one module as different bytes.
  if (Old.needOptimizedModule() || New.needOptimizedModule())
    return C.entries().size();
  return std::max<size_t>(
      InCode, count_if(C.entries(), [&](const Function *F) {
        const Function *Before = Old.optimized().getFunction(F->getName()),
                       *After = New.optimized().getFunction(F->getName());
        return !Before || !After || !isUnchanged(*Before, *After);
      }));
}
