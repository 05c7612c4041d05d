//===- Reshapings.cpp - Reductions that change a function's type ----------===//

#include "triage/reduce/Edits.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace dissent;

/// These reductions try one edit at a time, so leave big functions to others.
static constexpr unsigned MaxInstructions = 300;

/// The functions whose type nothing else depends on.
static SmallVector<const Function *> reshapable(const Case &C) {
  SmallVector<const Function *> Found;
  for (const Function &F : *C.IR)
    if (!F.isDeclaration() && F.use_empty() && F.getName() != "main" &&
        F.getInstructionCount() <= MaxInstructions)
      Found.push_back(&F);
  return Found;
}

static SmallVector<unsigned> allParameters(const Function &F) {
  return to_vector(seq<unsigned>(F.arg_size()));
}

/// Returns \p V, or nothing, right after \p Last, in place of what follows.
static void returnAfter(CaseEditor &D, Instruction *Last, Value *V) {
  Function *F = Last->getFunction();
  F = D.reshape(F, V ? V->getType() : Type::getVoidTy(F->getContext()),
                allParameters(*F));
  BasicBlock *Block = Last->getParent();
  if (V) {
    Block->splitBasicBlock(isa<PHINode>(Last) ? Block->getFirstNonPHIIt()
                                              : std::next(Last->getIterator()));
    Block->getTerminator()->eraseFromParent();
    ReturnInst::Create(F->getContext(), V, Block);
  }
  for (BasicBlock &Other : *F)
    if (auto *Return = dyn_cast<ReturnInst>(Other.getTerminator());
        Return && (!V || &Other != Block)) {
      ReturnInst::Create(F->getContext(),
                         V ? Constant::getNullValue(V->getType()) : nullptr,
                         Return->getIterator());
      D.replace(Return, nullptr);
    }
  for (Instruction &I : instructions(F))
    if (!I.use_empty())
      D.release(&I);
  EliminateUnreachableBlocks(*F);
}

/// Makes an earlier value the result, so that what only carried it can go.
static void returnEarlier(const Case &C, const Observations &Seen, Edits &Out) {
  for (const Function *F : reshapable(C)) {
    for (const Instruction &I : instructions(F)) {
      const auto *Return = dyn_cast_or_null<ReturnInst>(I.getNextNode());
      if (!I.isTerminator() && !I.isEHPad() && I.getType()->isSized() &&
          !I.getType()->isTargetExtTy() && !I.getType()->isPointerTy() &&
          (!Seen.Available || Seen.Ran.contains(I.getParent())) &&
          !(Return && Return->getReturnValue() == &I))
        Out.emplace_back([&I](CaseEditor &D) { returnAfter(D, D[&I], D[&I]); });
    }
    if (!F->getReturnType()->isVoidTy())
      Out.emplace_back([F](CaseEditor &D) {
        returnAfter(D, &D[F]->front().front(), nullptr);
      });
  }
}

/// Passes in a value that the optimizer must not see, in place of computing it.
static void computationsToParameters(const Case &C, const Observations &Seen,
                                     Edits &Out) {
  for (const Function *F : reshapable(C))
    for (const Instruction &I : reverse(instructions(F))) {
      if (I.use_empty() || I.isTerminator() || I.isEHPad() ||
          !I.getType()->isSized() || I.getType()->isTargetExtTy())
        continue;
      Constant *Passed = Seen.Values.lookup(&I);
      if (!Passed && Seen.Available && I.getType()->isPointerTy())
        continue;
      if (!Passed)
        Passed = Constant::getNullValue(I.getType());
      Out.emplace_back(
          [&I, Passed](CaseEditor &D) { D.passIn(D[&I], Passed); });
    }
}

