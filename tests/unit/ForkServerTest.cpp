//===- ForkServerTest.cpp - One fork for many runs ------------------------===//

#include "toolchain/process/ForkServer.h"
#include "tests/unit/Testing.h"
#include "toolchain/Compiler.h"
#include "toolchain/coverage/Coverage.h"

#include <unistd.h>

using namespace dissent;

static int obey(StringRef Order, const Flags &Arguments, Instrument *) {
  if (Order == "crash")
    std::abort();
  for (volatile bool Spins = Order == "spin"; Spins;)
    continue;
  outs() << getpid() << ' ' << join(Arguments, "|");
  return 0;
}

TEST(ForkServer, ServesUntilItDies) {
  auto Run = [](StringRef Order) {
    return runInForkServer(obey, Order, {"a", "", "b"}, nullptr,
                           {.Seconds = 0.2});
  };
  std::string First = Run("").Output;
  EXPECT_TRUE(StringRef(First).ends_with(" a||b"));
  EXPECT_EQ(Run("").Output, First);
  EXPECT_EQ(Run("crash").How, ProcessResult::Signaled);
  EXPECT_EQ(Run("spin").How, ProcessResult::TimedOut);
  ProcessResult Later = Run("");
  EXPECT_TRUE(Later.succeeded());
  EXPECT_NE(Later.Output, First);
}

static constexpr StringLiteral Adds = R"(
  define void @f(ptr %p) {
    %q = getelementptr i8, ptr %p, i64 4
    %a = load i32, ptr %p
    %b = load i32, ptr %q
    %c = udiv i32 %a, 3
    %d = udiv i32 %b, 5
    store i32 %c, ptr %p
    store i32 %d, ptr %q
    ret void
  })";

TEST(ForkServer, ForgetsOptions) {
  Compiler Fresh = cantFail(Compiler::open({})), Kept = Fresh.withForkServer();
  dissent::Setup Plain{"slp-vectorizer"},
      Eager{"slp-vectorizer", {"-slp-threshold=-999"}};
  Eager.CPU = "x86-64-v3";
  ASSERT_NE(Fresh.optimize(Adds, Plain).Output,
            Fresh.optimize(Adds, Eager).Output);
  for (const dissent::Setup &How : {Plain, Eager, Plain, Eager}) {
    EXPECT_TRUE(Kept.optimize(Adds, How).Output ==
                Fresh.optimize(Adds, How).Output);
    EXPECT_TRUE(Kept.generateCode(Adds, How).Output ==
                Fresh.generateCode(Adds, How).Output);
  }
}

TEST(ForkServer, ReportsEachBlockOnce) {
  Compiler Tools = cantFail(Compiler::open({}));
  Expected<std::unique_ptr<Coverage>> Probe = Coverage::open(Tools);
  if (!Probe)
    GTEST_SKIP() << toString(Probe.takeError());
  auto NewBlocks = [&](const Compiler &With, const char *Passes) {
    EXPECT_TRUE(With.optimize(Adds, {Passes}).succeeded());
    return (*Probe)->takeDiscovery().Blocks.size();
  };
  Compiler Probed = Tools.withForkServer().withCoverage(Probe->get());
  size_t First = NewBlocks(Probed, "instcombine");
  EXPECT_GT(First, 1000U);
  // Hash tables grow differently from run to run, so a few more may turn up.
  EXPECT_LT(NewBlocks(Probed, "instcombine"), First / 20);
  EXPECT_EQ(NewBlocks(Tools.withForkServer(), "gvn"), 0U);
  EXPECT_GT(NewBlocks(Probed, "gvn"), 500U);
}
