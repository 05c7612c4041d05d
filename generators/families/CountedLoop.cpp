//===- CountedLoop.cpp - Loops of every form ------------------------------===//

#include "generators/families/CountedLoop.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace dissent;

CountedLoop::CountedLoop(Builder &B, const LoopCounter &Counter, LoopForm Form)
    : B(B), Counter(Counter), Form(Form), Preheader(B.GetInsertBlock()),
      Header(B.newBlock("loop")), After(B.newBlock("after")),
      OuterPool(B.pool()) {
  if (Form == LoopForm::Guarded)
    testOrLeave(Counter.Start, Header);
  else
    B.CreateBr(Header);
  B.SetInsertPoint(Header);
  Index = B.keep(B.CreatePHI(Counter.Start->getType(), 2, "i"));
  Index->addIncoming(Counter.Start, Preheader);
  if (Form == LoopForm::While) {
    BasicBlock *Body = B.newBlock("body");
    testOrLeave(Index, Body);
    B.SetInsertPoint(Body);
  }
}

void CountedLoop::testOrLeave(Value *Tested, BasicBlock *Onward) {
  Exits.emplace_back(B.GetInsertBlock(), Carried);
  bool Inverted = B.Random.chance(30);
  auto *Test = cast<CmpInst>(
      B.CreateCmp(Inverted ? CmpInst::getInversePredicate(Counter.Continues)
                           : Counter.Continues,
                  Tested, Counter.End));
  if (B.Random.chance(15))
    Test->swapOperands();
  B.CreateCondBr(Test, Inverted ? After : Onward, Inverted ? Onward : After);
}

Value *CountedLoop::invariant(Type *Ty) {
  if (B.Random.chance(40))
    return B.constant(Ty);
  Value *Found = B.find([&](Value *V) {
    return V->getType() == Ty &&
           (isa<Argument>(V) || is_contained(OuterPool, V));
  });
  return Found ? Found : B.addParameter(Ty);
}

PHINode *CountedLoop::carry(Value *Initial) {
  PHINode *Phi = PHINode::Create(Initial->getType(), 2);
  Phi->insertInto(Header, B.Random.chance(50) ? Header->begin()
                                              : Header->getFirstNonPHIIt());
  Phi->addIncoming(Initial, Preheader);
  Phis.push_back(Phi);
  Carried.push_back(B.decorate(Phi));
  return Phi;
}

void CountedLoop::leaveIf(Value *Condition) {
  Exits.emplace_back(B.GetInsertBlock(), Carried);
  BasicBlock *Onward = B.newBlock("stay");
  B.CreateCondBr(Condition, After, Onward);
  B.SetInsertPoint(Onward);
}

Value *CountedLoop::advance() {
  if (Index->getType()->isPointerTy())
    return B.decorate(B.CreatePtrAdd(Index, Counter.Step));
  auto *Next =
      cast<Instruction>(B.CreateBinOp(Counter.Advance, Index, Counter.Step));
  if (isa<OverflowingBinaryOperator>(Next)) {
    Next->setHasNoSignedWrap(Counter.NoSignedWrap);
    Next->setHasNoUnsignedWrap(Counter.NoUnsignedWrap);
  }
  return Next;
}

void CountedLoop::mergeExits() {
  for (auto [Slot, Phi] : enumerate(Phis)) {
    SmallVector<std::pair<Value *, BasicBlock *>> Edges;
    for (const auto &[From, Known] : Exits)
      Edges.emplace_back(Slot < Known.size() ? Known[Slot]
                         : From == Preheader
                             ? Phi->getIncomingValueForBlock(Preheader)
                             : Phi,
                         From);
    if (Edges.size() == 1 && B.Random.chance(50)) {
      Carried[Slot] = Edges.front().first;
      continue;
    }
    PHINode *Final = B.CreatePHI(Phi->getType(), Edges.size());
    addIncomingShuffled(B.Random, *Final, std::move(Edges));
    Carried[Slot] = B.decorate(Final);
  }
}

Instruction *CountedLoop::close() {
  Value *Next = advance();
  BasicBlock *Latch = B.GetInsertBlock();
  if (Form == LoopForm::While)
    B.CreateBr(Header);
  else
    testOrLeave(Form == LoopForm::DoWhileLagging ? Index : Next, Header);
  Index->addIncoming(Next, Latch);
  for (auto [Phi, Again] : zip_equal(Phis, Carried))
    addIncomingShuffled(
        B.Random, *Phi,
        {{Phi->removeIncomingValue(Preheader, false), Preheader},
         {Again, Latch}});
  // The body dominates what follows only if the latch is the one way out.
  if (Exits.size() > 1 || Form == LoopForm::While)
    B.forget(OuterPool.size());
  After->moveAfter(&Latch->getParent()->back());
  B.SetInsertPoint(After);
  mergeExits();
  return Latch->getTerminator();
}

void dissent::addLoopHint(Instruction &Latch, StringRef Name,
                          Constant *Setting) {
  LLVMContext &Context = Latch.getContext();
  SmallVector<Metadata *> Parts = {
      MDString::get(Context, ("llvm.loop." + Name).str())};
  if (Setting)
    Parts.push_back(ConstantAsMetadata::get(Setting));
  Latch.setMetadata(LLVMContext::MD_loop,
                    makePostTransformationMetadata(
                        Context, Latch.getMetadata(LLVMContext::MD_loop), {},
                        MDNode::get(Context, Parts)));
}
