//===- Inputs.cpp - Choosing what to call a function with -----------------===//

#include "interpreter/Inputs.h"
#include "interpreter/values/Lane.h"
#include "program/Targets.h"

#include "llvm/IR/ConstantRange.h"

using namespace dissent;

static constexpr uint64_t DefaultBufferSize = 256, LargeBufferSize = 4096,
                          MaxBufferSize = 1 << 20;
static constexpr size_t MaxPooledConstants = 64;

namespace {
class InputChooser {
public:
  InputChooser(const Function &F, Choices &Random, uint64_t Room);
  std::optional<Input> choose();

private:
  void learnFrom(const Function &Body);
  void remember(const Constant *C);
  APInt integer(unsigned Width);
  APFloat floating(const fltSemantics &Format);
  Constant *constant(Type *Ty, AttributeSet Attributes);
  Actual pointer(const Argument &Parameter, Input &In);
  Buffer buffer(uint64_t Size);

  const Function &F;
  const DataLayout &Layout;
  Choices &Random;
  uint64_t ExtraRoom;
  SmallVector<APInt> Integers;
  SmallVector<APFloat> Floats;
  /// The scalar types that the function loads.
  SmallVector<Type *> Loaded;
  bool HasLoops = false;
  /// Of its loads and stores.
  Align MostAligned;

  // What holds for the input being chosen.
  SmallVector<APInt> ChosenIntegers;
  SmallVector<APFloat> ChosenFloats;
  /// Small numbers keep loops short, indices in bounds and float sums exact.
  bool Tame = false;
  bool Poisonous = false;
};
} // namespace

InputChooser::InputChooser(const Function &F, Choices &Random, uint64_t Room)
    : F(F), Layout(F.getDataLayout()), Random(Random), ExtraRoom(Room) {
  learnFrom(F);
  SmallPtrSet<const Function *, 4> Seen = {&F};
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (const Function *Callee = Call->getCalledFunction();
          Callee && Seen.insert(Callee).second)
        learnFrom(*Callee);
}

void InputChooser::remember(const Constant *C) {
  if (Integers.size() + Floats.size() == MaxPooledConstants)
    return;
  if (const auto *Integer = dyn_cast<ConstantInt>(C))
    Integers.push_back(Integer->getValue());
  else if (const auto *Float = dyn_cast<ConstantFP>(C))
    Floats.push_back(Float->getValueAPF());
  else if (isa<ConstantDataVector, ConstantVector>(C))
    for (unsigned I = 0; const Constant *Part = C->getAggregateElement(I); ++I)
      remember(Part);
}

void InputChooser::learnFrom(const Function &Body) {
  SmallPtrSet<const BasicBlock *, 8> Earlier;
  for (const Instruction &I : instructions(Body)) {
    Earlier.insert(I.getParent());
    if (I.isTerminator())
      HasLoops |= any_of(successors(&I), [&](const BasicBlock *Next) {
        return Earlier.contains(Next);
      });
    if (const auto *Switch = dyn_cast<SwitchInst>(&I))
      for (const auto &Arm : Switch->cases())
        remember(Arm.getCaseValue());
    if (Type *Scalar = I.getType()->getScalarType();
        isa<LoadInst>(I) &&
        (Scalar->isIntOrPtrTy() || Scalar->isFloatingPointTy()) &&
        !isa<AllocaInst>(I.getOperand(0)))
      Loaded.push_back(Scalar);
    if (isa<LoadInst, StoreInst>(I) &&
        !isa<AllocaInst>(getLoadStorePointerOperand(&I)))
      MostAligned = std::max(MostAligned, getLoadStoreAlignment(&I));
    if (!isa<GetElementPtrInst, AllocaInst>(I))
      for (const Value *Operand : I.operands())
        if (const auto *C = dyn_cast<Constant>(Operand))
          remember(C);
  }
}

APInt InputChooser::integer(unsigned Width) {
  auto Near = [&](const APInt &Known) {
    APInt Fitted =
        Random.chance(80) ? Known.sextOrTrunc(Width) : Known.zextOrTrunc(Width);
    switch (Random.below(8)) {
    case 0:
      return Fitted + 1;
    case 1:
      return Fitted - 1;
    case 2:
      return -Fitted;
    case 3:
      return ~Fitted;
    default:
      return Fitted;
    }
  };
  APInt Value =
      Tame ? APInt(64, Random.chance(90) ? Random.below(Random.pick({4, 9, 20}))
                                         : -Random.below(4))
                 .sextOrTrunc(Width)
      : !Integers.empty() && Random.chance(30) ? Near(Random.pick(Integers))
      : !ChosenIntegers.empty() && Random.chance(20)
          ? Near(Random.pick(ChosenIntegers))
          : chooseInteger(Random, Width);
  ChosenIntegers.push_back(Value);
  return Value;
}

