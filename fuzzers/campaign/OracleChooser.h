//===- OracleChooser.h - Which oracles a batch gets -------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_ORACLECHOOSER_H
#define DISSENT_FUZZERS_CAMPAIGN_ORACLECHOOSER_H

#include "fuzzers/campaign/Workbench.h"

namespace dissent {

/// A batch is new, or new and meant for one pass alone, or made from the
/// corpus, or from what reached the focus, or what a patch compiles
/// differently, or near what reached new blocks.
enum class Origin : uint8_t {
  Fresh,
  ForOnePass,
  Kept,
  Pursued,
  Differing,
  Neighbouring
};

/// \p Heap is the other heap that it may be tried on.
JudgeOptions chooseOracles(const Workbench &Bench, const Case &C, Origin From,
                           HeapKind Heap, Choices &Random);

} // namespace dissent

#endif
