//===- Unchanged.cpp - Functions that the optimizer left alone ------------===//

#include "oracles/compare/Unchanged.h"
#include "oracles/compare/Refinement.h"

using namespace dissent;

namespace {
/// LLVM's FunctionComparator would take each global of the other module for a
/// different one.
class Matcher {
public:
  bool same(const Value *Before, const Value *After);

private:
  bool sameFunction(const Function &Before, const Function &After);
  bool sameGlobal(const GlobalVariable &Before, const GlobalVariable &After);
  bool sameOperands(const User &Before, const User &After);
  bool sameInstruction(const Instruction &Before, const Instruction &After);

  bool sameMetadata(const Metadata *Before, const Metadata *After);

  DenseMap<const void *, const void *> Counterparts;
};
} // namespace

bool Matcher::sameOperands(const User &Before, const User &After) {
  return equal(Before.operand_values(), After.operand_values(),
               [&](const Value *A, const Value *B) { return same(A, B); });
}

/// Reading a module makes each distinct node anew.
bool Matcher::sameMetadata(const Metadata *Before, const Metadata *After) {
  const auto *Old = dyn_cast_or_null<MDNode>(Before),
             *New = dyn_cast_or_null<MDNode>(After);
  if (Before == After || !Old || !New)
    return Before == After;
  if (!isa<MDTuple>(Old) || !isa<MDTuple>(New))
    return Old->getMetadataID() == New->getMetadataID(); // Debug information.
  auto [Entry, IsNew] = Counterparts.try_emplace(Before, After);
  if (!IsNew)
    return Entry->second == After;
  // Two scopes that have become one are a change too.
  if (Old->isDistinct() != New->isDistinct() ||
      (New->isDistinct() && !Counterparts.try_emplace(After, Before).second))
    return false;
  return equal(
      Old->operands(), New->operands(),
      [&](const Metadata *A, const Metadata *B) { return sameMetadata(A, B); });
}

static bool sameAttributes(AttributeSet Before, AttributeSet After) {
  return Before == After || equal(Before, After, [](Attribute A, Attribute B) {
           return A == B ||
                  (A.isTypeAttribute() && B.hasAttribute(A.getKindAsEnum()) &&
                   sameShape(A.getValueAsType(), B.getValueAsType()));
         });
}

/// As Instruction::isSameOperationAs, which tells structs by their names.
static bool sameOperation(const Instruction &Before, const Instruction &After) {
  if (Before.hasSameSpecialState(&After))
    return true;
  if (const auto *Slot = dyn_cast<AllocaInst>(&Before))
    return Slot->getAlign() == cast<AllocaInst>(After).getAlign() &&
           sameShape(Slot->getAllocatedType(),
                     cast<AllocaInst>(After).getAllocatedType());
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&Before))
    return sameShape(GEP->getSourceElementType(),
                     cast<GetElementPtrInst>(After).getSourceElementType());
  const auto *Old = dyn_cast<CallInst>(&Before),
             *New = dyn_cast<CallInst>(&After);
  return Old && Old->getTailCallKind() == New->getTailCallKind() &&
         Old->getCallingConv() == New->getCallingConv() &&
         Old->hasIdenticalOperandBundleSchema(*New) &&
         equal(Old->getAttributes(), New->getAttributes(), sameAttributes);
}

bool Matcher::sameInstruction(const Instruction &Before,
                              const Instruction &After) {
  SmallVector<std::pair<unsigned, MDNode *>, 2> Old, New;
  Before.getAllMetadataOtherThanDebugLoc(Old);
  After.getAllMetadataOtherThanDebugLoc(New);
  const auto *Phi = dyn_cast<PHINode>(&Before);
  return same(&Before, &After) && sameOperation(Before, After) &&
         Before.hasSameSubclassOptionalData(&After) &&
         llvm::equal(Old, New,
                     [&](auto A, auto B) {
                       return A.first == B.first &&
                              sameMetadata(A.second, B.second);
                     }) &&
         sameOperands(Before, After) &&
         (!Phi ||
          equal(Phi->blocks(), cast<PHINode>(After).blocks(),
                [&](const Value *A, const Value *B) { return same(A, B); }));
}

