//===- MachineExcuses.cpp - What a machine or its emulator may do ---------===//

#include "interpreter/promises/Withdrawal.h"
#include "oracles/excuses/Compilable.h"
#include "oracles/excuses/Excuses.h"
#include "program/Targets.h"
#include "toolchain/Emulation.h"
#include "llvm/Support/Endian.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <csignal>

using namespace dissent;

/// The attributes by which a function chooses its machine.
static constexpr StringLiteral MachineKeys[] = {"target-cpu", "target-features",
                                                "min-legal-vector-width"};

/// Each of these rows is about machine code, and about nothing else.
template <std::string Applies(const Mismatch &, const Triple &)>
static std::string inCode(const Mismatch &M) {
  return M.Found.Where == Stage::Codegen
             ? Applies(M, M.Shown.IR->getTargetTriple())
             : "";
}

static std::string whyTooPrecise(const Mismatch &M, const Triple &Target) {
  const Setup &How = M.Shown.Options;
  for (const Function &F : *M.Shown.IR) {
    std::string Features =
        How.Features + "," +
        F.getFnAttribute("target-features").getValueAsString().str() + ",";
    if (Target.isX86() &&
        (StringRef(Features).contains("-sse2,") ||
         StringRef(Features).contains("-sse,") ||
         (!Target.isArch64Bit() && !mayUseFeature(*M.Shown.IR, How, "sse2"))) &&
        any_of(instructions(F), [](const Instruction &I) {
          return I.getType()->isFPOrFPVectorTy() &&
                 (isa<BinaryOperator, CastInst, IntrinsicInst>(I));
        }))
      return "without SSE2, LLVM keeps floats in wider registers";
  }
  return "";
}

/// Leaves the plainest processor of the target, which the emulator knows best.
static bool usePlainProcessor(const Mismatch &M) {
  const TargetRow *Row = findTarget(M.Shown.IR->getTargetTriple());
  if (!Row)
    return false;
  M.Shown.Options.CPU = Row->Processors.front().CPU;
  M.Shown.Options.Features = Row->Processors.front().Features;
  for (Function &F : *M.Shown.IR)
    for (StringRef Key : MachineKeys)
      F.removeFnAttr(Key);
  return true;
}

/// Whether this machine departs from IEEE 754 for \p Value, in one of the ways
/// that LangRef lists; and if so, how.
static StringRef departureFor(const APFloat &Value, const Case &C) {
  const Triple &Target = C.IR->getTargetTriple();
  if (Target.getArch() == Triple::x86 && Value.isSignaling())
    return "the x87 quiets a signaling NaN that passes through it";
  if (Target.isMIPS() && Value.isNaN() &&
      !mayUseFeature(*C.IR, C.Options, "nan2008"))
    return "this MIPS takes quiet NaNs for signaling ones";
  if (Target.isAArch64() && Value.isNaN() &&
      &Value.getSemantics() == &APFloat::IEEEquad())
    return "libgcc gives the NaNs of fp128 a payload of its own";
  return "";
}

/// The departure that the call on \p In meets, or may; or "".
static StringRef departureOn(const Input &In, const Mismatch &M) {
  StringRef Met;
  auto Watch = [&](const Value &V, ArrayRef<Lane> Row) {
    if (!V.getType()->isFPOrFPVectorTy())
      return;
    const fltSemantics &Kind = V.getType()->getScalarType()->getFltSemantics();
    for (const Lane &L : Row)
      if (APFloat Own(Kind, L.Bits); Met.empty())
        Met = departureFor(
            L.isPlain() || Own.isNaN() ? Own : APFloat::getSNaN(Kind), M.Shown);
  };
  Interpreter(M.Run.source(), Mode::Reference)
      .run(*M.Run.source().getFunction(M.Found.Function), In,
           {.Observe = Watch});
  return Met;
}

static std::string whyNaNsDiffer(const Mismatch &M, const Triple &Target) {
  if (Target.getArch() != Triple::x86 && !Target.isMIPS() &&
      !Target.isAArch64())
    return "";
  return departureOn(
             M.Run.testCase().Inputs[M.Found.Function][M.Found.InputIndex], M)
      .str();
}

static bool useInputsWithoutNaNs(const Mismatch &M) {
  std::vector<Input> &Inputs = M.Shown.Inputs[M.Found.Function] =
      M.Run.testCase().Inputs[M.Found.Function];
  erase_if(Inputs,
           [&](const Input &In) { return !departureOn(In, M).empty(); });
  return !Inputs.empty();
}

static std::string whyFlushed(const Mismatch &M, const Triple &Target) {
  for (const Function &F : *M.Shown.IR)
    for (const Instruction &I : instructions(F))
      if (Target.isARM() && isa<FPMathOperator>(I) && I.getNumOperands() &&
          I.getOperand(0)->getType()->isVectorTy())
        return "32-bit NEON flushes denormals to zero";
  return "";
}

static bool dropNeon(const Mismatch &M) {
  usePlainProcessor(M);
  M.Shown.Options.Features = "-neon";
  return true;
}

