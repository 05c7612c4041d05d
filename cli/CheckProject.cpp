//===- CheckProject.cpp - dissent check -p --------------------------------===//

#include "cli/CheckOutput.h"
#include "cli/Progress.h"
#include "languages/c/LineCount.h"
#include "languages/c/Surroundings.h"
#include "program/CaseFile.h"
#include "program/Text.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/process/Workers.h"

using namespace dissent;

static constexpr double DefaultSeconds = 600, DefaultSolverSeconds = 0.05;
/// Of the time: the most for Clang, and of a batch's, what finds its inputs.
static constexpr double ShareOfLowering = 0.4, ShareOfExploring = 0.5;
static constexpr size_t BlocksInBatch = 200, FunctionsInBatch = 24;
/// Each function counts as so many further blocks.
static constexpr size_t Overhead = 4;
static constexpr size_t Listed = 12;
/// Of all lines, the share that a round must add for there to be another.
static constexpr double WorthAnotherRound = 0.005;
/// Only a made-up callee can fail at will, so every so many rounds have those.
static constexpr unsigned MadeUpEvery = 3;

namespace {
struct ProjectFile {
  CompileCommand Command;
  std::vector<OwnFunction> Functions;
};

/// Functions of one file that are compiled together.
struct Batch {
  size_t File;
  std::vector<const OwnFunction *> Functions;
  /// Its share of the time, and that of all from it on.
  double Weight = 0, WeightLeft = 0;
};

/// The gravest verdict on a function so far.
struct Standing {
  std::optional<Verdict> Result;
  std::string Why = "time ran out";
};

class ProjectCheck {
public:
  explicit ProjectCheck(const CommandLine &Given);
  int run();

private:
  // In a worker.
  json::Value lower(size_t Index);
  json::Value judge(const Batch &Work);
  json::Object report(const std::string &Path, const Case &C,
                      const Judgement &Result,
                      ArrayRef<const OwnFunction *> Functions);

  void runAll(size_t Count, double Until, StringRef What,
              function_ref<json::Value(size_t)> Work,
              function_ref<std::string(size_t)> PathOf,
              function_ref<void(size_t, const json::Object &)> OnDone);
  void chooseFunctions();
  void formBatches();
  void countLines(const Batch &Work, const json::Object &Result);
  void judgeInRounds();
  void printSummary(raw_ostream &OS) const;

  const CommandLine &Given;
  double Start = wallSeconds(),
         Deadline = Start + parseSeconds(Given.Time, DefaultSeconds);
  Compiler Tools = asChange(Given, compilerOf(Given)).withForkServer();
  std::vector<Finding> Known = knownOf(Given);
  Triage Accepted{Known, reproducerFor({})};
  std::string Output = Given.Output.empty() ? "" : absolutePath(Given.Output);
  ScratchFolder Scratch;
  std::vector<ProjectFile> Files;
  /// The file that defines each name.
  StringMap<size_t> Exporters;
  std::vector<Batch> Batches;
  /// The first takes each function with made-up callees. Later ones take those
  /// with lines that have not run, mostly with the project's own callees.
  unsigned Round = 0;
  /// The file that this worker has read last.
  std::optional<std::pair<size_t, Case>> Loaded;

  Progress Line;
  size_t Lowered = 0, Excused = 0;
  Verdict Worst = Verdict::Undefined;
  bool IsOpen = false, HasError = false;
  LineCount Lines;
  std::map<const OwnFunction *, Standing> Chosen;
};
} // namespace

ProjectCheck::ProjectCheck(const CommandLine &Given) : Given(Given) {
  for (CompileCommand &Each : commandsOf(Given))
    Files.push_back({std::move(Each)});
  functionFilterOf(Given);
  Setup Fixed = setupOf(Given);
  require(checkSpelling(Tools, Fixed, ""));
  Flags Asked = {findClang(Tools), "-c", "-xc", "-"};
  append_range(Asked, Fixed.DriverFlags);
  if (std::string Why = toString(askDriver(Asked).takeError());
      StringRef(Why).contains("unknown argument"))
    giveUp(Why);
  if (!Output.empty())
    require(makeFolder(Output + "/findings"));
}

