//===- Builds.h - For what the reference cannot run -------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_BUILDS_H
#define DISSENT_ORACLES_ENGINES_BUILDS_H

#include "oracles/Trial.h"

namespace dissent {

/// Whether the case is a user's whole program, which the reference cannot run.
bool isBeyondReference(Trial &Run);

} // namespace dissent

#endif
