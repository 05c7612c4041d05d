//===- Focus.cpp - The part of the compiler that a campaign is about ------===//

#include "fuzzers/campaign/Focus.h"
#include "program/Files.h"
#include "llvm/Support/Regex.h"
#include <sys/mman.h>

using namespace dissent;

/// More than this is no patch, but another release or another way to build.
static constexpr size_t MaxChangedFunctions = 3000;
/// They run as a library is loaded, where nothing watches.
static constexpr StringLiteral LoadingFunctions =
    "llvmGetPassPluginInfo* _GLOBAL__* __cxx_global* __clang_* _init _fini";

void Focus::add(const Image &In, Image::Range Function,
                function_ref<bool(const CodeName &)> IsWanted) {
  for (uint32_t Block : Probe->blocksIn(In, Function))
    // With debug information, a fold that is inlined still has its own name.
    if (CodeName Place = namePlace(Probe->siteOf(Block));
        IsWanted(Place) && Numbers.try_emplace(Block, Members.size()).second) {
      if (Place.Function.empty())
        Place.Function = formatv("{0}+{1:x}", sys::path::filename(In.path()),
                                 Function.Address);
      Members.push_back({Block, std::move(Place)});
    }
}

/// How near a program comes to a pattern shows only inside its matcher, which
/// the compiler may not have inlined.
void Focus::addMatchers() {
  std::set<CodeSite> Seen;
  // It grows meanwhile, as matchers call others.
  for (size_t Next = 0; Next < Members.size(); ++Next) {
    CodeSite Site = Probe->siteOf(Members[Next].Block);
    if (!Seen.insert({Site.In, Site.function()->Address}).second)
      continue;
    for (CodeSite Callee : calleesOf(Site))
      if (StringRef(nameFunctionAt(Callee).Function).contains("PatternMatch::"))
        for (uint32_t Block : Probe->blocksIn(*Callee.In, *Callee.function()))
          if (Numbers.try_emplace(Block, Members.size()).second)
            Members.push_back({Block, {}, /*IsHelper=*/true});
  }
}

/// The functions of \p New whose code none of \p Old has.
static Expected<std::vector<CodeSite>>
findChanged(ArrayRef<const Image *> New, ArrayRef<const Image *> Old) {
  bool ByNames =
      all_of(concat<const Image *const>(New, Old),
             [](const Image *Each) { return Each->section(".symtab"); });
  std::set<uint64_t> Known;
  auto IsInBoth = [&](const Image *Each) {
    return any_of(
        Old, [&](const Image *Other) { return Other->id() == Each->id(); });
  };
  std::vector<CodeSite> Changed;
  for (const Image *Each : make_filter_range(New, std::not_fn(IsInBoth))) {
    for (const Image *Other : Known.empty() ? Old : ArrayRef<const Image *>())
      for (uint64_t Hash : hashFunctions(*Other, ByNames))
        Known.insert(Hash);
    for (auto [Function, Hash] :
         zip(Each->functions(), hashFunctions(*Each, ByNames)))
      if (!Known.contains(Hash))
        Changed.push_back({Each, Function.Address});
  }
  if (Changed.size() > MaxChangedFunctions)
    return failure(
        Twine(Changed.size()) +
        " functions differ from the baseline's, too many for a patch");
  return Changed;
}

Expected<Focus> Focus::find(const Compiler &Tools, const Compiler *Baseline,
                            Coverage &Probe, StringRef Pattern) {
  if (!Probe.hasSites())
    return failure("a build with coverage of its own has no functions to name");
  std::vector<const Image *> Images = cantFail(Tools.images());
  ArrayRef<const Image *> Plugins =
      ArrayRef(Images).take_back(Tools.options().Plugins.size());
  Focus New;
  New.Probe = &Probe;
  New.IsNamed = !Pattern.empty();
  auto IsOwnWork = [](const CodeName &Name) {
    return !Name.IsPlumbing && !listsName(LoadingFunctions, Name.Function);
  };

  if (New.IsNamed) {
    Regex Wanted(Pattern);
    if (std::string Problem; !Wanted.isValid(Problem))
      return failure("'" + Pattern + "' is no regular expression: " + Problem);
    for (const Image *Each : Images)
      for (Image::Range Function : Each->functions())
        // To look for what is inlined takes too long in all of LLVM.
        if (bool Matches =
                Wanted.match(nameFunctionAt({Each, Function.Address}).Function);
            Matches || is_contained(Plugins, Each))
          New.add(*Each, Function, [&](const CodeName &Name) {
            return Matches || Wanted.match(Name.Function);
          });
    if (New.Members.empty())
      return failure("no function of the compiler matches '" + Pattern +
                     "'; without debug information, one that is inlined goes "
                     "by its caller's name");
  } else if (Baseline) {
    if (Baseline->release() != Tools.release())
      return failure("the baseline is another release");
    Expected<std::vector<const Image *>> Old = Baseline->images();
    Expected<std::vector<CodeSite>> Changed =
        Old ? findChanged(Images, *Old) : Old.takeError();
    if (!Changed)
      return Changed.takeError();
    for (CodeSite Start : *Changed)
      if (!nameFunctionAt(Start).IsPlumbing)
        New.add(*Start.In, *Start.function(), [](const CodeName &Name) {
          return !listsName(LoadingFunctions, Name.Function);
        });
    if (New.Members.empty())
      return failure("no function's code differs from the baseline's; a change "
                     "to tables alone does not show");
  } else {
    for (const Image *Each : Plugins)
      for (Image::Range Function : Each->functions())
        if (CodeName Name = nameFunctionAt({Each, Function.Address});
            IsOwnWork(Name) &&
            (!Name.Function.empty() || !Each->section(".symtab")))
          New.add(*Each, Function, IsOwnWork);
    if (New.Members.empty())
      return failure("the plugins have no code of their own");
  }

  New.addMatchers();
  void *Shared = mmap(nullptr, New.Members.size(), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Shared == MAP_FAILED)
    return failure(Twine("cannot share memory: ") + std::strerror(errno));
  New.Ran = {static_cast<std::atomic<bool> *>(Shared), New.Members.size()};
  return New;
}

bool Focus::isFrontier(uint32_t Block) const {
  CodeSite Site = Probe->siteOf(Block);
  return any_of(successorsOf(Site), [&](uint32_t Address) {
    return any_of(Probe->blocksIn(*Site.In, {Address, 1}), [&](uint32_t Next) {
      return contains(Next) && !Ran[Numbers.at(Next)];
    });
  });
}

std::vector<Focus::Share> Focus::shares() const {
  std::map<std::string, Share> ByName;
  for (auto [Each, HasRun] : zip(Members, Ran)) {
    if (Each.IsHelper)
      continue;
    Share &Own = ByName[Each.Place.Function];
    Own.Function = Each.Place.Function;
    ++Own.Blocks;
    Own.Ran += HasRun;
    if (!HasRun && Each.Place.Line &&
        is_contained({StringRef(), StringRef(Each.Place.File)}, Own.File)) {
      Own.File = Each.Place.File;
      Own.Lines.insert(Each.Place.Line);
    }
  }
  std::vector<Share> All;
  append_range(All, make_second_range(ByName));
  sort(All, [](const Share &A, const Share &B) {
    return std::pair(A.Ran * B.Blocks, StringRef(A.Function)) <
           std::pair(B.Ran * A.Blocks, StringRef(B.Function));
  });
  return All;
}

void Focus::rearm() const {
  for (const Member &Each : Members)
    Probe->forget(Each.Block);
}
