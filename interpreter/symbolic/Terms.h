//===- Terms.h - Values as functions of a run's free choices ----*- C++ -*-===//
//
// A mask of unknown bits cannot say that two values come from one frozen value.
// Terms can, and so can prove that no choice gives what the compiled program
// gave.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_SYMBOLIC_TERMS_H
#define DISSENT_INTERPRETER_SYMBOLIC_TERMS_H

#include "interpreter/values/IntegerOps.h"
#include "interpreter/values/Lane.h"

namespace dissent {

/// A variable if it has no operands. A constant is a variable with no free bit.
struct Term {
  IntOperator Op;
  SmallVector<TermId, 3> Operands;
  APInt Bits, FreeBits;
  /// It rests on undef, so each use of it takes a copy with new variables.
  bool PerUse = false;
};

/// `(term & Mask) == (Bits & Mask)`, or the opposite.
struct Constraint {
  TermId Id;
  APInt Bits, Mask;
  bool Equal = true;
};

enum class Satisfiable : uint8_t { Yes, No, Unknown };

/// How many more questions may go to Z3, which costs as much as many runs.
struct SolverBudget {
  unsigned Queries = 0;
  /// For each, in Z3's own unit of work. Unlike a timeout, that gives the same
  /// answer each time.
  unsigned Effort = 300'000;
};

class Terms {
public:
  /// These return 0 once the table is full, or if an operand is 0.
  TermId variable(const APInt &Bits, const APInt &FreeBits,
                  bool PerUse = false);
  TermId apply(const IntOperator &Op, ArrayRef<TermId> Operands);
  /// The term for one use of \p L, which is undef; 0 if its mask is all that is
  /// known of it.
  TermId useOfUndef(const Lane &L);

  const Term &operator[](TermId Id) const { return Table[Id - 1]; }
  bool empty() const { return Table.empty(); }

  /// Whether some choice meets all of \p Wanted. `No` is a proof.
  Satisfiable satisfiable(ArrayRef<Constraint> Wanted,
                          SolverBudget &Budget) const;

  /// \p L, with the bits fixed that prove equal for all choices on \p Path.
  Lane narrow(const Lane &L, ArrayRef<Constraint> Path,
              SolverBudget &Budget) const;

private:
  TermId add(Term New);
  TermId renew(TermId Id, unsigned &Allowance);

  std::vector<Term> Table;
};

/// Asks Z3. \p Cone lists all terms that \p Wanted depends on, operands first.
Satisfiable askSolver(const Terms &Table, ArrayRef<TermId> Cone,
                      ArrayRef<Constraint> Wanted, unsigned Effort);

/// \p Bits with the set bits of \p Mask replaced by the low bits of \p Number.
APInt deposit(APInt Bits, const APInt &Mask, uint64_t Number);

} // namespace dissent

#endif
