//===- Proof.cpp - Showing the compiler wrong -----------------------------===//

#include "isolate/Proof.h"
#include "isolate/Regions.h"
#include "languages/c/Project.h"
#include "oracles/Judge.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Pipeline.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace dissent;

/// For each function or part of one.
static constexpr double SolverSeconds = 0.3, ExploringSeconds = 5;

namespace {
/// The IR on the two sides of a step, and what may repeat that step.
struct Step {
  std::unique_ptr<Module> Before, After;
  std::vector<Setup> Repeats;
};

class Inspector {
public:
  Inspector(Application &App, const Unit &Suspect, Compiler Tools,
            double Deadline)
      : App(App), Suspect(Suspect), Tools(std::move(Tools)), Deadline(Deadline),
        Usual(
            asTools(Suspect.Is == Unit::Source ? Suspect.Job : Flags{"-O2"})) {}

  Expected<Inspection> inspect(const Turn &At);

private:
  std::unique_ptr<Module> read(StringRef Text);
  std::unique_ptr<Module> beforePass(size_t Number);
  std::unique_ptr<Module> output(int64_t Limit, bool WithPlugins = true);
  /// If it \p Explores, it first seeks inputs that get deep into \p M.
  bool judge(std::unique_ptr<Module> M, const Setup &How, bool Explores);
  bool judgeStep(const Step &Taken, StringRef Subject);

  Application &App;
  const Unit &Suspect;
  Compiler Tools;
  double Deadline;
  Setup Usual;
  Case Blank = Case::create();
  Inspection Result;
};
} // namespace

std::unique_ptr<Module> Inspector::read(StringRef Text) {
  if (Text.empty())
    return nullptr;
  // Another release may mean something else by the same text, but not by its
  // bitcode.
  Compiled Own = Tools.can(Capability::SameIR)
                     ? Compiled{Compiled::Missing}
                     : Tools.withoutPlugins().optimize(Text, {"verify"});
  return expectedToOptional(
             parseVerifiedModule(Own.succeeded() ? Own.Output : Text,
                                 *Blank.Context, Suspect.name()))
      .value_or(nullptr);
}

std::unique_ptr<Module> Inspector::beforePass(size_t Number) {
  std::optional<ProcessResult> Run = expectedToOptional(
      App.compileOnTrial(Suspect, {limitPasses(int64_t(Number) - 1),
                                   "-opt-bisect-print-ir-path=-"}));
  // Each later module of a link or a crate is printed too.
  return Run ? read(StringRef(Run->Output).split("\n; ModuleID = ").first)
             : nullptr;
}

/// Null unless it is a source.
std::unique_ptr<Module> Inspector::output(int64_t Limit, bool WithPlugins) {
  if (Suspect.Is != Unit::Source)
    return nullptr;
  Flags More = Limit < 0 ? Flags() : Flags{"-mllvm", limitPasses(Limit)};
  More.emplace_back("-emit-llvm-bc");
  return read(Suspect.compile(More, "-", WithPlugins).Output);
}

