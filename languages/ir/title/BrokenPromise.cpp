//===- BrokenPromise.cpp - The flag or attribute at fault -----------------===//

#include "languages/ir/title/BrokenPromise.h"
#include "interpreter/Interpreter.h"
#include "oracles/Pair.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Operation.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

using Promises = std::vector<Promise>;

/// What may be wrong together, the likeliest first. Several inferred attributes
/// often say the same, and so do the flags of one instruction.
static std::vector<Promises> groupsIn(const Module &After,
                                      const Module &Before) {
  StringSet<> Known;
  for (const Promise &Each : promisesIn(Before))
    Known.insert(Each.Name);
  MapVector<std::string, Promises, StringMap<unsigned>> New, Old;
  Promises AllNew, AllFlags;
  for (const Promise &Each : promisesIn(After)) {
    if (Each.Is == Promise::Convention)
      continue;
    (Known.contains(Each.Name) ? Old : New)[Each.Name].push_back(Each);
    if (!Known.contains(Each.Name))
      AllNew.push_back(Each);
    if (Each.Is == Promise::Flag)
      AllFlags.push_back(Each);
  }
  std::vector<Promises> Groups;
  append_range(Groups, make_second_range(New));
  Groups.push_back(std::move(AllNew));
  append_range(Groups, make_second_range(Old));
  Groups.push_back(std::move(AllFlags));
  return Groups;
}

Promises dissent::findBrokenPromises(const Case &Source, const Module &After,
                                     const Failure &Found) {
  // What only machine code shows is right for the interpreter anyway.
  if (Found.By != &InterpreterOracle)
    return {};
  constexpr double Seconds = 2;
  double Deadline = wallSeconds() + Seconds;
  auto IsRightWithout = [&](ArrayRef<Promise> Dropped) {
    if (Dropped.empty() || wallSeconds() > Deadline)
      return false;
    ValueToValueMapTy Copies;
    std::unique_ptr<Module> Weaker = CloneModule(After, Copies);
    for (const Promise &Each : Dropped)
      Each.DropFrom(*Copies[Each.Holder]);
    if (!verifierComplaint(*Weaker).empty())
      return false;
    return Pair{Source.clone(), writeBitcode(*Weaker)}
        .judge(Found.Function)
        .passes();
  };
  for (Promises &Group : groupsIn(After, *Source.IR)) {
    if (!IsRightWithout(Group))
      continue;
    for (size_t Index : reverse(seq(Group.size()))) {
      Promises Fewer = Group;
      Fewer.erase(Fewer.begin() + ptrdiff_t(Index));
      if (IsRightWithout(Fewer))
        Group = std::move(Fewer);
    }
    std::iter_swap(Group.begin(),
                   std::ranges::min_element(Group, {}, [](const Promise &Each) {
                     return std::pair(!isa<Function>(Each.Holder),
                                      Each.Index ==
                                          AttributeList::FunctionIndex);
                   }));
    return wallSeconds() > Deadline ? Promises() : Group;
  }
  return {};
}

/// The value that breaking \p Made makes poison; null if there is none.
static const Value *subjectOf(const Promise &Made) {
  const auto *F = dyn_cast<Function>(Made.Holder);
  unsigned Number = Made.Index - AttributeList::FirstArgIndex;
  return !F                       ? Made.Holder
         : Number < F->arg_size() ? F->getArg(Number)
                                  : nullptr;
}

bool dissent::isBrokenInSource(const Promise &Broken, const Case &Source,
                               const Failure &Found) {
  auto KindOf = [](const Promise &Made) {
    const auto *I = dyn_cast<Instruction>(Made.Holder);
    return std::tuple(Made.Name, Made.Index,
                      I ? operationOf(*I) : Made.Holder->getName());
  };
  SmallPtrSet<const Value *, 8> Alike;
  for (const Promise &Each : promisesIn(*Source.IR))
    if (KindOf(Each) == KindOf(Broken))
      Alike.insert(subjectOf(Each));
  bool IsPoison = false;
  auto Observe = [&](const Value &V, ArrayRef<Lane> Row) {
    IsPoison |= Alike.contains(&V) && any_of(Row, std::mem_fn(&Lane::isPoison));
  };
  Interpreter(*Source.IR, Mode::Witness)
      .run(*Source.IR->getFunction(Found.Function),
           Source.Inputs.at(Found.Function)[Found.InputIndex],
           {.StepLimit = Effort::thorough().FunctionSteps, .Observe = Observe});
  return IsPoison;
}
