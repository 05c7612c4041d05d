//===- SchedulerTest.cpp - What a worker does next ------------------------===//

#include "fuzzers/campaign/Scheduler.h"
#include "tests/unit/Testing.h"

using namespace dissent;
using enum Activity;

namespace {
/// A worker whose clock moves only by what its steps are said to take.
struct SimulatedWorker {
  explicit SimulatedWorker(double Seconds, Aim Goal = Aim::AllOfLLVM)
      : Schedule({.Goal = Goal,
                  .Clock = [this] { return Now; },
                  .Deadline = Seconds}) {}

  std::optional<Activity> step() {
    std::optional<Activity> Next = Schedule.next(Work);
    if (Next) {
      double Took = isTriage(*Next) ? TriageStep : 0.02;
      Now += Took;
      Spent[*Next] += Schedule.charge(*Next, Took);
    }
    return Next;
  }
  void runUntil(double Time) {
    while (Now < Time && step())
      continue;
  }
  void give(std::initializer_list<Activity> All) {
    for (Activity A : All)
      Work.add(A);
  }
  double shareOf(bool (*IsWanted)(Activity)) const {
    double Sum = 0;
    for (auto [A, Seconds] : Spent)
      Sum += IsWanted(A) ? Seconds : 0;
    return Sum / Now;
  }

  double Now = 0, TriageStep = 0.3;
  Backlog Work;
  std::map<Activity, double> Spent;
  Scheduler Schedule;
};
} // namespace

TEST(Scheduler, HoldsEndlessTriageToAFifth) {
  for (double Step : {0.05, 0.3, 5.0}) {
    SimulatedWorker Worker(600);
    Worker.TriageStep = Step;
    Worker.give({SinglePasses, Pipelines, Mission, Polly, Examining,
                 SlowFailures, MinorFailures, Finishing});
    Worker.runUntil(INFINITY);
    EXPECT_NEAR(Worker.Now, 600, Step);
    EXPECT_LE(Worker.shareOf(isTriage), 0.2);
    EXPECT_GE(Worker.shareOf(isTriage), 0.12);
  }
}

TEST(Scheduler, StarvesNothingThatHasAShare) {
  SimulatedWorker Worker(600);
  Worker.give({SinglePasses, Pipelines, Mission, Polly, Examining,
               MinorFailures, Finishing});
  Worker.runUntil(60);
  EXPECT_GE(Worker.Spent[Mission], 2);
  EXPECT_GE(Worker.Spent[Polly], 3);
  Worker.runUntil(INFINITY);
  EXPECT_GT(Worker.Spent[MinorFailures], 0);
  EXPECT_GT(Worker.Spent[Examining], Worker.Spent[Finishing]);
}

TEST(Scheduler, ExaminesWhileASlowCureIsPaidOff) {
  SimulatedWorker Worker(600);
  Worker.give({Pipelines, Examining, Finishing});
  Worker.Now += Worker.Schedule.charge(Finishing, 100);
  Worker.runUntil(200);
  EXPECT_GE(Worker.Spent[Examining], 10);
  EXPECT_EQ(Worker.Spent[Finishing], 0);
}

TEST(Scheduler, ExaminesOnWhileThatFindsNewBugs) {
  SimulatedWorker Worker(600);
  Worker.give({Pipelines, Examining});
  Worker.runUntil(10);
  while (Worker.Schedule.next(Worker.Work) != Examining)
    Worker.step();
  for (int Step = 0; Step < 20; ++Step) {
    Worker.Schedule.charge(NewBugs, 1);
    ASSERT_EQ(Worker.Schedule.next(Worker.Work), Examining);
  }
}

TEST(Scheduler, LeavesAnIdleShareToOthers) {
  SimulatedWorker Quiet(60), Finisher(60);
  Quiet.give({Pipelines});
  Quiet.runUntil(INFINITY);
  EXPECT_DOUBLE_EQ(Quiet.shareOf(isFuzzing), 1);

  Finisher.give({Pipelines, Finishing});
  Finisher.runUntil(INFINITY);
  EXPECT_GE(Finisher.shareOf(isTriage), 0.12);
}

TEST(Scheduler, LendsNothingToWhatCannotFailTheRun) {
  SimulatedWorker Worker(60, Aim::Change);
  Worker.give({Pipelines, MinorFailures});
  Worker.runUntil(INFINITY);
  EXPECT_NEAR(Worker.shareOf(isTriage), 0.03, 0.01);
}

TEST(Scheduler, GoesOnUntilItKnowsThatItIsGreen) {
  SimulatedWorker Worker(10);
  Worker.give({Pipelines});
  Worker.runUntil(INFINITY);
  EXPECT_EQ(Worker.step(), std::nullopt);

  Worker.give({Examining, SlowFailures});
  Worker.Work.Unseen = Worker.Work.UnseenSlow = 1;
  EXPECT_EQ(Worker.step(), Examining);
  Worker.Work.Unseen = 0;
  EXPECT_EQ(Worker.step(), SlowFailures);
  // More findings would not change the status.
  Worker.Work.IsRed = true;
  EXPECT_EQ(Worker.step(), std::nullopt);
}

TEST(Scheduler, KeepsTimeAtTheEndForUnseenBuckets) {
  SimulatedWorker Worker(100);
  Worker.give({Pipelines, Examining});
  Worker.runUntil(95);
  Worker.Work.Unseen = 20;
  while (Worker.Now < 100)
    ASSERT_EQ(Worker.step(), Examining);
}

TEST(Scheduler, FuzzesOnceHoweverMuchWaits) {
  SimulatedWorker Worker(1);
  Worker.give({Pipelines, Examining});
  Worker.Work.Unseen = 1000;
  EXPECT_EQ(Worker.step(), Pipelines);
  EXPECT_EQ(Worker.step(), Examining);
}

TEST(Scheduler, DrainsTheQueueWhenNoCaseIsLeft) {
  SimulatedWorker Worker(INFINITY, Aim::Change);
  Worker.give({Examining});
  for (int Step = 0; Step < 100; ++Step)
    ASSERT_EQ(Worker.step(), Examining);
  Worker.Work = {};
  EXPECT_EQ(Worker.step(), std::nullopt);
}

TEST(Scheduler, CountsStepsWhateverTheyTake) {
  auto OrderWith = [](double Seconds) {
    Scheduler Schedule({.Clock = [] { return 0.0; }, .CountsSteps = true});
    Backlog Work;
    for (Activity A : {SinglePasses, Polly, Examining})
      Work.add(A);
    std::vector<Activity> Order;
    while (Order.size() < 500) {
      Order.push_back(*Schedule.next(Work));
      Schedule.charge(Order.back(), Seconds * double(Order.size() % 7));
    }
    return Order;
  };
  EXPECT_EQ(OrderWith(0.001), OrderWith(3));
  EXPECT_THAT(OrderWith(3), testing::Contains(Examining));
}

TEST(Scheduler, LetsTheSolverSpendOnlyWhatItHasEarned) {
  SimulatedWorker Worker(100);
  Worker.give({Pipelines});
  EXPECT_FALSE(Worker.Schedule.canAfford(Solver));
  Worker.runUntil(50);
  ASSERT_TRUE(Worker.Schedule.canAfford(Solver));
  Worker.Schedule.charge(Solver, Worker.Schedule.credit(Solver) + 1);
  EXPECT_FALSE(Worker.Schedule.canAfford(Solver));
}
