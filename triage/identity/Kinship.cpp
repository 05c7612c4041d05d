//===- Kinship.cpp - Are these two failures one bug? ----------------------===//

#include "triage/identity/Kinship.h"

using namespace dissent;

int dissent::gravityOf(const Finding &F) {
  if (F.isDoubtful())
    return 0;
  if (F.Baseline == PreExisting || F.Baseline == FixedSinceBaseline)
    return 1;
  return F.Baseline == BaselineUnknown ? 2 : 3;
}

/// A cure for a crash avoids some code, and with it any wrong code behind that.
/// The stage may differ, since llc runs passes of opt.
static bool isOfOneKind(const Finding &A, const Finding &B) {
  return A.VerdictName == B.VerdictName &&
         (A.StageName == name(Stage::Analysis)) ==
             (B.StageName == name(Stage::Analysis));
}

/// What a miscompile has for a signature is only a likeness.
static bool hasSameMessage(const Finding &A, const Finding &B) {
  return A.Why.Culprit == B.Why.Culprit && A.SymptomName == B.SymptomName &&
         A.Why.Signature == B.Why.Signature &&
         !is_contained(
             ArrayRef(SymptomNames).take_front(size_t(Symptom::Endless) + 1),
             A.SymptomName);
}

bool dissent::looksLike(const Cause &Known, const Cause &New, bool IsReduced) {
  return Known.resembles(New) || (!IsReduced && Known.isPartOf(New)) ||
         (Known.Culprit == New.Culprit && !Known.Rewrite.empty() &&
          Known.Rewrite == New.Rewrite);
}

Kinship dissent::kinshipOf(const Finding &Known, const Finding &New,
                           bool IsReduced, const Experiments &Ask) {
  if (!isOfOneKind(Known, New) || gravityOf(New) > gravityOf(Known))
    return Kinship::Unrelated;
  auto IfItStands = [&](Kinship Result) {
    return Ask.StillFails() ? Result : Kinship::Unrelated;
  };
  if (!New.Fingerprint.empty() && Known.Fingerprint == New.Fingerprint)
    return IfItStands(Kinship::Same);

  bool IsAlike = looksLike(Known.Why, New.Why, IsReduced);
  bool RewritesAreKnown =
      IsReduced && !Known.Why.Rewrite.empty() && !New.Why.Rewrite.empty();
  bool IsSameRewrite = RewritesAreKnown && Known.Why.Rewrite == New.Why.Rewrite;
  CureEffect Effect = Ask.TryCure();
  // A gate cures many bugs, so it takes the same operations and rewrite too.
  if (Effect == CureEffect::CuredByFold ||
      (Effect == CureEffect::CuredByGate && IsReduced &&
       Known.Why.Opcodes == New.Why.Opcodes &&
       Known.Why.Rewrite == New.Why.Rewrite &&
       Known.Why.hasFlag() == New.Why.hasFlag() &&
       (IsSameRewrite || Known.SymptomName == New.SymptomName)))
    return IfItStands(Kinship::Same);
  if (Effect != CureEffect::NotCuredByFold && hasSameMessage(Known, New)) {
    if (Known.Why.isSpecific() && New.Why.isSpecific())
      return IfItStands(Kinship::Same);
    // A generic message counts only with the operations that it is about.
    if (IsReduced && !New.Why.Opcodes.empty())
      return IfItStands(Effect == CureEffect::NotCuredByGate
                            ? Kinship::Resembles
                        : Known.Why.Opcodes == New.Why.Opcodes ? Kinship::Same
                        : Effect == CureEffect::Unclear ? Kinship::Indistinct
                                                        : Kinship::Resembles);
  }
  if (!IsAlike)
    return Kinship::Unrelated;
  return IfItStands(Effect >= CureEffect::NotCuredByFold ||
                            RewritesAreKnown != IsSameRewrite
                        ? Kinship::Resembles
                        : Kinship::Indistinct);
}

bool dissent::isSameOnRecord(const Finding &Known, const Finding &New) {
  // Triage has recorded what its own experiments showed.
  if (is_contained(Known.NotSameAs, New.Id) ||
      is_contained(New.NotSameAs, Known.Id))
    return false;
  if (gravityOf(New) <= gravityOf(Known) &&
      (is_contained(Known.Aliases, New.Id) ||
       is_contained(New.Aliases, Known.Id)))
    return true;
  auto CompareCures = [&] {
    auto Site = [](const Finding &F) {
      return StringRef(F.CureRecord).take_until(isSpace);
    };
    auto Build = [](StringRef Place) { return Place.split(':').first; };
    if (Known.Cure.empty() || New.Cure.empty())
      return !Site(New).empty() && Site(Known) == Site(New)
                 ? CureEffect::CuredByGate
                 : CureEffect::Unclear;
    // An id that comes from a cure holds for any build.
    if (Build(Known.Cure) != Build(New.Cure))
      return Known.Id == New.Id ? CureEffect::CuredByFold : CureEffect::Unclear;
    return Known.Cure == New.Cure ||
                   (is_contained(Known.OtherCures, New.Cure) &&
                    is_contained(New.OtherCures, Known.Cure))
               ? CureEffect::CuredByFold
               : CureEffect::NotCuredByFold;
  };
  return kinshipOf(Known, New, /*IsReduced=*/true,
                   {[] { return true; }, CompareCures}) == Kinship::Same;
}
