//===- Choices.cpp - The one source of random decisions -------------------===//

#include "program/Choices.h"

#include <cmath>
#include <numeric>

using namespace dissent;

uint64_t Choices::draw(unsigned ByteCount) {
  if (Bytes.size() < ByteCount)
    return scramble(Counter += 0x9e3779b97f4a7c15);
  uint64_t Result = 0;
  for (uint8_t Byte : Bytes.take_front(ByteCount))
    Result = Result << 8 | Byte;
  Bytes = Bytes.drop_front(ByteCount);
  return Result;
}

APInt Choices::bits(unsigned Width) {
  SmallVector<uint64_t, 2> Words(APInt::getNumWords(Width));
  for (uint64_t &Word : Words)
    Word = word();
  return APInt(Width, Words);
}

size_t Choices::weighted(ArrayRef<unsigned> Weights) {
  uint64_t Left =
      below(std::accumulate(Weights.begin(), Weights.end(), uint64_t(0)));
  size_t Index = 0;
  while (Left >= Weights[Index])
    Left -= Weights[Index++];
  return Index;
}

APInt dissent::chooseInteger(Choices &C, unsigned Width) {
  auto Small = [&](int64_t Low, int64_t High) {
    return APInt(64, C.between(Low, High), true).sextOrTrunc(Width);
  };
  auto PowerOfTwo = [&] { return APInt::getOneBitSet(Width, C.below(Width)); };
  switch (C.below(16)) {
  case 0:
  case 1:
    return APInt::getZero(Width);
  case 2:
    return APInt(Width, 1);
  case 3:
    return APInt::getAllOnes(Width);
  case 4:
    return APInt::getSignedMinValue(Width);
  case 5:
    return APInt::getSignedMaxValue(Width);
  case 6:
    return APInt::getSignedMinValue(Width) + Small(-3, 3);
  case 7:
    return PowerOfTwo();
  case 8:
    return PowerOfTwo() - 1;
  case 9:
    return -PowerOfTwo();
  case 10:
  case 11:
    return Small(2, 9);
  case 12:
    return Small(-9, -2);
  case 13:
    return Small(0, 2 * int64_t(Width));
  default:
    return C.bits(Width);
  }
}

APFloat dissent::makeFloat(double Value, const fltSemantics &Semantics) {
  APFloat Result(Value);
  bool LosesInfo = false;
  Result.convert(Semantics, APFloat::rmNearestTiesToEven, &LosesInfo);
  return Result;
}

static APFloat chooseMagnitude(Choices &C, const fltSemantics &Semantics) {
  switch (C.below(16)) {
  case 0:
  case 1:
  case 2:
    return APFloat::getZero(Semantics);
  case 3:
  case 4:
    return APFloat::getInf(Semantics);
  case 5:
    return APFloat::getQNaN(Semantics);
  case 6:
    return APFloat::getLargest(Semantics);
  case 7:
    return C.chance(50) ? APFloat::getSmallest(Semantics)
                        : APFloat::getSmallestNormalized(Semantics);
  case 8:
    return APFloat::getOne(Semantics);
  case 9:
    return makeFloat(
        std::ldexp(1, C.pick({7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64})),
        Semantics);
  case 10:
    return makeFloat(double(C.between(1, 40)) / 4, Semantics);
  case 11: {
    double Fraction = double(C.word() >> 11);
    return makeFloat(std::ldexp(Fraction, int(C.between(-70, -30))), Semantics);
  }
  default:
    return makeFloat(double(C.between(1, 9)), Semantics);
  }
}

APFloat dissent::chooseFloat(Choices &C, const fltSemantics &Semantics) {
  APFloat Magnitude = chooseMagnitude(C, Semantics);
  return C.chance(40) ? neg(Magnitude) : Magnitude;
}
