//===- CLanguage.h - What Clang lowers to IR --------------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_CLANGUAGE_H
#define DISSENT_LANGUAGES_C_CLANGUAGE_H

#include "languages/ir/IRLanguage.h"

namespace dissent {

/// Only a failure of Clang itself stays in the source. Any other is one of IR.
class CLanguage : public IRLanguage {
public:
  Error prepare(Case &C, const Compiler &Tools, StringRef Path) const override;
  Culprit blame(FailingCase &Subject) const override;
  void reduce(FailingCase &Subject, Culprit &Blamed,
              unsigned ToolJobs) const override;
  void write(Finding &F, const ReportInput &Shown) const override;
};

} // namespace dissent

#endif
