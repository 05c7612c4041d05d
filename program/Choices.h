//===- Choices.h - The one source of random decisions -----------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_CHOICES_H
#define DISSENT_PROGRAM_CHOICES_H

#include "program/LLVM.h"

namespace dissent {

/// Scrambles a word (the finalizer of SplitMix64). Unlike llvm::hash_value, it
/// gives the same result in every process.
inline uint64_t scramble(uint64_t X) {
  X = (X ^ (X >> 30)) * 0xbf58476d1ce4e5b9;
  X = (X ^ (X >> 27)) * 0x94d049bb133111eb;
  return X ^ (X >> 31);
}

/// Decisions drawn from a seed, or from a fuzzer's bytes.
///
/// C++ leaves the order of function arguments open, so never draw twice in one
/// argument list: two compilers would make two programs of one seed.
class Choices {
public:
  explicit Choices(uint64_t Seed) : Counter(scramble(Seed)) {}
  /// Each decision uses whole bytes, so changing a byte changes one decision.
  /// Once they run out, decisions come from a fixed seed.
  explicit Choices(ArrayRef<uint8_t> Bytes) : Bytes(Bytes) {}

  /// A number in [0, Limit).
  uint64_t below(uint64_t Limit) {
    assert(Limit && "nothing to choose from");
    return draw(Limit <= 0x100 ? 1 : Limit <= 0x10000 ? 2 : 8) % Limit;
  }
  /// A number in [Low, High].
  int64_t between(int64_t Low, int64_t High) {
    return Low + static_cast<int64_t>(below(High - Low + 1));
  }
  bool chance(unsigned Percent) { return below(100) < Percent; }
  uint64_t word() { return draw(8); }
  APInt bits(unsigned Width);

  template <typename T> T pick(std::initializer_list<T> Items) {
    return Items.begin()[below(Items.size())];
  }
  template <typename Range> auto pick(const Range &Items) {
    return *std::next(std::begin(Items), below(std::size(Items)));
  }
  /// The item of one row, with probability in proportion to its weight.
  template <typename T, size_t Count>
  T pickWeighted(const std::pair<T, unsigned> (&Rows)[Count]) {
    unsigned Weights[Count];
    copy(make_second_range(Rows), Weights);
    return Rows[weighted(Weights)].first;
  }
  /// An index, with probability in proportion to its weight.
  size_t weighted(ArrayRef<unsigned> Weights);

private:
  uint64_t draw(unsigned ByteCount);

  ArrayRef<uint8_t> Bytes;
  uint64_t Counter = 0;
};

/// An integer that is likely to sit on a boundary: 0, ±1, the extremes, powers
/// of two and their neighbours, masks, and small numbers.
APInt chooseInteger(Choices &C, unsigned Width);

/// The same for floats: zeros, infinities, NaNs, extremes, small integers.
APFloat chooseFloat(Choices &C, const fltSemantics &Semantics);

/// \p Value rounded to the given format.
APFloat makeFloat(double Value, const fltSemantics &Semantics);

} // namespace dissent

#endif
