//===- Search.cpp - C that shows a miscompile of IR -----------------------===//

#include "languages/ir/source/Search.h"
#include "interpreter/Inputs.h"
#include "interpreter/Interpreter.h"
#include "languages/ir/source/Program.h"
#include "languages/ir/source/Variants.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"
#include "program/Choices.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Driver.h"
#include "toolchain/Emulation.h"
#include "toolchain/Frontend.h"
#include "toolchain/Native.h"
#include "toolchain/Sanitizers.h"
#include "triage/locate/Cure.h"
#include "triage/reduce/Edits.h"

using namespace dissent;

static constexpr size_t MostInstructions = 80, MostRetyped = 2;
/// Of variants, each of which takes about half a second.
static constexpr unsigned Batches = 3, BatchesIfWanted = 60;
/// The narrowest come first. That a small program is right without inlining
/// says nothing of a large one, so -fno-inline is not among them.
/// PASS stands for the culprit.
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
                                                "-mllvm -opt-disable=PASS",
                                                "-mllvm -combiner-disabled",
                                                "-mllvm -fast-isel",
                                                "-fglobal-isel",
                                                "-mfpu=vfpv3",
                                                "-O2",
                                                "-O1",
                                                "-O0"};

namespace {
class SourceSearch {
public:
  SourceSearch(const ReportInput &Shown, StringRef Culprit)
      : Shown(Shown), Culprit(Culprit) {}

  /// \p C has one function to call, and one input for it. False unless some C
  /// of it shows the bug under one of \p Options; that is then the best.
  bool tryCase(const Case &C, ArrayRef<StockOptions> Options);
  /// Reduces the best, and gives it its workaround.
  std::optional<WrongSource> finish();

  /// That of the first try.
  std::string Obstacle;

private:
  std::nullopt_t giveUpFor(const Twine &Why) {
    if (Obstacle.empty())
      Obstacle = Why.str();
    return std::nullopt;
  }
  /// Clang with \p Options, for the target.
  Flags clang(const Flags &Options) const;
  bool build(StringRef Text, Flags Driver);
  /// What was built last.
  ProcessResult run(size_t Form = 0) const;
  /// Nothing if the driver cannot build it.
  std::optional<ProcessResult> buildAndRun(StringRef Text, Flags Driver) {
    return build(Text, std::move(Driver)) ? std::optional(run()) : std::nullopt;
  }
  std::optional<Case> lower(StringRef Text, StringRef Level) const;
  std::optional<std::string> interpret(StringRef Text);
  std::optional<Case> lowerIfDefined(StringRef Text, StringRef Level) const;
  bool isSameBug(const Case &Lowered) const;
  std::optional<WrongSource> confirm(std::string Text, StringRef Level);
  bool tryProgram(CProgram Program, ArrayRef<StockOptions> Options);
  void reduce();
  std::string findWorkaround();

  const ReportInput &Shown;
  StringRef Culprit;
  const Compiler &Tools = Shown.Tools;
  std::string Clang = Tools.tool("clang");
  const Module &Like = *Shown.Reduced.IR;
  Flags Machine = stockOptionsFor(Shown.Reduced).front().Machine;
  ScratchFolder Scratch;
  bool IsEmulated = false;
  std::optional<WrongSource> Best;
  /// What that was written from, and with each way to make the call.
  Case Written;
  StockOptions How;
  std::string AllForms;
  size_t FormCount = 0;
};
} // namespace

Flags SourceSearch::clang(const Flags &Options) const {
  Flags Driver = {Clang};
  append_range(Driver, concat<const std::string>(Machine, Options));
  return Driver;
}

bool SourceSearch::build(StringRef Text, Flags Driver) {
  IsEmulated = !Machine.empty() && is_contained(Driver, Machine.front());
  if (IsEmulated)
    append_range(Driver, linkArguments(Like.getTargetTriple(), Libraries::C));
  Driver.emplace_back("-w");
  if (Driver[0] == Clang)
    for (const std::string &Plugin : Tools.options().Plugins)
      Driver.push_back("-fpass-plugin=" + Plugin);
  return !interrupted() &&
         buildSource(Tools, caseInC(Text, {"-O0"}), std::move(Driver), {},
                     Scratch.file("program"))
             .succeeded();
}

ProcessResult SourceSearch::run(size_t Form) const {
  constexpr double Seconds = 0.5;
  ProcessLimits Limits{.Seconds = Seconds, .Confined = true};
  admitSanitizers(Limits);
  Flags Command;
  if (IsEmulated) {
    Command = cantFail(launchCommand(Like, Shown.Reduced.Options));
    Command.pop_back();
  }
  Command.insert(Command.end(), Form + 1, Scratch.file("program"));
  return runProgram(Command, Limits);
}

static bool isWrong(const ProcessResult &Run) {
  return !Run.succeeded() && Run.How != ProcessResult::Disturbed;
}

