//===- MetadataChains.h - Refusing metadata that is too deep ----*- C++ -*-===//

#ifndef DISSENT_PROGRAM_METADATACHAINS_H
#define DISSENT_PROGRAM_METADATACHAINS_H

#include "program/LLVM.h"

namespace dissent {

/// LLVM's parser, verifier and printer recurse from node to node.
constexpr unsigned MaxMetadataChain = 20'000;

/// Each refuses a longer chain than that: in IR text before it is parsed, and
/// in a module that was read from bitcode.
Error checkMetadataChains(StringRef Text, StringRef Name);
Error checkMetadataChains(const Module &M, StringRef Name);

} // namespace dissent

#endif