APFloat InputChooser::floating(const fltSemantics &Format) {
  auto Near = [&](APFloat Known) {
    bool LosesInfo = false;
    Known.convert(Format, APFloat::rmNearestTiesToEven, &LosesInfo);
    if (Random.chance(25))
      Known.changeSign();
    if (Random.chance(20))
      Known.next(/*nextDown=*/Random.chance(50));
    return Known;
  };
  APFloat Value = Tame ? makeFloat(double(Random.between(-4, 8)), Format)
                  : !Floats.empty() && Random.chance(20)
                      ? Near(Random.pick(Floats))
                  : !ChosenFloats.empty() && Random.chance(15)
                      ? Near(Random.pick(ChosenFloats))
                      : chooseFloat(Random, Format);
  ChosenFloats.push_back(Value);
  return Value;
}

Constant *dissent::chooseNull(Type *Ty, const Module &M, Choices &Random) {
  int64_t Null =
      nullOf(M.getTargetTriple(), Ty->getPointerAddressSpace()).value_or(0);
  return Null && Random.chance(60)
             ? ConstantExpr::getIntToPtr(
                   ConstantInt::getSigned(M.getDataLayout().getIntPtrType(Ty),
                                          Null),
                   Ty)
             : Constant::getNullValue(Ty);
}

Constant *InputChooser::constant(Type *Ty, AttributeSet Attributes) {
  if (Poisonous && !Attributes.hasAttribute(Attribute::NoUndef) &&
      Ty->isSized() && Random.chance(30))
    return PoisonValue::get(Ty);
  if (Ty->isIntegerTy()) {
    APInt Value = integer(Ty->getIntegerBitWidth());
    if (Attributes.hasAttribute(Attribute::Range)) {
      const ConstantRange &Range =
          Attributes.getAttribute(Attribute::Range).getRange();
      if (!Range.contains(Value) && !Range.isEmptySet())
        Value =
            Range.getLower() + Value.urem(Range.getUpper() - Range.getLower());
    }
    return ConstantInt::get(Ty, Value);
  }
  if (Ty->isFloatingPointTy()) {
    APFloat Value = floating(Ty->getFltSemantics());
    for (unsigned Tries = 0;
         Tries < 20 && (Value.classify() & Attributes.getNoFPClass()); ++Tries)
      Value = chooseFloat(Random, Ty->getFltSemantics());
    return ConstantFP::get(Ty, Value);
  }
  if (Ty->isPointerTy())
    return chooseNull(Ty, *F.getParent(), Random);
  if (auto *Vector = dyn_cast<ScalableVectorType>(Ty))
    return ConstantVector::getSplat(
        Vector->getElementCount(),
        constant(Vector->getElementType(), Attributes));
  constexpr uint64_t MaxLanes = 4096;
  if ((!Ty->isVectorTy() && !Ty->isAggregateType()) || !Ty->isSized() ||
      laneCount(Ty) > MaxLanes ||
      (Ty->isArrayTy() && Ty->getArrayNumElements() > MaxLanes))
    return nullptr;
  uint64_t Count = Ty->isStructTy()  ? Ty->getStructNumElements()
                   : Ty->isArrayTy() ? Ty->getArrayNumElements()
                                     : vectorLength(Ty);
  SmallVector<Constant *> Parts;
  for (unsigned I = 0; I < Count; ++I)
    if (!Parts.emplace_back(constant(
            Ty->getContainedType(Ty->isStructTy() ? I : 0), Attributes)))
      return nullptr;
  return constantOfParts(Ty, Parts);
}

Buffer InputChooser::buffer(uint64_t Size) {
  Buffer New;
  Type *Element =
      Loaded.empty() ? Type::getInt32Ty(F.getContext()) : Random.pick(Loaded);
  if (Element->isPointerTy())
    Element = Layout.getIntPtrType(Element);
  // A few values, repeated at random, make equal elements likely and are quick.
  std::array<SmallVector<uint8_t, 16>, 8> Palette;
  unsigned Width = 8 * Layout.getTypeAllocSize(Element);
  for (SmallVector<uint8_t, 16> &Bytes : Palette) {
    APInt Bits = (Element->isFloatingPointTy()
                      ? floating(Element->getFltSemantics()).bitcastToAPInt()
                      : integer(Element->getScalarSizeInBits()))
                     .zext(Width);
    for (unsigned Bit = 0; Bit < Width; Bit += 8)
      Bytes.push_back(Bits.extractBitsAsZExtValue(
          8, Layout.isBigEndian() ? Width - 8 - Bit : Bit));
  }
  Choices Order(Random.word());
  New.Bytes.resize(alignTo(Size, Width / 8));
  for (size_t At = 0; At < Size; At += Width / 8)
    copy(Palette[Order.below(Palette.size())], &New.Bytes[At]);
  New.Bytes.resize(Size);
  return New;
}

