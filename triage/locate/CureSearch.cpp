//===- CureSearch.cpp - Finds the narrowest cure --------------------------===//
//
// Many blocks cure any failure, from the one that runs the pass on down. The
// search first finds the way into the one fold, and then asks whether a helper
// has misled that fold. In doubt it stays with the fold: to split one bug costs
// a duplicate, but to join two hides one of them.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Inputs.h"
#include "program/Choices.h"
#include "triage/locate/Controls.h"
#include "triage/locate/Cure.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

static constexpr size_t TriesAtOnce = 128, TriesAfterFirstCure = 600,
                        TriesInHelpers = 200;
static constexpr size_t TriesAround = 500;
static constexpr size_t MaxValidated = 12, MaxValidatedInAFunction = 3;
/// A fold, with the helpers beside it, runs fewer blocks than this.
static constexpr size_t MaxFoldBlocks = 150;
/// Right rewrites for each wrong one, and new blocks that are still to run.
static constexpr size_t LooseRatio = 4, FarFromEnd = 2000;
/// One fold changes less than one in this many of the programs that its pass
/// does.
static constexpr size_t CommonShare = 8;
/// This many cures in a row, on one of several ways to a block, are a fold's.
static constexpr size_t ConditionsOfFold = 3;
/// Within one function, the stack differs by no more than this.
static constexpr int32_t MaxPushedBytes = 64;
/// Behind a branch that only says "it matches" lie no more blocks than this.
static constexpr size_t MaxMatcherBlocks = 4;
/// A fold that is right this often without a helper's branch, and never wrong,
/// has been misled by it.
static constexpr size_t RightWithoutHelper = 3;
/// What ordinary programs run too says little of this one. That a helper has
/// misled the fold rests on other programs as well, and outweighs a fold.
static constexpr uint32_t
    WeightByRarity[OrdinaryPrograms::Unreached + 1] = {1, 4, 7, 10},
                                                 WeightOfMisleading = 80;
/// A cure has to hold on more than the one input that showed the failure.
static constexpr unsigned FurtherInputs = 16;

namespace {
/// Functions of the control programs.
using Controls = std::set<std::pair<const Experiment *, std::string>>;

struct Candidate {
  Trace::Step At;
  size_t Time;
  /// The higher, the sooner it is tried.
  unsigned Priority;
  Patches Closing;
  /// It may stand for a helper that returns its result, but is no fold.
  bool IsInMatcher;
  std::optional<bool> Cures;
  /// Of its output from the wrong one. To close a right rewrite that only leads
  /// up to the wrong one undoes both, and so changes more.
  size_t Distance = 0;
  /// What it changes: functions that were not seen to be wrong, and wrong ones.
  Controls Passing, Failing;
  /// How many of those are neighbours.
  size_t InNeighbours = 0;
  bool IsValidated = false, Breaks = false;

  size_t width() const { return Passing.size() + Failing.size(); }
};

using Candidates = SmallVector<Candidate *>;
using Try = std::pair<Experiment *, Candidate *>;
} // namespace

namespace dissent {
class CureSearch {
public:
  CureSearch(CureTrial &Traced, Experiment Thorough, double Deadline,
             StringRef Hint);

  Expected<Cure> run();
  bool isLate() const { return interrupted() || wallSeconds() > Deadline; }

private:
  std::vector<Compiled> runEach(ArrayRef<Try> Tries) const;
  /// Notes in each candidate what it does to the functions of its control.
  void tryOnControls(ArrayRef<Try> Tries) const;
  /// Those of \p Listed that make the output right.
  Candidates curing(ArrayRef<Candidate *> Listed);
  /// A few of \p Cures that break no passing program.
  Candidates validate(Candidates Cures);
  Candidate *chooseFold(Candidates Cures) const;
  /// The rarest cure may be a right answer or rewrite that the fault only
  /// needs. This gives one as narrow that undoes less or comes later, or else
  /// \p Found.
  Candidate *lookAround(Candidate &Found);
  /// Several folds may hand their results to one piece of code. If \p Found is
  /// in that, this gives the last cure before their ways join, and else \p
  /// Found.
  Candidate *stepBeforeJoin(Candidate &Found);
  /// The cures in what \p Fold's function had called before it.
  Candidates curesInCallees(const Candidate &Fold);
  Candidate *findMisleadingHelper(const Candidate &Fold);
  /// Unless \p IsInHelper, \p Best is the way into a fold.
  Cure describe(const Candidate &Best, bool IsInHelper);

