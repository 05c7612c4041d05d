//===- Generator.cpp - From a name and a seed to a case -------------------===//

#include "generators/Generator.h"
#include "generators/Csmith.h"
#include "generators/Families.h"
#include "generators/Mutate.h"
#include "generators/RunLines.h"
#include "generators/Settle.h"
#include "generators/fortran/Cases.h"
#include "generators/lowering/Lowering.h"
#include "program/CaseFile.h"
#include "program/Coroutines.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/RecordedOptions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Debugify.h"

using namespace dissent;

/// Starting a tool costs as much as a batch, so give it several at once.
static constexpr unsigned ExternalBatches = 5;
static constexpr unsigned SiftedBatches = 3, DebugInfoPercent = 5,
                          ForeignPassPercent = 25;

static constexpr size_t MaxSeedFunctions = 48, MaxMutations = 32;
static constexpr unsigned MutantInstructions = 500,
                          PollyMutantInstructions = 100;

Generator::Generator(const Compiler &Tools, Setup Fixed, unsigned OldestRelease,
                     Flags Corpus)
    : Tools(Tools), Setups(Tools, std::move(Fixed), OldestRelease), Real(Tools),
      OldestRelease(OldestRelease), Corpus(std::move(Corpus)) {}

static Error checkFamily(const Family &Kind, const Generator &Source) {
  if (Kind.isForPolly() && Source.fixed().Passes.empty())
    if (Error E = Source.compiler().expandPipeline({"polly"}).takeError())
      return failure("the " + Kind.Name +
                     " generator needs Polly: " + toString(std::move(E)));
  return Error::success();
}

static Error checkForHost(StringRef Name, const Generator &Source) {
  if (const std::string &Target = Source.fixed().Triple;
      !Target.empty() && !isHost(Triple(Triple::normalize(Target))))
    return failure("the " + Name + " generator works only for this machine");
  return Error::success();
}

static Error checkClang(StringRef Name, const Generator &Source) {
  if (findClang(Source.compiler()).empty())
    return failure("the " + Name + " generator needs clang");
  return checkForHost(Name, Source);
}

static Error checkCoroutines(const Generator &Source) {
  if (Source.oldestRelease() < 19)
    return failure("the coroutines generator needs LLVM 19 or later");
  if (StringRef Passes = Source.fixed().Passes;
      !Passes.empty() && !Passes.contains("coro-early") &&
      !Passes.contains("default<") && !Passes.contains("pre-link<"))
    return failure("the coroutines generator needs a pipeline with coro-early");
  return checkForHost(CoroutinesFamily.Name, Source);
}

/// Adds copies of the functions of \p C, until it is worth a compiler run.
static void multiply(Case &C) {
  std::vector<Function *> Entries = C.entries();
  unsigned Wanted = StringRef(C.Options.Passes).contains("polly")
                        ? PollyMutantInstructions
                        : MutantInstructions;
  for (size_t Count = Entries.size();
       Count && Count < MaxMutations && !C.hasMain() &&
       C.IR->getInstructionCount() < Wanted;
       ++Count) {
    ValueToValueMapTy Copies;
    CloneFunction(Entries[Count % Entries.size()], Copies);
  }
  C.Inputs.clear();
}

static std::optional<Case> mutantOf(std::optional<Case> C, Choices &Random) {
  if (!C || !C->IR)
    return C;
  C->dropSource();
  C->FromFrontend = false;
  std::vector<Function *> Entries = C->entries();
  if (Entries.size() > MaxSeedFunctions) {
    Flags Names;
    for (size_t Left = MaxSeedFunctions, At = Random.below(Entries.size());
         Left; --Left)
      Names.push_back(Entries[At++ % Entries.size()]->getName().str());
    *C = C->only(Names);
  }
  for (size_t Left = std::min(Entries.size(), MaxMutations); Left; --Left)
    mutate(*C, Random);
  settle(*C, Random);
  if (!verifierComplaint(*C->IR).empty())
    return std::nullopt;
  return C;
}

