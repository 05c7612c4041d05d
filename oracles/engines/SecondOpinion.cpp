//===- SecondOpinion.cpp - Does GCC read the source as Clang does? --------===//
//
// The reference runs Clang's IR, so it shares any fault of Clang's lowering.
//
//===----------------------------------------------------------------------===//

#include "oracles/engines/Builds.h"
#include "oracles/engines/ProgramBuilds.h"
#include "program/Targets.h"
#include "toolchain/Portability.h"

using namespace dissent;

/// Types without one layout or one rounding, what shows a type or a layout, and
/// what happens at a time of the compiler's choosing.
static constexpr StringLiteral LeftToCompiler =
    "_Float __fp16 __bf16 _BitInt complex _Complex _Atomic packed aligned "
    "vector_ pragma "
    "asm typeid _Generic alignof _Alignof types_compatible __LINE__ "
    "__COUNTER__ "
    "thread_local _Thread_local __thread";

/// Why the language may allow both results, or "".
static std::string findDoubt(Trial &Run, ProgramBuilds &Made) {
  const Case &C = Run.testCase();
  if (std::string Open = findOpenExpression(Run.compiler(), C); !Open.empty())
    return Open;
  if (std::string Option = Made.optionWithoutGcc(); !Option.empty())
    return "GCC is not given " + Option;
  if (StringRef Word = findInSource(Run.compiler(), C, LeftToCompiler);
      !Word.empty())
    return "what `" + Word.str() + "` comes to is partly left to the compiler";
  if (const GlobalVariable *List = C.IR->getNamedGlobal("llvm.global_ctors");
      List && List->getValueType()->getArrayNumElements() > 1)
    return "the order in which its globals are initialized is left open";
  Flags Stricter = {"-fno-elide-constructors", "-fno-builtin",
                    "-ffp-contract=off"};
  if (std::optional<ProcessResult> Ours = Made.run(Made.unoptimized(Stricter)),
      Theirs = Made.run(Made.withGcc(Stricter));
      Ours && Theirs && isSameRun(*Ours, *Theirs))
    return "the two agree once no copy is elided, no call of the library "
           "folded and no product contracted";
  if (!Made.Absent.empty())
    return "the source could not be tried with " + join(Made.Absent, ", ");
  return isBeyondReference(Run) ? "the reference cannot vouch for the source"
                                : "";
}

static Answer compareWithGcc(Trial &Run, const Outcome *Reference) {
  auto &Made = Run.shared<ProgramBuilds>();
  auto Decline = [](const Twine &Why) {
    return Unknown{Drop::NotModelled, Why.str()};
  };
  if (std::optional<Unknown> Why = Made.needPlainRun())
    return *Why;
  const ProcessResult &Ours = Made.plainRun();
  if (!Made.gccRun())
    return Unknown{Drop::MissingTool, "GCC does not build it"};
  const ProcessResult &Theirs = *Made.gccRun();
  if (!Run.testCase().Generator.empty() && !Theirs.succeeded())
    return Decline("it fails its own check, and does so with GCC too");
  if (isSameRun(Ours, Theirs))
    return Passes();
  if (!Made.refused().empty())
    return Decline("the sandbox does not let it " + Made.refused());
  for (const Function &F : Run.source())
    if (!F.isDeclarationForLinker() && isModelledLibraryName(F.getName()))
      return Decline("GCC's build differs, and may take @" + F.getName() +
                     " for the library's");
  // Otherwise it is the code generator that has gone wrong, or no one.
  if (Ours.How != ProcessResult::Exited ||
      Theirs.How != ProcessResult::Exited ||
      (Reference &&
       (Reference->Output != Ours.Output ||
        (Reference->HasStatus &&
         Reference->Result[0].Bits.getZExtValue() != uint64_t(Ours.Code)))))
    return Decline("a build at -O0 does not end as the reference does");
  if (Reference && !Reference->HasStatus && Ours.Output == Theirs.Output)
    return Passes();
  if (StringRef Word =
          findInSource(Run.compiler(), Run.testCase(), CompilerQuestions);
      !Word.empty())
    return Decline(
        "GCC's build differs, and the source asks about its compiler with " +
        Word);
  if (const std::optional<ProgramBuilds::Objection> &Why = Made.askSanitizers())
    return Decline(Why->Why);
  std::optional<ProcessResult> Optimized = Made.run(Made.withGcc({"-O2"}));
  if (!Made.plainRunRepeats() || !Optimized || !isSameRun(*Optimized, Theirs))
    return Decline(
        "GCC's build differs, but two runs of one compiler's do too");
  std::optional<Failure> Found = compareRuns(Theirs, Ours);
  if (!Found)
    return Decline("it prints a NaN, whose sign is open");
  Found->Where = Stage::Frontend;
  Found->Opinions = "the expected result is GCC's, at -O0 and at -O2; Clang "
                    "gives the other even at -O0";
  Found->Doubt = findDoubt(Run, Made);
  Found->DoubtKey = "open_in_source";
  return *Found;
}

static Opinion judgeByGcc(Trial &Run) {
  const Case &C = Run.testCase();
  // Whoever names only passes asks nothing of the front end.
  if (C.Source.empty() ||
      (C.Generator.empty() && !C.Options.Passes.empty() &&
       C.Options.DriverFlags.empty()) ||
      Run.needSource() || !C.hasMain() || !isHost(C.IR->getTargetTriple()) ||
      Run.compiler().tool("clang").empty())
    return {};
  const ReferenceFunction &Main = Run.reference().front();
  const Outcome *Reference =
      Main.Calls.empty() ? nullptr : &Main.Calls[0].Paths[0];
  if (Reference
          ? Main.Standing.Result != Verdict::Agree ||
                Reference->How != Ending::Exited || !Reference->MayBreak.empty()
          : !Main.Standing.Unusable.contains(Verdict::Unsupported))
    return {};
  Opinion Given;
  // A generated program checks itself, and GCC is asked only to vouch for that.
  if (!C.Generator.empty() && (!Reference || !Reference->HasStatus ||
                               Reference->Result[0].Bits.isZero())) {
    if (Reference)
      Given.Rulings["main"].add(Passes());
    return Given;
  }
  ScopedTimer Timer(Run.costs().Execute);
  Given.Rulings["main"].add(compareWithGcc(Run, Reference));
  return Given;
}

const Oracle dissent::GccOracle{.Name = "gcc",
                                .Where = Stage::Frontend,
                                .Judge = judgeByGcc,
                                .Percent = 0,
                                .Tool = "clang",
                                .NeedsSource = true,
                                .IsWeak = true};
