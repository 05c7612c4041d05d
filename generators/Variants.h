//===- Variants.h - Many small changes of one program -----------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_VARIANTS_H
#define DISSENT_GENERATORS_VARIANTS_H

#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

/// A settled batch of copies of the functions of \p Seed, the smallest first.
/// Each has been cut down, or changed in one or two places. Nothing if that
/// fails.
std::optional<Case> variantsOf(const Case &Seed, Choices &Random);

} // namespace dissent

#endif
