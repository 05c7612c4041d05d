//===- Child.h - What every kind of child process needs ---------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_CHILD_H
#define DISSENT_TOOLCHAIN_PROCESS_CHILD_H

#include "toolchain/process/Process.h"

namespace dissent {

/// A child's standard streams, as files in memory. Unlike pipes, they need no
/// reader while the child runs.
class ChildStreams {
public:
  ChildStreams();
  ChildStreams(const ChildStreams &) = delete;
  ChildStreams &operator=(const ChildStreams &) = delete;
  ~ChildStreams();

  /// Empties the two outputs, and makes \p Input the input.
  void reset(StringRef Input);
  /// In the child: makes them its own.
  void attach() const;
  /// \p Stream is STDIN_FILENO, STDOUT_FILENO or STDERR_FILENO.
  std::string contents(int Stream) const;
  int file(int Stream) const { return Files[Stream]; }
  /// Waits for \p Child to end, and ends it if we are interrupted.
  ProcessResult waitFor(pid_t Child) const;
  /// For a child that has ended with \p Status, as waitpid gives it.
  ProcessResult result(int Status) const;

private:
  std::array<int, 3> Files;
};

/// In the child: all of \p Limits but the environment and the seccomp filter.
/// It changes no memory, so it may follow vfork.
void applyLimits(const ProcessLimits &Limits);
/// In a fork that goes on running our own code.
void prepareOwnCode(const ProcessLimits &Limits);
/// The program of confineProcess(), to be loaded by any number of children.
StringRef confinementFilter();
/// The same for a child that a listener is asked about in place of any refusal.
/// It is also told of each mapping of HugeMapping bytes or more.
std::string supervisedFilter(const char *Allowed);
constexpr uint64_t HugeMapping = uint64_t(1) << 31;

/// From now on, as ProcessLimits::Seconds. Zero lifts the limit.
void limitTime(double Seconds, double ClockSeconds = 0);
/// Ends the child, so that it counts as disturbed.
[[noreturn]] void failToStart(const char *What);

/// The symbolizer takes seconds, and exported names are enough for us.
constexpr StringLiteral NoSymbolizer = "LLVM_DISABLE_SYMBOLIZATION";

} // namespace dissent

#endif
