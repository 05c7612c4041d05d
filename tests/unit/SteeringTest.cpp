//===- SteeringTest.cpp - Generating less of what hits a known bug --------===//

#include "fuzzers/campaign/Steering.h"
#include "generators/fortran/Cases.h"
#include "languages/Languages.h"
#include "tests/unit/Testing.h"

using namespace dissent;

TEST(Steering, RemovesAndCountsOnlyWhatHasAllConstructsOfABug) {
  Choices Random(testSeed());
  fortran::Test Failing = fortran::generateTest(Random), Other = Failing;
  Operations Constructs = fortran::constructsOf(Failing);
  while (includes(fortran::constructsOf(Other), Constructs))
    Other = fortran::generateTest(Random);
  constexpr size_t Count = 50;
  std::vector<fortran::Test> Tests(Count, Failing);
  Tests.insert(Tests.end(), Count, Other);
  Case C = fortran::makeCase(Tests, {});
  const Language &Lang = languageOf(C);

  Steering Steer;
  EXPECT_EQ(Steer.steer(Lang, C), 0U);
  Steer.add({.Id = "bug", .Why = {.Constructs = Constructs}});
  size_t Removed = Steer.steer(Lang, C);
  EXPECT_GT(Removed, Count / 2);
  EXPECT_EQ(Lang.parts(C).size(), 2 * Count - Removed);
  EXPECT_EQ(count_if(Lang.parts(C),
                     [&](StringRef Part) {
                       return Lang.traitsOf(C, Part) != Constructs;
                     }),
            Count);
}