static std::string whySuspectFeature(const Mismatch &M, const Triple &) {
  Case Copy = M.Shown.clone();
  std::set<std::string> Names = withdrawUncheckedFeatures(Copy);
  return Names.empty() ? ""
                       : "nothing vouches that the code may rely on the target "
                         "feature " +
                             *Names.begin() + " here";
}

static bool dropFeatures(const Mismatch &M) {
  return !withdrawUncheckedFeatures(M.Shown).empty();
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
           any_of(MachineKeys, [&](StringRef Key) {
             return Callee.getFnAttribute(Key) !=
                    Call.getFunction()->getFnAttribute(Key);
           });
  };
  return travelsByFeatures(Call.getFunctionType(),
                           Call.getModule()->getTargetTriple()) &&
         any_of(*Call.getModule(), Differs);
}

static std::string whyRegistersDiffer(const Mismatch &M, const Triple &) {
  for (const Function &F : *M.Shown.IR)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && passesAcrossFeatures(*Call))
        return "a caller and its callee may pass a vector or a float in "
               "different registers";
  return "";
}

static bool useFeaturesOfEntry(const Mismatch &M) {
  AttributeSet OfEntry =
      M.Shown.IR->getFunction(M.Found.Function)->getAttributes().getFnAttrs();
  for (Function &F : *M.Shown.IR)
    for (StringRef Key : MachineKeys) {
      F.removeFnAttr(Key);
      if (OfEntry.hasAttribute(Key) && !F.isDeclaration())
        F.addFnAttr(OfEntry.getAttribute(Key));
    }
  return true;
}

static bool hasInvariantLoad(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return I.hasMetadata(LLVMContext::MD_invariant_load);
  });
}

/// The interpreter sees only the stores that follow such a load.
static std::string whySuspectLoad(const Mismatch &M, const Triple &) {
  if (M.Run.needOptimizedModule() ||
      none_of(M.Run.optimized(), hasInvariantLoad))
    return "";
  Case Optimized =
      M.Shown.with(CloneModule(M.Run.optimized())).only(M.Found.Function);
  return any_of(*Optimized.IR, hasInvariantLoad)
             ? "the code generator may only have trusted a false "
               "!invariant.load"
             : "";
}

/// The optimizer may have added it, so the case goes on from its output.
static bool dropInvariantLoads(const Mismatch &M) {
  M.Shown = M.Shown.with(CloneModule(M.Run.optimized())).only(M.Found.Function);
  M.Shown.Options.Passes = "verify";
  M.Shown.Options.OptFlags.clear();
  for (Function &F : *M.Shown.IR)
    for (Instruction &I : instructions(F))
      I.setMetadata(LLVMContext::MD_invariant_load, nullptr);
  return true;
}

static std::string whySuspectEmulator(const Mismatch &M, const Triple &Target) {
  const TargetRow *Row = findTarget(Target);
  if (isHost(Target) || !Row || !M.Found.By->isEngine())
    return "";
  if (M.Found.Actual ==
      ProcessResult{ProcessResult::Signaled, SIGILL}.describe())
    return "QEMU may lack an instruction that the code uses";
  StringRef Object = M.Run.object();
  size_t Step = Target.isRISCV() || Target.isSystemZ() ? 2 : 4;
  for (size_t At = 0; Row->MisemulatedMask && At + 4 <= Object.size();
       At += Step)
    if ((support::endian::read32le(Object.data() + At) &
         Row->MisemulatedMask) == Row->MisemulatedBits)
      return "the code has an instruction that QEMU gets wrong";
  if (!Row->TrustsVectors &&
      mentionsType(*M.Shown.IR, [](Type *Ty) { return Ty->isVectorTy(); }))
    return "only QEMU has run the code, and it has faults in this target's "
           "vector instructions";
  return "";
}

/// Every SystemZ processor has the instruction that QEMU gets wrong.
static bool avoidEmulatorFaults(const Mismatch &M) {
  return !M.Shown.IR->getTargetTriple().isSystemZ() && usePlainProcessor(M);
}

ArrayRef<ExcuseRow> dissent::machineExcuses() {
  using enum ExcuseRow::Effect;
  // clang-format off
  static constexpr ExcuseRow Rows[] = {
    {"x87_precision",     Excuses, inCode<whyTooPrecise>,      usePlainProcessor},
    {"nan_encoding",      Excuses, inCode<whyNaNsDiffer>,      useInputsWithoutNaNs},
    {"emulator",          Doubts,  inCode<whySuspectEmulator>, avoidEmulatorFaults},
    {"unchecked_feature", Doubts,  inCode<whySuspectFeature>,  dropFeatures},
    {"mixed_features",    Doubts,  inCode<whyRegistersDiffer>, useFeaturesOfEntry},
    {"neon_denormals",    Doubts,  inCode<whyFlushed>,         dropNeon},
    {"invariant_load",    Doubts,  inCode<whySuspectLoad>,     dropInvariantLoads}};
  // clang-format on
  return Rows;
}
