//===- FailingCase.h - A failing case, kept on one bug ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_FAILINGCASE_H
#define DISSENT_TRIAGE_FAILINGCASE_H

#include "oracles/Recheck.h"

namespace dissent {

/// A case and its failure. It only ever changes into another case that fails
/// the same way, so whenever time runs out it holds the best so far.
class FailingCase {
public:
  FailingCase(const Compiler &Tools, Case Failing, Failure Found,
              double Deadline);

  const Case &current() const { return Current; }
  const Failure &failure() const { return Found; }
  const Compiler &tools() const { return Tools; }
  /// The optimizer's output for the current case, once a try has succeeded.
  const std::string &optimized() const { return Optimized; }
  /// Limits that the current case's reference run stays well within.
  const Effort &effort() const { return Limits; }
  bool outOfTime() const { return interrupted() || wallSeconds() > Deadline; }
  double secondsLeft() const { return Deadline - wallSeconds(); }

  /// How closely a candidate's failure must match.
  enum Closeness : uint8_t {
    /// The same symptom or signature, and no new free choice.
    Same,
    /// Any miscompile for a miscompile, any crash for a crash. Blame needs
    /// this: one pass's poison is a later pass's wrong value, and if that
    /// poison is in doubt, so is all that follows from it.
    Related
  };
  /// Whether \p Candidate fails likewise.
  Answer recheck(Case Candidate, Closeness Wanted = Same);
  /// Whether \p Candidate has become the current case, which takes that it
  /// fails.
  bool adopt(Case Candidate, Closeness Wanted = Same);
  /// From now on it is \p Engine that must see the miscompile, if it does so
  /// now.
  void askInstead(const Oracle &Engine);

  /// The current case with another setup.
  Case withSetup(Setup How) const;
  /// The current case after \p Passes, or nothing if they fail.
  std::optional<Case> after(const std::string &Passes) const;

  /// Called after each change, with what made it.
  std::function<void(StringRef Step)> Progress = [](StringRef) {};

  /// A failing candidate counts only if each of these holds of it too.
  std::vector<std::function<bool(const Case &, const Failure &)>> Conditions;

private:
  struct Evidence {
    std::string Optimized;
    uint64_t Steps = 0;
    bool HasChoice = false;
  };
  Answer examine(Case &Candidate, Closeness Wanted, Evidence &Seen);
  bool matches(const Failure &Other, Closeness Wanted) const;

  Compiler Tools;
  Case Current;
  Failure Found;
  std::string Optimized;
  Effort Limits = Effort::thorough();
  bool HasChoice = true;
  double Deadline;
};

/// The IR of \p Failing, cut down to the function and the input that \p Found
/// names.
Case narrowTo(const Case &Failing, const Failure &Found);

} // namespace dissent

#endif
