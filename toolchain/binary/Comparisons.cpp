//===- Comparisons.cpp - What decides a branch of the compiler ------------===//

#include "toolchain/binary/Comparisons.h"
#include "toolchain/binary/Disassembler.h"

using namespace dissent;

using Operand = CodeComparison::Operand;

SmallVector<uint32_t, 2> dissent::choicesAfter(CodeSite Block) {
  const Jump *End = jumpAfter(Block);
  if (!End || !End->IsConditional)
    return {};
  return {End->Target, End->Next};
}

/// Nothing for one whose low byte is not that of a general register.
static std::optional<int8_t> numberOf(const MCOperand &Register) {
  const MCRegisterInfo &All = Disassembler::get().registers();
  if (!Register.getReg())
    return Operand::None;
  if (listsName("AH BH CH DH RIP EIP RIZ EIZ",
                All.getName(Register.getReg())) ||
      All.getEncodingValue(Register.getReg()) > 15)
    return std::nullopt;
  return int8_t(All.getEncodingValue(Register.getReg()));
}

/// Takes off \p Left an operand of the \p Form that an opcode's name gives.
static std::optional<Operand> takeOperand(char Form,
                                          ArrayRef<MCOperand> &Left) {
  if (Form == 'i')
    return Operand{.Displacement = Left.consume_front().getImm()};
  std::optional<int8_t> Base = numberOf(Left.consume_front());
  if (Form == 'r')
    return Base ? std::optional(Operand{*Base}) : std::nullopt;
  auto Scale = uint8_t(Left.consume_front().getImm());
  std::optional<int8_t> Index = numberOf(Left.consume_front());
  int64_t Displacement = Left.consume_front().getImm();
  if (bool HasSegment = Left.consume_front().getReg().isValid();
      HasSegment || !Base || !Index)
    return std::nullopt;
  return Operand{*Base, *Index, Scale, /*IsInMemory=*/true, Displacement};
}

std::optional<CodeComparison> dissent::comparisonOf(CodeSite Block) {
  const Jump *End = jumpAfter(Block);
  if (!End || End->Compare < Block.Address)
    return std::nullopt;
  MCInst I = Disassembler::get().instructionAt({Block.In, End->Compare});
  // Such as CMP64rm or CMP32mi8. CMP32i32 is of the accumulator.
  StringRef Forms = Disassembler::get().nameOf(I).drop_front(strlen("CMP"));
  unsigned Bits = 0;
  if (Forms.consumeInteger(10, Bits))
    return std::nullopt;
  ArrayRef<MCOperand> Left = I.getOperands();
  bool IsOfAccumulator = Forms.front() == 'i';
  std::optional<Operand> First = IsOfAccumulator ? Operand{0}
                                                 : takeOperand(Forms[0], Left),
                         Second =
                             First ? takeOperand(Forms[!IsOfAccumulator], Left)
                                   : First;
  if (!Second)
    return std::nullopt;
  return CodeComparison{End->Compare, uint8_t(Bits / 8), {*First, *Second}};
}
