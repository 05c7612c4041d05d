//===- Frontend.cpp - Does Clang give IR? ---------------------------------===//

#include "oracles/Trial.h"

using namespace dissent;

static Opinion judgeFrontend(Trial &Run) {
  if (Run.testCase().Source.empty())
    return {};
  return Run.judgeRun(Run.frontendRun(), Stage::Frontend);
}

const Oracle dissent::FrontendOracle{.Name = "frontend",
                                     .Where = Stage::Frontend,
                                     .Judge = judgeFrontend,
                                     .Tool = "clang"};
