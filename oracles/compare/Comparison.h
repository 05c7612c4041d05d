//===- Comparison.h - One run against one path of the reference -*- C++ -*-===//
//
// Private to compare/. Each group of methods has a file of its own.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_COMPARE_COMPARISON_H
#define DISSENT_ORACLES_COMPARE_COMPARISON_H

#include "interpreter/Outcome.h"
#include "oracles/Verdict.h"

namespace dissent {

/// Each method that gives a bool is false once it has found a difference.
class Comparison {
public:
  Comparison(const Function &F, const Outcome &Source, const Outcome &Target)
      : F(F), Source(Source), Target(Target), Wanted(Source.Path) {}

  Answer run(SolverBudget &Budget);

private:
  /// Where the target has an object of the source's that has no name.
  struct Counterpart {
    const Placement *Object;
    /// What to add to an offset.
    uint64_t Shift;
    /// The latest event that has shown it.
    size_t ShownBy;
  };

  // Refinement.cpp: values, memory and output.
  bool differ(const Twine &Place, std::string Expected, std::string Actual);
  void wantFromUndef(const Lane &Permitted, const Lane &Got);
  bool compareLane(Lane Permitted, const Lane &Got, const Type *Ty,
                   const Twine &Place);
  bool compareResult();
  bool differInNumber(const Contents &A, const Contents &B, uint64_t At,
                      const Twine &Name);
  /// Byte N of \p Permitted is byte N + \p Shift of \p Got.
  bool compareBytes(const Contents &Permitted, const Contents &Got,
                    uint64_t Shift, const Twine &Name);
  bool compareRegion(const Region &Permitted, const Region &Got);
  bool compareMemory();
  bool compareOutput();

  // Events.cpp: calls, volatile accesses, and the objects that they show.
  /// \p Mechanism says how, without names or numbers.
  bool differInEffect(StringRef Mechanism, const Twine &Place,
                      std::string Expected, std::string Actual);
  bool compareObjects(const Lane &Permitted, const Lane &Got,
                      const Twine &Place);
  bool compareViews(ArrayRef<View> Permitted, ArrayRef<View> Got,
                    const Twine &When);
  bool compareCall(const Event &Permitted, const Event &Got,
                   const Twine &Place);
  bool compareAccess(const Event &Permitted, const Event &Got,
                     const Twine &Place);
  bool keepsObjectsApart(const Event &Permitted, const Twine &Place);
  bool compareEvents();
  bool compareQuietCalls();

  // Threads.cpp: what another thread could see.
  bool compareInOrder();
  bool compareTotalOrder();
  bool compareLocation(const Atomic &Permitted, bool Writes);
  bool compareFences();
  bool compareStores();
  bool compareForThreads();

  const Function &F;
  const Outcome &Source, &Target;
  /// What the source's choices must meet to explain the target's free bits.
  std::vector<Constraint> Wanted;
  /// The source's terms, once the uses of undef have added to them.
  std::optional<Terms> WithUses;
  Failure Found;
  /// What could not be compared, if anything.
  std::string Incomparable;
  /// By the serial of the source's object.
  std::map<uint64_t, Counterpart> Counterparts;
  std::set<uint64_t> Revealed;
  size_t EventsSoFar = 0;
};

} // namespace dissent

#endif
