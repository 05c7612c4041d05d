//===- LaneRuns.h - Scalar code for the SLP vectorizer ----------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_LANERUNS_H
#define DISSENT_GENERATORS_FAMILIES_LANERUNS_H

#include "generators/Places.h"

namespace dissent {

/// Loads adjacent elements, computes alike on all but one odd lane, and stores,
/// reduces or gathers the results.
void addLaneRun(Places &P);

} // namespace dissent

#endif