  CureTrial &Traced;
  /// The failing case, with more inputs.
  Experiment Thorough;
  double Deadline;
  OrdinaryPrograms &Ordinary;
  std::optional<std::vector<Experiment>> Neighbours;
  /// In the order in which they ran.
  std::vector<Candidate> All;
};
} // namespace dissent

CureSearch::CureSearch(CureTrial &Traced, Experiment Thorough, double Deadline,
                       StringRef Hint)
    : Traced(Traced), Thorough(std::move(Thorough)), Deadline(Deadline),
      Ordinary(OrdinaryPrograms::like(Traced.Run.testCase(), Traced.Found.Where,
                                      Traced.Tools, *Traced.Tracer)) {
  Trace Idle = Traced.Run.traceWithoutPasses(*Traced.Tracer);
  std::map<const Image::Range *, CodeName> Names;
  for (auto [Time, Each] : enumerate(Traced.Ran.Steps)) {
    auto [Name, IsNew] = Names.try_emplace(Each.Block.function());
    if (IsNew)
      Name->second = nameFunctionAt(Each.Block);
    bool IsInMatcher =
        StringRef(Name->second.Function).starts_with("llvm::PatternMatch::");
    if ((Name->second.IsPlumbing && !IsInMatcher) ||
        Idle.Blocks.contains(Each.Block))
      continue;
    bool IsHinted = !Hint.empty() && Name->second.Function == Hint;
    if (Patches Closing = closeBlock(Each.Block); !Closing.empty())
      All.push_back({Each, Time,
                     IsHinted ? OrdinaryPrograms::Unreached + 1
                              : Ordinary.rarity(Each.Block),
                     std::move(Closing), IsInMatcher});
  }
}

std::vector<Compiled> CureSearch::runEach(ArrayRef<Try> Tries) const {
  std::vector<PatchedRun> Runs;
  for (auto [On, Each] : Tries)
    Runs.push_back(On->request(Each->Closing));
  return Traced.Tools.withCoverage(nullptr).withForkServer().runPatched(Runs);
}

Candidates CureSearch::curing(ArrayRef<Candidate *> Listed) {
  Candidates Untried = filter_to_vector(
      Listed, [](const Candidate *Each) { return !Each->Cures; });
  for (auto [Each, Patched] :
       zip(Untried, runEach(map_to_vector(Untried, [&](Candidate *Each) {
             return Try(&Traced.Run, Each);
           })))) {
    Each->Cures = Traced.Run.isRight(Patched, Traced.Found) &&
                  Thorough.isRight(Patched, Traced.Found);
    if (Each->Cures == true)
      Each->Distance = Traced.Run.distanceFromUnpatched(Patched);
  }
  return filter_to_vector(
      Listed, [](const Candidate *Each) { return Each->Cures == true; });
}

void CureSearch::tryOnControls(ArrayRef<Try> Tries) const {
  for (auto [Pair, Patched] : zip(Tries, runEach(Tries))) {
    Experiment &Control = *Pair.first;
    Candidate *Each = Pair.second;
    Each->Breaks |= !Patched.succeeded();
    for (const std::string &Name :
         Patched.succeeded() ? Control.changedBy(Patched) : Flags()) {
      const Experiment::Grade &Before = Control.grade(Control.unpatched());
      (Before.Wrong.contains(Name) ? Each->Failing : Each->Passing)
          .emplace(&Control, Name);
      Each->Breaks |= Before.Right.contains(Name) &&
                      Control.grade(Patched).Wrong.contains(Name);
    }
  }
}

