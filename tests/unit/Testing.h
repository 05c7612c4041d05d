//===- Testing.h - What the unit tests share --------------------*- C++ -*-===//

#ifndef DISSENT_TESTS_UNIT_TESTING_H
#define DISSENT_TESTS_UNIT_TESTING_H

#include "program/CaseFile.h"
#include "program/Files.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace dissent {

inline Case parse(StringRef IR) {
  Expected<Case> C = parseCase(IR, "test.ll");
  if (!C)
    giveUp(toString(C.takeError()));
  return std::move(*C);
}

/// Fixed, so that CI is repeatable, unless DISSENT_SEED says otherwise.
inline uint64_t testSeed() {
  uint64_t Seed = 1;
  if (const char *Given = std::getenv("DISSENT_SEED"))
    to_integer(Given, Seed);
  outs() << "DISSENT_SEED=" << Seed << '\n';
  return Seed;
}

} // namespace dissent

#endif
