//===- Hostile.cpp - Inputs as hostile as the attributes allow ------------===//

#include "interpreter/Hostile.h"
#include "interpreter/Inputs.h"
#include "interpreter/Interpreter.h"

using namespace dissent;

static constexpr uint64_t MaxGlobalBytes = 4096;

HostileInputs::HostileInputs(const Function &F, Interpreter &Source,
                             uint64_t StepLimit, Choices &Random)
    : F(F), Source(Source), StepLimit(StepLimit), Random(Random) {
  SmallVector<const User *> Left = {&F};
  SmallPtrSet<const Value *, 16> Seen = {&F};
  auto Reach = [&](const User &From) {
    for (const Value *Used : From.operand_values())
      if (isa<GlobalValue, ConstantExpr>(Used) && Seen.insert(Used).second)
        Left.push_back(cast<User>(Used));
  };
  while (!Left.empty()) {
    const User *Next = Left.pop_back_val();
    if (const auto *G = dyn_cast<GlobalVariable>(Next)) {
      if (G->hasName() && !G->isDiscardableIfUnused() && !G->isThreadLocal() &&
          !(G->isConstant() &&
            (G->isDeclaration() || G->hasAtLeastLocalUnnamedAddr())) &&
          G->getValueType()->isSized() &&
          !isModelledLibraryName(G->getName()) &&
          F.getDataLayout().getTypeAllocSize(G->getValueType()) - 1 <
              MaxGlobalBytes)
        Globals.push_back(G);
    } else if (const auto *Body = dyn_cast<Function>(Next)) {
      MeetsWorld |= Body->isDeclaration() && !Body->isIntrinsic() &&
                    !isModelledLibraryName(Body->getName());
      for (const Instruction &I : instructions(Body)) {
        const auto *Call = dyn_cast<CallBase>(&I);
        MeetsWorld |= (isa<LoadInst>(I) && I.isVolatile()) ||
                      (Call && Call->isIndirectCall());
        Reach(I);
      }
    } else {
      Reach(*Next);
    }
  }
}

std::optional<unsigned>
HostileInputs::anyPointer(const Input &In, std::optional<unsigned> Taken) {
  SmallVector<unsigned> All;
  for (auto [Index, Given] : enumerate(In.Arguments))
    if (!Given.Value && Index != Taken &&
        (!Taken || F.getArg(Index)->getType() == F.getArg(*Taken)->getType()))
      All.push_back(Index);
  return All.empty() ? std::nullopt : std::optional(Random.pick(All));
}

/// Leaves of buffer \p Index the bytes from \p Low to \p High, where they were.
static void cut(Input &In, unsigned Index, uint64_t Low, uint64_t High) {
  Buffer &Memory = In.Buffers[Index];
  // Its pointers are laid out from its start.
  if (Memory.holdsPointers())
    Low = alignDown(Low, 8);
  Memory.Bytes = ArrayRef(Memory.Bytes).slice(Low, High - Low).vec();
  Memory.States = StringRef(Memory.States).slice(Low, High).str();
  Memory.Skew = (Memory.Skew + Low) % BufferAlignment;
  for (Actual &Given : In.Arguments)
    if (!Given.Value && Given.BufferIndex == Index)
      Given.Offset -= Low;
  In.IsPinned = true;
}

/// Makes each object just as large as the source needs it.
bool HostileInputs::trim(Input &In) {
  if (In.Buffers.empty())
    return false;
  StringMap<std::pair<uint64_t, uint64_t>> Needed;
  auto Note = [&](const Instruction *, const Placement &Object, uint64_t Offset,
                  uint64_t Size) {
    auto &[Low, High] =
        Needed.try_emplace(Object.Name, Offset, 0).first->second;
    Low = std::min(Low, Offset);
    High = std::max(High, Offset + Size);
  };
  if (!Source.run(F, In, {.StepLimit = StepLimit, .OnAccess = Note}).finished())
    return false;
  bool KeepsPointersInside = Random.chance(70);
  for (unsigned Index = 0; Index < In.Buffers.size(); ++Index) {
    uint64_t Size = In.Buffers[Index].Bytes.size();
    auto [Low, High] =
        Needed.try_emplace("buffer" + utostr(Index), Size, 0).first->second;
    for (const Actual &Given : In.Arguments)
      if (!Given.Value && Given.BufferIndex == Index && Given.Offset <= Size &&
          (KeepsPointersInside || !High)) {
        Low = std::min(Low, Given.Offset);
        High = std::max(High, Given.Offset);
      }
    if (In.Buffers[Index].Global.empty() && Low <= High)
      cut(In, Index, Low, High);
  }
  return true;
}

