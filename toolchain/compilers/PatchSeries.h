//===- PatchSeries.h - Many patched runs of the linked LLVM -----*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILERS_PATCHSERIES_H
#define DISSENT_TOOLCHAIN_COMPILERS_PATCHSERIES_H

#include "toolchain/Compiler.h"
#include "toolchain/coverage/Instrument.h"

namespace dissent {

/// Reading the module and building the pipeline take longer than most passes,
/// so they are done once: begin() forks for each variant, and returns only in
/// those forks. The process that called it writes their results, and exits.
class PatchSeries final : public Instrument {
public:
  explicit PatchSeries(const PatchedRuns &Runs);

  void begin() override;
  void end() override { exchangeAll(); }

  /// Reads what that process wrote.
  static std::vector<Compiled> results(StringRef Output);

private:
  void exchangeAll();

  const PatchedRuns &Runs;
  std::map<const Image *, uint8_t *> Bases;
  Patches Applied;
};

} // namespace dissent

#endif
