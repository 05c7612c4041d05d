//===- Triage.h - What becomes of a failure ---------------------*- C++ -*-===//
//
// The campaign, check, replay, reduce, merge and the libFuzzer targets share
// this one policy, and differ only in their budget. Most failures are bugs that
// have been seen before, so it tells those from new ones as cheaply as it can.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_TRIAGE_H
#define DISSENT_TRIAGE_TRIAGE_H

#include "program/Choices.h"
#include "triage/Language.h"
#include "triage/cause/KnownBugs.h"
#include "triage/store/Store.h"

namespace dissent {

class Investigation;

struct Budget {
  /// By the clock, for blame and reduction.
  double Seconds;
  /// While triage has had less than this share of the process's time, it
  /// reduces a sample of the failures that look known but that no known cure
  /// accounts for. It skips the rest. At 1 it reduces all.
  double RepeatShare = 1;
  /// Past this time, a failure that is half reduced waits in pending/.
  double Deadline = INFINITY;
  /// It waits there at once.
  bool MustWait = false;
  /// For llvm-reduce and C-Vise, which zero leaves out.
  unsigned ToolJobs = 0;
  /// For IR that was made from source: reduce that too, and with C-Vise.
  bool ReducesSource = false, SourceGetsCVise = false;
  /// What an earlier reduction of this source had reached.
  const Case *Resumed = nullptr;
  /// A known cause gets its report too.
  bool AlwaysReports = false;
  /// Called after each change, with what made it.
  std::function<void(const Case &, StringRef Step)> Progress;
};

struct Admission {
  enum Kind : uint8_t {
    /// A cause that has not been seen.
    New,
    /// One that is accepted, or stored already.
    Known,
    /// It waits in pending/.
    Deferred,
    Dropped
  } Is;
  /// The finding; without one, what the failure looked like, if anything.
  const Finding *Bug = nullptr;
  bool IsAccepted = false;
  std::optional<Unknown> WhyDropped;
  /// Time ran out before it was as small as it can be.
  bool IsRough = false;
};

class Triage {
public:
  /// Findings go into the folder \p Campaign; without one, they get no files.
  Triage(ArrayRef<Finding> Accepted, Reproducer Reproduce,
         std::string Campaign = "");

  /// \p Found is a failure of \p Tools. If a \p Baseline is given, a new
  /// finding says how it relates to that; \p Reversed, if \p Tools is the older
  /// one.
  Admission admit(const Language &Lang, const Compiler &Tools, const Case &C,
                  const Failure &Found, const Budget &Allowed,
                  const Compiler *Baseline = nullptr, bool Reversed = false);

  /// Writes the hits that have been counted since the last call.
  void saveHits();
  /// Each finding, accepted or stored, that has been learned of.
  auto findings() const {
    return map_range(Bugs.all(), std::mem_fn(&KnownBug::Stored));
  }

private:
  struct Inquiry;

  bool refresh();
  Admission admit(Finding Reduced);
  /// \p Excused, if given, is the case of the failure.
  Admission hit(KnownBug &Bug, const Case *Excused = nullptr);
  bool reducesLookalike(const KnownBugs::Match &Seen, const Budget &Allowed);
  std::string keepPending(const Case &C) const;
  Admission investigate(Inquiry &Job);
  Admission identify(Inquiry &Job);
  Admission conclude(Inquiry &Job, KnownBug *Same, KnownBug *Lookalike);

  std::string Campaign;
  KnownBugs Bugs;
  /// The bug without a cure that each compiler failure's signature has led to.
  StringMap<KnownBug *> BySignature;
  double StartSeconds = cpuSeconds(), TriageSeconds = 0;
  Choices Random{0};
};

} // namespace dissent

#endif
