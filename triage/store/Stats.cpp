//===- Stats.cpp - A campaign's stats.json --------------------------------===//

#include "triage/store/Stats.h"
#include "oracles/Verdict.h"
#include "program/Files.h"

#include <cmath>

using namespace dissent;

static constexpr int64_t FormatVersion = 1;
static constexpr size_t MaxSamples = 400;
/// A family's ratios are written for people, and are not counters.
static constexpr StringLiteral Ratios[] = {"share", "waste", "changed_share"};

double Stats::get(const Twine &Name) const {
  auto Found = Counters.find(Name.str());
  return Found == Counters.end() ? 0 : Found->second;
}

std::map<std::string, double> Stats::group(StringRef Group) const {
  std::map<std::string, double> Members;
  for (const auto &[Name, Count] : Counters)
    if (auto [Head, Rest] = StringRef(Name).rsplit('/');
        Head == Group && !Rest.empty())
      Members[Rest.str()] = Count;
  return Members;
}

double Stats::cpuSeconds() const {
  double Total = 0;
  for (const auto &[Phase, Seconds] : group("seconds"))
    Total += Seconds;
  return Total;
}

void Stats::add(const Stats &Other) {
  Sample Last = Timeline.empty() ? Sample() : Timeline.back();
  for (const Sample &Next : Other.Timeline)
    Timeline.push_back({cpuSeconds() + Next.CpuSeconds,
                        get("functions") + Next.Functions,
                        std::max(Last.Findings, Next.Findings),
                        std::max(Last.Blocks, Next.Blocks)});
  // Two campaigns reach many of the same blocks.
  for (const auto &[Name, Count] : Other.Counters)
    Counters[Name] = Name == "blocks" ? std::max(Counters[Name], Count)
                                      : Counters[Name] + Count;
}

void Stats::sample(size_t Findings) {
  if (Timeline.size() >= MaxSamples) {
    // Keep the samples about evenly spaced in time.
    double Gap = 2 * cpuSeconds() / MaxSamples, Previous = -Gap;
    erase_if(Timeline, [&](const Sample &S) {
      bool TooClose = S.CpuSeconds - Previous < Gap;
      Previous = TooClose ? Previous : S.CpuSeconds;
      return TooClose;
    });
  }
  Timeline.push_back(
      {cpuSeconds(), get("functions"), double(Findings), get("blocks")});
}

static json::Value number(double Value) {
  return Value == std::floor(Value)
             ? json::Value(int64_t(Value))
             : json::Value(std::round(Value * 1e6) / 1e6);
}

std::string Stats::print() const {
  Stats All = *this;
  for (StringRef Name : {"functions", "changed", "blocks", "cases"})
    All[Name];
  for (const DropRow &Row : allDrops())
    All["dropped/" + Row.Key];
  for (StringRef Name : VerdictNames)
    All["verdicts/" + Name];
  for (StringRef Name : FeatureNames)
    All["features/" + Name];
  for (StringRef Name :
       {"generate", "interpret", "compile", "execute", "triage"})
    All["seconds/" + Name];
  for (const auto &[Path, Functions] : Counters)
    if (StringRef Family = Path; Family.starts_with("families/") &&
                                 Family.consume_back("functions") &&
                                 Functions) {
      All[Family + Ratios[0]] =
          get(Family + "seconds") /
          std::max(cpuSeconds() - get("seconds/triage"), 1e-9);
      All[Family + Ratios[1]] = get(Family + "wasted") / Functions;
      All[Family + Ratios[2]] = get(Family + "changed") / Functions;
    }

  json::Object Root{{"format", FormatVersion}};
  for (const auto &[Path, Count] : All.Counters) {
    json::Object *Parent = &Root;
    StringRef Rest = Path;
    for (; Parent && Rest.contains('/'); Rest = Rest.split('/').second)
      Parent = Parent->try_emplace(Rest.split('/').first.str(), json::Object())
                   .first->second.getAsObject();
    if (Parent)
      (*Parent)[Rest.str()] = number(Count);
  }
  json::Array Samples;
  for (const Sample &S : Timeline)
    Samples.push_back(json::Object{{"cpu_seconds", number(S.CpuSeconds)},
                                   {"functions", number(S.Functions)},
                                   {"findings", number(S.Findings)},
                                   {"blocks", number(S.Blocks)}});
  Root["timeline"] = std::move(Samples);
  return formatv("{0:2}\n", json::Value(std::move(Root)));
}

static void readCounters(const json::Object &From, const std::string &Prefix,
                         Stats &Into) {
  for (const auto &[Key, Field] : From) {
    if (const json::Object *Inner = Field.getAsObject())
      readCounters(*Inner, Prefix + Key.str() + "/", Into);
    else if (std::optional<double> Count = Field.getAsNumber();
             Count && Key != "format" && !is_contained(Ratios, StringRef(Key)))
      Into[Prefix + Key.str()] = *Count;
  }
}

Expected<Stats> Stats::parse(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> Json = json::parse(Text);
  if (!Json)
    return Json.takeError();
  const json::Object *Root = Json->getAsObject();
  if (!Root || Root->getInteger("format") != FormatVersion)
    return failure("this Dissent reads only format " + Twine(FormatVersion));
  Stats Result;
  readCounters(*Root, "", Result);
  if (const json::Array *Samples = Root->getArray("timeline"))
    for (const json::Value &Entry : *Samples)
      if (const json::Object *S = Entry.getAsObject())
        Result.Timeline.push_back({S->getNumber("cpu_seconds").value_or(0),
                                   S->getNumber("functions").value_or(0),
                                   S->getNumber("findings").value_or(0),
                                   S->getNumber("blocks").value_or(0)});
  return Result;
}

Expected<Stats> Stats::read(const std::string &Campaign) {
  std::string Path = Campaign + "/stats.json";
  if (!sys::fs::exists(Path))
    return Stats();
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Expected<Stats> Result = parse(*Text);
  if (!Result)
    return failure(Path + ": " + toString(Result.takeError()));
  return Result;
}

Error Stats::write(const std::string &Campaign) const {
  return writeFile(Campaign + "/stats.json", print());
}
