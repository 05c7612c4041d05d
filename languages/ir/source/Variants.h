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
  /// Such as "-O2". An empty CPU is the baseline one.
  StringRef Level, CPU;
};

/// The likeliest come first.
std::vector<StockOptions> allStockOptions();

/// Whether C can make such a call.
bool canBeGivenInC(const Input &In);

/// The reduced case on the types that C computes in, and with the parts of a
/// structure that it returns stored instead; itself first.
std::vector<Case> formsForC(const ReportInput &Shown);

/// Gives \p Try one function and one input after another that Clang's pipeline
/// gets wrong by this bug, until it returns true or \p Batches are done.
void searchVariants(const ReportInput &Shown, unsigned Batches,
                    function_ref<bool(const Case &, StockOptions)> Try);

} // namespace dissent

#endif
