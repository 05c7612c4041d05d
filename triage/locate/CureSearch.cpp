//===- CureSearch.cpp - Finds the cure that is nearest to the fault -------===//
//
// Many blocks cure any failure, from the one that runs the pass on down. Each
// is tried on the neighbours of the case, of which some fail and some do not.
// The best changes all that fail, and as few others as can be. This is fault
// localization by mutants, as in Papadakis and Le Traon's Metallaxis.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Inputs.h"
#include "triage/locate/Controls.h"
#include "triage/locate/Cure.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <ranges>

using namespace dissent;

static constexpr size_t TriesAtOnce = 64, MostSampled = 832, TriesNearby = 256;
/// With fewer cures than are enough, the sample is made denser.
static constexpr size_t EnoughCures = 8, MostValidated = 12;
/// By the clock: what scoring, and then validation, may take past the deadline.
static constexpr double Grace = 2;
/// A cure has to hold on more than the one input that showed the failure.
static constexpr unsigned FurtherInputs = 16;
/// Of the best score, what a peer has at least.
static constexpr double PeerShare = 0.88;

/// What ordinary programs run too says less of this one.
static constexpr struct {
  double InScore, InVote, Stride;
} ByRarity[OrdinaryPrograms::Unreached + 1] = {
    {0.9, 100, 16}, {0.95, 400, 4}, {0.98, 700, 2}, {1, 1000, 1}};
/// How many cures a rewrite that may have kept a flag is worth.
static constexpr double ForRewrite = 3;

namespace {
struct Effect {
  /// The functions that a cure changes: wrong ones, and all others.
  size_t Wrong = 0, Others = 0;
  bool Crashes = false;
  /// Time ran out before all were tried.
  bool IsPartial = false;
};

struct Candidate {
  CodeSite Block;
  size_t Time;
  unsigned Rarity;
  Patches Closing;
  /// It is tried only near other cures.
  bool IsInMatcher;
  bool IsTried = false;
  /// How well it tells the neighbours that fail from the rest, up to 1.
  double Fit = 0, Score = 0;
  Effect OnNeighbours;
};

using Candidates = SmallVector<Candidate *>;
} // namespace

namespace dissent {
class CureSearch {
public:
  CureSearch(CureTrial &Traced, Experiment Thorough, double Deadline);

  Expected<Cure> run();
  bool isLate() const { return interrupted() || wallSeconds() > Deadline; }

private:
  std::vector<Compiled> runEach(Experiment &On,
                                ArrayRef<Candidate *> Listed) const;
  /// Tries the first few of \p Listed.
  void tryFirst(ArrayRef<Candidate *> Listed);
  void findCures();
  void scoreCures();
  /// The likeliest of Cures, which must not be empty.
  Candidate &best() const;
  /// \p Best, or a peer in a helper that it calls or in its caller.
  Candidate &helperOrCaller(Candidate &Best) const;
  /// What \p Best does to the ordinary programs; nothing if it breaks more of
  /// them and the neighbours than it mends of them.
  std::optional<Effect> validate(Candidate &Best);
  /// Those that fit nearly as well as \p Best, and itself.
  Candidates peersOf(const Candidate &Best) const {
    return filter_to_vector(Cures, [&](const Candidate *Each) {
      return Each->Score >= PeerShare * Best.Score;
    });
  }
  bool isGate(const Candidate &Best, Effect Seen) const;
  Cure describe(const Candidate &Best, Effect Seen) const;

  CureTrial &Traced;
  /// The failing case, with more inputs.
  Experiment Thorough;
  double Deadline;
  OrdinaryPrograms &Ordinary;
  std::vector<Experiment> Neighbours;
  std::vector<Candidate> All;
  /// In the order in which they ran.
  Candidates Cures;
  std::map<CodeSite, unsigned> Votes, Rewrites;
};
} // namespace dissent

