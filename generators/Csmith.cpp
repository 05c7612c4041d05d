//===- Csmith.cpp - C programs from Csmith --------------------------------===//

#include "generators/Csmith.h"
#include "interpreter/Interpreter.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"

using namespace dissent;

static constexpr unsigned MaxTries = 10;
static constexpr uint64_t StepLimit = 2'000'000;

bool dissent::haveCsmith(const Compiler &Tools) {
  return !csmithIncludeFolder().empty() && !findClang(Tools).empty();
}

static Flags csmithCommand(Choices &Random) {
  Flags Command = {findProgram(StringRef("csmith")), "--quiet", "--concise",
                   "--no-argc"};
  auto Number = [&](const char *Name, int64_t Low, int64_t High) {
    append_range(Command, Flags{Name, itostr(Random.between(Low, High))});
  };
  Number("--seed", 1, INT32_MAX);
  Number("--max-funcs", 2, 8);
  Number("--max-block-depth", 2, 4);
  Number("--max-expr-complexity", 3, 10);
  Number("--max-array-len-per-dim", 2, 8);
  for (StringRef Name :
       {"arrays", "bitfields", "comma-operators", "consts", "divs", "jumps",
        "longlong", "packed-struct", "pointers", "structs", "unions",
        "volatiles", "inline-function"})
    Command.push_back((Random.chance(75) ? "--" : "--no-") + Name.str());
  return Command;
}

Expected<Case> dissent::caseOfSource(const Compiler &Tools, StringRef Format,
                                     std::string Text, const Setup &How) {
  Case C;
  C.Format = &formatNamed(Format);
  C.Source = std::move(Text);
  C.Options = How;
  if (Error E =
          How.DriverFlags.empty() ? Error::success() : followDriver(Tools, C))
    return E;
  // A program that Clang fails on is a finding for the judge to make.
  Compiled Front = runFrontend(Tools, C);
  if (Front.succeeded() || Front.failed() || Front.How == Compiled::Aborted)
    return C;
  return failure(Front.Signature);
}

std::optional<Case> dissent::generateCsmith(const Compiler &Tools,
                                            const Setup &How, Choices &Random) {
  ScratchFolder Scratch; // Csmith writes platform.info where it runs.
  for (unsigned Try = 0; Try < MaxTries && !interrupted(); ++Try) {
    ProcessResult Run =
        runProgram(csmithCommand(Random), {.Folder = Scratch.path()});
    if (!Run.succeeded())
      continue;
    std::optional<Case> C =
        expectedToOptional(caseOfSource(Tools, "c", Run.Output, How));
    if (C && (!C->IR || (C->hasMain() &&
                         Interpreter(*C->IR, Mode::Reference)
                             .run(*C->IR->getFunction("main"), {}, {StepLimit})
                             .finished())))
      return C;
  }
  return std::nullopt;
}
