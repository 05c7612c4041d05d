//===- CheckOutput.cpp - What check prints of one file --------------------===//

#include "cli/CheckOutput.h"
#include "llvm/ADT/MapVector.h"

using namespace dissent;

/// By Excuse::Kind.
static constexpr StringLiteral ExcuseKeys[] = {"lookalike", "excuse",
                                               "why_no_baseline"};

namespace {
/// What the oracles made of one function.
struct Account {
  struct Skip {
    SmallVector<StringRef> Oracles;
    Unknown Why;
    /// Both are zero if the oracle judged nothing of the function.
    unsigned Skipped, Tried;
  };

  Account(const Judgement &Result, const FunctionVerdict &F);

  SmallVector<StringRef> Passed, Failed;
  std::vector<Skip> Skips;
};
} // namespace

Account::Account(const Judgement &Result, const FunctionVerdict &F) {
  for (auto [By, Given] : Result.Opinions) {
    const Ruling *Own = Given->about(F.Name);
    if (Own && Own->ran())
      (Own->Found ? Failed : Passed).push_back(By->Name);
    if (!Own || Own->Found || !Own->WhySkipped)
      continue;
    Skip New{{},
             *Own->WhySkipped,
             Own->Passed ? Own->Skipped : 0,
             Own->Passed ? Own->Passed + Own->Skipped : 0};
    auto Same = find_if(Skips, [&](const Skip &Old) {
      return std::tie(Old.Why.Detail, Old.Skipped, Old.Tried) ==
             std::tie(New.Why.Detail, New.Skipped, New.Tried);
    });
    (Same == Skips.end() ? Skips.emplace_back(New) : *Same)
        .Oracles.push_back(By->Name);
  }
}

Checked::Checked(const Compiler &Tools, Triage *Accepted, const Case &C,
                 const Judgement &Result)
    : Result(Result) {
  for (const Failure &Found : Result.Failures)
    Excuses.push_back(findExcuse(Tools, Accepted, C, Found));
}

Verdict Checked::afterExcuses() const {
  auto Any = [&](Excuse::Kind Wanted) {
    return any_of(Excuses, [&](const Excuse &Own) { return Own.Is == Wanted; });
  };
  if (Excuses.empty() || Any(Excuse::None))
    return Result.verdict();
  return Any(Excuse::BaselineCannotTell) ? Verdict::Unsupported
                                         : Verdict::Agree;
}

static VerdictCounts countVerdicts(const Judgement &Result) {
  VerdictCounts Counts{};
  for (const FunctionVerdict &F : Result.Functions)
    ++Counts[size_t(F.Result)];
  return Counts;
}

int dissent::exitStatus(Verdict Worst, bool IsOpen, bool HasError) {
  return HasError                      ? UsageError
         : IsOpen && !isFinding(Worst) ? CannotTell
                                       : exitStatus(Worst);
}

std::string dissent::listCounts(const VerdictCounts &Counts) {
  SmallVector<std::string> Parts;
  for (auto [Name, Count] : zip(VerdictNames, Counts))
    if (Count)
      Parts.push_back(utostr(Count) + " " + Name.str());
  return join(Parts, ", ");
}

static json::Object describeFunction(const Judgement &Result,
                                     const FunctionVerdict &F) {
  Account Own(Result, F);
  json::Array Skips, Unusable;
  for (const Account::Skip &Each : Own.Skips)
    for (StringRef Oracle : Each.Oracles) {
      json::Object Entry{{"oracle", Oracle},
                         {"kind", rowOf(Each.Why.Why).Key},
                         {"why", json::fixUTF8(Each.Why.Detail)}};
      if (Each.Skipped)
        Entry["inputs"] = Each.Skipped;
      Skips.push_back(std::move(Entry));
    }
  for (const auto &[Kind, Entry] : F.Unusable)
    Unusable.push_back(json::Object{{"kind", name(Kind)},
                                    {"inputs", Entry.first},
                                    {"why", json::fixUTF8(Entry.second)}});
  return json::Object{
      {"name", json::fixUTF8(F.Name)},
      {"result", name(F.Result)},
      {"why", json::fixUTF8(F.Why)},
      {"changed", F.Changed},
      {"weak_evidence", json::fixUTF8(F.WeakEvidence)},
      {"inputs", F.Inputs},
      {"unusable", std::move(Unusable)},
      {"search", json::Object{{"hostile", F.Searched.Hostile},
                              {"solved", F.Searched.Solved},
                              {"paths", F.Searched.Paths},
                              {"undecided", F.Searched.Undecided}}},
      {"passed", json::Array(Own.Passed)},
      {"failed", json::Array(Own.Failed)},
      {"skipped", std::move(Skips)}};
}

static json::Object describeEngines(const Judgement &Result, Flags &Notes) {
  json::Object Engines;
  for (const Oracle *Row : irOracles())
    if (Row->isEngine() && !Row->NeedsSource)
      Engines[Row->Name] = "skipped";
  for (auto [By, Given] : Result.Opinions) {
    if (!Engines.get(By->Name))
      continue;
    std::optional<Verdict> Own = Result.verdictOf(*By);
    // Native code is the code generator's, and so is a failure to make it.
    if (std::optional<Verdict> Made = Result.verdictOf(CodegenOracle);
        By == &NativeOracle && Made && isFinding(*Made))
      Own = Made;
    if (Own)
      Engines[By->Name] = name(*Own);
    else if (!Given->Rulings.empty())
      if (const std::optional<Unknown> &Why =
              Given->Rulings.begin()->second.WhySkipped)
        Notes.push_back((By->Name + " skipped: " + Why->Detail).str());
  }
  return Engines;
}

