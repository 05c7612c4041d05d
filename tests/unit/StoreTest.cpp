//===- StoreTest.cpp - Findings and counters on disk ----------------------===//

#include "triage/store/Store.h"
#include "tests/unit/Testing.h"
#include "triage/store/Stats.h"

using namespace dissent;

static Finding findingOf(StringRef Body) {
  Case C = parse(
      ("define void @f(i8 %x, i64 %y) {\n" + Body + "\nret void\n}").str());
  Case After = parse("define void @f() {\nret void\n}");
  Finding F{.Why = describeCause("gvn", {}, C.IR.get(), After.IR.get()),
            .Instructions = C.IR->getInstructionCount()};
  // As if a cure had been found for each operation.
  F.CureRecord = F.Cure = "build:" + Body.split(' ').first.str();
  F.Id = findingId(F.Why.Culprit, Body);
  F.Files["reduced.ll"] = Body;
  return F;
}

TEST(Store, KeepsOneFindingForACauseWithItsSmallestExample) {
  ScratchFolder Scratch;
  Store Findings(Scratch.file("findings"));
  for (StringRef Body :
       {"udiv i8 %x, 3\nudiv i8 %x, 5", "udiv i64 %y, 7", "mul i8 %x, 3"})
    cantFail(Findings.add(findingOf(Body)));
  std::vector<Finding> All = Findings.load();
  ASSERT_EQ(All.size(), 2U);
  Finding &Division = All[All[0].Hits == 1];
  EXPECT_EQ(Division.Hits, 2U);
  cantFail(readFiles(Division));
  EXPECT_EQ(Division.Files["reduced.ll"], "udiv i64 %y, 7");
}

TEST(Store, ReplacesNoReproducerWithOneOfUnknownCause) {
  ScratchFolder Scratch;
  Store Findings(Scratch.file("findings"));
  Finding First =
      cantFail(Findings.add(findingOf("udiv i8 %x, 3\nmul i8 %x, 5")));
  Finding Smaller = findingOf("udiv i8 %x, 3");
  Smaller.CureRecord = Smaller.Cure = "";
  Smaller.Aliases = {First.Id};
  cantFail(Findings.add(Smaller));
  std::vector<Finding> All = Findings.load();
  ASSERT_EQ(All.size(), 1U);
  EXPECT_EQ(All[0].Instructions, First.Instructions);
}

TEST(Store, KeepsTheExamplesThatItDoesNotShow) {
  ScratchFolder Scratch;
  Store Findings(Scratch.file("findings"));
  for (StringRef Body :
       {"udiv i8 %x, 3\nudiv i8 %x, 5", "udiv i64 %y, 7", "udiv i64 %y, 9"}) {
    Finding Own = findingOf(Body);
    Own.Fingerprint = Body;
    Own.Rank = 3;
    cantFail(Findings.add(Own));
  }
  Finding Whole = Findings.load().at(0);
  cantFail(readFiles(Whole, "form-*"));
  EXPECT_THAT(to_vector(make_second_range(Whole.Files)),
              testing::UnorderedElementsAre("udiv i8 %x, 3\nudiv i8 %x, 5",
                                            "udiv i64 %y, 9"));
}

TEST(Store, RefusesAnotherFormatByName) {
  ScratchFolder Scratch;
  Scratch.write("finding.json", R"({"format": 2})");
  EXPECT_THAT(toString(readFinding(Scratch.path(), false).takeError()),
              testing::HasSubstr("format 2"));
}

TEST(Stats, AddUpThroughTheirFileForm) {
  Stats One;
  One["families/cfg/functions"] = 10;
  One["families/cfg/wasted"] = 1;
  One["seconds/compile"] = 1.5;
  One.sample(/*Findings=*/1);
  Stats Sum = cantFail(Stats::parse(One.print()));
  One["cases"] = 1;
  for (int Time = 0; Time < 2; ++Time)
    Sum.merge(cantFail(Stats::parse(One.print())));
  EXPECT_EQ(Sum.get("families/cfg/functions"), 20);
  EXPECT_EQ(Sum.Timeline.back().CpuSeconds, 3);
  EXPECT_THAT(Sum.print(), testing::HasSubstr("\"waste\": 0.1"));
}
