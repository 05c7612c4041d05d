//===- Solver.cpp - Questions for Z3 --------------------------------------===//

#include "interpreter/symbolic/Expressions.h"
#include "interpreter/symbolic/FloatTheory.h"
#include "interpreter/symbolic/Terms.h"
#include "interpreter/values/Arithmetic.h"

using namespace dissent;

/// Roughly the gates that \p Op takes, which Z3 makes before it minds its
/// limit.
static uint64_t gatesFor(const IntOperator &Op, uint64_t Width) {
  bool IsSquare =
      Op.isDivision() || is_contained({IntOp::Mul, IntOp::SMulOverflows,
                                       IntOp::UMulOverflows, IntOp::ClMul},
                                      Op.Op);
  return Width * (IsSquare ? 2 * Width : 1);
}

/// A context costs more than most questions, but keeps all their terms.
static Z3_context contextForQuestion() {
  constexpr unsigned QuestionsPerContext = 200;
  static unsigned Questions = 0;
  static Z3_context Z = nullptr;
  if (Questions++ % QuestionsPerContext)
    return Z;
  if (Z)
    Z3_del_context(Z);
  Z3_config Config = Z3_mk_config();
  Z = Z3_mk_context(Config);
  Z3_del_config(Config);
  Z3_set_error_handler(Z, nullptr);
  return Z;
}

namespace {
class Question {
public:
  Question(Z3_context Z, Z3_solver Solver, unsigned Effort)
      : Z(Z), Solver(Solver) {
    Z3_solver_inc_ref(Z, Solver);
    Z3_params Parameters = Z3_mk_params(Z);
    Z3_params_inc_ref(Z, Parameters);
    Z3_params_set_uint(Z, Parameters, Z3_mk_string_symbol(Z, "rlimit"), Effort);
    Z3_params_set_bool(Z, Parameters, Z3_mk_string_symbol(Z, "ctrl_c"), false);
    Z3_solver_set_params(Z, Solver, Parameters);
    Z3_params_dec_ref(Z, Parameters);
  }
  Question(const Question &) = delete;
  Question &operator=(const Question &) = delete;
  ~Question() { Z3_solver_dec_ref(Z, Solver); }

  void require(Formula Holds) { Z3_solver_assert(Z, Solver, Holds.Node); }
  Satisfiable ask() {
    Z3_lbool Result = Z3_solver_check(Z, Solver);
    return Result == Z3_L_TRUE    ? Satisfiable::Yes
           : Result == Z3_L_FALSE ? Satisfiable::No
                                  : Satisfiable::Unknown;
  }
  /// After a Yes. Nothing if any value will do.
  std::optional<APInt> valueOf(BitVector Variable) const {
    Z3_model Model = Z3_solver_get_model(Z, Solver);
    Z3_model_inc_ref(Z, Model);
    std::optional<APInt> Result;
    if (Z3_ast Given = nullptr;
        Z3_model_eval(Z, Model, Variable.node(), /*model_completion=*/false,
                      &Given) &&
        Z3_is_numeral_ast(Z, Given))
      Result.emplace(Variable.getBitWidth(), Z3_get_numeral_string(Z, Given),
                     10);
    Z3_model_dec_ref(Z, Model);
    return Result;
  }

private:
  Z3_context Z;
  Z3_solver Solver;
};
} // namespace

/// Z3's own strategies take longer to set up than most questions take.
static Z3_solver bitBlaster(Z3_context Z, bool HasFloats) {
  Z3_tactic All = nullptr;
  for (StringRef Name :
       split(HasFloats ? "simplify fpa2bv simplify propagate-values "
                         "ackermannize_bv max-bv-sharing bit-blast sat"
                       : "simplify propagate-values solve-eqs max-bv-sharing "
                         "bit-blast sat",
             ' ')) {
    Z3_tactic Next = Z3_mk_tactic(Z, Name.str().c_str());
    Z3_tactic_inc_ref(Z, Next);
    if (All) {
      Z3_tactic Joined = Z3_tactic_and_then(Z, All, Next);
      Z3_tactic_inc_ref(Z, Joined);
      Z3_tactic_dec_ref(Z, All);
      Z3_tactic_dec_ref(Z, std::exchange(Next, Joined));
    }
    All = Next;
  }
  Z3_solver Solver = Z3_mk_solver_from_tactic(Z, All);
  Z3_tactic_dec_ref(Z, All);
  return Solver;
}

