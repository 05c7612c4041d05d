//===- Focus.cpp - The part of the compiler that a campaign is about ------===//

#include "fuzzers/campaign/directed/Focus.h"
#include "program/Files.h"
#include "toolchain/PatchLines.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Regex.h"
#include <sys/mman.h>

using namespace dissent;

/// The way to a patch is followed through so many callers, of so many calls.
static constexpr unsigned CallersFollowed = 2, MostCalls = 6;
static constexpr unsigned CalleesFollowed = 2;
/// Matchers count only this near.
static constexpr unsigned NearEnough = 8;

Focus::Member &Focus::join(uint32_t Block) {
  return Members.try_emplace(Block, Member{Members.size()}).first->second;
}

/// The one that holds \p Site.
uint32_t Focus::blockAt(CodeSite Site) const {
  return *Probe->blocksIn(*Site.In, {Site.Address, 1}).end() - 1;
}

/// Adds the blocks of \p Function to which \p NameOf gives a name.
void Focus::add(CodeSite Function, function_ref<CodeName(CodeSite)> NameOf) {
  for (uint32_t Block : Probe->blocksIn(*Function.In, *Function.function()))
    if (CodeName Place = NameOf(Probe->siteOf(Block));
        !Place.Function.empty() && !failsAssertion(Probe->siteOf(Block))) {
      Member &Own = join(Block);
      Own.Distance = 0;
      Own.Function = Place.Function;
      Own.File = Place.File;
      if (Place.Line)
        Own.Lines = {Place.Line};
    }
}

static CodeName orAddress(CodeName Name, CodeSite Function) {
  if (Name.Function.empty())
    Name.Function =
        formatv("{0}+{1:x}", sys::path::filename(Function.In->path()),
                Function.Address);
  return Name;
}

Error Focus::addNamed(const Compiler &Tools, StringRef Pattern) {
  Regex Wanted(Pattern);
  if (std::string Problem; !Wanted.isValid(Problem))
    return failure("'" + Pattern + "' is no regular expression: " + Problem);
  std::vector<const Image *> Images = cantFail(Tools.images());
  for (const Image *Each : Images)
    for (Image::Range Function : Each->functions()) {
      CodeSite Start{Each, Function.Address};
      bool Matches = Wanted.match(nameFunctionAt(Start).Function);
      // To look for what is inlined takes too long in all of LLVM.
      if (Matches ||
          is_contained(
              ArrayRef(Images).take_back(Tools.options().Plugins.size()), Each))
        add(Start, [&](CodeSite Block) {
          CodeName Name = namePlace(Block);
          return Matches || Wanted.match(Name.Function) ? orAddress(Name, Start)
                                                        : CodeName();
        });
    }
  return !Members.empty()
             ? Error::success()
             : failure("no function of the compiler matches '" + Pattern +
                       "'; without debug information, one that is inlined goes "
                       "by its caller's name");
}

static bool isOwnWork(const CodeName &Name) {
  return !Name.IsPlumbing && !listsName(LoadingFunctions, Name.Function);
}

Error Focus::addPlugins(const Compiler &Tools) {
  std::vector<const Image *> Images = cantFail(Tools.images());
  for (const Image *Each :
       ArrayRef(Images).take_back(Tools.options().Plugins.size()))
    for (Image::Range Function : Each->functions()) {
      CodeSite Start{Each, Function.Address};
      if (CodeName Whole = nameFunctionAt(Start);
          isOwnWork(Whole) &&
          (!Whole.Function.empty() || !Each->section(".symtab")))
        // With debug information, a fold that is inlined still has its name.
        add(Start, [&](CodeSite Block) {
          CodeName Name = namePlace(Block);
          return isOwnWork(Name) ? orAddress(Name, Start) : CodeName();
        });
    }
  return Members.empty() ? failure("the plugins have no code of their own")
                         : Error::success();
}

