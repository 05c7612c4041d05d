//===- SketchTest.cpp - Saying what a pass has done -----------------------===//

#include "languages/ir/title/Sketch.h"
#include "languages/ir/title/Rewrite.h"
#include "program/CaseFile.h"
#include "tests/unit/Testing.h"

using namespace dissent;

static std::string rewrite(const Twine &Before, const Twine &After) {
  LLVMContext Context;
  auto Whole = [&](const Twine &Body) {
    return cantFail(parseModule(
        ("define i8 @f(i8 %x, ptr %p) {\n" + Body + "\n}").str(), Context));
  };
  return describeRewrite(*Whole(Before), *Whole(After));
}

TEST(Sketch, NamesTheSmallestExpressionThatChanged) {
  EXPECT_EQ(rewrite("%a = udiv i8 %x, 2 %b = xor i8 %a, 5 ret i8 %b",
                    "%a = ashr i8 %x, 1 %b = xor i8 %a, 5 ret i8 %b"),
            "`udiv X, 2` is folded to `ashr X, 1`");
  EXPECT_EQ(
      rewrite("%a = add i8 %x, 1 ret i8 %a", "%a = add nsw i8 %x, 1 ret i8 %a"),
      "Adds `nsw` to `add X, 1`");
  EXPECT_EQ(rewrite("store i8 1, ptr %p ret i8 0", "ret i8 0"),
            "Removes `store 1, Y`");
}

TEST(Sketch, DoesNotGuessWhichOfTwoChangesIsWrong) {
  EXPECT_EQ(
      rewrite("store i8 1, ptr %p ret i8 %x", "store i8 2, ptr %p ret i8 0"),
      "");
}

TEST(Sketch, KeepsANameInsideItsQuotes) {
  Case C = parse(R"ir(declare i8 @"a`[b](c)`"()
    define i8 @f() { %r = call i8 @"a`[b](c)`"() ret i8 %r })ir");
  EXPECT_EQ(sketch(C.IR->getFunction("f")->front().front()),
            "`call @a'[b](c)'`");
}
