//===- YieldTest.cpp - Which generators get more time ---------------------===//

#include "fuzzers/campaign/Yield.h"
#include <gtest/gtest.h>

using namespace dissent;

TEST(CauseYield, PaysForNewCausesAndNotForTime) {
  CauseYield Causes;
  EXPECT_EQ(Causes.favour("untried"), 1);
  Causes.record("finds", 6, 100);
  Causes.record("repeats", 0, 100);
  EXPECT_GT(Causes.favour("finds"), 1.5);
  EXPECT_LT(Causes.favour("repeats"), 0.5);
  EXPECT_EQ(Causes.favour("untried"), 1);
}

TEST(CauseYield, StarvesNoGenerator) {
  CauseYield Causes;
  Causes.record("finds", 1000, 1);
  Causes.record("repeats", 0, 1e6);
  EXPECT_LT(Causes.favour("finds") / Causes.favour("repeats"), 10);
}
