//===- Cure.h - The branch without which output is right --------*- C++ -*-===//
//
// Close one block that the failing run entered, and see whether the output
// becomes right. Such a block names the function that is wrong, and two
// failures with one narrow cure are one bug.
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
  /// Otherwise it may be the gate to many, and says little about which is
  /// wrong.
  bool IsOneFold = true;
  /// The cures that fit nearly as well.
  std::vector<CodeSite> Peers;
  /// How much each cure says of where the fault is.
  std::map<CodeSite, unsigned> Votes;
};

/// Whether either of two searches might have chosen the other's block.
template <typename Site>
bool isOneKey(const Site &A, const std::vector<Site> &PeersOfA, const Site &B,
              const std::vector<Site> &PeersOfB) {
  return A == B || (is_contained(PeersOfA, B) && is_contained(PeersOfB, A));
}

/// A failure, ready to have cures tried on it.
class CureTrial {
public:
  static Expected<CureTrial> prepare(const Compiler &Tools, const Case &C,
                                     const Failure &Found);

  /// Whether the compiler ran nine in ten of the peers of \p Known.
  bool runsPeersOf(const Cure &Known) const;
  bool isRightWithout(ArrayRef<CodeSite> Blocks);

  /// The case with another input, on which it fails even without \p Keys.
  std::optional<std::pair<Case, Failure>>
  findOtherFailure(ArrayRef<CodeSite> Keys);
  /// The narrowest cure, or why there is none; from the user's cache, if that
  /// has it. The blocks of the function \p Hint are tried first.
  Expected<Cure> findCure(double Deadline, StringRef Hint = "");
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
  Expected<Cure> search(double Deadline, StringRef Hint, bool &IsFinal);

  Compiler Tools;
  Experiment Run;
  Failure Found;
  Coverage *Tracer;
  Trace Ran;
  bool HasCallers = false;
  /// The names of the functions in that, once they have been asked for.
  StringSet<> Functions;
};

/// What tells a case from any other: its text, its setup, and no inputs.
std::string fingerprint(const Case &C);

/// \p Site in a form that holds on any machine with the same build.
std::string printSite(CodeSite Site);

/// Reading gives nothing unless \p Images has each site.
std::string printCure(const Cure &Known);
std::optional<Cure> parseCure(StringRef Text, ArrayRef<const Image *> Images);

} // namespace dissent

#endif