CureSearch::CureSearch(CureTrial &Traced, Experiment Thorough, double Deadline)
    : Traced(Traced), Thorough(std::move(Thorough)), Deadline(Deadline),
      Ordinary(OrdinaryPrograms::like(Traced.Run.testCase(), Traced.Found.Where,
                                      Traced.Tools, *Traced.Tracer)) {
  Trace Idle = Traced.Run.traceWithoutPasses(*Traced.Tracer);
  std::map<const Image::Range *, CodeName> Names;
  for (auto [Time, Each] : enumerate(Traced.Ran.Steps)) {
    if (Idle.Blocks.contains(Each.Block))
      continue;
    auto [Name, IsNew] = Names.try_emplace(Each.Block.function());
    if (IsNew)
      Name->second = nameFunctionAt(Each.Block);
    StringRef Function = Name->second.Function;
    bool IsInMatcher = Function.starts_with("llvm::PatternMatch::");
    if (Name->second.IsPlumbing && !IsInMatcher)
      continue;
    // A flag that is wrongly kept has no branch, but some code has kept it.
    if (Traced.Found.What == Symptom::NewPoison)
      for (CodeSite Call : rewritesIn(Each.Block))
        Rewrites[Call] =
            unsigned(ForRewrite * ByRarity[Ordinary.rarity(Each.Block)].InVote);
    if (Patches Closing = closeBlock(Each.Block); !Closing.empty())
      All.push_back({Each.Block, Time, Ordinary.rarity(Each.Block),
                     std::move(Closing), IsInMatcher});
  }
}

std::vector<Compiled> CureSearch::runEach(Experiment &On,
                                          ArrayRef<Candidate *> Listed) const {
  return Traced.Tools.withCoverage(nullptr).withForkServer().runPatched(
      map_to_vector(
          Listed, [&](Candidate *Each) { return On.request(Each->Closing); }));
}

void CureSearch::tryFirst(ArrayRef<Candidate *> Listed) {
  Listed = Listed.take_front(TriesAtOnce);
  for (auto [Each, Patched] : zip(Listed, runEach(Traced.Run, Listed))) {
    Each->IsTried = true;
    if (Traced.Run.isRight(Patched, Traced.Found) &&
        Thorough.isRight(Patched, Traced.Found))
      Cures.push_back(Each);
  }
  sort(Cures);
}

/// Cures come in runs. So it first samples the whole trace, its rare blocks
/// more densely, and then tries those that ran just before or after a cure.
void CureSearch::findCures() {
  Candidates Order(make_pointer_range(All));
  // The sample has those for which this is at least 1.
  auto Priority = [&](const Candidate *Each) {
    size_t Index = Each - All.data() + 1;
    return Each->IsInMatcher
               ? 0
               : double(Index & -Index) / ByRarity[Each->Rarity].Stride;
  };
  std::ranges::sort(Order, std::greater(), [&](const Candidate *Each) {
    return std::tuple(Priority(Each), Each->Rarity, Each->Time);
  });
  for (size_t Next = 0;
       Next < Order.size() && !isLate() &&
       (Cures.empty() || (Next < MostSampled && (Priority(Order[Next]) >= 1 ||
                                                 Cures.size() < EnoughCures)));
       Next += TriesAtOnce)
    tryFirst(ArrayRef(Order).drop_front(Next));
  for (size_t Tries = 0; Tries < TriesNearby && !Cures.empty() && !isLate();
       Tries += TriesAtOnce) {
    std::vector<std::pair<size_t, Candidate *>> Near;
    for (Candidate &Each : All)
      if (!Each.IsTried)
        Near.emplace_back(std::ranges::min(std::views::transform(
                              Cures,
                              [&](auto *Own) {
                                return AbsoluteDifference(Own->Time, Each.Time);
                              })),
                          &Each);
    sort(Near);
    tryFirst(to_vector(make_second_range(Near)));
  }
}

static void addEffect(Effect &Sum, Experiment &Control,
                      const Compiled &Patched) {
  Sum.Crashes |= !Patched.succeeded();
  for (const std::string &Name :
       Patched.succeeded() ? Control.changedBy(Patched) : Flags())
    ++(Control.grade(Control.unpatched()).Wrong.contains(Name) ? Sum.Wrong
                                                               : Sum.Others);
}

/// The case itself is one more that is wrong.
static double wrongShare(Effect Seen) {
  return double(Seen.Wrong + 1) / double(Seen.Wrong + Seen.Others + 1);
}

