//===- Compilable.h - What a code generator need not take -------*- C++ -*-===//

#ifndef DISSENT_ORACLES_EXCUSES_COMPILABLE_H
#define DISSENT_ORACLES_EXCUSES_COMPILABLE_H

#include "oracles/Trial.h"

namespace dissent {

/// Why \p Source is not even given to the code generator; or "".
std::string whyNeverCompiled(const Module &Source);

/// What in \p Source the code generator need not take, and so may have stopped
/// at with \p Signature; or "". The verifier lets all of these through.
std::string whyNotCompilable(const Module &Source, const Setup &How,
                             StringRef Signature);

/// An available_externally definition that the optimizer has dropped, as it
/// may, though the output still uses it.
std::optional<Unknown> findBodyLeftToOthers(Trial &Run);

/// Whether a function of \p M has a type that \p Fits, or one that holds such.
bool mentionsType(const Module &M, function_ref<bool(Type *)> Fits);

/// Whether \p How, or a function of \p M, turns on or off one of \p Names, such
/// as "+v -x87".
bool namesFeature(const Module &M, const Setup &How, StringRef Names);

} // namespace dissent

#endif
