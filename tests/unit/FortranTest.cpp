//===- FortranTest.cpp - The Fortran generator, evaluator and shrinker ----===//

#include "generators/fortran/Fortran.h"
#include "generators/fortran/Evaluator.h"
#include "tests/unit/Testing.h"

using namespace dissent;
using namespace dissent::fortran;

static std::vector<fortran::Test> generateTests(uint64_t Seed, unsigned Count) {
  Choices Random(Seed);
  std::vector<fortran::Test> Tests;
  while (Tests.size() < Count)
    Tests.push_back(generateTest(Random));
  return Tests;
}

TEST(FortranGenerator, SameSeedGivesSameProgram) {
  uint64_t Seed = testSeed();
  Program One = writeProgram(generateTests(Seed, 30)),
          Other = writeProgram(generateTests(Seed, 30));
  EXPECT_EQ(One.Source, Other.Source);
  EXPECT_EQ(One.Expected, Other.Expected);
  EXPECT_NE(One.Source, writeProgram(generateTests(Seed + 1, 30)).Source);
}

TEST(FortranGenerator, TestsConformAndUseEveryConstruct) {
  std::set<std::string> Seen;
  for (const fortran::Test &T : generateTests(testSeed(), 600)) {
    ASSERT_EQ(evaluate(*T).Fault, "") << writeProgram(T).Source;
    // "sum[dim,mask]" counts as "sum", "dim" and "mask".
    for (const std::string &Construct : constructsOf(T)) {
      SmallVector<StringRef> Words;
      SplitString(Construct, Words, "[,]");
      for (StringRef Word : Words)
        Seen.insert(Word.str());
    }
  }
  SmallVector<StringRef> Wanted;
  SplitString("vector-subscript zero-size elemental function constructor "
              "implied-do where elsewhere forall do-concurrent sum maxval "
              "minval maxloc minloc findloc dim mask back cshift eoshift "
              "reshape transpose matmul pack spread pointer equivalence "
              "associate call contiguous allocatable component polymorphic "
              "allocatable-component character substring",
              Wanted);
  for (StringRef Construct : Wanted)
    EXPECT_TRUE(Seen.contains(Construct.str())) << Construct.str();
}

TEST(FortranGenerator, AnyBytesDecodeToAConformingTest) {
  for (uint8_t Byte : {0, 1, 0x55, 0xff}) {
    std::vector<uint8_t> Bytes(300, Byte);
    Choices Random(Bytes);
    EXPECT_EQ(evaluate(*generateTest(Random)).Fault, "");
  }
}

TEST(FortranWriter, NumbersTheTestsAndKeepsLinesShort) {
  std::vector<fortran::Test> Tests = generateTests(testSeed(), 40);
  std::string Joined;
  for (auto [Index, T] : enumerate(Tests))
    Joined += "# " + utostr(Index) + "\n" + writeProgram(T).Expected;
  Program Whole = writeProgram(Tests);
  EXPECT_EQ(Whole.Expected, Joined);
  for (StringRef Line : split(Whole.Source, '\n'))
    EXPECT_LE(Line.size(), 132u) << Line.str();
}

TEST(FortranShrinker, EndsInAShortTestThatKeepsWhatMatters) {
  auto Matters = [](const fortran::Test &T) {
    return constructsOf(T).contains("vector-subscript");
  };
  unsigned Shrunk = 0;
  for (fortran::Test T : generateTests(testSeed(), 60)) {
    if (!Matters(T) || ++Shrunk > 3)
      continue;
    for (unsigned Steps = 0;; ++Steps) {
      ASSERT_LT(Steps, 100u);
      std::vector<fortran::Test> Smaller = smallerTests(T);
      auto Next = find_if(Smaller, Matters);
      if (Next == Smaller.end())
        break;
      T = *Next;
      ASSERT_EQ(evaluate(*T).Fault, "");
    }
    std::string Source = writeProgram(T).Source;
    EXPECT_LE(count(Source, '\n'), 25) << Source;
  }
  EXPECT_GT(Shrunk, 0u);
}

static Node ofA(Node Subscript) {
  return {Op::Section, {named("a"), std::move(Subscript)}};
}

static Node ofA(int64_t First, int64_t Last, int64_t Stride = 1) {
  return ofA({Op::Triplet, {literal(First), literal(Last), literal(Stride)}});
}

static Node assign(Node To, Node From) {
  return {Op::Assign, {std::move(To), std::move(From)}};
}

/// A FORALL or DO CONCURRENT of `i` from 2 to 4.
static Node overI(Op Kind, Node Statement) {
  Node Range{Op::Range, {literal(2), literal(4), {}}, "i"};
  return {Kind, {Range, {}, {Op::Block, {std::move(Statement)}}}};
}

/// What `a = [1, 2, 3, 4]` holds after \p Statement, or why that is no test.
static std::string after(Node Statement, bool IsTarget = false) {
  Tree T{{{"a", DataType::Integer, {4}, {1}}}};
  T.Variables[0].IsTarget = IsTarget;
  T.Body.Kids = {assign(named("a"), literals({1, 2, 3, 4})),
                 std::move(Statement),
                 {Op::Print, {named("a")}}};
  Outcome Seen = evaluate(T);
  return Seen.Fault.empty() ? StringRef(Seen.Output).trim().str() : Seen.Fault;
}

TEST(FortranEvaluator, ReadsAllBeforeItAssigns) {
  EXPECT_EQ(after(assign(ofA(2, 4), ofA(1, 3))), "1 1 2 3");
  EXPECT_EQ(after(assign(named("a"), ofA(4, 1, -1))), "4 3 2 1");
  EXPECT_EQ(after(assign(ofA(named("a")), literals({2, 3, 4, 1}))), "2 3 4 1");
}

TEST(FortranEvaluator, TellsForallFromDoConcurrent) {
  Node Shift =
      assign(ofA(named("i")), ofA(builtin("-", {named("i"), literal(1)})));
  EXPECT_EQ(after(overI(Op::Forall, Shift)), "1 1 2 3");
  EXPECT_EQ(after(overI(Op::Concurrent, Shift)),
            "iterations depend on each other");
}

TEST(FortranEvaluator, RejectsWhatTheStandardLeavesOpen) {
  EXPECT_EQ(after(assign(ofA(literal(5)), literal(0))), "out of bounds");
  EXPECT_EQ(after(assign(ofA(literals({1, 1})), literal(0))), "not definable");
  EXPECT_EQ(after(overI(Op::Forall, assign(ofA(literal(1)), named("i")))),
            "many-to-one assignment");
  auto Filled = [](StringRef Name, int64_t Number) {
    return after(
        assign(named("a"), builtin(Name, {named("a"), literal(Number)})));
  };
  EXPECT_EQ(Filled("*", MaxMagnitude), "overflow");
  EXPECT_EQ(Filled("/", 0), "bad argument");
  EXPECT_EQ(Filled("ieor", -1), "bad argument");
}

TEST(FortranEvaluator, LetsOnlyTargetsAliasADummyArgument) {
  auto Call = [](Storage Kept, bool IsTarget) {
    Declaration Dummy{"d", DataType::Integer, {4}, {1}, Kept, 0, IsTarget};
    Node Body{Op::Block, {assign(ofA(literal(1)), literal(9))}};
    return after({Op::Call, {bound(Dummy, named("a")), Body}}, true);
  };
  EXPECT_EQ(Call(Storage::AssumedShape, true), "9 2 3 4");
  EXPECT_EQ(Call(Storage::AssumedShape, false), "forbidden aliasing");
  EXPECT_EQ(Call(Storage::Contiguous, true), "forbidden aliasing");
}
