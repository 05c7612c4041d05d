//===- Settle.h - Making a draft worth comparing ----------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_SETTLE_H
#define DISSENT_GENERATORS_SETTLE_H

#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

/// The longest that a generated function may run on one input.
constexpr uint64_t GeneratedStepLimit = 50'000;

/// Chooses inputs for each entry of \p Draft and runs it. Repairs whatever
/// makes too many runs undefined or leaves them nothing to compare, and adds
/// attributes that held. Poison that is never observed stays.
void settle(Case &Draft, Choices &Random);

} // namespace dissent

#endif
