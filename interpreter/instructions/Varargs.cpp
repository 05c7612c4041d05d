//===- Varargs.cpp - Variable arguments -----------------------------------===//
//
// Clang expands va_arg into code that reads the target's va_list. We mark all
// argument registers as used, so that code finds everything in memory. That
// will not do on x86-64, where Clang gives an argument another type if it goes
// in registers.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"

using namespace llvm;
using namespace dissent;

namespace {
/// A field of a va_list that counts registers, and what says "none is left".
struct Counter {
  unsigned Offset, Bits, Exhausted;
};

struct ListLayout {
  Triple::ArchType Arch;
  /// The most that an argument in memory is aligned to.
  uint64_t MaxAlignment;
  /// Zero if the list is only the pointer to the next argument.
  uint64_t Size = 0, NextField = 0;
  Counter Counters[2] = {};
};
} // namespace

static constexpr uint64_t AreaAlignment = 64;

// By each target's ELF ABI.
static constexpr ListLayout Layouts[] = {
    {Triple::x86_64, AreaAlignment, 24, 8, {{0, 32, 48}, {4, 32, 176}}},
    {Triple::aarch64, 16, 32, 0, {{24, 32, 0}, {28, 32, 0}}},
    {Triple::aarch64_be, 16, 32, 0, {{24, 32, 0}, {28, 32, 0}}},
    {Triple::systemz, 8, 32, 16, {{0, 64, 5}, {8, 64, 4}}},
    {Triple::x86, 4},
    {Triple::arm, 8},
    {Triple::riscv64, 16},
    {Triple::ppc64le, 16},
    {Triple::mips, 8},
    {Triple::mipsel, 8}};

static const ListLayout *findLayout(const Triple &Target) {
  const auto *Row = find_if(
      Layouts, [&](const ListLayout &R) { return R.Arch == Target.getArch(); });
  bool IsUsual =
      Target.isOSBinFormatELF() && !Target.isX32() && !Target.isOSWindows();
  return Row != std::end(Layouts) && IsUsual ? Row : nullptr;
}

static const ListLayout *needLayout(Machine &M) {
  const ListLayout *Row = findLayout(M.Program.getTargetTriple());
  if (!Row)
    M.D.unsupported("variable arguments are not modelled on this target");
  return Row;
}

/// Where an argument of type \p Ty starts, if \p Free is the first free byte,
/// and where the next may.
static std::pair<uint64_t, uint64_t> place(Machine &M, uint64_t Free, Type *Ty,
                                           MaybeAlign Given = std::nullopt) {
  const Triple &Target = M.Program.getTargetTriple();
  const ListLayout *Row = findLayout(Target);
  uint64_t Slot = M.Layout.getPointerSize(), Size = M.Mem.sizeOf(Ty);
  uint64_t Most = Row ? Row->MaxAlignment : AreaAlignment;
  // Releases of Clang differ on where i386 has an fp128. The va_arg of those
  // that align it masks the pointer.
  if (Target.getArch() == Triple::x86 &&
      (Ty->isVectorTy() ||
       (Ty->isFP128Ty() && M.Source.getFunction("llvm.ptrmask.p0.i32"))))
    Most = AreaAlignment;
  if (Ty->isPPC_FP128Ty())
    Most = Slot;
  uint64_t Start = alignTo(
      Free,
      std::min(Most, Given.value_or(M.Layout.getABITypeAlign(Ty)).value()));
  // A narrow scalar is widened to its slot.
  bool EndsSlot =
      M.Layout.isBigEndian() && Size < Slot && !Ty->isAggregateType();
  return {EndsSlot ? Start + Slot - Size : Start, Start + alignTo(Size, Slot)};
}

static bool modelsRegisters(const Machine &M) {
  return M.Program.getTargetTriple().isX86_64();
}

namespace {
/// The registers of x86-64 that a value takes.
struct RegisterNeed {
  /// The index of their counter, and their bytes in the save area.
  unsigned Class, Size;
};
} // namespace

static std::optional<RegisterNeed> registersFor(Machine &M, Type *Ty) {
  uint64_t Size = M.Mem.sizeOf(Ty);
  if (!modelsRegisters(M) || Size > 16 || Ty->isAggregateType() ||
      Ty->isX86_FP80Ty())
    return std::nullopt;
  return Ty->isIntOrPtrTy() ? RegisterNeed{0, unsigned(alignTo(Size, 8))}
                            : RegisterNeed{1, 16};
}

static constexpr const ListLayout &X86Layout = Layouts[0];
/// The field of its list that points to the saved registers.
static constexpr uint64_t SaveAreaField = 16;

