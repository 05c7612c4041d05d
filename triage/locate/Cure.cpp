//===- Cure.cpp - The branch without which output is right ----------------===//

#include "triage/locate/Cure.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "triage/FailingCase.h"

using namespace dissent;

Expected<CureTrial> CureTrial::prepare(const Compiler &Tools, const Case &C,
                                       const Failure &Found) {
  if (!is_contained({&OptimizerOracle, &DefinitionsOracle, &InterpreterOracle,
                     &AnalysisOracle, &CodegenOracle, &NativeOracle},
                    Found.By))
    return failure(
        "only opt and llc are searched, and they alone do not show it");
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

Patches CureTrial::closing(ArrayRef<CodeSite> Blocks) const {
  Patches Closing;
  for (CodeSite Block : Blocks)
    if (Ran.Blocks.contains(Block))
      append_range(Closing, closeBlock(Block));
  return Closing;
}

bool CureTrial::isRightWithout(ArrayRef<CodeSite> Blocks) {
  Patches Closing = closing(Blocks);
  return !Closing.empty() && Run.isRight(Run.run(Closing), Found);
}

double CureTrial::shareThatRuns(const Cure &Other) const {
  double Met = 0;
  for (auto [Block, Weight] : Other.Votes)
    Met += Ran.Blocks.contains(Block) ? Weight : 0;
  return Met / sum_of(make_second_range(Other.Votes));
}

double CureTrial::shareThatCures(const Cure &Other) {
  constexpr double Steps = 24; // It tries cures at even steps of the votes.
  double Share = shareThatRuns(Other) < MostVotes ? 0 : 1, Sum = 0,
         All = sum_of(make_second_range(Other.Votes));
  for (auto [Block, Weight] : Other.Votes) {
    double Before = std::round(Steps * Sum / All);
    if (double Taken = std::round(Steps * (Sum += Weight) / All) - Before;
        Taken > 0 && Share >= MostVotes && !isRightWithout(Block))
      Share -= Taken / Steps;
  }
  return Share < MostVotes ? 0 : Share;
}

double dissent::agreementOf(const Cure &A, const Cure &B) {
  auto Product = [](const Cure &Left, const Cure &Right) {
    double Sum = 0;
    for (auto [Block, Weight] : Left.Votes)
      if (auto Other = Right.Votes.find(Block); Other != Right.Votes.end())
        Sum += double(Weight) * Other->second;
    return Sum;
  };
  return Product(A, B) / std::sqrt(Product(A, A) * Product(B, B));
}

std::optional<std::pair<Case, Failure>>
CureTrial::findOtherFailure(ArrayRef<CodeSite> Keys) {
  constexpr unsigned FurtherInputs = 64;
  if (Found.By != &InterpreterOracle || Run.testCase().hasMain())
    return std::nullopt;
  Case Fresh = Run.testCase().clone();
  Fresh.Inputs.clear();
  JudgeOptions Options = recheckOptions(Effort::quick());
  Options.Limits.Inputs = FurtherInputs;
  Trial Cured(Tools, Fresh, Options);
  Cured.provide(CompilerStep::Optimize, Run.run(closing(Keys)));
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

Expected<Cure> CureTrial::findCure(double Deadline) {
  std::vector<const Image *> Images = cantFail(Tools.images());
  auto Name = "cures-11/" + buildIdOf(Images) + fingerprint(Run.testCase());
  if (std::optional<std::string> Cached = readCache(Name)) {
    std::optional<Cure> Known = parseCure(*Cached, Images);
    if (!Known)
      return failure(*Cached);
    if (isRightWithout(Known->Block))
      return std::move(*Known);
  }
  bool IsFinal = false;
  Expected<Cure> Result = search(Deadline, IsFinal);
  std::string Text = Result ? printCure(*Result) : toString(Result.takeError());
  if (IsFinal)
    writeCache(Name, Text);
  return Result ? std::move(Result) : failure(Text);
}

bool CureTrial::mayRun(StringRef Record, StringRef Symbol) {
  if (std::optional<Cure> Known = parseCure(Record, cantFail(Tools.images())))
    return Ran.Blocks.contains(Known->Block);
  const Image::Range *Last = nullptr;
  if (Functions.empty() && !Symbol.empty())
    for (CodeSite Block : Ran.Blocks)
      if (const Image::Range *Own = Block.function();
          std::exchange(Last, Own) != Own)
        Functions.insert(nameFunctionAt(Block).Function);
  return !Symbol.empty() && Functions.contains(Symbol);
}

const Trace &CureTrial::traceWithCallers() {
  if (!std::exchange(HasCallers, true)) {
    Tracer->keepCallers();
    Ran = Run.trace(*Tracer);
  }
  return Ran;
}

std::string dissent::printCure(const Cure &Known) {
  std::string Text = printSite(Known.Block) +
                     (Known.IsOneFold ? " fold\n" : " gate\n") +
                     join(map_range(Known.Peers, printSite), " ");
  for (const auto *Line : {&Known.Votes, &Known.Rewrites}) {
    Text += "\n";
    for (auto [Site, Weight] : *Line)
      Text += printSite(Site) + "=" + utostr(Weight) + " ";
  }
  return Text;
}

std::optional<Cure> dissent::parseCure(StringRef Text,
                                       ArrayRef<const Image *> Images) {
  SmallVector<StringRef> Lines(split(Text, '\n'));
  Lines.resize(4);
  auto [Key, Kind] = Lines[0].split(' ');
  std::optional<CodeSite> Block = parseSite(Key, Images);
  if (!Block || !listsName("fold gate", Kind))
    return std::nullopt;
  // A record without votes gives one to each block that it names.
  Cure Known{*Block, Kind == "fold", {}, {{*Block, 1}}};
  for (StringRef Word : split(Lines[1], ' '))
    if (std::optional<CodeSite> Peer = parseSite(Word, Images))
      Known.Votes[Known.Peers.emplace_back(*Peer)] = 1;
  for (auto [Line, Into] : {std::pair(2, &Known.Votes), {3, &Known.Rewrites}})
    for (StringRef Word : split(Lines[Line], ' '))
      if (std::optional<CodeSite> Voter =
              parseSite(Word.split('=').first, Images))
        to_integer(Word.split('=').second, (*Into)[*Voter]);
  return Known;
}
