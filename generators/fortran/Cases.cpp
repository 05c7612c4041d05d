//===- Cases.cpp - Fortran tests as cases ---------------------------------===//

#include "generators/fortran/Cases.h"
#include "toolchain/fortran/Flang.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

static constexpr StringLiteral GeneratorName = "fortran";
static constexpr size_t BatchSize = 48;

Case fortran::makeCase(std::vector<Test> Tests, const Setup &How,
                       ArrayRef<uint64_t> Seeds) {
  Program Written = writeProgram(Tests);
  Case C;
  C.Format = &formatNamed("fortran");
  C.Source = std::move(Written.Source);
  C.ExpectedOutput = std::move(Written.Expected);
  C.Options = How;
  C.Generator = GeneratorName;
  C.Seed = Seeds.empty() ? 0 : Seeds.front();
  C.TestSeeds = Seeds;
  C.Tree = std::move(Tests);
  return C;
}

static std::vector<fortran::Test> generateTests(ArrayRef<uint64_t> Seeds) {
  std::vector<fortran::Test> Tests;
  for (uint64_t Seed : Seeds) {
    Choices Random(Seed);
    Tests.push_back(fortran::generateTest(Random));
  }
  return Tests;
}

std::vector<fortran::Test> fortran::testsOf(const Case &C) {
  if (const auto *Kept = any_cast<std::vector<Test>>(&C.Tree))
    return *Kept;
  std::vector<Test> Tests = generateTests(C.TestSeeds);
  // Another version of the generator may have written it, or a user changed it.
  if (!Tests.empty() && writeProgram(Tests).Source != C.Source)
    Tests.clear();
  return Tests;
}

std::optional<size_t> fortran::locateTest(const Case &Batch,
                                          StringRef Diagnostic) {
  size_t Line = 0, Begun = 0;
  if (StringRef Place = Diagnostic.split(".f90\":").second;
      Place.consumeInteger(10, Line))
    return std::nullopt;
  for (StringRef Rest = Batch.Source; Line && !Rest.empty();
       --Line, Rest = Rest.split('\n').second)
    Begun += Rest.starts_with("subroutine test");
  return Begun ? std::optional(Begun - 1) : std::nullopt;
}

/// A level of Flang, or some of its HLFIR passes if \p HasFirOpt.
static Setup chooseSetup(Choices &Random, unsigned Release, bool HasFirOpt) {
  // In the order of Flang's own pipeline, each with the release that we first
  // know to have it.
  static constexpr std::pair<StringLiteral, unsigned> Passes[] = {
      {"hlfir-expression-simplification", 22},
      {"simplify-hlfir-intrinsics", 19},
      {"inline-elementals", 19},
      {"canonicalize", 19},
      {"cse", 19},
      {"opt-bufferization", 19},
      {"inline-hlfir-assign", 22}};
  // LLVM's own passes take most of the time above -O0. Through fir-opt, the
  // HLFIR passes come without them.
  if (!HasFirOpt || Random.chance(55))
    return {.DriverFlags = {Random.pick({"-O0", "-O1", "-O1", "-O2", "-O3"})}};
  SmallVector<StringRef> Chosen;
  for (auto [Name, Since] : Passes)
    if (Random.chance(70) && Release >= Since)
      Chosen.push_back(Name);
  return {.DriverFlags = {"-O0"}, .FirPasses = join(Chosen, ",")};
}

static Error check(const Generator &Source) {
  const Compiler &Tools = Source.compiler();
  if (findFlang(Tools).empty())
    return failure(
        "the fortran generator needs Flang; install the package flang-" +
        Twine(Tools.release()));
  const Setup &Given = Source.fixed();
  if (Given != Setup{.DriverFlags = Given.DriverFlags,
                     .FirPasses = Given.FirPasses} ||
      !Tools.options().Plugins.empty())
    return failure(
        "the fortran generator takes only --driver-flags and --fir-passes");
  if (Given == Setup())
    return Error::success();
  Compiled Run = FortranBuild(Tools.withTimeout(60)).withFlang("end\n", Given);
  return Run.succeeded()
             ? Error::success()
             : failure("Flang refuses the options: " + Run.Signature);
}

static Case generate(Generator &Source, Order &Asked) {
  Choices Random(~Asked.Seed);
  Setup How = Source.fixed() != Setup()
                  ? Source.fixed()
                  : chooseSetup(Random, Source.oldestRelease(),
                                !Source.compiler().tool("fir-opt").empty());
  Source.LatestKind =
      How.FirPasses.empty() ? PipelineKind::Flang : PipelineKind::FirOpt;
  SmallVector<uint64_t> Seeds =
      to_vector(seq(Asked.Seed, Asked.Seed + BatchSize));
  return fortran::makeCase(generateTests(Seeds), How, Seeds);
}

GeneratorRow fortran::generatorRow() {
  return {
      GeneratorName,      generate, check, [](const Generator &) { return 8; },
      /*GivesIR=*/false,
      /*BatchSeconds=*/30};
}
