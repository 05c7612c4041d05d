//===- Analyses.h - Asks LLVM's analyses ------------------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_ANALYSIS_ANALYSES_H
#define DISSENT_TOOLCHAIN_ANALYSIS_ANALYSES_H

#include "toolchain/analysis/Claims.h"
#include "llvm/IR/PassManager.h"

namespace dissent {

/// All that the analyses claim of \p F, for parseClaims(), the most basic
/// first. Only the compiler's own process calls this.
std::string askAnalyses(Function &F, FunctionAnalysisManager &Analyses);

} // namespace dissent

#endif
