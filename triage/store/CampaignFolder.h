//===- CampaignFolder.h - One writer, and what it owes ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_STORE_CAMPAIGNFOLDER_H
#define DISSENT_TRIAGE_STORE_CAMPAIGNFOLDER_H

#include "program/Case.h"

namespace dissent {

/// The folder may be a stranger's, and what is in it gets published or removed.
Error checkHasNoLinks(const std::string &Campaign);

/// Holds a campaign's folder for this process, or gives up if another has it.
class CampaignLock {
public:
  /// Creates the folder, and removes what killed writes have left in it.
  explicit CampaignLock(const std::string &Campaign);
  CampaignLock(const CampaignLock &) = delete;
  CampaignLock &operator=(const CampaignLock &) = delete;
  ~CampaignLock();

private:
  int Descriptor = -1;
};

/// The ids of the findings that no finished run has reported.
std::set<std::string> unreportedFindings(const std::string &Campaign);
/// From now on, findings that are added count as unreported.
Error beginReporting(const std::string &Campaign);
void endReporting(const std::string &Campaign);

} // namespace dissent

#endif
