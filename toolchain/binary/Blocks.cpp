//===- Blocks.cpp - The basic blocks of machine code ----------------------===//

#include "toolchain/binary/Blocks.h"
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
#include "llvm/Support/TargetSelect.h"

using namespace dissent;

namespace {
/// A branch or a return.
struct Jump {
  uint32_t Address, Size;
  /// Zero if it is not known.
  uint32_t Target;
  /// The next instruction that is not padding.
  uint32_t Next;
  bool IsConditional;
};

struct DecodedFunction {
  std::vector<Jump> Jumps;
  /// By offset. Empty if the function holds something that is no instruction.
  std::vector<bool> IsInstruction;
};

class Disassembler {
public:
  static const Disassembler &get() {
    static const Disassembler Instance;
    return Instance;
  }

  DecodedFunction decode(const Image &Code, Image::Range Function) const;

private:
  static const Target &findX86(const Triple &Machine) {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    InitializeAllDisassemblers();
    std::string Problem;
    const Target *Found = TargetRegistry::lookupTarget(Machine, Problem);
    if (!Found)
      giveUp("the linked LLVM lacks the X86 target");
    return *Found;
  }

  Triple Machine{"x86_64-unknown-linux-gnu"};
  const Target &X86 = findX86(Machine);
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers{X86.createMCRegInfo(Machine)};
  std::unique_ptr<MCAsmInfo> Syntax{
      X86.createMCAsmInfo(*Registers, Machine, Options)};
  std::unique_ptr<MCSubtargetInfo> Subtarget{
      X86.createMCSubtargetInfo(Machine, "", "")};
  std::unique_ptr<MCInstrInfo> Instructions{X86.createMCInstrInfo()};
  MCContext Context{Machine, Syntax.get(), Registers.get(), Subtarget.get()};
  std::unique_ptr<MCDisassembler> Decoder{
      X86.createMCDisassembler(*Subtarget, Context)};
  std::unique_ptr<MCInstrAnalysis> Analysis{
      X86.createMCInstrAnalysis(Instructions.get())};
};
} // namespace

DecodedFunction Disassembler::decode(const Image &Code,
                                     Image::Range Function) const {
  ArrayRef<uint8_t> Bytes = Code.code(Function);
  DecodedFunction Result{{}, std::vector<bool>(Bytes.size())};
  for (uint64_t At = 0, Size = 0; At < Bytes.size(); At += Size) {
    uint32_t Address = Function.Address + At;
    MCInst I;
    if (Decoder->getInstruction(I, Size, Bytes.drop_front(At), Address,
                                nulls()) != MCDisassembler::Success)
      return {};
    Result.IsInstruction[At] = true;
    // A jump table leads past the padding that aligns its targets.
    if (!Result.Jumps.empty() && Result.Jumps.back().Next == Address &&
        Instructions->getName(I.getOpcode()).starts_with("NOOP"))
      Result.Jumps.back().Next += Size;
    if (!Analysis->isBranch(I) && !Analysis->isReturn(I))
      continue;
    uint64_t To = 0;
    if (Analysis->isReturn(I) ||
        !Analysis->evaluateBranch(I, Address, Size, To))
      To = 0;
    Result.Jumps.push_back({Address, uint32_t(Size), uint32_t(To),
                            uint32_t(Address + Size),
                            Analysis->isConditionalBranch(I)});
  }
  return Result;
}

static std::vector<uint32_t> findBlocks(const Image &Code) {
  constexpr uint8_t Int3 = 0xcc;
  std::vector<uint32_t> Blocks;
  for (Image::Range Function : Code.functions()) {
    DecodedFunction Decoded = Disassembler::get().decode(Code, Function);
    // A breakpoint anywhere but on an instruction's first byte would change it.
    auto Add = [&](uint32_t Address) {
      if (uint32_t At = Address - Function.Address;
          At < Decoded.IsInstruction.size() && Decoded.IsInstruction[At] &&
          Code.code(Function)[At] != Int3)
        Blocks.push_back(Address);
    };
    Add(Function.Address);
    for (const Jump &Each : Decoded.Jumps) {
      Add(Each.Target);
      Add(Each.Next);
    }
  }
  sort(Blocks);
  Blocks.erase(unique(Blocks), Blocks.end());
  return Blocks;
}

std::vector<uint32_t> dissent::indexBlocks(const Image &Code) {
  std::string Name = "blocks-1-" + Code.id();
  if (std::optional<std::string> Bytes = readCache(Name);
      Bytes && !Bytes->empty()) {
    std::vector<uint32_t> Blocks(Bytes->size() / sizeof(uint32_t));
    std::memcpy(Blocks.data(), Bytes->data(), Blocks.size() * sizeof(uint32_t));
    return Blocks;
  }
  std::vector<uint32_t> Blocks = findBlocks(Code);
  writeCache(Name, {reinterpret_cast<const char *>(Blocks.data()),
                    Blocks.size() * sizeof(uint32_t)});
  return Blocks;
}

Patches dissent::closeBlock(CodeSite Block) {
  constexpr uint8_t Nop = 0x90, ShortJump = 0xeb, NearJump = 0xe9;
  // A search asks about many blocks of the same few functions.
  static std::map<CodeSite, std::vector<Jump>> Known;
  const Image::Range *Function = Block.function();
  if (!Function)
    return {};
  auto [Entry, IsNew] = Known.try_emplace({Block.In, Function->Address});
  if (IsNew)
    Entry->second = Disassembler::get().decode(*Block.In, *Function).Jumps;

  Patches Result;
  for (const Jump &Each : Entry->second) {
    CodeSite At{Block.In, Each.Address};
    if (!Each.IsConditional || Each.Target == Each.Next ||
        (Each.Size != 2 && Each.Size != 6))
      continue;
    if (Each.Target == Block.Address)
      Result.push_back({At, SmallVector<uint8_t, 6>(Each.Size, Nop)});
    // Only the opcode changes, and the displacement stays.
    else if (Each.Next == Block.Address)
      Result.push_back(Each.Size == 2 ? CodePatch{At, {ShortJump}}
                                      : CodePatch{At, {Nop, NearJump}});
  }
  return Result;
}
