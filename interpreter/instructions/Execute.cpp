//===- Execute.cpp - The loop that runs steps -----------------------------===//
//
// A fast path either gives just what the general path would, or declines. All
// poison and undefined behaviour is left to the general path.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"
#include "interpreter/symbolic/Shadows.h"
#include "interpreter/values/Arithmetic.h"
#include "interpreter/values/Word.h"

using namespace dissent;

static uint64_t word(const Lane &L) { return *L.Bits.getRawData(); }

static void setWord(Lane &L, uint64_t Bits, ProvenanceId Provenance = 0) {
  L.Bits = Bits;
  L.Provenance = Provenance;
  L.Note = NoNote;
  L.Shadow = 0;
  L.State = LaneState::Fixed;
}

static void copyLane(Lane &To, const Lane &From) {
  if (From.isFixed() && From.Bits.isSingleWord() && !From.Note)
    setWord(To, word(From), From.Provenance);
  else
    To = From;
}

/// The fast path of an integer step. False if it declines.
template <IntOp Kind>
LLVM_ATTRIBUTE_ALWAYS_INLINE static bool
computeWord(const Step &S, const Lane &Left, const Lane &Right, Lane &Result) {
  if (!Left.isPlain() || !Right.isPlain())
    return false;
  IntOperator Op{Kind, Result.width(), S.Promises,
                 CmpInst::Predicate(S.Detail)};
  Word A(S.Width, word(Left)), B(S.Width, word(Right));
  if (Op.isDivision() && is_contained({0, -1}, B.getSExtValue()))
    return false;
  Word Bits = arithmetic::instruction(Op, A, B);
  if (arithmetic::isPoison(Op, A, B, Bits))
    return false;
  setWord(Result, Bits.getZExtValue());
  return true;
}

/// The object of an access that needs no check but these.
LLVM_ATTRIBUTE_ALWAYS_INLINE static Object *
plainTarget(Objects &Heap, const Step &S, const Lane &Pointer) {
  if (!Pointer.Provenance)
    return nullptr;
  Object &O = Heap.target(Pointer.Provenance);
  uint64_t Alignment = uint64_t(1) << S.Detail;
  bool Plain = O.Root == Pointer.Provenance && O.Alive && !O.Opaque &&
               O.Kind != ObjectKind::Code &&
               O.contains(word(Pointer), S.Width / 8) &&
               Alignment <= O.Alignment && !(word(Pointer) & (Alignment - 1));
  return Plain ? &O : nullptr;
}

/// Calls \p Body with a zero of the unsigned type that has \p Width bits.
template <typename Function>
LLVM_ATTRIBUTE_ALWAYS_INLINE static bool withWordType(unsigned Width,
                                                      Function Body) {
  return Width == 32   ? Body(uint32_t())
         : Width == 64 ? Body(uint64_t())
         : Width == 8  ? Body(uint8_t())
                       : Body(uint16_t());
}

LLVM_ATTRIBUTE_ALWAYS_INLINE static bool loadWord(Object &O, uint64_t Offset,
                                                  Lane &Result) {
  O.leaveFootprints(Offset, Result.width() / 8, PlainRead | NotJustVolatile, 0);
  return withWordType(Result.width(), [&](auto Bits) {
    std::memcpy(&Bits, &O.Data.Kinds[Offset], sizeof(Bits));
    if (Bits)
      return false;
    std::memcpy(&Bits, &O.Data.Bytes[Offset], sizeof(Bits));
    setWord(Result, Bits);
    return true;
  });
}

LLVM_ATTRIBUTE_ALWAYS_INLINE static bool
storeWord(Object &O, uint64_t Offset, const Lane &Stored, unsigned Epoch) {
  if (O.ReadOnly || O.Tags.hasStored() || !Stored.isPlain() || Stored.Note)
    return false;
  O.Written = true;
  O.leaveFootprints(Offset, Stored.width() / 8, PlainWrite | NotJustVolatile,
                    Epoch);
  return withWordType(Stored.width(), [&](auto Bits) {
    std::memcpy(&O.Data.Kinds[Offset], &Bits, sizeof(Bits));
    Bits = word(Stored);
    std::memcpy(&O.Data.Bytes[Offset], &Bits, sizeof(Bits));
    return true;
  });
}

