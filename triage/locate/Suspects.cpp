//===- Suspects.cpp - The functions that may be the ones to mend ----------===//

#include "triage/locate/Suspects.h"

using namespace dissent;

static constexpr size_t MostSuspects = 3;
/// Of a cure's weight, what its caller gets, and half of that the next one.
static constexpr double ForCaller = 0.15;
/// These only compute what a fold has asked for, or only run the folds.
static constexpr double ForBystander = 0.05;

namespace {
struct Votes {
  /// Of its weightiest cure, the latest of equals; or else of a call.
  CodeName Place;
  double All = 0, Heaviest = 0, ForRewrite = 0;
  size_t OwnCures = 0;
  bool IsPatched = false;
  std::string Caller, Callee;

  double total() const {
    bool IsBystander =
        runsPass(Place.Function) ||
        listsName("llvm::KnownBits::* llvm::Constant*", Place.Function);
    return (All + ForRewrite) * (IsBystander ? ForBystander : 1);
  }
};
} // namespace

std::vector<CodeName> dissent::functionsAround(const Trace::Step &Step) {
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
  if (For.IsPatched)
    return "it differs from the baseline's, and the failing run reaches it";
  if (!For.OwnCures && For.ForRewrite)
    return "it creates or replaces an instruction, so it may have set the "
           "flag, though no branch of it was seen to hide the failure";
  if (!For.OwnCures)
    return "it calls `" + For.Callee +
           "`, where forcing a branch hides the failure";
  return (For.OwnCures > 1 ? utostr(For.OwnCures) + " of its branches each hide"
                           : "one of its branches hides") +
         " the failure when forced" +
         (For.Caller.empty() || For.Caller.ends_with("::" + For.Place.Function)
              ? ""
              : "; it runs under `" + For.Caller + "`");
}

std::vector<Suspect> dissent::rankSuspects(const Cure &Found, const Trace &Ran,
                                           const CodeChange *Patch) {
  std::map<std::string, Votes> ByName;
  for (const Trace::Step &Step : Ran.Steps) {
    auto Cured = Found.Votes.find(Step.Block);
    if (Cured == Found.Votes.end())
      continue;
    std::vector<CodeName> Around = functionsAround(Step);
    double Weight = Cured->second;
    for (size_t Depth : seq(std::min(Around.size(), MostSuspects))) {
      Votes &For = ByName[Around[Depth].Function];
      For.All += Weight * (Depth ? ForCaller / double(Depth) : 1);
      if (Depth ? !For.OwnCures : Weight >= For.Heaviest) {
        For.Place = Around[Depth];
        For.Callee = Depth ? Around[Depth - 1].Function : "";
        For.Caller =
            Depth + 1 < Around.size() ? Around[Depth + 1].Function : "";
      }
      if (!Depth) {
        ++For.OwnCures;
        For.Heaviest = std::max(For.Heaviest, Weight);
      }
    }
  }
  for (auto [Site, Weight] : Found.Rewrites)
    if (CodeName Place = namePlace(Site);
        !Place.Function.empty() && !Place.IsPlumbing) {
      Votes &For = ByName[Place.Function];
      For.ForRewrite = std::max<double>(For.ForRewrite, Weight);
      if (!For.OwnCures)
        For.Place = std::move(Place);
    }
  if (Patch)
    for (const CodeName &Place : Patch->placesIn(Ran.Blocks))
      if (Votes &For = ByName[Place.Function];
          !std::exchange(For.IsPatched, true))
        For.Place = Place;
  SmallVector<const Votes *> Order(
      make_pointer_range(make_second_range(ByName)));
  sort(Order, [](auto *A, auto *B) {
    return std::tuple(B->IsPatched, B->total(), A->Place.Function) <
           std::tuple(A->IsPatched, A->total(), B->Place.Function);
  });
  std::vector<Suspect> Suspects;
  StringSet<> Named; // Overloads, and the like of other classes, count once.
  for (const Votes *Each : Order) {
    const CodeName &Place = Each->Place;
    if (Named.size() == MostSuspects ||
        !Named.insert(&Place.Function[Place.Function.rfind(':') + 1]).second)
      continue;
    Suspects.push_back({Place.Function,
                        Place.Line       ? Place.File + ":" + utostr(Place.Line)
                        : Place.IsInline ? ""
                                         : Place.File,
                        describe(*Each)});
  }
  return Suspects;
}
