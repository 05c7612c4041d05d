//===- HtmlReportTest.cpp - The page shows a campaign, as text ------------===//

#include "triage/report/HtmlReport.h"
#include "program/Files.h"
#include "toolchain/process/Process.h"

#include "gtest/gtest.h"

#include <unistd.h>

using namespace dissent;

static const std::string Hostile =
    "</pre></title>\"'><img src=x onerror=\"window.ran=1\">"
    "<script>window.ran=1</script>&amp;{{style}}";

static Finding miscompile(StringRef Title = "A", uint64_t Hits = 1) {
  Finding F;
  F.Title = Title;
  F.Hits = Hits;
  F.Why.Culprit = "instcombine";
  F.Files["reduced.ll"] = "define i8 @f(i8 %x) {\n  %y = add i8 %x, %x\n"
                          "  ret i8 %y\n}\n\n!dissent.case = !{!0}\n\n"
                          "!0 = !{!\"format\", !\"1\"}\n";
  F.Files["optimized.ll"] =
      "define i8 @f(i8 %x) {\n  %y = shl i8 %x, 2\n  ret i8 %y\n}\n";
  F.Files["report.md"] = "# Heading\n\nBody\n";
  return F;
}

static std::string pageOf(const Finding &F) {
  return writeHtmlReport("campaign", F, {});
}

static size_t occurrences(StringRef Page, StringRef Part) {
  return Page.count(Part);
}

TEST(HtmlReport, EmptyCampaign) {
  std::string Page = writeHtmlReport("", {}, {});
  EXPECT_TRUE(occurrences(Page, "No findings."));
  EXPECT_EQ(occurrences(Page, "No samples yet"), 2u);
  EXPECT_FALSE(occurrences(Page, "<svg"));
  EXPECT_FALSE(occurrences(Page, "<table"));
}

TEST(HtmlReport, Summary) {
  Stats Totals;
  Totals["functions"] = 1234567;
  Totals["verdicts/agree"] = 1200;
  Totals["seconds/compile"] = 7200;
  Totals["seconds/execute"] = 1800;
  std::string Page = writeHtmlReport("campaign", {}, Totals);
  EXPECT_TRUE(occurrences(Page, "judged</dt><dd>1,234,567<"));
  EXPECT_TRUE(occurrences(Page, "agree</dt><dd>1,200<"));
  EXPECT_TRUE(occurrences(Page, "2.5 hours"));
}

TEST(HtmlReport, Plots) {
  Stats Totals;
  Totals.Timeline = {{10, 1000, 0, 0}, {10, 1000, 0, 0}, {20, 1500, 1, 0}};
  std::string Page = writeHtmlReport("campaign", {}, Totals);
  EXPECT_EQ(occurrences(Page, "<svg"), 2u);
  EXPECT_TRUE(occurrences(Page, "Coverage was not measured"));
  // 100 functions a second for the first half, then 50.
  EXPECT_TRUE(occurrences(Page, "60.0,12.0 202.0,12.0 202.0,94.0 344.0,94.0"));

  Totals.Timeline.back().Blocks = 5;
  Totals.Timeline.push_back({1e308, -1, 1e308, -1});
  Page = writeHtmlReport("campaign", {}, Totals);
  EXPECT_EQ(occurrences(Page, "CPU time (seconds)"), 3u);
  EXPECT_FALSE(occurrences(Page, "Coverage was not measured"));
}

TEST(HtmlReport, MarksOnlyChangedLines) {
  std::string Page = pageOf(miscompile());
  EXPECT_TRUE(occurrences(Page, "<del>  %y = add i8 %x, %x\n</del>"));
  EXPECT_TRUE(occurrences(Page, "<ins>  %y = shl i8 %x, 2\n</ins>"));
  EXPECT_EQ(occurrences(Page, "<del>") + occurrences(Page, "<ins>"), 2u);
  EXPECT_TRUE(occurrences(Page, "# Heading\n\nBody\n</pre>"));
  EXPECT_FALSE(occurrences(Page, "dissent.case"));
}

TEST(HtmlReport, SourceWithoutAfter) {
  Finding F;
  F.Files["reduced.c"] = "// dissent.case {}\nint f(void);\n";
  std::string Page = pageOf(F);
  EXPECT_TRUE(occurrences(Page, "<code><span>int f(void);\n</span></code>"));
  EXPECT_FALSE(occurrences(Page, "After"));
  EXPECT_FALSE(occurrences(Page, "<details"));
}

