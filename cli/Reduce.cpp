//===- Reduce.cpp - dissent reduce ----------------------------------------===//

#include "cli/Common.h"
#include "fuzzers/FuzzTarget.h"
#include "generators/FortranCases.h"
#include "program/CaseFile.h"
#include "triage/CrashScript.h"
#include "triage/ExternalReducers.h"
#include "triage/Store.h"
#include "triage/Triage.h"

#include <unistd.h>

using namespace dissent;

static constexpr double DefaultSeconds = 240;
/// llvm-reduce is slow, and rarely improves on a case smaller than this.
static constexpr unsigned SmallEnough = 40;

/// Loads IR that only the tested LLVM reads, by letting that LLVM reduce it
/// until ours can.
static Expected<Case> loadThroughReduction(const std::string &Path,
                                           const Setup &How,
                                           const Toolchain &Tools,
                                           unsigned Jobs, double Seconds,
                                           const std::string &Folder) {
  Expected<Case> C = loadCase(Path, How, Tools);
  if (C || Tools.isLinked())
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
static std::optional<Case> loadArtifact(const std::string &Path,
                                        const Setup &How,
                                        const Toolchain &Tools) {
  if (Path == "-" || sys::path::has_extension(Path))
    return std::nullopt;
  if (sys::fs::exists(Path + ".ll"))
    return require(loadCase(Path + ".ll", How, Tools));
  std::string Bytes = require(readFile(Path));
  if (!errorToBool(parseCase(Bytes, Path).takeError()))
    return std::nullopt;
  for (const FuzzTarget &Target : allFuzzTargets())
    if (Case C = InputCodec(Target, Tools, How).decode(Bytes);
        judge(Tools, C, Target.Oracles).failure())
      return C;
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

/// The optimizer alone shows most failures, and is quick on a huge module.
static Judgement firstFailure(const Toolchain &Tools, Case &C) {
  if (C.IR)
    if (Judgement Result = judge(
            Tools, C, {}, {.Native = false, .Jit = false, .RoundTrip = false});
        Result.failure())
      return Result;
  Judgement Result =
      judge(Tools, C, {.Native = false, .Jit = false, .RoundTrip = false});
  return Result.failure() && Result.failure()->Doubt.empty()
             ? Result
             : judge(Tools, C, {});
}

static void showProgress(Specimen &S) {
  S.Progress = [&S, Start = wallSeconds(), Last = 0.0](StringRef Step) mutable {
    bool Live = errs().is_displayed();
    double Elapsed = wallSeconds() - Start;
    if (Elapsed - Last < (Live ? 0.1 : 5))
      return;
    Last = Elapsed;
    const Case &C = S.current();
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
  Toolchain Tools = toolchainOf(Given);
  Setup How = setupOf(Given);
  std::optional<Case> Artifact = loadArtifact(Path, How, Tools);
  Case C = Artifact ? std::move(*Artifact)
           : StringRef(Path).ends_with(".sh")
               ? require(loadCrashScript(Path, Tools))
               : require(loadThroughReduction(Path, How, Tools, Jobs,
                                              (Deadline - wallSeconds()) * 0.8,
                                              Given.Output));
  std::optional<Toolchain> Baseline = baselineOf(Given, Tools);
  std::vector<Finding> Known = knownOf(Given);
  if (C.IR)
    require(checkSpelling(Tools, C.Options, C.IR->getTargetTriple().str()));
  require(makeFolder(Given.Output + "/findings"));
  Judgement Result = firstFailure(Tools, C);
  // A compiler fails on a batch of Fortran tests as a whole.
  if (Result.failure() && !Result.failure()->isMiscompile() &&
      C.TestSeeds.size() > 1)
    for (uint64_t Seed : std::vector(C.TestSeeds))
      if (Case Alone = fortranBatch(Seed, C.Options);
          isFinding(retry(Tools, Alone, *Result.failure()))) {
        Result = firstFailure(Tools, C = std::move(Alone));
        break;
      }
  if (!Result.failure()) {
    if (Tools.isLinked() && Path != "-" && C.IR && !C.Generator.empty())
      retrySanitized(Given);
    errs() << "dissent: nothing to reduce: the verdict is "
           << name(Result.verdict()) << (Result.reason().empty() ? "" : ": ")
           << Result.reason() << '\n';
    return Result.verdict() == Verdict::Agree ? UsageError : CannotTell;
  }

  catchInterrupts();
  Triage Work(Tools, C, *Result.failure(), Deadline - wallSeconds());
  Specimen &S = Work.specimen();
  showProgress(S);
  if (!Work.blame() && !S.outOfTime())
    giveUp("the failure did not happen a second time");
  // No tool can vouch that a cut leaves Fortran conforming, which wrong code
  // needs.
  bool HasTree = C.IsFortran && regenerate(Work.original());
  if (C.IsFortran && !HasTree && S.failure().isMiscompile())
    errs() << "Wrong code in Fortran that Dissent did not generate is blamed, "
              "but not reduced.\n";
  else if (S.failure().Where == Stage::Frontend && !HasTree)
    reduceWithCVise(S, Jobs);
  Work.reduce();
  if (S.current().size() > SmallEnough && reduceWithLlvmReduce(S, Jobs))
    Work.reduce();
  std::optional<std::string> Source;
  if (Given.ReduceSource && C.IR && !C.Source.empty()) {
    Specimen OfSource(Tools, C.clone(), *Result.failure(), Deadline);
    reduceWithCVise(OfSource, Jobs);
    Source = printCase(OfSource.current());
  }
  if (S.outOfTime())
    errs() << "Stopped early; keeping the smallest case so far.\n";
  clearInterrupt();

  std::optional<Finding> New = Work.finish(Baseline ? &*Baseline : nullptr);
  if (!New)
    giveUp("the failure did not happen again in a fresh process");
  if (Source)
    New->Files["reduced.c"] = *Source;
  Store Findings = Store::at(Given.Output);
  Finding Stored = require(Findings.add(std::move(*New)));
  printFindings(Stored, [&](const Finding &F) { return F.state(Known); });
  outs() << "\nThe report is " << Findings.pathOf(Stored.Id) << "/report.md\n";
  return 0;
}

int dissent::stillFailsCommand(const CommandLine &Given) {
  return require(stillFails(Given.Paths[0], Given.Paths[1])) ? 0 : 1;
}
