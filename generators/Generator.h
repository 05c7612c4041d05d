//===- Generator.h - From a name and a seed to a case -----------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_GENERATOR_H
#define DISSENT_GENERATORS_GENERATOR_H

#include "generators/Setups.h"

namespace dissent {

struct Family;

class Generator {
public:
  /// \p Corpus lists the files that `mutate` starts from, beside our own
  /// programs. Cases hold only what \p OldestRelease can express.
  Generator(const Toolchain &Tools, Setup Fixed, unsigned OldestRelease,
            Flags Corpus = {});

  /// The families, then csmith, mutate and fortran.
  static std::vector<StringRef> names();
  /// Why \p Name cannot run here, if so.
  Error check(StringRef Name) const;
  /// Its usual share of a campaign's time.
  unsigned weight(StringRef Name) const;

  /// The same for the same name and seed. Nothing if the generator gave up. A
  /// family writes for \p TripleName, unless the target is fixed.
  std::optional<Case> generate(StringRef Name, uint64_t Seed,
                               StringRef TripleName = "");
  /// \p Count functions of one family, and a setup for them.
  Case fromFamily(const Family &Kind, Choices &Random, unsigned Count,
                  StringRef TripleName = "");
  /// Gives \p C a new setup that suits it.
  void chooseSetup(Case &C, Choices &Random);

  /// From now on `mutate` also starts from the files in \p KeptCases, oldest
  /// first, and pipelines come up more often the higher their \p Favour.
  void guide(const Flags &KeptCases, SetupChooser::Preference Favour);
  /// The kind of the latest case's pipeline; see SetupChooser.
  StringRef pipelineKind() const { return PipelineKind; }

private:
  Error checkFortran() const;
  Case fromFortran(uint64_t Seed);
  unsigned batchSize(const Family &Kind) const;
  std::optional<Case> fromKept(Choices &Random);
  std::optional<Case> fromCsmith(Choices &Random);
  std::optional<Case> mutationSeed(Choices &Random);
  std::optional<Case> mutant(Choices &Random);
  void restrict(Case &C) const;

  const Toolchain &Tools;
  SetupChooser Setups;
  unsigned OldestRelease;
  Flags Corpus;
  const Flags *Kept = nullptr;
  StringRef PipelineKind;
};

} // namespace dissent

#endif
