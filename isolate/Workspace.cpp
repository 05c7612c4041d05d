//===- Workspace.cpp - What the wrapped compilers share -------------------===//

#include "isolate/Workspace.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/Sanitizers.h"
#include "toolchain/fortran/Flang.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace dissent;

static void setValue(Flags &Job, StringRef Option, const std::string &Value) {
  for (size_t Index = 1; Index < Job.size(); ++Index)
    if (Job[Index - 1] == Option)
      Job[Index] = Value;
}

static Flags withoutOptions(const Flags &Job, StringRef Names) {
  Flags Kept;
  for (size_t Index = 0; Index < Job.size(); ++Index)
    if (!listsName(Names, Job[Index]))
      Kept.push_back(Job[Index]);
    else
      Index += Job[Index] == "-mllvm";
  return Kept;
}

ProcessResult Unit::compile(const Flags &More, const std::string &Output,
                            bool WithPlugins) const {
  Flags Command =
      withoutOptions(Job, WithPlugins ? "-Werror" : "-Werror -fpass-plugin=*");
  if (is_contained(More, "-emit-llvm-bc"))
    Command = withoutOptions(Command, "-emit-obj -emit-llvm-bc");
  setValue(Command, "-o", Output);
  setValue(Command, "-dependency-file", "/dev/null");
  Command.insert(Command.begin() + 2, More.begin(), More.end());
  return runProgram(Command, {.Seconds = 3600,
                              .MemoryBytes = ProcessLimits::Unlimited,
                              .Folder = Folder});
}

Workspace::Workspace(const std::string &Root, const Compiler &Tools,
                     const Flags &Extra)
    : Root(absolutePath(Root)), Tools(Tools), Extra(Extra) {
  for (StringRef Name : {"bin", "units", "replay", "reports"}) {
    std::ignore = sys::fs::remove_directories(file(Name));
    require(makeFolder(file(Name)));
  }
  setWay(AsBuilt);
  writeWrappers(/*Wrap=*/true);
}

Workspace::~Workspace() {
  writeWrappers(/*Wrap=*/false);
  for (StringRef Name : {"units", "replay"})
    std::ignore = sys::fs::remove_directories(file(Name));
}

void Workspace::writeWrappers(bool Wrap) const {
  std::string Clang = findClang(Tools);
  for (auto [Name, Driver] : {std::pair<StringRef, Flags>("cc", {Clang}),
                              {"clang", {Clang}},
                              {"c++", {Clang, "--driver-mode=g++"}},
                              {"clang++", {Clang, "--driver-mode=g++"}},
                              {"flang", {findFlang(Tools)}}}) {
    std::string Command = joinFlags(Driver) + " \"$@\"";
    if (!Extra.empty())
      Command +=
          (Name == "flang" ? " " : " -Qunused-arguments ") + joinFlags(Extra);
    // Starting Dissent and the driver would take most of a build that compiles
    // nothing.
    std::string Script =
        !Wrap
            ? "exec " + Command
            : formatv(R"sh(root={0}
key=$(printf '%s\0' "$PWD" {1} "$@" | md5sum)
key=${{key%% *}
[ -f "$root/replay/$key" ] && . "$root/replay/$key" 2>/dev/null
exec {2} wrap "$root" "$key" {3})sh",
                      shellQuote(Root), Name,
                      shellQuote(sys::fs::getMainExecutable(nullptr, nullptr)),
                      Command)
                  .str();
    if (!Driver[0].empty())
      require(writeFile(file("bin/" + Name), "#!/bin/sh\n" + Script + "\n",
                        /*Executable=*/true));
  }
}

std::map<std::string, std::string> Workspace::environment() const {
  const char *Path = std::getenv("PATH");
  std::map<std::string, std::string> Variables = {
      {"PATH", file("bin") + ":" + (Path ? Path : "/usr/bin:/bin")},
      {"CC", file("bin/clang")},
      {"CXX", file("bin/clang++")},
      // It would answer for the wrappers.
      {"CCACHE_DISABLE", "1"}};
  if (!findFlang(Tools).empty())
    Variables["FC"] = file("bin/flang");
  // Makefiles do not quote $(CC).
  if (shellQuote(Root) != Root)
    for (auto &[Name, Text] : Variables)
      if (listsName("CC CXX FC", Name))
        Text = sys::path::filename(Text).str();
  return Variables;
}

std::vector<Unit> Workspace::units() const {
  std::vector<Unit> All;
  for (const std::string &Path : listFolder(file("units")))
    if (std::optional<std::string> Text =
            expectedToOptional(readFile(Path + "/command"))) {
      Flags Words = cantFail(json::parse<Flags>(*Text));
      All.push_back({Path, Words.front(), {Words.begin() + 1, Words.end()}});
    }
  sort(All, [](const Unit &A, const Unit &B) {
    return std::tie(A.source(), A.Path) < std::tie(B.source(), B.Path);
  });
  return All;
}

void Workspace::setWay(StringRef Way) const {
  require(writeFile(file("way"), Way.str() + "\n"));
  for (const std::string &Path : listFolder(file("units")))
    std::ignore = sys::fs::remove(Path + "/way");
}

