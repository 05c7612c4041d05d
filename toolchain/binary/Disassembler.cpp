//===- Disassembler.cpp - Reading the compiler's x86-64 code --------------===//

#include "toolchain/binary/Disassembler.h"
#include "program/Choices.h"
#include "program/Files.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/TargetSelect.h"

using namespace dissent;

const Target &Disassembler::findX86(const Triple &Machine) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(Machine, Problem);
  if (!Found)
    giveUp("the linked LLVM lacks the X86 target");
  return *Found;
}

DecodedFunction Disassembler::decode(const Image &Code,
                                     Image::Range Function) const {
  ArrayRef<uint8_t> Bytes = Code.code(Function);
  DecodedFunction Result{{}, std::vector<bool>(Bytes.size())};
  uint32_t Compare = 0, Kept = 0;
  for (uint64_t At = 0, Size = 0; At < Bytes.size(); At += Size) {
    uint32_t Address = Function.Address + At;
    MCInst I;
    if (Decoder->getInstruction(I, Size, Bytes.drop_front(At), Address,
                                nulls()) != MCDisassembler::Success)
      return {};
    Result.IsInstruction[At] = true;
    // A jump table leads past the padding that aligns its targets.
    if (!Result.Jumps.empty() && Result.Jumps.back().Next == Address &&
        nameOf(I).starts_with("NOOP"))
      Result.Jumps.back().Next += Size;
    if (uint64_t To = 0; Analysis->evaluateBranch(I, Address, Size, To) &&
                         To - Function.Address >= Function.Size)
      Result.Calls.emplace_back(Address, To);
    const MCInstrDesc &Kind = Instructions->get(I.getOpcode());
    // A matcher returns its last comparison, and does not branch on it.
    if (nameOf(I).starts_with("SETCC"))
      Kept = Compare;
    // Whatever sets the flags does so implicitly.
    if (Kind.isCall() || !Kind.implicit_defs().empty())
      Compare = nameOf(I).starts_with("CMP") ? Address : 0;
    if (Kind.isCompare() && I.getNumOperands() && std::prev(I.end())->isImm())
      Result.Comparisons.emplace_back(Address, std::prev(I.end())->getImm());
    if (!Analysis->isBranch(I) && !Analysis->isReturn(I))
      continue;
    uint64_t To = 0;
    if (Analysis->isReturn(I) ||
        !Analysis->evaluateBranch(I, Address, Size, To))
      To = 0;
    Result.Jumps.push_back(
        {Address, uint32_t(Size), uint32_t(To), uint32_t(Address + Size),
         Analysis->isConditionalBranch(I), Analysis->isReturn(I),
         Compare && Analysis->isConditionalBranch(I) ? Compare : Kept});
    Compare = Kept = 0;
  }
  return Result;
}

MCInst Disassembler::instructionAt(CodeSite Site) const {
  const Image::Range &Function = *Site.function();
  MCInst I;
  uint64_t Size = 0;
  Decoder->getInstruction(
      I, Size,
      Site.In->code(Function).drop_front(Site.Address - Function.Address),
      Site.Address, nulls());
  return I;
}

DenseMap<uint32_t, uint32_t> Disassembler::readStubs(const Image &Code) const {
  const auto &File = cast<object::ELFObjectFileBase>(Code.file());
  DenseMap<uint32_t, uint32_t> Stubs;
  for (const object::ELFPltEntry &Each : File.getPltEntries(*Subtarget))
    if (Each.Symbol)
      Stubs[Each.Address] =
          expectedToOptional(
              object::SymbolRef(*Each.Symbol, &File).getAddress())
              .value_or(0);
  return Stubs;
}

/// Each takes __LINE__ as its third argument.
static constexpr StringLiteral FailureFunctions =
    "__assert_fail _ZN4llvm25llvm_unreachable_internalEPKcS1_j";

