//===- Trial.cpp - One case on one compiler -------------------------------===//

#include "oracles/Trial.h"
#include "oracles/baseline/Baseline.h"
#include "oracles/compare/Unchanged.h"
#include "oracles/excuses/Compilable.h"
#include "oracles/excuses/Excuses.h"
#include "program/CaseFile.h"
#include "program/Coroutines.h"
#include "toolchain/Frontend.h"
#include "llvm/Support/Regex.h"

using namespace dissent;

struct Trial::Half {
  Half(Trial &Whole, Flags Names)
      : Part(Whole.C.only(Names)),
        Run(Whole.Tools, Part, Whole.Options, Whole.Spent) {
    Run.Focus = std::move(Names);
    Run.SplitsLeft = Whole.SplitsLeft;
  }

  Case Part;
  Trial Run;
};

/// atomic-expand runs only in the code generator. Its loops would not end on
/// memory that holds undef, which a machine's never does.
static void adaptInputs(JudgeOptions &Options, const Setup &How) {
  if (StringRef(How.Passes).contains("atomic-expand"))
    Options.Searches.Allowed = {.Poison = false, .Undef = false};
}

Trial::Trial(Compiler Tools, Case &C, JudgeOptions Options, Costs *Spent)
    : Tools(std::move(Tools)), C(C), Options(std::move(Options)),
      Spent(Spent ? Spent : &Ignored) {
  adaptInputs(this->Options, C.Options);
}

Trial::~Trial() = default;

void Trial::restart(JudgeOptions NewOptions) {
  if (auto Given = Opinions.find(&InterpreterOracle);
      Optimized && Given != Opinions.end())
    for (const Function *F : C.entries())
      if (const Ruling *Own = Given->second.about(F->getName());
          Own && Own->Passed && !Own->Found && !Own->Skipped &&
          Own->ExcusedBy.empty() && !isNothingNew(*F) && Halves.empty())
        FoundRight[F].push_back(Optimized->getFunction(F->getName()));
  Products.clear();
  Halves.clear();
  Opinions.clear();
  Unchanged.clear();
  Repeated.clear();
  EarlierOutputs.push_back(std::move(Optimized));
  OptimizerRun = AnalysisRun = CodegenRun = std::nullopt;
  NotRead.reset();
  ReferenceIsOld = Reference.has_value();
  Options = std::move(NewOptions);
  adaptInputs(Options, C.Options);
}

Setup Trial::setup() const { return C.setup(); }

Failure dissent::compilerFailure(const Compiled &Run, Stage Where) {
  Failure Found{
      .What = Run.How == Compiled::Hung            ? Symptom::Hang
              : Run.How == Compiled::OutOfMemory   ? Symptom::OutOfMemory
              : Run.How == Compiled::InvalidOutput ? Symptom::InvalidIR
                                                   : Symptom::Crash,
      .Where = Where,
      .Signature = Run.Signature,
      .Pass = Run.Pass,
      .Diagnostic = Run.Diagnostic,
      .FollowsErrors =
          Where == Stage::Frontend &&
          Regex(":[0-9]+:[0-9]+: (fatal )?error: ").match(Run.Diagnostic)};
  if (Found.What >= Symptom::Hang)
    Found.doubtAsSlow(
        "the compiler may only be slow or greedy on this program");
  return Found;
}

Answer Trial::judgeRun(const Compiled &Run, Stage Where) const {
  if (Run.succeeded())
    return Passes();
  // Its user sees "error in backend" for a program that has nothing wrong.
  bool IsValidProgram = C.FromFrontend || Where == Stage::Frontend;
  if (Run.failed() || (Run.How == Compiled::Aborted && IsValidProgram))
    return compilerFailure(Run, Where);
  return Run.whyNoOutput();
}

Compiled Trial::compile(function_ref<Compiled(const Compiler &)> Step) {
  ScopedTimer Timer(Spent->Compile);
  Compiled Run = Step(Tools);
  if (Run.How == Compiled::Hung && Options.RetryHangs)
    return Step(Tools.withTimeout(Tools.options().Timeout * HangRetryFactor));
  return Run;
}

const Compiled &Trial::frontendRun() {
  if (!FrontendRun)
    FrontendRun = C.IR ? Compiled() : compile([&](const Compiler &With) {
      return runFrontend(With, C);
    });
  return *FrontendRun;
}

std::optional<Unknown> Trial::needSource() {
  if (!frontendRun().succeeded())
    return frontendRun().whyNoOutput();
  if (!C.IR)
    return Unknown{Drop::NoReference,
                   "such a command is compiled, and not run"};
  return std::nullopt;
}

