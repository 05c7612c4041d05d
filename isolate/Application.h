//===- Application.h - The user's build and test ----------------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_APPLICATION_H
#define DISSENT_ISOLATE_APPLICATION_H

#include "isolate/BuildScript.h"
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

  /// The first build, which learns what the units are.
  Error buildAndRecord();
  /// Builds it in the ways that the workspace has. \p How is for the error.
  Error build(const Twine &How);
  /// From now on, that runs the user's whole command. False if it did already.
  bool giveUpShortcut() {
    return std::exchange(Shortcut, BuildCommand) != BuildCommand;
  }
  /// Leaves it as the user's own build would.
  Error restore();

  /// Compiles \p Own with those \p Options of LLVM, and gives what that prints.
  /// Unless it is a source, that builds the application too.
  Expected<ProcessResult> compileOnTrial(const Unit &Own, const Flags &Options);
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
                              StringRef Log, const Workspace::Variables &With);
  Error runBuild(const std::string &Command, const Twine &How,
                 const Workspace::Variables &With);

  const Workspace &Space;
  std::string BuildCommand, TestCommand;
  /// The part of the build that compiles.
  std::string Shortcut;
  std::vector<Unit> Units;
  /// For each, the way in which it was last built.
  Flags Ways;
  Compiler Tools;
  double Deadline, TestSeconds, LastTestSeconds = 0, FirstBuildSeconds = 0;
  std::string LastResult;
  bool LastHung = false, HasRebuilt = false;
};

} // namespace dissent

#endif
