//===- Doctor.cpp - dissent doctor ----------------------------------------===//

#include "cli/Common.h"
#include "program/Targets.h"
#include "toolchain/Flang.h"
#include "toolchain/Frontend.h"
#include "toolchain/Native.h"

using namespace dissent;

/// \p Found is empty for what is missing.
static void show(StringRef What, StringRef Found, const Twine &Without) {
  outs() << formatv("  {0,-16}", What)
         << (Found.empty() ? "missing: " + Without.str() : Found.str()) << '\n';
}

static void showToolchain(const Toolchain &Tools) {
  outs() << "LLVM " << Tools.version() << (Tools.isLinked() ? ", linked" : "")
         << " (" << Tools.binFolder() << ")\n";
  auto Tool = [&](StringRef Name, StringRef Without, bool Linked = false) {
    show(Name, Linked && Tools.isLinked() ? "linked" : Tools.tool(Name),
         Without);
  };
  Tool("opt", "", true);
  Tool("llc", "no native or JIT engine", true);
  Tool("lli", "no JIT engine", true);
  Tool("clang", "C goes through the linked LLVM's clang, if that has one");
  show("flang", findFlang(Tools),
       "no Fortran (package flang-" + Twine(Tools.release()) + ")");
  Tool("llvm-reduce",
       "no last reduction step, and none for IR that only it reads");
  Tool("llvm-c-test", "no round trip through the C API");
  Expected<std::unique_ptr<Coverage>> Probe = coverageOf(Tools);
  std::string Why = toString(Probe.takeError());
  show("coverage",
       Why.empty() ? utostr((*Probe)->blockCount()) + " blocks" : "",
       "campaigns run unguided; " + Why);
  show("Polly",
       errorToBool(Tools.expandPipeline({"polly"}).takeError()) ? ""
                                                                : "built in",
       "no scop generator");
}

int dissent::doctorCommand(const CommandLine &Given) {
  showToolchain(toolchainOf(Given));
  if (Given.LLVM.empty())
    for (unsigned Release : Toolchain::installedReleases()) {
      Expected<Toolchain> Other = Toolchain::open({utostr(Release)});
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
       "no third opinion on Fortran");
  show("cvise", findProgram(StringRef("cvise")),
       "C and C++ source is not reduced");
  show("compiler-rt", builtinsLibrary(),
       "code that needs its helpers is not run");
  show("seccomp",
       runProgram({"/bin/true"}, {.Confined = true}).succeeded() ? "works" : "",
       "no native or JIT engine");
  outs() << "Targets\n";
  for (const TargetRow &Row : allTargets()) {
    Triple Target(Row.TripleName);
    std::string Why = whyNotRunnable(Target);
    outs() << formatv("  {0,-32}{1}\n", Row.TripleName,
                      !Why.empty()     ? "interpreter only: " + Why
                      : isHost(Target) ? "runs natively"
                                       : "runs under " + Row.Emulator.str());
  }
  return 0;
}
