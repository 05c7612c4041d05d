//===- Coverage.cpp - Which blocks of the linked LLVM have run ------------===//

#include "toolchain/coverage/Coverage.h"
#include "program/Files.h"
#include "toolchain/coverage/BlockIndex.h"
#include "toolchain/process/Process.h"

#include "llvm-c/Core.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Process.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

using namespace dissent;

static constexpr uint8_t Int3 = 0xcc;

struct Coverage::Tally {
  uint32_t BlockCount, Credited, NamesSize;
  /// Each name ends in a null byte.
  std::array<char, 1 << 14> Names;
  std::array<uint32_t, 1 << 20> Blocks;
};

/// The one that begin() was called on, for the signal handler.
static Coverage *Active = nullptr;

/// Zeroed memory that later forks share.
template <typename T> static T *share(size_t Count = 1) {
  void *Memory = mmap(nullptr, Count * sizeof(T), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Memory == MAP_FAILED)
    giveUp(Twine("cannot share memory: ") + std::strerror(errno));
  return static_cast<T *>(Memory);
}

static const link_map *libraryOf(void (*Code)()) {
  Dl_info Symbol;
  void *Library = nullptr;
  dladdr1(reinterpret_cast<void *>(Code), &Symbol, &Library, RTLD_DL_LINKMAP);
  return static_cast<const link_map *>(Library);
}

static void callIntoLLVM() { LLVMGetVersion(nullptr, nullptr, nullptr); }

Expected<std::unique_ptr<Coverage>> Coverage::open(void (*Code)()) {
  // Taking an LLVM function's address here could give a stub in this program.
  const link_map *Library = libraryOf(
      Code ? Code
           : reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, "LLVMGetVersion")));
  if (!Library)
    Library = libraryOf(callIntoLLVM);
  bool IsStatic = !*Library->l_name;
  StringRef Path = IsStatic ? "/proc/self/exe" : Library->l_name;
  auto File = object::ObjectFile::createObjectFile(Path);
  if (!File)
    return File.takeError();

  std::unique_ptr<Coverage> New(new Coverage);
  New->BuildId = buildIdOf(*File->getBinary());
  uint64_t Page = sys::Process::getPageSizeEstimate(), CodeAddress = 0;
  for (object::SectionRef Section : File->getBinary()->sections()) {
    auto Loaded = [&](uint64_t Address) {
      return std::bit_cast<uint8_t *>(Library->l_addr + Address);
    };
    std::optional<StringRef> Name = expectedToOptional(Section.getName());
    uint64_t Start = Section.getAddress(), Size = Section.getSize();
    if (Name == "__sancov_cntrs")
      New->Counters = {Loaded(Start), Size};
    if (Name == ".text")
      New->Code = {Loaded(CodeAddress = alignDown(Start, Page)),
                   Loaded(alignTo(Start + Size, Page))};
  }
  if (New->Counters.empty()) {
    // The handler itself would be among the code that traps.
    if (IsStatic)
      return failure("LLVM is linked statically, and has no coverage built in");
    if (Error E = indexBlocks(*File->getBinary()).moveInto(New->Offsets))
      return E;
    for (uint32_t &Offset : New->Offsets)
      Offset -= CodeAddress;
    if (Error E = New->setBreakpoints())
      return E;
  }
  size_t Count = std::max(New->Counters.size(), New->Offsets.size());
  New->Reached = {share<std::atomic<bool>>(Count), Count};
  New->Total = share<std::atomic<uint32_t>>();

  // A debugger, an emulator or a security policy may not play along.
  New->prepareFork();
  ProcessResult Trial = runForked(
      [&] {
        New->begin();
        (Code ? Code : callIntoLLVM)();
        New->end();
        return 0;
      },
      {});
  Discovery Found = New->takeDiscovery();
  if (!Trial.succeeded() || Found.Blocks.empty())
    return failure("breakpoints do not work here (" + Trial.describe() + ")");
  New->forget(Found.Blocks);
  return New;
}

Error Coverage::setBreakpoints() {
  PatchedFile = memfd_create("dissent-breakpoints", MFD_CLOEXEC);
  void *Copy = PatchedFile < 0 || ftruncate(PatchedFile, off_t(Code.size()))
                   ? MAP_FAILED
                   : mmap(nullptr, Code.size(), PROT_READ | PROT_WRITE,
                          MAP_SHARED, PatchedFile, 0);
  if (Copy == MAP_FAILED)
    return failure(Twine("cannot copy LLVM's code: ") + std::strerror(errno));
  Patched = static_cast<uint8_t *>(Copy);
  std::memcpy(Patched, Code.data(), Code.size());
  FirstBytes.reserve(Offsets.size());
  for (uint32_t Offset : Offsets)
    FirstBytes.push_back(std::exchange(Patched[Offset], Int3));
  // The pages stay in the file. Unmapped, they do not count as ours twice.
  madvise(Patched, Code.size(), MADV_DONTNEED);
  return Error::success();
}

