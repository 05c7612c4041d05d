//===- Stats.cpp - A campaign's stats.json --------------------------------===//

#include "triage/store/Stats.h"
#include "oracles/Verdict.h"
#include "program/Files.h"
#include "program/Text.h"
#include "llvm/Support/xxhash.h"
#include <cmath>
#include <random>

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
  return sum_of(make_second_range(group("seconds")));
}

const std::string &dissent::runId() {
  static const std::string Id =
      utohexstr(std::uniform_int_distribution<uint64_t>()(
                    *std::make_unique<std::random_device>()),
                /*LowerCase=*/true, 16);
  return Id;
}

void Stats::merge(const Stats &Other) {
  Sample Last = Timeline.empty() ? Sample() : Timeline.back();
  if (none_of(make_first_range(Other.Runs),
              [&](const std::string &Id) { return Runs.contains(Id); }))
    for (const Sample &Next : Other.Timeline)
      Timeline.push_back({cpuSeconds() + Next.CpuSeconds,
                          get("functions") + Next.Functions,
                          std::max(Last.Findings, Next.Findings),
                          std::max(Last.Blocks, Next.Blocks)});
  // The counters of a run only grow.
  for (const auto &[Id, Theirs] : Other.Runs)
    for (const auto &[Name, Count] : Theirs)
      if (double &Own = Runs[Id][Name]; Count > Own) {
        add({{{Name, Name == "blocks" ? Count : Count - Own}}});
        Own = Count;
      }
}

void Stats::add(const Stats &Other) {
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
  json::Object ByRun;
  for (const auto &[Id, Own] : Runs) {
    json::Object Counts;
    for (const auto &[Name, Count] : Own)
      if (Count)
        Counts[json::fixUTF8(Name)] = number(Count);
    ByRun[Id] = std::move(Counts);
  }
  if (!Runs.empty())
    Root["runs"] = std::move(ByRun);
  return formatv("{0:2}\n", json::Value(std::move(Root)));
}

static void readCounters(const json::Object &From, const std::string &Prefix,
                         Stats &Into) {
  for (const auto &[Key, Field] : From) {
    if (const json::Object *Inner = Field.getAsObject(); Inner && Key != "runs")
      readCounters(*Inner, Prefix + Key.str() + "/", Into);
    else if (std::optional<double> Count = Field.getAsNumber();
             Count && Key != "format" && !is_contained(Ratios, StringRef(Key)))
      Into[Prefix + Key.str()] = *Count;
  }
}

Expected<Stats> Stats::parse(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  if (Error E = checkNesting(Text, "JSON"))
    return E;
  Expected<json::Value> Json = json::parse(Text);
  if (!Json)
    return Json.takeError();
  const json::Object *Root = Json->getAsObject();
  if (!Root || Root->getInteger("format") != FormatVersion)
    return failure("this Dissent reads only format " + Twine(FormatVersion));
  Stats Result;
  readCounters(*Root, "", Result);
  const json::Object *ByRun = Root->getObject("runs");
  if (!ByRun)
    Result.Runs[utohexstr(xxh3_64bits(Text), /*LowerCase=*/true, 16)] =
        Result.Counters;
  for (const auto &[Id, Own] : ByRun ? *ByRun : json::Object())
    if (Stats Counts; Own.getAsObject()) {
      readCounters(*Own.getAsObject(), "", Counts);
      Result.Runs[Id.str()] = std::move(Counts.Counters);
    }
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
