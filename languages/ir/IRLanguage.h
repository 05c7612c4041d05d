//===- IRLanguage.h - LLVM IR -----------------------------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_IRLANGUAGE_H
#define DISSENT_LANGUAGES_IR_IRLANGUAGE_H

#include "triage/Language.h"

namespace dissent {

class IRLanguage : public Language {
public:
  Error prepare(Case &, const Compiler &) const override {
    return Error::success();
  }
  Error link(Case &C, ArrayRef<std::string> Paths) const override;
  ArrayRef<const Oracle *> oracles() const override { return irOracles(); }
  Judgement judge(Trial &Run) const override { return judgeIR(Run); }

  Flags parts(const Case &C) const override;
  Case only(const Case &C, ArrayRef<std::string> Parts) const override {
    return C.only(Parts);
  }
  std::array<Flags, 2> halve(const Case &C,
                             const Failure &Found) const override {
    return halveFunctions(parts(C), Found.Diagnostic);
  }
  Case narrow(const Case &C, const Failure &Found) const override;
  Case singleOut(const Case &C, const Failure &Found) const override;

  Culprit blame(FailingCase &Subject) const override;
  void reduce(FailingCase &Subject, Culprit &Blamed,
              unsigned ToolJobs) const override;
  Cause describe(FailingCase &Subject, const Culprit &Blamed,
                 bool Reduced) const override;
  void write(Finding &F, const ReportInput &Shown) const override;
};

} // namespace dissent

#endif
