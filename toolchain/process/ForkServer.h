//===- ForkServer.h - One fork for many runs of the compiler ----*- C++ -*-===//
//
// A fork, and the page faults that follow it, cost more than most of our
// compilations. So each process keeps one fork, its fork server, until that
// crashes or has grown old. What one run leaves behind may affect the next, so
// no finding rests on a fork server alone.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_FORKSERVER_H
#define DISSENT_TOOLCHAIN_PROCESS_FORKSERVER_H

#include "toolchain/process/Process.h"

namespace dissent {

class Coverage;
class Instrument;

/// \p Probe may be null. Gives an exit status, or exits.
using LinkedTool = int (*)(StringRef IR, const Flags &Arguments,
                           Instrument *Probe);

/// As runForked, in this process's fork server. Of \p Limits, only the time may
/// differ from one call to the next.
ProcessResult runInForkServer(LinkedTool Tool, StringRef IR,
                              const Flags &Arguments, Coverage *Probe,
                              const ProcessLimits &Limits);

/// The CPU time of the current fork server, which getrusage does not count yet.
double forkServerSeconds();

} // namespace dissent

#endif
