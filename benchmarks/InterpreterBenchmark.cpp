//===- InterpreterBenchmark.cpp - The reference against lli ---------------===//
//
// Both run the same loop of integer operations, loads and stores, at two sizes.
// Each run is a process of its own, so its peak memory can be read too.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Interpreter.h"
#include "program/CaseFile.h"
#include "toolchain/process/Process.h"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

using namespace dissent;

static std::string loopProgram(int64_t Iterations) {
  return formatv(R"(
    @table = global [256 x i32] zeroinitializer
    define i32 @main() {{
    entry:
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
      %index = and i32 %hash, 255
      %slot = getelementptr inbounds [256 x i32], ptr @table, i32 0, i32 %index
      %old = load i32, ptr %slot
      %sum = add i32 %old, %i
      store i32 %sum, ptr %slot
      %scaled = mul i32 %hash, 31
      %high = lshr i32 %sum, 3
      %mixed = xor i32 %scaled, %high
      %next = add nuw nsw i32 %i, 1
      %more = icmp ult i32 %next, {0}
      br i1 %more, label %loop, label %done
    done:
      ret i32 0
    })",
                 Iterations);
}

static void reference(benchmark::State &State) {
  Case C = cantFail(parseCase(loopProgram(State.range()), "loop"));
  auto Run = [&] {
    Outcome Result = Interpreter(*C.IR, Mode::Reference)
                         .run(*C.IR->getFunction("main"), {}, {});
    rusage Usage = {};
    getrusage(RUSAGE_SELF, &Usage);
    outs() << Usage.ru_maxrss;
    return int(!Result.finished());
  };
  for ([[maybe_unused]] auto Iteration : State) {
    ProcessResult Result = runForked(Run, {});
    if (!Result.succeeded() ||
        !to_float(Result.Output, State.counters["peak_kB"].value))
      State.SkipWithError("the reference run failed");
  }
}

static void lli(benchmark::State &State) {
  for ([[maybe_unused]] auto Iteration : State)
    if (!runProgram({DISSENT_LLVM_BIN "/lli", "-force-interpreter"}, {},
                    loopProgram(State.range()))
             .succeeded())
      State.SkipWithError("lli failed");
}

BENCHMARK(reference)->Arg(500'000)->Arg(5'000'000)->UseRealTime()->Unit(
    benchmark::kMillisecond);
BENCHMARK(lli)->Arg(500'000)->Arg(5'000'000)->UseRealTime()->Unit(
    benchmark::kMillisecond);
