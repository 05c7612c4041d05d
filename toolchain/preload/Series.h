//===- Series.h - Many patched runs that share their beginning --*- C++ -*-===//
//
// A patched run is the plain one until it comes to its patch. So one plain run
// has a breakpoint at each patch, and forks there. That spares the others the
// tool's start and most of their page faults.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PRELOAD_SERIES_H
#define DISSENT_TOOLCHAIN_PRELOAD_SERIES_H

#include "toolchain/preload/Protocol.h"
#include <cerrno>
#include <span>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace dissent {

struct Series {
  struct Site {
    const PatchRecord *Patch;
    uint8_t *At;
    uint8_t Real;
    bool IsDone;
  };

  std::span<Site> Sites;
  int Socket;
  /// Called in each fork, once it is patched.
  void (*Confine)();

  void arm() {
    for (Site &Each : Sites)
      Each.Real = *Each.At;
    for (Site &Each : Sites)
      *Each.At = Int3;
  }

  /// In a handler of SIGTRAP. False if none of these breakpoints raised it.
  bool takeTrap(void *Context) {
    greg_t &Counter =
        static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
    auto *At = std::bit_cast<uint8_t *>(Counter - 1);
    auto Hit = std::ranges::find(Sites, At, &Site::At);
    if (Hit == Sites.end())
      return false;
    *At = Hit->Real;
    --Counter;
    for (const Site &Each : Sites)
      if (Each.At == At && !Each.IsDone && branchOff(Each.Patch->Run))
        break;
    return true;
  }

private:
  void becomePatched(uint32_t Run) {
    for (const Site &Each : Sites)
      if (*Each.At != Each.Real)
        *Each.At = Each.Real;
    for (const Site &Each : Sites)
      if (Each.Patch->Run == Run)
        std::copy_n(Each.Patch->Bytes, Each.Patch->Size, Each.At);
    Sites = {};
    Confine();
  }

  /// True in the fork.
  bool branchOff(uint32_t Run) {
    off_t Written[] = {0, lseek(STDOUT_FILENO, 0, SEEK_CUR),
                       lseek(STDERR_FILENO, 0, SEEK_CUR)};
    pid_t Child = fork();
    if (!Child) {
      becomePatched(Run);
      return true;
    }
    for (Site &Each : Sites)
      Each.IsDone |= Each.Patch->Run == Run;
    ServerReply Reply = {0, 0, Run};
    while (Child > 0 && waitpid(Child, &Reply.Status, 0) < 0 && errno == EINTR)
      continue;
    // The answer says that the fork's output has been read.
    if (char Answer = 0;
        Child < 0 || send(Socket, &Reply, sizeof(Reply), MSG_NOSIGNAL) <= 0 ||
        read(Socket, &Answer, 1) != 1)
      raise(SIGKILL);
    for (int Stream : {STDOUT_FILENO, STDERR_FILENO})
      if (ftruncate(Stream, Written[Stream]) ||
          lseek(Stream, Written[Stream], SEEK_SET) < 0)
        raise(SIGKILL);
    return false;
  }
};

} // namespace dissent

#endif
