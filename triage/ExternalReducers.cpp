//===- ExternalReducers.cpp - llvm-reduce and C-Vise ----------------------===//

#include "triage/ExternalReducers.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Flang.h"

#include <cmath>

using namespace dissent;

/// How much of the time that is left a tool may take.
static constexpr double TimeShare = 0.8, LlvmReduceSeconds = 60;

/// Writes the script that a reducer calls, on \p Candidate or on its argument.
/// The setup and inputs go in the job, where the reducer cannot change them.
static std::string writeGuard(const ScratchFolder &Scratch,
                              const Toolchain &Tools, const Case &Template,
                              const Failure &Found, bool Raw,
                              StringRef Candidate) {
  json::Object Job{{"llvm", Tools.options().LLVM},
                   {"plugins", Tools.options().Plugins},
                   {"timeout", Tools.options().Timeout},
                   {"template", Scratch.write("template" + Template.extension(),
                                              printCase(Template))},
                   {"raw", Raw},
                   {"symptom", int(Found.What)},
                   {"stage", int(Found.Where)},
                   {"engine", int(Found.Witness)},
                   {"doubt", Found.Doubt},
                   {"signature", json::fixUTF8(Found.Signature)},
                   {"pass", json::fixUTF8(Found.Pass)}};
  std::string Command = joinFlags(
      {sys::fs::getMainExecutable(nullptr, nullptr), "still-fails",
       Scratch.write("job.json", printed(json::Value(std::move(Job))))});
  if (Error E =
          writeFile(Scratch.file("guard.sh"),
                    "#!/bin/sh\nexec " + Command + " " + Candidate.str() + "\n",
                    /*Executable=*/true))
    giveUp(toString(std::move(E)));
  return Scratch.file("guard.sh");
}

/// The first failure of the optimizer and then the code generator on \p IR.
static std::optional<Failure> compileRaw(const Toolchain &Tools, StringRef IR,
                                         const Setup &How) {
  Stage Where = Stage::Opt;
  Compiled Run = Tools.optimize(IR, How);
  if (Run) {
    Where = Stage::Codegen;
    Run = Tools.generateCode(Run.Output, How);
  }
  if (Run || Run.How == Compiled::Rejected)
    return std::nullopt;
  return compilerFailure(Run, Where);
}

Expected<bool> dissent::stillFails(const std::string &JobPath,
                                   const std::string &Path) {
  Expected<std::string> Text = readFile(JobPath);
  Expected<json::Value> Job = Text ? json::parse(*Text) : Text.takeError();
  if (!Job)
    return Job.takeError();
  json::Path::Root Root;
  json::ObjectMapper Fields(*Job, Root);
  ToolchainOptions Options;
  Failure Wanted;
  std::string TemplatePath;
  bool Raw = false;
  int What = 0, Where = 0, Witness = 0;
  if (!Fields || !Fields.map("llvm", Options.LLVM) ||
      !Fields.map("plugins", Options.Plugins) ||
      !Fields.map("timeout", Options.Timeout) ||
      !Fields.map("template", TemplatePath) || !Fields.map("raw", Raw) ||
      !Fields.map("symptom", What) || !Fields.map("stage", Where) ||
      !Fields.map("engine", Witness) || !Fields.map("doubt", Wanted.Doubt) ||
      !Fields.map("signature", Wanted.Signature) ||
      !Fields.map("pass", Wanted.Pass))
    return Root.getError();
  Wanted.What = Symptom(What);
  Wanted.Where = Stage(Where);
  Wanted.Witness = Engine(Witness);

  Expected<Toolchain> Tools = Toolchain::open(Options);
  Expected<Case> Template = Tools ? readCase(TemplatePath) : Tools.takeError();
  Expected<std::string> Contents =
      Template ? readFile(Path) : Template.takeError();
  if (!Contents)
    return Contents.takeError();
  if (Raw) {
    std::optional<Failure> Found =
        compileRaw(*Tools, *Contents, Template->Options);
    return Found && Found->Where == Wanted.Where &&
           Found->Signature == Wanted.Signature;
  }
  Case Candidate = Template->with(nullptr);
  if (!Template->Source.empty())
    Candidate.Source = *Contents;
  else if (auto M =
               expectedToOptional(parseModule(*Contents, *Template->Context)))
    Candidate = Template->with(std::move(*M));
  if (!Candidate.IR && Candidate.Source.empty())
    return false;
  // Flang may crash before it would have found the program invalid.
  if (FortranBuild Other(*Tools);
      Candidate.IsFortran &&
      !Other.withGfortran(Candidate.Source, {"-fsyntax-only"}) &&
      Other.withGfortran(Template->Source, {"-fsyntax-only"}))
    return false;
  // The recorded inputs fit only the function types that they were made for.
  for (const auto &Entry : Candidate.Inputs)
    if (Candidate.IR->getFunction(Entry.first)->getFunctionType() !=
        Template->IR->getFunction(Entry.first)->getFunctionType())
      return false;
  return Specimen(*Tools, std::move(*Template), Wanted, INFINITY)
      .fails(Candidate);
}

