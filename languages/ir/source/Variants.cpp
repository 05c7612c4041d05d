//===- Variants.cpp - Programs near a case that fail as C -----------------===//

#include "languages/ir/source/Variants.h"
#include "generators/neighbours/Edits.h"
#include "generators/neighbours/Retype.h"
#include "languages/ir/source/Functions.h"
#include "languages/ir/source/Program.h"
#include "oracles/Recheck.h"
#include "program/Targets.h"
#include "toolchain/Frontend.h"
#include "triage/locate/Cure.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace dissent;

static constexpr size_t InBatch = 48, TriedInBatch = 2, MostInstructions = 120;

/// The driver's words for the target and the CPU of \p C.
static Flags machineOf(const Case &C) {
  const Triple &Target = C.IR->getTargetTriple();
  if (isHost(Target))
    return {};
  Flags Words = {"--target=" + Target.str()};
  std::string CPU = C.Options.CPU;
  for (const Function &F : *C.IR)
    if (F.hasFnAttribute("target-cpu"))
      CPU = F.getFnAttribute("target-cpu").getValueAsString();
  if (!CPU.empty())
    Words.push_back((Target.isX86() || Target.isSystemZ() || Target.isMIPS()
                         ? "-march="
                         : "-mcpu=") +
                    CPU);
  // The driver has its own spelling of these for each target.
  for (StringRef Feature : split(C.Options.Features, ','))
    if (!Feature.empty() &&
        !(Target.isRISCV() && listsName("+m +a +f +d +c", Feature)))
      append_range(
          Words, Flags{"-Xclang", "-target-feature", "-Xclang", Feature.str()});
  return Words;
}

std::vector<StockOptions> dissent::stockOptionsFor(const Case &C) {
  std::vector<StockOptions> All;
  Flags Machine = machineOf(C);
  // Cost models keep many a rewrite from the baseline CPU.
  for (StringRef CPU : {"", "x86-64-v3"})
    for (StringRef Level : {"-O2", "-O3", "-O1", "-Os"})
      if (CPU.empty() ||
          (Machine.empty() && sys::getHostCPUFeatures().lookup("avx2")))
        All.push_back({Level, CPU, Machine});
  return All;
}

bool dissent::canBeGivenInC(const Input &In) {
  return !In.LastCall && !In.hasPoisonArgument() &&
         none_of(In.Arguments,
                 [](const Actual &Each) { return holdsUndef(Each.Value); }) &&
         all_of(In.Buffers, [](const Buffer &Each) {
           return Each.States.find_first_not_of(Buffer::Defined) ==
                  std::string::npos;
         });
}

static void storeReturnedParts(Function &F) {
  Type *Whole = F.getReturnType();
  SmallVector<Value *> Places;
  for (size_t Left = Whole->getStructNumElements(); Left; --Left)
    Places.push_back(newParameter(PointerType::getUnqual(F.getContext())));
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> B(Return);
      Value *Given = Return->getReturnValue();
      for (auto [Index, Place] : enumerate(Places)) {
        Value *Part = FindInsertedValue(Given, unsigned(Index));
        B.CreateStore(Part ? Part : B.CreateExtractValue(Given, Index), Place);
      }
      Return->setOperand(0, B.getInt32(0));
      RecursivelyDeleteTriviallyDeadInstructions(Given);
    }
  completeSignature(F);
}

/// A short loop of a known length is unrolled before most passes see it.
static bool hideLoopBounds(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  bool IsChanged = false;
  for (const BasicBlock *Latch : make_first_range(BackEdges))
    if (auto *Test = dyn_cast<ICmpInst>(Latch->getTerminator()->getOperand(0)))
      for (Use &Bound : Test->operands())
        if (isa<ConstantInt>(Bound)) {
          IRBuilder<> B(&F.getEntryBlock().front());
          Value *Cell = B.CreateAlloca(Bound->getType());
          B.CreateStore(Bound, Cell);
          Bound = B.CreateLoad(Bound->getType(), Cell, /*isVolatile=*/true);
          IsChanged = true;
        }
  return IsChanged;
}

