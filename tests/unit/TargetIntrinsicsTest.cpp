//===- TargetIntrinsicsTest.cpp - Intrinsics that a processor defines -----===//

#include "generators/Families.h"
#include "interpreter/Interpreter.h"
#include "interpreter/instructions/processor/LoneIntrinsic.h"
#include "tests/unit/Testing.h"

using namespace dissent;
using testing::HasSubstr;

/// What the call gives, or why it does not.
static std::string evaluate(StringRef Ty, StringRef Call,
                            Mode Side = Mode::Reference) {
  Case C = parse(formatv("@row = global [2 x i32] [i32 7, i32 8]\n"
                         "define {0} @f() {{\n%r = call {0} {1}\nret {0} %r\n}",
                         Ty, Call)
                     .str());
  const Function &F = *C.IR->getFunction("f");
  Interpreter Runner(*C.IR, Side);
  Outcome Run = Runner.run(F, {}, {});
  return Run.finished() ? describeValue(Run.Result, F.getReturnType())
                        : Run.Why;
}

TEST(TargetIntrinsics, GiveWhatTheManualsSay) {
  EXPECT_EQ(evaluate("<4 x i32>",
                     "@llvm.x86.sse2.psrai.d(<4 x i32> <i32 -8, i32 8, i32 -1, "
                     "i32 0>, i32 40)"),
            "<-1, 0, -1, 0>");
  EXPECT_EQ(evaluate("i32", "@llvm.x86.sse.cvttss2si(<4 x float> splat (float "
                            "1.0e10))"),
            "-2147483648");
  EXPECT_EQ(evaluate("<2 x i32>",
                     "@llvm.aarch64.neon.sqrshrn.v2i32(<2 x i64> <i64 7, i64 "
                     "1099511627776>, i32 1)"),
            "<4, 2147483647>");
  EXPECT_EQ(evaluate("<2 x i32>", "@llvm.aarch64.neon.rshrn.v2i32(<2 x i64> "
                                  "<i64 2147483647, i64 2147483648>, i32 32)"),
            "<0, 1>");
}

TEST(TargetIntrinsics, Avx512RunsWhereTheProcessorHasIt) {
  std::string Lacks = whyNoProcessorFor(*findIntrinsicRow(
      Intrinsic::lookupIntrinsicID("llvm.x86.avx512.psrai.q.512")));
  EXPECT_THAT(evaluate("<8 x i64>",
                       "@llvm.x86.avx512.psrai.q.512(<8 x i64> <i64 -8, i64 8, "
                       "i64 0, i64 0, i64 0, i64 0, i64 4, i64 -1>, i32 2)"),
              HasSubstr(Lacks.empty() ? "<-2, 2, 0, 0, 0, 0, 1, -1>" : Lacks));
}

TEST(TargetIntrinsics, PoisonReachesOnlyTheLanesThatItCanChange) {
  StringRef Call =
      "@llvm.x86.sse2.pmadd.wd(<8 x i16> <i16 1, i16 1, i16 poison, "
      "i16 1, i16 1, i16 1, i16 1, i16 1>, <8 x i16> <i16 1, i16 "
      "2, i16 0, i16 0, i16 3, i16 4, i16 5, i16 6>)";
  // LLVM may make a plain multiplication of it, even by zero.
  EXPECT_THAT(evaluate("<4 x i32>", Call),
              testing::MatchesRegex("<3, [^,]*poison[^,]*, 7, 11>"));
  EXPECT_EQ(evaluate("<4 x i32>", Call, Mode::Witness), "<3, 0, 7, 11>");
}

TEST(TargetIntrinsics, AMaskedLoadTouchesOnlyItsLanes) {
  auto Load = [](StringRef Third) {
    return evaluate(
        "<4 x i32>",
        formatv("@llvm.x86.avx2.maskload.d(ptr @row, <4 x i32> <i32 "
                "1, i32 -1, i32 {0}, i32 0>)",
                Third)
            .str());
  };
  EXPECT_EQ(Load("0"), "<0, 8, 0, 0>");
  EXPECT_THAT(Load("-1"), HasSubstr("offset 8 of an object of 8 bytes"));
}

TEST(TargetIntrinsics, WhatCannotRunIsNotModelled) {
  EXPECT_THAT(evaluate("<4 x float>",
                       "@llvm.x86.sse.cmp.ps(<4 x float> zeroinitializer, <4 x "
                       "float> zeroinitializer, i8 30)"),
              HasSubstr("immediate is out of range"));
  EXPECT_THAT(evaluate("i32", "@llvm.aarch64.neon.saddlv.i32.v8i8(<8 x i8> "
                              "splat (i8 -1))"),
              HasSubstr("a part of its result is undefined"));
  // The back end aborts on this one, and must serve the next all the same.
  EXPECT_THAT(
      evaluate("<2 x i64>",
               "@llvm.aarch64.neon.cls.v2i64(<2 x i64> zeroinitializer)"),
      HasSubstr("no plain instructions"));
  EXPECT_EQ(evaluate("<2 x i32>",
                     "@llvm.aarch64.neon.cls.v2i32(<2 x i32> <i32 0, i32 1>)"),
            "<31, 30>");
}

static LoneIntrinsic::Numbers edgeValuesFor(const CallBase &Call,
                                            Choices &Random) {
  LoneIntrinsic::Numbers All;
  for (Type *Ty : Call.getFunctionType()->params())
    for (Type *Scalar : laneTypes(Ty))
      All.push_back(Random.chance(25) ? 0
                    : Scalar->isIntegerTy()
                        ? chooseInteger(Random, Scalar->getIntegerBitWidth())
                              .getZExtValue()
                        : chooseFloat(Random, Scalar->getFltSemantics())
                              .bitcastToAPInt()
                              .getZExtValue());
  return All;
}

/// The reference would take a lane for fixed that is not.
TEST(TargetIntrinsics, SamplesMissNoLaneThatEdgeValuesChange) {
  Choices Random(testSeed());
  for (auto [TripleName, Count, Tries] :
       {std::tuple("x86_64-unknown-linux-gnu", 900, 200),
        {"aarch64-unknown-linux-gnu", 150, 20}}) {
    Case C = draftFunctions(SimdFamily, Random, Count, TripleName);
    unsigned Checked = 0;
    for (const Function &F : *C.IR) {
      const IntrinsicRow *Row = findIntrinsicRow(F.getIntrinsicID());
      if (!Row || F.use_empty() || Row->Kind >= IntrinsicKind::Selects)
        continue;
      const auto &Call = cast<CallBase>(*F.user_back());
      Expected<LoneIntrinsic *> Lone = LoneIntrinsic::of(Call, *Row);
      ASSERT_TRUE(bool(Lone)) << printed(Call) << toString(Lone.takeError());
      ++Checked;
      for (int Left = 3; Left; --Left) {
        unsigned Open = Random.below(edgeValuesFor(Call, Random).size());
        LoneIntrinsic::LaneSet Seen = 0;
        for (int Try = 0; Try < Tries; ++Try)
          Seen |=
              cantFail((*Lone)->changedBy(Open, edgeValuesFor(Call, Random)));
        EXPECT_EQ(Seen & ~cantFail((*Lone)->everChangedBy(Open)), 0U)
            << "lane " << Open << " of " << printed(Call);
      }
    }
    EXPECT_GT(Checked, 80U);
  }
}
