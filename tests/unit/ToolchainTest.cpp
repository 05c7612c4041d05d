//===- ToolchainTest.cpp - Dialects, pipelines and child processes --------===//

#include "tests/unit/Testing.h"
#include "toolchain/Compiled.h"
#include "toolchain/Dialect.h"
#include "toolchain/Pipeline.h"

#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace dissent;
using testing::HasSubstr;
using testing::Not;

TEST(Dialect, RespellsWithoutTouchingStrings) {
  Case C = parse(R"ir(@s = constant [14 x i8] c"captures(none)"
    define <2 x i8> @f(ptr captures(none) %p, <2 x i8> %x) {
      %m = alloca i32
      call void @llvm.lifetime.start.p0(ptr %m)
      %r = add <2 x i8> %x, splat (i8 1)
      ret <2 x i8> %r
    })ir");
  DialectText Old = cantFail(writeDialect(*C.IR, 16));
  EXPECT_EQ(Old.Dropped, "");
  for (const char *Part :
       {"c\"captures(none)\"", "ptr nocapture %p", "%x, <i8 1, i8 1>",
        "@llvm.lifetime.start.p0(i64 4, ptr %m)"})
    EXPECT_THAT(Old.Text, HasSubstr(Part));
}

TEST(Dialect, SaysWhatAReleaseCannotExpress) {
  Case C = parse("define i8 @f(i8 %x) {\nicmp samesign ult i8 %x, 1\n"
                 "%r = call i8 @llvm.scmp.i8.i8(i8 %x, i8 0)\nret i8 %r\n}");
  DialectText Old = cantFail(writeDialect(*C.IR, 19));
  EXPECT_EQ(Old.Dropped, "samesign");
  EXPECT_THAT(Old.Text, Not(HasSubstr("samesign")));
  EXPECT_THAT(toString(writeDialect(*C.IR, 16).takeError()),
              HasSubstr("llvm.scmp"));
}

TEST(Dialect, SpellsPipelines) {
  EXPECT_EQ(spellPipeline("function(instcombine),aggressive-instcombine", 19),
            "function(instcombine<no-verify-fixpoint>),aggressive-instcombine");
  EXPECT_EQ(spellPipeline("instcombine", 16), "instcombine");
  EXPECT_THAT(spellPipeline("polly", 19), HasSubstr("polly-codegen"));
}

TEST(Pipeline, AnySelectionKeepsItsAdaptors) {
  StringRef Text = "a,function<x>(b,loop(c,d)),function<x>(e<1;2>)";
  std::vector<PipelineStep> Steps = parsePipeline(Text);
  EXPECT_EQ(printPipeline(Steps), Text);
  EXPECT_EQ(printPipeline(ArrayRef(Steps).slice(3)),
            "function<x>(loop(d)),function<x>(e<1;2>)");
  EXPECT_EQ(Steps.back().name(), "e");
}

TEST(Compiled, TellsBugsFromDeliberateAborts) {
  auto Classify = [](std::string Errors) {
    return classifyCompile(
        {ProcessResult::Signaled, SIGABRT, "", std::move(Errors)});
  };
  EXPECT_EQ(Classify("LLVM ERROR: unable to legalize instruction: %3").How,
            Compiled::Aborted);
  EXPECT_EQ(Classify("warning: this is not supported\nLLVM ERROR: a bug").How,
            Compiled::Crashed);
  EXPECT_EQ(Classify("warning: this is not supported\n").How,
            Compiled::Crashed);
  for (const char *Said :
       {"LLVM ERROR: this is not supported", "LLVM ERROR: out of memory"})
    EXPECT_EQ(classifyCompile({ProcessResult::Signaled, SIGSEGV, "", Said}).How,
              Compiled::Crashed);
  EXPECT_EQ(classifyCompile({ProcessResult::Disturbed, SIGKILL}).How,
            Compiled::Disturbed);
  EXPECT_EQ(Classify("LLVM ERROR: out of memory").How, Compiled::OutOfMemory);
  Compiled One =
      Classify("opt: /a/X.cpp:10: void f(): Assertion `N > 0' failed.\n");
  EXPECT_EQ(One.How, Compiled::Crashed);
  EXPECT_EQ(One.Signature,
            Classify("opt: /b/X.cpp:99: void f(): Assertion `N > 0' failed.\n")
                .Signature);
}

TEST(Process, EnforcesLimits) {
  auto Spin = [] {
    for (volatile bool Going = true; Going;)
      continue;
    return 0;
  };
  EXPECT_EQ(runForked(Spin, {.Seconds = 0.05}).How, ProcessResult::TimedOut);
  EXPECT_EQ(runProgram({"/usr/bin/yes"}, {.OutputBytes = 4096}).How,
            ProcessResult::TooMuchOutput);
  EXPECT_EQ(runProgram({"/no/such/program"}, {}).How, ProcessResult::Disturbed);
  auto Hoard = [] {
    void *volatile Block = std::malloc(size_t(1) << 30);
    return Block ? 0 : 1;
  };
  EXPECT_EQ(runForked(Hoard, {.MemoryBytes = 1 << 28}).Code, 1);
}

TEST(Process, ConfinedCodeCannotWriteFilesForkOrOpenSockets) {
  ScratchFolder Scratch;
  std::string Kept = Scratch.write("kept", "text"), Made = Scratch.file("made");
  ProcessResult Run = runForked(
      [&] {
        confineProcess();
        return int(open(Made.c_str(), O_WRONLY | O_CREAT, 0600) >= 0 ||
                   !unlink(Kept.c_str()) || fork() >= 0 ||
                   socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
      },
      {});
  EXPECT_TRUE(Run.succeeded()) << Run.describe();
  EXPECT_EQ(listFolder(Scratch.path()), std::vector{Kept});
}

TEST(CaseFile, FlagsSurviveQuoting) {
  Flags Words = {"-a=b c", "it's", "$(x)", "back\\slash", "default<O2>"};
  EXPECT_EQ(splitFlags(joinFlags(Words)), Words);
  EXPECT_EQ(
      runProgram({"/bin/sh", "-c", "printf '%s|' " + joinFlags(Words)}, {})
          .Output,
      join(Words, "|") + "|");
}
