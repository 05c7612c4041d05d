//===- Callees.h - What a source promises of its callees --------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_LIBRARY_CALLEES_H
#define DISSENT_INTERPRETER_LIBRARY_CALLEES_H

#include "program/LLVM.h"
#include "llvm/Support/ModRef.h"

namespace dissent {

/// What the declaration and all calls of one function promise together. One
/// definition that keeps to this suits each call in the source, and the
/// optimized module gets that definition too, whatever it claims itself.
struct CalleeFacts {
  struct Parameter {
    ModRefInfo Access = ModRefInfo::ModRef;
    CaptureComponents Captures = CaptureComponents::All;
    bool IsReturned = false;
  };

  /// \p Callee is a declaration of \p Source, or else stands for whatever its
  /// indirect calls of that type reach.
  CalleeFacts(const Module &Source, const Function &Callee);

  Parameter parameter(size_t Index) const {
    return Index < Parameters.size() ? Parameters[Index] : Parameter();
  }
  ModRefInfo onState() const {
    return Effects.getModRef(IRMemLocation::InaccessibleMem);
  }
  ModRefInfo onOther() const { return Effects.getModRef(IRMemLocation::Other); }
  ModRefInfo onArgument(size_t Index) const {
    return Effects.getModRef(IRMemLocation::ArgMem) & parameter(Index).Access;
  }

  MemoryEffects Effects = MemoryEffects::unknown();
  SmallVector<Parameter> Parameters;
  /// Of the function, and of the result: each that any of them has.
  AttributeSet OfFunction, OfResult;

private:
  void add(AttributeList Promised, LLVMContext &Context);
};

} // namespace dissent

#endif
