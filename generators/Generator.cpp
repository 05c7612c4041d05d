//===- Generator.cpp - From a name and a seed to a case -------------------===//

#include "generators/Generator.h"
#include "generators/Csmith.h"
#include "generators/Families.h"
#include "generators/FortranCases.h"
#include "generators/Mutate.h"
#include "generators/Settle.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Flang.h"
#include "toolchain/Frontend.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// Starting a tool costs as much as a batch, so give it several at once.
static constexpr unsigned ExternalBatches = 3;
static constexpr size_t FortranBatchSize = 48;
static constexpr size_t MaxSeedFunctions = 48, MaxMutations = 32;
static constexpr unsigned MutantInstructions = 500,
                          PollyMutantInstructions = 100;

Generator::Generator(const Toolchain &Tools, Setup Fixed,
                     unsigned OldestRelease, Flags Corpus)
    : Tools(Tools), Setups(Tools, std::move(Fixed), OldestRelease),
      OldestRelease(OldestRelease), Corpus(std::move(Corpus)) {}

std::vector<StringRef> Generator::names() {
  std::vector<StringRef> Names;
  for (const Family *Kind : allFamilies())
    Names.push_back(Kind->Name);
  append_range(Names,
               ArrayRef<StringRef>{"csmith", "mutate", FortranGenerator});
  return Names;
}

Error Generator::checkFortran() const {
  if (findFlang(Tools).empty())
    return failure("the fortran generator needs Flang; install the package "
                   "flang-" +
                   Twine(Tools.release()));
  const Setup &Given = Setups.fixed();
  if (Given != Setup{.DriverFlags = Given.DriverFlags,
                     .FirPasses = Given.FirPasses} ||
      !Tools.options().Plugins.empty())
    return failure(
        "the fortran generator takes only --driver-flags and --fir-passes");
  if (Given == Setup())
    return Error::success();
  Compiled Run = FortranBuild(Tools.withTimeout(60)).withFlang("end\n", Given);
  return Run ? Error::success()
             : failure("Flang refuses the options: " + Run.Signature);
}

Error Generator::check(StringRef Name) const {
  if (!is_contained(names(), Name))
    return failure("there is no generator '" + Name + "'; choose from " +
                   join(names(), ", "));
  const std::string &Target = Setups.fixed().Triple;
  if (Name == "csmith" && !haveCsmith(Tools))
    return failure("the csmith generator needs csmith, its headers and clang");
  if (Name == "csmith" && !Target.empty() &&
      !isHost(Triple(Triple::normalize(Target))))
    return failure("the csmith generator works only for this machine");
  if (Name == FortranGenerator)
    return checkFortran();
  if (Name == "scop" && Setups.fixed().Passes.empty())
    if (Error E = Tools.expandPipeline({"polly"}).takeError())
      return failure("the scop generator needs Polly: " +
                     toString(std::move(E)));
  return Error::success();
}

unsigned Generator::weight(StringRef Name) const {
  if (const Family *Kind = findFamily(Name))
    return Kind->Weight;
  if (Name == FortranGenerator)
    return 8;
  return Name == "csmith" ? 2 : !Corpus.empty() ? 100 : Kept ? 25 : 8;
}

void Generator::restrict(Case &C) const {
  dropNewerPromises(*C.IR, OldestRelease);
  auto IsTooNew = [&](const Function &F) {
    return !findNewerOperation(F, OldestRelease).empty();
  };
  if (none_of(*C.IR, IsTooNew))
    return;
  Flags Names;
  for (const Function *F : C.entries())
    if (Case Alone = C.only(F->getName().str()); none_of(*Alone.IR, IsTooNew))
      Names.push_back(F->getName().str());
  C = C.only(Names);
}

void Generator::guide(const Flags &KeptCases, SetupChooser::Preference Favour) {
  Kept = &KeptCases;
  Setups.Favour = std::move(Favour);
}

unsigned Generator::batchSize(const Family &Kind) const {
  return Kind.BatchSize *
         (Tools.isLinked() || &Kind == &ScopFamily ? 1 : ExternalBatches);
}

void Generator::chooseSetup(Case &C, Choices &Random) {
  const Family *Kind = findFamily(C.Generator);
  // A mutant no longer knows its family, so any pass may suit it.
  if (!Kind)
    Kind = StringRef(C.Options.Passes).contains("polly")
               ? &ScopFamily
               : Random.pick(allFamilies().drop_back());
  C.Options = Setups.choose(Random, Kind->Pipelines, C.IR->getTargetTriple(),
                            PipelineKind);
}

