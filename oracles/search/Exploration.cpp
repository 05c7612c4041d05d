//===- Exploration.cpp - Inputs that get deep into real code --------------===//

#include "oracles/search/Exploration.h"
#include "interpreter/Inputs.h"
#include "oracles/search/RunRecord.h"
#include "toolchain/process/Process.h"
#include "llvm/Support/xxhash.h"
#include <deque>

using namespace dissent;

using Field = RunRecord::Field;
using Place = RunRecord::Place;

/// No size is a multiple of the alignment, so no two buffers touch.
static constexpr uint64_t FirstSize = 200, LargestSize = 1 << 18,
                          LargestStep = 1 << 12;
static constexpr size_t MostBuffers = 48, MostRepairs = 24, MostInputs = 96;
/// Tries without progress: at least, and for each block that has not run.
static constexpr size_t Patience = 60, PatienceForBlock = 400, Seeds = 8,
                        Refills = 640, FewestRefills = 2;

namespace {
/// Changes to one input, by what a run of it has shown.
class InputEditor {
public:
  InputEditor(const Function &F, Input &In, const RunRecord &Ran,
              Choices &Random)
      : F(F), In(In), Ran(Ran), Random(Random) {}

  /// False if it sees nothing to mend.
  bool repair();
  /// Tries to make that go the other way.
  void turn(const RunRecord::Decision &Taken);
  void disturb();
  void scramble(const Field &Own);
  void setNumber(const Field &Own, uint64_t Number);

private:
  bool repairPointer(RunRecord::Result Pointer);
  void join(Place Kept, Place Moved);
  /// Nothing stands for null.
  void setPointer(const Field &Own, std::optional<Place> To);
  void write(Place At, ArrayRef<uint8_t> Bytes);
  std::optional<Place> newBuffer();
  /// In these worlds a callee leaves alone what it is not given.
  void changeWorld() { In.World = Random.word() << 3 | 6; }

  const Function &F;
  Input &In;
  const RunRecord &Ran;
  Choices &Random;
};

class Explorer {
public:
  Explorer(Interpreter &Runner, const Function &F, unsigned Attempt)
      : Runner(Runner), F(F), Random(xxh3_64bits(F.getName()) + Attempt),
        Stamina(1 + Attempt) {}

  std::vector<Input> explore(double Deadline);

private:
  struct Parent {
    Input In;
    RunRecord Ran;
  };
  /// Whether \p In, once repaired, has done anything new.
  bool tryInput(Input In);
  bool isOpen(const Instruction &Decision) const;
  Input mutate(const Parent &From);
  std::vector<Input> refill(const Parent &From, size_t Count, double Deadline);

  Interpreter &Runner;
  const Function &F;
  Choices Random;
  size_t Stamina;
  /// Of all runs, and of those that have ended. A run that trips may lead to
  /// one that does not.
  DenseSet<RunRecord::Feature> Met, Covered;
  DenseSet<const Value *> Blocks;
  std::deque<Parent> Parents;
  std::vector<const Parent *> Kept;
};
} // namespace

std::optional<Place> InputEditor::newBuffer() {
  if (In.Buffers.size() >= MostBuffers)
    return Place{unsigned(Random.below(In.Buffers.size())), 0};
  In.Buffers.push_back({std::vector<uint8_t>(FirstSize)});
  return Place{unsigned(In.Buffers.size() - 1), 0};
}

void InputEditor::write(Place At, ArrayRef<uint8_t> Bytes) {
  Buffer &Memory = In.Buffers[At.Buffer];
  erase_if(Memory.Links, [&](const Buffer::Link &Each) {
    return Each.At < At.Offset + Bytes.size() &&
           At.Offset < Each.At + F.getDataLayout().getPointerSize();
  });
  if (At.Offset + Bytes.size() <= Memory.Bytes.size())
    copy(Bytes, Memory.Bytes.begin() + ptrdiff_t(At.Offset));
}

