//===- Blocks.h - The basic blocks of machine code --------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_BLOCKS_H
#define DISSENT_TOOLCHAIN_BINARY_BLOCKS_H

#include "toolchain/binary/Image.h"

namespace dissent {

/// The address of each basic block of \p Code, in order. Finding them takes
/// seconds, so they are cached by its id.
std::vector<uint32_t> indexBlocks(const Image &Code);

/// Where the jump that ends \p Block may go.
SmallVector<uint32_t, 2> successorsOf(CodeSite Block);

/// The functions of the same image that the one around \p Site calls directly.
std::vector<CodeSite> calleesOf(CodeSite Site);

/// Whether each way through their function to \p Block passes \p Earlier.
bool dominates(CodeSite Earlier, CodeSite Block);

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
