//===- Coverage.cpp - Which blocks of the compiler have run ---------------===//

#include "toolchain/coverage/Coverage.h"
#include "program/Files.h"
#include "toolchain/Compiler.h"
#include "toolchain/binary/Blocks.h"
#include "toolchain/binary/Comparisons.h"
#include "toolchain/preload/Callers.h"
#include "llvm/Support/xxhash.h"
#include <link.h>
#include <unistd.h>

using namespace dissent;

/// The one that begin() was called on, for the signal handler.
static Coverage *Active = nullptr;

/// Zeroed memory that later forks share, and through \p File other programs.
template <typename T> static T *share(size_t Count, int *File = nullptr) {
  size_t Size = Count * sizeof(T);
  bool Failed =
      File && ((*File = memfd_create("dissent-coverage", MFD_CLOEXEC)) < 0 ||
               ftruncate(*File, off_t(Size)));
  void *Memory = Failed ? MAP_FAILED
                        : mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                               MAP_SHARED | (File ? 0 : MAP_ANONYMOUS),
                               File ? *File : -1, 0);
  if (Memory == MAP_FAILED)
    giveUp(Twine("cannot share memory: ") + std::strerror(errno));
  return static_cast<T *>(Memory);
}

uint8_t *dissent::loadedAddress(CodeSite Site) {
  for (const link_map *Each = _r_debug.r_map; Each; Each = Each->l_next)
    if (sys::fs::equivalent(*Each->l_name ? Each->l_name : "/proc/self/exe",
                            Site.In->path()))
      return std::bit_cast<uint8_t *>(Each->l_addr + Site.Address);
  return nullptr;
}

std::vector<CodePages> dissent::layOutCode(ArrayRef<const Image *> Images) {
  std::vector<CodePages> All;
  uint32_t Offset = 0;
  for (const Image *Each : Images) {
    uint32_t Start = alignDown(Each->text().Address, CodePageSize),
             Size = alignTo(Each->text().Address + Each->text().Size,
                            CodePageSize) -
                    Start;
    All.push_back({Start, Size, uint32_t(Each->fileOffset(Start)), Offset});
    Offset += Size;
  }
  return All;
}

std::string dissent::buildIdOf(ArrayRef<const Image *> Images) {
  std::string All = join(map_range(Images, std::mem_fn(&Image::id)), "-");
  return Images.size() == 1
             ? All
             : utohexstr(xxh3_64bits(All), /*LowerCase=*/true, 16);
}

Expected<std::unique_ptr<Coverage>> Coverage::open(const Compiler &Tools) {
  Expected<std::vector<const Image *>> Images = Tools.images();
  if (!Images)
    return Images.takeError();
  std::unique_ptr<Coverage> New(new Coverage);
  New->BuildId = buildIdOf(*Images);
  const Image &First = *Images->front();
  bool InProcess = Tools.can(Capability::InProcess);
  if (std::optional<Image::Range> Own = First.section("__sancov_cntrs");
      Own && InProcess)
    New->Counters = {loadedAddress({&First, Own->Address}), Own->Size};
  // The handler itself would be among the code that traps.
  else if (InProcess && sys::fs::equivalent(First.path(), "/proc/self/exe"))
    return failure("LLVM is linked statically, and has no coverage built in");
  else if (Error E = New->setBreakpoints(*Images))
    return E;
  size_t Count = std::max(New->Counters.size(), New->Offsets.size());
  New->Reached = {share<std::atomic<bool>>(Count), Count};
  New->Total = share<std::atomic<uint32_t>>(1);

  // A debugger, an emulator or a security policy may not play along.
  Compiled Run = Tools.withTimeout(60).withCoverage(New.get()).optimize(
      "define void @f() { ret void }", {"verify"});
  Discovery Found = New->takeDiscovery();
  if (!Run.succeeded() || Found.Blocks.empty())
    return failure("breakpoints do not work here" +
                   (Run.succeeded() ? "" : " (" + Run.Signature + ")"));
  New->forget(Found.Blocks);
  return New;
}

