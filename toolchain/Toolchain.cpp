//===- Toolchain.cpp - The compiler under test ----------------------------===//

#include "toolchain/Toolchain.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Coverage.h"
#include "toolchain/Linked.h"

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

std::vector<unsigned> Toolchain::installedReleases() {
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
  for (const std::string &Folder : {Given + "/bin", Given})
    if (sys::fs::can_execute(Folder + "/opt"))
      return absolutePath(Folder);
  return failure(Given + " is no LLVM build or install folder: it holds "
                         "neither bin/opt nor opt");
}

Expected<Toolchain> Toolchain::open(ToolchainOptions Options) {
  for (std::string &Plugin : Options.Plugins) {
    if (!sys::fs::is_regular_file(Plugin))
      return failure("there is no pass plugin " + Plugin);
    Plugin = absolutePath(Plugin);
  }
  Toolchain New;
  New.Options = std::move(Options);
  if (New.isLinked()) {
    New.Bin = DISSENT_LLVM_BIN;
    New.Version = LLVM_VERSION_STRING;
    New.Release = LLVM_VERSION_MAJOR;
    if (Error E = prepareLinked(New.Options.Plugins))
      return E;
    return New;
  }
  if (Error E = findBinFolder(New.Options.LLVM).moveInto(New.Bin))
    return E;
  auto Ask = [&] {
    return New.withTimeout(60).runTool("opt", {"--version"}, "");
  };
  ProcessResult Run = Ask();
  New.ToolsAreSanitized = StringRef(Run.Errors).contains("Sanitizer");
  if (New.ToolsAreSanitized)
    Run = Ask();
  SmallVector<StringRef, 3> Match;
  if (!Regex("LLVM version (([0-9]+)[^[:space:]]*)").match(Run.Output, &Match))
    return failure(New.tool("opt") + " --version names no version (" +
                   Run.describe() + ") " + StringRef(Run.Errors).trim());
  New.Version = Match[1];
  if (!to_integer(Match[2], New.Release) || New.Release < OldestRelease)
    return failure("LLVM " + New.Version + " is older than " +
                   Twine(OldestRelease) +
                   ", the oldest that Dissent writes for");
  return New;
}

std::string Toolchain::tool(StringRef Name) const {
  std::string Path = Bin + "/" + Name.str();
  return sys::fs::can_execute(Path) ? Path : "";
}

Toolchain Toolchain::withTimeout(double Seconds) const {
  Toolchain Copy = *this;
  Copy.Options.Timeout = Seconds;
  return Copy;
}

Toolchain Toolchain::throughTools() const {
  Toolchain Copy = *this;
  Copy.Options.LLVM = Bin;
  Copy.ToolsAreSanitized |= isLinked() && IsSanitized;
  return Copy;
}

Toolchain Toolchain::withCoverage(Coverage *NewProbe) const {
  Toolchain Copy = *this;
  Copy.Probe = NewProbe;
  return Copy;
}

Toolchain Toolchain::withResident() const {
  Toolchain Copy = *this;
  Copy.UsesResident = true;
  return Copy;
}

ProcessLimits Toolchain::limits() const {
  ProcessLimits Limits{.Seconds = Options.Timeout};
  if (ToolsAreSanitized)
    Limits.MemoryBytes = ProcessLimits::Unlimited;
  return Limits;
}

/// LLVM blocks all signals while it closes a file, and a breakpoint then kills
/// it.
static bool hitBlockedTrap(const ProcessResult &Run) {
  return Run.How == ProcessResult::Signaled && Run.Code == SIGTRAP;
}

Compiled Toolchain::runLinked(function_ref<int(Coverage *)> Body) const {
  if (Probe)
    Probe->prepareFork();
  ProcessResult Run = runForked(
      [&] {
        if (Probe)
          Probe->watchTraps();
        return Body(Probe);
      },
      limits());
  if (Probe && hitBlockedTrap(Run))
    return withCoverage(nullptr).runLinked(Body);
  return classifyCompile(std::move(Run));
}

