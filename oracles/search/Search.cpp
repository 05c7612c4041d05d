//===- Search.cpp - Inputs that sampling misses ---------------------------===//

#include "oracles/search/Search.h"
#include "oracles/engines/InterpretedCall.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// A proposed input gets this many times the steps of the longest sampled one,
/// but no more than the second, or a few endless ones would take all the time.
static constexpr uint64_t StepFactor = 4, SpareSteps = 3000, MostSteps = 50'000;
static constexpr size_t MaxBases = 512;

static uint64_t stepLimitFor(const ReferenceFunction &Entry) {
  uint64_t Most = 0;
  for (const DefinedCall &Call : Entry.Calls)
    Most = std::max(Most, Call.Paths.front().Steps);
  return std::min(StepFactor * Most + SpareSteps, MostSteps);
}

Search::Search(ReferenceFunction &Entry, Interpreter &Source,
               const Function &Optimized, Interpreter &Target,
               const Effort &Limits, Ruling &Own)
    : Entry(Entry), Source(Source), Target(Target), Optimized(Optimized),
      StepLimit(stepLimitFor(Entry)), PathLimit(Limits.Paths), Own(Own) {
  for (const DefinedCall &Call : Entry.Calls)
    if (Call.Paths.front().Steps < StepLimit)
      Defined.push_back(*Call.In);
}

const Outcome &Search::tryInput(Input In, StringRef ProposedBy, bool Keeps) {
  DefinedCall Call{Entry.Inputs->size(), &In,
                   Source.explore(*Entry.Source, In,
                                  {.StepLimit = StepLimit,
                                   .Budget = &Entry.Budget,
                                   .PathLimit = PathLimit})};
  if (!Call.Paths.front().finished())
    return Latest = std::move(Call.Paths.front());
  if (!In.LastCall && Defined.size() < MaxBases)
    Defined.push_back(In);

  Answer Given = interpretCall(Target, Optimized, Entry, Call, Own.Stopped);
  if (Given.failure())
    Given.failure()->ProposedBy = ProposedBy;
  bool IsKept = Given.passes() && !In.LastCall &&
                (Keeps || Entry.Standing.Result != Verdict::Agree);
  // What cannot be compared on a further input takes nothing from the others.
  if (IsKept || Given.failure())
    IsKept |= Own.add(std::move(Given));
  if (IsKept)
    return Entry.add(std::move(In), std::move(Call.Paths)).Paths.front();
  return Latest = std::move(Call.Paths.front());
}

void dissent::tryHostileInputs(Search &On, unsigned Count, Indefinite Allowed,
                               Choices &Random) {
  HostileInputs Proposer(*On.Entry.Source, On.Source, On.StepLimit, Random);
  unsigned &Tried = On.Entry.Standing.Searched.Hostile;
  size_t Sampled = On.Entry.Inputs->size();
  unsigned Unsuited = 0;
  for (unsigned Last = Tried + Count;
       Tried < Last && Sampled && Unsuited < 4 && !On.isOver();) {
    // What is undefined as it stands may be defined once it has been varied.
    Input Base = On.Defined.empty() || Random.chance(20)
                     ? (*On.Entry.Inputs)[Random.below(Sampled)]
                     : On.Defined[Random.below(On.Defined.size())];
    std::optional<Input> In = Proposer.vary(Base, Allowed);
    Unsuited = In ? 0 : Unsuited + 1;
    if (!In)
      continue;
    ++Tried;
    // The call that does not return is often the only change that is needed.
    if (In->World && !Base.World && Random.chance(30))
      In = Base;
    const Outcome &Run = On.tryInput(*In, "hostile");
    std::vector<Input> Stopped = HostileInputs::stopEarly(*In, Run);
    if (!Stopped.empty() && !On.isOver() &&
        (!Run.finished() || Random.chance(50))) {
      ++Tried;
      On.tryInput(Random.pick(Stopped), "hostile");
    }
  }
}

