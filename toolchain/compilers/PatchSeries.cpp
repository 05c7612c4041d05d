//===- PatchSeries.cpp - Many patched runs of the linked LLVM -------------===//

#include "toolchain/compilers/PatchSeries.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/Child.h"
#include <unistd.h>

using namespace dissent;

PatchSeries::PatchSeries(const PatchedRuns &Runs) : Runs(Runs) {
  confinementFilter();
  for (const Patches &Variant : Runs.Variants)
    for (const CodePatch &Change : Variant)
      if (!Bases.contains(Change.At.In))
        Bases[Change.At.In] = loadedAddress({Change.At.In, 0});
}

void PatchSeries::exchangeAll() {
  for (CodePatch &Change : Applied)
    if (!exchangeBytes(Bases[Change.At.In] + Change.At.Address,
                       Change.Bytes.data(), Change.Bytes.size()))
      failToStart("cannot patch the compiler");
}

void PatchSeries::begin() {
  limitTime(0);
  ChildStreams Streams;
  for (const Patches &Variant : Runs.Variants) {
    Streams.reset("");
    pid_t Child = fork();
    if (!Child) {
      Streams.attach();
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      for (int Signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP,
                         SIGXFSZ, SIGXCPU})
        if (!Runs.DumpsStack)
          std::signal(Signal, SIG_DFL);
      limitTime(Runs.Seconds);
      if (!loadFilter(confinementFilter().data(), confinementFilter().size()))
        failToStart("cannot install the seccomp filter");
      Applied = Variant;
      exchangeAll();
      return;
    }
    if (Child < 0)
      break;
    ProcessResult Ended = Streams.waitFor(Child);
    outs() << int(Ended.How) << ' ' << Ended.Code << ' ' << Ended.Output.size()
           << ' ' << Ended.Errors.size() << ' ' << Ended.Output << Ended.Errors;
    outs().flush();
  }
  std::_Exit(0);
}

std::vector<Compiled> PatchSeries::results(StringRef Output) {
  std::vector<Compiled> All;
  while (!Output.empty()) {
    std::array<size_t, 4> Fields{};
    for (size_t &Field : Fields)
      if (Output.consumeInteger(10, Field) || !Output.consume_front(" "))
        return All;
    auto [How, Code, OutputSize, ErrorsSize] = Fields;
    if (Output.size() < OutputSize + ErrorsSize)
      break;
    All.push_back(
        classifyCompile({ProcessResult::Kind(How), int(Code),
                         Output.take_front(OutputSize).str(),
                         Output.substr(OutputSize, ErrorsSize).str()}));
    Output = Output.drop_front(OutputSize + ErrorsSize);
  }
  return All;
}
