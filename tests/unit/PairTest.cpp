//===- PairTest.cpp - Effects, hostile inputs and solved ones -------------===//
//
// Each wrong rewrite stands beside a right one that is nearly the same.
//
//===----------------------------------------------------------------------===//

#include "oracles/Pair.h"
#include "oracles/Judge.h"
#include "tests/unit/Testing.h"

using namespace dissent;

static constexpr StringLiteral Declarations = R"(
@g = global i32 0
@weak = weak constant i32 0
declare ptr @malloc(i64)
declare i32 @strcmp(ptr, ptr)
declare void @any()
declare void @take(ptr)
declare ptr @pass(ptr)
declare void @returns() willreturn nounwind
declare void @stop() noreturn
declare void @set(i32) memory(inaccessiblemem: write) willreturn nounwind
)";

/// The symptom of rewriting one body into another, or else the verdict.
/// \p Signature has `@` for the function's name.
static std::string rewrite(StringRef Signature, StringRef From, StringRef To,
                           const SearchLimits &Searches = {300, 5}) {
  auto [Result, Parameters] = Signature.split('@');
  Pair Both = require(Pair::ofFunctions(
      parse(formatv("{0}define {1}@src{2} {{\n{3}\n}\n"
                    "define {1}@tgt{2} {{\n{4}\n}",
                    Declarations, Result, Parameters, From, To)
                .str()),
      "src", "tgt"));
  Trial Run(require(Compiler::open({})), Both.Source, Pair::options(Searches));
  Both.provideTo(Run);
  Judgement Given = judgeIR(Run);
  const Failure *Found = Given.failure();
  return Found ? name(Found->What).str() + (Found->Doubt.empty() ? "" : "?")
               : name(Given.verdict()).str();
}

TEST(Effects, VolatileAccessesKeepTheirNumberAndOrder) {
  StringRef Signature = "void @(ptr %p)";
  std::string OfP = "load volatile i32, ptr %p\n",
              OfG = "load volatile i32, ptr @g\n", End = "ret void";
  EXPECT_EQ(rewrite(Signature, OfP + End, End), "changed effects");
  EXPECT_EQ(rewrite(Signature, OfP + End, OfP + OfP + End), "changed effects");
  EXPECT_EQ(rewrite(Signature, OfP + OfG + End, OfG + OfP + End),
            "changed effects");
  EXPECT_EQ(rewrite(Signature, "load i32, ptr @g\n" + OfP + End, OfP + End),
            "agree");
}

TEST(Effects, AVolatileLoadMayGiveAnythingAndMayAnswerAPlainOne) {
  std::string Load = "%v = load volatile i8, ptr %p\n";
  EXPECT_EQ(rewrite("i8 @(ptr %p)",
                    Load + "%w = load volatile i8, ptr %p\nret i8 %w",
                    Load + "%w = load volatile i8, ptr %p\nret i8 %v"),
            "wrong value");
  EXPECT_EQ(rewrite("i8 @(ptr %p)", Load + "%w = load i8, ptr %p\nret i8 %w",
                    Load + "ret i8 %v"),
            "agree");
}

TEST(Effects, AnOrderingMayOnlyGrowStronger) {
  auto Store = [](StringRef Ordering) {
    return ("store atomic i32 1, ptr @g " + Ordering + ", align 4\nret void")
        .str();
  };
  EXPECT_EQ(rewrite("void @()", Store("release"), Store("monotonic")),
            "changed effects");
  EXPECT_EQ(rewrite("void @()", Store("release"), Store("seq_cst")), "agree");
  EXPECT_EQ(rewrite("void @()", "fence release\nfence release\nret void",
                    "fence release\nret void"),
            "agree");
}

