//===- ExternalCompiler.cpp - An LLVM through its tools -------------------===//

#include "toolchain/compilers/CompilerImpl.h"
#include "toolchain/preload/Protocol.h"
#include "toolchain/process/ToolServer.h"

using namespace dissent;

static StringRef toolFor(CompilerStep Step) {
  return Step == CompilerStep::Optimize ? "opt" : "llc";
}

static Flags argumentsFor(const Compiler &Tools, CompilerStep Step,
                          const Setup &How) {
  Flags Arguments = Step == CompilerStep::Optimize
                        ? Tools.optArguments(How)
                        : Compiler::llcArguments(How);
  if (Step == CompilerStep::Optimize)
    Arguments.emplace_back("-f");
  // NVPTX has no object files.
  else if (!Triple(How.Triple).isNVPTX())
    Arguments.emplace_back("-filetype=obj");
  return Arguments;
}

/// LLVM's libraries that opt and llc load, or else the two themselves.
static Expected<Flags> findCodeFiles(const Compiler &Tools) {
  if (Tools.hasSanitizedTools())
    return failure("nothing can be preloaded into a sanitized tool");
  Flags Paths;
  for (const std::string &Tool : {Tools.tool("opt"), Tools.tool("llc")}) {
    if (Tool.empty())
      continue;
    Expected<const Image *> Own = Image::open(Tool);
    if (!Own)
      return Own.takeError();
    if (!(*Own)->section(".interp"))
      return failure(
          Tool +
          " does not use the dynamic loader, so nothing can be preloaded");
    ProcessResult Listed =
        runProgram({Tool}, {.Environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}});
    Flags Loaded;
    for (StringRef Line : split(Listed.Output, '\n'))
      if (listsName("libLLVM* libPolly*", Line.trim()))
        Loaded.push_back(Line.split(" => ").second.rsplit(" (").first.str());
    for (const std::string &Path : Loaded.empty() ? Flags{Tool} : Loaded)
      if (!is_contained(Paths, Path))
        Paths.push_back(Path);
  }
  if (Paths.size() + Tools.options().Plugins.size() > MaxImages)
    return failure("it has too many libraries");
  return Paths;
}

/// Nothing if there can be no server.
static std::optional<Compiled> runInServer(const Compiler &Tools,
                                           CompilerStep Step, StringRef IR,
                                           const Setup &How, ToolRun Run) {
  std::optional<std::vector<const Image *>> Images =
      expectedToOptional(Tools.images());
  if (!Images)
    return std::nullopt;
  Run.Tool = Tools.tool(toolFor(Step));
  Run.Images = *Images;
  Run.PluginCount =
      Step == CompilerStep::Optimize ? Tools.options().Plugins.size() : 0;
  std::optional<ProcessResult> Ended =
      runInToolServer(Run, argumentsFor(Tools, Step, How), Tools.limits(), IR);
  return Ended ? std::optional(classifyCompile(std::move(*Ended)))
               : std::nullopt;
}

static Compiled runStep(const Compiler &Tools, CompilerStep Step, StringRef IR,
                        const Setup &How) {
  // The linked LLVM comes here only for an option of the tool's own.
  if ((Tools.usesForkServer() || Tools.probe()) &&
      !Tools.can(Capability::InProcess))
    if (std::optional<Compiled> Served =
            runInServer(Tools, Step, IR, How, {.Probe = Tools.probe()}))
      return std::move(*Served);
  return classifyCompile(
      Tools.runTool(toolFor(Step), argumentsFor(Tools, Step, How), IR));
}

namespace {
class ExternalCompiler final : public CompilerImpl {
  std::string whyNot(const Compiler &Tools, Capability Wanted) const override {
    auto Needs = [&](StringRef Name) {
      return Tools.tool(Name).empty()
                 ? Tools.binFolder() + " has no " + Name.str()
                 : "";
    };
    switch (Wanted) {
    case Capability::AnyPipeline:
    case Capability::Reprint:
      return "";
    case Capability::GenerateCode:
      return Needs("llc");
    case Capability::Jit:
      return Needs("lli");
    case Capability::Patching:
      return toString(codeFiles(Tools).takeError());
    case Capability::InProcess:
      return "it is not the linked LLVM";
    }
    llvm_unreachable("covered switch");
  }

  Compiled optimize(const Compiler &Tools, StringRef IR,
                    const Setup &How) const override {
    return runStep(Tools, CompilerStep::Optimize, IR, How);
  }

  Compiled generateCode(const Compiler &Tools, StringRef IR,
                        const Setup &How) const override {
    return runStep(Tools, CompilerStep::GenerateCode, IR, How);
  }

  Expected<Flags> codeFiles(const Compiler &Tools) const override {
    static StringMap<std::pair<Flags, std::string>> ByFolder;
    auto [Entry, IsNew] = ByFolder.try_emplace(Tools.binFolder());
    auto &[Paths, Problem] = Entry->second;
    if (IsNew)
      Problem = toString(findCodeFiles(Tools).moveInto(Paths));
    return Problem.empty() ? Expected<Flags>(Paths) : failure(Problem);
  }

  std::vector<Compiled> runPatched(const Compiler &Tools,
                                   const PatchedRuns &Runs) const override {
    std::vector<Compiled> Results;
    for (const Patches &Variant : Runs.Variants)
      if (std::optional<Compiled> Served = runInServer(
              Tools.withTimeout(Runs.Seconds), Runs.Step, Runs.IR, Runs.How,
              {.Changes = Variant, .DumpsStack = Runs.DumpsStack}))
        Results.push_back(std::move(*Served));
      else
        break;
    return Results;
  }

  ProcessResult runJit(const Compiler &Tools, StringRef IR,
                       const Flags &Libraries, const Setup &How,
                       const ProcessLimits &Limits) const override {
    Flags Command = {Tools.binFolder() + "/lli", "-relocation-model=pic",
                     "-fake-argv0=program"};
    append_range(Command, Compiler::llcArguments(How));
    for (StringRef Library : Libraries)
      Command.push_back(
          (Library.ends_with(".a") ? "-extra-archive=" : "-extra-object=") +
          Library.str());
    return runProgram(Command, Limits, IR);
  }

  Compiled reprint(const Compiler &Tools, const Module &, StringRef Text,
                   bool AsBitcode) const override {
    return classifyCompile(
        Tools.runTool("opt", {AsBitcode ? "-f" : "-S"}, Text));
  }
};
} // namespace

const CompilerImpl &dissent::externalCompiler() {
  static const ExternalCompiler Instance;
  return Instance;
}
