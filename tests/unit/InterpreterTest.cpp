//===- InterpreterTest.cpp - What the reference makes of a program --------===//

#include "interpreter/Interpreter.h"
#include "interpreter/Inputs.h"
#include "interpreter/values/FloatOps.h"
#include "tests/unit/Testing.h"

#include <cmath>

using namespace dissent;
using testing::HasSubstr;

/// What @f returns, or why it does not.
static std::string evaluate(const Twine &IR) {
  Case C = parse(IR.str());
  const Function &F = *C.IR->getFunction("f");
  Interpreter Reference(*C.IR, Mode::Reference);
  Outcome Run = Reference.run(F, {}, {.StepLimit = 1'000'000});
  return Run.finished() ? describeValue(Run.Result, F.getReturnType())
         : Run.How == Ending::Undefined ? "undefined: " + Run.explanation()
                                        : Run.Why;
}

/// The value of one instruction.
static std::string evaluate(StringRef Ty, StringRef Instruction) {
  return evaluate("define " + Ty + " @f() {\n%r = " + Instruction + "\nret " +
                  Ty + " %r\n}");
}

TEST(Interpreter, FlagsMakePoison) {
  for (StringRef Text :
       {"add nsw i8 127, 1", "sub nuw i8 0, 1", "mul nsw i8 64, 2",
        "shl nsw i8 64, 1", "shl nuw i8 -128, 1", "shl i8 0, 8",
        "lshr exact i8 3, 1", "sdiv exact i8 3, 2", "or disjoint i8 3, 1",
        "trunc nuw i16 256 to i8", "trunc nsw i16 128 to i8",
        "zext nneg i4 -1 to i8", "fptoui float 256.0 to i8",
        "call i8 @llvm.abs.i8(i8 -128, i1 true)",
        "call range(i8 0, 4) i8 @llvm.ctpop.i8(i8 15)"})
    EXPECT_EQ(evaluate("i8", Text), "poison") << Text.str();
  EXPECT_EQ(evaluate("i8", "shl nsw i8 -64, 1"), "-128");
}

TEST(Interpreter, KnowsOnlyTheTotalOfAPartialReduction) {
  auto Use = [](StringRef Instruction) {
    return evaluate("define i8 @f() {\n%p = call <2 x i8> "
                    "@llvm.vector.partial.reduce.add(<2 x i8> <i8 1, i8 2>, <4 "
                    "x i8> <i8 4, i8 8, i8 16, i8 32>)\n%r = " +
                    Instruction + "\nret i8 %r\n}");
  };
  EXPECT_EQ(Use("call i8 @llvm.vector.reduce.add(<2 x i8> %p)"), "63");
  EXPECT_THAT(Use("extractelement <2 x i8> %p, i32 0"),
              HasSubstr("is not modelled"));
}

TEST(Interpreter, CompressFillsUpWithThePassthru) {
  EXPECT_EQ(evaluate("<3 x i8>",
                     "call <3 x i8> @llvm.experimental.vector.compress(<3 x "
                     "i8> <i8 1, i8 2, i8 3>, <3 x i1> <i1 0, i1 1, i1 0>, <3 "
                     "x i8> <i8 7, i8 8, i8 9>)"),
            "<2, 8, 9>");
}

TEST(Interpreter, TheLibraryTakesNoPoisonPointerEvenForNoBytes) {
  EXPECT_THAT(evaluate(R"(
    declare i32 @memcmp(ptr, ptr, i64)
    define i32 @f() {
      %r = call i32 @memcmp(ptr poison, ptr @f, i64 0)
      ret i32 %r
    })"),
              HasSubstr("undefined: @memcmp gets a poison pointer"));
}

TEST(Interpreter, AHistogramCountsEachEnabledLane) {
  EXPECT_EQ(evaluate(R"(
    define i8 @f() {
      %cell = alloca i8
      store i8 1, ptr %cell
      %all = getelementptr i8, ptr %cell, <4 x i64> <i64 0, i64 0, i64 9, i64 0>
      call void @llvm.experimental.vector.histogram.add(<4 x ptr> %all, i8 10,
          <4 x i1> <i1 true, i1 true, i1 false, i1 true>)
      %r = load i8, ptr %cell
      ret i8 %r
    })"),
            "31");
}

