//===- FortranCases.cpp - Fortran tests as cases --------------------------===//

#include "generators/FortranCases.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

Case dissent::fortranCase(ArrayRef<fortran::Test> Tests, const Setup &How) {
  fortran::Program Written = fortran::writeProgram(Tests);
  Case C;
  C.IsFortran = true;
  C.Source = std::move(Written.Source);
  C.ExpectedOutput = std::move(Written.Expected);
  C.Options = How;
  C.Generator = FortranGenerator;
  return C;
}

fortran::Test dissent::fortranTest(uint64_t Seed) {
  Choices Random(Seed);
  return fortran::generateTest(Random);
}

Case dissent::fortranBatch(ArrayRef<uint64_t> Seeds, const Setup &How) {
  Case C = fortranCase(map_to_vector(Seeds, fortranTest), How);
  C.Seed = Seeds.front();
  C.TestSeeds = Seeds;
  return C;
}

std::optional<size_t> dissent::locateTest(const Case &Batch,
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

fortran::Test dissent::regenerate(const Case &C) {
  if (C.TestSeeds.size() != 1)
    return nullptr;
  fortran::Test Tree = fortranTest(C.TestSeeds.front());
  return fortran::writeProgram(Tree).Source == C.Source ? Tree : nullptr;
}

Setup dissent::chooseFortranSetup(Choices &Random, unsigned Release,
                                  bool HasFirOpt) {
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
