//===- Servant.cpp - A child process that answers requests ----------------===//

#include "interpreter/instructions/processor/Servant.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace dissent;

void Servant::dismiss() {
  close(std::exchange(Socket, -1));
  if (Child > 0)
    sys::RetryAfterSignal(-1, waitpid, Child, nullptr, 0);
  Master = 0;
}

unsigned Servant::generation() {
  if (std::exchange(Master, getpid()) == getpid())
    return Generation;
  std::array<int, 2> Ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data());
  Child = fork();
  if (!Child) {
    // It must hold none of its master's locks and pipes, and report no crash.
    dup2(Ends[1], STDIN_FILENO);
    close_range(STDOUT_FILENO, ~0U, 0);
    dup(open("/dev/null", O_WRONLY));
    for (int Signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
      std::signal(Signal, [](int) { _exit(1); });
    // Ctrl-C is for the master, which may still have questions.
    setpgid(0, 0);
    Serve();
    _exit(0);
  }
  close(Ends[1]);
  Socket = Ends[0];
  return ++Generation;
}

bool Servant::ask(StringRef Request, MutableArrayRef<char> Reply) {
  generation();
  bool Lives =
      sys::RetryAfterSignal(-1, send, Socket, Request.data(), Request.size(),
                            MSG_NOSIGNAL) == ssize_t(Request.size());
  while (Lives && !Reply.empty()) {
    ssize_t Count =
        sys::RetryAfterSignal(-1, read, Socket, Reply.data(), Reply.size());
    if ((Lives = Count > 0))
      Reply = Reply.drop_front(Count);
  }
  if (!Lives)
    dismiss();
  return Lives;
}
