//===- Disassembler.h - Reading the compiler's x86-64 code ------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_DISASSEMBLER_H
#define DISSENT_TOOLCHAIN_BINARY_DISASSEMBLER_H

#include "toolchain/binary/Image.h"
#include "toolchain/binary/InstructionMemo.h"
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

namespace dissent {

/// A branch or a return.
struct Jump {
  uint32_t Address, Size;
  /// Zero if it is not known.
  uint32_t Target;
  /// The next instruction that is not padding.
  uint32_t Next;
  bool IsConditional, IsReturn;
  /// The comparison whose flags it tests, or else one before it whose result is
  /// kept; or zero.
  uint32_t Compare;
};

struct DecodedFunction {
  std::vector<Jump> Jumps;
  /// By offset. Empty if the function holds something that is no instruction.
  std::vector<bool> IsInstruction;
  /// Where its calls are, tail calls too, and where they go.
  std::vector<std::pair<uint32_t, uint32_t>> Calls;
  /// Where it compares with a number, and with which.
  std::vector<std::pair<uint32_t, int64_t>> Comparisons;
};

class Disassembler {
public:
  static const Disassembler &get() {
    static const Disassembler Instance;
    return Instance;
  }

  /// Of the instruction that \p Bytes of \p Code start with.
  InstructionFacts describe(const Image &Code, ArrayRef<uint8_t> Bytes) const;
  DecodedFunction decode(const Image &Code, Image::Range Function) const;
  /// The instruction at \p Site, which decode() has found to be one.
  MCInst instructionAt(CodeSite Site) const;
  StringRef nameOf(const MCInst &I) const {
    return Instructions->getName(I.getOpcode());
  }
  const MCRegisterInfo &registers() const { return *Registers; }

  /// By the address of each stub: the function of \p Code that it leads to.
  DenseMap<uint32_t, uint32_t> readStubs(const Image &Code) const;
  uint64_t hash(const Image &Code, Image::Range Function,
                function_ref<uint64_t(uint32_t)> HashOfCallee,
                const DenseSet<uint64_t> &Failures) const;
  /// The addresses at which \p Code calls what reports a failed assertion.
  DenseSet<uint64_t> findFailures(const Image &Code) const;
  bool leadsTo(const Image &Code, Image::Range Function, uint64_t At,
               const DenseSet<uint64_t> &Callees) const;

private:
  static const Target &findX86(const Triple &Machine);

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
  mutable std::map<const Image *, InstructionMemo> Memos;
};

/// Those of the function that holds \p Block.
ArrayRef<Jump> jumpsAround(CodeSite Block);
/// The first of them from \p Block on, or null.
const Jump *jumpAfter(CodeSite Block);

} // namespace dissent

#endif
