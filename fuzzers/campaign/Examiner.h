//===- Examiner.h - A worker's share of triage ------------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_EXAMINER_H
#define DISSENT_FUZZERS_CAMPAIGN_EXAMINER_H

#include "fuzzers/campaign/Workbench.h"
#include "triage/Triage.h"

namespace dissent {

/// Takes failures from the queue, and finishes the findings that they give.
class Examiner {
public:
  /// For \p SharedFolder, see BugIndex.
  Examiner(Workbench &Bench, const std::string &SharedFolder);

  void addWork(Backlog &Work);
  void runStep(Activity For);
  /// Writes the hits that have been counted since the last call.
  void saveHits();

private:
  const Finding *nextUnfinished() const;
  Budget budgetFor(const Language &Lang, const Failure &Found,
                   bool DecidesRun) const;
  std::optional<Case> load(const std::string &Path);
  std::optional<Incident> reproduce(const Ticket &Listed, const Case &Stored);
  void dismiss(const Ticket &Listed, const Case &C, const Unknown &Why);
  bool examine(const Ticket &Listed);
  void countHit(const Admission &Result, bool IsInStore);
  void finish(Finding Stored);

  Workbench &Bench;
  const CampaignPlan &Plan = Bench.Plan;
  Triage Findings;
  /// What BucketTable::Changes was when it last looked at the findings.
  std::optional<uint64_t> RefreshedAt;
  std::map<std::string, uint64_t> UnsavedHits;
};

} // namespace dissent

#endif