std::vector<Case> dissent::formsForC(const ReportInput &Shown) {
  const std::string &Name = Shown.Found.Function;
  std::vector<Case> All;
  All.push_back(Shown.Reduced.clone());
  if (Function &F = *All[0].IR->getFunction(Name);
      F.getReturnType()->isStructTy() && F.use_empty() &&
      any_of(instructions(F), IsaPred<ReturnInst>)) {
    storeReturnedParts(F);
    All[0].Inputs.clear();
  }
  if (Case Other = All[0].clone(); hideLoopBounds(*Other.IR->getFunction(Name)))
    All.push_back(std::move(Other));
  IRBuilder<> B(*All[0].Context);
  for (auto [Integer, Float] :
       {std::pair<Type *, Type *>(B.getInt32Ty(), B.getFloatTy()),
        {B.getInt64Ty(), B.getDoubleTy()},
        {B.getInt8Ty(), B.getFloatTy()}}) {
    Case Other = All[0].clone();
    Other.Inputs.clear();
    Function *F = Other.IR->getFunction(Name);
    if (!canRetype(*F))
      break;
    SmallSetVector<Type *, 4> Own = numberTypesOf(*F);
    bool IsChanged = false;
    for (Type *Old : Own)
      if (Type *New = Old->isIntegerTy() ? Integer : Float;
          F && !Own.contains(New) &&
          !is_contained({1U, 32U, 64U}, Old->getScalarSizeInBits())) {
        F = retype(*F, replacing(Old, New));
        IsChanged = true;
      }
    if (F && IsChanged && verifierComplaint(*Other.IR).empty())
      All.push_back(std::move(Other));
  }
  return All;
}

/// Turns some constants into parameters, so that no earlier pass folds them.
static void hideConstants(Function &F, Choices &Random) {
  unsigned Percent = Random.pick({30, 60, 100});
  for (auto &[Old, Uses] : constantsOf(F))
    for (Use *Each : Uses)
      if (!Old->getType()->isPointerTy() &&
          !isa<GetElementPtrInst, AllocaInst>(Each->getUser()) &&
          Random.chance(Percent))
        Each->set(newParameter(Old->getType()));
  completeSignature(F);
}

static Case withoutWhatCCannotSay(const Case &Batch) {
  Flags Names = Batch.entryNames();
  erase_if(Names, [&](const std::string &Name) {
    Case Alone = Batch.only(Name);
    return Alone.size() > MostInstructions ||
           !verifierComplaint(*Alone.IR).empty() ||
           !CProgram(*Alone.IR->getFunction(Name), {}, true).obstacle().empty();
  });
  return Batch.only(Names);
}

/// \p Parent and some of its neighbours.
static Case batchNear(const Case &Parent, Choices &Random) {
  Case Batch = Parent.clone();
  Batch.Inputs.clear();
  Neighbours Near(*Batch.IR);
  for (EditKind Kind : {EditKind::Change, EditKind::Growth}) {
    std::vector<size_t> Order = Near.shuffle(Kind, Random);
    for (size_t Number : ArrayRef(Order).take_front(InBatch / 3))
      Near.add(Kind, Number);
  }
  for (size_t Left = InBatch / 3; Left; --Left)
    Near.addMix(Random);
  for (Function *F : Batch.entries())
    if (F->use_empty() && Random.chance(25))
      hideConstants(*F, Random);
  return withoutWhatCCannotSay(Batch);
}

/// The firm miscompiles of \p C, which gets their inputs, that the bug of
/// \p Shown accounts for.
static std::vector<Failure> failuresOf(Case &C, const ReportInput &Shown) {
  JudgeOptions Options = JudgeOptions::quick({});
  // Many an edit makes a loop endless.
  Options.Limits.FunctionSteps = 2000;
  Options.Searches = {.HostileInputs = 32,
                      .Allowed = {.Poison = false, .Undef = false},
                      .AddsToRecorded = true};
  Trial Run(Shown.Tools.withForkServer(), C, Options);
  std::vector<Failure> All;
  for (const auto &[Name, Own] : Run.ask(*Shown.Found.By).Rulings)
    if (Own.Found && Own.Found->isMiscompile() && Own.Found->Doubt.empty())
      All.push_back(*Own.Found);
  if (std::optional<Experiment> Closed =
          All.empty() || !Shown.Remedy
              ? std::nullopt
              : expectedToOptional(Experiment::prepare(Shown.Tools, C.clone(),
                                                       Shown.Found.Where))) {
    Compiled Cured = Closed->run(closeBlock(Shown.Remedy->Block));
    Flags Changed = Cured.succeeded() ? Closed->changedBy(Cured) : Flags();
    erase_if(All, [&](const Failure &Each) {
      return !is_contained(Changed, Each.Function);
    });
  }
  return All;
}

