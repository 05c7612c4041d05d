//===- Investigation.cpp - The work on one failure ------------------------===//

#include "triage/Investigation.h"
#include "program/CaseFile.h"
#include "triage/cause/KnownBugs.h"

#include "triage/report/Reach.h"

using namespace dissent;

/// By the clock, and at most this share of the time that is left.
static constexpr double CureSeconds = 40, CureShare = 0.7;
/// The share for a crash that its signature tells from others.
static constexpr double CureShareOfCrash = 0.2;

/// With less time than this, a crash is known by its signature alone.
static constexpr double SecondsForCrash = 10;

Investigation::Investigation(const Language &Lang, const Compiler &Tools,
                             const Case &Failing, const Failure &Found,
                             double Seconds)
    : Lang(Lang), Tools(Tools), Original(Lang.narrow(Failing, Found)),
      First(Found),
      Subject(Tools, Failing.clone(), Found, wallSeconds() + Seconds) {}

std::optional<Cause> Investigation::blame() {
  // A function may fail only beside the others, through what they let a pass
  // infer.
  if (!Subject.adopt(Original.clone(), FailingCase::Related)) {
    bool IsWhole = Original.size() == Subject.current().size();
    if ((IsWhole ||
         !Subject.adopt(Subject.current().clone(), FailingCase::Related)) &&
        !Subject.outOfTime())
      return std::nullopt;
    Original = Subject.current().clone();
  }
  if (!Subject.outOfTime())
    Blamed = Lang.blame(Subject);
  return Why = Lang.describe(Subject, Blamed, /*Reduced=*/false);
}

Cause Investigation::reduce(unsigned ToolJobs) {
  Sick.reset();
  WhyNoCure.clear();
  Lang.reduce(Subject, Blamed, ToolJobs);
  return Why = Lang.describe(Subject, Blamed, /*Reduced=*/!Subject.outOfTime());
}

void Investigation::keepApartFrom(const Cure &Known) {
  if (!patient() || patient()->isRightWithout(Known.Block))
    return;
  Subject.IsStillOurs = [this, Block = Known.Block](const Case &C,
                                                    const Failure &Found) {
    std::optional<Experiment> Run =
        expectedToOptional(Experiment::prepare(Tools, C.clone(), Found.Where));
    return !Run || !Run->isRight(Run->run(closeBlock(Block)), Found);
  };
}

Patient *Investigation::patient() {
  // In a longer pipeline, a branch of any pass could hide the bug by chance.
  if (!Sick && WhyNoCure.empty())
    WhyNoCure = !Blamed.isKnown() ? "the culprit is not known"
                : !Subject.failure().Doubt.empty()
                    ? "none is sought for a doubtful finding"
                : Why.isTelling() && !Subject.failure().isMiscompile() &&
                        Subject.secondsLeft() < SecondsForCrash
                    ? "time was short, and the signature tells the bug"
                    : toString(Patient::prepare(Tools, Subject.current(),
                                                Subject.failure())
                                   .moveInto(Sick));
  return Sick ? &*Sick : nullptr;
}

const Cure *Investigation::seekCure() {
  bool IsTold = Why.isTelling() && !Subject.failure().isMiscompile();
  double Seconds =
      std::min(CureSeconds,
               (IsTold ? CureShareOfCrash : CureShare) * Subject.secondsLeft());
  if (patient() && Subject.outOfTime())
    WhyNoCure = "time ran out";
  else if (patient())
    WhyNoCure = toString(
        findCureOnce(*Sick, Subject.current(), Tools, wallSeconds() + Seconds)
            .moveInto(Remedy));
  return Remedy ? &*Remedy : nullptr;
}

/// Gives \p F what is known of its cure, and an id that tells it from other
/// bugs.
void Investigation::nameCure(Finding &F) {
  std::string Key = F.hasSignatureOf(Why) ? Why.key() : F.Fingerprint;
  F.WhyNoCure = WhyNoCure;
  if (Remedy) {
    CodeSite Block = Remedy->Block;
    CodeName Name = namePlace(Sick->ownerOf(Block));
    F.Function = Name.Function;
    F.Location = Name.Line ? Name.File + ":" + utostr(Name.Line) : Name.File;
    F.Symbol = nameFunctionAt(Sick->ownerOf(Block)).Function;
    if (F.Function.empty()) {
      F.Callers = Sick->callersOf(Block);
      F.Function = formatv("{0}+{1:x}", sys::path::filename(Block.In->path()),
                           Block.Address);
    }
    append_range(F.OtherCures, map_range(Remedy->Others, printSite));
    F.CureRecord = printBriefCure(*Remedy);
    if (Remedy->IsOneFold)
      F.Cure = printSite(Block);
    if (Remedy->IsOneFold && !F.hasSignatureOf(Why))
      Key =
          F.Function + "+" + utostr(Block.Address - Block.function()->Address);
  }
  F.Id = findingId(Why.Culprit, Key);
}

