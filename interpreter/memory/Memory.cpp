//===- Memory.cpp - Loads and stores --------------------------------------===//

#include "interpreter/memory/Memory.h"
#include "interpreter/symbolic/Shadows.h"
#include "program/Targets.h"

using namespace dissent;

/// Stops a run that accesses memory through a pointer to no object.
static void rejectPointer(Domain &D, const Lane &Pointer) {
  constexpr uint64_t NullPageSize = 4096;
  if (Pointer.isFree()) {
    if (Pointer.term() && D.Run.Symbols[Pointer.term()].Operands.empty())
      D.undefined("an access through a frozen poison or undef pointer");
    else
      D.stop(Ending::Nondeterministic,
             "the accessed address depends on a free choice");
  } else if (D.Current && D.Current->getFunction()->nullPointerIsDefined()) {
    D.unsupported("an access to a fixed address is not modelled");
  } else if (Pointer.Bits.ult(NullPageSize)) {
    D.undefined("an access through a null pointer");
  } else if (D.isReference()) {
    D.unsupported("an access to a fixed address is not modelled");
  } else {
    D.undefined("an access outside every object");
  }
}

Memory::Located Memory::locate(const Lane &Pointer, uint64_t Size,
                               uint64_t Alignment, bool IsWrite,
                               const Instruction *By) {
  if (!D.requireDefined(Pointer, "the accessed pointer"))
    return {};
  Object *O = objectOf(Pointer);
  if (!O) {
    rejectPointer(D, Pointer);
    return {};
  }
  uint64_t Address = Pointer.Bits.getLimitedValue();
  if (D.Terms)
    D.Terms->noteAccess(Pointer, O->Address, O->Size, Size, Alignment,
                        D.Current);
  if (O->Opaque || O->Kind == ObjectKind::Code)
    D.unsupported("an access to code, or to a variable defined elsewhere");
  else if (Heap.node(Pointer.Provenance).FromNull)
    D.undefined(
        "an access through an offset from null, which is based on no object");
  else if (O->Released)
    D.undefined(AccessToFreed);
  else if (!O->contains(Address, Size))
    D.undefined(formatv("an access of {0} bytes at offset {1} of an object of "
                        "{2} bytes",
                        Size, int64_t(Address - O->Address), O->Size));
  else if (misaligned(Pointer, Alignment).Bits.isOne())
    D.stop(O->Kind == ObjectKind::Stack && isa_and_present<CallBase>(O->Origin)
               ? Ending::Unsupported // Clang's va_arg overstates it for a saved
                                     // register.
               : Ending::Undefined,
           "the pointer is not aligned to " + Twine(Alignment));
  else if (IsWrite && O->ReadOnly)
    D.undefined("a write to a constant");
  else if (IsWrite && !O->Alive)
    D.undefined("a write to a stack object outside its lifetime");
  if (By && Machine.isX86() && (isa<LoadInst, StoreInst>(By)) &&
      !segmentOf(Machine, getLoadStoreAddressSpace(By)))
    D.unsupported("address space " + Twine(getLoadStoreAddressSpace(By)) +
                  " is not modelled on this target");
  if (D.stopped())
    return {};

  Located Place{{O, Address - O->Address, Size, IsWrite,
                 By && (By->isVolatile() || By->isAtomic()),
                 Pointer.Provenance}};
  if (Promises.anyActive() || Pointer.Provenance != O->Root)
    Promises.check(Place);
  bool Annotated = By && By->hasMetadataOtherThanDebugLoc();
  Aliasing.checkType(Place, Annotated ? By->getMetadata(LLVMContext::MD_tbaa)
                                      : nullptr);
  if (Annotated && !isa<CallBase>(By))
    Aliasing.checkScopes(Place, *By, Depth);
  Aliasing.checkScopesOfCalls(Place);
  if (Annotated && !O->ReadOnly &&
      By->hasMetadata(LLVMContext::MD_invariant_load))
    Aliasing.markInvariant(Place,
                           By->getMetadata(LLVMContext::MD_invariant_load));
  O->Written |= IsWrite;
  bool IsAtomic = By && By->isAtomic();
  O->leaveFootprints(
      Place.Offset, Size,
      (IsAtomic  ? IsWrite * AtomicWrite
       : IsWrite ? PlainWrite
                 : PlainRead) |
          (By && By->isVolatile() && !IsAtomic ? 0 : NotJustVolatile),
      Heap.Epoch);
  if (Options && Options->OnAccess)
    Options->OnAccess(By, O->placement(), Place.Offset, Size);
  return D.stopped() ? Located() : Place;
}

