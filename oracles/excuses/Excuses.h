//===- Excuses.h - Mismatches that may be nobody's fault --------*- C++ -*-===//
//
// Each reason to excuse or to doubt a mismatch is a row: when it applies, and
// how to withdraw the suspect. It holds only if the mismatch then goes away.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_EXCUSES_EXCUSES_H
#define DISSENT_ORACLES_EXCUSES_EXCUSES_H

#include "oracles/Trial.h"

namespace dissent {

/// A mismatch, and the case that a row is asked about: that of the trial, or a
/// copy that may lack other functions and earlier suspects.
struct Mismatch {
  Trial &Run;
  const Failure &Found;
  Case &Shown;
};

struct ExcuseRow {
  /// Under which a campaign counts it.
  StringLiteral Key;
  /// An excuse takes the mismatch back, and a doubt leaves it doubtful.
  enum Effect : uint8_t { Excuses, Doubts } Does;
  /// Why the suspect may be to blame; "" if there is none.
  std::string (*Applies)(const Mismatch &);
  /// Takes the suspect out of the case, or says that nothing would be left to
  /// run. Null if Applies has made the experiment itself.
  bool (*Withdraw)(const Mismatch &);
  /// The suspect may be in a function that the failing one does not use.
  bool IsOfWholeModule = false;
};

/// What the source may have brought on itself, and what the machine or its
/// emulator may.
ArrayRef<ExcuseRow> sourceExcuses();
ArrayRef<ExcuseRow> machineExcuses();

/// Takes back the mismatch in \p Own, or makes it doubtful, if a row holds or
/// the source does not agree with itself.
void vetMismatch(Trial &Run, Ruling &Own);

/// For rows: whether the mismatch shows in \p Other too, in the same function.
Answer showsIn(Case &Other, const Failure &Found, Trial &Run);

} // namespace dissent

#endif