Error Generator::checkCsmith() const {
  if (!haveCsmith(Tools))
    return failure("the csmith generator needs csmith, its headers and clang");
  if (Error E = checkForHost("csmith", *this))
    return E;
  Case Empty;
  Empty.Format = &formatNamed("c");
  Empty.Options = fixed();
  return fixed().DriverFlags.empty() ? Error::success()
                                     : followDriver(Tools, Empty);
}

ArrayRef<GeneratorRow> dissent::allGenerators() {
  static const std::vector<GeneratorRow> Rows = [] {
    std::vector<GeneratorRow> All;
    for (const Family *Kind : allFamilies())
      All.push_back(
          {Kind->Name,
           [Kind](Generator &G, Order &Asked) {
             return G.fromFamily(
                 *Kind, Asked.Random,
                 std::max(G.batchSize(*Kind),
                          Asked.Sift ? Kind->BatchSize * SiftedBatches : 0),
                 Asked.TripleName, Asked.Sift);
           },
           [Kind](const Generator &G) { return checkFamily(*Kind, G); },
           [Kind](const Generator &) { return Kind->Weight; }, /*GivesIR=*/true,
           /*BatchSeconds=*/0, Kind->EmulatedPercent});
    All.push_back({CoroutinesFamily.Name,
                   [](Generator &G, Order &Asked) {
                     return G.fromCoroutines(Asked.Random);
                   },
                   checkCoroutines,
                   [](const Generator &) { return CoroutinesFamily.Weight; }});
    All.push_back(
        {"csmith",
         [](Generator &G, Order &Asked) { return G.fromCsmith(Asked.Random); },
         &Generator::checkCsmith, [](const Generator &) { return 2; },
         /*GivesIR=*/true, /*BatchSeconds=*/0.5});
    All.push_back({"headers",
                   [](Generator &G, Order &Asked) {
                     return mutantOf(G.fromHeaders(Asked.Random), Asked.Random);
                   },
                   [](const Generator &G) { return checkClang("headers", G); },
                   [](const Generator &) { return 6; },
                   /*GivesIR=*/true, /*BatchSeconds=*/3});
    for (auto [Name, Write] : {std::pair("lifetimes", &writeLifetimes),
                               {"records", &writeRecords},
                               {"hierarchies", &writeHierarchies}})
      All.push_back({Name,
                     [Write](Generator &G, Order &Asked) {
                       return G.fromCxx(Write(Asked.Random), Asked.Random);
                     },
                     [Name](const Generator &G) { return checkClang(Name, G); },
                     [](const Generator &) { return 3; },
                     /*GivesIR=*/true, /*BatchSeconds=*/0.2});
    All.push_back({"mutate",
                   [](Generator &G, Order &Asked) {
                     return mutantOf(G.mutationSeed(Asked.Random),
                                     Asked.Random);
                   },
                   [](const Generator &) -> Error { return Error::success(); },
                   [](const Generator &G) {
                     return !G.Corpus.empty() ? 100 : G.Kept ? 18 : 8;
                   }});
    All.push_back(fortran::generatorRow());
    return All;
  }();
  return Rows;
}

Expected<const GeneratorRow *> dissent::findGenerator(StringRef Name) {
  for (const GeneratorRow &Row : allGenerators())
    if (Row.Name == Name)
      return &Row;
  return failure("there is no generator '" + Name + "'; choose from " +
                 generatorNames());
}

std::string dissent::generatorNames() {
  return join(map_range(allGenerators(), std::mem_fn(&GeneratorRow::Name)),
              ", ");
}

size_t dissent::keepExpressible(Case &C, unsigned Release) {
  dropNewerPromises(*C.IR, Release);
  SetVector<const User *> TooNew;
  for (const Function &F : *C.IR)
    if (!findNewerOperation(F, Release).empty())
      TooNew.insert(&F);
  if (TooNew.empty())
    return 0;
  // So is whatever leads to those.
  for (size_t Next = 0; Next < TooNew.size(); ++Next)
    for (const User *Each : TooNew[Next]->users())
      TooNew.insert(isa<Instruction>(Each)
                        ? cast<Instruction>(Each)->getFunction()
                        : Each);
  Flags Names = C.entryNames();
  size_t Dropped = std::erase_if(Names, [&](StringRef Name) {
    return TooNew.contains(C.IR->getFunction(Name));
  });
  C = C.only(Names);
  return Dropped;
}

