//===- Formats.h - The kinds of file that hold a case -----------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_FORMATS_H
#define DISSENT_PROGRAM_FORMATS_H

#include "program/LLVM.h"

namespace dissent {

struct CaseFormat {
  /// As `clang -x` and Markdown spell it.
  StringLiteral Name;
  /// With spaces between. Dissent writes the first.
  StringLiteral Extensions;
  /// What starts the comment that holds the record. IR keeps it as metadata.
  StringLiteral Comment;
  /// Whether Clang turns it into IR.
  bool ThroughClang = false;

  StringRef extension() const { return Extensions.split(' ').first; }
};

ArrayRef<CaseFormat> allFormats();
const CaseFormat &formatNamed(StringRef Name);
inline const CaseFormat &irFormat() { return allFormats().front(); }
/// Null if \p Path has the extension of none.
const CaseFormat *formatOfFile(StringRef Path);

} // namespace dissent

#endif
