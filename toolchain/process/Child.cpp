//===- Child.cpp - What every kind of child process needs -----------------===//

#include "toolchain/process/Child.h"
#include "program/Files.h"

#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace dissent;

/// A child that cannot be set up raises this. Any exit status could be a
/// program's own.
static constexpr int NotStarted = SIGUSR2;
static constexpr uint64_t StackBytes = uint64_t(64) << 20;

void dissent::failToStart(const char *What) {
  std::perror(What);
  std::signal(NotStarted, SIG_DFL);
  kill(getpid(), NotStarted);
  std::_Exit(1);
}

static scmp_filter_ctx makeFilter(const char *Allowed,
                                  bool IsSupervised = false) {
  // What the dynamic loader, the C library, lli, QEMU, the sanitizers and
  // Rust's start-up need.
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
      SCMP_SYS(sched_getaffinity), SCMP_SYS(sched_yield), SCMP_SYS(poll),
      SCMP_SYS(nanosleep), SCMP_SYS(readlinkat), SCMP_SYS(exit), SCMP_SYS(exit_group)
      // clang-format on
  };
  // ENOSYS makes glibc fall back from clone3, whose flags no filter can see.
  scmp_filter_ctx Filter =
      seccomp_init(IsSupervised ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(ENOSYS));
  auto Allow = [&](int Call, std::optional<scmp_arg_cmp> If = std::nullopt) {
    seccomp_rule_add_array(Filter, SCMP_ACT_ALLOW, Call, If.has_value(),
                           If ? &*If : nullptr);
  };
  for (int Call : Harmless)
    if (IsSupervised && Call == SCMP_SYS(mmap))
      Allow(Call, {{1, SCMP_CMP_LT, HugeMapping, 0}});
    else
      Allow(Call);
  for (auto [Call, Mode] :
       {std::pair(SCMP_SYS(open), 1U), {SCMP_SYS(openat), 2U}})
    Allow(Call, {{Mode, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC,
                  O_RDONLY}});
  Allow(SCMP_SYS(clone), {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}});
  Allow(SCMP_SYS(prlimit64), {{2, SCMP_CMP_EQ, 0, 0}});
  for (int Call : {SCMP_SYS(tgkill), SCMP_SYS(kill)})
    if (!IsSupervised)
      Allow(Call, {{0, SCMP_CMP_EQ, scmp_datum_t(getpid()), 0}});
  if (Allowed)
    Allow(SCMP_SYS(execve),
          {{0, SCMP_CMP_EQ, std::bit_cast<scmp_datum_t>(Allowed), 0}});
  return Filter;
}

static std::string programOf(scmp_filter_ctx Filter) {
  ChildStreams Files;
  seccomp_export_bpf(Filter, Files.file(STDOUT_FILENO));
  seccomp_release(Filter);
  return Files.contents(STDOUT_FILENO);
}

StringRef dissent::confinementFilter() {
  static const std::string Program = [] {
    scmp_filter_ctx Filter = makeFilter(nullptr);
    // For the limit of each run in a series. RLIMIT_CPU still bounds them all.
    seccomp_rule_add(Filter, SCMP_ACT_ALLOW, SCMP_SYS(setitimer), 0);
    return programOf(Filter);
  }();
  return Program;
}

std::string dissent::supervisedFilter(const char *Allowed) {
  scmp_filter_ctx Filter = makeFilter(Allowed, /*IsSupervised=*/true);
  // To hand over the listener. The program can get no socket to use it on.
  seccomp_rule_add(Filter, SCMP_ACT_ALLOW, SCMP_SYS(sendmsg), 0);
  return programOf(Filter);
}

void dissent::confineProcess(const char *Allowed) {
  scmp_filter_ctx Filter = makeFilter(Allowed);
  if (seccomp_load(Filter))
    failToStart("cannot install the seccomp filter");
  seccomp_release(Filter);
}

void dissent::limitTime(double Seconds, double ClockSeconds) {
  auto Alarm = [&](auto Timer, double After) {
    int64_t Microseconds = Seconds ? int64_t(After * 1e6) + 1 : 0;
    itimerval When = {{}, {Microseconds / 1'000'000, Microseconds % 1'000'000}};
    setitimer(Timer, &When, nullptr);
  };
  Alarm(ITIMER_PROF, Seconds);
  Alarm(ITIMER_REAL, ClockSeconds ? ClockSeconds : 10 * Seconds + 5);
}

void dissent::applyLimits(const ProcessLimits &Limits) {
  // In a group of its own, Ctrl-C reaches it only through us.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // In a libFuzzer target, its handlers would take the child for the fuzzer.
  for (int Signal : {SIGINT, SIGTERM, SIGXFSZ, SIGALRM, SIGABRT, SIGSEGV,
                     SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    std::signal(Signal, SIG_DFL);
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
  limitTime(Limits.Seconds, Limits.ClockSeconds);
  if (!Limits.Folder.empty() && chdir(Limits.Folder.c_str()))
    failToStart(Limits.Folder.c_str());
}

void dissent::prepareOwnCode(const ProcessLimits &Limits) {
  applyLimits(Limits);
#if LLVM_ADDRESS_SANITIZER_BUILD
  __sanitizer_set_death_callback(nullptr);
#endif
  setenv(NoSymbolizer.data(), "1", /*replace=*/1);
  // The handlers that are there are the parent's. That of libFuzzer would write
  // a crash file.
  on_exit(
      [](int Status, void *) {
        std::fflush(nullptr);
        std::_Exit(Status);
      },
      nullptr);
}

[[noreturn]] static void failToWrite() {
  giveUp(Twine("cannot write a file in memory: ") + std::strerror(errno));
}

ChildStreams::ChildStreams() {
  for (int &File : Files)
    if ((File = memfd_create("dissent", MFD_CLOEXEC)) < 0)
      failToWrite();
}

ChildStreams::~ChildStreams() {
  for (int File : Files)
    close(File);
}

void ChildStreams::reset(StringRef Input) {
  for (int File : Files)
    if (ftruncate(File, 0) || lseek(File, 0, SEEK_SET))
      failToWrite();
  if (pwrite(Files[STDIN_FILENO], Input.data(), Input.size(), 0) !=
      ssize_t(Input.size()))
    failToWrite();
}

void ChildStreams::attach() const {
  for (auto [Stream, File] : enumerate(Files))
    dup2(File, int(Stream));
}

std::string ChildStreams::contents(int Stream) const {
  struct stat Status = {};
  fstat(Files[Stream], &Status);
  std::string Bytes(Status.st_size, '\0');
  Bytes.resize(std::max<ssize_t>(
      0, pread(Files[Stream], Bytes.data(), Bytes.size(), 0)));
  return Bytes;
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

ProcessResult ChildStreams::waitFor(pid_t Child) const {
  int Status = 0;
  do {
    if (interrupted()) {
      kill(-Child, SIGKILL);
      kill(Child, SIGKILL);
    }
  } while (waitpid(Child, &Status, 0) < 0 && errno == EINTR);
  // Nothing that it has started may outlive it.
  kill(-Child, SIGKILL);
  return result(Status);
}

ProcessResult ChildStreams::result(int Status) const {
  return {WIFEXITED(Status) ? ProcessResult::Exited
                            : classifySignal(WTERMSIG(Status)),
          WIFEXITED(Status) ? WEXITSTATUS(Status) : WTERMSIG(Status),
          contents(STDOUT_FILENO), contents(STDERR_FILENO)};
}
