//===- Bisection.cpp - Finding the file and the pass ----------------------===//

#include "isolate/Bisection.h"
#include "isolate/Lookahead.h"
#include "program/Files.h"
#include "toolchain/compilers/LinkedTools.h"
#include <filesystem>

using namespace llvm;
using namespace dissent;

namespace {
/// The test passes at one end, and fails at the other.
struct Range {
  size_t Passing, Failing;

  size_t size() const { return Failing - Passing; }
  /// Up to \p Count points inside it, evenly spaced.
  std::vector<size_t> spread(size_t Count) const {
    std::vector<size_t> Points;
    size_t Parts = std::min(Count + 1, size());
    for (size_t Index = 1; Index < Parts; ++Index)
      Points.push_back(Passing + size() * Index / Parts);
    return Points;
  }
  /// \p Points are sorted.
  ArrayRef<size_t> inside(ArrayRef<size_t> Points) const {
    return Points.drop_while([&](size_t At) { return At <= Passing; })
        .take_while([&](size_t At) { return At < Failing; });
  }
  /// Shrinks until none of \p Points is inside it.
  Error narrow(ArrayRef<size_t> Points,
               function_ref<Expected<bool>(size_t)> Fails) {
    for (Points = inside(Points); !Points.empty(); Points = inside(Points)) {
      size_t Middle = Points[Points.size() / 2];
      Expected<bool> Result = Fails(Middle);
      if (!Result)
        return Result.takeError();
      (*Result ? Failing : Passing) = Middle;
    }
    return Error::success();
  }
};
} // namespace

/// The N in (0, High] that fails while N - 1 passes. 0 passes, and \p High
/// fails.
static Expected<size_t> bisect(size_t High,
                               function_ref<Expected<bool>(size_t)> Fails) {
  Range Open{0, High};
  while (Open.size() > 1)
    if (Error E = Open.narrow(Open.spread(1), Fails))
      return E;
  return Open.Failing;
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

/// Whether what \p Passes run on can be judged in the \p Seconds of one trial.
static bool isWorthGuessing(ArrayRef<BisectedPass> Passes, double Seconds) {
  constexpr size_t FewestPasses = 16, FunctionsInSecond = 200;
  StringSet<> Functions;
  for (const BisectedPass &Each : Passes) {
    if (!Each.isOfCodeGenerator())
      Functions.insert_range(functionsIn(Each.Subject));
    if (Functions.size() > (1 + Seconds) * FunctionsInSecond)
      return false;
  }
  return Passes.size() >= FewestPasses && !Functions.empty();
}

Expected<Turn> dissent::findTurn(Trials &Tried, Guesser Guess) {
  if (Error E = Tried.start())
    return E;
  // A link or a crate has passed without its passes, but a source only at -O0.
  if (Tried.suspect().Is == Unit::Source) {
    Expected<bool> WithNone = Tried.fails(0, /*PrintsIR=*/true);
    if (!WithNone)
      return WithNone.takeError();
    if (*WithNone)
      return Turn();
  }
  ArrayRef<BisectedPass> Passes = Tried.passes();
  if (Passes.empty())
    return Turn();

  Range Open{0, Passes.size()};
  // Each guessed pass, and the one before it. These go first.
  std::optional<std::vector<size_t>> Likely;
  while (Open.size() > 1) {
    if (!Likely && isWorthGuessing(Passes.slice(Open.Passing, Open.size()),
                                   Tried.seconds())) {
      Likely.emplace();
      for (size_t Number : Guess(Open.Passing, Open.Failing))
        append_values(*Likely, Number - 1, Number);
    }
    ArrayRef<size_t> Left = Likely ? Open.inside(*Likely) : ArrayRef<size_t>();
    std::vector<size_t> Points =
        (Left.empty() ? Open : Range{0, Left.size() + 1})
            .spread(trialsAtOnce(Tried.suspect()));
    if (!Left.empty())
      for (size_t &Point : Points)
        Point = Left[Point - 1];
    // The next guess starts from the IR of a trial that has passed.
    bool PrintsIR = !Likely || !Left.empty();
    Tried.expect(Points, PrintsIR);
    if (Error E = Open.narrow(Points, [&](size_t Limit) {
          return Left.empty() ? Tried.fails(Limit, PrintsIR)
                              : Tried.failsSteadily(Limit);
        }))
      return E;
  }
  // One wrong answer of a flaky test would have led anywhere.
  Tried.expect({Open.Passing, Open.Failing}, /*PrintsIR=*/true);
  for (size_t Limit : {Open.Passing, Open.Failing}) {
    Expected<bool> Result = Tried.failsSteadily(Limit);
    if (!Result)
      return Result.takeError();
    if (*Result && !Limit)
      return Turn();
  }
  size_t OfOptimizer = Open.Failing;
  while (OfOptimizer && Passes[OfOptimizer - 1].isOfCodeGenerator())
    --OfOptimizer;
  const BisectedPass &Last = Passes[Open.Passing];
  return Turn{Open.Failing, passNameOf(Last.Name), Last.Subject, OfOptimizer};
}
