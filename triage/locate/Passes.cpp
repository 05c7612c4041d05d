//===- Passes.cpp - Which part of the compiler went wrong -----------------===//

#include "triage/locate/Passes.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"
#include "triage/reduce/Reducer.h"

using namespace dissent;

/// The steps of the current pipeline, with aliases like default<O2> expanded.
static std::vector<PipelineStep> stepsOf(const FailingCase &S) {
  const Setup &How = S.current().Options;
  std::vector<PipelineStep> Steps = parsePipeline(How.pipeline());
  bool HasAlias = any_of(Steps, std::mem_fn(&PipelineStep::isAlias));
  // A lone pass needs no adaptor, but opt infers one only for the first.
  if (!HasAlias && (Steps.size() == 1 || !S.tools().options().Plugins.empty() ||
                    StringRef(How.Passes).contains("polly")))
    return Steps;
  std::optional<std::string> Expanded = expectedToOptional(
      S.tools().expandPipeline(How, S.current().IR->getTargetTriple().str()));
  return Expanded ? parsePipeline(*Expanded) : Steps;
}

static Case withPasses(const FailingCase &S, std::string Passes) {
  Setup How = S.current().Options;
  How.Passes = std::move(Passes);
  return S.withSetup(How);
}

/// Tries the last step as people would write it: bare, or with its parameters.
static bool adoptAlone(FailingCase &S, const Case &Before,
                       const PipelineStep &Step) {
  for (const std::string &Passes :
       {Step.name().str(), Step.Pass, printPipeline(Step)}) {
    Case Candidate = Before.clone();
    Candidate.Options.Passes = Passes;
    if (S.adopt(std::move(Candidate), FailingCase::Related))
      return true;
  }
  return false;
}

static std::string culpritName(const PipelineStep &Step) {
  return Step.name().starts_with("polly") ? "polly" : Step.name().str();
}

/// For a pipeline that cannot be written out, such as one with a plugin's pass
/// that has no name: LLVM counts the passes itself.
/// "" if it fails without any pass that can be left out.
static Expected<std::string> blameByBisectLimit(FailingCase &S,
                                                Flags Setup::*List) {
  auto Limited = [&](int64_t Limit) {
    Setup How = S.current().Options;
    (How.*List).push_back("-opt-bisect-limit=" + itostr(Limit));
    return S.withSetup(How);
  };
  Expected<DialectText> IR = S.tools().encode(*S.current().IR);
  if (!IR)
    return IR.takeError();
  Setup All = Limited(-1).Options;
  All.Triple = S.current().IR->getTargetTriple().str();
  Compiled Run = List == &Setup::OptFlags
                     ? S.tools().optimize(IR->Text, All)
                     : S.tools().generateCode(S.optimized(), All);
  std::vector<BisectedPass> Listed = listBisectedPasses(Run.Diagnostic);
  if (!Run.succeeded() && !Run.failed())
    return failure(Run.Signature);
  Expected<size_t> Count = firstFailing(0, Listed.size(), [&](size_t Limit) {
    return S.recheck(Limited(int64_t(Limit)), FailingCase::Related);
  });
  if (!Count)
    return Count.takeError();
  return *Count ? Listed[*Count - 1].Name : "";
}

/// Restates a failure of the code generator on the IR that it was given.
static Culprit blameCodegen(FailingCase &S) {
  if (S.current().Options.Passes == "verify")
    return {"codegen"};
  if (std::optional<Case> Optimized = S.after(S.current().Options.pipeline())) {
    Optimized->Options.Passes = "verify";
    Optimized->Options.OptFlags.clear();
    if (S.adopt(std::move(*Optimized), FailingCase::Related))
      return {"codegen"};
  }
  if (!S.failure().isMiscompile())
    return {"codegen"};
  Answer Optimizer =
      recheck({.By = &InterpreterOracle, .Function = S.failure().Function},
              S.current(), S.tools());
  if (const Unknown *Why = Optimizer.unknown())
    return Culprit::unknown(
        "the optimizer may be wrong as well as the code generator: " +
        Why->Detail);
  return {"codegen"};
}

