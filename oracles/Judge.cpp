//===- Judge.cpp - From a case to its verdict -----------------------------===//

#include "oracles/Judge.h"
#include "oracles/CompiledEngines.h"
#include "oracles/Excuses.h"
#include "oracles/FortranJudge.h"
#include "oracles/InterpreterEngine.h"
#include "oracles/RoundTrip.h"
#include "oracles/Unchanged.h"
#include "program/CaseFile.h"
#include "toolchain/Frontend.h"

using namespace dissent;

JudgeOptions JudgeOptions::toRepeat(const Failure &Found,
                                    const Effort &Limits) {
  bool Codegen = Found.Where == Stage::Codegen;
  return {.Limits = Limits,
          .Native = Codegen && Found.Witness != Engine::Jit,
          .Jit = Codegen && Found.Witness == Engine::Jit,
          .RoundTrip = Found.Where == Stage::RoundTrip,
          .CApi = Found.Pass == "c-api",
          .RetryHangs = false,
          .OtherOpinions = false};
}

Failure dissent::compilerFailure(const Compiled &Run, Stage Where) {
  Failure Found{.What =
                    Run.How == Compiled::Hung            ? Symptom::Hang
                    : Run.How == Compiled::OutOfMemory   ? Symptom::OutOfMemory
                    : Run.How == Compiled::InvalidOutput ? Symptom::InvalidIR
                                                         : Symptom::Crash,
                .Where = Where,
                .Signature = Run.Signature,
                .Pass = Run.Pass,
                .Diagnostic = Run.Diagnostic};
  if (Found.What >= Symptom::Hang)
    Found.Doubt = "the compiler may only be slow or greedy on this program";
  return Found;
}

Judgement dissent::judgeFrontend(const Compiled &Run) {
  Judgement Result{.Rejected = Run.How == Compiled::Rejected};
  if (Result.Rejected)
    Result.Functions.push_back({"", Verdict::Unsupported, Run.Signature});
  else if (Run)
    Result.Functions.emplace_back();
  else
    Result.Failures.push_back(compilerFailure(Run, Stage::Frontend));
  return Result;
}

namespace {
class Trial {
public:
  /// Runs the optimizer.
  Trial(const Toolchain &Tools, const Case &C, const JudgeOptions &Options,
        Costs &Spent)
      : Tools(Tools), C(C), How(C.Options), Options(Options), Spent(Spent) {
    How.Triple = C.IR->getTargetTriple().str();
    if ((HasOutput = optimize()))
      readOptimized();
  }

  /// Whether any engine will run code other than the source's own for \p F.
  bool needsManyCalls(const Function &F) const {
    return HasOutput && (runsCompiled() || !Unchanged.contains(&F));
  }
  Judgement compareWith(MutableArrayRef<ReferenceFunction> Reference);

private:
  Compiled compile(function_ref<Compiled(const Toolchain &)> Step);
  bool optimize();
  void readOptimized();
  bool runsCompiled() const {
    return Options.Native || Options.Jit || Result.Unreadable;
  }
  void interpret();
  void runCompiled();
  void record(Engine Witness, std::vector<EngineResult> Results);
  void conclude();

  const Toolchain &Tools;
  const Case &C;
  Setup How;
  MutableArrayRef<ReferenceFunction> Entries;
  const JudgeOptions &Options;
  Costs &Spent;

  Judgement Result;
  bool HasOutput = false;
  /// The optimizer's output, or else why it cannot be read.
  std::unique_ptr<Module> Optimized;
  std::string Complaint;
  DenseSet<const Function *> Unchanged;
  /// By entry: whether any engine ran it, the first failure, and why not.
  std::vector<bool> Ran;
  std::vector<std::optional<Failure>> Found;
  std::vector<std::string> WhySkipped;
};
} // namespace

Compiled Trial::compile(function_ref<Compiled(const Toolchain &)> Step) {
  ScopedTimer Timer(Spent.Compile);
  Compiled Run = Step(Tools);
  if (Run.How == Compiled::Hung && Options.RetryHangs)
    return Step(Tools.withTimeout(Tools.options().Timeout * HangRetryFactor));
  return Run;
}

