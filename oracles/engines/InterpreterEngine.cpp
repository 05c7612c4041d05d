//===- InterpreterEngine.cpp - Interpreting the optimized module ----------===//

#include "oracles/engines/InterpreterEngine.h"
#include "oracles/Trial.h"
#include "oracles/compare/Features.h"
#include "oracles/compare/Refinement.h"
#include "oracles/engines/InterpretedCall.h"
#include "oracles/excuses/Compilable.h"
#include "toolchain/Emulation.h"

using namespace dissent;

Opinion dissent::interpretOptimized(
    const Module &Optimized, MutableArrayRef<ReferenceFunction> Entries,
    const Effort &Limits,
    function_ref<SearchLimits(const ReferenceFunction &)> SearchFor,
    function_ref<bool(const Function &)> OneCallSuffices) {
  Opinion Result;
  if (Entries.empty())
    return Result;
  const Module &Source = *Entries.front().Source->getParent();
  Interpreter Runner(Optimized, Mode::Witness, &Source);
  std::optional<Interpreter> Reference;
  // The code generator and the other engines come later.
  constexpr double Share = 0.7;
  double Start = wallSeconds(), Seconds = Share * (Limits.Deadline - Start);
  for (auto [Index, Entry] : enumerate(Entries)) {
    if (Limits.OnFunction)
      Limits.OnFunction("comparing", Index, Entries.size());
    Ruling &Own = Result.Rulings[Entry.Source->getName().str()];
    const Function *F = Optimized.getFunction(Entry.Source->getName());
    if (!F || F->isDeclaration() ||
        !sameShape(F->getFunctionType(), Entry.Source->getFunctionType())) {
      Own.add(
          Unknown{Drop::EarlierFailure,
                  "the pipeline removed the function, or changed its type"});
      continue;
    }

    for (const DefinedCall &Call : Entry.Calls) {
      Own.add(interpretCall(Runner, *F, Entry, Call, Own.Stopped));
      if (Own.Found
              ? Own.isSettled()
              : Own.Passed && OneCallSuffices && OneCallSuffices(*Entry.Source))
        break;
    }
    SearchLimits Further = SearchFor ? SearchFor(Entry) : SearchLimits();
    double Left = Start + Seconds * double(Index + 1) / double(Entries.size()) -
                  wallSeconds();
    Further.SolverSeconds = std::min(Further.SolverSeconds, Left);
    if (Left > 0 && (Further.HostileInputs || Further.SolverSeconds > 0) &&
        !Own.isSettled()) {
      if (!Reference)
        Reference.emplace(Source, Mode::Reference);
      Search On(Entry, *Reference, *F, Runner, Limits, Own);
      searchInputs(On, Further);
    }
    if (Entry.Calls.empty())
      Own.add(Entry.whyNoCalls());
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
  const JudgeOptions &Options = Run.options();
  if (Entries.size() == 1 && Entries[0].Calls.empty() &&
      !Options.Searches.HostileInputs)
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
  auto SolverSeconds = [&] {
    return accumulate(map_range(Entries,
                                [](const ReferenceFunction &Each) {
                                  return Each.Standing.Searched.SolverSeconds;
                                }),
                      0.0);
  };
  Opinion Given = interpretOptimized(
      Run.optimized(), Entries, Options.Limits,
      [&](const ReferenceFunction &Entry) {
        SearchLimits Own = Options.Searches;
        if (Run.testCase().hasMain() ||
            (Entry.InputsWereRecorded && !Own.AddsToRecorded) ||
            (Run.isNothingNew(*Entry.Source) && !Entry.Calls.empty()))
          return SearchLimits();
        if (Options.SolverAllowance &&
            SolverSeconds() >= *Options.SolverAllowance)
          Own.SolverSeconds = 0;
        return Own;
      },
      [&](const Function &F) {
        return Options.SkimUnchanged && Run.isNothingNew(F);
      });
  if (Options.SolverAllowance)
    *Options.SolverAllowance -= SolverSeconds();
  // A function refines itself, whether or not the solver can show that.
  for (const ReferenceFunction &Entry : Entries)
    if (Ruling &Own = Given.Rulings[Entry.Source->getName().str()];
        Run.isUnchanged(*Entry.Source) && Own.WhySkipped &&
        Own.WhySkipped->Why == Drop::Undecided) {
      Own.Passed += std::exchange(Own.Skipped, 0);
      Own.WhySkipped.reset();
    }
  return Given;
}

const Oracle dissent::InterpreterOracle{.Name = "interpreter",
                                        .Where = Stage::Opt,
                                        .Judge = judgeByInterpreter,
                                        .Evidence =
                                            "interpreting the output above",
                                        .Needs = &DefinitionsOracle};
