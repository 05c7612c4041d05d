//===- Search.cpp - C that shows a miscompile of IR -----------------------===//

#include "languages/ir/source/Search.h"
#include "generators/neighbours/Retype.h"
#include "interpreter/Inputs.h"
#include "languages/ir/source/Program.h"
#include "oracles/Recheck.h"
#include "program/Choices.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/Sanitizers.h"
#include "triage/FailingCase.h"
#include "triage/locate/Cure.h"

#include "llvm/TargetParser/Host.h"

using namespace dissent;

static constexpr size_t MostInstructions = 80, MostRetyped = 2;
static constexpr StringLiteral Levels[] = {"-O2", "-O3", "-O1", "-Os"};
/// The narrowest come first. That a small program is right without inlining
/// says nothing of a large one, so -fno-inline is not among them.
static constexpr StringLiteral Workarounds[] = {"-fno-slp-vectorize",
                                                "-fno-vectorize",
                                                "-fno-unroll-loops",
                                                "-fno-jump-tables",
                                                "-fno-builtin",
                                                "-fno-optimize-sibling-calls",
                                                "-ffp-contract=off",
                                                "-fwrapv-pointer",
                                                "-fwrapv",
                                                "-ffp-model=strict",
                                                "-O2",
                                                "-O1",
                                                "-O0"};

namespace {
class SourceSearch {
public:
  explicit SourceSearch(const ReportInput &Shown) : Shown(Shown) {}

  /// \p C has one function to call, and one input for it.
  std::optional<WrongSource> tryCase(const Case &C, bool KeepsWrapFlags);

  /// That of the first try.
  std::string Obstacle;

private:
  std::nullopt_t giveUpFor(const Twine &Why) {
    if (Obstacle.empty())
      Obstacle = Why.str();
    return std::nullopt;
  }
  bool build(StringRef Text, Flags Driver);
  ProcessResult run(size_t Form = 0) const;
  /// Nothing if the driver cannot build it.
  std::optional<ProcessResult> buildAndRun(StringRef Text, Flags Driver) {
    return build(Text, std::move(Driver)) ? std::optional(run()) : std::nullopt;
  }
  std::optional<Case> lowerIfDefined(StringRef Text, StringRef Level) const;
  bool isSameBug(const Case &Lowered) const;
  std::optional<WrongSource> confirm(std::string Text, StringRef Level);
  std::string findWorkaround(const WrongSource &Found, StringRef AllForms,
                             size_t Forms);

  const ReportInput &Shown;
  const Compiler &Tools = Shown.Tools;
  std::string Clang = Tools.tool("clang");
  ScratchFolder Scratch;
};
} // namespace

static Case caseOf(StringRef Text) {
  Case C = Case::create();
  C.IR.reset();
  C.Format = &formatNamed("c");
  C.Source = Text;
  return C;
}

bool SourceSearch::build(StringRef Text, Flags Driver) {
  Driver.emplace_back("-w");
  if (Driver[0] == Clang)
    for (const std::string &Plugin : Tools.options().Plugins)
      Driver.push_back("-fpass-plugin=" + Plugin);
  return !interrupted() && buildSource(Tools, caseOf(Text), std::move(Driver),
                                       {}, Scratch.file("program"))
                               .succeeded();
}

ProcessResult SourceSearch::run(size_t Form) const {
  constexpr double Seconds = 0.5;
  ProcessLimits Limits{.Seconds = Seconds, .Confined = true};
  admitSanitizers(Limits);
  return runProgram(Flags(Form + 1, Scratch.file("program")), Limits);
}

static bool isWrong(const ProcessResult &Run) {
  return !Run.succeeded() && Run.How != ProcessResult::Disturbed;
}

/// Nothing unless the reference is sure that it exits with 0.
std::optional<Case> SourceSearch::lowerIfDefined(StringRef Text,
                                                 StringRef Level) const {
  Case C = caseOf(Text);
  C.Options.DriverFlags = {Level.str()};
  if (errorToBool(followDriver(Tools, C)) || !runFrontend(Tools, C).succeeded())
    return std::nullopt;
  std::vector<ReferenceFunction> Main = runReference(C, Effort::thorough());
  if (Main[0].Standing.Result != Verdict::Agree ||
      any_of(Main[0].Calls[0].Paths, [](const Outcome &Path) {
        return Path.How != Ending::Exited || !Path.MayBreak.empty() ||
               !Path.Result[0].isPlain() || !Path.Result[0].Bits.isZero();
      }))
    return std::nullopt;
  return C;
}

