//===- Optimizer.cpp - Does the optimizer give valid IR? ------------------===//

#include "oracles/Trial.h"

using namespace dissent;

static Opinion judgeOptimizer(Trial &Run) {
  if (std::optional<Unknown> Why = Run.needEncoding())
    return *Why;
  return Run.judgeRun(Run.optimizerRun(), Stage::Opt);
}

const Oracle dissent::OptimizerOracle{.Name = "optimizer",
                                      .Where = Stage::Opt,
                                      .Judge = judgeOptimizer,
                                      .Needs = &FrontendOracle};
