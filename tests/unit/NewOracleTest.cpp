//===- NewOracleTest.cpp - An oracle from outside -------------------------===//

#include "languages/Languages.h"
#include "oracles/Recheck.h"
#include "program/Files.h"
#include "tests/unit/Testing.h"
#include "triage/Triage.h"
#include <gmock/gmock.h>

using namespace dissent;

/// Objects to an optimizer that turns a multiplication into a shift.
static Opinion judgeShifts(Trial &Run) {
  if (std::optional<Unknown> Why = Run.needOptimizedModule())
    return *Why;
  auto Shifts = [](const Function *F) {
    return F && any_of(instructions(F),
                       std::mem_fn<bool() const>(&Instruction::isShift));
  };
  Opinion Result;
  for (const Function *F : Run.testCase().entries()) {
    Ruling &Own = Result.Rulings[F->getName().str()];
    if (Shifts(F))
      Own.add(Unknown{Drop::Excused, "it shifts already"});
    else if (Shifts(Run.optimized().getFunction(F->getName())))
      Own.add(Failure{.What = Symptom::ChangedIR,
                      .Function = F->getName().str(),
                      .Signature = "adds a shift"});
    else
      Own.add(Passes());
  }
  return Result;
}

static const Oracle ShiftOracle{
    .Name = "shifts", .Where = Stage::Opt, .Judge = judgeShifts};

TEST(NewOracle, IsJudgedBlamedReducedAndRechecked) {
  addOracle(ShiftOracle);
  Compiler Tools = cantFail(Compiler::open({}));
  Case C = parse(R"(
    define i32 @scales(i32 %x, i32 %y) {
      %sum = add i32 %x, %y
      %product = mul i32 %sum, 8
      %mixed = xor i32 %product, %y
      ret i32 %mixed
    }
    define i32 @shifts(i32 %x) {
      %half = lshr i32 %x, 1
      ret i32 %half
    })");
  C.Options.Passes = "sroa,instcombine,adce";
  Trial Run(Tools, C, fullJudgement(C));
  Judgement Result = languageOf(C).judge(Run);
  ASSERT_EQ(Result.Failures.size(), 1U);
  EXPECT_EQ(Result.Failures[0].By, &ShiftOracle);
  EXPECT_EQ(Result.dropped(Result.Functions[1]).at(Drop::Excused),
            "it shifts already");

  ScratchFolder Campaign;
  Triage Findings({}, reproducerFor({}), Campaign.path());
  Incident Seen{Tools, C.clone(), Result.Failures[0]};
  Admission First = Findings.admit(languageOf(C), Seen, {.Seconds = 60});
  ASSERT_EQ(First.Is, Admission::New);
  EXPECT_EQ(First.Bug->Why.Culprit, "instcombine");
  EXPECT_EQ(First.Bug->Instructions, 2U);
  EXPECT_EQ(Findings.admit(languageOf(C), Seen, {.Seconds = 60}).Is,
            Admission::Known);

  std::string Folder = Store::at(Campaign.path()).pathOf(First.Bug->Id);
  Failure Stored =
      cantFail(cantFail(readFinding(Folder, true)).failures(irOracles()))
          .front();
  Case Reduced = cantFail(loadCase(Folder + "/reduced.ll", {}, Tools));
  EXPECT_TRUE(recheck(Stored, Reduced, Tools).failure());
  Reduced.Options.Passes = "sroa";
  EXPECT_TRUE(recheck(Stored, Reduced, Tools).passes());
  Reduced.Options.Passes = "no-such-pass";
  EXPECT_TRUE(recheck(Stored, Reduced, Tools).unknown());
  removeOracle(ShiftOracle);
}
