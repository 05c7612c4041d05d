//===- Reach.h - Who can be hit by a bug? -----------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_REACH_H
#define DISSENT_TRIAGE_REPORT_REACH_H

#include "triage/report/Report.h"

namespace dissent {

/// Tries the default pipelines on the reduced case and on the \p Original, with
/// other CPUs too. Gives \p F its rank, and \p Shown what to say of that.
void findHighestForm(Finding &F, ReportInput &Shown);

} // namespace dissent

#endif
