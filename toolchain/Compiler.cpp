//===- Compiler.cpp - The compiler under test -----------------------------===//

#include "toolchain/Compiler.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Sanitizers.h"
#include "toolchain/compilers/CompilerImpl.h"
#include "toolchain/compilers/LinkedTools.h"

#include "llvm/Support/Regex.h"

using namespace dissent;

static constexpr unsigned OldestRelease = 16, NewestRelease = 40;

double &dissent::compilerSeconds() {
  static double Total = 0;
  return Total;
}

static std::string debianFolder(unsigned Release) {
  return "/usr/lib/llvm-" + utostr(Release) + "/bin";
}

std::vector<unsigned> Compiler::installedReleases() {
  std::vector<unsigned> Found;
  for (unsigned Release = OldestRelease; Release <= NewestRelease; ++Release)
    if (sys::fs::can_execute(debianFolder(Release) + "/opt"))
      Found.push_back(Release);
  return Found;
}

static Expected<std::string> findBinFolder(const std::string &Given) {
  if (unsigned Release = 0; to_integer(Given, Release, 10)) {
    if (sys::fs::can_execute(debianFolder(Release) + "/opt"))
      return debianFolder(Release);
    if (!sys::fs::is_directory(Given))
      return failure("LLVM " + Given + " is not installed: there is no " +
                     debianFolder(Release) + "/opt");
  }
  for (const char *Tool : {"/opt", "/clang"})
    for (const std::string &Folder : {Given + "/bin", Given})
      if (sys::fs::can_execute(Folder + Tool))
        return absolutePath(Folder);
  return failure(Given + " is no LLVM build or install folder: neither it nor "
                         "its bin/ holds opt or clang");
}

/// The names under "Registered Targets:" in what --version prints.
static Flags findBackEnds(StringRef Version) {
  Flags Names;
  for (StringRef Line :
       split(Version.split("Registered Targets:").second, '\n'))
    if (Line.contains(" - "))
      Names.push_back(Line.split(" - ").first.trim().str());
  return Names;
}

Expected<Compiler> Compiler::open(CompilerOptions Options) {
  for (std::string &Plugin : Options.Plugins) {
    if (!sys::fs::is_regular_file(Plugin))
      return failure("there is no pass plugin " + Plugin);
    Plugin = absolutePath(Plugin);
  }
  Compiler New;
  New.Options = std::move(Options);
  if (New.Options.LLVM.empty()) {
    New.Impl = &linkedCompiler();
    New.Bin = DISSENT_LLVM_BIN;
    New.Version = LLVM_VERSION_STRING;
    New.Release = LLVM_VERSION_MAJOR;
    if (Error E = prepareLinked(New.Options.Plugins))
      return E;
    return New;
  }
  if (Error E = findBinFolder(New.Options.LLVM).moveInto(New.Bin))
    return E;
  bool HasOpt = !New.tool("opt").empty();
  New.Impl = HasOpt ? &externalCompiler() : &driverCompiler();
  StringRef Asked = HasOpt ? "opt" : "clang";
  ProcessResult Run = New.withTimeout(60).runTool(Asked, {"--version"}, "");
  New.ToolsAreSanitized = provedSanitized(New.tool(Asked));
  New.Asserts = StringRef(Run.Output).contains("with assertions") ||
                StringRef(Run.Output).contains("+assertions");
  if (StringRef Lister = !HasOpt ? "clang" : "llc"; !New.tool(Lister).empty())
    New.BackEnds = std::make_shared<Flags>(findBackEnds(
        New.withTimeout(60)
            .runTool(Lister, {HasOpt ? "--version" : "-print-targets"}, "")
            .Output));
  SmallVector<StringRef, 3> Match;
  if (!Regex("version (([0-9]+)[^[:space:]]*)").match(Run.Output, &Match))
    return failure(New.tool(Asked) + " --version names no version (" +
                   Run.describe() + ") " + StringRef(Run.Errors).trim());
  New.Version = Match[1];
  if (!to_integer(Match[2], New.Release) || New.Release < OldestRelease)
    return failure("LLVM " + New.Version + " is older than " +
                   Twine(OldestRelease) +
                   ", the oldest that Dissent writes for");
  return New;
}

std::string Compiler::tool(StringRef Name) const {
  std::string Path = Bin + "/" + Name.str();
  return sys::fs::can_execute(Path) ? Path : "";
}

