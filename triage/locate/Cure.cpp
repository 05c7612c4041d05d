//===- Cure.cpp - The branch without which output is right ----------------===//

#include "triage/locate/Cure.h"
#include "oracles/Recheck.h"
#include "oracles/Trial.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/FailingCase.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// Code this near was most likely compiled from the same file.
static constexpr uint32_t NearbyBytes = 128 << 10;
/// How much of a cure's path another failure must run. Behind one fold, types
/// and predicates make some difference. Behind a gate, any may be another bug.
static constexpr double FoldShare = 0.4, GateShare = 0.9, HelperShare = 0.6;

Expected<CureTrial> CureTrial::prepare(const Compiler &Tools, const Case &C,
                                       const Failure &Found) {
  if (!is_contained({&OptimizerOracle, &DefinitionsOracle, &InterpreterOracle,
                     &AnalysisOracle, &CodegenOracle, &NativeOracle},
                    Found.By))
    return failure("nothing is patched for the oracle " + Found.By->Name);
  if (Found.What >= Symptom::Hang)
    return failure("each try would take the whole limit");
  Expected<Coverage *> Tracer = tracerFor(Tools);
  if (!Tracer)
    return Tracer.takeError();
  Expected<Experiment> Run = Experiment::prepare(Tools, C.clone(), Found.Where);
  if (!Run)
    return Run.takeError();
  return CureTrial(Tools, std::move(*Run), Found, **Tracer);
}

static auto findStep(const Trace &Ran, CodeSite Block) {
  return find_if(Ran.Steps,
                 [&](const Trace::Step &Each) { return Each.Block == Block; });
}

/// What ran from \p Block on, until its function returned.
std::vector<uint32_t> CureTrial::pathBehind(CodeSite Block) const {
  std::vector<uint32_t> Path;
  auto First = findStep(Ran, Block);
  for (auto Next = First;
       Next != Ran.Steps.end() && Next->Depth >= First->Depth; ++Next)
    if (Next->Block.In == Block.In &&
        AbsoluteDifference(Next->Block.Address, Block.Address) < NearbyBytes &&
        (Next == First || !nameFunctionAt(Next->Block).IsPlumbing))
      Path.push_back(Next->Block.Address);
  return Path;
}

/// The first blocks that the callers of \p Block's function ran after it.
std::vector<uint32_t> CureTrial::pathInCallers(CodeSite Block) const {
  constexpr size_t Kept = 32;
  std::vector<uint32_t> InCallers;
  auto First = findStep(Ran, Block);
  for (auto Next = First; Next != Ran.Steps.end() && InCallers.size() < Kept;
       ++Next)
    if (Next->Depth < First->Depth && Next->Block.In == Block.In)
      InCallers.push_back(Next->Block.Address);
  return InCallers;
}

bool CureTrial::isRightWithout(CodeSite Block) {
  return Ran.Blocks.contains(Block) &&
         Run.isRight(Run.run(closeBlock(Block)), Found);
}

bool CureTrial::isCuredBy(const Cure &Known) {
  auto CountRun = [&](ArrayRef<uint32_t> Addresses) {
    return double(count_if(Addresses, [&](uint32_t Each) {
      return Ran.Blocks.contains({Known.Block.In, Each});
    }));
  };
  if (CountRun(Known.InHelpers) < HelperShare * double(Known.InHelpers.size()))
    return false;
  double Shared = CountRun(Known.Path);
  if (Shared < (Known.IsOneFold ? FoldShare : GateShare) *
                   double(Known.Path.size()) ||
      (!Known.IsOneFold &&
       Shared < GateShare * double(pathBehind(Known.Block).size())))
    return false;
  if ((Known.Rarest && !isRightWithout(*Known.Rarest)) ||
      !isRightWithout(Known.Block))
    return false;
  // A matcher that returns into another fold has only let another bug through.
  std::vector<uint32_t> Own =
      Known.InCallers.empty() ? Known.InCallers : pathInCallers(Known.Block);
  return Own.empty() || is_contained(Known.InCallers, Own.front()) ||
         !isRightWithout({Known.Block.In, Own.front()});
}

std::optional<std::pair<Case, Failure>>
CureTrial::findOtherFailure(CodeSite Block) {
  constexpr unsigned FurtherInputs = 64;
  if (Found.By != &InterpreterOracle || Run.testCase().hasMain())
    return std::nullopt;
  Case Fresh = Run.testCase().clone();
  Fresh.Inputs.clear();
  JudgeOptions Options = recheckOptions(Effort::quick());
  Options.Limits.Inputs = FurtherInputs;
  Trial Cured(Tools, Fresh, Options);
  Cured.provide(CompilerStep::Optimize, Run.run(closeBlock(Block)));
  Answer Left = recheck(
      Found, Cured, [](const Failure &Other) { return Other.Doubt.empty(); });
  if (!Left.failure())
    return std::nullopt;
  // The patch itself may be to blame, so the real compiler must fail there too.
  Case Alone = narrowTo(Fresh, *Left.failure());
  Answer Real = recheck(*Left.failure(), Alone, Tools);
  return Real.failure() ? std::optional(std::pair(std::move(Alone),
                                                  std::move(*Real.failure())))
                        : std::nullopt;
}

std::string dissent::fingerprint(const Case &C) {
  Case Bare = C.IR ? C.with(CloneModule(*C.IR)) : C.withSource(C.Source);
  Bare.Inputs.clear();
  Bare.Generator.clear();
  Bare.Options.Triple.clear();
  return utohexstr(xxh3_64bits(printCase(Bare)), /*LowerCase=*/true, 16);
}

