//===- MachineCode.cpp - Running code natively and by JIT -----------------===//

#include "oracles/engines/MachineCode.h"
#include "oracles/compare/Refinement.h"
#include "oracles/engines/AccessCounter.h"
#include "oracles/engines/KnownAnswer.h"
#include "oracles/excuses/Compilable.h"
#include "program/Targets.h"
#include "toolchain/Emulation.h"
#include "toolchain/ObjectCode.h"
#include "toolchain/Sanitizers.h"
#include "llvm/Support/Regex.h"

#include <csignal>

using namespace dissent;

/// What in \p C keeps it from running as machine code, or "".
static std::string findObstacle(const Case &C) {
  const Module &M = *C.IR;
  if (!M.getModuleInlineAsm().empty() || !M.ifunc_empty())
    return "module-level assembly and ifuncs are never run";
  if (!C.hasMain() && (M.getNamedValue("main") || M.getNamedValue("_start")))
    return "the module takes a name that the harness needs";
  if (const Function *Main = C.hasMain() ? M.getFunction("main") : nullptr;
      Main &&
      (Main->isDiscardableIfUnused() ||
       Main->getCallingConv() != CallingConv::C ||
       any_of(ArrayRef{Attribute::Nest, Attribute::ByVal, Attribute::StructRet,
                       Attribute::SwiftSelf, Attribute::SwiftAsync},
              [&](auto Kind) {
                return Main->getAttributes().hasAttrSomewhere(Kind);
              })))
    return "main is not as the C library's start-up code expects it";
  for (const GlobalVariable &G : M.globals())
    if (!G.isDeclaration() && !G.hasLocalLinkage() &&
        isModelledLibraryName(G.getName()))
      return "the module defines a variable of the C library";
    else if (G.hasSection() && G.getSection() != "llvm.metadata")
      return "a global in a named section might run at start-up";
    else if (!C.hasMain() && !G.hasLocalLinkage() && !G.hasAppendingLinkage() &&
             (G.isThreadLocal() || G.getAddressSpace() ||
              G.isDiscardableIfUnused()))
      return "the harness cannot reach a global";
  if (any_of(M, [](const Function &F) {
        return F.hasPrologueData() || F.hasPrefixData() ||
               F.hasFnAttribute(Attribute::Naked);
      }))
    return "a function brings machine code of its own";
  if (!isHost(M.getTargetTriple()))
    return "";
  for (const Function &F : M)
    if (!F.isDeclaration() && !C.hasMain() &&
        isModelledLibraryName(F.getName()))
      return "the module defines a function of the C library";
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

/// Which pointers are no integers matters only to the optimizer.
static bool hasLayoutOfTarget(const Module &M) {
  SmallVector<StringRef> Parts;
  copy_if(split(M.getDataLayoutStr(), '-'), std::back_inserter(Parts),
          [](StringRef Part) { return !Part.starts_with("ni:"); });
  return DataLayout(join(Parts, "-")) ==
         DataLayout(M.getTargetTriple().computeDataLayout());
}

/// Whether \p C, which has a `main`, can do without start-up code and library.
static bool isFreestanding(const Case &C) {
  return C.Start.empty() &&
         all_of(C.IR->getFunction("main")->args(),
                std::mem_fn(&Value::use_empty)) &&
         none_of(C.IR->global_values(), [](const GlobalValue &G) {
           StringRef Name = G.getName();
           return G.isThreadLocal() || Name.starts_with("llvm.global_") ||
                  (G.isDeclaration() && !G.use_empty() &&
                   isModelledLibraryName(Name) &&
                   !listsName("memset memcpy memmove", Name));
         });
}

/// Whether \p Object calls more than the harness or the linker defines. A
/// library makes the link several times as slow.
static bool needsLibrary(const Module &Source, StringRef Object) {
  return any_of(symbolsIn(Object, /*Defined=*/false), [&](StringRef Name) {
    return !Name.empty() &&
           !listsName("memset memcpy memmove .TOC. _gp_disp __gnu_local_gp "
                      "_GLOBAL_OFFSET_TABLE_",
                      Name) &&
           (!Source.getNamedValue(Name) || isModelledLibraryName(Name));
  });
}

/// Whether \p M passes floats otherwise than the libraries here take them.
static bool hasOwnFloatConvention(const Module &M, const Setup &How) {
  const Triple &Target = M.getTargetTriple();
  return (Target.isX86() && Target.isAndroid()) ||
         namesFeature(M, How, "-x87 +soft-float") ||
         (Target.isX86_64() && namesFeature(M, How, "-sse -sse2"));
}

std::optional<Unknown> MachineCode::chooseLibraries() {
  const Case &C = Run.testCase();
  const Triple &Target = C.IR->getTargetTriple();
  if (isHost(Target)) {
    // These take several times as long to link.
    if (any_of(*C.IR,
               [](const Function &F) {
                 return F.hasPersonalityFn() ||
                        (F.isDeclaration() &&
                         listsName("_Z* __cxa_* __dynamic_cast atexit",
                                   F.getName()));
               }) ||
        needsCxxRuntime(*C.IR))
      Linked = Libraries::Cxx;
  } else if ((!C.hasMain() && !needsLibrary(*C.IR, Run.object())) ||
             !hasCLibrary(Target)) {
    Linked = Libraries::None;
    if (C.hasMain() && !isFreestanding(C))
      return Unknown{
          Drop::CannotRunHere,
          "there is no C library for " + Target.str() +
              " (the packages libc6-dev-*-cross and libgcc-*-dev-*-cross)"};
  }
  return std::nullopt;
}

std::optional<Unknown> MachineCode::whyNeverRun() {
  const Case &C = Run.testCase();
  const Triple &Target = C.IR->getTargetTriple();
  auto NotHere = [](const Twine &Why) {
    return Unknown{Drop::CannotRunHere, Why.str()};
  };
  if (std::string Why = isHost(Target) ? "" : whyNotRunnable(Target);
      !Why.empty())
    return NotHere(Why);
  if (!hasLayoutOfTarget(*C.IR))
    return NotHere("the module's data layout is not its target's");
  if (hasOwnFloatConvention(*C.IR, C.Options) &&
      needsLibrary(*C.IR, Run.object()))
    return NotHere("it calls a library that may pass floats in another way");
  if (std::optional<Unknown> Why = chooseLibraries())
    return Why;
  if (Error E = launchCommand(*C.IR, C.Options).moveInto(Command))
    return NotHere(toString(std::move(E)));
  append_range(Command, C.Start.Arguments);
  if (promisedVectorBits(*C.IR, C.Options) && usesVScale(*C.IR))
    return Unknown{Drop::NotRunnable, "the target's vectors do not have the "
                                      "length that the reference models"};
  if (std::string Why = findObstacle(C); !Why.empty())
    return Unknown{Drop::NotRunnable, Why};
  return std::nullopt;
}

Ruling &MachineCode::rulingOn(Opinion &Given, size_t Entry) const {
  return Given.Rulings[Entries[Entry].Source->getName().str()];
}

std::vector<PlannedCall> MachineCode::planCalls() {
  const Case &C = Run.testCase();
  const Opinion &Interpreted = Run.ask(InterpreterOracle);
  // Those that are known to be wrong go last, since a crash hides later calls.
  std::vector<PlannedCall> Calls, Last;
  for (auto [Index, Entry] : enumerate(Entries)) {
    const Function &F = *Entry.Source;
    if (Entry.Calls.empty())
      rulingOn(Skipped, Index).add(Entry.whyNoCalls());
    const Ruling *Earlier = Interpreted.about(F.getName());
    constexpr unsigned MaxCountedCalls = 32;
    unsigned Counted = 0;
    for (const DefinedCall &Call : Entry.Calls) {
      StringRef Why = whyNotCallable(F, Call, C.hasMain());
      if (is_contained(C.Options.LlcFlags, "-global-isel") &&
          !hasPlainSignature(F))
        Why = "two instruction selectors need not agree on how to pass its "
              "values";
      // The caller makes the copy, so a report would lack the code at fault.
      if (!isHost(C.IR->getTargetTriple()) &&
          F.getAttributes().hasAttrSomewhere(Attribute::ByVal))
        Why = "not every target implements byval";
      if (!Why.empty()) {
        rulingOn(Skipped, Index).add(Unknown{Drop::NotCallable, Why.str()});
        continue;
      }
      (Earlier && Earlier->Found ? Last : Calls).push_back({Index, &F, &Call});
      if (Counted < MaxCountedCalls && isWorthCounting(Call)) {
        (Earlier && Earlier->Found ? Last : Calls).back().IsCounted = true;
        ++Counted;
        // As much as the most faults that it may take.
        Steps += 500'000;
      }
      for (const Outcome &Path : Call.Paths)
        Steps += Path.Steps;
    }
  }
  append_range(Calls, Last);
  return Calls;
}

std::optional<Unknown> MachineCode::compileHarness(const Module &M) {
  // The tested compiler builds the harness too, so both sides use one ABI.
  Setup How = Run.setup();
  Setup Plain{.LlcFlags = {"-O0", "-relocation-model=pic"},
              .Triple = How.Triple,
              .CPU = How.CPU,
              .Features = How.Features};
  if (!isHost(M.getTargetTriple()))
    Plain.LlcFlags = {"-O0", "-fast-isel=false", "-global-isel=false"};
  Expected<DialectText> IR = Run.compiler().encode(M);
  if (!IR)
    return Unknown{Drop::Inexpressible, toString(IR.takeError())};
  // Each try of a cure, and most of a reduction, has the harness of the last.
  static std::tuple<std::string, Setup, std::string> Latest;
  static Compiled Object;
  if (std::tuple Wanted(Run.compiler().binFolder(), Plain, IR->Text);
      std::exchange(Latest, Wanted) != Wanted || !Object.succeeded())
    Object = Run.compiler().withCoverage(nullptr).generateCode(IR->Text, Plain);
  if (Object.How == Compiled::Disturbed)
    return Object.whyNoOutput();
  if (!Object.succeeded())
    return Unknown{Drop::LinkError,
                   "the harness does not compile: " + Object.Signature};
  Objects = {Scratch->write("harness.o", Object.Output)};
  return std::nullopt;
}

std::optional<Unknown> MachineCode::prepare() {
  if (std::optional<Unknown> Why = Run.needSource())
    return Why;
  Entries = Run.reference();
  if (Entries.size() == 1 && Entries[0].Calls.empty())
    return Entries[0].whyNoCalls();
  if (std::optional<Unknown> Why = Run.needObject())
    return Why;
  if (std::optional<Unknown> Why = whyNeverRun())
    return Why;
  if (std::optional<Unknown> Why = findBodyLeftToOthers(Run))
    return Why;
  std::vector<PlannedCall> Calls = planCalls();
  if (Calls.empty())
    return Skipped.Rulings.empty()
               ? Unknown{Drop::NoReference, "there is no function to call"}
               : Skipped.Rulings.begin()->second.WhySkipped;
  if (Run.testCase().hasMain())
    Calls.clear();
  ScopedTimer Timer(Run.costs().Execute);
  Scratch.emplace();
  std::unique_ptr<Module> M = Harness.emplace(Run.source(), std::move(Calls))
                                  .build(Linked == Libraries::None);
  return M ? compileHarness(*M) : std::nullopt;
}

MachineCode::MachineCode(Trial &Run) : Run(Run) { NotPrepared = prepare(); }

std::optional<Unknown> MachineCode::whyNot(const Oracle &Engine) {
  // The JIT needs no linker.
  if (std::string Why = NotPrepared || &Engine == &JitOracle
                            ? ""
                            : whyNotRunnable(Run.source().getTargetTriple());
      !Why.empty())
    return Unknown{Drop::CannotRunHere, Why};
  if (NotPrepared || !Run.options().TestsEngines)
    return NotPrepared;
  return findEngineFault(Engine, Run.compiler(),
                         Run.source().getTargetTriple());
}

ProcessLimits MachineCode::limits() const {
  // Far more than a hundred times what compiled code needs for these steps.
  return {.Seconds = 0.5 + double(Steps) * 2e-7,
          .OutputBytes = 4 * MaxOutputBytes,
          .Confined = true,
          .Folder = Scratch->path()};
}

ProcessResult MachineCode::launch() const {
  ProcessLimits Limits = limits();
  if (any_of(Run.testCase().Options.DriverFlags,
             [](StringRef Word) { return Word.starts_with("-fsanitize="); }))
    admitSanitizers(Limits);
  return runProgram(Command, Limits, Run.testCase().Start.StandardInput);
}

Answer MachineCode::judgeLinkError(StringRef Errors) {
  // As gold and ld, lld, and ORC say it.
  Regex Undefined("(undefined reference to .|undefined symbol: |Symbols not "
                  "found: \\[ )([^]', \n]+)");
  SmallVector<StringRef, 3> Match;
  std::string Reason = Errors.split('\n').first.str();
  SmallVector<StringRef> Lines(split(Errors, '\n'));
  for (StringRef Line : reverse(Lines)) {
    if (!Undefined.match(Line, &Match))
      continue;
    Reason = "nothing defines " + Match[2].str();
    const GlobalValue *Wanted = Run.source().getNamedValue(Match[2]);
    // A helper that the runtime lacks is no fault of the compiler's.
    if ((!Wanted || Wanted->isDeclarationForLinker()) &&
        !Match[2].starts_with(".L"))
      continue;
    if (const Ruling *Kept = Run.ask(DefinitionsOracle).whole();
        !Kept || !Kept->Passed)
      return Unknown{Drop::EarlierFailure,
                     "the optimizer may have removed " + Match[2].str()};
    return Failure{.What = Symptom::LostDefinition,
                   .Where = Stage::Codegen,
                   .Signature =
                       "the object file lacks a symbol that the module defines",
                   .Diagnostic = Errors.str()};
  }
  return Unknown{Drop::LinkError, "linking failed: " + Reason};
}

static Failure abnormalEnd(const ProcessResult &Ended, const Function &F,
                           const DefinedCall &Call) {
  return {.What = Ended.How == ProcessResult::TimedOut ||
                          Ended.How == ProcessResult::TooMuchOutput
                      ? Symptom::Endless
                      : Symptom::NewUB,
          .Expected = describeOutcome(F, Call.Paths.front()),
          .Actual = Ended.describe()};
}

Answer MachineCode::compareMain(const ProcessResult &Ended) {
  ReferenceFunction &Main = Entries.front();
  const DefinedCall &Call = Main.Calls.front();
  bool Aborted = Ended.How == ProcessResult::Signaled &&
                 is_contained({SIGABRT, SIGILL, SIGTRAP}, Ended.Code);
  if (Ended.How != ProcessResult::Exited && !Aborted)
    return Main.attribute(abnormalEnd(Ended, *Main.Source, Call), Call);
  Outcome Actual{.How = Aborted ? Ending::Aborted : Ending::Exited,
                 .Result = {Lane(8, Ended.Code)},
                 .Output = Ended.Output};
  return Main.attribute(
      compareOutcomes(*Main.Source, Call.Paths, Actual, Main.Budget), Call);
}

Opinion MachineCode::compare(const ProcessResult &Ended, const Oracle &Engine) {
  if (Ended.How == ProcessResult::Disturbed)
    return Unknown{interrupted() ? Drop::OutOfTime : Drop::MachineFault,
                   "the program was " + Ended.describe() + ". " +
                       StringRef(Ended.Errors).trim().str()};
  if (std::optional<Unknown> Why =
          blameMachine(Ended, Run.source(), Run.setup()))
    return *Why;
  // A loader or an emulator that gives up looks like this.
  if (!Ended.succeeded() && Ended.Output.empty() && !Ended.Errors.empty() &&
      Run.options().TestsEngines)
    if (std::optional<Unknown> Fault =
            findEngineFault(Engine, Run.compiler(),
                            Run.source().getTargetTriple(), /*Again=*/true))
      return *Fault;

  Opinion Result = Skipped;
  if (Run.testCase().hasMain())
    rulingOn(Result, 0).add(compareMain(Ended));
  StringRef Output = Ended.Output;
  std::optional<Unknown> Stopped;
  for (const PlannedCall &Planned : Harness->calls()) {
    ReferenceFunction &Entry = Entries[Planned.Entry];
    const DefinedCall &Call = *Planned.Call;
    Ruling &Own = rulingOn(Result, Planned.Entry);
    uint64_t Size = Harness->outputSize(Planned);
    // QEMU 7.2 fails an assertion of its own on some valid RISC-V code.
    if (Output.size() < Size && StringRef(Ended.Errors).contains("Assertion"))
      Stopped = {Drop::CannotRunHere,
                 "the emulator itself failed an assertion"};
    if (Stopped) {
      Own.add(*Stopped);
    } else if (Output.size() < Size) {
      Own.add(Entry.attribute(abnormalEnd(Ended, *Entry.Source, Call), Call));
      Stopped = {Drop::EarlierFailure, "an earlier call ended the program"};
    } else if (!Own.Found) {
      Answer Given =
          compareOutcomes(*Entry.Source, Call.Paths,
                          Harness->decode(Planned, Output), Entry.Budget);
      Own.add(Entry.attribute(Given.passes() && Planned.IsCounted
                                  ? Harness->compareAccesses(Planned, Output)
                                  : Given,
                              Call));
    }
    Output = Output.substr(Size);
  }

  const Opinion &Interpreted = Run.ask(InterpreterOracle);
  for (auto &[Name, Own] : Result.Rulings) {
    if (!Own.Found)
      continue;
    const Ruling *Earlier = Interpreted.about(Name);
    Own.Found->Where = Earlier && Earlier->Found ? Stage::Opt : Stage::Codegen;
    Own.Found->MayBeEarlier = !Earlier || Earlier->WhySkipped;
    // Running the optimizer's output does not settle a doubt about it.
    if (Own.Found->Where == Stage::Opt && Own.Found->Doubt.empty()) {
      Own.Found->Doubt = Earlier->Found->Doubt;
      Own.Found->DoubtKey = Earlier->Found->DoubtKey;
    }
  }
  return Result;
}
