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
  BatchJudge(Workbench &Bench, const JudgeOptions &Options, Costs &Spent,
             Listener OnJudged)
      : Bench(Bench), Options(Options), Spent(Spent), OnJudged(OnJudged) {}

  /// Whether the compiler got through it as a whole.
  bool judge(const Compiler &Tools, Case &C);

  /// CPU seconds in which the baseline's own output was judged.
  double OnBaseline = 0;

private:
  void split(const Compiler &Tools, const Case &C, const Failure &Found,
             Trial &Whole);
  void salvage(const Compiler &Tools, const Case &C,
               ArrayRef<std::string> Names, const Failure &Found);
  void countExcuses(Trial &Run, const Judgement &Result);
  void compareWithBaseline(Trial &Run, const Judgement &Result);
  void enqueue(Trial &Run, const Failure &Found, bool ReachedNewCode);

  Workbench &Bench;
  const JudgeOptions &Options;
  Costs &Spent;
  Listener OnJudged;
  unsigned Crashes = 0;
};

} // namespace dissent

#endif
