//===- CompiledEngines.h - Running code natively and by JIT -----*- C++ -*-===//

#ifndef DISSENT_ORACLES_COMPILEDENGINES_H
#define DISSENT_ORACLES_COMPILEDENGINES_H

#include "oracles/Driver.h"
#include "program/Files.h"
#include "toolchain/Toolchain.h"

namespace dissent {

/// What the two engines share: a driver, a scratch folder, and the reading of a
/// process's output.
class CompiledEngines {
public:
  /// Calls that are \p Suspect go last, since a crash hides all later calls.
  CompiledEngines(const Toolchain &Tools, const Case &Source, const Setup &How,
                  MutableArrayRef<ReferenceFunction> Entries,
                  function_ref<bool(size_t Entry)> Suspect, Costs &Spent);

  /// Each gives one result for each entry.
  std::vector<EngineResult> runNative(StringRef Object);
  /// \p CompilerFailure is set if the JIT died while it compiled.
  std::vector<EngineResult> runJit(StringRef IR, Compiled &CompilerFailure);

private:
  std::vector<EngineResult> skipped(const std::string &Why) const;
  ProcessLimits limits() const;
  std::vector<EngineResult> compare(const ProcessResult &Run, Engine Witness);
  std::optional<Failure> compareMain(const ProcessResult &Run);

  const Toolchain &Tools;
  const Case &Source;
  const Setup &How;
  MutableArrayRef<ReferenceFunction> Entries;
  Costs &Spent;
  std::optional<Driver> Caller;
  ScratchFolder Scratch;
  /// The driver's object file, if one is needed.
  Flags Objects;
  std::string WhySkipped;
  uint64_t Steps = 0;
};

} // namespace dissent

#endif
