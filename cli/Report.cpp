//===- Report.cpp - dissent report ----------------------------------------===//

#include "cli/Common.h"
#include "fuzzers/campaign/Corpus.h"
#include "triage/report/HtmlReport.h"
#include "triage/report/Summary.h"
#include "triage/store/CampaignFolder.h"
#include "triage/store/Store.h"

using namespace dissent;

int dissent::reportCommand(const CommandLine &Given) {
  const std::string &Folder = Given.Paths.front();
  if (!sys::fs::is_directory(Folder))
    giveUp("there is no folder " + Folder);
  require(checkHasNoLinks(Folder));
  CampaignSummary Shown;
  std::vector<Finding> Findings = Store::at(Folder).load(&Shown.Damaged);
  for (Finding &F : Findings)
    if (Error E = readFiles(F, "reduced.* optimized.ll report.md"))
      warn(toString(std::move(E)));
  std::string Name = sys::path::filename(absolutePath(Folder)).str();
  Stats Totals = statsOf(Folder);
  std::vector<Finding> Known = knownOf(Given);
  Shown = {Findings, Known, &Totals, Shown.Damaged,
           programsIn(Folder + "/pending").size()};
  std::vector<MapRegion> Map;
  std::string WhyNoMap =
      toString(mapCampaign(Folder, compilerOf(Given)).moveInto(Map));
  require(writeFile(Folder + "/report.html",
                    writeHtmlReport(Name, Findings, Totals, Map, WhyNoMap)));
  if (!Given.Markdown.empty())
    require(writeFile(Given.Markdown, writeMarkdownSummary(Shown)));
  if (!Given.JUnit.empty())
    require(writeFile(Given.JUnit, writeJUnitSummary(Shown)));
  if (!Given.Map.empty() && !WhyNoMap.empty())
    giveUp("there is no map of " + Folder + ": " + WhyNoMap);
  if (!Given.Map.empty())
    require(writeFile(Given.Map, printMap(Map)));
  outs() << "Wrote " << Folder << "/report.html\n";
  return 0;
}
