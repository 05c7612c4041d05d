//===- Data.h - The values of Fortran expressions ---------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FORTRAN_DATA_H
#define DISSENT_GENERATORS_FORTRAN_DATA_H

#include "program/LLVM.h"

#include <numeric>

namespace dissent::fortran {

enum class DataType {
  Integer,
  /// Holds only small whole numbers, so that nothing is ever rounded.
  Real,
  Logical,
  Character,
  /// A SEQUENCE type of the integers `k` and `v(:)`.
  Record,
  /// A type with one component, `integer, allocatable :: c(:)`.
  Box,
  /// `class(*)`, whose dynamic type is always integer.
  Unlimited
};

inline bool isNumeric(DataType Ty) { return Ty <= DataType::Real; }

/// No number is larger, which keeps clear of overflow and of rounding.
constexpr int64_t MaxMagnitude = 1000000;
constexpr int64_t MaxElements = 200;
constexpr size_t MaxRank = 3;

/// A box holds its lower bound, its size and then its elements, padded to a
/// fixed width, so that every copy is a deep one.
constexpr int64_t BoxHeader = 2, BoxCapacity = 10;

using Shape = SmallVector<int64_t, MaxRank>;

inline int64_t sizeOf(ArrayRef<int64_t> Extents) {
  return std::accumulate(Extents.begin(), Extents.end(), int64_t(1),
                         std::multiplies<>());
}

/// One cell for each number or character in it.
using Scalar = SmallVector<int64_t, 2>;

struct Data {
  Shape Extents;
  /// In array element order.
  std::vector<Scalar> Elements;
  DataType Ty = DataType::Integer;
  /// The cells in each element: for a character, its length.
  int64_t Width = 1;
  /// Empty unless this is a whole array.
  Shape Lower;

  static Data of(int64_t Number) { return {{}, {{Number}}}; }

  size_t rank() const { return Extents.size(); }
  /// A scalar stands for an array of any shape.
  const Scalar &at(size_t Index) const { return Elements[rank() ? Index : 0]; }
  int64_t number(size_t Index = 0) const { return at(Index)[0]; }
  bool conformsTo(const Shape &Other) const {
    return !rank() || Extents == Other;
  }
  Data element(size_t Index) const { return {{}, {at(Index)}, Ty, Width}; }
  /// What LBOUND gives.
  int64_t lower(size_t Dim) const {
    return Lower.empty() || !Extents[Dim] ? 1 : Lower[Dim];
  }
  Shape lowerBounds() const {
    Shape Bounds;
    for (size_t Dim = 0; Dim < rank(); ++Dim)
      Bounds.push_back(lower(Dim));
    return Bounds;
  }
};

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_DATA_H
