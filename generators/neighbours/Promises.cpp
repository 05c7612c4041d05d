//===- Promises.cpp - Edits of attributes and metadata --------------------===//

#include "generators/neighbours/Edits.h"

#include "llvm/IR/MDBuilder.h"

using namespace dissent;

/// What may be promised of a value of type \p Ty, each so that some input
/// breaks it.
static SmallVector<Attribute> promisesFor(Type *Ty) {
  LLVMContext &Context = Ty->getContext();
  SmallVector<Attribute> All;
  if (Ty->isFirstClassType() && Ty->isSized())
    All.push_back(Attribute::get(Context, Attribute::NoUndef));
  if (unsigned Bits = Ty->getScalarSizeInBits();
      Ty->isIntOrIntVectorTy() && Bits > 1)
    for (auto [From, To] : {std::pair(1U, 0U), {0U, Bits}})
      All.push_back(
          Attribute::get(Context, Attribute::Range,
                         ConstantRange(APInt(Bits, From), APInt(Bits, To))));
  if (Ty->isPointerTy())
    All.append({Attribute::get(Context, Attribute::NonNull),
                Attribute::getWithAlignment(Context, Align(16))});
  if (Ty->isFPOrFPVectorTy())
    for (FPClassTest Classes : {fcNan, fcInf, fcZero})
      All.push_back(Attribute::getWithNoFPClass(Context, Classes));
  return All;
}

static void promiseOfLoad(LoadInst &Load, Attribute Promise) {
  LLVMContext &Context = Load.getContext();
  MDBuilder Nodes(Context);
  if (Promise.hasAttribute(Attribute::Range))
    Load.setMetadata(LLVMContext::MD_range,
                     Nodes.createRange(Promise.getRange().getLower(),
                                       Promise.getRange().getUpper()));
  else if (Promise.hasAttribute(Attribute::Alignment))
    Load.setMetadata(LLVMContext::MD_align,
                     MDNode::get(Context, Nodes.createConstant(ConstantInt::get(
                                              Type::getInt64Ty(Context),
                                              Promise.getValueAsInt()))));
  else
    Load.setMetadata(Promise.hasAttribute(Attribute::NonNull)
                         ? LLVMContext::MD_nonnull
                         : LLVMContext::MD_noundef,
                     MDNode::get(Context, {}));
}

/// A fold that reuses a call or a load must not keep what was promised of it.
bool dissent::changePromise(Instruction &I, Picker &Take) {
  if (I.hasMetadataOtherThanDebugLoc() && Take()) {
    I.dropUnknownNonDebugMetadata();
    return true;
  }
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call && !isa<LoadInst>(I))
    return false;
  for (Attribute Each : promisesFor(I.getType()))
    if ((Call || !Each.hasAttribute(Attribute::NoFPClass)) && Take()) {
      Call ? Call->addRetAttr(Each) : promiseOfLoad(cast<LoadInst>(I), Each);
      return true;
    }
  for (unsigned Index : seq(Call ? Call->arg_size() : 0))
    for (Attribute Each : promisesFor(Call->getArgOperand(Index)->getType()))
      if (!isa<Constant>(Call->getArgOperand(Index)) && Take()) {
        Call->addParamAttr(Index, Each);
        return true;
      }
  return false;
}

bool dissent::changeAttribute(Function &F, Picker &Take) {
  for (unsigned Index : F.getAttributes().indexes())
    for (Attribute Each : F.getAttributes().getAttributes(Index))
      if (!Each.isStringAttribute() && Take()) {
        F.removeAttributeAtIndex(Index, Each.getKindAsEnum());
        return true;
      }
  for (Argument &Parameter : F.args())
    for (Attribute Each : promisesFor(Parameter.getType()))
      if (!Parameter.hasAttribute(Each.getKindAsEnum()) && Take()) {
        Parameter.addAttr(Each);
        return true;
      }
  return false;
}