std::optional<Case> SourceSearch::lower(StringRef Text, StringRef Level) const {
  Case C = caseInC(Text, StockOptions{Level, "", Machine}.driver());
  if (errorToBool(followDriver(Tools, C)) || !runFrontend(Tools, C).succeeded())
    return std::nullopt;
  return C;
}

/// What it prints. A back end may be wrong at -O0 too, so none is asked.
std::optional<std::string> SourceSearch::interpret(StringRef Text) {
  constexpr uint64_t Steps = 2'000'000;
  std::optional<Case> C = lower(Text, "-O0");
  if (!C)
    return giveUpFor("Clang does not take it as C");
  Interpreter Runner(*C->IR, Mode::Plain);
  Outcome Run =
      Runner.run(*C->IR->getFunction("main"), {}, {.StepLimit = Steps});
  if (Run.How != Ending::Exited)
    return giveUpFor(
        Run.How == Ending::Undefined
            ? "the C that Dissent wrote for it has undefined behaviour"
            : "the interpreter cannot run it to its end as C");
  return Run.Output;
}

/// Nothing unless the reference is sure that it exits with 0.
std::optional<Case> SourceSearch::lowerIfDefined(StringRef Text,
                                                 StringRef Level) const {
  std::optional<Case> C = lower(Text, Level);
  if (!C)
    return C;
  std::vector<ReferenceFunction> Main = runReference(*C, Effort::thorough());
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
  std::optional<ProcessResult> Wrong = buildAndRun(Text, clang({Level.str()}));
  if (!Wrong || !isWrong(*Wrong))
    return std::nullopt;
  std::optional<Case> Lowered = lowerIfDefined(Text, Level);
  if (!Lowered)
    return giveUpFor("the C that Dissent wrote for it is undefined, or leaves "
                     "the result open");
  if (!isSameBug(*Lowered))
    return giveUpFor("as C it shows only what may be another bug");
  WrongSource Found{std::move(Text), Lowered->Options.DriverFlags,
                    Wrong->describe()};
  // The sanitizers and GCC are those of this machine.
  const DataLayout &Layout = Like.getDataLayout();
  bool IsLikeHost = Layout.isLittleEndian() && Layout.getPointerSize() == 8;
  for (const auto &[Name, Driver] :
       {std::pair<StringRef, Flags>("`-O0`", clang({"-O0"})),
        {"ASan and UBSan",
         {Clang, "-O0", "-fsanitize=address,undefined",
          "-fno-sanitize-recover=all"}},
        {"GCC", {findProgram({"gcc"}), "-O2"}}})
    if (std::optional<ProcessResult> Other =
            Driver[0].empty() ? std::nullopt
                              : buildAndRun(Found.Text, Driver)) {
      if (Other->succeeded())
        Found.Vouchers.push_back(Name.str());
      else if (Driver[0] == Clang && Shown.Found.Where == Stage::Codegen &&
               (IsEmulated || Machine.empty()))
        continue; // It goes through the same back end.
      else if (IsEmulated || IsLikeHost)
        return giveUpFor("as C it fails with " + Name + " too");
    }
  return Found;
}

/// It has to hold for each way to make the call, and not for one by luck.
std::string SourceSearch::findWorkaround() {
  for (StringRef Flag : Workarounds) {
    if (Flag.starts_with("-O") && Flag >= How.Level && How.Level != "-Os")
      continue;
    std::string Words =
        Flag.consume_back("PASS") ? (Flag + Culprit).str() : Flag.str();
    Flags Driver = clang(splitFlags(How.Level.str() + " " + Words));
    if (build(Best->Text, Driver) && run().succeeded() &&
        build(AllForms, Driver) && all_of(seq(FormCount), [&](size_t Form) {
          return run(Form).succeeded();
        }))
      return Words;
  }
  return "";
}

bool SourceSearch::tryProgram(CProgram Program,
                              ArrayRef<StockOptions> Options) {
  constexpr unsigned MostConfirmed = 3;
  std::optional<std::string> Right =
      Program.obstacle().empty()
          ? interpret(Program.printing())
          : giveUpFor("Dissent writes no C for " + Program.obstacle());
  if (!Right)
    return false;
  std::vector<CallForm> Forms = Program.forms();
  unsigned Confirmed = 0;
  for (const StockOptions &Own : Options) {
    std::string Text = Program.checking(*Right, Forms, Own.CPU);
    if (!build(Text, clang({Own.Level.str()}))) {
      giveUpFor("Clang fails on it as C, with " + Own.Level);
      continue;
    }
    std::vector<CallForm> Wrong;
    for (auto [Index, Form] : enumerate(Forms))
      if (Wrong.size() + Confirmed < MostConfirmed && isWrong(run(Index)))
        Wrong.push_back(Form);
    for (const CallForm &Form : Wrong)
      if (std::optional<WrongSource> Found =
              confirm(Program.checking(*Right, Form, Own.CPU), Own.Level)) {
        std::tie(Best, How, AllForms, FormCount) =
            std::tuple(std::move(Found), Own, Text, Forms.size());
        return true;
      }
    if ((Confirmed += Wrong.size()) == MostConfirmed)
      break;
  }
  return false;
}

