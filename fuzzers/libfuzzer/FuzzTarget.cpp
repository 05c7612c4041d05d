//===- FuzzTarget.cpp - What each libFuzzer target tests ------------------===//

#include "fuzzers/libfuzzer/FuzzTarget.h"
#include "generators/Mutate.h"
#include "generators/Settle.h"
#include "program/CaseFile.h"
#include "toolchain/RecordedOptions.h"
#include "triage/reduce/Edits.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

ArrayRef<FuzzTarget> dissent::allFuzzTargets() {
  static const Family *Polyhedral[] = {&ScopFamily};
  static const auto Others = filter_to_vector(
      allFamilies(), [](const Family *Kind) { return !Kind->isForPolly(); });
  auto With = [](Oracles Asks) {
    Asks.insert(Asks.begin(), &InterpreterOracle);
    return JudgeOptions::quick(std::move(Asks));
  };
  static const FuzzTarget Targets[] = {
      {"opt", Others, {}, With({&AnalysisOracle}), true, &GuardedOptOracle},
      {"polly", Polyhedral, {}, With({})},
      {"codegen",
       Others,
       {"verify"},
       With({&NativeOracle}),
       true,
       &GuardedLlcOracle},
      {"roundtrip", Others, {"verify"}, With({&TextOracle, &BitcodeOracle})},
      {"interpreter",
       Others,
       {.Passes = "verify", .LlcFlags = {"-O0"}},
       With({&JitOracle}),
       /*CoversLLVM=*/false}};
  return Targets;
}

InputCodec::InputCodec(const FuzzTarget &Target, const Compiler &Tools,
                       const Setup &Given)
    : Target(Target), Fixed(Given.over(Target.Fixed)),
      Source(Tools, Fixed, Tools.release()) {}

Case InputCodec::generate(Choices &Random) {
  Case C = Source.fromFamily(*Random.pick(Target.Families), Random, 1);
  // They would make up most of an input, and are chosen alike each time.
  C.Inputs.clear();
  return C;
}

Case InputCodec::decode(StringRef Bytes) {
  // The bitcode reader is not safe on damaged input, which is not our subject.
  std::optional<Case> C = Bytes.contains("define ") && !Bytes.contains('\0')
                              ? expectedToOptional(parseCase(Bytes, "input"))
                              : std::nullopt;
  if (!C || C->entries().empty()) {
    Choices Random(arrayRefFromStringRef(Bytes));
    return generate(Random);
  }
  if (Error E = combineSetups(Fixed, C->Options, Source.compiler())
                    .moveInto(C->Options)) {
    errs() << "Leaving out an input's options: " << toString(std::move(E))
           << '\n';
    C->Options = Fixed;
  }
  // A mutant of it is no longer what a front end made.
  C->FromFrontend = false;
  return std::move(*C);
}

/// \p C after one of the reducer's edits.
static Case shrink(const Case &C, Choices &Random) {
  Observations None;
  Edits Listed;
  for (ArrayRef<Reduction> Table : {removals(), simplifications()})
    for (const Reduction &Kind : Table)
      Kind.List(C, None, Listed);
  CaseEditor D(C);
  if (!Listed.empty())
    Listed[Random.below(Listed.size())](D);
  return D.finish();
}

std::string InputCodec::mutate(StringRef Bytes, size_t MaxSize, uint64_t Seed) {
  enum Step : uint8_t { Shrink, Change, Recompile, Replace };
  Choices Random(Seed);
  Case C = decode(Bytes);
  // -minimize_crash asks for less than it gives.
  switch (
      Bytes.size() > MaxSize
          ? Shrink
          : Random.pickWeighted<Step>(
                {{Shrink, 5}, {Change, 50}, {Recompile, 20}, {Replace, 25}})) {
  case Shrink:
    C = shrink(C, Random);
    break;
  case Change:
    dissent::mutate(C, Random);
    settle(C, Random);
    C.Inputs.clear();
    break;
  case Recompile:
    Source.chooseSetup(C, Random);
    break;
  case Replace:
    C = generate(Random);
    break;
  }
  if (!verifierComplaint(*C.IR).empty() || C.entries().empty())
    return "";
  std::string Text = printCase(C);
  return Text.size() <= MaxSize ? Text : "";
}
