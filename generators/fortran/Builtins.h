//===- Builtins.h - Operators and intrinsic functions -----------*- C++ -*-===//
//
// One table tells the generator, the evaluator and the writer all they know of
// them. To add one, write the function that computes it and add a row.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FORTRAN_BUILTINS_H
#define DISSENT_GENERATORS_FORTRAN_BUILTINS_H

#include "generators/fortran/Data.h"

namespace dissent::fortran {

/// How the shape of the result follows from the arguments.
enum class Form {
  Elemental,
  /// A scalar, or with DIM one dimension fewer.
  Reduction,
  /// A number for each dimension, or with DIM one dimension fewer.
  Location,
  /// A number for each dimension, or with DIM a scalar.
  Bounds,
  Size,
  Shift,
  Reshape,
  Transpose,
  Matmul,
  DotProduct,
  Pack,
  Unpack,
  Spread
};

struct Builtin;

struct Operands {
  const Builtin &Of;
  /// One for each parameter.
  std::vector<std::optional<Data>> Given;

  const Data &operator[](size_t Index) const { return *Given[Index]; }
  /// Null if it is absent.
  const Data *find(StringRef Keyword) const;
};

struct Builtin {
  StringRef Name;
  Form Shaped;
  /// The keywords. A final "?" marks an optional one.
  SmallVector<StringRef, 5> Parameters;
  /// The types that the first argument may have.
  ArrayRef<DataType> Accepts;
  /// Gives the extents and the elements, or nothing if the arguments are
  /// wrong. An elemental one only ever gets scalars.
  std::optional<Data> (*Compute)(const Operands &);
  unsigned Weight;
  /// The type of the result, if it is not that of the first argument.
  std::optional<DataType> Result;

  bool isOperator() const { return !isAlpha(Name.front()); }
  StringRef keyword(size_t Index) const { return Parameters[Index].rtrim('?'); }
  bool isOptional(size_t Index) const {
    return Parameters[Index].ends_with("?");
  }
  /// The type of a parameter, given that of the first.
  DataType typeOf(size_t Index, DataType First) const;
};

ArrayRef<Builtin> builtins();
const Builtin &builtinNamed(StringRef Name);

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_BUILTINS_H
