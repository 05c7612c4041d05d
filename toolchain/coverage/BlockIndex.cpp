//===- BlockIndex.cpp - Where a library's basic blocks begin --------------===//

#include "toolchain/coverage/BlockIndex.h"
#include "program/Files.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

namespace {
struct Section {
  uint64_t Address = 0;
  StringRef Bytes;

  bool holds(uint64_t At, uint64_t Size) const {
    return At >= Address && At + Size <= Address + Bytes.size();
  }
  int32_t word(uint64_t At) const {
    return int32_t(support::endian::read32le(Bytes.data() + (At - Address)));
  }
};

class BlockFinder {
public:
  BlockFinder(const Target &X86, const Triple &Machine)
      : Registers(X86.createMCRegInfo(Machine)),
        Syntax(X86.createMCAsmInfo(*Registers, Machine, Options)),
        Subtarget(X86.createMCSubtargetInfo(Machine, "", "")),
        Instructions(X86.createMCInstrInfo()),
        Context(Machine, Syntax.get(), Registers.get(), Subtarget.get()),
        Decoder(X86.createMCDisassembler(*Subtarget, Context)),
        Analysis(X86.createMCInstrAnalysis(Instructions.get())) {}

  void addFunction(uint64_t Address, ArrayRef<uint8_t> Code);

  std::vector<uint32_t> Blocks;

private:
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Instructions;
  MCContext Context;
  std::unique_ptr<MCDisassembler> Decoder;
  std::unique_ptr<MCInstrAnalysis> Analysis;
};
} // namespace

void BlockFinder::addFunction(uint64_t Address, ArrayRef<uint8_t> Code) {
  // A breakpoint anywhere but on an instruction's first byte would change it.
  std::vector<bool> IsInstruction(Code.size()), IsLeader(Code.size());
  bool AfterBranch = true;
  for (uint64_t At = 0, Size = 0; At < Code.size(); At += Size) {
    MCInst I;
    if (Decoder->getInstruction(I, Size, Code.drop_front(At), Address + At,
                                nulls()) != MCDisassembler::Success)
      return;
    IsInstruction[At] = true;
    // A jump table leads past the padding that aligns its targets.
    if (AfterBranch && Instructions->getName(I.getOpcode()).starts_with("NOOP"))
      continue;
    if (AfterBranch)
      IsLeader[At] = true;
    AfterBranch = Analysis->isBranch(I) || Analysis->isReturn(I);
    if (uint64_t To = 0; Analysis->isBranch(I) &&
                         Analysis->evaluateBranch(I, At, Size, To) &&
                         To < Code.size())
      IsLeader[To] = true;
  }
  constexpr uint8_t Int3 = 0xcc;
  for (size_t At = 0; At < Code.size(); ++At)
    if (IsLeader[At] && IsInstruction[At] && Code[At] != Int3)
      Blocks.push_back(Address + At);
}

static Section findSection(const object::ObjectFile &Library, StringRef Name) {
  for (object::SectionRef Each : Library.sections())
    if (expectedToOptional(Each.getName()) == Name)
      return {Each.getAddress(),
              expectedToOptional(Each.getContents()).value_or("")};
  return {};
}

static Expected<std::vector<uint32_t>>
findBlocks(const object::ObjectFile &Library) {
  InitializeAllDisassemblers();
  std::string Problem;
  const Target *X86 =
      TargetRegistry::lookupTarget(Library.makeTriple(), Problem);
  if (!X86 || Library.getArch() != Triple::x86_64)
    return failure("breakpoints are implemented for x86-64 only");

  // A stripped library still has its unwind table, which bounds each function.
  // These are the version and the encodings that every x86-64 linker writes.
  Section Text = findSection(Library, ".text"),
          Frames = findSection(Library, ".eh_frame"),
          Table = findSection(Library, ".eh_frame_hdr");
  if (!Table.Bytes.starts_with("\x01\x1b\x03\x3b"))
    return failure("the library has no table of its functions");
  BlockFinder Finder(*X86, Library.makeTriple());
  for (uint64_t Row = Table.Address + 12; Table.holds(Row, 8); Row += 8) {
    uint64_t Start = Table.Address + Table.word(Row),
             Entry = Table.Address + Table.word(Row + 4);
    if (!Frames.holds(Entry, 16) || Entry + 8 + Frames.word(Entry + 8) != Start)
      continue;
    if (uint32_t Size = Frames.word(Entry + 12); Text.holds(Start, Size))
      Finder.addFunction(Start, arrayRefFromStringRef(Text.Bytes.substr(
                                    Start - Text.Address, Size)));
  }
  sort(Finder.Blocks);
  Finder.Blocks.erase(unique(Finder.Blocks), Finder.Blocks.end());
  return std::move(Finder.Blocks);
}

std::string dissent::buildIdOf(const object::ObjectFile &Library) {
  return toHex(object::getBuildID(&Library), /*LowerCase=*/true);
}

Expected<std::vector<uint32_t>>
dissent::indexBlocks(const object::ObjectFile &Library) {
  SmallString<128> Folder;
  if (buildIdOf(Library).empty() || !sys::path::cache_directory(Folder))
    return findBlocks(Library);
  sys::path::append(Folder, "dissent");
  std::string Path = (Folder + "/blocks-1-" + buildIdOf(Library)).str();

  // A damaged index would corrupt the compiler, so it starts with a checksum.
  auto Checksum = [](StringRef Bytes) {
    return utohexstr(xxh3_64bits(Bytes), /*LowerCase=*/true, 16);
  };
  std::string Cached = expectedToOptional(readFile(Path)).value_or("");
  if (StringRef Bytes = StringRef(Cached).substr(16);
      !Bytes.empty() && Cached.starts_with(Checksum(Bytes))) {
    std::vector<uint32_t> Blocks(Bytes.size() / sizeof(uint32_t));
    std::memcpy(Blocks.data(), Bytes.data(), Blocks.size() * sizeof(uint32_t));
    return Blocks;
  }
  Expected<std::vector<uint32_t>> Blocks = findBlocks(Library);
  if (Blocks && !errorToBool(makeFolder(Folder))) {
    StringRef Bytes(reinterpret_cast<const char *>(Blocks->data()),
                    Blocks->size() * sizeof(uint32_t));
    consumeError(writeFile(Path, Checksum(Bytes) + Bytes.str()));
  }
  return Blocks;
}
