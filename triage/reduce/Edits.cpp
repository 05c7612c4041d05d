//===- Edits.cpp - The steps that a reduction is made of ------------------===//

#include "triage/reduce/Edits.h"
#include "interpreter/Interpreter.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace dissent;

static constexpr size_t MaxObservedCalls = 16;

Observations dissent::observe(const Case &C, uint64_t StepLimit) {
  Observations Seen;
  Seen.Available = true;
  auto Watch = [&](const Value &V, ArrayRef<Lane> Row) {
    if (auto [Entry, IsNew] = Seen.Values.try_emplace(&V); IsNew)
      Entry->second = toConstant(Row, V.getType());
    const auto *Parameter = dyn_cast<Argument>(&V);
    if (!Parameter)
      return;
    auto &Calls = Seen.Calls[Parameter->getParent()];
    if (!Parameter->getArgNo() && Calls.size() < MaxObservedCalls)
      Calls.emplace_back();
    if (Calls.back().size() == Parameter->getArgNo())
      Calls.back().push_back(toConstant(Row, V.getType()));
  };
  Interpreter Runner(*C.IR, Mode::Reference);
  for (const auto &[Name, Inputs] : C.Inputs)
    if (const Function *F = C.IR->getFunction(Name); F && !F->isDeclaration())
      for (const Input &In : Inputs)
        Runner.explore(*F, In, {.StepLimit = StepLimit, .Observe = Watch});
  Seen.Ran.insert_range(Runner.takeVisitedBlocks());
  return Seen;
}

CaseEditor::CaseEditor(const Case &Original) {
  ValueToValueMapTy Map;
  Copy = Original.with(CloneModule(*Original.IR, Map));
  // Unlike the map's handles, these do not follow a value to its replacement.
  Copies.reserve(Map.size());
  for (auto Entry : Map)
    Copies.try_emplace(Entry.first, Entry.second);
}

void CaseEditor::replace(Instruction *I, Value *With) {
  for (Value *Operand : I->operands())
    if (isa_and_nonnull<Instruction>(Operand))
      release(Operand);
  if (With)
    I->replaceAllUsesWith(With);
  I->eraseFromParent();
}

Function *CaseEditor::reshape(Function *F, Type *Result,
                              ArrayRef<unsigned> Kept,
                              ArrayRef<Constant *> Added) {
  AttributeList Old = F->getAttributes();
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  for (unsigned Index : Kept) {
    Types.push_back(F->getArg(Index)->getType());
    Attributes.push_back(Old.getParamAttrs(Index));
  }
  for (const Constant *C : Added)
    Types.push_back(C->getType());
  Function *New =
      Function::Create(FunctionType::get(Result, Types, F->isVarArg()),
                       F->getLinkage(), F->getAddressSpace());
  F->getParent()->getFunctionList().insert(F->getIterator(), New);
  New->copyAttributesFrom(F);
  New->copyMetadata(F, 0);
  New->setAttributes(AttributeList::get(
      F->getContext(), Old.getFnAttrs(),
      Result == F->getReturnType() ? Old.getRetAttrs() : AttributeSet(),
      Attributes));
  New->takeName(F);
  New->splice(New->end(), F);
  for (auto [Index, Parameter] : zip(Kept, New->args())) {
    Parameter.takeName(F->getArg(Index));
    F->getArg(Index)->replaceAllUsesWith(&Parameter);
  }
  F->eraseFromParent();

  if (auto Found = Copy.Inputs.find(New->getName().str());
      Found != Copy.Inputs.end())
    for (Input &In : Found->second) {
      SmallVector<Actual, 4> Arguments;
      for (unsigned Index : Kept)
        Arguments.push_back(In.Arguments[Index]);
      for (Constant *C : Added)
        Arguments.push_back({C});
      In.Arguments = Arguments;
      In.dropUnusedBuffers();
    }
  return New;
}

void CaseEditor::passIn(Instruction *I, Constant *Passed) {
  Function *Old = I->getFunction();
  Function *New = reshape(Old, Old->getReturnType(),
                          to_vector(seq<unsigned>(Old->arg_size())), Passed);
  replace(I, New->getArg(New->arg_size() - 1));
}

Case CaseEditor::finish() {
  // Only what the edits made dead goes: other dead code may be part of the bug.
  for (WeakTrackingVH &V : Released)
    if (V)
      RecursivelyDeleteTriviallyDeadInstructions(V);
  eraseUnusedGlobals(*Copy.IR);
  std::erase_if(Copy.Inputs, [&](const auto &Entry) {
    const Function *F = Copy.IR->getFunction(Entry.first);
    return !F || F->isDeclaration();
  });
  return std::move(Copy);
}