/// For when no prefix of the pipeline could be shown to be the first to fail.
static Culprit blameWithoutPrefixes(FailingCase &S) {
  if (S.outOfTime())
    return Culprit::unknown("time ran out");
  // The stack dump names the pass that crashed, if not the one that misled it.
  std::string Crashed = S.failure().Pass;
  Expected<std::string> Name = blameByBisectLimit(S, &Setup::OptFlags);
  if (Name && !Name->empty())
    return {*Name};
  std::string Why = Name ? "it fails without any pass that can be left out"
                         : toString(Name.takeError());
  return Crashed.empty() || S.outOfTime() ? Culprit::unknown(Why)
                                          : Culprit{Crashed};
}

Culprit dissent::blamePass(FailingCase &S) {
  const Failure &Found = S.failure();
  if (Found.Where == Stage::RoundTrip || Found.Where == Stage::Analysis) {
    S.adopt(withPasses(S, "verify"));
    return {Found.What == Symptom::FalseClaim ? Found.Pass
                                              : Found.By->Name.str()};
  }
  if (Found.Where == Stage::Codegen)
    return blameCodegen(S);
  if (!S.tools().can(Capability::AnyPipeline))
    return blameWithoutPrefixes(S);

  std::vector<PipelineStep> Steps = stepsOf(S);
  if (Steps.size() == 1 && Steps[0].isAlias())
    return blameWithoutPrefixes(S);
  if (Steps.size() == 1) {
    if (S.current().Options.Passes != Steps[0].name())
      adoptAlone(S, S.current().clone(), Steps[0]);
    return {culpritName(Steps[0])};
  }
  auto Prefix = [&](size_t Count) {
    return printPipeline(ArrayRef(Steps).take_front(Count));
  };
  size_t Count =
      expectedToOptional(firstFailing(0, Steps.size(), [&](size_t Length) {
        return S.recheck(withPasses(S, Prefix(Length)), FailingCase::Related);
      })).value_or(0);
  if (!Count || !S.adopt(withPasses(S, Prefix(Count)), FailingCase::Related) ||
      Steps[Count - 1].isAlias())
    return blameWithoutPrefixes(S);
  // The culprit may need what earlier passes left in their analyses.
  for (size_t Kept = 1; Kept <= Count && !S.outOfTime(); Kept *= 3) {
    std::optional<Case> Before = S.after(Prefix(Count - Kept));
    if (!Before)
      continue;
    Before->Options.Passes =
        printPipeline(ArrayRef(Steps).slice(Count - Kept, Kept));
    if (Kept == 1 ? adoptAlone(S, *Before, Steps[Count - 1])
                  : S.adopt(std::move(*Before), FailingCase::Related))
      break;
  }
  S.Progress("passes");
  return {culpritName(Steps[Count - 1])};
}

void dissent::reducePipeline(FailingCase &S) {
  std::vector<PipelineStep> Steps =
      parsePipeline(S.current().Options.pipeline());
  if (Steps.size() < 2)
    return;
  deltaSearch(
      Steps.size(), Steps.size() / 2,
      [&](size_t Begin, size_t End) -> std::optional<size_t> {
        std::vector<PipelineStep> Left = Steps;
        Left.erase(Left.begin() + ptrdiff_t(Begin),
                   Left.begin() + ptrdiff_t(End));
        if (!S.adopt(withPasses(S, printPipeline(Left))))
          return std::nullopt;
        Steps = std::move(Left);
        return Steps.size();
      },
      [&] { return S.outOfTime(); });
}

std::string dissent::blamePollyPhases(FailingCase &S) {
  SmallVector<StringRef> Needed;
  Setup Fewer = S.current().Options;
  for (StringRef Phase : {"simplify", "optree", "delicm", "opt-isl"}) {
    Setup How = withoutPollyPhase(Fewer, Phase, S.tools().release());
    Answer Without = S.recheck(S.withSetup(How));
    if (Without.unknown() && Without.unknown()->Why != Drop::EarlierFailure)
      return "";
    if (Without.failure())
      Fewer = How;
    else
      Needed.push_back(Phase);
  }
  return Needed.empty() ? "modelling or codegen" : join(Needed, ", ");
}

