//===- Codegen.cpp - Does the code generator finish? ----------------------===//

#include "oracles/Trial.h"

using namespace dissent;

static Opinion judgeCodegen(Trial &Run) {
  if (std::optional<Unknown> Why = Run.needOptimizerOutput())
    return *Why;
  if (std::optional<Unknown> Why = Run.needObject();
      Why && Why->Why == Drop::NotCompilable)
    return *Why;
  return Run.judgeRun(Run.codegenRun(), Stage::Codegen);
}

// A campaign asks it along with the engines that need it.
const Oracle dissent::CodegenOracle{.Name = "codegen",
                                    .Where = Stage::Codegen,
                                    .Judge = judgeCodegen,
                                    .Needs = &OptimizerOracle,
                                    .Percent = 0,
                                    .Tool = "llc"};
