//===- Native.cpp - Linking and running object files ----------------------===//

#include "toolchain/Native.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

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

/// The features that \p CPU and \p Features turn on, with all that they imply.
static const Flags &enabledFeatures(const Triple &Machine, StringRef CPU,
                                    StringRef Features) {
  static StringMap<Flags> Answers;
  auto [Entry, IsNew] =
      Answers.try_emplace((Machine.str() + " " + CPU + " " + Features).str());
  if (!IsNew)
    return Entry->second;
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  std::string Problem;
  const Target *Backend = TargetRegistry::lookupTarget(Machine, Problem);
  if (!Backend)
    return Entry->second;
  // What a newer release adds, ours would only warn of.
  std::unique_ptr<MCSubtargetInfo> Info(
      Backend->createMCSubtargetInfo(Machine, "", ""));
  SmallVector<std::string> Known;
  for (StringRef Feature : split(Features, ','))
    if (any_of(Info->getAllProcessorFeatures(),
               [&](const SubtargetFeatureKV &Row) {
                 return Row.Key == Feature.ltrim("+-");
               }))
      Known.push_back((isAlnum(Feature.front()) ? "+" : "") + Feature.str());
  Info.reset(Backend->createMCSubtargetInfo(
      Machine, Info->isCPUStringValid(CPU) ? CPU : "", join(Known, ",")));
  for (const SubtargetFeatureKV &Row : Info->getEnabledProcessorFeatures())
    Entry->second.emplace_back(Row.Key);
  return Entry->second;
}

std::string dissent::findMissingFeature(StringRef CPU, StringRef Features) {
  static const StringMap<bool> Host = sys::getHostCPUFeatures();
  static const Triple Machine(sys::getProcessTriple());
  // Tuning features are not in the host's list, and need no hardware.
  for (const std::string &Feature : enabledFeatures(Machine, CPU, Features))
    if (auto Found = Host.find(Feature); Found != Host.end() && !Found->second)
      return Feature;
  return "";
}

std::optional<unsigned> dissent::promisedVectorBits(const Module &M,
                                                    const Setup &How) {
  const Triple &Machine = M.getTargetTriple();
  if (!Machine.isRISCV() && !Machine.isAArch64())
    return std::nullopt;
  unsigned Modelled = Machine.isRISCV() ? 128 : 256, Most = 0;
  auto Consider = [&](StringRef Word, StringRef Prefix) {
    if (unsigned Bits = 0; !Word.split(Prefix).second.consumeInteger(10, Bits))
      Most = std::max(Most, Bits);
  };
  for (const Function &F : M) {
    StringRef CPU = F.getFnAttribute("target-cpu").getValueAsString();
    std::string Features =
        F.getFnAttribute("target-features").getValueAsString().str() + "," +
        How.Features;
    for (const std::string &Feature :
         enabledFeatures(Machine, CPU.empty() ? How.CPU : CPU, Features))
      Consider(Feature, "zvl");
  }
  for (const std::string &Word :
       concat<const std::string>(How.OptFlags, How.LlcFlags)) {
    Consider(Word, "-vector-bits-min=");
    // Even shorter vectors than ours can be promised so.
    if (unsigned Bits = 0;
        to_integer(StringRef(Word).split("-vector-bits-max=").second, Bits) &&
        Bits && Bits < Modelled)
      return Bits;
  }
  return Most > Modelled ? std::optional(Most) : std::nullopt;
}

ProcessResult dissent::linkProgram(const Triple &Target, const Flags &Objects,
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
  } else {
    // A case may name such libraries, and it loads nothing.
    Command.emplace_back("--no-dependent-libraries");
  }
  return runProgram(Command, {});
}

Flags dissent::launchCommand(const Triple &Target, const std::string &Program,
                             std::optional<unsigned> VectorBits) {
  constexpr unsigned LongestEmulated = 1024;
  if (isHost(Target))
    return {Program};
  const TargetRow *Row = findTarget(Target);
  std::string CPU = Row->EmulatorCPU.str();
  if (VectorBits && (Row->VectorOption.empty() ||
                     *VectorBits > LongestEmulated || *VectorBits < 128))
    return {};
  if (!Row->VectorOption.empty())
    CPU += formatv(",{0}={1}", Row->VectorOption, VectorBits.value_or(128));
  return {findProgram(StringRef(Row->Emulator)), "-cpu", CPU, Program};
}
