//===- JitEngine.cpp - Running the module with ORC ------------------------===//

#include "oracles/engines/MachineCode.h"
#include "program/Targets.h"
#include "toolchain/Native.h"

using namespace dissent;

static Opinion judgeByJit(Trial &Run) {
  const Compiler &Tools = Run.compiler();
  if (std::string Why = Tools.whyNot(Capability::Jit); !Why.empty())
    return Unknown{Drop::MissingTool, Why};
  if (!Run.needSource() && !isHost(Run.source().getTargetTriple()))
    return Unknown{Drop::CannotRunHere,
                   "the JIT compiles only for this machine"};
  auto &Code = Run.shared<MachineCode>();
  if (std::optional<Unknown> Why = Code.whyNot(JitOracle))
    return *Why;

  const Module &Source = Run.source();
  bool HasHandlers = any_of(Source.global_values(), [](const GlobalValue &G) {
    return G.getName().ends_with("atexit") ||
           G.getName() == "llvm.global_dtors";
  });
  if (!Run.testCase().Start.empty() ||
      (HasHandlers && (Source.getFunction("exit") ||
                       Source.getFunction("__cxa_thread_atexit"))))
    return Unknown{
        Drop::NotCallable,
        "the JIT starts and ends only a simple program as the C library does"};

  Flags Libraries = Code.objects();
  if (!builtinsLibrary().empty())
    Libraries.push_back(builtinsLibrary());
  ProcessLimits Limits = Code.limits();
  Limits.Seconds += Tools.options().Timeout;
  bool HasMain = Run.testCase().hasMain();
  double Start = cpuSeconds();
  // In our own process, a sanitizer would stand in for parts of the C library,
  // and
  // the C++ library has a state already.
  bool NeedsOwnProcess =
      HasMain && (IsSanitized || HasHandlers || needsCxxRuntime(Source));
  ProcessResult Ended =
      (NeedsOwnProcess ? Tools.throughTools() : Tools)
          .runJit(Run.optimizerOutput(), Libraries, Run.setup(), Limits);
  Run.costs().Compile += cpuSeconds() - Start;

  StringRef Errors = Ended.Errors;
  if (Errors.contains("Running pass '") || Errors.contains("LLVM ERROR"))
    if (Compiled Compiling = classifyCompile(Ended); !Compiling.succeeded())
      return Run.judgeRun(Compiling, Stage::Codegen);
  if (Errors.contains("JIT session error") || Errors.contains("lli: ") ||
      (!HasMain && Ended.How == ProcessResult::Exited && Ended.Code &&
       Ended.Output.empty()))
    return Code.judgeLinkError(Errors);
  return Code.compare(Ended, JitOracle);
}

const Oracle dissent::JitOracle{.Name = "jit",
                                .Where = Stage::Codegen,
                                .Judge = judgeByJit,
                                .Evidence = "running the code with ORC",
                                .Needs = &CodegenOracle,
                                .Percent = 4,
                                .Tool = "lli"};
