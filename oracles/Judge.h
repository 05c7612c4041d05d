//===- Judge.h - From the oracles' opinions to a verdict --------*- C++ -*-===//

#ifndef DISSENT_ORACLES_JUDGE_H
#define DISSENT_ORACLES_JUDGE_H

#include "oracles/Trial.h"

namespace dissent {

struct Judgement {
  std::vector<FunctionVerdict> Functions;
  /// At most one for each function, and those of the whole case.
  std::vector<Failure> Failures;
  /// What each oracle said, in the order asked. They belong to the trial.
  std::vector<std::pair<const Oracle *, const Opinion *>> Opinions;

  Verdict verdict() const;
  /// Why the case could not be judged, if so.
  std::string reason() const;
  /// The failure behind verdict(), preferring one that is beyond doubt.
  const Failure *failure() const;
  /// The verdict by \p Asked alone; nothing if it judged no function.
  std::optional<Verdict> verdictOf(const Oracle &Asked) const;
  /// The fault of Dissent or of this machine that has left a function unjudged,
  /// if one has.
  std::optional<Unknown> ourFault() const;
  /// What was left unjudged of \p F, once for each reason.
  std::map<Drop, StringRef> dropped(const FunctionVerdict &F) const;
};

/// The stages that a user who gives the options \p Given wants \p C judged at.
std::set<Stage> stagesAskedAbout(const Setup &Given, const Case &C);

/// Asks the oracles that the options of \p Run name. \p Standings gives each
/// function of the case, with Agree if there is something to compare it with.
Judgement judge(Trial &Run,
                function_ref<std::vector<FunctionVerdict>()> Standings);

/// The same for IR, or for source that is lowered to it.
Judgement judgeIR(Trial &Run);

} // namespace dissent

#endif
