//===- ChangeOracles.cpp - What is a fault only in a change ---------------===//

#include "oracles/baseline/Baseline.h"
#include "program/CaseFile.h"

using namespace dissent;

/// Why \p Run gives no output at the stage \p Where, if so.
static std::optional<Unknown> needOutput(Trial &Run, Stage Where) {
  return Where == Stage::Opt ? Run.needOptimizerOutput() : Run.needObject();
}

/// Without a baseline, as in a replay, the finding has vouched for the case.
template <Stage Where> static Opinion judgeRefusal(Trial &Run) {
  if (std::optional<Unknown> Why =
          Where == Stage::Opt ? Run.needEncoding() : Run.needOptimizerOutput())
    return *Why;
  std::optional<Unknown> Why = needOutput(Run, Where);
  if (!Why)
    return Passes();
  if (!is_contained({Drop::Refused, Drop::DeliberateAbort, Drop::NotCompilable},
                    Why->Why) ||
      (Run.compiler().baseline() &&
       needOutput(Run.shared<BaselineTrial>().Old, Where)))
    return *Why;
  // A pass or an option that this release lacks says nothing about the case.
  if (errorToBool(Run.compiler().validate(Run.setup(), Run.setup().Triple)))
    return *Why;
  const Compiled &Made =
      Where == Stage::Opt ? Run.optimizerRun() : Run.codegenRun();
  if (Made.succeeded())
    return *Why;
  // The message may name the function and its line, which reducing changes.
  return Failure{.What = Symptom::Refusal,
                 .Where = Where,
                 .Signature = "refuses a program that the baseline compiles: " +
                              generalizeMessage(Made.Signature),
                 .Diagnostic = Made.Diagnostic};
}

static Opinion judgeLinking(Trial &Run) {
  auto LinkError = [](Trial &Of) -> const Unknown * {
    for (const Ruling &Own : make_second_range(Of.ask(NativeOracle).Rulings))
      if (Own.WhySkipped && Own.WhySkipped->Why == Drop::LinkError)
        return &*Own.WhySkipped;
    return nullptr;
  };
  auto Runs = [](Trial &Of) {
    return any_of(make_second_range(Of.ask(NativeOracle).Rulings),
                  std::mem_fn(&Ruling::ran));
  };
  const Unknown *Why = LinkError(Run);
  if (!Why)
    return Runs(Run) ? Answer(Passes())
                     : Unknown{Drop::NotRunnable, "nothing was linked"};
  if (Run.compiler().baseline())
    if (Trial &Old = Run.shared<BaselineTrial>().Old;
        LinkError(Old) || !Runs(Old))
      return *Why;
  return Failure{.What = Symptom::LinkError,
                 .Where = Stage::Codegen,
                 .Signature = Why->Detail,
                 .Diagnostic = "The baseline's code links, but " + Why->Detail};
}

template <Stage Where> static Opinion judgeSameness(Trial &Run) {
  const Baseline *Before = Run.compiler().baseline();
  if (!Before)
    return Unknown{Drop::MissingTool, "it needs --baseline"};
  if (std::optional<Unknown> Why = needOutput(Run, Where))
    return *Why;
  auto &Both = Run.shared<BaselineTrial>();
  if (std::optional<Unknown> Why = Both.Old.needEncoding())
    return *Why;
  Flags Differing = Both.differingFunctions(Where),
        Earlier =
            Where == Stage::Opt ? Flags() : Both.differingFunctions(Stage::Opt);
  Opinion Given;
  for (const Function *F : Run.testCase().entries()) {
    std::string Name = F->getName().str();
    Ruling &Own = Given.Rulings[Name];
    if (is_contained(Earlier, Name))
      Own.add(Unknown{Drop::EarlierFailure, "the optimizers differ already"});
    else if (!is_contained(Differing, Name))
      Own.add(Passes());
    else
      Own.add(Failure{.What = Symptom::ChangedOutput,
                      .Where = Where,
                      .Function = Name,
                      .Signature = "the output is not that of the baseline"});
  }
  // For the report.
  if (Where == Stage::Opt && Differing.size() == 1 &&
      !Run.needOptimizedModule() && !Both.Old.needOptimizedModule()) {
    Failure &Found = *Given.Rulings[Differing[0]].Found;
    Found.Diagnostic = "; The baseline's:\n" +
                       printModule(Both.Old.optimized()) +
                       "\n; With the change:\n" + printModule(Run.optimized());
  }
  return Given;
}

// A campaign asks each wherever it asks the one that it needs.

const Oracle dissent::OptAcceptsOracle{.Name = "opt-accepts",
                                       .Where = Stage::Opt,
                                       .Judge = judgeRefusal<Stage::Opt>,
                                       .Needs = &OptimizerOracle,
                                       .JudgesChange = true};
const Oracle dissent::LlcAcceptsOracle{.Name = "llc-accepts",
                                       .Where = Stage::Codegen,
                                       .Judge = judgeRefusal<Stage::Codegen>,
                                       .Needs = &CodegenOracle,
                                       .Tool = "llc",
                                       .JudgesChange = true};
const Oracle dissent::LinksOracle{.Name = "links",
                                  .Where = Stage::Codegen,
                                  .Judge = judgeLinking,
                                  .Needs = &NativeOracle,
                                  .Tool = "llc",
                                  .JudgesChange = true};
const Oracle dissent::SameIROracle{.Name = "same-ir",
                                   .Where = Stage::Opt,
                                   .Judge = judgeSameness<Stage::Opt>,
                                   .Needs = &OptimizerOracle,
                                   .JudgesChange = true};
const Oracle dissent::SameCodeOracle{.Name = "same-code",
                                     .Where = Stage::Codegen,
                                     .Judge = judgeSameness<Stage::Codegen>,
                                     .Needs = &CodegenOracle,
                                     .Tool = "llc",
                                     .JudgesChange = true};

bool dissent::isAskedOf(const Oracle &Row, const Compiler &Tools) {
  const Baseline *Before = Tools.baseline();
  if (&Row == &SameIROracle || &Row == &SameCodeOracle)
    return Before && Before->ExpectsNoChange;
  return Before || !Row.JudgesChange;
}
