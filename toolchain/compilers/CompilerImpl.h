//===- CompilerImpl.h - What each kind of compiler supplies -----*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILERS_COMPILERIMPL_H
#define DISSENT_TOOLCHAIN_COMPILERS_COMPILERIMPL_H

#include "toolchain/Compiler.h"

namespace dissent {

/// Has no state: the paths and limits come with each call. Compiler calls a
/// method only after whyNot() has allowed it.
class CompilerImpl {
public:
  virtual ~CompilerImpl() = default;

  virtual std::string whyNot(const Compiler &Tools,
                             Capability Wanted) const = 0;
  virtual Compiled optimize(const Compiler &Tools, StringRef IR,
                            const Setup &How) const = 0;
  virtual Compiled generateCode(const Compiler &Tools, StringRef IR,
                                const Setup &How) const = 0;
  virtual Compiled analyze(const Compiler &Tools, StringRef IR,
                           const Setup &How) const {
    llvm_unreachable("its analyses cannot be asked");
  }
  virtual ProcessResult runJit(const Compiler &Tools, StringRef IR,
                               const Flags &Libraries, const Setup &How,
                               const ProcessLimits &Limits) const {
    llvm_unreachable("it has no JIT");
  }
  virtual Compiled reprint(const Compiler &Tools, const Module &M,
                           StringRef Text, bool AsBitcode) const {
    llvm_unreachable("it cannot reprint");
  }
  virtual Expected<Flags> codeFiles(const Compiler &Tools) const {
    return failure(whyNot(Tools, Capability::Patching));
  }
  /// It may stop early.
  virtual std::vector<Compiled> runPatched(const Compiler &Tools,
                                           ArrayRef<PatchedRun> Runs) const {
    return {};
  }
};

/// The LLVM that this program is linked with.
const CompilerImpl &linkedCompiler();
/// `opt`, `llc` and `lli`.
const CompilerImpl &externalCompiler();
/// `clang` alone, as vendors ship it.
const CompilerImpl &driverCompiler();

} // namespace dissent

#endif
