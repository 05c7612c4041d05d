//===- BugIndex.h - The known bugs, as they stand on a build ----*- C++ -*-===//
//
// A known finding is its reproducer. This makes the runs that Kinship.h asks
// for, and remembers them.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_IDENTITY_BUGINDEX_H
#define DISSENT_TRIAGE_IDENTITY_BUGINDEX_H

#include "triage/identity/Kinship.h"
#include "triage/locate/Cure.h"

namespace dissent {

/// Loads the reduced case of a finding, and asks its oracle about it.
using Reproducer =
    std::function<Answer(const Finding &, const Compiler &, Case &)>;

struct KnownBug {
  Finding Stored;
  bool IsAccepted = false;
};

class BugIndex {
public:
  struct Match {
    const KnownBug *Same = nullptr;
    /// Without that: the closest that it looks like, and how close.
    const KnownBug *Lookalike = nullptr;
    Kinship Closeness = Kinship::Unrelated;
    /// The cure of either.
    const Cure *By = nullptr;
    /// If it takes several known bugs at once, the key of each.
    SmallVector<CodeSite> Together;

    ArrayRef<CodeSite> keys() const {
      return Together.empty() ? ArrayRef(By->Block) : Together;
    }
  };
  struct Question {
    const Compiler &Tools;
    const Finding &New;
    bool IsReduced, IsRegression;
    /// The failure, ready for cures; null if none can be tried.
    function_ref<CureTrial *()> Trial;
    /// That takes seconds; null if there is none.
    function_ref<const Cure *()> OwnCure;
    /// By the clock, for finding the cure of a known bug again.
    double Deadline;
    /// That is then done only for a bug that looks like it.
    bool IsCursory = false;
    /// Its own cure is to be sought anyway.
    bool Finishes = false;
  };

  /// Processes that give one \p SharedFolder make each run only once.
  BugIndex(Reproducer Reproduce, std::string SharedFolder)
      : Reproduce(std::move(Reproduce)), SharedFolder(std::move(SharedFolder)) {
  }

  /// Adds \p Stored, or replaces what it says of the bug of its id.
  const KnownBug &add(Finding Stored, bool IsAccepted);
  void remove(StringRef Id) { Bugs.erase({false, Id.str()}); }
  /// Among those that are not accepted.
  const KnownBug *findStored(StringRef Id) const;
  auto all() const { return make_second_range(Bugs); }

  Match identify(const Question &Asked);
  /// The ids of the finished findings without a key that are the bug \p Keyed.
  Flags keylessFormsOf(const Finding &Keyed, const Compiler &Tools);

private:
  std::string learn(const Twine &What, const KnownBug &Bug,
                    const Compiler &Tools,
                    function_ref<std::optional<std::string>()> FindOut);
  bool stillFails(const KnownBug &Bug, const Question &Asked);
  void completeRecord(KnownBug &Bug, const Question &Asked);
  std::optional<CureTrial> traceReproducer(const Finding &F,
                                           const Compiler &Tools);
  const Cure *cureOf(const KnownBug &Bug, const Question &Asked);
  const Cure *cureWorthTrying(const KnownBug &Bug, const Question &Asked);
  CureEffect effectOf(const KnownBug &Bug, const Cure &Key,
                      const Question &Asked);

  Reproducer Reproduce;
  std::string SharedFolder;
  /// By whether they are accepted, and by id.
  std::map<std::pair<bool, std::string>, KnownBug> Bugs;
  StringMap<std::string> Learned;
  StringMap<std::optional<Cure>> Cures;
};

} // namespace dissent

#endif
