//===- InterpreterEngine.cpp - Interpreting the optimized module ----------===//

#include "oracles/InterpreterEngine.h"
#include "oracles/Features.h"
#include "oracles/Refinement.h"

using namespace dissent;

/// An optimized run gets this many steps for each of the source's, plus some
/// for set-up code, and then a hundred times all that.
static constexpr uint64_t StepFactor = 10, SpareSteps = 10'000,
                          RetryFactor = 100;

/// Reading a module makes new named structs, so compare the shapes of types.
static bool sameShape(const Type *A, const Type *B) {
  if (A->getTypeID() != B->getTypeID() || laneCount(A) != laneCount(B) ||
      A->getScalarSizeInBits() != B->getScalarSizeInBits() ||
      A->getNumContainedTypes() != B->getNumContainedTypes())
    return false;
  return all_of(zip(A->subtypes(), B->subtypes()), [](auto Pair) {
    return sameShape(std::get<0>(Pair), std::get<1>(Pair));
  });
}

static std::optional<Failure> judgeRun(ReferenceFunction &Entry,
                                       const DefinedCall &Call,
                                       const Outcome &Run) {
  std::optional<Failure> Found;
  if (Run.finished()) {
    Found = findDifference(*Entry.Source, Call.Paths, Run, Entry.Budget);
  } else {
    Found = {.What = Run.How == Ending::Undefined ? Symptom::NewUB
                                                  : Symptom::Endless,
             .Expected = describeOutcome(*Entry.Source, Call.Paths.front()),
             .Actual = Run.Why};
    if (Run.At && Run.How == Ending::Undefined)
      Found->Actual += ", at " + describeInstruction(*Run.At);
    if (Run.How == Ending::Undefined)
      copy_if(Run.Why, std::back_inserter(Found->Mechanism),
              [](char C) { return !isDigit(C) && C != '-'; });
    if (Run.StoppedByPoison)
      blamePoison(*Found, Call.Paths.front(), Run.Origin);
  }
  if (!Found)
    return std::nullopt;
  if (!Run.OpenRule.empty())
    Found->Doubt = ("it rests on an open rule: " + Run.OpenRule).str();
  return Entry.attribute(std::move(*Found), Call);
}

static EngineResult interpretFunction(Interpreter &Runner,
                                      const Function &Optimized,
                                      ReferenceFunction &Entry,
                                      ArrayRef<DefinedCall> Calls) {
  EngineResult Result;
  for (const DefinedCall &Call : Calls) {
    uint64_t Steps = 0;
    for (const Outcome &Path : Call.Paths)
      Steps = std::max(Steps, Path.Steps);
    for (Policy Chooser :
         {Policy::Natural, Policy::Ones, Policy::Zeros, Policy::Scrambled}) {
      uint64_t Limit = (Steps * StepFactor + SpareSteps) * RetryFactor;
      Outcome Run = Runner.run(Optimized, *Call.In,
                               {std::min(Limit, 10 * MaxSteps), Chooser});
      if (Run.How == Ending::Unsupported ||
          Run.How == Ending::Nondeterministic ||
          (Run.How == Ending::OutOfSteps && Limit > 10 * MaxSteps)) {
        Result.WhySkipped = Run.explanation();
        break;
      }
      Result.Ran = true;
      std::optional<Failure> Found = judgeRun(Entry, Call, Run);
      if (Found && (!Result.Found || Found->Doubt.empty()))
        Result.Found = Found;
      if (Found && (Found->Doubt.empty() || Found->What == Symptom::Endless))
        return Result;
      if (!Run.MadeChoice)
        break;
    }
  }
  return Result;
}

std::vector<EngineResult>
dissent::interpretOptimized(const Module &Optimized,
                            MutableArrayRef<ReferenceFunction> Entries) {
  Interpreter Runner(Optimized, Mode::Witness);
  std::vector<EngineResult> Results;
  for (ReferenceFunction &Entry : Entries) {
    const Function *F = Optimized.getFunction(Entry.Source->getName());
    if (!F || F->isDeclaration() ||
        !sameShape(F->getFunctionType(), Entry.Source->getFunctionType())) {
      Results.push_back(
          {.WhySkipped =
               "the pipeline removed the function, or changed its type"});
      continue;
    }
    Results.push_back(interpretFunction(Runner, *F, Entry, Entry.Calls));
    Entry.Standing.Ran.merge(pollyFeatures(*F, Runner.takeVisitedBlocks()));
  }
  return Results;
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
  EngineResult Own = interpretFunction(Runner, *Entry.Source, Entry, Call);
  return Own.Found ? Own.Found->Actual : "";
}
