//===- Replay.cpp - dissent replay ----------------------------------------===//

#include "cli/Common.h"
#include "fuzzers/campaign/Corpus.h"
#include "program/Text.h"
#include "toolchain/Frontend.h"
#include "triage/store/CampaignFolder.h"

using namespace dissent;

namespace {
class Replay {
public:
  explicit Replay(const CommandLine &Given)
      : Tools(asChange(Given, compilerOf(Given))), Known(knownOf(Given)),
        How(setupOf(Given)) {
    require(checkSpelling(Tools, How, How.Triple));
    if (!Given.Output.empty()) {
      Lock.emplace(Given.Output);
      require(beginReporting(Given.Output));
      Kept.emplace(Known, reproducerFor(How), Given.Output);
    }
  }

  void rerunFinding(const std::string &Folder);
  /// Only if it \p HasFailed is it worth asking every oracle.
  void rerunCase(const std::string &Path, bool HasFailed = false);
  int conclude() const;

private:
  /// \p Stored is null for a corpus case.
  void report(StringRef Name, const Answer &Now, const Case &C,
              const Finding *Stored);
  Excuse excuse(const Case &C, const Failure &Found, const Finding *Stored);
  void store(const Case &C, const Failure &Found);

  Compiler Tools;
  std::vector<Finding> Known;
  Setup How;
  Triage Accepted{Known, reproducerFor(How)};
  std::optional<CampaignLock> Lock;
  std::optional<Triage> Kept;
  std::map<std::string, unsigned> Counts;
  bool Fails = false, Judged = false, MayRegress = false;
  std::string Fault;
};
} // namespace

Excuse Replay::excuse(const Case &C, const Failure &Found,
                      const Finding *Stored) {
  if (!Found.Doubt.empty())
    return {Excuse::Excused, "doubtful"};
  if (Stored && any_of(Known, [&](const Finding &F) {
        return F.Folder == Stored->Folder;
      }))
    return {Excuse::Excused, "known"};
  return findExcuse(Tools, Known.empty() ? nullptr : &Accepted, C, Found);
}

void Replay::store(const Case &C, const Failure &Found) {
  constexpr double Seconds = 60;
  if (Error E = checkStaysInFolder(Tools, C, How))
    return warn("storing no finding, since " + toString(std::move(E)));
  Kept->admit(languageOf(C), incidentOf(Tools, C, Found),
              {.Seconds = Seconds, .AlwaysReports = true});
}

void Replay::report(StringRef Name, const Answer &Now, const Case &C,
                    const Finding *Stored) {
  std::string State = Stored ? "fixed" : "passes", Detail;
  if (const Unknown *Why = Now.unknown()) {
    State = "could not run";
    Detail = Why->Detail;
    if (isOurFault(Why->Why))
      Fault = Detail;
  } else if (const Failure *Found = Now.failure()) {
    Excuse Own = excuse(C, *Found, Stored);
    Fails |= Own.Is == Excuse::None;
    if (Kept && Own.Is == Excuse::None)
      store(C, *Found);
    MayRegress |= Own.Is == Excuse::BaselineCannotTell;
    State = "fails";
    Detail = name(Found->What).str() +
             (Own.Text.empty() ? "" : " (" + Own.Text + ")");
  }
  Judged |= !Now.unknown();
  ++Counts[State];
  outs() << formatv("{0,-14}{1}{2}\n", State, oneLine(Name),
                    Detail.empty() ? "" : ": " + Detail);
  outs().flush();
}

void Replay::rerunFinding(const std::string &Folder) {
  Finding Stored;
  if (Error E = readFinding(Folder, /*WithFiles=*/true).moveInto(Stored))
    return report(Folder, Unknown{Drop::UnreadableFile, toString(std::move(E))},
                  Case(), nullptr);
  Case Reduced;
  Answer Now = recheckFinding(Stored, How, Tools, Reduced);
  report(Stored.Id, Now, Reduced, &Stored);
  // One that the fix has not mended was another bug.
  for (StringRef Name : make_first_range(Stored.Files))
    if (Now.passes() && Name.starts_with("form-"))
      rerunCase(Folder + "/" + Name.str(), /*HasFailed=*/true);
}

void Replay::rerunCase(const std::string &Path, bool HasFailed) {
  Expected<Case> C = loadCase(Path, How, Tools);
  if (!C)
    return report(Path, Unknown{Drop::UnreadableFile, toString(C.takeError())},
                  Case(), nullptr);
  JudgeOptions Options = fullJudgement(*C, /*OnOtherHeaps=*/HasFailed);
  Options.MustJudge = stagesAskedAbout(How, *C);
  // A campaign keeps thousands of cases, so they get just the oracles that they
  // passed.
  if (!C->Generator.empty() && !HasFailed) {
    Options.Limits = Effort::quick();
    Options.Searches = {};
    erase_if(Options.Asks, [&](const Oracle *Row) {
      return Row->Where > Stage::Opt &&
             ((Row != &NativeOracle && !Row->JudgesChange) ||
              (C->OptimizerOnly && How.LlcFlags.empty()));
    });
  }
  Trial Run(Tools, *C, Options);
  Judgement Result = languageOf(*C).judge(Run);
  // One that is known must not hide the next.
  for (const Failure &Found : Result.Failures)
    report(Path, Found, *C, nullptr);
  std::optional<Unknown> Why = Result.ourFault();
  if (Result.failure() && !Why)
    return;
  if (!Why && Result.verdict() != Verdict::Agree)
    Why = {Drop::NoReference, Result.reason()};
  Answer Now = Why ? Answer(*Why) : Passes();
  report(Path, Now, *C, nullptr);
}

int Replay::conclude() const {
  ListSeparator Comma;
  for (const auto &[State, Count] : Counts)
    outs() << Comma << Count << ' ' << State;
  outs() << (Counts.empty() ? "" : "\n");
  if (!Judged)
    giveUp("nothing could be judged");
  if (!Fault.empty())
    giveUp(Fault);
  if (MayRegress && !Fails)
    giveUp("the baseline cannot judge a failure, so it may or may not be a "
           "regression");
  return Fails;
}

int dissent::replayCommand(const CommandLine &Given) {
  const std::string &Folder = Given.Paths.front();
  if (!sys::fs::exists(Folder))
    giveUp("there is no folder " + Folder);
  Replay Run(Given);
  Flags Programs = programsIn(Folder);
  StringSet<> OfFindings;
  for (StringRef Path : listFolder(Folder, /*Recursive=*/true)) {
    if (!Path.consume_back("/finding.json") || Path.ends_with("/.staging"))
      continue;
    Run.rerunFinding(Path.str());
    OfFindings.insert(Path);
  }
  for (const std::string &Path : Programs)
    if (StringRef Own = StringRef(Path).substr(Folder.size());
        !OfFindings.contains(sys::path::parent_path(Path)) &&
        !Own.contains("/.staging/") &&
        !listsName("unjudged excused",
                   sys::path::filename(sys::path::parent_path(Own))))
      Run.rerunCase(Path);
  return Run.conclude();
}
