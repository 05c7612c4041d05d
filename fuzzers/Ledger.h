//===- Ledger.h - A worker's counts and its time ----------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_LEDGER_H
#define DISSENT_FUZZERS_LEDGER_H

#include "fuzzers/Worker.h"
#include "oracles/Judge.h"

namespace dissent {

class Ledger {
public:
  explicit Ledger(SharedState &Shared) : Shared(Shared) {}

  void drop(Drop Why, StringRef Detail, size_t Count = 1);
  void count(Trial &Run, const Judgement &Result);
  double total(const Twine &Path) const {
    return Recent.get(Path.str()) + Reported.get(Path.str());
  }
  /// Whether \p Seconds is less than \p Share of this worker's time so far.
  bool isWithin(double Seconds, double Share) const {
    return Seconds <= Share * (cpuSeconds() - StartSeconds);
  }

  /// Since the last report, and before it.
  Stats Recent, Reported;
  /// The interpreter could not read the optimizer's last output.
  bool OutputIsUnreadable = false;

private:
  SharedState &Shared;
  double StartSeconds = cpuSeconds();
};

} // namespace dissent

#endif