Error Coverage::setBreakpoints(ArrayRef<const Image *> Images) {
  std::vector<CodePages> Layout = layOutCode(Images);
  size_t Size = Layout.back().OffsetInCopy + Layout.back().Size;
  Copy = {share<uint8_t>(Size, &CopyFile), Size};
  for (auto [Each, Pages] : zip(Images, Layout)) {
    ArrayRef<uint8_t> Real = Each->code({Pages.Address, Pages.Size});
    uint8_t *Own = &Copy[Pages.OffsetInCopy];
    copy(Real, Own);
    for (uint32_t Address : indexBlocks(*Each)) {
      Own[Address - Pages.Address] = Int3;
      Offsets.push_back(Pages.OffsetInCopy + Address - Pages.Address);
    }
    Parts.push_back(
        {Each,
         {Pages, loadedAddress({Each, Pages.Address}), Real.data(), Own}});
  }
  // The pages stay in the file. Unmapped, they do not count as ours twice.
  madvise(Copy.data(), Size, MADV_DONTNEED);
  return Offsets.empty() ? failure("the compiler's code has no blocks")
                         : Error::success();
}

std::unique_ptr<Coverage>
Coverage::watchApart(ArrayRef<uint32_t> Blocks) const {
  std::unique_ptr<Coverage> New(new Coverage);
  New->BuildId = BuildId;
  New->Offsets = Offsets;
  New->Reached = {share<std::atomic<bool>>(blockCount()), blockCount()};
  New->Total = share<std::atomic<uint32_t>>(1);
  New->Copy = {share<uint8_t>(Copy.size(), &New->CopyFile), Copy.size()};
  // The rest stays a hole in the file, which a tool does not map.
  madvise(New->Copy.data(), Copy.size(), MADV_NOHUGEPAGE);
  std::vector<bool> IsWatched(Copy.size() / CodePageSize);
  // A block's comparison may lie on a later page than its start.
  for (uint32_t Block : Blocks)
    for (uint32_t Page = alignDown(Offsets[Block], CodePageSize);
         Page < (Block + 1 < blockCount() ? Offsets[Block + 1] : Copy.size());
         Page += CodePageSize)
      IsWatched[Page / CodePageSize] = true;
  for (const Part &Each : Parts) {
    MappedCode Code = Each.Code;
    Code.Copy = &New->Copy[Code.Pages.OffsetInCopy];
    for (uint32_t At = 0; At < Code.Pages.Size; At += CodePageSize)
      if (Code.Running ||
          IsWatched[(Code.Pages.OffsetInCopy + At) / CodePageSize])
        std::copy_n(Code.Real + At, CodePageSize, Code.Copy + At);
    New->Parts.push_back({Each.In, Code});
  }
  New->forget(Blocks);
  return New;
}

Coverage::~Coverage() {
  munmap(Reached.data(), Reached.size());
  munmap(Total, sizeof(*Total));
  munmap(Own, Own ? sizeof(Tally) : 0);
  munmap(Copy.data(), Copy.size());
  close(CopyFile);
  close(TallyFile);
}

const Coverage::Part &Coverage::partAt(uint32_t Offset) const {
  return partition_point(Parts, [&](const Part &Each) {
    return Each.Code.Pages.OffsetInCopy <= Offset;
  })[-1];
}

CodeSite Coverage::siteAt(uint32_t Offset) const {
  const Part &Holder = partAt(Offset);
  return {Holder.In,
          Offset - Holder.Code.Pages.OffsetInCopy + Holder.Code.Pages.Address};
}

CodeSite Coverage::siteOf(uint32_t Block) const {
  return siteAt(Offsets[Block]);
}

iota_range<uint32_t> Coverage::blocksIn(const Image &In,
                                        Image::Range Code) const {
  const CodePages &Pages = find_if(Parts, [&](const Part &Each) {
                             return Each.In == &In;
                           })->Code.Pages;
  auto At = [&](uint32_t Address) {
    return uint32_t(
        lower_bound(Offsets, Pages.OffsetInCopy +
                                 std::clamp(Address, Pages.Address,
                                            Pages.Address + Pages.Size) -
                                 Pages.Address) -
        Offsets.begin());
  };
  return seq(At(Code.Address), At(Code.Address + Code.Size));
}

void Coverage::prepareFork() {
  if (std::exchange(Owner, getpid()) != getpid())
    Own = share<Tally>(1, &TallyFile);
}

