//===- Cure.h - The branch without which output is right --------*- C++ -*-===//
//
// Close one block that the failing run entered, and see whether the output
// becomes right. Such a block names the function that is wrong, and two
// failures with one narrow cure are one bug.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_CAUSE_CURE_H
#define DISSENT_TRIAGE_CAUSE_CURE_H

#include "toolchain/binary/Names.h"
#include "triage/cause/Experiment.h"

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
  /// Where the compiler went once the block's function had returned, if that
  /// may be a mere matcher that several folds share. Otherwise empty.
  std::vector<uint32_t> Sequel;

  /// The rarest cures in what the fold had just called. Behind one fold, an
  /// analysis may be wrong in several ways.
  std::vector<uint32_t> Grounds;
  /// Otherwise it may be the gate to many, and says little about which is
  /// wrong.
  bool IsOneFold = true;
};

/// A failure, ready to have cures tried on it.
class Patient {
public:
  static Expected<Patient> prepare(const Compiler &Tools, const Case &C,
                                   const Failure &Found);

  const Trace &trace() const { return Ran; }
  const Failure &symptom() const { return Found; }
  /// Whether closing the block makes the output right, and the compiler took
  /// the same way behind it.
  bool isCuredBy(const Cure &Known);
  /// Only the first of the two.
  bool isRightWithout(CodeSite Block);

  /// The case with another input, on which it fails even without \p Block.
  std::optional<std::pair<Case, Failure>> findOtherFailure(CodeSite Block);
  /// The narrowest cure, or why there is none. The blocks of the function \p
  /// Hint are tried first. \p IsFinal is cleared if more time might find one.
  Expected<Cure> findCure(double Deadline, StringRef Hint, bool &IsFinal);
  /// \p Brief, which printBriefCure() gave for this very case, in full; nothing
  /// if it is no cure here.
  std::optional<Cure> restoreCure(StringRef Brief);
  /// \p Block, or if that is in a matcher, the block that called the matcher.
  CodeSite ownerOf(CodeSite Block) const;
  /// The named functions that were running when \p Block was entered, innermost
  /// first.
  Flags callersOf(CodeSite Block) const;

private:
  friend class CureSearch;

  Patient(const Compiler &Tools, Experiment Run, const Failure &Found,
          Coverage &Tracer)
      : Tools(Tools), Run(std::move(Run)), Found(Found), Tracer(&Tracer),
        Ran(this->Run.trace(Tracer)) {}

  std::vector<uint32_t> pathBehind(CodeSite Block) const;
  std::vector<uint32_t> sequelTo(CodeSite Block) const;

  Compiler Tools;
  Experiment Run;
  Failure Found;
  Coverage *Tracer;
  Trace Ran;
};

/// \p Site in a form that holds on any machine with the same build.
std::string printSite(CodeSite Site);

/// For the cache. Reading gives nothing unless \p Images has each site.
std::string printCure(const Cure &Known);
/// For a finding: without what one trace can give again.
std::string printBriefCure(Cure Known);
std::optional<Cure> parseCure(StringRef Text, ArrayRef<const Image *> Images);

} // namespace dissent

#endif
