//===- Fuzz.cpp - dissent fuzz --------------------------------------------===//

#include "cli/Common.h"
#include "cli/PatchAccount.h"
#include "fuzzers/campaign/Campaign.h"
#include "fuzzers/campaign/Outcome.h"
#include "fuzzers/campaign/directed/Focus.h"
#include "generators/Generator.h"
#include "oracles/engines/KnownAnswer.h"
#include "program/Targets.h"
#include "toolchain/Emulation.h"
#include "toolchain/Native.h"
#include "toolchain/SourceTree.h"
#include "triage/store/CampaignFolder.h"
#include "triage/store/Store.h"
#include "llvm/TargetParser/Host.h"

#include <random>

using namespace dissent;

/// Generated programs are small, so a compiler this slow on them has hung.
static constexpr double DefaultTimeout = 5;
static constexpr double DefaultSolverSeconds = 0.05;
static constexpr double LogInterval = 10;

static unsigned parseShard(StringRef Text) {
  unsigned Index = 0, Count = 0;
  auto [First, Second] = Text.split('/');
  // Both 0/N to N-1/N and 1/N to N/N are in use, and either works.
  if (!Text.empty() &&
      (!to_integer(First, Index, 10) || !to_integer(Second, Count, 10) ||
       !Count || Index > Count))
    giveUp("--shard takes I/N with I at most N, not '" + Text + "'");
  return Index;
}

/// Tries each engine that the campaign will use, and finds its other machines.
static void testEngines(CampaignPlan &Plan) {
  if (Plan.OptimizerOnly || !Plan.Tools.can(Capability::GenerateCode))
    return;
  Triple Own(Triple::normalize(
      Plan.Fixed.Triple.empty() ? sys::getProcessTriple() : Plan.Fixed.Triple));
  for (const Oracle *Engine : {&NativeOracle, &JitOracle})
    if (whyNotRunnable(Own).empty() &&
        (Engine == &NativeOracle ||
         (isHost(Own) && Plan.Tools.can(Capability::Jit))))
      if (std::optional<Unknown> Fault =
              findEngineFault(*Engine, Plan.Tools, Own);
          Fault && Fault->Why == Drop::MachineFault)
        giveUp(Fault->Detail + "\nMend that, or give --optimizer-only.");
  if (std::string Missing =
          isHost(Own) ? findMissingFeature(Plan.Fixed.CPU, Plan.Fixed.Features)
                      : "";
      !Missing.empty())
    giveUp("this machine lacks the CPU feature " + Missing +
           ", so no code could run; give --optimizer-only");
  // Options and passes that the user gives are meant for one target.
  if (Plan.Fixed != Setup())
    return;
  for (const TargetRow &Row : allTargets()) {
    Triple Target(Row.TripleName);
    if (isHost(Target) || !Row.IsUsual || !Plan.hasBackEnd(Target) ||
        !whyNotRunnable(Target).empty())
      continue;
    if (std::optional<Unknown> Fault =
            findEngineFault(NativeOracle, Plan.Tools, Target))
      errs() << "dissent: warning: leaving out a target: " << Fault->Detail
             << '\n';
    else
      Plan.Emulated.push_back(Row.TripleName);
  }
}

