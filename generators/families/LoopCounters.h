//===- LoopCounters.h - What makes a loop end -------------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_LOOPCOUNTERS_H
#define DISSENT_GENERATORS_FAMILIES_LOOPCOUNTERS_H

#include "generators/families/CountedLoop.h"

namespace dissent {

/// A counter that fails its test after at most \p Limit steps, in a loop of
/// any form. \p Limit is at most 100, and \p Buffer has more bytes than that.
LoopCounter chooseCounter(Builder &B, unsigned Limit, Value *Buffer);

} // namespace dissent

#endif
