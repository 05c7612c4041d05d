//===- Compiler.h - The compiler under test ---------------------*- C++ -*-===//
//
// The linked LLVM, the tools of another, or a driver alone. Callers ask what it
// can do, and never which of them it is. It always runs in a child process, so
// a crash costs one case, and LLVM's global options can differ between cases.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_COMPILER_H
#define DISSENT_TOOLCHAIN_COMPILER_H

#include "toolchain/Compiled.h"
#include "toolchain/Dialect.h"
#include "toolchain/Heaps.h"
#include "toolchain/binary/Blocks.h"

namespace dissent {

struct Baseline;
class CompilerImpl;
class Coverage;

enum class Capability : uint8_t {
  /// Any pipeline, and not only the default ones.
  AnyPipeline,
  GenerateCode,
  Jit,
  /// Writing a module as text or bitcode.
  Reprint,
  /// Its code can be given breakpoints and patches.
  Patching,
  /// ScalarEvolution can be asked, and with InProcess the other analyses.
  Analyses,
  /// It reads and writes just the IR that we do, and has our passes.
  SameIR,
  /// It runs under the sanitizers that we were built with, if any.
  OurSanitizers,
  /// It runs in a fork of ours, and so starts at once.
  InProcess
};

enum class CompilerStep : uint8_t { Optimize, Analyze, GenerateCode };

/// One step on one input, with patches in the compiler's code.
struct PatchedRun {
  CompilerStep Step;
  StringRef IR;
  const Setup &How;
  const Patches &Changes;
  /// CPU time.
  double Seconds;
};

struct CompilerOptions {
  /// A release number or a folder; empty for the linked LLVM.
  std::string LLVM;
  Flags Plugins;
  /// CPU seconds for one run.
  double Timeout = 60;
};

/// Cheap to copy.
class Compiler {
public:
  static Expected<Compiler> open(CompilerOptions Options);
  /// The releases that are installed the way Debian does it, oldest first.
  static std::vector<unsigned> installedReleases();

  unsigned release() const { return Release; }
  /// Such as "22.1.8".
  const std::string &version() const { return Version; }
  const std::string &binFolder() const { return Bin; }
  const CompilerOptions &options() const { return Options; }
  /// The path of one of its tools, or "" if it lacks that.
  std::string tool(StringRef Name) const;

  /// Why it cannot do that, or "" if it can.
  std::string whyNot(Capability Wanted) const;
  bool can(Capability Wanted) const { return whyNot(Wanted).empty(); }
  /// Also true if it does not say.
  bool hasBackEnd(const Triple &Target) const;

  // Each gives the same LLVM, run in another way.
  Compiler withTimeout(double Seconds) const;
  Compiler withoutPlugins() const;
  /// As a bug report's reader will run it, if its tools are installed.
  Compiler throughTools() const;
  /// Telling \p NewProbe, which may be null, what it runs.
  Compiler withCoverage(Coverage *NewProbe) const;
  /// In one fork for many runs, where it can be; see ForkServer.h.
  Compiler withForkServer() const;
  Compiler withoutForkServer() const;
  /// Its tools, each time started anew.
  Compiler onHeap(HeapKind Kind) const;
  /// As a change to \p Before.
  Compiler against(Baseline Before) const;
  /// Null unless it is tested as a change.
  const Baseline *baseline() const { return Unchanged.get(); }
  Coverage *probe() const { return Probe; }
  bool usesForkServer() const { return UsesForkServer; }

  /// \p M in a form that the methods below take.
  Expected<DialectText> encode(const Module &M) const;
  /// Gives bitcode.
  Compiled optimize(StringRef IR, const Setup &How) const;
  /// Gives what its analyses claim, for parseClaims(). It takes Analyses.
  Compiled analyze(StringRef IR, const Setup &How) const;
  /// Gives an object file.
  Compiled generateCode(StringRef IR, const Setup &How) const;
  /// Compiles \p IR with ORC, links \p Libraries (objects and archives) to it,
  /// and runs `main` confined.
  ProcessResult runJit(StringRef IR, const Flags &Libraries, const Setup &How,
                       const ProcessLimits &Limits) const;
  /// \p M, whose text in this release's dialect is \p Text, as it writes that.
  Compiled reprint(const Module &M, StringRef Text, bool AsBitcode) const;

  Compiled run(CompilerStep Step, StringRef IR, const Setup &How) const {
    return Step == CompilerStep::Optimize  ? optimize(IR, How)
           : Step == CompilerStep::Analyze ? analyze(IR, How)
                                           : generateCode(IR, How);
  }
  /// The files that hold its code, the plugins last.
  Expected<std::vector<const Image *>> images() const;
  /// One result for each. A patched compiler runs confined.
  std::vector<Compiled> runPatched(ArrayRef<PatchedRun> Runs) const;

  /// The passes of \p How as `-print-pipeline-passes` nests them, for a module
  /// of \p TripleName. Fails if a pass or an optimizer option is unknown.
  Expected<std::string> expandPipeline(const Setup &How,
                                       StringRef TripleName = "") const;
  /// Fails if this LLVM does not know a pass, an option or a CPU of \p How.
  Error validate(const Setup &How, StringRef TripleName = "") const;

  /// For one run.
  ProcessLimits limits() const;
  ProcessResult runTool(StringRef Name, const Flags &Arguments,
                        StringRef Input) const;
  /// What follows `opt` or `llc` on a command line, besides the files.
  Flags optArguments(const Setup &How) const;
  static Flags llcArguments(const Setup &How);
  bool hasAssertions() const { return Asserts; }
  bool hasSanitizedTools() const { return ToolsAreSanitized; }

private:
  const CompilerImpl *Impl = nullptr;
  CompilerOptions Options;
  std::string Bin, Version;
  unsigned Release = 0;
  std::shared_ptr<const Flags> BackEnds;
  bool ToolsAreSanitized = false, Asserts = false;
  bool UsesForkServer = false;
  HeapKind Allocator = HeapKind::Usual;
  Coverage *Probe = nullptr;
  std::shared_ptr<const Baseline> Unchanged;
};

/// The compiler without the change under test.
struct Baseline {
  Compiler Tools;
  /// The user has named it. Otherwise it is the tested one without its plugins.
  bool IsNamed = true;
  /// The change is a refactoring, so any difference is a failure.
  bool ExpectsNoChange = false;
};

/// Runs \p Body in a fork, under the limits of \p Tools. It gets the probe, if
/// there is one, to begin and end.
Compiled runLinked(const Compiler &Tools, function_ref<int(Coverage *)> Body);

/// The CPU time that this process has had compilers under test spend, whether
/// on a case, its harness or its reduction.
double &compilerSeconds();

} // namespace dissent

#endif
