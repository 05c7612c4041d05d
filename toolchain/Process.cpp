//===- Process.cpp - Child processes and their limits ---------------------===//

#include "toolchain/Process.h"
#include "program/Files.h"

#include "llvm/Support/Program.h"

#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace dissent;

/// A child that cannot be set up raises this. Any exit status could be a
/// program's own.
static constexpr int NotStarted = SIGUSR2;
static constexpr uint64_t StackBytes = uint64_t(64) << 20;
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
  double Total = 0;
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

[[noreturn]] static void failToStart(const char *What) {
  std::perror(What);
  std::signal(NotStarted, SIG_DFL);
  std::raise(NotStarted);
  std::_Exit(1);
}

void dissent::confineProcess(const char *Allowed) {
  // What the dynamic loader, the C library, lli and QEMU need.
  static constexpr int Harmless[] = {
      // clang-format off
      SCMP_SYS(read), SCMP_SYS(pread64), SCMP_SYS(write), SCMP_SYS(writev),
      SCMP_SYS(close), SCMP_SYS(lseek), SCMP_SYS(fstat), SCMP_SYS(newfstatat),
      SCMP_SYS(statx), SCMP_SYS(access), SCMP_SYS(readlink), SCMP_SYS(getcwd),
      SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mprotect), SCMP_SYS(mremap),
      SCMP_SYS(madvise), SCMP_SYS(brk), SCMP_SYS(futex), SCMP_SYS(rseq),
      SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn),
      SCMP_SYS(rt_sigsuspend), SCMP_SYS(sigaltstack), SCMP_SYS(arch_prctl),
      SCMP_SYS(set_tid_address), SCMP_SYS(set_robust_list), SCMP_SYS(getpid),
      SCMP_SYS(gettid), SCMP_SYS(getrandom), SCMP_SYS(uname), SCMP_SYS(sysinfo),
      SCMP_SYS(clock_gettime), SCMP_SYS(clock_nanosleep), SCMP_SYS(getrusage),
      SCMP_SYS(sched_getaffinity), SCMP_SYS(exit), SCMP_SYS(exit_group)
      // clang-format on
  };
  // ENOSYS makes glibc fall back from clone3, whose flags no filter can see.
  scmp_filter_ctx Filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  auto Allow = [&](int Call, std::optional<scmp_arg_cmp> If = std::nullopt) {
    seccomp_rule_add_array(Filter, SCMP_ACT_ALLOW, Call, If.has_value(),
                           If ? &*If : nullptr);
  };
  for (int Call : Harmless)
    Allow(Call);
  Allow(SCMP_SYS(openat),
        {{2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY}});
  Allow(SCMP_SYS(clone), {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}});
  Allow(SCMP_SYS(prlimit64), {{2, SCMP_CMP_EQ, 0, 0}});
  for (int Call : {SCMP_SYS(tgkill), SCMP_SYS(kill)})
    Allow(Call, {{0, SCMP_CMP_EQ, scmp_datum_t(getpid()), 0}});
  if (Allowed)
    Allow(SCMP_SYS(execve),
          {{0, SCMP_CMP_EQ, std::bit_cast<scmp_datum_t>(Allowed), 0}});
  if (seccomp_load(Filter))
    failToStart("cannot install the seccomp filter");
}

namespace {
/// A file in memory. Unlike a pipe, it needs no reader while the child runs.
class MemoryFile {
public:
  explicit MemoryFile(StringRef Contents = "")
      : Descriptor(memfd_create("dissent", MFD_CLOEXEC)) {
    if (Descriptor < 0 || pwrite(Descriptor, Contents.data(), Contents.size(),
                                 0) != ssize_t(Contents.size()))
      giveUp(Twine("cannot create a file in memory: ") + std::strerror(errno));
  }
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(Descriptor); }

  std::string contents() const {
    std::string Bytes(lseek(Descriptor, 0, SEEK_END), '\0');
    Bytes.resize(
        std::max<ssize_t>(0, pread(Descriptor, Bytes.data(), Bytes.size(), 0)));
    return Bytes;
  }

  const int Descriptor;
};
} // namespace

