//===- Bisection.cpp - Finding the file and the pass ----------------------===//

#include "isolate/Bisection.h"
#include "program/Files.h"
#include "toolchain/compilers/LinkedTools.h"
#include "triage/locate/Search.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>

using namespace llvm;
using namespace dissent;

/// The N in (0, High] that fails while N - 1 passes. 0 passes, and \p High
/// fails.
static Expected<size_t> bisect(size_t High,
                               function_ref<Expected<bool>(size_t)> Fails) {
  for (size_t Low = 0; Low + 1 < High;) {
    size_t Middle = (Low + High) / 2;
    Expected<bool> Result = Fails(Middle);
    if (!Result)
      return Result.takeError();
    (*Result ? High : Low) = Middle;
  }
  return High;
}

Expected<std::vector<Unit>>
dissent::findUnits(Application &App, ArrayRef<Unit> All, StringRef Good) {
  constexpr size_t MostNeeded = 4;
  std::vector<Unit> Needed;
  auto Choose = [&](size_t Count) {
    for (auto [Index, Each] : enumerate(All))
      Each.setWay(Index < Count ? StringRef(AsBuilt) : Good);
  };
  auto Fails = [&](size_t Count) {
    Choose(Count);
    return App.fails("with only some parts as built");
  };
  while (true) {
    Expected<size_t> Count = bisect(All.size(), Fails);
    if (!Count)
      return Count.takeError();
    Choose(*Count);
    Needed.push_back(All[*Count - 1]);
    All = All.take_front(*Count - 1);
    if (All.empty() || !Needed.back().leavesPassesToLinker() ||
        Needed.size() == MostNeeded)
      return Needed;
    Expected<bool> Suffice = Fails(0);
    if (!Suffice)
      return Suffice.takeError();
    if (*Suffice)
      return Needed;
  }
}

void dissent::keepOutputs(ArrayRef<Unit> Links, StringRef Kept) {
  std::error_code Ignored;
  for (const Unit &Each : Links)
    if (Links.size() > 1 &&
        std::filesystem::file_size(Each.Products[0], Ignored) <= MaxFileSize)
      std::filesystem::copy_file(Each.Products[0], Each.file(Kept), Ignored);
}

std::vector<Unit> dissent::findLinks(Application &App, ArrayRef<Unit> Links,
                                     ArrayRef<Unit> Others) {
  auto Fails = [&](size_t End) {
    for (auto [Index, Each] : enumerate(Links))
      Each.setWay(Index < End ? KeptFailing : KeptPassing);
    return App.fails("with the outputs of earlier links");
  };
  if (Links.size() < 2)
    return Links.vec();
  if (std::optional<size_t> Count =
          expectedToOptional(bisect(Links.size(), Fails))) {
    const Unit &Found = Links[*Count - 1];
    for (const Unit &Each : Links)
      Each.setWay(&Each == &Found ? AsBuilt : KeptPassing);
    for (const Unit &Each : Others)
      Each.setWay(AsBuilt);
    // Another may make a program that writes some of its source.
    if (expectedToOptional(App.fails("with one link")).value_or(false))
      return {Found};
  }
  for (const Unit &Each : Links)
    Each.setWay(AsBuilt);
  return Links.vec();
}

Expected<Turn> dissent::findTurn(Application &App, const Unit &Suspect) {
  // Most passes leave the object as it was.
  DenseMap<uint64_t, bool> Verdicts;
  std::string Listing;
  auto Fails = [&](int64_t Count, bool Steadily = false) -> Expected<bool> {
    Expected<ProcessResult> Run =
        App.compileOnTrial(Suspect, {limitPasses(Count)});
    if (!Run)
      return Run.takeError();
    if (Count < 0)
      Listing = Run->Errors;
    bool IsBuilt = Suspect.Is != Unit::Source;
    uint64_t Hash =
        IsBuilt ? Count + 1
                : xxh3_64bits(require(readFile(Suspect.file(OnTrial + ".o"))));
    auto Known = Verdicts.find(Hash);
    if (Known != Verdicts.end() && !Steadily)
      return Known->second;
    if (Error E = IsBuilt ? Error::success() : App.build("with fewer passes"))
      return E;
    Expected<bool> Result =
        Steadily ? App.testSteadily("with fewer passes") : App.test();
    if (Result && Known != Verdicts.end() && *Result != Known->second)
      return failure(
          "the test is flaky: with one build it both passes and fails");
    if (Result)
      Verdicts[Hash] = *Result;
    return Result;
  };

  Expected<bool> WithAll = Fails(-1);
  if (!WithAll)
    return WithAll.takeError();
  if (!*WithAll)
    return failure("the test is flaky, or " + Suspect.name() +
                   " is not compiled the same way twice");
  Expected<bool> WithNone = Fails(0);
  if (!WithNone)
    return WithNone.takeError();
  if (*WithNone)
    return Turn();

  std::vector<BisectedPass> Passes = listBisectedPasses(Listing);
  Expected<size_t> Count = bisect(
      Passes.size(), [&](size_t Limit) { return Fails(int64_t(Limit)); });
  if (!Count)
    return Count.takeError();
  // One wrong answer of a flaky test would have led anywhere.
  for (size_t Limit : {*Count - 1, *Count})
    if (Error E = Fails(int64_t(Limit), /*Steadily=*/true).takeError())
      return E;
  size_t OfOptimizer = *Count;
  while (OfOptimizer && Passes[OfOptimizer - 1].isOfCodeGenerator())
    --OfOptimizer;
  const BisectedPass &Last = Passes[*Count - 1];
  return Turn{*Count, passNameOf(Last.Name), Last.Subject, OfOptimizer};
}
