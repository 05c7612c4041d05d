//===- RefinementTest.cpp - Which rewrites are permitted ------------------===//

#include "oracles/compare/Refinement.h"
#include "oracles/engines/InterpreterEngine.h"
#include "tests/unit/Testing.h"

using namespace dissent;

/// The symptom of rewriting one body of @f into another, or "agree".
static std::string rewrite(StringRef Signature, StringRef From, StringRef To) {
  auto Define = [&](StringRef Body) {
    return parse(("declare void @set(i32) memory(inaccessiblemem: write) "
                  "willreturn nounwind\n"
                  "declare void @use(i32)\ndeclare i32 @pure(i32) memory(none) "
                  "willreturn nounwind\n"
                  "define " +
                  Signature + " {\n" + Body + "\n}")
                     .str());
  };
  Case Source = Define(From), Target = Define(To);
  std::vector<ReferenceFunction> Entries =
      runReference(Source, Effort::thorough());
  Ruling Result = *interpretOptimized(*Target.IR, Entries).about("f");
  if (!Result.Found)
    return Result.Passed ? "agree" : "skipped";
  return name(Result.Found->What).str() +
         (Result.Found->Doubt.empty() ? "" : "?");
}

TEST(Refinement, MayOnlyBecomeMoreDefined) {
  StringRef Plain = "%r = add i32 %x, 1\nret i32 %r",
            Flagged = "%r = add nsw i32 %x, 1\nret i32 %r";
  EXPECT_EQ(rewrite("i32 @f(i32 %x)", Flagged, Plain), "agree");
  EXPECT_EQ(rewrite("i32 @f(i32 %x)", Plain, Flagged), "new poison");
  EXPECT_EQ(rewrite("i32 @f(i32 %x)", Plain, "ret i32 %x"), "wrong value");
  EXPECT_EQ(rewrite("i32 @f(i32 %x)", "ret i32 0", "udiv i32 1, %x\nret i32 0"),
            "new undefined behaviour");
  EXPECT_EQ(rewrite("i32 @f()", "ret i32 undef", "ret i32 poison"),
            "new poison?");
}

TEST(Refinement, AStoppedOutputIsFirmOnlyIfItCannotEndRightly) {
  // It leaves when %i, which goes up by two, is one.
  auto Loop = [](StringRef Type, StringRef Also = "") {
    return rewrite("void @f()", "ret void",
                   formatv("%p = alloca i64\nstore i64 0, ptr %p\nbr label %l\n"
                           "l:\n%i = phi {0} [0, %0], [%j, %l]\n{1}\n"
                           "%j = add {0} %i, 2\n%c = icmp eq {0} %j, 1\n"
                           "br i1 %c, label %e, label %l\ne:\nret void",
                           Type, Also)
                       .str());
  };
  EXPECT_EQ(rewrite("i32 @f()", "ret i32 0", "br label %l\nl:\nbr label %l"),
            "endless run");
  EXPECT_EQ(
      rewrite("void @f()", "ret void",
              "br label %l\nl:\n%i = phi i32 [0, %0], [%j, %l], [%j, %m]\n"
              "%j = add i32 %i, 1\n%c = icmp eq i32 %j, 0\n"
              "br i1 %c, label %m, label %l\nm:\nbr label %l"),
      "endless run");
  EXPECT_EQ(Loop("i8"), "endless run");
  EXPECT_EQ(Loop("i16", "call i32 @pure(i32 0)"), "endless run");
  EXPECT_EQ(Loop("i32"), "endless run?");
  EXPECT_EQ(Loop("i32", "store volatile i64 0, ptr %p"), "endless run");
  EXPECT_EQ(Loop("i32", "call void @use(i32 0)"), "endless run");
  // What decides no branch need not repeat.
  EXPECT_EQ(Loop("i8", "%v = load i64, ptr %p\n%w = add i64 %v, 1\n"
                       "store i64 %w, ptr %p"),
            "endless run");
  // The branch sees the same values here, but the count in memory comes to an
  // end.
  EXPECT_EQ(rewrite("void @f()", "ret void",
                    "%p = alloca i32\n%high = getelementptr i8, ptr %p, i64 3\n"
                    "store i32 0, ptr %p\nbr label %l\n"
                    "l:\n%v = load i32, ptr %p\n%w = add i32 %v, 1\n"
                    "store i32 %w, ptr %p\n%h = load i8, ptr %high\n"
                    "%c = icmp eq i8 %h, 64\nbr i1 %c, label %e, label %l\n"
                    "e:\nret void"),
            "endless run?");
}

TEST(Refinement, SlowInputsHideNoWrongValue) {
  EXPECT_EQ(rewrite("i32 @f(i32 noundef %x)", "ret i32 0",
                    "%least = icmp eq i32 %x, -2147483648\n"
                    "br i1 %least, label %e, label %l\n"
                    "l:\n%i = phi i32 [0, %0], [%j, %l]\n%j = add i32 %i, 1\n"
                    "%c = icmp eq i32 %j, 0\nbr i1 %c, label %e, label %l\n"
                    "e:\n%r = zext i1 %least to i32\nret i32 %r"),
            "wrong value");
}