bool Matcher::sameFunction(const Function &Before, const Function &After) {
  if (!sameShape(Before.getFunctionType(), After.getFunctionType()) ||
      Before.getCallingConv() != After.getCallingConv())
    return false;
  // `-mcpu` adds attributes that are strings, and says nothing by them.
  auto Promises = [](const Function &F) {
    return make_filter_range(F.getAttributes().getFnAttrs(), [](Attribute A) {
      return !A.isStringAttribute() ||
             !A.getKindAsString().starts_with("target-");
    });
  };
  AttributeList Old = Before.getAttributes(), New = After.getAttributes();
  for (const Argument &Parameter : Before.args())
    if (unsigned Index = Parameter.getArgNo();
        !sameAttributes(Old.getParamAttrs(Index), New.getParamAttrs(Index)) ||
        !same(&Parameter, After.getArg(Index)))
      return false;
  return Old.getRetAttrs() == New.getRetAttrs() &&
         equal(Promises(Before), Promises(After)) &&
         equal(Before, After, [&](const BasicBlock &A, const BasicBlock &B) {
           return same(&A, &B) &&
                  equal(A, B, [&](const Instruction &I, const Instruction &J) {
                    return sameInstruction(I, J);
                  });
         });
}

bool Matcher::sameGlobal(const GlobalVariable &Before,
                         const GlobalVariable &After) {
  return sameShape(Before.getValueType(), After.getValueType()) &&
         Before.isConstant() == After.isConstant() &&
         Before.getAlign() == After.getAlign() &&
         Before.getLinkage() == After.getLinkage() &&
         sameOperands(Before, After);
}

bool Matcher::same(const Value *Before, const Value *After) {
  if (Before == After)
    return true;
  auto [Entry, IsNew] = Counterparts.try_emplace(Before, After);
  if (!IsNew)
    return Entry->second == After;
  if (Before->getValueID() != After->getValueID() ||
      !sameShape(Before->getType(), After->getType()))
    return false;
  if (isa<GlobalValue>(Before) && Before->getName() != After->getName())
    return false;
  if (const auto *F = dyn_cast<Function>(Before))
    return sameFunction(*F, *cast<Function>(After));
  if (const auto *G = dyn_cast<GlobalVariable>(Before))
    return sameGlobal(*G, *cast<GlobalVariable>(After));
  if (const auto *Wrapped = dyn_cast<MetadataAsValue>(Before))
    return sameMetadata(Wrapped->getMetadata(),
                        cast<MetadataAsValue>(After)->getMetadata());
  if (const auto *Old = dyn_cast<ConstantExpr>(Before)) {
    const auto *New = cast<ConstantExpr>(After);
    const auto *GEP = dyn_cast<GEPOperator>(Old);
    return Old->getOpcode() == New->getOpcode() &&
           Old->hasSameSubclassOptionalData(New) &&
           (!GEP ||
            sameShape(GEP->getSourceElementType(),
                      cast<GEPOperator>(New)->getSourceElementType())) &&
           sameOperands(*Old, *New);
  }
  if (isa<ConstantAggregate, ConstantAggregateZero, UndefValue, BlockAddress>(
          Before))
    return sameOperands(*cast<User>(Before), *cast<User>(After)) &&
           (!isa<BlockAddress>(Before) ||
            same(cast<BlockAddress>(Before)->getBasicBlock(),
                 cast<BlockAddress>(After)->getBasicBlock()));
  // These are compared where they are defined. Any other value is unique in its
  // context, or rare.
  return isa<Argument, BasicBlock, Instruction>(Before);
}

bool dissent::isUnchanged(const Function &Before, const Function &After) {
  return Matcher().same(&Before, &After);
}
