//===- Neighbours.cpp - The programs that are one edit away ---------------===//

#include "generators/neighbours/Neighbours.h"
#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"
#include "program/Operation.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

bool dissent::editTwins(Function &F, Picker &Take,
                        function_ref<bool(Instruction &, Picker &)> Edit) {
  SmallVector<SmallVector<Instruction *, 4>> Groups;
  for (Instruction &I : instructions(F)) {
    if (!isPureComputation(I) && !isa<LoadInst, GetElementPtrInst>(I))
      continue;
    auto *Own = find_if(Groups, [&](ArrayRef<Instruction *> Group) {
      return Group.front()->isSameOperationAs(
                 &I, Instruction::CompareIgnoringAlignment) &&
             (!isa<CallInst>(I) ||
              Group.front()->op_end()[-1].get() == I.op_end()[-1].get());
    });
    (Own == Groups.end() ? Groups.emplace_back() : *Own).push_back(&I);
  }
  for (ArrayRef<Instruction *> Group : Groups) {
    Picker Counter;
    if (Group.size() > 1)
      Edit(*Group.front(), Counter);
    if (std::optional<size_t> Number = Take.among(Counter.Seen)) {
      for (Instruction *Twin : Group) {
        Picker Same{*Number};
        Edit(*Twin, Same);
      }
      return true;
    }
  }
  return false;
}

static Function *apply(Function &F, EditKind Kind, Picker &Take,
                       ArrayRef<Comparand> Heard) {
  switch (Kind) {
  case EditKind::Slice:
    return slice(F, Take);
  case EditKind::Change:
    return change(F, Take);
  case EditKind::Reflag:
    return redrawFlags(F, Take);
  case EditKind::Answer:
    return answer(F, Take, Heard);
  case EditKind::Growth:
    return grow(F, Take);
  case EditKind::Mix:
    break;
  }
  llvm_unreachable("mixes have no numbers");
}

size_t Neighbours::countEdits(Function &F, EditKind Kind) const {
  Picker Take;
  apply(F, Kind, Take, Heard);
  return Take.Seen;
}

/// There are hundreds of other constants for each other opcode or flag, but
/// they are not worth hundreds of times as much.
std::vector<unsigned> Neighbours::weigh(ArrayRef<Function *> In,
                                        EditKind Kind) const {
  constexpr double OfOnlyOne = 1000;
  std::vector<Picker::Sort> Sorts;
  Picker Take{.Sorts = &Sorts};
  for (Function *F : In)
    apply(*F, Kind, Take, Heard);
  SmallDenseMap<Picker::Sort, unsigned, 64> OfSort;
  for (Picker::Sort Each : Sorts)
    ++OfSort[Each];
  for (unsigned &Count : make_second_range(OfSort))
    Count = unsigned(std::ceil(OfOnlyOne / std::pow(Count, 2.0 / 3)));
  std::vector<unsigned> Weights;
  Weights.reserve(Sorts.size());
  for (Picker::Sort Each : Sorts)
    Weights.push_back(OfSort[Each]);
  return Weights;
}

std::vector<size_t> Neighbours::shuffle(EditKind Kind, Choices &Random) const {
  constexpr uint64_t Steps = 1 << 16;
  // Each waits for a random time, which is the shorter the more it weighs.
  std::vector<std::pair<double, size_t>> Waits;
  for (auto [Number, Weight] : enumerate(weigh(Functions, Kind)))
    Waits.emplace_back(
        -std::log(double(1 + Random.below(Steps)) / Steps) / Weight, Number);
  sort(Waits);
  return {make_second_range(Waits).begin(), make_second_range(Waits).end()};
}

Function &dissent::completeSignature(Function &F) {
  SmallSetVector<Argument *, 4> Added;
  Type *Result = F.getReturnType();
  for (Instruction &I : instructions(F)) {
    for (Value *Operand : I.operand_values())
      if (auto *New = dyn_cast<Argument>(Operand); New && !New->getParent())
        Added.insert(New);
    if (isa<ReturnInst>(I) && I.getNumOperands() && F.use_empty() &&
        I.getOperand(0)->getType() != F.getReturnType())
      Result = I.getOperand(0)->getType();
  }
  Function *Whole = &F;
  if (F.use_empty() && (!Added.empty() || Result != F.getReturnType())) {
    SmallVector<Type *> Types(F.getFunctionType()->params());
    append_range(Types, map_range(Added, std::mem_fn(&Value::getType)));
    Whole = Function::Create(FunctionType::get(Result, Types, F.isVarArg()),
                             F.getLinkage(), F.getAddressSpace(), "",
                             F.getParent());
    Whole->copyAttributesFrom(&F);
    if (Result != F.getReturnType())
      Whole->setAttributes(F.getAttributes().removeAttributesAtIndex(
          F.getContext(), AttributeList::ReturnIndex));
    Whole->takeName(&F);
    Whole->splice(Whole->begin(), &F);
    for (auto [Old, Own] : zip(F.args(), Whole->args())) {
      Own.takeName(&Old);
      Old.replaceAllUsesWith(&Own);
    }
  }
  for (auto [Index, New] : enumerate(Added)) {
    New->replaceAllUsesWith(
        Whole == &F ? cast<Value>(Constant::getNullValue(New->getType()))
                    : Whole->getArg(F.arg_size() + Index));
    delete New;
  }
  if (Whole != &F)
    F.eraseFromParent();
  return *Whole;
}

