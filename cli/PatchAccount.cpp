//===- PatchAccount.cpp - What a reviewer wants to know of a change -------===//

#include "cli/PatchAccount.h"
#include "fuzzers/campaign/directed/Focus.h"
#include "program/Files.h"

using namespace dissent;

static constexpr size_t ShownFunctions = 40, ShownLines = 12;

static std::string listLines(StringRef Label, StringRef File,
                             const std::set<unsigned> &Lines) {
  std::string Text;
  for (auto [Index, Line] : enumerate(Lines))
    if (Index <= ShownLines)
      Text += (Index ? ", " : ("; " + Label + " " + File + ":").str()) +
              (Index < ShownLines ? utostr(Line) : "...");
  return Text;
}

static void printFocus(const CampaignPlan &Plan, const Stats &Run) {
  std::vector<Focus::Share> Shares = Plan.Goal->shares();
  size_t Entered = 0, Ran = 0, Blocks = 0;
  json::Array Functions;
  for (const Focus::Share &Own : Shares) {
    Entered += Own.Ran != 0;
    Ran += Own.Ran;
    Blocks += Own.Blocks;
    Functions.push_back(
        json::Object{{"name", json::fixUTF8(Own.Function)},
                     {"blocks", Own.Blocks},
                     {"ran", Own.Ran},
                     {"file", json::fixUTF8(Own.File)},
                     {"lines_not_run", json::Array(Own.Lines)},
                     {"lines_one_way", json::Array(Own.OneWay)}});
  }
  require(writeFile(
      Plan.Folder + "/focus.json",
      formatv("{0:2}\n",
              json::Value(json::Object{{"format", 1},
                                       {"functions", std::move(Functions)}}))
          .str()));

  for (const auto &[Path, Lines] : Plan.Goal->lines())
    outs() << "The focus is the patch's code"
           << listLines("at", sys::path::filename(Path), Lines).substr(1)
           << ".\n";
  outs() << formatv(
      "In focus, {0} of {1} function(s) ran, and {2} of their {3} blocks.\n",
      Entered, Shares.size(), Ran, Blocks);
  for (const Focus::Share &Own : ArrayRef(Shares).take_front(ShownFunctions))
    outs() << (!Own.Ran               ? "  never ran:  "
               : Own.Ran < Own.Blocks ? "  partly ran: "
                                      : "  all ran:    ")
           << Own.Function
           << (Own.Ran
                   ? formatv(" ({0} of {1} blocks{2})\n", Own.Ran, Own.Blocks,
                             listLines("never ran", Own.File, Own.Lines) +
                                 listLines("went only one way", Own.File,
                                           Own.OneWay))
                         .str()
                   : "\n");
  if (Shares.size() > ShownFunctions)
    outs() << formatv("  {0} more are in {1}/focus.json\n",
                      Shares.size() - ShownFunctions, Plan.Folder);
  outs().flush();
  // An optimizer may have merged the code of a line into that of another.
  if (!Ran && (Plan.Goal->lines().empty() || !Run.get("patch/changed")))
    errs() << "dissent: warning: none of the code in focus ran, so this run "
              "says nothing about it\n";
}

void dissent::printPatchAccount(const CampaignPlan &Plan, const Stats &Run) {
  // A worker that replaces another starts its tests again.
  double Tried =
      std::min(Run.get("neighbours/tests"), double(Plan.Tests.size()));
  if (!Plan.Goal && !Plan.Tests.empty())
    outs() << formatv("Tried {0:f0} of {1} tests under their RUN lines.\n",
                      Tried, Plan.Tests.size());
  if (Plan.comparesWithBaseline())
    outs() << formatv(
        "Tried {0:f0} of {1} tests. Of {2:f0} functions near what "
        "reaches the focus, {3:f0} differed or crashed, and were judged.\n",
        Tried, Plan.Tests.size(), Run.get("neighbours/compared"),
        Run.get("neighbours/judged"));
  if (Plan.hasNamedBaseline())
    outs() << formatv(
        "{0:f0} of {1:f0} cases were compiled differently by the baseline.\n",
        Run.get("baseline/different"), Run.get("baseline/cases"));
  if (Plan.testsAChange())
    outs() << formatv(
        "{0} changed what became of {1:f0} of {2:f0} functions.\n",
        !Plan.hasNamedBaseline() ? "The plugin"
        : Plan.Tools.version() == Plan.Tools.baseline()->Tools.version()
            ? "The patch"
            : "Going from LLVM " + Plan.Tools.baseline()->Tools.version() +
                  " to " + Plan.Tools.version(),
        Run.get("patch/changed"), Run.get("patch/functions"));
  outs().flush();
  if (Plan.Goal)
    printFocus(Plan, Run);
}