Expected<Cure> CureTrial::findCure(double Deadline, StringRef Hint) {
  std::vector<const Image *> Images = cantFail(Tools.images());
  std::string Name =
      "cures-6/" + buildIdOf(Images) + "-" + fingerprint(Run.testCase());
  if (std::optional<std::string> Cached = readCache(Name)) {
    std::optional<Cure> Known = parseCure(*Cached, Images);
    if (!Known)
      return failure(*Cached);
    if (isRightWithout(Known->Block))
      return std::move(*Known);
  }
  bool IsFinal = false;
  Expected<Cure> Result = search(Deadline, Hint, IsFinal);
  std::string Text = Result ? printCure(*Result) : toString(Result.takeError());
  if (IsFinal)
    writeCache(Name, Text);
  return Result ? std::move(Result) : failure(Text);
}

bool CureTrial::mayRun(StringRef Brief, StringRef Symbol) {
  if (std::optional<Cure> Known = parseCure(Brief, cantFail(Tools.images())))
    return Ran.Blocks.contains(Known->Block);
  const Image::Range *Last = nullptr;
  if (Functions.empty())
    for (CodeSite Block : Ran.Blocks)
      if (const Image::Range *Own = Block.function();
          std::exchange(Last, Own) != Own)
        Functions.insert(nameFunctionAt(Block).Function);
  return !Symbol.empty() && Functions.contains(Symbol);
}

std::optional<Cure> CureTrial::restoreCure(StringRef Brief) {
  std::optional<Cure> Known = parseCure(Brief, cantFail(Tools.images()));
  if (!Known || !isRightWithout(Known->Block))
    return std::nullopt;
  Known->Path = pathBehind(Known->Block);
  return Known;
}

CodeSite CureTrial::ownerOf(CodeSite Block) const {
  if (!nameFunctionAt(Block).IsPlumbing)
    return Block;
  auto At = find_if(reverse(Ran.Steps), [&](const Trace::Step &Each) {
    return Each.Block == Block;
  });
  for (auto Earlier = At; Earlier != Ran.Steps.rend(); ++Earlier)
    if (Earlier->Depth <= At->Depth &&
        !nameFunctionAt(Earlier->Block).IsPlumbing)
      return Earlier->Block;
  return Block;
}

Trace CureTrial::traceWithCallers() const {
  Tracer->keepCallers();
  return Run.trace(*Tracer);
}

Flags CureTrial::callersOf(CodeSite Block) const {
  constexpr size_t Shown = 3;
  // LLVM names the exported functions on its stack when it meets ud2.
  Compiled Stopped =
      Run.run(Patches{{Block, {0x0f, 0x0b}}}, /*DumpsStack=*/true);
  return namedFrames(Stopped.Diagnostic, Shown);
}

std::string dissent::printSite(CodeSite Site) {
  return StringRef(Site.In->id()).take_front(16).str() + ":" +
         utohexstr(Site.Address, /*LowerCase=*/true);
}

std::string dissent::printCure(const Cure &Known) {
  auto Line = [](ArrayRef<uint32_t> Addresses) {
    return "\n" + join(map_range(Addresses,
                                 [](uint32_t Each) { return utostr(Each); }),
                       " ");
  };
  return printSite(Known.Block) +
         (Known.Rarest ? " " + printSite(*Known.Rarest) : "") + "\n" +
         join(map_range(Known.Others, printSite), " ") + Line(Known.Path) +
         Line(Known.InCallers) + Line(Known.InHelpers) +
         (Known.IsOneFold ? "\nfold" : "\ngate") +
         (Known.Weights.empty() ? "" : Line(Known.Weights));
}

std::string dissent::printBriefCure(Cure Known) {
  Known.Others.clear();
  Known.Weights.clear();
  Known.Path.clear();
  return printCure(Known);
}

std::optional<Cure> dissent::parseCure(StringRef Text,
                                       ArrayRef<const Image *> Images) {
  auto Parse = [&](StringRef Word) -> std::optional<CodeSite> {
    auto [Id, Digits] = Word.split(':');
    for (const Image *Each : Images)
      if (uint32_t Address = 0;
          Each->id().starts_with(Id) && to_integer(Digits, Address, 16))
        return CodeSite{Each, Address};
    return std::nullopt;
  };
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  // A brief one has no weights.
  if (Lines.size() == 6)
    Lines.emplace_back();
  std::optional<CodeSite> Block =
      Lines.size() == 7 ? Parse(Lines[0].split(' ').first) : std::nullopt;
  if (!Block)
    return std::nullopt;
  Cure Known{.Block = *Block,
             .Rarest = Parse(Lines[0].split(' ').second),
             .IsOneFold = Lines[5] == "fold"};
  for (StringRef Word : split(Lines[1], ' '))
    if (std::optional<CodeSite> Other = Parse(Word))
      Known.Others.push_back(*Other);
  for (auto [Line, Into] : {std::pair(Lines[2], &Known.Path),
                            {Lines[3], &Known.InCallers},
                            {Lines[4], &Known.InHelpers},
                            {Lines[6], &Known.Weights}})
    for (StringRef Word : split(Line, ' '))
      if (uint32_t Address = 0; to_integer(Word, Address))
        Into->push_back(Address);
  return Known;
}
