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
#include "toolchain/compilers/LinkedTools.h"
#include "triage/locate/Passes.h"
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
  Inspector(Trials &Tried, Compiler Tools, double Deadline)
      : Tried(Tried), Tools(std::move(Tools)), Deadline(Deadline),
        Usual(
            asTools(Suspect.Is == Unit::Source ? Suspect.Job : Flags{"-O2"})) {}

  Inspection inspect(const Turn &At);
  std::vector<size_t> guess(size_t Low, size_t High);

private:
  enum Depth : uint8_t {
    Glances,
    /// It asks the solver too.
    Solves,
    /// It first seeks inputs that get deep into the function.
    Explores
  };

  std::unique_ptr<Module> read(StringRef Text);
  std::unique_ptr<Module> beforePass(size_t Number);
  std::unique_ptr<Module> output(int64_t Limit, bool WithPlugins = true);
  bool judge(std::unique_ptr<Module> M, const Setup &How, Depth Wanted);
  bool judgeStep(const Step &Taken, StringRef Subject);

  Trials &Tried;
  const Unit &Suspect = Tried.suspect();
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
  SmallVector<StringRef> Modules = Tried.modulesAfter(Number - 1);
  return Modules.empty() ? nullptr : read(Modules.front());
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
                      Depth Wanted) {
  if (!M || interrupted() || wallSeconds() > Deadline)
    return false;
  Case C = Blank.with(std::move(M));
  C.Options = How;
  if (Wanted == Explores)
    findInputs(C, Tools, std::min(wallSeconds() + ExploringSeconds, Deadline));
  bool IsOfCodegen = How.Passes == "verify";
  // A bug that takes undef or poison to show is not the one that broke the
  // test.
  JudgeOptions Options{
      .Asks = {IsOfCodegen ? &NativeOracle : &InterpreterOracle},
      .Limits = {0, 50'000, 64, {4}, QuickPaths},
      .Searches = SearchLimits::thorough(Wanted == Glances ? 0 : SolverSeconds),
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

static bool speaksOf(StringRef Subject, const Function &F) {
  return is_contained(functionsIn(Subject), F.getName());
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
    auto Try = [&](std::unique_ptr<Module> M, Depth Wanted) {
      if (!judge(std::move(M), How, Wanted))
        return false;
      Result.Functions = {Result.Wrong->Found.Function};
      return true;
    };
    for (const CodeRegion &Part : Parts)
      if (wallSeconds() < Deadline && Try(extractRegion(Part), Solves))
        return true;
    // With its callees and its attributes, for the passes that look at those.
    for (const std::string &Name : Names)
      if (wallSeconds() < Deadline &&
          Try(std::move(Whole.alone(Name).IR), Explores))
        return true;
  }
  return false;
}

Inspection Inspector::inspect(const Turn &At) {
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

std::vector<size_t> Inspector::guess(size_t Low, size_t High) {
  ArrayRef<BisectedPass> Passes = Tried.passes().slice(Low, High - Low);
  std::set<StringRef> Unjudged;
  for (const BisectedPass &Each : Passes)
    if (!Each.isOfCodeGenerator())
      for (StringRef Name : functionsIn(Each.Subject))
        Unjudged.insert(Name);

  for (StringRef Text : Tried.modulesAfter(Low)) {
    bool IsWanted =
        wallSeconds() < Deadline &&
        any_of(Unjudged, [&](StringRef Name) { return Text.contains(Name); });
    Case Whole = Blank.with(IsWanted ? read(Text) : nullptr);
    if (!Whole.IR)
      continue;
    StripDebugInfo(*Whole.IR);
    std::vector<const Function *> Functions;
    for (const Function &F : *Whole.IR)
      if (!F.isDeclarationForLinker() && Unjudged.erase(F.getName()))
        Functions.push_back(&F);
    sort(Functions, [](const Function *A, const Function *B) {
      return std::pair(A->size(), A->getName()) <
             std::pair(B->size(), B->getName());
    });
    for (const Function *F : Functions) {
      if (wallSeconds() > Deadline ||
          !judge(std::move(Whole.alone(F->getName().str()).IR), Usual, Glances))
        continue;
      FailingCase Seen(Tools, std::move(Result.Wrong->Shown),
                       Result.Wrong->Found, Deadline + Tried.seconds());
      // The fault may be in a callee.
      std::set<std::string> Names = {F->getName().str()};
      for (const Function &Each : *Seen.current().IR)
        Names.insert(Each.getName().str());
      std::string Culprit = blamePass(Seen).Name;
      std::vector<size_t> Numbers;
      for (auto [Index, Each] : enumerate(Passes))
        if (any_of(
                functionsIn(Each.Subject),
                [&](StringRef Name) { return Names.contains(Name.str()); }) &&
            passNameOf(Each.Name) == Culprit)
          Numbers.push_back(Low + Index + 1);
      if (!Numbers.empty())
        return Numbers;
    }
  }
  return {};
}

Expected<Compiler> dissent::withPluginsOf(const Unit &Suspect,
                                          const Compiler &Tools) {
  CompilerOptions Options = Tools.options();
  Options.Plugins.clear();
  for (const std::string &Given : valuesAfter(Suspect.Job, "-fpass-plugin=")) {
    SmallString<128> Path(Given);
    sys::path::make_absolute(Suspect.Folder, Path);
    Options.Plugins.emplace_back(Path);
  }
  return Compiler::open(Options);
}

Inspection dissent::inspect(Trials &Tried, const Turn &At,
                            const Compiler &Tools, double Deadline) {
  return Inspector(Tried, Tools, Deadline).inspect(At);
}

std::vector<size_t> dissent::guessPass(Trials &Tried, size_t Low, size_t High,
                                       const Compiler &Tools, double Deadline) {
  return Inspector(Tried, Tools, Deadline).guess(Low, High);
}
