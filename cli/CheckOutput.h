//===- CheckOutput.h - What check prints of one file ------------*- C++ -*-===//

#ifndef DISSENT_CLI_CHECKOUTPUT_H
#define DISSENT_CLI_CHECKOUTPUT_H

#include "cli/Common.h"

namespace dissent {

struct Checked {
  /// Asks findExcuse() about each failure.
  Checked(const Compiler &Tools, Triage *Accepted, const Case &C,
          const Judgement &Result);
  /// Of a pair, for which no compiler answers.
  explicit Checked(const Judgement &Result)
      : Result(Result), Excuses(Result.Failures.size()) {}

  /// What it counts as for the exit status.
  Verdict afterExcuses() const;
  /// It has a failure that the baseline cannot judge.
  bool mayRegress() const {
    return Result.failure() && afterExcuses() == Verdict::Unsupported;
  }

  const Judgement &Result;
  /// For each failure.
  std::vector<Excuse> Excuses;
};

/// Of a run whose worst verdict, after excuses, is \p Worst. What agrees cannot
/// vouch for what \p IsOpen.
int exitStatus(Verdict Worst, bool IsOpen, bool HasError);

using VerdictCounts = std::array<unsigned, VerdictNames.size()>;

/// Such as "1 mismatch, 2 agree".
std::string listCounts(const VerdictCounts &Counts);

json::Object describeInJson(StringRef Path, const Checked &File);
std::string describeFailure(const Failure &Found, const Excuse &Own);
/// The verdict, and what has gone wrong.
std::string describeFailures(StringRef Path, const Checked &File);
/// The first, or else the second and what was tried on each function.
void printChecked(StringRef Path, const Checked &File, bool AsJson);

} // namespace dissent

#endif
