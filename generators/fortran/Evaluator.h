//===- Evaluator.h - What a Fortran test must print -------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FORTRAN_EVALUATOR_H
#define DISSENT_GENERATORS_FORTRAN_EVALUATOR_H

#include "generators/fortran/Tree.h"

namespace dissent::fortran {

/// A name in scope, with the value that it has.
struct Entity {
  std::string Name;
  Data Held;
  Storage Kept;
  bool IsDefinable, IsTarget;
};

struct Outcome {
  /// Why the test is not conforming, or not surely so. Empty if it is.
  std::string Fault;
  std::string Output;
  /// What is defined at the end of the observed block, leaving out indices.
  std::vector<Entity> Scope;
  /// The first value of each expression that was read. Only on request.
  DenseMap<const Node *, Data> Values;
};

struct Observation {
  const Node *Block = nullptr;
  bool KeepsValues = false;
};

Outcome evaluate(const Tree &T, Observation Wanted = {});

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_EVALUATOR_H