DenseSet<uint64_t> Disassembler::findFailures(const Image &Code) const {
  const auto &File = cast<object::ELFObjectFileBase>(Code.file());
  auto IsFailure = [](object::SymbolRef Each) {
    return listsName(FailureFunctions,
                     expectedToOptional(Each.getName()).value_or(""));
  };
  DenseSet<uint64_t> Addresses;
  for (const object::ELFPltEntry &Each : File.getPltEntries(*Subtarget))
    if (Each.Symbol && IsFailure({*Each.Symbol, &File}))
      Addresses.insert(Each.Address);
  for (auto Table : {File.getDynamicSymbolIterators(), File.symbols()})
    for (object::ELFSymbolRef Each : Table)
      if (Each.getSize() && IsFailure(Each))
        Addresses.insert(expectedToOptional(Each.getValue()).value_or(0));
  return Addresses;
}

/// Whether the code at the offset \p At goes straight on to call one of
/// \p Callees. Assertions often jump to a call that they share.
bool Disassembler::leadsTo(const Image &Code, Image::Range Function,
                           uint64_t At,
                           const DenseSet<uint64_t> &Callees) const {
  ArrayRef<uint8_t> Bytes = Code.code(Function);
  for (unsigned Left = 8; Left && At < Bytes.size(); --Left) {
    MCInst I;
    uint64_t Size = 0, To = 0, Address = Function.Address + At;
    if (Decoder->getInstruction(I, Size, Bytes.drop_front(At), Address,
                                nulls()) != MCDisassembler::Success)
      return false;
    if (!Analysis->mayAffectControlFlow(I, *Registers))
      At += Size;
    else if (!Analysis->evaluateBranch(I, Address, Size, To))
      return false;
    else if (Analysis->isUnconditionalBranch(I) && !Callees.contains(To))
      At = To - Function.Address;
    else
      return Callees.contains(To);
  }
  return false;
}

uint64_t Disassembler::hash(const Image &Code, Image::Range Function,
                            function_ref<uint64_t(uint32_t)> HashOfCallee,
                            const DenseSet<uint64_t> &Failures) const {
  // Code that is not position-independent starts here, and has addresses as
  // numbers.
  constexpr int64_t LowestAddress = 0x200000;
  int64_t FirstAddress =
      cast<object::ELFObjectFileBase>(Code.file()).getEType() == ELF::ET_EXEC
          ? LowestAddress
          : INT64_MAX;
  ArrayRef<uint8_t> Bytes = Code.code(Function);
  uint64_t Hash = 0;
  MCInst I;
  for (uint64_t At = 0, Size = 0;
       At < Bytes.size() &&
       Decoder->getInstruction(I, Size, Bytes.drop_front(At),
                               Function.Address + At,
                               nulls()) == MCDisassembler::Success;
       At += Size, I.clear()) {
    Hash = scramble(Hash + I.getOpcode());
    if (uint64_t To = 0;
        Analysis->evaluateBranch(I, Function.Address + At, Size, To)) {
      Hash += To - Function.Address < Function.Size ? To - Function.Address
                                                    : HashOfCallee(To);
      continue;
    }
    // One inserted line moves each assertion below it.
    if (constexpr uint8_t MoveToEdx = 0xba;
        Bytes[At] == MoveToEdx && leadsTo(Code, Function, At, Failures))
      continue;
    bool IsRelative = any_of(I, [&](const MCOperand &Each) {
      return Each.isReg() && Each.getReg() == Registers->getProgramCounter();
    });
    for (const MCOperand &Each : I)
      if (Each.isReg() || (Each.isImm() && !IsRelative &&
                           (Each.getImm() < FirstAddress ||
                            Each.getImm() - FirstAddress >
                                int64_t(Code.file().getData().size()))))
        Hash = scramble(Hash +
                        (Each.isReg() ? Each.getReg().id() : Each.getImm()));
  }
  return Hash;
}

ArrayRef<Jump> dissent::jumpsAround(CodeSite Block) {
  // A search asks about many blocks of the same few functions.
  static std::map<CodeSite, std::vector<Jump>> Known;
  const Image::Range *Function = Block.function();
  if (!Function)
    return {};
  auto [Entry, IsNew] = Known.try_emplace({Block.In, Function->Address});
  if (IsNew)
    Entry->second = Disassembler::get().decode(*Block.In, *Function).Jumps;
  return Entry->second;
}

const Jump *dissent::jumpAfter(CodeSite Block) {
  ArrayRef<Jump> Jumps = jumpsAround(Block);
  const Jump *First = partition_point(
      Jumps, [&](const Jump &Each) { return Each.Address < Block.Address; });
  return First == Jumps.end() ? nullptr : First;
}
