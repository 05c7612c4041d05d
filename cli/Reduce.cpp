//===- Reduce.cpp - dissent reduce ----------------------------------------===//

#include "cli/Common.h"
#include "fuzzers/FuzzTarget.h"
#include "languages/c/CrashScript.h"
#include "program/CaseFile.h"
#include "triage/reduce/ExternalReducers.h"
#include "triage/store/Store.h"

#include <unistd.h>

using namespace dissent;

static constexpr double DefaultSeconds = 240;

/// Loads IR that only the tested LLVM reads, by letting that LLVM reduce it
/// until ours can.
static Expected<Case> loadThroughReduction(const std::string &Path,
                                           const Setup &How,
                                           const Compiler &Tools, unsigned Jobs,
                                           double Seconds,
                                           const std::string &Folder) {
  Expected<Case> C = loadCase(Path, How, Tools);
  if (C || Tools.can(Capability::InProcess) ||
      formatOfFile(Path) != &irFormat())
    return C;
  std::optional<std::string> Contents = expectedToOptional(readFile(Path));
  std::optional<std::string> Smaller =
      Contents ? reduceUnreadable(Tools, *Contents, How, Jobs, Seconds)
               : std::nullopt;
  if (!Smaller)
    return C;
  consumeError(C.takeError());
  C = parseCase(*Smaller, Path);
  if (C) {
    C->Options = How;
    return C;
  }
  consumeError(C.takeError());
  require(makeFolder(Folder));
  require(writeFile(Folder + "/reduced.ll", *Smaller));
  outs() << "Wrote " << Folder
         << "/reduced.ll. It holds IR that the linked LLVM cannot "
         << "read, so there is no report.\n";
  outs().flush();
  std::_Exit(0);
}

/// What the libFuzzer artifact at \p Path decodes to in the first target that
/// fails on it. Nothing if it is a program's file.
static std::optional<Case>
loadArtifact(const std::string &Path, const Setup &How, const Compiler &Tools) {
  if (Path == "-" || sys::path::has_extension(Path))
    return std::nullopt;
  if (sys::fs::exists(Path + ".ll"))
    return require(loadCase(Path + ".ll", How, Tools));
  std::string Bytes = require(readFile(Path));
  if (!errorToBool(parseCase(Bytes, Path).takeError()))
    return std::nullopt;
  for (const FuzzTarget &Target : allFuzzTargets()) {
    Case C = InputCodec(Target, Tools, How).decode(Bytes);
    if (Trial Run(Tools, C, Target.Options); languageOf(C).judge(Run).failure())
      return C;
  }
  return std::nullopt;
}

/// Becomes the sanitized build of this program, if `make fuzzers` has made one.
static void retrySanitized(const CommandLine &Given) {
  std::string Program =
      (sys::path::parent_path(sys::fs::getMainExecutable(nullptr, nullptr)) +
       "/../fuzzers/dissent")
          .str();
  if (IsSanitized || !sys::fs::can_execute(Program))
    return;
  errs() << "It does not fail here; trying under the sanitizers.\n";
  execv(Program.c_str(), Given.Words);
}

/// Asks ever more oracles, until one finds a failure beyond doubt. The first
/// show most failures, and are quick on a huge module.
static Judgement findFailure(const Compiler &Tools, Case &C, const Setup &Given,
                             double SolverSeconds) {
  const Language &Lang = languageOf(C);
  JudgeOptions Options{.MustJudge = stagesAskedAbout(Given, C),
                       .Searches = SearchLimits::thorough(SolverSeconds)};
  Trial Run(Tools, C, Options);
  for (const Oracle *Next : Lang.oracles())
    for (const Ruling &Own : make_second_range(Run.ask(*Next).Rulings))
      if (Own.Found && (Own.Found->Doubt.empty() || !Own.Found->isMiscompile()))
        return {.Failures = {*Own.Found}};
  Run.alsoAsk(Lang.oracles());
  Judgement Result = Lang.judge(Run);
  Result.Opinions.clear();
  return Result;
}