void Generator::restrict(Case &C) const {
  for (size_t Left = keepExpressible(C, OldestRelease); Left; --Left)
    Setups.OnDrop({Drop::Inexpressible,
                   "LLVM " + utostr(OldestRelease) + " lacks an operation"});
}

void Generator::guide(const Flags &KeptCases, SetupChooser::Preference Favour) {
  Kept = &KeptCases;
  Setups.Favour = std::move(Favour);
}

unsigned Generator::batchSize(const Family &Kind) const {
  return Kind.BatchSize * (Tools.can(Capability::InProcess) || Kind.isForPolly()
                               ? 1
                               : ExternalBatches);
}

void Generator::chooseSetup(Case &C, Choices &Random) {
  const Family *Kind = findFamily(C.Generator);
  // A mutant no longer knows its family, so any pass may suit it. And a pass is
  // least prepared for the programs that were written for another.
  if (!Kind && StringRef(C.Options.Passes).contains("polly"))
    Kind = &ScopFamily;
  else if (!Kind || (!Kind->isForPolly() && fixed().Passes.empty() &&
                     Random.chance(ForeignPassPercent)))
    Kind = Random.pick(filter_to_vector(
        allFamilies(), [](const Family *Each) { return !Each->isForPolly(); }));
  C.Options = Setups.choose(Random, Kind->Pipelines, C.IR->getTargetTriple(),
                            LatestKind, Kind);
}

/// Whether \p I may become a call of a helper that the cross runtime lacks.
static bool needsMissingHelper(const Instruction &I, const Triple &Target) {
  bool IsHard =
      I.isIntDivRem() ||
      isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst, IntrinsicInst>(I);
  auto IsBeyond = [&](const Value *V) {
    Type *Scalar = V->getType()->getScalarType();
    return Scalar->is16bitFPTy() ||
           (IsHard && Target.isArch32Bit() && Scalar->isIntegerTy() &&
            Scalar->getIntegerBitWidth() > 64);
  };
  return IsBeyond(&I) || any_of(I.operand_values(), IsBeyond);
}

/// One call of a missing helper keeps a whole batch from running.
static void dropUnlinkable(Case &C) {
  Flags Names;
  for (const Function *F : C.entries())
    if (none_of(instructions(F), [&](const Instruction &I) {
          return needsMissingHelper(I, C.IR->getTargetTriple());
        }))
      Names.push_back(F->getName().str());
  if (!Names.empty() && Names.size() < C.entries().size())
    C = C.only(Names);
}

/// A line for each instruction and a variable for each value. Passes must keep
/// those up to date, and must not let them change the code.
static void addDebugInfo(Module &M) {
  // It would ask a scalable vector for its size, and abort.
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (I.getType()->isScalableTy())
        return;
  // It names the file after the module, and a file without a name is invalid.
  M.setModuleIdentifier("case.ll");
  if (M.debug_compile_units().empty())
    applyDebugifyMetadata(M, M.functions(), "", nullptr);
  if (NamedMDNode *Counts = M.getNamedMetadata("llvm.debugify"))
    Counts->eraseFromParent();
  // No variable of a source language is a token.
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (DbgVariableRecord &Record :
           make_early_inc_range(filterDbgVars(I.getDbgRecordRange())))
        if (any_of(Record.location_ops(),
                   [](Value *V) { return V && V->getType()->isTokenTy(); }))
          Record.eraseFromParent();
}

SmallVector<StringRef> dissent::compiledOnlyTargets() {
  SmallVector<StringRef> Names;
  for (const TargetRow &Row : allTargets())
    if (Row.SystemCall.empty() && !Triple(Row.TripleName).isGPU())
      Names.push_back(Row.TripleName);
  return Names;
}

