//===- Check.cpp - dissent check ------------------------------------------===//

#include "cli/Common.h"

using namespace dissent;

namespace {
struct Checked {
  Judgement Result;
  /// For each failure, why it does not fail the command; or "".
  std::vector<std::string> Excuses;
};
} // namespace

static std::array<unsigned, VerdictNames.size()>
countVerdicts(const Judgement &Result) {
  std::array<unsigned, VerdictNames.size()> Counts{};
  for (const FunctionVerdict &F : Result.Functions)
    ++Counts[size_t(F.Result)];
  return Counts;
}

static std::string listCounts(ArrayRef<unsigned> Counts) {
  SmallVector<std::string> Parts;
  for (auto [Name, Count] : zip(VerdictNames, Counts))
    if (Count)
      Parts.push_back(utostr(Count) + " " + Name.str());
  return join(Parts, ", ");
}

static void printJson(StringRef Path, const Checked &File) {
  const Judgement &Result = File.Result;
  json::Object Engines, Counts;
  for (auto [Name, Own] : zip(EngineNames, Result.Engines))
    Engines[Name] = Own ? name(*Own) : "skipped";
  for (auto [Name, Count] : zip(VerdictNames, countVerdicts(Result)))
    Counts[Name] = Count;
  json::Object Line{{"verdict", name(Result.verdict())},
                    {"engines", std::move(Engines)},
                    {"counts", std::move(Counts)}};
  auto Add = [&](StringLiteral Key, StringRef Text) {
    if (!Text.empty())
      Line[Key] = json::fixUTF8(Text);
  };
  Add("file", Path);
  Add("reason", Result.reason());
  Add("notes", join(Result.Notes, "\n"));
  if (const Failure *Found = Result.failure()) {
    Line["doubtful"] = !Found->Doubt.empty();
    Add("stage", name(Found->Where));
    Add("symptom", name(Found->What));
    Add("doubt", Found->Doubt);
    Add("function", Found->Function);
    Add("input", Found->Call);
    Add("differs", Found->Place);
    Add("expected", Found->Expected);
    Add("actual", Found->Actual);
    Add("origin", Found->Origin);
    Add("others", Found->Opinions);
    Add("signature", Found->Signature);
    Add("excuse", File.Excuses[Found - Result.Failures.data()]);
  }
  outs() << json::Value(std::move(Line)) << '\n';
}

static void printText(StringRef Path, const Checked &File) {
  const Judgement &Result = File.Result;
  outs() << Path << ": " << name(Result.verdict());
  if (Result.Functions.size() > 1)
    outs() << " (functions: " << listCounts(countVerdicts(Result)) << ")";
  if (std::string Why = Result.reason(); !Why.empty())
    outs() << ": " << Why;
  outs() << '\n';
  for (auto [Found, Excuse] : zip(Result.Failures, File.Excuses))
    outs() << Found.describe()
           << (Excuse.empty() ? "" : "  excused:  " + Excuse + "\n") << '\n';
  if (Result.verdict() <= Verdict::Agree)
    for (const std::string &Note : Result.Notes)
      outs() << "  note: " << Note << '\n';
}

int dissent::checkCommand(const CommandLine &Given) {
  Toolchain Tools = toolchainOf(Given);
  std::optional<Toolchain> Baseline = baselineOf(Given, Tools);
  std::vector<Finding> Known = knownOf(Given);
  Setup How = setupOf(Given);
  std::array<unsigned, VerdictNames.size()> Counts{};
  Verdict Overall = Verdict::Undefined;
  bool BadInput = false;
  for (const std::string &Path : Given.Paths) {
    Expected<Case> C = loadCase(Path, How, Tools);
    Error Problem = C.takeError();
    if (!Problem && C->IR)
      Problem =
          checkSpelling(Tools, C->Options, C->IR->getTargetTriple().str());
    if (Problem) {
      errs() << "dissent: error: " << toString(std::move(Problem)) << '\n';
      BadInput = true;
      continue;
    }
    Checked File{judge(Tools, *C, {.CApi = true})};
    for (const Failure &Found : File.Result.Failures)
      File.Excuses.push_back(findExcuse(Tools, Baseline, Known, *C, Found));
    Verdict Own = File.Result.verdict();
    ++Counts[size_t(Own)];
    Overall =
        std::min(Overall, isFinding(Own) && !is_contained(File.Excuses, "")
                              ? Verdict::Agree
                              : Own);
    if (File.Result.Unreadable)
      errs() << "dissent: warning: " << File.Result.Notes.front() << '\n';
    (Given.Json ? printJson : printText)(Path, File);
    outs().flush();
  }
  if (Given.Paths.size() > 1)
    (Given.Json ? errs() : outs()) << "files: " << listCounts(Counts) << '\n';
  return BadInput ? UsageError : exitStatus(Overall);
}