/// As Case::alone() has it.
static std::string nameAlone(const OwnFunction &F) {
  return F.Name == "main" ? "main.alone" : F.Name;
}

json::Object ProjectCheck::report(const std::string &Path, const Case &C,
                                  const Judgement &Result,
                                  ArrayRef<const OwnFunction *> Functions) {
  Checked File(Tools, Known.empty() ? nullptr : &Accepted, C, Result);
  std::string Text;
  for (auto [Found, Own] : zip(Result.Failures, File.Excuses)) {
    const auto *In = find_if(Functions, [&](const OwnFunction *F) {
      return nameAlone(*F) == Found.Function;
    });
    if (!Output.empty() && Own.Is != Excuse::Excused) {
      constexpr double Seconds = 40;
      Triage Findings({}, reproducerFor({}), Output);
      if (const Finding *Bug =
              Findings
                  .admit(languageOf(C), incidentOf(Tools, C, Found),
                         {std::min(Seconds, (Deadline - wallSeconds()) / 2)})
                  .Bug)
        Own.Text = "stored as " + Output + "/findings/" + Bug->Id;
    } else if (Known.empty() && Own.Text.empty()) {
      Own.Text = recognize(Tools, Accepted, C, Found);
    }
    Text += (In == Functions.end() ? Path : (*In)->place()) + ": " +
            name(Found.verdict()).str() + "\n" + describeFailure(Found, Own);
  }
  if (Given.Json && (!Round || Result.failure()))
    Text = printed(json::Value(describeInJson(Path, File))) + "\n";
  json::Object Own{
      {"text", json::fixUTF8(Text)},
      {"worst", int64_t(File.afterExcuses())},
      {"excused", count(map_range(File.Excuses, std::mem_fn(&Excuse::Is)),
                        Excuse::Excused)},
      {"open", File.mayRegress()}};
  if (std::optional<Unknown> Fault = Result.ourFault();
      Fault && wallSeconds() < Deadline)
    Own["error"] = json::fixUTF8(Fault->Detail);
  return Own;
}

json::Value ProjectCheck::lower(size_t Index) {
  CompileCommand &Command = Files[Index].Command;
  Expected<Case> C =
      loadFromProject(Command, setupOf(Given).DriverFlags, Tools);
  if (!C)
    return json::Object{{"warning", json::fixUTF8(toString(C.takeError()))}};
  if (!C->IR) {
    Trial Run(Tools, *C, {.Asks = {&FrontendOracle}});
    Judgement Result = judgeIR(Run);
    return Result.failure()
               ? report(Command.File, *C, Result, {})
               : json::Object{{"warning", json::fixUTF8(Result.reason())}};
  }
  Setup Fixed = setupOf(Given);
  Fixed.DriverFlags.clear();
  C->Options = Fixed.over(C->Options);
  std::vector<OwnFunction> Own = takeOwnFunctions(*C, Tools);
  Scratch.write(utostr(Index) + ".bc", writeBitcode(*C->IR));
  const Setup &How = C->Options;
  Scratch.write(
      utostr(Index),
      printed(json::Value(std::vector<Flags>{
          {How.Passes, How.CPU, How.Features}, How.OptFlags, How.LlcFlags})));
  return json::Object{{"functions", Own},
                      {"exports", exportsOf(*C->IR)},
                      {"left_out", Command.LeftOut}};
}

/// Made-up inputs break rules of the language that only metadata hints at, such
/// as by passing one object as two types, so a doubt says nothing. Nor does
/// undef that a made-up callee has left, by writing only part of a variable.
static void setAsideArtifacts(Judgement &Result, const Case &C) {
  erase_if(Result.Failures, [&](const Failure &Found) {
    if (!Found.isMiscompile())
      return false;
    std::string Why = Found.Doubt;
    if (C.Inputs.at(Found.Function)[Found.InputIndex].World &&
        StringRef(Found.Actual).contains(" is undef,"))
      Why = "a made-up callee has left a variable partly uninitialized";
    if (Why.empty())
      return false;
    for (FunctionVerdict &F : Result.Functions)
      if (F.Name == Found.Function && F.Result == Verdict::Mismatch)
        std::tie(F.Result, F.Why) = std::pair(Verdict::Unsupported, Why);
    return true;
  });
}