bool SourceSearch::isSameBug(const Case &Lowered) const {
  Failure Like = Shown.Found;
  Like.Function = "main";
  Answer Given = recheck(Like, Lowered, Tools);
  if (!Given.failure() || !Shown.Remedy)
    return Given.failure();
  std::optional<CureTrial> Traced =
      expectedToOptional(CureTrial::prepare(Tools, Lowered, *Given.failure()));
  return Traced && Traced->isRightWithout(Shown.Remedy->Block);
}

std::optional<WrongSource> SourceSearch::confirm(std::string Text,
                                                 StringRef Level) {
  std::optional<ProcessResult> Wrong = buildAndRun(Text, {Clang, Level.str()});
  if (!Wrong || !isWrong(*Wrong))
    return std::nullopt;
  std::optional<Case> Lowered = lowerIfDefined(Text, Level);
  if (!Lowered)
    return giveUpFor("as C it is undefined, or leaves the result open");
  if (!isSameBug(*Lowered))
    return giveUpFor("as C it shows only what may be another bug");
  WrongSource Found{std::move(Text), Level.str(), Wrong->describe()};
  for (const auto &[Name, Driver] :
       {std::pair<StringRef, Flags>("`-O0`", {Clang, "-O0"}),
        {"ASan and UBSan",
         {Clang, "-O0", "-fsanitize=address,undefined",
          "-fno-sanitize-recover=all"}},
        {"GCC", {findProgram({"gcc"}), "-O2"}}})
    if (std::optional<ProcessResult> Other =
            Driver[0].empty() ? std::nullopt
                              : buildAndRun(Found.Text, Driver)) {
      if (!Other->succeeded())
        return giveUpFor("as C it fails with " + Name + " too");
      Found.Vouchers.push_back(Name.str());
    }
  return Found;
}

/// It has to hold for each way to make the call, and not for one by luck.
std::string SourceSearch::findWorkaround(const WrongSource &Found,
                                         StringRef AllForms, size_t Forms) {
  for (StringRef Flag : Workarounds) {
    if (Flag.starts_with("-O") && Flag >= Found.Level && Found.Level != "-Os")
      continue;
    Flags Driver = {Clang, Found.Level, Flag.str()};
    if (build(Found.Text, Driver) && run().succeeded() &&
        build(AllForms, Driver) &&
        all_of(seq(Forms), [&](size_t Form) { return run(Form).succeeded(); }))
      return Flag.str();
  }
  return "";
}

std::optional<WrongSource> SourceSearch::tryCase(const Case &C,
                                                 bool KeepsWrapFlags) {
  constexpr unsigned MostConfirmed = 3;
  const auto &[Name, Inputs] = *C.Inputs.begin();
  CProgram Program(*C.IR->getFunction(Name), Inputs.front(), KeepsWrapFlags);
  if (!Program.obstacle().empty())
    return giveUpFor("Dissent writes no C for " + Program.obstacle());
  std::optional<ProcessResult> Right =
      buildAndRun(Program.printing(), {Clang, "-O0"});
  if (!Right || !Right->succeeded())
    return giveUpFor(Right ? "as C it does not run to its end"
                           : "Clang does not take it as C");
  std::vector<CallForm> Forms = Program.forms();
  // Cost models keep many a rewrite from the baseline CPU.
  SmallVector<StringRef> CPUs = {""};
  if (sys::getHostCPUFeatures().lookup("avx2"))
    CPUs.push_back("x86-64-v3");
  unsigned Confirmed = 0;
  for (StringRef CPU : CPUs)
    for (StringRef Level : Levels) {
      std::string AllForms = Program.checking(Right->Output, Forms, CPU);
      if (!build(AllForms, {Clang, Level.str()})) {
        giveUpFor("Clang fails on it as C, with " + Level);
        continue;
      }
      std::vector<CallForm> Wrong;
      for (auto [Index, Form] : enumerate(Forms))
        if (Wrong.size() + Confirmed < MostConfirmed && isWrong(run(Index)))
          Wrong.push_back(Form);
      for (const CallForm &Form : Wrong)
        if (std::optional<WrongSource> Found =
                confirm(Program.checking(Right->Output, Form, CPU), Level)) {
          Found->Workaround = findWorkaround(*Found, AllForms, Forms.size());
          return Found;
        }
      if ((Confirmed += Wrong.size()) == MostConfirmed)
        return std::nullopt;
    }
  return std::nullopt;
}

