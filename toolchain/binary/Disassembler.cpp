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

/// Code that is not position-independent has addresses as numbers.
static bool isAddress(const Image &Code, int64_t Number) {
  constexpr int64_t LowestAddress = 0x200000;
  return Number >= LowestAddress &&
         Number - LowestAddress <= int64_t(Code.file().getData().size()) &&
         cast<object::ELFObjectFileBase>(Code.file()).getEType() ==
             ELF::ET_EXEC;
}

InstructionFacts Disassembler::describe(const Image &Code,
                                        ArrayRef<uint8_t> Bytes) const {
  MCInst I;
  uint64_t Size = 0, To = 0;
  if (Decoder->getInstruction(I, Size, Bytes, 0, nulls()) !=
      MCDisassembler::Success)
    return {};
  const MCInstrDesc &Kind = Instructions->get(I.getOpcode());
  StringRef Name = nameOf(I);
  InstructionFacts Own{
      .Hash = I.getOpcode(),
      .Size = uint8_t(Size),
      .HasTarget = Analysis->evaluateBranch(I, 0, Size, To),
      .IsBranch = Analysis->isBranch(I),
      .IsConditional = Analysis->isConditionalBranch(I),
      .IsReturn = Analysis->isReturn(I),
      .IsPadding = Name.starts_with("NOOP"),
      .IsSetCC = Name.starts_with("SETCC"),
      // Whatever sets the flags does so implicitly.
      .SetsFlags = Kind.isCall() || !Kind.implicit_defs().empty(),
      .IsCmp = Name.starts_with("CMP"),
      .ComparesWithNumber = Kind.isCompare() && I.getNumOperands() &&
                            std::prev(I.end())->isImm()};
  auto EndsIn = [&](int64_t Distance) {
    return Size > sizeof(int32_t) &&
           int32_t(support::endian::read32le(&Bytes[Size - sizeof(int32_t)])) ==
               Distance;
  };
  if (Own.HasTarget) {
    Own.Number = int32_t(To - Size);
    Own.EndsInDistance = EndsIn(Own.Number);
    return Own;
  }
  if (Own.ComparesWithNumber)
    Own.Number = int32_t(std::prev(I.end())->getImm());
  // An address is a base, a scale, an index, a distance and a segment.
  const auto *Base = find_if(I, [&](const MCOperand &Each) {
    return Each.isReg() && Each.getReg() == Registers->getProgramCounter();
  });
  Own.EndsInDistance = I.end() - Base >= 5 &&
                       count_if(I, std::mem_fn(&MCOperand::isImm)) == 2 &&
                       EndsIn(Base[3].getImm());
  for (const MCOperand &Each : I)
    if (Each.isReg())
      Own.Hash = scramble(Own.Hash + Each.getReg().id());
    else if (Each.isImm() && (Base == I.end() || &Each != Base + 3) &&
             !isAddress(Code, Each.getImm()))
      Own.Hash = scramble(Own.Hash + Each.getImm());
  return Own;
}

DecodedFunction Disassembler::decode(const Image &Code,
                                     Image::Range Function) const {
  ArrayRef<uint8_t> Bytes = Code.code(Function);
  InstructionMemo &Memo = Memos[&Code];
  DecodedFunction Result{{}, std::vector<bool>(Bytes.size())};
  uint32_t Compare = 0, Kept = 0;
  for (uint32_t At = 0; At < Bytes.size();) {
    ArrayRef<uint8_t> Rest = Bytes.drop_front(At);
    InstructionFacts I = Memo.get(Rest, [&] { return describe(Code, Rest); });
    if (!I.Size)
      return {};
    Result.IsInstruction[At] = true;
    uint32_t Address = Function.Address + At, Next = Address + I.Size,
             To = I.HasTarget ? Next + I.Number : 0;
    At += I.Size;
    // A jump table leads past the padding that aligns its targets.
    if (I.IsPadding && !Result.Jumps.empty() &&
        Result.Jumps.back().Next == Address)
      Result.Jumps.back().Next = Next;
    if (I.HasTarget && To - Function.Address >= Function.Size)
      Result.Calls.emplace_back(Address, To);
    // A matcher returns its last comparison, and does not branch on it.
    if (I.IsSetCC)
      Kept = Compare;
    if (I.SetsFlags)
      Compare = I.IsCmp ? Address : 0;
    if (I.ComparesWithNumber)
      Result.Comparisons.emplace_back(Address, I.Number);
    if (!I.IsBranch && !I.IsReturn)
      continue;
    Result.Jumps.push_back({Address, I.Size, To, Next, I.IsConditional,
                            I.IsReturn,
                            Compare && I.IsConditional ? Compare : Kept});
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
static constexpr StringLiteral FailureFunctions[] = {
    "__assert_fail", "_ZN4llvm25llvm_unreachable_internalEPKcS1_j"};

DenseSet<uint64_t> Disassembler::findFailures(const Image &Code) const {
  const auto &File = cast<object::ELFObjectFileBase>(Code.file());
  auto IsFailure = [](object::SymbolRef Each) {
    return is_contained(FailureFunctions,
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
  ArrayRef<uint8_t> Bytes = Code.code(Function);
  InstructionMemo &Memo = Memos[&Code];
  uint64_t Hash = 0;
  for (uint32_t At = 0; At < Bytes.size();) {
    ArrayRef<uint8_t> Rest = Bytes.drop_front(At);
    InstructionFacts I = Memo.get(Rest, [&] { return describe(Code, Rest); });
    if (!I.Size)
      break;
    // One inserted line moves each assertion below it.
    constexpr uint8_t MoveToEdx = 0xba;
    bool IsLine = Rest[0] == MoveToEdx && leadsTo(Code, Function, At, Failures);
    Hash = scramble(Hash + (IsLine ? 0 : I.Hash));
    At += I.Size;
    if (uint32_t To = At + I.Number; I.HasTarget)
      Hash += To < Function.Size ? To : HashOfCallee(Function.Address + To);
  }
  return Hash;
}

ArrayRef<Jump> dissent::jumpsAround(CodeSite Block) {
  // A search asks about many blocks of the same few functions.
  constexpr size_t MostKept = 4096;
  static std::map<CodeSite, std::vector<Jump>> Known;
  const Image::Range *Function = Block.function();
  if (!Function)
    return {};
  if (Known.size() == MostKept)
    Known.clear();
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
