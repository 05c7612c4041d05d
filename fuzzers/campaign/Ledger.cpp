//===- Ledger.cpp - A worker's counts -------------------------------------===//

#include "fuzzers/campaign/Ledger.h"

using namespace dissent;

void Ledger::drop(Drop Why, StringRef Detail, size_t Count) {
  Recent["dropped/" + rowOf(Why).Key] += double(Count);
  if (SharedState::Example &First = Shared.Examples[size_t(Why)];
      Count && !First.Taken.exchange(true))
    copy(Detail.split('\n').first.take_front(First.Text.size() - 1),
         First.Text.begin());
}

void Ledger::count(Trial &Run, const Judgement &Result) {
  const Case &C = Run.testCase();
  std::string Family = "families/" + C.Generator + "/";
  double Changed = 0, Wasted = 0;
  std::set<Drop> Reasons;
  for (const FunctionVerdict &F : Result.Functions) {
    ++Recent["verdicts/" + name(F.Result)];
    Changed += F.Changed;
    Recent["search/hostile"] += F.Searched.Hostile;
    Recent["search/solved"] += F.Searched.Solved;
    Recent["search/functions"] += F.Searched.Paths != 0;
    Recent["search/seconds"] += F.Searched.SolverSeconds;
    Wasted += F.Result > Verdict::Agree;
    if (F.Result == Verdict::Agree || F.Result == Verdict::Mismatch)
      for (Feature Ran : F.Ran)
        ++Recent["features/" + name(Ran)];
    for (auto [Why, Detail] : Result.dropped(F)) {
      drop(Why, Detail);
      Reasons.insert(Why);
    }
  }
  double Functions = double(Result.Functions.size());
  for (StringRef Prefix : {StringRef(), StringRef(Family)}) {
    Recent[Prefix + "functions"] += Functions;
    Recent[Prefix + "changed"] += Changed;
  }
  Recent[Family + "wasted"] += Wasted;
  for (auto [By, Given] : Result.Opinions)
    if (By->isEngine() || By->OnHeap != HeapKind::Usual)
      Recent["engines/" + By->Name] +=
          count_if(Result.Functions, [&](const FunctionVerdict &F) {
            const Ruling *Own = Given->about(F.Name);
            return Own && Own->ran();
          });
  Recent["compiled"] += Run.object().empty() ? 0 : Functions;
  Recent["instructions"] += C.IR ? C.IR->getInstructionCount() : 0;
  Recent["unreadable"] += OutputIsUnreadable =
      Reasons.contains(Drop::UnreadableOutput);
  Recent["rejected"] += Reasons.contains(Drop::Refused);
}
