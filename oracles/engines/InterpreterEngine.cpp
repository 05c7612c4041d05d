//===- InterpreterEngine.cpp - Interpreting the optimized module ----------===//

#include "oracles/engines/InterpreterEngine.h"
#include "oracles/Excuses.h"
#include "oracles/Trial.h"
#include "oracles/compare/Features.h"
#include "oracles/compare/Refinement.h"
#include "toolchain/Native.h"

using namespace dissent;

/// An optimized run gets this many steps for each of the source's, plus some
/// for set-up code, and then a hundred times all that.
static constexpr uint64_t StepFactor = 10, SpareSteps = 10'000,
                          RetryFactor = 100;

/// Whether further runs are not worth trying for a failure beyond doubt.
static bool isSettled(const Failure &Found) {
  return Found.Doubt.empty() || Found.What == Symptom::Endless;
}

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

/// Makes one call, with each of several sets of choices.
static Answer interpretCall(Interpreter &Runner, const Function &Optimized,
                            ReferenceFunction &Entry, const DefinedCall &Call) {
  uint64_t Steps = 0;
  for (const Outcome &Path : Call.Paths)
    Steps = std::max(Steps, Path.Steps);
  uint64_t Limit = (Steps * StepFactor + SpareSteps) * RetryFactor;
  Ruling Runs;
  for (Policy Chooser :
       {Policy::Natural, Policy::Ones, Policy::Zeros, Policy::Scrambled}) {
    Outcome Run = Runner.run(Optimized, *Call.In,
                             {std::min(Limit, 10 * MaxSteps), Chooser});
    if (Run.How == Ending::Unsupported || Run.How == Ending::Nondeterministic ||
        (Run.How == Ending::OutOfSteps && Limit > 10 * MaxSteps)) {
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
    Runs.add(Entry.attribute(std::move(Own), Call));
    if (!Run.MadeChoice || (Runs.Found && isSettled(*Runs.Found)))
      break;
  }
  return Runs.Found     ? Answer(*Runs.Found)
         : Runs.Skipped ? Answer(*Runs.WhySkipped)
                        : Passes();
}

Opinion
dissent::interpretOptimized(const Module &Optimized,
                            MutableArrayRef<ReferenceFunction> Entries) {
  Interpreter Runner(Optimized, Mode::Witness);
  Opinion Result;
  for (ReferenceFunction &Entry : Entries) {
    Ruling &Own = Result.Rulings[Entry.Source->getName().str()];
    const Function *F = Optimized.getFunction(Entry.Source->getName());
    if (!F || F->isDeclaration() ||
        !sameShape(F->getFunctionType(), Entry.Source->getFunctionType())) {
      Own.add(
          Unknown{Drop::EarlierFailure,
                  "the pipeline removed the function, or changed its type"});
      continue;
    }
    if (Entry.Calls.empty())
      Own.add(Entry.whyNoCalls());
    for (const DefinedCall &Call : Entry.Calls) {
      Own.add(interpretCall(Runner, *F, Entry, Call));
      if (Own.Found && isSettled(*Own.Found))
        break;
    }
    Entry.Standing.Ran.merge(pollyFeatures(*F, Runner.takeVisitedBlocks()));
  }
  return Result;
}

std::string dissent::failureOfSource(ReferenceFunction &Entry,
                                     const Failure &Found) {
  const DefinedCall &Call = *find_if(Entry.Calls, [&](const DefinedCall &Each) {
    return Each.InputIndex == Found.InputIndex;
  });
  // Without a choice, a second run could only repeat the first.
  if (none_of(Call.Paths, [](const Outcome &Path) { return Path.MadeChoice; }))
    return "";
  Interpreter Runner(*Entry.Source->getParent(), Mode::Witness);
  Answer Own = interpretCall(Runner, *Entry.Source, Entry, Call);
  return Own.failure() ? Own.failure()->Actual : "";
}

static Opinion judgeByInterpreter(Trial &Run) {
  if (std::optional<Unknown> Why = Run.needSource())
    return *Why;
  // Most tries of a reduction end here, before the compiler has been started.
  MutableArrayRef<ReferenceFunction> Entries = Run.reference();
  if (Entries.size() == 1 && Entries[0].Calls.empty())
    return Entries[0].whyNoCalls();
  if (std::optional<Unknown> Why = Run.needOptimizedModule())
    return *Why;
  if (promisedVectorBits(Run.source(), Run.setup()) &&
      (usesVScale(Run.source()) || usesVScale(Run.optimized())))
    return Unknown{Drop::NotModelled, "the target's vectors do not have the "
                                      "length that the interpreter models"};
  if (std::optional<Unknown> Why = findBodyLeftToOthers(Run))
    return *Why;
  ScopedTimer Timer(Run.costs().Interpret);
  return interpretOptimized(Run.optimized(), Entries);
}

const Oracle dissent::InterpreterOracle{.Name = "interpreter",
                                        .Where = Stage::Opt,
                                        .Judge = judgeByInterpreter,
                                        .Evidence =
                                            "interpreting the output above",
                                        .Needs = &DefinitionsOracle};