TEST(Interpreter, DeepRecursionKeepsItsPromises) {
  auto Descend = [](unsigned Depth, StringRef Innermost) {
    return evaluate(formatv(R"(
      @cell = global i8 7
      define i8 @down(ptr noalias %p, i32 %n) {{
        %v = load i8, ptr %p
        %done = icmp eq i32 %n, 0
        br i1 %done, label %end, label %more
      more:
        %m = sub i32 %n, 1
        %r = call i8 @down(ptr %p, i32 %m)
        ret i8 %r
      end:
        store i8 1, ptr {1}
        ret i8 %v
      }
      define i8 @f() {{
        %r = call i8 @down(ptr @cell, i32 {0})
        ret i8 %r
      })",
                            Depth, Innermost));
  };
  EXPECT_EQ(Descend(3000, "%p"), "7");
  EXPECT_THAT(Descend(3000, "@cell"), HasSubstr("noalias"));
  EXPECT_THAT(Descend(90'000, "%p"), HasSubstr("nest too deeply"));
}

TEST(Interpreter, VectorIntrinsics) {
  EXPECT_EQ(
      evaluate(
          "<3 x i8>",
          "call <3 x i8> @llvm.vp.udiv.v3i8(<3 x i8> splat (i8 8), "
          "<3 x i8> <i8 2, i8 0, i8 0>, <3 x i1> <i1 1, i1 0, i1 1>, i32 2)"),
      "<4, poison, poison>");
  EXPECT_EQ(
      evaluate("i8",
               "call i8 @llvm.vp.reduce.add.v2i8(i8 1, <2 x i8> <i8 2, i8 4>, "
               "<2 x i1> <i1 0, i1 1>, i32 2)"),
      "5");
  EXPECT_EQ(evaluate("<2 x i8>",
                     "call <2 x i8> @llvm.masked.load.v2i8.p0(ptr null, "
                     "<2 x i1> zeroinitializer, <2 x i8> <i8 1, i8 2>)"),
            "<1, 2>");
  EXPECT_EQ(evaluate("<vscale x 2 x i8>",
                     "call <vscale x 2 x i8> @llvm.stepvector.nxv2i8()"),
            "<0, 1, 2, 3>");
}

TEST(Interpreter, NamesTheInstructionAndWherePoisonBegan) {
  std::string Text = evaluate(R"(define i8 @f() {
    %wraps = add nsw i8 127, 1
    %odd = or i8 %wraps, 1
    %quotient = udiv i8 1, %odd
    ret i8 %quotient
  })");
  EXPECT_THAT(Text, HasSubstr("the divisor is poison, at `%quotient"));
  EXPECT_THAT(Text, HasSubstr("began at `%wraps"));
}

TEST(Interpreter, FollowsTheDataLayout) {
  constexpr StringLiteral Body = R"(
    @g = global { ptr, i32 } { ptr null, i32 258 }
    define i8 @f() {
      %at = getelementptr i8, ptr @g, i32 7
      %byte = load i8, ptr %at
      ret i8 %byte
    })";
  EXPECT_EQ(evaluate("target datalayout = \"E-p:32:32\"" + Body), "2");
  EXPECT_EQ(evaluate("target datalayout = \"e-p:32:32\"" + Body), "0");
}

TEST(Interpreter, EnforcesPromisesOfParameters) {
  auto Call = [](StringRef Attribute) {
    return evaluate("define void @g(ptr " + Attribute + R"( %a, ptr %b) {
      store i8 1, ptr %a
      store i8 2, ptr %b
      ret void
    }
    define i8 @f() {
      %m = alloca i8
      call void @g(ptr %m, ptr %m)
      %r = load i8, ptr %m
      ret i8 %r
    })");
  };
  EXPECT_EQ(Call(""), "2");
  EXPECT_EQ(Call("byval(i8)"), "2");
  EXPECT_EQ(Call("dead_on_return"), "poison");
  EXPECT_THAT(Call("noalias"), HasSubstr("undefined: modified memory"));
  EXPECT_THAT(Call("readonly"), HasSubstr("undefined: a write through"));
  EXPECT_THAT(Call("dereferenceable(2)"), HasSubstr("not dereferenceable"));
}

