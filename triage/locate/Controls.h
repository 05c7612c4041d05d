//===- Controls.h - Programs that a cure should leave alone -----*- C++ -*-===//

#ifndef DISSENT_TRIAGE_LOCATE_CONTROLS_H
#define DISSENT_TRIAGE_LOCATE_CONTROLS_H

#include "triage/locate/Experiment.h"

namespace dissent {

/// Generated programs, compiled as a failing case is. They tell which blocks
/// are common, and which cures change much.
class OrdinaryPrograms {
public:
  /// That of a block which none of them reaches.
  static constexpr unsigned Unreached = 3;

  /// Kept until a failure has another setup.
  static OrdinaryPrograms &like(const Case &Failing, Stage Where,
                                const Compiler &Tools, Coverage &Tracer);

  /// They come in rounds, each larger than the last: the first to reach it.
  unsigned rarity(CodeSite Block) const;

  struct Batch {
    unsigned Round;
    Experiment Run;
  };
  std::vector<Batch> Batches;

private:
  std::map<CodeSite, unsigned> FirstRound;
};

/// Programs that differ from \p Failing in a few respects, many to a module.
/// Some have the same bug, and the same fold is right about others.
std::vector<Experiment> neighboursOf(const Case &Failing, Stage Where,
                                     const Compiler &Tools);

} // namespace dissent

#endif
