//===- Pointers.cpp - Making and moving pointers --------------------------===//

#include "interpreter/memory/Memory.h"
#include "interpreter/symbolic/Shadows.h"
#include "program/Targets.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace dissent;

Object *Memory::allocate(ObjectKind Kind, uint64_t Size, uint64_t Alignment,
                         const Value *Origin, unsigned AddressSpace) {
  Object *O = Heap.allocate(Kind, Size, Alignment, Origin);
  if (!O) {
    D.unsupported("the program needs more than the limit of " +
                  Twine(MaxProgramMemory >> 20) + " MiB of memory");
    return nullptr;
  }
  // What a GPU allocates in the flat space is private or global memory.
  if (!AddressSpace && Machine.isGPU())
    AddressSpace = Kind == ObjectKind::Stack ? 5 : 1;
  if (AddressSpace)
    O->Segment = segmentOf(Machine, AddressSpace).value_or(0);
  return O;
}

Lane Memory::pointerTo(const Object *O, unsigned AddressSpace,
                       uint64_t Offset) const {
  Lane Result(Layout.getPointerSizeInBits(AddressSpace),
              O ? O->Address + Offset : 0);
  Result.Provenance = O ? O->Root : 0;
  return Result;
}

Object *Memory::objectOf(const Lane &Pointer) const {
  if (Pointer.Provenance)
    return &Heap.target(Pointer.Provenance);
  // Where choices are concrete, a pointer made from an integer may access
  // whatever lies at its address.
  return Pointer.isFixed() && !D.isReference()
             ? Heap.find(Pointer.Bits.getLimitedValue())
             : nullptr;
}

Lane Memory::scaleIndex(const Lane &Index, uint64_t Stride, unsigned Width,
                        uint8_t Promises) {
  Lane Fitted = Index.width() > Width
                    ? D.integer({IntOp::Trunc, Width, Promises}, Index)
                    : D.resize(Index, Width, /*Signed=*/true);
  return Stride == 1 ? Fitted
                     : D.integer({IntOp::Mul, Width, Promises},
                                 {Fitted, Lane(Width, Stride)});
}

/// One step of a GEP that has some index other than zero.
Lane Memory::addOffset(const Lane &Pointer, const Lane &Bytes,
                       GEPNoWrapFlags Wrap) {
  if (Pointer.isPoison() || Bytes.isPoison()) {
    Lane Result = Pointer.isPoison() ? Pointer : Bytes;
    Result.Bits = Pointer.Bits + Bytes.Bits;
    return Result;
  }
  bool Promises = Wrap != GEPNoWrapFlags::none();
  if (D.isWitness() && (Pointer.isUndef() || Bytes.isUndef()))
    return D.onWitnesses({Pointer, Bytes}, [&](ArrayRef<Lane> X) {
      return addOffset(X[0], X[1], Wrap);
    });
  if (const Object *O = objectOf(Pointer);
      O && O->Kind == ObjectKind::Code && !D.isWitness())
    D.unsupported("arithmetic on the address of code is not modelled");
  // The result is based on the pointer alone, whatever the offset came from.
  if (Pointer.isPlain() && Bytes.isFixed() && !Wrap.isInBounds() &&
      !D.isWitness() && (Bytes.Provenance || Pointer.Bits.isZero()))
    if (Lane Sum(Pointer.Bits + Bytes.Bits, Bytes.Provenance);
        const Object *O = objectOf(Sum)) {
      Sum.Provenance = Heap.derive(O->Root, nullptr);
      Heap.node(Sum.Provenance).FromNull = true;
      return Promises && !Pointer.Bits.isZero() ? D.uncertainPoison(Sum.width())
                                                : Sum;
    }
  if (!Pointer.isFixed() || !Bytes.isPlain())
    return Promises ? D.uncertainPoison(Pointer.width())
                    : D.integer(IntOp::Add, Pointer, Bytes);

  Lane Result(Pointer.Bits + Bytes.Bits, Pointer.Provenance);
  bool Down = Result.Bits.ult(Pointer.Bits);
  if ((Wrap.hasNoUnsignedWrap() && Down) ||
      (Wrap.hasNoUnsignedSignedWrap() && Down != Bytes.Bits.isNegative()))
    return D.poison(Result.Bits);
  if (!Promises)
    return Result;
  if (!Pointer.Provenance) {
    if (!Wrap.isInBounds())
      return Result;
    // No object holds null, at either end.
    if (Pointer.Bits.isZero() || Result.Bits.isZero())
      return Bytes.Bits.isZero() ? Result : D.poison(Result.Bits);
    return D.isReference() ? D.uncertainPoison(Result.width()) : Result;
  }
  const Object &O = Heap.target(Pointer.Provenance);
  if (Wrap.isInBounds() && Heap.node(Pointer.Provenance).FromNull)
    return D.poison(Result.Bits);
  // A declaration need not give a variable's true size.
  if (O.Opaque || (O.contains(Pointer.Bits.getLimitedValue(), 0) &&
                   O.contains(Result.Bits.getLimitedValue(), 0)))
    return Result;
  if (Wrap.isInBounds())
    return D.poison(Result.Bits);
  // Outside the object, whether the address wraps depends on the layout.
  return D.isReference() && !O.Pinned ? D.uncertainPoison(Result.width())
                                      : Result;
}

