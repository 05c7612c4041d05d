//===- Endless.cpp - An output that was stopped ---------------------------===//

#include "oracles/engines/Endless.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"

using namespace dissent;

static size_t countEvents(const Outcome &Run, Event::Kind Wanted) {
  return count_if(Run.Trace.Events,
                  [&](const Event &Each) { return Each.Is == Wanted; });
}

/// Whether no ending could make \p Stopped refine \p Path.
static bool hasStrayed(const Outcome &Stopped, const Outcome &Path) {
  // The sign of a NaN is free, and an abort may lose what is buffered.
  bool PrintsOneText = Path.Holes.empty() && !Path.OutputCut &&
                       Path.How != Ending::Aborted &&
                       !StringRef(Path.Output).contains_insensitive("nan");
  bool FixesAccesses = !Path.Trace.IsDenied &&
                       Path.Trace.VolatileAccesses <= MaxTracedAccesses &&
                       !countEvents(Path, Event::Block);
  return countEvents(Stopped, Event::Call) > countEvents(Path, Event::Call) ||
         (PrintsOneText && !Path.Output.starts_with(Stopped.Output)) ||
         (FixesAccesses &&
          Stopped.Trace.VolatileAccesses > Path.Trace.VolatileAccesses);
}

/// Whether \p I may end its function's run, or the program's.
static bool mayEnd(const Instruction &I) {
  return isa<ReturnInst>(I) || I.mayThrow() ||
         (isa<CallBase>(I) && !I.willReturn());
}

static bool hasNoWayOut(const BasicBlock &From) {
  return none_of(depth_first(&From),
                 [](const BasicBlock *BB) { return any_of(*BB, mayEnd); });
}

bool dissent::cannotEndRightly(const Outcome &Stopped,
                               ArrayRef<Outcome> Paths) {
  return (Stopped.At && hasNoWayOut(*Stopped.At->getParent())) ||
         all_of(Paths, std::bind_front(hasStrayed, std::cref(Stopped)));
}

/// Whether \p I may take control to another frame, or end the program.
static bool mayLeave(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return mayEnd(I) || (Call && !(Callee && Callee->isDeclaration()));
}

using Blocks = SmallPtrSet<const BasicBlock *, 16>;
using Slice = SetVector<const Instruction *>;

/// The instructions of \p Round on which its branches depend. Nothing if they
/// may also depend on state that no value shows.
static std::optional<Slice> findDeciders(const Blocks &Round) {
  Slice Deciders;
  bool Writes = false;
  for (const BasicBlock *BB : Round) {
    if (any_of(*BB, mayLeave))
      return std::nullopt;
    Writes |= any_of(*BB, std::mem_fn(&Instruction::mayWriteToMemory));
    Deciders.insert(BB->getTerminator());
  }
  for (size_t Next = 0; Next < Deciders.size(); ++Next) {
    const Instruction *I = Deciders[Next];
    if (isa<AllocaInst>(I) || (Writes && I->mayReadOrWriteMemory()))
      return std::nullopt;
    for (const Value *Operand : I->operands())
      if (const auto *Def = dyn_cast<Instruction>(Operand);
          Def && Round.contains(Def->getParent()))
        Deciders.insert(Def);
  }
  return Deciders;
}

static bool isSameLane(const Lane &A, const Lane &B) {
  return A.State == B.State && A.Provenance == B.Provenance &&
         A.Bits == B.Bits && A.unknown() == B.unknown();
}

namespace {

/// Brent's search for a cycle: it moves its mark to each edge whose number is a
/// power of two, and compares whenever the run takes that edge again.
class CycleSearch {
public:
  void noteValue(const Value &V, ArrayRef<Lane> Row) {
    Now[&V].assign(Row.begin(), Row.end());
  }
  void noteEdge(const BasicBlock &From, const BasicBlock &To);

  bool Found = false;

private:
  bool isAsAtMark() const;

  DenseMap<const Value *, Lanes> Now, AtMark;
  std::pair<const BasicBlock *, const BasicBlock *> Mark;
  /// The blocks that have been entered since the mark.
  Blocks Round;
  std::optional<Slice> Deciders;
  uint64_t Edges = 0;
};

} // namespace

bool CycleSearch::isAsAtMark() const {
  return Deciders && all_of(*Deciders, [&](const Instruction *I) {
           return equal(Now.lookup(I), AtMark.lookup(I), isSameLane);
         });
}

void CycleSearch::noteEdge(const BasicBlock &From, const BasicBlock &To) {
  // Another frame of this function may have computed what was seen last.
  if (any_of(From, mayLeave))
    Now.clear();
  Found = Found || (Mark == std::pair(&From, &To) && isAsAtMark());
  if (isPowerOf2_64(++Edges)) {
    Mark = {&From, &To};
    AtMark = Now;
    Round.clear();
  }
  if (Round.insert(&To).second)
    Deciders = findDeciders(Round);
}

bool dissent::repeatsItself(Interpreter &Runner, const Function &F,
                            const Input &In, RunOptions Options) {
  CycleSearch Search;
  auto Observe = std::bind_front(&CycleSearch::noteValue, &Search);
  auto OnEdge = std::bind_front(&CycleSearch::noteEdge, &Search);
  Options.Observe = Observe;
  Options.OnEdge = OnEdge;
  Runner.run(F, In, Options);
  return Search.Found;
}
