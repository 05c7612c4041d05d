//===- Judge.cpp - From a case to its verdict -----------------------------===//

#include "oracles/Judge.h"
#include "oracles/CompiledEngines.h"
#include "oracles/Excuses.h"
#include "oracles/FortranJudge.h"
#include "oracles/InterpreterEngine.h"
#include "oracles/RoundTrip.h"
#include "program/CaseFile.h"
#include "toolchain/Frontend.h"

#include "llvm/IR/StructuralHash.h"

using namespace dissent;

static constexpr double RetryFactor = 3;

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
  Trial(const Toolchain &Tools, const Case &C,
        MutableArrayRef<ReferenceFunction> Entries, const JudgeOptions &Options,
        Costs &Spent)
      : Tools(Tools), C(C), How(C.Options), Entries(Entries), Options(Options),
        Spent(Spent), Ran(Entries.size()), Found(Entries.size()),
        WhySkipped(Entries.size()) {
    How.Triple = C.IR->getTargetTriple().str();
  }

  Judgement run();

private:
  Compiled compile(function_ref<Compiled(const Toolchain &)> Step);
  bool optimize();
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
    return Step(Tools.withTimeout(Tools.options().Timeout * RetryFactor));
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

void Trial::interpret() {
  if (Entries.empty())
    return;
  ScopedTimer Timer(Spent.Interpret);
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Optimized =
      parseModule(Result.Optimized, Context);
  // Only a newer writer can give what does not verify here.
  std::string Complaint = !Optimized ? toString(Optimized.takeError())
                          : Tools.release() > LLVM_VERSION_MAJOR
                              ? verifierComplaint(**Optimized)
                              : "";
  if (!Complaint.empty()) {
    Result.Unreadable = true;
    record(
        Engine::Interpreter,
        {Entries.size(),
         {.WhySkipped = formatv("the linked LLVM {0} cannot read what LLVM {1} "
                                "wrote, so new poison goes unseen: {2}",
                                LLVM_VERSION_STRING, Tools.version(),
                                StringRef(Complaint).split('\n').first)}});
    return;
  }
  record(Engine::Interpreter, interpretOptimized(**Optimized, Entries));
  for (ReferenceFunction &Entry : Entries)
    if (const Function *F = (*Optimized)->getFunction(Entry.Source->getName()))
      Entry.Standing.Changed = StructuralHash(*F, /*DetailedHash=*/true) !=
                               StructuralHash(*Entry.Source, true);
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

Judgement Trial::run() {
  if (optimize()) {
    interpret();
    if (Options.Native || Options.Jit || Result.Unreadable)
      runCompiled();
  }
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
  for (ReferenceFunction &Entry : Entries)
    Entry.Budget = {Options.Limits.SolverQueries};
  return Trial(Tools, C, Entries, Options, Spent ? *Spent : Ignored).run();
}

Judgement dissent::judge(const Toolchain &Tools, Case &C,
                         const JudgeOptions &Options, Costs *Spent) {
  if (C.IsFortran) {
    Costs Ignored;
    return judgeFortran(Tools, C, Options, Spent ? *Spent : Ignored);
  }
  if (!C.IR) {
    Compiled Run = runFrontend(Tools, C);
    if (!C.IR)
      return judgeFrontend(Run);
  }
  double Start = cpuSeconds();
  std::vector<ReferenceFunction> Entries = runReference(C, Options.Limits);
  if (Spent)
    Spent->Interpret += cpuSeconds() - Start;
  return judge(Tools, C, Entries, Options, Spent);
}