Candidates CureSearch::validate(Candidates Cures) {
  sort(Cures, [](const Candidate *A, const Candidate *B) {
    return std::tie(A->Distance, B->Priority, B->Time) <
           std::tie(B->Distance, A->Priority, A->Time);
  });
  std::map<const Image::Range *, size_t> InFunction;
  erase_if(Cures, [&](const Candidate *Each) {
    return ++InFunction[Each->At.Block.function()] > MaxValidatedInAFunction;
  });
  Cures.resize(std::min(Cures.size(), MaxValidated));
  if (!Neighbours && !Cures.empty())
    Neighbours =
        neighboursOf(Traced.Run.testCase(), Traced.Found.Where, Traced.Tools);
  auto Open = [&](unsigned Round) {
    return filter_to_vector(Cures, [&](const Candidate *Each) {
      return !Each->IsValidated && !Each->Breaks &&
             Ordinary.rarity(Each->At.Block) <= Round;
    });
  };
  SmallVector<Try> Tries;
  for (Candidate *Each : Open(OrdinaryPrograms::Unreached))
    for (Experiment &Near : *Neighbours)
      Tries.emplace_back(&Near, Each);
  tryOnControls(std::exchange(Tries, {}));
  Candidates Fresh = Open(OrdinaryPrograms::Unreached);
  for (Candidate *Each : Fresh)
    Each->InNeighbours = Each->width();
  for (unsigned Round = 0; Round < OrdinaryPrograms::Unreached; ++Round) {
    for (Candidate *Each : Open(Round))
      for (OrdinaryPrograms::Batch &Control : Ordinary.Batches)
        if (Control.Round == Round)
          Tries.emplace_back(&Control.Run, Each);
    tryOnControls(std::exchange(Tries, {}));
  }
  for (Candidate *Each : Fresh)
    Each->IsValidated = true;
  erase_if(Cures, [&](const Candidate *Each) {
    return Each->Breaks || interrupted() ||
           // In a series, a patch may have lived on what an earlier one left
           // behind.
           !Traced.isRightWithout(Each->At.Block);
  });
  return Cures;
}

/// Of the cures that change about as little as any, the last is the fold's own.
Candidate *CureSearch::chooseFold(Candidates Cures) const {
  auto Least = [&](auto Measure) {
    return Measure(*min_element(
        Cures, [&](auto *A, auto *B) { return Measure(A) < Measure(B); }));
  };
  size_t Narrowest = Least([](const Candidate *Each) { return Each->width(); });
  erase_if(Cures, [&](const Candidate *Each) {
    return Each->width() > 2 * Narrowest + 2;
  });
  size_t Closest = Least([](const Candidate *Each) { return Each->Distance; });
  erase_if(Cures, [&](const Candidate *Each) {
    return Each->Distance > 2 * Closest + 2;
  });
  // The loop of the pass comes last too, when it takes what the fold has made.
  int32_t Outermost =
      Least([](const Candidate *Each) { return Each->At.Depth; });
  auto Rank = [&](const Candidate *Each) {
    bool MayBeLoop = Each->At.Depth == Outermost &&
                     Each->width() - Each->InNeighbours >= Ordinary.Transformed;
    return std::pair(!MayBeLoop, Each->Time);
  };
  return *max_element(Cures,
                      [&](auto *A, auto *B) { return Rank(A) < Rank(B); });
}

Candidate *CureSearch::lookAround(Candidate &Found) {
  // Without distances, nothing would tell a later cure from an accident.
  if (Traced.Found.Where != Stage::Opt || !Found.Distance || isLate())
    return &Found;
  Candidates Near(make_pointer_range(All));
  erase_if(Near, [](const Candidate *Each) { return Each->IsInMatcher; });
  auto Order = [&](const Candidate *Each) {
    return std::tuple(!Each->Priority,
                      Each->Time < Found.Time && !Each->Priority,
                      AbsoluteDifference(Each->Time, Found.Time), Each->Time);
  };
  sort(Near, [&](auto *A, auto *B) { return Order(A) < Order(B); });
  size_t Tries = 0;
  erase_if(Near, [&](const Candidate *Each) {
    return !Each->Cures && ++Tries > TriesAround;
  });
  Candidates Cures;
  for (ArrayRef<Candidate *> Left = Near; !Left.empty() && !isLate();
       Left = Left.drop_front(std::min(Left.size(), 2 * TriesAtOnce)))
    append_range(Cures, curing(Left.take_front(2 * TriesAtOnce)));
  Candidates Rivals =
      validate(filter_to_vector(Cures, [&](const Candidate *Each) {
        return 2 * Each->Distance < Found.Distance ||
               (Each->Distance <= Found.Distance && Each->Time > Found.Time);
      }));
  Rivals.push_back(&Found);
  return chooseFold(std::move(Rivals));
}

