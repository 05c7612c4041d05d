//===- Builds.cpp - For what the reference cannot run ---------------------===//
//
// Builds of the program are compared with each other, and sanitizers vouch for
// the source.
//
//===----------------------------------------------------------------------===//

#include "oracles/engines/Builds.h"
#include "oracles/engines/ProgramBuilds.h"
#include "oracles/excuses/JumpedLocals.h"
#include "program/Coroutines.h"
#include "toolchain/Driver.h"
#include "toolchain/Emulation.h"

using namespace llvm;
using namespace dissent;

bool dissent::isBeyondReference(Trial &Run) {
  const Case &C = Run.testCase();
  if (!C.Generator.empty() || Run.needSource() || !C.hasMain())
    return false;
  const ReferenceFunction &Main = Run.reference().front();
  // A run that ends as nondeterministic has met more choices than it can
  // follow. Whether any shows is not known.
  return Main.Calls.empty() &&
         (Main.Standing.Unusable.contains(Verdict::Unsupported) ||
          (!C.Source.empty() &&
           Main.Standing.Unusable.contains(Verdict::Nondeterministic)));
}

namespace {
class Builds {
public:
  explicit Builds(Trial &Run)
      : Run(Run), C(Run.testCase()), Tools(Run.compiler()),
        Standing(Run.reference().front().Standing),
        Made(Run.shared<ProgramBuilds>()), Right(Made.plainRun()) {}

  Answer judge();

private:
  using Built = ProgramBuilds::Built;

  Built asUserAsks(const Flags &More = {}) const {
    return Made.fromSource(usersBuild(Tools, C, Libraries::C), More);
  }
  Built withVolatileLocals();
  bool isWrong(const Built &Program) {
    std::optional<ProcessResult> Got = Made.run(Program);
    return Got && !isSameRun(*Got, Right);
  }
  std::optional<Unknown> vouch();
  Unknown settle(Verdict Result, const Twine &Why);
  Unknown settleRefusal(const Twine &What) {
    return settle(Verdict::Unsupported,
                  What + ", but the sandbox does not let it " + Made.refused());
  }
  Answer accuse(const Built &Wrong, const ProcessResult &Got, bool IsDriver);
  void doubt(Failure &Found, bool IsDriver);

  Trial &Run;
  const Case &C;
  const Compiler &Tools;
  FunctionVerdict &Standing;
  ProgramBuilds &Made;
  const ProcessResult &Right;
  /// Who has found nothing wrong with the source, and who could not look.
  Flags Vouchers, Absent;
};
} // namespace

Unknown Builds::settle(Verdict Result, const Twine &Why) {
  Standing.Result = Result;
  Standing.Why = Why.str();
  return {Drop::NoReference, Standing.Why};
}

/// Says why the source gives no result to hold a compiler to, if so.
std::optional<Unknown> Builds::vouch() {
  if (const std::optional<ProgramBuilds::Objection> &Found =
          Made.askSanitizers())
    return Made.refused().empty() ? settle(Found->Result, Found->Why)
                                  : settleRefusal("a sanitizer objects to it");
  std::tie(Vouchers, Absent) = std::tie(Made.Vouchers, Made.Absent);
  if (is_contained(Absent, "sanitizers"))
    return std::nullopt;
  if (Made.gccRun() && !isSameRun(*Made.gccRun(), Right))
    return settle(
        Verdict::Unsupported,
        Standing.Why +
            "; and GCC's build differs from Clang's at -O0, so "
            "either is wrong, or the language leaves the result open");
  (Made.gccRun() ? Vouchers : Absent).emplace_back("GCC");
  return std::nullopt;
}

static bool mayRoundDifferently(const Module &M, bool InLibrary) {
  return any_of(M, [&](const Function &F) {
    return any_of(instructions(F), [&](const Instruction &I) {
      if (!isa<FPMathOperator>(I))
        return false;
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      return InLibrary ? Callee && Callee->isDeclaration()
                       : I.getFastMathFlags().any();
    });
  });
}

