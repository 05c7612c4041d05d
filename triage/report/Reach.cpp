//===- Reach.cpp - Who can be hit by a bug? -------------------------------===//

#include "triage/report/Reach.h"
#include "oracles/Recheck.h"
#include "toolchain/Pipeline.h"
#include "triage/locate/Cure.h"

using namespace dissent;

namespace {
enum Rank : uint8_t { Source = 1, DefaultPipeline, OnePass, OffByDefault };
} // namespace

static bool isOutsideDefaults(const Finding &F, const ReportInput &Shown) {
  const Triple &Target = Shown.Reduced.IR->getTargetTriple();
  std::optional<std::string> Passes =
      expectedToOptional(Shown.Tools.expandPipeline({}, Target.str()));
  return Shown.Found.Where == Stage::Opt && Passes && F.WhyNoCulprit.empty() &&
         Shown.Tools.can(Capability::AnyPipeline) &&
         !is_contained(map_range(parsePipeline(*Passes),
                                 std::mem_fn(&PipelineStep::name)),
                       F.Why.Culprit) &&
         !isRunByCodeGenerators(F.Why.Culprit, Target);
}

/// Whether this bug shows on \p C at \p Level, without options.
static Answer showsAt(const ReportInput &Shown, const Case &C, StringRef Level,
                      StringRef CPU = "") {
  Compiler Tools = Shown.Tools.withForkServer();
  const Cure *Remedy = Shown.Remedy;
  Case Plain = C.clone();
  Plain.Options = {.Passes = ("default<" + Level + ">").str(),
                   .LlcFlags = {"-" + Level.str()},
                   .CPU = CPU.empty() ? C.Options.CPU : CPU.str(),
                   .Features = C.Options.Features};
  Answer Given = recheck(Shown.Found, Plain, Tools);
  if (!Given.failure())
    return Given;
  // Some other bug may be what fails there.
  std::optional<CureTrial> Traced =
      Remedy ? expectedToOptional(
                   CureTrial::prepare(Tools, Plain, *Given.failure()))
             : std::nullopt;
  if (Traced ? Traced->isRightWithout(Remedy->Block) : !Shown.IsOutsideDefaults)
    return Given;
  return Unknown{Drop::EarlierFailure, "it fails for another reason"};
}

static bool needsOptions(const Setup &How) {
  return any_of(concat<const std::string>(How.OptFlags, How.LlcFlags),
                [](StringRef Word) {
                  return !Word.starts_with("-O") &&
                         !Word.starts_with("-verify-");
                });
}

void dissent::findHighestForm(Finding &F, ReportInput &Shown) {
  const Case &Reduced = Shown.Reduced, &Original = *Shown.Original;
  if (!Reduced.Source.empty()) {
    F.Rank = Reduced.Options.FirPasses.empty() ? Source : OnePass;
    return;
  }
  F.Rank = needsOptions(Reduced.Options) || usesUndef(Reduced) ? OffByDefault
                                                               : OnePass;
  // Each try of a hang would take the whole time limit.
  if (Shown.IsLate || Shown.Found.What == Symptom::Hang ||
      Shown.Found.By->IsWeak || Shown.Found.By->JudgesChange ||
      is_contained({Stage::Analysis, Stage::RoundTrip}, Shown.Found.Where))
    return;

  Shown.IsOutsideDefaults = isOutsideDefaults(F, Shown);
  auto Reach = [&](const Case &C, const Twine &Remark) {
    F.Rank = std::min<int64_t>(F.Rank, !C.Source.empty() ? Source
                                       : usesUndef(C)    ? OffByDefault
                                                         : DefaultPipeline);
    Shown.Remarks.push_back(Remark.str());
  };
  bool BothPass = true;
  std::string Where = Reduced.Options.Passes == "verify"
                          ? "before the command above"
                          : "in place of the passes above";
  for (StringRef Level : {"O2", "O3"}) {
    Answer Given = showsAt(Shown, Reduced, Level);
    BothPass &= Given.passes();
    if (Given.failure())
      F.ReachedBy.push_back("-" + Level.str());
  }
  if (!F.ReachedBy.empty())
    Reach(Reduced,
          "It also shows with `opt " + join(F.ReachedBy, "` or `opt ") + "` " +
              Where +
              (Reduced.Options.CPU.empty() && Reduced.Options.Features.empty()
                   ? "."
                   : ", for the same CPU."));
  else if (BothPass)
    Shown.Remarks.push_back("Neither `opt -O2` nor `opt -O3`, " + Where +
                            ", shows it.");

  // Cost models keep many a rewrite from the baseline CPU.
  if (Reduced.IR->getTargetTriple().getArch() == Triple::x86_64)
    for (StringRef CPU : {"x86-64-v3", "x86-64-v4"})
      if (F.Rank > DefaultPipeline && F.ReachedBy.empty() &&
          showsAt(Shown, Reduced, "O3", CPU).failure())
        Reach(Reduced, "`-O3 -mcpu=" + CPU + "` shows it.");
  for (StringRef Level : {"O2", "O3"})
    if (Original.IR &&
        F.Rank > (Original.Source.empty() ? DefaultPipeline : Source) &&
        showsAt(Shown, Original, Level).failure()) {
      StringRef CPU = Original.Options.CPU;
      Reach(Original, "`-" + Level + (CPU.empty() ? "" : " -mcpu=") + CPU +
                          "` shows it on the unreduced case, original" +
                          Original.Format->extension() + ".");
      if (!is_contained(F.ReachedBy, "-" + Level.str()))
        F.ReachedBy.push_back("-" + Level.str());
      break;
    }
  Shown.IsOutsideDefaults &= F.ReachedBy.empty() && F.Rank > DefaultPipeline;
  if (Shown.IsOutsideDefaults)
    Shown.Remarks.emplace_back(
        "For this target, the pass is not part of the default pipelines.");
}
