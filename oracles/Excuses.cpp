//===- Excuses.cpp - Failures that the source has brought on itself -------===//

#include "oracles/Excuses.h"
#include "program/Targets.h"

#include "llvm/Analysis/TargetLibraryInfo.h"

#include <csignal>

using namespace dissent;

/// Whether \p F is plainly defined on every input, as `speculatable` says.
static bool neverTraps(const Function &F) {
  auto HasNoUndef = [](AttributeList List) {
    return List.hasAttrSomewhere(Attribute::NoUndef) ||
           List.hasAttrSomewhere(Attribute::Dereferenceable);
  };
  return !HasNoUndef(F.getAttributes()) &&
         none_of(instructions(F), [&](const Instruction &I) {
           if (const auto *Call = dyn_cast<CallBase>(&I))
             return !Call->hasFnAttr(Attribute::Speculatable) ||
                    HasNoUndef(Call->getAttributes());
           return I.isIntDivRem() || I.mayReadOrWriteMemory() ||
                  (I.isTerminator() && !isa<ReturnInst>(I));
         });
}

/// LLVM mostly copes, but LangRef promises nothing then.
static bool disagreesOnByVal(const Function &F, const User *Site) {
  const auto *Call = dyn_cast<CallBase>(Site);
  return Call && Call->getCalledFunction() == &F &&
         any_of(F.args(), [&](const Argument &Parameter) {
           AttributeSet AtSite =
               Call->getAttributes().getParamAttrs(Parameter.getArgNo());
           return Parameter.hasByValAttr() &&
                  (!AtSite.getByValType() ||
                   AtSite.getAlignment() != Parameter.getParamAlign());
         });
}

std::string dissent::whyUnproven(const Module &Source, const Failure &Found) {
  TargetLibraryInfoImpl Library(Source.getTargetTriple());
  auto IsLibrary = [&](const Function &F) {
    LibFunc Ignored{};
    return Library.getLibFunc(F.getName(), Ignored);
  };
  bool CallsLibrary = any_of(Source, [&](const Function &F) {
    return !F.use_empty() && IsLibrary(F);
  });
  for (const Function &F : Source) {
    if (!F.isDeclaration() && IsLibrary(F) &&
        (CallsLibrary || Found.Where == Stage::Codegen))
      return ("the module defines @" + F.getName() +
              ", which LLVM takes to be the C library's")
          .str();
    if (Found.Where == Stage::Codegen &&
        any_of(F.args(), [](const Argument &Parameter) {
          return Parameter.hasByValAttr() && !Parameter.getParamAlign();
        }))
      return "byval without align lets the code generator assume any alignment";
    if (any_of(F.users(),
               [&](const User *Site) { return disagreesOnByVal(F, Site); }))
      return ("a call of @" + F.getName() +
              " lacks the byval or align that it declares")
          .str();
    if (F.isSpeculatable() && !F.isIntrinsic() && !F.use_empty() &&
        Found.What == Symptom::NewUB && !neverTraps(F))
      return ("@" + F.getName() +
              " is speculatable, but may be undefined on "
              "some input")
          .str();
  }
  return "";
}

static bool mentions(const Module &M, function_ref<bool(Type *)> Fits) {
  std::function<bool(Type *)> Holds = [&](Type *Ty) {
    return Fits(Ty) || any_of(Ty->subtypes(), Holds);
  };
  return any_of(M, [&](const Function &F) {
    return Holds(F.getFunctionType()) ||
           any_of(instructions(F), [&](const Instruction &I) {
             const auto *Slot = dyn_cast<AllocaInst>(&I);
             return Holds(Slot ? Slot->getAllocatedType() : I.getType()) ||
                    any_of(I.operand_values(), [&](const Value *Used) {
                      return Holds(Used->getType());
                    });
           });
  });
}

std::string dissent::whyNotCompilable(const Module &Source, const Setup &How,
                                      StringRef Signature) {
  const Triple &Target = Source.getTargetTriple();
  std::string Features = How.Features + ",";
  for (const Function &F : Source) {
    Features +=
        F.getFnAttribute("target-features").getValueAsString().str() + ",";
    StringRef Name = F.getName();
    // These say that a CPU feature is missing.
    bool Unselected = Signature.contains("Cannot select") ||
                      Signature.contains("Do not know how to");
    if (F.isTargetIntrinsic() &&
        (Unselected || Name.split('.').second.split('.').first !=
                           Triple::getArchTypePrefix(Target.getArch())))
      return ("this target or CPU may lack @" + Name).str();
    if (F.hasGC() || Name.starts_with("llvm.experimental.guard") ||
        Name.starts_with("llvm.experimental.widenable") ||
        Name.starts_with("llvm.experimental.deoptimize") ||
        Name.starts_with("llvm.coro.") || Name.starts_with("llvm.matrix.") ||
        Name.starts_with("llvm.instrprof.") || Name.starts_with("llvm.type."))
      return ("@" + Name + " needs a pass or a runtime of its own").str();
  }
  bool HasScalable = StringRef(Features).contains("+sve") ||
                     StringRef(Features).contains("+v,") ||
                     StringRef(Features).contains("+zve");
  if (mentions(Source, [&](Type *Ty) {
        return (isa<ScalableVectorType>(Ty) && !HasScalable) ||
               Ty->isTargetExtTy() || Ty->isX86_AMXTy() ||
               (Ty->isPPC_FP128Ty() && !Target.isPPC()) ||
               (Ty->isX86_FP80Ty() && !Target.isX86());
      }))
    return "the module uses a type that this target or CPU may lack";
  return "";
}

std::string dissent::whySuspectEmulator(const Module &Source,
                                        const ProcessResult &Run) {
  const Triple &Target = Source.getTargetTriple();
  if (isHost(Target))
    return "";
  if (Run.How == ProcessResult::Signaled && Run.Code == SIGILL)
    return "QEMU may lack an instruction that the code uses";
  if (!findTarget(Target)->TrustsVectors &&
      mentions(Source, [](Type *Ty) { return Ty->isVectorTy(); }))
    return "only QEMU has run the code, and it has faults in this target's "
           "vector instructions";
  return "";
}

std::string dissent::whySuspectOptimizer(const Module &Optimized) {
  // The interpreter sees only the stores that follow such a load.
  for (const Function &F : Optimized)
    for (const Instruction &I : instructions(F))
      if (I.hasMetadata(LLVMContext::MD_invariant_load))
        return "the code generator may only have trusted a false "
               "!invariant.load";
  return "";
}
