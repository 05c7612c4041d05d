//===- UnchangedTest.cpp - Functions that were left alone -----------------===//

#include "oracles/compare/Unchanged.h"
#include "program/CaseFile.h"
#include "tests/unit/Testing.h"

using namespace dissent;

TEST(Unchanged, SeesEachKindOfChange) {
  std::string Text = R"(
    @g = global i32 1
    define internal i32 @callee(i32 %x) {
      %y = add i32 %x, 2
      ret i32 %y
    }
    define i32 @f(i1 %c, i32 %x) {
    entry:
      br i1 %c, label %then, label %join
    then:
      %g = load i32, ptr @g, align 4
      br label %join
    join:
      %p = phi i32 [ 3, %entry ], [ %x, %then ]
      %r = call i32 @callee(i32 %p)
      ret i32 %r
    })";
  LLVMContext Context;
  std::unique_ptr<Module> Before = cantFail(parseModule(Text, Context));
  auto SameAfter = [&](StringRef Old, StringRef New) {
    std::string Edited = Text;
    Edited.replace(Text.find(Old), Old.size(), New);
    return isUnchanged(
        *Before->getFunction("f"),
        *cantFail(parseModule(Edited, Context))->getFunction("f"));
  };
  EXPECT_TRUE(SameAfter("%g = ", "%renamed = "));
  EXPECT_FALSE(SameAfter("i32 1", "i32 0"));
  EXPECT_FALSE(SameAfter("add", "add nsw"));
  EXPECT_FALSE(SameAfter("align 4", "align 8"));
  EXPECT_FALSE(SameAfter("align 4", "align 4, !noundef !{}"));
  EXPECT_FALSE(
      SameAfter("3, %entry ], [ %x, %then", "3, %then ], [ %x, %entry"));
  EXPECT_FALSE(SameAfter("(i32 %p)", "(i32 noundef %p)"));
  EXPECT_FALSE(SameAfter("(i32 %p)", "(i32 %x)"));
  EXPECT_FALSE(SameAfter("i1 %c,", "i1 noundef %c,"));
  EXPECT_FALSE(SameAfter("define i32 @f", "define noundef i32 @f"));
  EXPECT_FALSE(SameAfter("%c, i32 %x)", "%c, i32 %x) memory(none)"));
}
