//===- Harvest.h - Taking seeds from what has been compiled -----*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_HARVEST_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_HARVEST_H

#include "fuzzers/campaign/directed/Scout.h"

namespace dissent {

/// The function \p Names of \p C, without what a neighbour has no use for.
Case seedOf(const Case &C, ArrayRef<std::string> Names);
/// Of trying the neighbours of \p F.
double priceOf(const Function &F, const Setup &How);
/// The function \p Name, or else the first that leads to it and that anyone may
/// call. Null if there is none.
const Function *entryFor(const Case &C, StringRef Name);

class Harvest {
public:
  Harvest(const Focus *Goal, Seeds &Pool, Scout &Ahead)
      : Goal(Goal), Pool(Pool), Ahead(Ahead) {}

  /// The functions of \p Test, which has given \p Found, that may be seeds. All
  /// of them, if it is not known which.
  Flags candidates(const Case &Test, const Discovery &Found) const;
  /// Whether there may be any.
  bool wantsAny(const Discovery &Found) const;
  /// Compiling \p C has given \p Found. Gives the functions that it took.
  Flags take(const Case &C, const Discovery &Found, Ancestry From);

private:
  bool isWanted(uint32_t Block) const;
  std::optional<Case> narrow(const Case &C, uint32_t Block);

  const Focus *Goal;
  Seeds &Pool;
  Scout &Ahead;
};

} // namespace dissent

#endif