std::optional<Unknown> Trial::needEncoding() {
  if (std::optional<Unknown> Why = needSource())
    return Why;
  if (!Encoded && !NotEncoded)
    if (Error E = Tools.encode(*C.IR).moveInto(Encoded))
      NotEncoded = {Drop::Inexpressible, toString(std::move(E))};
  return NotEncoded;
}

const Compiled &Trial::optimizerRun() {
  assert(Encoded && "call needEncoding() first");
  if (!OptimizerRun)
    OptimizerRun = compile([&](const Compiler &With) {
      return With.optimize(Encoded->Text, setup());
    });
  return *OptimizerRun;
}

std::optional<Unknown> Trial::needOptimizerOutput() {
  if (std::optional<Unknown> Why = needEncoding())
    return Why;
  if (!optimizerRun().succeeded())
    return optimizerRun().whyNoOutput();
  return std::nullopt;
}

std::optional<Unknown> Trial::needOptimizedModule() {
  if (std::optional<Unknown> Why = needOptimizerOutput())
    return Why;
  if (Optimized || NotRead)
    return NotRead;
  ScopedTimer Timer(Spent->Interpret);
  std::string Complaint = toString(
      parseModule(OptimizerRun->Output, *C.Context).moveInto(Optimized));
  // Another LLVM may allow what does not verify here.
  if (Optimized && !Tools.can(Capability::SameIR))
    Complaint = verifierComplaint(*Optimized);
  if (!Complaint.empty()) {
    Optimized.reset();
    return NotRead = {Drop::UnreadableOutput,
                      formatv("the linked LLVM {0} cannot read what LLVM {1} "
                              "wrote, so new poison goes unseen: {2}",
                              LLVM_VERSION_STRING, Tools.version(),
                              StringRef(Complaint).split('\n').first)};
  }
  for (const Function *F : C.entries()) {
    const Function *After = Optimized->getFunction(F->getName());
    auto IsKept = [&](const Function *Before) {
      return After && dissent::isUnchanged(*Before, *After);
    };
    if (IsKept(F))
      Unchanged.insert(F);
    else if (any_of(FoundRight.lookup(F), IsKept))
      Repeated.insert(F);
  }
  return std::nullopt;
}

const Compiled &Trial::analysisRun() {
  assert(Encoded && "call needEncoding() first");
  if (!AnalysisRun)
    AnalysisRun = compile([&](const Compiler &With) {
      return With.analyze(Encoded->Text, setup());
    });
  return *AnalysisRun;
}

const Compiled &Trial::codegenRun() {
  assert(OptimizerRun && "call needOptimizerOutput() first");
  if (!CodegenRun)
    CodegenRun = compile([&](const Compiler &With) {
      return With.generateCode(OptimizerRun->Output, setup());
    });
  return *CodegenRun;
}

std::optional<Unknown> Trial::needObject() {
  if (std::optional<Unknown> Why = needOptimizerOutput())
    return Why;
  if (std::string Why = whyNeverCompiled(source()); !Why.empty())
    return Unknown{Drop::NotCompilable, Why};
  const Compiled &Run = codegenRun();
  if (Run.succeeded())
    return std::nullopt;
  // A back end reports what a function lacks as an ordinary error.
  if (Run.How == Compiled::Rejected)
    return Unknown{Drop::NotCompilable,
                   "the code generator refused: " + Run.Signature};
  if (Run.failed() && !C.FromFrontend && usesCoroutines(source()) &&
      (needOptimizedModule() || usesCoroutines(*Optimized)))
    return Unknown{Drop::NotCompilable, "no pass has lowered the coroutines"};
  if (std::string Why = Run.failed() && !C.FromFrontend
                            ? whyNotCompilable(source(), setup(), Run.Signature)
                            : "";
      !Why.empty())
    return Unknown{Drop::NotCompilable, Why};
  return Run.whyNoOutput();
}

StringRef Trial::optimizerOutput() const {
  return OptimizerRun && OptimizerRun->succeeded()
             ? StringRef(OptimizerRun->Output)
             : "";
}

StringRef Trial::object() const {
  return CodegenRun && CodegenRun->succeeded() ? StringRef(CodegenRun->Output)
                                               : "";
}

/// Whether anything but the source's own code will be held to the runs of \p F.
bool Trial::needsManyCalls(const Function &F) {
  if (needOptimizerOutput())
    return false;
  return needOptimizedModule() || !isUnchanged(F) ||
         any_of(Options.Asks, [](const Oracle *Asked) {
           return Asked->Where == Stage::Analysis ||
                  (Asked->isEngine() && Asked->Where == Stage::Codegen);
         });
}