void InputEditor::setNumber(const Field &Own, uint64_t Number) {
  if (Own.Buffer) {
    SmallVector<uint8_t> Bytes;
    for (uint64_t Index : seq(Own.Size))
      Bytes.push_back(Number >> 8 * (Index % 8));
    if (F.getDataLayout().isBigEndian())
      std::ranges::reverse(Bytes);
    return write({*Own.Buffer, Own.Offset}, Bytes);
  }
  if (!Own.Ty->isIntegerTy() && !Own.Ty->isFloatingPointTy())
    return;
  APInt Bits = APInt(64, Number).sextOrTrunc(Own.Ty->getScalarSizeInBits());
  In.Arguments[Own.Offset].Value =
      Own.Ty->isIntegerTy()
          ? ConstantInt::get(Own.Ty, Bits)
          : ConstantFP::get(Own.Ty, APFloat(Own.Ty->getFltSemantics(), Bits));
}

void InputEditor::setPointer(const Field &Own, std::optional<Place> To) {
  if (!Own.Buffer) {
    In.Arguments[Own.Offset] = To ? Actual{nullptr, To->Buffer, To->Offset}
                                  : Actual{Constant::getNullValue(Own.Ty)};
    return;
  }
  setNumber(Own, 0);
  if (To)
    In.Buffers[*Own.Buffer].Links.push_back(
        {Own.Offset, To->Buffer, To->Offset});
}

/// All that points into the second buffer comes to point into the first.
void InputEditor::join(Place Kept, Place Moved) {
  uint64_t Offset = Random.pick({1, 4, 8, 8, 24}) * Random.below(6);
  for (Actual &Given : In.Arguments)
    if (!Given.Value && Given.BufferIndex == Moved.Buffer)
      Given = {nullptr, Kept.Buffer, Offset};
  for (Buffer &Memory : In.Buffers)
    for (Buffer::Link &Each : Memory.Links)
      if (Each.Target == Moved.Buffer)
        Each = {Each.At, Kept.Buffer, Offset};
}

bool InputEditor::repairPointer(RunRecord::Result Pointer) {
  const Field *Own = Pointer.From ? &Ran.Fields[*Pointer.From] : nullptr;
  if (!Own || !Own->Ty->isPointerTy())
    return false;
  std::optional<Place> Start = Ran.placeOf(Own->Value);
  if (!Start) {
    // The run itself may have put a good pointer there.
    if (Own->Value > LargestSize && Random.chance(70))
      return false;
    setPointer(*Own, newBuffer());
    return true;
  }
  std::vector<uint8_t> &Bytes = In.Buffers[Start->Buffer].Bytes;
  auto Offset = int64_t(Pointer.Value - Own->Value + Start->Offset);
  if (Offset < 0 && Offset > -int64_t(LargestSize)) {
    Start->Offset += alignTo(-Offset, 16);
    Bytes.resize(std::max<size_t>(
        Bytes.size(), alignTo(Start->Offset, BufferAlignment) + FirstSize));
    setPointer(*Own, Start);
    return true;
  }
  // An access may be wide, and a call may take a length or a whole object.
  int64_t Length = 16;
  if (const auto *Call = dyn_cast<CallBase>(Ran.StoppedAt))
    for (const Use &Each : Call->args()) {
      const auto *Number = dyn_cast<ConstantInt>(Each);
      Length = std::max<int64_t>(
          Length,
          std::min(LargestSize, Number ? Number->getLimitedValue()
                                       : Call->getParamDereferenceableBytes(
                                             Each.getOperandNo())));
    }
  if (uint64_t(Offset) >= LargestSize ||
      Offset + Length <= int64_t(Bytes.size()))
    return false;
  Bytes.resize(
      alignTo(Offset + std::min<uint64_t>(Offset, LargestStep) + Length,
              BufferAlignment) +
      FirstSize);
  return true;
}

