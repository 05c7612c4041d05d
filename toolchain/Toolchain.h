//===- Toolchain.h - The compiler under test --------------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_TOOLCHAIN_H
#define DISSENT_TOOLCHAIN_TOOLCHAIN_H

#include "toolchain/Compiled.h"
#include "toolchain/Dialect.h"
#include "toolchain/Resident.h"

namespace dissent {

struct ToolchainOptions {
  /// A release number or a folder; empty for the linked LLVM.
  std::string LLVM;
  Flags Plugins;
  /// CPU seconds for one run of a compiler.
  double Timeout = 60;
};

/// One LLVM. It runs in a child process: a fork for the linked LLVM, and a tool
/// for any other. So a crash costs one case, and LLVM's
/// process-wide options can differ from case to case.
class Toolchain {
public:
  static Expected<Toolchain> open(ToolchainOptions Options);
  /// The releases that are installed the way Debian does it, oldest first.
  static std::vector<unsigned> installedReleases();

  unsigned release() const { return Release; }
  /// Such as "22.1.8".
  const std::string &version() const { return Version; }
  const std::string &binFolder() const { return Bin; }
  bool isLinked() const { return Options.LLVM.empty(); }
  const ToolchainOptions &options() const { return Options; }
  /// The path of one of its tools, or "" if it lacks that.
  std::string tool(StringRef Name) const;
  bool canGenerateCode() const { return isLinked() || !tool("llc").empty(); }
  bool canJit() const { return isLinked() || !tool("lli").empty(); }
  /// The same LLVM with another time limit.
  Toolchain withTimeout(double Seconds) const;
  /// The same LLVM through its tools, as a bug report's reader will run it.
  Toolchain throughTools() const;
  /// The same LLVM, telling \p NewProbe, which may be null, what it runs.
  Toolchain withCoverage(Coverage *NewProbe) const;
  /// The same LLVM, in one fork for many runs where it can be; see Resident.h.
  Toolchain withResident() const;
  /// Runs \p Body in a fork. It gets the probe, if there is one, to begin and
  /// end.
  Compiled runLinked(function_ref<int(Coverage *)> Body) const;

  /// \p M in a form that optimize() and generateCode() take.
  Expected<DialectText> encode(const Module &M) const;
  /// Gives bitcode.
  Compiled optimize(StringRef IR, const Setup &How) const;
  /// Gives an object file.
  Compiled generateCode(StringRef IR, const Setup &How) const;
  /// Compiles \p IR with ORC, links \p Libraries (objects and archives) to it,
  /// and runs `main` confined.
  ProcessResult runJit(StringRef IR, const Flags &Libraries, const Setup &How,
                       const ProcessLimits &Limits) const;

  /// The passes of \p How as `-print-pipeline-passes` nests them, for a module
  /// of \p TripleName. Fails if a pass or an optimizer option is unknown.
  Expected<std::string> expandPipeline(const Setup &How,
                                       StringRef TripleName = "") const;
  /// Fails if this LLVM does not know a pass, an option or a CPU of \p How.
  Error validate(const Setup &How, StringRef TripleName = "") const;

  /// For one run of a compiler.
  ProcessLimits limits() const;

  /// What follows `opt` or `llc` on a command line, besides the files.
  Flags optArguments(const Setup &How) const;
  static Flags llcArguments(const Setup &How);

private:
  Compiled runLinked(ResidentTool Tool, StringRef IR,
                     const Flags &Arguments) const;
  ProcessResult runTool(StringRef Name, const Flags &Arguments,
                        StringRef Input) const;

  ToolchainOptions Options;
  std::string Bin, Version;
  unsigned Release = 0;
  /// A sanitizer reserves terabytes, so such tools can have no memory limit.
  bool ToolsAreSanitized = false;
  bool UsesResident = false;
  Coverage *Probe = nullptr;
};

/// The CPU time that this process has had compilers under test spend, whether
/// on a case, its driver or its reduction.
double &compilerSeconds();

} // namespace dissent

#endif
