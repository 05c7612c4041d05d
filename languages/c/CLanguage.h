//===- CLanguage.h - C and C++ ----------------------------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_CLANGUAGE_H
#define DISSENT_LANGUAGES_C_CLANGUAGE_H

#include "languages/ir/IRLanguage.h"

namespace dissent {

/// A failure that only Clang itself shows stays in the source. Any other is one
/// of IR.
class CLanguage : public IRLanguage {
public:
  Error prepare(Case &C, const Compiler &Tools) const override;
  Error link(Case &C, ArrayRef<std::string> Paths) const override;
  void takeInHeaders(Case &C, const Compiler &Tools) const override;
  ArrayRef<const Oracle *> oracles() const override;
  Judgement judge(Trial &Run) const override;
  Case narrow(const Case &C, const Failure &Found) const override;
  Culprit blame(FailingCase &Subject) const override;
  void reduce(FailingCase &Subject, Culprit &Blamed,
              unsigned ToolJobs) const override;
  void reduceSource(FailingCase &Subject, unsigned ToolJobs,
                    bool WithCVise) const override;
  bool isStillValid(const Case &Smaller, const Case &Original,
                    const Failure &Found, const Compiler &Tools) const override;
  void write(Finding &F, const ReportInput &Shown) const override;
};

} // namespace dissent

#endif
