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
  CodeSite Block;
  /// What the compiler ran behind it, nearby, on the case that it was found
  /// for.
  std::vector<uint32_t> Path;
  /// Another that any failure of this bug is cured by: the rarest, where that
  /// was passed over for one nearer to the fault.
  std::optional<CodeSite> Rarest;
  /// The other blocks that were seen to cure that case.
  std::vector<CodeSite> Others;
  /// How much Block, and then each of those, says of where the fault is.
  std::vector<uint32_t> Weights;
  /// Where the compiler went once the block's function had returned, if that
  /// may be a mere matcher that several folds share. Otherwise empty.
  std::vector<uint32_t> InCallers;

  /// The rarest cures in what the fold had just called. Behind one fold, an
  /// analysis may be wrong in several ways.
  std::vector<uint32_t> InHelpers;
  /// Otherwise it may be the gate to many, and says little about which is
  /// wrong.
  bool IsOneFold = true;
};

/// A failure, ready to have cures tried on it.
class CureTrial {
public:
  static Expected<CureTrial> prepare(const Compiler &Tools, const Case &C,
                                     const Failure &Found);

  /// Whether closing the block makes the output right, and the compiler took
  /// the same way behind it.
  bool isCuredBy(const Cure &Known);
  /// Only the first of the two.
  bool isRightWithout(CodeSite Block);

  /// The case with another input, on which it fails even without \p Block.
  std::optional<std::pair<Case, Failure>> findOtherFailure(CodeSite Block);
  /// The narrowest cure, or why there is none; from the user's cache, if that
  /// has it. The blocks of the function \p Hint are tried first.
  Expected<Cure> findCure(double Deadline, StringRef Hint = "");
  /// Whether the compiler has run the block of the cure \p Brief or, if that is
  /// of another build, any of its function \p Symbol.
  bool mayRun(StringRef Brief, StringRef Symbol);
  /// \p Brief, which printBriefCure() gave for this very case, in full; nothing
  /// if it is no cure here.
  std::optional<Cure> restoreCure(StringRef Brief);
  /// \p Block, or if that is in a matcher, the block that called the matcher.
  CodeSite ownerOf(CodeSite Block) const;
  /// Runs the step once more, for the callers of each block.
  Trace traceWithCallers() const;
  /// The named functions that were running when \p Block was entered, innermost
  /// first.
  Flags callersOf(CodeSite Block) const;

private:
  friend class CureSearch;

  CureTrial(const Compiler &Tools, Experiment Run, const Failure &Found,
            Coverage &Tracer)
      : Tools(Tools), Run(std::move(Run)), Found(Found), Tracer(&Tracer),
        Ran(this->Run.trace(Tracer)) {}

  /// \p IsFinal is cleared if more time might find one.
  Expected<Cure> search(double Deadline, StringRef Hint, bool &IsFinal);
  std::vector<uint32_t> pathBehind(CodeSite Block) const;
  std::vector<uint32_t> pathInCallers(CodeSite Block) const;

  Compiler Tools;
  Experiment Run;
  Failure Found;
  Coverage *Tracer;
  Trace Ran;
  /// The names of the functions in that, once they have been asked for.
  StringSet<> Functions;
};

/// What tells a case from any other: its text, its setup, and no inputs.
std::string fingerprint(const Case &C);

/// \p Site in a form that holds on any machine with the same build.
std::string printSite(CodeSite Site);

/// For the cache. Reading gives nothing unless \p Images has each site.
std::string printCure(const Cure &Known);
/// For a finding: without what one trace can give again.
std::string printBriefCure(Cure Known);
std::optional<Cure> parseCure(StringRef Text, ArrayRef<const Image *> Images);

} // namespace dissent

#endif
