//===- Doctor.cpp - dissent doctor ----------------------------------------===//

#include "cli/Common.h"
#include "oracles/engines/KnownAnswer.h"
#include "program/Targets.h"
#include "toolchain/Frontend.h"
#include "toolchain/Native.h"
#include "toolchain/fortran/Flang.h"
#include "llvm/TargetParser/Host.h"

using namespace dissent;

/// \p Found is empty for what is missing.
static void show(StringRef What, StringRef Found, const Twine &Without) {
  outs() << formatv("  {0,-16}", What)
         << (Found.empty() ? "missing: " + Without.str() : Found.str()) << '\n';
}

/// What \p Engine makes of a known answer: \p Works, or what is wrong.
static std::string tryEngine(const Oracle &Engine, const Compiler &Tools,
                             const Triple &Target, const Twine &Works) {
  std::optional<Unknown> Fault = findEngineFault(Engine, Tools, Target);
  return Fault ? "BROKEN: " + Fault->Detail : Works.str();
}

static void showToolchain(const Compiler &Tools) {
  bool IsLinked = Tools.can(Capability::InProcess);
  outs() << "LLVM " << Tools.version() << (IsLinked ? ", linked" : "") << " ("
         << Tools.binFolder() << ")\n";
  auto Tool = [&](StringRef Name, StringRef Without, bool Linked = false) {
    show(Name, Linked && IsLinked ? "linked" : Tools.tool(Name), Without);
  };
  Tool("opt",
       Tools.can(Capability::AnyPipeline)
           ? "passes run through the C API of its shared LLVM"
           : "only the default pipelines, through clang",
       true);
  Tool("llc",
       Tools.can(Capability::GenerateCode) ? "code is generated through clang"
                                           : "no native or JIT engine",
       true);
  Tool("lli", "no JIT engine", true);
  Tool("clang", "C goes through the linked LLVM's clang, if that has one");
  show("flang", findFlang(Tools),
       "no .f90 files (package flang-" + Twine(Tools.release()) + ")");
  Tool("llvm-reduce",
       "no last reduction step, and none for IR that only it reads");
  Tool("llvm-c-test", "no round trip through the C API");
  if (Triple Host(sys::getProcessTriple());
      Tools.can(Capability::Jit) && Tools.can(Capability::GenerateCode) &&
      whyNotRunnable(Host).empty())
    show("JIT engine",
         tryEngine(JitOracle, Tools, Host, "gives a known answer"), "");
  Expected<std::unique_ptr<Coverage>> Probe = Coverage::open(Tools);
  std::string Why = toString(Probe.takeError());
  show("coverage, cures",
       Why.empty() ? utostr((*Probe)->blockCount()) + " blocks" : "",
       "campaigns run unguided, and findings name no function; " + Why);
  show("Polly",
       errorToBool(Tools.expandPipeline({"polly"}).takeError()) ? ""
                                                                : "built in",
       "no scop generator");
}

int dissent::doctorCommand(const CommandLine &Given) {
  Compiler Tools = compilerOf(Given);
  showToolchain(Tools);
  if (Given.LLVM.empty())
    for (unsigned Release : Compiler::installedReleases()) {
      Expected<Compiler> Other = Compiler::open({utostr(Release)});
      if (Other)
        showToolchain(*Other);
      else
        outs() << "LLVM " << Release << ": " << toString(Other.takeError())
               << '\n';
    }

  outs() << "Tools\n";
  show("csmith",
       csmithIncludeFolder().empty() ? "" : findProgram(StringRef("csmith")),
       "no csmith generator (packages csmith and libcsmith-dev)");
  show("gfortran", findProgram(StringRef("gfortran")),
       "no third opinion on what Flang compiles");
  show("cvise", findProgram(StringRef("cvise")),
       "C and C++ source loses only whole declarations");
  show("compiler-rt", builtinsLibrary(),
       "code that needs its helpers is not run");
  show("Scudo", scudoLibrary(), "no guard pages, and no other heap layouts");
  show("valgrind", findProgram(StringRef("valgrind")),
       "memory errors are reported without a second opinion");
  show("seccomp",
       runProgram({"/bin/true"}, {.Confined = true}).succeeded() ? "works" : "",
       "no native or JIT engine");
  outs() << "Targets\n";
  for (const TargetRow &Row : allTargets()) {
    Triple Target(Row.TripleName);
    std::string Why = whyNotRunnable(Target);
    outs() << formatv(
        "  {0,-32}{1}\n", Row.TripleName,
        tryEngine(
            Why.empty() ? NativeOracle : InterpreterOracle, Tools, Target,
            !Why.empty() ? "interpreter only: " + Why
            : isHost(Target)
                ? "runs natively"
                : "runs under " + Row.Emulator.str() +
                      (hasCLibrary(Target) ? "" : ", without a C library")));
  }
  return 0;
}
