//===- LinkedJit.cpp - ORC on the linked LLVM -----------------------------===//

#include "toolchain/compilers/LinkedTools.h"
#include "toolchain/process/Process.h"

#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/TargetExecutionUtils.h"

using namespace dissent;

/// Tells a JIT that could not link from a program that failed.
static void requireLinked(Error E) {
  if (E)
    rejectIf(failure("JIT session error: " + toString(std::move(E))));
}

int dissent::linkedJit(StringRef IR, const Flags &Libraries,
                       const Flags &Arguments) {
  LinkedRun Run(IR, Arguments);
  orc::JITTargetMachineBuilder Machine(Run.M->getTargetTriple());
  Machine.setOptions(
      codegen::InitTargetOptionsFromCodeGenFlags(Run.M->getTargetTriple()));
  Machine.setCPU(codegen::getCPUStr()).addFeatures(codegen::getFeatureList());
  Machine.setCodeGenOptLevel(Run.Level).setRelocationModel(Reloc::PIC_);
  Machine.setCodeModel(CodeModel::Small);
  std::unique_ptr<orc::LLJIT> Jit;
  requireLinked(orc::LLJITBuilder()
                    .setJITTargetMachineBuilder(std::move(Machine))
                    .create()
                    .moveInto(Jit));
  orc::JITDylib &Main = Jit->getMainJITDylib();
  for (const std::string &Path : Libraries) {
    if (StringRef(Path).ends_with(".a")) {
      requireLinked(Jit->linkStaticLibraryInto(Main, Path.c_str()));
      continue;
    }
    std::unique_ptr<MemoryBuffer> Object;
    requireLinked(
        errorOrToExpected(MemoryBuffer::getFile(Path)).moveInto(Object));
    requireLinked(Jit->addObjectFile(std::move(Object)));
  }
  Run.M->setDataLayout(Jit->getDataLayout());
  requireLinked(Jit->addIRModule({std::move(Run.M), std::move(Run.Context)}));
  orc::ExecutorAddr Entry;
  requireLinked(Jit->lookup("main").moveInto(Entry));

  confineProcess();
  requireLinked(Jit->initialize(Main));
  int Status = orc::runAsMain(Entry.toPtr<int (*)(int, char **)>(), {},
                              StringRef("program"));
  std::fflush(nullptr);
  std::_Exit(Status);
}
