//===- FortranJudge.cpp - Judging Fortran by what it prints ---------------===//

#include "oracles/FortranJudge.h"
#include "program/CaseFile.h"
#include "toolchain/Flang.h"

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
                .Witness = Engine::Native,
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
static bool sameValues(const ProcessResult &A, const ProcessResult &B) {
  constexpr double PrintedPrecision = 1e-6;
  SmallVector<StringRef> Left, Right;
  SplitString(A.Output, Left, " \n(),");
  SplitString(B.Output, Right, " \n(),");
  return A.How == B.How && A.Code == B.Code &&
         equal(Left, Right, [](StringRef One, StringRef Other) {
           double X = 0, Y = 0;
           return One == Other ||
                  (One.contains('.') && to_float(One, X) &&
                   to_float(Other, Y) &&
                   std::abs(X - Y) <= PrintedPrecision * std::abs(X));
         });
}

namespace {
class FortranTrial {
public:
  FortranTrial(const Toolchain &Tools, const Case &C, Costs &Spent)
      : Tools(Tools), C(C), Spent(Spent) {}

  Judgement run(const JudgeOptions &Options);

private:
  void compareWithRecord(const ProcessResult &Run);
  void askOthers(const ProcessResult &Run);
  void compareWithOthers(const FortranBuild &Build, const ProcessResult &Run);
  std::optional<ProcessResult> unoptimized() const;
  std::optional<ProcessResult> gfortran(const Flags &Options = {}) const;

  const Toolchain &Tools;
  const Case &C;
  Costs &Spent;
  Judgement Result;
};
} // namespace

std::optional<ProcessResult> FortranTrial::unoptimized() const {
  FortranBuild Build(Tools);
  return Build.withFlang(C.Source, atFlangLevel(C.Options, "-O0"))
             ? std::optional(Build.run())
             : std::nullopt;
}

std::optional<ProcessResult>
FortranTrial::gfortran(const Flags &Options) const {
  Flags Given = Options;
  // These change what the program means, and the two compilers share them.
  copy_if(C.Options.DriverFlags, std::back_inserter(Given), [](StringRef Word) {
    return Word == "-cpp" || Word.starts_with("-D") || Word.starts_with("-I") ||
           Word.starts_with("-fdefault-");
  });
  FortranBuild Build(Tools);
  return Build.withGfortran(C.Source, Given) ? std::optional(Build.run())
                                             : std::nullopt;
}

void FortranTrial::compareWithRecord(const ProcessResult &Run) {
  SmallVector<StringRef> Wanted = sections(*C.ExpectedOutput),
                         Got = Wanted.size() > 1
                                   ? sections(Run.Output)
                                   : SmallVector<StringRef>{Run.Output};
  // Nothing is known of the tests after one that stops the program.
  for (auto [Index, Own] : enumerate(ArrayRef(Got).take_front(Wanted.size()))) {
    bool Stopped = Index + 1 == Got.size() && !Run.succeeded();
    FunctionVerdict &Standing = Result.Functions.emplace_back(utostr(Index));
    Standing.Changed = true;
    if (!Stopped && Own == Wanted[Index])
      continue;
    Standing.Result = Verdict::Mismatch;
    Result.Failures.push_back(
        difference(Wanted[Index], Own, Stopped ? &Run : nullptr));
    Result.Failures.back().Function = Standing.Name;
  }
}

void FortranTrial::askOthers(const ProcessResult &Run) {
  ProcessResult Right{.Output = *C.ExpectedOutput};
  std::optional<ProcessResult> Plain = unoptimized(), Third = gfortran();
  auto Opinion = [&](const std::optional<ProcessResult> &Other) {
    return !Other                   ? "cannot compile it"
           : sameRun(*Other, Right) ? "is right"
           : sameRun(*Other, Run)   ? "goes wrong in the same way"
                                    : "goes wrong in another way";
  };
  for (Failure &Found : Result.Failures) {
    Found.Opinions = formatv("Flang at -O0 {0}; gfortran {1}", Opinion(Plain),
                             Opinion(Third));
    if (Plain && Third && sameRun(*Plain, Run) && sameRun(*Third, Run))
      Found.Doubt =
          "Flang and gfortran agree, so the expected output may be wrong";
  }
}

void FortranTrial::compareWithOthers(const FortranBuild &Build,
                                     const ProcessResult &Run) {
  std::optional<ProcessResult> Plain = unoptimized(), Third = gfortran();
  FunctionVerdict &Standing = Result.Functions.emplace_back("0");
  bool PlainDiffers = Plain && !sameRun(*Plain, Run),
       ThirdDiffers = Third && !sameValues(*Third, Run);
  auto Conclude = [&](Verdict Own, StringRef Why) {
    Standing = {"0", Own, Why.str()};
  };
  if (!Third)
    Result.Notes.emplace_back("gfortran is missing, or cannot compile it");
  if (!PlainDiffers && !ThirdDiffers) {
    if (Run.How != ProcessResult::Exited)
      Conclude(Verdict::Unsupported, "every build ends with " + Run.describe());
    else if (!Plain && !Third)
      Conclude(Verdict::Unsupported, "no other build to compare with");
    return;
  }
  // A wrong program may vary from run to run, but not in every build.
  if (!sameRun(Build.run(), Run) &&
      (!Third || !sameRun(*Third, gfortran().value_or(*Third))))
    return Conclude(Verdict::Nondeterministic,
                    "its output differs from run to run");

  const ProcessResult &Other = PlainDiffers ? *Plain : *Third;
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
  else if (std::optional<ProcessResult> Checked = gfortran({"-fcheck=all"});
           Checked &&
           StringRef(Checked->Errors).contains("Fortran runtime error"))
    Found.Doubt =
        "gfortran's run-time checks say that the program does not conform";
  Standing.Result = Verdict::Mismatch;
  Result.Failures.push_back(std::move(Found));
}

Judgement FortranTrial::run(const JudgeOptions &Options) {
  size_t Count = sections(C.ExpectedOutput.value_or("")).size();
  double Seconds =
      Tools.options().Timeout * double(divideCeil(Count, TestsPerTimeout));
  std::optional<FortranBuild> Build(Tools.withTimeout(Seconds));
  double Start = cpuSeconds();
  Compiled Made = Build->withFlang(C.Source, C.Options);
  if (Made.How == Compiled::Hung && Options.RetryHangs)
    Made = Build.emplace(Tools.withTimeout(Seconds * HangRetryFactor))
               .withFlang(C.Source, C.Options);
  Spent.Compile += cpuSeconds() - Start;
  if (!Made) {
    Result = judgeFrontend(Made);
    Result.Functions.resize(Count, {"", Result.verdict(), Made.Signature});
    return std::move(Result);
  }
  ScopedTimer Timer(Spent.Execute);
  ProcessResult Run = Build->run();
  if (Run.How == ProcessResult::Disturbed) {
    Result.Functions.push_back(
        {"", Verdict::Unsupported, "the program was " + Run.describe()});
    return std::move(Result);
  }
  if (!C.ExpectedOutput) {
    compareWithOthers(*Build, Run);
  } else {
    compareWithRecord(Run);
    if (Options.OtherOpinions && Result.failure())
      askOthers(Run);
  }
  Result.Engines[size_t(Engine::Native)] = Result.verdict();
  return std::move(Result);
}

Judgement dissent::judgeFortran(const Toolchain &Tools, const Case &C,
                                const JudgeOptions &Options, Costs &Spent) {
  return FortranTrial(Tools, C, Spent).run(Options);
}