Compiled Toolchain::runLinked(ResidentTool Tool, StringRef IR,
                              const Flags &Arguments) const {
  if (!UsesResident || !linkedCanReset(Arguments))
    return runLinked(
        [&](Coverage *Given) { return Tool(IR, Arguments, Given); });
  ProcessResult Run = runResident(Tool, IR, Arguments, Probe, limits());
  if (Probe && hitBlockedTrap(Run))
    Run = runResident(Tool, IR, Arguments, nullptr, limits());
  return classifyCompile(std::move(Run));
}

Expected<DialectText> Toolchain::encode(const Module &M) const {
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

Flags Toolchain::optArguments(const Setup &How) const {
  Flags Arguments;
  for (const std::string &Plugin : Options.Plugins)
    Arguments.push_back("-load-pass-plugin=" + Plugin);
  Arguments.push_back("-passes=" + spellPipeline(How.pipeline(), Release));
  append_range(Arguments, targetArguments(How));
  append_range(Arguments, How.OptFlags);
  return Arguments;
}

Flags Toolchain::llcArguments(const Setup &How) {
  Flags Arguments = targetArguments(How);
  append_range(Arguments, How.LlcFlags);
  return Arguments;
}

ProcessResult Toolchain::runTool(StringRef Name, const Flags &Arguments,
                                 StringRef Input) const {
  Flags Command = {Bin + "/" + Name.str()};
  append_range(Command, Arguments);
  return runProgram(Command, limits(), Input);
}

Compiled Toolchain::optimize(StringRef IR, const Setup &How) const {
  ScopedTimer Timer(compilerSeconds());
  Flags Arguments = optArguments(How);
  if (isLinked() && linkedKnowsOptions(Arguments))
    return runLinked(linkedOpt, IR, Arguments);
  Arguments.push_back("-f");
  return classifyCompile(runTool("opt", Arguments, IR));
}

Compiled Toolchain::generateCode(StringRef IR, const Setup &How) const {
  ScopedTimer Timer(compilerSeconds());
  Flags Arguments = llcArguments(How);
  if (isLinked() && linkedKnowsOptions(Arguments))
    return runLinked(linkedLlc, IR, Arguments);
  // NVPTX has no object files.
  if (!Triple(How.Triple).isNVPTX())
    Arguments.push_back("-filetype=obj");
  return classifyCompile(runTool("llc", Arguments, IR));
}

ProcessResult Toolchain::runJit(StringRef IR, const Flags &Libraries,
                                const Setup &How,
                                const ProcessLimits &Limits) const {
  ScopedTimer Timer(compilerSeconds());
  Flags Arguments = llcArguments(How);
  if (isLinked() && linkedKnowsOptions(Arguments))
    return runForked([&] { return linkedJit(IR, Libraries, Arguments); },
                     Limits);
  Flags Command = {Bin + "/lli", "-relocation-model=pic"};
  append_range(Command, Arguments);
  for (StringRef Library : Libraries)
    Command.push_back(
        (Library.ends_with(".a") ? "-extra-archive=" : "-extra-object=") +
        Library.str());
  return runProgram(Command, Limits, IR);
}

static std::string emptyModule(StringRef TripleName) {
  return printModule(*Case::create(TripleName).IR);
}

Expected<std::string> Toolchain::expandPipeline(const Setup &How,
                                                StringRef TripleName) const {
  Setup Printing = How;
  Printing.OptFlags.push_back("-print-pipeline-passes");
  Compiled Run = withTimeout(60).optimize(emptyModule(TripleName), Printing);
  // opt parses what it printed, and fails on a pass that prints no valid name:
  // a plugin's, or in 19 its own writer.
  if (!Run && !StringRef(Run.Diagnostic).contains("Could not parse dumped"))
    return failure(Run.Diagnostic.empty() ? Run.Signature
                                          : StringRef(Run.Diagnostic).trim());
  StringRef Text = StringRef(Run.Output).trim();
  for (StringRef Added : {",BitcodeWriterPass", ",print", ",verify"})
    Text.consume_back(Added);
  return Text.str();
}

Error Toolchain::validate(const Setup &How, StringRef TripleName) const {
  if (Error E = expandPipeline(How, TripleName).takeError())
    return E;
  if (!canGenerateCode() || llcArguments(How).empty())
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
