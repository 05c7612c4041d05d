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

/// From the operators that bind least tightly to those that bind most.
enum class Precedence {
  Equivalence,
  Or,
  And,
  Not,
  Comparison,
  Concatenation,
  Sum,
  Product,
  Primary
};

/// What a parameter is for, where that matters.
enum class Role {
  Plain,
  Divisor,
  Code,
  Letter,
  Head,
  Value,
  Dim,
  Mask,
  Back,
  Boundary,
  Pad,
  Vector,
  Extents,
  Order,
  Count
};

struct Parameter {
  /// From its keyword. A final "?" marks an optional one.
  Parameter(const char *Spelling);

  /// Its type, given that of the first parameter.
  DataType type(DataType First) const;

  StringRef Keyword;
  bool IsOptional;
  Role Is;
};

struct Builtin;

struct Operands {
  const Builtin &Of;
  /// One for each parameter.
  std::vector<std::optional<Data>> Given;

  const Data &operator[](size_t Index) const { return *Given[Index]; }
  /// Null if it is absent.
  const Data *find(Role Wanted) const;
};

struct Builtin {
  StringRef Name;
  Form Shaped;
  SmallVector<Parameter, 5> Parameters;
  /// The types that the first argument may have.
  ArrayRef<DataType> Accepts;
  /// Gives the extents and the elements, or nothing if the arguments are
  /// wrong. An elemental one only ever gets scalars.
  std::optional<Data> (*Compute)(const Operands &);
  unsigned Weight;
  /// The type of the result, if it is not that of the first argument.
  std::optional<DataType> Result;
  Precedence Binds = Precedence::Primary;
  /// Every test may use it, so that there are always numbers and masks.
  bool IsEssential = false;

  bool isOperator() const { return !isAlpha(Name.front()); }
  bool isParentheses() const {
    return isOperator() && Binds == Precedence::Primary;
  }
  bool takes(Role Wanted) const {
    return any_of(Parameters,
                  [&](const Parameter &P) { return P.Is == Wanted; });
  }
};

ArrayRef<Builtin> builtins();
const Builtin &builtinNamed(StringRef Name);

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_BUILTINS_H
