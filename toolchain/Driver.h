//===- Driver.h - What a driver would run -----------------------*- C++ -*-===//
//
// Only the driver knows what its options mean, so it is asked.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_DRIVER_H
#define DISSENT_TOOLCHAIN_DRIVER_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The commands that the driver's \p Command would run. It fails if the driver
/// does; \p Warnings gets those of a driver that does not.
Expected<std::vector<Flags>> askDriver(Flags Command,
                                       const ProcessLimits &Limits = {},
                                       std::string *Warnings = nullptr);

/// The word after the last \p Option of \p Job, or "".
StringRef valueOf(ArrayRef<std::string> Job, StringRef Option);
/// What follows \p Prefix in each word of \p Job that starts so.
Flags valuesAfter(ArrayRef<std::string> Job, StringRef Prefix);

/// The level and the options of LLVM that the `-cc1` command \p Job has, as opt
/// and llc take them.
Setup asTools(ArrayRef<std::string> Job);

/// Gives \p C the passes and options with which opt and llc do what its driver
/// flags make Clang do. Where no pipeline of opt does, the passes are `verify`,
/// and the driver alone is judged. Fails if a flag would have no effect.
Error followDriver(const Compiler &Tools, Case &C);
/// Whether that has left \p C to the driver.
inline bool isLeftToDriver(const Case &C) {
  return !C.Source.empty() && !C.Options.DriverFlags.empty() &&
         C.Options.Passes == "verify";
}

/// The files that \p Rule, which a compiler has written for make, depends on.
Flags prerequisitesIn(StringRef Rule);

/// \p Words, with each option's values beside it.
std::vector<Flags> groupOptions(ArrayRef<std::string> Words);

} // namespace dissent

#endif