Function *Neighbours::edit(Function &F, EditKind Kind, size_t Number) const {
  Picker Take{.Wanted = Number};
  Function *Edited = apply(F, Kind, Take, Heard);
  return Edited ? &completeSignature(*Edited) : nullptr;
}

static bool needsCopy(const GlobalVariable &G) {
  return G.hasLocalLinkage() && !G.isConstant();
}

size_t dissent::sizeOfNeighbour(const Module &M) {
  constexpr uint64_t BytesOfOne = 128;
  size_t Size = M.getInstructionCount();
  for (const GlobalVariable &G : make_filter_range(M.globals(), needsCopy))
    Size += M.getDataLayout()
                .getTypeAllocSize(G.getValueType())
                .getKnownMinValue() /
            BytesOfOne;
  return Size;
}

Neighbours::Neighbours(Module &M, ArrayRef<Comparand> Heard) : Heard(Heard) {
  for (Function &F : M)
    if (!F.isDeclaration())
      Functions.push_back(&F);
  for (GlobalVariable &G : M.globals())
    if (needsCopy(G))
      Variables.push_back(&G);
}

size_t Neighbours::count(EditKind Kind) const {
  return sum_of(
      map_range(Functions, [&](Function *F) { return countEdits(*F, Kind); }));
}

SmallVector<Function *> Neighbours::copy() {
  ValueToValueMapTy Copies;
  for (GlobalVariable *Old : Variables) {
    auto *New = new GlobalVariable(
        *Old->getParent(), Old->getValueType(), false, Old->getLinkage(),
        Old->getInitializer(), Old->getName(), nullptr,
        Old->getThreadLocalMode(), Old->getAddressSpace());
    New->copyAttributesFrom(Old);
    Copies[Old] = New;
  }
  SmallVector<Function *> All;
  for (Function *Old : Functions) {
    All.push_back(Function::Create(Old->getFunctionType(), Old->getLinkage(),
                                   Old->getAddressSpace(), "n",
                                   Old->getParent()));
    Copies[Old] = All.back();
  }
  for (auto [Old, New] : zip(Functions, All)) {
    for (auto [Parameter, Own] : zip(Old->args(), New->args())) {
      Copies[&Parameter] = &Own;
      Own.setName(Parameter.getName());
    }
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(New, Old, Copies,
                      CloneFunctionChangeType::LocalChangesOnly, Returns);
  }
  return All;
}

/// \p Copies has null in the place of a function that an edit has lost.
Function *Neighbours::keepIfValid(ArrayRef<Function *> Copies,
                                  Function *Edited) {
  if (Edited && !verifyFunction(*Edited) &&
      none_of(instructions(*Edited), hasVectorExponent)) {
    Module::FunctionListType &List = Edited->getParent()->getFunctionList();
    for (Function *F : Copies)
      List.splice(Functions.front()->getIterator(), List, F);
    return Edited;
  }
  auto Left = make_filter_range(Copies, std::identity());
  for (Function *F : Left)
    F->deleteBody();
  for (Function *F : Left) {
    F->removeDeadConstantUsers();
    F->eraseFromParent();
  }
  return nullptr;
}

Function *Neighbours::add(EditKind Kind, size_t Number) {
  size_t Index = 0;
  for (size_t Own = 0; Index + 1 < Functions.size() &&
                       Number >= (Own = countEdits(*Functions[Index], Kind));
       ++Index)
    Number -= Own;
  SmallVector<Function *> Copies = copy();
  Copies[Index] = edit(*Copies[Index], Kind, Number);
  return keepIfValid(Copies, Copies[Index]);
}

Function *Neighbours::addMix(Choices &Random) {
  constexpr unsigned GrowthPercent = 30, QuestionPercent = 20;
  SmallVector<Function *> Copies = copy();
  Function *&F = Copies[Random.below(Copies.size())];
  bool IsValid = true;
  for (unsigned Left = Random.pick({2, 2, 3, 4}); Left && IsValid; --Left) {
    EditKind Kind =
        Random.chance(GrowthPercent) ? EditKind::Growth : EditKind::Change;
    if (std::vector<unsigned> Weights = weigh(F, Kind); !Weights.empty())
      F = edit(*F, Kind, Random.weighted(Weights));
    IsValid = F && !verifyFunction(*F);
  }
  if (IsValid && F->use_empty() && Random.chance(QuestionPercent)) {
    addQuestions(*F, Random);
    F = &completeSignature(*F);
  }
  return keepIfValid(Copies, F);
}
