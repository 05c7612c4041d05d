//===- Triage.cpp - From a failure to a finding ---------------------------===//

#include "triage/Triage.h"
#include "generators/FortranCases.h"
#include "program/CaseFile.h"
#include "toolchain/Flang.h"
#include "toolchain/Pipeline.h"
#include "triage/Blame.h"
#include "triage/FortranBlame.h"
#include "triage/FortranReducer.h"
#include "triage/Reducer.h"
#include "triage/Report.h"
#include "triage/ReproScript.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

Triage::Triage(const Toolchain &Tools, const Case &Failing,
               const Failure &Found, double Seconds)
    : Tools(Tools), Original(narrowTo(Failing, Found)), First(Found),
      Subject(Tools, Failing.clone(), Found, wallSeconds() + Seconds),
      Culprit(name(Found.Where)), Why{Culprit, Found.Signature} {}

Cause Triage::describe(bool Reduced) {
  const Failure &Found = Subject.failure();
  const Case &C = Subject.current();
  // Nothing but its text tells a user's program from another.
  if (C.IsFortran)
    return {.Culprit = Culprit,
            .Signature = Found.Signature,
            .Constructs = Tree ? fortran::constructsOf(Tree)
                               : Operations{"source " +
                                            utohexstr(xxh3_64bits(C.Source))}};
  std::string Name = Culprit;
  if (Found.Where == Stage::Codegen)
    Name = C.IR->getTargetTriple().getArchName().str() + "-" + Name;
  std::unique_ptr<Module> After;
  if (Found.isMiscompile() && Found.Where == Stage::Opt) {
    consumeError(parseModule(Subject.optimized(), *C.Context).moveInto(After));
    if (auto Rewrite = Reduced ? findRewrite(Subject, Culprit) : std::nullopt) {
      Cause Step = describeCause(Name, Found, Rewrite->first.IR.get(),
                                 Rewrite->second.IR.get());
      Cause Whole = describeCause(Name, Found, C.IR.get(), After.get());
      if (Whole.Signature.empty() && Step.Removed.size() + Step.Added.size()) {
        Whole.Removed = Step.Removed;
        Whole.Added = Step.Added;
      }
      return Whole;
    }
  }
  Cause Result = describeCause(Name, Found, C.IR.get(), After.get());
  if (Found.Where == Stage::Codegen && !Found.Pass.empty())
    Result.Signature += " (" + Found.Pass + ")";
  return Result;
}

std::optional<Cause> Triage::blame() {
  // A function may fail only beside the others, through what they let a pass
  // infer.
  if (!Subject.adopt(Original.clone(), Specimen::Related)) {
    if (!First.isMiscompile() || Original.IsFortran ||
        !Subject.adopt(Subject.current().clone(), Specimen::Related))
      return std::nullopt;
    Original = Subject.current().clone();
  }
  if (Original.IsFortran) {
    Tree = regenerate(Original);
    Culprit = blameFortran(Subject);
    return Why = describe(/*Reduced=*/false);
  }
  if (Subject.failure().Where != Stage::Frontend) {
    isolateFunction(Subject);
    // Bisecting a pipeline is much quicker once few functions are left.
    if (!Subject.failure().isMiscompile() &&
        Subject.failure().What != Symptom::Hang)
      removeFunctions(Subject);
  }
  Culprit = blamePass(Subject);
  return Why = describe(/*Reduced=*/false);
}

Cause Triage::reduce() {
  if (Original.IsFortran) {
    if (Tree)
      Tree = reduceFortran(Subject, Tree);
    if (Tree && !Subject.outOfTime())
      Culprit = blameFortran(Subject);
    return Why = describe(/*Reduced=*/true);
  }
  reduceOptions(Subject);
  if (Subject.failure().Where == Stage::Frontend)
    return Why;
  isolateFunction(Subject);
  // A smaller case may fail in a single pass where the larger did not.
  for (std::string Before;
       Before != Subject.current().Options.Passes && !Subject.outOfTime();) {
    reducePipeline(Subject);
    Before = Subject.current().Options.Passes;
    reduceModule(Subject);
    if (!Subject.outOfTime() && parsePipeline(Before).size() != 1)
      Culprit = blamePass(Subject);
  }
  reduceOptions(Subject);
  if (Subject.outOfTime())
    return Why = describe(/*Reduced=*/false);
  if (Culprit == "polly")
    Part = blamePollyPhases(Subject);
  else if (Subject.failure().Where == Stage::Codegen)
    Part = blameMachinePass(Subject);
  return Why = describe(/*Reduced=*/true);
}

Verdict dissent::retry(const Toolchain &Tools, const Case &C,
                       const Failure &Like) {
  Case Copy = C.clone();
  JudgeOptions Options = JudgeOptions::toRepeat(Like, Effort::thorough());
  if (Like.Where == Stage::Frontend)
    Copy.IR.reset();
  Judgement Result = Like.isMiscompile() || !Copy.IR
                         ? judge(Tools, Copy, Options)
                         : judge(Tools, Copy, {}, Options);
  if (const Failure *Found = Result.failure())
    return Found->verdict();
  // For a crash, compiling is all that counts.
  return Like.isMiscompile() ? Result.verdict()
         : Result.Rejected   ? Verdict::Unsupported
                             : Verdict::Agree;
}

bool Triage::failsWith(const Toolchain &Other) const {
  return isFinding(retry(Other, Subject.current(), Subject.failure()));
}

