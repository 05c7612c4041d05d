//===- Blame.cpp - Which part of Flang went wrong -------------------------===//

#include "languages/fortran/Blame.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"
#include "toolchain/fortran/Flang.h"

using namespace dissent;

/// HLFIR has no reference, so wrong code at -O0 cannot be pinned on one of the
/// passes that always run.
static constexpr StringLiteral Lowering = "flang-lowering";

/// \p How, with each of \p Options after \p Prefix.
static Setup passing(Setup How, StringRef Prefix, ArrayRef<StringRef> Options) {
  How.DriverFlags = flangOptions(How);
  for (StringRef Option : Options)
    append_range(How.DriverFlags, Flags{Prefix.str(), Option.str()});
  return How;
}

namespace {
struct Snapshot {
  StringRef Pass, Text;
};
} // namespace

/// Splits MLIR's dumps at "// -----// IR Dump After Name (pass) ... //-----
/// //".
static std::vector<Snapshot> snapshotsIn(StringRef Diagnostic) {
  std::vector<Snapshot> All;
  for (StringRef Part : drop_begin(split(Diagnostic, "// -----// IR Dump "))) {
    auto [Header, Text] = Part.split('\n');
    All.push_back({Header.split('(').second.split(')').first, Text});
  }
  return All;
}

/// The pass that was running when the compiler failed.
static Culprit blameCrash(const FailingCase &S) {
  if (!S.failure().Pass.empty())
    return {S.failure().Pass};
  Compiled Run = FortranBuild(S.tools()).withFlang(
      S.current().Source,
      passing(S.current().Options, "-mmlir",
              {"--mlir-print-ir-before-all", "--mlir-disable-threading"}));
  std::vector<Snapshot> Dumps = snapshotsIn(Run.Diagnostic);
  if (!Run.failed())
    return Culprit::unknown("Flang does not fail while it prints its passes");
  return {Dumps.empty() ? Lowering.str() : Dumps.back().Pass.str()};
}

static Culprit blameFirPass(FailingCase &S) {
  SmallVector<std::string> Kept(
      map_range(split(S.current().Options.FirPasses, ','),
                [](StringRef Name) { return Name.str(); }));
  for (size_t Index = Kept.size(); Index-- && Kept.size() > 1;) {
    SmallVector<std::string> Fewer = Kept;
    Fewer.erase(Fewer.begin() + Index);
    Setup How = S.current().Options;
    How.FirPasses = join(Fewer, ",");
    if (S.adopt(S.withSetup(How), FailingCase::Related))
      Kept = std::move(Fewer);
  }
  return Kept.size() > 1 && S.outOfTime() ? Culprit::unknown("time ran out")
                                          : Culprit{Kept.back()};
}

static std::optional<std::string> unoptimizedOutput(const FailingCase &S) {
  FortranBuild Build(S.tools());
  if (!Build
           .withFlang(S.current().Source,
                      atFlangLevel(S.current().Options, "-O0"))
           .succeeded())
    return std::nullopt;
  ProcessResult Run = Build.run(S.current().Start);
  return Run.How == ProcessResult::Exited ? std::optional(Run.Output)
                                          : std::nullopt;
}

