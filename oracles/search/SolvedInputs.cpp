//===- SolvedInputs.cpp - Inputs from the solver --------------------------===//
//
// For each pair of paths that a run of both sides takes, it asks whether they
// can differ there, and then what takes each branch the other way.
//
//===----------------------------------------------------------------------===//

#include "interpreter/symbolic/Shadows.h"
#include "oracles/search/Search.h"
#include "program/Choices.h"
#include "toolchain/process/Process.h"
#include <queue>

using namespace dissent;

static constexpr uint64_t MaxTracedSteps = 4000;
/// In Z3's units: for a first try, and for one second at its usual pace.
static constexpr double FirstEffort = 60'000, EffortPerSecond = 3e6;
static constexpr unsigned MaxSeeds = 12, MaxKept = 16, MaxFlipsOnPath = 48;

namespace {
/// What the runs of both sides on one input have shown.
struct Traced {
  Input In;
  Shadows Terms;
};

struct Question {
  /// The lowest goes first.
  enum Urgency : uint8_t { Difference, NewBranch, NewPath, Retry } Rank;
  size_t Number;
  std::shared_ptr<Traced> About;
  std::vector<ExpressionId> Conditions;
  double Effort = FirstEffort;
  /// How often to ask for another answer if one shows nothing.
  unsigned Repeats = 0;

  bool operator>(const Question &Other) const {
    return std::tie(Rank, Effort, Number) >
           std::tie(Other.Rank, Other.Effort, Other.Number);
  }
};

class Explorer {
public:
  Explorer(Search &On, double Seconds, Indefinite Allowed)
      : On(On), Account(On.Entry.Standing.Searched),
        Source(*On.Entry.Source->getParent(), Mode::Witness), Allowed(Allowed),
        Deadline(cpuSeconds() + Seconds) {}

  void run();

private:
  /// Whether \p In takes paths that no earlier input took.
  bool trace(const Input &In);
  void askAboutBranches(const std::shared_ptr<Traced> &About,
                        std::vector<ExpressionId> Prefix, uint64_t Hash,
                        ArrayRef<Condition> Path);
  void answer(Question Asked);
  void ask(Question::Urgency Rank, const std::shared_ptr<Traced> &About,
           std::vector<ExpressionId> Conditions, ExpressionId Goal,
           unsigned Repeats = 0);

  Search &On;
  SearchAccount &Account;
  Interpreter Source;
  Indefinite Allowed;
  double Deadline;
  std::priority_queue<Question, std::vector<Question>, std::greater<>> Open;
  size_t Asked = 0;
  /// Hashes of whole paths and of their beginnings, and single conditions.
  DenseSet<uint64_t> Paths, Beginnings, Branches;
};
} // namespace

/// Where a condition arose, and which way it went. An address that is pinned
/// down counts as one way, wherever it points.
static uint64_t keyOf(const Condition &Each, const Expressions &Table,
                      bool Opposite = false) {
  const Expression &Holds = Table[Each.Holds];
  bool IsNegated = Holds.Is == Expression::Integer &&
                   Holds.Int.Op == IntOp::Xor &&
                   Holds.Operands[0] == Expressions::True;
  bool Way = Each.Is == Condition::Check ? Holds.Value.isOne() : !IsNegated;
  return scramble(std::bit_cast<uint64_t>(Each.At) + 2 * Each.Is +
                  (Way != Opposite)) >>
         1;
}

static ExpressionId differIn(Shadows &Terms, const Contents &Source,
                             const Contents &Target) {
  ExpressionId Any = Expressions::False;
  for (uint64_t At = 0; At < std::min(Source.size(), Target.size()); ++At) {
    auto ShadowAt = [&](const Contents &Data) {
      return Data.Kinds[At] == ByteKind::Annotated ? Data.info(At).Shadow : 0;
    };
    if (ShadowAt(Source) != ShadowAt(Target))
      Any = Terms.Table.either(Any, Terms.differ(Terms.ofByte(Source, At),
                                                 Terms.ofByte(Target, At)));
  }
  return Any;
}

