//===- Experiment.cpp - One compiler step, under patches ------------------===//

#include "triage/locate/Experiment.h"
#include "oracles/Recheck.h"
#include "oracles/compare/Unchanged.h"
#include "program/CaseFile.h"
#include "toolchain/ObjectCode.h"
#include "toolchain/analysis/Claims.h"
#include "llvm/Support/xxhash.h"
#include <unistd.h>

using namespace dissent;

/// A patched run may take this many times as long as the plain one, and this
/// much more, which covers the page faults of a fresh fork. Patches that make a
/// loop endless take half of a search's time, so a search spares less.
static constexpr double SlowdownAllowed = 3, SpareSeconds = 0.06,
                        SpareInSearch = 0.012;

Expected<Coverage *> dissent::tracerFor(const Compiler &Tools) {
  // Each worker needs its own, since it sets breakpoints again.
  static std::map<std::tuple<pid_t, std::string, Flags>,
                  std::pair<std::unique_ptr<Coverage>, std::string>>
      Tracers;
  auto [Entry, IsNew] = Tracers.try_emplace(
      {getpid(), Tools.options().LLVM, Tools.options().Plugins});
  auto &[Tracer, Problem] = Entry->second;
  if (IsNew)
    Problem = toString(Coverage::open(Tools).moveInto(Tracer));
  if (Tracer && !Tracer->hasSites())
    return failure("a build with coverage of its own is not patched");
  return Tracer ? Expected<Coverage *>(Tracer.get()) : failure(Problem);
}

Expected<Experiment> Experiment::prepare(const Compiler &Tools, Case C,
                                         Stage Where) {
  if (!C.IR || Where == Stage::Frontend || Where == Stage::RoundTrip)
    return failure(
        "only the optimizer, the analyses and the code generator are patched");
  Experiment New(Tools, std::move(C),
                 Where == Stage::Opt        ? CompilerStep::Optimize
                 : Where == Stage::Analysis ? CompilerStep::Analyze
                                            : CompilerStep::GenerateCode);
  {
    Trial Run(New.Tools, New.C, recheckOptions());
    if (std::optional<Unknown> Why = Where != Stage::Codegen
                                         ? Run.needEncoding()
                                         : Run.needOptimizerOutput())
      return failure(Why->Detail);
    New.How = Run.setup();
    New.Input = Where != Stage::Codegen ? cantFail(Tools.encode(*New.C.IR)).Text
                                        : Run.optimizerOutput().str();
  }
  double Start = cpuSeconds();
  New.Plain = New.Tools.run(New.Step, New.Input, New.How);
  New.Seconds = SlowdownAllowed * (cpuSeconds() - Start);
  return New;
}

double Experiment::plainSeconds() const { return Seconds / SlowdownAllowed; }

static Trace takeTrace(Coverage &Tracer, bool Rearms) {
  Discovery Found = Tracer.takeDiscovery();
  Trace Result;
  for (auto Block : Found.Blocks) {
    Result.Steps.push_back({Tracer.siteOf(Block)});
    Result.Blocks.insert(Tracer.siteOf(Block));
  }
  for (auto [Step, Callers] : zip(Result.Steps, Found.Callers))
    Step.Callers = std::move(Callers);
  if (Rearms)
    Tracer.forget(Found.Blocks);
  return Result;
}

Trace Experiment::trace(Coverage &Tracer, bool Rearms) const {
  // A trace of its own comes from a fresh fork, as patched runs do. The traps
  // take time.
  (Rearms ? Tools.withoutForkServer() : Tools)
      .withTimeout(Tools.options().Timeout + 10)
      .withCoverage(&Tracer)
      .run(Step, Input, How);
  return takeTrace(Tracer, Rearms);
}

Trace Experiment::traceWithoutPasses(Coverage &Tracer) const {
  if (Tools.can(Capability::InProcess) || Step != CompilerStep::Optimize)
    return {};
  Setup Idle = How;
  Idle.Passes = "verify";
  for (StringRef IR :
       {StringRef(Input), StringRef(Plain.succeeded() ? Plain.Output : Input)})
    Tools.withCoverage(&Tracer).optimize(IR, Idle);
  return takeTrace(Tracer, /*Rearms=*/true);
}

Compiled Experiment::run(const Patches &Changes) const {
  return Tools
      .runPatched(PatchedRun{Step, Input, How, Changes, Seconds + SpareSeconds})
      .front();
}