Coverage::~Coverage() {
  munmap(Reached.data(), Reached.size());
  munmap(Total, sizeof(*Total));
  munmap(Own, Own ? sizeof(Tally) : 0);
  munmap(Patched, Patched ? Code.size() : 0);
  close(PatchedFile);
}

void Coverage::prepareFork() {
  if (std::exchange(Owner, getpid()) != getpid())
    Own = share<Tally>();
}

Discovery Coverage::takeDiscovery() {
  prepareFork();
  Discovery Found{{Own->Blocks.begin(), Own->Blocks.begin() + Own->BlockCount}};
  for (StringRef Name :
       split(StringRef(Own->Names.data(), Own->NamesSize), '\0'))
    if (!Name.empty() && !is_contained(Found.Functions, Name))
      Found.Functions.push_back(Name.str());
  Own->BlockCount = Own->Credited = Own->NamesSize = 0;
  return Found;
}

void Coverage::forget(ArrayRef<uint32_t> Blocks) {
  for (uint32_t Block : Blocks) {
    *Total -= Reached[Block].exchange(false);
    if (Patched)
      Patched[Offsets[Block]] = Int3;
  }
}

bool Coverage::markReached(uint32_t Block) {
  if (Patched)
    Patched[Offsets[Block]] = FirstBytes[Block];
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
  if (Bits.size() == divideCeil(Reached.size(), 8))
    for (size_t Block = 0; Block < Reached.size(); ++Block)
      if (Bits[Block / 8] >> Block % 8 & 1)
        markReached(Block);
}

void Coverage::reach(uint32_t Block) {
  if (markReached(Block) && Own->BlockCount < Own->Blocks.size())
    Own->Blocks[Own->BlockCount++] = Block;
}

void Coverage::onTrap(int Signal, siginfo_t *, void *Context) {
#ifdef __x86_64__
  greg_t &Next = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  uint64_t Offset = Next - 1 - std::bit_cast<greg_t>(Active->Code.data());
  const std::vector<uint32_t> &Offsets = Active->Offsets;
  if (auto Block = lower_bound(Offsets, Offset);
      Block != Offsets.end() && *Block == Offset) {
    Active->reach(Block - Offsets.begin());
    --Next;
    return;
  }
#endif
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

/// Addresses for a mapping like \p Like. With the same alignment, moving it
/// there moves whole page tables.
static uint8_t *roomFor(ArrayRef<uint8_t> Like) {
  constexpr uintptr_t TableSpan = 2 << 20;
  auto *Room =
      static_cast<uint8_t *>(mmap(nullptr, Like.size() + TableSpan, PROT_NONE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return Room + uintptr_t(Like.data() - Room) % TableSpan;
}

/// Moves the code that runs to \p Out, and \p In to its place.
static void exchangeCode(ArrayRef<uint8_t> Code, void *Out, void *In) {
  void *Place = const_cast<uint8_t *>(Code.data());
  for (auto [From, To] : {std::pair(Place, Out), {In, Place}})
    if (mremap(From, Code.size(), Code.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
               To) != To)
      std::_Exit(1);
  // Nothing else may take the room meanwhile.
  mmap(In, Code.size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
       0);
}

void Coverage::begin() {
  watchTraps();
  fill(Counters, 0);
  if (!Patched)
    return;
  if (!RealAside) {
    RealAside = roomFor(Code);
    PatchedAside = mmap(roomFor(Code), Code.size(), PROT_READ | PROT_EXEC,
                        MAP_SHARED | MAP_FIXED, PatchedFile, 0);
  }
  exchangeCode(Code, RealAside, PatchedAside);
}

void Coverage::end() {
  for (auto [Block, Count] : enumerate(Counters))
    if (Count)
      reach(Block);
  if (Patched)
    exchangeCode(Code, PatchedAside, RealAside);
}

void Coverage::credit(StringRef Function) {
  if (std::exchange(Own->Credited, Own->BlockCount) == Own->BlockCount ||
      Own->NamesSize + Function.size() >= Own->Names.size())
    return;
  *copy(Function, Own->Names.begin() + Own->NamesSize) = '\0';
  Own->NamesSize += Function.size() + 1;
}
