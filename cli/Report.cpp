//===- Report.cpp - dissent report ----------------------------------------===//

#include "cli/Common.h"
#include "triage/report/HtmlReport.h"
#include "triage/report/Summary.h"
#include "triage/store/Store.h"

using namespace dissent;

int dissent::reportCommand(const CommandLine &Given) {
  const std::string &Folder = Given.Paths.front();
  if (!sys::fs::is_directory(Folder))
    giveUp("there is no folder " + Folder);
  std::vector<Finding> Findings =
      require(Store::at(Folder).load(/*WithFiles=*/true));
  std::string Name = sys::path::filename(absolutePath(Folder)).str();
  Stats Totals = require(Stats::read(Folder));
  std::vector<Finding> Known = knownOf(Given);
  require(writeFile(Folder + "/report.html",
                    writeHtmlReport(Name, Findings, Totals)));
  if (!Given.Markdown.empty())
    require(writeFile(Given.Markdown,
                      writeMarkdownSummary(Findings, Known, Totals)));
  if (!Given.JUnit.empty())
    require(writeFile(Given.JUnit, writeJUnitSummary(Findings, Known, Totals)));
  outs() << "Wrote " << Folder << "/report.html\n";
  return 0;
}
