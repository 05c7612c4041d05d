//===- Excuses.cpp - Failures that the source has brought on itself -------===//

#include "oracles/Excuses.h"
#include "interpreter/promises/Evident.h"
#include "interpreter/promises/Withdrawal.h"
#include "oracles/Recheck.h"
#include "oracles/engines/InterpreterEngine.h"
#include "program/Targets.h"
#include "toolchain/Emulation.h"
#include "toolchain/Pipeline.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/Support/Endian.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "llvm/Analysis/TargetLibraryInfo.h"

#include <csignal>

using namespace dissent;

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

/// Why the mismatch \p Found may only follow from something in \p Source that
/// no run can check; or "".
static std::string whyUnproven(const Module &Source, const Failure &Found) {
  TargetLibraryInfoImpl Library(Source.getTargetTriple());
  auto IsLibrary = [&](const Function &F) {
    LibFunc Ignored{};
    return Library.getLibFunc(F.getName(), Ignored) ||
           !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(F.getName())
                .empty();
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
        Found.What == Symptom::NewUB && !isEvidentlySpeculatable({.On = &F}))
      return ("@" + F.getName() +
              " is speculatable, but may be undefined on "
              "some input")
          .str();
  }
  return "";
}

/// Whether the mismatch \p Found shows in \p Other too, in the same function.
static Answer showsIn(Case &Other, const Failure &Found, Trial &Run) {
  if (Run.options().IsPairGiven || Found.By->NeedsSource)
    return Unknown{Drop::MissingTool,
                   "no compiler has made the output of this IR"};
  JudgeOptions Options = recheckOptions(Run.options().Limits);
  Options.VetsMismatches = false;
  Trial Again(Run.compiler().withCoverage(nullptr), Other, Options,
              &Run.costs());
  return recheck(Found, Again, [&](const Failure &New) {
    return New.Function == Found.Function;
  });
}

/// Why \p Found may need a promise that nothing has checked; or "".
static std::string whySuspectPromise(Trial &Run, const Failure &Found,
                                     Case Alone) {
  std::set<std::string> Names = withdrawUnchecked(Alone);
  if (Names.empty())
    return "";
  Answer Without = showsIn(Alone, Found, Run);
  // It may take what the function's callers let a pass infer.
  if (!Without.failure() && Alone.IR->size() < Run.source().size()) {
    Case Whole = Run.testCase().clone();
    withdrawUnchecked(Whole);
    Without = showsIn(Whole, Found, Run);
  }
  if (const Failure *Still = Without.failure())
    return Still->Doubt;
  return (Run.options().IsPairGiven || Found.By->NeedsSource
              ? "it may rest on "
              : "it does not show without ") +
         join(Names, ", ") + ", which the reference does not enforce";
}

/// Whether the features of a function decide how it passes \p Ty.
static bool travelsByFeatures(const Type *Ty, const Triple &Target) {
  return Ty->isVectorTy() ||
         (Ty->isFloatingPointTy() && Target.isArch32Bit()) ||
         any_of(Ty->subtypes(), [&](const Type *Part) {
           return travelsByFeatures(Part, Target);
         });
}

/// Whether such a value may go from \p Call's function to one with other
/// registers.
static bool passesAcrossFeatures(const CallBase &Call) {
  auto Differs = [&](const Function &Callee) {
    return !Callee.isDeclaration() &&
           (Call.isIndirectCall() ? Callee.hasAddressTaken()
                                  : &Callee == Call.getCalledFunction()) &&
           any_of(ArrayRef<StringRef>{"target-cpu", "target-features",
                                      "min-legal-vector-width"},
                  [&](StringRef Key) {
                    return Callee.getFnAttribute(Key) !=
                           Call.getFunction()->getFnAttribute(Key);
                  });
  };
  return travelsByFeatures(Call.getFunctionType(),
                           Call.getModule()->getTargetTriple()) &&
         any_of(*Call.getModule(), Differs);
}