/// Drops the fields of a returned struct that have become constants.
static void dropReturnedFields(const Case &C, const Observations &,
                               Edits &Out) {
  for (const Function *F : reshapable(C)) {
    const auto *Return = dyn_cast<ReturnInst>(F->back().getTerminator());
    const auto *Last = Return && Return->getNumOperands()
                           ? dyn_cast<InsertValueInst>(Return->getOperand(0))
                           : nullptr;
    SmallVector<const Instruction *> Fields;
    for (const auto *Insert = Last; Insert;
         Insert = dyn_cast<InsertValueInst>(Insert->getAggregateOperand()))
      if (const auto *Field =
              dyn_cast<Instruction>(Insert->getInsertedValueOperand()))
        Fields.insert(Fields.begin(), Field);
    if (Fields.size() < 2 || !Last->getType()->isStructTy() ||
        Fields.size() >= Last->getType()->getStructNumElements())
      continue;
    Out.emplace_back([=](CaseEditor &D) {
      IRBuilder<> B(D[Return]);
      Value *Packed = PoisonValue::get(StructType::get(
          B.getContext(), map_to_vector(Fields, [](const Instruction *I) {
            return I->getType();
          })));
      for (auto [Index, Field] : enumerate(Fields))
        Packed = B.CreateInsertValue(Packed, D[Field], Index);
      D.release(D[Last]);
      returnAfter(D, cast<Instruction>(Packed), Packed);
    });
  }
}

static void removeParameters(const Case &C, const Observations &, Edits &Out) {
  for (const Function *F : reshapable(C)) {
    SmallVector<unsigned> Used = allParameters(*F);
    erase_if(Used,
             [&](unsigned Index) { return F->getArg(Index)->use_empty(); });
    if (Used.size() < F->arg_size())
      Out.emplace_back(
          [=](CaseEditor &D) { D.reshape(D[F], F->getReturnType(), Used); });
  }
}

namespace {
/// Puts one lane in place of each vector, or one integer type in another's.
class Narrowing final : public ValueMapTypeRemapper, public ValueMaterializer {
public:
  Narrowing(std::optional<unsigned> KeptLane, Type *From, Type *To)
      : KeptLane(KeptLane), From(From), To(To) {}

  Type *remapType(Type *Ty) override {
    if (auto *Signature = dyn_cast<FunctionType>(Ty))
      return FunctionType::get(
          remapType(Signature->getReturnType()),
          map_to_vector(Signature->params(),
                        [&](Type *T) { return remapType(T); }),
          false);
    if (auto *Struct = dyn_cast<StructType>(Ty))
      return StructType::get(Ty->getContext(),
                             map_to_vector(Struct->elements(), [&](Type *T) {
                               return remapType(T);
                             }));
    if (KeptLane)
      return Ty->getScalarType();
    return Ty->getScalarType() == From ? Ty->getWithNewType(To) : Ty;
  }

  Value *materialize(Value *V) override {
    auto *Callee = dyn_cast<Function>(V);
    if (!Callee || !Callee->isIntrinsic())
      return isa<Constant>(V) ? narrow(cast<Constant>(V)) : nullptr;
    SmallVector<Type *> Overloads;
    if (!Intrinsic::getIntrinsicSignature(
            Callee->getIntrinsicID(),
            cast<FunctionType>(remapType(Callee->getFunctionType())),
            Overloads))
      return Callee; // The verifier will refuse the call.
    return Intrinsic::getOrInsertDeclaration(
        Callee->getParent(), Callee->getIntrinsicID(), Overloads);
  }

  Constant *narrow(Constant *C, bool KeepsHighBits = false) {
    Type *Ty = remapType(C->getType());
    if (Ty == C->getType())
      return C;
    if (isa<UndefValue>(C) || C->isNullValue())
      return C->isNullValue() ? Constant::getNullValue(Ty)
                              : PoisonValue::get(Ty);
    if (C->getType()->isIntegerTy() && isa<ConstantInt>(C))
      return ConstantInt::get(
          Ty, narrow(cast<ConstantInt>(C)->getValue(), KeepsHighBits));
    SmallVector<Constant *> Parts;
    for (unsigned I = 0; Constant *Part = C->getAggregateElement(I); ++I)
      Parts.push_back(narrow(Part, KeepsHighBits));
    if (Parts.empty())
      return PoisonValue::get(Ty);
    if (auto *Struct = dyn_cast<StructType>(Ty))
      return ConstantStruct::get(Struct, Parts);
    return KeptLane ? Parts[*KeptLane % Parts.size()]
                    : ConstantVector::get(Parts);
  }

private:
  /// Values near the signed limits stay near them.
  APInt narrow(const APInt &Number, bool KeepsHighBits) const {
    unsigned Width = To->getIntegerBitWidth();
    if (KeepsHighBits)
      return Number.getHiBits(Width).trunc(Width);
    APInt Low = Number.trunc(Width);
    APInt FromLimit = Number - APInt::getSignedMinValue(Number.getBitWidth());
    if (FromLimit.isSignedIntN(Width - 1))
      return Low ^ APInt::getSignMask(Width);
    return Number == Number.getBitWidth() - 1 ? APInt(Width, Width - 1) : Low;
  }

