//===- InstructionMemo.h - Decoding each x86 instruction once ---*- C++ -*-===//
//
// A patched compiler is a new file each time, with some ten million
// instructions. LLVM's decoder takes seconds for those, but most are a few
// thousand that recur. No instruction is the start of another, so bytes that
// have been one are that one wherever they stand.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_BINARY_INSTRUCTIONMEMO_H
#define DISSENT_TOOLCHAIN_BINARY_INSTRUCTIONMEMO_H

#include "program/LLVM.h"
#include "llvm/Support/Endian.h"

namespace dissent {

/// What holds of an instruction wherever it lies.
struct InstructionFacts {
  /// Of its opcode and operands, without addresses.
  uint64_t Hash = 0;
  /// With HasTarget, how far that is from its end. With ComparesWithNumber,
  /// that number.
  int32_t Number = 0;
  /// Zero if the bytes are no instruction.
  uint8_t Size = 0;
  /// Its last four bytes are a distance, and decide nothing else.
  bool EndsInDistance : 1 = false;
  bool HasTarget : 1 = false, IsBranch : 1 = false, IsConditional : 1 = false,
                   IsReturn : 1 = false, IsPadding : 1 = false,
                   IsSetCC : 1 = false, SetsFlags : 1 = false,
                   IsCmp : 1 = false, ComparesWithNumber : 1 = false;

  bool operator==(const InstructionFacts &) const = default;
};

class InstructionMemo {
public:
  /// Of the instruction that \p Bytes start with. \p Decode says what is not
  /// known.
  InstructionFacts get(ArrayRef<uint8_t> Bytes,
                       function_ref<InstructionFacts()> Decode) {
    if (Bytes.size() < MostKeyBytes + DistanceBytes)
      return Decode();
    uint64_t Word = support::endian::read64le(Bytes.data());
    uint8_t &Sizes = KeySizes[uint16_t(Word)];
    for (unsigned Left = Sizes; Left; Left &= Left - 1) {
      unsigned KeySize = countr_zero(Left) + 1;
      uint64_t Key = keyOf(Word, KeySize);
      const Slot &Own = slotOf(Key);
      if (Own.Key != Key || keySizeOf(Own.Facts) != KeySize)
        continue;
      InstructionFacts Facts = Own.Facts;
      if (Facts.EndsInDistance && Facts.HasTarget)
        Facts.Number = int32_t(support::endian::read32le(&Bytes[KeySize]));
      return Facts;
    }
    InstructionFacts Facts = Decode();
    if (unsigned KeySize = keySizeOf(Facts);
        KeySize && KeySize <= MostKeyBytes) {
      uint64_t Key = keyOf(Word, KeySize);
      slotOf(Key) = {Key, Facts};
      Sizes |= 1 << (KeySize - 1);
    }
    return Facts;
  }

private:
  static constexpr unsigned MostKeyBytes = 8, DistanceBytes = 4, SlotBits = 16;
  struct Slot {
    uint64_t Key = 0;
    InstructionFacts Facts;
  };

  static unsigned keySizeOf(const InstructionFacts &Facts) {
    return Facts.Size - DistanceBytes * Facts.EndsInDistance;
  }
  static uint64_t keyOf(uint64_t Word, unsigned KeySize) {
    return Word & maskTrailingOnes<uint64_t>(8 * KeySize);
  }
  Slot &slotOf(uint64_t Key) {
    constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
    return Slots[Key * GoldenRatio >> (64 - SlotBits)];
  }

  /// By the first two bytes: a bit for each size that a key has had.
  std::vector<uint8_t> KeySizes = std::vector<uint8_t>(1 << 16);
  std::vector<Slot> Slots{1 << SlotBits};
};

} // namespace dissent

#endif
