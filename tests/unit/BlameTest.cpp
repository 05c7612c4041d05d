//===- BlameTest.cpp - Bisecting with three answers -----------------------===//

#include "triage/locate/Search.h"
#include <gtest/gtest.h>

using namespace dissent;

/// Each letter is a step that passes, fails or is unknown.
static std::string bisect(StringRef Steps) {
  Expected<size_t> First =
      firstFailing(0, Steps.size() - 1, [&](size_t Index) -> Answer {
        if (Steps[Index] == '?')
          return Unknown{Drop::OutOfTime, "unknown"};
        return Steps[Index] == 'p' ? Answer(Passes()) : Failure();
      });
  return First ? utostr(*First) : toString(First.takeError());
}

TEST(Blame, NamesOnlyAStepThatFailsAfterOneThatPasses) {
  EXPECT_EQ(bisect("pppffff"), "3");
  EXPECT_EQ(bisect("pp???pffff"), "6");
  EXPECT_EQ(bisect("ppf?????????f"), "2");
  EXPECT_EQ(bisect("ffff"), "0");
  EXPECT_EQ(bisect("ppp?fff"), "unknown");
  EXPECT_EQ(bisect("?ffff"), "unknown");
  EXPECT_EQ(bisect("????????f"), "unknown");
}
