//===- Investigation.cpp - The work on one failure ------------------------===//

#include "triage/Investigation.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"
#include "toolchain/analysis/Claims.h"
#include "triage/identity/OlderBug.h"
#include "triage/locate/Suspects.h"
#include "triage/report/Reach.h"

using namespace dissent;

/// By the clock, and at most this share of the time that is left.
static constexpr double CureSeconds = 40, CureShare = 0.7;
/// The share for a crash that its signature tells from others.
static constexpr double CureShareOfCrash = 0.2;

Investigation::Investigation(const Language &Lang, const Incident &Given,
                             double Seconds)
    : Original(Lang.narrow(Given.Shown, Given.Found)), Lang(Lang),
      Tools(Given.Tools), First(Given.Found), Relation(Given.Relation),
      WhyNoBaseline(Given.WhyUnknown),
      Subject(Tools, Given.Shown.clone(), First, wallSeconds() + Seconds) {}

/// A regression must not be reduced to an older bug.
void Investigation::keepApartFromBaseline() {
  if (Relation == Regression || Relation == FixedSinceBaseline)
    Subject.Conditions.emplace_back(
        [this](const Case &C, const Failure &Found) {
          return !showsOnBaseline(Tools, C, Found).failure();
        });
}

bool Investigation::blame() {
  bool IsOfPlugin = isRegression() && !Tools.baseline()->IsNamed;
  if (!IsOfPlugin)
    keepApartFromBaseline();
  // A function may fail only beside the others, through what they let a pass
  // infer.
  if (!Subject.adopt(Original.clone(), FailingCase::Related)) {
    bool IsWhole = Original.size() == Subject.current().size();
    if ((IsWhole ||
         !Subject.adopt(Subject.current().clone(), FailingCase::Related)) &&
        !Subject.outOfTime())
      return false;
    Original = Subject.current().clone();
  }
  // A lone pass is to blame without any experiment.
  if (!Subject.outOfTime() ||
      (Subject.current().IR && First.Where == Stage::Opt &&
       parsePipeline(Subject.current().Options.pipeline()).size() == 1))
    Blamed = Lang.blame(Subject);
  // A plugin whose own output is right has only led a pass of LLVM to its bug.
  if (IsOfPlugin) {
    if (Subject.current().Options != Original.Options &&
        relateToBaseline(Tools, Subject.current(), Subject.failure())
                .Relation == PreExisting)
      Relation = PreExisting;
    keepApartFromBaseline();
  }
  Why = Lang.describe(Subject, Blamed, /*Reduced=*/false);
  return true;
}

void Investigation::reduce(unsigned ToolJobs) {
  Traced.reset();
  WhyNoCure.clear();
  Lang.reduce(Subject, Blamed, ToolJobs);
  if (isRegression() && Tools.baseline()->IsNamed && !Subject.outOfTime()) {
    if (moveToOlderForm(Subject)) {
      Relation = PreExisting;
      Lang.reduce(Subject, Blamed, ToolJobs);
    } else if (assertsNearby(Subject)) {
      Relation = BaselineUnknown;
      WhyNoBaseline =
          "it fails the same assertion on a program that is one edit away";
    }
  }
  Why = Lang.describe(Subject, Blamed, /*Reduced=*/!Subject.outOfTime());
}

void Investigation::keepApartFrom(const Cure &Known) {
  auto IsApart = [this, Known](const Case &C, const Failure &Found) {
    // A trace takes several times as long as a run, so the key goes first.
    auto Run =
        expectedToOptional(Experiment::prepare(Tools, C.clone(), Found.Where));
    if (!Run || !Run->isRight(Run->run(closeBlock(Known.Block)), Found))
      return true;
    auto Own = expectedToOptional(CureTrial::prepare(Tools, C, Found));
    return !Own || !Own->isCuredBy(Known);
  };
  if (cureTrial() && !Traced->isCuredBy(Known))
    Subject.Conditions.emplace_back(IsApart);
}

