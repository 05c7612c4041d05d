//===- FuzzTarget.cpp - What each libFuzzer target tests ------------------===//

#include "fuzzers/FuzzTarget.h"
#include "generators/Mutate.h"
#include "generators/Settle.h"
#include "program/CaseFile.h"
#include "triage/Edits.h"

using namespace dissent;

ArrayRef<FuzzTarget> dissent::allFuzzTargets() {
  static const Family *Polyhedral[] = {&ScopFamily};
  static const Family *Others[] = {
      &PeepholeFamily, &FloatFamily, &MemoryFamily, &AddrSpaceFamily,
      &CfgFamily,      &LoopsFamily, &KernelsFamily};
  auto Only = [](bool JudgeOptions::*Oracle) {
    JudgeOptions Options = JudgeOptions::quick();
    if (Oracle)
      Options.*Oracle = true;
    return Options;
  };
  static const FuzzTarget Targets[] = {
      {"opt", Others, {}, Only(nullptr)},
      {"polly", Polyhedral, {}, Only(nullptr)},
      {"codegen", Others, {"verify"}, Only(&JudgeOptions::Native)},
      {"roundtrip", Others, {"verify"}, Only(&JudgeOptions::RoundTrip)},
      {"interpreter",
       Others,
       {.Passes = "verify", .LlcFlags = {"-O0"}},
       Only(&JudgeOptions::Jit),
       /*CoversLLVM=*/false}};
  return Targets;
}

InputCodec::InputCodec(const FuzzTarget &Target, const Toolchain &Tools,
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
  C->Options = Fixed.over(C->Options);
  return std::move(*C);
}

/// \p C after one of the reducer's edits.
static Case shrink(const Case &C, Choices &Random) {
  Observations None;
  Edits Listed;
  for (ArrayRef<Reduction> Table : {removals(), simplifications()})
    for (const Reduction &Kind : Table)
      Kind.List(C, None, Listed);
  Draft D(C);
  if (!Listed.empty())
    Listed[Random.below(Listed.size())](D);
  return D.finish();
}

std::string InputCodec::mutate(StringRef Bytes, size_t MaxSize, uint64_t Seed) {
  enum Step : uint8_t { Shrink, Change, Recompile, Replace };
  Choices Random(Seed);
  Case C = decode(Bytes);
  // -minimize_crash asks for less than it gives.
  switch (Step(Bytes.size() > MaxSize ? 0 : Random.weighted({5, 50, 20, 25}))) {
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