/// Adds the blocks that hold code of the patch's lines.
void Focus::addLines(const Image &In, ArrayRef<LineRow> Rows) {
  if (Rows.empty())
    return;
  std::vector<CodeEdge> Edges = edgesOf({&In, Rows.front().Code.Address});
  for (const LineRow &Row : Rows) {
    const auto *Frame = find_if(Row.Frames, [&](const SourceLine &Each) {
      auto Own = PatchLines.find(Each.Path);
      return Own != PatchLines.end() && Own->second.contains(Each.Number);
    });
    if (Frame == Row.Frames.end() || !Row.Code.Size)
      continue;
    // A row goes on into the next block, if that is of the same line.
    for (uint32_t Block :
         seq_inclusive(blockAt({&In, Row.Code.Address}),
                       blockAt({&In, Row.Code.Address + Row.Code.Size - 1}))) {
      CodeSite Site = Probe->siteOf(Block);
      if (failsAssertion(Site))
        continue;
      Member &Own = join(Block);
      if (std::exchange(Own.Distance, 0)) {
        Own.Function = Frame->Function;
        Own.File = sys::path::filename(Frame->Path);
      }
      if (Own.Function != Frame->Function)
        continue;
      Own.Lines.push_back(Frame->Number);
      // A branch of what is inlined there is no condition that the author
      // wrote.
      if (Frame == Row.Frames.begin() &&
          any_of(Edges, [&](const CodeEdge &Each) {
            return Each.From == Site.Address &&
                   Each.At - Row.Code.Address < Row.Code.Size;
          }))
        Own.LineOfChoice = Frame->Number;
    }
  }
}

/// All of it counts, but the blocks that differ from its form in \p Old are
/// where distances start.
void Focus::addFunction(CodeSite Start, ArrayRef<const Image *> Old) {
  CodeName Whole = orAddress(nameFunctionAt(Start), Start);
  add(Start, [&](CodeSite) { return Whole; });
  std::vector<uint32_t> New;
  for (const Image *Each : Old)
    if (std::optional<CodeSite> Before = findFunction(*Each, Whole.Mangled))
      New = findNewBlocks(Start, *Before);
  for (uint32_t Block : Probe->blocksIn(*Start.In, *Start.function()))
    if (contains(Block) && !New.empty() &&
        !is_contained(New, Probe->siteOf(Block).Address))
      Members[Block].Distance = Far;
}

Error Focus::addPatch(const Compiler &Tools) {
  const CodeChange *Patch = nullptr;
  if (Error E = findCodeChange(Tools).moveInto(Patch))
    return E;
  PatchLines = Patch->Lines;
  // Where one file has line tables and another has not, both count.
  bool HasOwnWork = any_of(Patch->Functions, [](CodeSite Start) {
    return isOwnWork(nameFunctionAt(Start));
  });
  for (auto [Start, Own] : zip(Patch->Functions, Patch->Rows)) {
    if (!PatchLines.empty() && !Own.empty())
      addLines(*Start.In, Own);
    else if (!nameFunctionAt(Start).IsPlumbing || !HasOwnWork)
      addFunction(Start, cantFail(Tools.baseline()->Tools.images()));
  }
  if (Members.empty())
    return failure("no function's code differs from the baseline's; a change "
                   "to tables alone does not show");
  for (CodeSite Start : Patch->Functions)
    measure(Start, CallersFollowed);
  // A function may also change by a constant, or by what is inlined in it.
  for (CodeSite Start : Patch->Functions)
    if (Member &Entry = join(blockAt(Start)); Entry.Distance >= Far)
      Entry.Distance = Near;
  for (unsigned Distance : seq(CalleesFollowed))
    addCallees(Distance);
  return Error::success();
}

/// The blocks that the function at \p Entry reaches without \p Closed.
static DenseSet<uint32_t> reachedWithout(ArrayRef<CodeEdge> Edges,
                                         uint32_t Entry,
                                         const CodeEdge *Closed) {
  DenseSet<uint32_t> Reached = {Entry};
  for (size_t Before = 0;
       std::exchange(Before, Reached.size()) < Reached.size();)
    for (const CodeEdge &Each : Edges)
      if (&Each != Closed && Reached.contains(Each.From))
        Reached.insert(Each.To);
  return Reached;
}

/// What a condition of the patch guards is near it, however many branches lie
/// between: there a program that it lets through by mistake is rewritten. That
/// says less, the more it guards.
static void nearWhatIsGuarded(ArrayRef<CodeEdge> Edges, uint32_t Entry,
                              DenseMap<uint32_t, unsigned> &Distances) {
  constexpr size_t MostBranches = 100;
  auto Branches = make_filter_range(Edges, [&](const CodeEdge &Each) {
    return Each.IsChoice && !Distances.lookup_or(Each.From, 1);
  });
  if (Branches.empty() || range_size(Branches) > MostBranches)
    return;
  DenseSet<uint32_t> All = reachedWithout(Edges, Entry, nullptr);
  for (const CodeEdge &Branch : Branches) {
    DenseSet<uint32_t> Guarded =
        set_difference(All, reachedWithout(Edges, Entry, &Branch));
    for (uint32_t Block : Guarded)
      Distances[Block] =
          std::min(Distances[Block], 1 + Log2_64(Guarded.size()) / 4);
  }
}

