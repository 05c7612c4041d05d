//===- TargetIntrinsics.h - Intrinsics that a CPU defines -------*- C++ -*-===//
//
// What such an intrinsic computes is found by running it alone. This table has
// what no run can tell. An intrinsic that it does not list is not modelled.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_PROGRAM_TARGETINTRINSICS_H
#define DISSENT_PROGRAM_TARGETINTRINSICS_H

#include "program/LLVM.h"
#include "llvm/TargetParser/Triple.h"

namespace dissent {

enum class IntrinsicKind : uint8_t {
  /// Each bit of the result is as the processor gives it.
  Exact,
  /// LLVM may compute it with its own float operations, so a NaN is any NaN.
  Floats,
  /// The same, and the result differs from one processor to another.
  Estimates,
  /// Its last operand chooses lanes of the others. Poison in a lane that is not
  /// chosen has no effect.
  Selects,
  /// One lane seldom decides the result, so samples would miss that it can.
  Sums,
  // Those with a mask access the lanes whose sign bit it has set.
  Load,
  MaskedLoad,
  MaskedStore,
  Gather
};

struct IntrinsicRow {
  Triple::ArchType Arch;
  /// What follows `llvm.x86.` or `llvm.aarch64.`, as for listsName().
  StringLiteral Names;
  /// The CPU features that they need, with ",+" between; or "".
  StringLiteral Feature;
  IntrinsicKind Kind = IntrinsicKind::Exact;
  /// The suffixes that overloaded ones are generated with.
  StringLiteral Overloads = "";
  /// From this on, what an immediate means depends on the encoding, or is
  /// reserved.
  unsigned ImmediateLimit = 256;
  /// The last operand is a constant shift, whether `immarg` or not.
  enum ShiftKind : uint8_t { NoShift, Left, Right } Shift = NoShift;

  bool isImmediate(const Argument &Parameter) const {
    return Parameter.hasAttribute(Attribute::ImmArg) ||
           (Shift &&
            Parameter.getArgNo() + 1 == Parameter.getParent()->arg_size());
  }
  /// The least and the greatest immediate of \p Callee.
  std::pair<unsigned, unsigned> immediatesOf(const Function &Callee) const {
    unsigned Count =
        Shift ? Callee.getReturnType()->getScalarSizeInBits() : ImmediateLimit;
    unsigned Least = Shift == Right;
    return {Least, Least + Count - 1};
  }
};

/// Null if the table does not list \p Id.
const IntrinsicRow *findIntrinsicRow(Intrinsic::ID Id);

/// All that it lists for \p Arch.
ArrayRef<Intrinsic::ID> listedIntrinsics(Triple::ArchType Arch);

} // namespace dissent

#endif
