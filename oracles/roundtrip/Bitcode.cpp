//===- Bitcode.cpp - Does bitcode keep a module? --------------------------===//

#include "oracles/roundtrip/Fingerprint.h"

using namespace dissent;

static Opinion judgeBitcode(Trial &Run) {
  return judgeReprint(Run, BitcodeOracle.Name, /*AsBitcode=*/true);
}

const Oracle dissent::BitcodeOracle{.Name = "bitcode",
                                    .Where = Stage::RoundTrip,
                                    .Judge = judgeBitcode,
                                    .Percent = 2};
