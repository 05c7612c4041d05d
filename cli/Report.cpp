//===- Report.cpp - dissent report ----------------------------------------===//

#include "cli/Common.h"
#include "triage/HtmlReport.h"
#include "triage/Store.h"

using namespace dissent;

int dissent::reportCommand(const CommandLine &Given) {
  const std::string &Folder = Given.Paths.front();
  if (!sys::fs::is_directory(Folder))
    giveUp("there is no folder " + Folder);
  std::vector<Finding> Findings =
      require(Store::at(Folder).load(/*WithFiles=*/true));
  std::string Name = sys::path::filename(absolutePath(Folder)).str();
  require(
      writeFile(Folder + "/report.html",
                writeHtmlReport(Name, Findings, require(Stats::read(Folder)))));
  outs() << "Wrote " << Folder << "/report.html\n";
  return 0;
}
