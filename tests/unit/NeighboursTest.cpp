//===- NeighboursTest.cpp - From LLVM's tests to programs near them -------===//

#include "generators/Neighbours.h"
#include "fuzzers/campaign/TestOrder.h"
#include "generators/Families.h"
#include "generators/RunLines.h"
#include "tests/unit/Testing.h"

using namespace dissent;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

static Flags passesOf(StringRef Text) {
  Flags All;
  for (const Setup &How : setupsOfRunLines(Text))
    All.push_back(How.Passes);
  return All;
}

TEST(RunLines, GivePasses) {
  EXPECT_THAT(passesOf("; RUN: opt < %s -passes=gvn -S | FileCheck %s"),
              ElementsAre("gvn"));
  EXPECT_THAT(passesOf("; RUN: opt -passes='loop(indvars),dce' %s\r\n"
                       "; RUN: opt -O2 %s\r\n"),
              ElementsAre("loop(indvars),dce", "default<O2>"));
  EXPECT_THAT(passesOf("; RUN: llc %s\n; RUN: opt -S \\\n"
                       "; RUN:   --passes=\"default<O2>\" %s\n"),
              ElementsAre("default<O2>"));
  EXPECT_THAT(passesOf("; RUN: opt -passes sroa %s"), ElementsAre("sroa"));
  for (StringRef Text : {"; RUN: opt -S %s | opt -passes=gvn",
                         "; RUN: opt -passes", "; opt -passes=gvn"})
    EXPECT_THAT(passesOf(Text), IsEmpty()) << Text.str();
}

TEST(RunLines, GiveOnlyListedOptions) {
  std::vector<dissent::Setup> All = setupsOfRunLines(
      "; RUN: opt -p loop-vectorize -force-vector-width 4 -mtriple=aarch64 "
      "-load-pass-plugin=x.so -mattr=+sve -unroll-runtime %s -o out.bc");
  ASSERT_EQ(All.size(), 1U);
  EXPECT_THAT(All[0].OptFlags,
              ElementsAre("-force-vector-width=4", "-unroll-runtime"));
  EXPECT_EQ(All[0].Triple, "aarch64");
  EXPECT_EQ(All[0].Features, "+sve");
}

static Flags neighboursOf(Function &F) {
  Flags Texts;
  for (size_t Number : seq(countEdits(F)))
    if (Function *Near = makeNeighbour(F, Number))
      Texts.push_back(printed(*Near));
  return Texts;
}

TEST(Neighbours, HoldEachKindOfEdit) {
  Case C = parse(R"(
    define i1 @f(i32 noundef %x, i1 %c) {
      %s = shl nsw i32 %x, 31
      %m = call i32 @llvm.smax.i32(i32 %s, i32 %x)
      %t = icmp slt i32 %m, 31
      %r = and i1 %t, %c
      ret i1 %r
    })");
  Function &F = withSpareParameters(*C.IR->getFunction("f"));
  std::string Before = printed(F);
  Flags All = neighboursOf(F);
  EXPECT_EQ(printed(F), Before);
  for (const char *Edit :
       {"shl i32 %x, 31", "shl nuw nsw", "shl nsw i32 %x, 30", "ashr i32 %x",
        "llvm.umin", "icmp ule", "slt i32 31, %m", "(i32 %x, i1 %c",
        "select i1 %c, i1 %t, i1 false", "(i32 %s, i32 %0)", "@use.i32(i32 %s)",
        "shl nsw i8 %", "llvm.smax.v2i32"})
    EXPECT_THAT(All, Contains(HasSubstr(Edit)));
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("shl nsw i8"), HasSubstr(", 7\n"),
                                  Not(HasSubstr("31")))));
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("%x, 30"), HasSubstr("%m, 30"))));
}

TEST(Neighbours, OfAnyFamilyAreValid) {
  constexpr unsigned EditsTried = 40;
  Choices Random(testSeed());
  size_t Tried = 0, Made = 0;
  for (const Family *Kind : allFamilies()) {
    Case C = draftFunctions(*Kind, Random, 2);
    for (Function *F : C.entries())
      for (size_t Edits = countEdits(*F), Left = EditsTried; Left;
           --Left, ++Tried)
        Made += makeNeighbour(*F, Random.below(Edits)) != nullptr;
    EXPECT_EQ(verifierComplaint(*C.IR), "") << Kind->Name.str();
  }
  EXPECT_GT(Made, Tried * 9 / 10);
}

TEST(TestOrder, StartsWhereTheNamesPoint) {
  TestOrder Order({"t/Transforms/GVN/mul.ll",
                   "t/Transforms/InstCombine/cast.ll",
                   "t/Transforms/InstCombine/X86/mul-2.ll"},
                  "llvm::InstCombinerImpl::visitMul");
  Flags Seen;
  while (!Order.empty())
    Seen.push_back(Order.next());
  EXPECT_THAT(Seen, ElementsAre(HasSubstr("mul-2"), HasSubstr("cast"),
                                HasSubstr("GVN")));
}

TEST(TestOrder, StaysInTheFolderThatPays) {
  Flags Paths;
  for (char Folder : StringRef("abcdefgh"))
    for (unsigned Number : seq(50U))
      Paths.push_back(formatv("Transforms/{0}/{1}.ll", Folder, Number));
  TestOrder Order(Paths, "");
  unsigned Paying = 0;
  for (unsigned Left = 50; Left; --Left) {
    bool Pays = StringRef(Order.next()).contains("/f/");
    Order.record(Pays ? 3 : 0, 1000);
    Paying += Pays;
  }
  EXPECT_GE(Paying, 40U);
}
