//===- Oracles.cpp - Judging Fortran by what it prints --------------------===//

#include "languages/fortran/Oracles.h"
#include "program/CaseFile.h"
#include "toolchain/fortran/Flang.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace dissent;

/// A program of many tests gets the compiler's time limit for each few of them.
static constexpr size_t TestsPerTimeout = 8;

/// The output of each test, or the whole if it has no headers.
static SmallVector<StringRef> sections(StringRef Output) {
  if (!Output.consume_front("# 0\n"))
    return {Output};
  SmallVector<StringRef> Parts;
  for (size_t At = 0; At != StringRef::npos;) {
    std::string Header = formatv("# {0}\n", Parts.size() + 1);
    At = Output.find(Header);
    Parts.push_back(Output.take_front(At));
    Output = Output.substr(At).substr(Header.size());
  }
  return Parts;
}

/// Says where \p Got departs from \p Wanted, or how it ended too early.
static Failure difference(StringRef Wanted, StringRef Got,
                          const ProcessResult *Stopped) {
  constexpr size_t Shown = 200;
  size_t Line = 1;
  for (; !Wanted.empty() && Wanted.split('\n').first == Got.split('\n').first;
       ++Line) {
    Wanted = Wanted.split('\n').second;
    Got = Got.split('\n').second;
  }
  auto First = [](StringRef Text) {
    return Text.empty()
               ? "no more output"
               : ("\"" + Text.split('\n').first.take_front(Shown) + "\"").str();
  };
  Failure Found{.Where = Stage::Frontend,

                .Place = formatv("line {0} of the output", Line),
                .Expected = First(Wanted),
                .Actual = First(Got)};
  if (!Stopped)
    return Found;
  Found.What = Stopped->How == ProcessResult::TimedOut ? Symptom::Endless
                                                       : Symptom::NewUB;
  Found.Actual = Stopped->describe();
  if (StringRef Said = StringRef(Stopped->Errors).trim(); !Said.empty())
    Found.Actual += ": " + Said.split('\n').first.take_front(Shown).str();
  return Found;
}

static bool sameRun(const ProcessResult &A, const ProcessResult &B) {
  return A.How == B.How && A.Code == B.Code && A.Output == B.Output;
}

/// List-directed output has its spacing and digits from the compiler.
static bool sameValues(const ProcessResult &A, const ProcessResult &B,
                       double Tolerance = 1e-6) {
  SmallVector<StringRef> Left, Right;
  SplitString(A.Output, Left, " \n(),");
  SplitString(B.Output, Right, " \n(),");
  return A.How == B.How && A.Code == B.Code &&
         equal(Left, Right, [&](StringRef One, StringRef Other) {
           double X = 0, Y = 0;
           return One == Other ||
                  (One.contains('.') && to_float(One, X) &&
                   to_float(Other, Y) &&
                   (Tolerance == INFINITY ||
                    std::abs(X - Y) <= Tolerance * std::abs(X)));
         });
}

namespace {
/// A product of a trial: the program that Flang has built.
class FortranTrial {
public:
  explicit FortranTrial(Trial &Whole);

  Opinion compareOutput();

  Compiled Made;
  size_t TestCount;
  /// Set if the program may give several results.
  std::string WhyItVaries;

private:
  Opinion compareWithRecord(const ProcessResult &Run);
  void askOthers(const ProcessResult &Run, Opinion &Result);
  Answer compareWithOthers(const ProcessResult &Run);

  Trial &Whole;
  const Compiler &Tools;
  const Case &C;
  std::optional<FortranBuild> Build;
};
} // namespace

/// Whether \p Build gives \p First again and again. Wrong code that reads a bit
/// of an address gives it only every other time.
static bool isSteady(const FortranBuild &Build, const Case &C,
                     const ProcessResult &First) {
  constexpr unsigned MaxRuns = 24, MinRuns = 2;
  constexpr double Seconds = 1;
  double Start = cpuSeconds();
  for (unsigned Runs = 1;
       Runs < MinRuns || (Runs < MaxRuns && cpuSeconds() < Start + Seconds);
       ++Runs)
    if (!sameRun(Build.run(C.Start), First))
      return false;
  return true;
}

/// Nothing if it says nothing about the program, as a build whose output varies
/// does not.
static std::optional<ProcessResult>
runIfBuilt(const FortranBuild &Build, const Compiled &Made, const Case &C) {
  if (!Made.succeeded())
    return std::nullopt;
  ProcessResult Run = Build.run(C.Start);
  if (Run.How == ProcessResult::Disturbed || !isSteady(Build, C, Run))
    return std::nullopt;
  return Run;
}

static std::optional<ProcessResult> runUnoptimized(const Case &C,
                                                   const Compiler &Tools) {
  FortranBuild Plain(Tools);
  return runIfBuilt(
      Plain, Plain.withFlang(C.Source, atFlangLevel(C.Options, "-O0")), C);
}

