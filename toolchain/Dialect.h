//===- Dialect.h - IR and pipelines as each release spells them -*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_DIALECT_H
#define DISSENT_TOOLCHAIN_DIALECT_H

#include "program/Case.h"

namespace dissent {

/// Drops the flags and attributes that \p Release lacks, and names the first,
/// or gives "". That only makes \p M more defined.
std::string dropNewerPromises(Module &M, unsigned Release);

/// Names something in \p F that \p Release has no equivalent for, or gives "".
std::string findNewerOperation(const Function &F, unsigned Release);

struct DialectText {
  std::string Text;
  /// What dropNewerPromises() dropped. If anything, a bug that does not show is
  /// not known to be absent.
  std::string Dropped;
};

/// \p M as text that \p Release reads.
Expected<DialectText> writeDialect(const Module &M, unsigned Release);

/// \p Pipeline with `polly` and bare `instcombine` spelled for \p Release.
std::string spellPipeline(StringRef Pipeline, unsigned Release);
/// The same for an option of the optimizer.
std::string spellOption(StringRef Word, unsigned Release);
/// \p How, without one of simplify, optree, delicm and opt-isl.
Setup withoutPollyPhase(Setup How, StringRef Phase, unsigned Release);

} // namespace dissent

#endif
