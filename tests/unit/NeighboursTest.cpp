//===- NeighboursTest.cpp - From LLVM's tests to programs near them -------===//

#include "generators/neighbours/Neighbours.h"
#include "fuzzers/campaign/directed/Seeds.h"
#include "fuzzers/campaign/directed/TestOrder.h"
#include "generators/Families.h"
#include "generators/RunLines.h"
#include "generators/neighbours/Placeholders.h"
#include "program/CaseFile.h"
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
  EXPECT_THAT(passesOf("; RUN: lli %s\n; RUN: opt -S \\\n"
                       "; RUN:   --passes=\"default<O2>\" %s\n"),
              ElementsAre("default<O2>"));
  EXPECT_THAT(passesOf("; RUN: opt -passes sroa %s"), ElementsAre("sroa"));
  EXPECT_THAT(passesOf("; RUN: opt -loop-reduce %s|FileCheck\n"
                       "; RUN: opt -passes='print<loops>,gvn' %s\n"
                       "; RUN: opt -passes=gvn -S %s"),
              ElementsAre("loop-reduce", "gvn"));
  EXPECT_THAT(passesOf("; RUN: opt '-passes=print<scalar-evolution>' %s 2>&1"),
              ElementsAre(AnalysesOnly));
  for (StringRef Text : {"; RUN: opt -S %s | opt -passes=gvn",
                         "; RUN: opt -passes='print<loops>' %s",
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

static Case testUnder(StringRef Text) {
  dissent::Setup How = setupsOfRunLines(Text).at(0);
  return cantFail(parseTest(prepareTest(Text, How), How));
}

TEST(RunLines, GiveTheTargetThatTheToolTakes) {
  Case Bare = testUnder("; RUN: opt -passes=gvn %s\ndefine void @main() {\n"
                        "ret void }");
  EXPECT_TRUE(Bare.IR->getTargetTriple().empty());
  EXPECT_FALSE(Bare.IR->getDataLayout().isLegalInteger(32));
  EXPECT_FALSE(Bare.hasMain());

  for (auto [Line, Wanted] :
       {std::pair("opt -passes=gvn", "x86_64-apple-darwin"),
        {"llc", "x86_64-unknown-linux-gnu"},
        {"llc -mtriple=i686--", "i686-unknown-linux-gnu"},
        {"llc -mtriple x86_64-win32", "x86_64-unknown-windows-msvc"}})
    EXPECT_EQ(testUnder(formatv("; RUN: {0} < %s\n"
                                "target triple = \"x86_64-apple-darwin\"",
                                Line)
                            .str())
                  .IR->getTargetTriple()
                  .str(),
              Wanted);
}

TEST(RunLines, TellAssemblyFromNamesLikeIt) {
  for (StringRef Text : {"module asm \"nop\"", "call i32asm\"\", \"=r\"()"})
    EXPECT_TRUE(mayHoldAssembly(Text)) << Text.str();
  EXPECT_FALSE(mayHoldAssembly("define void @wasm_plasma(i8 %asm_x)"));
}

TEST(RunLines, LeaveOutOnlyTheFunctionThatIsInvalid) {
  EXPECT_THAT(testUnder("; RUN: opt -passes=gvn %s\n"
                        "define i8 @invalid() {\n%x = add i8 %x, 1\n"
                        "ret i8 %x\n}\n"
                        "define void @valid() {\nret void\n}\n")
                  .entryNames(),
              ElementsAre("valid"));
}

static Flags neighboursOf(const Case &C, EditKind Kind,
                          ArrayRef<Comparand> Heard = {}) {
  Case Batch = C.clone();
  Function &Seed = *Batch.entries().front();
  std::string Before = printed(Seed);
  Neighbours Near(*Batch.IR, Heard);
  Flags Texts;
  for (size_t Number : seq(Near.count(Kind)))
    if (Function *New = Near.add(Kind, Number))
      Texts.push_back(printed(*New));
  EXPECT_EQ(printed(Seed), Before);
  EXPECT_EQ(verifierComplaint(*Batch.IR), "");
  return Texts;
}

static constexpr StringLiteral Fold = R"(
    define i1 @f(i32 noundef %x, i1 %c) {
      %s = shl nsw i32 %x, 31
      %m = call i32 @llvm.smax.i32(i32 %s, i32 %x)
      %t = icmp slt i32 %m, 31
      %r = and i1 %t, %c
      ret i1 %r
    })";

TEST(Neighbours, HoldEachKindOfChange) {
  Flags All = neighboursOf(parse(Fold), EditKind::Change);
  for (const char *Edit :
       {"shl i32 %x, 31", "shl nuw nsw", "shl nsw i32 %x, 30", "ashr i32 %x",
        "llvm.umin", "icmp ule", "slt i32 31, %m", "(i32 %x, i1 %c",
        "select i1 %c, i1 %t, i1 false", "(i32 %s, i32 %0)", "store i32 %s",
        "shl nsw i8 %", "llvm.smax.v2i32", "%m, undef",
        "%m, ptrtoint (ptr @somewhere"})
    EXPECT_THAT(All, Contains(HasSubstr(Edit)));
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("shl nsw i8"), HasSubstr(", 7\n"),
                                  Not(HasSubstr("31")))));
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("%x, 30"), HasSubstr("%m, 30"))));
}

