//===- Setups.h - Choosing how to compile a case ----------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_SETUPS_H
#define DISSENT_GENERATORS_SETUPS_H

#include "program/Choices.h"
#include "toolchain/Compiler.h"
#include "toolchain/Pipeline.h"

namespace dissent {

struct Family;

/// Where a case's pipeline came from.
enum class PipelineKind : uint8_t {
  Given,
  Kept,
  Single,
  Default,
  Codegen,
  Lto,
  Prefix,
  Shuffled,
  Flang,
  FirOpt
};

/// As stats.json has it.
StringRef name(PipelineKind Kind);

/// The options with which \p Passes do more. Older releases lack some.
Flags encouragementFor(StringRef Passes, bool MayForce);

class SetupChooser {
public:
  /// What \p Fixed gives is never varied. Setups suit \p OldestRelease too.
  SetupChooser(const Compiler &Tools, Setup Fixed, unsigned OldestRelease)
      : Tools(Tools), Fixed(std::move(Fixed)), OldestRelease(OldestRelease) {}

  /// \p Suited lists, with spaces between, pipelines that suit the program.
  Setup choose(Choices &Random, StringRef Suited, const Triple &Target,
               PipelineKind &Kind, const Family *Of = nullptr);

  const Setup &fixed() const { return Fixed; }

  using Preference = std::function<double(StringRef Pipeline)>;
  /// If set, pipelines come up more often the higher it is.
  Preference Favour;
  /// Gives one pass to each program that a pass suits.
  bool PrefersSingle = false;
  using DropReport = std::function<void(const Unknown &)>;
  DropReport OnDrop = [](const Unknown &) {};

private:
  std::string choosePipeline(Choices &Random, StringRef Suited,
                             PipelineKind &Kind);
  std::string chooseSuited(Choices &Random, StringRef Suited);
  const std::vector<PipelineStep> &defaultSteps();
  bool accepts(const Setup &How);

  const Compiler &Tools;
  Setup Fixed;
  unsigned OldestRelease;
  std::optional<std::vector<PipelineStep>> DefaultSteps;
  /// Whether the tested release knows a pipeline or an option.
  StringMap<bool> Accepted;
};

} // namespace dissent

#endif
