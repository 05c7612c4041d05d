//===- ToolServer.cpp - One start of a tool for many runs -----------------===//

#include "toolchain/process/ToolServer.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/Child.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace dissent;

static constexpr uint8_t PreloadedLibrary[] = {
#include "Preload.inc"
};

namespace {
class ToolServer {
public:
  /// False if the library did not answer.
  bool start(const ToolRun &Run, ProcessLimits Limits);
  std::vector<ProcessResult> run(StringRef Request, StringRef Input,
                                 size_t Runs);
  bool isRunning() const { return Id; }

  double Seconds = 0;
  bool CannotAttach = false;

private:
  [[noreturn]] void becomeTool(const ToolRun &Run,
                               const ProcessLimits &Limits) const;
  bool send(const void *Message, size_t Size) const {
    return ::send(Socket, Message, Size, MSG_NOSIGNAL) > 0;
  }
  std::optional<ServerReply> receive();
  void stop();

  pid_t Id = 0;
  int Socket = -1;
  ChildStreams Streams;
};

/// By tool, build and probe. A fork of ours inherits them, and starts its own.
struct Servers {
  pid_t Owner = getpid();
  std::map<std::tuple<std::string, std::string, Coverage *>, ToolServer> All;
};
} // namespace

static std::optional<Servers> Current;

double dissent::toolServerSeconds() {
  double Total = 0;
  if (Current && Current->Owner == getpid())
    for (const ToolServer &Each : make_second_range(Current->All))
      Total += Each.Seconds;
  return Total;
}

void ToolServer::becomeTool(const ToolRun &Run,
                            const ProcessLimits &Limits) const {
  int Library = memfd_create("dissent-preload", 0);
  if (write(Library, PreloadedLibrary, sizeof(PreloadedLibrary)) !=
      sizeof(PreloadedLibrary))
    failToStart("cannot write the preloaded library");
  Streams.attach();
  applyLimits(Limits);
  for (int File : {Socket, Run.Probe ? Run.Probe->breakpointFile() : -1,
                   Run.Probe ? Run.Probe->tallyFile() : -1})
    fcntl(File, F_SETFD, 0);
  for (const auto &[Name, Text] : Limits.Environment)
    setenv(Name.c_str(), Text.c_str(), 1);
  setenv("LD_PRELOAD", ("/proc/self/fd/" + itostr(Library)).c_str(), 1);
  // Or each fork would look up the same symbols again.
  setenv("LD_BIND_NOW", "1", 1);
  setenv(ServerVariable, itostr(Socket).c_str(), 1);
  setenv(NoSymbolizer.data(), "1", 1);
  // Where the library does not attach, this ends at once.
  execl(Run.Tool.c_str(), Run.Tool.c_str(), "--version", nullptr);
  failToStart(Run.Tool.c_str());
}

bool ToolServer::start(const ToolRun &Run, ProcessLimits Limits) {
  std::array<int, 2> Ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends.data()))
    return false;
  if (Run.Probe)
    Run.Probe->prepareFork();
  Id = fork();
  Socket = Ends[!Id];
  close(Ends[!!Id]);
  // Each run sets its own limit.
  Limits.Seconds = INT32_MAX;
  if (!Id)
    becomeTool(Run, Limits);
  if (Id < 0) {
    close(Socket);
    Id = 0;
    return false;
  }
  ServerSetup Setup{uint32_t(Run.Images.size()),
                    Run.Probe ? Run.Probe->breakpointFile() : -1,
                    Run.Probe ? Run.Probe->tallyFile() : -1};
  send(&Setup, sizeof(Setup));
  for (auto [Index, Pages] : enumerate(layOutCode(Run.Images))) {
    ImageMessage Message{
        Pages, Index + Run.PluginCount >= Run.Images.size(), {}};
    copy(StringRef(Run.Images[Index]->path())
             .take_front(sizeof(Message.Path) - 1),
         Message.Path);
    send(&Message, sizeof(Message));
  }
  return receive().has_value();
}

/// Without a reply, the server is stopped.
std::optional<ServerReply> ToolServer::receive() {
  ServerReply Reply{};
  ssize_t Count = 0;
  do
    Count = read(Socket, &Reply, sizeof(Reply));
  while (Count < 0 && errno == EINTR && !interrupted());
  if (Count == sizeof(Reply))
    return Reply;
  stop();
  return std::nullopt;
}

void ToolServer::stop() {
  shutdown(Socket, SHUT_RDWR);
  close(Socket);
  Seconds = 0;
  Streams.waitFor(std::exchange(Id, 0));
}

std::vector<ProcessResult> ToolServer::run(StringRef Request, StringRef Input,
                                           size_t Runs) {
  Streams.reset(Input);
  send(Request.data(), Request.size());
  std::map<uint32_t, ProcessResult> Forked;
  std::optional<ServerReply> Reply;
  while ((Reply = receive()) && Reply->Run != ServerReply::Last) {
    Forked[Reply->Run] = Streams.result(Reply->Status);
    send("", 1);
  }
  if (Reply)
    Seconds = Reply->TotalSeconds;
  // A patch that is never come to changes nothing.
  std::vector<ProcessResult> All(
      Runs, Reply ? Streams.result(Reply->Status)
                  : ProcessResult{ProcessResult::Disturbed});
  for (auto &[Run, Result] : Forked)
    All[Run] = std::move(Result);
  return All;
}

template <typename T> static StringRef bytesOf(const T &Record) {
  return {reinterpret_cast<const char *>(&Record), sizeof(T)};
}

std::vector<ProcessResult> dissent::runInToolServer(const ToolRun &Run,
                                                    const Flags &Arguments,
                                                    const ProcessLimits &Limits,
                                                    StringRef Input) {
  std::string Records;
  for (auto [Index, Own] : enumerate(Run.Changes))
    for (const CodePatch &Change : *Own) {
      PatchRecord Record{
          uint32_t(Index),
          uint32_t(find(Run.Images, Change.At.In) - Run.Images.begin()),
          Change.At.Address,
          uint8_t(Change.Bytes.size()),
          {}};
      copy(Change.Bytes, Record.Bytes);
      Records += bytesOf(Record);
    }
  StringRef Filter = Records.empty() ? "" : confinementFilter();
  size_t Runs = std::max<size_t>(Run.Changes.size(), 1);
  std::string Request =
      (bytesOf(ServerRequest{Limits.Seconds,
                             uint32_t(Records.size() / sizeof(PatchRecord)),
                             uint32_t(Filter.size()), /*IsSeries=*/Runs > 1}) +
       Records + Filter)
          .str();
  for (const std::string &Word : Arguments)
    Request += Word + '\0';

  if (!Current || Current->Owner != getpid())
    Current.emplace();
  ToolServer &Server =
      Current->All[{Run.Tool, buildIdOf(Run.Images), Run.Probe}];
  if (interrupted())
    return {Runs, {ProcessResult::Disturbed}};
  if (!Server.isRunning() && !Server.CannotAttach)
    Server.CannotAttach = !Server.start(Run, Limits);
  if (Server.CannotAttach || Request.size() > MaxMessage)
    return {};
  return Server.run(Request, Input, Runs);
}