TEST(Effects, AtomicStoresAreNeitherSwappedNorAdded) {
  std::string ToG = "store atomic i32 1, ptr @g seq_cst, align 4\n",
              ToP = "store atomic i32 1, ptr %p seq_cst, align 4\n",
              End = "ret void";
  EXPECT_EQ(rewrite("void @(ptr %p)", ToG + ToP + End, ToP + ToG + End),
            "changed effects");
  EXPECT_EQ(rewrite("void @()", ToG + End, ToG + ToG + End), "changed effects");
  EXPECT_EQ(rewrite("void @()", ToG + ToG + End, ToG + End), "agree");
}

TEST(Effects, AWeakExchangeMayFail) {
  auto Exchange = [](StringRef Kind) {
    return ("%r = cmpxchg " + Kind +
            " ptr @g, i32 0, i32 1 monotonic monotonic\nret void")
        .str();
  };
  EXPECT_EQ(rewrite("void @()", Exchange(""), Exchange("weak")), "wrong value");
  EXPECT_EQ(rewrite("void @()", Exchange("weak"), Exchange("")), "agree");
}

TEST(Effects, AnAddressEscapesThroughMemoryToo) {
  std::string Escape = "%a = alloca i32\nstore i32 1, ptr %a\n"
                       "store ptr %a, ptr %p\ncall void @any()\n",
              Load = Escape + "%v = load i32, ptr %a\nret i32 %v";
  EXPECT_EQ(rewrite("i32 @(ptr align 8 %p)", Load, Escape + "ret i32 1"),
            "wrong value");
  EXPECT_EQ(rewrite("i32 @(ptr align 8 %p)", Load, "%u = add i8 0, 0\n" + Load),
            "agree");
}

TEST(Effects, AnUnorderedLoadMayPassAMonotonicOne) {
  std::string Strong = "load atomic i32, ptr @g monotonic, align 4\n",
              Weak = "load atomic i32, ptr @g unordered, align 4\n",
              End = "ret void";
  EXPECT_EQ(rewrite("void @()", Strong + Weak + End, Weak + Strong + End),
            "agree");
  EXPECT_EQ(rewrite("void @()", Strong + Strong + End, Weak + Strong + End),
            "changed effects");
}

TEST(Effects, AnAtomicAccessIsNotSplit) {
  EXPECT_EQ(rewrite("void @()",
                    "store atomic i32 0, ptr @g unordered, align 4\nret void",
                    "store atomic i16 0, ptr @g unordered, align 2\n"
                    "%h = getelementptr i8, ptr @g, i64 2\n"
                    "store atomic i16 0, ptr %h unordered, align 2\nret void"),
            "changed effects");
}

TEST(Effects, SharedMemoryGetsNoNewStore) {
  auto Rewrite = [](StringRef Before, StringRef Pointer) {
    return rewrite("void @()", "ret void",
                   formatv("{0}\n%v = load i32, ptr {1}\n"
                           "store i32 %v, ptr {1}\nret void",
                           Before, Pointer)
                       .str());
  };
  EXPECT_EQ(Rewrite("", "@g"), "changed effects");
  EXPECT_EQ(Rewrite("%a = alloca i32", "%a"), "agree");
}

TEST(Effects, ACalleeSeesAndChangesWhatHasEscaped) {
  std::string Store = "store i32 1, ptr @g\n", Any = "call void @any()\n",
              Set = "call void @set(i32 0)\n",
              End = "store i32 2, ptr @g\nret void";
  EXPECT_EQ(rewrite("void @()", Store + Any + End, Any + End), "wrong value");
  EXPECT_EQ(rewrite("void @()", Store + Set + End, Set + End), "agree");

  std::string Local = "%a = alloca i32\nstore i32 1, ptr %a\n",
              Take = "call void @take(ptr %a)\n",
              Load = "%v = load i32, ptr %a\nret i32 %v";
  EXPECT_EQ(rewrite("i32 @()", Local + Take + Load, Local + Take + "ret i32 1"),
            "wrong value");
  EXPECT_EQ(rewrite("i32 @()", Local + Any + Load, Local + Any + "ret i32 1"),
            "agree");

  std::string Pass = Local + "%q = call ptr @pass(ptr %a)\n";
  EXPECT_EQ(rewrite("i1 @()", Pass + "%c = icmp eq ptr %q, %a\nret i1 %c",
                    Pass + "ret i1 false"),
            "wrong value");
}

