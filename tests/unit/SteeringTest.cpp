//===- SteeringTest.cpp - Generating less of what hits a known bug --------===//

#include "fuzzers/campaign/Steering.h"
#include "fuzzers/campaign/Campaign.h"
#include "languages/Languages.h"
#include "tests/unit/Testing.h"
#include <gtest/gtest.h>

using namespace dissent;

static constexpr unsigned Count = 100;

/// Functions named "divides" or "adds" and a number, for the pass gvn.
static Case batch() {
  std::string IR;
  for (unsigned Index = 0; Index < Count; ++Index)
    for (auto [Name, Opcode] : {std::pair("divides", "udiv"), {"adds", "add"}})
      IR += formatv(
          "define i8 @{0}{1}(i8 %x) {{\n%r = {2} i8 %x, 3\nret i8 %r\n}\n",
          Name, Index, Opcode);
  Case C = parse(IR);
  C.Options.Passes = "gvn";
  return C;
}

/// A steering that has seen one in \p Interval of the divisions fail.
static Steering afterFailures(unsigned Interval) {
  Case C = batch();
  Steering Detours;
  Detours.add({.Id = "bug",
               .StageName = "opt",
               .Why = {.Uses = usesIn(*C.IR->getFunction("divides0"))}});
  Judgement Result{.Failures = {Failure()}};
  for (unsigned Index = 0; Index < Count; ++Index)
    Result.Functions.push_back(
        {"divides" + utostr(Index),
         Index % Interval ? Verdict::Agree : Verdict::Mismatch});
  Detours.learn(languageOf(C), C, Result);
  return Detours;
}

TEST(Steering, RemovesAndCountsOnlyWhatMostlyFails) {
  Case C = batch();
  size_t Removed = afterFailures(1).steer(languageOf(C), C);
  EXPECT_GT(Removed, Count / 2);
  EXPECT_LT(Removed, Count);
  EXPECT_EQ(C.entries().size(), 2 * Count - Removed);
  EXPECT_EQ(count_if(*C.IR,
                     [](const Function &F) {
                       return F.getName().starts_with("adds");
                     }),
            Count);

  C = batch();
  EXPECT_EQ(afterFailures(10).steer(languageOf(C), C), 0U);
  C.Options.Passes = "sroa";
  EXPECT_EQ(afterFailures(1).steer(languageOf(C), C), 0U);
}
