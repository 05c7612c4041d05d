//===- Pair.h - A rewrite that is given as two modules ----------*- C++ -*-===//

#ifndef DISSENT_ORACLES_PAIR_H
#define DISSENT_ORACLES_PAIR_H

#include "oracles/Trial.h"

namespace dissent {

/// A source, and what is said to refine it. In both, just the functions to
/// judge are entries, under the same names.
struct Pair {
  Case Source;
  std::string TargetBitcode;

  /// Pairs each function of \p Both whose name starts with \p SourceName with
  /// the one that has \p TargetName in its place.
  static Expected<Pair> ofFunctions(Case Both, StringRef SourceName,
                                    StringRef TargetName,
                                    ArrayRef<std::string> Only = {});
  /// Pairs functions by name: \p Only those, unless that is empty.
  static Expected<Pair> ofModules(Case Source, Case Target,
                                  ArrayRef<std::string> Only);

  /// Makes \p Run, a trial of Source with options(), one of this pair.
  void provideTo(Trial &Run) const {
    Run.provide(CompilerStep::Optimize, {.Output = TargetBitcode});
  }
  static JudgeOptions options(const SearchLimits &Searches);
  /// Whether the target's \p Function refines the source's, on the inputs that
  /// Source holds.
  Answer judge(StringRef Function);
};

} // namespace dissent

#endif
