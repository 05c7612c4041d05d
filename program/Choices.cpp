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
  return C.pickWeighted<function_ref<APInt()>>(
      {{[&] { return APInt::getZero(Width); }, 2},
       {[&] { return APInt(Width, 1); }, 1},
       {[&] { return APInt::getAllOnes(Width); }, 1},
       {[&] { return APInt::getSignedMinValue(Width); }, 1},
       {[&] { return APInt::getSignedMaxValue(Width); }, 1},
       {[&] { return APInt::getSignedMinValue(Width) + Small(-3, 3); }, 1},
       {PowerOfTwo, 1},
       {[&] { return PowerOfTwo() - 1; }, 1},
       {[&] { return -PowerOfTwo(); }, 1},
       {[&] { return Small(2, 9); }, 2},
       {[&] { return Small(-9, -2); }, 1},
       {[&] { return Small(0, 2 * int64_t(Width)); }, 1},
       {[&] { return C.bits(Width); }, 2}})();
}

APFloat dissent::makeFloat(double Value, const fltSemantics &Semantics) {
  APFloat Result(Value);
  bool LosesInfo = false;
  Result.convert(Semantics, APFloat::rmNearestTiesToEven, &LosesInfo);
  return Result;
}

static APFloat chooseMagnitude(Choices &C, const fltSemantics &Semantics) {
  auto Smallest = [&] {
    return C.chance(50) ? APFloat::getSmallest(Semantics)
                        : APFloat::getSmallestNormalized(Semantics);
  };
  auto IntegerLimit = [&] {
    int Bits = C.pick({7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64});
    return makeFloat(std::ldexp(1, Bits), Semantics);
  };
  auto FullPrecision = [&] {
    double Fraction = double(C.word() >> 11);
    return makeFloat(std::ldexp(Fraction, int(C.between(-70, -30))), Semantics);
  };
  return C.pickWeighted<function_ref<APFloat()>>(
      {{[&] { return APFloat::getZero(Semantics); }, 3},
       {[&] { return APFloat::getInf(Semantics); }, 2},
       {[&] { return APFloat::getQNaN(Semantics); }, 1},
       {[&] { return APFloat::getLargest(Semantics); }, 1},
       {Smallest, 1},
       {[&] { return APFloat::getOne(Semantics); }, 1},
       {IntegerLimit, 1},
       {[&] { return makeFloat(double(C.between(1, 40)) / 4, Semantics); }, 1},
       {FullPrecision, 1},
       {[&] { return makeFloat(double(C.between(1, 9)), Semantics); }, 4}})();
}

APFloat dissent::chooseFloat(Choices &C, const fltSemantics &Semantics) {
  APFloat Magnitude = chooseMagnitude(C, Semantics);
  return C.chance(40) ? neg(Magnitude) : Magnitude;
}
