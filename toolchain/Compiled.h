//===- Compiled.h - How one run of a compiler ended -------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILED_H
#define DISSENT_TOOLCHAIN_COMPILED_H

#include "program/Drops.h"
#include "toolchain/process/Process.h"

namespace dissent {

struct Compiled {
  enum Kind : uint8_t {
    Done,
    Crashed,
    InvalidOutput,
    Hung,
    OutOfMemory,
    /// It gave up on purpose, at something in its input.
    Aborted,
    /// It refused its input or its options.
    Rejected,
    /// It is of another release, and has written what ours cannot read.
    Unreadable,
    /// There is no such tool.
    Missing,
    /// It could not start, or was ended from outside.
    Disturbed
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

  bool succeeded() const { return How == Done; }
  /// Whether the compiler went wrong. Neither of the two says nothing about it.
  bool failed() const { return How > Done && How < Aborted; }
  /// Why it gave no output, to one who needs that.
  Unknown whyNoOutput() const;
};

/// Whether only a sanitized build shows the failure with this signature.
inline bool needsSanitizer(StringRef Signature) {
  return Signature.contains("Sanitizer: ");
}

/// Drops the names, types and numbers that differ between two hits of one bug.
std::string generalizeMessage(StringRef Message);

/// Parts of the messages with which LLVM gives up on purpose.
Flags deliberateAborts();

/// Reads a compiler's exit status and messages.
Compiled classifyCompile(ProcessResult Run);

} // namespace dissent

#endif
