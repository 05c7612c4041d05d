//===- Expressions.cpp - Values as functions of the input -----------------===//

#include "interpreter/symbolic/Expressions.h"

using namespace dissent;

Expressions::Expressions() {
  constant(APInt(1, 0));
  constant(APInt(1, 1));
}

ExpressionId Expressions::add(Expression New) {
  if (!New.Operands.empty() && all_of(New.Operands, [&](ExpressionId Id) {
        return Table[Id].Is == Expression::Constant;
      }))
    return constant(New.Value);
  // A collision could only make the solver propose an input in vain.
  uint64_t Hash = hash_combine(New.Is, New.Int.Op, New.Int.Promises,
                               New.Int.Predicate, New.Float.Op, New.Float.In,
                               New.Float.Out, New.Float.Immediate,
                               hash_combine_range(New.Operands), New.Value);
  auto [Entry, IsNew] = ByHash.try_emplace(Hash, Table.size());
  if (IsNew)
    Table.push_back(std::move(New));
  return Entry->second;
}

ExpressionId Expressions::constant(const APInt &Value) {
  return add({.Value = Value});
}

ExpressionId Expressions::variable(const APInt &Value) {
  Table.push_back({.Is = Expression::Variable, .Value = Value});
  return Table.size() - 1;
}

static SmallVector<APInt, 3> valuesOf(const Expressions &Table,
                                      ArrayRef<ExpressionId> X) {
  return to_vector<3>(
      map_range(X, [&](ExpressionId Id) { return Table[Id].Value; }));
}

ExpressionId Expressions::integer(IntOperator Op, ArrayRef<ExpressionId> X) {
  Op.Promises = 0;
  APInt Value = compute(Op, valuesOf(*this, X));
  if (Op.Op == IntOp::Compare && X[0] == X[1])
    return constant(Value);
  SmallVector<ExpressionId, 3> Operands(X);
  if (is_contained({IntOp::Add, IntOp::Mul, IntOp::And, IntOp::Or, IntOp::Xor},
                   Op.Op))
    sort(Operands);
  return add({.Is = Expression::Integer,
              .Int = Op,
              .Operands = Operands,
              .Value = Value});
}

ExpressionId Expressions::breaksFlag(const IntOperator &Op,
                                     ArrayRef<ExpressionId> X) {
  if (!Op.mayGivePoison() ||
      (!Op.Promises && Table[X[1]].Is == Expression::Constant &&
       Table[X[1]].Value.ult(Op.Width)))
    return False;
  return add({.Is = Expression::BreaksFlag,
              .Int = Op,
              .Operands = to_vector<3>(X),
              .Value = APInt(1, givesPoison(Op, valuesOf(*this, X)))});
}

ExpressionId Expressions::floating(FloatOperator Op, ArrayRef<ExpressionId> X) {
  Op.Math = {};
  APInt Value = compute(Op, valuesOf(*this, X)).Bits;
  if (Op.Out && APFloat(*Op.Out, Value).isNaN())
    Value = APFloat::getQNaN(*Op.Out).bitcastToAPInt();
  return add({.Is = Expression::Floating,
              .Float = Op,
              .Operands = to_vector<3>(X),
              .Value = Value});
}

ExpressionId Expressions::outOfRange(FloatOperator Op, ExpressionId X) {
  if (Op.Op != FloatOp::ToSigned && Op.Op != FloatOp::ToUnsigned)
    return False;
  Op.Immediate = Op.Width;
  return add({.Is = Expression::OutOfRange,
              .Float = Op,
              .Operands = {X},
              .Value = APInt(1, compute(Op, Table[X].Value).Poison)});
}

ExpressionId Expressions::either(ExpressionId A, ExpressionId B) {
  return A == False || A == B || B == True ? B
         : B == False || A == True         ? A
                                           : integer({IntOp::Or, 1}, {A, B});
}

ExpressionId Expressions::both(ExpressionId A, ExpressionId B) {
  return A == True || A == B || B == False ? B
         : B == True || A == False         ? A
                                           : integer({IntOp::And, 1}, {A, B});
}

ExpressionId Expressions::select(ExpressionId Condition, ExpressionId A,
                                 ExpressionId B) {
  return Condition == True || A == B ? A
         : Condition == False
             ? B
             : integer({IntOp::Select, widthOf(A)}, {Condition, A, B});
}

ExpressionId Expressions::isOfClass(ExpressionId X, const fltSemantics &Format,
                                    FPClassTest Classes) {
  FloatOperator Op{.Op = FloatOp::IsClass,
                   .In = &Format,
                   .Width = 1,
                   .Immediate = unsigned(Classes)};
  return Classes == fcNone ? False
         : isSolvable(Op)  ? floating(Op, X)
                           : constant(compute(Op, Table[X].Value).Bits);
}
