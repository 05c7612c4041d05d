//===- PatchLines.h - The lines that a patch has changed --------*- C++ -*-===//
//
// Line tables name each build's source. If that is one tree for both, the
// baseline's text is looked up in git, by its checksum where there is one.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PATCHLINES_H
#define DISSENT_TOOLCHAIN_PATCHLINES_H

#include "toolchain/Compiler.h"
#include "toolchain/binary/Lines.h"
#include "toolchain/binary/Names.h"

namespace dissent {

/// They run as a library is loaded, where nothing watches.
constexpr StringLiteral LoadingFunctions =
    "llvmGetPassPluginInfo* _GLOBAL__* __cxx_global* __clang_* _init _fini "
    "__static_initialization*";

/// What a compiler has and its baseline has not.
struct CodeChange {
  /// The functions whose code differs, and the line table of each.
  std::vector<CodeSite> Functions;
  std::vector<std::vector<LineRow>> Rows;
  /// By path, as the line tables have it. Where a change has left no code, they
  /// are the nearest that have some.
  std::map<std::string, std::set<unsigned>> Lines;

  /// The changed places in those functions that have one of the blocks \p Ran.
  std::vector<CodeName> placesIn(const std::set<CodeSite> &Ran) const;
};

/// The lines among \p Rows that the baseline of \p Tools lacks. \p Units are
/// the translation units of those rows.
std::map<std::string, std::set<unsigned>>
findPatchLines(const Compiler &Tools, const std::set<std::string> &Units,
               ArrayRef<std::vector<LineRow>> Rows);

/// Fails if \p Tools and its baseline differ by more than a patch. To compare
/// them takes seconds, so the result is kept.
Expected<const CodeChange *> findCodeChange(const Compiler &Tools);

} // namespace dissent

#endif
