//===- Solver.cpp - Terms as questions for Z3 -----------------------------===//

#include "interpreter/symbolic/BitVector.h"
#include "interpreter/symbolic/Terms.h"
#include "interpreter/values/Arithmetic.h"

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

  Satisfiable solve(const Terms &Table, ArrayRef<TermId> Cone,
                    ArrayRef<Constraint> Wanted);

private:
  Z3_context Z;
};
} // namespace

Satisfiable Translation::solve(const Terms &Table, ArrayRef<TermId> Cone,
                               ArrayRef<Constraint> Wanted) {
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

  Z3_solver Solver = Z3_mk_simple_solver(Z);
  Z3_solver_inc_ref(Z, Solver);
  Z3_params Parameters = Z3_mk_params(Z);
  Z3_params_inc_ref(Z, Parameters);
  Z3_params_set_uint(Z, Parameters, Z3_mk_string_symbol(Z, "rlimit"),
                     ResourceLimit);
  Z3_params_set_bool(Z, Parameters, Z3_mk_string_symbol(Z, "ctrl_c"), false);
  Z3_solver_set_params(Z, Solver, Parameters);
  for (const Constraint &C : Wanted) {
    Formula Same = (Translated.at(C.Id) & BitVector(Z, C.Mask)) ==
                   BitVector(Z, C.Bits & C.Mask);
    Z3_solver_assert(Z, Solver, (C.Equal ? Same : !Same).Node);
  }
  Z3_lbool Result = Z3_solver_check(Z, Solver);
  Z3_params_dec_ref(Z, Parameters);
  Z3_solver_dec_ref(Z, Solver);
  return Result == Z3_L_TRUE    ? Satisfiable::Yes
         : Result == Z3_L_FALSE ? Satisfiable::No
                                : Satisfiable::Unknown;
}

Satisfiable dissent::askSolver(const Terms &Table, ArrayRef<TermId> Cone,
                               ArrayRef<Constraint> Wanted) {
  // A context costs more than most questions, but keeps all their terms.
  constexpr unsigned QuestionsPerContext = 200;
  static unsigned Questions = 0;
  static std::optional<Translation> Shared;
  if (Questions++ % QuestionsPerContext == 0)
    Shared.emplace();
  return Shared->solve(Table, Cone, Wanted);
}
