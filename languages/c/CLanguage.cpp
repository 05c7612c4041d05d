//===- CLanguage.cpp - C and C++ ------------------------------------------===//

#include "languages/c/CLanguage.h"
#include "languages/c/DriverOracles.h"
#include "languages/c/Report.h"
#include "languages/c/SourceReducer.h"
#include "languages/c/Units.h"
#include "oracles/engines/ProgramBuilds.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/Pipeline.h"
#include "toolchain/compilers/LinkedTools.h"
#include "triage/reduce/ExternalReducers.h"
#include "triage/reduce/Reducer.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace dissent;

Error CLanguage::prepare(Case &C, const Compiler &Tools) const {
  if (isRawInvocation(C.Options))
    return Error::success();
  if (Flags &Words = C.Options.DriverFlags; !Words.empty()) {
    Flags Kept;
    for (const Flags &Option : groupOptions(Words)) {
      std::string Whole = join(Option, "");
      if (Whole == "-xc" || Whole == "-xc++")
        C.Format = &formatNamed(Whole.substr(2));
      // Plugins belong to the compiler, so that no case records them. The
      // others only name files for a build.
      else if (!listsName("-c -MD -MMD -MP -MF* -MT* -fpass-plugin=*", Whole))
        append_range(Kept, Option);
    }
    Words = Kept.empty() ? Flags{"-O3"} : Kept;
    if (Error E = findClang(Tools).empty() ? Error::success()
                                           : followDriver(Tools, C))
      return E;
  }
  Compiled Run = runFrontend(Tools, C);
  if (Run.How != Compiled::Rejected && Run.How != Compiled::Missing)
    return Error::success();
  return failure(Run.Diagnostic.empty() ? C.Path + ": " + Run.Signature
                                        : StringRef(Run.Diagnostic).rtrim());
}

Error CLanguage::link(Case &C, ArrayRef<std::string> Paths) const {
  for (const std::string &Path : Paths) {
    const CaseFormat *Format = formatOfFile(Path);
    if (!Format || (!Format->ThroughClang && Format != &irFormat()))
      return failure(Path + ": only C, C++ and IR can be linked with " +
                     C.Path);
    C.Companions.push_back({Path, Format});
  }
  return Error::success();
}

/// \p C after the preprocessor with \p Mode, or "".
static std::string preprocess(const Case &C, const Compiler &Tools,
                              const char *Mode) {
  Flags Arguments = driverArguments(Tools, C.Options);
  erase_if(Arguments, [](StringRef Word) {
    return listsName("-S -fsyntax-only -emit-obj -emit-llvm -emit-llvm-bc",
                     Word);
  });
  append_range(Arguments, Flags{"-E", Mode});
  Compiled Run = compileSource(Tools, C, Arguments);
  return Run.succeeded() ? Run.Output : "";
}

void CLanguage::takeInHeaders(Case &C, const Compiler &Tools) const {
  bool HasOwn =
      Regex("^[ \t]*#[ \t]*include[ \t]*\"", Regex::Newline).match(C.Source) ||
      any_of(C.Options.DriverFlags, [](StringRef Word) {
        return listsName("-I* -isystem* -iquote*", Word);
      });
  // Csmith's header is always found.
  if (std::string Whole = HasOwn && C.Generator.empty()
                              ? preprocess(C, Tools, "-frewrite-includes")
                              : "";
      !Whole.empty()) {
    C.Source = std::move(Whole);
    Flags Kept;
    for (const Flags &Option : groupOptions(C.Options.DriverFlags))
      if (!listsName("-I* -isystem* -iquote* -include", Option[0]))
        append_range(Kept, Option);
    C.Options.DriverFlags =
        Kept.empty() && !C.Options.DriverFlags.empty() ? Flags{"-O3"} : Kept;
  }
}

ArrayRef<const Oracle *> CLanguage::oracles() const {
  static Oracles Rows;
  Oracles Now(irOracles());
  Now.insert(std::next(find(Now, &JitOracle)),
             {&DriverIROracle, &DriverOracle, &LtoOracle, &MixedOracle});
  if (Rows != Now)
    Rows = Now;
  return Rows;
}

Judgement CLanguage::judge(Trial &Run) const {
  Judgement Result = judgeIR(Run);
  const Case &C = Run.testCase();
  bool MustRun =
      C.hasMain() && C.Generator.empty() && !C.Options.DriverFlags.empty();
  if (!isLeftToDriver(C) && !MustRun)
    return Result;
  // The other engines have not seen all that the flags do.
  for (FunctionVerdict &F : Result.Functions) {
    std::string Why =
        "what the driver makes with these flags could not be judged";
    bool IsJudged = false;
    for (auto [By, Given] : Result.Opinions)
      if (const Ruling *Own = By->NeedsSource && By->isEngine()
                                  ? Given->about(F.Name)
                                  : nullptr) {
        IsJudged |= Own->Passed && (!MustRun || By != &DriverIROracle);
        Why += Own->WhySkipped ? "; " + Own->WhySkipped->Detail : "";
      }
    if (F.Result == Verdict::Agree && !IsJudged) {
      F.Result = Verdict::Unsupported;
      F.Why = Why;
    }
  }
  return Result;
}

Case CLanguage::narrow(const Case &C, const Failure &Found) const {
  return Found.needsSourceOf(C) ? C.clone() : IRLanguage::narrow(C, Found);
}