TEST(Neighbours, RedrawAllFlagsAtOnce) {
  Flags All = neighboursOf(parse(R"(
    define i8 @f(i8 %x, i8 %y) {
      %a = add nuw i8 %x, %y
      %b = sub i8 %a, %y
      %r = mul nsw i8 %b, %a
      ret i8 %r
    })"),
                           EditKind::Reflag);
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("add i8"), HasSubstr("sub n"),
                                  HasSubstr("mul i8"))));
  EXPECT_THAT(neighboursOf(parse("define i8 @f(i8 %x) { ret i8 %x }"),
                           EditKind::Reflag),
              IsEmpty());
}

TEST(Neighbours, KeepTheirPointersScalar) {
  Flags All = neighboursOf(parse(R"(
    define void @f(ptr %p, i8 %x) {
      %q = getelementptr i8, ptr %p, i64 1
      store i8 %x, ptr %q
      ret void
    })"),
                           EditKind::Change);
  EXPECT_THAT(All, Contains(HasSubstr("store <2 x i8>")));
  EXPECT_THAT(All, Not(Contains(HasSubstr("x i64>"))));
}

TEST(Neighbours, ReduceIntegersAsIntegers) {
  Case C = parse(R"(
    define i8 @f(<4 x i8> %v) {
      %r = call i8 @llvm.vector.reduce.add(<4 x i8> %v)
      ret i8 %r
    })");
  EXPECT_THAT(neighboursOf(C, EditKind::Change),
              AllOf(Contains(HasSubstr("reduce.umax")),
                    Not(Contains(HasSubstr("reduce.f")))));
}

TEST(Neighbours, GrowInEachPlace) {
  Flags All = neighboursOf(parse(Fold), EditKind::Growth);
  for (const char *Edit :
       {"udiv i32 %s, 3", "xor i32 %m, -1", "sext i16 %0 to i32",
        "icmp ult i8 %0, %1", "zext i1 %r to i8", "ret i8 %",
        "trunc i32 %s to i8", "= shl i32 %x, 31", "icmp sgt i32 %s, 0",
        "lshr exact i32 %m, 3"})
    EXPECT_THAT(All, Contains(HasSubstr(Edit)));
}

TEST(Neighbours, KnowAFactOnlyFromSomePointOn) {
  Flags All = neighboursOf(parse(Fold), EditKind::Growth);
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("icmp ult i32 %s, 8"),
                                  HasSubstr("ret i1 false"))));
  EXPECT_THAT(All, Contains(AllOf(HasSubstr("@may.not.return"),
                                  HasSubstr("@llvm.assume"))));
}

TEST(Neighbours, MoveAKnownBoundToLater) {
  Case C = parse(R"(
    define i8 @f(i32 %x) {
      %low = and i32 %x, 63
      %q = udiv i32 200, %low
      %r = trunc i32 %q to i8
      ret i8 %r
    })");
  EXPECT_THAT(
      neighboursOf(C, EditKind::Growth),
      Contains(testing::ContainsRegex("udiv i32 200, %0\n.*ule i32 %0, 63")));
}

TEST(Neighbours, UseTheIterationBefore) {
  Case C = parse(R"(
    define void @f(ptr %p) {
    entry:
      br label %loop
    loop:
      %node = load ptr, ptr %p
      %last = load i1, ptr %node
      br i1 %last, label %done, label %loop
    done:
      ret void
    })");
  EXPECT_THAT(neighboursOf(C, EditKind::Growth),
              Contains(AllOf(HasSubstr("[ %node, %loop ]"),
                             Not(HasSubstr("ptr %node")))));
}