/// Adds the other blocks of \p Function as helpers, each with its distance, and
/// those of its callers if they are few.
void Focus::measure(CodeSite Function, unsigned CallersDeep) {
  const Image &In = *Function.In;
  std::vector<CodeEdge> Edges = edgesOf(Function);
  DenseMap<uint32_t, unsigned> Before, After;
  for (uint32_t Block : Probe->blocksIn(In, *Function.function()))
    if (uint32_t Address = Probe->siteOf(Block).Address;
        !failsAssertion({&In, Address}))
      Before[Address] = After[Address] = join(Block).Distance;
  nearWhatIsGuarded(Edges, Function.Address, After);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const CodeEdge &Each : Edges)
      for (auto [Own, Other] : {std::pair(&Before[Each.From], Before[Each.To]),
                                {&After[Each.To], After[Each.From]}})
        if (Other + Each.IsChoice < *Own) {
          *Own = Other + Each.IsChoice;
          Changed = true;
        }
  for (auto [Address, Own] : Before)
    join(blockAt({&In, Address})).Distance = std::min(Own, After[Address]);

  unsigned AtEntry = Before.lookup_or(Function.Address, Far) + 1;
  if (!CallersDeep || AtEntry >= Far)
    return;
  SmallVector<uint32_t> Calls =
      referencesTo(In, Function.Address).lookup(Function.Address);
  for (uint32_t Call : Calls.size() <= MostCalls ? Calls : ArrayRef<uint32_t>())
    if (unsigned &Own = join(blockAt({&In, Call})).Distance; AtEntry < Own) {
      Own = AtEntry;
      measure({&In, In.functionAt(Call)->Address}, CallersDeep - 1);
    }
}

/// What the patch asks of a helper may be what is wrong. Adds those helpers
/// that the blocks at \p Distance call and that few others do, one further.
void Focus::addCallees(unsigned Distance) {
  constexpr size_t MostCallees = 24;
  std::set<CodeSite> Callers;
  for (const auto &[Block, Each] : Members)
    if (CodeSite Site = Probe->siteOf(Block);
        Each.Distance == Distance && Each.IsInCallee == (Distance > 0))
      Callers.insert({Site.In, Site.function()->Address});
  MapVector<const Image *, SetVector<uint32_t>> Callees;
  for (CodeSite Caller : Callers)
    for (const CodeEdge &Call : callsIn(Caller))
      if (uint32_t From = blockAt({Caller.In, Call.From});
          contains(From) && distance(From) == Distance &&
          !contains(blockAt({Caller.In, Call.To})) &&
          isOwnWork(nameFunctionAt({Caller.In, Call.To})))
        Callees[Caller.In].insert(Call.To);
  for (auto &[In, Own] : Callees) {
    auto Calls = referencesTo(*In, Own.getArrayRef());
    // In a shared library, one that seems to have no caller has a stub.
    Own.remove_if([&](uint32_t Callee) {
      return Calls[Callee].empty() || Calls[Callee].size() > MostCalls;
    });
    for (uint32_t Callee : Own.getArrayRef().take_front(MostCallees))
      for (uint32_t Block : Probe->blocksIn(*In, *In->functionAt(Callee)))
        if (!contains(Block) && !failsAssertion(Probe->siteOf(Block))) {
          Member &New = join(Block);
          New.Distance = Distance + 1;
          New.IsInCallee = true;
        }
  }
}

