//===- Sweeper.cpp - What a killed run leaves -----------------------------===//

#include "toolchain/process/Sweeper.h"
#include "program/Files.h"
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace dissent;

/// Each descendant has the folder in its environment. One may start another
/// while it is sought.
static constexpr StringLiteral Script = R"sh(read -r never
for round in 1 2 3 4 5; do
  left=$(grep -lsxzF "DISSENT_SCRATCH=$0" /proc/[0-9]*/environ | cut -d / -f 3)
  [ -n "$left" ] || break
  kill -KILL $left
done
rm -rf -- "$0")sh";

static struct {
  pid_t Id = 0;
  std::string Folder;
} Sweeper;

void dissent::startSweeper() {
  SmallString<128> Created;
  std::array<int, 2> Ends{};
  // Whoever needs a scratch folder will say what is wrong.
  if (pipe2(Ends.data(), O_CLOEXEC) ||
      sys::fs::createUniqueDirectory("dissent", Created))
    return;
  Sweeper.Folder = absolutePath(Created);

  posix_spawn_file_actions_t Streams;
  posix_spawn_file_actions_init(&Streams);
  posix_spawn_file_actions_adddup2(&Streams, Ends[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&Streams, STDOUT_FILENO, "/dev/null",
                                   O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&Streams, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t Apart;
  posix_spawnattr_init(&Apart);
  posix_spawnattr_setflags(&Apart, POSIX_SPAWN_SETSID);
  std::array<const char *, 5> Words = {"sh", "-c", Script.data(),
                                       Sweeper.Folder.c_str(), nullptr};
  std::array<const char *, 2> Variables = {"PATH=/usr/bin:/bin", nullptr};
  posix_spawn(&Sweeper.Id, "/bin/sh", &Streams, &Apart,
              const_cast<char **>(Words.data()),
              const_cast<char **>(Variables.data()));
  posix_spawnattr_destroy(&Apart);
  posix_spawn_file_actions_destroy(&Streams);
  close(Ends[0]);
  for (const char *Name : {"TMPDIR", "DISSENT_SCRATCH"})
    setenv(Name, Sweeper.Folder.c_str(), /*replace=*/1);
}

void dissent::stopSweeper() {
  if (Sweeper.Folder.empty())
    return;
  // LLVM's own function stops at a named pipe.
  std::error_code Ignored;
  std::filesystem::remove_all(Sweeper.Folder, Ignored);
  setenv("TMPDIR", sys::path::parent_path(Sweeper.Folder).str().c_str(),
         /*replace=*/1);
  if (Sweeper.Id && !kill(Sweeper.Id, SIGKILL))
    waitpid(Sweeper.Id, nullptr, 0);
  Sweeper = {};
}