/// Finishes each of Flang's intermediate modules without optimization, to find
/// the first that is wrong.
static Culprit blameSnapshot(const FailingCase &S) {
  const Case &C = S.current();
  FortranBuild Build(S.tools());
  std::optional<std::string> Right = unoptimizedOutput(S);
  if (!Right)
    return Culprit::unknown("the program does not run at -O0");
  Compiled Run = Build.withFlang(
      C.Source,
      passing(C.Options, "-mmlir",
              {"--mlir-print-ir-after-all", "--mlir-print-ir-after-change",
               "--mlir-print-ir-module-scope", "--mlir-disable-threading"}));
  std::vector<Snapshot> Dumps = snapshotsIn(Run.Diagnostic);
  // The last ones are too low for Flang to take back. The search takes them for
  // wrong, and if the first of those is all that it finds, the rest is to
  // blame.
  size_t Unfinished = Dumps.size() + 1;
  Expected<size_t> First =
      firstFailing(0, Dumps.size() + 1, [&](size_t Count) -> Answer {
        if (!Count)
          return Passes(); // That is -O0.
        if (S.outOfTime())
          return Unknown{Drop::OutOfTime, "time ran out"};
        Compiled Made = Build.fromFir(Dumps[Count - 1].Text);
        ProcessResult Got =
            Made.succeeded() ? Build.run(S.current().Start) : ProcessResult();
        if (Made.How >= Compiled::Missing ||
            Got.How == ProcessResult::Disturbed)
          return Unknown{Drop::MissingTool,
                         "an intermediate module could not be finished"};
        if (!Made.succeeded())
          Unfinished = Count;
        return Made.succeeded() && Got.succeeded() && Got.Output == *Right
                   ? Answer(Passes())
                   : Failure();
      });
  if (!First)
    return Culprit::unknown(toString(First.takeError()));
  return {*First == Unfinished ? "flang-codegen"
                               : Dumps[*First - 1].Pass.str()};
}

/// Whether the program is right once the IR that Flang hands to LLVM has lost
/// its `nuw`, `nsw` and the like.
static bool dependsOnPoison(const FailingCase &S) {
  const Case &C = S.current();
  FortranBuild Build(S.tools());
  std::optional<std::string> Right = unoptimizedOutput(S);
  std::optional<Case> Lowered =
      expectedToOptional(parseCase(Build.llvmIR(C.Source, C.Options), "flang"));
  if (!Right || !Lowered)
    return false;
  for (Function &F : *Lowered->IR)
    for (Instruction &I : instructions(F))
      I.dropPoisonGeneratingFlags();
  std::optional<DialectText> Text =
      expectedToOptional(writeDialect(*Lowered->IR, S.tools().release()));
  return Text && Build.fromLlvmIR(Text->Text, C.Options).succeeded() &&
         Build.run(S.current().Start).Output == *Right;
}

static Culprit blameOptimized(FailingCase &S) {
  auto With = [&](StringRef Option) {
    return S.withSetup(passing(S.current().Options, "-mllvm", Option));
  };
  auto Try = [&](size_t Limit) {
    return S.recheck(With("-opt-bisect-limit=" + utostr(Limit)),
                     FailingCase::Related);
  };
  if (Try(0).failure())
    return blameSnapshot(S);
  // A pass of LLVM that trusts a wrong alias tag or flag is not to blame.
  if (S.recheck(With("-disable-fir-alias-tags"), FailingCase::Related).passes())
    return {"fir-add-alias-tags"};
  if (dependsOnPoison(S))
    return {"flang-poison-flags"};
  std::vector<BisectedPass> Listed = listBisectedPasses(
      FortranBuild(S.tools())
          .withFlang(S.current().Source, With("-opt-bisect-limit=-1").Options)
          .Diagnostic);
  Expected<size_t> Count = firstFailing(0, Listed.size(), Try);
  if (!Count)
    return Culprit::unknown(toString(Count.takeError()));
  return *Count ? Culprit{Listed[*Count - 1].Name}
                : Culprit::unknown("Flang lists no passes");
}

Culprit dissent::blameFlang(FailingCase &S) {
  auto AdoptAt = [&](StringRef Level) {
    Setup How = atFlangLevel(S.current().Options, Level);
    if (How == S.current().Options)
      return true;
    // Without a record, -O0 is the reference, and only gfortran can differ.
    return S.adopt(S.withSetup(How), S.current().ExpectedOutput
                                         ? FailingCase::Related
                                         : FailingCase::Same);
  };
  bool Unoptimized = AdoptAt("-O0");
  if (S.outOfTime())
    return Culprit::unknown("time ran out");
  if (!Unoptimized && !S.current().Options.FirPasses.empty())
    return blameFirPass(S);
  if (!Unoptimized)
    AdoptAt("-O1");
  if (!S.failure().isMiscompile())
    return blameCrash(S);
  return Unoptimized ? Culprit{Lowering.str()} : blameOptimized(S);
}
