//===- Bisection.cpp - Finding the file and the pass ----------------------===//

#include "isolate/Bisection.h"
#include "program/Files.h"
#include "triage/locate/Search.h"
#include "llvm/Support/xxhash.h"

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

Expected<Unit> dissent::findUnit(Application &App, ArrayRef<Unit> All) {
  auto Choose = [&](size_t Count) {
    for (auto [Index, Each] : enumerate(All))
      Workspace::setWay(Each, Index < Count ? AsBuilt : Unoptimized);
  };
  Expected<size_t> Count = bisect(All.size(), [&](size_t Optimized) {
    Choose(Optimized);
    return App.fails("with some files at -O0");
  });
  if (!Count)
    return Count.takeError();
  Choose(*Count);
  return All[*Count - 1];
}

Flags dissent::limitPasses(int64_t Count) {
  return {"-mllvm", "-opt-bisect-limit=" + itostr(Count)};
}

Expected<Turn> dissent::findTurn(Application &App, const Unit &Suspect) {
  std::string Object = Suspect.object(OnTrial);
  Workspace::setWay(Suspect, OnTrial);
  // Most passes leave the object as it was.
  DenseMap<uint64_t, bool> Verdicts;
  std::string Listing;
  auto Fails = [&](int64_t Count, bool Steadily = false) -> Expected<bool> {
    ProcessResult Run = Suspect.compile(limitPasses(Count), Object);
    if (!Run.succeeded())
      return failure(Suspect.source() + " does not compile with " +
                     limitPasses(Count)[1]);
    if (Count < 0)
      Listing = Run.Errors;
    uint64_t Hash = xxh3_64bits(require(readFile(Object)));
    auto Known = Verdicts.find(Hash);
    if (Known != Verdicts.end() && !Steadily)
      return Known->second;
    Expected<bool> Result = Steadily ? App.failsSteadily("with fewer passes")
                                     : App.fails("with fewer passes");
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
    return failure("the test is flaky, or " + Suspect.source() +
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
  return Turn{*Count, Passes[*Count - 1].Name, Passes[*Count - 1].Subject};
}
