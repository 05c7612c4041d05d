//===- AnnotationsTest.cpp - Which promises are enforced ------------------===//

#include "interpreter/promises/Annotations.h"
#include "interpreter/promises/Withdrawal.h"
#include "tests/unit/Testing.h"
#include <gmock/gmock.h>

using namespace dissent;

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Annotations, TheTableHasAllThatTheLinkedLLVMHas) {
  for (unsigned Kind = Attribute::None + 1; Kind < Attribute::EndAttrKinds;
       ++Kind) {
    StringRef Name = Attribute::getNameFromAttrKind(Attribute::AttrKind(Kind));
    EXPECT_TRUE(findAnnotation(AnnotationKind::Attribute, Name)) << Name.str();
  }
  SmallVector<StringRef> Names;
  LLVMContext Context;
  Context.getMDKindNames(Names);
  for (StringRef Name : Names)
    EXPECT_TRUE(findAnnotation(AnnotationKind::Metadata, Name)) << Name.str();
}

static std::set<std::string> unchecked(StringRef IR) {
  Case C = parse(IR);
  std::set<std::string> Names = withdrawUnchecked(C);
  EXPECT_EQ(verifierComplaint(*C.IR), "");
  EXPECT_THAT(withdrawUnchecked(C), IsEmpty());
  return Names;
}

TEST(Annotations, WhatIsNotListedIsWithdrawn) {
  EXPECT_THAT(unchecked(R"(target datalayout = "e-ni:7"
    declare void @g()
    define void @f() "made-up" {
      call void @g() ["custom"()], !invented !0
      br label %loop
    loop:
      br label %loop, !llvm.loop !1
    }
    !llvm.module.flags = !{!3}
    !0 = !{}
    !1 = distinct !{!1, !2}
    !2 = !{!"llvm.loop.unheard_of"}
    !3 = !{i32 1, !"novel", i32 1})"),
              ElementsAre("!invented", "!llvm.loop.unheard_of", "made-up",
                          "the bundle custom", "the data layout's ni",
                          "the module flag novel"));
}

TEST(Annotations, APromiseStaysWhereItPlainlyHolds) {
  EXPECT_THAT(unchecked(R"(declare noalias ptr @malloc(i64) allocsize(0)
    define i8 @f(ptr captures(none) %p) {
      %q = getelementptr i8, ptr %p, i64 1
      %v = load i8, ptr %q
      ret i8 %v
    })"),
              IsEmpty());
  EXPECT_THAT(unchecked(R"(declare noalias ptr @strchr(ptr, i32) allocsize(1)
    define i64 @f(ptr captures(none) %p) {
      %v = ptrtoint ptr %p to i64
      ret i64 %v
    })"),
              ElementsAre("allocsize", "captures", "noalias"));
}

TEST(Annotations, FeaturesAreWithdrawnApart) {
  Case C = parse(
      R"(define void @f() "target-features"="+sse2,-xyz,+novel" { ret void })");
  EXPECT_THAT(withdrawUnchecked(C), IsEmpty());
  EXPECT_THAT(withdrawUncheckedFeatures(C), ElementsAre("+novel"));
  EXPECT_THAT(printModule(*C.IR), testing::HasSubstr("\"+sse2,-xyz\""));
}
