//===- InterpreterEngine.h - Interpreting the optimized module --*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_INTERPRETERENGINE_H
#define DISSENT_ORACLES_ENGINES_INTERPRETERENGINE_H

#include "oracles/Oracle.h"
#include "oracles/compare/Reference.h"
#include "oracles/search/Search.h"

namespace dissent {

/// Whether \p Optimized refines each of \p Entries. This is the only engine
/// that sees new poison, and undefined behaviour that happens to do no harm.
/// \p SearchFor says, if given, how hard to look for further inputs.
Opinion interpretOptimized(
    const Module &Optimized, MutableArrayRef<ReferenceFunction> Entries,
    const Effort &Limits = Effort::thorough(),
    function_ref<SearchLimits(const ReferenceFunction &)> SearchFor = nullptr,
    function_ref<bool(const Function &)> OneCallSuffices = nullptr);

/// How the source itself fails on the input that \p Found names, when it is run
/// as an optimized module is; or "". Such an input proves nothing.
std::string failureOfSource(ReferenceFunction &Entry, const Failure &Found);

} // namespace dissent

#endif
