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

namespace dissent {

/// By path, as the line tables of \p Tools have it: the lines among \p Rows
/// that its baseline lacks. Where a change has left no code, they are the
/// nearest that have some. \p Units are the translation units of those rows.
std::map<std::string, std::set<unsigned>>
findPatchLines(const Compiler &Tools, const std::set<std::string> &Units,
               ArrayRef<std::vector<LineRow>> Rows);

} // namespace dissent

#endif