static bool canBeGivenInC(const Input &In) {
  return !In.LastCall && !In.hasPoisonArgument() &&
         none_of(In.Arguments,
                 [](const Actual &Each) { return holdsUndef(Each.Value); }) &&
         all_of(In.Buffers, [](const Buffer &Each) {
           return Each.States.find_first_not_of(Buffer::Defined) ==
                  std::string::npos;
         });
}

/// \p C with an input that shows the failure, and that C can give.
static std::optional<Case> withDefiniteInput(Case C, const ReportInput &Shown) {
  constexpr unsigned Sampled = 200;
  const std::string &Name = Shown.Found.Function;
  std::vector<Input> &Inputs = C.Inputs[Name];
  Choices Random(0);
  append_range(Inputs, chooseInputs(*C.IR->getFunction(Name), Random, Sampled));
  erase_if(Inputs, std::not_fn(canBeGivenInC));
  JudgeOptions Options = recheckOptions();
  Options.Searches = SearchLimits::thorough(/*SolverSeconds=*/0.3);
  Options.Searches.Allowed = {.Poison = false, .Undef = false};
  Options.Searches.AddsToRecorded = true;
  Trial Run(Shown.Tools.withForkServer(), C, Options);
  Answer Given = recheck(Shown.Found, Run);
  if (!Given.failure() || Given.failure()->Function != Name ||
      !canBeGivenInC(Inputs[Given.failure()->InputIndex]))
    return std::nullopt;
  Case Alone = C.clone();
  Alone.Inputs = {{Name, {Inputs[Given.failure()->InputIndex]}}};
  return Alone;
}

/// C computes in int and long, and in float and double.
static std::vector<Case> onUsualTypes(const Case &C, const std::string &Name) {
  std::vector<Case> All;
  IRBuilder<> B(*C.Context);
  for (auto [Integer, Float] :
       {std::pair<Type *, Type *>(B.getInt32Ty(), B.getFloatTy()),
        {B.getInt64Ty(), B.getDoubleTy()},
        {B.getInt8Ty(), B.getFloatTy()}}) {
    Case Other = C.clone();
    Other.Inputs.clear();
    Function *F = Other.IR->getFunction(Name);
    if (!canRetype(*F))
      break;
    SmallSetVector<Type *, 4> Own = numberTypesOf(*F);
    bool IsChanged = false;
    for (Type *Old : Own)
      if (Type *New = Old->isIntegerTy() ? Integer : Float;
          F && !Own.contains(New) &&
          !is_contained({1U, 32U, 64U}, Old->getScalarSizeInBits())) {
        F = retype(*F, replacing(Old, New));
        IsChanged = true;
      }
    if (F && IsChanged && verifierComplaint(*Other.IR).empty())
      All.push_back(std::move(Other));
  }
  return All;
}

Expected<WrongSource> dissent::findWrongSource(const ReportInput &Shown) {
  const Case &Reduced = Shown.Reduced;
  const std::string &Name = Shown.Found.Function;
  if (Shown.Tools.tool("clang").empty())
    return failure("this LLVM has no Clang");
  if (!isHost(Reduced.IR->getTargetTriple()))
    return failure("it is for " + Reduced.IR->getTargetTriple().getArchName() +
                   ", and C is sought only for this machine");
  if (Reduced.size() > MostInstructions || Reduced.hasMain() ||
      !Reduced.IR->getFunction(Name))
    return failure("it has not been reduced to a small function");
  std::vector<Case> Cases = onUsualTypes(Reduced, Name);
  Cases.insert(Cases.begin(), Reduced.clone());
  SourceSearch Search(Shown);
  size_t Tried = 0;
  for (Case &Each : Cases) {
    std::optional<Case> C = Tried <= MostRetyped
                                ? withDefiniteInput(std::move(Each), Shown)
                                : std::nullopt;
    if (!C)
      continue;
    ++Tried;
    bool HasWrapFlags = any_of(*C->IR, [](const Function &F) {
      return any_of(instructions(F), [](const Instruction &I) {
        const auto *Own = dyn_cast<OverflowingBinaryOperator>(&I);
        return Own && Own->getNoWrapKind();
      });
    });
    for (bool KeepsWrapFlags : {true, false})
      if (std::optional<WrongSource> Found =
              KeepsWrapFlags || HasWrapFlags
                  ? Search.tryCase(*C, KeepsWrapFlags)
                  : std::nullopt)
        return std::move(*Found);
  }
  if (!Tried)
    return failure("only poison, undef or a call that does not return shows "
                   "it, and Dissent writes no C that gives those");
  return failure(Search.Obstacle.empty()
                     ? "Clang compiles each C form of it that was tried rightly"
                     : Search.Obstacle);
}
