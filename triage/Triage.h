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
#include "triage/store/Store.h"

namespace dissent {

class Investigation;

struct Budget {
  /// By the clock, for blame and reduction.
  double Seconds;
  /// While triage has had less than this share of the process's time, it
  /// reduces a sample of the failures that look known. At 1 it reduces all.
  double RepeatShare = 1;
  /// Past this time, a failure that is half reduced waits in pending/.
  double Deadline = INFINITY;
  /// It waits there at once.
  bool MustWait = false;
  /// For llvm-reduce and C-Vise, which zero leaves out.
  unsigned ToolJobs = 0;
  bool ReducesSource = false;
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
  /// The finding; for one that was dropped, what it looked like, if anything.
  const Finding *Bug = nullptr;
  bool IsAccepted = false;
  std::optional<Unknown> WhyDropped;
  /// Time ran out before it was as small as it can be.
  bool IsRough = false;
};

class Triage {
public:
  /// Findings go into the folder \p Campaign; without one, they get no files.
  Triage(ArrayRef<Finding> Accepted, std::string Campaign = "");

  /// \p Found is a failure of \p Tools. If a \p Baseline is given, a new
  /// finding says how it relates to that; \p Reversed, if \p Tools is the older
  /// one.
  Admission admit(const Language &Lang, const Compiler &Tools, const Case &C,
                  const Failure &Found, const Budget &Allowed,
                  const Compiler *Baseline = nullptr, bool Reversed = false);
  /// For one that has been reduced elsewhere.
  Admission admit(Finding Reduced);

  /// Writes the hits that have been counted since the last call.
  void saveHits();
  /// Each finding, accepted or stored, that has been learned of.
  auto findings() const {
    return map_range(make_second_range(Bugs), std::mem_fn(&KnownBug::Stored));
  }

private:
  struct KnownBug {
    Finding Stored;
    bool Accepted = false;
    /// Hits that are not in the store yet, and failures that looked like it.
    uint64_t Unsaved = 0, Lookalikes = 0;
  };

  void refresh();
  KnownBug *findBug(const Failure &Found,
                    function_ref<bool(const Cause &)> Fits);
  Admission hit(KnownBug &Bug);
  bool reducesLookalike(KnownBug &Bug, const Budget &Allowed);
  std::string keepPending(const Case &C) const;
  Admission investigate(Investigation &Work, const Failure &Found,
                        const Budget &Allowed, const Compiler *Baseline,
                        bool Reversed);
  Admission conclude(Investigation &Work, const Compiler *Baseline,
                     bool Reversed);

  std::string Campaign;
  std::map<std::string, KnownBug> Bugs;
  /// The bug that each compiler failure's signature has led to.
  StringMap<std::string> BySignature;
  double StartSeconds = cpuSeconds(), TriageSeconds = 0;
  Choices Random{0};
};

} // namespace dissent

#endif
