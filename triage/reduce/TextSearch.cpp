//===- TextSearch.cpp - Trying smaller sources ----------------------------===//

#include "triage/reduce/TextSearch.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace dissent;

/// Saving costs one more try.
static constexpr double SaveSeconds = 4;

bool TextSearch::stillFails(const std::string &Candidate) {
  return S.recheck(S.current().withSource(Candidate)).failure() &&
         Lang.isStillValid(S.current().withSource(Candidate), Original,
                           S.failure(), S.tools());
}

void TextSearch::save() {
  if (Text != S.current().Source && S.adopt(S.current().withSource(Text)))
    S.Progress(LastStep);
  Saved = wallSeconds();
}

std::optional<size_t> TextSearch::adoptFirst(ArrayRef<std::string> Candidates,
                                             StringRef Step) {
  for (size_t Next = 0; Next < Candidates.size() && !outOfTime();) {
    SmallVector<size_t> Batch;
    for (; Next < Candidates.size() && Batch.size() < Jobs; ++Next)
      if (!Candidates[Next].empty() &&
          !Refused.contains(xxh3_64bits(Candidates[Next])))
        Batch.push_back(Next);
    double Start = wallSeconds();
    std::vector<ProcessResult> Tries = runForks(
        Batch.size(),
        [&](size_t Number) { return !stillFails(Candidates[Batch[Number]]); },
        {.Seconds = S.tools().options().Timeout,
         .ClockSeconds = std::max(S.secondsLeft(), 0.1)});
    Slowest = std::min(wallSeconds() - Start, SaveSeconds);
    for (auto [Index, Try] : zip(Batch, Tries)) {
      if (!Try.succeeded()) {
        Refused.insert(xxh3_64bits(Candidates[Index]));
        continue;
      }
      Text = Candidates[Index];
      LastStep = Step;
      if (wallSeconds() > Saved + SaveSeconds)
        save();
      return Index;
    }
  }
  return std::nullopt;
}

bool TextSearch::apply(Cuts &All, size_t Run, StringRef Step) {
  // A run doubles after a success and halves after a failure. The further jobs
  // try what would follow failures.
  bool Changed = false;
  for (size_t Next = 0; !outOfTime();) {
    std::vector<std::vector<size_t>> Runs;
    Flags Candidates;
    while (Runs.size() < Jobs) {
      std::vector<size_t> Chosen;
      for (size_t Index = Next;
           Index < All.size() && Chosen.size() < std::max<size_t>(Run, 1);
           ++Index)
        if (!All.isGone(Index))
          Chosen.push_back(Index);
      if (Chosen.empty())
        break;
      Run = Chosen.size() / 2;
      Next = Run ? Chosen.front() : Chosen.front() + 1;
      Candidates.push_back(All.without(Chosen));
      Runs.push_back(std::move(Chosen));
    }
    if (Runs.empty())
      break;
    if (std::optional<size_t> Winner = adoptFirst(Candidates, Step)) {
      All.keepOut(Runs[*Winner]);
      Next = Runs[*Winner].back() + 1;
      Run = 2 * Runs[*Winner].size();
      Changed = true;
    }
  }
  return Changed;
}
