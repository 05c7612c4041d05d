//===- Sanitizers.h - Checks of a user's own program ------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_SANITIZERS_H
#define DISSENT_TOOLCHAIN_SANITIZERS_H

#include "toolchain/process/Process.h"

namespace dissent {

/// Those that can share one build.
struct SanitizerSet {
  StringLiteral Name, Option;
  enum Kind : uint8_t {
    Sure,
    /// It takes what a library without it has written to be uninitialized.
    BlindToLibraries,
    /// It also reports right programs.
    Hint
  } Is;
  /// Where it is not sure, a report counts only if this makes the program
  /// right.
  StringLiteral Cure = "";

  /// For a program that leaves the functions \p Called to libraries.
  bool isSureOf(ArrayRef<std::string> Called) const;
};

constexpr SanitizerSet SanitizerSets[] = {
    {"address", "-fsanitize=address,undefined", SanitizerSet::Sure},
    {"memory", "-fsanitize=memory", SanitizerSet::BlindToLibraries,
     "-ftrivial-auto-var-init=zero"},
    {"type", "-fsanitize=type", SanitizerSet::Hint, "-fno-strict-aliasing"}};

/// Lets a program with any of them run under \p Limits, and go on after a
/// report where it can. Reports go to files that start with \p Log, or to its
/// errors.
void admitSanitizers(ProcessLimits &Limits, StringRef Symbolizer = "",
                     StringRef Log = "");

struct SanitizerReport {
  /// Such as "signed integer overflow: ..." or "heap-use-after-free".
  std::string What;
  /// "file:line" of the innermost frame in the program's own code, if known.
  std::string Place;
  /// All of it.
  std::string Text;
};

std::vector<SanitizerReport> parseSanitizerReports(StringRef Text);

} // namespace dissent

#endif
