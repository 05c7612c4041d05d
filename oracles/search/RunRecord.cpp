//===- RunRecord.cpp - What a run has read of its input -------------------===//

#include "oracles/search/RunRecord.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace dissent;

/// Of a decision in a loop, the first few are kept, and then ever fewer.
static constexpr unsigned KeptVisits = 6;

RunRecord::RunRecord(Interpreter &Runner, const Function &F, const Input &In)
    : Addresses(pinnedAddresses(In)), ArgumentsToSee(F.arg_size()) {
  for (const Buffer &Each : In.Buffers)
    Sizes.push_back(Each.Bytes.size());
  auto Observe = [&](const Value &V, ArrayRef<Lane> Row) { observe(V, Row); };
  auto OnEdge = [&](const BasicBlock &From, const BasicBlock &To) {
    Features.insert({&From, &To});
    Path = hash_combine(Path, &To);
    const Instruction *Last = From.getTerminator();
    if (isa<SwitchInst, BranchInst>(Last) && Last->getNumSuccessors() > 1 &&
        !isa<CmpInst>(Last->getOperand(0)))
      decide(*Last, Last->getOperand(0), Last->getOperand(0));
  };
  auto OnAccess = [&](const Instruction *By, const Placement &Within,
                      uint64_t Offset, uint64_t Size) {
    if (std::optional<Place> Start = isa_and_present<LoadInst>(By)
                                         ? placeOf(Within.Address)
                                         : std::nullopt) {
      Fields.push_back({Start->Buffer, Offset, Size, By->getType()});
      Loading = By;
    }
  };
  Outcome Run = Runner.run(F, In,
                           {.StepLimit = StepLimit,
                            .Observe = Observe,
                            .OnEdge = OnEdge,
                            .OnAccess = OnAccess});
  Features.insert({nullptr, &F.getEntryBlock()});
  Finished = Run.finished();
  CalledUnknown = Run.CalledUnknown;
  StoppedAt = Run.How == Ending::Undefined ? Run.At : nullptr;
}

std::optional<RunRecord::Place> RunRecord::placeOf(uint64_t Address) const {
  size_t After = upper_bound(Addresses, Address) - Addresses.begin();
  if (!After || Address - Addresses[After - 1] > Sizes[After - 1])
    return std::nullopt;
  return Place{unsigned(After - 1), Address - Addresses[After - 1]};
}

RunRecord::Result RunRecord::resultOf(const Value *V) const {
  if (const auto *Number = dyn_cast<ConstantInt>(V))
    return {Number->getValue().getRawData()[0]};
  if (const auto *Number = dyn_cast<ConstantFP>(V))
    return {Number->getValue().bitcastToAPInt().getRawData()[0]};
  return Results.lookup(V);
}

std::optional<size_t> RunRecord::originOf(const Value &V,
                                          uint64_t Number) const {
  // What comes through a call or through memory is known by its value.
  if (isa<Argument, LoadInst, PHINode>(V) ||
      (isa<CallBase>(V) && !isa<IntrinsicInst>(V))) {
    constexpr size_t Recent = 48;
    if (const auto *Phi = dyn_cast<PHINode>(&V))
      for (const Value *Each : Phi->incoming_values())
        if (Result Own = resultOf(Each); Own.From && Own.Value == Number)
          return Own.From;
    for (size_t Index = Fields.size(), Left = Recent; Index-- && Left--;)
      if (Fields[Index].Value == Number && Fields[Index].Ty == V.getType())
        return Index;
  }
  std::optional<size_t> Latest;
  if (const auto *I = dyn_cast<Instruction>(&V))
    for (const Value *Used : I->operand_values())
      if (Latest = std::max(Latest, resultOf(Used).From);
          Latest && isa<GetElementPtrInst>(I))
        break;
  return Latest;
}

void RunRecord::decide(const Instruction &I, const Value *A, const Value *B) {
  if (unsigned Count = ++Visits[&I];
      Count <= KeptVisits || isPowerOf2_32(Count))
    Decisions.push_back({&I, {resultOf(A), resultOf(B)}, Fields.size()});
}

void RunRecord::noteTokens(const CallBase &Call) {
  for (unsigned Own : {0, 1})
    if (StringRef Text; getConstantStringInfo(Call.getArgOperand(Own), Text))
      if (std::optional<Place> At =
              placeOf(resultOf(Call.getArgOperand(!Own)).Value))
        Tokens.emplace_back(*At, Text);
}

void RunRecord::observe(const Value &V, ArrayRef<Lane> Row) {
  Result Now{Row.empty() ? 0 : Row[0].Bits.getRawData()[0]};
  if (const auto *Parameter = dyn_cast<Argument>(&V);
      Parameter && ArgumentsToSee) {
    --ArgumentsToSee;
    Now.From = Fields.size();
    Fields.push_back(
        {std::nullopt, Parameter->getArgNo(), 0, V.getType(), Now.Value});
  } else if (std::exchange(Loading, nullptr) == &V) {
    Now.From = Fields.size() - 1;
    Fields.back().Value = Now.Value;
  } else {
    Now.From = originOf(V, Now.Value);
  }

  const auto *I = dyn_cast<Instruction>(&V);
  if (isa<CmpInst>(V)) {
    decide(*I, I->getOperand(0), I->getOperand(1));
    Features.insert({I, ConstantInt::getBool(V.getContext(), Now.Value)});
  }
  if (I && (isa<ICmpInst>(I) || I->getOpcode() == Instruction::Sub))
    if (std::optional<Place> A = placeOf(resultOf(I->getOperand(0)).Value),
        B = placeOf(resultOf(I->getOperand(1)).Value);
        A && B && A->Buffer != B->Buffer)
      Related = {*A, *B};
  if (const auto *Call = dyn_cast<CallBase>(&V);
      Call && Call->arg_size() > 1 && Call->getCalledFunction() &&
      Call->getCalledFunction()->isDeclaration())
    noteTokens(*Call);
  Results[&V] = Now;
}
