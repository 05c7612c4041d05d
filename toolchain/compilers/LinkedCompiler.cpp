//===- LinkedCompiler.cpp - The LLVM in this program ----------------------===//

#include "program/CaseFile.h"
#include "toolchain/compilers/CompilerImpl.h"
#include "toolchain/compilers/LinkedTools.h"
#include "toolchain/compilers/PatchSeries.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/ForkServer.h"
#include <csignal>
#include <dlfcn.h>

using namespace dissent;

/// LLVM blocks all signals while it closes a file, and a breakpoint then kills
/// it.
static bool hitBlockedTrap(const ProcessResult &Run) {
  return Run.How == ProcessResult::Signaled && Run.Code == SIGTRAP;
}

Compiled dissent::runLinked(const Compiler &Tools,
                            function_ref<int(Coverage *)> Body) {
  Coverage *Probe = Tools.probe();
  if (Probe)
    Probe->prepareFork();
  ProcessResult Run = runForked(
      [&] {
        if (Probe)
          Probe->watchTraps();
        return Body(Probe);
      },
      Tools.limits());
  if (Probe && hitBlockedTrap(Run))
    return runLinked(Tools.withCoverage(nullptr), Body);
  return classifyCompile(std::move(Run));
}

static Compiled runTool(const Compiler &Tools, LinkedTool Tool, StringRef IR,
                        const Flags &Arguments) {
  if (!Tools.usesForkServer() || !linkedCanReset(Arguments))
    return runLinked(
        Tools, [&](Coverage *Probe) { return Tool(IR, Arguments, Probe); });
  ProcessResult Run =
      runInForkServer(Tool, IR, Arguments, Tools.probe(), Tools.limits());
  if (Tools.probe() && hitBlockedTrap(Run))
    Run = runInForkServer(Tool, IR, Arguments, nullptr, Tools.limits());
  return classifyCompile(std::move(Run));
}

static std::string findLinkedCode(const Compiler &Tools) {
  // Taking an LLVM function's address here could give a stub in this program.
  Dl_info Library = {};
  if (!dladdr(dlsym(RTLD_NEXT, "LLVMGetVersion"), &Library))
    return sys::fs::getMainExecutable(nullptr, nullptr);
  // The one in its own folder has the static archives beside it.
  std::string Own = Tools.binFolder() + "/../lib/" +
                    sys::path::filename(Library.dli_fname).str();
  return sys::fs::equivalent(Own, Library.dli_fname) ? Own : Library.dli_fname;
}

namespace {
/// An option that belongs to a tool, and not to the library, takes that tool.
class LinkedCompiler final : public CompilerImpl {
  std::string whyNot(const Compiler &, Capability) const override { return ""; }

  Compiled optimize(const Compiler &Tools, StringRef IR,
                    const Setup &How) const override {
    Flags Arguments = Tools.optArguments(How);
    return linkedKnowsOptions(Arguments)
               ? runTool(Tools, linkedOpt, IR, Arguments)
               : externalCompiler().optimize(Tools, IR, How);
  }

  Compiled analyze(const Compiler &Tools, StringRef IR,
                   const Setup &) const override {
    return runTool(Tools, linkedAnalyses, IR, Tools.optArguments({}));
  }

  Compiled generateCode(const Compiler &Tools, StringRef IR,
                        const Setup &How) const override {
    Flags Arguments = Compiler::llcArguments(How);
    return linkedKnowsOptions(Arguments)
               ? runTool(Tools, linkedLlc, IR, Arguments)
               : externalCompiler().generateCode(Tools, IR, How);
  }

  ProcessResult runJit(const Compiler &Tools, StringRef IR,
                       const Flags &Libraries, const Setup &How,
                       const ProcessLimits &Limits) const override {
    Flags Arguments = Compiler::llcArguments(How);
    if (!linkedKnowsOptions(Arguments))
      return externalCompiler().runJit(Tools, IR, Libraries, How, Limits);
    return runForked([&] { return linkedJit(IR, Libraries, Arguments); },
                     Limits);
  }

  Expected<Flags> codeFiles(const Compiler &Tools) const override {
    // dladdr goes through all of LLVM's symbols.
    static const std::string Path = findLinkedCode(Tools);
    return Flags{Path};
  }

  std::vector<Compiled> runPatched(const Compiler &Tools,
                                   ArrayRef<PatchedRun> Runs) const override {
    std::vector<Compiled> All;
    while (All.size() < Runs.size()) {
      const PatchedRun &First = Runs[All.size()];
      ArrayRef<PatchedRun> Alike =
          Runs.drop_front(All.size()).take_while([&](const PatchedRun &Each) {
            return Each.Step == First.Step && Each.How == First.How;
          });
      auto [Tool, Arguments] =
          First.Step == CompilerStep::Analyze
              ? std::pair(&linkedAnalyses, Tools.optArguments({}))
          : First.Step == CompilerStep::Optimize
              ? std::pair(&linkedOpt, Tools.optArguments(First.How))
              : std::pair(&linkedLlc, Compiler::llcArguments(First.How));
      if (!linkedKnowsOptions(Arguments))
        break;
      std::vector<Compiled> Results =
          runPatchSeries(Alike, Tool, Arguments, Tools.limits());
      All.insert(All.end(), std::move_iterator(Results.begin()),
                 std::move_iterator(Results.end()));
      if (Results.size() < Alike.size())
        break;
    }
    return All;
  }

  Compiled reprint(const Compiler &Tools, const Module &M, StringRef,
                   bool AsBitcode) const override {
    return runLinked(Tools, [&](Coverage *Probe) {
      if (Probe)
        Probe->begin();
      outs() << (AsBitcode ? writeBitcode(M) : printModule(M));
      if (Probe)
        Probe->end();
      return 0;
    });
  }
};
} // namespace

const CompilerImpl &dissent::linkedCompiler() {
  static const LinkedCompiler Instance;
  return Instance;
}
