//===- Generator.h - From a name and a seed to a case -----------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_GENERATOR_H
#define DISSENT_GENERATORS_GENERATOR_H

#include "generators/RealCode.h"
#include "generators/Setups.h"

namespace dissent {

struct Family;
class Generator;

/// Removes functions from a case that has its setup.
using Sieve = function_ref<void(Case &)>;

/// Takes out of \p C what \p Release lacks. Gives how many entries that cost.
size_t keepExpressible(Case &C, unsigned Release);

/// What is asked of a generator.
struct Order {
  uint64_t Seed;
  /// Drawn from the seed.
  Choices Random;
  /// A family writes for this, unless the target is fixed.
  StringRef TripleName;
  /// If given, a family drafts more than a batch, and settles only the
  /// functions that this leaves.
  Sieve Sift;
};

/// One name that `--generator` takes.
struct GeneratorRow {
  StringRef Name;
  /// Nothing if it gave up.
  std::function<std::optional<Case>(Generator &, Order &)> Generate;
  /// Why it cannot run here, if so.
  std::function<Error(const Generator &)> Check;
  /// Its usual share of a campaign's time.
  std::function<unsigned(const Generator &)> Weight;
  /// Whether the optimizer can be tested on its programs alone.
  bool GivesIR = true;
  /// About how long judging one of its cases takes, if that is many seconds.
  double BatchSeconds = 0;
  /// The percentage of its cases that a campaign wants for an emulated target.
  unsigned EmulatedPercent = 0;
};

ArrayRef<GeneratorRow> allGenerators();
Expected<const GeneratorRow *> findGenerator(StringRef Name);
/// With commas between.
std::string generatorNames();
/// The triples of the back ends, other than for GPUs, whose code nothing here
/// runs.
SmallVector<StringRef> compiledOnlyTargets();

class Generator {
public:
  /// \p Corpus lists the files that `mutate` starts from, beside our own
  /// programs. Cases hold only what \p OldestRelease can express.
  Generator(const Compiler &Tools, Setup Fixed, unsigned OldestRelease,
            Flags Corpus = {});

  /// The same for the same row and seed. Nothing if it gave up.
  std::optional<Case> generate(const GeneratorRow &Row, uint64_t Seed,
                               StringRef TripleName = "", Sieve Sift = nullptr);

  /// \p Count functions of one family, and a setup for them.
  Case fromFamily(const Family &Kind, Choices &Random, unsigned Count,
                  StringRef TripleName = "", Sieve Sift = nullptr);
  /// Gives \p C a new setup that suits it.
  void chooseSetup(Case &C, Choices &Random);

  /// From now on `mutate` also starts from the files in \p KeptCases, oldest
  /// first, and pipelines come up more often the higher their \p Favour.
  void guide(const Flags &KeptCases, SetupChooser::Preference Favour);
  void preferSinglePasses(bool Now) { Setups.PrefersSingle = Now; }
  /// \p Report hears of each function, file or pipeline that is left out.
  void reportDropsTo(SetupChooser::DropReport Report) {
    Setups.OnDrop = std::move(Report);
  }

  const Compiler &compiler() const { return Tools; }
  const Setup &fixed() const { return Setups.fixed(); }
  unsigned oldestRelease() const { return OldestRelease; }

  /// That of the latest case.
  PipelineKind LatestKind = PipelineKind::Given;

private:
  friend ArrayRef<GeneratorRow> allGenerators();

  unsigned batchSize(const Family &Kind) const;
  Error checkCsmith() const;
  std::optional<Case> readSeed(const std::string &Path, Choices &Random);
  std::optional<Case> fromHeaders(Choices &Random);
  Case fromCoroutines(Choices &Random);
  Setup setupForSource(Choices &Random);
  std::optional<Case> fromKept(Choices &Random);
  std::optional<Case> fromCsmith(Choices &Random);
  std::optional<Case> fromCxx(std::string Text, Choices &Random);
  std::optional<Case> mutationSeed(Choices &Random);

  void restrict(Case &C) const;

  const Compiler &Tools;
  SetupChooser Setups;
  RealCode Real;
  unsigned OldestRelease;
  Flags Corpus;
  const Flags *Kept = nullptr;
  /// By seed: why it reads a file that it must not, or "".
  StringMap<std::string> WhyRefused;
};

} // namespace dissent

#endif
