//===- SourceExcuses.cpp - What a source may bring on itself --------------===//

#include "interpreter/promises/Evident.h"
#include "interpreter/promises/Withdrawal.h"
#include "oracles/engines/InterpreterEngine.h"
#include "oracles/excuses/Excuses.h"
#include "oracles/excuses/JumpedLocals.h"
#include "program/Coroutines.h"
#include "toolchain/Pipeline.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/RuntimeLibcalls.h"

using namespace dissent;

static bool changesAccesses(const PipelineStep &Step) {
  return listsName("lower-atomic atomic-expand nvptx-atomic-lower tsan asan "
                   "msan hwasan dfsan sancov-module instrprof",
                   Step.name());
}

static bool promisesOneThread(StringRef Option) {
  return Option.contains("thread-model");
}

static std::string whyEffectsMayChange(const Mismatch &M) {
  const Setup &How = M.Shown.Options;
  if (M.Found.What != Symptom::ChangedEffects)
    return "";
  for (const PipelineStep &Step : parsePipeline(How.Passes))
    if (changesAccesses(Step))
      return (Step.name() + " is meant to change how memory is accessed").str();
  return any_of(How.OptFlags, promisesOneThread)
             ? "the options may promise a single thread"
             : "";
}

static void dropSteps(Setup &How,
                      function_ref<bool(const PipelineStep &)> IsDropped) {
  std::vector<PipelineStep> Steps = parsePipeline(How.Passes);
  if (std::erase_if(Steps, IsDropped))
    How.Passes = printPipeline(Steps);
}

static bool keepAccesses(const Mismatch &M) {
  Setup &How = M.Shown.Options;
  dropSteps(How, changesAccesses);
  erase_if(How.OptFlags, promisesOneThread);
  return true;
}

static bool isNarrowAtomic(const Instruction &I) {
  constexpr unsigned WordBits = 32;
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I) &&
         I.getDataLayout().getTypeSizeInBits(I.getOperand(1)->getType()) <
             WordBits;
}

/// Machine code may touch a page that holds a byte which the source touches.
static std::string whyAccessMayWiden(const Mismatch &M) {
  StringRef Passes = M.Shown.Options.Passes, Access = M.Found.Actual;
  if (M.Found.What != Symptom::NewUB || !Access.starts_with("an access of"))
    return "";
  if (Passes.contains("atomic-expand") &&
      any_of(*M.Shown.IR, [](const Function &F) {
        return any_of(instructions(F), isNarrowAtomic);
      }))
    return "atomic-expand may take the whole word around a narrow atomic, "
           "which machine code allows";
  if (Passes.contains("loop-idiom-vectorize") &&
      (Access.contains("@llvm.masked.load") ||
       Access.contains("@llvm.vp.load")))
    return "loop-idiom-vectorize reads on to the end of a page, which machine "
           "code allows";
  return "";
}

static bool dropWideningPasses(const Mismatch &M) {
  dropSteps(M.Shown.Options, [](const PipelineStep &Step) {
    return listsName("atomic-expand loop-idiom-vectorize", Step.name());
  });
  return true;
}

static std::string whyInputIsUnprepared(const Mismatch &M) {
  bool Switches = any_of(*M.Shown.IR, [](const Function &F) {
    return any_of(
        F, [](const BasicBlock &Each) { return isa<SwitchInst>(Each.back()); });
  });
  return Switches &&
                 StringRef(M.Shown.Options.Passes).contains("structurizecfg")
             ? "structurizecfg may assume that lower-switch has run"
             : "";
}

static bool prepareInput(const Mismatch &M) {
  std::vector<PipelineStep> Steps;
  for (const PipelineStep &Step : parsePipeline(M.Shown.Options.Passes)) {
    if (Step.name() == "structurizecfg")
      Steps.emplace_back(Step).Pass = "lower-switch";
    Steps.push_back(Step);
  }
  M.Shown.Options.Passes = printPipeline(Steps);
  return true;
}

/// coro-early leaves the coroutine's own address in llvm.coro.id.
static std::string whyCoroutineIsUnprepared(const Mismatch &M) {
  std::vector<PipelineStep> Steps = parsePipeline(M.Shown.Options.Passes);
  bool IsRaw = any_of(*M.Shown.IR, [](const Function &F) {
    const IntrinsicInst *Id = findCoroutineId(F);
    return Id && isa<ConstantPointerNull>(Id->getArgOperand(2));
  });
  return IsRaw && none_of(Steps,
                          [](const PipelineStep &Step) {
                            return listsName("coro-early default *lto*",
                                             Step.name());
                          })
             ? "passes may assume that coro-early has run"
             : "";
}

static bool prepareCoroutines(const Mismatch &M) {
  M.Shown.Options.Passes.insert(0, "coro-early,");
  return true;
}

/// Clang answers for the IR that it writes.
static std::string whyFrameMayBeGone(const Mismatch &M) {
  return !M.Run.testCase().FromFrontend &&
                 StringRef(M.Found.Actual).contains(AccessToFreed) &&
                 any_of(*M.Shown.IR, findCoroutineId)
             ? "LLVM does not say which values a coroutine may use once its "
               "frame is freed"
             : "";
}