static CampaignPlan makePlan(const CommandLine &Given) {
  CampaignPlan Plan{.Tools = asChange(Given, compilerOf(Given, DefaultTimeout)),
                    .Fixed = setupOf(Given),
                    .Folder = Given.Output,
                    .Known = knownOf(Given),
                    .Seconds =
                        parseSeconds(Given.Time, Given.Cases ? INFINITY : 60),
                    .Cases = Given.Cases,
                    .Jobs = jobsOf(Given),
                    .Seed = Given.Seed.value_or(std::random_device()()),
                    .Shard = parseShard(Given.Shard),
                    .OptimizerOnly = Given.OptimizerOnly};
  Plan.Purpose = !Given.Focus.empty()         ? Aim::NamedFocus
                 : Plan.testsAChange()        ? Aim::Change
                 : !Plan.Fixed.Passes.empty() ? Aim::GivenPasses
                                              : Aim::AllOfLLVM;
  require(Plan.Tools.validate(Plan.Fixed, Plan.Fixed.Triple));
  if (Plan.hasNamedBaseline())
    if (Error E = Plan.Tools.baseline()->Tools.validate(Plan.Fixed,
                                                        Plan.Fixed.Triple))
      giveUp("the baseline refuses the options: " + toString(std::move(E)));
  Plan.Corpus = corpusOf(Given);
  Flags Names = Given.Generators;
  if (!Given.Project.empty()) {
    double Start = wallSeconds();
    append_range(Plan.Corpus, seedsOfProject(Given, Start + Plan.Seconds / 2));
    Plan.Seconds -= wallSeconds() - Start;
    if (Names.empty())
      Names = {"mutate"};
  }
  if (Given.HeapPercent)
    Plan.HeapShare = *Given.HeapPercent / 200.0;
  Plan.SolverSeconds = solverSecondsOf(Given, DefaultSolverSeconds);
  Generator Probe(Plan.Tools, Plan.Fixed, Plan.oldestRelease());
  for (const std::string &Name : Names) {
    Plan.Generators.push_back(require(findGenerator(Name)));
    require(Plan.Generators.back()->Check(Probe));
  }
  for (const GeneratorRow &Row : allGenerators())
    if (Names.empty() && (Row.GivesIR || !Plan.OptimizerOnly) &&
        !errorToBool(Row.Check(Probe)))
      Plan.Generators.push_back(&Row);
  testEngines(Plan);
  return Plan;
}

/// The user's corpus, or else the tests in the patched LLVM's source.
static Flags findTests(const CampaignPlan &Plan) {
  Flags Paths = Plan.Corpus;
  if (Paths.empty() && Plan.Goal) {
    std::string Tree = findSourceTree(Plan.Tools, "test/Transforms");
    if (Tree.empty()) {
      outs() << "LLVM's tests were not found. To start from them, give "
                "--corpus llvm/test/Transforms.\n";
      return {};
    }
    outs() << "Starting from the tests in " << Tree << "/test.\n";
    Paths = listTests(Tree, Plan.Tools);
  }
  erase_if(Paths, [](StringRef Path) { return !Path.ends_with(".ll"); });
  return Paths;
}

static std::string statusLine(const Stats &Run, double Elapsed) {
  return formatv(
      "{0,5:f0}s  {1:f0} functions ({2:f0}/s)  {3:f0} failures  {4} findings  "
      "{5} known  {6:f0} blocks",
      Elapsed, Run.get("functions"), Run.get("functions") / Elapsed,
      Run.get("verdicts/mismatch") + Run.get("verdicts/crash") +
          Run.get("verdicts/hang"),
      Run.group("found").size(), Run.group("known").size(), Run.get("blocks"));
}

/// What ran, and beside it all that did not.
static void printAccount(const CampaignResult &Result) {
  const Stats &Run = Result.Counters;
  outs() << formatv("Of {0:f0} functions, the passes changed {1:f0}",
                    Run.get("functions"), Run.get("changed"));
  for (const auto &[Engine, Count] : Run.group("engines"))
    outs() << formatv("; {0} ran {1:f0}", Engine, Count);
  outs() << ".\n";
  bool First = true;
  for (const DropRow &Row : allDrops()) {
    double Count = Run.get("dropped/" + Row.Key);
    if (!Count)
      continue;
    const std::string &Example = Result.Examples.at(Row.Why);
    outs() << (std::exchange(First, false)
                   ? "Left unjudged, wholly or by some oracle:\n"
                   : "")
           << formatv("{0,8:f0}  {1,-18} {2}\n", Count, Row.Key, Row.Meaning);
    if (!Example.empty())
      outs() << indent(29) << "first: " << Example << '\n';
  }
}

