//===- ReproScript.h - The repro.sh of a failure on IR ----------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_REPROSCRIPT_H
#define DISSENT_LANGUAGES_IR_REPROSCRIPT_H

#include "triage/report/Report.h"

namespace dissent {

std::string writeReproScript(const ReportInput &Shown);

} // namespace dissent

#endif
