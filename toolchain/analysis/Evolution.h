//===- Evolution.h - What ScalarEvolution prints ----------------*- C++ -*-===//
//
// The opt of any build can print this analysis, so it can be asked without
// being linked.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_ANALYSIS_EVOLUTION_H
#define DISSENT_TOOLCHAIN_ANALYSIS_EVOLUTION_H

#include "toolchain/analysis/Claims.h"

namespace dissent {

/// ScalarEvolution prints a shared operand once for each use, so a few dozen
/// rounds of a hash would take it for ever.
bool isTooDeepToPrint(const Function &F);

/// The claims about \p F in \p Printed. It passes over what it does not know.
std::vector<Claim> readEvolution(const Function &F, StringRef Printed,
                                 ModuleSlotTracker &Slots);

} // namespace dissent

#endif
