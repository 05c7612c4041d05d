//===- Expressions.h - Values as functions of the input ---------*- C++ -*-===//
//
// Terms.h describes the choices of a run, and proves things. These describe its
// input, and only ever propose another.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_SYMBOLIC_EXPRESSIONS_H
#define DISSENT_INTERPRETER_SYMBOLIC_EXPRESSIONS_H

#include "interpreter/values/FloatOps.h"
#include "interpreter/values/IntegerOps.h"
#include <unordered_map>

namespace dissent {

using ExpressionId = uint32_t;

struct Expression {
  enum Kind : uint8_t {
    Constant,
    Variable,
    /// The result of Int or of Float, and then whether that is poison.
    Integer,
    Floating,
    BreaksFlag,
    OutOfRange
  } Is = Constant;
  IntOperator Int{};
  FloatOperator Float{};
  SmallVector<ExpressionId, 3> Operands;
  /// On the input that was run.
  APInt Value;
};

/// Equal expressions get one id, so what a pass has left alone needs no solver.
/// An operand's id is less than its user's.
class Expressions {
public:
  static constexpr ExpressionId False = 0, True = 1;

  Expressions();

  ExpressionId constant(const APInt &Value);
  ExpressionId variable(const APInt &Value);
  ExpressionId integer(IntOperator Op, ArrayRef<ExpressionId> X);
  ExpressionId breaksFlag(const IntOperator &Op, ArrayRef<ExpressionId> X);
  /// Each NaN that it computes is the positive quiet one.
  ExpressionId floating(FloatOperator Op, ArrayRef<ExpressionId> X);
  ExpressionId outOfRange(FloatOperator Op, ExpressionId X);

  // Of conditions, which have one bit.
  ExpressionId either(ExpressionId A, ExpressionId B);
  ExpressionId negate(ExpressionId A) {
    return integer({IntOp::Xor, 1}, {A, True});
  }
  ExpressionId both(ExpressionId A, ExpressionId B);
  ExpressionId compare(CmpInst::Predicate Predicate, ExpressionId A,
                       ExpressionId B) {
    return integer(IntOperator::compare(Predicate), {A, B});
  }
  ExpressionId select(ExpressionId Condition, ExpressionId A, ExpressionId B);
  ExpressionId isOfClass(ExpressionId X, const fltSemantics &Format,
                         FPClassTest Classes);

  const Expression &operator[](ExpressionId Id) const { return Table[Id]; }
  unsigned widthOf(ExpressionId Id) const {
    return Table[Id].Value.getBitWidth();
  }
  size_t size() const { return Table.size(); }

private:
  ExpressionId add(Expression New);

  std::vector<Expression> Table;
  std::unordered_map<uint64_t, ExpressionId> ByHash;
};

/// Whether the solver knows \p Op. It never looks at fast-math flags.
bool isSolvable(const FloatOperator &Op);

struct Solution {
  /// The solver had to stop before it knew.
  bool IsUndecided = false;
  /// If there is one: the values of the variables that matter.
  std::optional<std::map<ExpressionId, APInt>> Values;
};

/// Asks Z3 to make all of \p Conditions true. \p Effort is in its own unit of
/// work, of which it does one to five million a second.
Solution solve(const Expressions &Table, ArrayRef<ExpressionId> Conditions,
               unsigned Effort);

} // namespace dissent

#endif
