//===- Reduce.cpp - dissent reduce ----------------------------------------===//

#include "cli/Common.h"
#include "fuzzers/libfuzzer/FuzzTarget.h"
#include "languages/c/CrashScript.h"
#include "program/CaseFile.h"
#include "toolchain/process/Sweeper.h"
#include "triage/reduce/ExternalReducers.h"
#include "triage/store/Store.h"

#include <csignal>
#include <unistd.h>

using namespace dissent;

static constexpr double DefaultSeconds = 240;

/// Loads IR that only the tested LLVM reads, by letting that LLVM reduce it
/// until ours can.
static Expected<Case> loadThroughReduction(const CommandLine &Given,
                                           const Compiler &Tools,
                                           double Seconds) {
  const std::string &Path = Given.Paths.front(), &Folder = Given.Output;
  Setup How = setupOf(Given);
  Expected<Case> C = programOf(Given, Given.Paths, Tools);
  if (C || Tools.can(Capability::SameIR) || formatOfFile(Path) != &irFormat())
    return C;
  std::optional<std::string> Contents = expectedToOptional(readFile(Path));
  std::optional<std::string> Smaller =
      Contents ? reduceUnreadable(Tools, *Contents, How, jobsOf(Given), Seconds)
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
  // libFuzzer's first inputs are blank, and so parse as an empty module.
  if (!StringRef(Bytes).trim().empty() &&
      !errorToBool(parseCase(Bytes, Path).takeError()))
    return std::nullopt;
  for (const FuzzTarget &Target : allFuzzTargets()) {
    Case C = InputCodec(Target, Tools, How).decode(Bytes);
    if (Trial Run(Tools, C, Target.options(/*OnOtherHeap=*/true));
        languageOf(C).judge(Run).failure())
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
  stopSweeper();
  execv(Program.c_str(), Given.Words);
}

/// Asks ever more oracles, until one finds a failure beyond doubt. The first
/// show most failures, and are quick on a huge module.
static Judgement findFailure(const Compiler &Tools, Case &C, const Setup &Given,
                             double SolverSeconds) {
  const Language &Lang = languageOf(C);
  JudgeOptions Options{.MustJudge = stagesAskedAbout(Given, C),
                       .Searches = SearchLimits::thorough(SolverSeconds),
                       .Piecewise = true};
  Trial Run(Tools, C, Options);
  // A failure of one function makes a better report than one of a whole build.
  for (const Oracle *Next :
       make_filter_range(Lang.oracles(), [&](const Oracle *Row) {
         return !Row->IsWeak && isAskedOf(*Row, Tools);
       }))
    for (const Ruling &Own : make_second_range(Run.ask(*Next).Rulings))
      if (Own.Found && (Own.Found->Doubt.empty() || !Own.Found->isMiscompile()))
        return {.Failures = {*Own.Found}};
  Run.alsoAsk(Lang.oracles());
  Judgement Result = Lang.judge(Run);
  if (std::optional<Unknown> Fault = Result.ourFault();
      Fault && Fault->Why == Drop::DiffersFromItself && !Result.failure())
    giveUp(Fault->Detail);
  Result.Opinions.clear();
  return Result;
}

/// It also keeps the best case so far at \p Checkpoint, plus its extension.
static auto showProgress(const std::string &Checkpoint) {
  return [Start = wallSeconds(), Last = 0.0, NextSave = 0.0,
          Checkpoint](const Case &C, StringRef Step) mutable {
    // Printing a large module takes longer than most steps.
    if (double Now = wallSeconds(); !C.Source.empty() || Now > NextSave) {
      require(writeFile(Checkpoint + C.Format->extension(), printCase(C)));
      NextSave = Now + 20 * (wallSeconds() - Now);
    }
    bool Live = errs().is_displayed();
    double Elapsed = wallSeconds() - Start;
    if (Elapsed - Last < (Live ? 0.1 : 5) && !Step.starts_with("starting"))
      return;
    Last = Elapsed;
    errs() << (Live ? "\r\033[K" : "")
           << formatv("{0,4:f0}s  {1} {2} left ({3})", Elapsed,
                      C.Source.empty() ? C.size() : count(C.Source, '\n'),
                      C.Source.empty() ? "instructions" : "lines", Step)
           << (Live ? "\r" : "\n");
  };
}

int dissent::reduceCommand(const CommandLine &Given) {
  const std::string &Path = Given.Paths.front();
  double Deadline = wallSeconds() + parseSeconds(Given.Time, DefaultSeconds);
  unsigned Jobs = jobsOf(Given);
  Compiler Tools = asChange(Given, compilerOf(Given));
  Setup How = setupOf(Given);
  std::optional<Case> Artifact = loadArtifact(Path, How, Tools);
  Case C = Artifact ? std::move(*Artifact)
           : StringRef(Path).ends_with(".sh")
               ? require(loadCrashScript(Path, How, Tools))
               : require(loadThroughReduction(
                     Given, Tools, (Deadline - wallSeconds()) * 0.8));
  languageOf(C).takeInHeaders(C, Tools);
  std::vector<Finding> Known = knownOf(Given);
  if (C.IR)
    require(checkSpelling(Tools, C.Options, C.IR->getTargetTriple().str()));
  require(makeFolder(Given.Output + "/findings"));
  // Nothing has been learned yet that could be lost.
  if (!Given.Time.empty()) {
    std::signal(SIGALRM, [](int) {
      constexpr StringLiteral Text =
          "dissent: time ran out before anything failed; for a hang, give a "
          "short --timeout\n";
      std::ignore = write(STDERR_FILENO, Text.data(), Text.size());
      std::_Exit(CannotTell);
    });
    alarm(unsigned(std::max(Deadline - wallSeconds(), 0.0)) + 2);
  }
  double Start = wallSeconds();
  Judgement Result = findFailure(
      Tools, C, How,
      solverSecondsOf(Given, SearchLimits::thorough().SolverSeconds));
  alarm(0);
  if (!Result.failure()) {
    if (Tools.can(Capability::OurSanitizers) && Path != "-" && C.IR &&
        !C.Generator.empty())
      retrySanitized(Given);
    errs() << "dissent: nothing to reduce: the verdict is "
           << name(Result.verdict()) << (Result.reason().empty() ? "" : ": ")
           << Result.reason() << '\n';
    return Result.verdict() == Verdict::Agree ? UsageError : CannotTell;
  }

  double JudgingSeconds = wallSeconds() - Start;
  // A finding holds one file.
  if (!C.Companions.empty()) {
    if (Result.failure()->needsSourceOf(C))
      giveUp("only the driver's own build of these files fails; join them into "
             "one, or use `dissent isolate`");
    C.dropSource();
  }
  catchInterrupts();
  const Language &Lang = languageOf(C);
  std::string Checkpoint =
      Given.Output + "/reducing-" +
      fingerprint(C.Source.empty() ? C.clone() : C.withSource(C.Source));
  std::optional<Case> Resumed =
      expectedToOptional(readCase(Checkpoint + C.Format->extension().str()));
  // Confirming the result, on each release, comes after the reduction.
  double Left = Deadline - wallSeconds();
  Triage Findings({}, reproducerFor(How), Given.Output);
  Admission Stored =
      Findings.admit(Lang, incidentOf(Tools, C, *Result.failure()),
                     {.Seconds = Left - std::min(Left / 2, 4 * JudgingSeconds),
                      .AlwaysReports = true,
                      .ToolJobs = Jobs,
                      .ReducesSource = Given.ReduceSource ||
                                       (C.Generator.empty() &&
                                        Result.failure()->isMiscompile()),
                      .SourceGetsCVise = Given.ReduceSource,
                      .Resumed = Resumed ? &*Resumed : nullptr,
                      .Progress = showProgress(Checkpoint)});
  if (Stored.Is == Admission::Dropped)
    giveUp(Stored.WhyDropped->Detail);
  if (Stored.IsRough)
    errs() << "Stopped early; keeping the smallest case so far."
           << (C.Source.empty() ? "\n"
                                : " The same command goes on from there.\n");
  for (const CaseFormat &Format : allFormats())
    if (!Stored.IsRough || &Format == &irFormat())
      std::ignore = sys::fs::remove(Checkpoint + Format.extension());
  Triage Accepted(Known, reproducerFor(How));
  Case Reduced;
  Answer Now = Known.empty() ? Passes()
                             : recheckFinding(*Stored.Bug, {}, Tools, Reduced);
  bool IsKnown =
      Now.failure() &&
      findExcuse(compilerOf(Given), &Accepted, Reduced, *Now.failure()).Is ==
          Excuse::Excused;
  printFindings(*Stored.Bug, [&](const Finding &F) {
    return IsKnown ? "known" : F.state({});
  });
  outs() << "\nThe report is " << Store::at(Given.Output).pathOf(Stored.Bug->Id)
         << "/report.md\n";
  return 0;
}