json::Value ProjectCheck::judge(const Batch &Work) {
  double Seconds = (Deadline - wallSeconds()) *
                   std::min(0.8, jobsOf(Given) * Work.Weight / Work.WeightLeft);
  double Until = wallSeconds() + Seconds;
  if (!Loaded || Loaded->first != Work.File) {
    std::string Path = Scratch.file(utostr(Work.File));
    Case &Whole =
        Loaded.emplace(Work.File, require(readCase(Path + ".bc", ""))).second;
    auto Lists =
        cantFail(json::parse<std::vector<Flags>>(require(readFile(Path))));
    Whole.Options = {.Passes = Lists[0][0],
                     .OptFlags = Lists[1],
                     .LlcFlags = Lists[2],
                     .CPU = Lists[0][1],
                     .Features = Lists[0][2]};
    Whole.FromFrontend = true;
  }
  Flags Names;
  for (const OwnFunction *Each : Work.Functions)
    Names.push_back(Each->Name);
  Case C = Loaded->second.alone(Names);
  Surroundings Others(*C.IR, [&](StringRef Name) {
    auto Own = Exporters.find(Name);
    return Round % MadeUpEvery == 0 || Own == Exporters.end()
               ? ""
               : Scratch.file(utostr(Own->second) + ".bc");
  });
  std::map<std::string, BlockNumbers> Ran =
      findInputs(C, Tools, Until - (1 - ShareOfExploring) * Seconds, Round);
  Others.leaveUnoptimized();

  // No program gives a function undef or poison and lives.
  JudgeOptions Options =
      JudgeOptions::quick({&InterpreterOracle, &NativeOracle});
  Options.Limits.Deadline = Until;
  Options.Searches = {.HostileInputs = 24,
                      .SolverSeconds =
                          solverSecondsOf(Given, DefaultSolverSeconds),
                      .Allowed = {.Poison = false, .Undef = false},
                      .AddsToRecorded = true};
  Options.RetryHangs = Options.ChecksItself = true;
  Trial Run(Tools, C, Options);
  Judgement Result = judgeIR(Run);
  setAsideArtifacts(Result, C);
  json::Object Own =
      report(Files[Work.File].Command.File, C, Result, Work.Functions);
  json::Array Verdicts;
  for (const FunctionVerdict &F : Result.Functions) {
    json::Object Blocks;
    for (const auto &[Name, Numbers] :
         F.Result <= Verdict::Agree ? Ran[F.Name] : BlockNumbers())
      if (!Others.has(*C.IR->getFunction(Name)))
        Blocks[json::fixUTF8(Name)] = Numbers;
    Verdicts.push_back(json::Object{
        {"name", json::fixUTF8(F.Name)},
        {"verdict", int64_t(F.Result)},
        {"why", json::fixUTF8(StringRef(F.Why).split(", at `").first)},
        {"ran", std::move(Blocks)}});
  }
  Own["verdicts"] = std::move(Verdicts);
  return Own;
}

void ProjectCheck::runAll(
    size_t Count, double Until, StringRef What,
    function_ref<json::Value(size_t)> Work,
    function_ref<std::string(size_t)> PathOf,
    function_ref<void(size_t, const json::Object &)> OnDone) {
  size_t Done = 0;
  runInWorkers(
      Count, jobsOf(Given), /*Seconds=*/0, Until,
      [&](size_t Index) { return printed(Work(Index)); },
      [&](size_t Index, const ProcessResult &Ended) {
        json::Value Parsed =
            Ended.succeeded()
                ? cantFail(json::parse(Ended.Output))
                : json::Object{{"error", "Dissent ended on it with " +
                                             Ended.describe()}};
        const json::Object &Result = *Parsed.getAsObject();
        Line.clear();
        for (StringRef Kind : {"warning", "error"})
          if (std::optional<StringRef> Text = Result.getString(Kind)) {
            errs() << "dissent: " << Kind << ": " << PathOf(Index) << ": "
                   << *Text << '\n';
            (Kind == "error" ? HasError : IsOpen) = true;
          }
        outs() << Result.getString("text").value_or("");
        outs().flush();
        Worst = std::min(Worst, Verdict(Result.getInteger("worst").value_or(
                                    int64_t(Worst))));
        IsOpen |= Result.getBoolean("open").value_or(false);
        Excused += Result.getInteger("excused").value_or(0);
        OnDone(Index, Result);
        Line.show(formatv("{0} of {1} {2}", ++Done, Count, What));
      });
  Line.clear();
  IsOpen |= !Round && Done < Count;
}

