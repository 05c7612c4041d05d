//===- CheckOutput.h - What check prints of one file ------------*- C++ -*-===//

#ifndef DISSENT_CLI_CHECKOUTPUT_H
#define DISSENT_CLI_CHECKOUTPUT_H

#include "cli/Common.h"

namespace dissent {

struct Checked {
  const Judgement &Result;
  /// For each failure.
  std::vector<Excuse> Excuses;
};

using VerdictCounts = std::array<unsigned, VerdictNames.size()>;

/// Such as "1 mismatch, 2 agree".
std::string listCounts(const VerdictCounts &Counts);

void printJson(StringRef Path, const Checked &File);
void printText(StringRef Path, const Checked &File);

} // namespace dissent

#endif