json::Object dissent::describeInJson(StringRef Path, const Checked &File) {
  const Judgement &Result = File.Result;
  json::Object Counts;
  for (auto [Name, Count] : zip(VerdictNames, countVerdicts(Result)))
    Counts[Name] = Count;
  json::Array Functions;
  for (const FunctionVerdict &F : Result.Functions)
    Functions.push_back(describeFunction(Result, F));
  Flags Notes;
  json::Object Line{{"verdict", name(Result.verdict())},
                    {"engines", describeEngines(Result, Notes)},
                    {"counts", std::move(Counts)},
                    {"functions", std::move(Functions)}};
  auto Add = [&](StringLiteral Key, StringRef Text) {
    if (!Text.empty())
      Line[Key] = json::fixUTF8(Text);
  };
  Add("file", Path);
  Add("reason", Result.reason());
  Add("notes", join(Notes, "\n"));
  if (!Result.Functions.empty())
    Add("weak_evidence", Result.Functions.front().WeakEvidence);
  if (const Failure *Found = Result.failure()) {
    const Excuse &Own = File.Excuses[Found - Result.Failures.data()];
    Line["doubtful"] = !Found->Doubt.empty();
    Add("stage", name(Found->Where));
    Add("oracle", Found->By->Name);
    Add("symptom", name(Found->What));
    Add("doubt", Found->Doubt);
    Add("function", Found->Function);
    Add("input", Found->Call);
    Add("proposed_by", Found->ProposedBy);
    Add("differs", Found->Place);
    Add("expected", Found->Expected);
    Add("actual", Found->Actual);
    Add("origin", Found->Origin);
    Add("others", Found->Opinions);
    Add("signature", Found->Signature);
    Add(ExcuseKeys[Own.Is], Own.Text);
  }
  return Line;
}

/// All that follows the name of \p F.
static std::string describeInText(const Judgement &Result,
                                  const FunctionVerdict &F) {
  Account Own(Result, F);
  std::string Text =
      (name(F.Result) + (F.Why.empty() ? "" : ": ") + F.Why).str();
  if (F.Result == Verdict::Agree && !F.Changed &&
      !is_contained(Own.Passed, "driver-ir"))
    Text += "; the passes left it unchanged";
  auto Line = [&](StringRef Label, const std::string &Content) {
    if (!Content.empty())
      Text += formatv("\n    {0,-8} {1}", (Label + ":").str(), Content);
  };
  std::string Inputs = F.Inputs > 1 ? utostr(F.Inputs) + " tried" : "";
  for (const auto &[Kind, Entry] : F.Unusable)
    if (F.Inputs > 1)
      Inputs +=
          formatv("; {0} {1} ({2})", Entry.first, name(Kind), Entry.second);
  Line("inputs", Inputs);
  Line("evidence", F.WeakEvidence);
  const SearchAccount &Searched = F.Searched;
  if (Searched.Hostile)
    Line("hostile", utostr(Searched.Hostile) + " further inputs");
  if (Searched.SolverSeconds > 0)
    Line("solver",
         formatv("{0} path(s), {1} input(s) proposed{2}", Searched.Paths,
                 Searched.Solved,
                 Searched.Undecided ? formatv(", {0} question(s) left open",
                                              Searched.Undecided)
                                          .str()
                                    : ""));
  Line("passed", join(Own.Passed, ", "));
  Line("failed", join(Own.Failed, ", "));
  for (const Account::Skip &Each : Own.Skips)
    Line("skipped", join(Each.Oracles, ", ") +
                        (Each.Skipped ? formatv(" on {0} of {1} inputs",
                                                Each.Skipped, Each.Tried)
                                            .str()
                                      : "") +
                        ": " +
                        (Each.Why.Why == Drop::NoReference && F.Inputs
                             ? rowOf(Each.Why.Why).Meaning.str()
                             : Each.Why.Detail));
  return Text;
}

std::string dissent::describeFailure(const Failure &Found, const Excuse &Own) {
  return Found.describe() +
         (Own.Text.empty()
              ? ""
              : (Own.Is == Excuse::Excused ? "  excused:  " : "  note:     ") +
                    Own.Text + "\n") +
         "\n";
}

std::string dissent::describeFailures(StringRef Path, const Checked &File) {
  const Judgement &Result = File.Result;
  std::string All;
  raw_string_ostream OS(All);
  OS << Path << ": " << name(Result.verdict());
  if (Result.failure() && Result.failure()->What == Symptom::OutOfMemory)
    OS << ", for lack of memory";
  if (Result.Functions.size() > 1)
    OS << " (functions: " << listCounts(countVerdicts(Result)) << ")";
  if (Result.verdictOf(BuildsOracle) == Result.verdict())
    OS << ", on weaker evidence";
  if (std::string Why = Result.reason(); !Why.empty())
    OS << ": " << Why;
  OS << '\n';
  for (auto [Found, Own] : zip(Result.Failures, File.Excuses))
    OS << describeFailure(Found, Own);
  return All;
}

static std::string describeFunctions(const Judgement &Result) {
  // Functions that fared alike share their lines.
  MapVector<std::string, Flags, StringMap<unsigned>> Alike;
  for (const FunctionVerdict &F : Result.Functions) {
    std::string Name;
    raw_string_ostream(Name).write_escaped(F.Name);
    Alike[describeInText(Result, F)].push_back(F.Name.empty() ? "the program"
                                                              : "@" + Name);
  }
  std::string All;
  for (const auto &[Text, Names] : Alike)
    All += "  " + join(Names, ", ") + ": " + Text + "\n";
  return All;
}

void dissent::printChecked(StringRef Path, const Checked &File, bool AsJson) {
  if (AsJson)
    outs() << json::Value(describeInJson(Path, File)) << '\n';
  else
    outs() << describeFailures(Path, File) << describeFunctions(File.Result);
}