Case Generator::fromFamily(const Family &Kind, Choices &Random, unsigned Count,
                           StringRef TripleName) {
  if (!Setups.fixed().Triple.empty())
    TripleName = Setups.fixed().Triple;
  // Only GPUs have address spaces that are disjoint.
  else if (&Kind == &AddrSpaceFamily)
    TripleName =
        Random.chance(30)
            ? findTarget(Triple(Random.pick({"amdgcn", "nvptx64"})))->TripleName
            : "";
  Case C = generateFunctions(Kind, Random, Count, TripleName);
  chooseSetup(C, Random);
  return C;
}

/// Copies of the functions of a kept case, enough to be worth a compiler run.
std::optional<Case> Generator::fromKept(Choices &Random) {
  // The newest have been mutated least.
  size_t Index = Random.below(Kept->size());
  Index = std::max(Index, Random.below(Kept->size()));
  std::optional<Case> C =
      expectedToOptional(readCase((*Kept)[Index], Setups.fixed().Triple));
  if (!C || !C->IR)
    return std::nullopt;
  C->Options = Setups.fixed().over(C->Options);
  PipelineKind = "kept";
  if (Random.chance(30))
    chooseSetup(*C, Random);
  std::vector<Function *> Entries = C->entries();
  unsigned Wanted = StringRef(C->Options.Passes).contains("polly")
                        ? PollyMutantInstructions
                        : MutantInstructions;
  for (size_t Count = Entries.size();
       Count && Count < MaxMutations && !C->hasMain() &&
       C->IR->getInstructionCount() < Wanted;
       ++Count) {
    ValueToValueMapTy Copies;
    CloneFunction(Entries[Count % Entries.size()], Copies);
  }
  C->Inputs.clear();
  return C;
}

std::optional<Case> Generator::fromCsmith(Choices &Random) {
  return generateCsmith(Tools,
                        Setups.choose(Random, "",
                                      Case::create().IR->getTargetTriple(),
                                      PipelineKind),
                        Random);
}

Case Generator::fromFortran(uint64_t Seed) {
  Choices Random(~Seed);
  Setup How = Setups.fixed() != Setup()
                  ? Setups.fixed()
                  : chooseFortranSetup(Random, OldestRelease,
                                       !Tools.tool("fir-opt").empty());
  PipelineKind = How.FirPasses.empty() ? "flang" : "fir-opt";
  return fortranBatch(to_vector(seq(Seed, Seed + FortranBatchSize)), How);
}

std::optional<Case> Generator::mutationSeed(Choices &Random) {
  if (Kept && !Kept->empty() && Random.chance(Corpus.empty() ? 80 : 30))
    return fromKept(Random);
  if (!Corpus.empty()) {
    const std::string &Path = Random.pick(ArrayRef(Corpus));
    std::optional<Case> C =
        expectedToOptional(readCase(Path, Setups.fixed().Triple));
    if (C && !C->IR && !C->IsFortran)
      runFrontend(Tools, *C, Path);
    if (!C || !C->IR)
      return std::nullopt;
    if (C->Options.Passes.empty())
      C->Options.Passes =
          pipelineOfRunLine(expectedToOptional(readFile(Path)).value_or(""));
    Setup Own = Setups.fixed().over(C->Options);
    C->Options =
        Own.over(Setups.choose(Random, PeepholeFamily.Pipelines,
                               C->IR->getTargetTriple(), PipelineKind));
    return C;
  }
  if (Random.chance(3) && !errorToBool(check("csmith")))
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
      Run ? expectedToOptional(parseModule(Run.Output, *C.Context))
          : std::nullopt;
  if (!M)
    return C;
  // What the optimizer inferred about memory would only make mutants undefined.
  for (Function &F : **M)
    if (!F.isIntrinsic())
      F.removeFnAttr(Attribute::Memory);
  return C.with(std::move(*M));
}

std::optional<Case> Generator::mutant(Choices &Random) {
  std::optional<Case> C = mutationSeed(Random);
  if (!C || !C->IR)
    return C;
  C->Source.clear();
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

std::optional<Case> Generator::generate(StringRef Name, uint64_t Seed,
                                        StringRef TripleName) {
  Choices Random(Seed);
  const Family *Kind = findFamily(Name);
  std::optional<Case> C =
      Kind ? fromFamily(*Kind, Random, batchSize(*Kind), TripleName)
      : Name == "csmith"         ? fromCsmith(Random)
      : Name == FortranGenerator ? fromFortran(Seed)
                                 : mutant(Random);
  if (!C)
    return C;
  if (C->IR && C->Source.empty())
    restrict(*C);
  C->Generator = Name;
  C->Seed = Seed;
  return C;
}
