//===- Claims.h - What LLVM's analyses say of a module ----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_ANALYSIS_CLAIMS_H
#define DISSENT_TOOLCHAIN_ANALYSIS_CLAIMS_H

#include "toolchain/analysis/Formula.h"

namespace dissent {

/// One statement about one function.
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
    /// It is what Says gives, and no part of that wraps against its flags.
    Equals,
    /// In the last iteration of its loop, it is what Says gives.
    AtExit,
    // Of the loop whose header starts with At, and of what Says gives as that
    // is entered.
    MostBackEdges,
    BackEdges,
    TripMultiple,
    // Of the access At, and the latest Of, which dominates it.
    NoAlias,
    MustAlias
  } Is;
  /// As LLVM calls it.
  StringRef Analysis;
  const Instruction *At = nullptr;
  const Value *Of = nullptr;
  APInt First = APInt(), Second = APInt();
  ScevFormula Says = ScevFormula();

  bool isOfValue() const { return Is <= AtExit; }
  bool isOfAccesses() const { return Is >= NoAlias; }
  bool isOfLoop() const { return !isOfValue() && !isOfAccesses(); }
};

using Claims = DenseMap<const Function *, std::vector<Claim>>;

/// The analysis that any opt can be asked, and the pass that does so.
constexpr StringLiteral EvolutionName = "ScalarEvolution",
                        EvolutionPrinter = "print<scalar-evolution>";

/// The heading that this pass would give \p F, and a line for each of \p All,
/// which have no formulas. What ScalarEvolution prints may follow.
std::string printClaims(const Function &F, ArrayRef<Claim> All);
/// By function: the text under its heading.
std::map<std::string, StringRef> claimsByFunction(StringRef Text);
/// They refer to \p Text. Nothing if that is damaged.
std::optional<Claims> parseClaims(StringRef Text, const Module &M);

/// Its arguments, and then its instructions.
std::vector<const Value *> numberValues(const Function &F);

} // namespace dissent

#endif
