//===- BitVector.h - An integer as a term of Z3 -----------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_SYMBOLIC_BITVECTOR_H
#define DISSENT_INTERPRETER_SYMBOLIC_BITVECTOR_H

#include "interpreter/values/IntegerOps.h"
#include <z3.h>

namespace dissent {

/// A condition that Z3 decides.
struct Formula {
  Z3_context Z;
  Z3_ast Node;

  Formula operator!() const { return {Z, Z3_mk_not(Z, Node)}; }
  Formula operator&&(Formula Other) const {
    return {Z, Z3_mk_and(Z, 2, std::array{Node, Other.Node}.data())};
  }
  Formula operator||(Formula Other) const { return !(!*this && !Other); }
  friend Formula operator&&(bool Known, Formula Other) {
    return Known ? Other : Formula{Other.Z, Z3_mk_false(Other.Z)};
  }
};

/// What Arithmetic.h needs of APInt, as terms.
class BitVector {
public:
  BitVector(Z3_context Z, const APInt &Bits)
      : Z(Z), Node(Z3_mk_numeral(Z, toString(Bits, 10, false).c_str(),
                                 Z3_mk_bv_sort(Z, Bits.getBitWidth()))) {}
  BitVector(Z3_context Z, Z3_ast Node) : Z(Z), Node(Node) {}
  Z3_context context() const { return Z; }
  Z3_ast node() const { return Node; }

  static BitVector variable(Z3_context Z, unsigned Width) {
    return {Z, Z3_mk_fresh_const(Z, "choice", Z3_mk_bv_sort(Z, Width))};
  }

  unsigned getBitWidth() const {
    return Z3_get_bv_sort_size(Z, Z3_get_sort(Z, Node));
  }
  Formula isNegative() const {
    return slt(numberLike(*this, getBitWidth(), 0));
  }
  Formula operator==(BitVector B) const {
    return {Z, Z3_mk_eq(Z, Node, B.Node)};
  }
  Formula ult(BitVector B) const { return {Z, Z3_mk_bvult(Z, Node, B.Node)}; }
  Formula slt(BitVector B) const { return {Z, Z3_mk_bvslt(Z, Node, B.Node)}; }

  BitVector operator~() const { return {Z, Z3_mk_bvnot(Z, Node)}; }
  BitVector operator+(BitVector B) const { return apply(Z3_mk_bvadd, B); }
  BitVector operator-(BitVector B) const { return apply(Z3_mk_bvsub, B); }
  BitVector operator*(BitVector B) const { return apply(Z3_mk_bvmul, B); }
  BitVector operator&(BitVector B) const { return apply(Z3_mk_bvand, B); }
  BitVector operator|(BitVector B) const { return apply(Z3_mk_bvor, B); }
  BitVector operator^(BitVector B) const { return apply(Z3_mk_bvxor, B); }
  BitVector udiv(BitVector B) const { return apply(Z3_mk_bvudiv, B); }
  BitVector sdiv(BitVector B) const { return apply(Z3_mk_bvsdiv, B); }
  BitVector urem(BitVector B) const { return apply(Z3_mk_bvurem, B); }
  BitVector srem(BitVector B) const { return apply(Z3_mk_bvsrem, B); }
  BitVector shl(BitVector B) const { return apply(Z3_mk_bvshl, B); }
  BitVector lshr(BitVector B) const { return apply(Z3_mk_bvlshr, B); }
  BitVector ashr(BitVector B) const { return apply(Z3_mk_bvashr, B); }

  BitVector trunc(unsigned Width) const {
    return {Z, Z3_mk_extract(Z, Width - 1, 0, Node)};
  }
  BitVector zext(unsigned Width) const {
    return {Z, Z3_mk_zero_ext(Z, Width - getBitWidth(), Node)};
  }
  BitVector sext(unsigned Width) const {
    return {Z, Z3_mk_sign_ext(Z, Width - getBitWidth(), Node)};
  }

  friend BitVector numberLike(BitVector Like, unsigned Width, uint64_t Value) {
    return {Like.Z, APInt(64, Value).zextOrTrunc(Width)};
  }
  friend BitVector chooseIf(Formula Condition, BitVector A, BitVector B) {
    return {A.Z, Z3_mk_ite(A.Z, Condition.Node, A.Node, B.Node)};
  }
  friend Formula productOverflows(BitVector A, BitVector B, bool Signed) {
    auto Widen = [&](BitVector X) {
      return Signed ? X.sext(2 * A.getBitWidth()) : X.zext(2 * A.getBitWidth());
    };
    return !(Widen(A) * Widen(B) == Widen(A * B));
  }
  /// Z3 has none of these, so they go bit by bit.
  friend BitVector countOrReverse(IntOp Op, BitVector A) {
    unsigned Width = A.getBitWidth();
    auto Number = [&](uint64_t Value) { return numberLike(A, Width, Value); };
    BitVector Result =
        Number(Op == IntOp::Ctlz || Op == IntOp::Cttz ? Width : 0);
    for (unsigned Step = 0; Step < Width; ++Step) {
      unsigned From = Op == IntOp::Cttz ? Width - 1 - Step : Step;
      BitVector Bit = A.lshr(Number(From)) & Number(1);
      if (Op == IntOp::Ctlz || Op == IntOp::Cttz)
        Result = chooseIf(Bit == Number(1), Number(Width - 1 - Step), Result);
      else if (Op == IntOp::CtPop)
        Result = Result + Bit;
      else
        Result =
            Result | Bit.shl(Number(Op == IntOp::BSwap
                                        ? Width - 8 - From / 8 * 8 + From % 8
                                        : Width - 1 - From));
    }
    return Result;
  }

private:
  BitVector apply(Z3_ast (*Make)(Z3_context, Z3_ast, Z3_ast),
                  BitVector B) const {
    return {Z, Make(Z, Node, B.Node)};
  }

  Z3_context Z;
  Z3_ast Node;
};

} // namespace dissent

#endif
