//===- LinkedTools.cpp - opt and llc on the linked LLVM -------------------===//

#include "toolchain/compilers/LinkedTools.h"
#include "program/CaseFile.h"
#include "toolchain/analysis/Analyses.h"
#include "toolchain/coverage/Instrument.h"

#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/InitializePasses.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

// Polly, if this LLVM was built with it.
#define HANDLE_EXTENSION(Name)                                                 \
  llvm::PassPluginLibraryInfo get##Name##PluginInfo();
#include "llvm/Support/Extension.def"

using namespace dissent;

static std::map<std::string, PassPlugin> &loadedPlugins() {
  static std::map<std::string, PassPlugin> ByPath;
  return ByPath;
}

Error dissent::prepareLinked(const Flags &Plugins) {
  [[maybe_unused]] static const bool Initialized = [] {
    static const codegen::RegisterCodeGenFlags TargetOptions;
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
    PassRegistry &Registry = *PassRegistry::getPassRegistry();
    initializeCore(Registry);
    initializeCodeGen(Registry);
    initializeScalarOpts(Registry);
    initializeVectorization(Registry);
    initializeTransformUtils(Registry);
    return true;
  }();
  for (const std::string &Path : Plugins) {
    if (loadedPlugins().count(Path))
      continue;
    Expected<PassPlugin> Plugin = PassPlugin::Load(Path);
    if (!Plugin)
      return Plugin.takeError();
    loadedPlugins().emplace(Path, *Plugin);
  }
  return Error::success();
}

/// Takes an option that we handle in the tool's place. \p Run may be null.
static bool takeToolOption(StringRef Word, LinkedRun *Run) {
  Word = Word.ltrim('-');
  std::optional<CodeGenOptLevel> Level = Word.size() == 2 && Word[0] == 'O'
                                             ? CodeGenOpt::parseLevel(Word[1])
                                             : std::nullopt;
  auto [Name, Given] = Word.split('=');
  if (!Level && Word != "verify-each" && Name != "passes" &&
      Name != "load-pass-plugin")
    return false;
  if (!Run)
    return true;
  Run->Level = Level.value_or(Run->Level);
  Run->VerifyEach |= Word == "verify-each";
  if (Name == "passes")
    Run->Pipeline = Given;
  if (Name == "load-pass-plugin")
    Run->Plugins.push_back(Given.str());
  return true;
}

bool dissent::linkedKnowsOptions(const Flags &Arguments) {
  bool IsOpt = any_of(
      Arguments, [](StringRef Word) { return Word.starts_with("-passes="); });
  return all_of(Arguments, [&](StringRef Word) {
    // -O2 means a pipeline to opt, which then rejects -passes.
    if (takeToolOption(Word, nullptr))
      return IsOpt != Word.ltrim('-').starts_with("O");
    return Word.starts_with("-") &&
           cl::getRegisteredOptions().count(Word.ltrim('-').split('=').first);
  });
}

bool dissent::linkedCanReset(const Flags &Arguments) {
  // Others may count, or be read once into a static, as debug counters are.
  static constexpr StringLiteral Plain[] = {
      "-mcpu=",           "-mattr=",      "-relocation-model=",
      "-fast-isel",       "-global-isel", "-verify-",
      "-polly",           "-slp-",        "-prefer-predicate-",
      "-assume-default-", "-force-",      "-loop-interchange-",
      "-allow-unroll-",   "-enable-",     "-unroll-"};
  return all_of(Arguments, [](StringRef Word) {
    return takeToolOption(Word, nullptr) ||
           any_of(Plain,
                  [&](StringRef Prefix) { return Word.starts_with(Prefix); });
  });
}

void dissent::rejectIf(Error E) {
  if (!E)
    return;
  errs() << toString(std::move(E)) << '\n';
  std::_Exit(1);
}