bool InputEditor::repair() {
  if (Ran.Related && Random.chance(60)) {
    bool Swaps = Random.chance(50);
    join((*Ran.Related)[Swaps], (*Ran.Related)[!Swaps]);
    return true;
  }
  if (!Ran.StoppedAt)
    return false;
  bool IsNull = false;
  for (const Value *Used : reverse(Ran.StoppedAt->operand_values())) {
    if (!Used->getType()->isPointerTy() || isa<Constant>(Used) ||
        (isa<StoreInst>(Ran.StoppedAt) && Used != Ran.StoppedAt->getOperand(1)))
      continue;
    if (repairPointer(Ran.resultOf(Used)))
      return true;
    IsNull |= Ran.resultOf(Used).Value < LargestSize;
  }
  for (const Field &Own : reverse(Ran.Fields))
    if (IsNull && Own.Ty->isPointerTy() && !Own.Value) {
      setPointer(Own, newBuffer());
      return true;
    }
  // A length may be too great.
  for (const Value *Used : Ran.StoppedAt->operand_values())
    if (RunRecord::Result Own = Ran.resultOf(Used);
        Own.From && Own.Value > FirstSize &&
        Ran.Fields[*Own.From].Ty->isIntegerTy() &&
        Ran.Fields[*Own.From].Value > 32) {
      setNumber(Ran.Fields[*Own.From], Random.below(32));
      return true;
    }
  // A callee may have answered as the real one never would.
  if (!Ran.CalledUnknown || Random.chance(40))
    return false;
  changeWorld();
  return true;
}

void InputEditor::scramble(const Field &Own) {
  Type *Scalar = Own.Ty->getScalarType();
  if (Scalar->isFloatingPointTy())
    return setNumber(Own, chooseFloat(Random, Scalar->getFltSemantics())
                              .bitcastToAPInt()
                              .getRawData()[0]);
  if (!Own.Ty->isPointerTy())
    return setNumber(
        Own, Random.chance(60) ? Random.below(Random.pick({2, 5, 20, 128}))
             : Scalar->isIntegerTy()
                 ? chooseInteger(Random, Scalar->getIntegerBitWidth())
                       .getRawData()[0]
                 : Random.word());
  std::optional<Place> Now = Ran.placeOf(Own.Value);
  if (Now && Random.chance(50))
    setPointer(Own, std::nullopt);
  else if (Now && Random.chance(50))
    setPointer(Own, Place{Now->Buffer, Random.pick({1, 8}) * Random.below(16)});
  else if (!In.Buffers.empty() && Random.chance(20))
    setPointer(Own, Place{unsigned(Random.below(In.Buffers.size())), 0});
  else
    setPointer(Own, newBuffer());
}

void InputEditor::turn(const RunRecord::Decision &Taken) {
  bool Side =
      Taken.Sides[1].From && (!Taken.Sides[0].From || Random.chance(50));
  auto [Own, Other] = std::pair(Taken.Sides[Side], Taken.Sides[!Side]);
  if (!Taken.Fields)
    return disturb();
  // The value may depend on a field by way of control, or on a callee.
  if (!Own.From || Random.chance(15)) {
    if (Random.chance(25))
      return disturb();
    size_t Back =
        Random.below(1 + Random.below(std::min<size_t>(Taken.Fields, 12)));
    return scramble(Ran.Fields[Taken.Fields - 1 - Back]);
  }
  const Field &Read = Ran.Fields[*Own.From];
  if (const auto *Switch = dyn_cast<SwitchInst>(Taken.At);
      Switch && Switch->getNumCases())
    Other = Ran.resultOf(
        (Switch->case_begin() + ptrdiff_t(Random.below(Switch->getNumCases())))
            ->getCaseValue());
  uint64_t Step =
      Other.Value - Own.Value + Random.pick({0, 0, 0, 1, -1, 1, -1, 8, 24, -8});
  if (Read.Ty->isPointerTy()) {
    if (std::optional<Place> To = Ran.placeOf(Read.Value + Step);
        To && Random.chance(75))
      return setPointer(Read, To);
    if (std::optional<Place> At = Ran.placeOf(Read.Value);
        At && Own.Value != Read.Value && Random.chance(50)) {
      // A library function has read a string there.
      SmallVector<uint8_t> Text(Random.below(24));
      for (uint8_t &Letter : Text)
        Letter = Random.between(' ', '~');
      return write(*At, Text);
    }
    return scramble(Read);
  }
  const auto *Mask = dyn_cast<BinaryOperator>(Taken.At->getOperand(0));
  if (Mask && Mask->getOpcode() == Instruction::And && Random.chance(50))
    return setNumber(Read,
                     Read.Value ^ Ran.resultOf(Mask->getOperand(1)).Value);
  if (Step && Random.chance(75))
    return setNumber(Read, Read.Value + Step);
  scramble(Read);
}

