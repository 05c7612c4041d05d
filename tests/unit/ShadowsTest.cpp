//===- ShadowsTest.cpp - Each term against its value ----------------------===//

#include "interpreter/symbolic/Shadows.h"
#include "generators/Families.h"
#include "interpreter/Inputs.h"
#include "interpreter/Interpreter.h"
#include "program/Choices.h"
#include "tests/unit/Testing.h"

using namespace dissent;

/// Calls \p Visit with the terms of a run of each of some generated functions.
static void forEachRun(unsigned PerFamily,
                       function_ref<void(Shadows &)> Visit) {
  Choices Random(testSeed());
  for (const Family *Each : allFamilies()) {
    Case C = generateFunctions(*Each, Random, PerFamily);
    Interpreter Runner(*C.IR, Mode::Witness);
    for (const Function *F : C.entries())
      for (const Input &In : chooseInputs(*F, Random, 2)) {
        Shadows Terms(/*VariesPoison=*/true);
        Runner.run(*F, In, {.StepLimit = 500, .Terms = &Terms});
        Visit(Terms);
      }
  }
}

TEST(Shadows, GiveTheValuesThatTheyStandBeside) {
  unsigned Tested = 0;
  forEachRun(60, [&](Shadows &Terms) {
    Tested += Terms.Tested;
    EXPECT_EQ(Terms.Wrong, 0U);
  });
  EXPECT_GT(Tested, 3000U);
}

TEST(Shadows, MeanTheSameToTheSolver) {
  constexpr unsigned ForEachOperator = 3;
  std::map<std::tuple<Expression::Kind, IntOp, FloatOp>, unsigned> Asked;
  forEachRun(100, [&](Shadows &Terms) {
    for (ExpressionId Id = 0; Id < Terms.Table.size(); ++Id) {
      const Expression &Own = Terms.Table[Id];
      // A division by zero has no value, and ends the run.
      if (Own.Operands.empty() ||
          (Own.Int.isDivision() &&
           Terms.Table[Own.Operands[1]].Value.isZero()) ||
          Asked[{Own.Is, Own.Int.Op, Own.Float.Op}]++ >= ForEachOperator)
        continue;
      // With the input as it was, nothing else can come out.
      Expressions Table = Terms.Table;
      std::vector<ExpressionId> Wanted = {
          Table.compare(CmpInst::ICMP_NE, Id, Table.constant(Own.Value))};
      for (ExpressionId Before = 0; Before < Id; ++Before)
        if (const Expression &Leaf = Terms.Table[Before];
            Leaf.Is == Expression::Variable)
          Wanted.push_back(Table.compare(CmpInst::ICMP_EQ, Before,
                                         Table.constant(Leaf.Value)));
      EXPECT_FALSE(solve(Table, Wanted, 200'000).Values)
          << "kind " << int(Own.Is) << ", integer operator " << int(Own.Int.Op)
          << ", float operator " << int(Own.Float.Op);
    }
  });
  EXPECT_GT(Asked.size(), 60U);
}
