//===- Triage.h - What becomes of a failure ---------------------*- C++ -*-===//
//
// The campaign, check, replay, reduce and the libFuzzer targets share this, and
// differ only in their budget. Most failures are bugs that have been seen
// before, so it asks again after each step whether it may stop.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_TRIAGE_H
#define DISSENT_TRIAGE_TRIAGE_H

#include "triage/Language.h"
#include "triage/identity/BugIndex.h"
#include "triage/store/Store.h"

namespace dissent {

class Investigation;

struct Budget {
  /// By the clock, for blame and reduction.
  double Seconds;
  /// The end of the caller's run. A failure that this cuts off while it still
  /// looks like a known bug is left for the next.
  double Deadline = INFINITY;
  /// Otherwise a new finding is left unfinished: without its cure, its rank and
  /// the other releases.
  bool Finishes = true;
  /// A known cause gets its report too.
  bool AlwaysReports = false;
  /// For llvm-reduce and C-Vise, which zero leaves out.
  unsigned ToolJobs = 0;
  /// For IR that was made from source: reduce that too, and with C-Vise.
  bool ReducesSource = false, SourceGetsCVise = false;
  /// What an earlier reduction of this source had reached.
  const Case *Resumed = nullptr;
  /// Called after each change, with what made it.
  std::function<void(const Case &, StringRef Step)> Progress;
};

struct Admission {
  enum Kind : uint8_t {
    /// A cause that has not been seen.
    New,
    /// One that is accepted, or stored already.
    Known,
    /// Nothing tells it from a stored finding that is as grave, and that nobody
    /// has accepted. A finding of its own would change no verdict.
    Indistinct,
    /// It was cut off, and is still to be examined.
    Deferred,
    Dropped
  } Is;
  /// Good until the next call.
  const Finding *Bug = nullptr;
  bool IsAccepted = false;
  std::optional<Unknown> WhyDropped;
  /// Time ran out before it was as small as it can be.
  bool IsRough = false;
};

class Triage {
public:
  /// Findings go into the folder \p Campaign; without one, they get no files.
  /// For \p SharedFolder, see BugIndex.
  Triage(ArrayRef<Finding> Accepted, Reproducer Reproduce,
         std::string Campaign = "", std::string SharedFolder = "");

  Admission admit(const Language &Lang, const Incident &Given,
                  const Budget &Allowed);
  /// Finishes \p Stored, whose reduced case is that of \p Given.
  /// It is Known if that shows it to be another, which it has then joined. It
  /// is not reduced to the bug that \p Beside cures.
  Admission finish(const Finding &Stored, const Language &Lang,
                   const Incident &Given, Case Original, const Budget &Allowed,
                   const Cure *Beside = nullptr);

  /// Learns of what other processes have stored.
  void refresh();
  auto bugs() const { return Bugs.all(); }

private:
  struct Inquiry;

  BugIndex::Match identify(Inquiry &Job, bool IsReduced);
  BugIndex::Match reduceAndIdentify(Inquiry &Job);
  const Finding *recognize(Inquiry &Job);
  Admission investigate(Inquiry &Job);
  void joinKeyless(const Finding &Keyed, const Compiler &Tools);
  Admission reduceAndStore(Inquiry &Job);
  std::variant<Finding, Unknown> conclude(Inquiry &Job,
                                          const BugIndex::Match &Seen);

  std::string Campaign;
  BugIndex Bugs;
  /// The findings that come with Dissent. They are named, and excuse nothing.
  BugIndex Shipped;
};

} // namespace dissent

#endif
