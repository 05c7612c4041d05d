//===- DisassemblerTest.cpp - Reading the compiler's machine code ---------===//

#include "toolchain/binary/Disassembler.h"
#include "tests/unit/Testing.h"

using namespace dissent;

TEST(InstructionMemo, AgreesWithTheDecoderOnRealCode) {
  constexpr size_t Functions = 3000;
  const Image &Code = *cantFail(Image::open("/proc/self/exe"));
  InstructionMemo Memo;
  size_t Seen = 0, Decoded = 0;
  for (Image::Range Function : Code.functions().take_front(Functions))
    for (ArrayRef<uint8_t> Rest = Code.code(Function); !Rest.empty(); ++Seen) {
      InstructionFacts Real = Disassembler::get().describe(Code, Rest);
      ASSERT_TRUE(Real.Size);
      ASSERT_TRUE(Real == Memo.get(Rest, [&] {
        ++Decoded;
        return Real;
      })) << toHex(Rest.take_front(Real.Size));
      Rest = Rest.drop_front(Real.Size);
    }
  EXPECT_LT(2 * Decoded, Seen);
}

TEST(Disassembler, HashesNumbersButNotDistances) {
  const Image &Code = *cantFail(Image::open("/proc/self/exe"));
  // cmpl $Number, Distance(%rip)
  auto HashOf = [&](uint8_t Distance, uint8_t Number) {
    return Disassembler::get()
        .describe(Code, {0x83, 0x3d, Distance, 0, 0, 0, Number})
        .Hash;
  };
  EXPECT_EQ(HashOf(8, 5), HashOf(16, 5));
  EXPECT_NE(HashOf(8, 5), HashOf(8, 6));
}
