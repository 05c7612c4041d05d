//===- Reference.cpp - What the source of a case may do -------------------===//

#include "oracles/compare/Reference.h"
#include "interpreter/Inputs.h"
#include "oracles/compare/Features.h"
#include "toolchain/process/Process.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

/// Once one in this many inputs has passed the step limit, the rest get less.
static constexpr unsigned EndlessShare = 32;
static constexpr unsigned RoomyInputs = 4;
/// Of the memory that one function's calls have left.
static constexpr uint64_t MaxKeptBytes = 64 << 20;

Answer ReferenceFunction::attribute(Answer Given,
                                    const DefinedCall &Call) const {
  Failure *Found = Given.failure();
  if (!Found)
    return Given;
  if (StringRef(Found->Actual).contains(AccessToFreed) &&
      any_of(Call.Paths, std::mem_fn(&Outcome::FreedDereferenceable)))
    return Unknown{Drop::NotModelled,
                   "a call frees what its parameter says is dereferenceable"};
  Found->Function = Source->getName();
  Found->InputIndex = Call.InputIndex;
  Found->Call = describeInput(*Source, *Call.In);
  for (const Outcome &Path : Call.Paths)
    if (Found->Doubt.empty() && !Path.MayBreak.empty())
      Found->Doubt = ("the source may be undefined: " + Path.MayBreak).str();
  return Given;
}

Unknown ReferenceFunction::whyNoCalls() const {
  if (Standing.Result == Verdict::Agree)
    return {Drop::NoReference,
            "each defined run takes poison or makes a free choice"};
  return {Drop::NoReference,
          "the source is " + name(Standing.Result).str() + ": " + Standing.Why};
}

/// For `main`: whether no choice reaches the output or the exit status.
static bool isDeterministic(ArrayRef<Outcome> Paths) {
  const Outcome &First = Paths.front();
  return all_of(Paths, [&](const Outcome &Path) {
    return Path.How == First.How && Path.Holes.empty() && !Path.OutputCut &&
           Path.Output == First.Output && Path.HasStatus == First.HasStatus &&
           (!Path.HasStatus || (Path.Result[0].isFixed() &&
                                Path.Result[0].Bits == First.Result[0].Bits));
  });
}

/// Whether the result is fixed after all, as in `(x + frozen) - frozen`.
static bool narrowsToABit(const Outcome &Path, SolverBudget &Budget) {
  return any_of(Path.Result, [&](const Lane &L) {
    return L.term() &&
           !Path.Symbols.narrow(L, Path.Path, Budget).unknown().isAllOnes();
  });
}

static bool leavesSomethingToCompare(ArrayRef<Outcome> Paths,
                                     SolverBudget &Budget) {
  return all_of(Paths, [&](const Outcome &Path) {
    return Path.fixesABit() || narrowsToABit(Path, Budget);
  });
}

const DefinedCall &ReferenceFunction::add(Input In,
                                          std::vector<Outcome> Paths) {
  // A call that never returns keeps any source from being undefined.
  if (!In.LastCall && leavesSomethingToCompare(Paths, Budget)) {
    Standing.Result = Verdict::Agree;
    Standing.Why.clear();
  }
  Inputs->push_back(std::move(In));
  Calls.push_back({Inputs->size() - 1, nullptr, std::move(Paths)});
  for (DefinedCall &Call : Calls)
    Call.In = &(*Inputs)[Call.InputIndex];
  return Calls.back();
}

static void runFunction(Interpreter &Runner, ReferenceFunction &Entry,
                        ArrayRef<Input> Inputs, bool IsMain,
                        const Effort &Limits, bool OneCallSuffices,
                        double Until = INFINITY) {
  Entry.Calls.clear();
  Entry.IsSkimmed = OneCallSuffices;
  FunctionVerdict &Standing = Entry.Standing;
  Standing = {Entry.Source->getName().str(), Verdict::Unsupported,
              "no inputs can be made for its parameters"};
  bool First = true;
  auto Note = [&](Verdict Result, function_ref<std::string()> Why) {
    if (std::exchange(First, false) || Result < Standing.Result) {
      Standing.Result = Result;
      Standing.Why = Why();
    }
  };
  RunOptions Options{.StepLimit =
                         IsMain ? Limits.MainSteps : Limits.FunctionSteps,
                     .Budget = &Entry.Budget,
                     .PathLimit = Limits.Paths};
  unsigned Endless = 0;
  uint64_t KeptBytes = 0;
  DenseSet<const BasicBlock *> Visited;
  for (auto [Index, In] : enumerate(Inputs)) {
    if (Index && Until < INFINITY && wallSeconds() > Until)
      break;
    std::vector<Outcome> Paths = Runner.explore(*Entry.Source, In, Options);
    std::vector<const BasicBlock *> Blocks = Runner.takeVisitedBlocks();
    const Outcome &Run = Paths.front();
    ++Standing.Inputs;
    if (!Run.finished()) {
      Verdict Own = Run.How == Ending::Undefined ? Verdict::Undefined
                    : Run.How == Ending::Nondeterministic
                        ? Verdict::Nondeterministic
                        : Verdict::Unsupported;
      Note(Own, [&] { return Run.explanation(); });
      if (auto &[Count, Why] = Standing.Unusable[Own]; !Count++)
        Why = Run.Why;
      if (Run.How == Ending::OutOfSteps &&
          ++Endless > Limits.Inputs / EndlessShare)
        Options.StepLimit = Limits.FunctionSteps / 100;
      // Putting a large variable back takes longer than the call.
      if (StringRef(Run.Why).contains("a variable that callers see"))
        break;
      continue;
    }
    if (Standing.Result != Verdict::Agree || First) {
      bool Compares = IsMain ? isDeterministic(Paths)
                             : leavesSomethingToCompare(Paths, Entry.Budget);
      Note(Compares ? Verdict::Agree : Verdict::Nondeterministic, [&] {
        return Compares ? ""
               : IsMain ? "a free choice reaches the output or the exit status"
                        : "every result is poison or freely chosen";
      });
    }
    Visited.insert_range(Blocks);
    if (Run.FrozePoison)
      Standing.Ran.insert(Feature::FreezeOfPoison);
    for (const Region &Seen : Run.Memory)
      KeptBytes += Seen.Written ? Paths.size() * Seen.Data->size() : 0;
    Entry.Calls.push_back({Index, &In, std::move(Paths)});
    // A trial may not take a call with poison.
    if ((OneCallSuffices && Standing.Result == Verdict::Agree &&
         !In.hasPoisonArgument()) ||
        KeptBytes > MaxKeptBytes)
      break;
  }
  Standing.Ran.merge(sourceFeatures(Visited));
}

