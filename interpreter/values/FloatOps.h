//===- FloatOps.h - Floating-point operations on known values ---*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_VALUES_FLOATOPS_H
#define DISSENT_INTERPRETER_VALUES_FLOATOPS_H

#include "program/LLVM.h"

namespace dissent {

enum class FloatOp : uint8_t {
  // clang-format off
  // These only move bits, and keep a NaN's payload. Move is what select, phi
  // and call do to their result.
  Move, Neg, Abs, CopySign,
  // The result is no float.
  Compare, IsClass, ToSigned, ToUnsigned, ToSignedSat, ToUnsignedSat,
  LRound, LRint, FrexpExponent,
  // The operand is no float.
  FromSigned, FromUnsigned,
  MinNum, MaxNum, Minimum, Maximum, MinimumNum, MaximumNum,
  Add, Sub, Mul, Div, Rem, FMA, MulAdd, Sqrt, Convert, Canonicalize,
  Floor, Ceil, Trunc, Round, RoundEven, Ldexp, FrexpFraction, ModfFraction,
  // Left to an unnamed libm.
  PowI, Library
  // clang-format on
};

struct FloatOperator {
  FloatOp Op;
  /// The format of the float operands, and of a float result.
  const fltSemantics *In = nullptr, *Out = nullptr;
  /// Of the result.
  unsigned Width = 0;
  FastMathFlags Math;
  /// A predicate, a class mask, or whether a divisor is a constant.
  unsigned Immediate = 0;
  /// For Library: what a witness run computes.
  double (*Host)(double, double) = nullptr;

  /// An operation from a value of type \p From to one of type \p To.
  static FloatOperator make(FloatOp Op, const Type *From, const Type *To,
                            FastMathFlags Math = {});
  bool isFloatOperand(unsigned Index) const {
    return In && (Index == 0 || (Op != FloatOp::Ldexp && Op != FloatOp::PowI));
  }
};

/// The classes that \p Math makes poison.
inline FPClassTest excludedBy(FastMathFlags Math) {
  return (Math.noNaNs() ? fcNan : fcNone) | (Math.noInfs() ? fcInf : fcNone);
}

/// The operation of an instruction opcode, if it is one on floats.
std::optional<FloatOp> floatOpcode(unsigned Opcode);

struct FloatResult {
  APInt Bits;
  /// Another result that LangRef permits.
  std::optional<APInt> Alternative;
  bool Rounded = false, Poison = false;
  /// LangRef permits any result.
  bool Arbitrary = false;
  /// It was computed as a double, whose range may have changed even its class.
  bool IsOutOfRange = false;
};

/// The result, ignoring fast-math flags and the freedom in a NaN's bits.
FloatResult compute(const FloatOperator &Op, ArrayRef<APInt> X,
                    RoundingMode Mode = RoundingMode::NearestTiesToEven);

} // namespace dissent

#endif
