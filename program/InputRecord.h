//===- InputRecord.h - An input as metadata ---------------------*- C++ -*-===//
//
// !{!"f", !{ARGUMENT, ...}, !{BUFFER, ...}, !{PINNED, WORLD, LAST CALL,
// UNWINDS}} An argument is a constant or !{BUFFER INDEX, OFFSET}, and a buffer
// is
// !{!"HEX", POINTS TO or null, !"STATES", SKEW, !"GLOBAL"}. The last part of
// the input, and all but the first part of a buffer, may be left out.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_PROGRAM_INPUTRECORD_H
#define DISSENT_PROGRAM_INPUTRECORD_H

#include "program/Case.h"

namespace dissent {

MDNode *encodeInput(LLVMContext &Context, StringRef Name, const Input &In);

/// Nothing if \p Node is no input for \p F.
std::optional<Input> decodeInput(const MDNode *Node, const Function &F);

/// Operand \p Index of \p Parent, if that is a node and has one of this kind.
template <typename T> T *field(const Metadata *Parent, unsigned Index) {
  const auto *Node = dyn_cast_or_null<MDNode>(Parent);
  return Node && Index < Node->getNumOperands()
             ? dyn_cast_or_null<T>(Node->getOperand(Index))
             : nullptr;
}

} // namespace dissent

#endif
