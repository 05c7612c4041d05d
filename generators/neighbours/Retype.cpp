//===- Retype.cpp - The same function on other types ----------------------===//

#include "generators/neighbours/Retype.h"
#include "generators/MutationSite.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

/// A function without a body that takes a \p Ty, as LLVM's tests have `@use`.
static FunctionCallee declareUse(Module &M, Type *Ty) {
  std::string Name = "use.";
  copy_if(printed(*Ty), std::back_inserter(Name), isAlnum);
  return M.getOrInsertFunction(Name, Type::getVoidTy(M.getContext()), Ty);
}

static bool isUse(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && I.getType()->isVoidTy() && Call->arg_size() == 1 &&
         !Call->hasOperandBundles() && Call->getCalledFunction() &&
         Call->getCalledFunction()->isDeclaration() &&
         isPlainNumber(Call->getArgOperand(0)->getType());
}

bool dissent::canRetype(const Function &F) {
  return F.use_empty() && all_of(instructions(F), [](const Instruction &I) {
           if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
             return Address->getNumIndices() == 1;
           return isPureComputation(I) || isUse(I) || isa<AssumeInst>(I) ||
                  isa<PHINode, BranchInst, ReturnInst, LoadInst, StoreInst>(I);
         });
}

SmallSetVector<Type *, 4> dissent::numberTypesOf(const Function &F) {
  SmallSetVector<Type *, 4> All;
  for (const Instruction &I : instructions(F))
    for (const Value *Operand : I.operand_values())
      if (Type *Ty = Operand->getType();
          isPlainNumber(Ty) && !isa<Constant>(Operand))
        All.insert(Ty->getScalarType());
  return All;
}

TypeMap dissent::replacing(Type *Old, Type *New) {
  return [Old, New](Type *Ty) {
    return Ty->getScalarType() == Old ? Ty->getWithNewType(New) : Ty;
  };
}

static APInt resize(const APInt &N, unsigned Bits) {
  unsigned Before = N.getBitWidth();
  if (N.isMinSignedValue())
    return APInt::getSignedMinValue(Bits);
  if (N.isMaxSignedValue() && Before > 2)
    return APInt::getSignedMaxValue(Bits);
  if (Before > 2 && (N == Before || N == Before - 1))
    return {Bits, Bits - (Before - N.getZExtValue())};
  return N.sextOrTrunc(Bits);
}

static Constant *convert(Constant *Old, Type *Ty) {
  if (Old->getType() == Ty)
    return Old;
  if (const auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return ConstantVector::get(
        map_to_vector(seq(Vector->getNumElements()), [&](unsigned Lane) {
          Constant *Own = Old->getType()->isVectorTy()
                              ? Old->getAggregateElement(Lane)
                              : Old;
          return Own ? convert(Own, Ty->getScalarType())
                     : PoisonValue::get(Ty->getScalarType());
        }));
  if (const auto *Integer = dyn_cast<ConstantInt>(Old))
    return ConstantInt::get(
        Ty, resize(Integer->getValue(), Ty->getIntegerBitWidth()));
  const auto *Float = dyn_cast<ConstantFP>(Old);
  if (!Float)
    return PoisonValue::get(Ty);
  APFloat Value = Float->getValue();
  bool Rounded = false;
  Value.convert(Ty->getFltSemantics(), APFloat::rmNearestTiesToEven, &Rounded);
  return ConstantFP::get(Ty, Value);
}

/// Gives \p Call the callee that suits its new types, if there is one.
static bool redeclare(CallInst &Call) {
  Module &M = *Call.getModule();
  auto Parameters = map_to_vector(
      Call.args(), [](const Use &Operand) { return Operand->getType(); });
  Intrinsic::ID Id = Call.getIntrinsicID();
  SmallVector<Type *> Overloads;
  if (Id &&
      !Intrinsic::getIntrinsicSignature(
          Id, FunctionType::get(Call.getType(), Parameters, false), Overloads))
    return false;
  Call.setAttributes({});
  Call.setCalledFunction(
      Id ? Intrinsic::getOrInsertDeclaration(&M, Id, Overloads)
         : declareUse(M, Parameters.front()));
  return true;
}

Function *dissent::retype(Function &F, const TypeMap &Types) {
  Function *New = Function::Create(
      FunctionType::get(Types(F.getReturnType()),
                        map_to_vector(F.getFunctionType()->params(), Types),
                        F.isVarArg()),
      F.getLinkage(), F.getAddressSpace(), "", F.getParent());
  New->takeName(&F);
  New->addFnAttrs({F.getContext(), F.getAttributes().getFnAttrs()});
  New->splice(New->begin(), &F);
  for (auto [Old, Own] : zip(F.args(), New->args())) {
    Old.mutateType(Own.getType());
    Old.replaceAllUsesWith(&Own);
  }
  F.eraseFromParent();

  for (Instruction &I : instructions(*New)) {
    I.mutateType(Types(I.getType()));
    I.dropUnknownNonDebugMetadata();
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
      Address->setSourceElementType(Types(Address->getSourceElementType()));
      Address->setResultElementType(Address->getSourceElementType());
      continue;
    }
    if (isa<LoadInst, StoreInst>(I))
      setLoadStoreAlignment(&I, Align(1));
    const auto *Call = dyn_cast<CallInst>(&I);
    for (Use &Operand : I.operands())
      if (auto *Old = dyn_cast<Constant>(Operand);
          Old &&
          !(Call && Call->isArgOperand(&Operand) &&
            Call->paramHasAttr(Operand.getOperandNo(), Attribute::ImmArg)))
        Operand.set(convert(Old, Types(Old->getType())));
  }
  // The verifier misses a vector of indices that gives one pointer.
  for (Instruction &I : instructions(*New))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call ? !redeclare(*Call)
             : isa<GetElementPtrInst>(I) &&
                   I.getOperand(1)->getType()->isVectorTy()) {
      New->eraseFromParent();
      return nullptr;
    }
  return New;
}