static void applyLimits(const ProcessLimits &Limits) {
  // In a group of its own, Ctrl-C reaches it only through us.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // In a libFuzzer target, its handlers would take the child for the fuzzer.
  for (int Signal : {SIGINT, SIGTERM, SIGXFSZ, SIGALRM, SIGABRT, SIGSEGV,
                     SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    std::signal(Signal, SIG_DFL);
#if LLVM_ADDRESS_SANITIZER_BUILD
  __sanitizer_set_death_callback(nullptr);
#endif
  auto Limit = [](auto Resource, uint64_t Amount) {
    rlimit Bounds = {};
    getrlimit(Resource, &Bounds);
    Bounds.rlim_cur = std::min<rlim_t>(Amount, Bounds.rlim_max);
    setrlimit(Resource, &Bounds);
  };
  Limit(RLIMIT_CORE, 0);
  // The timers below do not reach the processes that a driver starts.
  Limit(RLIMIT_CPU, uint64_t(Limits.Seconds) + 2);
  Limit(RLIMIT_DATA, Limits.MemoryBytes);
  Limit(RLIMIT_FSIZE, Limits.OutputBytes);
  if (Limits.Confined)
    Limit(RLIMIT_STACK, StackBytes);
  auto Alarm = [](auto Timer, double Seconds) {
    auto Microseconds = int64_t(Seconds * 1e6) + 1;
    itimerval When = {{}, {Microseconds / 1'000'000, Microseconds % 1'000'000}};
    setitimer(Timer, &When, nullptr);
  };
  Alarm(ITIMER_PROF, Limits.Seconds);
  Alarm(ITIMER_REAL, 10 * Limits.Seconds + 5);
  // The symbolizer takes seconds, and exported names are enough for us.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", /*replace=*/1);
  for (const auto &[Name, Text] : Limits.Environment)
    setenv(Name.c_str(), Text.c_str(), /*replace=*/1);
  if (!Limits.Folder.empty() && chdir(Limits.Folder.c_str()))
    failToStart(Limits.Folder.c_str());
}

static ProcessResult::Kind classifySignal(int Signal) {
  if (is_contained({SIGPROF, SIGALRM, SIGXCPU}, Signal))
    return ProcessResult::TimedOut;
  if (Signal == SIGXFSZ)
    return ProcessResult::TooMuchOutput;
  return is_contained({NotStarted, SIGKILL, SIGINT, SIGTERM, SIGHUP}, Signal)
             ? ProcessResult::Disturbed
             : ProcessResult::Signaled;
}

ProcessResult dissent::runForked(function_ref<int()> Body,
                                 const ProcessLimits &Limits, StringRef Input) {
  MemoryFile In(Input), Out, Err;
  outs().flush();
  std::fflush(nullptr);
  pid_t Child = interrupted() ? -1 : fork();
  if (Child < 0)
    return {ProcessResult::Disturbed};
  if (!Child) {
    dup2(In.Descriptor, STDIN_FILENO);
    dup2(Out.Descriptor, STDOUT_FILENO);
    dup2(Err.Descriptor, STDERR_FILENO);
    applyLimits(Limits);
    int Status = Body();
    outs().flush();
    std::fflush(nullptr);
    std::_Exit(Status);
  }
  int Status = 0;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR)
    if (interrupted()) {
      kill(-Child, SIGKILL);
      kill(Child, SIGKILL);
    }
  if (WIFEXITED(Status))
    return {ProcessResult::Exited, WEXITSTATUS(Status), Out.contents(),
            Err.contents()};
  return {classifySignal(WTERMSIG(Status)), WTERMSIG(Status), Out.contents(),
          Err.contents()};
}

ProcessResult dissent::runProgram(const Flags &Command,
                                  const ProcessLimits &Limits,
                                  StringRef Input) {
  return runForked(
      [&]() -> int {
        std::vector<char *> Words;
        for (const std::string &Word : Command)
          Words.push_back(const_cast<char *>(Word.c_str()));
        Words.push_back(nullptr);
        if (Limits.Confined)
          confineProcess(Words[0]);
        execv(Words[0], Words.data());
        failToStart(Words[0]);
      },
      Limits, Input);
}
