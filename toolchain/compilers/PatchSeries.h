//===- PatchSeries.h - Many patched runs of the linked LLVM -----*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILERS_PATCHSERIES_H
#define DISSENT_TOOLCHAIN_COMPILERS_PATCHSERIES_H

#include "toolchain/Compiler.h"
#include "toolchain/process/ForkServer.h"

namespace dissent {

/// One result for each of \p Runs, as far as they could be run. A fork costs
/// more than most passes, so each takes runs until it dies or grows old. Only
/// the first result is sure to owe nothing to another run.
std::vector<Compiled> runPatchSeries(ArrayRef<PatchedRun> Runs, LinkedTool Tool,
                                     const Flags &Arguments,
                                     ProcessLimits Limits);

} // namespace dissent

#endif