void Investigation::reduceSource(unsigned ToolJobs, bool WithCVise) {
  if (!Original.IR || Original.Source.empty() || First.needsSourceOf(Original))
    return;
  FailingCase OfSource(Tools, Original.clone(), First,
                       wallSeconds() + Subject.secondsLeft());
  OfSource.Progress = [&](StringRef Step) {
    SourceProgress(OfSource.current(), Step);
  };
  Lang.reduceSource(OfSource, ToolJobs, WithCVise);
  SmallSource = OfSource.current().clone();
}

Answer Investigation::showsOn(const Compiler &Other) const {
  // An old bug that a new pipeline merely reaches is no regression. Nor is one
  // whose reduced form slipped past the other compiler.
  Answer Reduced = recheck(Subject.failure(), Subject.current(), Other);
  if (Reduced.failure())
    return Reduced;
  Answer Whole = recheck(First, Original, Other);
  return Whole.unknown() ? Reduced : Whole;
}

void Investigation::surveyReleases(Finding &F, const ReportInput &Shown) const {
  const Failure &Found = Shown.Found;
  F.Releases[Tools.version()] = "fails";
  // Each try of a hang would take the whole time limit.
  if (Found.What == Symptom::Hang || Found.Where == Stage::Analysis ||
      Shown.IsLate)
    return;
  // A plugin is built for one release.
  for (unsigned Release : Compiler::installedReleases())
    if (Release != Tools.release() && Tools.options().Plugins.empty())
      if (std::optional<Compiler> Other = expectedToOptional(
              Compiler::open({utostr(Release), {}, Tools.options().Timeout}))) {
        Answer Given = recheck(Found, Shown.Reduced, *Other);
        F.Releases[Other->version()] = Given.failure()  ? "fails"
                                       : Given.passes() ? "passes"
                                                        : "cannot run";
      }
}

namespace {
/// A case as a user would get it from its file, and how it then fails.
struct Confirmed {
  Case Stored;
  Failure Found;
  std::string Optimized;
};
} // namespace

static std::optional<Confirmed> confirm(const Compiler &Tools, const Case &C,
                                        const Failure &Like) {
  Case Copy = C.clone();
  if (Like.needsSourceOf(C)) {
    Copy.IR.reset();
  } else {
    Copy.dropSource();
    std::optional<Case> Read =
        expectedToOptional(parseCase(printCase(Copy), "reduced.ll"));
    if (!Read)
      return std::nullopt;
    Copy = std::move(*Read);
  }
  // The tools may lack the sanitizer that we have, and none asks the analyses.
  Compiler Fresh =
      needsSanitizer(Like.Signature) || Like.Where == Stage::Analysis
          ? Tools
          : Tools.throughTools();
  if (Like.What == Symptom::Hang)
    Fresh = Fresh.withTimeout(Tools.options().Timeout * HangRetryFactor);
  JudgeOptions Options = recheckOptions();
  Options.OtherOpinions = true;
  std::optional<Failure> Found;
  std::string Optimized;
  {
    Trial Run(Fresh, Copy, Options);
    Answer Given = recheck(Like, Run, [&](const Failure &New) {
      return New.verdict() == Like.verdict();
    });
    if (!Given.failure())
      return std::nullopt;
    Found = std::move(*Given.failure());
    Optimized = Run.optimizerOutput();
  }
  return Confirmed{std::move(Copy), std::move(*Found), std::move(Optimized)};
}

std::optional<Finding> Investigation::finish(bool WithFiles, bool Hurries) {
  std::optional<Confirmed> Seen =
      confirm(Tools, Subject.current(), Subject.failure());
  if (!Seen) {
    Seen = confirm(Tools, Original, First);
    Remedy.reset();
    WhyNoCure = "the reduced case does not fail in a fresh process";
  }
  if (!Seen)
    return std::nullopt;
  auto &[Reduced, Found, Optimized] = *Seen;
  Finding F{.VerdictName = name(Found.verdict()).str(),
            .StageName = name(Found.Where).str(),
            .SymptomName = name(Found.What).str(),
            .OracleName = Found.By->Name.str(),
            .WhyNoCulprit = Blamed.WhyUnknown,
            .Doubt = Found.Doubt,
            .Why = Why,
            .Fingerprint = fingerprint(Reduced),
            .Part = Blamed.Part,
            .Instructions = Reduced.size(),
            .Version = Tools.version(),
            .Plugins = Tools.options().Plugins,
            .Generator = Original.Generator,
            .ProposedBy = First.ProposedBy.str()};
  nameCure(F);
  if (!WithFiles)
    return F;

  ReportInput Shown{Tools,     Reduced, Found,
                    Optimized, {},      SmallSource ? &*SmallSource : nullptr};
  Shown.IsLate = Hurries;
  surveyReleases(F, Shown);
  findHighestForm(F, Shown, Original, Remedy ? &*Remedy : nullptr);
  F.Files["original" + Original.Format->extension().str()] =
      printCase(Original);
  F.Files["reduced" + Reduced.Format->extension().str()] = printCase(Reduced);
  Lang.write(F, Shown);
  if (SmallSource)
    F.Files["reduced" + SmallSource->Format->extension().str()] =
        printCase(*SmallSource);
  return F;
}