static auto showProgress() {
  return [Start = wallSeconds(), Last = 0.0](const Case &C,
                                             StringRef Step) mutable {
    bool Live = errs().is_displayed();
    double Elapsed = wallSeconds() - Start;
    if (Elapsed - Last < (Live ? 0.1 : 5))
      return;
    Last = Elapsed;
    errs() << (Live ? "\r\033[K" : "")
           << formatv("{0,4:f0}s  {1} {2} left ({3})", Elapsed, C.size(),
                      C.IR ? "instructions" : "lines", Step)
           << (Live ? "\r" : "\n");
  };
}

int dissent::reduceCommand(const CommandLine &Given) {
  const std::string &Path = Given.Paths.front();
  double Deadline = wallSeconds() + parseSeconds(Given.Time, DefaultSeconds);
  unsigned Jobs = jobsOf(Given);
  Compiler Tools = compilerOf(Given);
  Setup How = setupOf(Given);
  std::optional<Case> Artifact = loadArtifact(Path, How, Tools);
  Case C = Artifact ? std::move(*Artifact)
           : StringRef(Path).ends_with(".sh")
               ? require(loadCrashScript(Path, How, Tools))
               : require(loadThroughReduction(Path, How, Tools, Jobs,
                                              (Deadline - wallSeconds()) * 0.8,
                                              Given.Output));
  std::optional<Compiler> Baseline = baselineOf(Given, Tools);
  std::vector<Finding> Known = knownOf(Given);
  if (C.IR)
    require(checkSpelling(Tools, C.Options, C.IR->getTargetTriple().str()));
  require(makeFolder(Given.Output + "/findings"));
  Judgement Result = findFailure(
      Tools, C, How,
      solverSecondsOf(Given, SearchLimits::thorough().SolverSeconds));
  if (!Result.failure()) {
    if (Tools.can(Capability::InProcess) && Path != "-" && C.IR &&
        !C.Generator.empty())
      retrySanitized(Given);
    errs() << "dissent: nothing to reduce: the verdict is "
           << name(Result.verdict()) << (Result.reason().empty() ? "" : ": ")
           << Result.reason() << '\n';
    return Result.verdict() == Verdict::Agree ? UsageError : CannotTell;
  }

  catchInterrupts();
  const Language &Lang = languageOf(C);
  if (!C.IR && Result.failure()->isMiscompile() && Lang.parts(C).empty())
    errs() << "Wrong code in such a program is blamed, but not reduced: "
              "nothing could vouch for a smaller one.\n";
  Triage Findings({}, reproducerFor(How), Given.Output);
  Admission Stored = Findings.admit(Lang, Tools, C, *Result.failure(),
                                    {.Seconds = Deadline - wallSeconds(),
                                     .ToolJobs = Jobs,
                                     .ReducesSource = Given.ReduceSource,
                                     .AlwaysReports = true,
                                     .Progress = showProgress()},
                                    Baseline ? &*Baseline : nullptr);
  if (Stored.Is == Admission::Dropped)
    giveUp(Stored.WhyDropped->Detail);
  if (Stored.IsRough)
    errs() << "Stopped early; keeping the smallest case so far.\n";
  Triage Accepted(Known, reproducerFor(How));
  Case Reduced;
  Answer Now = Known.empty() ? Passes()
                             : recheckFinding(*Stored.Bug, {}, Tools, Reduced);
  bool IsKnown =
      Now.failure() &&
      findExcuse(Tools, std::nullopt, &Accepted, Reduced, *Now.failure()).Is ==
          Excuse::Excused;
  printFindings(*Stored.Bug, [&](const Finding &F) {
    return IsKnown ? "known" : F.state({});
  });
  outs() << "\nThe report is " << Store::at(Given.Output).pathOf(Stored.Bug->Id)
         << "/report.md\n";
  return 0;
}
