//===- Sandbox.cpp - Where a user's own program may write -----------------===//

#include "toolchain/process/Sandbox.h"
#include "toolchain/process/Child.h"
#include "llvm/ADT/ScopeExit.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace dissent;

/// They only ask, or change the process itself or a file that it may write.
static constexpr StringLiteral Harmless =
    "stat lstat statfs fstatfs faccessat faccessat2 getdents64 readv pwrite64 "
    "dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate umask getuid geteuid "
    "getgid getegid getppid getrlimit times time gettimeofday clock_getres "
    "getcpu sched_getparam sched_getscheduler get_mempolicy membarrier msync "
    "mincore rt_sigpending mmap";
/// The C library or a sanitizer tries them, and does as well without.
static constexpr StringLiteral Dispensable = "clone3 ioctl prctl";
/// With this file, OpenMP's runtime finds a second copy of itself.
static constexpr StringLiteral OpenMPMark = "/dev/shm/__KMP_REGISTERED_LIB_";

namespace {
/// A call that changes the files which it names.
struct FileCall {
  StringLiteral Name;
  /// The arguments that are paths. In an "at" call, a folder precedes each.
  std::array<int, 2> Paths;
  /// The one that holds the flags of open.
  int OpenFlags = -1;
};

/// A message that carries one descriptor.
struct Envelope {
  char Byte = 0;
  iovec Data{&Byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> Control{};
  msghdr Header{.msg_iov = &Data,
                .msg_iovlen = 1,
                .msg_control = Control.data(),
                .msg_controllen = Control.size()};
};
} // namespace

static constexpr FileCall FileCalls[] = {
    {"open", {0, -1}, 1}, {"openat", {1, -1}, 2}, {"creat", {0, -1}},
    {"mkdir", {0, -1}},   {"mkdirat", {1, -1}},   {"rmdir", {0, -1}},
    {"unlink", {0, -1}},  {"unlinkat", {1, -1}},  {"rename", {0, 1}},
    {"renameat", {1, 3}}, {"renameat2", {1, 3}},  {"chdir", {0, -1}}};

static void linkEntries(const std::string &Original, int Into) {
  for (const std::string &Path : listFolder(Original))
    std::ignore =
        symlinkat(Path.c_str(), Into, sys::path::filename(Path).str().c_str());
}

/// Puts a copy in the place of the link \p Name of \p Folder, if it is a link.
static bool replaceLink(int Folder, const std::string &Name) {
  std::array<char, PATH_MAX> Target{};
  if (readlinkat(Folder, Name.c_str(), Target.data(), Target.size() - 1) < 0)
    return true;
  struct stat Status = {};
  if (stat(Target.data(), &Status) ||
      !(S_ISDIR(Status.st_mode) ||
        (S_ISREG(Status.st_mode) && uint64_t(Status.st_size) <= MaxFileSize)))
    return false;
  unlinkat(Folder, Name.c_str(), 0);
  bool IsFolder = S_ISDIR(Status.st_mode);
  if (IsFolder)
    mkdirat(Folder, Name.c_str(), S_IRWXU);
  int Copy = openat(Folder, Name.c_str(),
                    O_CLOEXEC | O_NOFOLLOW |
                        (IsFolder ? O_DIRECTORY : O_WRONLY | O_CREAT | O_EXCL),
                    S_IRWXU);
  if (Copy < 0)
    return false;
  scope_exit Close([&] { close(Copy); });
  if (IsFolder)
    linkEntries(Target.data(), Copy);
  return IsFolder || !sys::fs::copy_file(Target.data(), Copy);
}

/// Copies all that \p Path leads through. It follows no link, since the
/// program may move one meanwhile.
bool Sandbox::makeOwn(StringRef Path) const {
  SmallString<128> Plain(Path);
  sys::path::remove_dots(Plain, /*remove_dot_dot=*/true);
  StringRef Within = Plain;
  if (!Within.consume_front(Root) || !(Within.empty() || Within[0] == '/'))
    return false;
  int Folder = open(Root.c_str(), O_DIRECTORY | O_CLOEXEC);
  scope_exit Close([&] { close(Folder); });
  for (StringRef Name : split(Within.ltrim('/'), '/')) {
    if (Folder >= 0 && !replaceLink(Folder, Name.str()))
      return false;
    close(std::exchange(Folder, openat(Folder, Name.str().c_str(),
                                       O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)));
  }
  return true;
}

static int makeRules(const std::string &Root) {
  long Version = syscall(SYS_landlock_create_ruleset, nullptr, 0,
                         LANDLOCK_CREATE_RULESET_VERSION);
  landlock_ruleset_attr Changes{
      LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
      LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
      LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
      LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
      LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SOCK |
      (Version > 1 ? LANDLOCK_ACCESS_FS_REFER : 0)};
  int Rules =
      int(syscall(SYS_landlock_create_ruleset, &Changes, sizeof(Changes), 0));
  for (auto [Path, Allowed] : {std::pair<const char *, uint64_t>(
                                   Root.c_str(), Changes.handled_access_fs),
                               {"/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE}}) {
    landlock_path_beneath_attr Rule{Allowed, open(Path, O_PATH | O_CLOEXEC)};
    syscall(SYS_landlock_add_rule, Rules, LANDLOCK_RULE_PATH_BENEATH, &Rule, 0);
    close(Rule.parent_fd);
  }
  return Rules;
}

ProcessResult Sandbox::run(const Flags &Command, ProcessLimits Limits,
                           StringRef Input) {
  // A child that fails to start would wait for us, and we for it.
  if (!sys::fs::can_execute(Command[0]))
    return {ProcessResult::Disturbed};
  // This does not follow the links.
  std::ignore = sys::fs::remove_directories(Root);
  std::string Temporary = Root + "/temporary";
  require(makeFolder(Temporary));
  int Top = open(Root.c_str(), O_DIRECTORY | O_CLOEXEC);
  linkEntries("/", Top);
  close(Top);
  makeOwn(Limits.Folder = Root + realPath("."));
  Limits.Environment["PWD"] = Limits.Folder;
  Limits.Environment["TMPDIR"] = Temporary;
  Limits.Confined = true;
  Limits.Inside = this;
  Refused.clear();
  Rules = makeRules(Root);
  scope_exit Close([&] { close(Rules); });
  return runProgram(Command, Limits, Input);
}

void Sandbox::prepare(const char *Program) {
  Filter = supervisedFilter(Program);
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Channel.data()))
    giveUp(Twine("cannot start a sandbox: ") + std::strerror(errno));
}

void Sandbox::enter() const {
  sock_fprog Program{
      uint16_t(Filter.size() / sizeof(sock_filter)),
      std::bit_cast<sock_filter *>(const_cast<char *>(Filter.data()))};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      (Rules >= 0 && syscall(SYS_landlock_restrict_self, Rules, 0)))
    failToStart("cannot enter the sandbox");
  int Listener = int(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                             SECCOMP_FILTER_FLAG_NEW_LISTENER, &Program));
  if (Listener < 0)
    failToStart("cannot install the seccomp filter");
  Envelope Message;
  cmsghdr *Part = CMSG_FIRSTHDR(&Message.Header);
  *Part = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(Part), &Listener, sizeof(int));
  // Until we listen, any call that the filter passes on would wait for ever.
  if (sendmsg(Channel[1], &Message.Header, 0) < 0)
    LLVM_BUILTIN_TRAP;
}

