//===- Isolate.cpp - dissent isolate --------------------------------------===//

#include "cli/Common.h"
#include "isolate/Proof.h"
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
  Expected<bool> blameCompiler();
  bool store(const Proof &Wrong);
  Expected<bool> blameApplication();
  /// A share of the time that a build takes, within what is left.
  double allowance(double Builds, double Least) const {
    return std::min(std::max(Builds * App.buildSeconds(), Least),
                    0.4 * App.secondsLeft());
  }

  const CommandLine &Given;
  Compiler Tools;
  Workspace Space;
  Application App;
  std::vector<Unit> Units;
  std::optional<Unit> Suspect;
  Flags Functions;
};
} // namespace

bool Isolation::store(const Proof &Wrong) {
  Triage Findings({}, reproducerFor({}), Given.Output);
  Admission Stored = Findings.admit(
      languageOf(Wrong.Shown), {Wrong.Tools, Wrong.Shown.clone(), Wrong.Found},
      {.Seconds = allowance(2, 15), .AlwaysReports = true});
  if (Stored.Is == Admission::Dropped)
    return false;
  say("The compiler is wrong: " + Stored.Bug->Why.Culprit +
      " miscompiles code from " + demangle(Wrong.Found.Function) + " in " +
      Suspect->source() + ".\n");
  printFindings(*Stored.Bug, [](const Finding &F) { return F.state({}); });
  say("\nThe report is " + Store::at(Given.Output).pathOf(Stored.Bug->Id) +
      "/report.md");
  return true;
}

Expected<bool> Isolation::blameCompiler() {
  if (Error E = findUnit(App, Units).moveInto(Suspect))
    return E;
  say("It fails once " + Suspect->source() + " is optimized.");
  Expected<Turn> At = findTurn(App, *Suspect);
  if (!At)
    return At.takeError();
  say(At->Count ? formatv("It fails once {0} has run on {1} (-mllvm "
                          "-opt-bisect-limit={2}).",
                          At->Pass, At->Subject, At->Count)
                      .str()
                : "It does so without any of the passes that can be left out.");

  Expected<Inspection> Seen =
      inspect(*Suspect, *At, Tools, wallSeconds() + allowance(4, 30));
  if (!Seen)
    return Seen.takeError();
  Functions = Seen->Functions;
  if (Seen->Wrong && store(*Seen->Wrong))
    return true;
  if (!Functions.empty() && Functions.size() < 6)
    say("That changes " +
        join(
            map_range(Functions, [](StringRef Name) { return demangle(Name); }),
            ", ") +
        ".");
  say(formatv(
      "Of that code, {0} parts were judged, and none was compiled wrongly.",
      Seen->Agreed));
  return false;
}

Expected<bool> Isolation::blameApplication() {
  for (const SanitizerSet &Set : SanitizerSets) {
    if (Set.OnlyForC && any_of(Units, [](const Unit &Each) {
          return valueOf(Each.Job, "-x") != "c";
        }))
      continue;
    Expected<std::vector<SanitizerReport>> Reports = App.sanitize(Set);
    if (!Reports)
      return Reports.takeError();
    if (Reports->empty()) {
      say("With " + Set.Option + ", nothing is reported.");
      continue;
    }
    // A large program may have harmless reports too.
    auto Distance = [&](const SanitizerReport &Each) {
      StringRef Text = Each.Text;
      return any_of(Functions,
                    [&](StringRef Name) {
                      return Text.contains(" in " + demangle(Name) + " ");
                    })
                 ? 0
             : Suspect &&
                     Text.contains(
                         sys::path::filename(Suspect->source()).str() + ":")
                 ? 1
                 : 2;
    };
    sort(*Reports, [&](auto &A, auto &B) {
      return std::pair(Distance(A), A.Place) < std::pair(Distance(B), B.Place);
    });
    say("The application has undefined behaviour" +
        Twine(Suspect && Distance(Reports->front()) == 2
                  ? ", though not in that file"
                  : "") +
        ":");
    StringSet<> Shown;
    for (const SanitizerReport &Each : *Reports)
      if (Shown.size() < 5 && Shown.insert(Each.Place).second)
        say("  " + (Each.Place.empty() ? "(no line is known)" : Each.Place) +
            ": " + Each.What);
    say("Mend that first. The sanitizer's own words are in " +
        Space.file("reports") + ".");
    return true;
  }
  return false;
}

Expected<int> Isolation::investigate() {
  if (Error E = App.build("as it stands")) {
    if (App.secondsLeft() <= 0 || interrupted())
      return E;
    errs() << "dissent: error: " << toString(std::move(E)) << '\n';
    return UsageError;
  }
  Units = Space.units();
  if (Units.empty()) {
    errs()
        << "dissent: error: the build has compiled nothing with $CC, $CXX, "
           "$FC, cc, c++, clang, "
           "clang++ or flang. It must compile everything anew, as `make -B` "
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

  Space.setWay(Unoptimized);
  if (!(Fails = App.failsSteadily("at -O0")))
    return Fails.takeError();
  say(*Fails ? "It fails at -O0 too: " + App.lastResult() +
                   (App.lastTestHung() ? " (--timeout)." : ".")
             : "It passes at -O0.");
  if (!*Fails) {
    App.expectTimeOfLastTest();
    double ForSanitizers =
        std::min(5 * App.buildSeconds() + 10, App.secondsLeft() / 2);
    App.addTime(-ForSanitizers);
    Expected<bool> IsShown = blameCompiler();
    App.addTime(ForSanitizers);
    if (IsShown && *IsShown)
      return 1;
    // Undefined behaviour may be just what has made it flaky.
    if (!IsShown)
      say("The search ends here: " + toString(IsShown.takeError()) + ".");
  }
  Expected<bool> IsOwnFault = blameApplication();
  if (!IsOwnFault)
    return IsOwnFault.takeError();
  if (!*IsOwnFault)
    say("Dissent cannot tell whose fault it is. No sanitizer here sees a data "
        "race, or a "
        "breach of strict aliasing or of restrict.");
  return CannotTell;
}

int Isolation::run() {
  int Status = CannotTell;
  if (Error E = investigate().moveInto(Status))
    say("Dissent cannot tell whose fault it is: " + toString(std::move(E)) +
        ".");
  // The user's tree must not keep objects that their build would not make.
  if (Status == 1 || Status == CannotTell) {
    Space.setWay(AsBuilt);
    App.addTime(2 * App.buildSeconds() + 5 - App.secondsLeft());
    if (errorToBool(App.build("again")))
      say("Build it anew before you use it: it may hold objects of a trial.");
  }
  return Status;
}

int dissent::isolateCommand(const CommandLine &Given) {
  Compiler Tools = compilerOf(Given);
  if (Tools.tool("clang").empty())
    giveUp(Tools.binFolder() + " has no clang");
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
