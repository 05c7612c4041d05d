//===- KnownAnswer.cpp - Testing an engine before trusting it -------------===//

#include "oracles/engines/KnownAnswer.h"
#include "program/CaseFile.h"

using namespace dissent;

static constexpr StringLiteral Question = R"(
define i32 @answer(i32 %x) {
  %sum = add i32 %x, 35
  ret i32 %sum
}
!dissent.inputs = !{!0}
!0 = !{!"answer", !{i32 7}, !{}})";

static std::string askQuestion(const Oracle &Engine, const Compiler &Tools,
                               const Triple &Target) {
  Case C = cantFail(parseCase(Question, "known answer", Target.str()));
  C.Options = {.Passes = "verify"};
  Trial Run(Tools, C, {.VetsMismatches = false, .TestsEngines = false});
  ArrayRef<DefinedCall> Calls = Run.reference().front().Calls;
  if (Calls.empty() || Calls[0].Paths[0].Result[0].Bits != 42)
    return "the reference is wrong";
  const Ruling &Own = *Run.ask(Engine).about("answer");
  return Own.Found    ? "in place of 42 it gives: " + Own.Found->Actual +
                            Own.Found->Signature
         : Own.Passed ? ""
                      : Own.WhySkipped->Detail;
}

std::optional<Unknown> dissent::findEngineFault(const Oracle &Engine,
                                                const Compiler &Tools,
                                                const Triple &Target,
                                                bool Again) {
  // A fault of the tested code generator is a finding, so ours stands in for
  // it. Only its JIT has no stand-in.
  Compiler Steady =
      &Engine == &JitOracle
          ? Tools.withoutPlugins().withCoverage(nullptr).withTimeout(60)
          : cantFail(Compiler::open({}));
  static StringMap<std::string> Faults;
  std::string Key = formatv("{0} {1} {2}", Engine.Name, Steady.options().LLVM,
                            Target.getArchName());
  if (Again || !Faults.contains(Key)) {
    std::string Fault = askQuestion(Engine, Steady, Target);
    if (interrupted())
      return Unknown{Drop::OutOfTime, "interrupted"};
    Faults[Key] = Fault;
  }
  if (Faults[Key].empty())
    return std::nullopt;
  // Another LLVM's lli may be a wrapper, which cannot run confined.
  return Unknown{Steady.can(Capability::InProcess) ? Drop::MachineFault
                                                   : Drop::MissingTool,
                 formatv("the {0} engine does not work for {1} here: {2}",
                         Engine.Name, Target.getArchName(), Faults[Key])};
}