void Workspace::setWay(const Unit &One, StringRef Way) {
  require(writeFile(One.Path + "/way", Way.str() + "\n"));
}

/// With our own streams, and without limits: this is the user's build.
static int runAsGiven(const Flags &Command) {
  int Status = sys::ExecuteAndWait(
      Command[0], SmallVector<StringRef>(Command.begin(), Command.end()));
  return Status < 0 ? 1 : Status;
}

static bool makesObject(const Flags &Job) {
  return Job.size() > 2 && listsName("-cc1 -fc1", Job[1]) &&
         Job.back() != "-" &&
         (is_contained(Job, "-emit-obj") ||
          !valuesAfter(Job, "-flto").empty()) &&
         sys::fs::is_regular_file(Job.back());
}

static std::string readWay(const std::string &Path, StringRef Default) {
  return StringRef(expectedToOptional(readFile(Path)).value_or(Default.str()))
      .trim()
      .str();
}

/// Gives \p Job its output, from the unit \p Own if that has it.
static int compileUnit(const Unit &Own, StringRef Way) {
  std::string Output = valueOf(Own.Job, "-o").str(), Object = Own.object(Way),
              Dependencies = valueOf(Own.Job, "-dependency-file").str();
  // Fortran also writes the files of its modules.
  if (!sys::fs::exists(Object) || (Own.isFortran() && Way != OnTrial)) {
    Flags Job = Own.Job;
    if (Way != AsBuilt) {
      Job = withoutOptions(Job, "-O* -mllvm -fpass-plugin=* -vectorize-* "
                                "-flto* -emit-llvm-bc -emit-obj -Werror*");
      Job.insert(Job.begin() + 2, {"-O0", "-emit-obj", "-w"});
      // A precompiled header is still built at the user's level.
      if (!Own.isFortran())
        Job.insert(Job.begin() + 2, "-fno-validate-pch");
    }
    if (int Status = runAsGiven(Job))
      return Status;
    std::ignore = sys::fs::copy_file(Output, Object);
    std::ignore = sys::fs::copy_file(Dependencies, Own.Path + "/dependencies");
    return 0;
  }
  if (!Dependencies.empty())
    std::ignore = sys::fs::copy_file(Own.Path + "/dependencies", Dependencies);
  return sys::fs::copy_file(Object, Output) ? 1 : 0;
}

/// Commands for the wrapper that end it, if they find the object that is
/// wanted.
static std::string writeReplay(const Unit &Own) {
  std::string Dependencies = valueOf(Own.Job, "-dependency-file").str();
  return formatv(R"sh(unit={0}
if [ -f "$unit/way" ]; then read -r way <"$unit/way"; else read -r way <"$root/way"; fi
cmp -s -- {1} "$unit/source" && cp -- "$unit/$way.o" {2} {3}&& exit 0
)sh",
                 shellQuote(Own.Path), shellQuote(Own.source()),
                 shellQuote(valueOf(Own.Job, "-o")),
                 Dependencies.empty() ? ""
                                      : "&& cp -- \"$unit/dependencies\" " +
                                            shellQuote(Dependencies) + " ");
}

int dissent::runWrapped(const std::string &Root, const std::string &Key,
                        const Flags &Command) {
  std::string Way = readWay(Root + "/way", AsBuilt);
  Flags Full = Command;
  for (const SanitizerSet &Set : SanitizerSets)
    if (Way == Set.Name &&
        !sys::path::filename(Command[0]).starts_with("flang"))
      append_range(Full,
                   Flags{Set.Option.str(), "-gline-tables-only",
                         "-fno-omit-frame-pointer", "-Qunused-arguments"});
  // The driver names its intermediate files in there.
  ScratchFolder Scratch;
  std::optional<std::vector<Flags>> Jobs = expectedToOptional(
      askDriver(Full, {.Environment = {{"TMPDIR", Scratch.path()}}}));
  if (!Jobs || none_of(*Jobs, makesObject) || is_contained(Command, "-v") ||
      is_contained(Command, "-###"))
    return runAsGiven(Full);

  for (auto [Index, Job] : enumerate(*Jobs)) {
    if (!makesObject(Job)) {
      if (int Status = runAsGiven(Job))
        return Status;
      continue;
    }
    // A configure script compiles many programs under one name.
    std::string Source = require(readFile(Job.back()));
    Unit Own{formatv("{0}/units/{1}-{2}-{3:x-}", Root, Key, Index,
                     xxh3_64bits(Source)),
             absolutePath("."), Job};
    require(makeFolder(Own.Path));
    if (int Status = compileUnit(Own, readWay(Own.Path + "/way", Way)))
      return Status;
    if (Way != AsBuilt || sys::fs::exists(Own.Path + "/command"))
      continue;
    json::Array Words{Own.Folder};
    for (const std::string &Word : Job)
      Words.emplace_back(Word);
    require(writeFile(Own.Path + "/command",
                      printed(json::Value(std::move(Words)))));
    require(writeFile(Own.Path + "/source", Source));
    if (Jobs->size() == 1 && !Own.isFortran())
      require(writeFile(Root + "/replay/" + Key, writeReplay(Own)));
  }
  return 0;
}