Compiler Compiler::withTimeout(double Seconds) const {
  Compiler Copy = *this;
  Copy.Options.Timeout = Seconds;
  return Copy;
}

std::string Compiler::whyNot(Capability Wanted) const {
  return Impl->whyNot(*this, Wanted);
}

Compiler Compiler::withoutPlugins() const {
  Compiler Copy = *this;
  Copy.Options.Plugins.clear();
  Copy.Unchanged.reset();
  return Copy;
}

Compiler Compiler::against(Baseline Before) const {
  Compiler Copy = *this;
  Copy.Unchanged = std::make_shared<Baseline>(std::move(Before));
  return Copy;
}

Compiler Compiler::throughTools() const {
  Compiler Copy = *this;
  if (!can(Capability::InProcess) || tool("opt").empty() || tool("llc").empty())
    return Copy;
  Copy.Impl = &externalCompiler();
  Copy.Options.LLVM = Bin;
  Copy.ToolsAreSanitized = IsSanitized;
  return Copy;
}

Compiler Compiler::withCoverage(Coverage *NewProbe) const {
  Compiler Copy = *this;
  Copy.Probe = NewProbe;
  return Copy;
}

Compiler Compiler::withForkServer() const {
  Compiler Copy = *this;
  Copy.UsesForkServer = true;
  return Copy;
}

Compiler Compiler::withoutForkServer() const {
  Compiler Copy = *this;
  Copy.UsesForkServer = false;
  return Copy;
}

Compiler Compiler::onHeap(HeapKind Kind) const {
  Compiler Copy = throughTools().withoutForkServer().withCoverage(nullptr);
  Copy.Allocator = Kind;
  return Copy;
}

ProcessLimits Compiler::limits() const {
  return {.Seconds = Options.Timeout,
          .Environment = heapEnvironment(Allocator)};
}

bool Compiler::hasBackEnd(const Triple &Target) const {
  return !BackEnds || BackEnds->empty() ||
         any_of(*BackEnds, [&](StringRef Name) {
           return Triple::getArchTypeForLLVMName(Name) == Target.getArch();
         });
}

Expected<DialectText> Compiler::encode(const Module &M) const {
  // Text is what a report holds, but bitcode is quicker, and is the one form
  // that later releases promise to read.
  if (Release >= LLVM_VERSION_MAJOR)
    return DialectText{writeBitcode(M)};
  return writeDialect(M, Release);
}

static Flags targetArguments(const Setup &How) {
  Flags Arguments;
  if (!How.CPU.empty())
    Arguments.push_back("-mcpu=" + How.CPU);
  if (!How.Features.empty())
    Arguments.push_back("-mattr=" + How.Features);
  return Arguments;
}

Flags Compiler::optArguments(const Setup &How) const {
  Flags Arguments;
  for (const std::string &Plugin : Options.Plugins)
    Arguments.push_back("-load-pass-plugin=" + Plugin);
  Arguments.push_back("-passes=" + spellPipeline(How.pipeline(), Release));
  if (Release < 20 && StringRef(How.Passes).contains("scalarizer<load-store>"))
    Arguments.emplace_back("-scalarize-load-store");
  append_range(Arguments, targetArguments(How));
  for (const std::string &Word : How.OptFlags)
    Arguments.push_back(spellOption(Word, Release));
  return Arguments;
}

Flags Compiler::llcArguments(const Setup &How) {
  Flags Arguments = targetArguments(How);
  append_range(Arguments, How.LlcFlags);
  return Arguments;
}

ProcessResult Compiler::runTool(StringRef Name, const Flags &Arguments,
                                StringRef Input) const {
  Flags Command = {Bin + "/" + Name.str()};
  append_range(Command, Arguments);
  return runProgram(Command, limits(), Input);
}

static std::string emptyModule(StringRef TripleName) {
  return printModule(*Case::create(TripleName).IR);
}

Compiled Compiler::optimize(StringRef IR, const Setup &How) const {
  ScopedTimer Timer(compilerSeconds());
  Compiled Run = Impl->optimize(*this, IR, How);
  // Some releases refuse a pipeline with a fatal error, whatever the module is.
  if (!Run.succeeded() && !can(Capability::InProcess) &&
      StringRef(Run.Diagnostic).contains("LLVM ERROR") &&
      Impl->optimize(withCoverage(nullptr), emptyModule(How.Triple), How)
              .Signature == Run.Signature)
    Run.How = Compiled::Rejected;
  return Run;
}

