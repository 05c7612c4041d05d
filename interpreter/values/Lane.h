//===- Lane.h - One scalar of a run-time value ------------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_VALUES_LANE_H
#define DISSENT_INTERPRETER_VALUES_LANE_H

#include "program/LLVM.h"

namespace dissent {

/// Names a term over the free choices of a run; 0 is "no term".
using TermId = uint32_t;
/// Names the object that a pointer may access, and how; 0 is "none".
using ProvenanceId = uint32_t;
/// Names what Shadows knows of a lane; 0 is "it does not depend on the input".
using ShadowId = uint32_t;

/// From most to least defined.
enum class LaneState : uint8_t {
  Fixed,
  /// Some bits were chosen freely, but are the same for every use.
  Free,
  /// Some bits may differ at each use.
  Undef,
  Poison
};

/// Values of Lane::Note that say what a mask of unknown bits cannot. Larger
/// values are a float's history, see Floats.cpp.
enum : uint32_t {
  NoNote,
  SurelyNaN,
  SurelyNonZero,
  /// Undef itself, which may be any value, and not a result computed from it.
  WhollyUndef,
  InexactHistory
};

/// An integer, float or pointer. Vectors and aggregates are rows of lanes.
struct Lane {
  /// The value. Where bits are unknown or poison, one value they might have.
  APInt Bits;
  /// Which bits are unknown, in a Free or Undef lane.
  APInt Unknown;
  /// A Free or Undef lane's term, or the instruction that made a poison lane.
  uint64_t Tag = 0;
  /// If set, Bits is an address in this run's layout, at a fixed offset from
  /// that object. The reference keeps it on integers too.
  ProvenanceId Provenance = 0;
  uint32_t Note = NoNote;
  LaneState State = LaneState::Fixed;
  /// In a run that builds terms over its input: this value's, or 0.
  ShadowId Shadow = 0;

  Lane() = default;
  explicit Lane(APInt Value, ProvenanceId Provenance = 0)
      : Bits(std::move(Value)), Provenance(Provenance) {}
  Lane(unsigned Width, uint64_t Value)
      : Bits(Width, Value, /*isSigned=*/false, /*implicitTrunc=*/true) {}

  static Lane partial(LaneState State, APInt Bits, APInt Unknown) {
    Lane Result(std::move(Bits));
    if (!Unknown.isZero()) {
      Result.Unknown = std::move(Unknown);
      Result.State = State;
    }
    return Result;
  }

  unsigned width() const { return Bits.getBitWidth(); }
  bool isFixed() const { return State == LaneState::Fixed; }
  bool isFree() const { return State == LaneState::Free; }
  bool isUndef() const { return State == LaneState::Undef; }
  bool isPoison() const { return State == LaneState::Poison; }
  /// A number that depends on no choice and no layout.
  bool isPlain() const { return isFixed() && !Provenance; }

  APInt unknown() const {
    return isFixed()    ? APInt::getZero(width())
           : isPoison() ? APInt::getAllOnes(width())
                        : Unknown;
  }
  TermId term() const { return isFree() ? TermId(Tag) : 0; }

  /// Marks, in Tag, poison that the reference could only not rule out.
  static constexpr uint64_t UncertainBit = 1;
  bool isUncertainPoison() const { return isPoison() && (Tag & UncertainBit); }
  /// Null for a poison argument or constant.
  const Instruction *poisonOrigin() const {
    return isPoison() ? std::bit_cast<const Instruction *>(Tag & ~UncertainBit)
                      : nullptr;
  }
};

using Lanes = SmallVector<Lane, 4>;

/// Scalable vectors have this many times their minimum length.
constexpr unsigned VScale = 2;

inline unsigned vectorLength(const Type *Ty) {
  ElementCount Count = cast<VectorType>(Ty)->getElementCount();
  return Count.getKnownMinValue() * (Count.isScalable() ? VScale : 1);
}

inline uint64_t fixedSize(TypeSize Size) {
  return Size.getKnownMinValue() * (Size.isScalable() ? VScale : 1);
}

/// Whether what \p M does can depend on that.
bool usesVScale(const Module &M);

/// How many lanes a value of \p Ty has.
uint64_t laneCount(const Type *Ty);
/// The scalar type of each lane of \p Ty.
SmallVector<Type *, 4> laneTypes(Type *Ty);
/// \p L for people; \p Ty is its scalar type, if known.
std::string describeLane(const Lane &L, const Type *Ty);
std::string describeValue(ArrayRef<Lane> Row, Type *Ty);
/// The vector, array or struct of type \p Ty that has \p Parts.
Constant *constantOfParts(Type *Ty, ArrayRef<Constant *> Parts);

/// \p Row as a constant, or null if it holds an address or a free choice.
Constant *toConstant(ArrayRef<Lane> Row, Type *Ty);

} // namespace dissent

#endif