Satisfiable dissent::askSolver(const Terms &Table, ArrayRef<TermId> Cone,
                               ArrayRef<Constraint> Wanted, unsigned Effort) {
  uint64_t Gates = 0;
  for (TermId Id : Cone)
    Gates += gatesFor(Table[Id].Op, Table[Id].Op.Width);
  if (Gates > Effort)
    return Satisfiable::Unknown;
  Z3_context Z = contextForQuestion();
  DenseMap<TermId, BitVector> Translated;
  for (TermId Id : Cone) {
    const Term &T = Table[Id];
    SmallVector<BitVector, 3> Operands;
    for (TermId Operand : T.Operands)
      Operands.push_back(Translated.at(Operand));
    Translated.try_emplace(
        Id, Operands.empty() ? BitVector(Z, T.Bits & ~T.FreeBits) |
                                   (BitVector(Z, T.FreeBits) &
                                    BitVector::variable(Z, T.Op.Width))
                             : arithmetic::result<BitVector>(T.Op, Operands));
  }
  Question Asked(Z, bitBlaster(Z, /*HasFloats=*/false), Effort);
  for (const Constraint &C : Wanted) {
    Formula Same = (Translated.at(C.Id) & BitVector(Z, C.Mask)) ==
                   BitVector(Z, C.Bits & C.Mask);
    Asked.require(C.Equal ? Same : !Same);
  }
  return Asked.ask();
}

static BitVector translate(Z3_context Z, const Expression &E,
                           ArrayRef<BitVector> X) {
  switch (E.Is) {
  case Expression::Constant:
    return {Z, E.Value};
  case Expression::Variable:
    return BitVector::variable(Z, E.Value.getBitWidth());
  case Expression::Integer:
    return arithmetic::result(E.Int, X);
  case Expression::BreaksFlag:
    return arithmetic::asBit(
        X[0], arithmetic::isPoison(E.Int, X[0], X[X.size() > 1],
                                   arithmetic::result(E.Int, X)));
  case Expression::Floating:
    return floatResult(E.Float, X);
  case Expression::OutOfRange:
    return arithmetic::asBit(X[0], isOutOfRange(E.Float, X[0]));
  }
  llvm_unreachable("covered switch");
}

Solution dissent::solve(const Expressions &Table,
                        ArrayRef<ExpressionId> Conditions, unsigned Effort) {
  if (is_contained(Conditions, Expressions::False))
    return {};
  std::vector<bool> Needed(Table.size());
  for (ExpressionId Id : Conditions)
    Needed[Id] = true;

  uint64_t Gates = 0;
  bool HasFloats = false;
  for (ExpressionId Id = Table.size(); Id--;) {
    const Expression &E = Table[Id];
    if (!Needed[Id] || E.Operands.empty())
      continue;
    for (ExpressionId Operand : E.Operands)
      Needed[Operand] = true;
    uint64_t Width = Table.widthOf(E.Operands.back());
    bool IsFloat =
        E.Is == Expression::Floating || E.Is == Expression::OutOfRange;
    HasFloats |= IsFloat;
    Gates += IsFloat ? Width * (E.Float.Op > FloatOp::IsClass ? 4 * Width : 4)
                     : gatesFor(E.Int, Width);
  }
  if (Gates > Effort / 4)
    return {.IsUndecided = true};

  Z3_context Z = contextForQuestion();
  DenseMap<ExpressionId, BitVector> Translated;
  for (ExpressionId Id = 0; Id < Table.size(); ++Id)
    if (Needed[Id])
      Translated.try_emplace(
          Id, translate(Z, Table[Id],
                        to_vector<3>(map_range(Table[Id].Operands,
                                               [&](ExpressionId Operand) {
                                                 return Translated.at(Operand);
                                               }))));
  Question Asked(Z, bitBlaster(Z, HasFloats), Effort);
  for (ExpressionId Id : Conditions)
    Asked.require(Translated.at(Id) == BitVector(Z, APInt(1, 1)));
  Satisfiable Answer = Asked.ask();
  if (Answer != Satisfiable::Yes)
    return {.IsUndecided = Answer == Satisfiable::Unknown};
  std::map<ExpressionId, APInt> Values;
  for (auto [Id, Bits] : Translated)
    if (Table[Id].Is == Expression::Variable)
      if (std::optional<APInt> Value = Asked.valueOf(Bits))
        Values.emplace(Id, std::move(*Value));
  return {.Values = std::move(Values)};
}
