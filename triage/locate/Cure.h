//===- Cure.h - The branch without which output is right --------*- C++ -*-===//
//
// Close one block that the failing run entered, and see whether the output
// becomes right. Such a block names the function that is wrong, and two
// failures with the same cures are one bug.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_LOCATE_CURE_H
#define DISSENT_TRIAGE_LOCATE_CURE_H

#include "toolchain/binary/Names.h"
#include "triage/locate/Experiment.h"

namespace dissent {

struct Cure {
  /// The key of the bug, on this build.
  CodeSite Block;
  /// Otherwise it may be the gate to many.
  bool IsOneFold = true;
  /// The cures that fit nearly as well.
  std::vector<CodeSite> Peers;
  /// How much each cure says of where the fault is; and each call that has
  /// rewritten the IR, if the failure is new poison.
  std::map<CodeSite, unsigned> Votes, Rewrites;
};

/// The share of the votes that counts as most of them.
constexpr double MostVotes = 0.65;
/// How far two searches agree on where the fault is, from 0 to 1: the cosine of
/// their votes.
double agreementOf(const Cure &A, const Cure &B);

/// A failure, ready to have cures tried on it.
class CureTrial {
public:
  static Expected<CureTrial> prepare(const Compiler &Tools, const Case &C,
                                     const Failure &Found);

  /// Of the cures of \p Other, by their votes: those that the compiler has run,
  /// and those that cure this failure too; or 0 once that is less than most.
  double shareThatRuns(const Cure &Other) const;
  double shareThatCures(const Cure &Other);
  bool isRightWithout(ArrayRef<CodeSite> Blocks);
  /// Whether the key of \p Other, and most of its cures, cure this failure.
  bool isCuredBy(const Cure &Other) {
    return isRightWithout(Other.Block) && shareThatCures(Other);
  }

  /// The case with another input, on which it fails even without \p Keys.
  std::optional<std::pair<Case, Failure>>
  findOtherFailure(ArrayRef<CodeSite> Keys);
  /// The narrowest cure, or why there is none; from the cache, if that has it.
  Expected<Cure> findCure(double Deadline);
  /// Whether the compiler has run the block of the cure \p Record or, if that
  /// is of another build, any of its function \p Symbol.
  bool mayRun(StringRef Record, StringRef Symbol);
  /// The first call runs the step once more, for the callers of each block.
  const Trace &traceWithCallers();

private:
  friend class CureSearch;

  CureTrial(const Compiler &Tools, Experiment Run, const Failure &Found,
            Coverage &Tracer)
      : Tools(Tools), Run(std::move(Run)), Found(Found), Tracer(&Tracer),
        Ran(this->Run.trace(Tracer)) {}

  /// For those of \p Blocks that have run.
  Patches closing(ArrayRef<CodeSite> Blocks) const;
  /// \p IsFinal is cleared if more time might find one.
  Expected<Cure> search(double Deadline, bool &IsFinal);

  Compiler Tools;
  Experiment Run;
  Failure Found;
  Coverage *Tracer;
  Trace Ran;
  bool HasCallers = false;
  /// The names of the functions in that, once they have been asked for.
  StringSet<> Functions;
};

/// Reading gives nothing unless \p Images has each site.
std::string printCure(const Cure &Known);
std::optional<Cure> parseCure(StringRef Text, ArrayRef<const Image *> Images);

} // namespace dissent

#endif