Actual InputChooser::pointer(const Argument &Parameter, Input &In) {
  uint64_t Needed = std::max(Parameter.getDereferenceableBytes(),
                             Parameter.getDereferenceableOrNullBytes());
  Type *Pointee = Parameter.getPointeeInMemoryValueType();
  if (Pointee && Pointee->isSized())
    Needed = std::max(Needed, fixedSize(Layout.getTypeAllocSize(Pointee)));
  if (!Pointee && !Parameter.getDereferenceableBytes() &&
      !Parameter.hasAttribute(Attribute::NonNull) && Random.chance(4))
    return {constant(Parameter.getType(),
                     F.getAttributes().getParamAttrs(Parameter.getArgNo()))};

  // Machine code may count on more alignment than any access states.
  uint64_t Alignment = Parameter.getParamAlign()
                           .value_or(Random.chance(50) ? Align(8) : MostAligned)
                           .value();
  if (Parameter.hasStructRetAttr() && !Parameter.getParamAlign())
    Alignment = std::max(Alignment, Layout.getABITypeAlign(Pointee).value());
  uint64_t Offset = Random.chance(60) ? 0 : Alignment * Random.below(5);
  if (Offset > BufferAlignment)
    Offset = 0;
  if (!Parameter.hasNoAliasAttr() && !Parameter.hasStructRetAttr() &&
      Random.chance(30))
    for (auto [Earlier, Other] : zip(In.Arguments, F.args()))
      if (!Earlier.Value && !Other.hasNoAliasAttr() &&
          !Other.hasStructRetAttr() && Other.getType() == Parameter.getType() &&
          Offset + Needed <= In.Buffers[Earlier.BufferIndex].Bytes.size())
        return {nullptr, Earlier.BufferIndex, Offset};

  // Mostly leave room beyond what is promised, since most functions use it.
  uint64_t Room = Needed                          ? Needed
                  : HasLoops && Random.chance(50) ? LargeBufferSize
                                                  : DefaultBufferSize;
  if (Needed && Random.chance(30))
    Room += BufferAlignment;
  if (ExtraRoom && !Pointee) {
    Offset = ExtraRoom / 8;
    Room += ExtraRoom;
  }
  unsigned Index = In.Buffers.size();
  In.Buffers.push_back(buffer(Offset + std::min(Room, MaxBufferSize)));
  if (any_of(Loaded, [](const Type *Ty) { return Ty->isPointerTy(); }) &&
      Random.chance(60)) {
    In.Buffers[Index].PointsTo = Index + 1;
    In.Buffers.push_back(buffer(DefaultBufferSize + ExtraRoom));
    if (Random.chance(25))
      In.Buffers.back().PointsTo = Index + 1;
  }
  return {nullptr, Index, Offset};
}

std::optional<Input> InputChooser::choose() {
  ChosenIntegers.clear();
  ChosenFloats.clear();
  Tame = Random.chance(HasLoops || ExtraRoom ? 50 : 15);
  Poisonous = Random.chance(12);
  Input In;
  for (const Argument &Parameter : F.args()) {
    if (Parameter.getType()->isPointerTy()) {
      Actual Pointer = pointer(Parameter, In);
      In.Arguments.push_back(Pointer);
      continue;
    }
    Constant *C =
        constant(Parameter.getType(),
                 F.getAttributes().getParamAttrs(Parameter.getArgNo()));
    if (!C)
      return std::nullopt;
    In.Arguments.push_back({C});
  }
  return In;
}

std::vector<Input> dissent::chooseInputs(const Function &F, Choices &Random,
                                         unsigned Count, uint64_t Room) {
  if (F.arg_empty() || F.getName() == "main")
    return {Input()};
  InputChooser Chooser(F, Random, Room);
  std::vector<Input> Inputs;
  while (Inputs.size() < Count) {
    std::optional<Input> In = Chooser.choose();
    if (!In)
      break;
    Inputs.push_back(std::move(*In));
  }
  return Inputs;
}
