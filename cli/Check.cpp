//===- Check.cpp - dissent check ------------------------------------------===//

#include "cli/CheckOutput.h"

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

int dissent::checkCommand(const CommandLine &Given) {
  if (Given.FollowsRunLines)
    return auditCommand(Given);
  Compiler Tools = asChange(Given, compilerOf(Given));
  std::vector<Finding> Known = knownOf(Given);
  Setup How = setupOf(Given);
  Triage Accepted(Known, reproducerFor(How));
  VerdictCounts Counts{};
  Verdict Overall = Verdict::Undefined;
  bool HasError = false, MayRegress = false;
  size_t Programs = Given.LinkFiles ? 1 : Given.Paths.size();
  for (const std::string &Path : ArrayRef(Given.Paths).take_front(Programs)) {
    Expected<Case> C =
        programOf(Given, Given.LinkFiles ? Given.Paths : Flags{Path}, Tools);
    Error Problem = C.takeError();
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
    Options.MustJudge = stagesAskedAbout(How, *C);
    if (!Tools.options().Plugins.empty())
      Options.MustJudge.insert(Stage::Opt);
    Trial Run(Tools, *C, Options);
    Judgement Result = languageOf(*C).judge(Run);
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
    MayRegress |= File.mayRegress();
    if (std::optional<Unknown> Why =
            C->IR ? Run.needOptimizedModule() : std::nullopt;
        Why && Why->Why == Drop::UnreadableOutput)
      errs() << "dissent: warning: " << Why->Detail << '\n';
    printChecked(Path, File, Given.Json);
    outs().flush();
  }
  if (Programs > 1)
    (Given.Json ? errs() : outs()) << "files: " << listCounts(Counts) << '\n';
  return exitStatus(Overall, MayRegress, HasError);
}
