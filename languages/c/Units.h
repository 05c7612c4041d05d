//===- Units.h - One source, built as two files -----------------*- C++ -*-===//
//
// A program that checks itself may keep two translation units in one file, by
// testing the macro DISSENT_UNIT. That is 1 for the unit with main, 2 for the
// other, and undefined for the whole.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_C_UNITS_H
#define DISSENT_LANGUAGES_C_UNITS_H

#include "oracles/Oracle.h"

namespace dissent {

/// Links the two with LTO.
extern const Oracle LtoOracle;
/// Has GCC compile one of the two.
extern const Oracle MixedOracle;

/// Whether \p By builds the units of a program apart.
inline bool splitsUnits(const Oracle *By) {
  return By == &LtoOracle || By == &MixedOracle;
}

/// The shell's commands that make ./program of \p File as it was for \p Found.
/// Empty unless one of those two has seen that.
Flags commandsForUnits(const Failure &Found, StringRef Clang, StringRef File);

} // namespace dissent

#endif
