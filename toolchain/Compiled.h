//===- Compiled.h - How one run of a compiler ended -------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILED_H
#define DISSENT_TOOLCHAIN_COMPILED_H

#include "toolchain/Process.h"

namespace dissent {

struct Compiled {
  enum Kind : uint8_t {
    Done,
    Crashed,
    InvalidOutput,
    Hung,
    OutOfMemory,
    /// It refused its input or options on purpose, or could not run at all.
    Rejected
  } How = Done;
  /// Bitcode, or an object file.
  std::string Output;
  /// All that it wrote to standard error.
  std::string Diagnostic;
  /// For a failure: its assertion, message or innermost functions, without
  /// addresses, line numbers or anything else that a rebuild changes.
  std::string Signature;
  /// The pass that was running, if the stack dump names it.
  std::string Pass;

  explicit operator bool() const { return How == Done; }
};

/// Whether only a sanitized build shows the failure with this signature.
inline bool needsSanitizer(StringRef Signature) {
  return Signature.contains("Sanitizer: ");
}

/// Reads a compiler's exit status and messages.
Compiled classifyCompile(ProcessResult Run);

} // namespace dissent

#endif
