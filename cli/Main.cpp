//===- Main.cpp - The command line ----------------------------------------===//

#include "cli/Commands.h"

#include <CLI/CLI.hpp>

#include <csignal>

using namespace dissent;

static constexpr int UsageError = 2;

static void addCompilerOptions(CLI::App &Command, CommandLine &Given) {
  Command.add_option(
      "--llvm", Given.LLVM,
      "A release (19), or a build or install folder [linked LLVM]");
  Command.add_option("--timeout", Given.Timeout,
                     "CPU time for one compiler run");
  Command.add_option("--load-pass-plugin", Given.Plugins, "As for opt")
      ->allow_extra_args(false);
}

static void addSetupOptions(CLI::App &Command, CommandLine &Given) {
  addCompilerOptions(Command, Given);
  Command.add_option("--passes", Given.Passes,
                     "As for opt; `polly` is all of Polly");
  Command.add_option("--mtriple", Given.Triple, "As for opt and llc");
  Command.add_option("--mcpu", Given.CPU, "As for opt and llc");
  Command.add_option("--mattr", Given.Features, "As for opt and llc");
  Command
      .add_option("--opt-flags", Given.OptFlags,
                  "Further options for the optimizer")
      ->allow_extra_args(false);
  Command
      .add_option("--llc-flags", Given.LlcFlags,
                  "Further options for the code generator")
      ->allow_extra_args(false);
  Command
      .add_option("--driver-flags", Given.DriverFlags,
                  "Options for clang or flang, for source files")
      ->allow_extra_args(false);
  Command.add_option("--fir-passes", Given.FirPasses,
                     "For Fortran: passes for fir-opt, with commas between");
}

static void addProgramOptions(CLI::App &Command, CommandLine &Given,
                              const char *Files) {
  Command.add_option("FILE", Given.Paths, Files)->required();
  Command.add_flag("--link", Given.LinkFiles, "Make one program of the files");
  Command.add_option("--args", Given.Arguments,
                     "The arguments of the program's main");
  Command.add_option("--stdin", Given.InputFile,
                     "A file for the program to read");
}

static void addKnownOption(CLI::App &Command, CommandLine &Given) {
  Command.add_option("--known", Given.Known,
                     "Accepted findings, which do not fail");
}

static void addBaselineOptions(CLI::App &Command, CommandLine &Given) {
  CLI::Option *Named =
      Command.add_option("--baseline", Given.Baseline,
                         "A second LLVM; only what it does not share can fail");
  Command
      .add_flag("--expect-no-change", Given.ExpectsNoChange,
                "For a refactoring: any other output than its own fails")
      ->needs(Named);
}

static void addExcuseOptions(CLI::App &Command, CommandLine &Given) {
  addKnownOption(Command, Given);
  addBaselineOptions(Command, Given);
}

static void addSolverOption(CLI::App &Command, CommandLine &Given,
                            const std::string &Default) {
  Command.add_option(
      "--solver-time", Given.SolverTime,
      "The solver's CPU time for one function; 0 turns it off [" + Default +
          "]");
}

static void addGeneratorOptions(CLI::App &Command, CommandLine &Given) {
  Command.add_option("--seed", Given.Seed, "Makes the cases repeatable");
  Command.add_option("--generator", Given.Generators, describeGenerators())
      ->allow_extra_args(false);
  Command
      .add_option("--corpus", Given.Corpus,
                  "A program for `mutate`, or a folder of them")
      ->allow_extra_args(false);
  addSetupOptions(Command, Given);
}

namespace {
struct Subcommand {
  const char *Name, *Purpose, *Example;
  int (*Run)(const CommandLine &);
  void (*AddOptions)(CLI::App &, CommandLine &);
};
} // namespace

static void addPath(CLI::App &Command, CommandLine &Given, const char *Name,
                    const char *Meaning) {
  Command.add_option(Name, Given.Paths, Meaning)
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
}

