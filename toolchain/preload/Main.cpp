//===- Main.cpp - The library that is preloaded into opt and llc ----------===//
//
// It takes the place of main, once the tool has been linked and its options are
// registered, which is most of what starting it costs. For each request it
// forks and calls the real main, with breakpoints or with patches.
//
//===----------------------------------------------------------------------===//

#include "toolchain/preload/Callers.h"
#include "toolchain/preload/LibraryOpt.h"
#include "toolchain/preload/Series.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

using namespace dissent;

using MainFunction = int (*)(int, char **, char **);

static MainFunction RealMain;
static MappedCode Images[MaxImages];
static uint32_t ImageCount;
static Tally *Hits;
/// Printing the stack takes longer than most runs.
static bool CrashesQuietly;
static Series Forks;

template <typename T> static T *next(T &, const char *Name) {
  return reinterpret_cast<T *>(dlsym(RTLD_NEXT, Name));
}

static ssize_t realWrite(int File, const void *Bytes, size_t Size) {
  static auto *Real = next(write, "write");
  return Real(File, Bytes, Size);
}

/// LLVM writes to its standard error a word at a time, and where it logs its
/// passes or prints an analysis, those calls take longer than the work. A whole
/// line is never held back, so a crash loses none. Only the first thread holds
/// any.
static thread_local bool IsHoldingLines;
static struct {
  size_t Size;
  char Bytes[4096];
} HeldLine;
/// How much is in the standard error, or -1 if that has to be asked again.
static off_t Logged = -1;

static void flushLine() {
  realWrite(STDERR_FILENO, HeldLine.Bytes, std::exchange(HeldLine.Size, 0));
}

static void writeError(const char *Bytes, size_t Size) {
  Logged = -1;
  for (const char *End = Bytes + Size; Bytes != End;) {
    size_t Taken =
        std::min<size_t>(End - Bytes, sizeof(HeldLine.Bytes) - HeldLine.Size);
    bool EndsLine = memchr(Bytes, '\n', Taken);
    memcpy(HeldLine.Bytes + HeldLine.Size, Bytes, Taken);
    HeldLine.Size += Taken;
    Bytes += Taken;
    if (EndsLine || HeldLine.Size == sizeof(HeldLine.Bytes))
      flushLine();
  }
}

static uint32_t offsetOf(uintptr_t Address) {
  for (uint32_t Index = 0; Index < ImageCount; ++Index)
    if (uint32_t Offset = Images[Index].offsetOf(Address))
      return Offset;
  return 0;
}

static void onTrap(int Signal, siginfo_t *, void *Context) {
  if (Forks.takeTrap(Context))
    return;
  if (Logged < 0)
    Logged = lseek(STDERR_FILENO, 0, SEEK_CUR);
  for (uint32_t Index = 0; Index < ImageCount; ++Index)
    if (Images[Index].Copy &&
        takeTrap(Context, Images[Index], *Hits, uint32_t(Logged))) {
      noteCallers(*Hits, offsetOf);
      return;
    }
  signal(Signal, SIG_DFL);
  raise(Signal);
}

static void catchTraps() {
  struct sigaction Action = {};
  Action.sa_sigaction = onTrap;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &Action, nullptr);
}

/// Where the file \p Path has been loaded, less its own addresses.
static bool findLoaded(const char *Path, uintptr_t &Base) {
  struct stat Wanted = {}, Own = {};
  if (stat(Path, &Wanted))
    return false;
  for (const link_map *Each = _r_debug.r_map; Each; Each = Each->l_next)
    if (!stat(*Each->l_name ? Each->l_name : "/proc/self/exe", &Own) &&
        Own.st_dev == Wanted.st_dev && Own.st_ino == Wanted.st_ino) {
      Base = Each->l_addr;
      return true;
    }
  return false;
}

static uint8_t *map(void *At, size_t Size, int Access, int Kind, int File,
                    size_t Offset) {
  void *Mapped = mmap(At, Size, Access, Kind, File, off_t(Offset));
  if (Mapped == MAP_FAILED)
    _exit(1);
  return static_cast<uint8_t *>(Mapped);
}

