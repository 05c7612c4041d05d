//===- Streams.h - The addresses that a loop goes through -------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_VECTORIZERS_STREAMS_H
#define DISSENT_GENERATORS_FAMILIES_VECTORIZERS_STREAMS_H

#include "generators/families/CountedLoop.h"
#include "generators/families/vectorizers/Rows.h"

namespace dissent {

/// \p V, of which the optimizer then knows nothing.
Value *hidden(Builder &B, Value *V);

/// A cell of \p Ty on the stack, which the caller has to initialize.
AllocaInst *stackCell(Builder &B, Type *Ty);

/// An array of records, each of some fields of one type.
struct Records {
  Value *Base;
  Type *Element;
  unsigned Fields;
  /// How many records it has beyond one for each iteration.
  unsigned Spare;
};

/// Arrays for loops of up to \p Trips iterations. Some overlap.
SmallVector<Records> declareRecords(Builder &B, RowWriter &Rows,
                                    unsigned Trips);

/// Gives addresses within a loop that has just been opened.
class Streams {
public:
  /// \p Position counts from 0 to below \p Trips, which is at most \p Limit.
  Streams(Builder &B, CountedLoop &Loop, Value *Position, Value *Trips,
          unsigned Limit, ArrayRef<Records> Arrays);

  /// Of \p Count fields. Those of a store differ, if the record has so many.
  Row fields(const Records &Of, size_t Count);
  /// An element that is the same in each iteration.
  Value *fixedElement(const Records &Of);
  /// An element that other data chooses.
  Value *chosenElement(const Records &Of);

  // The ways to reach the record of this iteration.
  Value *inOrder(const Records &Of);
  Value *backwards(const Records &Of);
  Value *byCursor(const Records &Of);
  Value *byUnknownStride(const Records &Of);
  Value *slowly(const Records &Of);
  Value *byNarrowIndex(const Records &Of);
  Value *fromEither(const Records &Of);
  Value *fromTable(const Records &Of);
  Value *byTurns(const Records &Of);

private:
  Value *record(const Records &Of, Value *Base, Value *Index);
  Value *offset(const Records &Of, Value *Index);
  /// A number that differs from one iteration to the next.
  Value *key();
  /// The base of an array that can stand for \p Of.
  Value *twinOf(const Records &Of);
  /// What \p Write gives, written before the loop.
  Value *beforeLoop(function_ref<Value *()> Write);
  /// The same where it dominates the latch, wherever it was first needed.
  Value *inHeader(function_ref<Value *()> Write);
  Value *number(uint64_t N) const {
    return ConstantInt::get(Position->getType(), N);
  }

  Builder &B;
  Choices &Random;
  CountedLoop &Loop;
  Value *Position, *Trips;
  unsigned Limit;
  ArrayRef<Records> Arrays;
  /// Each array is mostly reached in one way, so that its accesses meet.
  SmallDenseMap<const Value *, size_t> UsualWay;
  SmallVector<unsigned> Weights;
};

} // namespace dissent

#endif