bool Triage::isOutsideDefaults() const {
  if (Subject.failure().Where != Stage::Opt)
    return false;
  std::optional<std::string> Default =
      expectedToOptional(Tools.expandPipeline({}));
  return Default &&
         none_of(parsePipeline(*Default), [&](const PipelineStep &Step) {
           return Step.name() == Culprit;
         });
}

/// Which pipelines and releases show the bug.
void Triage::survey(Finding &F, const Case &Reduced,
                    const Toolchain *Baseline) {
  const Failure &Found = Subject.failure();
  F.Releases[Tools.version()] = "fails";
  if (Found.What == Symptom::Hang)
    return; // Each try would take the whole time limit.
  for (StringRef Level : {"O2", "O3"}) {
    auto Reaches = [&](const Case &C) {
      Case Copy = C.clone();
      Copy.Options.Passes = ("default<" + Level + ">").str();
      return isFinding(retry(Tools, Copy, Found));
    };
    if (Found.Where == Stage::Opt &&
        (Reaches(Reduced) ||
         Original.Options.pipeline() == ("default<" + Level + ">").str()))
      F.ReachedBy.push_back("-" + Level.str());
  }
  auto Word = [](Verdict V) {
    return isFinding(V)          ? "fails"
           : V == Verdict::Agree ? "passes"
                                 : "cannot run";
  };
  // A plugin is built for one release.
  for (unsigned Release : Toolchain::installedReleases())
    if (Release != Tools.release() && Tools.options().Plugins.empty())
      if (std::optional<Toolchain> Other = expectedToOptional(
              Toolchain::open({utostr(Release), {}, Tools.options().Timeout})))
        F.Releases[Other->version()] = Word(retry(*Other, Reduced, Found));
  if (!Baseline)
    return;
  // An old bug that a new pipeline merely reaches is no regression. Nor is one
  // whose reduced form slipped past the baseline.
  Verdict Before = retry(*Baseline, Reduced, Found);
  F.Baseline = isFinding(Before) || isFinding(retry(*Baseline, Original, First))
                   ? PreExisting
                   : Regression;
}

/// \p C as a user would get it from its file, if it then still fails.
static std::optional<std::pair<Case, Judgement>>
confirm(const Toolchain &Tools, const Case &C, const Failure &Like) {
  Case Copy = C.clone();
  if (Like.Where == Stage::Frontend) {
    Copy.IR.reset();
  } else {
    Copy.Source.clear();
    std::optional<Case> Read =
        expectedToOptional(parseCase(printCase(Copy), "reduced.ll"));
    if (!Read)
      return std::nullopt;
    Copy = std::move(*Read);
  }
  JudgeOptions Options = JudgeOptions::toRepeat(Like, Effort::thorough());
  Options.OtherOpinions = true;
  bool HasTools = !Tools.tool("opt").empty() && !Tools.tool("llc").empty();
  // The tools may lack the sanitizer that we have.
  Toolchain Fresh = HasTools && !needsSanitizer(Like.Signature)
                        ? Tools.throughTools()
                        : Tools;
  if (Like.What == Symptom::Hang)
    Fresh = Fresh.withTimeout(Tools.options().Timeout * HangRetryFactor);
  Judgement Result = Like.isMiscompile() || !Copy.IR
                         ? judge(Fresh, Copy, Options)
                         : judge(Fresh, Copy, {}, Options);
  erase_if(Result.Failures, [&](const Failure &Found) {
    return Found.Where != Like.Where || Found.verdict() != Like.verdict();
  });
  if (Result.Failures.empty())
    return std::nullopt;
  return std::pair(std::move(Copy), std::move(Result));
}

std::optional<Finding> Triage::finish(const Toolchain *Baseline) {
  auto Confirmed = confirm(Tools, Subject.current(), Subject.failure());
  if (!Confirmed)
    Confirmed = confirm(Tools, Original, First);
  if (!Confirmed)
    return std::nullopt;
  auto &[Reduced, Result] = *Confirmed;
  const Failure &Found = *Result.failure();

  Finding F{.Id = findingId(Why),
            .VerdictName = name(Found.verdict()).str(),
            .StageName = name(Found.Where).str(),
            .SymptomName = name(Found.What).str(),
            .Doubt = Found.Doubt,
            .Why = Why,
            .Part = Part,
            .Instructions = Reduced.size(),
            .Version = Tools.version(),
            .Plugins = Tools.options().Plugins,
            .Pipeline = Reduced.IsFortran ? describeFlangSetup(Reduced.Options)
                                          : Reduced.Options.pipeline(),
            .Generator = Original.Generator};
  F.Title = writeTitle(F, Found);
  survey(F, Reduced, Baseline);

  F.Files["original" + Original.extension().str()] = printCase(Original);
  F.Files["reduced" + Reduced.extension().str()] = printCase(Reduced);
  std::unique_ptr<Module> Optimized;
  if (Found.isMiscompile() && Found.Where == Stage::Opt)
    consumeError(
        parseModule(Result.Optimized, *Reduced.Context).moveInto(Optimized));
  if (Optimized)
    F.Files["optimized.ll"] = printModule(*Optimized);
  Exhibit Shown{Tools, Reduced, Found, Optimized.get(), isOutsideDefaults()};
  F.Files["report.md"] = writeReport(F, Shown);
  if (Reduced.IR)
    F.Files["test.ll"] = writeLitTest(Shown);
  F.Files["repro.sh"] =
      writeReproScript(Tools, Reduced, Found, F.reducedName());
  return F;
}