TEST(Neighbours, CastFromOtherWidths) {
  Case C = parse(R"(
    define i32 @f(i8 %x) {
      %r = zext i8 %x to i32
      ret i32 %r
    })");
  EXPECT_THAT(neighboursOf(C, EditKind::Change),
              AllOf(Contains(HasSubstr("zext i4 %0 to i32")),
                    Contains(HasSubstr("zext i15 %0 to i32"))));
}

TEST(Neighbours, RareSortsOfEditComeEarly) {
  Case C = parse(Fold);
  Neighbours Near(*C.IR);
  Choices Random(testSeed());
  double Place = 0, Tries = 0, Count = double(Near.count(EditKind::Change));
  std::vector<size_t> Logical;
  for (size_t Number : seq(size_t(Count)))
    if (Function *New = Near.add(EditKind::Change, Number);
        New && StringRef(printed(*New)).contains("select"))
      Logical.push_back(Number);
  for (unsigned Left = 50; Left; --Left) {
    std::vector<size_t> Order = Near.shuffle(EditKind::Change, Random);
    ASSERT_EQ(std::set(Order.begin(), Order.end()).size(), Count);
    for (size_t Number : Logical) {
      Place += double(find(Order, Number) - Order.begin());
      ++Tries;
    }
  }
  EXPECT_LT(Place / Tries, Count / 3);
}

TEST(Neighbours, SomeMixesAskQuestions) {
  Case C = parse(Fold);
  Neighbours Near(*C.IR);
  Choices Random(testSeed());
  for (unsigned Left = 100; Left; --Left)
    Near.addMix(Random);
  EXPECT_THAT(printed(*C.IR), HasSubstr("store volatile i8"));
}

TEST(Neighbours, AnswerAComparison) {
  Case C = parse(Fold);
  EXPECT_THAT(neighboursOf(C, EditKind::Answer), IsEmpty());
  EXPECT_THAT(neighboursOf(C, EditKind::Answer, Comparand{31, 90210, true}),
              AllOf(Contains(HasSubstr("%m, 90210")),
                    Contains(HasSubstr("%m, 90211"))));
  EXPECT_THAT(neighboursOf(C, EditKind::Answer, Comparand{32, 47, true}),
              Contains(HasSubstr("shl nsw i47")));
}

TEST(Neighbours, KeepConstantsEvenlySpaced) {
  Case C = parse(R"(
    define i8 @f(i1 %c, i1 %d) {
      %a = select i1 %c, i8 1, i8 2
      %r = select i1 %d, i8 %a, i8 3
      ret i8 %r
    })");
  EXPECT_THAT(
      neighboursOf(C, EditKind::Change),
      Contains(AllOf(HasSubstr("i8 -128, i8 -64"), HasSubstr("i8 %a, i8 0"))));
}

TEST(Neighbours, EditTwinsAlike) {
  Case C = parse(R"(
    define i8 @f(i8 %x, i8 %y) {
      %a = add i8 %x, 5
      %b = add i8 %y, 5
      %r = xor i8 %a, %b
      ret i8 %r
    })");
  EXPECT_THAT(
      neighboursOf(C, EditKind::Change),
      Contains(AllOf(HasSubstr("sdiv i8 %x"), HasSubstr("sdiv i8 %y"))));
  EXPECT_THAT(
      neighboursOf(C, EditKind::Growth),
      Contains(AllOf(HasSubstr("freeze i8 %a"), HasSubstr("freeze i8 %b"))));
}

TEST(Placeholders, BecomeParameters) {
  Case C = parse(R"(
    define void @f() {
      %a = load i8, ptr null
      %b = load i8, ptr getelementptr (i8, ptr null, i64 1)
      %unused = add i8 %b, undef
      unreachable
    })");
  ASSERT_TRUE(hasPlaceholders(*C.entries().front()));
  addRunnableForms(*C.IR);
  ASSERT_EQ(C.entries().size(), 2U);
  EXPECT_FALSE(hasPlaceholders(*C.entries().front()));
  EXPECT_THAT(printed(*C.entries().front()),
              AllOf(HasSubstr("getelementptr i8, ptr %0, i64 1"),
                    HasSubstr("load i8, ptr %0"), HasSubstr("store i8 %unused"),
                    HasSubstr("ret void")));
}

TEST(Neighbours, SlicesComeSmallestFirst) {
  Flags All = neighboursOf(parse(Fold), EditKind::Slice);
  EXPECT_THAT(All.front(), AllOf(HasSubstr("shl"), Not(HasSubstr("smax"))));
  EXPECT_THAT(All,
              Contains(AllOf(HasSubstr("smax"), HasSubstr("icmp"),
                             Not(HasSubstr("shl")), Not(HasSubstr("and")))));
}