/// The path that is argument \p Index of \p Call, made absolute.
static std::string pathOf(const seccomp_notif &Call, int Index,
                          bool HasFolder) {
  std::string Process = "/proc/" + utostr(Call.pid);
  std::array<char, PATH_MAX + 1> Text{};
  int Memory = open((Process + "/mem").c_str(), O_RDONLY | O_CLOEXEC);
  std::ignore =
      pread(Memory, Text.data(), PATH_MAX, off_t(Call.data.args[Index]));
  close(Memory);
  int Folder = HasFolder ? int(Call.data.args[Index - 1]) : AT_FDCWD;
  return Text[0] == '/' ? Text.data()
                        : realPath(Process + (Folder == AT_FDCWD
                                                  ? "/cwd"
                                                  : "/fd/" + itostr(Folder))) +
                              "/" + Text.data();
}

static std::string nameOf(const seccomp_notif &Call) {
  std::unique_ptr<char, void (*)(void *)> Name(
      seccomp_syscall_resolve_num_arch(Call.data.arch, Call.data.nr),
      std::free);
  return Name ? Name.get() : "number " + itostr(Call.data.nr);
}

/// A path that the program changes once we have read it is left to Landlock.
std::string Sandbox::whyRefuse(const seccomp_notif &Call, pid_t Child) {
  std::string Name = nameOf(Call);
  const auto &Arguments = Call.data.args;
  if (listsName(Harmless, Name) ||
      (listsName("kill tgkill", Name) && pid_t(Arguments[0]) == Child) ||
      (Name == "sched_setaffinity" && !Arguments[0]) ||
      (Name == "fcntl" && Arguments[1] <= F_GETFL))
    return "";
  const auto *Row =
      find_if(FileCalls, [&](const FileCall &Own) { return Own.Name == Name; });
  // An early Landlock lets a file be emptied that is opened for reading.
  if (Row == std::end(FileCalls) ||
      (Row->OpenFlags >= 0 && (Arguments[Row->OpenFlags] & O_TRUNC) &&
       !is_contained({O_WRONLY, O_RDWR},
                     int(Arguments[Row->OpenFlags] & O_ACCMODE))))
    return "make the system call " + Name;
  for (int Index : Row->Paths)
    if (std::string Path =
            Index < 0 ? "" : pathOf(Call, Index, Row->Paths[0] == 1);
        !Path.empty() && (Rules < 0 || (!makeOwn(Path) && Path != "/dev/null" &&
                                        Name != "chdir")))
      return "write " + Path.substr(Path.starts_with(Root) ? Root.size() : 0);
  return "";
}

