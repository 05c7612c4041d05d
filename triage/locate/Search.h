//===- Search.h - Bisecting with three answers ------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_LOCATE_SEARCH_H
#define DISSENT_TRIAGE_LOCATE_SEARCH_H

#include "oracles/Verdict.h"
#include "program/Case.h"

namespace dissent {

/// The part of the compiler that went wrong.
struct Culprit {
  static constexpr StringLiteral UnknownName = "unknown";

  static Culprit unknown(std::string Why) {
    return {UnknownName.str(), "", std::move(Why)};
  }
  bool isKnown() const { return WhyUnknown.empty(); }

  std::string Name;
  /// The phases of Polly or the machine pass within it, where that is known.
  std::string Part;
  std::string WhyUnknown;
};

/// The N in (Low, High] that fails while N - 1 passes, given that \p High
/// fails. If \p Low fails too, that is the answer. An error says why no such
/// pair was seen; a step that cannot be judged is gone around, as `git bisect
/// skip` does.
Expected<size_t> firstFailing(size_t Low, size_t High,
                              function_ref<Answer(size_t)> Try);

} // namespace dissent

#endif