static bool keepFrames(const Mismatch &M) {
  if (Function *Free = Intrinsic::getDeclarationIfExists(M.Shown.IR.get(),
                                                         Intrinsic::coro_free))
    for (User *Each : Free->users())
      Each->replaceAllUsesWith(Constant::getNullValue(Each->getType()));
  return true;
}

static std::string whySignMayBeUndef(const Mismatch &M) {
  return M.Found.OnlySignIsUndef
             ? "LangRef does not say that all uses of a zero from nsz see one "
               "sign"
             : "";
}

static bool dropNoSignedZeros(const Mismatch &M) {
  for (Function &F : *M.Shown.IR)
    for (Instruction &I : instructions(F))
      if (isa<FPMathOperator>(I))
        I.setHasNoSignedZeros(false);
  return true;
}

/// The effects of \p F, with leave to read wherever it may write.
static MemoryEffects withReads(const Function &F) {
  MemoryEffects Effects = F.getMemoryEffects();
  for (IRMemLocation Kind : MemoryEffects::locations())
    if (isModSet(Effects.getModRef(Kind)))
      Effects |= MemoryEffects(Kind, ModRefInfo::Ref);
  return Effects;
}

static std::string whyReadMayBeUnseen(const Mismatch &M) {
  return StringRef(M.Found.Actual).starts_with("a read that the memory") &&
                 any_of(*M.Shown.IR,
                        [](const Function &F) {
                          return !F.isDeclaration() &&
                                 withReads(F) != F.getMemoryEffects();
                        })
             ? "the source reads what it may only write, and LangRef does not "
               "say that memory(none) forbids a read which nobody observes"
             : "";
}

static bool allowReads(const Mismatch &M) {
  for (Function &F : *M.Shown.IR)
    if (!F.isDeclaration())
      F.setMemoryEffects(withReads(F));
  return true;
}

static std::string whySourceGoesWrong(const Mismatch &M) {
  for (ReferenceFunction &Entry : M.Run.reference())
    if (Entry.Source->getName() == M.Found.Function)
      if (std::string Own = failureOfSource(Entry, M.Found); !Own.empty())
        return "with some choice the source itself goes wrong: " + Own;
  return "";
}

/// The definitions that LLVM may take for the C library's.
static SmallVector<Function *> libraryDefinitions(const Mismatch &M) {
  TargetLibraryInfoImpl Library(M.Shown.IR->getTargetTriple());
  SmallVector<Function *> Defined;
  bool MayBeCalled = M.Found.Where == Stage::Codegen;
  for (Function &F : *M.Shown.IR)
    if (LibFunc Ignored{};
        Library.getLibFunc(F.getName(), Ignored) ||
        !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(F.getName())
             .empty()) {
      MayBeCalled |= !F.use_empty();
      if (!F.isDeclaration())
        Defined.push_back(&F);
    }
  return MayBeCalled ? Defined : SmallVector<Function *>();
}

static std::string whyTakenForLibrary(const Mismatch &M) {
  SmallVector<Function *> Defined = libraryDefinitions(M);
  return Defined.empty() ? ""
                         : ("the module defines @" + Defined[0]->getName() +
                            ", which LLVM takes to be the C library's")
                               .str();
}

static bool renameDefinitions(const Mismatch &M) {
  for (Function *F : libraryDefinitions(M)) {
    if (F->getName() == M.Found.Function)
      return false;
    M.Shown.Inputs.erase(F->getName().str());
    F->setName("own." + F->getName());
  }
  return true;
}

/// The calls of \p Parameter's function that lack its byval or its alignment.
/// LLVM mostly copes, but LangRef promises nothing then.
static SmallVector<CallBase *> disagreeingCalls(Argument &Parameter) {
  SmallVector<CallBase *> Calls;
  for (User *Site : Parameter.getParent()->users())
    if (auto *Call = dyn_cast<CallBase>(Site);
        Call && Call->getCalledFunction() == Parameter.getParent())
      if (AttributeSet Own =
              Call->getAttributes().getParamAttrs(Parameter.getArgNo());
          !Own.getByValType() ||
          Own.getAlignment() != Parameter.getParamAlign())
        Calls.push_back(Call);
  return Calls;
}

/// Whether the failing call passes a pointer that a target may think too little
/// aligned for what it points to.
static bool passesOddPointer(const Mismatch &M) {
  constexpr unsigned MostAssumed = 16;
  for (ReferenceFunction &Entry : M.Run.reference())
    for (const DefinedCall &Call : Entry.Calls)
      if (Entry.Source->getName() == M.Found.Function &&
          Call.InputIndex == M.Found.InputIndex)
        return any_of(Call.In->Arguments, [&](const Actual &Each) {
          return !Each.Value &&
                 (Each.Offset + Call.In->Buffers[Each.BufferIndex].Skew) %
                     MostAssumed;
        });
  return false;
}