void CureSearch::scoreCures() {
  // One neighbour that crashes would hide all the others.
  if (Traced.Found.isMiscompile() && !Cures.empty())
    Neighbours =
        neighboursOf(Traced.Run.testCase(), Traced.Found.Where, Traced.Tools);
  // With a slow pass, there is time only for the rarest.
  double ForOne = 1e-3;
  for (const Experiment &Near : Neighbours)
    ForOne += Near.plainSeconds();
  if (double Room = (std::max(Deadline - wallSeconds(), 0.0) + Grace) / ForOne;
      Room < double(Cures.size())) {
    std::ranges::sort(Cures, std::greater(), [](const Candidate *Each) {
      return std::pair(Each->Rarity, Each->Time);
    });
    Cures.resize(std::max<size_t>(size_t(Room), 1));
    sort(Cures);
  }
  size_t Wrong = 0;
  for (Experiment &Near : Neighbours) {
    Wrong += Near.grade(Near.unpatched()).Wrong.size();
    for (auto [Each, Patched] : zip(Cures, runEach(Near, Cures)))
      addEffect(Each->OnNeighbours, Near, Patched);
  }
  erase_if(Cures, [](auto *Each) { return Each->OnNeighbours.Crashes; });
  double Top = 0;
  for (Candidate *Each : Cures) {
    // A cure that misses a wrong one rests on an accident of this case.
    double Met = double(Each->OnNeighbours.Wrong + 1) / double(Wrong + 1);
    Each->Fit = Met * std::sqrt(wrongShare(Each->OnNeighbours));
    Each->Score = Met * Each->Fit * ByRarity[Each->Rarity].InScore;
    Top = std::max(Top, Each->Fit);
  }
  // Only a cure that fits about as well as the best says much.
  constexpr double Sharpness = 20, ForAnyCure = 0.03;
  for (const Candidate *Each : Cures)
    Votes[Each->Block] =
        unsigned(ByRarity[Each->Rarity].InVote *
                 (ForAnyCure + std::pow(Each->Fit / Top, Sharpness)));
}

/// Of equals, the first are the way to the fold, and the last the way on from
/// it, so it takes the middle one of the function that has most. A crash has no
/// way on.
Candidate &CureSearch::best() const {
  double Top = (*std::ranges::max_element(Cures, {}, &Candidate::Score))->Score;
  MapVector<const Image::Range *, Candidates> Tied;
  for (Candidate *Each : Cures)
    if (Each->Score == Top)
      Tied[Traced.Found.isMiscompile() ? Each->Block.function() : nullptr]
          .push_back(Each);
  const Candidates &Most =
      std::ranges::max_element(Tied, {}, [](const auto &Own) {
        return Own.second.size();
      })->second;
  return *(Traced.Found.isMiscompile() ? Most[Most.size() / 2] : Most.back());
}

/// A helper that several folds share is to blame only if a fold is right
/// without its branch. Otherwise the fold's own test of the answer is the key:
/// to split one bug costs a duplicate, but to join two hides one.
Candidate &CureSearch::helperOrCaller(Candidate &Best) const {
  auto Calls = [&](const Candidate &Caller, const Candidate &Helper) {
    constexpr size_t Frames = 2;
    return Caller.Block.function() != Helper.Block.function() &&
           any_of(ArrayRef(Traced.Ran.Steps[Helper.Time].Callers)
                      .take_front(Frames),
                  [&](CodeSite At) {
                    return At.In && At.function() == Caller.Block.function();
                  });
  };
  Effect Own = Best.OnNeighbours;
  Candidate *Helper = nullptr, *Caller = nullptr;
  for (Candidate *Peer : peersOf(Best)) {
    Effect Its = Peer->OnNeighbours;
    if (Its.Wrong >= Own.Wrong && Its.Others < Own.Others &&
        Calls(Best, *Peer) && (!Helper || Peer->Score > Helper->Score))
      Helper = Peer;
    if (Its.Wrong < Own.Wrong && Its.Others <= Own.Others && !Caller &&
        Peer->Time > Best.Time && Calls(*Peer, Best))
      Caller = Peer;
  }
  return Helper ? *Helper : Caller ? *Caller : Best;
}