static constexpr Subcommand Subcommands[] = {
    {"fuzz", "Run or resume a campaign", "fuzz --out campaign --time 10m",
     fuzzCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command.add_option("--out", Given.Output, "The campaign's folder")
           ->required();
       Command.add_option("--time", Given.Time, "How long: 90s, 10m, 2h [60s]");
       Command
           .add_option("--cases", Given.Cases,
                       "Fuzz this many batches, and then empty the queue")
           ->check(CLI::NonNegativeNumber);
       Command.add_option("--jobs", Given.Jobs, "Workers [one for each core]")
           ->check(CLI::PositiveNumber);
       Command.add_option("--shard", Given.Shard,
                          "I/N: one of N campaigns of one seed");
       Command
           .add_option("--coverage", Given.Coverage,
                       "Let coverage of LLVM guide, only count it, or go "
                       "without [guide]")
           ->check(CLI::IsMember({"guide", "count", "off"}));
       Command
           .add_option("--heap-percent", Given.HeapPercent,
                       "Of the time, for guard pages and other heap layouts "
                       "[3; more for a change or given passes]")
           ->check(CLI::Range(0, 100));
       Command.add_flag("--optimizer-only", Given.OptimizerOnly,
                        "Generate no code; the interpreter alone judges");
       Command.add_option(
           "--focus", Given.Focus,
           "Steer towards the compiler's functions whose names match this");
       Command.add_option(
           "-p", Given.Project,
           "Mutate the code of this folder's compile_commands.json");
       addSolverOption(Command, Given, "50ms");
       addGeneratorOptions(Command, Given);
       addExcuseOptions(Command, Given);
     }},
    {"check", "Judge IR, C, C++ and Fortran files",
     "check --passes=instcombine test.ll", checkCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addProgramOptions(Command, Given, "- is standard input");
       Command.add_flag("--json", Given.Json,
                        "Print one JSON object for each file");
       Command.get_option("FILE")->required(false);
       CLI::Option *Project =
           Command
               .add_option(
                   "-p", Given.Project,
                   "Judge each function of this folder's compile_commands.json")
               ->excludes("--link", "--args", "--stdin");
       Command
           .add_option("--out", Given.Output,
                       "With -p: store findings in DIR/findings")
           ->needs(Project);
       Command
           .add_option(
               "--func", Given.Functions,
               "Judge only the functions whose names match this, each alone")
           ->allow_extra_args(false);
       Command
           .add_flag("--run-lines", Given.FollowsRunLines,
                     "Judge LLVM's tests, or folders of them, each under "
                     "its RUN lines")
           ->excludes("--link", "--args", "--stdin", "-p", "--func");
       Command.add_option("--time", Given.Time,
                          "How long for all [10m with -p]");
       Command
           .add_option("--jobs", Given.Jobs,
                       "Workers for -p and --run-lines [one for each core]")
           ->check(CLI::PositiveNumber);
       Command.add_flag(
           "--heap", Given.OnOtherHeaps,
           "Also compile with guard pages, and with other heap layouts");
       addSolverOption(Command, Given, "1s");
       addSetupOptions(Command, Given);
       addExcuseOptions(Command, Given);
       Project->excludes("--mtriple", "--heap");
     }},
    {"compare", "Judge whether a rewrite is right",
     "compare before.ll after.ll", compareCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command
           .add_option(
               "FILE", Given.Paths,
               "The source and the target, or one file with @src and @tgt")
           ->required()
           ->expected(1, 2);
       Command.add_flag("--json", Given.Json, "Print one JSON object");
       Command.add_option(
           "--src-fn", Given.SourceFunction,
           "In one file: what the sources' names start with [src]");
       Command.add_option(
           "--tgt-fn", Given.TargetFunction,
           "In one file: what the targets' names start with [tgt]");
       Command
           .add_option("--func", Given.Functions,
                       "A function of the source to judge [all]")
           ->allow_extra_args(false);
       Command.add_flag("--disable-poison-input", Given.NoPoisonInput,
                        "Put no poison in arguments or memory");
       Command.add_flag("--disable-undef-input", Given.NoUndefInput,
                        "Put no undef in arguments or memory");
       Command.add_option("--mtriple", Given.Triple, "As for opt");
       addSolverOption(Command, Given, "5s");
     }},
    {"run", "Run a program's main in the reference interpreter", "run hello.c",
     runCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addProgramOptions(Command, Given, "- is standard input");
       addSetupOptions(Command, Given);
     }},
    {"generate", "Write one case as a campaign would make it",
     "generate --generator scop --seed 7 -o case.ll", generateCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command
           .add_option("-o,--out", Given.Output,
                       "The file; - is standard output")
           ->required();
       addGeneratorOptions(Command, Given);
     }},
    {"reduce", "Turn a failing program or Clang's crash script into a finding",
     "reduce big.ll --passes='default<O2>' --out bugs", reduceCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addProgramOptions(Command, Given,
                         "IR, source, a libFuzzer artifact or a crash script");
       Command
           .add_option("--out", Given.Output,
                       "The finding goes in DIR/findings")
           ->required();
       Command.add_option("--time", Given.Time,
                          "When to settle for the best so far [4m]");
       Command
           .add_option("--jobs", Given.Jobs,
                       "Tries at once [one for each core]")
           ->check(CLI::PositiveNumber);
       Command.add_flag("--source", Given.ReduceSource,
                        "For wrong code: reduce source with C-Vise, or seek C "
                        "for IR longer");
       addSolverOption(Command, Given, "1s");
       addSetupOptions(Command, Given);
       addExcuseOptions(Command, Given);
     }},
    {"isolate", "Find the file, function and pass that break an application",
     "isolate --build 'make -B' --test 'make check' --out bugs", isolateCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command
           .add_option("--build", Given.Build,
                       "A shell command that compiles everything anew")
           ->required();
       Command
           .add_option("--test", Given.Test,
                       "One that exits with 0 if the application is right")
           ->required();
       Command
           .add_option("--out", Given.Output,
                       "The finding goes in DIR/findings")
           ->required();
       Command.add_option("--time", Given.Time,
                          "When to say what is known so far [1h]");
       Command
           .add_option("--driver-flags", Given.DriverFlags,
                       "Further options for each compilation")
           ->allow_extra_args(false);
       Command.add_option(
           "--baseline", Given.Baseline,
           "An LLVM whose Clang gets it right, to bisect against");
       addCompilerOptions(Command, Given);
     }},
    {"accept", "Add a finding to the known ones",
     "accept campaign/findings/gvn-1a2b3c4d --known known --note 'reported'",
     acceptCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command.add_option("FINDING", Given.Paths, "A finding's folder")
           ->required();
       Command
           .add_option("--known", Given.Known,
                       "The folder of accepted findings")
           ->required();
       Command.add_option("--note", Given.Note, "A line on its cause");
       Command.add_option("--link", Given.Link, "Its report upstream");
     }},
    {"recheck", "Say whether one finding still shows: 1, 0, or 125 if unknown",
     "recheck bugs/findings/gvn-1a2b3c4d --llvm ~/llvm/build", recheckCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addPath(Command, Given, "FINDING", "A finding's folder");
       addSetupOptions(Command, Given);
       addBaselineOptions(Command, Given);
     }},
    {"replay", "Rerun stored findings and corpus cases",
     "replay known --llvm ~/llvm/build", replayCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addPath(Command, Given, "DIR",
               "A campaign, a folder of findings or of cases, or a case");
       Command.add_option(
           "--out", Given.Output,
           "Store the failures that fail the run as findings in DIR/findings");
       addSetupOptions(Command, Given);
       addExcuseOptions(Command, Given);
     }},
    {"merge", "Join campaigns", "merge shard0 shard1 --out all", mergeCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command.add_option("DIR", Given.Paths, "Campaign folders")->required();
       Command.add_option("--out", Given.Output, "The joined campaign")
           ->required();
     }},
    {"report", "Write DIR/report.html", "report campaign", reportCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addPath(Command, Given, "DIR", "A campaign, or a folder of findings");
       Command.add_option("--markdown", Given.Markdown,
                          "Also write a summary to this file");
       Command.add_option("--junit", Given.JUnit,
                          "Also write JUnit XML to this file");
       Command.add_option("--map", Given.Map,
                          "Also write to this file what each pass and back end "
                          "has left unreached");
       addCompilerOptions(Command, Given);
       addKnownOption(Command, Given);
     }},
    {"prune", "Remove the corpus cases that reach nothing of their own",
     "prune campaign", pruneCommand,
     [](CLI::App &Command, CommandLine &Given) {
       addPath(Command, Given, "DIR", "A campaign");
       addCompilerOptions(Command, Given);
     }},
    {"doctor", "List the toolchains and tools found",
     "doctor --llvm ~/llvm/build", doctorCommand, addCompilerOptions},
    {"still-fails", "", "", stillFailsCommand,
     [](CLI::App &Command, CommandLine &Given) {
       Command.group("")
           ->add_option("FILE", Given.Paths)
           ->required()
           ->expected(2);
     }}};

