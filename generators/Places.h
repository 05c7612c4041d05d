//===- Places.h - Pointers that are known to stay in bounds -----*- C++ -*-===//

#ifndef DISSENT_GENERATORS_PLACES_H
#define DISSENT_GENERATORS_PLACES_H

#include "generators/Builder.h"

namespace dissent {

/// A pointer, and what holds for it on every run.
struct Place {
  Value *Pointer;
  /// How many initialized bytes follow it, at least.
  uint64_t Bytes;
  Align Alignment;
  /// Where its object lives (see SpaceRange). 0 if that is unknown or varies.
  unsigned Segment = 0;
  bool Writable = true;

  unsigned space() const {
    return Pointer->getType()->getPointerAddressSpace();
  }
  /// The same memory through another pointer.
  Place through(Value *Other) const {
    return {Other, Bytes, Alignment, Segment, Writable};
  }
};

/// An address space other than \p From that a pointer to an object in
/// \p Segment survives a cast to, if the target has one.
std::optional<unsigned> chooseOtherSpace(const Triple &Machine, unsigned From,
                                         unsigned Segment, Choices &Random);

/// The memory that one function works on.
class Places {
public:
  /// Every known place has room for any accessType().
  static constexpr uint64_t MinBytes = 32;

  explicit Places(Builder &B);

  /// New objects. They are not yet known: see add().
  Place buffer(unsigned Space = 0);
  Place global(unsigned Space, bool Constant);
  /// A stack slot that the caller has to initialize.
  Place slot(Type *Ty);
  /// An array or struct on the stack, which the caller has to initialize.
  Place local();
  void initialize(const Place &Fresh);

  Place add(const Place &New) { return Known.emplace_back(New); }
  /// A known place, preferring recent ones.
  Place any();
  Place writable();
  /// Runs \p Body, then forgets the places that it added.
  void scoped(function_ref<void()> Body);

  /// \p Offset bytes further on.
  Place at(const Place &Base, uint64_t Offset);
  /// Element \p Index, which is below \p Count, of an array at \p Base.
  Place element(const Place &Base, Type *Ty, Value *Index, uint64_t Count);
  /// A constant or variable distance further on, with \p Bytes of room left.
  Place inside(const Place &Base, uint64_t Bytes);
  /// \p Pointer, which equals one of the two others.
  static Place either(Value *Pointer, const Place &First, const Place &Second);
  /// A value in [0, Count) that depends on the input.
  Value *index(IntegerType *Ty, uint64_t Count);

  /// Mostly Element, and otherwise a type that puns it.
  Type *accessType();
  uint64_t sizeOf(Type *Ty) const { return Layout.getTypeAllocSize(Ty); }
  /// An alignment that holds for \p Where, but not always the best.
  Align claimedAlignment(const Place &Where);
  LoadInst *load(const Place &From, Type *Ty);
  StoreInst *store(const Place &To, Value *V);
  /// Loads from, or stores to, some part of the place.
  Value *read(const Place &From);
  void write(const Place &To);
  /// A memset, memmove or memcpy of a constant or variable length.
  void fill(const Place &To);
  void copy(const Place &To, const Place &From, bool Disjoint);

  Builder &B;
  Choices &Random;
  const DataLayout &Layout;
  /// The scalar type of most accesses, so that they meet and forward.
  Type *const Element;

private:
  Type *scalarType();
  uint64_t objectSize() { return Random.pick({32, 48, 64, 64, 128}); }
  unsigned segmentFor(unsigned Space, bool OnStack) const;
  uint64_t chooseLength(uint64_t Limit);
  Value *length(uint64_t Bytes);
  void describeArgument(CallInst &Call, unsigned Index, const Place &Where);

  SmallVector<Place> Known;
  uint64_t LatestLength = 0;
  const unsigned PunPercent, VariablePercent;
};

} // namespace dissent

#endif
