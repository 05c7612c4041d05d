//===- Mutate.h - Making new programs from old ones -------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_MUTATE_H
#define DISSENT_GENERATORS_MUTATE_H

#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

/// Makes one to five changes to one function of \p Seed, which may hold any
/// valid IR and stays valid. Returns false if it found nothing to change. The
/// mutant may be undefined on any input, so settle it afterwards.
bool mutate(Case &Seed, Choices &Random);

/// The same for \p F, with \p Count changes.
bool mutate(Function &F, Choices &Random, unsigned Count);

} // namespace dissent

#endif