TEST(Interpreter, EnforcesAliasMetadata) {
  auto Pun = [](StringRef OnStore, StringRef OnLoad) {
    return evaluate(
        "define i32 @f() {\n%m = alloca i32\nstore i32 7, ptr %m, " + OnStore +
        "\n%r = load i32, ptr %m, " + OnLoad + R"(
      ret i32 %r
    }
    !0 = !{!"root"}
    !1 = !{!"char", !0, i64 0}
    !2 = !{!"int", !1, i64 0}
    !3 = !{!"float", !1, i64 0}
    !4 = !{!1, !1, i64 0}
    !5 = !{!2, !2, i64 0}
    !6 = !{!3, !3, i64 0}
    !7 = distinct !{!7}
    !8 = distinct !{!8, !7}
    !9 = !{!8})");
  };
  EXPECT_EQ(Pun("!tbaa !5", "!tbaa !4"), "7");
  EXPECT_THAT(Pun("!tbaa !5", "!tbaa !6"), HasSubstr("disjoint !tbaa"));
  EXPECT_EQ(Pun("!alias.scope !9", "!alias.scope !9"), "7");
  EXPECT_THAT(Pun("!alias.scope !9", "!noalias !9"),
              HasSubstr("declare disjoint"));
}

TEST(Interpreter, RefusesPastItsLimits) {
  EXPECT_THAT(evaluate("define i8 @f() {\n%r = call i8 @f()\nret i8 %r\n}"),
              HasSubstr("deeper than the limit"));
  EXPECT_THAT(evaluate("ptr", "alloca [4000000000 x i8]"),
              HasSubstr("MiB of memory"));
  EXPECT_THAT(evaluate("define i8 @f() {\nbr label %l\nl:\nbr label %l\n}"),
              HasSubstr("steps"));
}

TEST(Interpreter, KeepsDanglingPointersDanglingAcrossCollections) {
  EXPECT_THAT(evaluate(R"(
    define ptr @local() {
      %m = alloca i8
      store i8 1, ptr %m
      ret ptr %m
    }
    define i8 @f() {
    entry:
      %first = call ptr @local()
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      call ptr @local()
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, 20000
      br i1 %more, label %loop, label %done
    done:
      %r = load i8, ptr %first
      ret i8 %r
    })"),
              HasSubstr("has been freed"));
}

TEST(Interpreter, SquareRootMatchesTheHardware) {
  Choices Random(testSeed());
  FloatOperator Op{FloatOp::Sqrt, &APFloat::IEEEdouble(),
                   &APFloat::IEEEdouble(), 64};
  for (unsigned I = 0; I < 2000; ++I) {
    APInt Bits = Random.bits(64).lshr(1 + Random.below(3) * 20);
    if (double Root = std::sqrt(Bits.bitsToDouble()); !std::isnan(Root))
      ASSERT_EQ(compute(Op, Bits).Bits.bitsToDouble(), Root);
  }
}

/// An observed run takes the general path for every step.
TEST(Interpreter, FastPathsMatchTheGeneralPath) {
  Choices Random(testSeed());
  for (StringRef Ty : {"i1", "i7", "i32", "i64"})
    for (StringRef Op :
         {"add nsw", "add nuw", "sub nsw", "sub nuw", "mul nsw", "mul nuw",
          "shl nsw", "shl nuw", "shl", "lshr exact", "ashr", "ashr exact",
          "udiv", "sdiv", "urem", "srem", "or disjoint"}) {
      Case C = parse(
          formatv("define {0} @f({0} %a, {0} %b) {{\n%r = {1} {0} %a, %b\n"
                  "ret {0} %r\n}",
                  Ty, Op)
              .str());
      const Function &F = *C.IR->getFunction("f");
      Interpreter Reference(*C.IR, Mode::Reference);
      auto Describe = [&](const Outcome &Run) {
        return Run.Why + describeValue(Run.Result, F.getReturnType());
      };
      auto Ignore = [](const Value &, ArrayRef<Lane>) {};
      for (const Input &In : chooseInputs(F, Random, 200))
        ASSERT_EQ(Describe(Reference.run(F, In, {})),
                  Describe(Reference.run(F, In, {.Observe = Ignore})))
            << Op.str() << ' ' << describeInput(F, In);
    }
}
