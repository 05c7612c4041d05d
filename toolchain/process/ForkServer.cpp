//===- ForkServer.cpp - One fork for many runs of the compiler ------------===//

#include "toolchain/process/ForkServer.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/Child.h"

#include <sys/socket.h>
#include <unistd.h>

using namespace dissent;

/// CPU seconds, after which whatever it has leaked goes with it.
static constexpr double Lifetime = 10;

namespace {
/// A fork has our addresses. The arguments, each ending in a null byte, and
/// then the IR are on its standard input.
struct Request {
  LinkedTool Tool;
  Coverage *Probe;
  size_t ArgumentCount;
  double Seconds;
};

struct Reply {
  int Status;
  double TotalSeconds;
};

struct ForkServer {
  pid_t Owner = getpid(), Id = 0;
  int Socket = -1;
  /// The one probe that it can be given.
  Coverage *Probe = nullptr;
  double Seconds = 0;
  ChildStreams Streams;

  bool start(ProcessLimits Limits);
  [[noreturn]] void serve() const;
  ProcessResult stop();
};
} // namespace

/// A fork of ours inherits this, and must start its own.
static std::optional<ForkServer> Current;

double dissent::forkServerSeconds() {
  return Current && Current->Owner == getpid() ? Current->Seconds : 0;
}

void ForkServer::serve() const {
  for (Request Next{}; read(Socket, &Next, sizeof(Next)) == sizeof(Next);) {
    limitTime(Next.Seconds);
    std::string Input = Streams.contents(STDIN_FILENO);
    StringRef Rest = Input;
    Flags Arguments;
    for (; Arguments.size() < Next.ArgumentCount;
         Rest = Rest.split('\0').second)
      Arguments.push_back(Rest.split('\0').first.str());
    Reply Done{Next.Tool(Rest, Arguments, Next.Probe)};
    outs().flush();
    limitTime(0);
    Done.TotalSeconds = cpuSeconds();
    send(Socket, &Done, sizeof(Done), MSG_NOSIGNAL);
  }
  std::_Exit(0);
}

bool ForkServer::start(ProcessLimits Limits) {
  std::array<int, 2> Ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends.data()))
    return false;
  if (Probe)
    Probe->prepareFork();
  outs().flush();
  std::fflush(nullptr);
  pid_t Child = fork();
  Socket = Ends[!Child];
  close(Ends[!!Child]);
  if (Child < 0)
    close(Socket);
  if (Child)
    return (Id = std::max(Child, 0));
  Streams.attach();
  // Each run sets its own limit.
  Limits.Seconds = INT32_MAX;
  prepareOwnCode(Limits);
  if (Probe)
    Probe->watchTraps();
  serve();
}

ProcessResult ForkServer::stop() {
  // Our other forks may hold the socket open too.
  shutdown(Socket, SHUT_RDWR);
  close(Socket);
  Seconds = 0;
  return Streams.waitFor(std::exchange(Id, 0));
}

ProcessResult dissent::runInForkServer(LinkedTool Tool, StringRef IR,
                                       const Flags &Arguments, Coverage *Probe,
                                       const ProcessLimits &Limits) {
  if (!Current || Current->Owner != getpid())
    Current.emplace();
  ForkServer &Own = *Current;
  if (Own.Id && (Own.Seconds > Lifetime || (Probe && Probe != Own.Probe)))
    Own.stop();
  if (Probe)
    Own.Probe = Probe;
  if (interrupted() || (!Own.Id && !Own.start(Limits)))
    return {ProcessResult::Disturbed};
  std::string Input;
  for (const std::string &Word : Arguments)
    Input += Word + '\0';
  Own.Streams.reset(Input.append(IR));
  Request Next{Tool, Probe, Arguments.size(), Limits.Seconds};
  Reply Done{};
  ssize_t Count = send(Own.Socket, &Next, sizeof(Next), MSG_NOSIGNAL);
  if (Count > 0)
    do
      Count = read(Own.Socket, &Done, sizeof(Done));
    while (Count < 0 && errno == EINTR && !interrupted());
  if (Count != sizeof(Done))
    return Own.stop();
  Own.Seconds = Done.TotalSeconds;
  return {ProcessResult::Exited, Done.Status,
          Own.Streams.contents(STDOUT_FILENO),
          Own.Streams.contents(STDERR_FILENO)};
}
