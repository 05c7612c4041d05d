//===- DriverOracles.cpp - The user's own command -------------------------===//

#include "languages/c/DriverOracles.h"
#include "oracles/engines/InterpreterEngine.h"
#include "oracles/engines/MachineCode.h"
#include "oracles/engines/ProgramBuilds.h"
#include "program/Targets.h"
#include "toolchain/Driver.h"
#include "toolchain/Emulation.h"
#include "toolchain/Frontend.h"

using namespace llvm;
using namespace dissent;

static Opinion judgeDriverIR(Trial &Run) {
  const Case &C = Run.testCase();
  if (!isLeftToDriver(C))
    return {};
  if (std::optional<Unknown> Why = Run.needSource())
    return *Why;
  std::unique_ptr<Module> Optimized;
  Compiled Made = Run.compile([&](const Compiler &With) {
    return lowerSource(With, C, /*Optimized=*/true, *C.Context, Optimized);
  });
  if (!Made.succeeded())
    return Run.judgeRun(Made, Stage::Opt);
  if (promisedVectorBits(*Optimized, C.Options) && usesVScale(*Optimized))
    return Unknown{Drop::NotModelled, "the target's vectors do not have the "
                                      "length that the interpreter models"};
  MutableArrayRef<ReferenceFunction> Entries = Run.reference();
  ScopedTimer Timer(Run.costs().Interpret);
  return interpretOptimized(*Optimized, Entries, Run.options().Limits,
                            [&](const ReferenceFunction &Entry) {
                              return C.hasMain() || Entry.InputsWereRecorded
                                         ? SearchLimits()
                                         : Run.options().Searches;
                            });
}

static bool flushesDenormals(Flags Driver, const Case &C) {
  append_range(Driver, Flags{"-x", "c", "-"});
  std::optional<std::vector<Flags>> Jobs =
      expectedToOptional(askDriver(Driver, {}));
  return Jobs &&
         any_of(
             Jobs->back(),
             [](StringRef Word) { return Word.ends_with("crtfastmath.o"); }) &&
         any_of(*C.IR, [](const Function &F) {
           return any_of(instructions(F), IsaPred<FPMathOperator>);
         });
}

static Opinion judgeDriver(Trial &Run) {
  const Case &C = Run.testCase();
  const Compiler &Tools = Run.compiler();
  // Whoever names only passes has no command of the driver in mind.
  if (C.Source.empty() || isRawInvocation(C.Options) ||
      (!C.Options.Passes.empty() && C.Options.DriverFlags.empty()))
    return {};
  if (Tools.tool("clang").empty())
    return Unknown{Drop::MissingTool, Tools.binFolder() + " has no clang"};
  auto &Code = Run.shared<MachineCode>();
  if (std::optional<Unknown> Why = Code.whyNot(NativeOracle))
    return *Why;

  Flags Driver = usersBuild(Tools, C, Code.libraries()),
        Objects = Code.objects();
  if (isHost(Run.source().getTargetTriple()))
    append_range(Objects, linkArguments(Run.source().getTargetTriple(),
                                        Code.libraries()));
  Compiled Made = Run.compile([&](const Compiler &With) {
    return buildSource(With, C, Driver, Objects, Code.folder().file("program"));
  });
  if (Made.How == Compiled::Rejected)
    return Unknown{Drop::LinkError,
                   "the driver makes no program: " + Made.Signature};
  if (!Made.succeeded())
    return Run.judgeRun(Made,
                        StringRef(Made.Diagnostic).contains("Running pass '")
                            ? Stage::Codegen
                            : Stage::Opt);

  ScopedTimer Timer(Run.costs().Execute);
  Opinion Given = Code.compare(Code.launch(), NativeOracle);
  if (any_of(make_second_range(Given.Rulings),
             [](const Ruling &Own) { return Own.Found.has_value(); }) &&
      flushesDenormals(Driver, C))
    return Unknown{Drop::NotModelled,
                   "its start-up code flushes denormals to zero"};
  for (auto &[Name, Own] : Given.Rulings)
    if (const Ruling *Earlier =
            Own.Found ? Run.ask(DriverIROracle).about(Name) : nullptr;
        Earlier && Earlier->Found)
      Own.Found->Where = Stage::Opt;
  return Given;
}

const Oracle dissent::DriverIROracle{
    .Name = "driver-ir",
    .Where = Stage::Opt,
    .Judge = judgeDriverIR,
    .Evidence = "interpreting the IR that Clang has optimized",
    .Percent = 0,
    .Tool = "clang",
    .NeedsSource = true};

const Oracle dissent::DriverOracle{
    .Name = "driver",
    .Where = Stage::Codegen,
    .Judge = judgeDriver,
    .Evidence = "running the program that Clang has built",
    .Needs = &CodegenOracle,
    .Percent = 0,
    .Tool = "clang",
    .NeedsSource = true};
