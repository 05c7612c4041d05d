//===- Summary.cpp - A campaign, for a CI system to show ------------------===//

#include "triage/report/Summary.h"
#include "program/Text.h"

using namespace dissent;

/// Text that is only text, in XML and in Markdown alike.
static std::string escaped(StringRef Text) {
  std::string Result;
  for (char C : json::fixUTF8(Text)) {
    if (StringRef("&<>\"'|`*_[]\\~$@#").contains(C))
      Result += "&#" + utostr(C) + ";";
    else
      Result += uint8_t(C) < ' ' && C != '\n' ? ' ' : C;
  }
  return Result;
}

std::string dissent::writeMarkdownSummary(const CampaignSummary &Shown) {
  ArrayRef<Finding> Findings = Shown.Findings, Known = Shown.Known;
  const Stats &Totals = *Shown.Totals;
  std::string Failing, Others, Left;
  if (Shown.Pending)
    Left += formatv("\n{0} failure(s) wait in `pending/` for the next run to "
                    "reduce them.\n",
                    Shown.Pending);
  for (StringRef Path : Shown.Damaged)
    Left += "\nThe finding " + escaped(oneLine(sys::path::filename(Path))) +
            " cannot be read.\n";
  for (const Finding &F : Findings)
    (F.fails(Known) ? Failing : Others) += formatv(
        "| {0} | {1} | {2} | {3} |\n", escaped(oneLine(F.Id)),
        escaped(oneLine(F.state(Known))), F.Hits, escaped(oneLine(F.Title)));
  return formatv(
      "## Dissent: {0} new finding(s)\n\n{1:f0} functions judged in {2:f0} CPU "
      "seconds; {3:f0} blocks of LLVM reached; {4} accepted finding(s) seen "
      "again.\n{8}{5}{6}{7}",
      count(Failing, '\n'), Totals.get("functions"), Totals.cpuSeconds(),
      Totals.get("blocks"), Totals.group("known").size(),
      Findings.empty()
          ? ""
          : "\n| Finding | State | Hits | Title |\n|---|---|--:|---|\n",
      Failing, Others, Left);
}

std::string dissent::writeJUnitSummary(const CampaignSummary &Shown) {
  ArrayRef<Finding> Findings = Shown.Findings, Known = Shown.Known;
  std::string Cases;
  for (StringRef Path : Shown.Damaged)
    Cases += formatv("  <testcase classname=\"dissent\" name=\"{0}\">\n    "
                     "<error message=\"it cannot be read\"/>\n  </testcase>\n",
                     escaped(sys::path::filename(Path)));
  size_t Failures = 0;
  for (const Finding &F : Findings) {
    auto Report = F.Files.find("report.md");
    Failures += F.fails(Known);
    Cases += formatv("  <testcase classname=\"{0}\" name=\"{1}\">\n"
                     "    <{2} message=\"{3}: {4}\">{5}</{2}>\n  </testcase>\n",
                     escaped(F.Why.Culprit), escaped(F.Id),
                     F.fails(Known) ? "failure" : "skipped",
                     escaped(F.state(Known)), escaped(F.Title),
                     Report == F.Files.end() ? "" : escaped(Report->second));
  }
  // The campaign is a test too, so that a clean run is not an empty one.
  return formatv(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"dissent\" tests=\"{0}\" failures=\"{1}\" "
      "errors=\"{5}\" skipped=\"{2}\" time=\"{3:f1}\">\n"
      "  <testcase classname=\"dissent\" name=\"campaign\" time=\"{3:f1}\"/>\n"
      "{4}</testsuite>\n",
      Findings.size() + Shown.Damaged.size() + 1, Failures,
      Findings.size() - Failures, Shown.Totals->cpuSeconds(), Cases,
      Shown.Damaged.size());
}
