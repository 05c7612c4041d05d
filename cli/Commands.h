//===- Commands.h - The subcommands and their options -----------*- C++ -*-===//

#ifndef DISSENT_CLI_COMMANDS_H
#define DISSENT_CLI_COMMANDS_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace dissent {

/// The command line, as given. Each subcommand reads the fields that it has.
struct CommandLine {
  /// As `main` got them.
  char **Words = nullptr;
  std::vector<std::string> Paths;
  std::string Output, Project;

  std::string LLVM, Baseline, Known, Timeout;
  std::vector<std::string> Plugins;
  std::string Passes, FirPasses, Triple, CPU, Features;
  std::vector<std::string> OptFlags, LlcFlags, DriverFlags;

  std::string Time, SolverTime, Shard, Focus, Coverage = "guide";
  std::vector<std::string> Generators, Corpus;

  std::string SourceFunction = "src", TargetFunction = "tgt";
  std::vector<std::string> Functions;
  bool NoPoisonInput = false, NoUndefInput = false;
  std::optional<uint64_t> Seed, Cases;
  unsigned Jobs = 0;
  std::optional<unsigned> HeapPercent;

  std::string Arguments, InputFile, Build, Test;
  std::string Note, Link;
  std::string Markdown, JUnit, Map;
  bool Json = false, OptimizerOnly = false, ReduceSource = false,
       LinkFiles = false, OnOtherHeaps = false, ExpectsNoChange = false,
       FollowsRunLines = false;
};

/// Runs one of those below, cleans up after it, and makes sure of its output.
int runSubcommand(int (*Run)(const CommandLine &), const CommandLine &Given);

/// Each gives the exit status.
int fuzzCommand(const CommandLine &Given);
int checkCommand(const CommandLine &Given);
/// `check --run-lines`.
int auditCommand(const CommandLine &Given);
/// `check -p`.
int checkProjectCommand(const CommandLine &Given);
int compareCommand(const CommandLine &Given);
int runCommand(const CommandLine &Given);
int generateCommand(const CommandLine &Given);
int reduceCommand(const CommandLine &Given);
int isolateCommand(const CommandLine &Given);
int acceptCommand(const CommandLine &Given);
int recheckCommand(const CommandLine &Given);
int replayCommand(const CommandLine &Given);
int mergeCommand(const CommandLine &Given);
int pruneCommand(const CommandLine &Given);
/// The help for --generator.
std::string describeGenerators();

int reportCommand(const CommandLine &Given);
int doctorCommand(const CommandLine &Given);
/// The interestingness test that llvm-reduce and C-Vise call.
int stillFailsCommand(const CommandLine &Given);
/// What the compilers of a build under `isolate` become. It takes no options of
/// ours.
int wrapCommand(const std::vector<std::string> &Words);

} // namespace dissent

#endif