CureTrial *Investigation::cureTrial() {
  // In a longer pipeline, a branch of any pass could hide the bug by chance.
  if (!Traced && WhyNoCure.empty())
    WhyNoCure = !Blamed.isKnown()
                    ? "the culprit is not known"
                    : toString(CureTrial::prepare(Tools, Subject.current(),
                                                  Subject.failure())
                                   .moveInto(Traced));
  return Traced ? &*Traced : nullptr;
}

const Cure *Investigation::seekCure() {
  bool IsTold = Why.isSpecific() && !Subject.failure().isMiscompile();
  double Seconds =
      std::min(CureSeconds,
               (IsTold ? CureShareOfCrash : CureShare) * Subject.secondsLeft());
  if (cureTrial() && !Remedy && WhyNoCure.empty())
    WhyNoCure =
        Subject.outOfTime()
            ? "Dissent had no time left to search for it"
            : toString(
                  Traced->findCure(wallSeconds() + Seconds).moveInto(Remedy));
  return Remedy ? &*Remedy : nullptr;
}

/// Gives \p F what is known of its cure, and an id that tells it from other
/// bugs.
void Investigation::nameCure(Finding &F) {
  bool IsTold = Why.isSpecific() && !Subject.failure().isMiscompile();
  std::string Key = IsTold ? Why.key() : F.Fingerprint;
  F.WhyNoCure = WhyNoCure;
  if (Remedy) {
    CodeSite Block = Remedy->Block;
    F.Symbol = nameFunctionAt(Block).Function;
    if (!F.Symbol.empty())
      F.Suspects = rankSuspects(
          *Remedy, Traced->traceWithCallers(),
          isRegression() && Tools.baseline()->IsNamed
              ? expectedToOptional(findCodeChange(Tools)).value_or(nullptr)
              : nullptr);
    if (!F.Suspects.empty())
      std::tie(F.Function, F.Location) =
          std::tie(F.Suspects[0].Function, F.Suspects[0].Location);
    if (F.Function.empty()) {
      for (const Trace::Step &Step : Traced->traceWithCallers().Steps)
        if (Step.Block == Block)
          for (CodeName &Caller : functionsAround(Step))
            F.Callers.push_back(std::move(Caller.Function));
      F.Function = formatv("{0}+{1:x}", sys::path::filename(Block.In->path()),
                           Block.Address);
    }
    append_range(F.OtherCures, map_range(Remedy->Peers, printSite));
    F.CureRecord =
        printCure({Block, Remedy->IsOneFold, Remedy->Peers, Remedy->Votes});
    if (Remedy->IsOneFold)
      F.Cure = printSite(Block);
    if (Remedy->IsOneFold && !IsTold)
      Key = F.Symbol.empty()
                ? F.Function
                : F.Symbol + "+" +
                      utostr(Block.Address - Block.function()->Address);
  }
  F.Id = findingId(Why.Culprit, Key);
}