std::vector<ReferenceFunction>
dissent::runReference(Case &C, const Effort &Limits,
                      function_ref<bool(const Function &)> OneCallSuffices) {
  std::vector<ReferenceFunction> Entries;
  Interpreter Runner(*C.IR, Mode::Reference);
  std::vector<Function *> All = C.entries();
  // Each engine will run as many calls, and a search more.
  constexpr double Share = 0.25;
  double End = wallSeconds() + Share * (Limits.Deadline - wallSeconds());
  for (auto [Index, F] : enumerate(All)) {
    if (Limits.OnFunction)
      Limits.OnFunction("running the source", Index, All.size());
    std::vector<Input> &Inputs = C.Inputs[F->getName().str()];
    bool WereRecorded = !Inputs.empty();
    if (!WereRecorded) {
      Choices Random(xxh3_64bits(F->getName()));
      Inputs = chooseInputs(*F, Random, Limits.Inputs);
    }
    if (C.hasMain())
      for (Input &In : Inputs)
        In.Start = C.Start;
    Entries.push_back({.Source = F,
                       .Budget = Limits.Solver,
                       .Inputs = &Inputs,
                       .InputsWereRecorded = WereRecorded});
    runFunction(Runner, Entries.back(), Inputs, C.hasMain(), Limits,
                OneCallSuffices && OneCallSuffices(*F),
                WereRecorded ? INFINITY
                             : wallSeconds() + (End - wallSeconds()) /
                                                   double(All.size() - Index));
    // A loop with a fixed count may need far more memory than is usual.
    for (uint64_t Room : Limits.Rooms)
      if (ReferenceFunction &Own = Entries.back();
          Room && !WereRecorded && wallSeconds() < End && Own.Calls.empty() &&
          Own.Standing.Unusable.contains(Verdict::Undefined) &&
          !Inputs.front().Buffers.empty()) {
        Choices Random(Room);
        std::vector<Input> Roomy = chooseInputs(*F, Random, RoomyInputs, Room);
        ReferenceFunction Again{
            .Source = F, .Budget = Limits.Solver, .Inputs = &Inputs};
        runFunction(Runner, Again, Roomy, /*IsMain=*/false, Limits,
                    OneCallSuffices && OneCallSuffices(*F));
        if (!Again.Calls.empty()) {
          // The calls point into the vector, which keeps its storage.
          Inputs = std::move(Roomy);
          Own = std::move(Again);
        }
      }
    Entries.back().Budget = Limits.Solver;
  }
  return Entries;
}

void dissent::reuseReference(
    MutableArrayRef<ReferenceFunction> Entries, Case &C, const Effort &Limits,
    function_ref<bool(const Function &)> OneCallSuffices) {
  std::optional<Interpreter> Runner;
  for (ReferenceFunction &Entry : Entries) {
    Entry.Budget = Limits.Solver;
    if (Entry.IsSkimmed && !OneCallSuffices(*Entry.Source)) {
      if (!Runner)
        Runner.emplace(*C.IR, Mode::Reference);
      runFunction(*Runner, Entry, *Entry.Inputs, C.hasMain(), Limits,
                  /*OneCallSuffices=*/false);
      Entry.Budget = Limits.Solver;
    }
    // These were of the last compilation.
    Entry.Standing.Searched = {};
    Entry.Standing.Ran.erase(Feature::PollyGenerated);
    Entry.Standing.Ran.erase(Feature::PollyCode);
  }
}
