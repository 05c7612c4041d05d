//===- Common.cpp - From options to objects, for all subcommands ----------===//

#include "cli/Common.h"
#include "fuzzers/campaign/Corpus.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"
#include "program/Text.h"
#include "toolchain/Driver.h"
#include "toolchain/process/Sweeper.h"
#include "triage/store/Store.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Threading.h"

using namespace dissent;

int dissent::runSubcommand(int (*Run)(const CommandLine &),
                           const CommandLine &Given) {
  // The reducer that calls that one has our sweeper already.
  if (Run != stillFailsCommand)
    startSweeper();
  int Status = Run(Given);
  stopSweeper();
  flushOutput();
  return Status;
}

double dissent::parseSeconds(StringRef Text, double Default) {
  static constexpr std::pair<StringLiteral, double> Units[] = {
      {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 1}};
  constexpr double Longest = 1e8;
  if (Text.empty())
    return Default;
  for (auto [Suffix, Seconds] : Units) {
    double Count = 0;
    if (StringRef Number = Text; Number.consume_back(Suffix) &&
                                 to_float(Number, Count) && Count > 0 &&
                                 Count * Seconds < Longest)
      return Count * Seconds;
  }
  giveUp("'" + Text + "' is not a time; write it like 90s, 10m or 2h");
}

double dissent::solverSecondsOf(const CommandLine &Given, double Default) {
  StringRef Number = StringRef(Given.SolverTime).rtrim("mshd");
  return Number.starts_with("0") && Number.ltrim("0.").empty()
             ? 0
             : parseSeconds(Given.SolverTime, Default);
}

unsigned dissent::jobsOf(const CommandLine &Given) {
  return Given.Jobs ? Given.Jobs
                    : hardware_concurrency().compute_thread_count();
}

Setup dissent::setupOf(const CommandLine &Given) {
  auto Words = [](const Flags &Texts) { return splitFlags(join(Texts, " ")); };
  if (!Given.Triple.empty() &&
      Triple(Triple::normalize(Given.Triple)).getArch() == Triple::UnknownArch)
    giveUp("'" + Given.Triple + "' names no architecture that LLVM knows");
  return {Given.Passes,          Words(Given.OptFlags),
          Words(Given.LlcFlags), Words(Given.DriverFlags),
          Given.Triple,          Given.CPU,
          Given.Features,        Given.FirPasses};
}

Compiler dissent::compilerOf(const CommandLine &Given, double DefaultTimeout) {
  Flags Plugins = Given.Plugins;
  append_range(Plugins,
               valuesAfter(setupOf(Given).DriverFlags, "-fpass-plugin="));
  return require(Compiler::open(
      {Given.LLVM, Plugins, parseSeconds(Given.Timeout, DefaultTimeout)}));
}

Compiler dissent::withBaseline(const CommandLine &Given,
                               const Compiler &Tools) {
  if (Given.Baseline.empty())
    return Tools;
  CompilerOptions Options = Tools.options();
  Options.LLVM = Given.Baseline;
  return Tools.against({.Tools = require(Compiler::open(Options)),
                        .ExpectsNoChange = Given.ExpectsNoChange});
}

Compiler dissent::asChange(const CommandLine &Given, const Compiler &Tools) {
  return Given.Baseline.empty() && !Tools.options().Plugins.empty()
             ? Tools.against({Tools.withoutPlugins(), /*IsNamed=*/false})
             : withBaseline(Given, Tools);
}

Expected<Case> dissent::programOf(const CommandLine &Given, const Flags &Paths,
                                  const Compiler &Tools) {
  if (Paths.size() > 1 && !Given.LinkFiles)
    return failure("several files make one program only with --link");
  Expected<Case> C = loadProgram(Paths, setupOf(Given), Tools);
  if (!C)
    return C;
  if (!Given.DriverFlags.empty() &&
      none_of(Given.Paths, [](const std::string &Path) {
        return formatOfFile(Path) && formatOfFile(Path) != &irFormat();
      }))
    return failure(Paths.front() +
                   ": no driver compiles IR here, so --driver-flags would "
                   "do nothing; give --passes, --opt-flags or --llc-flags");
  if (!Given.Arguments.empty())
    C->Start.Arguments = splitFlags(Given.Arguments);
  if (!Given.InputFile.empty())
    if (Error E = readFile(Given.InputFile).moveInto(C->Start.StandardInput))
      return E;
  if (!C->Start.empty() && !C->hasMain())
    return failure(Paths.front() + " has no main for --args and --stdin");
  return C;
}

