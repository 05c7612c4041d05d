//===- Text.cpp - Do printing and parsing keep a module? ------------------===//

#include "oracles/roundtrip/Fingerprint.h"

using namespace dissent;

static Opinion judgeText(Trial &Run) {
  return judgeReprint(Run, TextOracle.Name, /*AsBitcode=*/false);
}

const Oracle dissent::TextOracle{.Name = "text",
                                 .Where = Stage::RoundTrip,
                                 .Judge = judgeText,
                                 .Percent = 2};
