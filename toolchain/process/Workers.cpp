//===- Workers.cpp - Many items of work, on several cores -----------------===//

#include "toolchain/process/Workers.h"
#include "program/Files.h"
#include "toolchain/process/Child.h"

#include <csignal>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace dissent;

namespace {
struct Worker {
  void start(double Seconds, function_ref<std::string(size_t)> Work);
  /// Nothing until the result is whole, or the fork has died.
  std::optional<ProcessResult> receive();
  ProcessResult stop();

  pid_t Id = 0;
  int Socket = -1;
  std::optional<size_t> Item;
  std::string Received;
};
} // namespace

void Worker::start(double Seconds, function_ref<std::string(size_t)> Work) {
  std::array<int, 2> Ends{};
  outs().flush();
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()) ||
      (Id = fork()) < 0)
    giveUp(Twine("cannot start a worker: ") + std::strerror(errno));
  Socket = Ends[!Id];
  close(Ends[!!Id]);
  if (Id)
    return;
  prepareOwnCode({.Seconds = INT32_MAX,
                  .MemoryBytes = ProcessLimits::Unlimited,
                  .OutputBytes = ProcessLimits::Unlimited});
  raw_fd_ostream Results(Socket, /*shouldClose=*/false, /*unbuffered=*/true);
  for (size_t Next = 0; read(Socket, &Next, sizeof(Next)) > 0;) {
    limitTime(Seconds);
    std::string Result = Work(Next);
    limitTime(0);
    Results << Result + '\0';
  }
  std::_Exit(0);
}

ProcessResult Worker::stop() {
  shutdown(Socket, SHUT_RDWR);
  close(std::exchange(Socket, -1));
  Received.clear();
  return ChildStreams().waitFor(std::exchange(Id, 0));
}

std::optional<ProcessResult> Worker::receive() {
  std::array<char, 1 << 16> Bytes{};
  ssize_t Count = read(Socket, Bytes.data(), Bytes.size());
  if (Count <= 0)
    return stop();
  Received.append(Bytes.data(), Count);
  if (Received.back())
    return std::nullopt;
  Received.pop_back();
  return ProcessResult{.Output = std::exchange(Received, {})};
}

void dissent::runInWorkers(
    size_t Count, unsigned Jobs, double Seconds, double Deadline,
    function_ref<std::string(size_t)> Work,
    function_ref<void(size_t, const ProcessResult &)> OnDone) {
  constexpr int MillisecondsToWait = 100;
  std::vector<Worker> All(std::min<size_t>(Jobs, Count));
  for (size_t Next = 0, Done = 0;
       Done < Count && !interrupted() && wallSeconds() < Deadline;) {
    std::vector<pollfd> Sockets;
    for (Worker &Each : All) {
      if (!Each.Item && Next < Count) {
        if (!Each.Id)
          Each.start(Seconds, Work);
        send(Each.Socket, &Each.Item.emplace(Next++), sizeof(Next),
             MSG_NOSIGNAL);
      }
      Sockets.push_back({Each.Item ? Each.Socket : -1, POLLIN, 0});
    }
    poll(Sockets.data(), Sockets.size(), MillisecondsToWait);
    for (auto [Each, Polled] : zip(All, Sockets))
      if (std::optional<ProcessResult> Result =
              Polled.revents ? Each.receive() : std::nullopt) {
        OnDone(*std::exchange(Each.Item, std::nullopt), *Result);
        ++Done;
      }
  }
  for (Worker &Each : All) {
    if (Each.Item)
      kill(Each.Id, SIGKILL);
    if (Each.Id)
      Each.stop();
  }
}
