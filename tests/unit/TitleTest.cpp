//===- TitleTest.cpp - Saying what a pass has done ------------------------===//

#include "languages/ir/title/Title.h"
#include "languages/fortran/Title.h"
#include "languages/ir/title/Gist.h"
#include "languages/ir/title/Rewrite.h"
#include "languages/ir/title/Sketch.h"
#include "oracles/Pair.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"
#include "tests/unit/Testing.h"
#include "triage/FailingCase.h"

using namespace dissent;

static std::string define(const Twine &Body, StringRef Result = "i8") {
  return ("define " + Result + " @f(i8 %x, ptr %p) {\n" + Body + "\n}").str();
}

static std::string rewrite(const Twine &Before, const Twine &After) {
  Case Source = parse(define(Before));
  return describeRewrite(*Source.IR,
                         *require(parseModule(define(After), *Source.Context)));
}

/// For a pass that makes \p After of \p Before, which must be wrong.
static std::string title(StringRef Before, StringRef After) {
  Case Source = parse(Before);
  std::shared_ptr<LLVMContext> OutlivesTarget = Source.Context;
  std::unique_ptr<Module> Target = require(parseModule(After, *Source.Context));
  completeTarget(*Target, "");
  Pair Both{std::move(Source), writeBitcode(*Target)};
  Trial Run(cantFail(Compiler::open({})), Both.Source,
            Pair::options({.Allowed = {.Poison = false, .Undef = false}}));
  Both.provideTo(Run);
  Answer Given = recheck({.By = &InterpreterOracle}, Run);
  if (!Given.failure())
    return "the rewrite is right";
  Failure Found = *Given.failure();
  Case Narrow = narrowTo(Both.Source, Found);
  Found.InputIndex = 0;
  return writeTitle({.Why = {.Culprit = "gvn"}}, Found, Narrow, Target.get());
}

TEST(Title, NamesTheSmallestExpressionThatChanged) {
  EXPECT_EQ(rewrite("%a = udiv i8 %x, 2 %b = xor i8 %a, 5 ret i8 %b",
                    "%a = ashr i8 %x, 1 %b = xor i8 %a, 5 ret i8 %b"),
            "`udiv X, 2` is folded to `ashr X, 1`");
  EXPECT_EQ(rewrite("store i8 1, ptr %p ret i8 0", "ret i8 0"),
            "Removes `store 1, Y`");
}

TEST(Title, DoesNotSayThatACallWhichStaysIsFolded) {
  EXPECT_EQ(
      rewrite("%a = call i8 %p() ret i8 %a", "%a = call i8 %p() ret i8 1"),
      "Uses `1` for the result of `call %fptr`");
}

TEST(Title, DoesNotGuessWhichOfTwoChangesIsWrong) {
  EXPECT_EQ(
      rewrite("store i8 1, ptr %p ret i8 %x", "store i8 2, ptr %p ret i8 0"),
      "");
}

TEST(Title, NamesOnlyTheFlagThatDoesNotHold) {
  EXPECT_EQ(
      title(define("%a = and i8 %x, 127 %b = add i8 %a, 9 ret i8 %b"),
            define("%a = and i8 %x, 127 %b = add nuw nsw i8 %a, 9 ret i8 %b")),
      "[gvn] Wrongly adds `nsw` to `add nuw nsw (and X, 127), 9`: the result "
      "becomes poison");
}

TEST(Title, SaysThatAFlagComesFromATwin) {
  EXPECT_THAT(title(define("%a = add nsw i8 %x, 9 %b = add i8 %x, 9 ret i8 %b"),
                    define("%a = add nsw i8 %x, 9 ret i8 %a")),
              testing::HasSubstr("Merges two instructions"));
}

TEST(Title, NamesAnInferredAttributeAmongHarmlessOnes) {
  EXPECT_EQ(
      title(define("%a = and i8 %x, 9 ret i8 %a"),
            define("%a = and i8 %x, 9 ret i8 %a", "zeroext range(i8 0, 9) i8")),
      "[gvn] Wrongly infers `range(i8 0, 9)` for the return value `and "
      "X, 9`: the result becomes poison");
}

TEST(Title, DoesNotGuessWhichOfTwoReturnsBreaksAnAttribute) {
  StringRef Body = "%c = icmp eq i8 %x, 0 br i1 %c, label %a, label %b "
                   "a: ret i8 0 b: ret i8 %x";
  EXPECT_THAT(title(define(Body), define(Body, "range(i8 0, 9) i8")),
              testing::HasSubstr("for the return value: "));
}

TEST(Title, BlamesNoFlagForAWrongValue) {
  EXPECT_EQ(title(define("%a = and i8 %x, 0 %b = add nuw i8 %a, 1 ret i8 %b"),
                  define("%b = add nuw i8 1, 1 ret i8 %b")),
            "[gvn] `add nuw (and X, 0), 1` is folded to `add nuw 1, 1`: the "
            "result is 2 instead of 1");
}

TEST(Title, BlamesNoOldFlagForANewBranchOnItsPoison) {
  StringRef Compare = "%a = add nsw i8 %x, 9 %c = icmp eq i8 %a, 0 ";
  EXPECT_EQ(
      title(define(Compare + "%s = select i1 %c, i8 1, i8 2 ret i8 %s"),
            define(Compare + "br i1 %c, label %t, label %e "
                             "t: ret i8 1 e: ret i8 2")),
      "[gvn] Rewrites `select (icmp eq (add nsw X, 9), 0), 1, 2` on `i8`, and "
      "depends on poison from `nsw` that the source ignores: undefined "
      "behaviour at `br "
      "(icmp eq (add nsw X, 9), 0)` (the branch condition is poison)");
}