bool HostileInputs::misalign(Input &In) {
  if (In.Buffers.empty())
    return false;
  uint64_t Kept = uint64_t(1) << Random.below(Log2_64(BufferAlignment));
  for (Buffer &Memory : In.Buffers)
    if (In.Buffers.size() == 1 || Random.chance(70))
      Memory.Skew = (Memory.Skew + Kept) % BufferAlignment;
  In.IsPinned = true;
  return true;
}

bool HostileInputs::overlap(Input &In) {
  std::optional<unsigned> First = anyPointer(In),
                          Second = First ? anyPointer(In, First) : std::nullopt;
  if (!Second)
    return false;
  In.Arguments[*Second] = In.Arguments[*First];
  In.Arguments[*Second].Offset +=
      Random.pick({0, 0, 0, 1, 2, 3, 4, 4, 8, 12, 16});
  In.IsPinned |= Random.chance(50);
  return true;
}

/// Two pointers get one address, at the end of one object and the start of the
/// next. Either may come first among the arguments.
bool HostileInputs::adjoin(Input &In) {
  std::optional<unsigned> First = anyPointer(In),
                          Second = First ? anyPointer(In, First) : std::nullopt;
  if (!Second)
    return false;
  Actual End = In.Arguments[*First], Start = In.Arguments[*Second];
  Buffer Before = In.Buffers[End.BufferIndex],
         After = In.Buffers[Start.BufferIndex];
  if (!Before.Global.empty() || !After.Global.empty() ||
      Start.Offset > After.Bytes.size())
    return false;
  unsigned Index = In.Buffers.size();
  In.Buffers.insert(In.Buffers.end(), {Before, After});
  In.Arguments[*First] = {nullptr, Index, Before.Bytes.size()};
  In.Arguments[*Second].BufferIndex = Index + 1;
  cut(In, Index + 1, Start.Offset, After.Bytes.size());
  In.Buffers[Index].Skew =
      (In.Buffers[Index + 1].Skew - Before.Bytes.size()) % BufferAlignment;
  return true;
}

unsigned HostileInputs::bufferOf(Input &In, const GlobalVariable &G) {
  auto Known = find_if(In.Buffers, [&](const Buffer &Memory) {
    return Memory.Global == G.getName();
  });
  if (Known != In.Buffers.end())
    return Known - In.Buffers.begin();
  Buffer &New = In.Buffers.emplace_back(Buffer{.Global = G.getName().str()});
  New.Bytes.resize(F.getDataLayout().getTypeAllocSize(G.getValueType()));
  unsigned Spacing = Random.pick({1, 4, 8});
  for (size_t At = 0; At < New.Bytes.size(); At += Spacing)
    New.Bytes[At] = chooseInteger(Random, 8).getZExtValue();
  return In.Buffers.size() - 1;
}

bool HostileInputs::fillGlobal(Input &In) {
  size_t Before = In.Buffers.size();
  for (const GlobalVariable *G : Globals)
    if ((!G->isConstant() || G->isInterposable()) &&
        (Globals.size() == 1 || Random.chance(70)))
      bufferOf(In, *G);
  return In.Buffers.size() > Before;
}

bool HostileInputs::pointAtGlobal(Input &In) {
  std::optional<unsigned> Pointer =
      Globals.empty() ? std::nullopt : anyPointer(In);
  const GlobalVariable *G = Pointer ? Random.pick(Globals) : nullptr;
  if (!G || G->getType() != F.getArg(*Pointer)->getType())
    return false;
  unsigned Index = bufferOf(In, *G);
  uint64_t Size = In.Buffers[Index].Bytes.size();
  In.Arguments[*Pointer] = {
      nullptr, Index,
      Random.chance(60) ? 0
      : Random.chance(30)
          ? Size
          : alignDown(Random.below(Size), Random.pick({1, 4, 8}))};
  return true;
}

bool HostileInputs::pointAtNothing(Input &In) {
  std::optional<unsigned> Pointer = anyPointer(In);
  if (!Pointer)
    return false;
  Actual &Given = In.Arguments[*Pointer];
  if (Random.chance(50)) {
    Given = {chooseNull(F.getArg(*Pointer)->getType(), *F.getParent(), Random)};
  } else {
    Given.Offset = In.Buffers[Given.BufferIndex].Bytes.size() -
                   Random.pick({0, 0, 1, 2, 4, 8, -1, -8});
    In.IsPinned = true;
  }
  return true;
}

