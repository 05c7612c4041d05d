//===- Instrument.h - Breakpoints in a child --------------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COVERAGE_INSTRUMENT_H
#define DISSENT_TOOLCHAIN_COVERAGE_INSTRUMENT_H

#include "program/LLVM.h"

namespace dissent {

/// In the fork that runs the linked LLVM. Only what runs between begin() and
/// end() is the compiler under test, and the rest is Dissent's own use of LLVM.
class Instrument {
public:
  virtual ~Instrument() = default;

  virtual void begin() = 0;
  virtual void end() = 0;
  /// Does \p Work, in which plugins register their passes.
  virtual void setUp(function_ref<void()> Work) { Work(); }
  /// What has happened since the last call is owed to \p Function.
  virtual void credit(StringRef Function) {}
};

} // namespace dissent

#endif
