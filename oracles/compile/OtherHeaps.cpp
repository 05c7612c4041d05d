//===- OtherHeaps.cpp - Memory errors, and output that varies -------------===//

#include "oracles/Trial.h"
#include "program/CaseFile.h"

using namespace llvm;
using namespace dissent;

/// Which end of a block touches a guard page is chance, and so is the order of
/// two pointers. A campaign tries once.
static constexpr unsigned GuardedTries = 3, ShuffledTries = 8;
/// Guard pages make a compiler about this much slower.
static constexpr double GuardedSlowdown = 25;

/// Under a limit on address space, for one, Scudo cannot map its arena.
static bool lacksRoom(StringRef Said) {
  return Said.contains("Scudo ERROR: internal map failure");
}

static bool startsOn(const Compiler &Tools, const Oracle &Asked) {
  static std::map<std::pair<std::string, HeapKind>, bool> Starts;
  std::pair Key(Tools.tool(Asked.Tool), Asked.OnHeap);
  if (Starts.contains(Key))
    return Starts[Key];
  bool Started = !lacksRoom(Tools.onHeap(Asked.OnHeap)
                                .withTimeout(60)
                                .runTool(Asked.Tool, {"--version"}, "")
                                .Errors);
  return interrupted() ? false : Starts[Key] = Started;
}

static std::optional<Unknown> whyNot(Trial &Run, const Oracle &Asked) {
  const Compiler &Tools = Run.compiler();
  if (scudoLibrary().empty())
    return Unknown{Drop::MissingTool, "compiler-rt's Scudo is not installed"};
  // A sanitized Dissent takes the linked LLVM's tools for sanitized too, which
  // they seldom are.
  if (Tools.tool(Asked.Tool).empty() ||
      (Tools.hasSanitizedTools() && !IsSanitized) ||
      Tools.onHeap(Asked.OnHeap).can(Capability::InProcess))
    return Unknown{Drop::MissingTool,
                   "it takes opt and llc, without sanitizers"};
  if (!startsOn(Tools, Asked))
    return Unknown{Drop::MissingTool,
                   "Scudo cannot start here; is there a `ulimit -v`?"};
  if (Asked.Where == Stage::Codegen)
    return Run.needObject();
  // A use after free may or may not crash the usual heap too, but a campaign
  // has its finding then.
  return is_contained(Run.options().Asks, &Asked) &&
                 !Run.options().RetriesChance
             ? Run.needOptimizerOutput()
             : Run.needEncoding();
}

static Compiled compileOn(HeapKind Kind, Trial &Run, Stage Where) {
  ScopedTimer Own(Run.costs().OnOtherHeaps), Whole(Run.costs().Compile);
  Compiler Tools = Run.compiler().onHeap(Kind);
  if (Kind == HeapKind::Guarded && Run.options().RetryHangs)
    Tools = Tools.withTimeout(Tools.options().Timeout * GuardedSlowdown);
  return Where == Stage::Opt
             ? Tools.optimize(cantFail(Tools.encode(Run.source())).Text,
                              Run.setup())
             : Tools.generateCode(Run.optimizerOutput(), Run.setup());
}

/// Only a crash that the usual heap does not have is news.
static Answer judgeFailure(Trial &Run, const Compiled &Made, Stage Where) {
  if (Made.How == Compiled::Hung || Made.How == Compiled::OutOfMemory ||
      lacksRoom(Made.Diagnostic))
    return Unknown{Drop::OutOfTime,
                   "the other heap takes too much time or memory"};
  if (!Made.failed())
    return Made.whyNoOutput();
  // A tool that refuses calls exit() in the midst of a pass, and what its
  // destructors then touch is of no account.
  if (Compiled Usual = compileOn(HeapKind::Usual, Run, Where);
      !Usual.succeeded() &&
      (!Usual.failed() || Usual.Signature == Made.Signature))
    return Usual.whyNoOutput();
  return compilerFailure(Made, Where);
}

template <const Oracle &Self> static Opinion judgeGuarded(Trial &Run) {
  if (std::optional<Unknown> Why = whyNot(Run, Self))
    return *Why;
  for (unsigned Left = Run.options().RetriesChance ? GuardedTries : 1; Left;
       --Left)
    if (Compiled Made = compileOn(HeapKind::Guarded, Run, Self.Where);
        !Made.succeeded())
      return judgeFailure(Run, Made, Self.Where);
  return Passes();
}

/// The order of use lists is in bitcode too, and nothing is promised of that.
static Answer compareIR(StringRef First, StringRef Second, Failure Found) {
  Flags Texts;
  for (StringRef Bitcode : {First, Second}) {
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = parseModule(Bitcode, Context);
    if (!M)
      return Unknown{Drop::UnreadableOutput, toString(M.takeError())};
    Texts.push_back(printModule(**M));
  }
  for (auto [One, Other] :
       zip(to_vector(split(Texts[0], '\n')), to_vector(split(Texts[1], '\n'))))
    if (One.split("; preds").first != Other.split("; preds").first) {
      Found.Expected = One.trim();
      Found.Actual = Other.trim();
      return Found;
    }
  return Passes();
}

template <const Oracle &Self> static Opinion judgeShuffled(Trial &Run) {
  if (std::optional<Unknown> Why = whyNot(Run, Self))
    return *Why;
  Compiled First = compileOn(HeapKind::Usual, Run, Self.Where);
  if (!First.succeeded())
    return First.whyNoOutput();
  for (unsigned Left = Run.options().RetriesChance ? ShuffledTries : 1; Left;
       --Left) {
    Compiled Again = compileOn(HeapKind::Shuffled, Run, Self.Where);
    if (!Again.succeeded())
      return judgeFailure(Run, Again, Self.Where);
    if (Again.Output == First.Output)
      continue;
    Failure Found{.What = Symptom::Irreproducible,
                  .Where = Self.Where,
                  .Signature = "the output depends on the heap"};
    if (Answer Given = Self.Where == Stage::Opt
                           ? compareIR(First.Output, Again.Output, Found)
                           : Found;
        !Given.passes())
      return Given;
  }
  return Passes();
}

const Oracle dissent::GuardedOptOracle{.Name = "opt-guarded",
                                       .Where = Stage::Opt,
                                       .Judge = judgeGuarded<GuardedOptOracle>,
                                       .Needs = &OptimizerOracle,
                                       .OnHeap = HeapKind::Guarded};
const Oracle dissent::GuardedLlcOracle{.Name = "llc-guarded",
                                       .Where = Stage::Codegen,
                                       .Judge = judgeGuarded<GuardedLlcOracle>,
                                       .Needs = &CodegenOracle,
                                       .Tool = "llc",
                                       .OnHeap = HeapKind::Guarded};
const Oracle dissent::ShuffledOptOracle{.Name = "opt-shuffled",
                                        .Where = Stage::Opt,
                                        .Judge =
                                            judgeShuffled<ShuffledOptOracle>,
                                        .Needs = &OptimizerOracle,
                                        .OnHeap = HeapKind::Shuffled};
const Oracle dissent::ShuffledLlcOracle{.Name = "llc-shuffled",
                                        .Where = Stage::Codegen,
                                        .Judge =
                                            judgeShuffled<ShuffledLlcOracle>,
                                        .Needs = &CodegenOracle,
                                        .Tool = "llc",
                                        .OnHeap = HeapKind::Shuffled};
