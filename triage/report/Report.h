//===- Report.h - A finding, written for LLVM's tracker ---------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_REPORT_H
#define DISSENT_TRIAGE_REPORT_REPORT_H

#include "toolchain/Compiler.h"
#include "triage/store/Finding.h"

namespace dissent {

struct Cure;

/// What a report is written from, besides the finding's own fields.
struct ReportInput {
  const Compiler &Tools;
  Case &Reduced;
  const Failure &Found;
  /// The optimizer's output, if it wrote any.
  StringRef Optimized;
  /// Points for the report's last list.
  Flags Remarks;
  /// The user's own program, reduced, if the case is the IR of one.
  const Case *Source = nullptr;
  /// There is no time to try other releases, levels or tools.
  bool IsLate = false;
  /// Where there is one, a failure is this bug only if that cures it.
  const Cure *Remedy = nullptr;
  /// The unreduced case, and whether C that shows the bug is worth a minute.
  const Case *Original = nullptr;
  bool WantsSource = false;
  /// No stock level runs the pass.
  bool IsOutsideDefaults = false;
};

/// How much of a compiler's messages a report shows.
constexpr size_t ShownDiagnostic = 6000;

/// A block of Markdown.
std::string fenced(StringRef Language, StringRef Text);

/// The same for the file \p Name of the finding, which is only named if it is
/// long.
std::string fencedFile(StringRef Language, StringRef Text, StringRef Name);

/// The contents of report.md. \p Body shows the program and how it fails, and
/// each of \p Remarks is one further point.
std::string writeReport(const Finding &F, StringRef Body,
                        const Flags &Remarks = {});

} // namespace dissent

#endif
