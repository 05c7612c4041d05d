//===- MutateTest.cpp - Mutants are valid, new and reproducible -----------===//

#include "generators/Mutate.h"
#include "generators/Families.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include "gtest/gtest.h"

using namespace dissent;

static Case parse(StringRef Text) {
  Case Result = Case::create();
  SMDiagnostic Problem;
  Result.IR = parseAssemblyString(Text, Problem, *Result.Context);
  if (!Result.IR)
    report_fatal_error(Problem.getMessage());
  completeTarget(*Result.IR, "x86_64-unknown-linux-gnu");
  return Result;
}

static void checkMutants(const Case &Original, unsigned Count) {
  std::string Before = printed(*Original.clone().IR);
  for (unsigned Seed = 0; Seed < Count; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    Case Mutant = Original.clone(), Again = Original.clone();
    Choices Random(Seed), Same(Seed);
    ASSERT_TRUE(mutate(Mutant, Random));
    ASSERT_TRUE(mutate(Again, Same));
    ASSERT_EQ(verifierComplaint(*Mutant.IR), "");
    std::string After = printed(*Mutant.IR);
    EXPECT_NE(After, Before);
    EXPECT_EQ(After, printed(*Again.IR));
  }
}

TEST(Mutate, ChangesGeneratedCases) {
  for (const Family *Kind : allFamilies()) {
    SCOPED_TRACE(Kind->Name.str());
    Choices Random(1);
    checkMutants(generateFunctions(*Kind, Random, 3), 40);
  }
}

TEST(Mutate, KeepsDelicateCodeValid) {
  checkMutants(parse(R"(
    declare i32 @personality(...)
    declare i32 @external(i32)
    declare void @llvm.localescape(...)
    define i32 @tail(i32 %x) {
      %r = musttail call i32 @tail(i32 %x)
      ret i32 %r
    }
    define <vscale x 2 x i32> @scalable(<vscale x 2 x i32> %v) {
      %a = add <vscale x 2 x i32> %v, splat (i32 1)
      %b = call <vscale x 2 x i32> @llvm.abs(<vscale x 2 x i32> %a, i1 true)
      ret <vscale x 2 x i32> %b
    }
    define i32 @throws(ptr %p, i32 %x) personality ptr @personality {
    entry:
      %field = getelementptr {i32, float}, ptr %p, i32 %x, i32 1
      %f = load float, ptr %field
      store float %f, ptr %p
      call void (...) @llvm.localescape()
      %got = invoke i32 @external(i32 %x) to label %next unwind label %dispatch
    next:
      %zeros = call i32 @llvm.ctlz(i32 %got, i1 false)
      switch i32 %zeros, label %exit [i32 1, label %exit
                                      i32 2, label %exit]
    dispatch:
      %known = phi i32 [4, %entry]
      %token = catchswitch within none [label %catch] unwind to caller
    catch:
      %pad = catchpad within %token []
      %sum = add i32 %known, %x
      catchret from %pad to label %exit
    dead:
      %self = add i32 %self, 1
      br label %dead
    exit:
      %r = phi i32 [7, %next], [7, %next], [7, %next], [%sum, %catch]
      ret i32 %r
    })"),
               400);
}

TEST(Mutate, ReportsNothingToChange) {
  Case Empty = parse("declare void @g()\ndefine void @f() { ret void }");
  Choices Random(0);
  EXPECT_FALSE(mutate(Empty, Random));
}