Discovery Coverage::takeDiscovery() {
  prepareFork();
  Discovery Found;
  StringRef Credits(Own->Names, Own->NamesSize), Name;
  size_t CreditedUpTo = 0;
  for (auto [Index, Hit] : enumerate(ArrayRef(Own->Hits, Own->Count))) {
    if (Index >= CreditedUpTo) {
      std::tie(Name, Credits) = Credits.split('\0');
      if (Name.consumeInteger(10, CreditedUpTo) || !Name.consume_front(" "))
        CreditedUpTo = Own->Count;
    }
    if (uint32_t Block =
            hasSites() ? lower_bound(Offsets, Hit.Offset) - Offsets.begin()
                       : Hit.Offset;
        Block < blockCount() && (!hasSites() || Offsets[Block] == Hit.Offset) &&
        (markReached(Block) || Own->repeats(Hit.Offset))) {
      Found.Blocks.push_back(Block);
      Found.Functions.push_back(Name.str());
      if (Own->KeepsCallers)
        Found.Callers.emplace_back();
      if (Own->KeepsCallers && Index < std::size(Own->Callers))
        for (uint32_t Call :
             ArrayRef(Own->Callers[Index]).take_while([](uint32_t At) {
               return At;
             }))
          Found.Callers.back().push_back(siteAt(Call));
    }
  }
  Own->KeepsCallers = false;
  Own->Count = Own->Credited = Own->NamesSize = Own->Rearmed = 0;
  return Found;
}

void Coverage::keepCallers() {
  prepareFork();
  Own->KeepsCallers = hasSites();
}

void Coverage::forget(ArrayRef<uint32_t> Blocks) {
  for (uint32_t Block : Blocks) {
    *Total -= Reached[Block].exchange(false);
    if (hasSites())
      Copy[Offsets[Block]] = Int3;
  }
}

void Coverage::forgetAll() {
  for (uint32_t Block = 0; Block < Reached.size(); ++Block)
    if (Reached[Block].load(std::memory_order_relaxed))
      forget(Block);
  // Otherwise the pages of each back end in turn would stay mapped here.
  madvise(Copy.data(), Copy.size(), MADV_DONTNEED);
}

void Coverage::repeat(ArrayRef<uint32_t> Blocks) {
  prepareFork();
  Blocks = Blocks.take_front(std::size(Own->Repeated));
  Own->RepeatedCount = Blocks.size();
  std::sort(Own->Repeated,
            transform(Blocks, Own->Repeated,
                      [&](uint32_t Block) { return Offsets[Block]; }));
}

bool Coverage::markReached(uint32_t Block) {
  bool IsNew = !Reached[Block].exchange(true);
  *Total += IsNew;
  return IsNew;
}

std::string Coverage::save() const {
  std::string Bits(divideCeil(Reached.size(), 8), '\0');
  for (size_t Block = 0; Block < Reached.size(); ++Block)
    if (Reached[Block].load(std::memory_order_relaxed))
      Bits[Block / 8] = char(Bits[Block / 8] | 1 << Block % 8);
  return Bits;
}

void Coverage::restore(StringRef Bits) {
  if (Bits.size() != divideCeil(Reached.size(), 8))
    return;
  for (size_t Block = 0; Block < Reached.size(); ++Block)
    if ((Bits[Block / 8] >> Block % 8 & 1) && markReached(Block) && hasSites())
      disarm(Offsets[Block]);
}

void Coverage::disarm(uint32_t Offset) {
  const MappedCode &Code = partAt(Offset).Code;
  Copy[Offset] = Code.Real[Offset - Code.Pages.OffsetInCopy];
}

bool Coverage::hasGoneOneWay(uint32_t Block) const {
  if (!hasSites())
    return false;
  CodeSite Site = siteOf(Block);
  return any_of(choicesAfter(Site), [&](uint32_t Address) {
    return any_of(blocksIn(*Site.In, {Address, 1}),
                  [&](uint32_t Next) { return !Reached[Next]; });
  });
}

bool Coverage::watchComparisons(ArrayRef<uint32_t> Blocks) {
  prepareFork();
  for (uint32_t Block : Blocks) {
    if (Own->WatchCount == std::size(Own->Watched))
      break;
    CodeSite Site = siteOf(Block);
    std::optional<CodeComparison> Found = comparisonOf(Site);
    if (!Found)
      continue;
    Found->Offset += Offsets[Block] - Site.Address;
    // If the block only falls through to it, it is another block's.
    if (Block + 1 < blockCount() && Found->Offset >= Offsets[Block + 1])
      continue;
    Own->Watched[Own->WatchCount++] = *Found;
    Copy[Found->Offset] = Int3;
  }
  return Own->WatchCount;
}

std::vector<CodeComparison> Coverage::takeComparisons() {
  std::vector<CodeComparison> Run;
  for (const CodeComparison &Each :
       ArrayRef(Own->Watched, std::exchange(Own->WatchCount, 0)))
    if (Each.HasRun)
      Run.push_back(Each);
    // One that starts a block has no more than that block's breakpoint.
    else if (!binary_search(Offsets, Each.Offset))
      disarm(Each.Offset);
  return Run;
}

