//===- Investigation.h - The work on one failure ----------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_INVESTIGATION_H
#define DISSENT_TRIAGE_INVESTIGATION_H

#include "triage/FailingCase.h"
#include "triage/Language.h"
#include "triage/cause/Cure.h"

namespace dissent {

/// The steps get dearer, so that a caller who recognizes the cause can stop.
class Investigation {
public:
  /// \p Seconds bounds blame and reduction by the clock.
  Investigation(const Language &Lang, const Compiler &Tools,
                const Case &Failing, const Failure &Found, double Seconds);

  /// Makes the failure happen again, alone, and finds its pass. Nothing if it
  /// does not happen again.
  std::optional<Cause> blame();
  /// \p ToolJobs is for llvm-reduce and C-Vise, which zero leaves out.
  Cause reduce(unsigned ToolJobs);
  /// Keeps the reduction from slipping into the bug that \p Known cures, if
  /// this is another.
  void keepApartFrom(const Cure &Known);
  /// The current case, ready for cures; null if none can be tried.
  Patient *patient();
  /// Null if there is none.
  const Cure *seekCure();
  /// Also reduces the source that the IR was made from.
  void reduceSource(unsigned ToolJobs, bool WithCVise);
  /// Confirms the result in fresh processes, from its file form. Nothing if
  /// that fails. Only \p WithFiles does it get its report and the other
  /// releases.
  std::optional<Finding> finish(bool WithFiles, bool Hurries = false);
  /// Whether the failure shows on \p Other, reduced or as it came.
  Answer showsOn(const Compiler &Other) const;

  std::function<void(const Case &, StringRef Step)> SourceProgress =
      [](const Case &, StringRef) {};

  FailingCase &subject() { return Subject; }
  const Case &original() const { return Original; }

private:
  void nameCure(Finding &F);
  void surveyReleases(Finding &F, const ReportInput &Shown) const;

  const Language &Lang;
  Compiler Tools;
  Case Original;
  Failure First;
  FailingCase Subject;
  Culprit Blamed = Culprit::unknown("time ran out");
  Cause Why;
  std::optional<Case> SmallSource;
  std::optional<Patient> Sick;
  std::optional<Cure> Remedy;
  std::string WhyNoCure;
};

} // namespace dissent

#endif
