//===- PatchAccount.h - What a reviewer wants to know -----------*- C++ -*-===//

#ifndef DISSENT_CLI_PATCHACCOUNT_H
#define DISSENT_CLI_PATCHACCOUNT_H

#include "fuzzers/campaign/Campaign.h"

namespace dissent {

/// How many functions the change under test has compiled differently, and which
/// of its own code ran. Also writes all of that to the campaign's focus.json.
void printPatchAccount(const CampaignPlan &Plan, const Stats &Run);

} // namespace dissent

#endif