bool Trial::optimize() {
  Expected<DialectText> IR = Tools.encode(*C.IR);
  if (!IR) {
    Result.Reservation = toString(IR.takeError());
    Result.Rejected = true;
    return false;
  }
  if (!IR->Dropped.empty())
    Result.Reservation =
        formatv("LLVM {0} cannot express {1}", Tools.release(), IR->Dropped);
  Compiled Run =
      compile([&](const Toolchain &T) { return T.optimize(IR->Text, How); });
  Result.Optimized = std::move(Run.Output);
  Result.Rejected = Run.How == Compiled::Rejected;
  if (Result.Rejected)
    Result.Reservation =
        "LLVM " + Tools.version() + " refused: " + Run.Signature;
  else if (!Run)
    Result.Failures.push_back(compilerFailure(Run, Stage::Opt));
  return bool(Run);
}

void Trial::record(Engine Witness, std::vector<EngineResult> Results) {
  std::optional<Verdict> &Overall = Result.Engines[size_t(Witness)];
  std::string Why;
  for (auto [Index, Own] : enumerate(Results)) {
    if (std::string Excuse =
            Own.Found ? failureOfSource(Entries[Index], *Own.Found) : "";
        !Excuse.empty())
      Own = {.WhySkipped =
                 "with some choice the source itself goes wrong: " + Excuse};
    if (std::string Excuse = Own.Found ? whyUnproven(*C.IR, *Own.Found) : "";
        !Excuse.empty())
      Own = {.WhySkipped = Excuse};
    if (!Own.Ran) {
      if (!Own.WhySkipped.empty())
        Why = Own.WhySkipped;
      if (WhySkipped[Index].empty())
        WhySkipped[Index] = Own.WhySkipped;
      continue;
    }
    if (Own.Found && Own.Found->Doubt.empty() &&
        Witness != Engine::Interpreter && Optimized)
      Own.Found->Doubt = whySuspectOptimizer(*Optimized);
    Ran[Index] = true;
    Overall = std::min(Overall.value_or(Verdict::Undefined),
                       Own.Found ? Verdict::Mismatch
                                 : Entries[Index].Standing.Result);
    std::optional<Failure> &First = Found[Index];
    if (Own.Found && !First)
      First = std::move(Own.Found);
  }
  if (!Overall && !Why.empty())
    Result.Notes.push_back((name(Witness) + " skipped: " + Why).str());
}

void Trial::readOptimized() {
  ScopedTimer Timer(Spent.Interpret);
  Complaint =
      toString(parseModule(Result.Optimized, *C.Context).moveInto(Optimized));
  // Only a newer writer can give what does not verify here.
  if (Optimized && Tools.release() > LLVM_VERSION_MAJOR)
    Complaint = verifierComplaint(*Optimized);
  if ((Result.Unreadable = !Complaint.empty()))
    return;
  for (const Function *F : C.entries())
    if (const Function *After = Optimized->getFunction(F->getName());
        After && isUnchanged(*F, *After))
      Unchanged.insert(F);
}

void Trial::interpret() {
  ScopedTimer Timer(Spent.Interpret);
  if (Result.Unreadable) {
    record(
        Engine::Interpreter,
        {Entries.size(),
         {.WhySkipped = formatv("the linked LLVM {0} cannot read what LLVM {1} "
                                "wrote, so new poison goes unseen: {2}",
                                LLVM_VERSION_STRING, Tools.version(),
                                StringRef(Complaint).split('\n').first)}});
    return;
  }
  record(Engine::Interpreter, interpretOptimized(*Optimized, Entries));
  for (ReferenceFunction &Entry : Entries)
    Entry.Standing.Changed = !Unchanged.contains(Entry.Source);
}

