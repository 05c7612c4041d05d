//===- PatchSeries.h - Many patched runs of the linked LLVM -----*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILERS_PATCHSERIES_H
#define DISSENT_TOOLCHAIN_COMPILERS_PATCHSERIES_H

#include "toolchain/Compiler.h"
#include "toolchain/process/ForkServer.h"

namespace dissent {

/// One result for each variant of \p Runs, as far as they could be run. A fork
/// costs more than most passes, so each takes variants until it dies or grows
/// old. Only the first result is sure to owe nothing to another variant.
std::vector<Compiled> runPatchSeries(const PatchedRuns &Runs, LinkedTool Tool,
                                     const Flags &Arguments,
                                     ProcessLimits Limits);

} // namespace dissent

#endif
