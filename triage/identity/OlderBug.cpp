//===- OlderBug.cpp - A bug that a patch has only led to ------------------===//

#include "triage/identity/OlderBug.h"
#include "generators/Generator.h"
#include "generators/neighbours/Neighbours.h"
#include "oracles/baseline/Baseline.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"
#include "triage/reduce/Edits.h"

using namespace dissent;

/// In instructions, and in passes. More has not been reduced.
static constexpr size_t MostSize = 40, MostSteps = 6;

static bool isWorthAsking(const FailingCase &Reduced) {
  const Case &C = Reduced.current();
  const Failure &Found = Reduced.failure();
  return C.IR && !Found.needsSourceOf(C) && !C.hasMain() &&
         C.size() <= MostSize && !Found.By->JudgesChange &&
         Found.What < Symptom::Hang;
}

/// The functions that the optimizer has made of \p Failing, without names.
static std::string outputOf(const FailingCase &Failing) {
  LLVMContext Context;
  std::unique_ptr<Module> M =
      expectedToOptional(parseModule(Failing.optimized(), Context))
          .value_or(nullptr);
  if (!M)
    return Failing.optimized();
  std::string Text;
  raw_string_ostream OS(Text);
  for (Function &F : *M) {
    for (Instruction &I : instructions(F))
      I.setName("");
    for (const Instruction &I : instructions(F))
      OS << I << '\n';
  }
  return Text;
}

/// With \p KeepsOutput, only if the wrong output is the same as before.
static bool tryForm(FailingCase &Reduced, Case Form, bool KeepsOutput = false) {
  FailingCase Other(Reduced.tools(), Reduced.current().clone(),
                    Reduced.failure(), wallSeconds() + Reduced.secondsLeft());
  if (!Other.adopt(std::move(Form)) ||
      Other.failure().Mechanism != Reduced.failure().Mechanism ||
      (KeepsOutput && outputOf(Other) != outputOf(Reduced)) ||
      !showsOnBaseline(Other.tools(), Other.current(), Other.failure())
           .failure())
    return false;
  auto Conditions = std::exchange(Reduced.Conditions, {});
  if (Reduced.adopt(Other.current().clone()))
    return true;
  Reduced.Conditions = std::move(Conditions);
  return false;
}

static bool tryLaterPasses(FailingCase &Reduced) {
  std::vector<PipelineStep> All =
      parsePipeline(Reduced.current().Options.Passes);
  ArrayRef<PipelineStep> Steps = All;
  // After all of them, there is still the code generator.
  for (size_t Done = 1; Done <= Steps.size() && Steps.size() <= MostSteps;
       ++Done)
    if (std::optional<Case> Rest =
            Reduced.after(printPipeline(Steps.take_front(Done)))) {
      Rest->Options.Passes = printPipeline(Steps.drop_front(Done));
      if (tryForm(Reduced, std::move(*Rest)))
        return true;
    }
  return false;
}

static bool tryWithout(FailingCase &Reduced, const Instruction &I,
                       Constant *Seen) {
  const Function &F = *I.getFunction();
  // What is wrong for any value was wrong for this one, and the baseline has
  // escaped by luck.
  CaseEditor General(Reduced.current());
  Function *New = General.reshape(General[&F], F.getReturnType(),
                                  to_vector(seq<unsigned>(F.arg_size())), Seen);
  General.replace(General[&I], New->getArg(F.arg_size()));
  if (tryForm(Reduced, General.finish()))
    return true;
  // The patch may have folded it. If the output differs, it has rather widened
  // a wrong fold of constants.
  CaseEditor Folded(Reduced.current());
  Folded.replace(Folded[&I], Seen);
  return tryForm(Reduced, Folded.finish(), /*KeepsOutput=*/true);
}

bool dissent::moveToOlderForm(FailingCase &Reduced) {
  if (!isWorthAsking(Reduced))
    return false;
  if (tryLaterPasses(Reduced))
    return true;
  Observations Seen = observe(Reduced.current(), Reduced.effort().MainSteps);
  for (const Function *F : Reduced.current().entries())
    for (const Instruction &I : instructions(*F))
      if (Constant *Own = Seen.Values.lookup(&I);
          Own && F->use_empty() && !I.use_empty() && !I.isTerminator() &&
          !I.isEHPad() && tryWithout(Reduced, I, Own))
        return true;
  return false;
}

bool dissent::assertsNearby(const FailingCase &Reduced) {
  constexpr size_t MostEdits = 600, InBatch = 30;
  if (!isWorthAsking(Reduced) ||
      !StringRef(Reduced.failure().Signature).starts_with("Assertion"))
    return false;
  for (size_t Next = 0, End = MostEdits; Next < End && !Reduced.outOfTime();) {
    Case Batch = Reduced.current().clone();
    Neighbours Near(*Batch.IR);
    End = std::min(End, Near.count(EditKind::Change));
    for (size_t Last = std::min(End, Next + InBatch); Next < Last; ++Next)
      Near.add(EditKind::Change, Next);
    keepExpressible(Batch, Reduced.tools().release());
    if (showsOnBaseline(Reduced.tools(), Batch, Reduced.failure()).failure())
      return true;
  }
  return false;
}
