//===- Triage.h - From a failure to a finding -------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_TRIAGE_H
#define DISSENT_TRIAGE_TRIAGE_H

#include "generators/fortran/Fortran.h"
#include "triage/Finding.h"
#include "triage/Specimen.h"

namespace dissent {

/// How \p C fares with \p Tools, as far as failures like \p Like go.
Verdict retry(const Toolchain &Tools, const Case &C, const Failure &Like);

/// The steps get dearer, so that a caller who recognizes the cause can stop.
class Triage {
public:
  /// \p Seconds bounds blame and reduction by the clock.
  Triage(const Toolchain &Tools, const Case &Failing, const Failure &Found,
         double Seconds);

  /// Makes the failure happen again, alone, and finds its pass. Nothing if it
  /// does not happen again.
  std::optional<Cause> blame();
  Cause reduce();
  /// Confirms the result in fresh processes, from its file form, and writes its
  /// files. Nothing if that fails. \p Baseline may be null.
  std::optional<Finding> finish(const Toolchain *Baseline);

  /// Whether the current case also fails with \p Other.
  bool failsWith(const Toolchain &Other) const;
  Specimen &specimen() { return Subject; }
  const Case &original() const { return Original; }

private:
  Cause describe(bool Reduced);
  void survey(Finding &F, const Case &Reduced, const Toolchain *Baseline);
  bool isOutsideDefaults() const;

  const Toolchain &Tools;
  Case Original;
  Failure First;
  Specimen Subject;
  /// That of the current case, if it is generated Fortran.
  fortran::Test Tree;
  std::string Culprit, Part;
  Cause Why;
};

} // namespace dissent

#endif