void ProjectCheck::chooseFunctions() {
  std::function<bool(StringRef)> IsWanted = functionFilterOf(Given);
  // A function is judged once for each way in which it is optimized.
  std::set<std::tuple<StringRef, StringRef, size_t, Flags>> Seen;
  auto WayOf = [](Flags Options) {
    erase_if(Options, [](StringRef Word) {
      return !listsName("-O* -m* -f* --target=*", Word);
    });
    return Options;
  };
  for (const ProjectFile &File : Files)
    for (const OwnFunction &F : File.Functions) {
      if (!IsWanted(F.Name) || !Seen.emplace(F.Name, F.File, F.Blocks.size(),
                                             WayOf(File.Command.Options))
                                    .second)
        continue;
      Lines.add(F);
      Chosen[&F] = {};
    }
}

void ProjectCheck::formBatches() {
  Batches.clear();
  for (auto [Index, File] : enumerate(Files))
    for (const OwnFunction &F : File.Functions) {
      auto Own = Chosen.find(&F);
      if (Own == Chosen.end())
        continue;
      auto [Missed, All] = Lines.missedIn(F);
      if (Round &&
          (!Missed || isFinding(Own->second.Result.value_or(Verdict::Agree))))
        continue;
      if (Batches.empty() || Batches.back().File != Index ||
          Batches.back().Weight > BlocksInBatch ||
          Batches.back().Functions.size() == FunctionsInBatch ||
          !Batches.back().Functions[0]->Difference != !F.Difference)
        Batches.push_back({Index});
      Batches.back().Functions.push_back(&F);
      Batches.back().Weight +=
          double(F.Blocks.size()) * double(Missed + 1) / double(All + 1) +
          Overhead;
    }
  auto Rank = [](const Batch &Each) {
    return std::tuple(!Each.Functions[0]->Difference, Each.File,
                      Each.Functions[0]);
  };
  std::ranges::sort(Batches, {}, Rank);
  double Left = 0;
  for (Batch &Each : reverse(Batches))
    Each.WeightLeft = Left += Each.Weight;
}

void ProjectCheck::countLines(const Batch &Work, const json::Object &Result) {
  StringMap<const OwnFunction *> ByName;
  for (const OwnFunction &F : Files[Work.File].Functions)
    ByName[nameAlone(F)] = &F;
  if (!Result.getArray("verdicts"))
    return;
  for (const json::Value &Each : *Result.getArray("verdicts")) {
    const json::Object &Own = *Each.getAsObject();
    Standing &Now = Chosen.at(ByName.lookup(*Own.getString("name")));
    if (auto New = Verdict(*Own.getInteger("verdict"));
        !Now.Result || New < *Now.Result)
      Now = {New, Own.getString("why")->str()};
    for (const auto &[Name, Blocks] : *Own.getObject("ran"))
      if (const OwnFunction *F = ByName.lookup(Name))
        for (const json::Value &Index : *Blocks.getAsArray())
          Lines.markRun(*F, *Index.getAsInteger());
  }
}

void ProjectCheck::judgeInRounds() {
  // Rounds differ in their callees, so one alone may well add nothing.
  for (unsigned Idle = 0; Idle < 2 && !interrupted(); ++Round) {
    size_t Before = Lines.run();
    formBatches();
    runAll(
        Batches.size(), Deadline,
        Round ? "groups with lines that have not run are tried again"
              : "groups of functions are judged",
        [&](size_t Index) { return judge(Batches[Index]); },
        [&](size_t Index) { return Batches[Index].Functions[0]->place(); },
        [&](size_t Index, const json::Object &Result) {
          countLines(Batches[Index], Result);
        });
    Idle =
        double(Lines.run() - Before) > WorthAnotherRound * double(Lines.all())
            ? 0
            : Idle + 1;
    // With little time left, starting would take it all.
    if (Deadline - wallSeconds() < 0.1 * (Deadline - Start))
      break;
  }
}

