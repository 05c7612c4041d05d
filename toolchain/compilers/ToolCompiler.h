//===- ToolCompiler.h - An LLVM that is run as programs ---------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILERS_TOOLCOMPILER_H
#define DISSENT_TOOLCHAIN_COMPILERS_TOOLCOMPILER_H

#include "toolchain/compilers/CompilerImpl.h"

namespace dissent {

/// What `opt` and `llc` share with Clang: a fork server, coverage and patches,
/// through the preloaded library.
class ToolCompiler : public CompilerImpl {
public:
  Expected<Flags> codeFiles(const Compiler &Tools) const override;
  std::vector<Compiled> runPatched(const Compiler &Tools,
                                   ArrayRef<PatchedRun> Runs) const override;

protected:
  struct Command {
    StringRef Tool;
    Flags Arguments;
    /// Only the preloaded library understands it.
    bool NeedsServer = false;
    /// What it has to give goes to standard error.
    bool OnlyPrints = false;

    Compiled complete(Compiled Run) const {
      if (OnlyPrints && Run.succeeded())
        Run.Output = std::exchange(Run.Diagnostic, "");
      return Run;
    }
  };
  virtual Command commandFor(const Compiler &Tools, CompilerStep Step,
                             const Setup &How) const = 0;
  Compiled run(const Compiler &Tools, const Command &Given, StringRef IR) const;
};

} // namespace dissent

#endif