/// How near a program comes to a pattern shows only inside its matcher, which
/// the compiler may not have inlined.
void Focus::addMatchers() {
  std::map<CodeSite, std::vector<CodeEdge>> Calls;
  // It grows meanwhile, as matchers call others.
  for (size_t Next = 0; Next < Members.size(); ++Next) {
    CodeSite Site = Probe->siteOf(Members.begin()[Next].first);
    unsigned Distance = Members.begin()[Next].second.Distance;
    auto [Own, IsNew] = Calls.try_emplace({Site.In, Site.function()->Address});
    if (IsNew)
      Own->second = callsIn(Site);
    for (const CodeEdge &Call : Own->second)
      if (CodeSite Callee{Site.In, Call.To};
          Call.From == Site.Address && Distance <= NearEnough &&
          StringRef(nameFunctionAt(Callee).Function).contains("PatternMatch::"))
        for (uint32_t Block : Probe->blocksIn(*Site.In, *Callee.function())) {
          Member &Inner = join(Block);
          Inner.Distance = std::min(Inner.Distance, std::max(Distance, 1U));
          Inner.IsInMatcher = Inner.Function.empty();
        }
  }
  for (CodeSite Function : make_first_range(Calls))
    for (const CodeEdge &Each : edgesOf(Function))
      if (uint32_t From = blockAt({Function.In, Each.From}),
          To = blockAt({Function.In, Each.To});
          Each.IsChoice && contains(From) && contains(To))
        Members[From].Choices.push_back(To);
}

Expected<Focus> Focus::find(const Compiler &Tools, Coverage &Probe,
                            StringRef Pattern) {
  if (!Probe.hasSites())
    return failure("a build with coverage of its own has no functions to name");
  Focus New;
  New.Probe = &Probe;
  New.IsNamed = !Pattern.empty();
  if (Error E = New.IsNamed                 ? New.addNamed(Tools, Pattern)
                : Tools.baseline()->IsNamed ? New.addPatch(Tools)
                                            : New.addPlugins(Tools))
    return E;
  New.addMatchers();
  void *Shared = mmap(nullptr, New.Members.size(), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Shared == MAP_FAILED)
    return failure(Twine("cannot share memory: ") + std::strerror(errno));
  New.Ran = {static_cast<std::atomic<bool> *>(Shared), New.Members.size()};
  return New;
}

std::vector<uint32_t> Focus::blocks() const {
  return {Members.keys().begin(), Members.keys().end()};
}

void Focus::rearm() const { Probe->forget(blocks()); }

bool Focus::hasBeenReached() const {
  return any_of(Members, [&](const auto &Each) {
    return !Each.second.Distance && Ran[Each.second.Number];
  });
}

bool Focus::isFrontier(uint32_t Block) const {
  return any_of(at(Block).Choices,
                [&](uint32_t Next) { return !hasRun(Next); });
}

std::vector<uint32_t> Focus::decisiveBlocks() const {
  std::vector<uint32_t> Blocks;
  for (const auto &[Block, Each] : Members)
    if (hasRun(Block) &&
        (Each.Distance <= Near || (Each.Distance < Far && isFrontier(Block))))
      Blocks.push_back(Block);
  sort(Blocks, [&](uint32_t A, uint32_t B) {
    return std::pair(distance(A), A) < std::pair(distance(B), B);
  });
  return Blocks;
}

std::vector<Focus::Share> Focus::shares() const {
  // A static opt and llc each have a copy, and the one that ran more counts.
  std::map<std::pair<StringRef, const Image *>, Share> Copies;
  std::map<StringRef, std::set<unsigned>> LinesRun;
  for (const auto &[Block, Each] : Members) {
    if (Each.Function.empty())
      continue;
    Share &Own = Copies[{Each.Function, Probe->siteOf(Block).In}];
    Own.Function = Each.Function;
    ++Own.Blocks;
    Own.Ran += hasRun(Block);
    if (Each.Lines.empty() || (!Own.File.empty() && Own.File != Each.File))
      continue;
    Own.File = Each.File;
    (hasRun(Block) ? LinesRun[Each.Function] : Own.Lines)
        .insert(Each.Lines.begin(), Each.Lines.end());
    if (Each.LineOfChoice && hasRun(Block) && isFrontier(Block))
      Own.OneWay.insert(Each.LineOfChoice);
  }
  std::vector<Share> All;
  for (Share &Own : make_second_range(Copies)) {
    set_subtract(Own.Lines, LinesRun[Own.Function]);
    if (All.empty() || All.back().Function != Own.Function)
      All.push_back(Own);
    else if (All.back().Ran < Own.Ran)
      All.back() = Own;
  }
  sort(All, [](const Share &A, const Share &B) {
    return std::pair(A.Ran * B.Blocks, StringRef(A.Function)) <
           std::pair(B.Ran * A.Blocks, StringRef(B.Function));
  });
  return All;
}