MutableArrayRef<ReferenceFunction> Trial::reference() {
  if (Reference && !ReferenceIsOld)
    return *Reference;
  // So that the optimizer's time is not counted twice.
  if (Options.SkimUnchanged)
    needOptimizedModule();
  ScopedTimer Timer(Spent->Interpret);
  auto OneCallSuffices = [&](const Function &F) {
    return Options.SkimUnchanged && !needsManyCalls(F);
  };
  if (std::exchange(ReferenceIsOld, false))
    reuseReference(*Reference, C, Options.Limits, OneCallSuffices);
  else
    Reference = runReference(C, Options.Limits, OneCallSuffices);
  if (!Options.Searches.Allowed.Poison)
    for (ReferenceFunction &Entry : *Reference)
      erase_if(Entry.Calls, [](const DefinedCall &Call) {
        return Call.In->hasPoisonArgument();
      });
  if (Options.WithoutChoices)
    for (ReferenceFunction &Entry : *Reference)
      erase_if(Entry.Calls, [](const DefinedCall &Call) {
        return Call.Paths.front().MadeChoice;
      });
  return *Reference;
}

std::array<Flags, 2> dissent::halveFunctions(Flags Names,
                                             StringRef Diagnostic) {
  auto Named = find_if(Names, [&](const std::string &Name) {
    return Diagnostic.contains("function \"" + Name + "\"") ||
           Diagnostic.contains("'@" + Name + "'") ||
           Diagnostic.contains("in function " + Name + " ");
  });
  auto Cut = Names.begin() + ptrdiff_t(Names.size() / 2);
  if (Named != Names.end()) {
    std::rotate(Names.begin(), Named, Named + 1);
    Cut = Names.begin() + 1;
  }
  return {Flags(Names.begin(), Cut), Flags(Cut, Names.end())};
}

/// Makes the halves, if one function may be the cause of \p Why.
bool Trial::split(const Unknown &Why) {
  if (!rowOf(Why.Why).MayBeLocal || !C.IR || C.hasMain() ||
      (!Options.SplitsToRun && !object().empty()))
    return false;
  Flags Names = Focus.empty() ? C.entryNames() : Focus;
  if (Halves.empty() && Names.size() > 1 && *SplitsLeft) {
    --*SplitsLeft;
    for (Flags &Part : halveFunctions(std::move(Names),
                                      CodegenRun ? CodegenRun->Diagnostic : ""))
      Halves.push_back(std::make_unique<Half>(*this, std::move(Part)));
  }
  return !Halves.empty();
}

Opinion Trial::askHalves(const Oracle &Asked) {
  Opinion Joined;
  for (const std::unique_ptr<Half> &Each : Halves) {
    const Opinion &Own = Each->Run.ask(Asked);
    for (const std::string &Name : Each->Run.Focus) {
      const Ruling *Given = Own.about(Name);
      if (!Given)
        continue;
      Ruling &Copy = Joined.Rulings[Name] = *Given;
      if (Copy.Found && Each->Run.Focus.size() == 1)
        Copy.Found->Function = Name;
      // A failure's input is looked up in the whole case.
      if (auto Chosen = Each->Part.Inputs.find(Name);
          Chosen != Each->Part.Inputs.end())
        C.Inputs.insert(*Chosen);
    }
  }
  return Joined;
}

const Opinion &Trial::ask(const Oracle &Asked) {
  if (auto Earlier = Opinions.find(&Asked); Earlier != Opinions.end())
    return Earlier->second;
  Opinion Given = Asked.Judge(*this);
  bool Failed = false;
  for (auto &[Name, Own] : Given.Rulings) {
    if (!Own.Found)
      continue;
    Own.Found->By = &Asked;
    if (Own.Found->mayBeSlow() && baselineFinishes(*this, *Own.Found))
      Own.Found->Doubt.clear();
    if (Own.Found->isMiscompile() && C.IR && Options.VetsMismatches &&
        !Asked.IsWeak)
      vetMismatch(*this, Own);
    Failed |= Own.Found.has_value();
  }
  // Without a promise that the compiler could not be given, a bug may only
  // hide.
  if (Encoded && !Encoded->Dropped.empty() && !Failed &&
      Asked.Where != Stage::Frontend && !Given.Rulings.empty())
    Given = Unknown{Drop::Inexpressible,
                    formatv("LLVM {0} cannot express {1}", Tools.release(),
                            Encoded->Dropped)};
  if (const Ruling *Whole = Given.whole();
      Whole && !Whole->ran() && split(*Whole->WhySkipped))
    Given = askHalves(Asked);
  return Opinions[&Asked] = std::move(Given);
}
