//===- PatchAccount.cpp - What a reviewer wants to know of a change -------===//

#include "cli/PatchAccount.h"
#include "fuzzers/campaign/Focus.h"
#include "program/Files.h"

using namespace dissent;

static constexpr size_t ShownFunctions = 40, ShownLines = 12;

static std::string listLines(const Focus::Share &Own) {
  if (Own.Lines.empty())
    return "";
  std::string Text =
      join(map_range(make_range(Own.Lines.begin(),
                                std::next(Own.Lines.begin(),
                                          ptrdiff_t(std::min(Own.Lines.size(),
                                                             ShownLines)))),
                     [](unsigned Line) { return utostr(Line); }),
           ", ");
  return "; not those at " + Own.File + ":" + Text +
         (Own.Lines.size() > ShownLines ? ", ..." : "");
}

static void printFocus(const CampaignPlan &Plan) {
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
                     {"lines_not_run", json::Array(Own.Lines)}});
  }
  require(writeFile(
      Plan.Folder + "/focus.json",
      formatv("{0:2}\n",
              json::Value(json::Object{{"format", 1},
                                       {"functions", std::move(Functions)}}))
          .str()));

  outs() << formatv(
      "In focus, {0} of {1} function(s) ran, and {2} of their {3} blocks.\n",
      Entered, Shares.size(), Ran, Blocks);
  for (const Focus::Share &Own : ArrayRef(Shares).take_front(ShownFunctions))
    outs() << (!Own.Ran               ? "  never ran:  "
               : Own.Ran < Own.Blocks ? "  partly ran: "
                                      : "  all ran:    ")
           << Own.Function
           << (Own.Ran ? formatv(" ({0} of {1} blocks{2})\n", Own.Ran,
                                 Own.Blocks, listLines(Own))
                             .str()
                       : "\n");
  if (Shares.size() > ShownFunctions)
    outs() << formatv("  {0} more are in {1}/focus.json\n",
                      Shares.size() - ShownFunctions, Plan.Folder);
  outs().flush();
  if (!Ran)
    errs() << "dissent: warning: none of the code in focus ran, so this run "
              "says nothing about it\n";
}

void dissent::printPatchAccount(const CampaignPlan &Plan, const Stats &Run) {
  if (Plan.triesNeighbours())
    outs() << formatv(
        "Tried {0:f0} of {1} tests. Of {2:f0} functions near what "
        "reaches the focus, {3:f0} differed or crashed, and were judged.\n",
        Run.get("neighbours/tests"), Plan.Tests.size(),
        Run.get("neighbours/compared"), Run.get("neighbours/judged"));
  if (Plan.hasNamedBaseline())
    outs() << formatv(
        "{0:f0} of {1:f0} cases were compiled differently by the baseline.\n",
        Run.get("baseline/different"), Run.get("baseline/cases"));
  if (Plan.testsAChange())
    outs() << formatv(
        "The {0} changed what became of {1:f0} of {2:f0} functions.\n",
        Plan.hasNamedBaseline() ? "patch" : "plugin", Run.get("patch/changed"),
        Run.get("patch/functions"));
  outs().flush();
  if (Plan.Goal)
    printFocus(Plan);
}
