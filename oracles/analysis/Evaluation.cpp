//===- Evaluation.cpp - What a formula comes to in a run ------------------===//

#include "oracles/analysis/Evaluation.h"
#include "interpreter/values/IntegerOps.h"

using namespace dissent;

/// After \p Steps: the sum of each of \p X times a binomial coefficient.
static APInt recurrenceAt(ArrayRef<APInt> X, const APInt &Steps) {
  unsigned Width = X[0].getBitWidth(), Wide = Steps.getBitWidth() * X.size();
  APInt Sum = X[0], Coefficient(Wide, 1);
  for (size_t Index : seq<size_t>(1, X.size())) {
    Coefficient = (Coefficient * (Steps.zext(Wide) - (Index - 1))).udiv(Index);
    Sum += X[Index] * Coefficient.zextOrTrunc(Width);
  }
  return Sum;
}

static APInt combine(const ScevFormula &Own, ArrayRef<APInt> X,
                     const APInt &Steps) {
  // By ScevFormula::Kind.
  static constexpr IntOp Operations[] = {
      IntOp::Add,  IntOp::Mul,  IntOp::UDiv, IntOp::Trunc, IntOp::ZExt,
      IntOp::SExt, IntOp::SMin, IntOp::SMax, IntOp::UMin,  IntOp::UMax};
  if (Own.Is == ScevFormula::Recurrence)
    return recurrenceAt(X, Steps);
  if (X.size() == 1)
    return compute({Operations[Own.Is], Own.Width}, X);
  APInt Result = X[0];
  for (const APInt &Next : X.drop_front())
    Result =
        compute({Operations[Own.Is], Result.getBitWidth()}, {Result, Next});
  return Result;
}

/// By the weakest reading of a flag: the whole result does not fit, whatever
/// the order of the operands.
static bool wraps(const ScevFormula &Own, ArrayRef<APInt> X, const APInt &Steps,
                  bool IsSigned) {
  if (Own.Is == ScevFormula::Recurrence && X.size() > 2)
    return false;
  unsigned Wide = Own.Width * X.size() + Steps.getBitWidth() + 1;
  SmallVector<APInt, 4> Exact;
  for (const APInt &Each : X)
    Exact.push_back(IsSigned ? Each.sext(Wide) : Each.zext(Wide));
  APInt Result = combine(Own, Exact, Steps);
  return IsSigned ? !Result.isSignedIntN(Own.Width) : !Result.isIntN(Own.Width);
}

std::optional<APInt> Evaluation::evaluate(const ScevFormula &Whole) {
  if (Whole.Is == ScevFormula::Number)
    return Whole.Bits;
  std::optional<APInt> Named = Whole.Named ? ValueOf(*Whole.Named) : APInt();
  if (!Named || Whole.Is == ScevFormula::Unknown)
    return Named;
  SmallVector<APInt, 4> X;
  for (const ScevFormula &Operand : Whole.Operands) {
    std::optional<APInt> Next = evaluate(Operand);
    if (!Next ||
        (Whole.Is == ScevFormula::UDiv && !X.empty() && Next->isZero()))
      return std::nullopt;
    X.push_back(std::move(*Next));
  }
  for (bool IsSigned : {false, true})
    if (!Wrapped && (IsSigned ? Whole.HasNSW : Whole.HasNUW) &&
        wraps(Whole, X, *Named, IsSigned)) {
      Wrapped = &Whole;
      Flag = IsSigned ? "nsw" : "nuw";
    }
  return combine(Whole, X, *Named);
}