char HostileInputs::anyState() {
  return Allowed.Undef && (!Allowed.Poison || Random.chance(50)) ? Buffer::Undef
         : Allowed.Poison ? Buffer::Poison
                          : Buffer::Defined;
}

/// \p C, or some part of it, replaced by undef or poison.
static Constant *spoil(Constant *C, bool IsUndef, Choices &Random) {
  Type *Ty = C->getType();
  SmallVector<Constant *> Parts;
  for (unsigned Index = 0;
       !Ty->isScalableTy() && (Ty->isVectorTy() || Ty->isAggregateType()) &&
       C->getAggregateElement(Index);
       ++Index)
    Parts.push_back(C->getAggregateElement(Index));
  if (Parts.empty() || Random.chance(25))
    return IsUndef ? UndefValue::get(Ty) : PoisonValue::get(Ty);
  Constant *&Part = Parts[Random.below(Parts.size())];
  Part = spoil(Part, IsUndef, Random);
  return constantOfParts(Ty, Parts);
}

bool HostileInputs::spoilArgument(Input &In) {
  SmallVector<const Argument *> Open;
  for (const Argument &Parameter : F.args())
    if (!Parameter.hasAttribute(Attribute::NoUndef) &&
        !Parameter.getDereferenceableBytes() &&
        !Parameter.hasPointeeInMemoryValueAttr())
      Open.push_back(&Parameter);
  char State = anyState();
  if (Open.empty() || State == Buffer::Defined)
    return false;
  const Argument *Parameter = Random.pick(Open);
  Actual &Given = In.Arguments[Parameter->getArgNo()];
  Given = {spoil(Given.Value ? Given.Value
                             : Constant::getNullValue(Parameter->getType()),
                 State == Buffer::Undef, Random)};
  return true;
}

bool HostileInputs::spoilMemory(Input &In) {
  if (Random.chance(30))
    fillGlobal(In);
  char State = anyState();
  if (In.Buffers.empty() || State == Buffer::Defined)
    return false;
  Buffer &Memory = In.Buffers[Random.below(In.Buffers.size())];
  if (Memory.Bytes.empty())
    return false;
  Memory.States.resize(Memory.Bytes.size(), Buffer::Defined);
  // Or one element near the start, where most accesses go.
  uint64_t Size = std::min<uint64_t>(
      Memory.Bytes.size(),
      Random.chance(50) ? ~0U : Random.pick({1, 2, 4, 4, 8}));
  uint64_t Offset =
      Size * Random.below(std::min<uint64_t>(Memory.Bytes.size() / Size, 8));
  std::fill_n(&Memory.States[Offset], Size, State);
  return true;
}

bool HostileInputs::changeWorld(Input &In) {
  if (MeetsWorld)
    In.World = 1 + Random.below(1 << 16);
  return MeetsWorld;
}

std::optional<Input> HostileInputs::vary(Input In, Indefinite Given) {
  static constexpr std::pair<bool (HostileInputs::*)(Input &), unsigned>
      Changes[] = {{&HostileInputs::trim, 4},
                   {&HostileInputs::misalign, 3},
                   {&HostileInputs::overlap, 3},
                   {&HostileInputs::adjoin, 2},
                   {&HostileInputs::pointAtGlobal, 3},
                   {&HostileInputs::pointAtNothing, 1},
                   {&HostileInputs::fillGlobal, 2},
                   {&HostileInputs::spoilArgument, 3},
                   {&HostileInputs::spoilMemory, 2},
                   {&HostileInputs::changeWorld, 8}};
  Allowed = Given;
  auto Weights = to_vector(make_second_range(Changes));
  unsigned Wanted = Random.pick({1, 1, 1, 2, 2, 3}), Made = 0;
  for (size_t Left = Weights.size(); Left && Made < Wanted; --Left) {
    size_t Row = Random.weighted(Weights);
    Weights[Row] = 0;
    Made += (this->*Changes[Row].first)(In);
  }
  In.dropUnusedBuffers();
  return Made ? std::optional(std::move(In)) : std::nullopt;
}

std::vector<Input> HostileInputs::stopEarly(const Input &In,
                                            const Outcome &Run) {
  std::vector<Input> All;
  for (uint64_t Key :
       In.LastCall ? ArrayRef<uint64_t>() : ArrayRef(Run.Trace.Hurdles))
    for (bool Unwinds : {false, true}) {
      All.push_back(In);
      All.back().LastCall = Key;
      All.back().Unwinds = Unwinds;
    }
  return All;
}