bool Inspector::judge(std::unique_ptr<Module> M, const Setup &How,
                      bool Explores) {
  if (!M || interrupted() || wallSeconds() > Deadline)
    return false;
  Case C = Blank.with(std::move(M));
  C.Options = How;
  if (Explores)
    findInputs(C, Tools, std::min(wallSeconds() + ExploringSeconds, Deadline));
  bool IsOfCodegen = How.Passes == "verify";
  // A bug that takes undef or poison to show is not the one that broke the
  // test.
  JudgeOptions Options{
      .Asks = {IsOfCodegen ? &NativeOracle : &InterpreterOracle},
      .Limits = {0, 50'000, 64, {4}, QuickPaths},
      .Searches = SearchLimits::thorough(SolverSeconds),
      .SkimUnchanged = true};
  Options.Searches.Allowed = {.Poison = false, .Undef = false};
  Options.Searches.AddsToRecorded = true;
  std::optional<Failure> Found;
  {
    Trial Run(Tools.withForkServer(), C, Options);
    Judgement Given = judgeIR(Run);
    Result.Agreed += Given.verdict() == Verdict::Agree;
    if (const Failure *Own = Given.failure();
        Own && Own->isMiscompile() && Own->Doubt.empty())
      Found = *Own;
  }
  if (!Found)
    return false;
  // A whole pipeline may meet any bug of LLVM, which says nothing of the
  // plugin.
  if (How.Passes == Usual.Passes && !Tools.options().Plugins.empty() &&
      recheck(*Found, C, Tools.withoutPlugins()).failure())
    return false;
  Result.Wrong = {Tools, std::move(C), std::move(*Found)};
  return true;
}

/// Whether \p Subject, which LLVM has printed for a pass, is \p F or in it.
static bool speaksOf(StringRef Subject, const Function &F) {
  SmallVector<StringRef> Words;
  SplitString(Subject, Words, " (),");
  return is_contained(Words, F.getName());
}

bool Inspector::judgeStep(const Step &Taken, StringRef Subject) {
  if (!Taken.Before)
    return false;
  bool NamesAny = any_of(
      *Taken.Before, [&](const Function &F) { return speaksOf(Subject, F); });
  std::vector<CodeRegion> Parts;
  Flags Names;
  for (const Function &F : *Taken.Before) {
    const Function *Other =
        Taken.After ? Taken.After->getFunction(F.getName()) : nullptr;
    std::vector<const BasicBlock *> Changed = changedBlocks(F, Other);
    // It may have changed only what the shape of a block leaves out.
    if (Changed.empty() && speaksOf(Subject, F))
      Changed = changedBlocks(F, nullptr);
    if (F.isDeclaration() || Changed.empty() ||
        (NamesAny && !speaksOf(Subject, F)))
      continue;
    Names.push_back(F.getName().str());
    append_range(Parts, regionsAround(Changed));
  }
  if (Result.Functions.empty())
    Result.Functions = Names;
  sort(Parts, [](const CodeRegion &A, const CodeRegion &B) {
    return A.Blocks.size() < B.Blocks.size();
  });

  Case Whole = Blank.with(CloneModule(*Taken.Before));
  StripDebugInfo(*Whole.IR);
  for (const Setup &How : Taken.Repeats) {
    auto Try = [&](std::unique_ptr<Module> M, bool Explores = false) {
      if (!judge(std::move(M), How, Explores))
        return false;
      Result.Functions = {Result.Wrong->Found.Function};
      return true;
    };
    for (const CodeRegion &Part : Parts)
      if (wallSeconds() < Deadline && Try(extractRegion(Part)))
        return true;
    // With its callees and its attributes, for the passes that look at those.
    for (const std::string &Name : Names)
      if (wallSeconds() < Deadline &&
          Try(std::move(Whole.alone(Name).IR), /*Explores=*/true))
        return true;
  }
  return false;
}

Expected<Inspection> Inspector::inspect(const Turn &At) {
  bool HasPlugins = !Tools.options().Plugins.empty();
  Setup OfCodegen{.Passes = "verify", .LlcFlags = Usual.LlcFlags};
  Step Own{.Before = At.Count && At.Count == At.LastOfOptimizer
                         ? beforePass(At.Count)
                         : nullptr};
  if (Own.Before) {
    Own.After = beforePass(At.Count + 1);
    if (!Own.After)
      Own.After = output(int64_t(At.Count));
    // The listing leaves out the parameters of a pass, and a plugin's may have
    // no name.
    Setup Alone{.OptFlags = Usual.OptFlags};
    std::optional<std::string> Pipeline =
        expectedToOptional(Tools.expandPipeline(Usual));
    for (const PipelineStep &Each : parsePipeline(Pipeline.value_or("")))
      if (Alone.Passes = printPipeline(Each);
          Each.name() == At.Pass && !is_contained(Own.Repeats, Alone) &&
          !errorToBool(Tools.validate(Alone)))
        Own.Repeats.push_back(Alone);
    if (Alone.Passes = At.Pass;
        Own.Repeats.empty() && !errorToBool(Tools.validate(Alone)))
      Own.Repeats.push_back(Alone);
    if (Own.Repeats.empty())
      Own.Repeats = {Usual};
  } else if (At.Count) {
    Own = {.Before = Suspect.Is == Unit::Source ? output(-1)
                     : At.LastOfOptimizer       ? beforePass(At.LastOfOptimizer)
                                                : nullptr,
           .Repeats = {OfCodegen}};
  }
  if (Own.Before)
    Result.Before = printModule(*Own.Before);
  if (judgeStep(Own, At.Subject))
    return std::move(Result);

  // A pass that cannot be left out is in no listing, so another has been named.
  if (HasPlugins) {
    int64_t Limit = int64_t(At.Count);
    for (int64_t Each : {Limit, int64_t(-1)})
      if (judgeStep(
              {output(Each, /*WithPlugins=*/false), output(Each), {Usual}},
              At.Subject))
        return std::move(Result);
  }
  if (!At.Count) {
    Flags Known = Result.Functions;
    if (!judgeStep({.Before = output(0), .Repeats = {OfCodegen}}, ""))
      Result.Functions = Known;
  }
  return std::move(Result);
}

Expected<Inspection> dissent::inspect(Application &App, const Unit &Suspect,
                                      const Turn &At, const Compiler &Tools,
                                      double Deadline) {
  // The user's own build loads them.
  CompilerOptions Options = Tools.options();
  Options.Plugins.clear();
  for (const std::string &Given : valuesAfter(Suspect.Job, "-fpass-plugin=")) {
    SmallString<128> Path(Given);
    sys::path::make_absolute(Suspect.Folder, Path);
    Options.Plugins.emplace_back(Path);
  }
  Expected<Compiler> Loaded = Compiler::open(Options);
  if (!Loaded)
    return Loaded.takeError();
  return Inspector(App, Suspect, *Loaded, Deadline).inspect(At);
}
