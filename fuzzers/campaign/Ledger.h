//===- Ledger.h - A worker's counts -----------------------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_LEDGER_H
#define DISSENT_FUZZERS_CAMPAIGN_LEDGER_H

#include "fuzzers/campaign/SharedState.h"
#include "oracles/Judge.h"
#include "triage/store/Stats.h"

namespace dissent {

class Ledger {
public:
  explicit Ledger(SharedState &Shared) : Shared(Shared) {}

  double &operator[](const Twine &Name) { return Recent[Name]; }
  void drop(Drop Why, StringRef Detail, size_t Count = 1);
  void count(Trial &Run, const Judgement &Result);
  double total(const Twine &Name) const {
    return Recent.get(Name) + Reported.get(Name);
  }
  /// What has been counted since the last call.
  Stats takeRecent() {
    Reported.add(Recent);
    return std::exchange(Recent, {});
  }

  /// The interpreter could not read the optimizer's last output.
  bool OutputIsUnreadable = false;

private:
  SharedState &Shared;
  Stats Recent, Reported;
};

} // namespace dissent

#endif
