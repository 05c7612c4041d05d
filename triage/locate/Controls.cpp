//===- Controls.cpp - Programs that a cure should leave alone -------------===//

#include "triage/locate/Controls.h"
#include "generators/Families.h"
#include "generators/Mutate.h"
#include "program/CaseFile.h"
#include "program/Choices.h"
#include "triage/reduce/Edits.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <list>

using namespace dissent;

/// In percent of a family's batch, for each round.
static constexpr std::array<unsigned, OrdinaryPrograms::Unreached>
    RoundSizes = {2, 8, 22},
    RoundSizesForCodegen = {2, 4, 10};
static constexpr size_t KeptSetups = 8, MaxNeighbours = 40,
                        MaxNeighbourTries = 96, MaxOtherProducers = 14;

void OrdinaryPrograms::add(Case C, unsigned Round, Stage Where,
                           const Compiler &Tools, Coverage &Tracer) {
  std::optional<Experiment> Run = expectedToOptional(
      Experiment::prepare(Tools.withTimeout(1), C.clone(), Where));
  if (Run && Run->unpatched().succeeded()) {
    for (CodeSite Block : Run->trace(Tracer, /*Rearms=*/false).Blocks)
      FirstRound.try_emplace(Block, Round);
    Transformed += Run->countTransformed();
    Batches.push_back({Round, std::move(*Run)});
    return;
  }
  // One function that crashes the compiler should not cost all the others.
  Flags Names;
  for (const Function *F : C.entries())
    Names.push_back(F->getName().str());
  if (!Run || Run->unpatched().How == Compiled::Hung || Names.size() < 4)
    return;
  for (const Flags &Half : halveFunctions(Names, Run->unpatched().Diagnostic))
    if (Case Part = C.only(Half);
        Half.size() > 1 && Part.entries().size() < Names.size())
      add(std::move(Part), Round, Where, Tools, Tracer);
}

OrdinaryPrograms &OrdinaryPrograms::like(const Case &Failing, Stage Where,
                                         const Compiler &Tools,
                                         Coverage &Tracer) {
  using Key = std::tuple<Coverage *, Stage, std::string, Setup>;
  static std::list<std::pair<Key, OrdinaryPrograms>> Kept;
  Key Wanted{&Tracer, Where, Failing.IR->getTargetTriple().str(),
             Failing.Options};
  if (auto Found = find_if(
          Kept, [&](const auto &Entry) { return Entry.first == Wanted; });
      Found != Kept.end())
    return Found->second;
  if (Kept.size() == KeptSetups)
    Kept.pop_front();
  OrdinaryPrograms &New = Kept.emplace_back(Wanted, OrdinaryPrograms()).second;
  Choices Random(0);
  for (auto [Round, Percent] :
       enumerate(Where == Stage::Codegen ? RoundSizesForCodegen : RoundSizes))
    for (const Family *Kind : allFamilies()) {
      Case C = generateFunctions(*Kind, Random,
                                 divideCeil(Kind->BatchSize * Percent, 100),
                                 std::get<std::string>(Wanted));
      dropNewerPromises(*C.IR, Tools.release());
      C.Options = Failing.Options;
      New.add(std::move(C), Round, Where, Tools, Tracer);
    }
  Tracer.forgetAll();
  return New;
}

unsigned OrdinaryPrograms::rarity(CodeSite Block) const {
  auto Found = FirstRound.find(Block);
  return Found == FirstRound.end() ? Unreached : Found->second;
}

/// Lists edits that give an operand another kind of producer. They show whether
/// a fold is right when a helper accepts the operand on other grounds.
static void listOtherProducers(const Case &Failing, Edits &Listed) {
  using Producer = Value *(*)(IRBuilderBase &, Value *);
  static constexpr Producer Producers[] = {
      [](IRBuilderBase &B, Value *X) { return B.CreateLShr(X, 1); },
      [](IRBuilderBase &B, Value *X) { return B.CreateAShr(X, 1); },
      [](IRBuilderBase &B, Value *X) { return B.CreateShl(X, 1); },
      [](IRBuilderBase &B, Value *X) { return B.CreateAnd(X, 3); },
      [](IRBuilderBase &B, Value *X) { return B.CreateOr(X, 1); },
      [](IRBuilderBase &B, Value *X) {
        return B.CreateZExt(
            B.CreateTrunc(X, X->getType()->getWithNewBitWidth(2)),
            X->getType());
      },
      [](IRBuilderBase &B, Value *X) -> Value * {
        return ConstantInt::get(X->getType(), 1);
      }};
  for (const Function &F : *Failing.IR)
    for (const Instruction &I : instructions(F))
      if (isa<BinaryOperator>(I) && I.getType()->isIntOrIntVectorTy() &&
          I.getType()->getScalarSizeInBits() > 2 &&
          !all_of(I.users(), IsaPred<ReturnInst>))
        for (Producer Make : Producers)
          Listed.push_back([&I, Make](CaseEditor &Editor) {
            Instruction *Old = Editor[&I];
            IRBuilder<> B(Old);
            Old->replaceAllUsesWith(Make(B, Old->getOperand(0)));
            Old->eraseFromParent();
          });
}

std::vector<Experiment> dissent::neighboursOf(const Case &Failing, Stage Where,
                                              const Compiler &Tools) {
  Edits Listed;
  listOtherProducers(Failing, Listed);
  Listed.resize(std::min(Listed.size(), MaxOtherProducers));
  for (ArrayRef<Reduction> Table : {simplifications(), reshapings()})
    for (const Reduction &Kind : Table)
      Kind.List(Failing, Observations(), Listed);
  std::vector<Experiment> Kept;
  StringSet<> Seen = {printModule(*Failing.IR)};
  Choices Random(0);
  for (size_t Try = 0;
       Try < MaxNeighbourTries && Kept.size() < MaxNeighbours && !interrupted();
       ++Try) {
    Case Near;
    // The reducer's edits and the mutator's take turns.
    if (Try % 2 == 0 && Try / 2 < Listed.size()) {
      CaseEditor Editor(Failing);
      Listed[Try / 2](Editor);
      Near = Editor.finish();
    } else {
      mutate(Near = Failing.with(CloneModule(*Failing.IR)), Random);
    }
    Near.Inputs.clear();
    if (!verifierComplaint(*Near.IR).empty() ||
        !Seen.insert(printModule(*Near.IR)).second)
      continue;
    std::optional<Experiment> Run = expectedToOptional(
        Experiment::prepare(Tools.withTimeout(1), std::move(Near), Where));
    if (!Run || !Run->unpatched().succeeded() || !Run->countTransformed())
      continue;
    if (const Experiment::Grade &Given = Run->grade(Run->unpatched());
        !Given.Wrong.empty() || !Given.Right.empty())
      Kept.push_back(std::move(*Run));
  }
  return Kept;
}