Candidate *CureSearch::stepBeforeJoin(Candidate &Found) {
  // A trace has only the first run of each block. So a callee's cure goes with
  // the next block of Found's function, which its answer has led to.
  Candidates Waiting, Private, Latest;
  Candidate *Next = All.data();
  for (auto [Time, Step] :
       enumerate(ArrayRef(Traced.Ran.Steps).take_front(Found.Time))) {
    Candidate *Own = Next->Time == Time ? Next++ : nullptr;
    if (Step.Depth < Found.At.Depth - MaxPushedBytes)
      continue;
    if (Own && Own->Cures == true && !Own->IsInMatcher)
      Waiting.push_back(Own);
    if (Waiting.empty() || Step.Block.function() != Found.At.Block.function())
      continue;
    if (dominates(Step.Block, Found.At.Block))
      Private.clear();
    else
      append_range(Private, Waiting);
    Waiting.clear();
    if (Private.size() >= ConditionsOfFold)
      Latest = Private;
  }
  // A callee's cures stand for it only if its caller has too few of its own.
  Candidates InSame = filter_to_vector(Latest, [&](const Candidate *Each) {
    return Each->At.Block.function() == Found.At.Block.function();
  });
  if (InSame.size() >= ConditionsOfFold)
    Latest = InSame;
  for (Candidate *Each :
       reverse(ArrayRef(Latest).take_back(MaxValidatedInAFunction)))
    if (!validate({Each}).empty())
      return stepBeforeJoin(*Each);
  return &Found;
}

Candidates CureSearch::curesInCallees(const Candidate &Fold) {
  Candidates Called;
  for (Candidate &Each :
       reverse(MutableArrayRef(All).take_front(&Fold - All.data()))) {
    if (Each.At.Depth < Fold.At.Depth || Called.size() == TriesInHelpers)
      break;
    if (Each.At.Depth > Fold.At.Depth)
      Called.push_back(&Each);
  }
  return curing(Called);
}

/// A branch in what the fold has just called that all its failures take, and
/// that many of its right rewrites do not.
Candidate *CureSearch::findMisleadingHelper(const Candidate &Fold) {
  if (Fold.Passing.empty() || isLate())
    return nullptr;
  Candidate *Best = nullptr;
  for (Candidate *Each : validate(curesInCallees(Fold))) {
    size_t Shared = set_intersection(Each->Passing, Fold.Passing).size();
    // A helper that is right serves other folds well.
    bool MostlyHarms =
        Each->Passing.size() - Shared <=
        2 * (Each->Failing.size() -
             std::min(Each->Failing.size(), Fold.Failing.size())) +
            2;
    // The fold's own matchers only narrow it.
    bool IsOwn =
        Each->IsInMatcher &&
        Traced.ownerOf(Each->At.Block).function() == Fold.At.Block.function();
    // That it misleads other folds too says more than any share.
    bool IsNarrower =
        Each->Failing.size() > Fold.Failing.size()
            ? Shared < Fold.Passing.size()
            : 2 * Shared <= Fold.Passing.size() ||
                  Fold.Passing.size() - Shared >= RightWithoutHelper;
    if (!IsOwn && set_is_subset(Fold.Failing, Each->Failing) && IsNarrower &&
        MostlyHarms && (!Best || Each->Passing.size() < Best->Passing.size()))
      Best = Each;
  }
  return Best;
}