void Memory::forEachElement(Type *Ty,
                            function_ref<void(uint64_t, Type *)> Visit) {
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    const StructLayout *Fields = Layout.getStructLayout(Struct);
    for (auto [Index, Field] : enumerate(Struct->elements()))
      Visit(fixedSize(Fields->getElementOffset(Index)), Field);
    return;
  }
  Type *Element = Ty->getContainedType(0);
  uint64_t Stride = Ty->isArrayTy() ? sizeOf(Element) : widthOf(Element) / 8;
  uint64_t Count =
      Ty->isArrayTy() ? Ty->getArrayNumElements() : vectorLength(Ty);
  for (uint64_t Index = 0; Stride && Index < Count; ++Index)
    Visit(Index * Stride, Element);
}

/// Whether \p Ty is a vector whose lanes share bytes.
static bool isPacked(const Type *Ty) {
  return Ty->isVectorTy() && Ty->getScalarSizeInBits() % 8;
}

Lane Memory::readScalar(const Object &O, uint64_t Offset, unsigned Width,
                        bool IsPointer) {
  uint64_t Size = divideCeil(Width, 8);
  std::optional<Lane> Whole = O.Data.whole(Offset, Size);
  Lane L =
      Whole ? std::move(*Whole) : O.Data.merged(Offset, Size, D.isReference());
  if (D.Terms)
    L.Shadow = D.Terms->ofBytes(O.Data, Offset, Size);
  if (!IsPointer && !D.isReference())
    L.Provenance = 0;
  if (!Whole && L.isFree() && Width % 8 == 0 && D.isReference()) {
    L = D.freeze(L);
    if (L.term()) {
      Contents &Kept = Fragments[L.term()];
      Kept.reset(Size, ByteKind::Plain, Layout.isBigEndian());
      Kept.copy(0, O.Data, Offset, Size);
    }
  }
  if (L.isPoison() && D.isWitness())
    for (uint64_t I = 0; I < Size; ++I)
      if (!O.Data.merged(Offset + I, 1, false).isPoison())
        D.relyOnOpenRule("a load of partly poison bytes is wholly poison");
  if (Width % 8 == 0)
    return L;
  // Only a store of this type, or zeros, leaves spare bits that a load may
  // rely on.
  APInt Spare = APInt::getBitsSetFrom(L.width(), Width);
  if (!D.isWitness() && !L.isPoison() && !Spare.isSubsetOf(L.unknown()) &&
      !(L.isPlain() && L.Bits.isZero()))
    return Domain::undef(Width);
  return D.resize(L, Width);
}

void Memory::writeScalar(Object &O, uint64_t Offset, const Lane &L) {
  if (L.isPoison())
    D.Run.StoredPoison.insert(opcodeOf(L.poisonOrigin()));
  if (auto Kept = Fragments.find(L.term());
      Kept != Fragments.end() && Kept->second.size() * 8 == L.width()) {
    O.Data.copy(Offset, Kept->second, 0, Kept->second.size());
    return;
  }
  if (L.width() % 8 == 0) {
    O.Data.write(Offset, L);
    return;
  }
  Lane Padded = D.resize(L, alignTo(L.width(), 8));
  if (!D.isWitness() && !L.isPoison()) {
    // The spare bits are unspecified. They count as free if the value is, so
    // that they do not turn it into undef.
    Padded = Lane::partial(
        L.isFree() ? LaneState::Free : LaneState::Undef, Padded.Bits,
        Padded.unknown() | APInt::getBitsSetFrom(Padded.width(), L.width()));
  }
  O.Data.write(Offset, Padded);
}

void Memory::read(const Object &O, uint64_t Offset, Type *Ty, Lanes &Into) {
  if (isPacked(Ty)) {
    Lane Bits = readScalar(O, Offset, widthOf(Ty), false);
    // A byte cannot say which of its lanes were poison.
    if (Bits.isPoison() && D.isWitness())
      Bits = Lane(Bits.Bits);
    Into.append(bitcast(Bits, Ty));
  } else if (Ty->isVectorTy() || Ty->isAggregateType()) {
    forEachElement(Ty, [&](uint64_t At, Type *Element) {
      read(O, Offset + At, Element, Into);
    });
  } else {
    Into.push_back(readScalar(O, Offset, widthOf(Ty), Ty->isPointerTy()));
  }
}