/// Runs a reducer that keeps its best so far in the file \p Result, and reads
/// that.
static std::optional<std::string> runReducer(const ScratchFolder &Scratch,
                                             Flags Command, double Seconds,
                                             StringRef Result) {
  if (Command.front().empty() || Seconds < 1)
    return std::nullopt;
  // Its own CPU time says little, since its children do the work.
  Command.insert(Command.begin(),
                 {"/usr/bin/env", "TMPDIR=" + Scratch.path(), "timeout",
                  "--kill-after=2", utostr(uint64_t(Seconds))});
  runProgram(Command, {.Seconds = Seconds + 10, .Folder = Scratch.path()});
  return expectedToOptional(readFile(Scratch.file(Result)));
}

static Flags llvmReduceCommand(std::string Tool, const std::string &Guard,
                               unsigned Jobs) {
  return {std::move(Tool), "--test=" + Guard, "-j", utostr(Jobs), "-o",
          "reduced.ll",    "input.ll"};
}

bool dissent::reduceWithLlvmReduce(Specimen &S, unsigned Jobs) {
  const Case &C = S.current();
  if (!C.IR || S.outOfTime())
    return false;
  ScratchFolder Scratch;
  Scratch.write("input.ll", printModule(*C.IR));
  Case Template = C.clone();
  Template.Source.clear();
  std::optional<std::string> Text = runReducer(
      Scratch,
      llvmReduceCommand(findProgram(StringRef(DISSENT_LLVM_BIN "/llvm-reduce")),
                        writeGuard(Scratch, S.tools(), Template, S.failure(),
                                   false, "\"$1\""),
                        Jobs),
      std::min(S.secondsLeft() * TimeShare, LlvmReduceSeconds), "reduced.ll");
  auto M =
      Text ? expectedToOptional(parseModule(*Text, *C.Context)) : std::nullopt;
  return M && (*M)->getInstructionCount() < C.IR->getInstructionCount() &&
         S.adopt(C.with(std::move(*M)));
}

void dissent::reduceWithCVise(Specimen &S, unsigned Jobs) {
  const Case &C = S.current();
  ScratchFolder Scratch;
  std::string Name = "source" + C.extension().str();
  Scratch.write(Name, C.Source);
  Flags Command = {findProgram(StringRef("cvise")),
                   "--n",
                   utostr(Jobs),
                   "--tidy",
                   "--skip-key-off",
                   writeGuard(Scratch, S.tools(), C, S.failure(), false, Name),
                   Name};
  if (C.IsFortran)
    Command.emplace_back("--not-c");
  std::optional<std::string> Text =
      runReducer(Scratch, Command, S.secondsLeft() * TimeShare, Name);
  if (!Text || Text->empty())
    return;
  Case Smaller = C.with(nullptr);
  Smaller.Source = *Text;
  // Ctrl-C ends C-Vise, but what it has reached is still worth checking.
  clearInterrupt();
  if (S.adopt(std::move(Smaller)))
    S.Progress("C-Vise");
}

std::optional<std::string>
dissent::reduceUnreadable(const Toolchain &Tools, StringRef IR,
                          const Setup &How, unsigned Jobs, double Seconds) {
  std::optional<Failure> Found = compileRaw(Tools, IR, How);
  if (!Found)
    return std::nullopt;
  ScratchFolder Scratch;
  ProcessResult Text = runProgram({Tools.tool("opt"), "-S"}, {}, IR);
  Scratch.write("input.ll", Text.Output);
  Scratch.write("reduced.ll", Text.Output);
  Case Template = Case::create();
  Template.Options = How;
  return runReducer(Scratch,
                    llvmReduceCommand(Tools.tool("llvm-reduce"),
                                      writeGuard(Scratch, Tools, Template,
                                                 *Found, true, "\"$1\""),
                                      Jobs),
                    Seconds, "reduced.ll");
}