Flags dissent::corpusOf(const CommandLine &Given) {
  Flags All;
  for (const std::string &Path : Given.Corpus) {
    Flags Own = programsIn(Path);
    // A campaign publishes what it makes of them.
    erase_if(Own, [Folder = realPath(Path)](const std::string &Each) {
      bool Leaves = !StringRef(realPath(Each) + "/").starts_with(Folder + "/");
      if (Leaves)
        warn("leaving out " + Each + ", a link that leads out of the corpus");
      return Leaves;
    });
    if (Own.empty())
      giveUp("--corpus: there is no .ll, .bc or .c file at or under " + Path);
    append_range(All, Own);
  }
  return All;
}

std::vector<CompileCommand> dissent::commandsOf(const CommandLine &Given) {
  std::vector<CompileCommand> All = require(readCompileCommands(Given.Project));
  if (size_t Others = std::erase_if(All, [](const CompileCommand &Each) {
        return !formatOfFile(Each.File) ||
               !formatOfFile(Each.File)->ThroughClang;
      }))
    warn("leaving out " + Twine(Others) +
         " file(s) that are neither C nor C++");
  auto IsIn = [](const CompileCommand &Each, const std::string &Path) {
    return !realPath(Path).empty() && StringRef(realPath(Each.File) + "/")
                                          .starts_with(realPath(Path) + "/");
  };
  for (const std::string &Path : Given.Paths)
    if (none_of(All,
                [&](const CompileCommand &Each) { return IsIn(Each, Path); }))
      giveUp("the build does not compile " + Path);
  erase_if(All, [&](const CompileCommand &Each) {
    return !Given.Paths.empty() &&
           none_of(Given.Paths,
                   [&](const std::string &Path) { return IsIn(Each, Path); });
  });
  if (All.empty())
    giveUp("the build compiles no C or C++");
  return All;
}

std::function<bool(StringRef)>
dissent::functionFilterOf(const CommandLine &Given) {
  if (Given.Functions.empty())
    return [](StringRef) { return true; };
  auto Pattern = std::make_shared<Regex>(join(Given.Functions, "|"));
  if (std::string Why; !Pattern->isValid(Why))
    giveUp("--func: " + Why);
  return [Pattern](StringRef Name) {
    return Pattern->match(Name) || Pattern->match(demangle(Name));
  };
}

std::vector<Finding> dissent::knownOf(const CommandLine &Given) {
  if (Given.Known.empty())
    return {};
  if (!sys::fs::is_directory(Given.Known))
    giveUp("--known: there is no folder " + Given.Known);
  std::vector<Finding> Accepted = Store::at(Given.Known).load();
  // That was said of another run's baseline.
  for (Finding &F : Accepted)
    F.Baseline.clear();
  return Accepted;
}

Stats dissent::statsOf(const std::string &Campaign) {
  Stats Read;
  if (Error E = Stats::read(Campaign).moveInto(Read))
    warn("leaving out " + toString(std::move(E)));
  return Read;
}

Error dissent::checkSpelling(const Compiler &Tools, const Setup &How,
                             StringRef TripleName) {
  Error Own = Tools.validate(How, TripleName);
  if (!Own || Tools.can(Capability::SameIR))
    return Own;
  if (errorToBool(require(Compiler::open({})).validate(How, TripleName)))
    return Own;
  consumeError(std::move(Own));
  return Error::success();
}

Incident dissent::incidentOf(const Compiler &Tools, const Case &C,
                             const Failure &Found) {
  return Tools.baseline() && Tools.baseline()->IsNamed
             ? relateToBaseline(Tools, C, Found)
             : Incident{Tools, C.clone(), Found};
}

