//===- Formula.h - An expression of ScalarEvolution -------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_ANALYSIS_FORMULA_H
#define DISSENT_TOOLCHAIN_ANALYSIS_FORMULA_H

#include "program/LLVM.h"

namespace dissent {

struct ScevFormula {
  enum Kind : uint8_t {
    Add,
    Mul,
    UDiv,
    Trunc,
    ZExt,
    SExt,
    SMin,
    SMax,
    UMin,
    UMax,
    Number,
    Unknown,
    Recurrence
  } Is = Number;
  /// As it was printed.
  StringRef Text;
  unsigned Width = 0;
  APInt Bits = APInt();
  /// For an unknown its value, and for a recurrence the header of its loop.
  const Value *Named = nullptr;
  bool HasNUW = false, HasNSW = false;
  std::vector<ScevFormula> Operands;
};

/// Of one function, by what stands for them as operands.
using NamedValues = StringMap<const Value *>;

/// \p Width is 0 where only \p Text can tell. Nothing if it has anything but
/// integers and \p Names.
std::optional<ScevFormula> parseFormula(StringRef Text, unsigned Width,
                                        const NamedValues &Names);

} // namespace dissent

#endif
