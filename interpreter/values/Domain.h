//===- Domain.h - Operations on lanes that may be unknown -------*- C++ -*-===//
//
// The two sides of a comparison differ, and most of all here. The source's run
// must cover everything that the source may do, and the optimized module's run
// must do only what that module may really do.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_VALUES_DOMAIN_H
#define DISSENT_INTERPRETER_VALUES_DOMAIN_H

#include "interpreter/Interpreter.h"
#include "interpreter/memory/Objects.h"

namespace dissent {

/// One fork in a reference run.
struct Decision {
  unsigned Taken, Count;
  /// How many open values the run had resolved by then.
  size_t Ordinal;
};

class Domain {
public:
  Domain(Mode Side, Objects &Heap) : Side(Side), Heap(Heap) {}

  /// Starts a run that follows \p Forks, and extends them where they end.
  void begin(const RunOptions &Options, std::vector<Decision> &Forks);

  bool isReference() const { return Side == Mode::Reference; }
  bool isWitness() const { return Side == Mode::Witness; }

  /// The first stop wins. Operations go on giving lanes of the right width, so
  /// callers need to check only before they touch memory.
  bool stopped() const { return Stopped; }
  void stop(Ending How, const Twine &Why);
  void undefined(const Twine &Why) { stop(Ending::Undefined, Why); }
  void unsupported(const Twine &Why) { stop(Ending::Unsupported, Why); }
  /// Stops if \p L is undef or poison; \p What names its role.
  bool requireDefined(const Lane &L, const Twine &What);
  /// The value of \p L. Forks the path if it is one of a few.
  APInt resolve(const Lane &L, const Twine &What);
  Lane narrow(const Lane &L);
  void relyOnOpenRule(StringRef Rule) { Run.OpenRule = Rule; }

  Lane poison(APInt Natural) const;
  Lane poison(unsigned Width) const { return poison(APInt::getZero(Width)); }
  /// Poison that the reference can only not rule out.
  Lane uncertainPoison(unsigned Width) const;
  static Lane undef(unsigned Width);
  /// \p Natural, with any value in \p FreeBits.
  Lane choose(const APInt &Natural, const APInt &FreeBits);
  /// From now on, this path is only for the choices that make \p Holds true.
  void assume(const Lane &Holds);

  /// Whether a witness run takes the less usual of two permitted results.
  bool deviates();
  Lane freeze(const Lane &L);
  /// Covers both lanes.
  Lane either(const Lane &A, const Lane &B);

  Lane integer(const IntOperator &Op, ArrayRef<Lane> X);
  Lane integer(IntOp Op, const Lane &A, const Lane &B) {
    return integer({Op, A.width()}, {A, B});
  }
  Lane compare(CmpInst::Predicate Predicate, const Lane &A, const Lane &B) {
    return integer(IntOperator::compare(Predicate), {A, B});
  }
  Lane select(const Lane &Condition, const Lane &A, const Lane &B);
  Lane resize(const Lane &L, unsigned Width, bool Signed = false);
  Lane slice(const Lane &L, unsigned Low, unsigned Width);
  /// The first part is the least significant.
  Lane concatenate(ArrayRef<Lane> Parts);
  /// \p L, or poison if \p Broken, an i1, is or may be true.
  Lane poisonIf(const Lane &Broken, const Lane &L);

  /// An address as a number: free in all bits above the object's alignment.
  Lane expose(const Lane &L);

  /// Applies \p Operation to the two values that a witness run keeps of undef.
  Lane onWitnesses(ArrayRef<Lane> X,
                   function_ref<Lane(ArrayRef<Lane>)> Operation);

  Outcome Run;
  const Instruction *Current = nullptr;
  /// Set in a run that builds terms over its input.
  Shadows *Terms = nullptr;

  /// Some object may have an AddressTerm.
  bool HasExposed = false;

private:
  // Each is the public one without the shadow.
  Lane integerConcretely(const IntOperator &Op, ArrayRef<Lane> X);
  Lane selectConcretely(const Lane &Condition, const Lane &A, const Lane &B);
  Lane freezeConcretely(const Lane &L);
  void keepApart(const Object &O);
  Lane onUnknownBits(const IntOperator &Op, ArrayRef<Lane> X);
  Lane onAddresses(const IntOperator &Op, ArrayRef<Lane> X);
  std::optional<bool> compareAddresses(CmpInst::Predicate Predicate,
                                       const Lane &A, const Lane &B) const;
  void checkDivision(const IntOperator &Op, const Lane &A, const Lane &B);
  /// Two values for one use of \p L, which is undef, beside the operands \p X.
  std::pair<APInt, APInt> sampleUndef(const Lane &L, ArrayRef<Lane> X);
  TermId termOf(const Lane &L);
  Lane withTerm(Lane Result, const IntOperator &Op, ArrayRef<Lane> X);

  Mode Side;
  Objects &Heap;

  bool Stopped = false;
  /// The path rests on a fork that may be impossible.
  bool UnprovenPath = false;
  Policy Chooser = Policy::Natural;
  uint64_t ChoiceCount = 0;
  SolverBudget NoBudget, *Budget = &NoBudget;
  std::vector<Decision> *Script = nullptr;
  size_t ScriptPosition = 0, Resolved = 0;
  /// The first objects whose addresses were exposed, and their serials then.
  SmallVector<std::pair<const Object *, uint64_t>, 4> Exposed;
};

} // namespace dissent

#endif