/// Those of \p Batch that fail as C, each with an input. Wrong values come
/// before poison.
static std::vector<Case> failingAsC(const Case &Batch, const StockOptions &How,
                                    const ReportInput &Shown, Choices &Random) {
  Case Source = caseInC(CProgram(*Batch.entries().front(), {},
                                 /*KeepsWrapFlags=*/Random.chance(80))
                            .definitions(How.CPU),
                        How.driver());
  Case Lowered = Batch.with(nullptr);
  if (!lowerSource(Shown.Tools, Source, /*Optimized=*/false, *Batch.Context,
                   Lowered.IR)
           .succeeded())
    return {};
  Lowered.Options = {.Passes =
                         ("default<" + How.Level.drop_front() + ">").str()};
  std::vector<Failure> Failures = failuresOf(Lowered, Shown);
  std::ranges::rotate(Failures,
                      Failures.begin() + Random.below(Failures.size() + 1));
  partition(Failures, [](const Failure &Each) {
    return Each.What == Symptom::WrongValue;
  });
  std::vector<Case> All;
  for (const Failure &Found : Failures)
    for (const Function *F : Batch.entries()) {
      const Input &In = Lowered.Inputs[Found.Function][Found.InputIndex];
      if (nameInC(*F) == Found.Function && canBeGivenInC(In) &&
          F->getFunctionType()->params() ==
              Lowered.IR->getFunction(Found.Function)
                  ->getFunctionType()
                  ->params())
        All.emplace_back(Batch.only(F->getName().str())).Inputs = {
            {F->getName().str(), {In}}};
    }
  return All;
}

void dissent::searchVariants(
    const ReportInput &Shown, unsigned Batches,
    function_ref<bool(const Case &, const StockOptions &)> Try) {
  std::vector<Case> Parents = formsForC(Shown);
  if (const Case *Whole = Shown.Original; Whole && Whole->IR &&
                                          !Whole->hasMain() &&
                                          Whole->size() <= MostInstructions)
    Parents.push_back(Whole->clone());
  std::vector<StockOptions> Options = stockOptionsFor(Shown.Reduced);
  // They fail as C already, and want only a use that shows it.
  std::vector<std::pair<Case, StockOptions>> Failing;
  Choices Random(0);
  for (; Batches && !interrupted(); --Batches) {
    bool GoesOn = !Failing.empty() && Random.chance(70);
    size_t Index = Random.below(GoesOn ? Failing.size() : Parents.size());
    StockOptions How = GoesOn              ? Failing[Index].second
                       : Random.chance(50) ? Options.front()
                                           : Random.pick(Options);
    Case Batch =
        batchNear(GoesOn ? Failing[Index].first : Parents[Index], Random);
    if (Batch.entries().empty())
      continue;
    std::vector<Case> Found = failingAsC(Batch, How, Shown, Random);
    Found.resize(std::min(Found.size(), TriedInBatch));
    for (Case &Each : Found) {
      if (Try(Each, How))
        return;
      Failing.emplace_back(std::move(Each), How);
    }
    if (!Failing.empty())
      continue;
    // Until one fails as C, it walks among those that the pass gets wrong.
    Batch.Options = Shown.Reduced.Options;
    std::vector<Failure> Still = failuresOf(Batch, Shown);
    for (size_t Left = std::min(Still.size(), TriedInBatch); Left; --Left)
      Parents.push_back(Batch.only(Random.pick(Still).Function));
  }
}
