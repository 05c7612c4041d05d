//===- Worker.cpp - One core's share of a campaign ------------------------===//

#include "fuzzers/campaign/Worker.h"
#include "fuzzers/campaign/Examiner.h"
#include "fuzzers/campaign/Fuzzer.h"

#include <malloc.h>

using namespace dissent;

static constexpr double ReportInterval = 0.5;

void dissent::runWorker(const CampaignPlan &Plan, unsigned Index,
                        SharedState &Shared, double Deadline,
                        const std::string &SharedFolder,
                        function_ref<void(const Stats &)> Report) {
  Workbench Bench{Plan, Shared,
                  Scheduler({.Goal = Plan.Purpose,
                             .Clock = wallSeconds,
                             .Deadline = Deadline,
                             .CountsSteps = Plan.Cases.has_value()})};
  if (Plan.HeapShare)
    for (Activity Heap : {Activity::GuardedHeap, Activity::ShuffledHeap})
      Bench.Schedule.setShare(Heap, *Plan.HeapShare);
  Fuzzer Batches(Bench, Index);
  Examiner Failures(Bench, SharedFolder);

  double LastReport = wallSeconds();
  auto Flush = [&] {
    Failures.saveHits();
    Bench.Counts["compiler_seconds"] = std::exchange(compilerSeconds(), 0);
    Report(Bench.Counts.takeRecent());
    LastReport = wallSeconds();
  };
  while (!interrupted()) {
    Backlog Work;
    Batches.addWork(Work);
    Failures.addWork(Work);
    std::optional<Activity> Next = Bench.Schedule.next(Work);
    if (!Next)
      break;
    if (isFuzzing(*Next)) {
      Batches.runBatch(*Next);
    } else {
      Shared.Latest[Index] = {};
      Failures.runStep(*Next);
      // Each fork would copy the tables of what a large case has left free.
      malloc_trim(0);
    }
    // What triage concludes must not be lost with a worker that is killed.
    if (!isFuzzing(*Next) || wallSeconds() - LastReport > ReportInterval)
      Flush();
  }
  Flush();
}
