//===- OracleChooser.h - Which oracles a batch gets -------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_ORACLECHOOSER_H
#define DISSENT_FUZZERS_ORACLECHOOSER_H

#include "fuzzers/Ledger.h"
#include "oracles/Trial.h"
#include "program/Choices.h"

namespace dissent {

/// Holds the dearer oracles to their shares of one worker's time.
class OracleChooser {
public:
  OracleChooser(const CampaignPlan &Plan, const Ledger &Books)
      : Plan(Plan), Books(Books) {}

  /// A batch is new, or new and meant for one pass alone, or made from the
  /// corpus, or from what reached the focus.
  enum Origin { Fresh, Light, Kept, Pursued };
  JudgeOptions choose(const Case &C, Origin From, Choices &Random);
  /// The batch took \p Seconds, and \p OnOtherHeap more.
  void charge(double Seconds, double OnOtherHeap);

private:
  bool isForCodegen(const Case &C, Origin From, Choices &Random) const;
  void chooseHeap();

  const CampaignPlan &Plan;
  const Ledger &Books;
  /// CPU seconds that the solver may take.
  double ForSolver = 0;
  /// The other heap of the batch in hand, and what each has had, with the price
  /// of one batch paid ahead.
  HeapKind OtherHeap = HeapKind::Usual;
  std::map<HeapKind, double> OnHeaps = {{HeapKind::Guarded, 0.3},
                                        {HeapKind::Shuffled, 0.1}};
};

} // namespace dissent

#endif
