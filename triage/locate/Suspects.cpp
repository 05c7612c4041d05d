//===- Suspects.cpp - The functions that may be the ones to mend ----------===//

#include "triage/locate/Suspects.h"

using namespace dissent;

static constexpr size_t MostSuspects = 3;
/// Of a cure's weight, what each further caller gets.
static constexpr double ForCaller = 0.3;

namespace {
struct Votes {
  /// Of its weightiest cure, the latest of equals; or else of a call.
  CodeName Place;
  double Own = 0, All = 0, Heaviest = 0;
  /// Those of its own cures.
  std::vector<size_t> Times;
  StringSet<> Callers;
  std::string Caller, Callee;

  size_t medianTime() const {
    return Times.empty() ? 0 : Times[Times.size() / 2];
  }
};
} // namespace

/// Innermost first, inlined ones included, and each once.
static std::vector<CodeName> functionsAround(const Trace::Step &Step) {
  constexpr size_t Most = 6;
  std::vector<CodeName> All;
  for (CodeSite Site :
       concat<const CodeSite>(ArrayRef(Step.Block), Step.Callers))
    for (CodeName &Frame :
         All.size() < Most ? nameFrames(Site) : std::vector<CodeName>())
      if (!Frame.IsPlumbing && !Frame.Function.empty() &&
          !is_contained(map_range(All, std::mem_fn(&CodeName::Function)),
                        Frame.Function))
        All.push_back(std::move(Frame));
  return All;
}

static std::string describe(const Votes &For) {
  if (For.Times.empty())
    return "it calls `" + For.Callee +
           "`, in which taking a branch the other way makes the output right";
  return "the output is right if " +
         (For.Times.size() == 1
              ? "one of its branches"
              : "any one of " + utostr(For.Times.size()) + " branches in it") +
         " goes the other way" +
         (For.Caller.empty() ? "" : "; it runs under `" + For.Caller + "`");
}

std::vector<Suspect> dissent::rankSuspects(const Cure &Found,
                                           const Trace &Ran) {
  std::map<CodeSite, double> Weights;
  for (auto [Block, Weight] :
       zip(concat<const CodeSite>(ArrayRef(Found.Block), Found.Others),
           Found.Weights))
    Weights[Block] = Weight;
  std::map<std::string, Votes> ByName;
  for (auto [Time, Step] : enumerate(Ran.Steps)) {
    auto Cured = Weights.find(Step.Block);
    if (Cured == Weights.end())
      continue;
    std::vector<CodeName> Around = functionsAround(Step);
    double Weight = Cured->second;
    for (size_t Depth : seq(std::min(Around.size(), MostSuspects))) {
      Votes &For = ByName[Around[Depth].Function];
      For.All += Weight;
      if (Depth ? For.Times.empty() : Weight >= For.Heaviest) {
        For.Place = Around[Depth];
        For.Callee = Depth ? Around[Depth - 1].Function : "";
        For.Caller =
            Depth + 1 < Around.size() ? Around[Depth + 1].Function : "";
      }
      if (!Depth) {
        For.Own += Weight;
        For.Heaviest = std::max(For.Heaviest, Weight);
        For.Times.push_back(Time);
        for (const CodeName &Caller : drop_begin(Around))
          For.Callers.insert(Caller.Function);
      }
      Weight *= ForCaller;
    }
  }
  SmallVector<const Votes *> Order(
      make_pointer_range(make_second_range(ByName)));
  sort(Order, [](auto *A, auto *B) {
    return std::tie(B->All, A->Place.Function) <
           std::tie(A->All, B->Place.Function);
  });
  Order.resize(std::min(Order.size(), MostSuspects));
  // A visitor's conditions are only the way into the fold that it then calls.
  for (const Votes *&Each : Order)
    if (const Votes &First = *Order.front();
        Each->Callers.contains(First.Place.Function) &&
        2 * Each->Own >= First.Own && Each->medianTime() > First.medianTime())
      std::rotate(Order.begin(), &Each, &Each + 1);
  std::vector<Suspect> Suspects;
  for (const Votes *Each : Order) {
    const CodeName &Place = Each->Place;
    Suspects.push_back(
        {Place.Function,
         Place.Line ? Place.File + ":" + utostr(Place.Line) : Place.File,
         describe(*Each)});
  }
  return Suspects;
}
