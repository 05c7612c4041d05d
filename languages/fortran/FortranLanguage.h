//===- FortranLanguage.h - Fortran, through Flang ---------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_FORTRAN_FORTRANLANGUAGE_H
#define DISSENT_LANGUAGES_FORTRAN_FORTRANLANGUAGE_H

#include "triage/Language.h"

namespace dissent {

/// It never gets a module: it is judged by what it prints. A generated program
/// is a batch of tests, whose parts are named by their index.
class FortranLanguage : public Language {
public:
  Error link(Case &C, ArrayRef<std::string> Paths) const override;
  Error prepare(Case &C, const Compiler &Tools) const override;
  ArrayRef<const Oracle *> oracles() const override;
  Judgement judge(Trial &Run) const override;

  Flags parts(const Case &C) const override;
  Case only(const Case &C, ArrayRef<std::string> Parts) const override;
  std::array<Flags, 2> halve(const Case &C,
                             const Failure &Found) const override;
  Operations traitsOf(const Case &C, StringRef Part) const override;
  Case narrow(const Case &C, const Failure &Found) const override;

  Culprit blame(FailingCase &Subject) const override;
  void reduce(FailingCase &Subject, Culprit &Blamed,
              unsigned ToolJobs) const override;
  bool isStillValid(const Case &Smaller, const Case &Original,
                    const Failure &Found, const Compiler &Tools) const override;
  Cause describe(FailingCase &Subject, const Culprit &Blamed,
                 bool Reduced) const override;
  bool isSlow() const override { return true; }
  void write(Finding &F, const ReportInput &Shown) const override;
};

} // namespace dissent

#endif