/// For tmpfile() and OpenMP, which do not open theirs again.
static bool giveAnonymousFile(int Listener, const seccomp_notif &Call) {
  if (nameOf(Call) != "openat" ||
      ((Call.data.args[2] & O_TMPFILE) != O_TMPFILE &&
       !pathOf(Call, 1, true).starts_with(OpenMPMark)))
    return false;
  int File = memfd_create("temporary", MFD_CLOEXEC);
  scope_exit Close([&] { close(File); });
  seccomp_notif_addfd Gift{Call.id, SECCOMP_ADDFD_FLAG_SEND, uint32_t(File)};
  return ioctl(Listener, SECCOMP_IOCTL_NOTIF_ADDFD, &Gift) >= 0;
}

void Sandbox::supervise(pid_t Child) {
  close(Channel[1]);
  Envelope Message;
  int Listener = -1;
  if (recvmsg(Channel[0], &Message.Header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) > 0)
    std::memcpy(&Listener, CMSG_DATA(CMSG_FIRSTHDR(&Message.Header)),
                sizeof(int));
  close(Channel[0]);
  std::array<pollfd, 2> Watched = {
      {{Listener, POLLIN, 0},
       {int(syscall(SYS_pidfd_open, Child, 0)), POLLIN, 0}}};
  while (Listener >= 0 && !interrupted() && !Watched[1].revents &&
         !(Watched[0].revents & POLLHUP)) {
    seccomp_notif Call{};
    if (poll(Watched.data(), Watched.size(), -1) <= 0 ||
        !(Watched[0].revents & POLLIN) ||
        ioctl(Listener, SECCOMP_IOCTL_NOTIF_RECV, &Call))
      continue;
    if (giveAnonymousFile(Listener, Call))
      continue;
    std::string Why = whyRefuse(Call, Child);
    seccomp_notif_resp Answer{.id = Call.id};
    if (Why.empty())
      Answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else
      Answer.error = Why.starts_with("write ") ? -EACCES : -ENOSYS;
    // Whether that fails is up to the machine, and an optimizer may remove it.
    if (nameOf(Call) == "mmap")
      Why = "count on an allocation of 2 GiB or more";
    if (Refused.empty() && !StringRef(Why).contains(OpenMPMark) &&
        !listsName(Dispensable, nameOf(Call)))
      Refused = Why;
    ioctl(Listener, SECCOMP_IOCTL_NOTIF_SEND, &Answer);
  }
  for (const pollfd &Each : Watched)
    close(Each.fd);
}
