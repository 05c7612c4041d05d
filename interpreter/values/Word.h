//===- Word.h - An integer of up to 64 bits ---------------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_VALUES_WORD_H
#define DISSENT_INTERPRETER_VALUES_WORD_H

#include "program/LLVM.h"

namespace dissent {

/// What Arithmetic.h needs of APInt, without its test for a wide value. The
/// bits above the width are zero.
class Word {
public:
  Word(unsigned Width, uint64_t Bits) : Bits(Bits), Spare(64 - Width) {}

  unsigned getBitWidth() const { return 64 - Spare; }
  uint64_t getZExtValue() const { return Bits; }
  int64_t getSExtValue() const { return int64_t(Bits << Spare) >> Spare; }
  bool isNegative() const { return int64_t(Bits << Spare) < 0; }

  bool operator==(Word Other) const { return Bits == Other.Bits; }
  bool ult(Word Other) const { return Bits < Other.Bits; }
  bool slt(Word Other) const { return getSExtValue() < Other.getSExtValue(); }

  Word operator+(Word Other) const { return wrap(Bits + Other.Bits); }
  Word operator-(Word Other) const { return wrap(Bits - Other.Bits); }
  Word operator*(Word Other) const { return wrap(Bits * Other.Bits); }
  Word operator&(Word Other) const { return wrap(Bits & Other.Bits); }
  Word operator|(Word Other) const { return wrap(Bits | Other.Bits); }
  Word operator^(Word Other) const { return wrap(Bits ^ Other.Bits); }

  /// The divisor is neither 0 nor -1.
  Word udiv(Word By) const { return wrap(Bits / By.Bits); }
  Word urem(Word By) const { return wrap(Bits % By.Bits); }
  Word sdiv(Word By) const { return wrap(getSExtValue() / By.getSExtValue()); }
  Word srem(Word By) const { return wrap(getSExtValue() % By.getSExtValue()); }

  /// Any number, if the amount is not below the width.
  Word shl(Word By) const { return wrap(Bits << By.Bits % 64); }
  Word lshr(Word By) const { return wrap(Bits >> By.Bits % 64); }
  Word ashr(Word By) const { return wrap(getSExtValue() >> By.Bits % 64); }

  Word trunc(unsigned Width) const { return Word(Width, 0).wrap(Bits); }
  Word zext(unsigned Width) const { return {Width, Bits}; }
  Word sext(unsigned Width) const {
    return Word(Width, 0).wrap(getSExtValue());
  }

  friend Word numberLike(Word, unsigned Width, uint64_t Value) {
    return {Width, Value};
  }
  friend bool productOverflows(Word A, Word B, bool Signed) {
    return Signed ? __int128(A.getSExtValue()) * B.getSExtValue() !=
                        (A * B).getSExtValue()
                  : __uint128_t(A.Bits) * B.Bits != (A * B).Bits;
  }

private:
  Word wrap(uint64_t Value) const {
    return {getBitWidth(), Value << Spare >> Spare};
  }

  uint64_t Bits;
  unsigned Spare;
};

} // namespace dissent

#endif
