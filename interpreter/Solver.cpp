//===- Solver.cpp - Terms as questions for Z3 -----------------------------===//

#include "interpreter/Terms.h"

#include <z3.h>

using namespace dissent;

/// Z3's own unit of work. Unlike a timeout, it gives the same answer each time.
static constexpr unsigned ResourceLimit = 300'000;

namespace {
class Translation {
public:
  Translation() {
    Z3_config Config = Z3_mk_config();
    Z = Z3_mk_context(Config);
    Z3_del_config(Config);
    Z3_set_error_handler(Z, nullptr);
  }
  Translation(const Translation &) = delete;
  Translation &operator=(const Translation &) = delete;
  ~Translation() { Z3_del_context(Z); }

  Answer solve(const Terms &Table, ArrayRef<TermId> Cone,
               ArrayRef<Constraint> Wanted);

private:
  Z3_ast number(const APInt &Bits) {
    return Z3_mk_numeral(Z, toString(Bits, 10, /*Signed=*/false).c_str(),
                         Z3_mk_bv_sort(Z, Bits.getBitWidth()));
  }
  Z3_ast anything(unsigned Width) {
    return Z3_mk_fresh_const(Z, "choice", Z3_mk_bv_sort(Z, Width));
  }
  Z3_ast compare(CmpInst::Predicate Predicate, Z3_ast A, Z3_ast B);
  Z3_ast operation(const IntOperator &Op, ArrayRef<Z3_ast> X, unsigned From);

  Z3_context Z;
};
} // namespace

Z3_ast Translation::compare(CmpInst::Predicate Predicate, Z3_ast A, Z3_ast B) {
  switch (Predicate) {
  case CmpInst::ICMP_EQ:
    return Z3_mk_eq(Z, A, B);
  case CmpInst::ICMP_ULT:
    return Z3_mk_bvult(Z, A, B);
  case CmpInst::ICMP_UGT:
    return Z3_mk_bvugt(Z, A, B);
  case CmpInst::ICMP_SLT:
    return Z3_mk_bvslt(Z, A, B);
  case CmpInst::ICMP_SGT:
    return Z3_mk_bvsgt(Z, A, B);
  default:
    return Z3_mk_not(Z, compare(CmpInst::getInversePredicate(Predicate), A, B));
  }
}

/// \p From is the width of the first operand.
Z3_ast Translation::operation(const IntOperator &Op, ArrayRef<Z3_ast> X,
                              unsigned From) {
  Z3_ast A = X.front(), B = X[X.size() > 1];
  Z3_ast True = number(APInt(1, 1)), False = number(APInt(1, 0));
  auto FirstIf = [&](CmpInst::Predicate Predicate) {
    return Z3_mk_ite(Z, compare(Predicate, A, B), A, B);
  };
  // clang-format off
  switch (Op.Op) {
  case IntOp::Add: return Z3_mk_bvadd(Z, A, B);
  case IntOp::Sub: return Z3_mk_bvsub(Z, A, B);
  case IntOp::Mul: return Z3_mk_bvmul(Z, A, B);
  case IntOp::UDiv: return Z3_mk_bvudiv(Z, A, B);
  case IntOp::SDiv: return Z3_mk_bvsdiv(Z, A, B);
  case IntOp::URem: return Z3_mk_bvurem(Z, A, B);
  case IntOp::SRem: return Z3_mk_bvsrem(Z, A, B);
  case IntOp::Shl: return Z3_mk_bvshl(Z, A, B);
  case IntOp::LShr: return Z3_mk_bvlshr(Z, A, B);
  case IntOp::AShr: return Z3_mk_bvashr(Z, A, B);
  case IntOp::And: return Z3_mk_bvand(Z, A, B);
  case IntOp::Or: return Z3_mk_bvor(Z, A, B);
  case IntOp::Xor: return Z3_mk_bvxor(Z, A, B);
  case IntOp::Compare:
    return Z3_mk_ite(Z, compare(Op.Predicate, A, B), True, False);
  case IntOp::Trunc: return Z3_mk_extract(Z, Op.Width - 1, 0, A);
  case IntOp::ZExt: return Z3_mk_zero_ext(Z, Op.Width - From, A);
  case IntOp::SExt: return Z3_mk_sign_ext(Z, Op.Width - From, A);
  case IntOp::Select: return Z3_mk_ite(Z, Z3_mk_eq(Z, A, True), B, X[2]);
  case IntOp::SMin: return FirstIf(CmpInst::ICMP_SLT);
  case IntOp::SMax: return FirstIf(CmpInst::ICMP_SGT);
  case IntOp::UMin: return FirstIf(CmpInst::ICMP_ULT);
  case IntOp::UMax: return FirstIf(CmpInst::ICMP_UGT);
  // Allowing any result keeps "unsatisfiable" a proof.
  default: return anything(Op.Width);
  }
  // clang-format on
}

Answer Translation::solve(const Terms &Table, ArrayRef<TermId> Cone,
                          ArrayRef<Constraint> Wanted) {
  DenseMap<TermId, Z3_ast> Translated;
  for (TermId Id : Cone) {
    const Term &T = Table[Id];
    SmallVector<Z3_ast, 3> Operands;
    for (TermId Operand : T.Operands)
      Operands.push_back(Translated.lookup(Operand));
    Translated[Id] =
        Operands.empty()
            ? Z3_mk_bvor(
                  Z, number(T.Bits & ~T.FreeBits),
                  Z3_mk_bvand(Z, number(T.FreeBits), anything(T.Op.Width)))
            : operation(T.Op, Operands, Table[T.Operands[0]].Op.Width);
  }
  Z3_solver Solver = Z3_mk_simple_solver(Z);
  Z3_solver_inc_ref(Z, Solver);
  Z3_params Parameters = Z3_mk_params(Z);
  Z3_params_inc_ref(Z, Parameters);
  Z3_params_set_uint(Z, Parameters, Z3_mk_string_symbol(Z, "rlimit"),
                     ResourceLimit);
  Z3_params_set_bool(Z, Parameters, Z3_mk_string_symbol(Z, "ctrl_c"), false);
  Z3_solver_set_params(Z, Solver, Parameters);
  for (const Constraint &C : Wanted) {
    Z3_ast Same =
        Z3_mk_eq(Z, Z3_mk_bvand(Z, Translated.lookup(C.Id), number(C.Mask)),
                 number(C.Bits & C.Mask));
    Z3_solver_assert(Z, Solver, C.Equal ? Same : Z3_mk_not(Z, Same));
  }
  Z3_lbool Result = Z3_solver_check(Z, Solver);
  Z3_params_dec_ref(Z, Parameters);
  Z3_solver_dec_ref(Z, Solver);
  return Result == Z3_L_TRUE    ? Answer::Yes
         : Result == Z3_L_FALSE ? Answer::No
                                : Answer::Unknown;
}

Answer dissent::askSolver(const Terms &Table, ArrayRef<TermId> Cone,
                          ArrayRef<Constraint> Wanted) {
  // A context costs more than most questions, but keeps all their terms.
  constexpr unsigned QuestionsPerContext = 200;
  static unsigned Questions = 0;
  static std::optional<Translation> Shared;
  if (Questions++ % QuestionsPerContext == 0)
    Shared.emplace();
  return Shared->solve(Table, Cone, Wanted);
}