/// When anything that a caller can see differs.
static ExpressionId differIn(Shadows &Terms, const Outcome &Source,
                             const Outcome &Target) {
  ExpressionId Any = Expressions::False;
  auto InRows = [&](ArrayRef<Lane> Old, ArrayRef<Lane> New) {
    for (auto [A, B] : zip(Old, New))
      Any = Terms.Table.either(Any, Terms.differ(Terms.of(A), Terms.of(B)));
  };
  InRows(Source.Result, Target.Result);
  for (auto [Old, New] : zip(Source.Trace.Events, Target.Trace.Events)) {
    InRows(Old.Arguments, New.Arguments);
    if (Old.Is != Event::Call && !Old.Seen.empty() && !New.Seen.empty())
      Any = Terms.Table.either(
          Any, differIn(Terms, *Old.Seen[0].Data, *New.Seen[0].Data));
  }
  for (const Region &Old : Source.Memory)
    for (const Region &New : Target.Memory)
      if (Old.Name == New.Name && (Old.Written || New.Written))
        Any = Terms.Table.either(Any, differIn(Terms, *Old.Data, *New.Data));
  return Any;
}

void Explorer::ask(Question::Urgency Rank, const std::shared_ptr<Traced> &About,
                   std::vector<ExpressionId> Conditions, ExpressionId Goal,
                   unsigned Repeats) {
  if (Goal == Expressions::False)
    return;
  Conditions.push_back(Goal);
  Open.push({.Rank = Rank,
             .Number = Asked++,
             .About = About,
             .Conditions = std::move(Conditions),
             .Repeats = Repeats});
}

/// \p Prefix holds already, and \p Hash stands for it.
void Explorer::askAboutBranches(const std::shared_ptr<Traced> &About,
                                std::vector<ExpressionId> Prefix, uint64_t Hash,
                                ArrayRef<Condition> Path) {
  Expressions &Table = About->Terms.Table;
  DenseSet<ExpressionId> Known(from_range, Prefix);
  unsigned Flips = 0;
  for (const Condition &Each : Path) {
    bool Failed = Table[Each.Holds].Value.isZero();
    if (Each.Is == Condition::Check && !Failed) {
      Prefix.push_back(Each.Holds);
      continue;
    }
    uint64_t Other = keyOf(Each, Table, /*Opposite=*/true);
    if (!Known.contains(Each.Holds) && Flips++ < MaxFlipsOnPath &&
        Beginnings.insert(scramble(Hash + Other) >> 1).second)
      ask(Branches.insert(Other).second ? Question::NewBranch
                                        : Question::NewPath,
          About, Prefix, Failed ? Each.Holds : Table.negate(Each.Holds));
    Hash = scramble(Hash + keyOf(Each, Table));
    Beginnings.insert(Hash >> 1);
    if (Each.Is == Condition::Branch && Known.insert(Each.Holds).second)
      Prefix.push_back(Each.Holds);
  }
}

bool Explorer::trace(const Input &In) {
  auto About = std::make_shared<Traced>(In, Shadows(Allowed.Poison));
  Shadows &Terms = About->Terms;
  RunOptions Options{.StepLimit = MaxTracedSteps, .Terms = &Terms};
  Outcome Before = Source.run(*On.Entry.Source, In, Options);
  std::vector<Condition> OfSource = Terms.takeConditions();
  Outcome After =
      Before.finished() ? On.Target.run(On.Optimized, In, Options) : Outcome();
  std::vector<Condition> OfTarget = Terms.takeConditions();

  // Which pointers share a buffer shapes the terms as a branch does.
  uint64_t Layout = 0;
  for (const Actual &Given : In.Arguments)
    Layout = scramble(Layout + (Given.Value ? 0 : 1 + Given.BufferIndex));
  uint64_t SourceHash = Layout;
  auto Extend = [&](uint64_t Hash, ArrayRef<Condition> Path) {
    for (const Condition &Each : Path)
      if (Each.Is != Condition::Check ||
          Terms.Table[Each.Holds].Value.isZero()) {
        Hash = scramble(Hash + keyOf(Each, Terms.Table));
        Branches.insert(keyOf(Each, Terms.Table));
      }
    return Hash;
  };
  SourceHash = Extend(Layout, OfSource);
  if (Before.How == Ending::OutOfSteps ||
      !Paths.insert(Extend(SourceHash, OfTarget) >> 1).second)
    return false;
  askAboutBranches(About, {}, Layout, OfSource);
  if (!Before.finished() || !After.finished())
    return true;

  ++Account.Paths;
  std::vector<ExpressionId> Prefix;
  for (const Condition &Each : OfSource)
    if (Each.Is != Condition::Hint)
      Prefix.push_back(Each.Holds);
  askAboutBranches(About, Prefix, SourceHash, OfTarget);
  // The target goes wrong on its way, or else at its end.
  DenseSet<ExpressionId> Known(from_range, Prefix);
  ExpressionId OnPath = Expressions::True, Wrong = Expressions::False;
  for (const Condition &Each : OfTarget)
    if (Each.Is == Condition::Hint || !Known.insert(Each.Holds).second)
      continue;
    else if (Each.Is == Condition::Branch)
      OnPath = Terms.Table.both(OnPath, Each.Holds);
    else
      Wrong = Terms.Table.either(
          Wrong, Terms.Table.both(OnPath, Terms.Table.negate(Each.Holds)));
  ask(Question::Difference, About, Prefix,
      Terms.Table.either(
          Wrong, Terms.Table.both(OnPath, differIn(Terms, Before, After))),
      /*Repeats=*/2);
  return true;
}

