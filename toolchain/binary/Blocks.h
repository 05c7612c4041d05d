//===- Blocks.h - The basic blocks of machine code --------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_BLOCKS_H
#define DISSENT_TOOLCHAIN_BINARY_BLOCKS_H

#include "toolchain/binary/Image.h"

namespace dissent {

/// The address of each basic block of \p Code, in order. Finding them takes
/// seconds, so they are cached by its id.
std::vector<uint32_t> indexBlocks(const Image &Code);

/// A way from one block to another, or to a function that it calls.
struct CodeEdge {
  uint32_t From, To;
  /// The jump or the call, if there is one.
  uint32_t At;
  /// The block has another way to go on.
  bool IsChoice;
};

/// Those of the function around \p Site, without any that fail an assertion.
std::vector<CodeEdge> edgesOf(CodeSite Site);
/// Its direct calls of functions of the same image.
std::vector<CodeEdge> callsIn(CodeSite Site);
/// The calls in \p Block that make, flag, move or replace an instruction.
std::vector<CodeSite> rewritesIn(CodeSite Block);
/// For each of \p Functions, the places that call it or take its address, as
/// for a lambda. It reads all of \p Code, so ask for many at once.
DenseMap<uint32_t, SmallVector<uint32_t>>
referencesTo(const Image &Code, ArrayRef<uint32_t> Functions);
/// The blocks of \p New that compare or call otherwise than those of \p Old,
/// the same function of another build, as far as machine code can tell.
std::vector<uint32_t> findNewBlocks(CodeSite New, CodeSite Old);
/// Whether \p Block only reports a failed assertion.
bool failsAssertion(CodeSite Block);

/// For each function of \p Code, a hash that does not depend on where anything
/// lies, nor on the lines of its assertions. With \p ByNames, it depends on the
/// names of those that it calls.
std::vector<uint64_t> hashFunctions(const Image &Code, bool ByNames);

/// Bytes to write over a compiler's code.
struct CodePatch {
  CodeSite At;
  SmallVector<uint8_t, 6> Bytes;
};
using Patches = std::vector<CodePatch>;

/// What makes each conditional jump of its function that leads to \p Block go
/// the other way. Empty if none leads there.
Patches closeBlock(CodeSite Block);

} // namespace dissent

#endif
