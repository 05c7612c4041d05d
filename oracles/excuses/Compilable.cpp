//===- Compilable.cpp - What a code generator need not take ---------------===//

#include "oracles/excuses/Compilable.h"
#include "program/Operation.h"

#include "llvm/IR/InlineAsm.h"

using namespace dissent;

std::optional<Unknown> dissent::findBodyLeftToOthers(Trial &Run) {
  for (const GlobalValue &G : Run.source().global_values()) {
    if (!G.hasAvailableExternallyLinkage() ||
        isModelledLibraryName(G.getName()) ||
        (Run.testCase().hasMain() && isCxxLibraryName(G.getName())))
      continue;
    // A code generator drops it too.
    const GlobalValue *After = Run.needOptimizedModule()
                                   ? &G
                                   : Run.optimized().getNamedValue(G.getName());
    if (After && !After->use_empty() && After->isDeclarationForLinker())
      return Unknown{
          Drop::NotModelled,
          ("the output leaves @" + G.getName() + " to another module").str()};
  }
  return std::nullopt;
}

std::string dissent::whyNeverCompiled(const Module &Source) {
  if (Source.getTargetTriple().getArch() == Triple::UnknownArch)
    return "the module names no machine";
  // A case is data. Macros could spell these too, so they are left out as well.
  auto ReadsFiles = [](StringRef Assembly) {
    return any_of(
        ArrayRef<StringRef>{".include", ".incbin", ".macro", ".irp", ".rep"},
        [&](StringRef Directive) {
          return Assembly.contains_insensitive(Directive);
        });
  };
  bool Reads = ReadsFiles(Source.getModuleInlineAsm());
  for (const Function &F : Source)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm()) {
        StringRef Text =
            cast<InlineAsm>(Call->getCalledOperand())->getAsmString();
        // So could operands, and the escapes that start as they do.
        Reads |= ReadsFiles(Text) || (Text.contains('$') && Text.contains('"'));
      }
  return Reads ? "its assembly may read a file" : "";
}

bool dissent::mentionsType(const Module &M, function_ref<bool(Type *)> Fits) {
  std::function<bool(Type *)> Holds = [&](Type *Ty) {
    return Fits(Ty) || any_of(Ty->subtypes(), Holds);
  };
  return any_of(M, [&](const Function &F) {
    return Holds(F.getFunctionType()) ||
           any_of(instructions(F), [&](const Instruction &I) {
             const auto *Slot = dyn_cast<AllocaInst>(&I);
             const auto *Address = dyn_cast<GetElementPtrInst>(&I);
             return Holds(Slot ? Slot->getAllocatedType() : I.getType()) ||
                    (Address && Holds(Address->getSourceElementType())) ||
                    any_of(I.operand_values(), [&](const Value *Used) {
                      return Holds(Used->getType());
                    });
           });
  });
}

bool dissent::namesFeature(const Module &M, const Setup &How, StringRef Names) {
  auto IsIn = [&](StringRef Features) {
    return any_of(split(Features, ','),
                  [&](StringRef Each) { return listsName(Names, Each); });
  };
  return IsIn(How.Features) || any_of(M, [&](const Function &F) {
           return IsIn(F.getFnAttribute("target-features").getValueAsString());
         });
}

/// LangRef forbids that for musttail. Only the back end knows how much its
/// registers hold.
static bool mayReturnThroughMemory(const BasicBlock &Block) {
  const CallInst *Call = Block.getTerminatingMustTailCall();
  return Call &&
         (Call->getType()->isAggregateType() ||
          Call->getType()->getPrimitiveSizeInBits().getKnownMinValue() > 64);
}

std::string dissent::whyNotCompilable(const Module &Source, const Setup &How,
                                      StringRef Signature) {
  const Triple &Target = Source.getTargetTriple();
  for (const Function &F : Source) {
    StringRef Name = F.getName();
    // These say that a CPU feature is missing.
    bool Unselected = Signature.contains("Cannot select") ||
                      Signature.contains("Do not know how to");
    if (F.isTargetIntrinsic() &&
        (Unselected || Name.split('.').second.split('.').first !=
                           Triple::getArchTypePrefix(Target.getArch())))
      return ("this target or CPU may lack @" + Name).str();
    if (any_of(instructions(F), hasVectorExponent))
      return "LangRef gives llvm.powi a scalar exponent";
    if (Signature.contains("marked musttail") &&
        any_of(F, mayReturnThroughMemory))
      return "the result of a musttail call may need an sret pointer";
    if (F.hasGC() || Name.starts_with("llvm.experimental.guard") ||
        Name.starts_with("llvm.experimental.widenable") ||
        Name.starts_with("llvm.experimental.deoptimize") ||
        Name.starts_with("llvm.matrix.") ||
        Name.starts_with("llvm.instrprof.") || Name.starts_with("llvm.type."))
      return ("@" + Name + " needs a pass or a runtime of its own").str();
  }
  // Other targets call the C library for these.
  if (Target.isGPU() &&
      listsName("fpow fexp* flog* fsin* fcos* ftan* fasin facos fatan*",
                Signature.split("Cannot select: ").second.split(' ').first))
    return "a GPU has no library for a math function that it cannot select";
  bool HasScalable = namesFeature(Source, How, "+sve* +v +zve*");
  if (!HasScalable && Signature.contains("Cannot select: vscale"))
    return "this target or CPU has no scalable vectors";
  if (mentionsType(Source, [&](Type *Ty) {
        return (isa<ScalableVectorType>(Ty) && !HasScalable) ||
               Ty->isTargetExtTy() || Ty->isX86_AMXTy() ||
               (Ty->isPPC_FP128Ty() && !Target.isPPC()) ||
               (Ty->isFP128Ty() && Target.isGPU()) ||
               (Ty->isX86_FP80Ty() && !Target.isX86());
      }))
    return "the module uses a type that this target or CPU may lack";
  return "";
}