void InputEditor::disturb() {
  if (!Ran.Tokens.empty() && Random.chance(50)) {
    auto [At, Text] = Random.pick(Ran.Tokens);
    write(At, arrayRefFromStringRef(Text.str() + '\0'));
  } else if (Ran.Fields.empty() || Random.chance(20)) {
    changeWorld();
  } else {
    scramble(Random.pick(Ran.Fields));
  }
}

bool Explorer::tryInput(Input In) {
  for (size_t Repairs = 0;; ++Repairs) {
    RunRecord Ran(Runner, F, In);
    if (Input Next = In; !Ran.Finished && Repairs < MostRepairs &&
                         InputEditor(F, Next, Ran, Random).repair()) {
      In = std::move(Next);
      continue;
    }
    size_t Before = Met.size() + Covered.size();
    Met.insert_range(Ran.Features);
    bool IsKept = false;
    for (RunRecord::Feature Each : Ran.Features)
      if (Ran.Finished && Covered.insert(Each).second) {
        const auto *Block = dyn_cast<BasicBlock>(Each.second);
        bool IsOwn =
            Block && Block->getParent() == &F && Blocks.insert(Block).second;
        IsKept |= IsOwn || Kept.size() < MostInputs;
      }
    if (Met.size() + Covered.size() == Before)
      return false;
    Ran.Features = {};
    Parents.push_back({std::move(In), std::move(Ran)});
    if (IsKept)
      Kept.push_back(&Parents.back());
    return true;
  }
}

/// Whether no run that has ended has gone one of its ways.
bool Explorer::isOpen(const Instruction &Decision) const {
  if (!Decision.isTerminator())
    return any_of(ArrayRef{false, true}, [&](bool Result) {
      return !Covered.contains(
          {&Decision, ConstantInt::getBool(F.getContext(), Result)});
    });
  return any_of(successors(&Decision), [&](const BasicBlock *Next) {
    return !Covered.contains({Decision.getParent(), Next});
  });
}

Input Explorer::mutate(const Parent &From) {
  Input In = From.In;
  InputEditor Editor(F, In, From.Ran, Random);
  ArrayRef<RunRecord::Decision> Taken = From.Ran.Decisions;
  SmallVector<unsigned> Weights;
  // Its callees get their own turn.
  for (auto [Index, Each] : enumerate(Taken))
    Weights.push_back(
        (isOpen(*Each.At) ? 10 : 1) * (Each.At->getFunction() == &F ? 6 : 1) +
        (!From.Ran.Finished && Index + 4 >= Taken.size() ? 40 : 0));
  do {
    if (Taken.empty() || Random.chance(15))
      Editor.disturb();
    else
      Editor.turn(Taken[Random.weighted(Weights)]);
  } while (Random.chance(30));
  return In;
}

