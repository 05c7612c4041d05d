//===- ExternalReducers.cpp - llvm-reduce and C-Vise ----------------------===//

#include "triage/reduce/ExternalReducers.h"
#include "program/CaseFile.h"
#include "program/Files.h"

using namespace dissent;

/// How much of the time that is left a tool may take.
static constexpr double TimeShare = 0.8, LlvmReduceSeconds = 60;

/// Writes the script that a reducer calls, on \p Candidate or on its argument.
/// The setup and inputs go in the job, where the reducer cannot change them.
static std::string writeGuard(const ScratchFolder &Scratch,
                              const Compiler &Tools, const Case &Template,
                              const Failure &Found, bool Raw,
                              StringRef Candidate) {
  json::Object Job{
      {"llvm", Tools.options().LLVM},
      {"plugins", Tools.options().Plugins},
      {"timeout", Tools.options().Timeout},
      {"template", Scratch.write("template" + Template.Format->extension(),
                                 printCase(Template))},
      {"raw", Raw},
      {"symptom", int(Found.What)},
      {"stage", int(Found.Where)},
      {"oracle", Found.By->Name},
      {"doubt", Found.Doubt},
      {"follows_errors", Found.FollowsErrors},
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

/// Whether the optimizer and then the code generator take \p IR, which no trial
/// can hold, because the linked LLVM cannot read it.
static Answer compileRaw(const Compiler &Tools, StringRef IR,
                         const Setup &How) {
  const Oracle *By = &OptimizerOracle;
  Compiled Run = Tools.optimize(IR, How);
  if (Run.succeeded()) {
    By = &CodegenOracle;
    Run = Tools.generateCode(Run.Output, How);
  }
  if (!Run.failed())
    return Run.succeeded() ? Answer(Passes()) : Run.whyNoOutput();
  Failure Found = compilerFailure(Run, By->Where);
  Found.By = By;
  return Found;
}

Expected<Answer> dissent::recheckCandidate(
    const std::string &JobPath, const std::string &Path,
    function_ref<const Language &(const Case &)> LanguageOf) {
  Expected<std::string> Text = readFile(JobPath);
  Expected<json::Value> Job = Text ? json::parse(*Text) : Text.takeError();
  if (!Job)
    return Job.takeError();
  json::Path::Root Root;
  json::ObjectMapper Fields(*Job, Root);
  CompilerOptions Options;
  Failure Wanted;
  std::string TemplatePath, OracleName;
  bool Raw = false;
  int What = 0, Where = 0;
  if (!Fields || !Fields.map("llvm", Options.LLVM) ||
      !Fields.map("plugins", Options.Plugins) ||
      !Fields.map("timeout", Options.Timeout) ||
      !Fields.map("template", TemplatePath) || !Fields.map("raw", Raw) ||
      !Fields.map("symptom", What) || !Fields.map("stage", Where) ||
      !Fields.map("oracle", OracleName) || !Fields.map("doubt", Wanted.Doubt) ||
      !Fields.map("signature", Wanted.Signature) ||
      !Fields.map("follows_errors", Wanted.FollowsErrors) ||
      !Fields.map("pass", Wanted.Pass))
    return Root.getError();
  Wanted.What = Symptom(What);
  Wanted.Where = Stage(Where);

  Expected<Compiler> Tools = Compiler::open(Options);
  Expected<Case> Template = Tools ? readCase(TemplatePath) : Tools.takeError();
  Expected<std::string> Contents =
      Template ? readFile(Path) : Template.takeError();
  if (!Contents)
    return Contents.takeError();
  const Language &Lang = LanguageOf(*Template);
  if (!(Wanted.By = Lang.findOracle(OracleName)))
    return failure("there is no oracle " + OracleName);
  if (Raw) {
    Answer Given = compileRaw(*Tools, *Contents, Template->Options);
    if (const Failure *Found = Given.failure();
        Found &&
        (Found->By != Wanted.By || Found->Signature != Wanted.Signature))
      return Unknown{Drop::EarlierFailure, "it fails in another way"};
    return Given;
  }

  Unknown Invalid{Drop::InvalidCase, "the reducer has made it invalid"};
  Case Candidate = Template->withSource(*Contents);
  if (Template->Source.empty()) {
    auto M = expectedToOptional(parseModule(*Contents, *Template->Context));
    if (!M)
      return Invalid;
    Candidate = Template->with(std::move(*M));
  } else if (Contents->empty() ||
             !Lang.isStillValid(Candidate, *Template, Wanted, *Tools)) {
    return Invalid;
  }
  // The recorded inputs fit only the function types that they were made for.
  for (const auto &Entry : Candidate.Inputs)
    if (Candidate.IR->getFunction(Entry.first)->getFunctionType() !=
        Template->IR->getFunction(Entry.first)->getFunctionType())
      return Invalid;
  return FailingCase(*Tools, std::move(*Template), Wanted, INFINITY)
      .recheck(std::move(Candidate));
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

bool dissent::reduceWithLlvmReduce(FailingCase &S, unsigned Jobs) {
  const Case &C = S.current();
  if (!C.IR || S.outOfTime())
    return false;
  ScratchFolder Scratch;
  Scratch.write("input.ll", printModule(*C.IR));
  Case Template = C.clone();
  Template.dropSource();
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

void dissent::reduceWithCVise(FailingCase &S, unsigned Jobs,
                              const Flags &Options) {
  const Case &C = S.current();
  ScratchFolder Scratch;
  std::string Name = "source" + C.Format->extension().str();
  Scratch.write(Name, C.Source);
  Flags Command = {findProgram(StringRef("cvise")),
                   "--n",
                   utostr(Jobs),
                   "--tidy",
                   "--skip-key-off",
                   writeGuard(Scratch, S.tools(), C, S.failure(), false, Name),
                   Name};
  append_range(Command, Options);
  if (!Command.front().empty() && !S.outOfTime())
    S.Progress("starting C-Vise");
  std::optional<std::string> Text =
      runReducer(Scratch, Command, S.secondsLeft() * TimeShare, Name);
  if (!Text || Text->empty())
    return;
  Case Smaller = C.withSource(*Text);
  // Ctrl-C ends C-Vise, but what it has reached is still worth checking.
  clearInterrupt();
  if (S.adopt(std::move(Smaller)))
    S.Progress("C-Vise");
}

std::optional<std::string>
dissent::reduceUnreadable(const Compiler &Tools, StringRef IR, const Setup &How,
                          unsigned Jobs, double Seconds) {
  Answer Given = compileRaw(Tools, IR, How);
  const Failure *Found = Given.failure();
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