TEST(Effects, ACallGetsNoPromiseThatItsCalleeLacks) {
  StringRef Plain = "call void @take(ptr %p)\nret void",
            Marked = "call void @take(ptr readonly %p)\nret void";
  EXPECT_EQ(rewrite("void @(ptr %p)", Plain, Marked),
            "new undefined behaviour");
  EXPECT_EQ(rewrite("void @(ptr readonly %p)", Plain, Marked), "agree");
}

TEST(Results, KeepWhatNoMaskCanSay) {
  EXPECT_EQ(rewrite("ptr @()", "%p = call ptr @malloc(i64 8)\nret ptr %p",
                    "%p = alloca i64\nret ptr %p"),
            "wrong value");
  StringRef Ordered = "%a = alloca i16\nstore i16 1, ptr %a\n"
                      "%b = alloca i16\nstore i16 0, ptr %b\n"
                      "%r = call i32 @strcmp(ptr %a, ptr %b)\nret i32 %r";
  EXPECT_EQ(rewrite("i32 @()", Ordered, "ret i32 0"), "wrong value");
  EXPECT_EQ(rewrite("i32 @()", Ordered, "ret i32 5"), "agree");
}

TEST(HostileInputs, LeaveOpenWhatTheLibraryMakesOfUndef) {
  std::string Strings = "%a = alloca i16\nstore i16 0, ptr %a\n"
                        "%v = load i8, ptr %p\nstore i8 %v, ptr %a\n";
  EXPECT_EQ(rewrite("void @(ptr %p)", Strings + "ret void",
                    Strings + "call i32 @strcmp(ptr %a, ptr %a)\nret void"),
            "new undefined behaviour?");
}

TEST(HostileInputs, ReplaceAWeakConstant) {
  EXPECT_EQ(
      rewrite("i32 @()", "%v = load i32, ptr @weak\nret i32 %v", "ret i32 0"),
      "wrong value");
}

TEST(Effects, ACalleeMayNeverReturn) {
  auto Hoist = [](StringRef Callee) {
    std::string Call = ("call void " + Callee + "()\n").str(),
                Divide = "%r = udiv i32 1, %x\n";
    return rewrite("i32 @(i32 noundef %x)", Call + Divide + "ret i32 %r",
                   Divide + Call + "ret i32 %r");
  };
  EXPECT_EQ(Hoist("@any"), "new undefined behaviour");
  EXPECT_EQ(Hoist("@returns"), "agree");
}

TEST(Effects, WhatADeclarationPromisesHoldsOnBothSides) {
  std::string Set = "call void @set(i32 7)\n";
  EXPECT_EQ(rewrite("void @()", Set + Set + "ret void", Set + "ret void"),
            "agree");
  std::string Between = Set + "load volatile i32, ptr @g\n";
  EXPECT_EQ(
      rewrite("void @()", Between + Set + "ret void", Between + "ret void"),
      "agree");
  EXPECT_EQ(rewrite("void @()", "call void @stop() noreturn\nunreachable",
                    "call void @stop()\nunreachable"),
            "agree");
}

TEST(HostileInputs, AreAsSmallAndAsCrookedAsAllowed) {
  StringRef Byte = "%v = load i8, ptr %p\nret i8 %v",
            Wide = "%w = load i16, ptr %p, align 1\n"
                   "%v = load i8, ptr %p\nret i8 %v",
            Aligned = "%v = load i8, ptr %p, align 2\nret i8 %v";
  EXPECT_EQ(rewrite("i8 @(ptr %p)", Byte, Wide), "new undefined behaviour");
  EXPECT_EQ(rewrite("i8 @(ptr dereferenceable(2) %p)", Byte, Wide), "agree");
  EXPECT_EQ(rewrite("i8 @(ptr %p)", Byte, Aligned), "new undefined behaviour");
  EXPECT_EQ(rewrite("i8 @(ptr align 2 %p)", Byte, Aligned), "agree");
}