LinkedRun::LinkedRun(StringRef IR, const Flags &Arguments) {
  [[maybe_unused]] static const bool Installed = [] {
    rejectIf(prepareLinked({}));
    EnablePrettyStackTrace();
    sys::PrintStackTraceOnErrorSignal("");
    install_out_of_memory_new_handler();
    return true;
  }();
  copy_if(Arguments, std::back_inserter(Options),
          [&](StringRef Word) { return !takeToolOption(Word, this); });
  SmallVector<const char *> Words = {"dissent"};
  for (const std::string &Word : Options)
    Words.push_back(Word.c_str());
  if (Words.size() > 1 && !cl::ParseCommandLineOptions(
                              int(Words.size()), Words.data(), "", &errs()))
    std::_Exit(1);
  rejectIf(parseModule(IR, *Context).moveInto(M));
  codegen::setFunctionAttributes(codegen::getCPUStr(),
                                 codegen::getFeaturesStr(), *M);
}

LinkedRun::~LinkedRun() {
  for (StringRef Word : Options)
    cl::getRegisteredOptions()
        .lookup(Word.ltrim('-').split('=').first)
        ->reset();
}

/// Null if the target is unknown; like opt, we go on without one then. Setting
/// one up takes longer than a small pipeline, so it is kept.
static TargetMachine *machineForOpt(const Triple &Target) {
  static StringMap<std::unique_ptr<TargetMachine>> Machines;
  std::unique_ptr<TargetMachine> &Machine =
      Machines[Target.str() + " " + codegen::getCPUStr() + " " +
               codegen::getFeaturesStr()];
  if (!Machine && Target.getArch() != Triple::UnknownArch)
    consumeError(codegen::createTargetMachineForTriple(Target.str(),
                                                       CodeGenOptLevel::None)
                     .moveInto(Machine));
  return Machine.get();
}

/// A subtarget fills its tables at its first use. That tests nothing, and would
/// be a large part of each trace.
static void setUpSubtargets(const TargetMachine &Machine, const Module &M) {
  for (const Function &F : M)
    if (!F.isDeclaration())
      Machine.getSubtargetImpl(F);
}

static void creditAfterEachPass(PassInstrumentationCallbacks &Callbacks,
                                Instrument &Probe) {
  Callbacks.registerAfterPassCallback(
      [&Probe](StringRef, Any Unit, const PreservedAnalyses &) {
        if (const auto *F = any_cast<const Function *>(&Unit))
          Probe.credit((*F)->getName());
      });
}

namespace {
/// Follows the last machine pass, function by function.
struct CreditPass : FunctionPass {
  explicit CreditPass(Instrument &Probe) : FunctionPass(ID), Probe(Probe) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
  }
  bool runOnFunction(Function &F) override {
    Probe.credit(F.getName());
    return false;
  }

  static inline char ID = 0;
  Instrument &Probe;
};
} // namespace

namespace {
/// What opt sets up before it has a pipeline.
struct Managers {
  explicit Managers(const LinkedRun &Run);

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Standard;
  PassBuilder Passes;
};
} // namespace

std::string dissent::passNameOf(StringRef Name) {
  PassInstrumentationCallbacks Callbacks;
  PassBuilder Passes(nullptr, PipelineTuningOptions(), std::nullopt,
                     &Callbacks);
  StringRef Own = Name.empty() ? "" : Callbacks.getPassNameForClassName(Name);
  return (Own.empty() ? Name : Own).str();
}

Managers::Managers(const LinkedRun &Run)
    : Standard(*Run.Context, /*DebugLogging=*/false, Run.VerifyEach),
      Passes(machineForOpt(Run.M->getTargetTriple()), PipelineTuningOptions(),
             std::nullopt, &Callbacks) {
  rejectIf(prepareLinked(Run.Plugins));
  if (const TargetMachine *Machine = machineForOpt(Run.M->getTargetTriple()))
    setUpSubtargets(*Machine, *Run.M);
  Standard.registerCallbacks(Callbacks, &Modules);
  for (const std::string &Path : Run.Plugins)
    loadedPlugins().at(Path).registerPassBuilderCallbacks(Passes);
#define HANDLE_EXTENSION(Name)                                                 \
  get##Name##PluginInfo().RegisterPassBuilderCallbacks(Passes);
#include "llvm/Support/Extension.def"

  Passes.registerModuleAnalyses(Modules);
  Passes.registerCGSCCAnalyses(CallGraph);
  Passes.registerFunctionAnalyses(Functions);
  Passes.registerLoopAnalyses(Loops);
  Passes.crossRegisterProxies(Loops, Functions, CallGraph, Modules);
}

