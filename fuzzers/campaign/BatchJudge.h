//===- BatchJudge.h - Judges a batch, and queues its failures ---*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_BATCHJUDGE_H
#define DISSENT_FUZZERS_CAMPAIGN_BATCHJUDGE_H

#include "fuzzers/campaign/Workbench.h"
#include "toolchain/coverage/Coverage.h"

namespace dissent {

class BatchJudge {
public:
  /// \p OnJudged hears of each trial that has ended, the parts of a split batch
  /// included, and gives what that has reached first.
  using Listener = function_ref<Discovery(Trial &, const Judgement &)>;
  BatchJudge(Workbench &Bench, Trial &Whole, Listener OnJudged)
      : Bench(Bench), Whole(Whole), OnJudged(OnJudged) {}

  /// Whether the compiler got through it as a whole.
  bool judge() { return judge(Whole); }

  /// CPU seconds in which the baseline's own output was judged.
  double OnBaseline = 0;

private:
  bool judge(Trial &Run);
  bool judgePart(Case Part);
  void split(Trial &Run, const Failure &Found);
  void salvage(const Case &C, ArrayRef<std::string> Names,
               const Failure &Found);
  void countExcuses(Trial &Run, const Judgement &Result);
  void compareWithBaseline(Trial &Run, const Judgement &Result);
  void runWhatIsNotModelled(Trial &Run, const Judgement &Result);
  void enqueue(Trial &Run, const Failure &Found, const Discovery &Reached = {});

  Workbench &Bench;
  Trial &Whole;
  /// As they were before the whole batch was judged.
  JudgeOptions Options = Whole.options();
  Listener OnJudged;
  unsigned Crashes = 0;
};

} // namespace dissent

#endif