/// Why wrong machine code may be no fault of the code generator's; or "".
static std::string whySuspectInput(Trial &Run, const Failure &Found,
                                   const Case &Alone) {
  if (std::string Feature = findUncheckedFeature(Alone); !Feature.empty())
    return "nothing vouches that the code may rely on the target feature " +
           Feature + " here";
  for (const Function &F : *Alone.IR)
    for (const Instruction &I : instructions(F)) {
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && passesAcrossFeatures(*Call))
        return "a caller and its callee may pass a vector or a float in "
               "different "
               "registers";
      if (Alone.IR->getTargetTriple().isARM() && isa<FPMathOperator>(I) &&
          I.getNumOperands() && I.getOperand(0)->getType()->isVectorTy())
        return "32-bit NEON flushes denormals to zero";
    }
  if (Run.needOptimizedModule())
    return "";
  // The interpreter sees only the stores that follow such a load.
  Case Optimized =
      Alone.with(CloneModule(Run.optimized())).only(Found.Function);
  for (const Function &F : *Optimized.IR)
    for (const Instruction &I : instructions(F))
      if (I.hasMetadata(LLVMContext::MD_invariant_load))
        return "the code generator may only have trusted a false "
               "!invariant.load";
  return "";
}

/// Why the reference's C++ library, and not the compiler, may differ; or "".
static std::string whySuspectRuntime(Trial &Run, const Failure &Found) {
  if (!Run.testCase().hasMain() || !needsCxxRuntime(Run.source()))
    return "";
  Case Plain = Run.testCase().clone();
  Plain.Options = {.Passes = "verify", .LlcFlags = {"-O0"}};
  Failure Natively = Found;
  Natively.By = &NativeOracle;
  Natively.Where = Stage::Codegen;
  return showsIn(Plain, Natively, Run).passes()
             ? ""
             : "it is not right at -O0 either, so the reference's C++ library "
               "may differ from the real one";
}

/// Why effects may change under \p How; or "".
static std::string whyEffectsMayChange(const Setup &How) {
  for (const PipelineStep &Step : parsePipeline(How.Passes))
    if (listsName("lower-atomic atomic-expand nvptx-atomic-lower tsan asan "
                  "msan hwasan dfsan sancov-module instrprof",
                  Step.name()))
      return (Step.name() + " is meant to change how memory is accessed").str();
  return any_of(How.OptFlags,
                [](StringRef Word) { return Word.contains("thread-model"); })
             ? "the options may promise a single thread"
             : "";
}

/// Whether the x87 computes floats or doubles of \p M, with more bits than they
/// have.
static bool hasExcessPrecision(const Module &M, const Setup &How) {
  const Triple &Target = M.getTargetTriple();
  return Target.isX86() && any_of(M, [&](const Function &F) {
           std::string Features =
               How.Features + "," +
               F.getFnAttribute("target-features").getValueAsString().str() +
               ",";
           bool HasSSE2 =
               !StringRef(Features).contains("-sse2,") &&
               !StringRef(Features).contains("-sse,") &&
               (Target.isArch64Bit() || mayUseFeature(M, How, "sse2"));
           return !HasSSE2 && any_of(instructions(F), [](const Instruction &I) {
             return I.getType()->isFPOrFPVectorTy() &&
                    (isa<BinaryOperator, CastInst, IntrinsicInst>(I));
           });
         });
}

/// Whether \p Found's call meets a float that is, or may be, a \p Fragile one.
static bool meetsFloat(Trial &Run, const Failure &Found,
                       function_ref<bool(const APFloat &)> Fragile) {
  bool Met = false;
  auto Watch = [&](const Value &V, ArrayRef<Lane> Row) {
    if (V.getType()->isFPOrFPVectorTy())
      Met |= any_of(Row, [&](const Lane &L) {
        APFloat Own(V.getType()->getScalarType()->getFltSemantics(), L.Bits);
        return Fragile(Own) || (!L.isPlain() && !Own.isNaN());
      });
  };
  Interpreter(Run.source(), Mode::Reference)
      .run(*Run.source().getFunction(Found.Function),
           Run.testCase().Inputs[Found.Function][Found.InputIndex],
           {.Observe = Watch});
  return Met;
}

