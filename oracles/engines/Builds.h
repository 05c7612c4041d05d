//===- Builds.h - For what the reference cannot run -------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_BUILDS_H
#define DISSENT_ORACLES_ENGINES_BUILDS_H

#include "oracles/Trial.h"
#include "toolchain/Native.h"

namespace dissent {

/// Whether the case is a user's whole program, which the reference cannot run.
bool isBeyondReference(Trial &Run);

/// The options with which the driver of \p Tools builds \p C as its user asks.
Flags usersBuild(const Compiler &Tools, const Case &C, Libraries With);

} // namespace dissent

#endif
