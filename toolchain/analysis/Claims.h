//===- Claims.h - What LLVM's analyses say of a module ----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_ANALYSIS_CLAIMS_H
#define DISSENT_TOOLCHAIN_ANALYSIS_CLAIMS_H

#include "program/LLVM.h"

namespace dissent {

/// One statement about one function. Values are numbered: its arguments, and
/// then its instructions.
struct Claim {
  enum Kind : uint8_t {
    // Of each lane of Of that is not poison, when At has run.
    /// Those of First are zero, and those of Second one.
    Bits,
    /// From First up to Second, without that.
    Range,
    /// It is of one of the floating-point classes in First.
    Classes,
    NotPoison,
    // Of the loop whose header starts with At, and whose back edges leave by
    // the
    // terminators in Details.
    /// It takes them at most First times in a row.
    MostBackEdges,
    /// It takes them as often as Formula gives.
    BackEdges,
    // Of the access At, and the latest Of, which dominates it.
    NoAlias,
    MustAlias
  } Is;
  /// As LLVM calls it.
  std::string Analysis;
  unsigned At = 0, Of = 0;
  APInt First = APInt(), Second = APInt();
  SmallVector<unsigned, 0> Details;

  /// One step of a formula, in postfix order.
  struct Step {
    enum Kind : uint8_t {
      Number,
      Value,
      Add,
      Mul,
      UDiv,
      Trunc,
      ZExt,
      SExt,
      SMin,
      SMax,
      UMin,
      UMax
    } Is;
    /// The number, or the value's index; otherwise only its width counts.
    APInt Operand;
  };
  SmallVector<Step, 0> Formula;
};

/// By function.
using Claims = std::map<std::string, std::vector<Claim>>;

/// A line for each function, with its name in hex and then its claims.
std::string printClaims(const Claims &All);
/// Nothing if \p Text is damaged.
std::optional<Claims> parseClaims(StringRef Text);

/// In the order of their numbers.
std::vector<const Value *> numberValues(const Function &F);

} // namespace dissent

#endif
