//===- Bystanders.cpp - Code that has no part in a wrong value ------------===//

#include "languages/ir/title/Bystanders.h"
#include "oracles/Pair.h"
#include "program/CaseFile.h"
#include "program/Files.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// Gives false if \p I has no value that could be poison.
static bool makePoison(Instruction &I) {
  if (isa<StoreInst>(I))
    I.setOperand(0, PoisonValue::get(I.getOperand(0)->getType()));
  else if (I.getType()->isSized())
    I.replaceAllUsesWith(PoisonValue::get(I.getType()));
  else
    return false;
  return verifierComplaint(*I.getModule()).empty();
}

Bystanders dissent::findBystanders(const Case &Source, const Module &After,
                                   const Failure &Found) {
  Bystanders Idle;
  if (Found.By != &InterpreterOracle || Found.Part == OutcomePart::Other)
    return Idle;
  constexpr double Seconds = 1;
  double Deadline = wallSeconds() + Seconds;
  std::string Target = writeBitcode(After);
  for (const Function &F : *Source.IR)
    for (const Instruction &I : instructions(F)) {
      if (wallSeconds() > Deadline)
        return {};
      ValueToValueMapTy Copies;
      std::unique_ptr<Module> Weaker = CloneModule(*Source.IR, Copies);
      if (!makePoison(*cast<Instruction>(Copies[&I])))
        continue;
      Answer Given =
          Pair{Source.with(std::move(Weaker)), Target}.judge(Found.Function);
      if (Given.failure() && Given.failure()->Place == Found.Place)
        Idle.insert(&I);
    }
  return Idle;
}
