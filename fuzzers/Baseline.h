//===- Baseline.h - Do two compilers make the same of a case? ---*- C++ -*-===//

#ifndef DISSENT_FUZZERS_BASELINE_H
#define DISSENT_FUZZERS_BASELINE_H

#include "oracles/Trial.h"

namespace dissent {

/// Goes by what the two trials have made so far.
bool compiledDifferently(const Trial &Old, const Trial &New);

} // namespace dissent

#endif
