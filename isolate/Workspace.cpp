//===- Workspace.cpp - What the wrapped compilers share -------------------===//

#include "isolate/Workspace.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/fortran/Flang.h"

using namespace dissent;

Workspace::Workspace(const std::string &Root, const Compiler &Tools,
                     const Flags &Extra)
    : Root(absolutePath(Root)), Tools(Tools), Extra(Extra) {
  for (StringRef Name : {"bin", "units", "replay", "reports"}) {
    std::ignore = sys::fs::remove_directories(file(Name));
    require(makeFolder(file(Name)));
  }
  std::ignore = sys::fs::remove(file("probed"));
  if (Tools.baseline())
    require(writeFile(file("baseline"), Tools.baseline()->Tools.tool("clang")));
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
  // Cargo gives its wrapper the path of rustc.
  for (auto [Name, Driver] : {std::pair<StringRef, Flags>("cc", {Clang}),
                              {"clang", {Clang}},
                              {"c++", {Clang, "--driver-mode=g++"}},
                              {"clang++", {Clang, "--driver-mode=g++"}},
                              {"flang", {findFlang(Tools)}},
                              {"rustc", {findProgram(StringRef("rustc"))}},
                              {"rustc-wrapper", {}}}) {
    std::string Command = joinFlags(Driver) + " \"$@\"";
    if (!Extra.empty() && !Name.starts_with("rustc"))
      Command +=
          (Name == "flang" ? " " : " -Qunused-arguments ") + joinFlags(Extra);
    // Starting Dissent and the driver would take most of a build that compiles
    // nothing.
    std::string Script =
        !Wrap
            ? "exec " + Command
            : formatv(R"sh(root={0}
case $1 in rustc | "$root"/bin/rustc) exec "$@" ;; esac
key=$(printf '%s\0' "$PWD" {1} "$@" | md5sum)
key=${{key%% *} replayed=
[ -f "$root/replay/$key" ] && . "$root/replay/$key" 2>/dev/null
[ -n "$replayed" ] && exec cat "$replayed/messages" >&2
exec {2} wrap "$root" "$key" {3})sh",
                      shellQuote(Root), Name,
                      shellQuote(sys::fs::getMainExecutable(nullptr, nullptr)),
                      Command)
                  .str();
    if (Driver.empty() || !Driver[0].empty())
      require(writeFile(file("bin/" + Name), "#!/bin/sh\n" + Script + "\n",
                        /*Executable=*/true));
  }
}

Workspace::Variables Workspace::environment() const {
  const char *Path = std::getenv("PATH");
  // Bitcode needs the archiver and the linker of its own release.
  Variables All = {{"PATH", file("bin") + ":" + Tools.binFolder() + ":" +
                                (Path ? Path : "/usr/bin:/bin")},
                   {"RUSTC_WRAPPER", file("bin/rustc-wrapper")},
                   {"CC", file("bin/clang")},
                   {"CXX", file("bin/clang++")},
                   // It would answer for the wrappers.
                   {"CCACHE_DISABLE", "1"}};
  if (!findFlang(Tools).empty())
    All["FC"] = file("bin/flang");
  // Makefiles do not quote $(CC).
  if (shellQuote(Root) != Root)
    for (auto &[Name, Text] : All)
      if (listsName("CC CXX FC", Name))
        Text = sys::path::filename(Text).str();
  return All;
}

Workspace::Variables Workspace::usersEnvironment() const {
  Variables All = {{"CC", findClang(Tools)},
                   {"CXX", Tools.tool("clang++")},
                   {"FC", findFlang(Tools)}};
  std::erase_if(All, [](const auto &Each) {
    return Each.second.empty() || std::getenv(Each.first.c_str());
  });
  return All;
}

std::vector<Unit> Workspace::units() const {
  std::vector<Unit> All;
  for (const std::string &Path : listFolder(file("units")))
    if (std::optional<Unit> Own = Unit::load(Path))
      All.push_back(std::move(*Own));
  // Under LTO, the crate that links would repeat a fault in any of the others.
  auto Key = [](const Unit &Own) {
    return std::tuple(
        Own.Is == Unit::Crate &&
            !listsName("lib rlib", valueOf(Own.Job, "--crate-type")),
        Own.name(), Own.Path);
  };
  sort(All, [&](const Unit &A, const Unit &B) { return Key(A) < Key(B); });
  return All;
}

void Workspace::setWay(StringRef Way) const {
  require(writeFile(file("way"), Way.str() + "\n"));
  for (const std::string &Path : listFolder(file("units")))
    std::ignore = sys::fs::remove(Path + "/way");
}
