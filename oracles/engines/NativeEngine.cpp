//===- NativeEngine.cpp - Linking and running the object file -------------===//

#include "oracles/engines/MachineCode.h"
#include "toolchain/Native.h"

using namespace dissent;

static Opinion judgeNatively(Trial &Run) {
  auto &Code = Run.shared<MachineCode>();
  if (std::optional<Unknown> Why = Code.whyNot(NativeOracle))
    return *Why;
  double Start = cpuSeconds();
  Flags Inputs = Code.objects();
  Inputs.push_back(Code.folder().write("program.o", Run.object()));
  ProcessResult Linked =
      linkProgram(Run.source().getTargetTriple(), Inputs, Code.libraries(),
                  Code.folder().file("program"));
  ProcessResult Ended = Linked.succeeded() ? Code.launch() : Linked;
  Run.costs().Execute += cpuSeconds() - Start;
  if (!Linked.succeeded() && Linked.How != ProcessResult::Disturbed)
    return Code.judgeLinkError(Linked.Errors);
  return Code.compare(Ended, NativeOracle);
}

const Oracle dissent::NativeOracle{.Name = "native",
                                   .Where = Stage::Codegen,
                                   .Judge = judgeNatively,
                                   .Evidence = "running the compiled code",
                                   .Needs = &CodegenOracle,
                                   .Percent = 15,
                                   .Tool = "llc"};
