//===- AssertionsTest.cpp - The tests run with assertions on --------------===//

#include "program/LLVM.h"
#include <gtest/gtest.h>

using namespace dissent;

TEST(Assertions, AreCompiledIn) {
#ifdef NDEBUG
  GTEST_SKIP()
      << "this build has no assertions; `make test` makes one that has";
#else
  EXPECT_DEATH(assert(false && "planted"), "planted");
#endif
}