  std::optional<unsigned> KeptLane;
  Type *From, *To;
};
} // namespace

static void retype(CaseEditor &D, Function *F, Narrowing Map) {
  Function *New =
      Function::Create(cast<FunctionType>(Map.remapType(F->getFunctionType())),
                       F->getLinkage(), "", F->getParent());
  ValueToValueMapTy Values;
  for (auto [Old, Parameter] : zip(F->args(), New->args()))
    Values[&Old] = &Parameter;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(New, F, Values, CloneFunctionChangeType::LocalChangesOnly,
                    Returns, "", nullptr, &Map, &Map);
  New->takeName(F);
  F->eraseFromParent();
  // An overflow needs the high bits of an argument, so those are tried next.
  std::vector<Input> &Inputs = D.Copy.Inputs[New->getName().str()];
  if (Inputs.size() == 1)
    Inputs.push_back(Inputs.front());
  for (auto [Index, In] : enumerate(Inputs))
    for (Actual &Given : In.Arguments)
      if (Given.Value)
        Given.Value = Map.narrow(Given.Value, /*KeepsHighBits=*/Index == 1);
}

static void narrowTypes(const Case &C, const Observations &, Edits &Out) {
  constexpr unsigned MaxLanesTried = 8;
  for (const Function *F : reshapable(C)) {
    unsigned LaneCount = 0;
    bool LaneWise = true, Simple = true;
    std::set<unsigned> Widths;
    for (const Instruction &I : instructions(F)) {
      LaneWise &=
          !isa<ShuffleVectorInst, ExtractElementInst, InsertElementInst>(I);
      Simple &= !isa<GetElementPtrInst, SwitchInst>(I) && !I.getDebugLoc();
      for (const Value *V : I.operands()) {
        Simple &= !V->getType()->isScalableTy() && !V->getType()->isArrayTy();
        if (const auto *Vector = dyn_cast<FixedVectorType>(V->getType()))
          LaneCount = std::max(LaneCount, Vector->getNumElements());
        if (V->getType()->isIntOrIntVectorTy())
          Widths.insert(V->getType()->getScalarSizeInBits());
      }
    }
    if (!Simple)
      continue;
    for (unsigned Index = 0;
         LaneWise && Index < std::min(LaneCount, MaxLanesTried); ++Index)
      Out.emplace_back(
          [=](CaseEditor &D) { retype(D, D[F], {Index, nullptr, nullptr}); });
    for (unsigned Width : Widths)
      for (unsigned Narrower : {8, 32})
        if (Width > Narrower && !Widths.count(Narrower))
          Out.emplace_back([=](CaseEditor &D) {
            retype(D, D[F],
                   {std::nullopt, Type::getIntNTy(F->getContext(), Width),
                    Type::getIntNTy(F->getContext(), Narrower)});
          });
  }
}

static constexpr Reduction Table[] = {
    {"results", returnEarlier, /*Exclusive=*/true},
    {"computations", computationsToParameters, /*Exclusive=*/true},
    {"parameters", removeParameters},
    {"results", dropReturnedFields, /*Exclusive=*/true},
    {"types", narrowTypes, /*Exclusive=*/true}};

ArrayRef<Reduction> dissent::reshapings() { return Table; }
