//===- EditsTest.cpp - The steps of a reduction ---------------------------===//

#include "triage/reduce/Edits.h"
#include "tests/unit/Testing.h"

using namespace dissent;

/// Whether the function that does \p Work has `strictfp` after every edit of
/// attributes.
static bool keepsStrictFP(const Twine &Work) {
  Case C = parse(
      ("define float @f(float %x) strictfp { %r = " + Work + " ret float %r }")
          .str());
  Edits Listed;
  for (const Reduction &Kind : simplifications())
    if (Kind.Name == "attributes")
      Kind.List(C, Observations(), Listed);
  CaseEditor D(C);
  for (const Edit &Step : Listed)
    Step(D);
  return D.finish().IR->getFunction("f")->hasFnAttribute(Attribute::StrictFP);
}

TEST(Edits, KeepStrictFPAroundConstrainedIntrinsics) {
  EXPECT_TRUE(
      keepsStrictFP("call float @llvm.experimental.constrained.ceil("
                    "float %x, metadata !\"fpexcept.ignore\") strictfp"));
  EXPECT_FALSE(keepsStrictFP("fneg float %x"));
}