Case Generator::fromFamily(const Family &Kind, Choices &Random, unsigned Count,
                           StringRef TripleName, Sieve Sift) {
  if (!Setups.fixed().Triple.empty())
    TripleName = Setups.fixed().Triple;
  else if (Random.chance(Kind.GpuPercent))
    if (Triple Gpu(Random.pick({"amdgcn", "nvptx64"})); Tools.hasBackEnd(Gpu))
      TripleName = findTarget(Gpu)->TripleName;
  Case C = draftFunctions(Kind, Random, Count, TripleName);
  chooseSetup(C, Random);
  // Only its back end can tell us anything new.
  if (fixed() == Setup() && is_contained(compiledOnlyTargets(), TripleName) &&
      Random.chance(70)) {
    C.Options.Passes = "verify";
    C.Options.OptFlags.clear();
    LatestKind = PipelineKind::Codegen;
  }
  if (const Triple &Target = C.IR->getTargetTriple();
      !isHost(Target) && !Target.isGPU() && Random.chance(80))
    dropUnlinkable(C);
  if (Sift) {
    restrict(C);
    Sift(C);
  }
  settle(C, Random);
  return C;
}

/// A stored case as IR, with the setup that it may ask for.
std::optional<Case> Generator::readSeed(const std::string &Path,
                                        Choices &Random) {
  auto Refuse = [&](const Twine &Why) {
    Setups.OnDrop({Drop::UnreadableFile, Why.str()});
    return std::nullopt;
  };
  Expected<Case> C = readCase(Path, fixed().Triple);
  if (!C)
    return Refuse(toString(C.takeError()));
  if (C->Options.Passes.empty())
    if (std::vector<Setup> Own =
            setupsOfRunLines(expectedToOptional(readFile(Path)).value_or(""));
        !Own.empty())
      C->Options.Passes = Own.front().Passes;
  if (Error E = combineSetups(fixed(), C->Options, Tools).moveInto(C->Options))
    return Refuse(Path + ": " + toString(std::move(E)));
  if (auto [Checked, IsNew] = WhyRefused.try_emplace(Path); IsNew)
    Checked->second = toString(checkStaysInFolder(Tools, *C, fixed()));
  if (!WhyRefused[Path].empty())
    return Refuse(WhyRefused[Path]);
  // Most of a real program lies beyond what its main does in a short run.
  if (C->Format->ThroughClang && Random.chance(95))
    if (std::optional<Case> Parts =
            expectedToOptional(Real.fromProgram(C->clone(), Random))) {
      multiply(*Parts);
      return std::move(*Parts);
    }
  if (C->Format->ThroughClang)
    if (Compiled Run = runFrontend(Tools, *C); !Run.succeeded())
      return Refuse(Path + ": " + Run.Signature);
  if (!C->IR)
    return Refuse(Path + ": only what gives IR can be mutated");
  // A front end no longer answers for what is made of it.
  C->FromFrontend = false;
  return std::move(*C);
}

/// Copies of the functions of a kept case, enough to be worth a compiler run.
std::optional<Case> Generator::fromKept(Choices &Random) {
  // The newest have been mutated least.
  size_t Index = Random.below(Kept->size());
  Index = std::max(Index, Random.below(Kept->size()));
  // Source would have to go through its front end each time.
  if (formatOfFile((*Kept)[Index]) != &irFormat())
    return std::nullopt;
  std::optional<Case> C = readSeed((*Kept)[Index], Random);
  // An edit would break the rules that a front end keeps to for those.
  if (!C || usesCoroutines(*C->IR))
    return std::nullopt;
  LatestKind = PipelineKind::Kept;
  if (Random.chance(30))
    chooseSetup(*C, Random);
  multiply(*C);
  return C;
}

