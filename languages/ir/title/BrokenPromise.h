//===- BrokenPromise.h - The flag or attribute at fault ---------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_BROKENPROMISE_H
#define DISSENT_LANGUAGES_IR_TITLE_BROKENPROMISE_H

#include "oracles/Verdict.h"
#include "program/Case.h"
#include "program/Promises.h"

namespace dissent {

/// As few promises of \p After as must go for it to refine \p Source, on the
/// input of \p Found. None if no promise is to blame. Where there is a choice,
/// it takes those that the source lacks. What a function says of one value
/// comes first.
std::vector<Promise> findBrokenPromises(const Case &Source, const Module &After,
                                        const Failure &Found);

/// Whether a value with a promise like \p Broken is poison in \p Source too, on
/// the input of \p Found.
bool isBrokenInSource(const Promise &Broken, const Case &Source,
                      const Failure &Found);

} // namespace dissent

#endif
