//===- Reducer.cpp - Making a generated test small ------------------------===//

#include "languages/fortran/Reducer.h"
#include "generators/fortran/Cases.h"
#include "languages/fortran/Oracles.h"
#include "oracles/Judge.h"

using namespace dissent;

/// Starting Flang and linking cost as much as compiling several small tests, so
/// candidates are tried together: few while many succeed, and more as they
/// fail.
static constexpr size_t FewestAtOnce = 3, MostAtOnce = 24;

/// The index of the first of \p Tests that \p S takes for its case.
static std::optional<size_t> adoptFirst(FailingCase &S,
                                        ArrayRef<fortran::Test> Tests) {
  if (Tests.empty() || S.outOfTime())
    return std::nullopt;
  Case Batch = fortran::makeCase(Tests, S.current().Options);
  if (Tests.size() == 1)
    return S.adopt(std::move(Batch), S.failure().isMiscompile()
                                         ? FailingCase::Related
                                         : FailingCase::Same)
               ? std::optional(0)
               : std::nullopt;
  auto Among = [&](size_t Begin, size_t End) -> std::optional<size_t> {
    std::optional<size_t> Index =
        adoptFirst(S, Tests.slice(Begin, End - Begin));
    return Index ? std::optional(Begin + *Index) : std::nullopt;
  };
  Trial Run(S.tools(), Batch, recheckOptions());
  if (!Run.ask(FlangOracle).whole()->Passed) {
    std::optional<size_t> Index = Among(0, Tests.size() / 2);
    return Index ? Index : Among(Tests.size() / 2, Tests.size());
  }
  if (!S.failure().isMiscompile())
    return std::nullopt;
  for (size_t Index : seq(Tests.size())) {
    const Ruling &Own = *Run.ask(FlangOutputOracle).about(utostr(Index));
    if (Own.Found && Among(Index, Index + 1))
      return Index;
    // These never ran, since an earlier one stopped the program.
    if (!Own.ran())
      return Index ? Among(Index, Tests.size()) : std::nullopt;
  }
  return std::nullopt;
}

void dissent::reduceTest(FailingCase &S) {
  std::vector<fortran::Test> Smaller =
      fortran::smallerTests(fortran::testsOf(S.current()).front());
  // Cuts that have failed are likely to fail again, so go on from the last that
  // worked, and come round to them in the end.
  for (size_t At = 0, Untried = Smaller.size(), Width = FewestAtOnce;
       Untried && !S.outOfTime();) {
    At = At < Smaller.size() ? At : 0;
    ArrayRef<fortran::Test> Next =
        ArrayRef(Smaller).drop_front(At).take_front(std::min(Width, Untried));
    std::optional<size_t> Index = adoptFirst(S, Next);
    At += Index.value_or(Next.size());
    if (!Index) {
      Untried -= Next.size();
      Width = std::min(2 * Width, MostAtOnce);
      continue;
    }
    Smaller = fortran::smallerTests(Next[*Index]);
    Untried = Smaller.size();
    Width = FewestAtOnce;
    S.Progress("tree");
  }
}