static void attach(const ServerSetup &Setup, const ImageMessage &Image,
                   MappedCode &Code) {
  uintptr_t Base = 0;
  if (Image.Load)
    dlopen(Image.Path, RTLD_LAZY | RTLD_GLOBAL);
  if (!findLoaded(Image.Path, Base))
    return; // It belongs to the other tool.
  const CodePages &Pages = Code.Pages = Image.Pages;
  Code.Running = reinterpret_cast<uint8_t *>(Base + Pages.Address); // NOLINT
  if (Setup.BreakpointFile < 0)
    return;
  int File = open(Image.Path, O_RDONLY);
  Code.Real = map(nullptr, Pages.Size, PROT_READ, MAP_PRIVATE, File,
                  Pages.OffsetInImage);
  close(File);
  Code.Copy = map(nullptr, Pages.Size, PROT_READ | PROT_WRITE, MAP_SHARED,
                  Setup.BreakpointFile, Pages.OffsetInCopy);
  // Where the file has a hole, the real code stays.
  off_t Start = Pages.OffsetInCopy, End = Start + Pages.Size;
  for (off_t From = 0, To = Start;
       (From = lseek(Setup.BreakpointFile, To, SEEK_DATA)) >= 0 &&
       From < End;) {
    To = std::min(lseek(Setup.BreakpointFile, From, SEEK_HOLE), End);
    map(Code.Running + (From - Start), To - From, PROT_READ | PROT_EXEC,
        MAP_SHARED | MAP_FIXED, Setup.BreakpointFile, From);
  }
}

static void setUp(int Socket) {
  ServerSetup Setup = {};
  if (read(Socket, &Setup, sizeof(Setup)) != sizeof(Setup))
    _exit(1);
  if (Setup.TallyFile >= 0) {
    catchTraps();
    Hits = reinterpret_cast<Tally *>(map(nullptr, sizeof(Tally),
                                         PROT_READ | PROT_WRITE, MAP_SHARED,
                                         Setup.TallyFile, 0));
  }
  for (ImageMessage Image = {}; ImageCount < Setup.ImageCount;) {
    if (read(Socket, &Image, sizeof(Image)) != sizeof(Image))
      _exit(1);
    attach(Setup, Image, Images[ImageCount++]);
  }
}

static void limit(__itimer_which Timer, double Seconds) {
  auto Microseconds = int64_t(Seconds * 1e6) + 1;
  itimerval When = {{}, {Microseconds / 1'000'000, Microseconds % 1'000'000}};
  setitimer(Timer, &When, nullptr);
}

alignas(ServerRequest) static char Message[MaxMessage];

static const ServerRequest &request() {
  return *reinterpret_cast<ServerRequest *>(Message);
}

static std::span<PatchRecord> patches() {
  return {reinterpret_cast<PatchRecord *>(Message + sizeof(ServerRequest)),
          request().PatchCount};
}

static char *filter() {
  return Message + sizeof(ServerRequest) + patches().size_bytes();
}

static void confine() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  limit(ITIMER_PROF, request().Seconds);
  limit(ITIMER_REAL, 10 * request().Seconds + 5);
  if (request().FilterBytes && !loadFilter(filter(), request().FilterBytes))
    raise(SIGKILL);
}

/// Null if it is in the other tool.
static uint8_t *placeOf(const PatchRecord &Patch) {
  const MappedCode &Code = Images[Patch.Image];
  return Code.Running ? Code.Running + (Patch.Address - Code.Pages.Address)
                      : nullptr;
}

