//===- Controls.cpp - Programs that a cure should leave alone -------------===//

#include "triage/locate/Controls.h"
#include "generators/Families.h"
#include "generators/neighbours/Neighbours.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// In percent of a family's batch, for each round.
static constexpr std::array<unsigned, OrdinaryPrograms::Unreached>
    RoundSizes = {2, 8, 22},
    RoundSizesForCodegen = {2, 4, 10};
/// The neighbours of each kind, and the instructions of each kind.
static constexpr size_t Changed = 64, Grown = 32, Mixed = 128,
                        MostOfKind = 2000;

static void prepareParts(Case C, Stage Where, const Compiler &Tools,
                         function_ref<void(Experiment)> Take) {
  std::optional<Experiment> Run = expectedToOptional(
      Experiment::prepare(Tools.withTimeout(2), C.clone(), Where));
  if (Run && Run->unpatched().succeeded())
    return Take(std::move(*Run));
  // One function that crashes the compiler should not cost all the others.
  Flags Names = C.entryNames();
  if (!Run || Run->unpatched().How == Compiled::Hung || Names.size() < 4)
    return;
  for (const Flags &Half : halveFunctions(Names, Run->unpatched().Diagnostic))
    if (Case Part = C.only(Half);
        Half.size() > 1 && Part.entries().size() < Names.size())
      prepareParts(std::move(Part), Where, Tools, Take);
}

OrdinaryPrograms &OrdinaryPrograms::like(const Case &Failing, Stage Where,
                                         const Compiler &Tools,
                                         Coverage &Tracer) {
  using Key = std::tuple<Coverage *, Stage, std::string, Setup>;
  static std::pair<Key, OrdinaryPrograms> Kept;
  Key Wanted{&Tracer, Where, Failing.IR->getTargetTriple().str(),
             Failing.Options};
  if (Kept.first == Wanted)
    return Kept.second;
  OrdinaryPrograms &New = (Kept = {Wanted, OrdinaryPrograms()}).second;
  for (auto [Round, Percent] :
       enumerate(Where == Stage::Codegen ? RoundSizesForCodegen : RoundSizes))
    for (const Family *Kind : allFamilies()) {
      Choices Random(xxh3_64bits(Kind->Name) + Round);
      Case C = generateFunctions(*Kind, Random,
                                 divideCeil(Kind->BatchSize * Percent, 100),
                                 std::get<std::string>(Wanted));
      dropNewerPromises(*C.IR, Tools.release());
      C.Options = Failing.Options;
      prepareParts(std::move(C), Where, Tools, [&](Experiment Run) {
        for (CodeSite Block : Run.trace(Tracer, /*Rearms=*/false).Blocks)
          New.FirstRound.try_emplace(Block, Round);
        New.Batches.push_back({unsigned(Round), std::move(Run)});
      });
    }
  Tracer.forgetAll();
  return New;
}

unsigned OrdinaryPrograms::rarity(CodeSite Block) const {
  auto Found = FirstRound.find(Block);
  return Found == FirstRound.end() ? Unreached : Found->second;
}

std::vector<Experiment> dissent::neighboursOf(const Case &Failing, Stage Where,
                                              const Compiler &Tools) {
  std::vector<Experiment> Parts;
  if (Failing.hasMain())
    return Parts;
  Case All = Failing.clone();
  All.Inputs.clear();
  Choices Random(0);
  Neighbours Near(*All.IR);
  size_t Room = MostOfKind / (sizeOfNeighbour(*Failing.IR) + 1);
  for (auto [Kind, Most] :
       {std::pair(EditKind::Change, Changed), {EditKind::Growth, Grown}}) {
    size_t Left = std::min(Most, Room);
    for (size_t Number : Near.shuffle(Kind, Random))
      Left -= Left && Near.add(Kind, Number);
  }
  // These take other ways to the same fault, which rules out accidental cures.
  for (size_t Left = std::min(Mixed, Room); Left; --Left)
    Near.addMix(Random);
  dropNewerPromises(*All.IR, Tools.release());
  prepareParts(std::move(All), Where, Tools,
               [&](Experiment Run) { Parts.push_back(std::move(Run)); });
  return Parts;
}