int dissent::linkedAnalyses(StringRef IR, const Flags &Arguments,
                            Instrument *Probe) {
  LinkedRun Run(IR, Arguments);
  Managers With(Run);
  std::string All;
  if (Probe)
    Probe->begin();
  for (Function &F : *Run.M)
    if (!F.isDeclaration() && F.hasName()) {
      All += askAnalyses(F, With.Functions);
      if (Probe)
        Probe->credit(F.getName());
    }
  if (Probe)
    Probe->end();
  outs() << All;
  return 0;
}

int dissent::linkedOpt(StringRef IR, const Flags &Arguments,
                       Instrument *Probe) {
  LinkedRun Run(IR, Arguments);
  std::optional<Managers> Made;
  ModulePassManager Pipeline;
  auto SetUp = [&] {
    rejectIf(
        Made.emplace(Run).Passes.parsePassPipeline(Pipeline, Run.Pipeline));
  };
  if (Probe && !Run.Plugins.empty())
    Probe->setUp(SetUp);
  else
    SetUp();
  Managers &With = *Made; // NOLINT(bugprone-unchecked-optional-access)
  if (PrintPipelinePasses) {
    Pipeline.printPipeline(outs(), [&](StringRef Class) {
      StringRef Name = With.Callbacks.getPassNameForClassName(Class);
      return Name.empty() ? Class : Name;
    });
    // opt prints the verifier that it adds.
    outs() << ",verify";
  } else {
    if (Probe) {
      creditAfterEachPass(With.Callbacks, *Probe);
      Probe->begin();
    }
    Pipeline.run(*Run.M, With.Modules);
    if (Probe)
      Probe->end();
    if (verifyModule(*Run.M, &errs()))
      report_fatal_error("Broken module found, compilation aborted!");
    outs() << writeBitcode(*Run.M);
  }
  return 0;
}

/// A subtarget keeps what the flags of its first module say, such as the ABI.
static std::string describeModuleFlags(const Module &M) {
  SmallVector<Module::ModuleFlagEntry> Entries;
  M.getModuleFlagsMetadata(Entries);
  std::string Text;
  for (const Module::ModuleFlagEntry &Each : Entries)
    if (const auto *Word = dyn_cast<MDString>(Each.Val))
      Text += (" " + Each.Key->getString() + "=" + Word->getString()).str();
    else if (const auto *Number = mdconst::dyn_extract<ConstantInt>(Each.Val))
      Text +=
          (" " + Each.Key->getString() + "=" + Twine(Number->getLimitedValue()))
              .str();
  return Text;
}

int dissent::linkedLlc(StringRef IR, const Flags &Arguments,
                       Instrument *Probe) {
  LinkedRun Run(IR, Arguments);
  const Triple &Target = Run.M->getTargetTriple();
  // One that is in use is not kept, so a run that is cut short takes its own
  // with it.
  static StringMap<std::unique_ptr<TargetMachine>> Machines;
  std::unique_ptr<TargetMachine> &Kept =
      Machines[Target.str() + " " + joinFlags(Arguments) +
               describeModuleFlags(*Run.M)];
  std::unique_ptr<TargetMachine> Machine = std::move(Kept);
  if (!Machine)
    rejectIf(codegen::createTargetMachineForTriple(Target.str(), Run.Level)
                 .moveInto(Machine));
  setUpSubtargets(*Machine, *Run.M);
  Run.M->setDataLayout(Machine->createDataLayout());
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Target));
  SmallString<0> Object;
  raw_svector_ostream OS(Object);
  if (Machine->addPassesToEmitFile(Passes, OS, nullptr,
                                   Target.isNVPTX()
                                       ? CodeGenFileType::AssemblyFile
                                       : CodeGenFileType::ObjectFile,
                                   /*DisableVerify=*/false))
    rejectIf(failure("the target cannot write an object file"));
  if (Probe) {
    Passes.add(new CreditPass(*Probe));
    Probe->begin();
  }
  Passes.run(*Run.M);
  if (Probe)
    Probe->end();
  outs() << Object;
  Kept = std::move(Machine);
  return Run.Context->getDiagHandlerPtr()->HasErrors;
}
