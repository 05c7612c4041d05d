//===- Report.h - A finding, written for LLVM's tracker ---------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_H
#define DISSENT_TRIAGE_REPORT_H

#include "toolchain/Toolchain.h"
#include "triage/Finding.h"

namespace dissent {

/// What a report is written from, besides the finding's own fields.
struct Exhibit {
  const Toolchain &Tools;
  const Case &Reduced;
  const Failure &Found;
  /// The optimizer's output, if it went wrong there and wrote any.
  const Module *Optimized;
  /// The culprit is in none of the default pipelines.
  bool OutsideDefaults;
};

/// "[Pass] symptom".
std::string writeTitle(const Finding &F, const Failure &Found);
/// The contents of report.md.
std::string writeReport(const Finding &F, const Exhibit &Shown);
/// A test for LLVM's tree that fails while the bug is there.
std::string writeLitTest(const Exhibit &Shown);

} // namespace dissent

#endif
