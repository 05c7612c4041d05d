//===- Investigation.h - The work on one failure ----------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_INVESTIGATION_H
#define DISSENT_TRIAGE_INVESTIGATION_H

#include "oracles/baseline/Baseline.h"
#include "triage/FailingCase.h"
#include "triage/Language.h"
#include "triage/locate/Cure.h"

namespace dissent {

/// The steps get dearer, so that a caller who recognizes the cause can stop.
class Investigation {
public:
  /// \p Seconds bounds blame and reduction by the clock.
  Investigation(const Language &Lang, const Incident &Given, double Seconds);

  /// Makes the failure happen again, alone, and finds its pass. False if it
  /// does not happen again.
  bool blame();
  /// \p ToolJobs is for llvm-reduce and C-Vise, which zero leaves out.
  void reduce(unsigned ToolJobs);
  /// Keeps the reduction from slipping into the bug that \p Known cures, if
  /// this is another.
  void keepApartFrom(const Cure &Known);
  /// The current case, ready for cures; null if none can be tried.
  CureTrial *cureTrial();
  /// It searches once; null if that has found nothing.
  const Cure *seekCure();
  /// Also reduces the source that the IR was made from.
  void reduceSource(unsigned ToolJobs, bool WithCVise);
  /// What is known so far, as a finding without files or an id.
  Finding draft() const;
  /// Confirms the result in fresh processes, from its file form, or says why
  /// not. Only \p WithFiles does it get its report, and unless it \p Hurries
  /// its rank and the other releases.
  std::variant<Finding, Unknown> finish(bool WithFiles, bool Hurries);
  /// Whether the baseline is without it.
  bool isRegression() const { return Relation == Regression; }

  std::function<void(const Case &, StringRef Step)> SourceProgress =
      [](const Case &, StringRef) {};

  FailingCase &subject() { return Subject; }
  /// What the finding shows as the case that it came from.
  Case Original;
  /// The finding among those that come with Dissent that it is, if any.
  const Finding *Shipped = nullptr;

private:
  void keepApartFromBaseline();
  Finding describe(const Case &C, const Failure &Found) const;
  void nameCure(Finding &F);
  void surveyReleases(Finding &F, const ReportInput &Shown) const;

  const Language &Lang;
  Compiler Tools;
  Failure First;
  StringRef Relation;
  std::string WhyNoBaseline;
  FailingCase Subject;
  Culprit Blamed = Culprit::unknown("time ran out");
  Cause Why;
  std::optional<Case> SmallSource;
  bool WantsSource = false;
  std::optional<CureTrial> Traced;
  std::optional<Cure> Remedy;
  std::string WhyNoCure;
};

} // namespace dissent

#endif