static void printCaveats(const CampaignPlan &Plan, const Stats &Run,
                         ArrayRef<Finding> Findings) {
  if (!Plan.Fixed.Passes.empty() && Plan.Fixed.Passes != "verify" &&
      !Run.get("changed") && Run.get("compiled"))
    errs() << "dissent: warning: the passes changed nothing, so this run says "
              "nothing about them\n";
  if (double Count = Run.get("dropped/refused"))
    errs() << formatv("dissent: warning: the compiler refused the pipeline or "
                      "the options of {0:f0} function(s)\n",
                      Count);
  printPatchAccount(Plan, Run);
  if (double Count = Run.get("unreadable"))
    errs() << formatv("dissent: warning: LLVM {0} wrote IR that the linked "
                      "LLVM cannot read in "
                      "{1:f0} cases; only compiled code judged those\n",
                      Plan.Tools.version(), Count);
  size_t Waiting = listFolder(Plan.Folder + "/pending").size(),
         Unfinished = count_if(Findings, std::mem_fn(&Finding::IsUnfinished));
  if (Waiting || Unfinished)
    outs() << formatv(
        "{0} failure(s) wait in pending/, and {1} finding(s) for their cure "
        "and "
        "rank. The next run goes on with them; one with --cases 0 does nothing "
        "else.\n",
        Waiting, Unfinished);
}

int dissent::fuzzCommand(const CommandLine &Given) {
  double Start = wallSeconds();
  CampaignPlan Plan = makePlan(Given);
  std::unique_ptr<Coverage> Probe;
  if (Given.Coverage != "off")
    if (Error E = Coverage::open(Plan.Tools).moveInto(Probe))
      outs() << "Running unguided: " << toString(std::move(E)) << ".\n";
  Plan.Probe = Probe.get();
  Plan.Guided = Probe && Given.Coverage == "guide";
  std::optional<Focus> Goal;
  if (Plan.testsAChange() || !Given.Focus.empty())
    if (Error E =
            Probe ? Focus::find(Plan.Tools, *Probe, Given.Focus).moveInto(Goal)
                  : failure("that takes coverage of the compiler")) {
      if (!Given.Focus.empty())
        giveUp("--focus: " + toString(std::move(E)));
      outs() << "Not steering towards the change: " << toString(std::move(E))
             << ".\n";
    }
  Plan.Goal = Goal ? &*Goal : nullptr;
  if (Plan.triesNeighbours())
    Plan.Tests = findTests(Plan);
  outs() << formatv("Fuzzing LLVM {0} for {1} with {2} job(s), seed {3}.\n",
                    Plan.Tools.version(),
                    Plan.Cases ? utostr(*Plan.Cases) + " cases"
                               : formatv("{0:f0}s", Plan.Seconds).str(),
                    Plan.Jobs, Plan.Seed);
  catchInterrupts();
  bool Live = outs().is_displayed();
  double LastLogged = 0;
  // Starting counts too, but the first index of a build must not take all of a
  // short run.
  Plan.Slack = std::clamp(Plan.Seconds / 20, 1.0, 5.0);
  Plan.Seconds =
      std::max(Start + Plan.Seconds - wallSeconds(), Plan.Seconds / 2);
  CampaignResult Result =
      require(runCampaign(Plan, [&](const Stats &SoFar, double Elapsed) {
        if (Live) {
          outs() << "\r\033[K" << statusLine(SoFar, Elapsed);
        } else if (Elapsed - LastLogged >= LogInterval) {
          outs() << statusLine(SoFar, Elapsed) << '\n';
          LastLogged = Elapsed;
        }
        outs().flush();
      }));
  const Stats &Run = Result.Counters;
  outs() << (Live ? "\r\033[K" : "") << statusLine(Run, wallSeconds() - Start)
         << "\n\n";

  CampaignOutcome Outcome(Plan, Result);
  auto Label = [&](const Finding &F) { return Outcome.stateOf(F); };
  auto IsOld = [](const Finding &F) { return F.Baseline == PreExisting; };
  std::vector<Finding> Own, Old;
  std::ranges::partition_copy(Outcome.Findings, std::back_inserter(Old),
                              std::back_inserter(Own), IsOld);
  printFindings(Own, Label);
  if (!Old.empty())
    outs() << (Own.empty() ? "" : "\n")
           << "These also show without the change, and fail no run:\n";
  printFindings(Old, Label);
  outs() << (Outcome.Findings.empty()
                 ? "No findings.\n"
                 : "\nEach has a report.md in " + Plan.Folder + "/findings.\n");
  printAccount(Result);
  flushOutput();
  if (!interrupted() && Outcome.Damaged.empty())
    endReporting(Plan.Folder);
  printCaveats(Plan, Run, Outcome.Findings);
  return require(Outcome.isRed());
}