std::optional<Case> Generator::fromHeaders(Choices &Random) {
  Expected<Case> C = Real.fromHeaders(Random);
  if (!C) {
    Setups.OnDrop({Drop::NotGenerated, toString(C.takeError())});
    return std::nullopt;
  }
  // What a default pipeline does to real code is what users meet.
  C->Options =
      Setups.choose(Random,
                    Random.pick<StringRef>({"", "", LoopsFamily.Pipelines,
                                            PeepholeFamily.Pipelines}),
                    C->IR->getTargetTriple(), LatestKind);
  multiply(*C);
  return std::move(*C);
}

Case Generator::fromCoroutines(Choices &Random) {
  const Family &Kind = CoroutinesFamily;
  Case C = generateFunctions(Kind, Random, Kind.BatchSize);
  C.Options = Setups.choose(Random, Kind.Pipelines, C.IR->getTargetTriple(),
                            LatestKind);
  // No code generator takes them before they are split.
  if (LatestKind == PipelineKind::Codegen)
    C.Options.Passes = "default<O0>";
  return C;
}

Setup Generator::setupForSource(Choices &Random) {
  LatestKind = PipelineKind::Given;
  return fixed().DriverFlags.empty()
             ? Setups.choose(Random, "", Case::create().IR->getTargetTriple(),
                             LatestKind)
             : fixed();
}

std::optional<Case> Generator::fromCsmith(Choices &Random) {
  return generateCsmith(Tools, setupForSource(Random), Random);
}

std::optional<Case> Generator::fromCxx(std::string Text, Choices &Random) {
  Expected<Case> C =
      caseOfSource(Tools, "c++", std::move(Text), setupForSource(Random));
  if (C)
    return std::move(*C);
  Setups.OnDrop({Drop::NotGenerated, toString(C.takeError())});
  return std::nullopt;
}

std::optional<Case> Generator::mutationSeed(Choices &Random) {
  if (Kept && !Kept->empty() && Random.chance(Corpus.empty() ? 80 : 30))
    return fromKept(Random);
  if (!Corpus.empty()) {
    std::optional<Case> C = readSeed(Random.pick(ArrayRef(Corpus)), Random);
    if (C)
      C->Options =
          C->Options.over(Setups.choose(Random, PeepholeFamily.Pipelines,
                                        C->IR->getTargetTriple(), LatestKind));
    return C;
  }
  if (Random.chance(3) && !errorToBool(checkCsmith()))
    return fromCsmith(Random);

  // Optimized code is in the canonical forms that later rewrites look for.
  const Family *Kind =
      Random.pick({&PeepholeFamily, &PeepholeFamily, &FloatFamily, &CfgFamily,
                   &LoopsFamily, &MemoryFamily, &KernelsFamily});
  Case C = fromFamily(*Kind, Random, batchSize(*Kind));
  restrict(C);
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*C.IR));
  Setup First{Random.pick(
      {"instcombine", "sroa,instcombine,simplifycfg", "default<O2>"})};
  Compiled Run =
      IR ? Tools.optimize(IR->Text, First) : Compiled{Compiled::Rejected};
  std::optional<std::unique_ptr<Module>> M =
      Run.succeeded() ? expectedToOptional(parseModule(Run.Output, *C.Context))
                      : std::nullopt;
  if (!M)
    return C;
  // What the optimizer inferred about memory would only make mutants undefined.
  for (Function &F : **M)
    if (!F.isIntrinsic())
      F.removeFnAttr(Attribute::Memory);
  return C.with(std::move(*M));
}

std::optional<Case> Generator::generate(const GeneratorRow &Row, uint64_t Seed,
                                        StringRef TripleName, Sieve Sift) {
  Order Asked{Seed, Choices(Seed), TripleName, Sift};
  std::optional<Case> C = Row.Generate(*this, Asked);
  if (!C)
    return C;
  if (C->IR && C->Source.empty())
    restrict(*C);
  if (C->IR && C->Source.empty() && OldestRelease >= LLVM_VERSION_MAJOR &&
      Asked.Random.chance(DebugInfoPercent))
    addDebugInfo(*C->IR);
  C->Generator = Row.Name;
  C->Seed = Seed;
  return C;
}
