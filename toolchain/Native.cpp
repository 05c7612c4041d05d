//===- Native.cpp - Linking and running object files ----------------------===//

#include "toolchain/Native.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/process/ToolServer.h"

#include "llvm/TargetParser/Host.h"

#include <link.h>
#include <sys/auxv.h>

using namespace dissent;

std::string dissent::findRuntimeLibrary(StringRef Name, StringRef Extension) {
  std::string Arch = Triple(sys::getProcessTriple()).getArchName().str();
  for (StringRef File :
       listFolder(sys::path::parent_path(DISSENT_LLVM_BIN) + "/lib/clang",
                  /*Recursive=*/true))
    if (File.contains(Name) && File.contains(Arch) && File.ends_with(Extension))
      return File.str();
  return "";
}

const std::string &dissent::builtinsLibrary() {
  static const std::string Path =
      findRuntimeLibrary("libclang_rt.builtins", ".a");
  return Path;
}

static constexpr StringLiteral OwnClang = DISSENT_LLVM_BIN "/clang";

/// Where a compiler for \p Target finds the file \p Name; or "".
static const std::string &findLibraryFile(const Triple &Target,
                                          StringRef Name) {
  static StringMap<std::string> Paths;
  auto [Entry, IsNew] = Paths.try_emplace(Target.str() + " " + Name.str());
  if (!IsNew)
    return Entry->second;
  Flags Command = {OwnClang.str(), "--target=" + Target.str()};
  if (isHost(Target))
    Command = {findProgram({"cc", "gcc", OwnClang})};
  Command.push_back("-print-file-name=" + Name.str());
  ProcessResult Run = runProgram(Command, {});
  // It repeats the name of what it does not find.
  if (StringRef Path = StringRef(Run.Output).trim(); Path != Name)
    Entry->second = Path;
  return Entry->second;
}

bool dissent::hasCLibrary(const Triple &Target) {
  return !findLibraryFile(Target, "crt1.o").empty() &&
         (isHost(Target) || !findLibraryFile(Target, "crtbeginT.o").empty());
}

/// The dynamic loader that runs us.
static std::string loaderPath() {
  std::string Path;
  dl_iterate_phdr(
      [](dl_phdr_info *Library, size_t, void *Found) {
        if (Library->dlpi_addr == getauxval(AT_BASE))
          *static_cast<std::string *>(Found) = Library->dlpi_name;
        return 0;
      },
      &Path);
  return Path;
}

/// Plain ld starts in a tenth of the time of the Clang driver or of lld.
static const std::string &linkerFor(const Triple &Target) {
  static const std::string Host = findProgram({"ld.gold", "ld"});
  static const std::string Cross =
      findProgram({DISSENT_LLVM_BIN "/ld.lld", "ld.lld"});
  return isHost(Target) ? Host : Cross;
}

std::string dissent::whyNotRunnable(const Triple &Target) {
  const TargetRow *Row = findTarget(Target);
  if (!Row ||
      (!isHost(Target) && (Row->Emulator.empty() || !Target.isOSLinux())))
    return "code for " +
           (Target.empty() ? "an unnamed machine" : Target.str()) +
           " cannot run here";
  if (!isHost(Target) && findProgram(StringRef(Row->Emulator)).empty())
    return Row->Emulator.str() + " is not installed";
  if (!sys::fs::can_execute(linkerFor(Target)))
    return "no linker is installed";
  if (isHost(Target) && !hasCLibrary(Target))
    return "the C library's start files are not installed";
  return "";
}

Flags dissent::linkArguments(const Triple &Target, Libraries With) {
  if (isHost(Target))
    return builtinsLibrary().empty() ? Flags() : Flags{builtinsLibrary()};
  // A case may name dependent libraries, and it loads nothing.
  Flags Arguments = {"-static", "-fuse-ld=lld",
                     "--ld-path=" + linkerFor(Target),
                     "-Wl,--no-dependent-libraries"};
  if (With == Libraries::None)
    append_range(Arguments, Flags{"-nostdlib", "-Wl,-e,_start"});
  // Its C library asks for that, and lld refuses unless it is told.
  else if (Target.isMIPS())
    Arguments.emplace_back("-Wl,-z,execstack");
  return Arguments;
}

/// Stands for the objects in a link command.
static constexpr StringLiteral AnyObject = "/dev/null";

static Flags hostLinkCommand(const Triple &Target, Libraries With) {
  static const std::string Loader = loaderPath();
  Flags Command = {linkerFor(Target), AnyObject.str()};
  append_range(Command, linkArguments(Target, With));
  append_range(Command, Flags{"-dynamic-linker", Loader, "--as-needed"});
  SmallVector<StringRef> Files = {"crt1.o", "crti.o", "libm.so.6", "libc.so.6"};
  if (With == Libraries::Cxx) {
    Command.emplace_back("--eh-frame-hdr");
    Files.append({"crtbegin.o", "libstdc++.so.6", "libgcc_s.so.1",
                  "libc_nonshared.a", "crtend.o"});
  }
  Files.push_back("crtn.o");
  for (StringRef File : Files)
    Command.push_back(findLibraryFile(Target, File));
  return Command;
}

/// What the Clang driver would run, which takes longer to ask than to do. Empty
/// if it does not say.
static Flags crossLinkCommand(const Triple &Target, Libraries With) {
  if (With == Libraries::None)
    return {linkerFor(Target), AnyObject.str(), "--no-dependent-libraries",
            "-e", "_start"};
  static StringMap<Flags> Commands;
  Flags &Command = Commands[Target.str()];
  if (!Command.empty())
    return Command;
  Flags Driver = {OwnClang.str(),  "-###", "--target=" + Target.str(),
                  AnyObject.str(), "-lm",  "-latomic"};
  append_range(Driver, linkArguments(Target, With));
  ProcessResult Plan = runProgram(Driver, {});
  if (Plan.succeeded())
    Command = splitFlags(StringRef(Plan.Errors).trim().rsplit('\n').second);
  return Command;
}

ProcessResult dissent::linkProgram(const Triple &Target, const Flags &Objects,
                                   Libraries With, const std::string &Output) {
  Flags Command = isHost(Target) ? hostLinkCommand(Target, With)
                                 : crossLinkCommand(Target, With);
  auto Place = find(Command, AnyObject);
  if (Place == Command.end())
    return {.How = ProcessResult::Disturbed,
            .Errors = "Clang gives no link command for " + Target.str()};
  Command.insert(Command.erase(Place), Objects.begin(), Objects.end());
  append_range(Command, Flags{"-o", Output});
  if (isHost(Target))
    return runProgram(Command, {});
  // Loading lld and starting its threads take several times as long as a link.
  Command.emplace_back("--threads=1");
  std::vector<ProcessResult> Served =
      runInToolServer({.Tool = Command.front()},
                      Flags(Command.begin() + 1, Command.end()), {}, "");
  return Served.empty() ? runProgram(Command, {}) : Served.front();
}
