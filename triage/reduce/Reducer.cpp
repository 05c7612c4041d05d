//===- Reducer.cpp - Making a failing case small --------------------------===//

#include "triage/reduce/Reducer.h"
#include "interpreter/Inputs.h"
#include "oracles/Judge.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "triage/reduce/Edits.h"

using namespace dissent;

/// While a module is this large, testing single edits would take too long, so
/// each reduction stops at runs of a fraction of its edits.
static constexpr unsigned LargeModule = 150, CoarseRuns = 8;

void dissent::deltaSearch(
    size_t Count, size_t FirstRun,
    function_ref<std::optional<size_t>(size_t, size_t)> TryWithout,
    function_ref<bool()> ShouldStop) {
  for (size_t Run = std::max<size_t>(FirstRun, 1); Count;
       Run = divideCeil(std::min(Run, Count), 2)) {
    for (size_t Begin = 0; Begin < Count;) {
      if (ShouldStop())
        return;
      if (std::optional<size_t> Left =
              TryWithout(Begin, std::min(Begin + Run, Count))) {
        // An edit that lists itself again must not be tried for ever.
        Begin += *Left >= Count ? Run : 0;
        Count = *Left;
      } else {
        Begin += Run;
      }
    }
    if (Run == 1 || Count == 1)
      return;
  }
}

namespace {
class Reducer {
public:
  explicit Reducer(FailingCase &S) : S(S) { look(); }

  /// Whether any edit was kept. \p Runs bounds how finely the edits are split.
  bool apply(ArrayRef<Reduction> Table, size_t Runs);

private:
  void look() {
    if (S.failure().isMiscompile())
      Seen = observe(S.current(), S.effort().MainSteps);
  }

  FailingCase &S;
  Observations Seen;
};
} // namespace

bool Reducer::apply(ArrayRef<Reduction> Table, size_t Runs) {
  bool Changed = false;
  for (const Reduction &Kind : Table) {
    Edits Listed;
    Kind.List(S.current(), Seen, Listed);
    size_t Failures = 0;
    auto TryWithout = [&](size_t Begin, size_t End) -> std::optional<size_t> {
      Case Candidate;
      {
        CaseEditor D(S.current());
        for (const Edit &Step : ArrayRef(Listed).slice(Begin, End - Begin))
          Step(D);
        Candidate = D.finish();
      }
      if (!S.adopt(std::move(Candidate))) {
        ++Failures;
        return std::nullopt;
      }
      S.Progress(Kind.Name);
      Failures = 0;
      size_t Before = Listed.size();
      look();
      Listed.clear();
      Kind.List(S.current(), Seen, Listed);
      Changed |= Listed.size() < Before;
      return Listed.size();
    };
    deltaSearch(Listed.size(), Kind.Exclusive ? 1 : Listed.size(), TryWithout,
                [&] { return S.outOfTime() || Failures / 2 >= Runs; });
  }
  return Changed;
}

/// Leaves the one input as few pointers and bytes as can be.
static void shortenBuffers(FailingCase &S) {
  const std::string Name = S.failure().Function;
  auto Own = S.current().Inputs.find(Name);
  if (!S.failure().isMiscompile() || Own == S.current().Inputs.end() ||
      Own->second.size() != 1)
    return;
  auto Current = [&]() -> const Input & {
    return S.current().Inputs.at(Name)[0];
  };
  for (size_t Index = 0; Index < Current().Buffers.size(); ++Index)
    for (size_t Link = Current().Buffers[Index].Links.size(); Link--;) {
      Case Fewer = S.current().clone();
      std::vector<Buffer::Link> &Links =
          Fewer.Inputs[Name][0].Buffers[Index].Links;
      Links.erase(Links.begin() + ptrdiff_t(Link));
      S.adopt(std::move(Fewer));
    }
  Case Tidy = S.current().clone();
  if (Input &In = Tidy.Inputs[Name][0]; In.IsAllocated) {
    In.dropUnusedBuffers();
    S.adopt(std::move(Tidy));
  }
  for (size_t Index : seq(Current().Buffers.size()))
    for (size_t Size = 8; !S.outOfTime(); Size *= 2) {
      Case Shorter = S.current().clone();
      Buffer &Cut = Shorter.Inputs[Name][0].Buffers[Index];
      if (Size >= Cut.Bytes.size() || !Cut.Global.empty())
        break;
      Cut.Bytes.resize(Size);
      Cut.States.resize(std::min(Cut.States.size(), Size));
      if (S.adopt(std::move(Shorter)))
        break;
    }
}

static void tidyNames(FailingCase &S) {
  Case Tidy = S.current().clone();
  for (Function &F : *Tidy.IR) {
    unsigned Parameters = 0, Values = 0, Blocks = 0;
    SmallVector<std::pair<Value *, std::string>> Names;
    for (Argument &Parameter : F.args())
      Names.emplace_back(&Parameter, "a" + utostr(Parameters++));
    for (BasicBlock &Block : F) {
      Names.emplace_back(
          &Block, Block.isEntryBlock() ? "entry" : "bb" + utostr(++Blocks));
      for (Instruction &I : Block)
        if (!I.getType()->isVoidTy())
          Names.emplace_back(&I, "v" + utostr(Values++));
    }
    for (Value *V : make_first_range(Names))
      V->setName("");
    for (auto &[V, Name] : Names)
      V->setName(F.isDeclaration() ? "" : Name);
  }
  std::vector<Function *> Entries = Tidy.entries();
  if (Entries.size() == 1 && !Tidy.hasMain()) {
    std::vector<Input> Inputs = Tidy.Inputs[Entries[0]->getName().str()];
    Entries[0]->setName("f");
    Tidy.Inputs = {{Entries[0]->getName().str(), Inputs}};
  }
  S.adopt(std::move(Tidy));
}