VariadicArguments Machine::layOutVariadic(const CallBase &Call,
                                          ArrayRef<Lanes> Arguments,
                                          unsigned FixedCount) {
  VariadicArguments Laid;
  std::array<unsigned, 2> Used = {0, X86Layout.Counters[0].Exhausted};
  SmallVector<std::pair<Object **, uint64_t>> Places;
  auto TypeOf = [&](unsigned Index) {
    return Call.isByValArgument(Index) ? Call.getParamByValType(Index)
                                       : Call.getArgOperand(Index)->getType();
  };
  // The fixed arguments count, since Clang pads by where one falls on MIPS.
  uint64_t Size = 0;
  for (unsigned Index = 0;; ++Index) {
    if (Index == FixedCount)
      std::tie(Laid.Start, Laid.RegisterStarts) = std::tie(Size, Used);
    if (Index == Arguments.size())
      break;
    bool IsByVal = Call.isByValArgument(Index);
    if (std::optional<RegisterNeed> Need =
            IsByVal ? std::nullopt : registersFor(*this, TypeOf(Index));
        Need && Used[Need->Class] + Need->Size <=
                    X86Layout.Counters[Need->Class].Exhausted) {
      Places.emplace_back(&Laid.InRegisters, Used[Need->Class]);
      Used[Need->Class] += Need->Size;
      continue;
    }
    auto [Start, End] = place(*this, Size, TypeOf(Index),
                              IsByVal ? Call.getParamAlign(Index)
                                      : Call.getParamStackAlign(Index));
    // That marks a small structure, which starts its slot.
    if (Program.getTargetTriple().isMIPS() &&
        Call.paramHasAttr(Index, Attribute::InReg))
      Start = alignDown(Start, Layout.getPointerSize());
    Places.emplace_back(&Laid.InMemory, Start);
    Size = End;
  }

  Laid.InMemory = Mem.allocate(ObjectKind::Stack, Size, AreaAlignment, nullptr);
  Laid.InRegisters = modelsRegisters(*this)
                         ? Mem.allocate(ObjectKind::Stack, Used[1], 16, &Call)
                         : Laid.InMemory;
  for (unsigned Index = FixedCount; !D.stopped() && Index < Arguments.size();
       ++Index) {
    auto [Area, Offset] = Places[Index];
    if (Call.isByValArgument(Index))
      Mem.copy(Mem.pointerTo(*Area, 0, Offset), Arguments[Index][0],
               Mem.sizeOf(TypeOf(Index)), /*MayOverlap=*/false);
    else
      Mem.write(**Area, Offset, Arguments[Index], TypeOf(Index));
  }
  return Laid;
}

void Machine::startVariadic(const Lane &List) {
  const ListLayout *Row = needLayout(*this);
  const VariadicArguments &Laid = Frames.back().Variadic;
  if (!Laid.InMemory)
    D.unsupported("inputs hold no variable arguments");
  if (D.stopped())
    return;
  // The pointers to saved registers are loaded even where none is followed.
  Type *Pointer = PointerType::get(Program.getContext(), 0);
  uint64_t Offset = 0;
  do
    Mem.store(Memory::advance(List, Offset),
              Offset == Row->NextField
                  ? Mem.pointerTo(Laid.InMemory, 0, Laid.Start)
                  : Mem.pointerTo(Laid.InRegisters),
              Pointer, 1);
  while ((Offset += Layout.getPointerSize()) < Row->Size);
  for (auto [Field, Start] : zip(Row->Counters, Laid.RegisterStarts))
    if (Field.Bits)
      Mem.store(
          Memory::advance(List, Field.Offset),
          Lane(Field.Bits, modelsRegisters(*this) ? Start : Field.Exhausted),
          IntegerType::get(Program.getContext(), Field.Bits), 1);
}

void Machine::copyVariadic(const Lane &To, const Lane &From) {
  if (const ListLayout *Row = needLayout(*this))
    Mem.copy(To, From, std::max<uint64_t>(Row->Size, Layout.getPointerSize()),
             /*MayOverlap=*/true);
}

Lane Machine::receiveVariadic(const Lane &Passed) {
  const ListLayout *Row = needLayout(*this);
  if (!Row || Row->Size)
    return Passed;
  // Such a list is passed by value, and on ARM as an integer.
  uint64_t Word = Layout.getPointerSize();
  Lane List =
      Mem.pointerTo(Mem.allocate(ObjectKind::Stack, Word, Word, nullptr));
  Mem.store(List, Passed, PointerType::get(Program.getContext(), 0), 1);
  return List;
}

Lanes Machine::nextVariadic(const Lane &List, Type *Ty) {
  const ListLayout *Row = needLayout(*this);
  if (!Row)
    return poisonOf(Ty);
  Type *Pointer = PointerType::get(Program.getContext(), 0);
  if (std::optional<RegisterNeed> Need = registersFor(*this, Ty)) {
    const Counter &Own = Row->Counters[Need->Class];
    Type *Number = IntegerType::get(Program.getContext(), Own.Bits);
    Lane At = Memory::advance(List, Own.Offset);
    uint64_t Used =
        D.resolve(Mem.load(At, Number, 1).front(), "a va_list").getZExtValue();
    if (Used + Need->Size <= Own.Exhausted) {
      Mem.store(At, Lane(Own.Bits, Used + Need->Size), Number, 1);
      Lane Saved =
          Mem.load(Memory::advance(List, SaveAreaField), Pointer, 1).front();
      return Mem.load(Memory::advance(Saved, Used), Ty, 1);
    }
  }
  Lane Field = Memory::advance(List, Row->NextField);
  Lane Next = Mem.load(Field, Pointer, 1).front();
  uint64_t Free = Next.Bits.getZExtValue();
  auto [Start, End] = place(*this, Free, Ty);
  Mem.store(Field, Memory::advance(Next, End - Free), Pointer, 1);
  return Mem.load(Memory::advance(Next, Start - Free), Ty, 1);
}
