//===- Varargs.cpp - Variable arguments on x86-64 -------------------------===//
//
// Clang expands va_arg into code that reads the System V va_list. We mark all
// argument registers as used, so that code finds everything in memory.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"

using namespace dissent;

static constexpr uint64_t SlotSize = 8, MaxAlignment = 64;
/// The fields of a va_list: two offsets, the next argument, the saved
/// registers.
static constexpr uint64_t NextArgumentField = 8, SaveAreaField = 16;
static constexpr uint64_t IntegerRegistersEnd = 48, AllRegistersEnd = 176;

Object *Machine::layOutVariadic(const CallBase &Call, ArrayRef<Lanes> Arguments,
                                unsigned FixedCount) {
  auto TypeOf = [&](unsigned Index) {
    return Call.isByValArgument(Index) ? Call.getParamByValType(Index)
                                       : Call.getArgOperand(Index)->getType();
  };
  SmallVector<uint64_t> Offsets;
  uint64_t Size = 0;
  for (unsigned Index = FixedCount; Index < Arguments.size(); ++Index) {
    Align Alignment = Layout.getABITypeAlign(TypeOf(Index));
    if (Call.isByValArgument(Index))
      Alignment = Call.getParamAlign(Index).value_or(Alignment);
    Offsets.push_back(alignTo(Size, Alignment));
    Size = Offsets.back() + alignTo(Mem.sizeOf(TypeOf(Index)), SlotSize);
  }
  Object *Area = Mem.allocate(ObjectKind::Stack, Size, MaxAlignment, nullptr);
  for (unsigned Index = FixedCount; Area && Index < Arguments.size(); ++Index) {
    uint64_t Offset = Offsets[Index - FixedCount];
    if (Call.isByValArgument(Index))
      Mem.copy(Mem.pointerTo(Area, 0, Offset), Arguments[Index][0],
               Mem.sizeOf(TypeOf(Index)), /*MayOverlap=*/false);
    else
      Mem.write(*Area, Offset, Arguments[Index], TypeOf(Index));
  }
  return Area;
}

static bool usesSystemVList(Machine &M) {
  const Triple &Target = M.Program.getTargetTriple();
  if (Target.getArch() == Triple::x86_64 && !Target.isOSWindows() &&
      !Target.isX32())
    return true;
  M.D.unsupported("variable arguments are modelled only on x86-64");
  return false;
}

void Machine::startVariadic(const Lane &List) {
  if (!usesSystemVList(*this))
    return;
  if (!Frames.back().Variadic) {
    D.unsupported("inputs hold no variable arguments");
    return;
  }
  Type *Int = Type::getInt32Ty(Program.getContext());
  Type *Pointer = PointerType::get(Program.getContext(), 0);
  Lane Area = Mem.pointerTo(Frames.back().Variadic);
  Mem.store(List, Lane(32, IntegerRegistersEnd), Int, 1);
  Mem.store(Memory::advance(List, 4), Lane(32, AllRegistersEnd), Int, 1);
  Mem.store(Memory::advance(List, NextArgumentField), Area, Pointer, 1);
  Mem.store(Memory::advance(List, SaveAreaField), Area, Pointer, 1);
}

Lanes Machine::nextVariadic(const Lane &List, Type *Ty) {
  if (!usesSystemVList(*this))
    return poisonOf(Ty);
  Type *Pointer = PointerType::get(Program.getContext(), 0);
  Lane Field = Memory::advance(List, NextArgumentField);
  Lane Next = Mem.load(Field, Pointer, 1).front();
  Next = Memory::advance(Next, offsetToAlignment(Next.Bits.getZExtValue(),
                                                 Layout.getABITypeAlign(Ty)));
  Mem.store(Field, Memory::advance(Next, alignTo(Mem.sizeOf(Ty), SlotSize)),
            Pointer, 1);
  return Mem.load(Next, Ty, 1);
}
