//===- ToolServer.h - One start of a tool for many runs ---------*- C++ -*-===//
//
// A library that is preloaded into the tool forks it for each run, and brings
// breakpoints and patches into it. See toolchain/preload/Main.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_TOOLSERVER_H
#define DISSENT_TOOLCHAIN_PROCESS_TOOLSERVER_H

#include "toolchain/binary/Blocks.h"
#include "toolchain/process/Process.h"

namespace dissent {

class Coverage;

struct ToolRun {
  std::string Tool;
  ArrayRef<const Image *> Images;
  /// How many of the last images are plugins that the tool will load.
  size_t PluginCount = 0;
  Coverage *Probe = nullptr;
  /// The patches of each run. Without any, there is one plain run.
  std::vector<const Patches *> Changes;
};

/// As runProgram, for each run. Nothing if the library cannot attach to the
/// tool. Of \p Limits, only the time may differ from one call to the next.
std::vector<ProcessResult> runInToolServer(const ToolRun &Run,
                                           const Flags &Arguments,
                                           const ProcessLimits &Limits,
                                           StringRef Input);

/// The CPU time of the current servers, which getrusage does not count yet.
double toolServerSeconds();

} // namespace dissent

#endif
