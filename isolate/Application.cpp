//===- Application.cpp - The user's build and test ------------------------===//

#include "isolate/Application.h"
#include "isolate/Lookahead.h"
#include "isolate/Wrappers.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Frontend.h"

using namespace llvm;
using namespace dissent;

/// A test runs that often before it is believed, and more only while that is
/// cheap.
static constexpr unsigned FewestRuns = 3, MostRuns = 12;

Expected<ProcessResult> Application::run(const std::string &Command,
                                         double Seconds, StringRef Log,
                                         const Workspace::Variables &With) {
  if (interrupted() || secondsLeft() <= 0)
    return failure(interrupted() ? "it was interrupted" : "time ran out");
  ProcessLimits Limits{.Seconds = Seconds,
                       .ClockSeconds = std::min(10 * Seconds, secondsLeft()),
                       .OutputBytes = ProcessLimits::Unlimited,
                       .Environment = With};
  std::string Symbolizer =
      (sys::path::parent_path(findClang(Tools)) + "/llvm-symbolizer").str();
  admitSanitizers(Limits,
                  sys::fs::can_execute(Symbolizer) ? Symbolizer
                                                   : DISSENT_LLVM_BIN
                      "/llvm-symbolizer",
                  Space.file("reports/report"));
  ProcessResult Run = runProgram({"/bin/sh", "-c", Command}, Limits);
  if (Error E = writeFile(Space.file(Log), Run.Output + Run.Errors))
    return E;
  if (interrupted() || secondsLeft() <= 0)
    return failure(interrupted() ? "it was interrupted" : "time ran out");
  return Run;
}

Error Application::runBuild(const std::string &Command, const Twine &How,
                            const Workspace::Variables &With) {
  Expected<ProcessResult> Run = run(Command, secondsLeft(), "build.log", With);
  if (!Run)
    return Run.takeError();
  if (Run->succeeded())
    return Error::success();
  // The next build would overwrite it.
  std::ignore = sys::fs::copy_file(Space.file("build.log"),
                                   Space.file("failed-build.log"));
  return failure("the build fails " + How + " (" + Run->describe() + "); see " +
                 Space.file("failed-build.log"));
}

Error Application::buildAndRecord() {
  BuildScript Script(BuildCommand);
  double Start = wallSeconds();
  if (Error E = runBuild(Script.numbered(StepVariable), "as it stands",
                         Space.environment()))
    return E;
  FirstBuildSeconds = wallSeconds() - Start;
  Units = Space.units();
  Ways.assign(Units.size(), AsBuilt.str());
  if (!Units.empty())
    Shortcut = Script.from(std::ranges::min(Units, {}, &Unit::Step).Step);
  return Error::success();
}

Error Application::build(const Twine &How) {
  HasRebuilt = true;
  // The shortcut cleans nothing, so it is told what to compile again.
  for (auto [Each, Last] : zip(Units, Ways))
    if (std::string Way = Each.way();
        std::exchange(Last, Way) != Way || Way == OnTrial)
      for (const std::string &Path : Each.Products)
        if (isPlainFile(Path))
          std::ignore = sys::fs::remove(Path);
  Error E = runBuild(Shortcut, How, Space.environment());
  if (!E || secondsLeft() <= 0 || interrupted() || !giveUpShortcut())
    return E;
  consumeError(std::move(E));
  return runBuild(Shortcut, How, Space.environment());
}

Error Application::restore() {
  Space.setWay(AsBuilt);
  // A build that probes its compiler notes the compiler's path. And a trial
  // may have written more than its object, such as split DWARF.
  if ((!HasRebuilt && !sys::fs::exists(Space.file("probed"))) ||
      !errorToBool(runBuild(BuildCommand, "again", Space.usersEnvironment())))
    return Error::success();
  giveUpShortcut();
  return build("again");
}

Expected<ProcessResult> Application::compileOnTrial(const Unit &Own,
                                                    const Flags &Options) {
  Own.setWay(OnTrial);
  if (Own.Is == Unit::Source) {
    ProcessResult Run = runTrial(
        Own, Options, Own.Path,
        [&](const Flags &Given, const std::string &Folder) {
          Flags More;
          for (const std::string &Each : Given)
            append_range(More, Flags{"-mllvm", Each});
          return Own.command(More, Folder + "/" + OnTrial.str() + ".o");
        });
    if (!Run.succeeded())
      return failure(Own.name() + " does not compile with " + Options[0]);
    return Run;
  }
  require(writeFile(Own.file("options"), joinFlags(Options)));
  std::ignore = sys::fs::remove(Own.file("errors"));
  if (Error E = build("with " + Options[0]))
    return E;
  // The list of a large link's passes is longer than any input may be.
  auto Errors = MemoryBuffer::getFile(Own.file("errors"));
  if (!Errors)
    return failure("the build does not run " + Own.name() +
                   " the same way twice");
  return ProcessResult{.Output = require(readFile(Own.file("output"))),
                       .Errors = (*Errors)->getBuffer().str()};
}

Expected<bool> Application::test() {
  double Start = wallSeconds();
  Expected<ProcessResult> Run =
      run(TestCommand, TestSeconds, "test.log", Space.environment());
  if (!Run)
    return Run.takeError();
  LastTestSeconds = wallSeconds() - Start;
  LastResult = Run->describe();
  LastHung = Run->How == ProcessResult::TimedOut ||
             (!Run->succeeded() && LastTestSeconds > TestSeconds);
  return !Run->succeeded();
}

Expected<bool> Application::fails(const Twine &How) {
  if (Error E = build(How))
    return E;
  return test();
}

Expected<bool> Application::failsSteadily(const Twine &How) {
  if (Error E = build(How))
    return E;
  return testSteadily(How);
}

Expected<bool> Application::testSteadily(const Twine &How) {
  Expected<bool> First = test();
  double Start = wallSeconds();
  for (unsigned Count = 1; First && !LastHung && Count < MostRuns; ++Count) {
    if (Count >= FewestRuns &&
        wallSeconds() - Start > std::max(0.5, FirstBuildSeconds / 4))
      break;
    Expected<bool> Again = test();
    if (!Again)
      return Again;
    if (*Again != *First)
      return failure("the test is flaky: with one build " + How +
                     " it both passes and fails");
  }
  return First;
}

Expected<std::vector<SanitizerReport>>
Application::sanitize(const SanitizerSet &Set) {
  Space.setWay(Set.Name);
  for (const std::string &Path : listFolder(Space.file("reports")))
    std::ignore = sys::fs::remove(Path);
  std::ignore = sys::fs::remove(Space.file("test.log"));
  Error Problem = build("with " + Set.Option);
  auto ReadReports = [&] {
    std::string Text;
    for (const std::string &Path : listFolder(Space.file("reports")))
      Text += expectedToOptional(readFile(Path)).value_or("");
    // A test that clears its environment gets them among its errors.
    if (Text.empty())
      Text = expectedToOptional(readFile(Space.file("test.log"))).value_or("");
    return parseSanitizerReports(Text);
  };
  // The build may have stopped at a tool of its own that a sanitizer has ended.
  if (Problem && ReadReports().empty())
    return Problem;
  if (!errorToBool(std::move(Problem))) {
    double Usual = std::exchange(TestSeconds, 10 * TestSeconds);
    Error Ended = test().takeError();
    TestSeconds = Usual;
    if (Ended)
      return Ended;
  }
  return ReadReports();
}
