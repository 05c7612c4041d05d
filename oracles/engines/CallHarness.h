//===- CallHarness.h - What calls compiled functions ------------*- C++ -*-===//
//
// The harness is a module of its own, so the optimizer never sees the inputs.
// It makes each call and writes, as raw bytes, the result, the buffers and the
// visible globals.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_ENGINES_CALLHARNESS_H
#define DISSENT_ORACLES_ENGINES_CALLHARNESS_H

#include "oracles/compare/Reference.h"

namespace dissent {

struct PlannedCall {
  /// An index into the reference's functions.
  size_t Entry;
  const Function *Callee;
  const DefinedCall *Call;
  /// Its accesses to volatile objects are counted.
  bool IsCounted = false;
};

/// Why compiled code cannot repeat \p Call of \p F, or "" if it can.
StringRef whyNotCallable(const Function &F, const DefinedCall &Call,
                         bool IsMain);

class CallHarness {
public:
  /// Without \p Calls the program has a `main` of its own.
  CallHarness(const Module &Source, std::vector<PlannedCall> Calls);

  /// Null if the program needs nothing from us. It also defines each function
  /// outside the modelled library as a trap, so that the real one never runs.
  /// A program that is \p Freestanding gets what it needs of the C library.
  std::unique_ptr<Module> build(bool Freestanding = false) const;

  ArrayRef<PlannedCall> calls() const { return Calls; }
  /// How many bytes \p Planned writes.
  uint64_t outputSize(const PlannedCall &Planned) const;
  Outcome decode(const PlannedCall &Planned, StringRef Output) const;
  /// For a counted call.
  Answer compareAccesses(const PlannedCall &Planned, StringRef Output) const;
  /// What \p Planned must write, in hex, with `?` for each digit that is free.
  std::string expectedPattern(const PlannedCall &Planned) const;

private:
  const Module &Source;
  std::vector<PlannedCall> Calls;
  std::vector<const GlobalVariable *> Watched;
};

} // namespace dissent

#endif
