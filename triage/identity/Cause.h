//===- Cause.h - What a failure looks like ----------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_IDENTITY_CAUSE_H
#define DISSENT_TRIAGE_IDENTITY_CAUSE_H

#include "oracles/Verdict.h"
#include "program/Operation.h"

namespace dissent {

/// Names of operations, such as "select", "llvm.umin" or "add[wrap]". They hold
/// no type, constant or predicate, so one bug at twenty types has one name.
using Operations = std::set<std::string>;

/// Holds nothing that depends on a seed, a machine or a build of LLVM.
struct Cause {
  std::string Culprit;
  /// For a crash, its assertion or stack. For a miscompile, the rule that the
  /// output breaks, where that says more than the operations do.
  std::string Signature;
  /// For a miscompile: the operations of the source, and those that the
  /// culprit removed and added.
  Operations Source, Removed, Added;
  /// Each "user < operand" of the source.
  Operations Uses;
  /// For a case that is not IR, in place of those four: its constructs.
  Operations Constructs;
  /// The opcodes and intrinsics of the source, each by its own name.
  Operations Opcodes;
  /// Those that the culprit has left fewer of, after "-", and more, after "+".
  Operations Rewrite;
  /// Whether the source has a flag, or its input a poison or undef value.
  bool NeedsPromise = false;

  bool hasFlag() const { return StringRef(join(Source, "")).contains('['); }
  /// Whether the signature says more than that the compiler died or hung.
  bool isTelling() const;
  /// Whether it is a message that only one fault is likely to give.
  bool isSpecific() const;
  /// A line that names the cause, for people and for a folder's name.
  std::string key() const;
  /// Whether two reduced failures look alike, which proves nothing.
  bool resembles(const Cause &Other) const;
  /// Whether an \p Unreduced failure has all that this one is made of.
  bool isPartOf(const Cause &Unreduced) const;
};

/// \p After is null where the failure leaves no IR to look at.
Cause describeCause(StringRef Blamed, const Failure &Found,
                    const Module *Before, const Module *After);

/// The Opcodes of \p M.
Operations opcodesIn(const Module &M);
/// The Rewrite that makes \p After of \p Before, either of which may be null.
/// Vectors are told from scalars if \p ByShape.
Operations rewriteOf(const Function *Before, const Function *After,
                     bool ByShape = false);

json::Value toJSON(const Cause &C);
bool fromJSON(const json::Value &Json, Cause &C, json::Path Path);

} // namespace dissent

#endif