void dissent::tryLongerRuns(Search &On, unsigned Count, Choices &Random) {
  constexpr unsigned Patience = 24;
  const Function &F = *On.Entry.Source;
  SmallVector<unsigned> Integers;
  for (const Argument &Parameter : F.args())
    if (Parameter.getType()->isIntegerTy() &&
        !Parameter.getType()->isIntegerTy(1))
      Integers.push_back(Parameter.getArgNo());
  bool HasLoop = any_of(On.Entry.Calls, [&](const DefinedCall &Call) {
    return Call.Paths.front().Steps > F.getInstructionCount();
  });
  if (Integers.empty() || !HasLoop || On.Defined.empty())
    return;

  for (unsigned Round = 0; Count && !On.isOver(); ++Round) {
    Input Best = On.Defined[Random.below(On.Defined.size())];
    // Small numbers leave the most room to grow.
    for (unsigned Index : Integers)
      if (Round % 8 < 4 || !isa<ConstantInt>(Best.Arguments[Index].Value))
        Best.Arguments[Index].Value = ConstantInt::get(
            F.getContext(),
            Lane(F.getArg(Index)->getType()->getIntegerBitWidth(),
                 1 + Random.below(2))
                .Bits);
    uint64_t Longest = 0;
    size_t Last = Integers.size();
    for (unsigned InVain = 0; InVain < Patience && Count && !On.isOver();
         --Count) {
      Input Next = Best;
      size_t Which = Random.below(Integers.size());
      Constant *&Changed = Next.Arguments[Integers[Which]].Value;
      const APInt &Old = Changed->getUniqueInteger();
      size_t By =
          Which + 1 + Random.below(std::max<size_t>(Integers.size() - 1, 1));
      APInt Other = Next.Arguments[Integers[By % Integers.size()]]
                        .Value->getUniqueInteger()
                        .sextOrTrunc(Old.getBitWidth());
      // One kind of step for a whole climb, or the boldest would end each at
      // once.
      const APInt Steps[] = {
          Old + Other, Old + Old + Random.below(2),
          Old - Other + Random.below(3),
          Old ^ APInt::getOneBitSet(Old.getBitWidth(),
                                    Random.below(Old.getBitWidth()))};
      Changed = ConstantInt::get(F.getContext(), Steps[Round % 4]);
      ++On.Entry.Standing.Searched.Hostile;
      const Outcome &Run = On.tryInput(Next, "hostile");
      InVain = Run.finished() && Run.Steps > Longest ? 0 : InVain + 1;
      // A step that gains nothing may yet let another argument gain.
      if (!InVain || (Run.finished() && Run.Steps == Longest && Which != Last))
        std::tie(Best, Longest, Last) = std::tie(Next, Run.Steps, Which);
    }
  }
}

void dissent::searchInputs(Search &On, const SearchLimits &Limits) {
  constexpr unsigned EnoughToClimb = 100;
  Choices Random(~xxh3_64bits(On.Entry.Source->getName()) +
                 On.Entry.Source->getInstructionCount());
  // Maintainers care least about undef, so it comes last.
  tryHostileInputs(On, Limits.HostileInputs - Limits.HostileInputs / 3,
                   {Limits.Allowed.Poison, /*Undef=*/false}, Random);
  if (Limits.HostileInputs >= EnoughToClimb)
    tryLongerRuns(On, 2 * Limits.HostileInputs, Random);
  if (Limits.SolverSeconds > 0 && !On.isOver())
    trySolvedInputs(On, Limits.SolverSeconds, Limits.Allowed);
  // Nearly each result that rests on undef is a question for the solver.
  SaveAndRestore Queries(On.Entry.Budget.Queries,
                         Limits.SolverSeconds > 0 ||
                                 Limits.HostileInputs >= EnoughToClimb
                             ? On.Entry.Budget.Queries
                             : 0);
  tryHostileInputs(On, Limits.HostileInputs / 3, Limits.Allowed, Random);
}
