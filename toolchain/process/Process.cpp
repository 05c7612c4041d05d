//===- Process.cpp - Child processes and their limits ---------------------===//

#include "toolchain/process/Process.h"
#include "toolchain/process/Child.h"
#include "toolchain/process/ForkServer.h"
#include "toolchain/process/Sandbox.h"
#include "toolchain/process/ToolServer.h"

#include "llvm/Support/Program.h"

#include <csignal>
#include <sys/resource.h>
#include <unistd.h>

using namespace dissent;

static volatile std::sig_atomic_t Interrupted = 0;

#if LLVM_ADDRESS_SANITIZER_BUILD
// LLVM's headers poison their arenas, and a library that was built without the
// sanitizer never unpoisons them. A large quarantine makes each fork slow.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:quarantine_size_mb=8:malloc_context_size=4";
}
#endif

void dissent::catchInterrupts() {
  struct sigaction Action = {};
  Action.sa_handler = [](int) { Interrupted = 1; };
  sigaction(SIGINT, &Action, nullptr);
  sigaction(SIGTERM, &Action, nullptr);
}

bool dissent::interrupted() { return Interrupted; }

void dissent::clearInterrupt() { Interrupted = 0; }

double dissent::cpuSeconds() {
  double Total = forkServerSeconds() + toolServerSeconds();
  for (auto Who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage Usage = {};
    getrusage(Who, &Usage);
    for (timeval Time : {Usage.ru_utime, Usage.ru_stime})
      Total += double(Time.tv_sec) + double(Time.tv_usec) / 1e6;
  }
  return Total;
}

double dissent::wallSeconds() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

std::string dissent::findProgram(ArrayRef<StringRef> Names) {
  for (StringRef Name : Names)
    if (ErrorOr<std::string> Path = sys::findProgramByName(Name))
      return *Path;
  return "";
}

std::string ProcessResult::describe() const {
  switch (How) {
  case Exited:
    return "exit status " + itostr(Code);
  case Signaled:
    return formatv("signal {0} ({1})", Code, strsignal(Code));
  case TimedOut:
    return "no end within the time limit";
  case TooMuchOutput:
    return "more output than the limit";
  case Disturbed:
    return "not started, or ended from outside";
  }
  llvm_unreachable("covered switch");
}

/// Negative if there is no child.
static pid_t startFork(const ChildStreams &Streams, function_ref<int()> Body,
                       const ProcessLimits &Limits) {
  outs().flush();
  std::fflush(nullptr);
  if (pid_t Child = interrupted() ? -1 : fork())
    return Child;
  Streams.attach();
  prepareOwnCode(Limits);
  int Status = Body();
  outs().flush();
  std::fflush(nullptr);
  std::_Exit(Status);
}

static ProcessResult finish(const ChildStreams &Streams, pid_t Child) {
  return Child < 0 ? ProcessResult{ProcessResult::Disturbed}
                   : Streams.waitFor(Child);
}

ProcessResult dissent::runForked(function_ref<int()> Body,
                                 const ProcessLimits &Limits, StringRef Input) {
  ChildStreams Streams;
  Streams.reset(Input);
  return finish(Streams, startFork(Streams, Body, Limits));
}

std::vector<ProcessResult> dissent::runForks(size_t Count,
                                             function_ref<int(size_t)> Body,
                                             const ProcessLimits &Limits) {
  std::vector<ChildStreams> Streams(Count);
  std::vector<pid_t> Children;
  for (size_t Number : seq(Count))
    Children.push_back(
        startFork(Streams[Number], [&] { return Body(Number); }, Limits));
  std::vector<ProcessResult> Results;
  for (auto [Own, Child] : zip(Streams, Children))
    Results.push_back(finish(Own, Child));
  return Results;
}

static std::vector<char *> nullTerminated(const Flags &Words) {
  std::vector<char *> Pointers;
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

static ProcessResult runOnce(const Flags &Command, const ProcessLimits &Limits,
                             StringRef Input) {
  Flags Variables = {(NoSymbolizer + "=1").str()};
  for (const auto &[Name, Text] : Limits.Environment)
    Variables.push_back(Name + "=" + Text);
  for (char **Own = environ; *Own; ++Own)
    if (!Limits.Environment.count(StringRef(*Own).split('=').first.str()))
      Variables.emplace_back(*Own);
  std::vector<char *> Words = nullTerminated(Command),
                      Environment = nullTerminated(Variables);
  ChildStreams Streams;
  Streams.reset(Input);
  if (Limits.Inside)
    Limits.Inside->prepare(Words[0]);
  // Copying our page tables would take longer than most programs run.
  pid_t Child = interrupted() ? -1 : vfork();
  if (Child > 0 && Limits.Inside)
    Limits.Inside->supervise(Child);
  if (Child)
    return finish(Streams, Child);
  Streams.attach();
  applyLimits(Limits);
  if (Limits.Inside)
    Limits.Inside->enter();
  else if (Limits.Confined)
    confineProcess(Words[0]);
  execve(Words[0], Words.data(), Environment.data());
  failToStart(Words[0]);
}

static StringSet<> SanitizedPrograms;

bool dissent::provedSanitized(StringRef Program) {
  return SanitizedPrograms.contains(Program);
}

ProcessResult dissent::runProgram(const Flags &Command,
                                  const ProcessLimits &Limits,
                                  StringRef Input) {
  if (!provedSanitized(Command[0])) {
    ProcessResult Run = runOnce(Command, Limits, Input);
    StringRef First = StringRef(Run.Errors).split('\n').first;
    // What is confined may print anything.
    if (Limits.Confined || !First.starts_with("==") ||
        !First.contains("Sanitizer failed to allocate"))
      return Run;
    SanitizedPrograms.insert(Command[0]);
  }
  ProcessLimits Wider = Limits;
  Wider.MemoryBytes = ProcessLimits::Unlimited;
  return runOnce(Command, Wider, Input);
}