/// A GEP that stays inside its object at every step breaks no flag but nuw.
LLVM_ATTRIBUTE_ALWAYS_INLINE static bool
offsetWithin(const Object &O, const Frame &Top, const Step &S, Lane &Result) {
  const Lane &Base = Top.at(S.A);
  uint64_t Address = word(Base);
  if (!O.contains(Address, 0))
    return false;
  for (const Stride &Part :
       ArrayRef(Top.Body->Strides).slice(S.FirstExtra, S.ExtraCount)) {
    int64_t Count = 1;
    if (Part.Index) {
      const Lane &Index = Top.at(*Part.Index);
      Count = SignExtend64(word(Index), Index.width());
      if (!Index.isPlain() || !isInt<31>(Count) || (S.Promises && Count < 0))
        return false;
    }
    Address += Count * Part.Bytes;
    if (!O.contains(Address, 0))
      return false;
  }
  setWord(Result, Address, Base.Provenance);
  return true;
}

void Machine::takeEdge(Frame &Top, const Edge &Taken) {
  Code &Body = *Top.Body;
  if (Options.OnEdge)
    Options.OnEdge(*Top.At->Source->getParent(),
                   *Body.Blocks[Taken.TargetBlock]);
  Top.At = &Body.Steps[Taken.TargetStep];
  Body.Visited[Taken.TargetBlock] = 1;
  ArrayRef<Move> Moves =
      ArrayRef(Body.Moves).slice(Taken.FirstMove, Taken.MoveCount);
  // All phis read before any writes.
  SmallVector<Lane, 8> Incoming;
  for (const Move &Copy : Moves)
    append_range(Incoming, Top.row(Copy.From));
  MutableArrayRef<Lane> Left = Incoming;
  for (const Move &Copy : Moves) {
    MutableArrayRef<Lane> Row = Left.take_front(Copy.From.Count);
    Left = Left.drop_front(Row.size());
    D.Current = Copy.Phi;
    applyMathFlags(Row, *Copy.Phi);
    if (Options.Observe)
      Options.Observe(*Copy.Phi, Row);
    move(Row, Top.Registers.begin() + Copy.To);
  }
}

unsigned Machine::chooseSuccessor(const Instruction &I, Rows X) {
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() &&
           D.resolve(X[0][0], "the branch condition").isZero();
  const Lane &Chooser = X[0][0];
  if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    if (!D.requireDefined(Chooser, "the switch condition"))
      return 0;
    for (const auto &Arm : Switch->cases()) {
      const APInt &Label = Arm.getCaseValue()->getValue();
      if (Chooser.isPlain() && !Chooser.Shadow
              ? Chooser.Bits == Label
              : D.resolve(D.compare(CmpInst::ICMP_EQ, Chooser, Lane(Label)),
                          "the switch condition")
                    .isOne())
        return Arm.getSuccessorIndex();
    }
    return 0;
  }
  const Object *Label = Mem.objectOf(Chooser);
  if (!D.requireDefined(Chooser, "the address of an indirectbr"))
    return 0;
  for (auto [Index, Next] : enumerate(successors(&I)))
    if (Label && Label->Origin == Next && Chooser.Bits == Label->Address)
      return Index;
  if (Chooser.isFree())
    D.unsupported("arithmetic on block addresses is not modelled");
  D.undefined("indirectbr goes to none of its destinations");
  return 0;
}

/// Stores the running step's result, and moves on.
void Machine::complete(Lanes Result) {
  if (D.stopped())
    return;
  Frame &Top = Frames.back();
  const Step &S = *Top.At;
  if (Options.Terms)
    Options.Terms->test(Result);
  if (Options.Observe && !Result.empty())
    Options.Observe(*S.Source, Result);
  move(Result, Top.Registers.begin() + S.Result);
  if (isa<InvokeInst>(S.Source))
    takeEdge(Top, Top.Body->Edges[S.FirstExtra]);
  else
    ++Top.At;
}

void Machine::executeGeneral() {
  Frame &Top = Frames.back();
  const Step &S = *Top.At;
  const Instruction &I = *S.Source;
  D.Current = &I;
  SmallVector<ArrayRef<Lane>, 4> X;
  for (Operand Op :
       ArrayRef(Top.Body->Operands).slice(S.FirstOperand, I.getNumOperands()))
    X.push_back(Top.row(Op));

  switch (I.getOpcode()) {
  case Instruction::Br:
  case Instruction::Switch:
  case Instruction::IndirectBr:
    if (unsigned Index = chooseSuccessor(I, X); !D.stopped())
      takeEdge(Top, Top.Body->Edges[S.FirstExtra + Index]);
    break;
  case Instruction::Ret:
    leave(X.empty() ? Lanes() : Lanes(X[0]));
    break;
  case Instruction::LandingPad:
    if (laneCount(I.getType()) != Landing.size())
      D.unsupported("the type of a landing pad is not that of C++");
    complete(std::exchange(Landing, {}));
    break;
  case Instruction::Resume:
    unwind(X[0][0]);
    break;
  case Instruction::Unreachable:
    D.undefined("unreachable is reached");
    break;
  case Instruction::Call:
  case Instruction::Invoke:
    if (Heap.wantsCollection())
      collectGarbage();
    call(cast<CallBase>(I), X);
    break;
  case Instruction::Alloca:
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::Fence:
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW:
  case Instruction::VAArg:
    complete(accessMemory(I, X));
    break;
  default:
    complete(operate(cast<Operator>(I), X));
  }
}