TEST(Title, NamesTheBoundOfALoop) {
  Case C = parse(R"(define void @f(i8 %x, ptr %p) {
    entry: %n = zext i8 %x to i32
           br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %loop]
          store volatile i32 123456, ptr %p
          %next = add i32 %i, 1
          %again = icmp slt i32 %next, %n
          br i1 %again, label %loop, label %done
    done: ret void })");
  EXPECT_EQ(describeGist(*C.IR), "a loop up to `zext i8 X` with `store "
                                 "volatile 123456, Y` on `i32`");
}

TEST(Title, DoesNotTakeABranchInAnotherBlockForAFold) {
  StringRef Test = "%c = trunc i8 %x to i1 br label %a a: ";
  EXPECT_EQ(rewrite(Test + "%f = freeze i1 %c br label %b "
                           "b: br i1 %f, label %z, label %z z: ret i8 0",
                    Test + "br i1 %c, label %z, label %z z: ret i8 0"),
            "");
}

TEST(Title, NamesTheLaneThatGoesWrong) {
  std::string Scalars = define(
      "%a = udiv i8 %x, 3 %b = udiv i8 %x, 101 store i8 %a, ptr %p "
      "%q = getelementptr i8, ptr %p, i8 1 store i8 %b, ptr %q ret i8 0");
  auto DividingBy = [](StringRef Divisors) {
    return define("%i = insertelement <2 x i8> poison, i8 %x, i8 0 "
                  "%v = insertelement <2 x i8> %i, i8 %x, i8 1 "
                  "%d = udiv <2 x i8> %v, <" +
                  Divisors + "> store <2 x i8> %d, ptr %p, align 1 ret i8 0");
  };
  EXPECT_THAT(title(Scalars, DividingBy("i8 2, i8 101")),
              testing::HasSubstr("Rewrites `udiv X, 3` on `i8`: "));
  EXPECT_THAT(title(Scalars, DividingBy("i8 3, i8 2")),
              testing::HasSubstr("Rewrites `udiv X, 101` on `i8`: "));
}

TEST(Title, SaysWhatIsUnusualAboutACall) {
  Case C = parse(R"ir(declare preserve_mostcc void @g(ptr byval(i8))
    define void @f() {
      %a = alloca i8, align 256
      call preserve_mostcc void @g(ptr byval(i8) %a)
      ret void
    })ir");
  EXPECT_EQ(describeGist(*C.IR) + describeConventions(*C.IR, ""),
            "`call @g (alloca i8)`, with `preserve_mostcc`, an `alloca` "
            "aligned to 256, `byval`");
}

TEST(Title, WritesARecurrenceOnce) {
  Case C = parse(R"(define i8 @f(i8 %x) {
    entry: br label %loop
    loop: %old = phi i8 [1, %entry], [%new, %loop]
          %new = mul i8 %old, %x
          %again = icmp ne i8 %new, 0
          br i1 %again, label %loop, label %done
    done: %last = phi i8 [%old, %loop]
          ret i8 %last })");
  EXPECT_EQ(sketch(C.IR->getFunction("f")->back().front()),
            "`phi 1, (mul prev, X)`");
}

TEST(Title, NamesASecondOperationBesideAShortOne) {
  EXPECT_EQ(
      describeGist(*parse(define("%a = add i8 %x, 0\n %b = shl i8 1, %x\n"
                                 "store i8 %a, ptr %p\n ret i8 %b"))
                        .IR,
                   parse(define("store i8 %x, ptr %p\n ret i8 0")).IR.get()),
      "`shl 1, X` beside `add X, 0` on `i8`");
}

TEST(Title, ShowsTheTypeOfAWideConstantAndTheCastOfANullPointer) {
  EXPECT_EQ(describeGist(*parse("define half @f(half %x) { %r = call half "
                                "@llvm.ldexp(half %x, i128 0) ret half %r }")
                              .IR),
            "`ldexp X, 0` on `half` and `i128`");
  EXPECT_THAT(
      describeGist(*parse("define i32 @f() { %r = ptrtoint ptr addrspace(3) "
                          "getelementptr (i8, ptr addrspace(3) addrspacecast "
                          "(ptr null to ptr addrspace(3)), i32 9) to i32 "
                          "ret i32 %r }")
                        .IR),
      testing::HasSubstr("getelementptr addrspacecast null"));
}

TEST(Title, KeepsANameInsideItsQuotes) {
  Case C = parse(R"ir(declare i8 @"a`[b](c)`"()
    define i8 @f() { %r = call i8 @"a`[b](c)`"() ret i8 %r })ir");
  EXPECT_EQ(sketch(C.IR->getFunction("f")->front().front()),
            "`call @a'[b](c)'`");
}

TEST(Title, QuotesTheStatementOfFortran) {
  Case C;
  C.Source = R"(program p
  integer :: a(0:7), unused
  a = [3, 4, 1, 5, 0, 2, 6, 7]
  print '(*(i0,:,1x))', cshift(a, &
    &3)
end program)";
  EXPECT_EQ(writeFortranTitle({.Why = {.Culprit = "flang-lowering"}}, {}, C),
            "[flang] Wrong result of `cshift(a, 3)`, with `integer :: a(0:7), "
            "unused`");
}
