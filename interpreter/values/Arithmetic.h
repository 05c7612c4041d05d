//===- Arithmetic.h - What each integer operation means ---------*- C++ -*-===//
//
// Written once for every kind of number: APInt, the machine words of the fast
// path, and the solver's terms. A kind of number has the operators and methods
// of APInt that are used here, and the functions that follow for APInt.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_VALUES_ARITHMETIC_H
#define DISSENT_INTERPRETER_VALUES_ARITHMETIC_H

#include "interpreter/values/IntegerOps.h"

namespace dissent {

/// The number \p Value, of the same kind as \p Like.
inline APInt numberLike(const APInt &Like, unsigned Width, uint64_t Value) {
  return {Width, Value, /*isSigned=*/false, /*implicitTrunc=*/true};
}

template <typename Number>
Number chooseIf(bool Condition, const Number &A, const Number &B) {
  return Condition ? A : B;
}

inline bool productOverflows(const APInt &A, const APInt &B, bool Signed) {
  bool Overflow = false;
  std::ignore = Signed ? A.smul_ov(B, Overflow) : A.umul_ov(B, Overflow);
  return Overflow;
}

/// One of the operations that count or reverse the bits of \p A.
APInt countOrReverse(IntOp Op, const APInt &A);

namespace arithmetic {

template <typename Number> Number constant(const Number &Like, uint64_t Value) {
  return numberLike(Like, Like.getBitWidth(), Value);
}

template <typename Number, typename Condition>
Number asBit(const Number &Like, const Condition &Holds, unsigned Width = 1) {
  return chooseIf(Holds, numberLike(Like, Width, 1),
                  numberLike(Like, Width, 0));
}

template <typename Number> Number signedMin(const Number &Like) {
  return constant(Like, 1).shl(constant(Like, Like.getBitWidth() - 1));
}

template <typename Number>
LLVM_ATTRIBUTE_ALWAYS_INLINE auto holds(CmpInst::Predicate Predicate,
                                        const Number &A, const Number &B) {
  // clang-format off
  switch (Predicate) {
  case CmpInst::ICMP_EQ: return A == B;
  case CmpInst::ICMP_NE: return !(A == B);
  case CmpInst::ICMP_ULT: return A.ult(B);
  case CmpInst::ICMP_UGT: return B.ult(A);
  case CmpInst::ICMP_UGE: return !A.ult(B);
  case CmpInst::ICMP_ULE: return !B.ult(A);
  case CmpInst::ICMP_SLT: return A.slt(B);
  case CmpInst::ICMP_SGT: return B.slt(A);
  case CmpInst::ICMP_SGE: return !A.slt(B);
  default: return !B.slt(A);
  }
  // clang-format on
}

/// The result of an instruction, ignoring its flags. A divisor is not zero.
template <typename Number>
LLVM_ATTRIBUTE_ALWAYS_INLINE Number instruction(const IntOperator &Op,
                                                const Number &A,
                                                const Number &B) {
  // clang-format off
  switch (Op.Op) {
  case IntOp::Add: return A + B;
  case IntOp::Sub: return A - B;
  case IntOp::Mul: return A * B;
  case IntOp::UDiv: return A.udiv(B);
  case IntOp::SDiv: return A.sdiv(B);
  case IntOp::URem: return A.urem(B);
  case IntOp::SRem: return A.srem(B);
  case IntOp::Shl: return A.shl(B);
  case IntOp::LShr: return A.lshr(B);
  case IntOp::AShr: return A.ashr(B);
  case IntOp::And: return A & B;
  case IntOp::Or: return A | B;
  case IntOp::Xor: return A ^ B;
  case IntOp::Compare: return asBit(A, holds(Op.Predicate, A, B));
  case IntOp::Trunc: return A.trunc(Op.Width);
  case IntOp::ZExt: return A.zext(Op.Width);
  case IntOp::SExt: return A.sext(Op.Width);
  default: llvm_unreachable("an intrinsic");
  }
  // clang-format on
}

/// Whether a sum, difference, product, left shift or truncation loses bits.
template <typename Number>
LLVM_ATTRIBUTE_ALWAYS_INLINE auto wraps(IntOp Op, bool Signed, const Number &A,
                                        const Number &B, const Number &Result) {
  switch (Op) {
  case IntOp::Add:
    return Signed ? ((A ^ Result) & (B ^ Result)).isNegative() : Result.ult(A);
  case IntOp::Sub:
    return Signed ? ((A ^ B) & (A ^ Result)).isNegative() : A.ult(B);
  case IntOp::Mul:
    return productOverflows(A, B, Signed);
  case IntOp::Shl:
    return !((Signed ? Result.ashr(B) : Result.lshr(B)) == A);
  default:
    return !((Signed ? Result.sext(A.getBitWidth())
                     : Result.zext(A.getBitWidth())) == A);
  }
}

/// Whether \p Op, which gave \p Result, breaks one of its flags.
template <typename Number>
LLVM_ATTRIBUTE_ALWAYS_INLINE auto breaksFlag(const IntOperator &Op,
                                             const Number &A, const Number &B,
                                             const Number &Result) {
  // clang-format off
  switch (Op.Op) {
  case IntOp::UDiv:
  case IntOp::SDiv: return !(Result * B == A) && !(B == constant(B, 0));
  case IntOp::LShr:
  case IntOp::AShr: return !(Result.shl(B) == A);
  case IntOp::Or: return !((A & B) == constant(A, 0));
  case IntOp::ZExt: return A.isNegative();
  case IntOp::Compare: return (A ^ B).isNegative();
  case IntOp::Abs: return A == signedMin(A);
  case IntOp::Ctlz:
  case IntOp::Cttz: return A == constant(A, 0);
  default:
    return ((Op.Promises & NoSignedWrap) && wraps(Op.Op, true, A, B, Result)) ||
           ((Op.Promises & NoUnsignedWrap) && wraps(Op.Op, false, A, B, Result));
  }
  // clang-format on
}

template <typename Number>
LLVM_ATTRIBUTE_ALWAYS_INLINE auto isPoison(const IntOperator &Op,
                                           const Number &A, const Number &B,
                                           const Number &Result) {
  auto ShiftsTooFar = Op.isShift() && constant(B, Op.Width - 1).ult(B);
  return Op.Promises ? ShiftsTooFar || breaksFlag(Op, A, B, Result)
                     : ShiftsTooFar;
}

template <typename Number>
auto overflows(IntOp Op, bool Signed, const Number &A, const Number &B) {
  return wraps(Op, Signed, A, B, instruction({Op, A.getBitWidth()}, A, B));
}

template <typename Number>
Number saturate(IntOp Op, bool Signed, const Number &A, const Number &B) {
  // A signed result overflows only away from zero, on the side of A.
  Number Limit = Signed ? chooseIf(A.isNegative(), signedMin(A), ~signedMin(A))
                 : Op == IntOp::Sub ? constant(A, 0)
                                    : ~constant(A, 0);
  return chooseIf(overflows(Op, Signed, A, B), Limit,
                  instruction({Op, A.getBitWidth()}, A, B));
}

template <typename Number> Number funnelShift(ArrayRef<Number> X, bool Left) {
  if (X[0].getBitWidth() == 1)
    return X[!Left];
  Number Width = constant(X[0], X[0].getBitWidth()), Amount = X[2].urem(Width);
  if (!Left)
    Amount = Width - Amount;
  return X[0].shl(Amount) | X[1].lshr(Width - Amount);
}

template <typename Number>
Number carrylessProduct(const Number &A, const Number &B) {
  Number Result = constant(A, 0);
  for (unsigned Bit = 0; Bit < A.getBitWidth(); ++Bit)
    Result = Result ^ A * (B & constant(A, 1).shl(constant(A, Bit)));
  return Result;
}

/// The result of an instruction or an intrinsic, ignoring its flags.
template <typename Number>
Number result(const IntOperator &Op, ArrayRef<Number> X) {
  const Number &A = X.front(), &B = X[X.size() > 1];
  auto ThreeWay = [&](auto Less, auto Greater) {
    return asBit(A, Greater, Op.Width) - asBit(A, Less, Op.Width);
  };
  // clang-format off
  switch (Op.Op) {
  case IntOp::Select: return chooseIf(A.isNegative(), B, X[2]);
  case IntOp::SMin: return chooseIf(A.slt(B), A, B);
  case IntOp::SMax: return chooseIf(A.slt(B), B, A);
  case IntOp::UMin: return chooseIf(A.ult(B), A, B);
  case IntOp::UMax: return chooseIf(A.ult(B), B, A);
  case IntOp::SCmp: return ThreeWay(A.slt(B), B.slt(A));
  case IntOp::UCmp: return ThreeWay(A.ult(B), B.ult(A));
  case IntOp::Abs: return chooseIf(A.isNegative(), constant(A, 0) - A, A);
  case IntOp::CtPop:
  case IntOp::Ctlz:
  case IntOp::Cttz:
  case IntOp::BSwap:
  case IntOp::BitReverse: return countOrReverse(Op.Op, A);
  case IntOp::FShl: return funnelShift(X, /*Left=*/true);
  case IntOp::FShr: return funnelShift(X, /*Left=*/false);
  case IntOp::ClMul: return carrylessProduct(A, B);
  case IntOp::SAddSat: return saturate(IntOp::Add, true, A, B);
  case IntOp::UAddSat: return saturate(IntOp::Add, false, A, B);
  case IntOp::SSubSat: return saturate(IntOp::Sub, true, A, B);
  case IntOp::USubSat: return saturate(IntOp::Sub, false, A, B);
  case IntOp::SShlSat: return saturate(IntOp::Shl, true, A, B);
  case IntOp::UShlSat: return saturate(IntOp::Shl, false, A, B);
  case IntOp::SAddOverflows: return asBit(A, overflows(IntOp::Add, true, A, B));
  case IntOp::UAddOverflows: return asBit(A, overflows(IntOp::Add, false, A, B));
  case IntOp::SSubOverflows: return asBit(A, overflows(IntOp::Sub, true, A, B));
  case IntOp::USubOverflows: return asBit(A, overflows(IntOp::Sub, false, A, B));
  case IntOp::SMulOverflows: return asBit(A, overflows(IntOp::Mul, true, A, B));
  case IntOp::UMulOverflows: return asBit(A, overflows(IntOp::Mul, false, A, B));
  default: return instruction(Op, A, B);
  }
  // clang-format on
}

} // namespace arithmetic

} // namespace dissent

#endif