/// The IR pass of llc after which the IR is wrong or, for a crash, invalid; or
/// "". Some of them cannot be left out by a bisect limit.
static std::string blameIRPassOfLlc(FailingCase &S) {
  Setup How = S.current().setup();
  // The dump before a pass parts the one before that from a crash's message.
  append_range(How.LlcFlags, Flags{"-print-before-all", "-print-after-all",
                                   "-print-module-scope"});
  Compiled Dumping = S.tools().generateCode(S.optimized(), How);
  Case Plain = S.current().clone();
  Plain.Options.LlcFlags = {"-O0"};
  auto IsWrong = [&](StringRef IR) {
    if (!S.failure().isMiscompile())
      return errorToBool(parseCase(IR, "").takeError());
    Trial Run(S.tools(), Plain, recheckOptions());
    Run.provide(CompilerStep::Optimize, {.Output = IR.str()});
    // Only machine code can run what such a pass makes for its target.
    for (const Oracle *Engine : {&InterpreterOracle, &NativeOracle})
      if (const Ruling *Own = Run.ask(*Engine).about(S.failure().Function);
          Own && Own->ran())
        return Own->Found.has_value();
    return false;
  };
  SmallVector<StringRef> Dumps(split(Dumping.Diagnostic, "*** IR Dump "));
  StringRef Previous;
  for (StringRef Dump : drop_end(Dumps)) {
    auto [Heading, IR] = Dump.split('\n');
    IR = IR.rtrim("#; \n");
    // Machine code has a comment here.
    if (!IR.starts_with("; ModuleID") || S.outOfTime())
      continue;
    if (Heading.consume_front("After ") && IR != Previous && IsWrong(IR))
      return IsWrong(Previous)
                 ? ""
                 : Heading.split(" (").first.split(" ***").first.str();
    Previous = IR;
  }
  return "";
}

std::string dissent::blameMachinePass(FailingCase &S) {
  // A pass may die of what an earlier one has left.
  if (is_contained({Symptom::Crash, Symptom::InvalidIR}, S.failure().What))
    if (std::string Early = blameIRPassOfLlc(S); !Early.empty())
      return Early;
  if (!S.failure().Pass.empty())
    return S.failure().Pass;
  std::optional<std::string> Name =
      expectedToOptional(blameByBisectLimit(S, &Setup::LlcFlags));
  if (Name != "")
    return Name.value_or("");
  if (std::string Early = S.failure().isMiscompile() ? blameIRPassOfLlc(S) : "";
      !Early.empty())
    return Early;
  // At -O0, each target has a selector of its own choice.
  for (auto [Selector, Switch] :
       {std::pair("GlobalISel", "-global-isel"), {"FastISel", "-fast-isel"}}) {
    Setup How = S.current().Options;
    if (!is_contained(How.LlcFlags, Switch) &&
        !is_contained(How.LlcFlags, "-O0"))
      continue;
    erase(How.LlcFlags, Switch);
    How.LlcFlags.push_back(Switch + std::string("=0"));
    if (S.recheck(S.withSetup(How)).passes())
      return Selector;
  }
  return "";
}

std::optional<std::pair<Case, Case>> dissent::findRewrite(FailingCase &S,
                                                          StringRef Pass) {
  constexpr size_t MaxRewrites = 256;
  // Before 22, only builds with assertions have counters.
  if (limitOnRewrites(Pass, 0).empty() || S.tools().release() < 22 ||
      !S.failure().isMiscompile())
    return std::nullopt;
  auto Limited = [&](size_t Count) {
    Setup How = S.current().Options;
    How.OptFlags.push_back(limitOnRewrites(Pass, Count));
    return S.withSetup(How);
  };
  auto Try = [&](size_t Count) {
    return S.recheck(Limited(Count), FailingCase::Related);
  };
  size_t High = 8;
  for (; !Try(High).failure(); High *= 2)
    if (High == MaxRewrites)
      return std::nullopt;
  size_t Count =
      expectedToOptional(firstFailing(High == 8 ? 0 : High / 2, High, Try))
          .value_or(0);
  if (!Count)
    return std::nullopt;
  auto After = [&](size_t Rewrites) {
    FailingCase Copy(S.tools(), Limited(Rewrites), S.failure(), 0);
    return Copy.after(S.current().Options.pipeline());
  };
  std::optional<Case> Good = After(Count - 1), Bad = After(Count);
  if (!Good || !Bad)
    return std::nullopt;
  return std::pair(std::move(*Good), std::move(*Bad));
}
