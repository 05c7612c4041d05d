//===- OlderBug.cpp - A bug that a patch has only led to ------------------===//

#include "triage/identity/OlderBug.h"
#include "generators/Generator.h"
#include "generators/neighbours/Neighbours.h"
#include "oracles/baseline/Baseline.h"
#include "toolchain/Pipeline.h"
#include "triage/reduce/Edits.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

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

/// The same failure, of \p Form. It has yet to be seen there.
static FailingCase standIn(const FailingCase &Reduced, Case Form) {
  return {Reduced.tools(), std::move(Form), Reduced.failure(),
          wallSeconds() + Reduced.secondsLeft()};
}

static bool tryForm(FailingCase &Reduced, Case Form) {
  FailingCase Other = standIn(Reduced, Reduced.current().clone());
  if (!Other.adopt(std::move(Form)) ||
      Other.failure().Mechanism != Reduced.failure().Mechanism ||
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

/// What is wrong for any value was wrong for that of \p I, and the baseline has
/// escaped by luck.
static bool tryParameter(FailingCase &Reduced, const Instruction &I,
                         Constant *Seen) {
  if (!Seen || !I.getFunction()->use_empty())
    return false;
  CaseEditor Edited(Reduced.current());
  Edited.passIn(Edited[&I], Seen);
  return tryForm(Reduced, Edited.finish());
}

/// Moves what follows \p I in its block to a function that no pass changes.
static Function *hideRest(Instruction &I) {
  BasicBlock *Block = I.getParent();
  if (isa<PHINode>(I.getNextNode()) || Block->isEHPad() ||
      Block->getTerminatingMustTailCall())
    return nullptr;
  BasicBlock *Rest = Block->splitBasicBlock(I.getNextNode());
  Rest->splitBasicBlock(Rest->getTerminator());
  Function *Hidden = CodeExtractor(Rest).extractCodeRegion(
      CodeExtractorAnalysisCache(*I.getFunction()));
  if (Hidden) {
    Hidden->setLinkage(GlobalValue::ExternalLinkage);
    Hidden->setAttributes({});
    Hidden->addFnAttr(Attribute::NoInline);
    Hidden->addFnAttr(Attribute::OptimizeNone);
  }
  return Hidden;
}

/// Undoes that, once its caller has been optimized.
static bool restoreRest(Function *Hidden) {
  auto *Call = Hidden && Hidden->hasOneUse()
                   ? dyn_cast<CallInst>(Hidden->user_back())
                   : nullptr;
  if (!Call)
    return false;
  Function &F = *Call->getFunction();
  SmallVector<AllocaInst *> Results;
  for (Value *Given : Call->args())
    if (auto *Slot = dyn_cast<AllocaInst>(Given);
        Slot && !is_contained(Results, Slot))
      Results.push_back(Slot);
  if (InlineFunctionInfo Info; !InlineFunction(*Call, Info).isSuccess())
    return false;
  Hidden->eraseFromParent();
  erase_if(Results, std::not_fn(isAllocaPromotable));
  DominatorTree Tree(F);
  PromoteMemToReg(Results, Tree);
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
  return true;
}

/// Has the passes work up to \p I only. If the baseline then does the wrong
/// rewrite, the patch came before that.
static bool tryHalfway(FailingCase &Reduced, const Instruction &I) {
  CaseEditor Edited(Reduced.current());
  const Function *Hidden = hideRest(*Edited[&I]);
  if (!Hidden || !verifierComplaint(*Edited.Copy.IR).empty())
    return false;
  std::string Name = Hidden->getName().str();
  FailingCase Half = standIn(Reduced, std::move(Edited.Copy));
  std::optional<Case> Form = Half.after(Reduced.current().Options.Passes);
  // What has gone wrong so far is the patch's own doing.
  return Form && restoreRest(Form->IR->getFunction(Name)) &&
         !Half.recheck(Half.current().clone(), FailingCase::Related)
              .failure() &&
         tryForm(Reduced, std::move(*Form));
}

bool dissent::moveToOlderForm(FailingCase &Reduced) {
  if (!isWorthAsking(Reduced))
    return false;
  if (tryLaterPasses(Reduced))
    return true;
  Observations Seen = observe(Reduced.current(), Reduced.effort().MainSteps);
  for (const Function *F : Reduced.current().entries())
    for (const Instruction &I : instructions(*F))
      if (!I.use_empty() && I.getType()->isSized() && !I.isTerminator() &&
          !I.isEHPad() &&
          (tryParameter(Reduced, I, Seen.Values.lookup(&I)) ||
           tryHalfway(Reduced, I)))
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