TEST(Refinement, OneFrozenValueMustNotBecomeTwo) {
  StringRef Pair =
      "\n%v = insertelement <2 x i32> poison, i32 %a, i32 0\n"
      "%w = insertelement <2 x i32> %v, i32 %b, i32 1\nret <2 x i32> %w";
  std::string One = ("%a = freeze i32 poison\n%b = mul i32 %a, 3" + Pair).str();
  std::string Two =
      ("%a = freeze i32 poison\n%c = freeze i32 poison\n%b = mul i32 %c, 3" +
       Pair)
          .str();
  EXPECT_EQ(rewrite("<2 x i32> @f()", One, Two), "wrong value");
  EXPECT_EQ(rewrite("<2 x i32> @f()", Two, One), "agree");
  EXPECT_EQ(
      rewrite("<2 x i32> @f()", One, "ret <2 x i32> <i32 12345, i32 37035>"),
      "agree");
  EXPECT_EQ(rewrite("<2 x i32> @f()", One, "ret <2 x i32> undef"),
            "new poison");
}

TEST(Refinement, EitherBranchOfAFreeChoiceIsPermitted) {
  StringRef Forks = "%c = freeze i1 poison\nbr i1 %c, label %a, label %b\n"
                    "a:\nret i32 1\nb:\nret i32 2";
  EXPECT_EQ(rewrite("i32 @f()", Forks, "ret i32 1"), "agree");
  EXPECT_EQ(rewrite("i32 @f()", Forks, "ret i32 2"), "agree");
  EXPECT_EQ(rewrite("i32 @f()", Forks, "ret i32 3"), "wrong value");
}

TEST(Refinement, FloatFreedomNeedsItsFlag) {
  auto AddZero = [](StringRef Flag) {
    return rewrite("float @f(float %x)",
                   ("%r = fadd " + Flag + " float %x, 0.0\nret float %r").str(),
                   "ret float %x");
  };
  EXPECT_EQ(AddZero("nsz"), "agree");
  EXPECT_EQ(AddZero(""), "wrong value");
  auto Cancel = [](StringRef Flag) {
    return rewrite("float @f(float %x, float %y)",
                   formatv("%s = fadd {0} float %x, %y\n%r = fsub {0} float "
                           "%s, %y\nret float %r",
                           Flag)
                       .str(),
                   "ret float %x");
  };
  EXPECT_EQ(Cancel("reassoc nsz"), "agree");
  EXPECT_EQ(Cancel("nsz"), "wrong value");
}

TEST(Refinement, ComparesMemoryAndTriesAliasing) {
  StringRef Stores = "store i32 1, ptr %p\nstore i32 2, ptr %q\nret void";
  StringRef Swapped = "store i32 2, ptr %q\nstore i32 1, ptr %p\nret void";
  EXPECT_EQ(rewrite("void @f(ptr %p, ptr %q)", Stores, Swapped), "wrong value");
  EXPECT_EQ(rewrite("void @f(ptr noalias %p, ptr %q)", Stores, Swapped),
            "agree");
  EXPECT_EQ(rewrite("ptr @f(ptr %p)",
                    "%r = getelementptr i8, ptr %p, i64 1\nret ptr %r",
                    "ret ptr %p"),
            "wrong value");
}

TEST(Refinement, ACallThatOnlyWritesNeedNotBeRepeated) {
  auto Sets = [](std::initializer_list<int> Numbers) {
    std::string Body;
    for (int Number : Numbers)
      Body += formatv("call void @set(i32 {0})\n", Number);
    return Body + "ret void";
  };
  EXPECT_EQ(rewrite("void @f()", Sets({1, 1}), Sets({1})), "agree");
  EXPECT_EQ(rewrite("void @f()", Sets({1, 2}), Sets({1})), "changed effects");
  EXPECT_EQ(rewrite("void @f()", Sets({1}), Sets({})), "changed effects");
}

TEST(Refinement, WhatCannotBeComparedIsNotEqual) {
  Case C = parse("define i32 @f() {\nret i32 0\n}");
  const Function &F = *C.IR->getFunction("f");
  auto Memory = [](uint64_t Size) {
    auto Data = std::make_shared<Contents>();
    Data->reset(Size, ByteKind::Plain, /*BigEndian=*/false);
    return std::vector<Region>{{"@g", Data, /*Written=*/true}};
  };
  Outcome Source{.Result = {Lane(32, 0)}, .Memory = Memory(4)};
  auto Compare = [&](const Outcome &Target) {
    SolverBudget Budget;
    return compareOutcomes(F, Source, Target, Budget);
  };
  EXPECT_TRUE(Compare(Source).passes());
  EXPECT_TRUE(
      Compare({.Result = {Lane(64, 0)}, .Memory = Memory(4)}).unknown());
  EXPECT_TRUE(
      Compare({.Result = {Lane(32, 0)}, .Memory = Memory(8)}).unknown());
  EXPECT_TRUE(Compare({.Result = {Lane(32, 0)}}).unknown());
}

TEST(Refinement, ComparesCallsThatCannotBeRemoved) {
  StringRef Calls = "call void @use(i32 %x)\nret void";
  EXPECT_EQ(rewrite("void @f(i32 %x)", Calls, "ret void"), "changed effects");
  EXPECT_EQ(
      rewrite("void @f(i32 %x)", Calls, "call void @use(i32 0)\nret void"),
      "wrong value");
  EXPECT_EQ(rewrite("void @f(i32 %x)", "call i32 @pure(i32 %x)\nret void",
                    "ret void"),
            "agree");
}
