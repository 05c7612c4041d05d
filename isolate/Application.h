//===- Application.h - The user's build and test ----------------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_APPLICATION_H
#define DISSENT_ISOLATE_APPLICATION_H

#include "isolate/Workspace.h"
#include "toolchain/Sanitizers.h"

namespace dissent {

/// An error of its methods says why nothing more can be learned.
class Application {
public:
  Application(const Workspace &Space, std::string Build, std::string Test,
              const Compiler &Tools, double Deadline)
      : Space(Space), BuildCommand(std::move(Build)),
        TestCommand(std::move(Test)), Tools(Tools), Deadline(Deadline),
        TestSeconds(Tools.options().Timeout) {}

  /// Builds it in the ways that the workspace has. \p How is for the error.
  Error build(const Twine &How);
  /// Whether the test fails.
  Expected<bool> test();
  /// Both.
  Expected<bool> fails(const Twine &How);
  /// The same two, but it is an error unless the test says the same several
  /// times.
  Expected<bool> testSteadily(const Twine &How);
  Expected<bool> failsSteadily(const Twine &How);
  /// From now on, a test that takes far longer than the last one has failed.
  void expectTimeOfLastTest() { TestSeconds = 2 + 10 * LastTestSeconds; }

  /// Builds and tests it with \p Set.
  Expected<std::vector<SanitizerReport>> sanitize(const SanitizerSet &Set);

  double secondsLeft() const { return Deadline - wallSeconds(); }
  /// Less, for a negative number.
  void addTime(double Seconds) { Deadline += Seconds; }
  /// That of the first build, by the clock.
  double buildSeconds() const { return FirstBuildSeconds; }
  /// How the last test ended.
  const std::string &lastResult() const { return LastResult; }
  bool lastTestHung() const { return LastHung; }

private:
  Expected<ProcessResult> run(const std::string &Command, double Seconds,
                              StringRef Log);

  const Workspace &Space;
  std::string BuildCommand, TestCommand;
  Compiler Tools;
  double Deadline, TestSeconds, LastTestSeconds = 0, FirstBuildSeconds = 0;
  std::string LastResult;
  bool LastHung = false;
};

} // namespace dissent

#endif
