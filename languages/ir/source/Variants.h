//===- Variants.h - Programs near a case that fail as C ---------*- C++ -*-===//
//
// A reduced case is seldom what Clang's pipeline hands to the pass: earlier
// passes fold its constants, C cannot say its flags, and its poison harms
// nobody. So its neighbours are written as C, many in one file, and the
// reference judges what a stock level makes of Clang's own IR for them.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_VARIANTS_H
#define DISSENT_LANGUAGES_IR_SOURCE_VARIANTS_H

#include "triage/report/Report.h"

namespace dissent {

struct StockOptions {
  /// Such as "-O2". The source names the CPU; an empty one is the baseline.
  StringRef Level, CPU;
  /// What chooses another machine than this one.
  Flags Machine;

  Flags driver() const {
    Flags All = Machine;
    All.push_back(Level.str());
    return All;
  }
};

/// For the target of \p C. The likeliest come first.
std::vector<StockOptions> stockOptionsFor(const Case &C);

/// Whether C can make such a call.
bool canBeGivenInC(const Input &In);

/// The reduced case, with the parts of a structure that it returns stored
/// instead; then with hidden loop bounds, and on the types that C computes in.
std::vector<Case> formsForC(const ReportInput &Shown);

/// Gives \p Try one function and one input after another that Clang's pipeline
/// gets wrong by this bug, until it returns true or \p Batches are done.
void searchVariants(const ReportInput &Shown, unsigned Batches,
                    function_ref<bool(const Case &, const StockOptions &)> Try);

} // namespace dissent

#endif
