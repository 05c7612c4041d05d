//===- DriverOracles.h - The user's own command -----------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_DRIVERORACLES_H
#define DISSENT_LANGUAGES_C_DRIVERORACLES_H

#include "oracles/Oracle.h"

namespace dissent {

/// Interprets the IR that the driver has optimized, where opt cannot stand in.
extern const Oracle DriverIROracle;
/// Runs the program that the driver has built.
extern const Oracle DriverOracle;

} // namespace dissent

#endif