void ProjectCheck::printSummary(raw_ostream &OS) const {
  VerdictCounts Counts{};
  for (const Standing &Each : make_second_range(Chosen))
    if (Each.Result)
      ++Counts[size_t(*Each.Result)];
  size_t Tried = sum_of(Counts), Run = Lines.run(), All = Lines.all();
  OS << formatv(
      "In {0} of {1} files, {2} of {3} functions were tried in {4:f0} "
      "s{5}{6}.\n"
      "{7} of their {8} lines of code ran ({9:p0}).\n",
      Lowered, Files.size(), Tried, Chosen.size(), wallSeconds() - Start,
      Tried ? ": " : "", listCounts(Counts), Run, All,
      double(Run) / double(std::max<size_t>(All, 1)));
  if (Excused)
    OS << Excused
       << " of the failures are known, or show with the baseline too.\n";
  std::set<std::string> LeftOut;
  for (const ProjectFile &Each : Files)
    LeftOut.insert(Each.Command.LeftOut.begin(), Each.Command.LeftOut.end());
  if (!LeftOut.empty())
    OS << "These options were left out, so what they do is not judged: "
       << join(LeftOut, " ") << ".\n";
  if (size_t Plain = count_if(Files, [&](const ProjectFile &Each) {
        Flags Options = Each.Command.Options;
        append_range(Options, setupOf(Given).DriverFlags);
        return asTools(Options).Passes == "default<O0>";
      }))
    OS << "The build does not optimize " << Plain << " of the files.\n";

  std::vector<std::tuple<size_t, size_t, const OwnFunction *>> Missed;
  for (const OwnFunction *F : make_first_range(Chosen))
    if (auto [Left, Own] = Lines.missedIn(*F); 2 * Left > Own)
      Missed.emplace_back(Left, Own, F);
  sort(Missed, std::greater());
  if (!Missed.empty())
    OS << "Less than half ran of " << Missed.size() << " function(s)"
       << (Missed.size() > Listed ? ". Most was missed in" : "") << ":\n";
  for (auto [Left, Own, F] : ArrayRef(Missed).take_front(Listed))
    OS << formatv("  {0}: {1} of {2} lines{3}{4}\n", F->place(), Own - Left,
                  Own, Chosen.at(F).Why.empty() ? "" : "; ",
                  oneLine(Chosen.at(F).Why));
  if (isFinding(Worst) && Output.empty())
    OS << "For a reduced case and a report, run it again with --func NAME "
          "--out DIR.\n";
}

int ProjectCheck::run() {
  catchInterrupts();
  runAll(
      Files.size(), Start + ShareOfLowering * (Deadline - Start),
      "files are read", [&](size_t Index) { return lower(Index); },
      [&](size_t Index) { return Files[Index].Command.File; },
      [&](size_t Index, const json::Object &Result) {
        json::Path::Root Problem;
        const json::Value *Own = Result.get("functions");
        Lowered += Own && fromJSON(*Own, Files[Index].Functions, Problem);
        if (!Own)
          return;
        fromJSON(*Result.get("left_out"), Files[Index].Command.LeftOut,
                 Problem);
        // Of several programs in one build, the first listed has its way.
        for (const json::Value &Name : *Result.getArray("exports")) {
          size_t &First =
              Exporters.try_emplace(*Name.getAsString(), Index).first->second;
          First = std::min(First, Index);
        }
        std::ranges::sort(Files[Index].Functions, {}, [](const OwnFunction &F) {
          return std::tuple(!F.Difference, StringRef(F.File), F.Line,
                            StringRef(F.Name));
        });
      });
  chooseFunctions();
  if (Chosen.empty() && !IsOpen && !Given.Functions.empty())
    giveUp("--func matches no function");
  judgeInRounds();
  printSummary(Given.Json ? errs() : outs());
  return exitStatus(Worst, IsOpen, HasError);
}

int dissent::checkProjectCommand(const CommandLine &Given) {
  return ProjectCheck(Given).run();
}