Compiled Compiler::analyze(StringRef IR, const Setup &How) const {
  assert(can(Capability::Analyses));
  ScopedTimer Timer(compilerSeconds());
  return Impl->analyze(*this, IR, How);
}

Compiled Compiler::generateCode(StringRef IR, const Setup &How) const {
  ScopedTimer Timer(compilerSeconds());
  if (std::string Why = whyNot(Capability::GenerateCode); !Why.empty())
    return {.How = Compiled::Missing, .Signature = Why};
  if (Triple Target(How.Triple); !Target.empty() && !hasBackEnd(Target))
    return {.How = Compiled::Missing,
            .Signature = Bin + " has no back end for " + How.Triple};
  return Impl->generateCode(*this, IR, How);
}

ProcessResult Compiler::runJit(StringRef IR, const Flags &Libraries,
                               const Setup &How,
                               const ProcessLimits &Limits) const {
  assert(can(Capability::Jit));
  ScopedTimer Timer(compilerSeconds());
  ProcessLimits Own = Limits;
  if (ToolsAreSanitized)
    admitSanitizers(Own);
  return Impl->runJit(*this, IR, Libraries, How, Own);
}

Compiled Compiler::reprint(const Module &M, StringRef Text,
                           bool AsBitcode) const {
  if (std::string Why = whyNot(Capability::Reprint); !Why.empty())
    return {.How = Compiled::Missing, .Signature = Why};
  return Impl->reprint(*this, M, Text, AsBitcode);
}

Expected<std::vector<const Image *>> Compiler::images() const {
  Expected<Flags> Paths = Impl->codeFiles(*this);
  if (!Paths)
    return Paths.takeError();
  append_range(*Paths, Options.Plugins);
  std::vector<const Image *> All;
  for (const std::string &Path : *Paths)
    if (Error E = Image::open(Path).moveInto(All.emplace_back()))
      return E;
  return All;
}

std::vector<Compiled> Compiler::runPatched(ArrayRef<PatchedRun> Runs) const {
  ScopedTimer Timer(compilerSeconds());
  std::vector<Compiled> Results = Impl->runPatched(*this, Runs);
  Results.resize(Runs.size(), {.How = Compiled::Disturbed,
                               .Signature = "it could not be patched"});
  return Results;
}

Expected<std::string> Compiler::expandPipeline(const Setup &How,
                                               StringRef TripleName) const {
  Setup Printing = How;
  Printing.Triple = TripleName;
  Printing.OptFlags.push_back("-print-pipeline-passes");
  Compiled Run = withTimeout(60).optimize(emptyModule(TripleName), Printing);
  // opt parses what it printed, and fails on a pass that prints no valid name:
  // a plugin's, or in 19 its own writer.
  if (!Run.succeeded() &&
      !StringRef(Run.Diagnostic).contains("Could not parse dumped"))
    return failure(Run.Diagnostic.empty() ? Run.Signature
                                          : StringRef(Run.Diagnostic).trim());
  StringRef Text = StringRef(Run.Output).trim();
  for (StringRef Added : {",BitcodeWriterPass", ",print", ",verify"})
    Text.consume_back(Added);
  // This pass does not print the parameter that an optimizing pipeline gives
  // it.
  auto [Before, After] = Text.split(",coro-split,");
  if (!After.empty() && !StringRef(How.Passes).contains("coro-split") &&
      !StringRef(How.Passes).contains("<O0>"))
    return (Before + ",coro-split<reuse-storage>," + After).str();
  return Text.str();
}

Error Compiler::validate(const Setup &How, StringRef TripleName) const {
  if (Error E = expandPipeline(How, TripleName).takeError())
    return E;
  if (!can(Capability::GenerateCode) || llcArguments(How).empty())
    return Error::success();
  Setup Targeted = How;
  Targeted.Triple = TripleName;
  Compiled Run =
      withTimeout(60).generateCode(emptyModule(TripleName), Targeted);
  if (Run.How == Compiled::Rejected ||
      StringRef(Run.Diagnostic).contains("is not a recognized"))
    return failure(StringRef(Run.Diagnostic).split('\n').first);
  return Error::success();
}