static std::string whyByValIsOpen(const Mismatch &M) {
  for (Function &F : *M.Shown.IR)
    for (Argument &Parameter : F.args()) {
      if (!Parameter.hasByValAttr())
        continue;
      if (!Parameter.getParamAlign() &&
          (M.Found.Where == Stage::Codegen || passesOddPointer(M)))
        return "byval without align lets the compiler assume any "
               "alignment";
      if (!disagreeingCalls(Parameter).empty())
        return ("a call of @" + F.getName() +
                " lacks the byval or align that it declares")
            .str();
    }
  return "";
}

static bool spellOutByVal(const Mismatch &M) {
  for (Function &F : *M.Shown.IR)
    for (Argument &Parameter : F.args()) {
      if (!Parameter.hasByValAttr())
        continue;
      // The least, since the pointer that is passed must have it too.
      Attribute Least = Attribute::getWithAlignment(F.getContext(), Align(1));
      if (Parameter.getParamAlign() && disagreeingCalls(Parameter).empty())
        continue;
      Parameter.addAttr(Least);
      for (CallBase *Call : disagreeingCalls(Parameter))
        for (Attribute Each : {Least, Parameter.getAttribute(Attribute::ByVal)})
          Call->addParamAttr(Parameter.getArgNo(), Each);
    }
  return true;
}

static bool isSpeculatableOnTrust(const Function &F) {
  return F.isSpeculatable() && !F.isIntrinsic() && !F.use_empty() &&
         !isEvidentlySpeculatable({.On = &F});
}

static std::string whyNotSpeculatable(const Mismatch &M) {
  for (const Function &F : *M.Shown.IR)
    if (M.Found.What == Symptom::NewUB && isSpeculatableOnTrust(F))
      return ("@" + F.getName() +
              " is speculatable, but may be undefined on some input")
          .str();
  return "";
}

static bool dropSpeculatable(const Mismatch &M) {
  for (Function &F : *M.Shown.IR)
    if (isSpeculatableOnTrust(F))
      F.removeFnAttr(Attribute::Speculatable);
  return true;
}

static std::string whyLostInJump(const Mismatch &M) {
  if (findJumpedLocals(*M.Shown.IR).empty())
    return "";
  for (ReferenceFunction &Entry : M.Run.reference())
    for (const DefinedCall &Call : Entry.Calls)
      if (any_of(Call.Paths, std::mem_fn(&Outcome::Jumped)))
        return "a variable that is not volatile may be lost by a longjmp";
  return "";
}

static bool keepLocals(const Mismatch &M) {
  return protectJumpedLocals(*M.Shown.IR);
}

static std::string whySuspectRuntime(const Mismatch &M) {
  if (M.Found.Where != Stage::Codegen || !M.Run.testCase().hasMain() ||
      !needsCxxRuntime(M.Run.source()))
    return "";
  Case Plain = M.Run.testCase().clone();
  Plain.Options = {.Passes = "verify", .LlcFlags = {"-O0"}};
  Failure Natively = M.Found;
  Natively.By = &NativeOracle;
  return showsIn(Plain, Natively, M.Run).passes()
             ? ""
             : "it is not right at -O0 either, so the reference's C++ library "
               "may differ from the real one";
}

static std::string whySuspectPromise(const Mismatch &M) {
  Case Copy = M.Shown.clone();
  std::set<std::string> Names = withdrawUnchecked(Copy);
  if (Names.empty())
    return "";
  return (M.Run.options().IsPairGiven || M.Found.By->NeedsSource
              ? "it may rest on "
              : "it does not show without ") +
         join(Names, ", ") + ", which the reference does not enforce";
}

static bool dropPromises(const Mismatch &M) {
  return !withdrawUnchecked(M.Shown).empty();
}

ArrayRef<ExcuseRow> dissent::sourceExcuses() {
  using enum ExcuseRow::Effect;
  constexpr bool OfWholeModule = true;
  // clang-format off
  static constexpr ExcuseRow Rows[] = {
    {"instrumenting_pass", Excuses, whyEffectsMayChange, keepAccesses},
    {"unprepared_input",   Excuses, whyInputIsUnprepared, prepareInput},
    {"unprepared_input",   Excuses, whyCoroutineIsUnprepared, prepareCoroutines},
    {"source_goes_wrong",  Excuses, whySourceGoesWrong,  nullptr},
    {"library_name",       Excuses, whyTakenForLibrary,  renameDefinitions, OfWholeModule},
    {"byval",              Excuses, whyByValIsOpen,      spellOutByVal,     OfWholeModule},
    {"speculatable",       Excuses, whyNotSpeculatable,  dropSpeculatable,  OfWholeModule},
    {"longjmp",            Excuses, whyLostInJump,       keepLocals},
    {"widened_access",     Doubts,  whyAccessMayWiden,   dropWideningPasses},
    {"freed_frame",        Doubts,  whyFrameMayBeGone,   keepFrames},
    {"undef_sign",         Doubts,  whySignMayBeUndef,   dropNoSignedZeros},
    {"unseen_read",        Doubts,  whyReadMayBeUnseen,  allowReads},
    {"cxx_runtime",        Doubts,  whySuspectRuntime,   nullptr},
    {"unchecked_promise",  Doubts,  whySuspectPromise,   dropPromises}};
  // clang-format on
  return Rows;
}
