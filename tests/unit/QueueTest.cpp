//===- QueueTest.cpp - Failures that wait for triage ----------------------===//

#include "triage/queue/Queue.h"
#include "tests/unit/Testing.h"

using namespace dissent;

namespace {
struct QueueTest : testing::Test {
  QueueTest() { cantFail(makeFolder(Campaign.file("pending"))); }

  /// Each hit is of another case.
  bool hit(Ticket New, bool IsUrgent = false) {
    return Pending.offer(std::move(New), IsUrgent, [&] {
      return parse("define i32 @f() { ret i32 " + utostr(++Hits) + " }");
    });
  }
  void closeAll(bool WereNew) {
    while (!Pending.waiting().empty())
      Pending.close(Ticket(Pending.waiting().front()), WereNew);
  }
  size_t filesIn(StringRef Folder) const {
    return listFolder(Campaign.file(Folder)).size();
  }

  ScratchFolder Campaign;
  std::unique_ptr<BucketTable> Buckets = std::make_unique<BucketTable>();
  Queue Pending{Campaign.path(), *Buckets};
  unsigned Hits = 0;
};
} // namespace

TEST_F(QueueTest, SamplesAKnownBucketEverLessButNeverStops) {
  std::vector<unsigned> Queued;
  for (unsigned Number = 1; Number <= 1024; ++Number) {
    if (hit({.Bucket = 11}))
      Queued.push_back(Number);
    closeAll(/*WereNew=*/false);
  }
  EXPECT_THAT(Queued, testing::ElementsAre(1, 2, 4, 8, 16, 32, 64, 128, 256,
                                           512, 1024));
  EXPECT_EQ(filesIn("excused"), 1U);
  EXPECT_TRUE(hit({.Bucket = 21}));
}

TEST_F(QueueTest, SamplesABucketAfreshOnceItHasHeldANewBug) {
  for (int Number = 0; Number < 100; ++Number)
    hit({.Bucket = 11});
  EXPECT_EQ(filesIn("pending"), 2U);
  closeAll(/*WereNew=*/true);
  EXPECT_TRUE(hit({.Bucket = 11}));
  EXPECT_TRUE(hit({.Bucket = 11}));
}

TEST_F(QueueTest, ARareGroupDoesNotWaitForAllOfAFrequentOne) {
  constexpr uint64_t Frequent = uint64_t(1) << 40, Rare = uint64_t(2) << 40;
  for (uint64_t Number = 0; Number < 50; ++Number)
    hit({.Bucket = Frequent + 4 * Number + 1});
  hit({.Bucket = Rare + 1});
  Pending.close(Ticket(Pending.waiting().front()), /*WasNew=*/false);
  EXPECT_EQ(Pending.waiting().front().Bucket, Rare + 1);
}

TEST_F(QueueTest, TakesMoreOfWhatIsUrgent) {
  for (int Number = 0; Number < 100; ++Number)
    hit({.Bucket = 11}, /*IsUrgent=*/true);
  EXPECT_EQ(filesIn("pending"), 16U);
}

TEST_F(QueueTest, PutsUnseenBucketsFirst) {
  hit({.Bucket = 11});
  closeAll(/*WereNew=*/false);
  hit({.Bucket = 11});
  EXPECT_EQ(Pending.countUndecided(), 0U);
  hit({.Bucket = 21});
  EXPECT_EQ(Pending.countUndecided(), 1U);
  EXPECT_EQ(Pending.waiting().front().Bucket, 21U);
}

TEST_F(QueueTest, LetsNoDoubtfulFailureVouchForAFirmOne) {
  hit({.Bucket = 11, .IsDecisive = false});
  EXPECT_EQ(Pending.countUndecided(), 0U);
  closeAll(/*WereNew=*/false);
  EXPECT_TRUE(hit({.Bucket = 11}));
  EXPECT_EQ(Pending.countUndecided(), 1U);
}

TEST_F(QueueTest, GivesABucketToOneWorker) {
  Queue Other(Campaign.path(), *Buckets);
  hit({.Bucket = 11});
  ASSERT_EQ(Other.waiting().size(), 1U);
  EXPECT_TRUE(Pending.claim(11));
  EXPECT_FALSE(Other.claim(11));
  EXPECT_TRUE(Other.waiting().empty());
  // Until it is closed, the run does not know whether it is green.
  EXPECT_EQ(Other.countUndecided(), 1U);
  Pending.release(11);
  EXPECT_EQ(Other.waiting().size(), 1U);
}

TEST_F(QueueTest, OutlivesItsRun) {
  hit({.Bucket = 11, .IsSlow = true, .Oracle = "opt-guarded"});
  Campaign.write("pending/979-2359.ll", "");
  Campaign.write("pending/notes.txt", "");
  auto Fresh = std::make_unique<BucketTable>();
  Queue Later(Campaign.path(), *Fresh);
  std::vector<Ticket> Left = Later.waiting();
  std::ranges::sort(Left, {}, &Ticket::Path);
  ASSERT_EQ(Left.size(), 2U);
  EXPECT_TRUE(Left[0].IsDecisive && Left[0].Oracle.empty());
  EXPECT_TRUE(Left[1].IsSlow);
  EXPECT_EQ(Left[1].Bucket, 11U);
  EXPECT_EQ(Left[1].Oracle, "opt-guarded");
  EXPECT_EQ(Later.countUndecided(), 2U);
}

TEST_F(QueueTest, KeepsAFewSamplesAndReopensThem) {
  for (int Number = 0; Number < 10; ++Number)
    for (StringRef Name : {"like-gvn-1", "like-gvn-12"})
      Pending.keepSample(Name, [] { return parse(""); });
  EXPECT_EQ(filesIn("excused"), 6U);
  Pending.reopenSamples("like-gvn-1");
  EXPECT_EQ(Pending.countUndecided(), 3U);
}
