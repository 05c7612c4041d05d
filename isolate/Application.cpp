//===- Application.cpp - The user's build and test ------------------------===//

#include "isolate/Application.h"
#include "program/Files.h"
#include "toolchain/Frontend.h"

using namespace llvm;
using namespace dissent;

/// A test runs that often before it is believed, and more only while that is
/// cheap.
static constexpr unsigned FewestRuns = 3, MostRuns = 12;

Expected<ProcessResult> Application::run(const std::string &Command,
                                         double Seconds, StringRef Log) {
  if (interrupted() || secondsLeft() <= 0)
    return failure(interrupted() ? "it was interrupted" : "time ran out");
  ProcessLimits Limits{.Seconds = Seconds,
                       .ClockSeconds = std::min(10 * Seconds, secondsLeft()),
                       .OutputBytes = ProcessLimits::Unlimited,
                       .Environment = Space.environment()};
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

Error Application::build(const Twine &How) {
  double Start = wallSeconds();
  Expected<ProcessResult> Run = run(BuildCommand, secondsLeft(), "build.log");
  if (!Run)
    return Run.takeError();
  if (!FirstBuildSeconds)
    FirstBuildSeconds = wallSeconds() - Start;
  if (Run->succeeded())
    return Error::success();
  // The next build would overwrite it.
  std::ignore = sys::fs::copy_file(Space.file("build.log"),
                                   Space.file("failed-build.log"));
  return failure("the build fails " + How + " (" + Run->describe() + "); see " +
                 Space.file("failed-build.log"));
}

Expected<bool> Application::test() {
  double Start = wallSeconds();
  Expected<ProcessResult> Run = run(TestCommand, TestSeconds, "test.log");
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
        wallSeconds() - Start > std::max(1.0, FirstBuildSeconds / 4))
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