std::optional<Effect> CureSearch::validate(Candidate &Best) {
  size_t Broken = 0, Mended = 0;
  Effect Seen, Scored;
  auto Crashes = [&](Experiment &Control, Effect &Sum) {
    if ((Seen.IsPartial = wallSeconds() > Deadline + 2 * Grace))
      return false;
    Compiled Patched = Control.run(Best.Closing);
    addEffect(Sum, Control, Patched);
    for (const std::string &Name :
         Sum.Crashes ? Flags() : Control.changedBy(Patched)) {
      const Experiment::Grade &Was = Control.grade(Control.unpatched()),
                              &Is = Control.grade(Patched);
      Broken += Was.Right.contains(Name) && Is.Wrong.contains(Name);
      Mended +=
          &Sum == &Seen && Was.Wrong.contains(Name) && Is.Right.contains(Name);
    }
    return Sum.Crashes;
  };
  for (Experiment &Near : Neighbours)
    if (Crashes(Near, Scored))
      return std::nullopt;
  for (unsigned Round : seq(OrdinaryPrograms::Unreached)) {
    for (OrdinaryPrograms::Batch &Each : Ordinary.Batches)
      if (Each.Round == Round && Round >= Best.Rarity &&
          Crashes(Each.Run, Seen))
        return std::nullopt;
    // Where ordinary programs fail too, one fault may have hidden another, and
    // the first rounds are too small to outweigh that.
    if (Broken > Mended &&
        (!Mended || Round + 1 == OrdinaryPrograms::Unreached))
      return std::nullopt;
  }
  // In a series, a patch may have lived on what an earlier one left behind.
  return Traced.isRightWithout(Best.Block) && !interrupted()
             ? std::optional(Seen)
             : std::nullopt;
}

bool CureSearch::isGate(const Candidate &Best, Effect Seen) const {
  constexpr size_t FewPrograms = 8, BlocksOfLargePass = 1000, CuresOfFold = 100;
  constexpr double MostlyWrong = 0.8;
  // A fold has few cures, and they lie together.
  unsigned Near = 0;
  for (auto [Block, Weight] : Votes)
    Near += Block.function() == Best.Block.function() ? Weight : 0;
  bool StopsRightRewrites =
           Seen.Others > 2 * Seen.Wrong + FewPrograms ||
           (!Best.Rarity && 3 * Near < sum_of(make_second_range(Votes))),
       StopsLargePass = size_t(&All.back() - &Best) > BlocksOfLargePass &&
                        (wrongShare(Best.OnNeighbours) < MostlyWrong ||
                         Best.Rarity < OrdinaryPrograms::Unreached ||
                         peersOf(Best).size() < EnoughCures);
  // To leave the old code beside the new hides any bug of a pass.
  return Seen.IsPartial || StopsRightRewrites || StopsLargePass ||
         Votes.size() > CuresOfFold ||
         Traced.Run.grows(Traced.Run.run(Best.Closing));
}

Cure CureSearch::describe(const Candidate &Best, Effect Seen) const {
  Cure Found{Best.Block, !isGate(Best, Seen), {}, Votes, Rewrites};
  for (const Candidate *Each : peersOf(Best))
    if (Each != &Best)
      Found.Peers.push_back(Each->Block);
  return Found;
}

Expected<Cure> CureSearch::run() {
  findCures();
  if (Cures.empty())
    return failure(isLate()
                       ? "Dissent's search for it ran out of time"
                       : "no one branch of the compiler was seen to decide it");
  scoreCures();
  for (size_t Left = MostValidated; Left && !Cures.empty(); --Left) {
    Candidate &Best = helperOrCaller(best());
    if (std::optional<Effect> Seen = validate(Best)) {
      // A helper or a caller that takes a function's place takes its votes too.
      if (const Image::Range *Own = best().Block.function();
          Own != Best.Block.function())
        for (auto [Block, Weight] : Votes)
          Votes[Best.Block] += Block.function() == Own ? Weight : 0;
      return describe(Best, *Seen);
    }
    erase(Cures, &Best);
  }
  return failure("each branch of the compiler that hides the failure when "
                 "forced breaks other programs");
}

Expected<Cure> CureTrial::search(double Deadline, bool &IsFinal) {
  Case Wider = Run.testCase().clone();
  Choices Random(0);
  for (const Function *F :
       Wider.hasMain() ? std::vector<Function *>() : Wider.entries())
    append_range(Wider.Inputs[F->getName().str()],
                 chooseInputs(*F, Random, FurtherInputs));
  Expected<Experiment> Thorough =
      Experiment::prepare(Tools, std::move(Wider), Found.Where);
  if (!Thorough)
    return Thorough.takeError();
  traceWithCallers();
  CureSearch Search(*this, std::move(*Thorough), Deadline);
  Expected<Cure> Result = Search.run();
  IsFinal = !Search.isLate();
  return Result;
}