bool SourceSearch::tryCase(const Case &C, ArrayRef<StockOptions> Options) {
  const auto &[Name, Inputs] = *C.Inputs.begin();
  const Function &F = *C.IR->getFunction(Name);
  CProgram Strict(F, Inputs.front(), /*KeepsWrapFlags=*/true),
      Wrapping(F, Inputs.front(), /*KeepsWrapFlags=*/false);
  bool Differ = Strict.definitions("") != Wrapping.definitions("");
  if (!tryProgram(std::move(Strict), Options) &&
      !(Differ && tryProgram(std::move(Wrapping), Options)))
    return false;
  Written = C.clone();
  return true;
}

/// Each step is tested as C, so this takes only what a variant has gained.
void SourceSearch::reduce() {
  constexpr unsigned MostTries = 40;
  unsigned Tries = 0;
  for (size_t Next = 0;
       Tries < MostTries && Written.size() > Shown.Reduced.size(); ++Tries) {
    Case Current = Written.clone();
    Edits Listed;
    for (const Reduction &Kind :
         concat<const Reduction>(removals(), reshapings()))
      Kind.List(Current, Observations(), Listed);
    if (Next >= Listed.size())
      return;
    CaseEditor Editor(Current);
    Listed[Next](Editor);
    Case Smaller = Editor.finish();
    Next += Smaller.size() >= Current.size() || Smaller.Inputs.size() != 1 ||
            !Smaller.IR->getFunction(Smaller.Inputs.begin()->first) ||
            !verifierComplaint(*Smaller.IR).empty() || !tryCase(Smaller, How);
  }
}

std::optional<WrongSource> SourceSearch::finish() {
  if (Best) {
    reduce();
    Best->Workaround = findWorkaround();
  }
  return Best;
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

Expected<WrongSource> dissent::findWrongSource(const ReportInput &Shown,
                                               StringRef Culprit) {
  const Case &Reduced = Shown.Reduced;
  const std::string &Name = Shown.Found.Function;
  if (Shown.Tools.tool("clang").empty())
    return failure("this LLVM has no Clang");
  if (Shown.IsOutsideDefaults && Shown.Tools.options().Plugins.empty())
    return failure("Clang does not run this pass by default");
  const Triple &Target = Reduced.IR->getTargetTriple();
  if (!whyNotRunnable(Target).empty() || !hasCLibrary(Target) ||
      errorToBool(launchCommand(*Reduced.IR, Reduced.Options).takeError()))
    return failure("no C program for " + Target.getArchName() +
                   " can run here");
  if (Reduced.size() > MostInstructions || Reduced.hasMain() ||
      !Reduced.IR->getFunction(Name) || !Reduced.Inputs.contains(Name))
    return failure("it has not been reduced to a small function");
  SourceSearch Search(Shown, Culprit);
  size_t Tried = 0;
  bool IsDirect = any_of(formsForC(Shown), [&](const Case &Each) {
    std::optional<Case> C = Tried <= MostRetyped
                                ? withDefiniteInput(Each.clone(), Shown)
                                : std::nullopt;
    Tried += C.has_value();
    return C && Search.tryCase(*C, stockOptionsFor(Reduced));
  });
  const Input &Given = Reduced.Inputs.at(Name)[Shown.Found.InputIndex];
  bool HasKey = Shown.Remedy && Shown.Remedy->IsOneFold,
       NeedsInput = !Tried && !canBeGivenInC(Given);
  // A variant that does without what the case needs is likely to show another
  // bug behind the same gate.
  if (!IsDirect && (HasKey || !NeedsInput))
    searchVariants(Shown, Shown.WantsSource ? BatchesIfWanted : Batches,
                   [&](const Case &C, const StockOptions &How) {
                     return Search.tryCase(C, How);
                   });
  if (std::optional<WrongSource> Found = Search.finish()) {
    Found->MayBeOtherBug = !IsDirect && !HasKey;
    return std::move(*Found);
  }
  if (NeedsInput)
    return failure(Given.LastCall ? "it takes a call that does not return"
                                  : "it takes poison or undef as an input");
  if (!Tried)
    return failure("once its results are stored and its inputs are those that "
                   "C can give, the IR is not seen to fail");
  return failure(Search.Obstacle.empty()
                     ? "Dissent wrote the case as C in several ways, and Clang "
                       "compiled each correctly"
                     : Search.Obstacle);
}
