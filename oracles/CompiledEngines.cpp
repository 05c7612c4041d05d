//===- CompiledEngines.cpp - Running code natively and by JIT -------------===//

#include "oracles/CompiledEngines.h"
#include "oracles/Excuses.h"
#include "oracles/Refinement.h"
#include "program/Targets.h"
#include "toolchain/Native.h"

#include <csignal>

using namespace dissent;

/// Why no compiled code of \p C may run at all, or "".
static std::string whyNeverRun(const Case &C, const Setup &How) {
  const Module &M = *C.IR;
  const Triple &Target = M.getTargetTriple();
  if (std::string Why = whyNotRunnable(Target); !Why.empty())
    return Why;
  if (M.getDataLayout() != DataLayout(Target.computeDataLayout()))
    return "the module's data layout is not its target's";
  if (C.hasMain() && !isHost(Target))
    return "there is no C library for " + Target.str();
  if (!M.getModuleInlineAsm().empty() || !M.ifunc_empty())
    return "module-level assembly and ifuncs are never run";
  if (!C.hasMain() && (M.getNamedValue("main") || M.getNamedValue("_start")))
    return "the module takes a name that the driver needs";
  for (const GlobalVariable &G : M.globals())
    if (G.hasSection() && G.getSection() != "llvm.metadata")
      return "a global in a named section might run at start-up";
    else if (!C.hasMain() && !G.hasLocalLinkage() && !G.hasAppendingLinkage() &&
             (G.isThreadLocal() || G.getAddressSpace() ||
              G.isDiscardableIfUnused()))
      return "the driver cannot reach a global";
  if (any_of(M, [](const Function &F) {
        return F.hasPrologueData() || F.hasPrefixData() ||
               F.hasFnAttribute(Attribute::Naked);
      }))
    return "a function brings machine code of its own";
  if (!isHost(Target))
    return "";
  for (const Function &F : M) {
    Attribute CPU = F.getFnAttribute("target-cpu");
    if (!hostHasFeatures(How.CPU, How.Features) ||
        !hostHasFeatures(
            CPU.getValueAsString(),
            F.getFnAttribute("target-features").getValueAsString()))
      return "this machine lacks a CPU feature that the code may use";
    if (!F.isDeclaration() && !C.hasMain() &&
        isModelledLibraryName(F.getName()))
      return "the module defines a function of the C library";
  }
  return "";
}

