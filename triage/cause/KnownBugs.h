//===- KnownBugs.h - Which known bug is this failure? -----------*- C++ -*-===//
//
// A known finding is its reproducer. It accounts for a failure only if that
// still fails on the build under test, and its cure also cures the failure, or
// the two are the same case. Without a cure, a crash's signature will do.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_CAUSE_KNOWNBUGS_H
#define DISSENT_TRIAGE_CAUSE_KNOWNBUGS_H

#include "triage/cause/Cure.h"
#include "triage/store/Finding.h"

namespace dissent {

class FailingCase;

/// Loads the reduced case of a finding, and asks its oracle about it.
using Reproducer =
    std::function<Answer(const Finding &, const Compiler &, Case &)>;

/// What tells a case from any other: its text, its setup, and no inputs.
std::string fingerprint(const Case &C);

/// Finds the cure of \p Sick, whose case is \p C, or takes it from the cache.
Expected<Cure> findCureOnce(Patient &Sick, const Case &C, const Compiler &Tools,
                            double Deadline, StringRef Hint = "");

struct KnownBug {
  /// What one compiler makes of the reproducer.
  struct Standing {
    /// Set if it still fails.
    std::optional<Failure> Found;
    Case Reduced;
    std::string Fingerprint;
    bool CureWasSought = false;
    std::optional<Cure> Own;
  };

  Finding Stored;
  bool Accepted = false;
  /// Hits that are not in the store yet, and failures that only looked like it.
  uint64_t Unsaved = 0, Lookalikes = 0;
  /// By the compiler's folder or release.
  std::map<std::string, Standing> Standings;
};

class KnownBugs {
public:
  struct Match {
    KnownBug *Same = nullptr;
    /// Without that: the most particular that it resembles, and whether that
    /// has a cure which was seen not to help.
    KnownBug *Lookalike = nullptr;
    bool CureDidNotHelp = false;
    /// The cure that has shown it to be the same, or that did not help.
    const Cure *By = nullptr;
  };

  explicit KnownBugs(Reproducer Reproduce) : Reproduce(std::move(Reproduce)) {}

  /// Adds \p Stored, or replaces what it says of the bug of its id.
  KnownBug &add(Finding Stored, bool Accepted);
  bool contains(StringRef Id) const { return Bugs.contains(Id.str()); }
  auto all() { return make_second_range(Bugs); }
  auto all() const { return make_second_range(Bugs); }

  /// The bug whose reproducer is \p C itself, which fails as \p Found.
  KnownBug *findIdentical(const Compiler &Tools, const Case &C,
                          const Failure &Found);
  /// \p Subject has been blamed, and \p Why describes it. \p Sick may be null.
  Match match(const Compiler &Tools, const FailingCase &Subject,
              const Cause &Why, Patient *Sick, bool IsReduced);
  /// Tries, with the cure \p New of \p Sick, the bugs that name no function.
  KnownBug *matchByNewCure(const Compiler &Tools, Patient &Sick,
                           const Cause &Why, const Cure &New, double Deadline);

  KnownBug::Standing &standingOf(KnownBug &Bug, const Compiler &Tools);

private:
  const Cure *cureOf(KnownBug &Bug, const Compiler &Tools, double Deadline);

  Reproducer Reproduce;
  std::map<std::string, KnownBug> Bugs;
};

} // namespace dissent

#endif