void Coverage::onTrap(int Signal, siginfo_t *, void *Context) {
  for (const Part &Each : Active->Parts)
    if (takeTrap(Context, Each.Code, *Active->Own)) {
      noteCallers(*Active->Own, [](uintptr_t Address) -> uint32_t {
        for (const Part &Holder : Active->Parts)
          if (uint32_t Offset = Holder.Code.offsetOf(Address))
            return Offset;
        return 0;
      });
      return;
    }
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

void Coverage::watchTraps() {
  Active = this;
  struct sigaction Action = {};
  Action.sa_sigaction = onTrap;
  // On its own stack, in case the compiler has all but used up the other.
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &Action, nullptr);
}

/// Addresses for a mapping like \p Code. With the same alignment, moving it
/// there moves whole page tables.
static uint8_t *roomFor(const MappedCode &Code) {
  constexpr uintptr_t TableSpan = 2 << 20;
  auto *Room = static_cast<uint8_t *>(mmap(nullptr, Code.Pages.Size + TableSpan,
                                           PROT_NONE,
                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return Room + uintptr_t(Code.Running - Room) % TableSpan;
}

/// Moves the code that runs to \p Out, and \p In to its place.
static void exchangeCode(const MappedCode &Code, void *Out, void *In) {
  void *Place = Code.Running;
  size_t Size = Code.Pages.Size;
  for (auto [From, To] : {std::pair(Place, Out), {In, Place}})
    if (mremap(From, Size, Size, MREMAP_MAYMOVE | MREMAP_FIXED, To) != To)
      std::_Exit(1);
  // Nothing else may take the room meanwhile.
  mmap(In, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

void Coverage::begin() {
  watchTraps();
  fill(Counters, 0);
  for (Part &Each : Parts) {
    if (!Each.RealAside) {
      Each.RealAside = roomFor(Each.Code);
      Each.CopyAside =
          mmap(roomFor(Each.Code), Each.Code.Pages.Size, PROT_READ | PROT_EXEC,
               MAP_SHARED | MAP_FIXED, CopyFile, Each.Code.Pages.OffsetInCopy);
    }
    exchangeCode(Each.Code, Each.RealAside, Each.CopyAside);
  }
}

void Coverage::end() {
  for (auto [Block, Count] : enumerate(Counters))
    if (Count && !Reached[Block])
      Own->add({uint32_t(Block)});
  for (const Part &Each : Parts)
    exchangeCode(Each.Code, Each.CopyAside, Each.RealAside);
}

void Coverage::credit(StringRef Function) {
  creditUpTo(Own->Count, Function);
  if (Own->RepeatedCount)
    for (const Part &Each : Parts)
      rearm(Each.Code, *Own);
  Own->Rearmed = Own->Count;
}

/// What follows "on" in a line of -debug-pass-manager is "f (3 instructions)",
/// "(f) (1 node)", "(f, g) (2 nodes)" or "loop %l in function f". With
/// -opt-bisect-limit, it is "function (f)".
static StringRef functionInLog(StringRef Line) {
  StringRef Unit = Line.rsplit(" on ").second.trim();
  if (Unit.contains(" in function "))
    return Unit.split(" in function ").second;
  Unit.consume_front("function ");
  return Unit.split(" (").first.split(", ").first.trim("()");
}

std::string Coverage::creditByLog(StringRef Errors) {
  std::string Rest;
  StringRef Function;
  uint32_t Count = Own->Credited;
  for (StringRef Left = Errors; !Left.empty();) {
    StringRef Line = Left.take_front(Left.split('\n').first.size() + 1);
    Left = Left.drop_front(Line.size());
    if (!Line.starts_with("Running pass: ") && !Line.starts_with("BISECT: ")) {
      Rest += Line.starts_with("Skipping pass: ") ? "" : Line;
      continue;
    }
    while (Count < Own->Count &&
           Own->Hits[Count].Logged < Errors.size() - Left.size())
      ++Count;
    creditUpTo(Count, std::exchange(Function, functionInLog(Line)));
  }
  credit(Function);
  return Rest;
}

void Coverage::creditUpTo(uint32_t Count, StringRef Function) {
  if (std::exchange(Own->Credited, Count) == Count)
    return;
  // Not with LLVM's own code, which may be what is being watched.
  std::string Entry = std::to_string(Count) + " " + Function.str() + '\0';
  if (Own->NamesSize + Entry.size() > sizeof(Own->Names))
    return;
  copy(Entry, Own->Names + Own->NamesSize);
  Own->NamesSize += Entry.size();
}
