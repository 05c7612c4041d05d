//===- Blocks.cpp - The basic blocks of machine code ----------------------===//

#include "toolchain/binary/Blocks.h"
#include "program/Choices.h"
#include "program/Files.h"
#include "toolchain/binary/Disassembler.h"
#include "toolchain/binary/Names.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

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
  StringRef Name = symbolOf(Function);
  // One more lambda renumbers those after it.
  return Name.contains("$_") || Name.contains("Ul")
             ? xxh3_64bits(plainName(Name.str()))
             : xxh3_64bits(Name.split('.').first);
}

std::vector<uint64_t> dissent::hashFunctions(const Image &Code, bool ByNames) {
  // Raise the number with any change to the hash, or to the names in it.
  return cached<uint64_t>(
      "hashes-6-" + Code.id() + (ByNames ? "-named" : ""), [&] {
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
  if (!is_sorted(Blocks))
    sort(Blocks);
  Blocks.erase(unique(Blocks), Blocks.end());
  return Blocks;
}

std::vector<uint32_t> dissent::indexBlocks(const Image &Code) {
  return cached<uint32_t>("blocks-1-" + Code.id(),
                          [&] { return findBlocks(Code); });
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

std::vector<CodeEdge> dissent::edgesOf(CodeSite Site) {
  DecodedFunction Decoded =
      Disassembler::get().decode(*Site.In, *Site.function());
  std::vector<uint32_t> Blocks = blocksOf(*Site.In, *Site.function(), Decoded);
  SmallVector<uint32_t> InTables = targetsOfTables(Decoded.Jumps);
  DenseSet<uint32_t> Usual;
  for (uint32_t Block : Blocks)
    if (!failsAssertion({Site.In, Block}))
      Usual.insert(Block);
  std::vector<CodeEdge> All;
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

std::vector<CodeEdge> dissent::callsIn(CodeSite Site) {
  static std::map<const Image *, DenseMap<uint32_t, uint32_t>> Stubs;
  auto [Own, IsNew] = Stubs.try_emplace(Site.In);
  if (IsNew)
    Own->second = Disassembler::get().readStubs(*Site.In);
  DecodedFunction Decoded =
      Disassembler::get().decode(*Site.In, *Site.function());
  std::vector<uint32_t> Blocks = blocksOf(*Site.In, *Site.function(), Decoded);
  std::vector<CodeEdge> All;
  for (auto [At, Target] : Decoded.Calls)
    if (uint32_t To = Own->second.lookup_or(Target, Target);
        Site.In->functionAt(To) && !Blocks.empty() && Blocks.front() <= At)
      All.push_back({upper_bound(Blocks, At)[-1], To, At, false});
  return All;
}

std::vector<CodeSite> dissent::rewritesIn(CodeSite Block) {
  static std::map<const Image::Range *, std::vector<CodeEdge>> Known;
  constexpr size_t MostKept = 4096;
  if (Known.size() == MostKept)
    Known.clear();
  auto [Calls, IsNew] = Known.try_emplace(Block.function());
  if (IsNew)
    copy_if(
        callsIn(Block), std::back_inserter(Calls->second),
        [&](const CodeEdge &Call) { return rewritesIR({Block.In, Call.To}); });
  std::vector<CodeSite> Own;
  for (const CodeEdge &Call : Calls->second)
    if (Call.From == Block.Address)
      Own.push_back({Block.In, Call.At});
  return Own;
}

DenseMap<uint32_t, SmallVector<uint32_t>>
dissent::referencesTo(const Image &Code, ArrayRef<uint32_t> Functions) {
  constexpr uint8_t Call = 0xe8, TailCall = 0xe9, Lea = 0x8d, ModAndBase = 0xc7,
                    FromHere = 5;
  constexpr uint32_t Size = 5;
  DenseMap<uint32_t, SmallVector<uint32_t>> All;
  for (uint32_t Function : Functions)
    All.try_emplace(Function);
  // Decoding all the code would take seconds, so the bytes say where to.
  ArrayRef<uint8_t> Bytes = Code.code(Code.text());
  uint32_t Base = Code.text().Address;
  for (uint32_t At = 1; At + Size <= Bytes.size() && !All.empty(); ++At)
    if (Bytes[At] == Call || Bytes[At] == TailCall ||
        (Bytes[At - 1] == Lea && (Bytes[At] & ModAndBase) == FromHere))
      if (uint32_t To =
              Base + At + Size + support::endian::read32le(&Bytes[At + 1]);
          To - Base < Bytes.size() && All.contains(To) &&
          Code.functionAt(Base + At))
        All[To].push_back(Base + At);
  return All;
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
  for (const CodeEdge &Call : callsIn(Site))
    Marks[Call.From] += hashOfName({Site.In, Call.To});
  DenseMap<uint32_t, SmallVector<uint32_t, 2>> Next;
  for (const CodeEdge &Each : edgesOf(Site))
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
