//===- Pursuit.h - Steers a worker towards the focus ------------*- C++ -*-===//
//
// The breakpoints of the focus are set again after each batch, as long as they
// are rare. The smallest programs that reach them are kept, and varied.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_PURSUIT_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_PURSUIT_H

#include "fuzzers/campaign/directed/Focus.h"
#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

class Pursuit {
public:
  Pursuit(const Focus &Goal, Coverage &Probe) : Goal(Goal), Probe(Probe) {}

  /// Takes out of \p Found, which compiling \p C gave, the blocks that are not
  /// really new. Gives how many rare blocks of the focus it had.
  size_t learn(Discovery &Found, const Case &C, bool WasPursued,
               bool GeneratedCode);

  bool hasSeeds() const {
    return any_of(make_second_range(Leads),
                  [](const Lead &Own) { return !Own.Seeds.empty(); });
  }
  /// A batch of variants of a program that got far, or nothing.
  std::optional<Case> next(Choices &Random);

private:
  struct Lead {
    /// The batches that reached it without being meant to, and the batches that
    /// were made of its seeds.
    unsigned ByChance = 0, Tries = 0;
    std::vector<std::shared_ptr<const Case>> Seeds;
  };

  const Focus &Goal;
  Coverage &Probe;
  std::map<uint32_t, Lead> Leads;
};

} // namespace dissent

#endif