void Explorer::answer(Question Asked) {
  Shadows &Terms = Asked.About->Terms;
  double Start = cpuSeconds(), Left = Deadline - Start;
  Solution Given = solve(Terms.Table, Asked.Conditions, unsigned(Asked.Effort));
  if (Given.IsUndecided) {
    // Z3 has no limit by CPU time, so go by its pace on this question.
    double Took = cpuSeconds() - Start;
    double Affordable =
        (Left - Took) *
        std::min(EffortPerSecond, Asked.Effort / std::max(Took, 1e-6));
    if (double Next = std::min({5 * Asked.Effort, Affordable, 2e9});
        Next > 1.5 * Asked.Effort) {
      Asked.Rank = Question::Retry;
      Asked.Effort = Next;
      Open.push(std::move(Asked));
    } else {
      ++Account.Undecided;
    }
    return;
  }
  if (!Given.Values)
    return;
  Input In = Terms.withValues(*On.Entry.Source, Asked.About->In, *Given.Values);
  On.tryInput(In, "solver", /*Keeps=*/Account.Solved++ < MaxKept);
  if (On.isOver() || trace(In) || Asked.Rank != Question::Difference)
    return;
  // The terms lack something. An answer that is far from this one may do.
  if (!Asked.Repeats--) {
    ++Account.Undecided;
    return;
  }
  for (const auto &[Id, Value] : *Given.Values)
    if (Value.getBitWidth() > 8)
      Asked.Conditions.push_back(Terms.Table.compare(
          CmpInst::ICMP_NE, Id, Terms.Table.constant(Value)));
  Open.push(std::move(Asked));
}

void Explorer::run() {
  double Start = cpuSeconds();
  auto IsOn = [&] {
    return !On.isOver() && !interrupted() && cpuSeconds() < Deadline;
  };
  // Poison in a seed would hide what its terms could be.
  auto IsPlain = [](const Input &In) {
    return !In.World && all_of(In.Buffers, [](const Buffer &Each) {
      return Each.States.empty();
    }) && none_of(In.Arguments, [](const Actual &Given) {
      return Given.Value && (isa<UndefValue>(Given.Value) ||
                             Given.Value->containsUndefOrPoisonElement());
    });
  };
  std::vector<Input> Seeds;
  for (const Input &In : concat<const Input>(On.Defined, *On.Entry.Inputs))
    if (Seeds.size() < MaxSeeds && IsPlain(In))
      Seeds.push_back(In);
  for (const Input &In : On.Defined)
    if (Seeds.size() < 2 * MaxSeeds && IsPlain(In) && In.needsInterpreter())
      Seeds.push_back(In);

  // The first seed's questions come before the next seed, as time may be short.
  for (ArrayRef<Input> Left = Seeds;
       IsOn() && (!Left.empty() || !Open.empty());) {
    if (!Left.empty() &&
        (Open.empty() || Open.top().Rank > Question::NewBranch)) {
      trace(Left.consume_front());
      continue;
    }
    Question Next = Open.top();
    Open.pop();
    answer(std::move(Next));
  }
  Account.Undecided += On.isOver() ? 0 : Open.size();
  Account.SolverSeconds += cpuSeconds() - Start;
}

void dissent::trySolvedInputs(Search &On, double Seconds, Indefinite Allowed) {
  Explorer(On, Seconds, Allowed).run();
}
