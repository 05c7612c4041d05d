//===- Unchanged.cpp - Functions that the optimizer left alone ------------===//

#include "oracles/Unchanged.h"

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

  DenseMap<const Value *, const Value *> Counterparts;
};
} // namespace

bool Matcher::sameOperands(const User &Before, const User &After) {
  return equal(Before.operand_values(), After.operand_values(),
               [&](const Value *A, const Value *B) { return same(A, B); });
}

bool Matcher::sameInstruction(const Instruction &Before,
                              const Instruction &After) {
  SmallVector<std::pair<unsigned, MDNode *>, 2> Old, New;
  Before.getAllMetadataOtherThanDebugLoc(Old);
  After.getAllMetadataOtherThanDebugLoc(New);
  const auto *Phi = dyn_cast<PHINode>(&Before);
  return same(&Before, &After) && Before.isSameOperationAs(&After) &&
         Before.hasSameSubclassOptionalData(&After) && Old == New &&
         sameOperands(Before, After) &&
         (!Phi ||
          equal(Phi->blocks(), cast<PHINode>(After).blocks(),
                [&](const Value *A, const Value *B) { return same(A, B); }));
}

bool Matcher::sameFunction(const Function &Before, const Function &After) {
  if (Before.getFunctionType() != After.getFunctionType() ||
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
        Old.getParamAttrs(Index) != New.getParamAttrs(Index) ||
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
  return Before.getValueType() == After.getValueType() &&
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
      Before->getType() != After->getType())
    return false;
  if (isa<GlobalValue>(Before) && Before->getName() != After->getName())
    return false;
  if (const auto *F = dyn_cast<Function>(Before))
    return sameFunction(*F, *cast<Function>(After));
  if (const auto *G = dyn_cast<GlobalVariable>(Before))
    return sameGlobal(*G, *cast<GlobalVariable>(After));
  // These are compared where they are defined. Any other value is unique in its
  // context, or rare.
  return isa<Argument, BasicBlock, Instruction>(Before);
}

bool dissent::isUnchanged(const Function &Before, const Function &After) {
  return Matcher().same(&Before, &After);
}
