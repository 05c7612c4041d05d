//===- Isolate.cpp - dissent isolate --------------------------------------===//

#include "cli/Common.h"
#include "isolate/Diagnosis.h"
#include "isolate/Proof.h"
#include "isolate/Wrappers.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "triage/store/Store.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;
using namespace dissent;

static constexpr double DefaultSeconds = 3600;

static void say(const Twine &Text) {
  outs() << Text << '\n';
  outs().flush();
}

namespace {
/// Each step says what it has learned, and an error why there is no next.
class Isolation {
public:
  Isolation(const CommandLine &Given, const Compiler &Tools, const Flags &Extra)
      : Given(Given), Tools(Tools),
        Space(Given.Output + "/isolate", Tools, Extra),
        App(Space, Given.Build, Given.Test, Tools,
            wallSeconds() + parseSeconds(Given.Time, DefaultSeconds)) {}

  int run();

private:
  Expected<int> investigate();
  Expected<std::optional<StringRef>> findGoodWay();
  Expected<bool> blameCompiler(StringRef Good);
  Expected<bool> blamePass(const Unit &Suspect);
  Compiler compilerFor(const Unit &Suspect) const;
  bool store(const Proof &Wrong, const Unit &Suspect);
  /// A share of the time that a build takes, within what is left.
  double allowance(double Builds, double Least) const {
    return std::min(std::max(Builds * App.buildSeconds(), Least),
                    0.4 * App.secondsLeft());
  }

  const CommandLine &Given;
  Compiler Tools;
  Workspace Space;
  Application App;
  std::vector<Unit> Units, Links, Suspects;
  Flags Functions;
  /// The first pass that was found, as a clause.
  std::string Lead;
};
} // namespace

bool Isolation::store(const Proof &Wrong, const Unit &Suspect) {
  Triage Findings({}, reproducerFor({}), Given.Output);
  Admission Stored = Findings.admit(
      languageOf(Wrong.Shown), {Wrong.Tools, Wrong.Shown.clone(), Wrong.Found},
      {.Seconds = allowance(2, 15), .AlwaysReports = true});
  if (Stored.Is == Admission::Dropped)
    return false;
  say("The compiler is wrong: " + Stored.Bug->Why.Culprit +
      " miscompiles code from " + demangle(Wrong.Found.Function) + " in " +
      Suspect.name() + ".\n");
  printFindings(*Stored.Bug, [](const Finding &F) { return F.state({}); });
  say("\nThe report is " + Store::at(Given.Output).pathOf(Stored.Bug->Id) +
      "/report.md");
  return true;
}

/// rustc brings an LLVM of its own, which has tools only with rustup's
/// llvm-tools.
Compiler Isolation::compilerFor(const Unit &Suspect) const {
  if (Suspect.Is != Unit::Crate)
    return Tools;
  auto Ask = [&](Flags Words) {
    Words.insert(Words.begin(), Suspect.Job[0]);
    return StringRef(runJob(Words, Suspect.Folder).Output).trim().str();
  };
  std::string Version =
      StringRef(Ask({"-vV"})).split("LLVM version: ").second.str();
  Compiler Chosen = Tools;
  for (const std::string &Place :
       {sys::path::parent_path(Ask({"--print", "target-libdir"})).str(),
        Version.substr(0, Version.find('.'))})
    if (Given.LLVM.empty() && Place != utostr(Tools.release()))
      if (std::optional<Compiler> Own = expectedToOptional(
              Compiler::open({Place, {}, Tools.options().Timeout}))) {
        Chosen = *Own;
        break;
      }
  say("rustc has LLVM " + Version + ". Its IR is judged with LLVM " +
      Chosen.version() + ".");
  return Chosen;
}

