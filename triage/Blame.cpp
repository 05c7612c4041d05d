//===- Blame.cpp - Which part of the compiler went wrong ------------------===//

#include "triage/Blame.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"
#include "triage/Reducer.h"

#include "llvm/Support/Regex.h"

using namespace dissent;

size_t dissent::firstFailing(size_t Low, size_t High,
                             function_ref<bool(size_t)> Fails) {
  while (High - Low > 1) {
    size_t Middle = Low + (High - Low) / 2;
    (Fails(Middle) ? High : Low) = Middle;
  }
  return High;
}

Flags dissent::bisectedPasses(StringRef Diagnostic) {
  Flags Names;
  Regex Line("^BISECT: running pass \\([0-9]+\\) (.*) on ");
  for (StringRef Text : split(Diagnostic, '\n'))
    if (SmallVector<StringRef, 2> Match; Line.match(Text, &Match))
      Names.push_back(Match[1].split(" on ").first.str());
  return Names;
}

/// The steps of the current pipeline, with aliases like default<O2> expanded.
static std::vector<PipelineStep> stepsOf(const Specimen &S) {
  const Setup &How = S.current().Options;
  std::vector<PipelineStep> Steps = parsePipeline(How.pipeline());
  bool HasAlias = any_of(Steps, [](const PipelineStep &Step) {
    return StringRef(Step.Pass).contains("<O") && Step.name() != "loop-unroll";
  });
  // A lone pass needs no adaptor, but opt infers one only for the first.
  if (!HasAlias && (Steps.size() == 1 || !S.tools().options().Plugins.empty() ||
                    StringRef(How.Passes).contains("polly")))
    return Steps;
  std::optional<std::string> Expanded = expectedToOptional(
      S.tools().expandPipeline(How, S.current().IR->getTargetTriple().str()));
  return Expanded ? parsePipeline(*Expanded) : Steps;
}

static Case withPasses(const Specimen &S, std::string Passes) {
  Setup How = S.current().Options;
  How.Passes = std::move(Passes);
  return S.withSetup(How);
}

/// Tries the last step as people would write it: bare, or with its parameters.
static bool adoptAlone(Specimen &S, const Case &Before,
                       const PipelineStep &Step) {
  for (const std::string &Passes :
       {Step.name().str(), Step.Pass, printPipeline(Step)}) {
    Case Candidate = Before.clone();
    Candidate.Options.Passes = Passes;
    if (S.adopt(std::move(Candidate), Specimen::Related))
      return true;
  }
  return false;
}

static std::string culpritName(const PipelineStep &Step) {
  return Step.name().starts_with("polly") ? "polly" : Step.name().str();
}

/// For a pipeline that cannot be written out, such as one with a plugin's pass
/// that has no name: LLVM counts the passes itself.
static std::string blameByBisectLimit(Specimen &S, Flags Setup::*List) {
  auto Limited = [&](int64_t Limit) {
    Setup How = S.current().Options;
    (How.*List).push_back("-opt-bisect-limit=" + itostr(Limit));
    return S.withSetup(How);
  };
  std::optional<DialectText> IR =
      expectedToOptional(S.tools().encode(*S.current().IR));
  if (!IR)
    return "";
  Setup All = Limited(-1).Options;
  Compiled Run = List == &Setup::OptFlags
                     ? S.tools().optimize(IR->Text, All)
                     : S.tools().generateCode(S.optimized(), All);
  Flags Names = bisectedPasses(Run.Diagnostic);
  auto Fails = [&](size_t Limit) {
    Case Candidate = Limited(int64_t(Limit));
    return S.fails(Candidate, Specimen::Related);
  };
  if (Names.empty() || Fails(0))
    return "";
  return Names[firstFailing(0, Names.size(), Fails) - 1];
}

