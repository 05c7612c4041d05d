//===- Emulation.cpp - The CPU that runs compiled code --------------------===//

#include "toolchain/Emulation.h"
#include "program/Targets.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include <csignal>

using namespace llvm;
using namespace dissent;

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

/// Tuning features are not in the host's list, and need no hardware.
static bool isMissing(StringRef Feature) {
  static const StringMap<bool> Host = sys::getHostCPUFeatures();
  auto Found = Host.find(Feature);
  return Found != Host.end() && !Found->second;
}

std::string dissent::findMissingFeature(StringRef CPU, StringRef Features) {
  static const Triple Machine(sys::getProcessTriple());
  for (const std::string &Feature : enabledFeatures(Machine, CPU, Features))
    if (isMissing(Feature))
      return Feature;
  return "";
}

/// The features that any function of \p M may use.
static std::set<std::string> featuresOf(const Module &M, const Setup &How) {
  std::set<std::string> All;
  for (const Function &F : M) {
    StringRef CPU = F.getFnAttribute("target-cpu").getValueAsString();
    std::string Features =
        F.getFnAttribute("target-features").getValueAsString().str() + "," +
        How.Features;
    const Flags &Own = enabledFeatures(M.getTargetTriple(),
                                       CPU.empty() ? How.CPU : CPU, Features);
    All.insert(Own.begin(), Own.end());
  }
  return All;
}

std::optional<Unknown> dissent::blameMachine(const ProcessResult &Ended,
                                             const Module &M,
                                             const Setup &How) {
  if (isHost(M.getTargetTriple()) && Ended.How == ProcessResult::Signaled &&
      Ended.Code == SIGILL)
    for (const std::string &Feature : featuresOf(M, How))
      if (isMissing(Feature))
        return Unknown{Drop::CannotRunHere,
                       "it meets an illegal instruction, and this machine "
                       "lacks the CPU feature " +
                           Feature};
  return std::nullopt;
}

bool dissent::mayUseFeature(const Module &M, const Setup &How,
                            StringRef Feature) {
  return featuresOf(M, How).contains(Feature.str());
}

/// What the interpreter's vscale of 2 comes to.
static unsigned modelledVectorBits(const Triple &Machine) {
  return Machine.isRISCV() ? 128 : 256;
}

std::optional<unsigned> dissent::promisedVectorBits(const Module &M,
                                                    const Setup &How) {
  const Triple &Machine = M.getTargetTriple();
  if (!Machine.isRISCV() && !Machine.isAArch64())
    return std::nullopt;
  unsigned Modelled = modelledVectorBits(Machine), Least = 0, Most = ~0U;
  auto NumberAfter = [](StringRef Word, StringRef Prefix) {
    unsigned Bits = 0;
    Word.split(Prefix).second.consumeInteger(10, Bits);
    return Bits;
  };
  for (const std::string &Feature : featuresOf(M, How))
    Least = std::max(Least, NumberAfter(Feature, "zvl"));
  for (const std::string &Word :
       concat<const std::string>(How.OptFlags, How.LlcFlags)) {
    Least = std::max(Least, NumberAfter(Word, "-vector-bits-min="));
    if (unsigned Bits = NumberAfter(Word, "-vector-bits-max="))
      Most = std::min(Most, Bits);
  }
  for (const Function &F : M)
    if (Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
        Range.isValid()) {
      Least = std::max(Least, Range.getVScaleRangeMin() * Modelled / 2);
      if (std::optional<unsigned> Scale = Range.getVScaleRangeMax())
        Most = std::min(Most, *Scale * Modelled / 2);
    }
  return Least > Modelled  ? std::optional(Least)
         : Most < Modelled ? std::optional(Most)
                           : std::nullopt;
}

namespace {
/// What QEMU's -cpu needs for a feature that the target's usual CPU lacks.
struct FeatureRow {
  StringLiteral Feature;
  /// A further option if it starts with a comma, and otherwise another CPU.
  StringLiteral Needs;
};
} // namespace

// clang-format off
static constexpr FeatureRow EmulatedFeatures[] = {
    {"zfhmin", ",Zfh=true"}, {"zbkb", ",zbkb=true"},   {"zbkc", ",zbkc=true"},
    {"zbkx", ",zbkx=true"},  {"zknd", ",zknd=true"},   {"zkne", ",zkne=true"},
    {"zknh", ",zknh=true"},  {"zksed", ",zksed=true"}, {"zksh", ",zksh=true"},
    {"dspr2", "74Kf"},       {"nan2008", "P5600"},     {"mips32r6", "mips32r6-generic"}};
// clang-format on
/// As of QEMU 7.2.
static constexpr StringLiteral UnemulatedOnX86 =
    "avx512* avx10* avxvnni* avxifma avxneconvert fma4 gfni sha tbm vpclmulqdq "
    "xop";

Expected<Flags> dissent::launchCommand(const Module &M, const Setup &How) {
  const Triple &Machine = M.getTargetTriple();
  if (isHost(Machine)) {
    // Without these, a CPU takes lzcnt and tzcnt for other instructions. Any
    // other feature traps, if the code uses it at all.
    for (const char *Feature : {"lzcnt", "bmi"})
      if (isMissing(Feature) && mayUseFeature(M, How, Feature))
        return failure("this machine lacks the CPU feature " + Twine(Feature));
    return Flags{"program"};
  }

  const TargetRow *Row = findTarget(Machine);
  std::string CPU = Row->EmulatorCPU.str();
  std::set<std::string> Features = featuresOf(M, How);
  for (const std::string &Feature : Features)
    if (Machine.isX86() && listsName(UnemulatedOnX86, Feature))
      return failure("the emulator lacks the CPU feature " + Feature);
  for (const FeatureRow &Each : EmulatedFeatures)
    if (Features.contains(Each.Feature.str()))
      CPU = (Each.Needs.starts_with(",") ? CPU : "") + Each.Needs.str();
  if (!Row->VectorOption.empty()) {
    unsigned Bits =
        promisedVectorBits(M, How).value_or(modelledVectorBits(Machine));
    if (Bits < 128 || Bits > (Machine.isRISCV() ? 1024 : 2048))
      return failure("the emulator cannot have vectors of " + Twine(Bits) +
                     " bits");
    // QEMU counts those of SVE in bytes.
    CPU += formatv(",{0}={1}", Row->VectorOption,
                   Machine.isRISCV() ? Bits : Bits / 8);
  }
  return Flags{findProgram(StringRef(Row->Emulator)), "-cpu", CPU, "program"};
}