Cure CureSearch::describe(const Candidate &Best, bool IsInHelper) {
  Cure Found{Best.At.Block, Traced.pathBehind(Best.At.Block)};
  // Long before the step ends, a branch may only let it go on. In a code
  // generator that is so of any branch, so there it must also seldom do harm.
  // A plugin is no larger for all that it asks of LLVM.
  auto OwnStepsFrom = [&](size_t Time) {
    return size_t(count_if(drop_begin(Traced.Ran.Steps, Time),
                           [&](const Trace::Step &Each) {
                             return Each.Block.In == Found.Block.In;
                           }));
  };
  bool IsLoose = OwnStepsFrom(Best.Time) > FarFromEnd &&
                 (Traced.Found.Where == Stage::Opt ||
                  Best.Passing.size() > LooseRatio * Best.Failing.size());
  // A large pass may decide in many places, and carry all of that out in one.
  // LLVM's own are large, however little of them a tiny case runs.
  IsLoose |=
      (OwnStepsFrom(0) > FarFromEnd ||
       Traced.Tools.options().Plugins.empty()) &&
      Traced.Found.Where == Stage::Opt && !Ordinary.rarity(Found.Block) &&
      Best.width() - Best.InNeighbours > Ordinary.Transformed / CommonShare + 2;
  // To leave the old code beside the new hides any bug of a pass.
  Compiled Cured = Traced.Run.run(Best.Closing);
  bool SkipsCleanUp = Traced.Run.grows(Cured);
  Found.IsOneFold =
      Found.Path.size() <= MaxFoldBlocks && !IsLoose && !SkipsCleanUp;
  if (!IsInHelper) {
    // Where the fold still happens, it was an answer that changed, and no
    // match.
    if (Found.Path.size() <= MaxMatcherBlocks &&
        !(Traced.Found.Where == Stage::Opt &&
          Traced.Run.countTransformed(Cured) &&
          Traced.Ran.Steps.size() < FarFromEnd))
      Found.InCallers = Traced.pathInCallers(Found.Block);

    for (const Candidate &Each : ArrayRef(All).take_front(&Best - All.data()))
      if (Each.Cures == true && !Each.IsInMatcher &&
          Each.At.Depth > Best.At.Depth && Each.At.Block.In == Found.Block.In &&
          Ordinary.rarity(Each.At.Block) >= Ordinary.rarity(Found.Block))
        Found.InHelpers.push_back(Each.At.Block.Address);
  }
  auto WeightOf = [&](const Candidate &Each) {
    return WeightByRarity[Ordinary.rarity(Each.At.Block)];
  };
  Found.Weights = {IsInHelper ? WeightOfMisleading : WeightOf(Best)};
  for (const Candidate &Each : reverse(All))
    if (Each.Cures == true && &Each != &Best) {
      Found.Others.push_back(Each.At.Block);
      Found.Weights.push_back(WeightOf(Each));
    }
  // Ordinary programs run little of a plugin, so there rarity tells no fold
  // from its helpers, and the cure that other programs have vouched for leads.
  std::vector<const Image *> Images = cantFail(Traced.Tools.images());
  if (is_contained(
          ArrayRef(Images).take_back(Traced.Tools.options().Plugins.size()),
          Found.Block.In))
    Found.Weights.front() = sum_of(Found.Weights);
  return Found;
}

Expected<Cure> CureSearch::run() {
  // What comes late is near the change that went wrong.
  Candidates Order(make_pointer_range(All));
  erase_if(Order, [](const Candidate *Each) { return Each->IsInMatcher; });
  sort(Order, [](const Candidate *A, const Candidate *B) {
    return std::tie(A->Priority, A->Time) > std::tie(B->Priority, B->Time);
  });
  Candidate *Best = nullptr;
  for (ArrayRef<Candidate *> Left = Order;
       !Left.empty() && !Best && !isLate();) {
    // All that are as rare as one another, unless there are very many.
    ArrayRef<Candidate *> Tier = Left.take_while([&](const Candidate *Each) {
      return Each->Priority == Left.front()->Priority;
    });
    Candidates Cures;
    while (!Tier.empty() && !isLate()) {
      ArrayRef<Candidate *> Next = Tier.take_front(TriesAtOnce);
      append_range(Cures, curing(Next));
      Left = Left.drop_front(Next.size());
      Tier = Tier.drop_front(Next.size());
      if (!Cures.empty())
        Tier = Tier.take_while(
            [&, First = find(Order, Cures.front())](Candidate *const &Each) {
              return size_t(&Each - First) < TriesAfterFirstCure;
            });
    }
    if (Cures = validate(std::move(Cures)); !Cures.empty())
      Best = chooseFold(std::move(Cures));
  }
  if (Best) {
    Candidate *Nearer = lookAround(*Best);
    if (Traced.Found.Where == Stage::Opt)
      Nearer = stepBeforeJoin(*Nearer);
    Candidate *Helper = findMisleadingHelper(*Nearer);
    Cure Found = describe(Helper ? *Helper : *Nearer, /*IsInHelper=*/Helper);
    // What is nearer to the fault may be on the way to others too.
    if (Nearer != Best &&
        Nearer->At.Block.function() != Best->At.Block.function() && !Helper)
      Found.Rarest = Best->At.Block;
    return Found;
  }
  if (any_of(All, [](const Candidate &Each) { return Each.Cures == true; }))
    return failure(
        "each branch that makes the output right breaks a passing program");
  return failure(formatv("none of the {0} branches that were tried, of {1}, "
                         "makes the output right",
                         count_if(All,
                                  [](const Candidate &Each) {
                                    return Each.Cures.has_value();
                                  }),
                         All.size())
                     .str());
}

Expected<Cure> CureTrial::search(double Deadline, StringRef Hint,
                                 bool &IsFinal) {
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
  CureSearch Search(*this, std::move(*Thorough), Deadline, Hint);
  Expected<Cure> Result = Search.run();
  IsFinal = !Search.isLate();
  return Result;
}
