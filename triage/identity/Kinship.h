//===- Kinship.h - Are these two failures one bug? --------------*- C++ -*-===//
//
// The one rule, for campaigns, check, replay, merge and the libFuzzer targets.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_IDENTITY_KINSHIP_H
#define DISSENT_TRIAGE_IDENTITY_KINSHIP_H

#include "triage/store/Finding.h"

namespace dissent {

enum class Kinship : uint8_t {
  /// The known bug accounts for the failure. Nothing else excuses.
  Same,
  /// They look alike, and nothing that could be tried tells them apart.
  Indistinct,
  /// They look alike, but no more.
  Resembles,
  Unrelated
};

/// What closing the cure of a known bug does to a failure.
enum class CureEffect : uint8_t {
  /// There is no cure, or it cannot be tried, or the run says neither.
  Unclear,
  CuredByFold,
  CuredByGate,
  NotCuredByFold,
  NotCuredByGate
};

/// The runs that the rule rests on. Each is made only if it matters.
struct Experiments {
  /// Whether the reproducer of the known bug still fails; and where the failure
  /// is a regression, whether that is one too.
  function_ref<bool()> StillFails;
  function_ref<CureEffect()> TryCure;
};

/// That proves nothing, and only says which experiments are worth making.
bool looksLike(const Cause &Known, const Cause &New, bool IsReduced);

/// \p New need have only what is known before its report is written. Unless it
/// \p IsReduced, its operations say little.
Kinship kinshipOf(const Finding &Known, const Finding &New, bool IsReduced,
                  const Experiments &Ask);

/// The same rule where no compiler runs: the recorded cures stand in for trying
/// them.
bool isSameOnRecord(const Finding &Known, const Finding &New);

/// The higher, the more surely it fails a run.
int gravityOf(const Finding &F);

} // namespace dissent

#endif
