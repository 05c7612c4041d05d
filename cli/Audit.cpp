//===- Audit.cpp - dissent check --run-lines ------------------------------===//

#include "cli/CheckOutput.h"
#include "cli/Progress.h"
#include "generators/RunLines.h"
#include "oracles/baseline/Baseline.h"
#include "program/CaseFile.h"
#include "toolchain/process/Workers.h"

#include "llvm/Support/Regex.h"

using namespace dissent;

/// There are 70,000 functions under Transforms alone.
static constexpr double DefaultSolverSeconds = 0.02, DefaultTimeout = 10,
                        SecondsForLine = 60;
static constexpr unsigned SampledInputs = 24, FurtherInputs = 40,
                          Steps = 500'000;
static constexpr size_t ShownReasons = 12;
/// In the place of a reason.
static constexpr StringLiteral Unchanged = "unchanged";

namespace {
struct TestRun {
  std::string Path;
  /// Nothing if the test has no line to follow.
  std::optional<Setup> Line;
};

/// What came of one.
struct Findings {
  /// By function and RUN line: "verdicts/agree" and "why/TEXT". By RUN line:
  /// "lines/mismatch".
  Stats Counts;
  std::string Text;

  void leaveUnjudged(Verdict Kind, StringRef Why, size_t Functions);
};

class Auditor {
public:
  explicit Auditor(const CommandLine &Given) : Given(Given) {
    require(Tools.validate(Fixed, Fixed.Triple));
  }
  Findings audit(const TestRun &Test);
  /// For one that could not be tried.
  Findings skip(const TestRun &Test, StringRef Why) const;

private:
  JudgeOptions optionsFor(const Setup &How) const;
  Error judgeUnder(const Setup &Line, const std::string &Path, StringRef Text,
                   Findings &Into);

  const CommandLine &Given;
  Compiler Tools =
      asChange(Given, compilerOf(Given, DefaultTimeout)).withForkServer();
  Setup Fixed = setupOf(Given);
  double SolverSeconds = solverSecondsOf(Given, DefaultSolverSeconds);
  std::vector<Finding> Known = knownOf(Given);
  Triage Accepted{Known, reproducerFor(Fixed)};
};
} // namespace

void Findings::leaveUnjudged(Verdict Kind, StringRef Why, size_t Functions) {
  // An intrinsic goes by its family, such as llvm.x86.avx512.
  StringRef Reason = Why.split('\n').first.split(", at `").first;
  SmallVector<StringRef, 2> Family;
  std::string Key = Regex("^@(llvm(\\.[a-z0-9_]+){1,2})").match(Reason, &Family)
                        ? Family[1].str() + " is not modelled"
                        : generalizeMessage(Reason);
  std::ranges::replace(Key, '/', ' ');
  Counts["verdicts/" + name(Kind)] += double(Functions);
  if (Why == Unchanged)
    Counts["unchanged"] += double(Functions);
  else
    Counts["why/" + name(Kind) + ": " + json::fixUTF8(Key)] +=
        double(Functions);
}

/// Those that it would have as a case, without parsing it.
static size_t countFunctions(StringRef Text) {
  return count_if(split(Text, '\n'), [](StringRef Line) {
    return Line.ltrim().starts_with("define ") &&
           !listsName("internal private linkonce* available_externally",
                      Line.ltrim().split(' ').second.split(' ').first);
  });
}

/// As `check` and `reduce` take them.
static std::string flagsOf(const Setup &How) {
  Flags Words;
  for (const auto &[Flag, Value] : {std::pair("--passes=", How.Passes),
                                    {"--opt-flags=", joinFlags(How.OptFlags)},
                                    {"--llc-flags=", joinFlags(How.LlcFlags)},
                                    {"--mtriple=", How.Triple},
                                    {"--mcpu=", How.CPU},
                                    {"--mattr=", How.Features}})
    if (!Value.empty())
      Words.push_back(Flag + Value);
  return joinFlags(Words);
}

