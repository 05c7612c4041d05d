//===- ToolCompiler.cpp - An LLVM that is run as programs -----------------===//

#include "toolchain/compilers/ToolCompiler.h"
#include "toolchain/Pipeline.h"
#include "toolchain/Sanitizers.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/ToolServer.h"

using namespace llvm;
using namespace dissent;

/// LLVM's libraries that the tools load, or else the tools themselves.
static Expected<Flags> findCodeFiles(const Compiler &Tools) {
  Flags Paths;
  for (const std::string &Tool :
       Tools.tool("opt").empty()
           ? Flags{Tools.tool("clang")}
           : Flags{Tools.tool("opt"), Tools.tool("llc")}) {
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

Expected<Flags> ToolCompiler::codeFiles(const Compiler &Tools) const {
  static StringMap<std::pair<Flags, std::string>> ByFolder;
  auto [Entry, IsNew] = ByFolder.try_emplace(Tools.binFolder());
  auto &[Paths, Problem] = Entry->second;
  if (IsNew)
    Problem = toString(findCodeFiles(Tools).moveInto(Paths));
  return Problem.empty() ? Expected<Flags>(Paths) : failure(Problem);
}

/// Nothing if there can be no server.
static std::vector<ProcessResult> runInServer(const Compiler &Tools,
                                              StringRef Tool, Flags Arguments,
                                              StringRef IR, ToolRun Run) {
  std::optional<std::vector<const Image *>> Images =
      expectedToOptional(Tools.images());
  if (!Images)
    return {};
  Run.Tool = Tools.tool(Tool);
  Run.Images = *Images;
  Run.PluginCount = Tool == "llc" ? 0 : Tools.options().Plugins.size();
  bool Logs = Run.Probe && Tool != "clang" &&
              Run.Probe->NamesFunctions.value_or(
                  Tool == "opt" && none_of(Arguments, isLongPipeline));
  if (Logs) {
    Arguments.emplace_back(Tool == "opt" ? "-debug-pass-manager=quiet"
                                         : "-opt-bisect-limit=2000000000");
    Run.Probe->prepareFork();
    Run.Probe->credit("");
  }
  ProcessLimits Limits = Tools.limits();
  if (provedSanitized(Run.Tool))
    admitSanitizers(Limits);
  std::vector<ProcessResult> Ended =
      runInToolServer(Run, Arguments, Limits, IR);
  if (Logs && !Ended.empty())
    Ended[0].Errors = Run.Probe->creditByLog(Ended[0].Errors);
  return Ended;
}

Compiled ToolCompiler::run(const Compiler &Tools, const Command &Given,
                           StringRef IR) const {
  // The linked LLVM comes here only for an option of the tool's own.
  if ((Tools.usesForkServer() || Tools.probe() || Given.NeedsServer) &&
      !Tools.can(Capability::InProcess))
    if (std::vector<ProcessResult> Served = runInServer(
            Tools, Given.Tool, Given.Arguments, IR, {.Probe = Tools.probe()});
        !Served.empty())
      return Given.complete(classifyCompile(std::move(Served[0])));
  if (Given.NeedsServer)
    return {.How = Compiled::Missing,
            .Signature = "nothing can be preloaded into " + Given.Tool.str()};
  return Given.complete(
      classifyCompile(Tools.runTool(Given.Tool, Given.Arguments, IR)));
}

std::vector<Compiled>
ToolCompiler::runPatched(const Compiler &Tools,
                         ArrayRef<PatchedRun> Runs) const {
  std::vector<Compiled> Results;
  while (!Runs.empty()) {
    const PatchedRun &First = Runs.front();
    ToolRun Series;
    // Runs of one experiment share its very input and setup.
    while (!Runs.empty() && Runs.front().IR.data() == First.IR.data() &&
           &Runs.front().How == &First.How)
      Series.Changes.push_back(&Runs.consume_front().Changes);
    Command Given = commandFor(Tools, First.Step, First.How);
    std::vector<ProcessResult> Served =
        runInServer(Tools.withTimeout(First.Seconds), Given.Tool,
                    Given.Arguments, First.IR, std::move(Series));
    if (Served.empty())
      break;
    for (ProcessResult &Each : Served)
      Results.push_back(Given.complete(classifyCompile(std::move(Each))));
  }
  return Results;
}
