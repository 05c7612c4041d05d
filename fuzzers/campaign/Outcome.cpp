//===- Outcome.cpp - Whether a run is green -------------------------------===//

#include "fuzzers/campaign/Outcome.h"
#include "triage/identity/Kinship.h"
#include "triage/store/CampaignFolder.h"
#include "triage/store/Store.h"

using namespace dissent;

CampaignOutcome::CampaignOutcome(const CampaignPlan &Plan,
                                 const CampaignResult &Result)
    : Plan(Plan), Result(Result) {
  Findings = Store::at(Plan.Folder).load(&Damaged);
  erase_if(Damaged, [&](StringRef Path) {
    return !Result.Unreported.contains(sys::path::filename(Path).str());
  });
  for (Finding Known : Plan.Known) {
    erase_if(Findings, [&](const Finding &F) {
      return stateOf(F) == "earlier" && isSameOnRecord(Known, F);
    });
    if ((Known.Hits = uint64_t(Run.get("known/" + Known.Id))))
      Findings.push_back(Known);
  }
  sortFindings(Findings);
}

std::string CampaignOutcome::stateOf(const Finding &F) const {
  // What this run found may have joined it since.
  auto WasFound = [&](const std::string &Id) {
    return Run.get("found/" + Id) > 0;
  };
  bool IsFound = WasFound(F.Id) || any_of(F.Aliases, WasFound);
  if (Run.get("known/" + F.Id) && !IsFound)
    return "known";
  if (!IsFound && !Result.Unreported.contains(F.Id))
    return "earlier";
  // Triage has tried the accepted ones for it, and one of them that it has
  // found to be the same is among its aliases.
  return any_of(Plan.Known,
                [&](const Finding &Known) {
                  return is_contained(F.Aliases, Known.Id);
                })
             ? F.state(Plan.Known)
             : F.state({});
}

Error CampaignOutcome::checkTestedSomething() const {
  if (Plan.Cases == 0U)
    return Error::success();
  if (Plan.testsAChange() && !Plan.Tools.baseline()->ExpectsNoChange &&
      Run.get("patch/functions") && !Run.get("patch/changed"))
    return failure("no case was compiled differently, so this run says nothing "
                   "about the change" +
                   Twine(Plan.hasNamedBaseline()
                             ? "; for a refactoring, give --expect-no-change"
                             : ""));
  if (Run.get("verdicts/crash") || Run.get("verdicts/mismatch"))
    return Error::success();
  if (!Run.get("verdicts/agree"))
    return failure("the campaign could judge nothing; try `dissent doctor`");
  // A patch may be one that keeps the passes from changing a function.
  if (!Run.get("changed") && !Run.get("compiled") && !Run.get("patch/changed"))
    return failure("the passes changed nothing and no code was generated, so "
                   "nothing was tested");
  return Error::success();
}

Expected<bool> CampaignOutcome::isRed() const {
  auto Any = [&](StringRef State) {
    return any_of(Findings,
                  [&](const Finding &F) { return stateOf(F) == State; });
  };
  if (Run.get("restarts"))
    return failure("a worker died, which is a fault of Dissent or of this "
                   "machine; see " +
                   Plan.Folder + "/unjudged");
  for (const DropRow &Row : allDrops())
    if (isOurFault(Row.Why) && Run.get("dropped/" + Row.Key))
      return failure(Result.Examples.at(Row.Why) +
                     (Row.Why == Drop::DiffersFromItself
                          ? "; its case is in " + Plan.Folder + "/unjudged"
                          : ""));
  if (Any("new") || Any(Regression))
    return true;
  if (!Damaged.empty())
    return failure(Damaged.front() + " has never been reported, and cannot be "
                                     "read; mend or remove it");
  if (Any(BaselineUnknown))
    return failure("the baseline cannot judge a finding, so it may or may not "
                   "be a regression");
  if (auto Undecided = uint64_t(Run.get("unexplained")))
    return failure(Twine(Undecided) +
                   " failure(s) in pending/ have not been examined; run again "
                   "on this folder, with the same plugins");
  if (Error E = checkTestedSomething())
    return E;
  return false;
}
