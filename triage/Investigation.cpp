//===- Investigation.cpp - The work on one failure ------------------------===//

#include "triage/Investigation.h"
#include "program/CaseFile.h"
#include "triage/reduce/ExternalReducers.h"

using namespace dissent;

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
  Lang.reduce(Subject, Blamed, ToolJobs);
  return Why = Lang.describe(Subject, Blamed, /*Reduced=*/!Subject.outOfTime());
}

void Investigation::reduceSource(unsigned ToolJobs) {
  if (!Original.IR || Original.Source.empty())
    return;
  FailingCase OfSource(Tools, Original.clone(), First,
                       wallSeconds() + Subject.secondsLeft());
  reduceWithCVise(OfSource, ToolJobs);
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

/// Which pipelines and releases show the bug.
void Investigation::survey(Finding &F, const Case &Reduced,
                           ReportInput &Shown) const {
  const Failure &Found = Shown.Found;
  F.Releases[Tools.version()] = "fails";
  if (Found.What == Symptom::Hang)
    return; // Each try would take the whole time limit.

  Shown.DefaultsPass = Found.Where == Stage::Opt;
  for (StringRef Level : {"O2", "O3"}) {
    if (Found.Where != Stage::Opt)
      break;
    Case Copy = Reduced.clone();
    Copy.Options.Passes = ("default<" + Level + ">").str();
    Answer Given = recheck(Found, Copy, Tools);
    Shown.DefaultsPass &= Given.passes();
    if (Given.failure() || Original.Options.pipeline() == Copy.Options.Passes)
      F.ReachedBy.push_back("-" + Level.str());
  }
  // A plugin is built for one release.
  for (unsigned Release : Compiler::installedReleases())
    if (Release != Tools.release() && Tools.options().Plugins.empty())
      if (std::optional<Compiler> Other = expectedToOptional(
              Compiler::open({utostr(Release), {}, Tools.options().Timeout}))) {
        Answer Given = recheck(Found, Reduced, *Other);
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
  if (Like.Where == Stage::Frontend) {
    Copy.IR.reset();
  } else {
    Copy.dropSource();
    std::optional<Case> Read =
        expectedToOptional(parseCase(printCase(Copy), "reduced.ll"));
    if (!Read)
      return std::nullopt;
    Copy = std::move(*Read);
  }
  // The tools may lack the sanitizer that we have.
  Compiler Fresh =
      needsSanitizer(Like.Signature) ? Tools : Tools.throughTools();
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

std::optional<Finding> Investigation::finish(bool WithFiles) {
  std::optional<Confirmed> Seen =
      confirm(Tools, Subject.current(), Subject.failure());
  if (!Seen)
    Seen = confirm(Tools, Original, First);
  if (!Seen)
    return std::nullopt;
  auto &[Reduced, Found, Optimized] = *Seen;
  Finding F{.Id = findingId(Why),
            .VerdictName = name(Found.verdict()).str(),
            .StageName = name(Found.Where).str(),
            .SymptomName = name(Found.What).str(),
            .OracleName = Found.By->Name.str(),
            .WhyNoCulprit = Blamed.WhyUnknown,
            .Doubt = Found.Doubt,
            .Why = Why,
            .Part = Blamed.Part,
            .Instructions = Reduced.size(),
            .Version = Tools.version(),
            .Plugins = Tools.options().Plugins,
            .Generator = Original.Generator};
  if (!WithFiles)
    return F;

  ReportInput Shown{Tools, Reduced, Found, Optimized};
  survey(F, Reduced, Shown);
  F.Files["original" + Original.Format->extension().str()] =
      printCase(Original);
  F.Files["reduced" + Reduced.Format->extension().str()] = printCase(Reduced);
  Lang.write(F, Shown);
  if (SmallSource)
    F.Files["reduced" + SmallSource->Format->extension().str()] =
        printCase(*SmallSource);
  return F;
}
