//===- Search.cpp - Bisecting with three answers --------------------------===//

#include "triage/locate/Search.h"

using namespace dissent;

static constexpr size_t MaxUnknownSteps = 16;

Expected<size_t> dissent::firstFailing(size_t Low, size_t High,
                                       function_ref<Answer(size_t)> Try) {
  std::set<size_t> Skipped;
  std::string Why;
  bool LowPasses = false;
  while (High - Low > 1) {
    std::optional<size_t> Next;
    size_t Middle = Low + (High - Low) / 2;
    // The ends come next: what cannot be judged is usually one long stretch.
    for (size_t Step : {Middle, Low + (Middle - Low) / 2,
                        High - (High - Middle) / 2, Low + 1, High - 1})
      if (!Next && Step > Low && Step < High && !Skipped.contains(Step))
        Next = Step;
    if (!Next || Skipped.size() == MaxUnknownSteps)
      return failure(Why);
    Answer Given = Try(*Next);
    if (const Unknown *Declined = Given.unknown()) {
      Skipped.insert(*Next);
      Why = Declined->Detail;
    } else {
      (Given.passes() ? Low : High) = *Next;
      LowPasses |= Given.passes();
    }
  }
  Answer Start = LowPasses ? Passes() : Try(Low);
  if (const Unknown *Declined = Start.unknown())
    return failure(Declined->Detail);
  return Start.passes() ? High : Low;
}
