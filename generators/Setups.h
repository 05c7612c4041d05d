//===- Setups.h - Choosing how to compile a case ----------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_SETUPS_H
#define DISSENT_GENERATORS_SETUPS_H

#include "program/Choices.h"
#include "toolchain/Pipeline.h"
#include "toolchain/Toolchain.h"

namespace dissent {

class SetupChooser {
public:
  /// What \p Fixed gives is never varied. Setups suit \p OldestRelease too.
  SetupChooser(const Toolchain &Tools, Setup Fixed, unsigned OldestRelease)
      : Tools(Tools), Fixed(std::move(Fixed)), OldestRelease(OldestRelease) {}

  /// \p Suited lists, with spaces between, pipelines that suit the program.
  /// \p Kind is set to the kind of pipeline: "default", "lto", "prefix",
  /// "single", "random", "codegen" or "given".
  Setup choose(Choices &Random, StringRef Suited, const Triple &Target,
               StringRef &Kind);

  const Setup &fixed() const { return Fixed; }

  using Preference = std::function<double(StringRef Pipeline)>;
  /// If set, pipelines come up more often the higher it is.
  Preference Favour;

private:
  std::string choosePipeline(Choices &Random, StringRef Suited,
                             StringRef &Kind);
  std::string chooseSuited(Choices &Random, StringRef Suited);
  const std::vector<PipelineStep> &defaultSteps();

  const Toolchain &Tools;
  Setup Fixed;
  unsigned OldestRelease;
  std::optional<std::vector<PipelineStep>> DefaultSteps;
  /// Whether the tested release knows a pipeline.
  StringMap<bool> Accepted;
};

} // namespace dissent

#endif