std::string dissent::blamePass(Specimen &S) {
  const Failure &Found = S.failure();
  if (Found.Where == Stage::Frontend)
    return "clang";
  if (Found.Where == Stage::RoundTrip) {
    S.adopt(withPasses(S, "verify"));
    return Found.Pass;
  }
  if (Found.Where == Stage::Codegen) {
    if (S.current().Options.Passes != "verify")
      if (std::optional<Case> Optimized =
              S.after(S.current().Options.pipeline())) {
        Optimized->Options.Passes = "verify";
        Optimized->Options.OptFlags.clear();
        S.adopt(std::move(*Optimized), Specimen::Related);
      }
    return "codegen";
  }

  std::vector<PipelineStep> Steps = stepsOf(S);
  if (Steps.size() == 1) {
    if (S.current().Options.Passes != Steps[0].name())
      adoptAlone(S, S.current().clone(), Steps[0]);
    return culpritName(Steps[0]);
  }
  auto Prefix = [&](size_t Count) {
    return printPipeline(ArrayRef(Steps).take_front(Count));
  };
  auto Fails = [&](size_t Count) {
    Case Candidate = withPasses(S, Prefix(Count));
    return S.fails(Candidate, Specimen::Related);
  };
  size_t Count = firstFailing(0, Steps.size(), Fails);
  if (!S.adopt(withPasses(S, Prefix(Count)), Specimen::Related)) {
    std::string Name = blameByBisectLimit(S, &Setup::OptFlags);
    return !Name.empty() ? Name : Found.Pass.empty() ? "opt" : Found.Pass;
  }
  // The culprit may need what earlier passes left in their analyses.
  for (size_t Kept = 1; Kept <= Count && !S.outOfTime(); Kept *= 3) {
    std::optional<Case> Before = S.after(Prefix(Count - Kept));
    if (!Before)
      continue;
    Before->Options.Passes =
        printPipeline(ArrayRef(Steps).slice(Count - Kept, Kept));
    if (Kept == 1 ? adoptAlone(S, *Before, Steps[Count - 1])
                  : S.adopt(std::move(*Before), Specimen::Related))
      break;
  }
  S.Progress("passes");
  return culpritName(Steps[Count - 1]);
}

void dissent::reducePipeline(Specimen &S) {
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

std::string dissent::blamePollyPhases(Specimen &S) {
  static constexpr std::pair<StringLiteral, StringLiteral> Phases[] = {
      {"simplify", "-polly-enable-simplify=false"},
      {"optree", "-polly-enable-optree=false"},
      {"delicm", "-polly-enable-delicm=false"},
      {"opt-isl", "-polly-optimizer=none"}};
  SmallVector<StringRef> Needed;
  Setup Fewer = S.current().Options;
  for (auto [Phase, Switch] : Phases) {
    Setup How = Fewer;
    // Where the pipeline names its phases, the switches have no say.
    std::string Spelled = spellPipeline(How.pipeline(), S.tools().release());
    How.Passes = Spelled;
    Regex Named(("(polly-)?" + Phase + "[,;]").str());
    while (Named.match(How.Passes))
      How.Passes = Named.sub("", How.Passes);
    if (How.Passes == Spelled)
      How.OptFlags.push_back(Switch.str());
    if (Case Candidate = S.withSetup(How); S.fails(Candidate))
      Fewer = How;
    else
      Needed.push_back(Phase);
  }
  return Needed.empty() ? "modelling or codegen" : join(Needed, ", ");
}

std::string dissent::blameMachinePass(Specimen &S) {
  if (!S.failure().Pass.empty())
    return S.failure().Pass;
  std::string Name = blameByBisectLimit(S, &Setup::LlcFlags);
  if (!Name.empty())
    return Name;
  const Flags &Given = S.current().Options.LlcFlags;
  return is_contained(Given, "-global-isel") ? "GlobalISel"
         : is_contained(Given, "-fast-isel") || is_contained(Given, "-O0")
             ? "FastISel"
             : "instruction selection";
}

std::optional<std::pair<Case, Case>> dissent::findRewrite(Specimen &S,
                                                          StringRef Culprit) {
  static constexpr std::pair<StringLiteral, StringLiteral> Counters[] = {
      {"instcombine", "instcombine-visit"},
      {"early-cse", "early-cse"},
      {"slp-vectorizer", "slp-vectorized"}};
  constexpr size_t MaxRewrites = 256;
  const auto *Counter =
      find_if(Counters, [&](const auto &Row) { return Row.first == Culprit; });
  // Before 22, only builds with assertions have counters.
  if (Counter == std::end(Counters) || S.tools().release() < 22 ||
      !S.failure().isMiscompile())
    return std::nullopt;
  auto Limited = [&](size_t Count) {
    Setup How = S.current().Options;
    // An interval cannot be empty, so "none" is one that never comes.
    How.OptFlags.push_back(("-debug-counter=" + Counter->second + "=" +
                            (Count > 1 ? "0-" + utostr(Count - 1)
                             : Count   ? "0"
                                       : "99999999"))
                               .str());
    return S.withSetup(How);
  };
  auto Fails = [&](size_t Count) {
    Case Candidate = Limited(Count);
    return S.fails(Candidate, Specimen::Related);
  };
  size_t High = 8;
  for (; !Fails(High); High *= 2)
    if (High == MaxRewrites)
      return std::nullopt;
  size_t Count = firstFailing(High == 8 ? 0 : High / 2, High, Fails);
  auto After = [&](size_t Rewrites) {
    Specimen Copy(S.tools(), Limited(Rewrites), S.failure(), 0);
    return Copy.after(S.current().Options.pipeline());
  };
  std::optional<Case> Good = After(Count - 1), Bad = After(Count);
  if (!Good || !Bad)
    return std::nullopt;
  return std::pair(std::move(*Good), std::move(*Bad));
}