/// Has Clang count its passes, and leave out all but the first few.
static Culprit blameThroughDriver(FailingCase &S) {
  const Setup &How = S.current().Options;
  if (!valuesAfter(How.DriverFlags, "-flto").empty())
    return Culprit::unknown(
        "the linker counts its passes apart from the compiler's");
  auto Limited = [&](int64_t Limit) {
    // opt and llc would not heed the limit.
    Setup Fewer = How;
    Fewer.Passes = "verify";
    append_range(Fewer.DriverFlags,
                 Flags{"-mllvm", "-opt-bisect-limit=" + itostr(Limit)});
    return S.withSetup(Fewer);
  };
  Flags Listing = driverArguments(S.tools(), Limited(-1).Options);
  Listing.emplace_back("-c");
  std::vector<BisectedPass> Passes = listBisectedPasses(
      compileSource(S.tools(), S.current(), Listing).Diagnostic);
  // The source is vouched for already, so its builds need only be run.
  Case Whole = S.current().clone();
  Trial Run(S.tools(), Whole);
  auto Try = [&](int64_t Limit) -> Answer {
    if (!S.failure().By->IsWeak)
      return S.recheck(Limited(Limit), FailingCase::Related);
    if (std::optional<Unknown> Why = Run.needSource())
      return *Why;
    auto &Made = Run.shared<ProgramBuilds>();
    if (std::optional<Unknown> Why = Made.needPlainRun())
      return *Why;
    std::optional<ProcessResult> Got = Made.run(
        Made.fromSource(usersBuild(S.tools(), Limited(Limit), Libraries::C)));
    if (!Got || Got->How == ProcessResult::Disturbed)
      return Unknown{Drop::Refused, "Clang fails with some passes left out"};
    return isSameRun(*Got, Made.plainRun()) ? Answer(dissent::Passes())
                                            : S.failure();
  };
  if (!Try(-1).failure())
    return Culprit::unknown(
        "only opt and llc get it wrong, and not the driver");
  Expected<size_t> Count = firstFailing(
      0, Passes.size(), [&](size_t Limit) { return Try(int64_t(Limit)); });
  if (!Count)
    return Culprit::unknown(toString(Count.takeError()));
  if (!*Count)
    return Culprit::unknown("it fails without any pass that can be left out");
  const BisectedPass &Last = Passes[*Count - 1];
  if (Last.isOfCodeGenerator())
    return {"codegen", Last.Name};
  return {passNameOf(Last.Name)};
}

Culprit CLanguage::blame(FailingCase &Subject) const {
  if (Subject.failure().Where == Stage::Frontend)
    return {"clang"};
  if (const Failure &Found = Subject.failure(); splitsUnits(Found.By))
    return {Found.By == &LtoOracle ? "lto" : "abi"};
  return Subject.failure().needsSourceOf(Subject.current())
             ? blameThroughDriver(Subject)
             : IRLanguage::blame(Subject);
}

void CLanguage::reduce(FailingCase &Subject, Culprit &Blamed,
                       unsigned ToolJobs) const {
  if (!Subject.failure().needsSourceOf(Subject.current())) {
    IRLanguage::reduce(Subject, Blamed, ToolJobs);
    return;
  }
  if (ToolJobs)
    reduceSource(Subject, ToolJobs,
                 /*WithCVise=*/!Subject.failure().isMiscompile());
  if (Subject.failure().Where == Stage::Frontend)
    reduceOptions(Subject);
}

void CLanguage::reduceSource(FailingCase &Subject, unsigned ToolJobs,
                             bool WithCVise) const {
  // The smaller program should still print the wrong thing, if this one does.
  if (Subject.failure().isMiscompile() && !Subject.failure().By->NeedsSource)
    Subject.askInstead(NativeOracle);
  {
    TextSearch Search(Subject, *this, ToolJobs);
    // The usual headers do a reader of wrong code no harm.
    if (!Subject.failure().isMiscompile() ||
        StringRef(Search.text()).contains("-frewrite-includes"))
      Search.adoptFirst(preprocess(Subject.current(), Subject.tools(), "-P"),
                        "preprocessing");
    reduceByOutline(Search);
  }
  if (!WithCVise)
    return;
  if (Subject.failure().Where == Stage::Frontend)
    reduceOptions(Subject);
  reduceWithCVise(Subject, ToolJobs);
}

/// No run shows these, or the reference is lenient with them.
static bool passesStaticChecks(const Case &C, const Compiler &Tools) {
  Flags Arguments = driverArguments(Tools, C.Options);
  erase(Arguments, "-w");
  for (StringRef Name :
       {"return-type", "implicit-int", "implicit-function-declaration",
        "int-conversion", "incompatible-pointer-types", "uninitialized",
        "unsequenced", "format", "undefined-internal"})
    Arguments.push_back(("-Werror=" + Name).str());
  Arguments.emplace_back("-fsyntax-only");
  if (!compileSource(Tools, C, Arguments).succeeded())
    return false;
  // An optimizer hides that a definition is missing.
  if (!C.Options.Triple.empty())
    return true;
  Arguments.back() = "-O0";
  Arguments.insert(Arguments.begin(), findClang(Tools));
  ScratchFolder Scratch;
  return buildSource(Tools, C, Arguments, {}, Scratch.file("program"))
      .succeeded();
}

bool CLanguage::isStillValid(const Case &Smaller, const Case &Original,
                             const Failure &Found,
                             const Compiler &Tools) const {
  return !Found.isMiscompile() || passesStaticChecks(Smaller, Tools) ||
         !passesStaticChecks(Original, Tools);
}

void CLanguage::write(Finding &F, const ReportInput &Shown) const {
  if (Shown.Reduced.Source.empty())
    IRLanguage::write(F, Shown);
  else
    writeSourceReport(F, Shown);
}
