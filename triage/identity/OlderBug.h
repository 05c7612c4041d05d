//===- OlderBug.h - A bug that a patch has only led to ----------*- C++ -*-===//
//
// A right patch changes what later rewrites are given, and so may lead them to
// bugs that they had before. Then the baseline fails on nearly the same
// program. The regression must be reduced first: an old bug that only stood
// beside it is gone by then.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_IDENTITY_OLDERBUG_H
#define DISSENT_TRIAGE_IDENTITY_OLDERBUG_H

#include "triage/FailingCase.h"

namespace dissent {

/// Moves \p Reduced on to a form that the baseline fails on too, and says
/// whether there is one: what the patched compiler has made of it on the way,
/// or it with a parameter for one instruction.
bool moveToOlderForm(FailingCase &Reduced);

/// Whether the baseline fails the same assertion one edit away. That says less,
/// since the patch may have dropped what kept a program from it.
bool assertsNearby(const FailingCase &Reduced);

} // namespace dissent

#endif