static std::optional<ProcessResult>
runWithGfortran(const Case &C, const Compiler &Tools, Flags Given) {
  // These change what the program means, and the two compilers share them.
  copy_if(C.Options.DriverFlags, std::back_inserter(Given), [](StringRef Word) {
    return Word == "-cpp" || Word == "-ffixed-form" || Word.starts_with("-D") ||
           Word.starts_with("-I") || Word.starts_with("-fdefault-");
  });
  FortranBuild Other(Tools);
  return runIfBuilt(Other, Other.withGfortran(C.Source, Given), C);
}

static bool mayReadUndefined(const Case &C, const Compiler &Tools) {
  // It says so of its own descriptors too, but those have a dot in their names.
  Compiled Made = FortranBuild(Tools).withGfortran(
      C.Source, {"-O1", "-fno-tree-ccp", "-fno-inline", "-Wuninitialized",
                 "-Wmaybe-uninitialized"});
  if (Regex("Warning: [^ .]+ (is|may be) used uninitialized")
          .match(Made.Diagnostic))
    return true;
  std::optional<ProcessResult> Zeros = runWithGfortran(C, Tools,
                                                       {"-finit-local-zero"}),
                               Others =
                                   runWithGfortran(C, Tools,
                                                   {"-finit-real=nan",
                                                    "-finit-integer=-1234567",
                                                    "-finit-logical=true"});
  return Zeros && Others && !sameRun(*Zeros, *Others);
}

bool dissent::isVouchedFor(const Case &C, const Compiler &Tools) {
  std::optional<ProcessResult> Plain = runUnoptimized(C, Tools);
  // The C library's allocator and the sanitizer's fill new blocks differently.
  for (const Flags &Start : {Flags{"-finit-local-zero"},
                             Flags{"-finit-real=nan", "-finit-integer=-1234567",
                                   "-finit-logical=true", "-finit-character=63",
                                   "-fsanitize=address,undefined"}}) {
    Flags Options = {"-fcheck=all", "-finit-derived"};
    append_range(Options, Start);
    std::optional<ProcessResult> Checked =
        Plain ? runWithGfortran(C, Tools, Options) : std::nullopt;
    if (!Checked || !sameValues(*Plain, *Checked) ||
        StringRef(Checked->Errors).contains("runtime error"))
      return false;
  }
  return true;
}

Opinion FortranTrial::compareWithRecord(const ProcessResult &Run) {
  SmallVector<StringRef> Wanted = sections(*C.ExpectedOutput),
                         Got = Wanted.size() > 1
                                   ? sections(Run.Output)
                                   : SmallVector<StringRef>{Run.Output};
  Opinion Result;
  for (auto [Index, Right] : enumerate(Wanted)) {
    Ruling &Own = Result.Rulings[utostr(Index)];
    bool Stopped = Index + 1 == Got.size() &&
                   (!Run.succeeded() || Got.size() < Wanted.size());
    if (Index >= Got.size()) {
      Own.add(
          Unknown{Drop::EarlierFailure, "an earlier test ended the program"});
    } else if (!Stopped && Got[Index] == Right) {
      Own.add(Passes());
    } else {
      Own.add(difference(Right, Got[Index], Stopped ? &Run : nullptr));
      Own.Found->Function = utostr(Index);
    }
  }
  return Result;
}

void FortranTrial::askOthers(const ProcessResult &Run, Opinion &Result) {
  ProcessResult Right{.Output = *C.ExpectedOutput};
  std::optional<ProcessResult> Plain = runUnoptimized(C, Tools),
                               Third = runWithGfortran(C, Tools, {});
  auto Describe = [&](const std::optional<ProcessResult> &Other) {
    return !Other                   ? "gives no steady result"
           : sameRun(*Other, Right) ? "is right"
           : sameRun(*Other, Run)   ? "goes wrong in the same way"
                                    : "goes wrong in another way";
  };
  for (Ruling &Own : make_second_range(Result.Rulings)) {
    if (!Own.Found)
      continue;
    Failure &Found = *Own.Found;
    Found.Opinions = formatv("Flang at -O0 {0}; gfortran {1}", Describe(Plain),
                             Describe(Third));
    if (Plain && Third && sameRun(*Plain, Run) && sameRun(*Third, Run))
      Found.Doubt =
          "Flang and gfortran agree, so the expected output may be wrong";
  }
}