/// Zeros get through the branches, and would hide most faults of arithmetic.
/// So it finds the numbers that the path does not rest on, and varies those.
std::vector<Input> Explorer::refill(const Parent &From, size_t Count,
                                    double Deadline) {
  constexpr size_t MostTried = 24;
  std::map<std::pair<std::optional<unsigned>, uint64_t>, const Field *> Numbers;
  for (const Field &Own : reverse(From.Ran.Fields))
    if (!Own.Ty->isPointerTy())
      Numbers.try_emplace({Own.Buffer, Own.Offset}, &Own);
  DenseSet<const Field *> Decisive;
  size_t Tried = 0;
  for (const Field *Own : make_second_range(Numbers)) {
    if (++Tried > MostTried || wallSeconds() > Deadline)
      break;
    Input In = From.In;
    InputEditor(F, In, From.Ran, Random).setNumber(*Own, Own->Value ^ 5);
    if (RunRecord(Runner, F, In).Path != From.Ran.Path)
      Decisive.insert(Own);
  }
  std::vector<Input> All;
  for (size_t Done = 0; Done < Count && !Numbers.empty() &&
                        (Done < FewestRefills || wallSeconds() < Deadline);
       ++Done) {
    Input In = From.In;
    // What is only copied, or read by a library function, is no field.
    if (Random.chance(15))
      for (Buffer &Memory : In.Buffers)
        if (Memory.Links.empty())
          for (uint8_t &Byte : drop_end(Memory.Bytes, FirstSize / 4))
            Byte = Byte ? Byte : Random.below(256);
    unsigned OfDecisive = Random.pick({0, 0, 10, 40});
    bool OfArguments = Random.chance(50);
    for (const Field *Own : make_second_range(Numbers))
      if (Random.chance(Decisive.contains(Own) && (Own->Buffer || !OfArguments)
                            ? OfDecisive
                            : 90))
        InputEditor(F, In, From.Ran, Random).scramble(*Own);
    if (Runner.run(F, In, {RunRecord::StepLimit}).finished())
      All.push_back(std::move(In));
  }
  return All;
}

std::vector<Input> Explorer::explore(double Deadline) {
  constexpr double ShareOfPaths = 0.75;
  double Until = wallSeconds() + ShareOfPaths * (Deadline - wallSeconds());
  for (Input &In : chooseInputs(F, Random, Seeds)) {
    In = {.Arguments = In.Arguments, .IsPinned = true, .IsAllocated = true};
    for (auto [Given, Parameter] : zip(In.Arguments, F.args()))
      if (Parameter.getType()->isPointerTy()) {
        Given = {nullptr, unsigned(In.Buffers.size())};
        Type *Pointee = Parameter.getPointeeInMemoryValueType();
        uint64_t Needed =
            Pointee
                ? F.getDataLayout().getTypeAllocSize(Pointee).getKnownMinValue()
                : Parameter.getDereferenceableBytes();
        In.Buffers.push_back({std::vector<uint8_t>(
            alignTo(Needed, BufferAlignment) + FirstSize)});
      } else if (isa<PoisonValue>(Given.Value) || Random.chance(30)) {
        Given.Value = Constant::getNullValue(Parameter.getType());
      }
    tryInput(std::move(In));
  }
  for (size_t Idle = 0; !Parents.empty() && wallSeconds() < Until &&
                        Idle < Patience + Stamina * PatienceForBlock *
                                              (F.size() - Blocks.size());
       ++Idle) {
    // The newest have been tried least.
    size_t Index = Random.below(Parents.size());
    Index = std::max(Index, Random.below(Parents.size()));
    if (tryInput(mutate(Parents[Index])))
      Idle = 0;
  }
  std::vector<Input> All;
  for (auto [Index, Each] : enumerate(Kept)) {
    All.push_back(Each->In);
    double Share = (Deadline - wallSeconds()) / double(Kept.size() - Index);
    append_range(All, refill(*Each,
                             std::clamp<size_t>(Refills / Kept.size(),
                                                FewestRefills, Refills / 4),
                             wallSeconds() + Share));
  }
  for (Input &In : All)
    In.dropUnusedBuffers();
  return All;
}

std::vector<Input> dissent::exploreInputs(Interpreter &Runner,
                                          const Function &F, double Deadline,
                                          unsigned Attempt) {
  return Explorer(Runner, F, Attempt).explore(Deadline);
}
