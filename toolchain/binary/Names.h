//===- Names.h - What a place in the compiler is called ---------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_NAMES_H
#define DISSENT_TOOLCHAIN_BINARY_NAMES_H

#include "toolchain/binary/Image.h"

namespace dissent {

struct CodeName {
  /// Demangled, without parameters; "" if nothing names it.
  std::string Function;
  /// The source file, and its line, as far as they are known.
  std::string File;
  unsigned Line = 0;
  /// It is a container, a matcher, or a part of the IR that every pass uses.
  bool IsPlumbing = false;
  /// The static library that holds it, if that is what has named it.
  std::string Archive;
  /// Its symbol, which tells instances of a template apart.
  StringRef Mangled;
  /// Then the object file that holds it need not be where it is written.
  bool IsInline = false;
};

/// "a::b" for "a::b<int>(char)", and for a lambda in it.
std::string plainName(const std::string &Mangled);

/// By the symbols of its image or, where that is stripped, those of the static
/// archives beside it.
CodeName nameFunctionAt(CodeSite Site);

/// Only its mangled name, which takes far less time.
StringRef symbolOf(CodeSite Site);

/// Whether \p Function is the loop of a pass, through which all its folds go.
inline bool runsPass(StringRef Function) {
  return Function.ends_with("::run") || Function.ends_with("runImpl");
}

/// Whether that makes, flags, moves or replaces an instruction of the IR.
bool rewritesIR(CodeSite Function);

/// The function of \p Code that has the symbol \p Mangled, if any.
std::optional<CodeSite> findFunction(const Image &Code, StringRef Mangled);

/// The function at \p Site and those that it is inlined into, innermost first.
/// Without debug information, only the last.
std::vector<CodeName> nameFrames(CodeSite Site);

/// As nameFunctionAt(), but by debug information where there is any: the
/// innermost inlined function that is no plumbing. This takes longer.
CodeName namePlace(CodeSite Site);

} // namespace dissent

#endif