/// A test of opt need not be one that any code generator takes.
JudgeOptions Auditor::optionsFor(const Setup &How) const {
  JudgeOptions Options = JudgeOptions::quick(
      {&InterpreterOracle, &OptAcceptsOracle, &SameIROracle});
  Options.MustJudge = {isForCodegen(How) ? Stage::Codegen : Stage::Opt};
  if (isForAnalyses(How))
    Options.Asks.push_back(&AnalysisOracle);
  if (isForCodegen(How)) {
    append_range(Options.Asks,
                 ArrayRef{&NativeOracle, &LlcAcceptsOracle, &SameCodeOracle});
    Options.MaxSplits = 16;
  }
  Options.Limits.Inputs = SampledInputs;
  Options.Limits.FunctionSteps = Steps;
  Options.Limits.Rooms = Effort::thorough().Rooms;
  Options.Searches.HostileInputs = FurtherInputs;
  Options.Searches.SolverSeconds = SolverSeconds;
  Options.RetryHangs = Options.ChecksItself = Options.SplitsToRun = true;
  return Options;
}

Error Auditor::judgeUnder(const Setup &Line, const std::string &Path,
                          StringRef Text, Findings &Into) {
  Expected<Setup> How = adoptRunLine(Fixed, Line, Tools);
  if (!How)
    return How.takeError();
  // The line says which tool is tested, whatever passes the user puts first.
  Setup AsRun = Line;
  AsRun.Triple = How->Triple;
  Expected<Case> Test = parseTest(prepareTest(Text, AsRun), *How);
  if (!Test)
    return Test.takeError();
  if (size_t All = countFunctions(Text), Read = Test->entries().size();
      Read < All)
    Into.leaveUnjudged(Verdict::Unsupported, "the linked LLVM cannot read it",
                       All - Read);
  Trial Run(Tools, *Test, optionsFor(Line));
  Judgement Result = judgeIR(Run);
  Checked File(Tools, Known.empty() ? nullptr : &Accepted, *Test, Result);
  if (std::optional<Unknown> Fault = Result.ourFault()) {
    errs() << "dissent: error: " + Path + ": " + Fault->Detail + "\n";
    ++Into.Counts["errors"];
  }
  ++Into.Counts["lines/" + name(File.afterExcuses())];
  Into.Counts["open"] += File.mayRegress();
  for (const FunctionVerdict &F : Result.Functions)
    if (F.Result <= Verdict::Agree)
      ++Into.Counts["verdicts/" + name(F.Result)];
    else if (!isForCodegen(Line) && !Run.needOptimizedModule() && !F.Changed)
      Into.leaveUnjudged(F.Result, Unchanged, 1);
    else
      Into.leaveUnjudged(F.Result, F.Why, 1);

  if (isForCodegen(Line))
    How->Triple = Run.setup().Triple;
  if (Given.Json) {
    json::Object Entry = describeInJson(Path, File);
    Entry["flags"] = json::fixUTF8(flagsOf(*How));
    Into.Text += printed(json::Value(std::move(Entry))) + "\n";
  } else if (Result.failure()) {
    Into.Text += describeFailures(Path + " " + flagsOf(*How), File);
  }
  return Error::success();
}

Findings Auditor::skip(const TestRun &Test, StringRef Why) const {
  Findings Own;
  Own.leaveUnjudged(Verdict::Unsupported, Why,
                    countFunctions(require(readFile(Test.Path))));
  json::Object Entry = describeInJson(Test.Path, Checked(Judgement()));
  Entry["reason"] = json::fixUTF8(Why);
  Own.Text = Given.Json ? printed(json::Value(std::move(Entry))) + "\n" : "";
  return Own;
}

Findings Auditor::audit(const TestRun &Test) {
  if (!Test.Line)
    return skip(Test,
                "no RUN line starts with llc, or with an opt that runs passes");
  Findings Own;
  Error E =
      judgeUnder(*Test.Line, Test.Path, require(readFile(Test.Path)), Own);
  return E ? skip(Test, toString(std::move(E))) : Own;
}

static Flags findTests(const Flags &Paths) {
  Flags All;
  for (const std::string &Path : Paths) {
    size_t Before = All.size();
    if (sys::fs::is_regular_file(Path))
      All.push_back(Path);
    // The Inputs folders hold what tests read.
    for (StringRef Each : listFolder(Path, /*Recursive=*/true))
      if (Each.ends_with(".ll") &&
          !Each.substr(Path.size()).contains("Inputs/") &&
          sys::fs::is_regular_file(Each))
        All.push_back(Each.str());
    if (All.size() == Before)
      giveUp("there is no .ll file at or under " + Path);
  }
  return All;
}

