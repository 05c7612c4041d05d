//===- Evident.cpp - Promises that hold on their face ---------------------===//

#include "interpreter/promises/Evident.h"
#include "interpreter/Interpreter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace dissent;

/// The function that \p Site is on, or calls; null for an indirect call.
static const Function *functionOf(const AnnotationSite &Site) {
  const auto *Call = dyn_cast<CallBase>(Site.On);
  return Call ? Call->getCalledFunction() : dyn_cast<Function>(Site.On);
}

bool dissent::isOnFreeDeclaration(const AnnotationSite &Site) {
  const Function *F = functionOf(Site);
  return F && F->isDeclaration() && !F->isIntrinsic() &&
         !isModelledLibraryName(F->getName());
}

bool dissent::isPartOfLibrary(const AnnotationSite &Site) {
  const Function *F = functionOf(Site);
  if (!F || !F->isDeclaration())
    return false;
  // Clang itself says what operator new does.
  if (F->getName().starts_with("_Zn") && isModelledLibraryName(F->getName()))
    return true;
  Module Scratch("", F->getContext());
  Scratch.setTargetTriple(F->getParent()->getTargetTriple());
  Scratch.setDataLayout(F->getDataLayout());
  // An intrinsic gets its attributes as it is created.
  Function *Bare =
      Function::Create(F->getFunctionType(), GlobalValue::ExternalLinkage,
                       F->getName(), Scratch);
  TargetLibraryInfoImpl Library(Scratch.getTargetTriple());
  inferNonMandatoryLibFuncAttrs(*Bare, TargetLibraryInfo(Library));
  return is_contained(Bare->getAttributes().getAttributes(Site.Index),
                      Site.Attr);
}

/// Whether \p Pointer, and all that is made from it, only serves to reach
/// memory. \p Allowed is what its parameter lets out.
static bool staysInside(const Value &Pointer, CaptureInfo Allowed,
                        SmallPtrSetImpl<const Value *> &Seen) {
  if (!Seen.insert(&Pointer).second)
    return true;
  CaptureComponents Anywhere = Allowed.getOtherComponents();
  return all_of(Pointer.uses(), [&](const Use &U) {
    const User *By = U.getUser();
    if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst,
            BitCastInst, FreezeInst, InsertElementInst, ExtractElementInst,
            ShuffleVectorInst>(By))
      return staysInside(*By, Allowed, Seen);
    if (isa<ReturnInst>(By))
      return capturesAll(Allowed.getRetComponents() | Anywhere);
    if (const auto *Call = dyn_cast<CallBase>(By);
        Call && Call->isArgOperand(&U)) {
      // The callee's own promise is looked at where it stands.
      CaptureInfo Passed = Call->getCaptureInfo(U.getOperandNo());
      if ((Passed.getOtherComponents() | Anywhere) == Anywhere)
        return capturesNothing(Passed.getRetComponents()) ||
               Call->use_empty() || staysInside(*Call, Allowed, Seen);
    }
    if (isa<ICmpInst>(By) && isa<ConstantPointerNull>(By->getOperand(1)))
      return capturesAnything(Anywhere);
    // Its provenance is followed at run time.
    return isa<LoadInst>(By) || (isa<StoreInst>(By) && U.getOperandNo() == 1) ||
           (isa<AtomicRMWInst, AtomicCmpXchgInst>(By) && !U.getOperandNo()) ||
           (capturesAddress(Anywhere) && !capturesAddressIsNullOnly(Anywhere) &&
            (isa<ICmpInst, PtrToAddrInst>(By) ||
             !capturesFullProvenance(Allowed.getRetComponents())));
  });
}

bool dissent::isEvidentlyNotCaptured(const AnnotationSite &Site) {
  if (isOnFreeDeclaration(Site) || isPartOfLibrary(Site))
    return true;
  const Function *F = functionOf(Site);
  unsigned Number = Site.Index - AttributeList::FirstArgIndex;
  SmallPtrSet<const Value *, 8> Seen;
  return F && !F->isDeclaration() && Number < F->arg_size() &&
         staysInside(*F->getArg(Number), Site.Attr.getCaptureInfo(), Seen);
}

bool dissent::isEvidentlySpeculatable(const AnnotationSite &Site) {
  const Function *F = functionOf(Site);
  if (F && (F->isIntrinsic() || F->use_empty()))
    return true;
  auto RejectsValues = [](AttributeList List) {
    return List.hasAttrSomewhere(Attribute::NoUndef) ||
           List.hasAttrSomewhere(Attribute::Dereferenceable);
  };
  return F && !RejectsValues(F->getAttributes()) &&
         none_of(instructions(F), [&](const Instruction &I) {
           if (const auto *Call = dyn_cast<CallBase>(&I))
             return !Call->hasFnAttr(Attribute::Speculatable) ||
                    RejectsValues(Call->getAttributes());
           return I.isIntDivRem() || I.mayReadOrWriteMemory() ||
                  (I.isTerminator() && !isa<ReturnInst>(I));
         });
}

bool dissent::hasNoOrderedFloats(const AnnotationSite &Site) {
  return none_of(instructions(cast<Instruction>(Site.On)->getFunction()),
                 [](const Instruction &I) {
                   return I.getType()->isFPOrFPVectorTy() &&
                          isa<BinaryOperator, CallBase>(I) &&
                          !I.hasAllowReassoc();
                 });
}
