//===- Reducer.h - Making a failing case small ------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REDUCE_REDUCER_H
#define DISSENT_TRIAGE_REDUCE_REDUCER_H

#include "triage/FailingCase.h"

namespace dissent {

/// Moves a miscompile from a whole program to the one function that has it,
/// called with the arguments that it got.
void isolateFunction(FailingCase &S);

/// Removes only debug info and whole functions.
void removeFunctions(FailingCase &S);

/// Applies every reduction until none helps, or time runs out.
void reduceModule(FailingCase &S);

/// Drops the options that the failure does not need.
void reduceOptions(FailingCase &S);

/// Drops as many of \p Count items as it can, in large runs first. \p
/// TryWithout tries without a range of them and, if that works, says how many
/// are left.
void deltaSearch(
    size_t Count, size_t FirstRun,
    function_ref<std::optional<size_t>(size_t Begin, size_t End)> TryWithout,
    function_ref<bool()> ShouldStop);

} // namespace dissent

#endif