/// Runs steps of the top frame until one needs the general path, and gives how
/// many there were.
static uint64_t runFastSteps(Frame &Top, Objects &Heap, bool Guarded,
                             uint64_t Budget) {
  Code &Body = *Top.Body;
  Lane *Registers = Top.Registers.data();
  const Lane *Constants = Body.Constants.data();
  auto At = [&](Slot S) -> const Lane & {
    return *(S >= 0 ? Registers + S : Constants + ~S);
  };
  const Step *Next = Top.At;
  auto Follow = [&](const Edge &Taken) {
    if (!Taken.Simple)
      return false;
    for (const Move &Copy :
         ArrayRef(Body.Moves).slice(Taken.FirstMove, Taken.MoveCount))
      copyLane(Registers[Copy.To], At(Copy.From.First));
    Body.Visited[Taken.TargetBlock] = 1;
    Next = &Body.Steps[Taken.TargetStep];
    return true;
  };

  uint64_t Count = 0;
  for (; Count < Budget; ++Count) {
    const Step &S = *Next++;
    bool Done = false;
    switch (S.Kind) {
    case StepKind::General:
      break;
    case StepKind::Jump:
      Done = Follow(Body.Edges[S.FirstExtra]);
      break;
    case StepKind::Branch:
      Done = At(S.A).isFixed() &&
             Follow(Body.Edges[S.FirstExtra + !word(At(S.A))]);
      break;
    case StepKind::Select:
      Done = At(S.A).isFixed();
      if (Done)
        copyLane(Registers[S.Result], At(word(At(S.A)) ? S.B : S.C));
      break;
    case StepKind::Load:
      if (Object *O = Guarded ? nullptr : plainTarget(Heap, S, At(S.A)))
        Done = loadWord(*O, word(At(S.A)) - O->Address, Registers[S.Result]);
      break;
    case StepKind::Store:
      if (Object *O = Guarded ? nullptr : plainTarget(Heap, S, At(S.B)))
        Done = storeWord(*O, word(At(S.B)) - O->Address, At(S.A), Heap.Epoch);
      break;
    case StepKind::Offset:
      Done = At(S.A).Provenance && offsetWithin(Heap.target(At(S.A).Provenance),
                                                Top, S, Registers[S.Result]);
      break;
      // One case for each, so that the arithmetic is compiled for that
      // operation.
#define INTEGER_STEP(Name, Second)                                             \
  case StepKind::Name:                                                         \
    Done = computeWord<IntOp::Name>(S, At(S.A), At(S.Second),                  \
                                    Registers[S.Result]);                      \
    break;
      // clang-format off
    INTEGER_STEP(Add, B) INTEGER_STEP(Sub, B) INTEGER_STEP(Mul, B)
    INTEGER_STEP(UDiv, B) INTEGER_STEP(SDiv, B) INTEGER_STEP(URem, B)
    INTEGER_STEP(SRem, B) INTEGER_STEP(Shl, B) INTEGER_STEP(LShr, B)
    INTEGER_STEP(AShr, B) INTEGER_STEP(And, B) INTEGER_STEP(Or, B)
    INTEGER_STEP(Xor, B) INTEGER_STEP(Compare, B) INTEGER_STEP(Trunc, A)
    INTEGER_STEP(ZExt, A) INTEGER_STEP(SExt, A)
      // clang-format on
#undef INTEGER_STEP
    }
    if (!Done) {
      Next = &S;
      break;
    }
  }
  Top.At = Next;
  return Count;
}

void Machine::execute(size_t UntilDepth) {
  uint64_t &Steps = D.Run.Steps;
  while (Frames.size() > UntilDepth && !D.stopped()) {
    if (!Options.isWatched() && Frames.back().At->Kind != StepKind::General)
      Steps +=
          runFastSteps(Frames.back(), Heap,
                       Mem.Promises.anyActive() || Mem.Aliasing.anyScopedCall(),
                       Options.StepLimit - std::min(Steps, Options.StepLimit));
    if (Steps++ < Options.StepLimit) {
      executeGeneral();
      continue;
    }
    // The fast steps do not keep it up to date.
    D.Current = Frames.back().At->Source;
    D.stop(Ending::OutOfSteps, "the run passed the limit of " +
                                   Twine(Options.StepLimit) + " steps");
  }
}
