//===- Promises.h - What IR says beyond what it computes --------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_PROMISES_H
#define DISSENT_PROGRAM_PROMISES_H

#include "program/LLVM.h"

namespace dissent {

/// One flag, attribute, kind of metadata or alignment.
struct Promise {
  enum Kind : uint8_t {
    Flag,
    Attribute,
    /// An attribute that is also part of how to call or compile a function.
    Convention,
    Metadata,
    Alignment
  } Is;
  /// As IR spells it.
  std::string Name;
  /// A function or an instruction.
  const Value *Holder;
  /// Takes it from the holder, or from a copy of that.
  std::function<void(Value &)> DropFrom;
  /// Of an attribute, in the holder's list.
  unsigned Index = AttributeList::FunctionIndex;
};

/// Flags come in the order in which IR has them.
std::vector<Promise> promisesOf(const Instruction &I);
/// Those of its functions and their instructions. An intrinsic's own attributes
/// are not the module's to choose.
std::vector<Promise> promisesIn(const Module &M);

} // namespace dissent

#endif
