//===- Questions.cpp - Comparisons for a pass to answer -------------------===//
//
// A pass that has learnt a wrong fact does no harm until something asks for it.
// Many questions fit into one function, so none needs a neighbour of its own.
//
//===----------------------------------------------------------------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"

#include "llvm/IR/NoFolder.h"

using namespace dissent;

/// One near a constant of the function, or else an edge.
static Constant *chooseBound(Type *Ty, ArrayRef<Constant *> Own,
                             Choices &Random) {
  if (Random.chance(40))
    return Constant::getNullValue(Ty);
  if (Ty->isFPOrFPVectorTy())
    return ConstantFP::get(
        Ty, chooseFloat(Random, Ty->getScalarType()->getFltSemantics()));
  unsigned Bits = Ty->getScalarSizeInBits();
  const auto *Near =
      Own.empty() ? nullptr : dyn_cast<ConstantInt>(Random.pick(Own));
  return ConstantInt::get(Ty, Near && Random.chance(70)
                                  ? Near->getValue().sextOrTrunc(Bits) +
                                        Random.below(3) - 1
                                  : chooseInteger(Random, Bits));
}

void dissent::addQuestions(Function &F, Choices &Random) {
  constexpr unsigned Questions = 6;
  DominatorTree Dominators(F);
  SmallVector<Value *> Values(make_pointer_range(F.args()));
  SmallVector<Instruction *> Ends;
  for (Instruction &I : instructions(F))
    if (!I.isTerminator())
      Values.push_back(&I);
    else if (isMutable(I))
      Ends.push_back(&I);
  erase_if(Values, [](Value *V) {
    return !isPlainNumber(V->getType()) || V->getType()->isIntOrIntVectorTy(1);
  });
  if (Ends.empty())
    return;
  auto Constants = to_vector(constantsOf(F).keys());
  Value *Answers = nullptr;
  for (unsigned Left = Questions; Left; --Left) {
    Instruction *End = Random.pick(Ends);
    auto Known = to_vector(make_filter_range(
        Values, [&](Value *V) { return Dominators.dominates(V, End); }));
    if (Known.empty())
      continue;
    Value *About = Random.pick(Known), *Other = Random.pick(Known);
    Type *Ty = About->getType();
    if (Other == About || Other->getType() != Ty || Random.chance(50))
      Other = chooseBound(Ty, Constants, Random);
    IRBuilder<NoFolder> B(End);
    if (!Answers)
      Answers = newParameter(B.getPtrTy());
    Value *Answer =
        B.CreateCmp(Random.pick(to_vector(Ty->isFPOrFPVectorTy()
                                              ? CmpInst::FCmpPredicates()
                                              : CmpInst::ICmpPredicates())),
                    About, Other);
    B.CreateAlignedStore(
        B.CreateZExt(Answer, Ty->getWithNewType(B.getInt8Ty())), Answers,
        Align(1), /*isVolatile=*/true);
  }
}