TEST(Neighbours, EachHasItsOwnCallees) {
  Case C = parse(R"(
    @count = internal global i32 0
    define internal i32 @callee(i32 %x) {
      store i32 %x, ptr @count
      ret i32 7
    }
    define i32 @f() {
      %r = call i32 @callee(i32 5)
      ret i32 %r
    })");
  Neighbours Near(*C.IR);
  for (size_t Number : seq(Near.count(EditKind::Change)))
    Near.add(EditKind::Change, Number);
  EXPECT_EQ(verifierComplaint(*C.IR), "");
  EXPECT_TRUE(C.IR->getFunction("callee")->hasOneUse());
  EXPECT_TRUE(C.IR->getNamedGlobal("count")->hasOneUse());
  EXPECT_THAT(printed(*C.IR),
              AllOf(HasSubstr("ret i32 8"), HasSubstr("(i32 6)")));
}

TEST(Neighbours, OfAnyFamilyAreValid) {
  constexpr unsigned EditsTried = 12;
  Choices Random(testSeed());
  size_t Tried = 0, Made = 0;
  for (const Family *Kind : allFamilies()) {
    Case C = draftFunctions(*Kind, Random, 1);
    Neighbours Near(*C.IR);
    for (EditKind Each : {EditKind::Slice, EditKind::Change, EditKind::Growth})
      for (size_t Edits = Near.count(Each), Left = EditsTried; Left && Edits;
           --Left, ++Tried) {
        Made += Near.add(Each, Random.below(Edits)) != nullptr;
        Near.addMix(Random);
      }
    EXPECT_EQ(toString(parseCase(printModule(*C.IR), "").takeError()), "")
        << Kind->Name.str();
  }
  EXPECT_GT(Made, Tried * 8 / 10);
}

static Seeds::Batch nextOf(Seeds &Pool, Choices &Random) {
  return Pool.next(Random,
                   [](const Case &, auto) { return std::vector<Comparand>(); });
}

TEST(Seeds, ComeByTheirNewBlocksAndTheirPrice) {
  auto FirstOf = [](ArrayRef<uint32_t> BlocksOfLarger) {
    Seeds Pool(nullptr);
    Pool.add(parse("define i8 @small(i8 %x) { ret i8 %x }"), 6, 1,
             Ancestry::Outside);
    Pool.add(parse(Fold), 10, BlocksOfLarger, Ancestry::Outside);
    Choices Random(testSeed());
    return nextOf(Pool, Random).Programs.entryNames().back();
  };
  EXPECT_EQ(FirstOf({2}), "small");
  EXPECT_EQ(FirstOf({2, 3, 4}), "f");
}

TEST(Seeds, GiveWayToTheirSlices) {
  Seeds Pool(nullptr);
  Pool.add(parse(R"(
    define i8 @long(i8 %x) {
      %a = add i8 %x, 1
      %b = mul i8 %a, %x
      %c = xor i8 %b, 5
      %d = shl i8 %c, 2
      %e = sub i8 %d, %a
      ret i8 %e
    })"),
           11, {7, 9}, Ancestry::Outside);
  Choices Random(testSeed());
  auto [Programs, Kind, Vacated] = nextOf(Pool, Random);
  EXPECT_EQ(Kind, EditKind::Slice);
  EXPECT_THAT(Vacated, testing::UnorderedElementsAre(7, 9));
  EXPECT_TRUE(Pool.empty());
  // The whole comes last, and so keeps only the blocks that no slice reaches.
  EXPECT_GT(Programs.entries().size(), 5U);
  EXPECT_EQ(Programs.entryNames().back(), "long");
}

TEST(TestOrder, StartsWhereTheNamesPoint) {
  TestOrder Order({"t/Transforms/GVN/mul.ll",
                   "t/Transforms/InstCombine/cast.ll",
                   "t/Transforms/InstCombine/X86/mul-2.ll"},
                  {"llvm::InstCombinerImpl::visitMul"});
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
  TestOrder Order(Paths, {});
  unsigned Paying = 0;
  for (unsigned Left = 50; Left; --Left) {
    bool Pays = StringRef(Order.next()).contains("/f/");
    Order.record(Pays ? 3 : 0, 1000);
    Paying += Pays;
  }
  EXPECT_GE(Paying, 40U);
}