Expected<bool> Isolation::blameCompiler(StringRef Good) {
  keepOutputs(Links, KeptPassing);
  // A crate's link is not run unless the crate is.
  if (!is_contained(map_range(Units, std::mem_fn(&Unit::Is)), Unit::Crate))
    Links = findLinks(App, Links, Units);
  if (Error E = findUnits(App, Units, Good).moveInto(Suspects))
    return E;
  say("It fails once " +
      join(map_range(Suspects, std::mem_fn(&Unit::name)), " and ") +
      (Suspects.size() > 1 ? " are" : " is") +
      (Good == ByBaseline ? " not left to the baseline." : " optimized."));
  // The linker's passes may only expose what an earlier one has done.
  std::vector<Unit> Order = Suspects;
  if (Suspects[0].leavesPassesToLinker() && !Links.empty()) {
    for (const Unit &Each : Links)
      Each.setWay(Unoptimized);
    Expected<bool> Fails = App.fails("without the linker's passes");
    if (!Fails)
      return Fails.takeError();
    // Otherwise they stay out: they would make up for a file's own passes.
    if (!*Fails) {
      for (const Unit &Each : Links)
        Each.setWay(AsBuilt);
      Expected<std::vector<Unit>> Link = findUnits(App, Links, Unoptimized);
      if (!Link)
        return Link.takeError();
      say("It needs the passes of " + Link->front().name() + ".");
      Order.insert(Order.begin(), Link->front());
    }
  }
  for (const Unit &Each : Order) {
    Expected<bool> IsShown = blamePass(Each);
    Each.setWay(AsBuilt);
    if (!IsShown || *IsShown)
      return IsShown;
  }
  return false;
}

Expected<bool> Isolation::blamePass(const Unit &Suspect) {
  Expected<Compiler> Own = withPluginsOf(Suspect, compilerFor(Suspect));
  if (!Own)
    return Own.takeError();
  Trials Tried(App, Suspect);
  Expected<Turn> At = findTurn(Tried, [&](size_t Low, size_t High) {
    // A right guess saves about ten trials.
    return guessPass(Tried, Low, High, *Own,
                     wallSeconds() + std::min(2 + 4 * Tried.seconds(),
                                              App.secondsLeft() / 4));
  });
  if (!At)
    return At.takeError();
  say(At->Count ? formatv("It fails once {0} has run on {1} ({2}, for {3}).",
                          At->Pass, demangle(At->Subject),
                          limitPasses(int64_t(At->Count)), Suspect.name())
                      .str()
                : "It still fails with all optional passes of " +
                      Suspect.name() + " left out.");
  if (!At->Count && !Lead.empty())
    return false;

  Inspection Seen = inspect(Tried, *At, *Own, wallSeconds() + allowance(4, 30));
  append_range(Functions, Seen.Functions);
  if (Seen.Wrong && store(*Seen.Wrong, Suspect))
    return true;
  if (Lead.empty() && At->Count && !Seen.Before.empty()) {
    require(writeFile(Space.file("before.ll"), Seen.Before));
    Lead = At->Pass + " on " + demangle(At->Subject) + ", whose input is " +
           Space.file("before.ll");
  }
  if (!Seen.Functions.empty() && Seen.Functions.size() < 6)
    say("That changes " +
        join(map_range(Seen.Functions,
                       [](StringRef Name) { return demangle(Name); }),
             ", ") +
        ".");
  say(formatv(
      "Of that code, {0} parts were judged, and none was compiled wrongly.",
      Seen.Agreed));
  return false;
}

/// One in which the test passes, if there is any.
Expected<std::optional<StringRef>> Isolation::findGoodWay() {
  for (auto [Way, How] :
       {std::pair<StringRef, StringRef>(ByBaseline, "with the baseline"),
        {Unoptimized, "at -O0"}}) {
    if (Way == ByBaseline && !Tools.baseline())
      continue;
    Space.setWay(Way);
    Expected<bool> Fails = App.failsSteadily(How);
    // The part of the build that was left out may be what brings a change in.
    if (Fails && *Fails && App.giveUpShortcut())
      Fails = App.failsSteadily(How);
    if (!Fails)
      return Fails.takeError();
    if (!*Fails) {
      say("It passes " + How + ".");
      return Way;
    }
    say("It fails " + How + " too: " + App.lastResult() +
        (App.lastTestHung() ? " (--timeout)." : "."));
  }
  return std::nullopt;
}