/// Which departure from IEEE 754, of those that LangRef lists, may explain
/// wrong machine code; or "".
static std::string whyFloatsDiffer(Trial &Run, const Failure &Found,
                                   const Module &Alone) {
  const Triple &Target = Alone.getTargetTriple();
  if (hasExcessPrecision(Alone, Run.setup()))
    return "without SSE2, LLVM keeps floats in wider registers";
  if (Target.getArch() == Triple::x86 &&
      meetsFloat(Run, Found, std::mem_fn(&APFloat::isSignaling)))
    return "the x87 quiets a signaling NaN that passes through it";
  if (Target.isMIPS() && !mayUseFeature(Alone, Run.setup(), "nan2008") &&
      meetsFloat(Run, Found, std::mem_fn(&APFloat::isNaN)))
    return "this MIPS takes quiet NaNs for signaling ones";
  return "";
}

static std::string findExcuse(Trial &Run, const Failure &Found, Case &Alone) {
  if (std::string Why = Found.Where == Stage::Codegen
                            ? whyFloatsDiffer(Run, Found, *Alone.IR)
                            : "";
      !Why.empty())
    return Why;
  if (std::string Why = Found.What == Symptom::ChangedEffects
                            ? whyEffectsMayChange(Run.setup())
                            : "";
      !Why.empty())
    return Why;
  for (ReferenceFunction &Entry : Run.reference())
    if (Entry.Source->getName() == Found.Function)
      if (std::string Own = failureOfSource(Entry, Found); !Own.empty())
        return "with some choice the source itself goes wrong: " + Own;
  if (std::string Why = whyUnproven(*Alone.IR, Found); !Why.empty())
    return Why;
  // The rest of the module excuses it only if it needs that rest.
  std::string Why = whyUnproven(Run.source(), Found);
  return Why.empty() || Run.options().IsPairGiven ||
                 showsIn(Alone, Found, Run).failure()
             ? ""
             : Why;
}

void dissent::vetMismatch(Trial &Run, Ruling &Own) {
  Failure &Found = *Own.Found;
  Case Alone = Run.testCase().only(Found.Function);
  if (std::string Excuse = findExcuse(Run, Found, Alone); !Excuse.empty()) {
    Own = {};
    Own.add(Unknown{Drop::Excused, Excuse});
    return;
  }
  if (Found.Doubt.empty() && Found.Where == Stage::Codegen)
    Found.Doubt = whySuspectInput(Run, Found, Alone);
  if (Found.Doubt.empty() && Found.Where == Stage::Codegen)
    Found.Doubt = whySuspectRuntime(Run, Found);
  if (Found.Doubt.empty())
    Found.Doubt = whySuspectPromise(Run, Found, std::move(Alone));
}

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

std::string dissent::whySuspectEmulator(const Module &Source, StringRef Object,
                                        const ProcessResult &Run) {
  const Triple &Target = Source.getTargetTriple();
  if (isHost(Target))
    return "";
  if (Run.How == ProcessResult::Signaled && Run.Code == SIGILL)
    return "QEMU may lack an instruction that the code uses";
  const TargetRow &Row = *findTarget(Target);
  for (size_t At = 0; Row.MisemulatedMask && At + 4 <= Object.size(); At += 4)
    if ((support::endian::read32le(Object.data() + At) & Row.MisemulatedMask) ==
        Row.MisemulatedBits)
      return "the code has an instruction that QEMU gets wrong";
  if (!Row.TrustsVectors &&
      mentions(Source, [](Type *Ty) { return Ty->isVectorTy(); }))
    return "only QEMU has run the code, and it has faults in this target's "
           "vector instructions";
  return "";
}
