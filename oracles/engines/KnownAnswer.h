//===- KnownAnswer.h - Testing an engine before trusting it -----*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_KNOWNANSWER_H
#define DISSENT_ORACLES_ENGINES_KNOWNANSWER_H

#include "oracles/Trial.h"

namespace dissent {

/// Has \p Engine run a function for \p Target whose result is known, and says
/// what is wrong if it does not give that. So a linker, an emulator or a
/// seccomp filter that does not work is neither a finding nor a pass. The
/// answer is kept for this process and its forks, unless asked for \p Again.
std::optional<Unknown> findEngineFault(const Oracle &Engine,
                                       const Compiler &Tools,
                                       const Triple &Target,
                                       bool Again = false);

} // namespace dissent

#endif