PatchedRun Experiment::request(const Patches &Changes) const {
  return {Step, Input, How, Changes,
          Seconds + (IsSanitized ? SpareSeconds : SpareInSearch)};
}

/// What a patched tool writes may be so broken that LLVM's verifier crashes on
/// it.
static bool survivesVerifier(const Compiler &Tools, StringRef IR) {
  return runLinked(
             Tools.withCoverage(nullptr),
             [&](Coverage *) {
               LLVMContext Context;
               consumeError(
                   parseVerifiedModule(IR, Context, "patched").takeError());
               return 0;
             })
      .succeeded();
}

const Experiment::Grade &Experiment::grade(const Compiled &Run) {
  auto [Entry, IsNew] = Grades.try_emplace(xxh3_64bits(Run.Output));
  Grade &Result = Entry->second;
  if (!IsNew ||
      (Step == CompilerStep::Optimize && !Tools.can(Capability::SameIR) &&
       !survivesVerifier(Tools, Run.Output)))
    return Result;
  JudgeOptions Options = recheckOptions(Effort::quick());
  Options.Limits.Solver = {1};
  Options.VetsMismatches = false;
  Options.MaxSplits = 0;
  Trial Judging(Tools, C, Options);
  if (Step == CompilerStep::GenerateCode)
    Judging.provide(CompilerStep::Optimize, {.Output = Input});
  Judging.provide(Step, Run);
  // What a patched pass has left may verify, and yet be read back broken.
  if (Step == CompilerStep::Optimize && !Judging.needOptimizedModule() &&
      !verifierComplaint(Judging.optimized()).empty())
    return Result;
  for (const Oracle *Asked :
       Step == CompilerStep::Optimize
           ? Oracles{&DefinitionsOracle, &InterpreterOracle}
           : Oracles{Step == CompilerStep::Analyze ? &AnalysisOracle
                                                   : &NativeOracle})
    for (const auto &[Name, Own] : Judging.ask(*Asked).Rulings) {
      if (Own.Found)
        Result.Wrong.insert(Name);
      else if (Own.Passed && Asked != &DefinitionsOracle)
        Result.Right.insert(Name);
    }
  return Result;
}

bool Experiment::isRight(const Compiled &Run, const Failure &Found) {
  if (!Run.succeeded() || (Plain.succeeded() && Run.Output == Plain.Output))
    return false;
  // A crash may be on a program that nothing can run.
  const Grade &Given = grade(Run);
  return Given.Wrong.empty() &&
         (!Found.isMiscompile() || Given.Right.contains(Found.Function));
}

static Flags changedFunctions(const Module &Before, StringRef Bitcode) {
  std::unique_ptr<Module> After;
  consumeError(parseModule(Bitcode, Before.getContext()).moveInto(After));
  Flags Names;
  for (const Function &F : Before)
    if (const Function *Other =
            After ? After->getFunction(F.getName()) : nullptr;
        !F.isDeclaration() && !F.hasLocalLinkage() &&
        (!Other || !isUnchanged(F, *Other)))
      Names.push_back(F.getName().str());
  return Names;
}

const Flags &Experiment::changedBy(const Compiled &Run) {
  auto [Entry, IsNew] = Changed.try_emplace(xxh3_64bits(Run.Output));
  return IsNew ? Entry->second = findChanged(Run) : Entry->second;
}

Flags Experiment::findChanged(const Compiled &Run) const {
  if (Run.Output == Plain.Output)
    return {};
  if (Step == CompilerStep::Optimize) {
    LLVMContext Context;
    auto Before = expectedToOptional(parseModule(Plain.Output, Context));
    return Before ? changedFunctions(**Before, Run.Output) : Flags();
  }
  auto *Split = Step == CompilerStep::Analyze ? claimsByFunction : functionsIn;
  return differingFunctions(Split(Plain.Output), Split(Run.Output));
}

bool Experiment::grows(const Compiled &Run) const {
  auto Size = [](StringRef Bitcode) {
    LLVMContext Context;
    auto M = expectedToOptional(parseModule(Bitcode, Context));
    return M ? (*M)->getInstructionCount() : 0;
  };
  return Step == CompilerStep::Optimize && Plain.succeeded() &&
         Size(Run.Output) >
             std::max(C.IR->getInstructionCount(), Size(Plain.Output));
}
