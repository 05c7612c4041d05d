//===- GeneratorsTest.cpp - Properties of every family --------------------===//

#include "generators/Families.h"
#include "oracles/engines/InterpreterEngine.h"
#include "program/Targets.h"
#include "tests/unit/Testing.h"

using namespace dissent;

namespace {
class FamilyTest : public testing::TestWithParam<const Family *> {};
} // namespace

TEST_P(FamilyTest, VerifiesEndsAgreesWithItselfAndRepeats) {
  constexpr unsigned Count = 150;
  uint64_t Seed = testSeed();
  Choices Random(Seed), Again(Seed);
  Case C = generateFunctions(*GetParam(), Random, Count);
  ASSERT_EQ(verifierComplaint(*C.IR), "");
  std::string Text = printCase(C);
  ASSERT_EQ(Text, printCase(generateFunctions(*GetParam(), Again, Count)));

  // Judge the file form, so that the record is tested too.
  Case Read = parse(Text);
  EXPECT_EQ(printCase(Read), Text);
  std::vector<ReferenceFunction> Entries = runReference(Read, Effort::quick());
  ASSERT_EQ(Entries.size(), C.hasMain() ? 1 : Count);
  unsigned Wasted = 0, Unsupported = 0;
  Opinion OfItself = interpretOptimized(*C.IR, Entries);
  for (const ReferenceFunction &Entry : Entries) {
    const Ruling &Result = *OfItself.about(Entry.Source->getName());
    Unsupported += Entry.Standing.Result == Verdict::Unsupported;
    Wasted += Entry.Standing.Result != Verdict::Agree;
    EXPECT_FALSE(Result.Found)
        << Result.Found.value_or(Failure()).Actual << printed(*Entry.Source);
  }
  EXPECT_LE(Wasted, Entries.size() / 22);
  // A few are meant only to crash a compiler, or loop on most inputs.
  EXPECT_LE(Unsupported, Entries.size() / 30);
}

TEST_P(FamilyTest, VerifiesOnEveryTarget) {
  Choices Random(testSeed());
  for (const TargetRow &Row : allTargets())
    EXPECT_EQ(
        verifierComplaint(
            *generateFunctions(*GetParam(), Random, 10, Row.TripleName).IR),
        "")
        << Row.TripleName.str();
}

TEST_P(FamilyTest, AnyBytesDecodeToAValidProgram) {
  for (uint8_t Byte : {0, 1, 0x55, 0xff}) {
    std::vector<uint8_t> Bytes(300, Byte);
    Choices Random(Bytes);
    EXPECT_EQ(verifierComplaint(*generateFunctions(*GetParam(), Random, 2).IR),
              "");
  }
}

INSTANTIATE_TEST_SUITE_P(All, FamilyTest,
                         testing::ValuesIn(allFamilies().vec()),
                         [](const auto &Row) { return Row.param->Name.str(); });

TEST(Coroutines, AreDefinedWhetherOrNotFramesAreElided) {
  Choices Random(testSeed());
  constexpr unsigned Count = 30;
  unsigned Defined = 0, Forked = 0;
  for (unsigned Left = Count; Left; --Left) {
    Case C = generateFunctions(CoroutinesFamily, Random, 1);
    ASSERT_EQ(verifierComplaint(*C.IR), "");
    std::vector<ReferenceFunction> Main = runReference(C, Effort::quick());
    if (Main[0].Standing.Result != Verdict::Agree)
      continue;
    ArrayRef<Outcome> Paths = Main[0].Calls[0].Paths;
    EXPECT_EQ(Paths.front().Output, Paths.back().Output);
    ++Defined;
    Forked += Paths.size() > 1;
  }
  EXPECT_GE(Defined, Count - 4);
  EXPECT_GE(Forked, Count / 2);
}

TEST(Case, OnlyDropsWhatLeadsOnlyToItself) {
  Case C = parse(R"(
    @table = internal global ptr @loops
    @used = internal global i8 0
    define internal void @loops() { call void @loops() ret void }
    define void @other() { load ptr, ptr @table ret void }
    define i8 @kept() { %v = load i8, ptr @used ret i8 %v })")
               .only(Flags{"kept"});
  EXPECT_EQ(C.IR->size(), 1U);
  EXPECT_EQ(C.IR->global_size(), 1U);
  EXPECT_EQ(verifierComplaint(*C.IR), "");
}