Answer Builds::accuse(const Built &Wrong, const ProcessResult &Got,
                      bool IsDriver) {
  if (!Made.refused().empty())
    return settleRefusal("its builds differ");
  if (Standing.Unusable.contains(Verdict::Nondeterministic))
    return settle(Verdict::Nondeterministic,
                  "its builds differ, and " + Standing.Why);
  // The clock, chance and addresses show in a second run of either.
  if (!Made.plainRunRepeats())
    return settle(Verdict::Nondeterministic,
                  "its result differs from run to run");
  if (!isWrong(Wrong))
    return settle(Verdict::Nondeterministic,
                  "its optimized build differs from run to run");
  if (mayRoundDifferently(*C.IR, /*InLibrary=*/false))
    return settle(Verdict::Nondeterministic,
                  "its builds differ, as its floating-point options allow");
  if (std::optional<Unknown> Why = vouch())
    return *Why;

  for (const SanitizerSet &Set : SanitizerSets)
    if (IsDriver && Set.Is == SanitizerSet::Hint && Absent.empty())
      if (std::optional<ProcessResult> Cured =
              Made.run(asUserAsks({Set.Cure.str()}));
          Cured && isSameRun(*Cured, Right))
        if (std::optional<ProgramBuilds::Objection> Found =
                Made.askSanitizer(Set);
            Found && Found->Result == Verdict::Undefined)
          return settle(Found->Result,
                        Found->Why + ", and it is right with " + Set.Cure);

  // No sanitizer sees a false attribute, or a test of __OPTIMIZE__.
  if (IsDriver && is_contained(Vouchers, "GCC") &&
      isWrong(Made.withGcc({"-O2"})))
    return settle(Verdict::Unsupported,
                  "GCC's optimizer changes its result too, so the fault is "
                  "most likely its own");

  std::optional<Failure> Found = compareRuns(Right, Got);
  if (!Found)
    return settle(Verdict::Nondeterministic,
                  "it prints a NaN, whose sign is open");
  Found->Opinions =
      "the expected result is that of -O0" +
      (Vouchers.empty() ? "" : ", and of " + join(Vouchers, ", "));
  doubt(*Found, IsDriver);
  return *Found;
}

/// Null if the optimizer or the code generator fails.
Builds::Built Builds::withVolatileLocals() {
  Case Copy = C.clone();
  protectJumpedLocals(*Copy.IR);
  Trial Again(Tools, Copy);
  return Again.needObject() ? nullptr : Made.fromObject(Again.codegenRun());
}

/// As for the rows under oracles/excuses/, a doubt holds only if the program is
/// right without the suspect, or cannot be built without it.
void Builds::doubt(Failure &Found, bool IsDriver) {
  auto With = [&](const Flags &More) -> std::function<Built()> {
    if (!IsDriver)
      return nullptr;
    return [=, this] { return asUserAsks(More); };
  };
  const struct {
    StringLiteral Key;
    bool Applies;
    std::string Why;
    std::function<Built()> Without;
  } Rows[] = {
      {"unvouched_source", !Absent.empty(),
       "the source could not be tried with " + join(Absent, ", ")},
      {"math_library", mayRoundDifferently(*C.IR, /*InLibrary=*/true),
       "a math function or a contracted product may round in another way",
       With({"-fno-builtin", "-ffp-contract=off"})},
      {"clock",
       Made.declares("clock time clock_gettime gettimeofday _ZNSt6chrono* "
                     "fesetenv fesetround fetestexcept"),
       "it reads the clock, or the floating-point environment"},
      {"threads",
       Made.declares("pthread_create thrd_create _ZNSt6thread* __kmpc_*"),
       "nothing vouches that its threads do not race"},
      {"coroutine_frame", any_of(*C.IR, hasOwnAllocator),
       WhyOwnAllocatorTells.str()},
      {"longjmp", Made.declares("_setjmp __sigsetjmp"),
       "a variable that is not volatile may be lost by a longjmp",
       [&] { return withVolatileLocals(); }},
      {"aliasing", true,
       IsDriver
           ? "it is right once Clang may not rely on the rules of aliasing, "
             "initialization and progress, which the source may break"
           : "no sanitizer sees whether the source breaks the rules of "
             "aliasing",
       With({"-fno-strict-aliasing", "-fno-strict-vtable-pointers",
             "-ftrivial-auto-var-init=zero", "-fno-builtin-malloc",
             "-fno-finite-loops", "-U__OPTIMIZE__",
             "-Drestrict=", "-D__restrict=", "-D__restrict__="})}};
  for (const auto &Row : Rows) {
    if (!Row.Applies || (Row.Without && isWrong(Row.Without())))
      continue;
    Found.Doubt = Row.Why;
    Found.DoubtKey = Row.Key;
    return;
  }
}

