//===- Process.h - Child processes and their limits -------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_PROCESS_H
#define DISSENT_TOOLCHAIN_PROCESS_PROCESS_H

#include "program/Case.h"

namespace dissent {

/// Whether this program was built with AddressSanitizer.
constexpr bool IsSanitized = LLVM_ADDRESS_SANITIZER_BUILD;

class Sandbox;

struct ProcessLimits {
  static constexpr uint64_t Unlimited = ~uint64_t(0);

  /// CPU time, so that a busy machine does not look like a hang. A child that
  /// sleeps gets ten times as long by the clock.
  double Seconds = 60;
  /// Unless it is 0, the limit by the clock instead.
  double ClockSeconds = 0;
  uint64_t MemoryBytes = IsSanitized ? Unlimited : uint64_t(4) << 30;
  uint64_t OutputBytes = uint64_t(1) << 30;
  /// Forbids it to start programs, open sockets or change files.
  bool Confined = false;
  /// If set, it confines a program instead, and lets it change some files.
  Sandbox *Inside = nullptr;
  /// Where it runs; by default, where we do.
  std::string Folder;
  /// Variables to add to a program's environment.
  std::map<std::string, std::string> Environment;
};

struct ProcessResult {
  enum Kind : uint8_t {
    Exited,
    Signaled,
    TimedOut,
    TooMuchOutput,
    /// It could not start, or the user or the system ended it. This says
    /// nothing about the child.
    Disturbed
  } How = Exited;
  /// The exit status or the signal.
  int Code = 0;
  std::string Output, Errors;

  bool succeeded() const { return How == Exited && !Code; }
  /// "exit status 3", "signal 11 (Segmentation fault)" and so on.
  std::string describe() const;
};

/// Runs \p Body in a fork of this process; its result is the exit status.
/// Limits.Confined is left to the body, which calls confineProcess().
ProcessResult runForked(function_ref<int()> Body, const ProcessLimits &Limits,
                        StringRef Input = "");
/// The same for \p Count forks at once, each of which gets its number.
std::vector<ProcessResult> runForks(size_t Count,
                                    function_ref<int(size_t)> Body,
                                    const ProcessLimits &Limits);

/// \p Command starts with the path of a program. No shell is involved. A
/// sanitizer reserves terabytes, so a program that has one gets no memory
/// limit.
ProcessResult runProgram(const Flags &Command, const ProcessLimits &Limits,
                         StringRef Input = "");
/// Whether that has happened to \p Program.
bool provedSanitized(StringRef Program);

/// Installs the seccomp filter. Only the very string \p Allowed can be executed
/// afterwards. Exits if the kernel refuses.
void confineProcess(const char *Allowed = nullptr);

/// The path of the first of \p Names on PATH, or "".
std::string findProgram(ArrayRef<StringRef> Names);

/// From now on SIGINT and SIGTERM only set interrupted(), and end the child
/// that is running.
void catchInterrupts();
bool interrupted();
/// Lets children run again, to save what an interrupted job has reached.
void clearInterrupt();

/// CPU time of this process and of its children, as far as they have finished.
double cpuSeconds();
double wallSeconds();

/// Adds the CPU time of a scope to a total.
class ScopedTimer {
public:
  explicit ScopedTimer(double &Total) : Total(Total), Start(cpuSeconds()) {}
  ScopedTimer(const ScopedTimer &) = delete;
  ScopedTimer &operator=(const ScopedTimer &) = delete;
  ~ScopedTimer() { Total += cpuSeconds() - Start; }

private:
  double &Total;
  double Start;
};

} // namespace dissent

#endif
