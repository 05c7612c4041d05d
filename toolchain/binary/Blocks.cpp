//===- Blocks.cpp - The basic blocks of machine code ----------------------===//

#include "toolchain/binary/Blocks.h"
#include "program/Choices.h"
#include "program/Files.h"
#include "toolchain/binary/Names.h"
#include "llvm/ADT/SetVector.h"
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
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

namespace {
/// A branch or a return.
struct Jump {
  uint32_t Address, Size;
  /// Zero if it is not known.
  uint32_t Target;
  /// The next instruction that is not padding.
  uint32_t Next;
  bool IsConditional, IsReturn;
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

  DecodedFunction decode(const Image &Code, Image::Range Function) const;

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
    if (uint64_t To = 0; Analysis->evaluateBranch(I, Address, Size, To) &&
                         To - Function.Address >= Function.Size)
      Result.Calls.emplace_back(Address, To);
    if (Instructions->get(I.getOpcode()).isCompare() && I.getNumOperands() &&
        std::prev(I.end())->isImm())
      Result.Comparisons.emplace_back(Address, std::prev(I.end())->getImm());
    if (!Analysis->isBranch(I) && !Analysis->isReturn(I))
      continue;
    uint64_t To = 0;
    if (Analysis->isReturn(I) ||
        !Analysis->evaluateBranch(I, Address, Size, To))
      To = 0;
    Result.Jumps.push_back(
        {Address, uint32_t(Size), uint32_t(To), uint32_t(Address + Size),
         Analysis->isConditionalBranch(I), Analysis->isReturn(I)});
  }
  return Result;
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

/// What \p Compute gives, which takes seconds, or else what it gave before.
template <typename T>
static std::vector<T> cached(const std::string &Name,
                             function_ref<std::vector<T>()> Compute) {
  if (std::optional<std::string> Bytes = readCache(Name);
      Bytes && !Bytes->empty()) {
    std::vector<T> All(Bytes->size() / sizeof(T));
    std::memcpy(All.data(), Bytes->data(), All.size() * sizeof(T));
    return All;
  }
  std::vector<T> All = Compute();
  writeCache(Name, {reinterpret_cast<const char *>(All.data()),
                    All.size() * sizeof(T)});
  return All;
}

static uint64_t hashOfName(CodeSite Function) {
  CodeName Name = nameFunctionAt(Function);
  // One more lambda renumbers those after it.
  return xxh3_64bits(Name.Mangled.contains("$_") || Name.Mangled.contains("Ul")
                         ? StringRef(Name.Function)
                         : Name.Mangled.split('.').first);
}

std::vector<uint64_t> dissent::hashFunctions(const Image &Code, bool ByNames) {
  return cached<uint64_t>(
      "hashes-4-" + Code.id() + (ByNames ? "-named" : ""), [&] {
        DenseMap<uint32_t, uint64_t> Callees;
        auto HashOfCallee = [&](uint32_t Address) {
          auto [Known, IsNew] = Callees.try_emplace(Address);
          if (IsNew && ByNames)
            Known->second = hashOfName({&Code, Address});
          return Known->second;
        };
        const Disassembler &Reader = Disassembler::get();
        DenseSet<uint64_t> Failures = Reader.findFailures(Code);
        std::vector<uint64_t> All;
        for (Image::Range Function : Code.functions())
          All.push_back(Reader.hash(Code, Function, HashOfCallee, Failures));
        return All;
      });
}

/// Sorted.
static std::vector<uint32_t> blocksOf(const Image &Code, Image::Range Function,
                                      const DecodedFunction &Decoded) {
  constexpr uint8_t Int3 = 0xcc;
  std::vector<uint32_t> Blocks;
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
  sort(Blocks);
  Blocks.erase(unique(Blocks), Blocks.end());
  return Blocks;
}

static std::vector<uint32_t> findBlocks(const Image &Code) {
  std::vector<uint32_t> Blocks;
  for (Image::Range Function : Code.functions())
    append_range(Blocks, blocksOf(Code, Function,
                                  Disassembler::get().decode(Code, Function)));
  sort(Blocks);
  Blocks.erase(unique(Blocks), Blocks.end());
  return Blocks;
}

std::vector<uint32_t> dissent::indexBlocks(const Image &Code) {
  return cached<uint32_t>("blocks-1-" + Code.id(),
                          [&] { return findBlocks(Code); });
}

/// Those of the function that holds \p Block.
static ArrayRef<Jump> jumpsAround(CodeSite Block) {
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

/// Code that nothing falls into or jumps to is what the tables lead to.
static SmallVector<uint32_t> targetsOfTables(ArrayRef<Jump> Jumps) {
  DenseSet<uint32_t> Targets(from_range,
                             map_range(Jumps, std::mem_fn(&Jump::Target)));
  SmallVector<uint32_t> InTables;
  for (const Jump &Each : Jumps)
    if (!Each.IsConditional && !Targets.contains(Each.Next))
      InTables.push_back(Each.Next);
  return InTables;
}

bool dissent::failsAssertion(CodeSite Block) {
  static std::map<const Image *, DenseSet<uint64_t>> Failures;
  auto [Own, IsNew] = Failures.try_emplace(Block.In);
  if (IsNew)
    Own->second = Disassembler::get().findFailures(*Block.In);
  const Image::Range &Function = *Block.function();
  return Disassembler::get().leadsTo(
      *Block.In, Function, Block.Address - Function.Address, Own->second);
}

std::vector<Edge> dissent::edgesOf(CodeSite Site) {
  DecodedFunction Decoded =
      Disassembler::get().decode(*Site.In, *Site.function());
  std::vector<uint32_t> Blocks = blocksOf(*Site.In, *Site.function(), Decoded);
  SmallVector<uint32_t> InTables = targetsOfTables(Decoded.Jumps);
  DenseSet<uint32_t> Usual;
  for (uint32_t Block : Blocks)
    if (!failsAssertion({Site.In, Block}))
      Usual.insert(Block);
  std::vector<Edge> All;
  for (auto [Index, From] : enumerate(Blocks)) {
    uint32_t Following = Index + 1 < Blocks.size() ? Blocks[Index + 1] : ~0U;
    auto End = partition_point(
        Decoded.Jumps, [&](const Jump &Each) { return Each.Address < From; });
    bool Jumps = End != Decoded.Jumps.end() && End->Address < Following;
    SmallVector<uint32_t> Ways;
    if (!Jumps)
      Ways = {Following};
    else if (End->IsConditional)
      Ways = {End->Target, End->Next};
    else if (!End->IsReturn)
      Ways = End->Target ? SmallVector<uint32_t>{End->Target} : InTables;
    erase_if(Ways, [&](uint32_t To) {
      return To == ~0U || !Usual.contains(From) || !Usual.contains(To);
    });
    for (uint32_t To : Ways)
      All.push_back({From, To, Jumps ? End->Address : 0, Ways.size() > 1});
  }
  return All;
}

std::vector<Edge> dissent::callsIn(CodeSite Site) {
  static std::map<const Image *, DenseMap<uint32_t, uint32_t>> Stubs;
  auto [Own, IsNew] = Stubs.try_emplace(Site.In);
  if (IsNew)
    Own->second = Disassembler::get().readStubs(*Site.In);
  DecodedFunction Decoded =
      Disassembler::get().decode(*Site.In, *Site.function());
  std::vector<uint32_t> Blocks = blocksOf(*Site.In, *Site.function(), Decoded);
  std::vector<Edge> All;
  for (auto [At, Target] : Decoded.Calls)
    if (uint32_t To = Own->second.lookup_or(Target, Target);
        Site.In->functionAt(To) && !Blocks.empty() && Blocks.front() <= At)
      All.push_back({upper_bound(Blocks, At)[-1], To, At, false});
  return All;
}

std::vector<Edge> dissent::callsOf(CodeSite Site, size_t Most) {
  constexpr uint8_t Call = 0xe8, TailCall = 0xe9;
  constexpr uint32_t Size = 5;
  uint32_t Start = Site.function()->Address, Base = Site.In->text().Address;
  // Decoding all the code would take seconds, so the bytes say where to.
  ArrayRef<uint8_t> Bytes = Site.In->code(Site.In->text());
  std::set<uint32_t> Callers;
  for (uint32_t At = 0; At + Size <= Bytes.size() && Callers.size() <= Most;
       ++At)
    if (Base + At + Size + support::endian::read32le(&Bytes[At + 1]) == Start &&
        is_contained({Call, TailCall}, Bytes[At]))
      if (const Image::Range *Caller = Site.In->functionAt(Base + At))
        Callers.insert(Caller->Address);
  std::vector<Edge> All;
  for (uint32_t Caller : Callers)
    copy_if(callsIn({Site.In, Caller}), std::back_inserter(All),
            [&](const Edge &Each) { return Each.To == Start; });
  return All.size() > Most ? std::vector<Edge>() : All;
}

/// By what two blocks compare and call, where one leads to the other: the
/// blocks. Registers, spills and layout differ between two builds, and these
/// seldom do.
static std::map<uint64_t, std::set<uint32_t>> stepsOf(CodeSite Site) {
  DecodedFunction Decoded =
      Disassembler::get().decode(*Site.In, *Site.function());
  std::vector<uint32_t> Blocks = blocksOf(*Site.In, *Site.function(), Decoded);
  std::map<uint64_t, std::set<uint32_t>> Steps;
  if (Blocks.empty())
    return Steps;
  DenseMap<uint32_t, uint64_t> Marks;
  for (auto [At, Number] : Decoded.Comparisons)
    Marks[upper_bound(Blocks, At)[-1]] += scramble(Number);
  for (const Edge &Call : callsIn(Site))
    Marks[Call.From] += hashOfName({Site.In, Call.To});
  DenseMap<uint32_t, SmallVector<uint32_t, 2>> Next;
  for (const Edge &Each : edgesOf(Site))
    Next[Each.From].push_back(Each.To);
  for (auto [From, Mark] : Marks) {
    constexpr size_t MostPassed = 8;
    SetVector<uint32_t> Reached(from_range, Next.lookup(From));
    for (size_t Index = 0; Index < std::min(Reached.size(), MostPassed);
         ++Index)
      if (auto To = Marks.find(Reached[Index]); To == Marks.end())
        Reached.insert_range(Next.lookup(Reached[Index]));
      else
        Steps[scramble(Mark) + To->second].insert({From, To->first});
  }
  return Steps;
}

std::vector<uint32_t> dissent::findNewBlocks(CodeSite New, CodeSite Old) {
  // A step that is taken all over the function says nothing of a place.
  constexpr size_t MostBlocks = 6;
  auto Before = stepsOf(Old);
  std::vector<uint32_t> Blocks;
  for (const auto &[Step, Own] : stepsOf(New))
    if (Own.size() <= MostBlocks && Own.size() != Before[Step].size())
      append_range(Blocks, Own);
  return Blocks;
}

bool dissent::dominates(CodeSite Earlier, CodeSite Block) {
  ArrayRef<Jump> Jumps = jumpsAround(Block);
  SmallVector<uint32_t> InTables = targetsOfTables(Jumps);
  SmallVector<uint32_t> Left = {Block.function()->Address};
  DenseSet<uint32_t> Seen;
  while (!Left.empty()) {
    uint32_t Start = Left.pop_back_val();
    const Jump *End = partition_point(
        Jumps, [&](const Jump &Each) { return Each.Address < Start; });
    if (Start - Block.function()->Address >= Block.function()->Size ||
        End == Jumps.end() || !Seen.insert(Start).second)
      continue;
    auto Passes = [&](CodeSite Site) {
      return Start <= Site.Address && Site.Address <= End->Address;
    };
    if (Passes(Block) && (!Passes(Earlier) || Earlier.Address > Block.Address))
      return false;
    if (Passes(Earlier) || End->IsReturn)
      continue;
    append_range(Left,
                 End->Target ? ArrayRef(End->Target) : ArrayRef(InTables));
    if (End->IsConditional)
      Left.push_back(End->Next);
  }
  return true;
}

Patches dissent::closeBlock(CodeSite Block) {
  constexpr uint8_t Nop = 0x90, ShortJump = 0xeb, NearJump = 0xe9;
  Patches Result;
  for (const Jump &Each : jumpsAround(Block)) {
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