/// The flags of a GEP's products and sums.
static uint8_t promisesOf(GEPNoWrapFlags Wrap) {
  return (Wrap.hasNoUnsignedSignedWrap() ? NoSignedWrap : 0) |
         (Wrap.hasNoUnsignedWrap() ? NoUnsignedWrap : 0);
}

Lane Memory::bytesOfIndex(gep_type_iterator Step, const Lane &Index,
                          unsigned Width, uint8_t Promises) {
  if (StructType *Struct = Step.getStructTypeOrNull())
    return {Width, fixedSize(Layout.getStructLayout(Struct)->getElementOffset(
                       Index.Bits.getZExtValue()))};
  return scaleIndex(Index, fixedSize(Step.getSequentialElementStride(Layout)),
                    Width, Promises);
}

/// It checks only the last address. A solver merely proposes, and the run of
/// what it proposes checks all.
ShadowId Memory::shadowOfOffset(const GEPOperator &GEP, const Lane &Base,
                                ArrayRef<Lane> Indices) {
  unsigned Width = Base.width();
  GEPNoWrapFlags Wrap = GEP.getNoWrapFlags();
  Lane Total(Width, 0), Start = D.expose(Base);
  gep_type_iterator Step = gep_type_begin(GEP);
  for (const Lane &Index : Indices)
    Total = D.integer(
        {IntOp::Add, Width, promisesOf(Wrap)},
        {Total, bytesOfIndex(Step++, Index, Width, promisesOf(Wrap))});
  Lane Sum =
      D.integer({IntOp::Add, Width, uint8_t(promisesOf(Wrap) & NoUnsignedWrap)},
                {Start, Total});
  if (Wrap.hasNoUnsignedSignedWrap())
    Sum = D.poisonIf(
        D.integer(IntOp::Xor, D.compare(CmpInst::ICMP_ULT, Sum, Start),
                  D.compare(CmpInst::ICMP_SLT, Total, Lane(Width, 0))),
        Sum);
  if (!Wrap.isInBounds())
    return Sum.Shadow;
  Lane Moves = D.compare(CmpInst::ICMP_NE, Total, Lane(Width, 0));
  if (Base.Provenance ? Heap.node(Base.Provenance).FromNull
                      : Base.Bits.isZero())
    Sum = D.poisonIf(Moves, Sum);
  else if (const Object *O = objectOf(Base); O && Base.Provenance && !O->Opaque)
    for (const Lane &End : {Start, Sum})
      Sum = D.poisonIf(D.integer(IntOp::And, Moves,
                                 D.compare(CmpInst::ICMP_UGT,
                                           D.integer(IntOp::Sub, End,
                                                     Lane(Width, O->Address)),
                                           Lane(Width, O->Size))),
                       Sum);
  return Sum.Shadow;
}

Lane Memory::offset(const GEPOperator &GEP, Lane Base, ArrayRef<Lane> Indices) {
  Lane Result = offsetConcretely(GEP, Base, Indices);
  if (D.Terms && !D.stopped())
    Result.Shadow = shadowOfOffset(GEP, Base, Indices);
  return Result;
}

Lane Memory::offsetConcretely(const GEPOperator &GEP, Lane Base,
                              ArrayRef<Lane> Indices) {
  unsigned Width = Layout.getIndexTypeSizeInBits(GEP.getType());
  if (Width != Base.width()) {
    D.unsupported("pointers that are wider than their index are not modelled");
    return Base;
  }
  if (all_of(Indices,
             [](const Lane &L) { return L.isFixed() && L.Bits.isZero(); }))
    return Base;
  GEPNoWrapFlags Wrap = GEP.getNoWrapFlags();
  uint8_t Promises = promisesOf(Wrap);
  Lane Total(Width, 0);
  gep_type_iterator Step = gep_type_begin(GEP);
  for (Lane Index : Indices) {
    if (Index.isFree() && Base.Provenance)
      Index = Lane(D.resolve(Index, "the index of a getelementptr"));
    Lane Bytes = bytesOfIndex(Step, Index, Width, Promises);
    Total = D.integer({IntOp::Add, Width, Promises}, {Total, Bytes});
    Base = addOffset(Base, Total.isPoison() ? Total : Bytes, Wrap);
    ++Step;
  }
  return Base;
}

