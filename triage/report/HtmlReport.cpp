//===- HtmlReport.cpp - A campaign as one web page ------------------------===//
//
// This file gathers the data; the templates in page/ hold all of the markup,
// and escape whatever they are given.
//
//===----------------------------------------------------------------------===//

#include "triage/report/HtmlReport.h"
#include "program/CaseFile.h"
#include "triage/report/page/Listing.h"
#include "triage/report/page/Plots.h"

#include "llvm/Support/Mustache.h"
#include "llvm/Support/Regex.h"

using namespace dissent;

static constexpr StringLiteral PageTemplate =
#include "Page.mustache.inc"
    ;
static constexpr StringLiteral ArticleTemplate =
#include "Article.mustache.inc"
    ;
static constexpr StringLiteral PageStyle =
#include "Page.css.inc"
    ;
static constexpr StringLiteral PageScript =
#include "Page.js.inc"
    ;

/// Valid UTF-8 without the control characters that HTML forbids.
static std::string readable(StringRef Text) {
  std::string Result;
  for (char C : Text) {
    if ((uint8_t(C) < ' ' && !isSpace(C)) || C == '\x7F')
      Result += "\xEF\xBF\xBD";
    else
      Result += C;
  }
  return json::isUTF8(Result) ? Result : json::fixUTF8(Result);
}

static constexpr size_t MaxFieldBytes = 4096;

/// A name, title or note.
static std::string field(StringRef Text) {
  if (Text.size() > MaxFieldBytes)
    return readable(Text.take_front(MaxFieldBytes)) + " [cut short]";
  return readable(Text);
}

static std::string grouped(double Count) {
  if (Count >= 0 && Count < 1e18)
    return formatv("{0:N}", uint64_t(Count));
  return formatv("{0:E}", Count);
}

static json::Object describeListing(StringRef Name, const Listing &Shown) {
  json::Array Lines;
  for (const Listing::Line &Line : Shown.Lines)
    Lines.push_back(json::Object{{"text", readable(Line.Text) + "\n"},
                                 {"changed", Line.Changed}});
  return json::Object{{"file", Name.str()},
                      {"lines", std::move(Lines)},
                      {"cut", !Shown.Omission.empty()},
                      {"omission", Shown.Omission}};
}

/// The program, without its setup and inputs. What cannot be read stays as is.
static std::string withoutRecord(StringRef Text, StringRef Name) {
  if (!Name.ends_with(".ll"))
    return Regex("^(//|!) dissent\\.case [^\n]*\n").sub("", Text);
  LLVMContext Context;
  auto M = expectedToOptional(parseModule(Text, Context));
  if (!M || Text.empty())
    return Text.str();
  for (NamedMDNode &Each : make_early_inc_range((*M)->named_metadata()))
    if (Each.getName().starts_with("dissent."))
      Each.eraseFromParent();
  return StringRef(printModule(**M)).trim().str();
}

static void describeFiles(const Finding &F, json::Object &Into) {
  auto Contents = [&](const std::string &Name) {
    auto Found = F.Files.find(Name);
    return Found == F.Files.end() ? StringRef() : StringRef(Found->second);
  };
  std::string Reduced =
      withoutRecord(Contents(F.reducedName()), F.reducedName());
  std::string Optimized = withoutRecord(Contents("optimized.ll"), ".ll");
  Listing Before(Reduced), After(Optimized), Report(Contents("report.md"));
  // A diff of C against IR would mark every line.
  if (F.reducedName() == "reduced.ll" && !Reduced.empty() && !Optimized.empty())
    markChanges(Before, After);
  auto Add = [&](StringLiteral Key, StringRef Name, const Listing &Shown) {
    Into[Key] =
        Shown.Lines.empty() ? json::Value(false) : describeListing(Name, Shown);
  };
  Add("before", F.reducedName(), Before);
  Add("after", "optimized.ll", After);
  Add("report", "report.md", Report);
}

