//===- Digest.h - A running hash of values of any type ----------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_DIGEST_H
#define DISSENT_GENERATORS_FAMILIES_DIGEST_H

#include "generators/Builder.h"

namespace dissent {

/// One word that depends on all that has been added, and from which new values
/// are drawn. Neither step needs a library call or makes poison or a NaN, so
/// what goes wrong lies in how the values travel.
class Digest {
public:
  explicit Digest(Builder &B);

  Value *value() const { return State; }
  void restart(Value *Word) { State = Word; }
  /// \p V is a number, a vector or an aggregate of those, or void.
  void add(Value *V);
  Value *draw(Type *Ty);

private:
  Value *drawBits(IntegerType *Ty);

  Builder &B;
  IntegerType *Word;
  Value *State;
};

/// The digest of \p V alone, as an integer of type \p Ty.
inline Value *digestAs(Builder &B, Value *V, Type *Ty) {
  Digest Own(B);
  Own.add(V);
  return B.CreateZExtOrTrunc(Own.value(), Ty);
}

/// Replaces \p Changed with a value of its type that depends on \p V too.
inline void blendInto(Builder &B, Value *&Changed, Value *V) {
  Digest Own(B);
  Own.add(Changed);
  Own.add(V);
  Changed = Own.draw(Changed->getType());
}

} // namespace dissent

#endif
