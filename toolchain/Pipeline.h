//===- Pipeline.h - A pass pipeline as a list -------------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_PIPELINE_H
#define DISSENT_TOOLCHAIN_PIPELINE_H

#include "program/LLVM.h"

namespace dissent {

/// One pass of a pipeline, with the adaptors around it.
struct PipelineStep {
  /// Outermost first: each one's text, and a number that tells it from others
  /// of the same text.
  std::vector<std::pair<std::string, unsigned>> Adaptors;
  /// With its parameters.
  std::string Pass;

  StringRef name() const { return StringRef(Pass).split('<').first; }
  /// Such as default<O2>.
  bool isAlias() const {
    return StringRef(Pass).contains("<O") && name() != "loop-unroll";
  }
};

std::vector<PipelineStep> parsePipeline(StringRef Text);
/// Any selection of steps makes a valid pipeline; none makes `verify`.
std::string printPipeline(ArrayRef<PipelineStep> Steps);

/// Whether it runs more than a few passes.
inline bool isLongPipeline(StringRef Text) {
  return Text.contains("<O") || Text.count(',') > 5;
}

/// Whether it is in no default pipeline of opt, but in that of llc -O2.
bool isRunByCodeGenerators(StringRef Pass, const Triple &Target);

/// The option that lets \p Pass make only its first \p Count rewrites, or "" if
/// it has no debug counter.
std::string limitOnRewrites(StringRef Pass, size_t Count);

struct BisectedPass {
  /// The second is such as "f", "(f)", "[module]" or "loop %4 in function f".
  std::string Name, Subject;

  bool isOfCodeGenerator() const {
    return listsName("function module loop",
                     StringRef(Subject).split(" (").first) &&
           (Subject == "loop" || Subject.ends_with(")"));
  }
};

/// The passes that a compiler lists under `-opt-bisect-limit`, in order.
std::vector<BisectedPass> listBisectedPasses(StringRef Diagnostic);

} // namespace dissent

#endif
