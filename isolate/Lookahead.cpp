//===- Lookahead.cpp - Several trials of a unit at once -------------------===//

#include "isolate/Lookahead.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>

using namespace dissent;

size_t dissent::trialsAtOnce(const Unit &Own) {
  constexpr unsigned Most = 7;
  // A link may need all memory, and some crates write outside their folder.
  bool RunsAlone =
      Own.Is == Unit::Link ||
      (Own.Is == Unit::Crate &&
       (valueOf(Own.Job, "--out-dir").empty() || is_contained(Own.Job, "-o") ||
        !valuesAfter(Own.Job, "incremental=").empty()));
  return RunsAlone
             ? 1
             : std::min(hardware_concurrency().compute_thread_count(), Most);
}

void dissent::expectTrials(const Unit &Own, ArrayRef<Flags> Trials) {
  if (Trials.size() > 1 && Trials.size() <= trialsAtOnce(Own))
    require(writeFile(
        Own.file("expected"),
        join(map_range(Trials,
                       [](const Flags &Options) { return joinFlags(Options); }),
             "\n")));
}

static std::string folderFor(const Unit &Own, const Flags &Options) {
  return Own.file("ahead/" + utohexstr(xxh3_64bits(joinFlags(Options))));
}

static ProcessResult runOwn(const Unit &Own, const Flags &Command) {
  // For rustc's option that makes it use one thread.
  return runJob(Command, Own.Folder, {{"RUSTC_BOOTSTRAP", "1"}});
}

static void runExpected(const Unit &Own, TrialCommand CommandFor) {
  std::optional<std::string> Lines =
      expectedToOptional(readFile(Own.file("expected")));
  if (!Lines)
    return;
  std::ignore = sys::fs::remove(Own.file("expected"));
  std::ignore = sys::fs::remove_directories(Own.file("ahead"));
  std::string Script;
  for (StringRef Line : split(*Lines, '\n')) {
    Flags Options = splitFlags(Line);
    std::string Folder = folderFor(Own, Options);
    require(makeFolder(Folder));
    Script +=
        formatv("{0} >{1}.out 2>{1}.err && : >{1}.done &\n",
                joinFlags(CommandFor(Options, Folder)), shellQuote(Folder));
  }
  // It may be too long for an argument.
  require(writeFile(Own.file("ahead/run.sh"), Script + "wait\n"));
  runOwn(Own, {"/bin/sh", Own.file("ahead/run.sh")});
}

ProcessResult dissent::runTrial(const Unit &Own, const Flags &Options,
                                const std::string &Folder,
                                TrialCommand CommandFor) {
  runExpected(Own, CommandFor);
  std::string Ahead = folderFor(Own, Options);
  if (sys::fs::exists(Ahead + ".done")) {
    std::error_code Failed;
    std::filesystem::copy(Ahead, Folder,
                          std::filesystem::copy_options::overwrite_existing |
                              std::filesystem::copy_options::recursive,
                          Failed);
    // What is too large to read is printed again, and cut.
    auto Output = expectedToOptional(readFile(Ahead + ".out")),
         Errors = expectedToOptional(readFile(Ahead + ".err"));
    if (!Failed && Output && Errors)
      return {.Output = *Output, .Errors = *Errors};
  }
  return runOwn(Own, CommandFor(Options, Folder));
}