static json::Object describeFinding(const Finding &F, size_t Number) {
  static constexpr StringLiteral Ranks[] = {
      "1: source at a stock level", "2: IR at a stock level",
      "3: IR in one pass", "4: undef or rare options"};
  json::Array Facts;
  auto Fact = [&](StringLiteral Name, StringRef Value, bool IsLink = false) {
    if (!Value.empty())
      Facts.push_back(json::Object{
          {"name", Name}, {"value", field(Value)}, {"is_link", IsLink}});
  };
  StringRef Link = F.Link;
  Fact("Id", F.Id);
  Fact("Culprit", F.Why.Culprit + (F.Part.empty() ? "" : " (" + F.Part + ")"));
  Fact("Stage", F.StageName);
  for (const Suspect &Each : F.Suspects)
    Fact("Suspect", Each.Function + " " + Each.Location);
  Fact("Function", F.Suspects.empty() ? F.Function : "");
  Fact("Called under", join(F.Callers, ", "));
  Fact("No cure", F.WhyNoCure);
  Fact("Possibly the same as", F.PossiblySameAs);
  Fact("Pipeline", F.Pipeline);
  Fact("Reached by", join(F.ReachedBy, " "));
  Fact("In C",
       F.SourceFlags.empty() ? "" : "clang " + F.SourceFlags + " source.c");
  Fact("Workaround", F.Workaround);
  Fact("Found in", F.Version);
  Fact("Known", F.recognition());
  Fact("Doubtful", F.Doubt);
  Fact("Note", F.Note);
  Fact("Link", Link,
       Link.size() <= MaxFieldBytes &&
           (Link.starts_with("http://") || Link.starts_with("https://")));

  return json::Object{{"number", utostr(Number)},
                      {"title", field(F.Title.empty() ? F.Id : F.Title)},
                      {"culprit", field(F.Why.Culprit)},
                      {"rank", Ranks[std::clamp<int64_t>(F.Rank, 1, 4) - 1]},
                      {"state", field(F.state({}))},
                      {"symptom", field(F.SymptomName)},
                      {"hits", formatv("{0:N}", F.Hits).str()},
                      {"instructions", formatv("{0:N}", F.Instructions).str()},
                      {"facts", std::move(Facts)}};
}

static void render(StringRef Template, const json::Value &Data,
                   std::string &Into) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  mustache::MustacheContext Context(Allocator, Saver);
  raw_string_ostream OS(Into);
  mustache::Template(Template, Context).render(Data, OS);
}

static json::Array describeVerdicts(const Stats &Totals) {
  json::Array Verdicts;
  for (StringRef Name : VerdictNames)
    Verdicts.push_back(json::Object{
        {"name", Name}, {"value", grouped(Totals.get("verdicts/" + Name))}});
  return Verdicts;
}

static json::Array describeMap(ArrayRef<MapRegion> Map) {
  json::Array Groups;
  while (!Map.empty()) {
    ArrayRef<MapRegion> Group = Map.take_while(
        [&](const MapRegion &Each) { return Each.Group == Map.front().Group; });
    auto Share = [](size_t Reached, size_t Blocks) {
      return formatv("{0:P0}",
                     double(Reached) / double(std::max<size_t>(Blocks, 1)))
          .str();
    };
    json::Array Regions;
    size_t Blocks = 0, Reached = 0;
    for (const MapRegion &Each : Group) {
      json::Array Holes;
      for (const MapRegion::Hole &Hole : Each.Holes)
        Holes.push_back(json::Object{{"function", field(Hole.Function)},
                                     {"size", grouped(double(Hole.Blocks))}});
      Regions.push_back(
          json::Object{{"name", field(Each.Name)},
                       {"share", Share(Each.Reached, Each.Blocks)},
                       {"blocks", grouped(double(Each.Blocks))},
                       {"holes", std::move(Holes)}});
      Blocks += Each.Blocks;
      Reached += Each.Reached;
    }
    Groups.push_back(json::Object{{"group", Group.front().Group},
                                  {"share", Share(Reached, Blocks)},
                                  {"blocks", grouped(double(Blocks))},
                                  {"regions", std::move(Regions)}});
    Map = Map.drop_front(Group.size());
  }
  return Groups;
}

std::string dissent::writeHtmlReport(StringRef CampaignName,
                                     ArrayRef<Finding> Findings,
                                     const Stats &Totals,
                                     ArrayRef<MapRegion> Map,
                                     StringRef WhyNoMap) {
  json::Array Described;
  // One by one, since each line of a listing takes a kilobyte as JSON.
  std::string Articles;
  for (const Finding &F : Findings) {
    json::Object Own = describeFinding(F, Described.size() + 1);
    Described.push_back(json::Object(Own));
    Described.back().getAsObject()->erase("facts");
    describeFiles(F, Own);
    render(ArticleTemplate, std::move(Own), Articles);
  }
  double Seconds = Totals.cpuSeconds();
  auto [Unit, UnitSeconds] = timeUnit(Seconds);
  json::Object Data{
      {"campaign", field(CampaignName)},
      {"style", PageStyle},
      {"script", PageScript},
      {"functions", grouped(Totals.get("functions"))},
      {"cpu_time", formatv("{0:F1} {1}", Seconds / UnitSeconds, Unit).str()},
      {"finding_count", grouped(Findings.size())},
      {"doubtful_count",
       grouped(count_if(Findings, std::mem_fn(&Finding::isDoubtful)))},
      {"verdicts", describeVerdicts(Totals)},
      {"plots", describePlots(Totals.Timeline)},
      {"map", describeMap(Map)},
      {"why_no_map", field(WhyNoMap)},
      {"has_findings", !Findings.empty()},
      {"findings", std::move(Described)},
      {"articles", StringRef(Articles)}};
  std::string Page;
  render(PageTemplate, std::move(Data), Page);
  return Page;
}