void Memory::write(Object &O, uint64_t Offset, ArrayRef<Lane> Row, Type *Ty) {
  if (isPacked(Ty)) {
    Lane Bits =
        bitcast(Row, IntegerType::get(Ty->getContext(), widthOf(Ty))).front();
    writeScalar(O, Offset,
                Bits.isPoison() && D.isWitness() ? Lane(Bits.Bits) : Bits);
  } else if (Ty->isVectorTy() || Ty->isAggregateType()) {
    if (Ty->isAggregateType())
      O.Data.forget(Offset, storeSizeOf(Ty));
    forEachElement(Ty, [&](uint64_t At, Type *Element) {
      write(O, Offset + At, Row.take_front(laneCount(Element)), Element);
      Row = Row.drop_front(laneCount(Element));
    });
  } else {
    writeScalar(O, Offset, Row.front());
  }
}

/// Copies what the read \p From sees.
void Memory::copyOut(const Access &From, Contents &To, uint64_t Offset) {
  To.copy(Offset, From.Target->Data, From.Offset, From.Size);
  for (uint64_t At : From.Unreadable)
    To.write(Offset + At - From.Offset, D.poison(8));
  for (uint64_t I = 0; !From.Target->Alive && I < From.Size; ++I)
    To.write(Offset + I, D.poison(8));
}

Lanes Memory::load(const Lane &Pointer, Type *Ty, uint64_t Alignment,
                   const Instruction *By) {
  Lanes Row;
  Located Place = locate(Pointer, storeSizeOf(Ty), Alignment, false, By);
  if (!Place) {
    for (Type *Scalar : laneTypes(Ty))
      Row.push_back(D.poison(widthOf(Scalar)));
  } else if (Place.Target->Alive && Place.Unreadable.empty()) {
    read(*Place.Target, Place.Offset, Ty, Row);
  } else {
    Object Seen;
    Seen.Data.reset(Place.Size, ByteKind::Plain, Layout.isBigEndian());
    copyOut(Place, Seen.Data, 0);
    read(Seen, 0, Ty, Row);
  }
  return Row;
}

void Memory::store(const Lane &Pointer, ArrayRef<Lane> Row, Type *Ty,
                   uint64_t Alignment, const Instruction *By) {
  if (Located Place = locate(Pointer, storeSizeOf(Ty), Alignment, true, By))
    write(*Place.Target, Place.Offset, Row, Ty);
}

void Memory::copy(const Lane &To, const Lane &From, uint64_t Size,
                  bool MayOverlap) {
  if (!Size)
    return;
  Located Source = locate(From, Size, 1, false),
          Dest = locate(To, Size, 1, true);
  if (!Source || !Dest)
    return;
  if (!MayOverlap && Source.Target == Dest.Target &&
      Source.Offset != Dest.Offset &&
      AbsoluteDifference(Source.Offset, Dest.Offset) < Size)
    D.undefined("the source and destination of a memcpy overlap");
  copyOut(Source, Dest.Target->Data, Dest.Offset);
}

void Memory::fill(const Lane &To, const Lane &Byte, uint64_t Size) {
  if (!Size)
    return;
  Located Dest = locate(To, Size, 1, true);
  if (!Dest)
    return;
  Contents &Data = Dest.Target->Data;
  if (Byte.isPlain() && !Byte.Shadow) {
    std::fill_n(&Data.Bytes[Dest.Offset], Size, Byte.Bits.getZExtValue());
    std::fill_n(&Data.Kinds[Dest.Offset], Size, ByteKind::Plain);
    return;
  }
  for (uint64_t I = 0; I < Size; ++I)
    writeScalar(*Dest.Target, Dest.Offset + I, Byte);
}

Lanes Memory::bitcast(ArrayRef<Lane> Row, Type *To) {
  Lanes Source(Row), Result;
  if (laneCount(To) == Row.size())
    return Source;
  if (Layout.isBigEndian())
    std::reverse(Source.begin(), Source.end());
  unsigned In = Row.front().width(), Out = widthOf(To->getScalarType());
  for (unsigned Low = 0; Low < In * Row.size(); Low += Out) {
    Lanes Parts;
    for (unsigned Bit = Low; Bit < Low + Out; Bit += Parts.back().width())
      Parts.push_back(D.slice(Source[Bit / In], Bit % In,
                              std::min(In - Bit % In, Low + Out - Bit)));
    Result.push_back(D.concatenate(Parts));
  }
  if (Layout.isBigEndian())
    std::reverse(Result.begin(), Result.end());
  return Result;
}
