//===- CxxRuntime.h - Links interpreter/runtime -----------------*- C++ -*-===//
//
// The runtime stays a module of its own, so that the program is left as it is.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_LIBRARY_CXXRUNTIME_H
#define DISSENT_INTERPRETER_LIBRARY_CXXRUNTIME_H

#include "program/LLVM.h"

namespace dissent {

/// What a dynamic linker would make of a program and the C++ runtime.
class CxxRuntime {
public:
  explicit CxxRuntime(const Module &Program);

  /// Null unless the program has a `main`, and needs it.
  const Module *module() const { return Runtime; }
  /// What the name of \p G, of either module, stands for.
  const GlobalValue *resolve(const GlobalValue *G) const {
    return Resolved.lookup_or(G, G);
  }
  /// Whether the program has the address of \p F, of the runtime.
  bool isImported(const Function &F) const { return Imported.contains(&F); }

private:
  const Module *Runtime = nullptr;
  DenseMap<const GlobalValue *, const GlobalValue *> Resolved;
  DenseSet<const GlobalValue *> Imported;
};

} // namespace dissent

#endif