int main(int Count, char **Words) try {
  // A full disk or a quota must give an error, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  if (Count > 1 && Words[1] == std::string_view("wrap"))
    return wrapCommand({Words + 2, Words + Count});
  CLI::App App("Finds wrong code and crashes in LLVM.", "dissent");
  App.set_version_flag("--version", "dissent " DISSENT_VERSION);
  App.require_subcommand(1);
  CommandLine Given;
  Given.Words = Words;
  for (const Subcommand &Row : Subcommands)
    Row.AddOptions(
        *App.add_subcommand(Row.Name, Row.Purpose)
             ->footer(std::string("Example:\n  dissent ") + Row.Example),
        Given);
  // CLI11 would take the word after `--opt-flags=` for its value.
  std::vector<std::string> Reversed;
  for (int Index = Count - 1; Index > 0; --Index)
    if (std::string_view Word = Words[Index];
        !Word.starts_with("--") ||
        (!Word.ends_with("-flags=") && Word != "--args="))
      Reversed.emplace_back(Word);
  try {
    App.parse(Reversed);
  } catch (const CLI::ParseError &Problem) {
    return App.exit(Problem) ? UsageError : 0;
  }
  for (const Subcommand &Row : Subcommands)
    if (App.got_subcommand(Row.Name))
      return runSubcommand(Row.Run, Given);
  return UsageError;
} catch (const std::exception &Problem) {
  std::cerr << "dissent: error: " << Problem.what() << '\n';
  return UsageError;
}
