//===- Check.cpp - dissent check ------------------------------------------===//

#include "cli/CheckOutput.h"
#include "cli/Progress.h"
#include "toolchain/Driver.h"

using namespace dissent;

/// Whoever turns the solver off is in a hurry, so the functions of a large
/// module share the inputs of a few.
static void shareEffort(JudgeOptions &Options, size_t Functions) {
  constexpr size_t WithFullEffort = 32;
  if (Functions <= WithFullEffort)
    return;
  JudgeOptions Least = JudgeOptions::quick({});
  auto Share = [&](unsigned &Own, unsigned AtLeast) {
    Own = std::max<unsigned>(Own * WithFullEffort / Functions, AtLeast);
  };
  Share(Options.Limits.Inputs, Least.Limits.Inputs);
  Share(Options.Searches.HostileInputs, Least.Searches.HostileInputs);
  Options.Limits.Solver = Least.Limits.Solver;
  Options.Searches.Allowed.Undef = false;
}

static Progress &progress() {
  static Progress Line;
  return Line;
}

/// Cuts \p C down to the functions that --func names.
static Error keepWanted(Case &C, const CommandLine &Given) {
  if (Given.Functions.empty())
    return Error::success();
  if (!C.IR || isLeftToDriver(C))
    return failure("--func takes IR, or source whose options opt can follow");
  Flags Names;
  std::function<bool(StringRef)> IsWanted = functionFilterOf(Given);
  for (const Function &F : *C.IR)
    if (!F.isDeclarationForLinker() && IsWanted(F.getName()))
      Names.push_back(F.getName().str());
  if (Names.empty())
    return failure("--func matches no function");
  C = C.alone(Names);
  return Error::success();
}

int dissent::checkCommand(const CommandLine &Given) {
  if (!Given.Project.empty())
    return checkProjectCommand(Given);
  if (Given.Paths.empty())
    giveUp("FILE is required");
  if (Given.Jobs && !Given.FollowsRunLines)
    giveUp("--jobs requires -p or --run-lines");
  double Deadline = wallSeconds() + parseSeconds(Given.Time, INFINITY);
  progress();
  if (Given.FollowsRunLines)
    return auditCommand(Given);
  Compiler Tools = asChange(Given, compilerOf(Given));
  std::vector<Finding> Known = knownOf(Given);
  Setup How = setupOf(Given);
  Triage Accepted(Known, reproducerFor(How));
  VerdictCounts Counts{};
  Verdict Overall = Verdict::Undefined;
  bool HasError = false, IsOpen = false;
  size_t Programs = Given.LinkFiles ? 1 : Given.Paths.size();
  for (auto [Index, Path] :
       enumerate(ArrayRef(Given.Paths).take_front(Programs))) {
    if (wallSeconds() > Deadline) {
      warn("time ran out before " + Path);
      IsOpen = true;
      continue;
    }
    Expected<Case> C =
        programOf(Given, Given.LinkFiles ? Given.Paths : Flags{Path}, Tools);
    Error Problem = C.takeError();
    if (!Problem)
      Problem = keepWanted(*C, Given);
    if (!Problem && C->IR)
      Problem =
          checkSpelling(Tools, C->Options, C->IR->getTargetTriple().str());
    if (Problem) {
      errs() << "dissent: error: " << toString(std::move(Problem)) << '\n';
      HasError = true;
      continue;
    }

    JudgeOptions Options = fullJudgement(*C, Given.OnOtherHeaps);
    Options.Searches.SolverSeconds =
        solverSecondsOf(Given, Options.Searches.SolverSeconds);
    if (!Options.Searches.SolverSeconds && C->IR)
      shareEffort(Options, C->entries().size());
    Options.Limits.Deadline =
        wallSeconds() + (Deadline - wallSeconds()) / double(Programs - Index);
    Options.Limits.OnFunction = [](StringRef Step, size_t Done, size_t Count) {
      progress().show(formatv("{0}: {1} of {2} functions", Step, Done, Count));
    };
    Options.MustJudge = stagesAskedAbout(How, *C);
    if (!Tools.options().Plugins.empty())
      Options.MustJudge.insert(Stage::Opt);
    Trial Run(Tools, *C, Options);
    Judgement Result = languageOf(*C).judge(Run);
    progress().clear();
    Checked File(Tools, Known.empty() ? nullptr : &Accepted, *C, Result);
    if (const Failure *Found = Known.empty() ? Result.failure() : nullptr)
      if (std::string &Note = File.Excuses[Found - Result.Failures.data()].Text;
          Note.empty())
        Note = recognize(Tools, Accepted, *C, *Found);
    if (std::optional<Unknown> Fault = Result.ourFault();
        Fault && Fault->Why == Drop::DiffersFromItself) {
      errs() << "dissent: error: " << Path << ": " << Fault->Detail << '\n';
      HasError = true;
    }
    ++Counts[size_t(Result.verdict())];
    Overall = std::min(Overall, File.afterExcuses());
    IsOpen |= File.mayRegress();
    if (std::optional<Unknown> Why =
            C->IR ? Run.needOptimizedModule() : std::nullopt;
        Why && Why->Why == Drop::UnreadableOutput)
      errs() << "dissent: warning: " << Why->Detail << '\n';
    printChecked(Path, File, Given.Json);
    outs().flush();
  }
  if (Programs > 1)
    (Given.Json ? errs() : outs()) << "files: " << listCounts(Counts) << '\n';
  return exitStatus(Overall, IsOpen, HasError);
}
