//===- Scout.cpp - Compiling without judging ------------------------------===//

#include "fuzzers/campaign/Scout.h"
#include "generators/RunLines.h"
#include "oracles/baseline/Baseline.h"

using namespace dissent;

/// Of the time limit. What only the patch is too slow on is judged with all of
/// it.
static constexpr double Patience = 0.3;

static CompilerStep stepFor(const Setup &How) {
  return isForCodegen(How) ? CompilerStep::GenerateCode
                           : CompilerStep::Optimize;
}

Scout::Scout(const CampaignPlan &Plan, const Compiler &Tools, const Seeds &Pool,
             Costs &Spent)
    : Goal(Plan.Goal), Pool(Pool), Spent(Spent),
      OwnProbe(Goal ? Plan.Probe->watchApart(Goal->blocks()) : nullptr),
      Tools(Tools.withCoverage(Goal ? OwnProbe.get() : Plan.Probe)
                .withTimeout(Tools.options().Timeout * Patience)) {
  if (Goal)
    OwnProbe->forget(Goal->blocks());
}

Scout::Sighting Scout::compile(StringRef IR, const Setup &How,
                               bool NamesFunctions) {
  ScopedTimer Timer(Spent.Compile);
  if (Goal)
    OwnProbe->NamesFunctions = NamesFunctions;
  Sighting Seen{Tools.run(stepFor(How), IR, How),
                Tools.probe()->takeDiscovery()};
  for (uint32_t Block :
       Goal ? ArrayRef(Seen.Reached.Blocks) : ArrayRef<uint32_t>()) {
    Goal->noteRun(Block);
    if (Pool.watches(Block))
      OwnProbe->forget(Block);
  }
  return Seen;
}

Compiled Scout::compileBefore(StringRef IR, const Setup &How) {
  ScopedTimer Timer(Spent.Compile);
  return Tools.baseline()
      ->Tools.withForkServer()
      .withTimeout(Tools.options().Timeout)
      .run(stepFor(How), IR, How);
}

Flags Scout::findDiffering(Case &Batch, StringRef IR, Compiled New,
                           Compiled Old) {
  if (New.Output == Old.Output)
    return {};
  Trial Run(Tools.withCoverage(nullptr), Batch, JudgeOptions::quick({}),
            &Spent);
  auto &Both = Run.shared<BaselineTrial>();
  CompilerStep Step = stepFor(Batch.Options);
  for (auto [Side, Made] : {std::pair(&Run, &New), {&Both.Old, &Old}}) {
    Side->provide(CompilerStep::Optimize, {.Output = IR.str()});
    Side->provide(Step, std::move(*Made));
  }
  return Both.differingFunctions(
      Step == CompilerStep::Optimize ? Stage::Opt : Stage::Codegen);
}
