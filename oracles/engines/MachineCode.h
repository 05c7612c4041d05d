//===- MachineCode.h - What the native and JIT engines share ----*- C++ -*-===//

#ifndef DISSENT_ORACLES_ENGINES_MACHINECODE_H
#define DISSENT_ORACLES_ENGINES_MACHINECODE_H

#include "oracles/Trial.h"
#include "oracles/engines/CallHarness.h"
#include "program/Files.h"
#include "toolchain/Native.h"

namespace dissent {

/// A product of a trial: the harness, a scratch folder, and the reading of a
/// process's output.
class MachineCode {
public:
  explicit MachineCode(Trial &Run);

  /// Why \p Engine cannot run the code, or cannot be trusted; if so.
  std::optional<Unknown> whyNot(const Oracle &Engine);

  /// The harness's object file, if one is needed.
  const Flags &objects() const { return Objects; }
  const ScratchFolder &folder() const { return *Scratch; }
  ProcessLimits limits() const;
  Libraries libraries() const { return Linked; }
  /// Runs the linked file "program" in that folder.
  ProcessResult launch() const;

  /// What a linker's \p Errors mean.
  Answer judgeLinkError(StringRef Errors);
  /// Compares what \p Engine made the program do with the reference.
  Opinion compare(const ProcessResult &Ended, const Oracle &Engine);

private:
  std::optional<Unknown> prepare();
  std::optional<Unknown> whyNeverRun();
  std::optional<Unknown> chooseLibraries();
  std::vector<PlannedCall> planCalls();
  std::optional<Unknown> compileHarness(const Module &M);
  Answer compareMain(const ProcessResult &Ended);
  Ruling &rulingOn(Opinion &Given, size_t Entry) const;

  Trial &Run;
  MutableArrayRef<ReferenceFunction> Entries;
  /// The calls that were left out.
  Opinion Skipped;
  std::optional<CallHarness> Harness;
  std::optional<ScratchFolder> Scratch;
  Flags Objects, Command;
  uint64_t Steps = 0;
  Libraries Linked = Libraries::C;
  std::optional<Unknown> NotPrepared;
};

} // namespace dissent

#endif