static VerdictCounts countsIn(const Stats &Total, StringRef Group) {
  VerdictCounts Counts{};
  for (auto [Name, Count] : zip(VerdictNames, Counts))
    Count = unsigned(Total.get(Group + "/" + Name));
  return Counts;
}

static void printSummary(raw_ostream &OS, const Stats &Total, size_t Tests) {
  VerdictCounts Counts = countsIn(Total, "verdicts");
  unsigned All = sum_of(Counts),
           Judged =
               sum_of(ArrayRef(Counts).take_front(size_t(Verdict::Agree) + 1));
  OS << formatv("In {0:f0} of {1} tests, {2} of {3} functions were judged "
                "({4:p1}), each once for each RUN line.\nfunctions: {5}\n",
                Total.get("tests"), Tests, Judged, All,
                double(Judged) / std::max(All, 1U), listCounts(Counts));
  if (Judged < All)
    OS << formatv("Of the others, the passes left {0:f0} as they were. The "
                  "commonest reasons for the rest:\n",
                  Total.get("unchanged"));
  std::multimap<double, std::string, std::greater<>> Reasons;
  for (const auto &[Why, Count] : Total.group("why"))
    if (Count)
      Reasons.emplace(Count, Why);
  for (auto [Index, Reason] : enumerate(Reasons))
    if (Index < ShownReasons)
      OS << formatv("{0,8:f0}  {1}\n", Reason.first, Reason.second);
}

int dissent::auditCommand(const CommandLine &Given) {
  double Start = wallSeconds();
  Auditor Judge(Given);
  Flags Tests = findTests(Given.Paths);
  std::vector<TestRun> Runs;
  StringMap<size_t> Open;
  for (const std::string &Path : Tests) {
    std::vector<Setup> Lines = setupsOfRunLines(require(readFile(Path)));
    Open[Path] += std::max<size_t>(Lines.size(), 1);
    if (Lines.empty())
      Runs.push_back({Path});
    for (Setup &Line : Lines)
      Runs.push_back({Path, std::move(Line)});
  }
  Stats Total;
  Progress Line;
  auto Work = [&](size_t Index) {
    Findings Own = Judge.audit(Runs[Index]);
    return printed(
        json::Value(json::Array{Own.Counts.print(), json::fixUTF8(Own.Text)}));
  };
  auto OnDone = [&](size_t Index, const ProcessResult &Ended) {
    Findings Own;
    Line.clear();
    if (Ended.succeeded()) {
      Flags Parts = cantFail(json::parse<Flags>(Ended.Output));
      Own = {cantFail(Stats::parse(Parts[0])), Parts[1]};
    } else {
      std::string Why = "Dissent ended on it with " + Ended.describe();
      bool IsFault = Ended.How != ProcessResult::TimedOut;
      errs() << (IsFault ? "dissent: error: " : "dissent: warning: ")
             << Runs[Index].Path << ": " << Why << '\n';
      Own = Judge.skip(Runs[Index], Why);
      ++Own.Counts[IsFault ? "errors" : "open"];
    }
    Total.add(Own.Counts);
    Total["tests"] += !--Open[Runs[Index].Path];
    outs() << Own.Text;
    outs().flush();
    Line.show(formatv("{0:f0} of {1} tests", Total.get("tests"), Open.size()));
  };
  catchInterrupts();
  runInWorkers(Runs.size(), jobsOf(Given), SecondsForLine,
               Start + parseSeconds(Given.Time, INFINITY), Work, OnDone);
  Line.clear();
  printSummary(Given.Json ? errs() : outs(), Total, Open.size());

  VerdictCounts Lines = countsIn(Total, "lines");
  auto Worst = Verdict(find_if(Lines, std::identity()) - Lines.begin());
  return exitStatus(Worst,
                    Total.get("open") || Total.get("tests") < Open.size(),
                    Total.get("errors") > 0);
}
