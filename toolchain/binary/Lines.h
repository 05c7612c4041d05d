//===- Lines.h - What line tables say of the compiler -----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_LINES_H
#define DISSENT_TOOLCHAIN_BINARY_LINES_H

#include "toolchain/binary/Image.h"
#include "llvm/Support/MD5.h"

namespace dissent {

struct SourceLine {
  std::string Path;
  unsigned Number;
  /// For a lambda, the function around it, if that is known.
  std::string Function;
};

struct LineRow {
  Image::Range Code;
  /// The innermost first, and then the calls that it was inlined for.
  SmallVector<SourceLine> Frames;
};

/// Those of the function around \p Site. None without line tables.
std::vector<LineRow> linesOf(CodeSite Site);

struct SourceFile {
  std::string Path;
  /// Of the text that was compiled. Clang records it, and GCC does not.
  std::optional<MD5::MD5Result> Sum;
};

/// The file name of the translation unit that holds \p Site, or "".
std::string unitAt(CodeSite Site);
/// The files that went into the units of that name, or into the first few units
/// if it is empty.
std::vector<SourceFile> filesOfUnits(const Image &Code, StringRef Name);

} // namespace dissent

#endif