TEST(HtmlReport, KeepsMetadataThatTheCodeUses) {
  Finding F;
  F.Files["reduced.ll"] = "@g = global i8 0, !own !0\n"
                          "!dissent.inputs = !{!1}\n"
                          "!0 = !{i8 77}\n!1 = !{!0, i8 88}\n";
  EXPECT_TRUE(occurrences(pageOf(F), "i8 77"));
  EXPECT_FALSE(occurrences(pageOf(F), "i8 88"));
}

TEST(HtmlReport, LinksOnlyToTheWeb) {
  Finding F = miscompile();
  for (std::string Link : {"http://a.invalid/", "https://a.invalid/",
                           "javascript:f()", "//a.invalid/"}) {
    F.Link = Link;
    std::string Page = pageOf(F);
    EXPECT_TRUE(occurrences(Page, ">" + Link + "<"));
    EXPECT_EQ(occurrences(Page, "href=\"" + Link), Link[0] == 'h' ? 1u : 0u);
  }
}

TEST(HtmlReport, CutsHugeFiles) {
  Finding F = miscompile(std::string(1 << 20, 't'));
  F.Files["reduced.ll"] = join(Flags(50000, "x"), "\n");
  F.Files["report.md"] = std::string(1 << 20, 'x');
  std::string Page = pageOf(F);
  EXPECT_LT(Page.size(), 200000u);
  EXPECT_TRUE(occurrences(Page, "first 1,000 of 50,000 lines"));
  EXPECT_TRUE(occurrences(Page, "first 65,536 of 1,048,576 bytes"));
  EXPECT_TRUE(occurrences(Page, "[cut short]"));
}

TEST(HtmlReport, RepairsInvalidUTF8) {
  std::string Bad("\xFF\0\xC3 caf\xC3\xA9", 9);
  Finding F = miscompile(Bad);
  F.Note = F.Why.Culprit = F.Files["reduced.ll"] = F.Files["report.md"] = Bad;
  std::string Page = writeHtmlReport(Bad, F, {});
  EXPECT_TRUE(json::isUTF8(Page));
  EXPECT_EQ(Page.find('\0'), std::string::npos);
  EXPECT_TRUE(occurrences(Page, "caf\xC3\xA9"));
}

TEST(HtmlReport, SortsAndStaysTextInABrowser) {
  std::string Browser = findProgram({"chromium", "chromium-browser"});
  if (Browser.empty())
    GTEST_SKIP() << "Chromium is not on PATH";

  Finding F = miscompile(Hostile, 1000);
  F.Id = F.Why.Culprit = F.StageName = F.SymptomName = F.Doubt = F.Baseline =
      F.Note = F.Pipeline = F.Part = F.Version = Hostile;
  F.Link = "https://a.invalid/" + Hostile;
  for (auto &[Name, Contents] : F.Files)
    Contents = Hostile;
  std::string Page = writeHtmlReport(
      Hostile, {miscompile("b", 20), F, miscompile("a", 3)}, {});
  Page += "<script>const hex = '" + toHex(Hostile) + "';" + R"js(
    const hostile = hex.replace(/../g, b => String.fromCharCode("0x" + b));
    const all = selector => [...document.querySelectorAll(selector)];
    const sortBy = column => {
      all("th button")[column].click();
      return all("tbody tr").map(row => row.cells[5].textContent).join(" ");
    };
    const filterBy = (list, text) => {
      all("select")[list].value = text;
      all("select")[list].dispatchEvent(new Event("change"));
      return all("tbody tr:not([hidden]), article:not([hidden])").length;
    };
    const texts = all("h1, title, #finding-2 :is(h3, dd, pre)");
    all("th button")[0].focus();
    document.body.textContent = [
      "focus=" + document.activeElement.textContent,
      sortBy(5), sortBy(5), sortBy(0), filterBy(0, "instcombine"),
      "intact=" + texts.every(node => node.textContent.includes(hostile)),
      "images=" + document.images.length, "ran=" + window.ran].join("|");
  </script>)js";

  ScratchFolder Scratch;
  Flags Command = {Browser,
                   "--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--user-data-dir=" + Scratch.file("profile"),
                   "--dump-dom"};
  if (geteuid() == 0)
    Command.push_back("--no-sandbox");
  Command.push_back("file://" + Scratch.write("page.html", Page));
  // Chromium reserves far more memory than it touches.
  ProcessResult Result =
      runProgram(Command, {.MemoryBytes = uint64_t(1) << 44});
  ASSERT_TRUE(Result.succeeded()) << Result.describe() << "\n" << Result.Errors;
  EXPECT_EQ(StringRef(Result.Output).split("<body>").second.split('<').first,
            "focus=Title|3 20 1,000|1,000 20 3|1,000 3 20|4|"
            "intact=true|images=0|ran=undefined");
}