TEST(HostileInputs, PointAtGlobals) {
  std::string Stores = "store i32 1, ptr @g\nstore i32 2, ptr %p\n",
              Load = Stores + "%v = load i32, ptr @g\nret i32 %v";
  EXPECT_EQ(rewrite("i32 @(ptr %p)", Load, Stores + "ret i32 1"),
            "wrong value");
  EXPECT_EQ(rewrite("i32 @(ptr noalias %p)", Load, Stores + "ret i32 1"),
            "agree");
}

TEST(HostileInputs, ALoadMayBeSpeculatedDespiteNoAlias) {
  std::string Store = "store i8 0, ptr %p\n";
  EXPECT_EQ(rewrite("i8 @(ptr %p, ptr noalias dereferenceable(1) %q, i1 %c)",
                    Store + "br i1 %c, label %yes, label %no\nno:\nret i8 1\n"
                            "yes:\n%v = load i8, ptr %q\nret i8 %v",
                    Store + "%v = load i8, ptr %q\n"
                            "%r = select i1 %c, i8 %v, i8 1\nret i8 %r"),
            "agree");
}

TEST(HostileInputs, EqualPointersMayBelongToTwoObjects) {
  StringRef Select = "%c = icmp eq ptr %p, %q\n"
                     "%r = select i1 %c, ptr %p, ptr %q\n";
  EXPECT_EQ(rewrite("i8 @(ptr %p, ptr %q)",
                    (Select + "%v = load i8, ptr %r\nret i8 %v").str(),
                    "%v = load i8, ptr %q\nret i8 %v"),
            "new undefined behaviour");
}

TEST(HostileInputs, UndefMayDifferAtEachUse) {
  StringRef Once = "%r = urem i2 %x, 3\nret i2 %r",
            Twice = "%c = icmp eq i2 %x, 3\n%z = zext i1 %c to i2\n"
                    "%r = add i2 %z, %x\nret i2 %r";
  EXPECT_EQ(rewrite("i2 @(i2 %x)", Once, Twice), "wrong value");
  EXPECT_EQ(rewrite("i2 @(i2 noundef %x)", Once, Twice), "agree");
  // One value that is computed from undef, too.
  EXPECT_EQ(rewrite("i8 @()",
                    "%u = urem i8 undef, 3\n%r = xor i8 %u, %u\n"
                    "ret i8 %r",
                    "ret i8 2"),
            "agree");
}

TEST(SolvedInputs, FindTheOneValueThatDiffers) {
  auto Rewrite = [](StringRef Factor, double SolverSeconds) {
    return rewrite("i1 @(i32 %x)",
                   ("%m = mul i32 %x, " + Factor +
                    "\n%c = icmp eq i32 %m, 1592594997\nret i1 %c")
                       .str(),
                   "ret i1 false", {300, SolverSeconds});
  };
  EXPECT_EQ(Rewrite("-1640531535", 0), "agree");
  EXPECT_EQ(Rewrite("-1640531535", 5), "wrong value");
  EXPECT_EQ(Rewrite("-1640531534", 5), "agree");
}

TEST(SolvedInputs, TakeABranchThatNoSampleTakes) {
  auto Body = [](StringRef Rare) {
    return ("%v = load i32, ptr %p\n%m = mul i32 %v, 77777777\n"
            "%c = icmp eq i32 %m, 123456789\n"
            "br i1 %c, label %rare, label %usual\n"
            "usual:\nret i8 0\nrare:\nret i8 " +
            Rare)
        .str();
  };
  EXPECT_EQ(rewrite("i8 @(ptr %p)", Body("1"), Body("2")), "wrong value");
}
