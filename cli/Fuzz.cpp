//===- Fuzz.cpp - dissent fuzz --------------------------------------------===//

#include "cli/Common.h"
#include "fuzzers/Campaign.h"
#include "generators/FortranCases.h"
#include "generators/Generator.h"
#include "triage/Store.h"

#include <random>

using namespace dissent;

/// Generated programs are small, so a compiler this slow on them has hung.
static constexpr double DefaultTimeout = 5;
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

static CampaignPlan makePlan(const CommandLine &Given) {
  CampaignPlan Plan{.Tools = toolchainOf(Given, DefaultTimeout),
                    .Fixed = setupOf(Given),
                    .Folder = Given.Output,
                    .Generators = Given.Generators,
                    .Known = knownOf(Given),
                    .Seconds = parseSeconds(Given.Time, 60),
                    .Jobs = jobsOf(Given),
                    .Seed = Given.Seed.value_or(std::random_device()()),
                    .Shard = parseShard(Given.Shard),
                    .OptimizerOnly = Given.OptimizerOnly};
  Plan.Baseline = baselineOf(Given, Plan.Tools);
  require(Plan.Tools.validate(Plan.Fixed, Plan.Fixed.Triple));
  if (Plan.Baseline)
    if (Error E = Plan.Baseline->validate(Plan.Fixed, Plan.Fixed.Triple))
      giveUp("the baseline refuses the options: " + toString(std::move(E)));
  if (!Given.Corpus.empty() && (Plan.Corpus = programsIn(Given.Corpus)).empty())
    giveUp("--corpus: there is no .ll, .bc or .c file under " + Given.Corpus);
  Generator Probe(Plan.Tools, Plan.Fixed, Plan.oldestRelease());
  for (const std::string &Name : Plan.Generators)
    require(Probe.check(Name));
  if (Plan.Generators.empty())
    for (StringRef Name : Generator::names())
      if (!errorToBool(Probe.check(Name)) &&
          (Name != FortranGenerator || !Plan.OptimizerOnly))
        Plan.Generators.push_back(Name.str());
  return Plan;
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

static void printCaveats(const CampaignPlan &Plan, const Stats &Run) {
  if (Plan.Baseline)
    outs() << formatv(
        "{0:f0} of {1:f0} cases were compiled differently by the baseline.\n",
        Run.get("baseline/different"), Run.get("baseline/cases"));
  if (Plan.Baseline && !Run.get("baseline/different"))
    errs() << "dissent: warning: no case was compiled differently, so this run "
              "says nothing about the change\n";
  if (double Count = Run.get("unreadable"))
    errs() << formatv("dissent: warning: LLVM {0} wrote IR that the linked "
                      "LLVM cannot read in "
                      "{1:f0} cases; only compiled code judged those\n",
                      Plan.Tools.version(), Count);
  if (size_t Count = listFolder(Plan.Folder + "/pending").size())
    outs() << Count
           << " failure(s) wait in pending/ for the next run to reduce them.\n";
}

int dissent::fuzzCommand(const CommandLine &Given) {
  CampaignPlan Plan = makePlan(Given);
  std::unique_ptr<Coverage> Probe;
  if (Given.Coverage != "off")
    if (Error E = coverageOf(Plan.Tools).moveInto(Probe))
      outs() << "Running unguided: " << toString(std::move(E)) << ".\n";
  Plan.Probe = Probe.get();
  Plan.Guided = Probe && Given.Coverage == "guide";
  outs() << formatv("Fuzzing LLVM {0} for {1:f0}s with {2} job(s), seed {3}.\n",
                    Plan.Tools.version(), Plan.Seconds, Plan.Jobs, Plan.Seed);
  catchInterrupts();
  bool Live = outs().is_displayed();
  double Start = wallSeconds(), LastLogged = 0;
  Stats Run =
      require(runCampaign(Plan, [&](const Stats &SoFar, double Elapsed) {
        if (Live) {
          outs() << "\r\033[K" << statusLine(SoFar, Elapsed);
        } else if (Elapsed - LastLogged >= LogInterval) {
          outs() << statusLine(SoFar, Elapsed) << '\n';
          LastLogged = Elapsed;
        }
        outs().flush();
      }));
  outs() << (Live ? "\r\033[K" : "") << statusLine(Run, wallSeconds() - Start)
         << "\n\n";

  std::vector<Finding> Findings =
      require(Store::at(Plan.Folder).load(/*WithFiles=*/false));
  for (Finding Known : Plan.Known) {
    erase_if(Findings,
             [&](const Finding &F) { return F.Why.sameAs(Known.Why); });
    if ((Known.Hits = uint64_t(Run.get("known/" + Known.Id))))
      Findings.push_back(Known);
  }
  bool Fails = false;
  printFindings(Findings, [&](const Finding &F) -> std::string {
    if (Run.get("known/" + F.Id))
      return "known";
    if (!Run.get("found/" + F.Id))
      return "earlier";
    Fails |= F.fails(Plan.Known);
    return F.state(Plan.Known);
  });
  outs() << (Findings.empty()
                 ? "No findings.\n"
                 : "\nEach has a report.md in " + Plan.Folder + "/findings.\n");
  printCaveats(Plan, Run);
  if (Fails)
    return 1;
  if (Run.group("found").empty() && Run.group("known").empty() &&
      !Run.get("verdicts/agree"))
    giveUp("the campaign could judge nothing; try `dissent doctor`");
  return 0;
}
