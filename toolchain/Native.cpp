//===- Native.cpp - Linking and running object files ----------------------===//

#include "toolchain/Native.h"
#include "program/Files.h"
#include "program/Targets.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <link.h>
#include <sys/auxv.h>

using namespace dissent;

const std::string &dissent::builtinsLibrary() {
  static const std::string Path = [] {
    std::string Arch = Triple(sys::getProcessTriple()).getArchName().str();
    for (const std::string &File :
         listFolder(DISSENT_LLVM_BIN "/../lib/clang", /*Recursive=*/true))
      if (StringRef(File).contains("libclang_rt.builtins") &&
          StringRef(File).contains(Arch))
        return File;
    return std::string();
  }();
  return Path;
}

/// The folder of the C library and its start files.
static const std::string &libraryFolder() {
  static const std::string Folder = [] {
    ProcessResult Run = runProgram(
        {findProgram({"cc", "gcc", "clang"}), "-print-file-name=crt1.o"}, {});
    return sys::path::parent_path(StringRef(Run.Output).trim()).str();
  }();
  return Folder;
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
  if (isHost(Target) && libraryFolder().empty())
    return "the C library's start files are not installed";
  return "";
}

bool dissent::hostHasFeatures(StringRef CPU, StringRef Features) {
  static const StringMap<bool> Host = sys::getHostCPUFeatures();
  SmallVector<StringRef> Wanted;
  if (X86::parseArchX86(CPU) != X86::CK_None)
    X86::getFeaturesForCPU(CPU, Wanted);
  for (StringRef Feature : split(Features, ','))
    if (!Feature.starts_with("-"))
      Wanted.push_back(Feature.ltrim('+'));
  // Tuning features are not in the host's list, and need no hardware.
  return all_of(Wanted, [](StringRef Feature) {
    auto Found = Host.find(Feature);
    return Found == Host.end() || Found->second;
  });
}

Error dissent::linkProgram(const Triple &Target, const Flags &Objects,
                           const std::string &Output) {
  Flags Command = {linkerFor(Target), "-o", Output};
  append_range(Command, Objects);
  if (isHost(Target)) {
    static const std::string Loader = loaderPath();
    if (!builtinsLibrary().empty())
      Command.push_back(builtinsLibrary());
    append_range(Command, Flags{"-dynamic-linker", Loader, "--as-needed"});
    for (StringRef File :
         {"crt1.o", "crti.o", "libm.so.6", "libc.so.6", "crtn.o"})
      Command.push_back(libraryFolder() + "/" + File.str());
  }
  ProcessResult Run = runProgram(Command, {});
  if (Run.succeeded())
    return Error::success();
  return failure("linking failed: " + StringRef(Run.Errors).split('\n').first);
}

Flags dissent::launchCommand(const Triple &Target, const std::string &Program) {
  if (isHost(Target))
    return {Program};
  const TargetRow *Row = findTarget(Target);
  return {findProgram(StringRef(Row->Emulator)), "-cpu", Row->EmulatorCPU.str(),
          Program};
}
