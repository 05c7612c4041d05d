//===- InterpretedCall.cpp - One call of an optimized function ------------===//

#include "oracles/engines/InterpretedCall.h"
#include "oracles/compare/Refinement.h"
#include "oracles/engines/Endless.h"

using namespace dissent;

/// An optimized run gets this many steps for each of the source's, plus some
/// for set-up code, and then a hundred times all that.
static constexpr uint64_t StepFactor = 10, SpareSteps = 10'000,
                          RetryFactor = 100;
/// Only this many runs of a function get the retry, since each costs as much as
/// thousands that end.
static constexpr unsigned MostStopped = 4;

/// The failure of a run that is undefined or does not end.
static Failure unfinished(const Function &F, const Outcome &Source,
                          const Outcome &Run) {
  bool IsUndefined = Run.How == Ending::Undefined;
  Failure Found{.What = IsUndefined ? Symptom::NewUB : Symptom::Endless,
                .Expected = describeOutcome(F, Source),
                .Actual = Run.Why};
  if (Run.At && IsUndefined)
    Found.Actual += ", at " + describeInstruction(*Run.At);
  if (IsUndefined)
    copy_if(Run.Why, std::back_inserter(Found.Mechanism),
            [](char C) { return !isDigit(C) && C != '-'; });
  if (Run.StoppedByPoison)
    blamePoison(Found, Source, Run.Origin);
  return Found;
}

Answer dissent::interpretCall(Interpreter &Runner, const Function &Optimized,
                              ReferenceFunction &Entry, const DefinedCall &Call,
                              unsigned Stopped) {
  uint64_t Steps = 0;
  for (const Outcome &Path : Call.Paths)
    Steps = std::max(Steps, Path.Steps);
  bool Retries = Stopped < MostStopped;
  uint64_t FirstLimit = Steps * StepFactor + SpareSteps,
           Limit = Retries ? FirstLimit * RetryFactor : FirstLimit;
  // Watching is slow, and most cycles are short.
  auto Repeats = [&](Policy Chooser) {
    return repeatsItself(Runner, Optimized, *Call.In, {FirstLimit, Chooser}) ||
           repeatsItself(Runner, Optimized, *Call.In,
                         {FirstLimit + SpareSteps * RetryFactor, Chooser});
  };
  Ruling Runs;
  for (Policy Chooser :
       {Policy::Natural, Policy::Ones, Policy::Zeros, Policy::Scrambled}) {
    Outcome Run = Runner.run(Optimized, *Call.In,
                             {std::min(Limit, 10 * MaxSteps), Chooser});
    if (Run.How == Ending::Unsupported || Run.How == Ending::Nondeterministic ||
        (Run.How == Ending::OutOfSteps &&
         (!Retries || Limit > 10 * MaxSteps))) {
      Runs.add(Unknown{Drop::NotModelled, Run.explanation()});
      break;
    }
    Answer Own =
        Run.finished()
            ? compareOutcomes(*Entry.Source, Call.Paths, Run, Entry.Budget)
            : unfinished(*Entry.Source, Call.Paths.front(), Run);
    if (Own.failure() && !Run.OpenRule.empty())
      Own.failure()->Doubt =
          ("it rests on an open rule: " + Run.OpenRule).str();
    else if (Run.How == Ending::OutOfSteps &&
             !cannotEndRightly(Run, Call.Paths) && !Repeats(Chooser))
      Own.failure()->doubtAsSlow(
          "the output may only be slow, and end with the right result");
    Runs.add(Entry.attribute(std::move(Own), Call));
    if (!Run.MadeChoice || Runs.isSettled())
      break;
  }
  return Runs.Found     ? Answer(*Runs.Found)
         : Runs.Skipped ? Answer(*Runs.WhySkipped)
                        : Passes();
}