Expected<int> Isolation::investigate() {
  if (Error E = App.buildAndRecord()) {
    if (App.secondsLeft() <= 0 || interrupted())
      return E;
    errs() << "dissent: error: " << toString(std::move(E)) << '\n';
    return UsageError;
  }
  for (const Unit &Each : Space.units())
    (Each.Is == Unit::Link ? Links : Units).push_back(Each);
  if (Units.empty()) {
    errs()
        << "dissent: error: the build has compiled nothing with $CC, $CXX, "
           "$FC, cc, c++, clang, "
           "clang++, flang or rustc. It must compile everything anew, as `make "
           "-B` "
           "does, and not "
           "name a compiler of its own, as a configured CMake folder does.\n";
    return UsageError;
  }
  say(formatv("The build compiles {0} file(s) in {1:f1} s.", Units.size(),
              App.buildSeconds()));
  Expected<bool> Fails = App.testSteadily("as it stands");
  if (!Fails)
    return Fails.takeError();
  if (!*Fails) {
    say("The test passes as built.");
    return 0;
  }
  say("The test fails as built: " + App.lastResult() + ".");

  keepOutputs(Links, KeptFailing);
  Expected<std::optional<StringRef>> Good = findGoodWay();
  if (!Good)
    return Good.takeError();
  if (*Good) {
    App.expectTimeOfLastTest();
    double ForSanitizers =
        std::min(5 * App.buildSeconds() + 10, App.secondsLeft() / 2);
    App.addTime(-ForSanitizers);
    Expected<bool> IsShown = blameCompiler(**Good);
    App.addTime(ForSanitizers);
    if (IsShown && *IsShown) {
      // One pass may both go wrong and expose undefined behaviour.
      if (trapsIn(App, Suspects) &&
          expectedToOptional(diagnose(App, Space, Suspects, Functions, say))
              .value_or(false))
        say("The compiler's bug is real, but may not be what fails the test.");
      return 1;
    }
    // Undefined behaviour may be just what has made it flaky.
    if (!IsShown)
      say("The search ends here: " + toString(IsShown.takeError()) + ".");
  }
  Expected<bool> IsOwnFault = diagnose(App, Space, Suspects, Functions, say);
  if (!IsOwnFault)
    return IsOwnFault.takeError();
  if (!*IsOwnFault)
    say("Dissent cannot tell whose fault it is. No sanitizer here sees a data "
        "race or a breach of restrict." +
        (Lead.empty() ? "" : " The lead is " + Lead + "."));
  return CannotTell;
}

int Isolation::run() {
  int Status = CannotTell;
  if (Error E = investigate().moveInto(Status))
    say("Dissent cannot tell whose fault it is: " + toString(std::move(E)) +
        ".");
  // The user's tree must not keep objects that their build would not make.
  if (Status != UsageError) {
    App.addTime(2 * App.buildSeconds() + 5 - App.secondsLeft());
    if (errorToBool(App.restore()))
      say("Build it anew before you use it: it may hold objects of a trial.");
  }
  return Status;
}

int dissent::isolateCommand(const CommandLine &Given) {
  Compiler Tools = withBaseline(Given, compilerOf(Given));
  for (const Compiler *Each :
       {&std::as_const(Tools),
        Tools.baseline() ? &Tools.baseline()->Tools : nullptr})
    if (Each && Each->tool("clang").empty())
      giveUp(Each->binFolder() + " has no clang");
  Flags Extra = setupOf(Given).DriverFlags;
  erase_if(Extra,
           [](StringRef Word) { return Word.starts_with("-fpass-plugin="); });
  for (const std::string &Plugin : Tools.options().Plugins)
    Extra.push_back("-fpass-plugin=" + absolutePath(Plugin));
  require(makeFolder(Given.Output + "/findings"));
  catchInterrupts();
  return Isolation(Given, Tools, Extra).run();
}

int dissent::wrapCommand(const std::vector<std::string> &Words) {
  if (Words.size() < 3)
    giveUp("only the wrappers of `dissent isolate` call this");
  return runWrapped(Words[0], Words[1], {Words.begin() + 2, Words.end()});
}
