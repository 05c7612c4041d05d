//===- KinshipTest.cpp - Are these two failures one bug? ------------------===//

#include "triage/identity/Kinship.h"
#include "tests/unit/Testing.h"

using namespace dissent;
using enum CureEffect;
using enum Kinship;

static Case functionOf(StringRef Body) {
  return parse(("define i8 @f(i8 %x) {\n" + Body + "\nret i8 %r\n}").str());
}

/// A pass has dropped the one instruction, \p Opcode.
static Finding miscompileOf(StringRef Opcode) {
  Case Before = functionOf("%r = " + Opcode.str() + " i8 %x, 3");
  Case After = parse("define i8 @f(i8 %x) { ret i8 %x }");
  return {.Id = Opcode.str(),
          .VerdictName = "mismatch",
          .StageName = "opt",
          .SymptomName = "wrong value",
          .Why = describeCause("gvn", {}, Before.IR.get(), After.IR.get())};
}

static Finding crashOf(StringRef Opcode, Symptom What, StringRef Message) {
  Case Before = functionOf("%r = " + Opcode.str() + " i8 %x, 3");
  return {.Id = Opcode.str(),
          .VerdictName = "crash",
          .StageName = "opt",
          .SymptomName = name(What).str(),
          .Why =
              describeCause("gvn", {.What = What, .Signature = Message.str()},
                            Before.IR.get(), nullptr)};
}

static Kinship kinship(const Finding &Known, const Finding &New,
                       CureEffect Effect, bool IsReduced = true,
                       bool StillFails = true) {
  return kinshipOf(Known, New, IsReduced,
                   {[&] { return StillFails; }, [&] { return Effect; }});
}

TEST(Kinship, TheCureOfAFoldDecides) {
  Finding Known = miscompileOf("lshr");
  EXPECT_EQ(kinship(Known, miscompileOf("udiv"), CuredByFold), Same);
  EXPECT_EQ(kinship(Known, miscompileOf("lshr"), NotCuredByFold), Resembles);
}

TEST(Kinship, AGateTakesALikenessBesides) {
  Finding Known = miscompileOf("lshr");
  EXPECT_EQ(kinship(Known, miscompileOf("lshr"), CuredByGate), Same);
  EXPECT_EQ(kinship(Known, miscompileOf("udiv"), CuredByGate), Unrelated);
  EXPECT_EQ(kinship(Known, miscompileOf("lshr"), NotCuredByGate), Resembles);
  EXPECT_NE(
      kinship(Known, miscompileOf("lshr"), CuredByGate, /*IsReduced=*/false),
      Same);
}

TEST(Kinship, AResemblanceNeverExcuses) {
  Finding Known = miscompileOf("lshr");
  EXPECT_EQ(kinship(Known, miscompileOf("lshr"), Unclear), Indistinct);
  EXPECT_EQ(kinship(Known, miscompileOf("ashr"), Unclear), Resembles);
}

TEST(Kinship, AFixedBugExcusesNothing) {
  Finding Known = miscompileOf("lshr");
  Known.Fingerprint = "the same case";
  EXPECT_EQ(kinship(Known, Known, Unclear), Same);
  EXPECT_EQ(kinship(Known, Known, CuredByFold, /*IsReduced=*/true,
                    /*StillFails=*/false),
            Unrelated);
}

TEST(Kinship, NothingExcusesWhatIsGraver) {
  Finding Firm = miscompileOf("lshr"), Doubtful = Firm, Old = Firm;
  Doubtful.Doubt = "only QEMU has run the code";
  Old.Baseline = PreExisting;
  EXPECT_EQ(kinship(Doubtful, Firm, CuredByFold), Unrelated);
  EXPECT_EQ(kinship(Old, Firm, CuredByFold), Unrelated);
  EXPECT_EQ(kinship(Firm, Doubtful, CuredByFold), Same);
}

TEST(Kinship, ADoubtsWordingJoinsNothing) {
  Finding Known = miscompileOf("lshr"), New = miscompileOf("udiv");
  Known.Doubt = New.Doubt = "only QEMU has run the code";
  EXPECT_EQ(kinship(Known, New, Unclear), Unrelated);
}

TEST(Kinship, ACrashExcusesNoWrongCode) {
  EXPECT_EQ(kinship(crashOf("lshr", Symptom::Crash, "Assertion `A' failed"),
                    miscompileOf("lshr"), CuredByFold),
            Unrelated);
}

TEST(Kinship, AGenericMessageCountsOnlyWithItsOperations) {
  auto Invalid = [](StringRef Opcode) {
    return crashOf(Opcode, Symptom::InvalidIR,
                   "invalid IR: Instruction does not dominate all uses!");
  };
  EXPECT_EQ(kinship(Invalid("lshr"), Invalid("lshr"), Unclear), Same);
  EXPECT_NE(kinship(Invalid("lshr"), Invalid("udiv"), Unclear), Same);
  EXPECT_NE(
      kinship(Invalid("lshr"), Invalid("lshr"), Unclear, /*IsReduced=*/false),
      Same);
}

TEST(Kinship, AnAssertionIsOneBugUnlessACureSaysOtherwise) {
  auto Asserts = [](StringRef Opcode) {
    return crashOf(Opcode, Symptom::Crash,
                   "Assertion `Width > 1 && \"too narrow\"' failed");
  };
  EXPECT_EQ(kinship(Asserts("lshr"), Asserts("udiv"), Unclear), Same);
  EXPECT_NE(kinship(Asserts("lshr"), Asserts("udiv"), NotCuredByFold), Same);
}

TEST(Kinship, RecordsStandInForExperiments) {
  Finding Known = miscompileOf("lshr"), New = miscompileOf("lshr");
  New.Id = "other";
  EXPECT_FALSE(isSameOnRecord(Known, New));
  Known.Cure = New.Cure = "build:1";
  EXPECT_TRUE(isSameOnRecord(Known, New));
  New.NotSameAs = {Known.Id};
  EXPECT_FALSE(isSameOnRecord(Known, New));
  New.NotSameAs = {};
  New.Cure = "build:2";
  EXPECT_FALSE(isSameOnRecord(Known, New));
}