Lane Memory::fromInteger(const Lane &Address, unsigned Width) {
  Lane Pointer = D.resize(Address, Width);
  // Unlike an offset from null, it is based on whatever gave its address.
  if (Heap.node(Pointer.Provenance).FromNull)
    Pointer.Provenance = Heap.target(Pointer.Provenance).Root;
  return Pointer;
}

/// Of a pointer to no object, a target promises at most what becomes of null.
Lane Memory::castNoObject(const Lane &Pointer, Type *From, Type *To) {
  unsigned Width = widthOf(To);
  APInt Bits = Pointer.Bits.zextOrTrunc(Width);
  std::optional<int64_t> Old = nullOf(Machine, From->getPointerAddressSpace()),
                         New = nullOf(Machine, To->getPointerAddressSpace());
  bool KeepsNull = Old && New && Pointer.isFixed();
  if (KeepsNull && Pointer.Bits.getSExtValue() == *Old)
    return {Width, uint64_t(*New)};
  // A narrow space is a window of the flat one, and that is not at zero.
  bool Widens = KeepsNull && Width > Pointer.width();
  if (Widens && Bits.isZero())
    Bits.setBit(Pointer.width());
  if (!D.isReference())
    return Widens || !(D.isWitness() || Pointer.isUndef()) ? Lane(Bits)
           : D.isWitness() ? D.resize(Pointer, Width)
                           : Domain::undef(Width);
  if (Pointer.isUndef())
    return Domain::undef(Width);
  Lane Any = D.choose(Bits, APInt::getAllOnes(Width));
  Any.Note = Widens ? SurelyNonZero : NoNote;
  return Any;
}

Lane Memory::castAddressSpace(const Lane &Pointer, Type *From, Type *To) {
  unsigned Width = widthOf(To);
  std::optional<unsigned> Source = segmentOf(Machine,
                                             From->getPointerAddressSpace()),
                          Wanted =
                              segmentOf(Machine, To->getPointerAddressSpace());
  if (!Source || !Wanted) {
    D.unsupported("a cast from address space " +
                  Twine(From->getPointerAddressSpace()) + " to " +
                  Twine(To->getPointerAddressSpace()) +
                  " is not modelled on this target");
    return D.poison(Width);
  }
  if (Pointer.isPoison())
    return D.resize(Pointer, Width);
  APInt Bits = Pointer.Bits.zextOrTrunc(Width);
  if (!Pointer.Provenance)
    return castNoObject(Pointer, From, To);
  if (*Wanted && *Wanted != Heap.target(Pointer.Provenance).Segment)
    return D.poison(Bits);
  return Lane(Bits, Pointer.Provenance);
}

Lane Memory::misaligned(const Lane &Pointer, uint64_t Alignment) {
  if (Pointer.isFixed()) {
    bool Overstated = Pointer.Provenance && !D.isWitness() &&
                      Heap.target(Pointer.Provenance).Alignment < Alignment;
    return {1, Overstated || Pointer.Bits.urem(Alignment)};
  }
  return D.compare(
      CmpInst::ICMP_NE,
      D.integer(IntOp::And, Pointer, Lane(Pointer.width(), Alignment - 1)),
      Lane(Pointer.width(), 0));
}

void Memory::requireDereferenceable(const Lane &Pointer, uint64_t Size,
                                    const Twine &What) {
  if (!Size || !D.requireDefined(Pointer, "dereferenceable " + What))
    return;
  const Object *O = objectOf(Pointer);
  if (O && O->Opaque)
    return;
  if (!O || O->Released || Heap.node(Pointer.Provenance).FromNull ||
      !O->contains(Pointer.Bits.getLimitedValue(), Size))
    D.undefined(What + " is not dereferenceable for " + Twine(Size) + " bytes");
  else if (Options && Options->OnAccess)
    Options->OnAccess(nullptr, O->placement(),
                      Pointer.Bits.getLimitedValue() - O->Address, Size);
}
