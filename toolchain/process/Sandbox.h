//===- Sandbox.h - Where a user's own program may write ---------*- C++ -*-===//
//
// The program runs in a copy of the current folder. The copy starts as links,
// and a file is really copied only when the program is about to change it.
// Landlock keeps it from writing elsewhere. Each call that the seccomp filter
// does not allow comes to us, so we know what it has been refused.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_SANDBOX_H
#define DISSENT_TOOLCHAIN_PROCESS_SANDBOX_H

#include "program/Files.h"
#include "toolchain/process/Process.h"

struct seccomp_notif; // NOLINT(readability-identifier-naming)

namespace dissent {

class Sandbox {
public:
  /// Each run finds the files as the user has them, under the same names.
  ProcessResult run(const Flags &Command, ProcessLimits Limits,
                    StringRef Input);
  /// What the last run was first kept from, such as "write /tmp/x"; or "".
  const std::string &refused() const { return Refused; }

  // For runProgram(): before the fork, in the child, and in the parent.
  void prepare(const char *Program);
  void enter() const;
  void supervise(pid_t Child);

private:
  std::string whyRefuse(const seccomp_notif &Call, pid_t Child);
  bool makeOwn(StringRef Path) const;

  ScratchFolder Scratch;
  /// It stands for the root folder.
  std::string Root = realPath(Scratch.path()) + "/root";
  std::string Filter, Refused;
  /// Negative if the kernel has no Landlock. Nothing may be written then.
  int Rules = -1;
  std::array<int, 2> Channel{};
};

} // namespace dissent

#endif
