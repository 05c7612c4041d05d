//===- IntegerOps.h - Integer operations on known values --------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_VALUES_INTEGEROPS_H
#define DISSENT_INTERPRETER_VALUES_INTEGEROPS_H

#include "program/LLVM.h"

namespace dissent {

enum class IntOp : uint8_t {
  // clang-format off
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
  Compare, Trunc, ZExt, SExt, Select,
  SMin, SMax, UMin, UMax, SCmp, UCmp, Abs,
  CtPop, Ctlz, Cttz, BSwap, BitReverse, FShl, FShr, ClMul,
  SAddSat, UAddSat, SSubSat, USubSat, SShlSat, UShlSat,
  SAddOverflows, UAddOverflows, SSubOverflows, USubOverflows,
  SMulOverflows, UMulOverflows
  // clang-format on
};

/// Promises whose breach gives poison.
enum IntFlag : uint8_t {
  NoSignedWrap = 1,
  NoUnsignedWrap = 2,
  /// The one flag that the operation has: exact, disjoint, nneg, samesign, or
  /// the last argument of abs, ctlz and cttz.
  OwnFlag = 4
};

struct IntOperator {
  IntOp Op;
  /// Of the result.
  unsigned Width;
  uint8_t Promises = 0;
  CmpInst::Predicate Predicate = CmpInst::BAD_ICMP_PREDICATE;

  static IntOperator compare(CmpInst::Predicate Predicate) {
    return {IntOp::Compare, 1, 0, Predicate};
  }
  bool isDivision() const { return Op >= IntOp::UDiv && Op <= IntOp::SRem; }
  bool isShift() const {
    return (Op >= IntOp::Shl && Op <= IntOp::AShr) || Op == IntOp::SShlSat ||
           Op == IntOp::UShlSat;
  }
  bool mayGivePoison() const { return Promises || isShift(); }
};

/// The operation of an instruction opcode, if it is one on integers.
std::optional<IntOp> integerOpcode(unsigned Opcode);
/// The same with the flags of \p Op, whose result has \p Width bits a lane.
std::optional<IntOperator> integerOperator(const Operator &Op, unsigned Width);

/// The result, ignoring flags. Any number where it would be poison or UB.
APInt compute(const IntOperator &Op, ArrayRef<APInt> X);
bool givesPoison(const IntOperator &Op, ArrayRef<APInt> X);

} // namespace dissent

#endif