Answer Builds::judge() {
  // The tools may not take IR that only the driver needs to.
  std::optional<Unknown> NoObject = Run.needObject();
  if (NoObject && (C.Source.empty() || NoObject->Why == Drop::EarlierFailure))
    return *NoObject;

  ScopedTimer Timer(Run.costs().Execute);
  if (std::optional<Unknown> Why = Made.needPlainRun())
    return *Why;
  if (!Right.succeeded() && !Made.refused().empty())
    return settleRefusal("at -O0 it ends with " + Right.describe());
  if (Right.How != ProcessResult::Exited) {
    std::optional<Unknown> Why =
        Right.How == ProcessResult::Signaled ? vouch() : std::nullopt;
    return Why.value_or(
        Unknown{Drop::NoReference, "at -O0 it ends with " + Right.describe()});
  }

  for (bool IsDriver : {true, false}) {
    if (IsDriver ? C.Source.empty() : isLeftToDriver(C))
      continue;
    if (!IsDriver && NoObject) {
      if (C.Options.DriverFlags.empty() && !C.Options.Passes.empty())
        return *NoObject;
      continue;
    }
    Built Tested = IsDriver ? asUserAsks() : Made.fromObject(Run.codegenRun());
    if (!Tested->Made.succeeded())
      return Run.judgeRun(Tested->Made, Stage::Codegen);
    ProcessResult Got = Made.launch(*Tested);
    if (std::optional<Unknown> Why = blameMachine(Got, *C.IR, C.Options))
      return *Why;
    if (Got.How == ProcessResult::Disturbed)
      return Unknown{interrupted() ? Drop::OutOfTime : Drop::MachineFault,
                     Got.describe()};
    if (!isSameRun(Got, Right))
      return accuse(Tested, Got, IsDriver);
  }
  if (!Run.options().OtherOpinions)
    return Passes();
  if (std::optional<Unknown> Why = vouch())
    return *Why;
  Standing.Result = Verdict::Agree;
  Vouchers.insert(Vouchers.begin(), "-O0");
  Standing.WeakEvidence = "only builds were compared (with " +
                          join(Vouchers, ", ") + "), since " +
                          std::exchange(Standing.Why, "");
  if (!Made.refused().empty())
    Standing.WeakEvidence += "; the sandbox does not let it " + Made.refused();
  return Passes();
}

static Opinion judgeByBuilds(Trial &Run) {
  if (!isBeyondReference(Run))
    return {};
  // Other IR may be a stranger's, with nothing to say what it needs.
  if (Run.testCase().Source.empty() &&
      Run.shared<ProgramBuilds>().runtime().empty())
    return {};
  Opinion Given;
  Given.Rulings["main"].add(Builds(Run).judge());
  return Given;
}

const Oracle dissent::BuildsOracle{.Name = "builds",
                                   .Where = Stage::Codegen,
                                   .Judge = judgeByBuilds,
                                   .Evidence = "running the compiled program",
                                   .Needs = &CodegenOracle,
                                   .Percent = 0,
                                   .Tool = "clang",
                                   .NeedsSource = true,
                                   .IsWeak = true};