void Investigation::reduceSource(unsigned ToolJobs, bool WithCVise) {
  WantsSource = WithCVise;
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

void Investigation::surveyReleases(Finding &F, const ReportInput &Shown) const {
  const Failure &Found = Shown.Found;
  F.Releases[Tools.version()] = "fails";
  // Each try of a hang would take the whole time limit.
  if (Found.What == Symptom::Hang || Found.By->JudgesChange || Shown.IsLate ||
      (Found.Where == Stage::Analysis && Found.Pass != EvolutionName))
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

/// If the source differs from itself, \p WhyNot says so.
static std::optional<Confirmed> confirm(const Compiler &Tools, const Case &C,
                                        const Failure &Like, Unknown &WhyNot) {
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
  // The tools may lack the sanitizer that we have, and ask only one analysis.
  Compiler Fresh =
      needsSanitizer(Like.Signature) || Like.Where == Stage::Analysis
          ? Tools
          : Tools.throughTools();
  if (Like.What == Symptom::Hang)
    Fresh = Fresh.withTimeout(Tools.options().Timeout * HangRetryFactor);
  JudgeOptions Options = recheckOptions();
  Options.OtherOpinions = Options.ChecksItself = true;
  std::optional<Failure> Found;
  std::string Optimized;
  {
    Trial Run(Fresh, Copy, Options);
    Answer Given = recheck(Like, Run, [&](const Failure &New) {
      return New.verdict() == Like.verdict();
    });
    if (Given.unknown() && Given.unknown()->Why == Drop::DiffersFromItself)
      WhyNot = *Given.unknown();
    if (!Given.failure())
      return std::nullopt;
    Found = std::move(*Given.failure());
    Optimized = Run.optimizerOutput();
  }
  // A compiler that fails has run nothing.
  if (Found->verdict() != Verdict::Mismatch && Copy.IR && !Copy.hasMain())
    Copy.Inputs.clear();
  return Confirmed{std::move(Copy), std::move(*Found), std::move(Optimized)};
}

Finding Investigation::describe(const Case &C, const Failure &Found) const {
  return {.VerdictName = name(Found.verdict()).str(),
          .StageName = name(Found.Where).str(),
          .SymptomName = name(Found.What).str(),
          .OracleName = Found.By->Name.str(),
          .WhyNoCulprit = Blamed.WhyUnknown,
          .WhyNoBaseline = WhyNoBaseline,
          .Doubt = Found.Doubt,
          .Why = Why,
          .Fingerprint = fingerprint(C),
          .Part = Blamed.Part,
          .Instructions = C.size(),
          .Version = Tools.version(),
          .Plugins = Tools.options().Plugins,
          .Generator = Original.Generator,
          .ProposedBy = First.ProposedBy.str(),
          // All of a plugin is new.
          .Baseline = isRegression() && !Tools.baseline()->IsNamed
                          ? ""
                          : Relation.str()};
}

Finding Investigation::draft() const {
  return describe(Why.Culprit.empty() ? Original : Subject.current(),
                  Subject.failure());
}

std::variant<Finding, Unknown> Investigation::finish(bool WithFiles,
                                                     bool Hurries) {
  Unknown WhyNot{Drop::Unconfirmed,
                 "the failure did not happen again in a fresh process"};
  std::optional<Confirmed> Seen =
      confirm(Tools, Subject.current(), Subject.failure(), WhyNot);
  if (!Seen) {
    Seen = confirm(Tools, Original, First, WhyNot);
    Remedy.reset();
    WhyNoCure = "a smaller case did not fail again, so this one is unreduced";
  }
  if (!Seen)
    return WhyNot;
  auto &[Reduced, Found, Optimized] = *Seen;
  Finding F = describe(Reduced, Found);
  nameCure(F);
  if (Shipped) {
    std::tie(F.KnownAs, F.Link) = std::tie(Shipped->Id, Shipped->Link);
    for (const auto &[Version, Result] : reverse(Shipped->Releases))
      if (Result == "passes" &&
          StringRef(Version).compare_numeric(Tools.version()) > 0 &&
          StringRef(Version).compare_numeric(Shipped->Version) > 0)
        F.FixedIn = Version;
  }
  if (!WithFiles)
    return F;

  ReportInput Shown{Tools,     Reduced, Found,
                    Optimized, {},      SmallSource ? &*SmallSource : nullptr};
  Shown.IsLate = Hurries;
  Shown.Original = &Original;
  Shown.WantsSource = WantsSource;
  Shown.Remedy = Remedy ? &*Remedy : nullptr;
  surveyReleases(F, Shown);
  findHighestForm(F, Shown);
  F.Files["original" + Original.Format->extension().str()] =
      printCase(Original);
  F.Files["reduced" + Reduced.Format->extension().str()] = printCase(Reduced);
  Lang.write(F, Shown);
  if (SmallSource)
    F.Files["reduced" + SmallSource->Format->extension().str()] =
        printCase(*SmallSource);
  return F;
}