static void startSeries(int Socket) {
  constexpr double ForEachFork = 0.05;
  static Series::Site Sites[MaxMessage / sizeof(PatchRecord)];
  size_t Count = 0;
  for (const PatchRecord &Patch : patches())
    if (uint8_t *At = placeOf(Patch))
      Sites[Count++] = {&Patch, At, 0, false};
  for (const MappedCode &Code : std::span(Images, ImageCount))
    if (Code.Running && mprotect(Code.Running, Code.Pages.Size,
                                 PROT_READ | PROT_WRITE | PROT_EXEC))
      raise(SIGKILL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  limit(ITIMER_PROF, request().Seconds + ForEachFork * double(Count));
  catchTraps();
  Forks = {std::span(Sites, Count), Socket, confine};
  Forks.arm();
  // The destructors of LLVM's options would touch many pages, for nothing.
  on_exit([](int Status, void *) { _exit(Status); }, nullptr);
}

/// In the fork.
[[noreturn]] static void run(int Socket, char *End, char *Program) {
  if (request().IsSeries) {
    startSeries(Socket);
  } else {
    for (PatchRecord &Patch : patches())
      if (uint8_t *At = placeOf(Patch);
          At && !exchangeBytes(At, Patch.Bytes, Patch.Size))
        raise(SIGKILL);
    confine();
  }
  CrashesQuietly = request().PatchCount != 0;
  Logged = -1;
  IsHoldingLines = true;
  atexit(flushLine);

  static char *Words[MaxMessage / 2 + 2] = {Program};
  int Count = 1;
  for (char *Word = filter() + request().FilterBytes; Word < End;
       Word += strlen(Word) + 1)
    Words[Count++] = Word;
  if (Count > 1 && !strcmp(Words[1], LibraryOptFlag)) {
    int Status = libraryOpt(Count - 1, Words + 1);
    flushLine();
    _exit(Status);
  }
  exit(RealMain(Count, Words, environ));
}

static int serve(int Count, char **Words, char **Variables) {
  const char *Given = getenv(ServerVariable);
  if (!Given)
    return RealMain(Count, Words, Variables);
  int Socket = atoi(Given);
  unsetenv(ServerVariable);
  unsetenv("LD_PRELOAD");
  unsetenv("LD_BIND_NOW");
  setUp(Socket);
  ServerReply Reply = {};
  while (send(Socket, &Reply, sizeof(Reply), MSG_NOSIGNAL) > 0) {
    ssize_t Size = read(Socket, Message, sizeof(Message));
    pid_t Child = Size > 0 ? fork() : -1;
    if (Child < 0)
      break;
    if (!Child)
      run(Socket, Message + Size, Words[0]);
    while (waitpid(Child, &Reply.Status, 0) < 0 && errno == EINTR)
      continue;
    Reply.TotalSeconds = 0;
    for (int Who = RUSAGE_CHILDREN; Who <= RUSAGE_SELF; ++Who) {
      rusage Usage = {};
      getrusage(Who, &Usage);
      Reply.TotalSeconds +=
          double(Usage.ru_utime.tv_sec + Usage.ru_stime.tv_sec) +
          double(Usage.ru_utime.tv_usec + Usage.ru_stime.tv_usec) / 1e6;
    }
  }
  _exit(0);
}

/// A breakpoint kills a process that blocks its signal.
static const sigset_t *withoutTrap(int How, const sigset_t *Given,
                                   sigset_t &Copy) {
  if ((!Hits && Forks.Sites.empty()) || !Given || How == SIG_UNBLOCK)
    return Given;
  Copy = *Given;
  sigdelset(&Copy, SIGTRAP);
  return &Copy;
}

// NOLINTBEGIN(readability-identifier-naming): the C library gives these names.
extern "C" {
int __libc_start_main(MainFunction Main, int Count, char **Words,
                      void (*Init)(), void (*Fini)(), void (*LoaderFini)(),
                      void *StackEnd) {
  RealMain = Main;
  return next(__libc_start_main, "__libc_start_main")(
      serve, Count, Words, Init, Fini, LoaderFini, StackEnd);
}

int sigaction(int Signal, const struct sigaction *New,
              struct sigaction *Old) noexcept {
  static auto *Real = next(sigaction, "sigaction");
  return Real(Signal,
              CrashesQuietly || (Hits && Signal == SIGTRAP) ? nullptr : New,
              Old);
}

ssize_t write(int File, const void *Bytes, size_t Size) {
  if (File != STDERR_FILENO || !IsHoldingLines)
    return realWrite(File, Bytes, Size);
  writeError(static_cast<const char *>(Bytes), Size);
  // A tool that logs its passes has come to another.
  if (Hits && Hits->RepeatedCount && !HeldLine.Size) {
    for (uint32_t Index = 0; Index < ImageCount; ++Index)
      if (Images[Index].Copy)
        rearm(Images[Index], *Hits);
    Hits->Rearmed = Hits->Count;
  }
  return ssize_t(Size);
}

int pthread_sigmask(int How, const sigset_t *New, sigset_t *Old) noexcept {
  static auto *Real = next(pthread_sigmask, "pthread_sigmask");
  sigset_t Copy;
  return Real(How, withoutTrap(How, New, Copy), Old);
}

int sigprocmask(int How, const sigset_t *New, sigset_t *Old) noexcept {
  static auto *Real = next(sigprocmask, "sigprocmask");
  sigset_t Copy;
  return Real(How, withoutTrap(How, New, Copy), Old);
}
}
// NOLINTEND(readability-identifier-naming)
