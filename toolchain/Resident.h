//===- Resident.h - One fork for many runs of the compiler ------*- C++ -*-===//
//
// A fork, and the page faults that follow it, cost more than most of our
// compilations. So each process keeps one fork, its resident, until that
// crashes or has grown old. What one run leaves behind may affect the next, so
// no finding rests on a resident alone.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_RESIDENT_H
#define DISSENT_TOOLCHAIN_RESIDENT_H

#include "toolchain/Process.h"

namespace dissent {

class Coverage;

/// \p Probe may be null. Gives an exit status, or exits.
using ResidentTool = int (*)(StringRef IR, const Flags &Arguments,
                             Coverage *Probe);

/// As runForked, in this process's resident. Of \p Limits, only the time may
/// differ from one call to the next.
ProcessResult runResident(ResidentTool Tool, StringRef IR,
                          const Flags &Arguments, Coverage *Probe,
                          const ProcessLimits &Limits);

/// The CPU time of the current resident, which getrusage does not count yet.
double residentSeconds();

} // namespace dissent

#endif
