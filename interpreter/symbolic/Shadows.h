//===- Shadows.h - Terms beside the values of a run -------------*- C++ -*-===//
//
// A witness run can carry, beside each lane, how that depends on the input, and
// note what kept it on its path. The runs of a source and of its optimized form
// share one set of variables, so a solver can look for an input on which they
// part. Nothing rests on these terms: what they propose is run.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_SYMBOLIC_SHADOWS_H
#define DISSENT_INTERPRETER_SYMBOLIC_SHADOWS_H

#include "interpreter/memory/Contents.h"
#include "interpreter/symbolic/Expressions.h"
#include "program/Case.h"

namespace dissent {

struct Shadow {
  ExpressionId Value, IsPoison = Expressions::False;
  /// A choice has had a part in it, so another value may be as right.
  ExpressionId IsFree = Expressions::False;
};

/// Something that was true of a run.
struct Condition {
  enum Kind : uint8_t {
    /// Otherwise the run would have gone another way.
    Branch,
    /// Otherwise it would have been undefined. Only the last may be false.
    Check,
    /// The run does not need it, but its opposite is worth trying.
    Hint
  } Is;
  ExpressionId Holds;
  const Instruction *At;
};

class Shadows {
public:
  /// Unless \p VariesPoison, arguments stay as poison as they are.
  explicit Shadows(bool VariesPoison) : VariesPoison(VariesPoison) {}

  // The input. Each run gets the same variables.
  void bindArgument(const Argument &Parameter, MutableArrayRef<Lane> Row);
  void bindBuffer(const Input &In, unsigned Index, Contents &Data);
  /// \p In, with the \p Values that a solver has found for \p F.
  Input withValues(const Function &F, Input In,
                   const std::map<ExpressionId, APInt> &Values) const;

  // Each gives the shadow of a result.
  ShadowId integer(const IntOperator &Op, ArrayRef<Lane> X,
                   const Instruction *At);
  ShadowId floating(const FloatOperator &Op, ArrayRef<Lane> X);
  ShadowId select(const Lane &Chooser, const Lane &A, const Lane &B,
                  const Instruction *At);
  ShadowId freeze(const Lane &L, const Instruction *At);
  ShadowId poisonIf(const Lane &Broken, const Lane &L);
  ShadowId exclude(const Lane &L, const fltSemantics &Format,
                   FPClassTest Excluded);
  ShadowId ofBytes(const Contents &Data, uint64_t Offset, uint64_t Size);

  // Each adds conditions.
  /// \p L must not be poison.
  void noteUse(const Lane &L, const Instruction *At);
  void noteBranch(const Lane &L, const Instruction *At);
  void noteIndex(const Lane &Index, uint64_t Count, const Instruction *At);
  void noteAccess(const Lane &Pointer, uint64_t Start, uint64_t Room,
                  uint64_t Size, uint64_t Alignment, const Instruction *At);
  /// Those of the run that has just ended.
  std::vector<Condition> takeConditions() {
    return std::exchange(Conditions, {});
  }

  /// Counts each lane whose term does not give its value.
  void test(ArrayRef<Lane> Row);
  unsigned Tested = 0, Wrong = 0;

  /// Its term if that gives its value, and else that value.
  Shadow of(const Lane &L);
  Shadow ofByte(const Contents &Data, uint64_t Offset);
  /// When \p Target does not refine \p Source.
  ExpressionId differ(const Shadow &Source, const Shadow &Target);

  Expressions Table;

private:
  /// An argument's lane, or else a byte of a buffer.
  struct Origin {
    bool IsArgument;
    unsigned Index;
    uint64_t Position;

    auto operator<=>(const Origin &) const = default;
  };

  bool matches(const Lane &L) const;
  bool follows(ArrayRef<Lane> X) const;
  ShadowId add(const Shadow &New);
  ShadowId bind(Origin From, const Lane &L, bool MayBePoison);
  /// Notes that \p Holds has the value that it has.
  void note(Condition::Kind Is, ExpressionId Holds, const Instruction *At);

  bool VariesPoison;
  /// The first stands for none.
  std::vector<Shadow> All = {{}};
  std::map<Origin, ShadowId> Variables;
  std::vector<Condition> Conditions;
};

} // namespace dissent

#endif