static Excuse excuseAlone(const Compiler &Tools, Triage *Accepted,
                          const Case &C, const Failure &Found) {
  constexpr double Seconds = 60;
  Incident Seen = incidentOf(Tools, C, Found);
  if (Seen.Relation == PreExisting)
    return {Excuse::Excused, PreExisting.str()};
  Excuse Result;
  if (Seen.Relation == BaselineUnknown)
    Result = {Excuse::BaselineCannotTell,
              "the baseline cannot judge it: " + Seen.WhyUnknown};
  else if (Seen.Found.Where != Found.Where)
    Result.Text = "the baseline's optimizer fails so too, but only this code "
                  "generator gets its output wrong, on " +
                  Seen.Found.Call;
  else if (Seen.Found.Call != Found.Call)
    Result.Text = "the baseline fails so too, but not on " + Seen.Found.Call;
  if (!Accepted)
    return Result;
  Admission Known = Accepted->admit(languageOf(C), Seen,
                                    {.Seconds = Seconds, .Finishes = false});
  if (Known.IsAccepted)
    return {Excuse::Excused, "known as " + Known.Bug->Id};
  if (std::string Like =
          !Known.Bug ? ""
          : Known.Is == Admission::Indistinct && !Known.Bug->Folder.empty()
              ? Known.Bug->Id
              : Known.Bug->PossiblySameAs;
      !Like.empty() && Result.Text.empty())
    Result.Text = "possibly the same as " + Like;
  if (Known.Is == Admission::New && Result.Text.empty())
    Result.Text = Known.Bug->recognition();
  return Result;
}

std::string dissent::recognize(const Compiler &Tools, Triage &Bugs,
                               const Case &C, const Failure &Found) {
  constexpr double Seconds = 5;
  if (Found.What == Symptom::Hang || !Tools.options().Plugins.empty())
    return "";
  Admission Seen = Bugs.admit(languageOf(C), {Tools, C.clone(), Found},
                              {.Seconds = Seconds, .Finishes = false});
  return Seen.Bug ? Seen.Bug->recognition() : "";
}

Excuse dissent::findExcuse(const Compiler &Tools, Triage *Accepted,
                           const Case &C, const Failure &Found) {
  Excuse Result = excuseAlone(Tools, Accepted, C, Found);
  const Language &Lang = languageOf(C);
  if (Result.Is != Excuse::Excused || Found.isMiscompile() ||
      Lang.parts(C).size() < 2)
    return Result;
  // A compiler that gave up has left all the other functions unjudged.
  for (const Flags &Half : Lang.halve(C, Found)) {
    Case Part = Lang.only(C, Half);
    if (Lang.parts(Part).size() == Lang.parts(C).size())
      continue;
    Trial Run(Tools, Part, fullJudgement(Part));
    for (const Failure &Hidden : Lang.judge(Run).Failures)
      if (Excuse Own = Hidden.Doubt.empty() || Hidden.What == Found.What
                           ? findExcuse(Tools, Accepted, Part, Hidden)
                           : Result;
          Own.Is != Excuse::Excused)
        return {Own.Is,
                Result.Text + ", but it hides another failure: " +
                    name(Hidden.What).str() +
                    (Hidden.Function.empty() ? "" : " in @" + Hidden.Function)};
  }
  return Result;
}

static std::string cutAtWord(StringRef Title) {
  constexpr size_t Longest = 120;
  return Title.size() <= Longest
             ? Title.str()
             : Title.take_front(Longest + 1).rsplit(' ').first.str() + " ...";
}

void dissent::printFindings(ArrayRef<Finding> Findings,
                            function_ref<std::string(const Finding &)> Label) {
  if (Findings.empty())
    return;
  size_t Width = 0;
  for (const Finding &F : Findings)
    Width = std::max(Width, F.Id.size());
  auto Row = [&](StringRef Id, StringRef State, auto Hits, auto Size,
                 StringRef Title) {
    outs() << left_justify(oneLine(Id), Width)
           << formatv("  {0,-12} {1,6} {2,5}  {3}\n", State, Hits, Size,
                      oneLine(cutAtWord(Title)));
  };
  Row("FINDING", "STATE", "HITS", "SIZE", "TITLE");
  for (const Finding &F : Findings) {
    Row(F.Id, Label(F), F.Hits, F.Instructions, F.Title);
    if (!F.KnownAs.empty())
      outs().indent(Width + 30) << oneLine(F.recognition()) << '\n';
    else if (!F.PossiblySameAs.empty())
      outs().indent(Width + 30)
          << "possibly the same as " << F.PossiblySameAs << '\n';
  }
}