void dissent::removeFunctions(FailingCase &S) {
  if (S.current().IR->getInstructionCount() > LargeModule)
    Reducer(S).apply(removals().take_front(2), CoarseRuns);
}

void dissent::reduceModule(FailingCase &S) {
  Reducer R(S);
  auto Size = [&] { return S.current().IR->getInstructionCount(); };
  for (size_t Runs = CoarseRuns;
       Size() > LargeModule && Runs < Size() && !S.outOfTime();) {
    unsigned Before = Size();
    R.apply(removals(), Runs);
    if (Size() > Before * 0.9)
      Runs *= 4;
  }
  for (bool Changed = true; Changed && !S.outOfTime();) {
    Changed = R.apply(reshapings().take_front(), ~size_t(0));
    Changed |= R.apply(removals(), ~size_t(0));
    Changed |= R.apply(reshapings().drop_front(), ~size_t(0));
    Changed |= R.apply(simplifications(), ~size_t(0));
  }
  shortenBuffers(S);
  tidyNames(S);
}

void dissent::isolateFunction(FailingCase &S) {
  const Case &Whole = S.current();
  if (!S.failure().isMiscompile() || count_if(*Whole.IR, [](const Function &F) {
                                       return !F.isDeclaration();
                                     }) < 2)
    return;
  Observations Seen = observe(Whole, S.effort().MainSteps);
  // One compilation tries all the functions that ran.
  Case Parts = Whole.clone();
  Parts.Inputs.clear();
  Function *Entry = Parts.IR->getFunction(S.failure().Function);
  if (!Entry->use_empty())
    return;
  Entry->eraseFromParent();
  for (Function &F : *Parts.IR) {
    const Function *Original = Whole.IR->getFunction(F.getName());
    if (F.isDeclaration() || !Original)
      continue;
    F.setLinkage(Seen.Ran.contains(&Original->front())
                     ? GlobalValue::ExternalLinkage
                     : GlobalValue::InternalLinkage);
    F.setComdat(nullptr);
    ArrayRef<std::vector<Constant *>> Calls = Seen.Calls[Original];
    // What pointers pointed to is lost, so they get a few fresh buffers each.
    Choices Random(0);
    unsigned Variants = any_of(F.args(),
                               [](const Argument &Parameter) {
                                 return Parameter.getType()->isPointerTy();
                               })
                            ? 8
                            : 1;
    std::vector<Input> Inputs =
        chooseInputs(F, Random, std::max<size_t>(Calls.size(), 1) * Variants);
    for (auto [Index, In] : enumerate(Inputs))
      if (!Calls.empty())
        for (auto [Given, Passed] :
             zip(In.Arguments, Calls[Index % Calls.size()]))
          if (Passed && !Passed->getType()->isPointerTy())
            Given = {Passed};
    Parts.Inputs[F.getName().str()] = std::move(Inputs);
  }
  JudgeOptions Options = recheckOptions(S.effort());
  Options.Asks = {S.failure().By};
  Trial Run(S.tools(), Parts, Options);
  Judgement Result = judgeIR(Run);
  // The smallest is the likeliest to have the bug itself, not through a callee.
  auto Size = [&](const Failure &Found) {
    return Found.isMiscompile()
               ? narrowTo(Parts, Found).IR->getInstructionCount()
               : ~0U;
  };
  sort(Result.Failures, [&](const Failure &A, const Failure &B) {
    return std::pair(Size(A), A.Function) < std::pair(Size(B), B.Function);
  });
  for (const Failure &Found : Result.Failures)
    if (Found.isMiscompile() &&
        S.adopt(narrowTo(Parts, Found), FailingCase::Related)) {
      S.Progress("one function");
      return;
    }
}

void dissent::reduceOptions(FailingCase &S) {
  for (Flags Setup::*List :
       {&Setup::OptFlags, &Setup::LlcFlags, &Setup::DriverFlags}) {
    std::vector<Flags> Groups = groupOptions(S.current().Options.*List);
    // Without -cc1, the rest would mean something else.
    size_t First =
        List == &Setup::DriverFlags && isRawInvocation(S.current().Options);
    deltaSearch(
        Groups.size() - First, Groups.size(),
        [&](size_t Begin, size_t End) -> std::optional<size_t> {
          std::vector<Flags> Left = Groups;
          Left.erase(Left.begin() + ptrdiff_t(First + Begin),
                     Left.begin() + ptrdiff_t(First + End));
          Setup How = S.current().Options;
          (How.*List).clear();
          for (const Flags &Group : Left)
            append_range(How.*List, Group);
          if (!S.adopt(S.withSetup(How)))
            return std::nullopt;
          Groups = std::move(Left);
          return Groups.size() - First;
        },
        [&] { return S.outOfTime(); });
  }
  for (std::string Setup::*Field : {&Setup::Features, &Setup::CPU}) {
    Setup How = S.current().Options;
    if (!std::exchange(How.*Field, "").empty())
      S.adopt(S.withSetup(How));
  }
  // The oldest x86-64 level that still has the bug names the features it needs.
  for (StringRef Level : {"x86-64-v3", "x86-64-v2"}) {
    Setup How = S.current().Options;
    if (StringRef(How.CPU).starts_with("x86-64-v") &&
        std::exchange(How.CPU, Level.str()) > Level)
      S.adopt(S.withSetup(How));
  }
}