/// Whether the C ABI settles how \p F is called.
static bool hasPlainSignature(const Function &F) {
  return all_of(F.getFunctionType()->subtypes(), [](const Type *Ty) {
    return Ty->isVoidTy() || Ty->isPointerTy() || Ty->isFloatTy() ||
           Ty->isDoubleTy() ||
           (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
  });
}

CompiledEngines::CompiledEngines(const Toolchain &Tools, const Case &Source,
                                 const Setup &How,
                                 MutableArrayRef<ReferenceFunction> Entries,
                                 function_ref<bool(size_t)> Suspect,
                                 Costs &Spent)
    : Tools(Tools), Source(Source), How(How), Entries(Entries), Spent(Spent),
      WhySkipped(whyNeverRun(Source, How)) {
  if (!WhySkipped.empty())
    return;
  std::vector<PlannedCall> Calls;
  std::string WhyNone = "the reference has no run to compare with";
  std::vector<PlannedCall> Last;
  for (auto [Index, Entry] : enumerate(Entries))
    for (const DefinedCall &Call : Entry.Calls) {
      StringRef Why = whyNotCallable(*Entry.Source, Call, Source.hasMain());
      if (is_contained(How.LlcFlags, "-global-isel") &&
          !hasPlainSignature(*Entry.Source))
        Why = "two instruction selectors need not agree on how to pass its "
              "values";
      // The caller makes the copy, so a report would lack the code at fault.
      if (!isHost(Source.IR->getTargetTriple()) &&
          Entry.Source->getAttributes().hasAttrSomewhere(Attribute::ByVal))
        Why = "not every target implements byval";
      if (!Why.empty()) {
        WhyNone = Why;
        continue;
      }
      (Suspect(Index) ? Last : Calls).push_back({Index, Entry.Source, &Call});
      for (const Outcome &Path : Call.Paths)
        Steps += Path.Steps;
    }
  append_range(Calls, Last);
  if (Calls.empty()) {
    WhySkipped = WhyNone;
    return;
  }
  if (Source.hasMain())
    Calls.clear();

  ScopedTimer Timer(Spent.Execute);
  std::unique_ptr<Module> M =
      Caller.emplace(*Source.IR, std::move(Calls)).build();
  if (!M)
    return;
  // The tested compiler builds the driver too, so both sides use one ABI.
  Setup Plain{.LlcFlags = {"-O0", "-relocation-model=pic"},
              .Triple = How.Triple,
              .CPU = How.CPU,
              .Features = How.Features};
  if (!isHost(M->getTargetTriple()))
    Plain.LlcFlags = {"-O0", "-fast-isel=false", "-global-isel=false"};
  Expected<DialectText> IR = Tools.encode(*M);
  Compiled Object =
      IR ? Tools.withCoverage(nullptr).generateCode(IR->Text, Plain)
         : Compiled{.How = Compiled::Rejected,
                    .Signature = toString(IR.takeError())};
  if (Object)
    Objects = {Scratch.write("driver.o", Object.Output)};
  else
    WhySkipped = "the driver does not compile: " + Object.Signature;
}

std::vector<EngineResult>
CompiledEngines::skipped(const std::string &Why) const {
  return {Entries.size(), EngineResult{.WhySkipped = Why}};
}

ProcessLimits CompiledEngines::limits() const {
  // Far more than a hundred times what compiled code needs for these steps.
  return {.Seconds = 0.5 + double(Steps) * 2e-7,
          .OutputBytes = 4 * MaxOutputBytes,
          .Confined = true,
          .Folder = Scratch.path()};
}

static Failure abnormalEnd(const ProcessResult &Run, const Function &F,
                           const DefinedCall &Call) {
  return {.What = Run.How == ProcessResult::TimedOut ||
                          Run.How == ProcessResult::TooMuchOutput
                      ? Symptom::Endless
                      : Symptom::NewUB,
          .Expected = describeOutcome(F, Call.Paths.front()),
          .Actual = Run.describe()};
}

std::optional<Failure> CompiledEngines::compareMain(const ProcessResult &Run) {
  ReferenceFunction &Main = Entries.front();
  const DefinedCall &Call = Main.Calls.front();
  bool Aborted = Run.How == ProcessResult::Signaled &&
                 is_contained({SIGABRT, SIGILL, SIGTRAP}, Run.Code);
  if (Run.How != ProcessResult::Exited && !Aborted)
    return Main.attribute(abnormalEnd(Run, *Main.Source, Call), Call);
  Outcome Actual{.How = Aborted ? Ending::Aborted : Ending::Exited,
                 .Result = {Lane(8, Run.Code)},
                 .Output = Run.Output};
  std::optional<Failure> Found =
      findDifference(*Main.Source, Call.Paths, Actual, Main.Budget);
  return Found ? std::optional(Main.attribute(*Found, Call)) : std::nullopt;
}

std::vector<EngineResult> CompiledEngines::compare(const ProcessResult &Run,
                                                   Engine Witness) {
  if (Run.How == ProcessResult::Disturbed || !Caller)
    return skipped("the program was " + Run.describe() + ". " + Run.Errors);
  std::vector<EngineResult> Results =
      skipped("no input suits compiled code, or an earlier call crashed");
  if (Source.hasMain())
    Results.front() = {true, compareMain(Run)};
  StringRef Output = Run.Output;
  for (const PlannedCall &Planned : Caller->calls()) {
    ReferenceFunction &Entry = Entries[Planned.Entry];
    EngineResult &Result = Results[Planned.Entry];
    uint64_t Size = Caller->outputSize(Planned);
    bool Died = Output.size() < Size;
    // QEMU 7.2 fails an assertion of its own on some valid RISC-V code.
    if (Died && StringRef(Run.Errors).contains("Assertion"))
      break;
    Result.Ran = true;
    std::optional<Failure> Found;
    if (Died)
      Found = abnormalEnd(Run, *Entry.Source, *Planned.Call);
    else if (!Result.Found)
      Found = findDifference(*Entry.Source, Planned.Call->Paths,
                             Caller->decode(Planned, Output), Entry.Budget);
    if (Found && !Result.Found)
      Result.Found = Entry.attribute(*Found, *Planned.Call);
    if (Died)
      break;
    Output = Output.drop_front(Size);
  }
  for (EngineResult &Result : Results) {
    if (!Result.Found)
      continue;
    Result.Found->Where = Stage::Codegen;
    Result.Found->Witness = Witness;
    if (Result.Found->Doubt.empty())
      Result.Found->Doubt = whySuspectEmulator(*Source.IR, Run);
  }
  return Results;
}

std::vector<EngineResult> CompiledEngines::runNative(StringRef Object) {
  if (!WhySkipped.empty())
    return skipped(WhySkipped);
  ScopedTimer Timer(Spent.Execute);
  const Triple &Target = Source.IR->getTargetTriple();
  Flags Inputs = Objects;
  Inputs.push_back(Scratch.write("program.o", Object));
  // A helper that the runtime lacks is no fault of the compiler's.
  if (Error E = linkProgram(Target, Inputs, Scratch.file("program")))
    return skipped(toString(std::move(E)));
  return compare(runProgram(launchCommand(Target, "program"), limits()),
                 Engine::Native);
}

std::vector<EngineResult> CompiledEngines::runJit(StringRef IR,
                                                  Compiled &CompilerFailure) {
  if (!WhySkipped.empty())
    return skipped(WhySkipped);
  if (!Tools.canJit() || !isHost(Source.IR->getTargetTriple()))
    return skipped("this LLVM has no JIT for the target");
  ScopedTimer Timer(Spent.Compile);
  Flags Libraries = Objects;
  if (!builtinsLibrary().empty())
    Libraries.push_back(builtinsLibrary());
  ProcessLimits Limits = limits();
  Limits.Seconds += Tools.options().Timeout;
  // In our own process, a sanitizer would stand in for parts of the C library.
  ProcessResult Run =
      (IsSanitized && Source.hasMain() ? Tools.throughTools() : Tools)
          .runJit(IR, Libraries, How, Limits);
  StringRef Errors = Run.Errors;
  if (Errors.contains("Running pass '") || Errors.contains("LLVM ERROR")) {
    CompilerFailure = classifyCompile(Run);
    return skipped("the JIT failed: " + CompilerFailure.Signature);
  }
  if (Errors.contains("JIT session error") || Errors.contains("lli: ") ||
      (!Source.hasMain() && Run.How == ProcessResult::Exited && Run.Code &&
       Run.Output.empty()))
    return skipped("the JIT could not link: " + Errors.split('\n').first.str());
  return compare(Run, Engine::Jit);
}