Answer FortranTrial::compareWithOthers(const ProcessResult &Run) {
  // At -O0, Flang would only be compared with itself.
  std::optional<ProcessResult> Third = runWithGfortran(C, Tools, {}),
                               Plain =
                                   atFlangLevel(C.Options, "-O0") == C.Options
                                       ? std::nullopt
                                       : runUnoptimized(C, Tools);
  bool PlainDiffers = Plain && !sameRun(*Plain, Run),
       ThirdDiffers = Third && !sameValues(*Third, Run);
  if (!PlainDiffers && !ThirdDiffers) {
    if (Run.How != ProcessResult::Exited)
      return Unknown{Drop::NoReference,
                     "every build ends with " + Run.describe()};
    if (!Third && !Plain && !isSteady(*Build, C, Run))
      return Unknown{Drop::NoReference,
                     WhyItVaries = "its output differs from run to run"};
    if (!Third && !Plain)
      return Unknown{Drop::NoReference,
                     "there is no other build to compare with"};
    return Passes();
  }
  // A wrong program may vary from run to run, but not in every build.
  const ProcessResult &Other = PlainDiffers ? *Plain : *Third;
  if (!Third && !isSteady(*Build, C, Run))
    WhyItVaries = "its output differs from run to run";
  else if (sameValues(Other, Run, /*Tolerance=*/1e-4))
    WhyItVaries = "its builds differ in the rounding of real numbers, which "
                  "Fortran leaves open";
  if (!WhyItVaries.empty())
    return Unknown{Drop::NoReference, WhyItVaries};
  Failure Found = difference(
      Other.Output, Run.Output,
      Run.How != Other.How || Run.Code != Other.Code ? &Run : nullptr);
  Found.Function = "0";
  Found.Opinions =
      !PlainDiffers   ? "only gfortran differs, and gives the expected line"
      : !Third        ? "the expected line is that of Flang at -O0"
      : !ThirdDiffers ? "only Flang at -O0 differs, and gives the expected line"
      : sameValues(*Plain, *Third)
          ? "Flang at -O0 and gfortran agree on the expected line"
          : "all three differ; the expected line is that of Flang at -O0";
  if (!PlainDiffers)
    Found.Doubt = "only gfortran differs, and it may be the one that is wrong";
  else if (std::optional<ProcessResult> Checked =
               runWithGfortran(C, Tools, {"-fcheck=all"});
           Checked &&
           StringRef(Checked->Errors).contains("Fortran runtime error"))
    Found.Doubt =
        "gfortran's run-time checks say that the program does not conform";
  else if (sameValues(Other, Run, INFINITY))
    Found.Doubt = "only real numbers differ, and a compiler may regroup or "
                  "fuse their operations";
  else if (mayReadUndefined(C, Tools))
    Found.Doubt = "gfortran says that it may read a variable that has no value";
  return Found;
}

FortranTrial::FortranTrial(Trial &Whole)
    : Whole(Whole), Tools(Whole.compiler()), C(Whole.testCase()) {
  TestCount = sections(C.ExpectedOutput.value_or("")).size();
  Made = Whole.compile([&](const Compiler &With) {
    double Seconds =
        With.options().Timeout * double(divideCeil(TestCount, TestsPerTimeout));
    return Build.emplace(With.withTimeout(Seconds))
        .withFlang(C.Source, C.Options);
  });
}

/// What keeps a program that only prints from doing so; or "".
static std::string findFault(const Compiler &Tools) {
  FortranBuild Build(Tools.withTimeout(60));
  Compiled Made =
      Build.withFlang("print '(i0)', 42\nend\n", atFlangLevel({}, "-O0"));
  if (!Made.succeeded())
    return Made.Signature;
  ProcessResult Run = Build.run();
  return Run.succeeded() && Run.Output == "42\n"
             ? ""
             : Run.describe() + ". " + StringRef(Run.Errors).trim().str();
}

Opinion FortranTrial::compareOutput() {
  if (!Made.succeeded())
    return Made.whyNoOutput();
  ScopedTimer Timer(Whole.costs().Execute);
  ProcessResult Run = Build->run(C.Start);
  if (interrupted())
    return Unknown{Drop::OutOfTime, "interrupted"};
  // A program that prints nothing may not have started at all.
  if (std::string Fault = Run.How == ProcessResult::Disturbed ? Run.describe()
                          : !Run.succeeded() && Run.Output.empty()
                              ? findFault(Tools)
                              : "";
      !Fault.empty())
    return Unknown{Drop::MachineFault,
                   "Fortran programs do not run here: " + Fault};
  Opinion Result;
  if (!C.ExpectedOutput) {
    Result.Rulings["0"].add(compareWithOthers(Run));
    return Result;
  }
  Result = compareWithRecord(Run);
  if (Whole.options().OtherOpinions &&
      any_of(make_second_range(Result.Rulings),
             [](const Ruling &Own) { return Own.Found.has_value(); }))
    askOthers(Run, Result);
  return Result;
}

std::vector<FunctionVerdict> dissent::standingsOfTests(Trial &Run) {
  const auto &Built = Run.shared<FortranTrial>();
  std::vector<FunctionVerdict> Standings;
  for (size_t Index : seq(Built.TestCount))
    Standings.push_back(
        {.Name = utostr(Index), .Changed = Built.Made.succeeded()});
  if (!Built.WhyItVaries.empty())
    Standings = {{"0", Verdict::Nondeterministic, Built.WhyItVaries}};
  return Standings;
}

const Oracle dissent::FlangOracle{
    .Name = "flang",
    .Where = Stage::Frontend,
    .Judge = [](Trial &Run) -> Opinion {
      return Run.judgeRun(Run.shared<FortranTrial>().Made, Stage::Frontend);
    },
    .Tool = "flang"};

// To scripts, it is the native engine.
const Oracle dissent::FlangOutputOracle{
    .Name = "native",
    .Where = Stage::Frontend,
    .Judge =
        [](Trial &Run) { return Run.shared<FortranTrial>().compareOutput(); },
    .Evidence = "running the program",
    .Needs = &FlangOracle,
    .Tool = "flang"};