void Trial::runCompiled() {
  if (!Tools.canGenerateCode() ||
      C.IR->getTargetTriple().getArch() == Triple::UnknownArch) {
    Result.Notes.emplace_back("jit and native skipped: no code generator");
    return;
  }
  Compiled Object = compile([&](const Toolchain &T) {
    return T.generateCode(Result.Optimized, How);
  });
  if (Object.How == Compiled::Rejected) {
    Result.Notes.push_back("jit and native skipped: " + Object.Signature);
    return;
  }
  if (std::string Why =
          Object ? "" : whyNotCompilable(*C.IR, How, Object.Signature);
      !Why.empty()) {
    Result.Notes.push_back("jit and native skipped: " + Why);
    return;
  }
  if (!Object) {
    Result.Failures.push_back(compilerFailure(Object, Stage::Codegen));
    Result.Engines[size_t(Engine::Native)] = Result.Failures.back().verdict();
    return;
  }
  Result.Object = std::move(Object.Output);
  CompiledEngines Engines(
      Tools, C, How, Entries,
      [&](size_t Index) { return Found[Index].has_value(); }, Spent);
  if (Options.Native || Result.Unreadable)
    record(Engine::Native, Engines.runNative(Result.Object));
  if (!Options.Jit)
    return;
  Compiled Died;
  record(Engine::Jit, Engines.runJit(Result.Optimized, Died));
  if (!Died && Died.How != Compiled::Rejected) {
    Result.Failures.push_back(compilerFailure(Died, Stage::Codegen));
    Result.Failures.back().Witness = Engine::Jit;
    Result.Engines[size_t(Engine::Jit)] = Result.Failures.back().verdict();
  }
}

void Trial::conclude() {
  const Failure *OfModule = Result.failure();
  std::optional<Verdict> Shared =
      OfModule ? std::optional(OfModule->verdict()) : std::nullopt;
  for (auto [Index, Entry] : enumerate(Entries)) {
    FunctionVerdict &Own = Result.Functions.emplace_back(Entry.Standing);
    if (Own.Result == Verdict::Agree &&
        (!Ran[Index] || !Result.Reservation.empty())) {
      Own.Result = Verdict::Unsupported;
      Own.Why =
          Result.Reservation.empty() ? WhySkipped[Index] : Result.Reservation;
    }
    if (std::optional<Failure> &First = Found[Index]) {
      Own.Result = Verdict::Mismatch;
      Result.Failures.push_back(std::move(*First));
    }
    Own.Result = std::min(Own.Result, Shared.value_or(Own.Result));
  }
}

Judgement Trial::compareWith(MutableArrayRef<ReferenceFunction> Reference) {
  Entries = Reference;
  Ran.resize(Entries.size());
  Found.resize(Entries.size());
  WhySkipped.resize(Entries.size());
  for (ReferenceFunction &Entry : Entries)
    Entry.Budget = {Options.Limits.SolverQueries};
  if (HasOutput && !Entries.empty())
    interpret();
  if (HasOutput && runsCompiled())
    runCompiled();
  if (Options.RoundTrip && !Result.Rejected) {
    ScopedTimer Timer(Spent.Compile);
    if (std::optional<Failure> Changed =
            checkRoundTrips(Tools, *C.IR, Options.CApi))
      Result.Failures.push_back(std::move(*Changed));
  }
  conclude();
  return std::move(Result);
}

Judgement dissent::judge(const Toolchain &Tools, const Case &C,
                         MutableArrayRef<ReferenceFunction> Entries,
                         const JudgeOptions &Options, Costs *Spent) {
  Costs Ignored;
  return Trial(Tools, C, Options, Spent ? *Spent : Ignored)
      .compareWith(Entries);
}

Judgement dissent::judge(const Toolchain &Tools, Case &C,
                         const JudgeOptions &Options, Costs *Spent) {
  Costs Ignored, &Account = Spent ? *Spent : Ignored;
  if (C.IsFortran)
    return judgeFortran(Tools, C, Options, Account);
  if (!C.IR) {
    Compiled Run = runFrontend(Tools, C);
    if (!C.IR)
      return judgeFrontend(Run);
  }
  Trial Run(Tools, C, Options, Account);
  double Start = cpuSeconds();
  std::vector<ReferenceFunction> Entries =
      runReference(C, Options.Limits, [&](const Function &F) {
        return Options.SkimUnchanged && !Run.needsManyCalls(F);
      });
  Account.Interpret += cpuSeconds() - Start;
  return Run.compareWith(Entries);
}
