//===- Units.cpp - One source, built as two files -------------------------===//

#include "languages/c/Units.h"
#include "oracles/engines/ProgramBuilds.h"
#include "program/CaseFile.h"
#include "program/Targets.h"
#include "toolchain/Frontend.h"

using namespace llvm;
using namespace dissent;

static constexpr StringLiteral Macro = "DISSENT_UNIT";

namespace {
struct Split {
  const Oracle *For;
  /// A failure keeps this as its pass.
  StringLiteral Name;
  /// What Clang gets for each unit; null where GCC compiles it.
  std::array<const char *, 2> Options;
};
} // namespace

static constexpr const char *Plain = "-O0",
                            *Full =
                                "-O2 -flto -fuse-ld=lld -fvisibility=hidden "
                                "-fwhole-program-vtables",
                            *Thin =
                                "-O2 -flto=thin -fuse-ld=lld "
                                "-fvisibility=hidden -fwhole-program-vtables",
                            *Pruned = "-O3 -flto -fuse-ld=lld "
                                      "-fvisibility=hidden "
                                      "-fstrict-vtable-pointers "
                                      "-fvirtual-function-elimination";

static constexpr Split Splits[] = {
    {&LtoOracle, "full LTO", {Full, Full}},
    {&LtoOracle, "ThinLTO", {Thin, Thin}},
    {&LtoOracle, "virtual function elimination", {Pruned, Pruned}},
    {&MixedOracle, "a call of GCC's code", {Plain, nullptr}},
    {&MixedOracle, "a call from GCC's code", {nullptr, Plain}}};

/// With either compiler alone, these show that the split itself is harmless.
static constexpr Split ByClang = {nullptr, "", {Plain, Plain}},
                       ByGcc = {nullptr, "", {nullptr, nullptr}};

static Flags argumentsFor(const Split &How, unsigned Unit) {
  const char *Options = How.Options[Unit - 1];
  Flags Words = splitFlags(Options ? Options : Plain);
  append_range(Words, Flags{"-w", ("-D" + Macro + "=" + Twine(Unit)).str()});
  if (Unit == 2)
    Words.emplace_back("-c");
  return Words;
}

static ProgramBuilds::Built build(Trial &Run, const Split &How) {
  const Compiler &Tools = Run.compiler();
  auto New = std::make_unique<ProgramBuilds::Build>();
  std::string Object = New->Folder.file("second.o");
  for (unsigned Unit : {2, 1}) {
    bool IsClang = How.Options[Unit - 1];
    Flags Driver = argumentsFor(How, Unit);
    Driver.insert(Driver.begin(),
                  IsClang ? findClang(Tools) : findProgram(StringRef("gcc")));
    for (const std::string &Plugin : Tools.options().Plugins)
      if (IsClang && How.For)
        Driver.push_back("-fpass-plugin=" + Plugin);
    New->Made = buildSource(Tools, Run.testCase(), Driver,
                            Unit == 1 ? Flags{Object} : Flags(),
                            Unit == 1 ? New->Folder.file("program") : Object);
    if (!New->Made.succeeded())
      break;
  }
  return New;
}

static Answer trySplit(Trial &Run, const Split &How) {
  auto &Made = Run.shared<ProgramBuilds>();
  ProgramBuilds::Built Program = build(Run, How);
  if (Program->Made.failed() && How.For == &LtoOracle) {
    Answer Crash = Run.judgeRun(Program->Made, Stage::Codegen);
    if (Failure *Found = Crash.failure())
      Found->Pass = How.Name;
    return Crash;
  }
  std::optional<ProcessResult> Got = Made.run(Program);
  if (!Got)
    return Unknown{Drop::LinkError,
                   "its two units make no program: " + Program->Made.Signature};
  if (Got->succeeded())
    return Passes();
  auto IsRight = [&](const Split &Control) {
    std::optional<ProcessResult> Own = Made.run(build(Run, Control));
    return Own && Own->succeeded();
  };
  std::optional<Failure> Found = compareRuns(Made.plainRun(), *Got);
  if (!Found || Got->How == ProcessResult::Disturbed || !IsRight(ByClang) ||
      (How.For == &MixedOracle && !IsRight(ByGcc)))
    return Unknown{Drop::NotModelled,
                   "as two units, it fails with one compiler at -O0 too"};
  if (const auto &Objection = Made.askSanitizers())
    return Unknown{Drop::NotModelled, Objection->Why};
  Found->Pass = How.Name;
  if (How.For == &MixedOracle) {
    Found->Doubt = "each compiler agrees with itself, and it may be GCC that "
                   "departs from the ABI";
    Found->DoubtKey = "open_in_source";
  }
  return *Found;
}

static Opinion judgeUnits(Trial &Run, const Oracle &Asked) {
  const Case &C = Run.testCase();
  if (!StringRef(C.Source).contains(Macro) || !C.Companions.empty() ||
      Run.needSource() || !C.hasMain() || !isHost(C.IR->getTargetTriple()) ||
      Run.compiler().tool("clang").empty() ||
      Run.reference().front().Standing.Result != Verdict::Agree)
    return {};
  if (!C.Options.DriverFlags.empty())
    return Unknown{Drop::NotModelled,
                   "two units are built only with options of their own"};
  // A campaign has no time for LTO where there is no call for it to bind.
  if (&Asked == &LtoOracle && !C.Generator.empty() &&
      none_of(C.IR->globals(), [](const GlobalVariable &Each) {
        return Each.getName().starts_with("_ZTV");
      }))
    return {};
  // The linker is a part of the compiler then, so it must be the tested one.
  if (&Asked == &LtoOracle && Run.compiler().tool("ld.lld").empty())
    return Unknown{Drop::MissingTool,
                   Run.compiler().binFolder() + " has no ld.lld"};
  ScopedTimer Timer(Run.costs().Execute);
  auto &Made = Run.shared<ProgramBuilds>();
  if (Made.needPlainRun() || !Made.plainRun().succeeded())
    return {};
  Opinion Given;
  Ruling &Own = Given.Rulings["main"];
  for (const Split &How : Splits)
    if (How.For == &Asked && !Own.Found)
      Own.add(trySplit(Run, How));
  return Given;
}

Flags dissent::commandsForUnits(const Failure &Found, StringRef Clang,
                                StringRef File) {
  const Split *How = find_if(Splits, [&](const Split &Each) {
    return Each.For == Found.By && Each.Name == Found.Pass;
  });
  Flags Lines;
  for (unsigned Unit : {2, 1})
    if (How != std::end(Splits))
      Lines.push_back(
          ((How->Options[Unit - 1] ? Clang : "gcc") + " " +
           joinFlags(argumentsFor(*How, Unit)) + " " + File +
           (Unit == 1 ? " second.o -lstdc++ -lm -o program" : " -o second.o"))
              .str());
  return Lines;
}

const Oracle dissent::LtoOracle{
    .Name = "lto",
    .Where = Stage::Codegen,
    .Judge = [](Trial &Run) { return judgeUnits(Run, LtoOracle); },
    .Tool = "clang",
    .NeedsSource = true};

const Oracle dissent::MixedOracle{
    .Name = "mixed",
    .Where = Stage::Codegen,
    .Judge = [](Trial &Run) { return judgeUnits(Run, MixedOracle); },
    .Tool = "clang",
    .NeedsSource = true};
